"""The format of an export: one class for each type of line.

Every later Cuaderno reads these files. So a field is never renamed, removed or given another meaning, and a
new field or type raises VERSION and has a default. The words that a field allows are spelt out here for the
same reason: renaming one in the product must not change the format.
"""

import base64
import json
import math
import re
import zlib
from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar, Literal, Self, TypeAlias, TypeVar
from uuid import UUID

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    ValidationError,
    model_validator,
)

from cuaderno.core.errors import InvalidInput
from cuaderno.core.labels import Actor
from cuaderno.core.text import storable
from cuaderno.types import EventKind

VERSION = 2
LINE_BYTES = 256 * 2**20


# The kinds of value in a record. Each refuses what Postgres would refuse or alter.


T = TypeVar("T")


class Fields(BaseModel):
    """A record, or an object in one. An unknown field is refused: ignoring a misspelt one would lose data."""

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
    """Bytes from base64 with a checksum. Damage would otherwise show only when the thread resumes."""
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
ScopeLabels: TypeAlias = Annotated[list[str], AfterValidator(_scope)]
Bytes: TypeAlias = Annotated[bytes, BeforeValidator(_unpack), PlainSerializer(_pack)]
Mark: TypeAlias = Annotated[UUID, Field(strict=False), PlainSerializer(str)]


# The records


Role: TypeAlias = Literal["person", "agent"]
Verdict: TypeAlias = Literal["reliable", "discarded"]
Identity: TypeAlias = tuple[object, ...]


class Record(Fields):
    """One line of an export."""

    type: str

    unique: ClassVar[tuple[tuple[str, ...], ...]] = ()
    """Sets of fields whose values no two records of this type share, unless one is null."""

    @classmethod
    def identity(cls, **values: object) -> Identity:
        return (cls.__name__, sorted(values.items()))

    def identities(self) -> list[Identity]:
        found = ({name: getattr(self, name) for name in names} for names in self.unique)
        return [self.identity(**values) for values in found if None not in values.values()]


class HeaderRecord(Record):
    type: Literal["header"] = "header"
    format: Literal["cuaderno"]
    version: Annotated[int, Field(ge=1)]
    scope: ScopeLabels
    exported_at: Moment


class EndRecord(Record):
    type: Literal["end"] = "end"
    records: int
    """How many lie between the header and this one."""


class EvidenceRecord(Fields):
    text: Text
    at: Moment
    topic: Text | None
    verdict: Verdict | None
    thread: Text | None
    thread_id: Text | None
    origin: Literal["notebook", "judge", "said", "file", "remember", "correct", "confirm", "restore", "share"]
    role: Role
    also: list[Text]
    said: Text | None = None
    file: Annotated[Text, Field(max_length=256)] | None = None


class PeriodRecord(Fields):
    since: Moment
    role: Role
    until: Moment | None
    ended_by: Role | None
    successor: Text | None
    reason: Text | None

    @model_validator(mode="after")
    def _is_forwards(self) -> Self:
        if self.until and self.until < self.since:
            raise ValueError("a period ends before it begins")
        return self


class LearningRecord(Record):
    type: Literal["learning"] = "learning"
    scope: ScopeLabels
    id: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,100}$")]
    kind: Literal["fact", "decision", "preference", "source", "episode"]
    text: Text
    subject: Text | None
    topic: Text | None
    verdict: Verdict | None
    at: Moment
    status: Literal["current", "disputed", "replaced", "withdrawn"]
    successor: Text | None
    reason: Text | None
    evidence: list[EvidenceRecord]
    periods: list[PeriodRecord] = Field(default_factory=list)
    """Version 1 has none. An import then infers them from the evidence."""
    near: dict[Text, Annotated[float, Field(ge=0, le=1)]] = Field(default_factory=dict)

    unique = (("scope", "id"),)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.status in ("current", "withdrawn")) != (self.successor is None):
            raise ValueError("a replaced or disputed learning has a successor, and any other has none")
        if not self.text.strip():
            raise ValueError("its text is empty")
        return self


