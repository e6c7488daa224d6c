"""Time zones of libraries other than Python's own, by name, so that their rules come back with them."""

import importlib
import re
from datetime import tzinfo
from typing import Any

from pydantic_core import TzInfo

_KEY = re.compile(r"[\w+-]+(?:/[\w+-]+)*")


def described(zone: Any) -> list[Any] | None:
    """The arguments for `rebuilt`, if they give this zone."""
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
        return found if found and rebuilt(*found) == zone else None
    except (KeyError, ValueError):
        return None


def rebuilt(kind: str, *arguments: Any) -> tzinfo:
    zone: tzinfo | None
    if kind == "pydantic":
        zone = TzInfo(*arguments)
    elif kind in ("pytz._p", "pytz._UTC", "pytz.FixedOffset"):
        zone = getattr(importlib.import_module("pytz"), kind.removeprefix("pytz."))(*arguments)
    elif kind in ("tzutc", "tzlocal", "tzoffset"):
        zone = getattr(importlib.import_module("dateutil.tz"), kind)(*arguments)
    elif kind == "tzfile" and _KEY.fullmatch(arguments[0]):  # A name, and never a path.
        zone = importlib.import_module("dateutil.tz").gettz(arguments[0])
    else:
        raise ValueError(f"{kind} is no known kind of time zone")
    if zone is None:
        raise ValueError(f"this machine lacks the time zone {arguments[0]}")
    return zone
