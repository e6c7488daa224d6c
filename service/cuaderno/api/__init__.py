"""Cuaderno, Scope and Thread: what every front end calls."""
