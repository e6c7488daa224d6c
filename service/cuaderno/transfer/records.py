"""The file format: one class for each type of line.

Every later Cuaderno reads these files. So a field is never renamed, removed or given another meaning,
and a new field or type raises VERSION and has a default. The words that a field allows are spelt out here
for the same reason: renaming one in the product must not change the format.
"""

from typing import Annotated, ClassVar, Literal, Self, TypeAlias

from pydantic import Field, model_validator

from cuaderno.transfer.fields import Bytes, Fields, Mark, Moment, Name, Number, Object, Scope, Text
from cuaderno.types import EventKind

VERSION = 2

Role: TypeAlias = Literal["person", "agent"]
Verdict: TypeAlias = Literal["reliable", "discarded"]
Key: TypeAlias = tuple[object, ...]


class Record(Fields):
    type: str

    unique: ClassVar[tuple[tuple[str, ...], ...]] = ()
    """Sets of fields whose values no two records of this type share, unless one is null."""

    @classmethod
    def identity(cls, **values: object) -> Key:
        return (cls.__name__, sorted(values.items()))

    def identities(self) -> list[Key]:
        found = ({name: getattr(self, name) for name in names} for names in self.unique)
        return [self.identity(**values) for values in found if None not in values.values()]


class Header(Record):
    type: Literal["header"] = "header"
    format: Literal["cuaderno"]
    version: Annotated[int, Field(ge=1)]
    scope: Scope
    exported_at: Moment


class End(Record):
    type: Literal["end"] = "end"
    records: int
    """How many lie between the header and this one."""


class Evidence(Fields):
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


class Period(Fields):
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


class Learning(Record):
    type: Literal["learning"] = "learning"
    scope: Scope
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
    evidence: list[Evidence]
    periods: list[Period] = Field(default_factory=list)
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


class Forgotten(Record):
    type: Literal["forgotten"] = "forgotten"
    scope: Scope
    mark: Mark
    at: Moment

    unique = (("scope", "mark"),)


class Unsearchable(Record):
    """A scope that has opted out of search, with all under it."""

    type: Literal["unsearchable"] = "unsearchable"
    scope: Scope

    unique = (("scope",),)


class Item(Record):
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


class Thread(Record):
    type: Literal["thread"] = "thread"
    scope: Scope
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


class Part(Record):
    """It follows its thread's record, with only other parts of that thread in between."""

    thread_id: Text


class Message(Part):
    type: Literal["message"] = "message"
    number: Number
    digest: Bytes
    body: Bytes

    unique = (("thread_id", "number"), ("thread_id", "digest"))


class TranscriptEntry(Part):
    type: Literal["transcript_entry"] = "transcript_entry"
    position: Number
    message_id: Text
    message_number: Number
    hidden: bool = False
    """It stands behind a forgotten learning, so no search finds it."""
    at: Moment

    unique = (("thread_id", "position"), ("thread_id", "message_id"))


class PersonInput(Part):
    type: Literal["person_input"] = "person_input"
    text: Text
    digest: Bytes
    confirmed: bool
    at: Moment

    unique = (("thread_id", "digest"),)


class NotebookEdit(Part):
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


class Request(Part):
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


class QueuedInput(Part):
    """They are taken in the order of the file."""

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


class Annotation(Part):
    type: Literal["annotation"] = "annotation"
    id: Text
    message_id: Text
    excerpt: Text
    text: Text
    origin: Literal["web", "cli", "api", "agent"]
    done: bool
    at: Moment

    unique = (("thread_id", "id"),)


class TimelineEvent(Part):
    type: Literal["timeline_event"] = "timeline_event"
    number: Number
    kind: EventKind
    after_message: Text | None
    role: Role | None
    text: Text | None
    at: Moment

    unique = (("thread_id", "number"),)


class Shown(Part):
    type: Literal["shown"] = "shown"
    learning_id: Text
    mark: Mark | None = Field(default=None, exclude=True)
    """Version 1 has a line for each digest of the learning's texts."""

    unique = (("thread_id", "learning_id", "mark"),)


class Briefed(Fields):
    id: Text
    why: Literal["preference", "relevant", "changed", "withdrawn"]
    score: Annotated[float, Field(allow_inf_nan=False)] | None


class Briefing(Part):
    """They are taken in the order of the file."""

    type: Literal["briefing"] = "briefing"
    id: Name
    key: Annotated[Text, Field(max_length=100)]
    goal: Text
    """This and `key` are digests."""
    message_id: Text | None
    agent: Text
    afresh: bool
    text: Text
    learnings: list[Briefed]
    left_out: list[Briefed]
    at: Moment

    unique = (("thread_id", "id"), ("thread_id", "key"))


class LeftOut(Fields):
    text: Text
    reason: Text
    learning_id: Text | None


class FinishReport(Part):
    type: Literal["finish_report"] = "finish_report"
    promoted: list[Learning]
    merged: list[Learning]
    replaced: list[Learning]
    disputed: list[Learning]
    left_out: list[LeftOut]
    withdrawn: list[Learning] = Field(default_factory=list)
    unjudged: Text | None = None
    judged: Number = 0
    """How many of the thread's messages the judge has read."""

    unique = (("thread_id",),)


class SettledEntry(Fields):
    key: Text
    line: Text
    """Both are digests."""
    learning: Text | None
    unbacked: bool


class Bookmark(Part):
    """How far the thread's notebook has been consolidated."""

    type: Literal["bookmark"] = "bookmark"
    notes: Text
    """A digest of the notebook, which was that `version` on the timeline."""
    version: Number
    entries: list[SettledEntry]
    at: Moment

    unique = (("thread_id",),)


class Checkpoint(Part):
    type: Literal["checkpoint"] = "checkpoint"
    namespace: Text
    id: Text
    parent_id: Text | None
    checkpoint: Object
    metadata: Object

    unique = (("thread_id", "namespace", "id"),)


class ChannelValue(Part):
    type: Literal["channel_value"] = "channel_value"
    namespace: Text
    channel: Text
    version: Text
    encoding: Text
    value: Bytes | None

    unique = (("thread_id", "namespace", "channel", "version"),)


class TaskWrite(Part):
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
    Header,
    End,
    Learning,
    Forgotten,
    Unsearchable,
    Item,
    Thread,
    *Part.__subclasses__(),
]
TYPES: dict[str, type[Record]] = {kind.model_fields["type"].default: kind for kind in _KINDS}
