"""Limits that more than one folder enforces. docs/limits.md lists all limits."""

LABEL_CHARS = 256
SCOPE_DEPTH = 8
NAME_CHARS = 256
NOTEBOOK_LINES = 100
NOTEBOOK_CHARS = 8_000
BRIEFING_TOKENS = 2_000
RECALL_TOKENS = 3_000
FILE_LINES = 5_000
FILE_CHARS = 500_000
