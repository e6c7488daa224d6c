"""Hooks for Claude Code. Only `background` and `transcript` may import LangChain: it takes too long."""
