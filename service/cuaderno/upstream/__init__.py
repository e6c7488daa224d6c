"""All that relies on what LangGraph doesn't promise. tests/upstream says when an upgrade has changed it."""
