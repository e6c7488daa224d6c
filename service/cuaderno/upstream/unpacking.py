"""Rebuild what `packing` or LangGraph wrote, with allowed classes only."""

import dataclasses
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Collection
from datetime import datetime
from typing import Any

import numpy as np
import ormsgpack
import pydantic
from langgraph.checkpoint.serde import jsonplus
from langgraph.checkpoint.serde.types import _DeltaSnapshot, _TranscriptRef
from langgraph.types import Send
from pydantic_core import PydanticUndefined

from cuaderno.core.errors import UnreadableState
from cuaderno.upstream import classes, zones
from cuaderno.upstream.packing import FACTORIES, OURS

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
    "zone": zones.rebuilt,
}


def unpack(body: bytes, only: Collection[tuple[str, ...]] | None, lenient: bool) -> Any:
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
    if module == OURS and name == "str" and lenient:  # JSON can't hold half a surrogate pair.
        return _FORMS[name](*arguments).encode("utf-8", "replace").decode()
    if module == OURS and name in _FORMS:
        return _FORMS[name](*arguments)
    form: Any = {"instance": _instance, "model": _model}.get(name) if module == OURS else None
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
    """None of the class's own code runs: it has run once, and its outcome is what was saved."""
    base = classes.base_of(cls)
    if base in (object, Exception):
        value = base.__new__(cls, *content or ())
    elif base in (dict, defaultdict, OrderedDict, list, set):
        value = base.__new__(cls)
        if base is OrderedDict:
            for pair in content.items():
                base.__setitem__(value, *pair)
        elif base is defaultdict:
            base.__init__(value, content[0] and FACTORIES[content[0]], content[1])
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
    """Validators have run once, and don't run again unless the class has other fields by now."""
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
