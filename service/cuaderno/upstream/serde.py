"""State to bytes and back. A value comes back the same, type and all, or is refused.

It is written as msgpack: in LangGraph's form where that gives the same value back, and otherwise in ours.
Only the classes that `classes` allows are rebuilt.
"""

import dataclasses
import enum
import gc
import re
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from pathlib import PurePath
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

import numpy as np
import ormsgpack
import pydantic
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage
from langgraph.checkpoint.serde import jsonplus
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.serde.types import _DeltaSnapshot, _TranscriptRef
from langgraph.store.base import Item
from langgraph.types import Send
from ormsgpack import Ext
from pydantic_core import PydanticUndefined

from cuaderno.core.errors import InvalidInput, UnreadableState
from cuaderno.upstream import classes

RANGES = "cuaderno.messages"

_STOCK = JsonPlusSerializer(allowed_msgpack_modules=None)
_MESSAGES: dict[tuple[str, str], type[BaseMessage]] = {
    (cls.__module__, cls.__name__): cls for cls in (AIMessage, HumanMessage, SystemMessage, ToolMessage)
}
_MESSAGE_NAMES = {cls: named for named, cls in _MESSAGES.items()}


@dataclasses.dataclass(frozen=True)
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
    """The checkpointer's serialiser. With `only`, it rebuilds no other classes of the user's than those."""

    def __init__(self, only: Collection[tuple[str, ...]] | None = None, *, lenient: bool = False) -> None:
        self.only, self._lenient = only, lenient

    def to_show(self) -> "Serde":
        """A reader for values that are never saved again: one whose class is missing comes as plain data."""
        return Serde(self.only, lenient=True)

    def dumps_typed(self, obj: Any, key: str | None = None) -> tuple[str, bytes]:
        """A value's type and bytes. `key` is its name in the state, for the message if it is refused."""
        if isinstance(obj, Ranges):
            return RANGES, ormsgpack.packb(obj.runs)
        if obj is None or type(obj) in (bytes, bytearray):
            return _STOCK.dumps_typed(obj)
        try:
            return "msgpack", _pack(obj)
        except _Unsaveable as error:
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
        return _unpack(body, self.only, self._lenient)

    def pack(self, value: object) -> bytes:
        """A message or an input, as it is stored outside a checkpoint."""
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
    """The bytes of a standard message that holds no objects, quickly: every save packs every message."""
    named = _MESSAGE_NAMES.get(type(message))
    if named is None or message.__pydantic_extra__:
        return None
    fields = _plainly([*named, vars(message), "model_validate_json"])
    return fields and ormsgpack.packb([ormsgpack.Ext(jsonplus.EXT_PYDANTIC_V2, fields)])


def _unpack_plain_message(body: bytes) -> BaseMessage | None:
    """A standard message that holds no objects, without the checks of classes, which it doesn't need."""

    def build(_: int, data: bytes) -> BaseMessage:
        module, name, fields, _method = ormsgpack.unpackb(data)  # It raises at an object within.
        return _MESSAGES[module, name](**fields)

    try:
        [message] = ormsgpack.unpackb(body, ext_hook=build)
    except (KeyError, TypeError, ValueError):
        return None
    return message if type(message) in _MESSAGE_NAMES else None


# Writing

_OURS = "cuaderno"
"""The module that our forms name. A reader that doesn't know them then refuses them."""
_FACTORIES = {
    cls.__name__: cls
    for cls in (bool, int, float, str, bytes, list, tuple, dict, set, frozenset, Counter, OrderedDict, deque)
}
"""What a defaultdict may call."""

_SCALARS = {type(None), bool, float, bytes}
_ONLY_PLAIN = (
    ormsgpack.OPT_PASSTHROUGH_DATACLASS
    | ormsgpack.OPT_PASSTHROUGH_DATETIME
    | ormsgpack.OPT_PASSTHROUGH_ENUM
    | ormsgpack.OPT_PASSTHROUGH_SUBCLASS
    | ormsgpack.OPT_PASSTHROUGH_TUPLE
    | ormsgpack.OPT_PASSTHROUGH_UUID
)
_HALF_A_PAIR = re.compile("[\ud800-\udfff]")


