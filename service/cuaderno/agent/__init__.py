"""What a model is given: middleware, tools, briefings and compaction."""
