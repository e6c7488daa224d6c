"""The kinds of value in a record. Each refuses what Postgres would refuse or alter."""

import base64
import math
import zlib
from datetime import UTC, datetime
from typing import Annotated, Any, TypeAlias, TypeVar
from uuid import UUID

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer

from cuaderno.core.labels import Actor
from cuaderno.core.text import storable

T = TypeVar("T")


class Fields(BaseModel):
    """An unknown field is an error, since ignoring a misspelt one would lose what it holds."""

    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, defer_build=True)


def _storable(value: T) -> T:
    waiting: list[object] = [value]
    while waiting:
        match waiting.pop():
            case str(text) if storable(text) != text:
                raise ValueError("it can't hold NUL or half a surrogate pair")
            case float(number) if not math.isfinite(number):
                raise ValueError("a number must be finite")
            case dict(members):
                waiting += [*members, *members.values()]
            case list(members):
                waiting += members
    return value


def _moment(value: object) -> datetime:
    try:
        moment = datetime.fromisoformat(value) if isinstance(value, str) else value
        if isinstance(moment, datetime) and moment.tzinfo:
            return moment.astimezone(UTC)
    except (ValueError, OverflowError):
        pass
    raise ValueError("a time is written with its zone, as in 2026-03-01T09:30:00+00:00")


def _scope(labels: list[str]) -> list[str]:
    return list(Actor(tuple(labels)).labels)


def _pack(data: bytes) -> dict[str, str]:
    return {"base64": base64.b64encode(data).decode(), "crc32": f"{zlib.crc32(data):08x}"}


def _unpack(value: object) -> bytes:
    """Nobody can see damage in base64, and it would otherwise show only when the thread resumes."""
    match value:
        case bytes():
            return value
        case {"base64": str(text), "crc32": str(checksum)}:
            data = base64.b64decode(text, validate=True)
            if f"{zlib.crc32(data):08x}" != checksum:
                raise ValueError("the bytes don't match their checksum")
            return data
    raise ValueError("bytes are an object with base64 and crc32")


Text: TypeAlias = Annotated[str, AfterValidator(_storable)]
Name: TypeAlias = Annotated[Text, Field(min_length=1)]
Object: TypeAlias = Annotated[dict[str, Any], AfterValidator(_storable)]
Number: TypeAlias = Annotated[int, Field(ge=-(2**31), lt=2**31)]
Moment: TypeAlias = Annotated[datetime, BeforeValidator(_moment), PlainSerializer(datetime.isoformat)]
Scope: TypeAlias = Annotated[list[str], AfterValidator(_scope)]
Bytes: TypeAlias = Annotated[bytes, BeforeValidator(_unpack), PlainSerializer(_pack)]
Mark: TypeAlias = Annotated[UUID, Field(strict=False), PlainSerializer(str)]
