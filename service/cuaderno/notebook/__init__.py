"""The notebook: entries, Markdown in and out, and merging. No I/O."""