class ForgottenRecord(Record):
    type: Literal["forgotten"] = "forgotten"
    scope: ScopeLabels
    mark: Mark
    at: Moment

    unique = (("scope", "mark"),)


class UnsearchableRecord(Record):
    """A scope that has opted out of search, with all under it."""

    type: Literal["unsearchable"] = "unsearchable"
    scope: ScopeLabels

    unique = (("scope",),)


class ItemRecord(Record):
    type: Literal["item"] = "item"
    namespace: list[Text]
    key: Text
    value: Object
    indexed_texts: list[Text]
    created_at: Moment
    updated_at: Moment
    ttl_seconds: float | None
    expires_at: Moment | None

    unique = (("namespace", "key"),)


class ThreadRecord(Record):
    type: Literal["thread"] = "thread"
    scope: ScopeLabels
    name: Name
    id: Text
    notebook: str | None
    """For people to read. An import takes the notebook from the checkpoints and the edits."""
    created_at: Moment
    updated_at: Moment
    finished_at: Moment | None
    abandoned: bool
    error: Text | None
    agent: Text | None
    invoked_as: Role | None
    invoked_through: Text | None
    searchable: bool = True

    unique = (("id",), ("scope", "name"))


class PartRecord(Record):
    """A part of a thread. It follows the thread's record, with only other parts of it in between."""

    thread_id: Text


class MessageRecord(PartRecord):
    type: Literal["message"] = "message"
    number: Number
    digest: Bytes
    body: Bytes

    unique = (("thread_id", "number"), ("thread_id", "digest"))


class TranscriptEntryRecord(PartRecord):
    type: Literal["transcript_entry"] = "transcript_entry"
    position: Number
    message_id: Text
    message_number: Number
    hidden: bool = False
    """It stands behind a forgotten learning, so no search finds it."""
    at: Moment

    unique = (("thread_id", "position"), ("thread_id", "message_id"))


class PersonInputRecord(PartRecord):
    type: Literal["person_input"] = "person_input"
    text: Text
    digest: Bytes
    confirmed: bool
    at: Moment

    unique = (("thread_id", "digest"),)


class NotebookEditRecord(PartRecord):
    type: Literal["notebook_edit"] = "notebook_edit"
    number: Number
    role: Role
    base: Text
    text: Text
    agent: Text = ""
    """The sub-agent whose own notebook this is, and the checkpoint under which it ran."""
    checkpoint: Text | None = None
    at: Moment

    unique = (("thread_id", "number"),)


class RequestRecord(PartRecord):
    type: Literal["request"] = "request"
    number: Number
    turn: Number
    request_id: Text | None
    state: Literal["open", "waiting", "done", "failed", "dropped"]
    started: bool
    finish: bool
    consolidate: bool = False
    input: Bytes | None
    input_digest: Bytes
    graph: Object
    from_checkpoint: Text | None
    end_checkpoint: Text | None
    interrupts: list[Text]
    interrupts_answered: list[Text]
    at: Moment

    unique = (("thread_id", "number"), ("thread_id", "request_id"))


class QueuedInputRecord(PartRecord):
    """An input that waits for a worker. They are queued in the order of the file."""

    type: Literal["queued_input"] = "queued_input"
    agent: Text
    role: Role
    request_id: Text
    is_answer: bool
    finish: bool
    consolidate: bool = False
    input: Bytes
    input_digest: Bytes
    at: Moment

    unique = (("thread_id", "request_id"),)


class AnnotationRecord(PartRecord):
    type: Literal["annotation"] = "annotation"
    id: Text
    message_id: Text
    excerpt: Text
    text: Text
    origin: Literal["web", "cli", "api", "agent"]
    done: bool
    at: Moment

    unique = (("thread_id", "id"),)


class TimelineEventRecord(PartRecord):
    type: Literal["timeline_event"] = "timeline_event"
    number: Number
    kind: EventKind
    after_message: Text | None
    role: Role | None
    text: Text | None
    at: Moment

    unique = (("thread_id", "number"),)


