"""Values to JSON and URLs, and JSON to results."""

import dataclasses
import functools
import json
from collections.abc import Mapping
from datetime import date, datetime
from types import NoneType, UnionType
from typing import Any, TypeVar, Union, cast, get_args, get_origin, get_type_hints
from urllib.parse import quote
from uuid import UUID

from cuaderno_client.core import storable
from cuaderno_client.errors import InvalidInput
from cuaderno_client.failures import UnexpectedAnswer

T = TypeVar("T")

_hints = functools.cache(get_type_hints)


def segment(text: str, what: str = "An id") -> str:
    """Any text as one part of a path. Full stops are encoded too, or `..` would climb."""
    if not isinstance(text, str) or not text:
        raise InvalidInput(f"{what} is text that isn't empty, not {text!r:.40}.")
    return quote(text, safe="", errors="surrogatepass").replace(".", "%2E")


def encoded(value: object) -> bytes:
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_plain)
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidInput(f"This can't be sent as JSON: {error}.") from None
    return storable(text).encode()


def _plain(value: Any) -> object:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, UUID):
        return str(value)
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "model_dump"):
        return value.model_dump()
    raise TypeError(f"it holds a {type(value).__name__}")


def decoded(shape: type[T], data: object, key: str | None = None) -> T:
    """`data`, or its field `key`, as `shape`. Fields that the shape doesn't know are ignored."""
    try:
        return cast(T, _built(shape, data if key is None else _expect(dict, data)[key]))
    except (KeyError, TypeError, ValueError) as error:
        problem = f"it has no {error}" if isinstance(error, KeyError) else error
        raise UnexpectedAnswer(f"The answer is not what a Cuaderno server sends: {problem}.") from None


def _built(shape: Any, data: Any) -> Any:
    origin, inner = get_origin(shape), get_args(shape)
    if origin in (Union, UnionType):
        options = [each for each in inner if each is not NoneType]
        return data if data is None or len(options) > 1 else _built(options[0], data)
    if origin in (list, tuple):
        return origin(_built(inner[0], each) for each in _expect(list, data))
    if origin in (dict, Mapping):
        return {key: _built(inner[1], each) for key, each in _expect(dict, data).items()}
    if shape is datetime:
        return datetime.fromisoformat(data)
    if shape in (str, bool, int):
        return _expect(shape, data)
    if isinstance(shape, type) and dataclasses.is_dataclass(shape):
        hints, given = _hints(shape), _expect(dict, data)
        return shape(**{name: _built(hints[name], each) for name, each in given.items() if name in hints})
    return data


def _expect(kind: type[T], data: object) -> T:
    if not isinstance(data, kind):
        raise TypeError(f"a {type(data).__name__} stands for a {kind.__name__}")
    return data
