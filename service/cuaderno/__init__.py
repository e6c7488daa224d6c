"""Memory for long-running LLM agents, on LangGraph and Postgres."""
