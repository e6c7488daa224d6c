"""The commands. Thin: no SQL and no policy."""
