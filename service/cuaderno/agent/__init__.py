"""What touches a running agent: middleware, tools, compaction, run and resume."""
