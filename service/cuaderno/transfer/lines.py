"""A record as one line of bytes, and back."""

import json
import re
from typing import Any

from pydantic import ValidationError

from cuaderno.core.errors import InvalidInput
from cuaderno.transfer.records import TYPES, VERSION, Record

LINE_BYTES = 256 * 2**20

# JSON allows these bare, but a terminal obeys them, an editor breaks the line, or UTF-8 can't hold them.
_ESCAPED = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def encode(record: Record) -> bytes:
    text = json.dumps(record.model_dump(), ensure_ascii=False)
    return _ESCAPED.sub(lambda match: f"\\u{ord(match[0]):04x}", text).encode() + b"\n"


def decode(line: bytes) -> Record | None:
    """None for a blank line. Errors give the cause alone, for the caller to put the line's number before."""
    try:
        text = line.decode("utf-8-sig")
        if not text.strip():
            return None
        fields = json.loads(text)
    except UnicodeDecodeError:
        raise InvalidInput("it is not UTF-8 text. Unpack the file, or save it as UTF-8") from None
    except json.JSONDecodeError as error:
        raise InvalidInput(
            f"it is not one whole JSON value ({error.msg}: column {error.pos + 1}). "
            "An export has one record on each line, ended by LF or CRLF, and nothing else"
        ) from None
    except (ValueError, RecursionError):
        raise InvalidInput("its JSON is nested too deeply, or has too long a number") from None
    return _record(fields)


def cause(error: ValidationError) -> str:
    """The first problem and its field. The value is not quoted: it may be long or private."""
    first = error.errors()[0]
    field = ".".join(map(str, first["loc"]))
    problem = first["msg"].removeprefix("Value error, ").rstrip(".")
    return f"the field {field!r:.80} is wrong ({problem})" if field else problem


def _record(fields: Any) -> Record:
    if not isinstance(fields, dict) or not isinstance(name := fields.get("type"), str):
        raise InvalidInput("it is not a record of `cuaderno export`, which is an object with a type")
    if name not in TYPES:
        raise InvalidInput(f"no record has the type {name!r:.40}")
    # Before anything else, since a later header may have other fields.
    if name == "header" and isinstance(version := fields.get("version"), int) and version > VERSION:
        raise InvalidInput(
            f"the file has format version {version}, and this Cuaderno reads up to {VERSION}. "
            "Upgrade Cuaderno, and import the file again"
        )
    try:
        return TYPES[name].model_validate(fields)
    except ValidationError as error:
        raise InvalidInput(f"in this {name} record, {cause(error)}") from None
