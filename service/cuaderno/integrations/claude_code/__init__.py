"""Memory for Claude Code.

Claude Code waits for `hook`, a new process at each event, so that imports nothing slow. It leaves files in
`state`, and asks the `daemon`, which has the library and its models loaded. So does `tools`, the MCP server.
"""
