"""State to bytes and back, in LangGraph's format, rebuilding only classes that are allowed."""

import dataclasses
import enum
import inspect
import math
import sys
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import ormsgpack
import pydantic
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage
from langgraph.checkpoint.serde import jsonplus
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

from cuaderno.core.errors import InvalidInput, UnreadableState
from cuaderno.core.text import storable

RANGES = "cuaderno.messages"

# Always allowed. Other classes must be data classes of some kind, and already imported.
_STANDARD = {
    "builtins": {"set", "frozenset"},
    "collections": {"deque"},
    "datetime": {"date", "datetime", "time", "timedelta", "timezone"},
    "decimal": {"Decimal"},
    "ipaddress": {f"IPv{v}{kind}" for v in "46" for kind in ("Address", "Interface", "Network")},
    "langgraph.store.base": {"Item", "SearchItem"},
    "langgraph.types": {"Command", "Interrupt", "Overwrite", "Send", "TimeoutPolicy"},
    "pathlib": {"Path", "PosixPath", "WindowsPath"},
    "pathlib._local": {"Path", "PosixPath", "WindowsPath"},
    "pydantic.types": {"SecretBytes", "SecretStr"},
    "re": {"compile"},
    "uuid": {"UUID"},
    "zoneinfo": {"ZoneInfo"},
}
_LANGCHAIN = ("langchain_core.messages.", "langchain_core.documents.")
_MESSAGES: dict[tuple[str, str], type[BaseMessage]] = {
    (cls.__module__, cls.__name__): cls for cls in (AIMessage, HumanMessage, SystemMessage, ToolMessage)
}
"""Stock allows these itself, which spares a new serializer for each message."""
_ONLY_PLAIN = (
    ormsgpack.OPT_PASSTHROUGH_DATACLASS
    | ormsgpack.OPT_PASSTHROUGH_DATETIME
    | ormsgpack.OPT_PASSTHROUGH_ENUM
    | ormsgpack.OPT_PASSTHROUGH_SUBCLASS
    | ormsgpack.OPT_PASSTHROUGH_UUID
)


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


def fits_json(value: object) -> bool:
    """Stock puts plain strings and numbers in a jsonb column. What that can't hold goes to a blob."""
    if isinstance(value, str):
        return storable(value) == value
    return math.isfinite(value) if isinstance(value, float) else value is None or isinstance(value, int)


class Serde:
    """With `only`, those classes are the only ones allowed beside the standard ones and LangChain's."""

    def __init__(self, only: Collection[tuple[str, ...]] | None = None) -> None:
        self.only = only
        self._stock = JsonPlusSerializer(allowed_msgpack_modules=None)

    def dumps_typed(self, obj: Any) -> tuple[str, bytes]:
        if isinstance(obj, Ranges):
            return RANGES, ormsgpack.packb(obj.runs)
        try:
            return self._stock.dumps_typed(obj)
        except TypeError as error:
            raise InvalidInput(f"A value in the graph's state or input can't be saved: {error}") from error

    def loads_typed(self, data: tuple[str, bytes]) -> Any:
        kind, body = data
        if kind == RANGES:
            return Ranges(ormsgpack.unpackb(body))
        if kind != "msgpack":
            return self._stock.loads_typed(data)
        # Stock gives a dict or None for a class that it may not or can't rebuild, so look first.
        others = set()
        for module, name, arguments in _objects(body):
            if name not in _STANDARD.get(module, ()):
                self._check(module, name, arguments)
            if (module, name) not in _MESSAGES:
                others.add((module, name))
        return (self._stock.with_msgpack_allowlist(others) if others else self._stock).loads_typed(data)

    def pack(self, value: object) -> bytes:
        return _pack_plain_message(value) or self.dumps_typed([value])[1]

    def unpack(self, body: bytes) -> Any:
        return _unpack_plain_message(body) or self.loads_typed(("msgpack", body))[0]

    def _check(self, module: str, name: str, arguments: Any) -> None:
        problem = f"This thread's state holds a {module}.{name}"
        if self.only is not None and (module, name) not in self.only and not module.startswith(_LANGCHAIN):
            raise UnreadableState(f"{problem}, which is not on the checkpointer's allow-list.")
        cls = vars(sys.modules[module]).get(name) if module in sys.modules else None
        if cls is None:
            raise UnreadableState(
                f"{problem}, and this process has no such class. Import its module first; if the class "
                "was renamed or moved, keep the old name as an alias. It must be at its module's top level."
            )
        if not _is_data_class(cls):
            raise UnreadableState(
                f"{problem}. Only Pydantic models, dataclasses, named tuples and enums are rebuilt."
            )
        try:
            if issubclass(cls, enum.Enum):
                if not isinstance(arguments, list | _Opaque):
                    cls(arguments)
            elif not issubclass(cls, pydantic.BaseModel):
                inspect.signature(cls).bind(**arguments)
        except (TypeError, ValueError) as error:
            raise UnreadableState(f"{problem}, which no longer fits the class: {error}") from None


def _pack_plain_message(message: Any) -> bytes | None:
    """Stock's bytes for a standard message that holds no objects. Every save packs every message."""
    named = type(message).__module__, type(message).__name__
    if named not in _MESSAGES or message.model_extra:
        return None
    try:
        fields = ormsgpack.packb((*named, vars(message), "model_validate_json"), option=_ONLY_PLAIN)
    except TypeError:
        return None
    return ormsgpack.packb([ormsgpack.Ext(jsonplus.EXT_PYDANTIC_V2, fields)])


def _unpack_plain_message(body: bytes) -> BaseMessage | None:
    """Without the scan, which finds nothing in such a message."""

    def build(_: int, data: bytes) -> BaseMessage:
        module, name, fields, _method = ormsgpack.unpackb(data)  # It raises at an object within.
        return _MESSAGES[module, name](**fields)

    try:
        [message] = ormsgpack.unpackb(body, ext_hook=build)
    except (KeyError, TypeError, ValueError):
        return None
    return message if type(message) in _MESSAGES.values() else None


class _Opaque:
    """Stands for an object during the scan."""


def _objects(body: bytes) -> list[tuple[str, str, Any]]:
    """The module, name and arguments of each object in `body`, without building any."""
    found = []

    def visit(code: int, data: bytes) -> _Opaque:
        content = ormsgpack.unpackb(data, ext_hook=visit, option=ormsgpack.OPT_NON_STR_KEYS)
        if code <= jsonplus.EXT_PYDANTIC_V2:  # The later codes name no class.
            found.append((content[0], content[1], content[2]))
        return _Opaque()

    ormsgpack.unpackb(body, ext_hook=visit, option=ormsgpack.OPT_NON_STR_KEYS)
    return found


def _is_data_class(cls: object) -> bool:
    return isinstance(cls, type) and (
        issubclass(cls, pydantic.BaseModel | enum.Enum)
        or dataclasses.is_dataclass(cls)
        or (issubclass(cls, tuple) and hasattr(cls, "_fields"))
    )
