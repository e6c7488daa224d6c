"""Limits that more than one folder enforces. docs/limits.md lists all limits."""

from cuaderno.core.errors import InvalidInput

LABEL_CHARS = 256
SCOPE_DEPTH = 8
NAME_CHARS = 256
NOTEBOOK_LINES = 100
NOTEBOOK_CHARS = 8_000
BRIEFING_TOKENS = 2_000
RECALL_TOKENS = 3_000
FILE_LINES = 5_000
FILE_CHARS = 500_000
LARGEST_OFFSET = 2**31 - 1


def checked_page(limit: int | None, offset: int = 0, name: str = "offset") -> slice:
    """The part of a list that `limit` and `offset` ask for. `name` is what the caller calls the offset."""
    if limit is not None and (type(limit) is not int or not 1 <= limit <= LARGEST_OFFSET):
        raise InvalidInput(f"limit is a positive number, not {limit!r:.40}.")
    if type(offset) is not int or not 0 <= offset <= LARGEST_OFFSET:
        raise InvalidInput(f"{name} is a whole number from 0 to {LARGEST_OFFSET:,}, not {offset!r:.40}.")
    return slice(offset, None if limit is None else offset + limit)
