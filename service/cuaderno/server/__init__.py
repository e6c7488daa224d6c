"""The HTTP API and the web page. They call `api`, and hold no SQL and no rules about memory."""
