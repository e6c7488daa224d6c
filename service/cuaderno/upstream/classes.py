"""The classes that a checkpoint may name, and their instances' parts. Nothing is imported to find one.

Time zones of libraries other than Python's own are saved by name, so that their rules come back with them.
"""

import dataclasses
import enum
import importlib
import re
import sys
import types
import typing
from collections import OrderedDict, defaultdict
from collections.abc import Collection
from datetime import tzinfo
from functools import cached_property, lru_cache
from typing import Any

import pydantic
from pydantic_core import TzInfo

from cuaderno.core.errors import UnreadableState

# Always allowed. Other classes must hold data of some kind, and be imported already.
STANDARD = {
    "builtins": {"set", "frozenset"},
    "collections": {"Counter", "OrderedDict", "defaultdict", "deque"},
    "datetime": {"date", "datetime", "time", "timedelta", "timezone"},
    "decimal": {"Decimal"},
    "fractions": {"Fraction"},
    "ipaddress": {f"IPv{v}{kind}" for v in "46" for kind in ("Address", "Interface", "Network")},
    "langgraph.store.base": {"Item", "SearchItem"},
    "langgraph.types": {"Command", "Interrupt", "Overwrite", "Send", "TimeoutPolicy"},
    "pathlib": {"Path", "PosixPath", "PurePosixPath", "PureWindowsPath", "WindowsPath"},
    "pathlib._local": {"Path", "PosixPath", "PurePosixPath", "PureWindowsPath", "WindowsPath"},
    "pydantic.networks": {"AnyHttpUrl", "AnyUrl", "HttpUrl"},
    "pydantic.types": {"SecretBytes", "SecretStr"},
    "re": {"compile"},
    "uuid": {"UUID"},
    "zoneinfo": {"ZoneInfo"},
}
LANGCHAIN = ("langchain_core.messages.", "langchain_core.documents.")
_BASES = (OrderedDict, defaultdict, dict, list, tuple, set, frozenset, str, bytes, int, float, Exception)
_ZONE_KEY = re.compile(r"[\w+-]+(?:/[\w+-]+)*")
_WRITTEN_IN_C = 1 << 8


def is_standard(module: str, name: str) -> bool:
    return name in STANDARD.get(module, ())


def imported(module: str, name: str) -> Any:
    """What an already imported module has under that name, or None."""
    found: Any = sys.modules.get(module.removesuffix("._local"))  # Only Python 3.13 has `pathlib._local`.
    for part in name.split(".") if "[" not in name else [name]:
        found = vars(found).get(part) if isinstance(found, type | types.ModuleType) else None
    return found


def allowed(module: str, name: str, only: Collection[tuple[str, ...]] | None) -> Any:
    """The class of that name, if it may be rebuilt."""
    cls, problem = imported(module, name), f"This thread's state holds a {module}.{name}"
    if cls and is_standard(module, name):
        return cls
    if only is not None and not (module.startswith(LANGCHAIN) or _is_listed(cls, (module, name), only)):
        raise UnreadableState(f"{problem}, which is not on the checkpointer's allow-list.")
    if cls is None:
        raise UnreadableState(
            f"{problem}, and this process has no such class. Import its module first; if the class "
            "was renamed or moved, keep the old name as an alias. It must be at its module's top level."
        )
    if not (isinstance(cls, type) and (is_data_class(cls) or base_of(cls))):
        raise UnreadableState(
            f"{problem}. Only Pydantic models, dataclasses, enums and subclasses of plain types are rebuilt."
        )
    return cls


def is_data_class(cls: type) -> bool:
    """Whether the class only holds data, so that its constructor may be called."""
    return (
        issubclass(cls, pydantic.BaseModel | enum.Enum)
        or dataclasses.is_dataclass(cls)
        or (issubclass(cls, tuple) and hasattr(cls, "_fields"))
    )


@lru_cache(1_000)
def base_of(cls: type) -> Any:
    """The plain type whose content, with their attributes, is all that the class's instances hold."""
    base = next((each for each in _BASES if issubclass(cls, each)), object)
    added = [each for each in cls.__mro__ if each.__flags__ & _WRITTEN_IN_C and not issubclass(base, each)]
    if hasattr(cls, "__del__") or any(each.__basicsize__ > base.__basicsize__ for each in added):
        return None
    return base if base is not object or dataclasses.is_dataclass(cls) else None


@lru_cache(1_000)
def slots(cls: type) -> dict[str, Any]:
    own = (each for each in reversed(cls.__mro__) if not each.__flags__ & _WRITTEN_IN_C)
    members = (member for each in own for member in vars(each).items())
    return {name: slot for name, slot in members if isinstance(slot, types.MemberDescriptorType)}


@lru_cache(1_000)
def cached(cls: type) -> set[str]:
    """The attributes that are no part of a value. `Box[int](…)` leaves one for type checkers."""
    members = (member for each in cls.__mro__ for member in vars(each).items())
    return {"__orig_class__", *(name for name, each in members if isinstance(each, cached_property))}


def _is_listed(cls: object, named: tuple[str, str], only: Collection[tuple[str, ...]]) -> bool:
    """Whether the class is on the allow-list. A listed model brings the classes that its fields declare."""
    if named in only:
        return True
    waiting, seen = [imported(*each) for each in only if len(each) == 2], set()
    while waiting:
        if (each := waiting.pop()) is cls:
            return cls is not None
        if id(each) not in seen:
            seen.add(id(each))
            waiting += typing.get_args(each)
            waiting += [field.annotation for field in getattr(each, "__pydantic_fields__", {}).values()]
            waiting += [each.type for each in getattr(each, "__dataclass_fields__", {}).values()]
    return False


def described_zone(zone: Any) -> list[Any] | None:
    """The arguments with which `rebuilt_zone` gives this time zone back, if there are any."""
    kind = type(zone)
    found: list[Any] | None = None
    library = kind.__module__.partition(".")[0]
    if kind is TzInfo:
        found = ["pydantic", int(zone.utcoffset(None).total_seconds())]
    elif library == "pytz":
        maker, arguments = zone.__reduce__()
        found = [f"pytz.{maker.__name__}", *arguments]
    elif library == "dateutil" and kind.__name__ == "tzoffset":
        found = ["tzoffset", zone.tzname(None), zone.utcoffset(None)]
    elif library == "dateutil" and kind.__name__ == "tzfile":
        found = ["tzfile", (getattr(zone, "key", None) or zone._filename).rpartition("zoneinfo/")[2]]
    elif library == "dateutil":
        found = [kind.__name__]
    try:
        return found if found and rebuilt_zone(*found) == zone else None
    except (KeyError, ValueError):
        return None


def rebuilt_zone(kind: str, *arguments: Any) -> tzinfo:
    zone: tzinfo | None
    if kind == "pydantic":
        zone = TzInfo(*arguments)
    elif kind in ("pytz._p", "pytz._UTC", "pytz.FixedOffset"):
        zone = getattr(importlib.import_module("pytz"), kind.removeprefix("pytz."))(*arguments)
    elif kind in ("tzutc", "tzlocal", "tzoffset"):
        zone = getattr(importlib.import_module("dateutil.tz"), kind)(*arguments)
    elif kind == "tzfile" and _ZONE_KEY.fullmatch(arguments[0]):  # A name, and never a path.
        zone = importlib.import_module("dateutil.tz").gettz(arguments[0])
    else:
        raise ValueError(f"{kind} is no known kind of time zone")
    if zone is None:
        raise ValueError(f"this machine lacks the time zone {arguments[0]}")
    return zone
