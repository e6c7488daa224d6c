"""The `limit` and `offset` that lists take."""

from cuaderno.core.errors import InvalidInput

LARGEST = 2**31 - 1


def checked_page(limit: int | None, offset: int = 0, name: str = "offset") -> slice:
    """With no limit, all from the offset on."""
    if limit is not None and (type(limit) is not int or not 1 <= limit <= LARGEST):
        raise InvalidInput(f"limit is a positive number, not {limit!r:.40}.")
    if type(offset) is not int or not 0 <= offset <= LARGEST:
        raise InvalidInput(f"{name} is a whole number from 0 to {LARGEST:,}, not {offset!r:.40}.")
    return slice(offset, None if limit is None else offset + limit)
