"""`Cuaderno`, `Scope` and `Thread`, and all else that a front end calls."""