class _Unsaveable(TypeError):
    """Its message says why; `keys` lead from the outermost value to the one at fault."""

    keys: tuple[object, ...] = ()


def _pack(value: object) -> bytes:
    try:
        return _plainly(value) or _written(_EXACT.form(value))
    except (RecursionError, ormsgpack.MsgpackEncodeError) as error:
        if isinstance(error, _Unsaveable):
            raise
        raise _Unsaveable("it holds itself, or is nested too deeply") from None


def _plainly(value: object) -> bytes | None:
    """The bytes of a value that has only JSON's types and bytes, at the speed of C."""
    try:
        body = ormsgpack.packb(value, option=_ONLY_PLAIN)
    except TypeError:
        return None
    # A bytearray is packed as bytes, unannounced. These are the marks of bytes, and of much else.
    level = [value] if 0xC4 in body or 0xC5 in body or 0xC6 in body else []
    while level:
        if not {bytearray, memoryview}.isdisjoint(map(type, level)):
            return None
        level = gc.get_referents(*level)
    return body


def _written(form: object) -> bytes:
    return ormsgpack.packb(form, option=ormsgpack.OPT_NON_STR_KEYS | ormsgpack.OPT_REPLACE_SURROGATES)


def _named(cls: type) -> list[str]:
    for name in (cls.__name__, cls.__qualname__):
        if classes.imported(cls.__module__, name) is cls:
            return [cls.__module__, name]
    if "[" in cls.__name__ and "<locals>" not in cls.__qualname__:
        raise _Unsaveable(
            f"write `Name = {cls.__name__}` at its module's top level, so that it is found again"
        )
    raise _Unsaveable(f"the class {cls.__qualname__} must be at its module's top level, to be found again")


