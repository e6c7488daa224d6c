"""LangGraph's `BaseStore` on Postgres, searched by meaning and by words."""
