"""State to bytes and back. A value comes back the same, type and all, or is refused."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import ormsgpack
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage
from langgraph.checkpoint.serde import jsonplus
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

from cuaderno.core.errors import InvalidInput
from cuaderno.upstream import packing, unpacking

RANGES = "cuaderno.messages"

_STOCK = JsonPlusSerializer(allowed_msgpack_modules=None)
_MESSAGES: dict[tuple[str, str], type[BaseMessage]] = {
    (cls.__module__, cls.__name__): cls for cls in (AIMessage, HumanMessage, SystemMessage, ToolMessage)
}


@dataclass(frozen=True)
class Ranges:
    """A list of messages as a checkpoint stores it: first and last numbers of runs of stored messages."""

    runs: list[list[int]]

    @classmethod
    def of(cls, numbers: list[int]) -> "Ranges":
        runs: list[list[int]] = []
        for number in numbers:
            if runs and runs[-1][1] == number - 1:
                runs[-1][1] = number
            else:
                runs.append([number, number])
        return cls(runs)

    def numbers(self) -> list[int]:
        return [number for first, last in self.runs for number in range(first, last + 1)]


class Serde:
    """With `only`, those classes are the only ones allowed beside the standard ones and LangChain's."""

    def __init__(self, only: Collection[tuple[str, ...]] | None = None, *, lenient: bool = False) -> None:
        self.only, self._lenient = only, lenient

    def to_show(self) -> "Serde":
        """For values that are never saved again: one whose class can't be had comes as plain data."""
        return Serde(self.only, lenient=True)

    def dumps_typed(self, obj: Any, key: str | None = None) -> tuple[str, bytes]:
        """`key` is the value's name in the state, for the refusal."""
        if isinstance(obj, Ranges):
            return RANGES, ormsgpack.packb(obj.runs)
        if obj is None or type(obj) in (bytes, bytearray):
            return _STOCK.dumps_typed(obj)
        try:
            return "msgpack", packing.pack(obj)
        except packing.Unsaveable as error:
            where = " → ".join(f"{each!r:.60}" for each in (*filter(None, [key]), *error.keys)[:8])
            raise InvalidInput(
                f"A value in the graph's state or input can't be saved{where and ', at '}{where}: {error}."
            ) from None

    def loads_typed(self, data: tuple[str, bytes]) -> Any:
        kind, body = data
        if kind == RANGES:
            return Ranges(ormsgpack.unpackb(body))
        if kind != "msgpack":
            return _STOCK.loads_typed(data)
        return unpacking.unpack(body, self.only, self._lenient)

    def pack(self, value: object) -> bytes:
        return _pack_plain_message(value) or self.dumps_typed([value])[1]

    def unpack(self, body: bytes) -> Any:
        return _unpack_plain_message(body) or self.loads_typed(("msgpack", body))[0]

    def outline(self, value: object) -> bytes:
        """Bytes for a digest, which is stored and so never changes: stock's, wherever it has any."""
        try:
            return _STOCK.dumps_typed([value])[1]
        except TypeError:
            return self.pack(value)


def _pack_plain_message(message: Any) -> bytes | None:
    """A standard message that holds no objects. Every save packs every message."""
    named = type(message).__module__, type(message).__name__
    if named not in _MESSAGES or message.model_extra:
        return None
    fields = packing.plainly([*named, vars(message), "model_validate_json"])
    return fields and ormsgpack.packb([ormsgpack.Ext(jsonplus.EXT_PYDANTIC_V2, fields)])


def _unpack_plain_message(body: bytes) -> BaseMessage | None:
    """Without the checks, which such a message doesn't need."""

    def build(_: int, data: bytes) -> BaseMessage:
        module, name, fields, _method = ormsgpack.unpackb(data)  # It raises at an object within.
        return _MESSAGES[module, name](**fields)

    try:
        [message] = ormsgpack.unpackb(body, ext_hook=build)
    except (KeyError, TypeError, ValueError):
        return None
    return message if type(message) in _MESSAGES.values() else None