@dataclasses.dataclass(frozen=True)
class _Writer:
    keeps_halves: bool
    """Whether halves of surrogate pairs are kept. In a message they become `?`: no provider takes them."""

    def form(self, value: Any) -> Any:
        """The value as plain data and `Ext`s."""
        kind = type(value)
        if kind in _SCALARS:
            return value
        if kind is str:
            is_whole = value.isascii() or not self.keeps_halves or not _HALF_A_PAIR.search(value)
            return value if is_whole else self._ours("str", value.encode("utf-8", "surrogatepass"))
        if kind is int:
            return value if -(2**63) <= value < 2**64 else self._ours("int", hex(value))
        if kind is list:
            return value if len(value) > 8 and _plainly(value) else [self.form(each) for each in value]
        if kind is dict:
            return value if _plainly(value) else self._mapping(value)
        if classes.is_standard(kind.__module__, kind.__name__) and (standard := self._standard(value)):
            return standard
        return self._special(value) or self._instance(value)

    def _mapping(self, value: dict[Any, Any]) -> Any:
        pairs = []
        for key, item in value.items():
            try:
                pairs.append((self.form(key), self.form(item)))
            except _Unsaveable as error:
                error.keys = (key, *error.keys)
                raise
        if any(type(key) is Ext for key, _ in pairs):
            return Ext(jsonplus.EXT_CONSTRUCTOR_POS_ARGS, _written([_OURS, "dict", pairs]))
        return dict(pairs)

    def _ours(self, name: str, *arguments: object) -> Ext:
        return self._call(jsonplus.EXT_CONSTRUCTOR_POS_ARGS, [_OURS, name], [*arguments])

    def _call(self, code: int, named: list[str], arguments: object, *method: str) -> Ext:
        return Ext(code, _written([*named, self.form(arguments), *method]))

    def _standard(self, value: Any) -> Ext | None:
        named = [type(value).__module__, type(value).__name__]

        def of(*arguments: object) -> Ext:
            return self._call(jsonplus.EXT_CONSTRUCTOR_POS_ARGS, named, [*arguments])

        def of_one(argument: object) -> Ext:
            return self._call(jsonplus.EXT_CONSTRUCTOR_SINGLE_ARG, named, argument)

        match value:
            case datetime(tzinfo=zone):
                is_offset = zone is None or (type(zone) is timezone and len(zone.__reduce__()[1]) == 1)
                if is_offset and not value.fold:
                    return self._call(
                        jsonplus.EXT_METHOD_SINGLE_ARG, named, value.isoformat(), "fromisoformat"
                    )
                return self._ours("datetime", value.replace(tzinfo=None).isoformat(), zone, value.fold)
            case date():
                return of(value.year, value.month, value.day)
            case time():
                parts = ("hour", "minute", "second", "microsecond", "tzinfo", "fold")
                return self._call(
                    jsonplus.EXT_CONSTRUCTOR_KW_ARGS, named, {each: getattr(value, each) for each in parts}
                )
            case timedelta():
                return of(value.days, value.seconds, value.microseconds)
            case timezone():
                return of(*value.__reduce__()[1])
            case ZoneInfo(key=None):
                raise _Unsaveable("a ZoneInfo from a file has no name to be found by")
            case ZoneInfo():
                return of_one(value.key)
            case deque() if value.maxlen is not None:
                return of([*value], value.maxlen)
            case set() | frozenset() | deque():
                return of_one([*value])
            case UUID():
                return of_one(value.hex)
            case PurePath():
                return of(*value.parts)
            case pydantic.SecretStr() | pydantic.SecretBytes():
                return of_one(value.get_secret_value())
            case Item():
                return self._call(jsonplus.EXT_PYDANTIC_V1, named, value.dict())
            case Send():
                return of(value.node, value.arg, *([] if value.timeout is None else [value.timeout]))
        if dataclasses.is_dataclass(value):
            return self._call(jsonplus.EXT_CONSTRUCTOR_KW_ARGS, named, _fields(value))
        return None if isinstance(value, dict) else of_one(str(value))

    def _special(self, value: Any) -> Ext | None:
        kind = type(value)
        if kind is tuple:
            return self._ours("tuple", *value)
        if kind is bytearray:
            return self._ours("bytearray", bytes(value))
        if kind is complex:
            return self._ours("complex", value.real, value.imag)
        if kind is range:
            return self._ours("range", value.start, value.stop, value.step)
        if kind is re.Pattern:
            return self._call(
                jsonplus.EXT_CONSTRUCTOR_POS_ARGS, ["re", "compile"], [value.pattern, int(value.flags)]
            )
        if kind is _DeltaSnapshot:
            return Ext(jsonplus.EXT_DELTA_SNAPSHOT, _written(self.form(value.value)))
        if kind is _TranscriptRef:
            return Ext(jsonplus.EXT_TRANSCRIPT_REF, _written([value.transcript_id, value.head]))
        if isinstance(value, tzinfo) and (zone := classes.described_zone(value)):
            return self._ours("zone", *zone)
        if isinstance(value, np.generic) and kind is value.dtype.type:
            return self._ours("scalar", np.asarray(value))
        if kind is np.ndarray and not value.dtype.hasobject and not value.dtype.names:
            order = "F" if np.isfortran(value) else "C"
            return Ext(
                jsonplus.EXT_NUMPY_ARRAY,
                _written([value.dtype.str, value.shape, order, value.tobytes(order)]),
            )
        return None

    def _instance(self, value: Any) -> Ext:
        kind: Any = type(value)
        if isinstance(value, pydantic.BaseModel):
            return self._model(value)
        if isinstance(value, enum.Enum):
            return self._call(jsonplus.EXT_CONSTRUCTOR_SINGLE_ARG, _named(kind), value.value)
        if (base := classes.base_of(kind)) is None:
            raise _Unsaveable(f"a {kind.__module__}.{kind.__qualname__} can't be rebuilt")
        named, attributes = _named(kind), _attributes(value)
        for name, slot in classes.slots(kind).items():
            with suppress(AttributeError):
                attributes[name] = slot.__get__(value)
        if base is tuple and "_fields" in vars(kind) and not attributes:
            return self._call(jsonplus.EXT_CONSTRUCTOR_KW_ARGS, named, value._asdict())
        try:
            return self._ours("instance", *named, _content(base, value), attributes)
        except _Unsaveable as error:
            fields = getattr(kind, "__dataclass_fields__", {})
            is_remade = hasattr(kind, "__post_init__") and all(each.init for each in fields.values())
            if not (is_remade and error.keys and error.keys[0] not in fields):
                raise
            # Such as a lock, which `__post_init__` makes again.
            return self._call(jsonplus.EXT_CONSTRUCTOR_KW_ARGS, named, _fields(value))

    def _model(self, value: pydantic.BaseModel) -> Ext:
        kind = type(value)
        named, extra = _named(kind), value.__pydantic_extra__ or {}
        fields, private = _attributes(value), dict(value.__pydantic_private__ or {})
        writer = _IN_A_MESSAGE if isinstance(value, BaseMessage) else self
        if not private and (isinstance(value, BaseMessage) or kind.__module__.startswith(classes.LANGCHAIN)):
            return writer._call(jsonplus.EXT_PYDANTIC_V2, named, fields | extra, "model_validate_json")
        for name, declared in kind.__private_attributes__.items():
            try:
                self.form(private.get(name) if declared.default_factory else None)
            except _Unsaveable:  # Such as a lock, which its factory makes again.
                del private[name]
        try:
            others = {name: fields.pop(name) for name in [*fields] if name not in kind.__pydantic_fields__}
            return writer._ours(
                "model", *named, fields, extra, private, others, sorted(value.model_fields_set)
            )
        except _Unsaveable:
            with suppress(Exception):  # Its own serializers and validators may know a way.
                if kind(**(dumped := value.model_dump())) == value:
                    return writer._call(jsonplus.EXT_PYDANTIC_V2, named, dumped, "model_validate_json")
            raise


