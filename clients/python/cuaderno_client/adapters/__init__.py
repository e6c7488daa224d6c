"""Memory for other frameworks' agents, on a local `cuaderno` scope or a remote one.

Import `openai_agents` or `pydantic_ai` from here. Each needs its own framework and not the other.
"""
