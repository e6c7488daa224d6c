"""Files of notes, such as CLAUDE.md: what lasts in one, and learnings written as one. No I/O."""