def _attributes(value: object) -> dict[str, Any]:
    kind: type = type(value)
    passing = classes.cached(kind)
    return {name: item for name, item in getattr(value, "__dict__", {}).items() if name not in passing}


def _fields(value: Any) -> dict[str, Any]:
    return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}


def _content(base: Any, value: Any) -> object:
    """What an instance holds as its plain base type, read through the base's own methods."""
    if base is defaultdict:
        factory = value.default_factory
        if factory is not None and factory not in _FACTORIES.values():
            raise _Unsaveable("a defaultdict's factory must be a plain type, such as list or int")
        return [factory and factory.__name__, dict(dict.items(value))]
    if issubclass(base, dict):
        return dict(base.items(value))
    if base in (list, tuple, set, frozenset):
        return [*base.__iter__(value)]
    if base is Exception:
        return [*value.args]
    return None if base is object else base.__getnewargs__(value)[0]


_EXACT, _IN_A_MESSAGE = _Writer(keeps_halves=True), _Writer(keeps_halves=False)


# Reading

_Named = dict[str, Any]

_FORMS: dict[str, Callable[..., Any]] = {
    "bytearray": lambda content: bytearray(memoryview(content)),
    "complex": complex,
    "datetime": lambda text, zone, fold: datetime.fromisoformat(text).replace(tzinfo=zone, fold=fold),
    "dict": lambda *pairs: dict(pairs),
    "int": lambda digits: int(digits, 16),
    "range": range,
    "scalar": lambda array: array[()],
    "str": lambda content: content.decode("utf-8", "surrogatepass"),
    "tuple": lambda *items: items,
    "zone": classes.rebuilt_zone,
}


def _unpack(body: bytes, only: Collection[tuple[str, ...]] | None, lenient: bool) -> Any:
    failures: list[Exception] = []

    def read(data: bytes) -> Any:
        return ormsgpack.unpackb(data, ext_hook=build, option=ormsgpack.OPT_NON_STR_KEYS)

    def build(code: int, data: bytes) -> Any:
        try:
            return _built(code, read(data), only, lenient)
        except Exception as error:
            failures.append(error)  # ormsgpack raises one of its own instead.
            raise

    try:
        return read(body)
    except ValueError as error:
        if failures and isinstance(failures[0], UnreadableState):
            raise failures[0] from None
        raise UnreadableState(f"This thread's state is damaged: {[*failures, error][0]!r:.200}") from None


