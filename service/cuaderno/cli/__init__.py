"""The commands. They call `api`, and hold no SQL and no rules about memory."""
