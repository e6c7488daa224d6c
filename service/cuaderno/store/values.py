"""Values as they are stored, and the texts in them that are indexed."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from langgraph.store.base import get_text_at_path

from cuaderno.core.errors import InvalidInput
from cuaderno.core.text import storable

VALUE_CHARS = 10_000_000
DEPTH = 100

_SYNTAX = str.maketrans("", "", '{}[]"')


class _TooLong(Exception):
    pass


def as_json(value: object, what: str = "A value", limit: int = VALUE_CHARS) -> str:
    """JSON that Postgres accepts. The errors never quote the value."""
    try:
        text = json.dumps(_cleaned(value, limit), ensure_ascii=False, allow_nan=False)
        if len(text) > limit:
            raise _TooLong
    except _TooLong:
        raise InvalidInput(f"{what} is too long as JSON; the limit is {limit:,} characters.") from None
    except RecursionError:
        raise InvalidInput(f"{what} is nested more than {DEPTH} levels deep.") from None
    except (TypeError, ValueError) as error:
        raise InvalidInput(f"{what} must be JSON: {error}.") from None
    return text


def indexed_texts(value: Mapping[str, Any], fields: Sequence[str]) -> tuple[str, ...]:
    """One text for each place that a path leads to. `$` is all the value's strings together."""
    texts = (
        text
        for field in fields
        for text in ([_whole(value)] if field in ("$", "") else get_text_at_path(value, field))
    )
    return tuple(dict.fromkeys(text for text in texts if text.strip()))


def _cleaned(whole: object, room: int) -> object:
    """Gives up as soon as the JSON can't fit in `room` characters, however large the rest is."""

    def spend(chars: int) -> None:
        nonlocal room
        room -= chars
        if room < 0:
            raise _TooLong

    def cleaned(value: object, depth: int) -> object:
        if depth < 0:
            raise RecursionError
        if isinstance(value, str):
            spend(len(value))
            return storable(value)
        if isinstance(value, Mapping):
            spend(6 * len(value))
            return {cleaned(key, depth): cleaned(each, depth - 1) for key, each in value.items()}
        if isinstance(value, list | tuple):
            spend(2 * len(value))
            return [cleaned(each, depth - 1) for each in value]
        return value

    return cleaned(whole, DEPTH)


def _whole(value: Mapping[str, Any]) -> str:
    """A value without strings, such as {"age": 31}, would be unfindable, so its keys and numbers stand in."""
    strings = "\n".join(_strings(value))
    return strings or json.dumps(value, ensure_ascii=False).translate(_SYNTAX)


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from _strings(each)
