"""The HTTP API. Thin: no SQL and no policy."""