def _built(code: int, content: Any, only: Collection[tuple[str, ...]] | None, lenient: bool) -> Any:
    if code == jsonplus.EXT_DELTA_SNAPSHOT:
        return _DeltaSnapshot(content)
    if code == jsonplus.EXT_TRANSCRIPT_REF:
        return _TranscriptRef(*content)
    if code == jsonplus.EXT_NUMPY_ARRAY:
        kind, shape, order, data = content
        if not np.dtype(kind).itemsize:
            return np.empty(shape, kind)
        return np.frombuffer(bytearray(data), kind).reshape(shape, order=order)
    module, name, arguments = content[:3]
    if module == _OURS and name == "str" and lenient:  # JSON can't hold half a surrogate pair.
        return _FORMS[name](*arguments).encode("utf-8", "replace").decode()
    if module == _OURS and name in _FORMS:
        return _FORMS[name](*arguments)
    form: Any = {"instance": _instance, "model": _model}.get(name) if module == _OURS else None
    if form:
        module, name, *arguments = arguments
    try:
        cls = classes.allowed(module, name, only)
    except UnreadableState:
        if not lenient:
            raise
        return (arguments[1] if arguments[0] is None else arguments[0]) if form else arguments
    try:
        if form:
            return form(cls, *arguments)
        if not classes.is_standard(module, name) and not classes.is_data_class(cls):
            raise TypeError("its constructor is never called")
        return _constructed(code, cls, arguments)
    except Exception as error:  # noqa: BLE001 - a constructor may raise anything.
        raise UnreadableState(
            f"This thread's state holds a {module}.{name}, which no longer fits the class: {error}"
        ) from None


def _constructed(code: int, cls: Any, arguments: Any) -> Any:
    if code == jsonplus.EXT_CONSTRUCTOR_SINGLE_ARG:
        return cls(arguments)
    if code == jsonplus.EXT_METHOD_SINGLE_ARG:
        return datetime.fromisoformat(arguments)
    if code == jsonplus.EXT_CONSTRUCTOR_POS_ARGS:
        return (
            Send(*arguments[:2], timeout=arguments[2]) if cls is Send and arguments[2:] else cls(*arguments)
        )
    try:
        return cls(**arguments)
    except Exception:
        if not issubclass(cls, pydantic.BaseModel):
            raise
        return cls.model_construct(**arguments)


def _instance(cls: Any, content: Any, attributes: dict[str, Any]) -> Any:
    """Rebuild an instance with none of its class's code, which has run once and gave what was saved."""
    base = classes.base_of(cls)
    if base in (object, Exception):
        value = base.__new__(cls, *content or ())
    elif base in (dict, defaultdict, OrderedDict, list, set):
        value = base.__new__(cls)
        if base is OrderedDict:
            for pair in content.items():
                base.__setitem__(value, *pair)
        elif base is defaultdict:
            base.__init__(value, content[0] and _FACTORIES[content[0]], content[1])
        else:
            base.__init__(value, content)
    else:
        value = base.__new__(cls, content)
    for field in dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ():
        if field.name in attributes or not field.init:
            continue
        if field.default_factory is not dataclasses.MISSING:
            attributes[field.name] = field.default_factory()
        elif field.default is not dataclasses.MISSING:
            attributes[field.name] = field.default
        else:
            raise TypeError(f"it lacks the field {field.name!r}")
    for name, attribute in attributes.items():
        if slot := classes.slots(cls).get(name):
            slot.__set__(value, attribute)
        else:
            vars(value)[name] = attribute
    return value


def _model(cls: Any, fields: _Named, extra: _Named, private: _Named, others: _Named, given: list[str]) -> Any:
    """Rebuild a Pydantic model. Its validators don't run again, unless the class has other fields by now."""
    if fields.keys() != cls.__pydantic_fields__.keys():
        try:
            return cls.model_validate(fields | extra, by_name=True)
        except pydantic.ValidationError:
            return cls.model_construct(**fields | extra)
    for name, declared in cls.__private_attributes__.items():
        if name not in private and declared.default_factory:
            private[name] = declared.default_factory()
        elif name not in private and declared.default is not PydanticUndefined:
            private[name] = declared.get_default()
    value = cls.__new__(cls)
    value.__setstate__(
        {
            "__dict__": fields | others,
            "__pydantic_fields_set__": set(given),
            "__pydantic_extra__": extra if cls.model_config.get("extra") == "allow" else None,
            "__pydantic_private__": private if cls.__private_attributes__ else None,
        }
    )
    return value