class ShownRecord(PartRecord):
    type: Literal["shown"] = "shown"
    learning_id: Text
    mark: Mark | None = Field(default=None, exclude=True)
    """Version 1 has a line for each digest of the learning's texts."""

    unique = (("thread_id", "learning_id", "mark"),)


class BriefedRecord(Fields):
    id: Text
    why: Literal["preference", "relevant", "changed", "withdrawn"]
    score: Annotated[float, Field(allow_inf_nan=False)] | None


class BriefingRecord(PartRecord):
    """What a model was told of the memory. A thread's briefings keep the order of the file."""

    type: Literal["briefing"] = "briefing"
    id: Name
    key: Annotated[Text, Field(max_length=100)]
    goal: Text
    """This and `key` are digests."""
    message_id: Text | None
    agent: Text
    afresh: bool
    text: Text
    learnings: list[BriefedRecord]
    left_out: list[BriefedRecord]
    at: Moment

    unique = (("thread_id", "id"), ("thread_id", "key"))


class LeftOutRecord(Fields):
    text: Text
    reason: Text
    learning_id: Text | None


class FinishReportRecord(PartRecord):
    type: Literal["finish_report"] = "finish_report"
    promoted: list[LearningRecord]
    merged: list[LearningRecord]
    replaced: list[LearningRecord]
    disputed: list[LearningRecord]
    left_out: list[LeftOutRecord]
    withdrawn: list[LearningRecord] = Field(default_factory=list)
    unjudged: Text | None = None
    judged: Number = 0
    """How many of the thread's messages the judge has read."""

    unique = (("thread_id",),)


class SettledEntryRecord(Fields):
    key: Text
    line: Text
    """Both are digests."""
    learning: Text | None
    unbacked: bool


class BookmarkRecord(PartRecord):
    """How far the thread's notebook has been consolidated."""

    type: Literal["bookmark"] = "bookmark"
    notes: Text
    """A digest of the notebook, which was that `version` on the timeline."""
    version: Number
    entries: list[SettledEntryRecord]
    at: Moment

    unique = (("thread_id",),)


class CheckpointRecord(PartRecord):
    type: Literal["checkpoint"] = "checkpoint"
    namespace: Text
    id: Text
    parent_id: Text | None
    checkpoint: Object
    metadata: Object

    unique = (("thread_id", "namespace", "id"),)


class ChannelValueRecord(PartRecord):
    type: Literal["channel_value"] = "channel_value"
    namespace: Text
    channel: Text
    version: Text
    encoding: Text
    value: Bytes | None

    unique = (("thread_id", "namespace", "channel", "version"),)


class TaskWriteRecord(PartRecord):
    type: Literal["task_write"] = "task_write"
    namespace: Text
    checkpoint_id: Text
    task_id: Text
    task_path: Text
    index: Number
    channel: Text
    encoding: Text | None
    value: Bytes

    unique = (("thread_id", "namespace", "checkpoint_id", "task_id", "index"),)


_KINDS: list[type[Record]] = [
    HeaderRecord,
    EndRecord,
    LearningRecord,
    ForgottenRecord,
    UnsearchableRecord,
    ItemRecord,
    ThreadRecord,
    *PartRecord.__subclasses__(),
]
TYPES: dict[str, type[Record]] = {kind.model_fields["type"].default: kind for kind in _KINDS}


# A record as one line of bytes, and back


# JSON allows these bare, but a terminal obeys them, an editor breaks the line, or UTF-8 can't hold them.
_ESCAPED = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def encode(record: Record) -> bytes:
    text = json.dumps(record.model_dump(), ensure_ascii=False)
    return _ESCAPED.sub(lambda match: f"\\u{ord(match[0]):04x}", text).encode() + b"\n"


def decode(line: bytes) -> Record | None:
    """A line's record, or None for a blank line. An error gives only the cause, and not the line's number."""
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
