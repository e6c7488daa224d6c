# Written by clients/python/generate.py from the service's source. Don't edit it.
"""The results and rules that the client shares with the service."""

import hashlib
import re
import sys
import tempfile
import unicodedata
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from os import fsync
from pathlib import Path
from typing import Any, BinaryIO, Literal, TypeAlias, cast, get_args

from cuaderno_client.errors import Forbidden, InvalidInput

Origin: TypeAlias = Literal[
    "notebook", "judge", "said", "file", "remember", "correct", "confirm", "restore", "share"
]

Role: TypeAlias = Literal["person", "agent"]

Verdict: TypeAlias = Literal["reliable", "discarded"]

_MANY_MARKS = re.compile(r"(?:[^\w\s\0-\x7f]|[\uff9e\uff9f]){30}")


def in_form(form: Literal["NFC", "NFKC", "NFKD"], text: str) -> str:
    """The text in a Unicode normal form.

    Normalising sorts each run of combining marks in quadratic time, so a long run is broken up first.
    """
    return text if text.isascii() else unicodedata.normalize(form, _MANY_MARKS.sub(r"\g<0> ", text))


def normalised(text: str) -> str:
    """The form in which texts are compared: width, letter case, spacing and a final stop don't count."""
    return " ".join(in_form("NFKC", text).casefold().split()).rstrip(".。 ")


@dataclass(frozen=True)
class Evidence:
    """One thread, call or file that supports a learning, on one topic."""

    text: str
    """The notebook's entry, or what the call was given."""
    at: datetime
    topic: str | None = None
    verdict: Verdict | None = None
    thread: str | None = None
    """The thread's name."""
    thread_id: str | None = None
    """Set for a notebook's entry, until its thread is deleted."""
    origin: Origin = "remember"
    role: Role = "person"
    """Whose word it is."""
    also: tuple[str, ...] = ()
    """Other words in which the same thread put it."""
    said: str | None = None
    """The person's own words, if the entry quoted them."""
    file: str | None = None
    """The name of the file of notes that it stands in."""

    @property
    def topic_key(self) -> str:
        return normalised(self.topic or "")


@dataclass(frozen=True)
class Standing:
    """How a source was judged for one topic."""

    topic: str | None
    verdict: Verdict | None
    text: str
    """The latest entry, with its reason."""
    tasks: int
    """How many threads or calls agreed."""
    first: datetime
    last: datetime
    opposed: int
    """How many gave the opposite verdict for this topic."""


@dataclass(frozen=True)
class Period:
    """A stretch of time in which a learning held."""

    since: datetime
    role: Role
    """Who said that it held."""
    until: datetime | None = None
    ended_by: Role | None = None
    successor: str | None = None
    reason: str | None = None


Kind: TypeAlias = Literal["fact", "decision", "preference", "source", "episode"]

Labels: TypeAlias = tuple[str, ...]

Status: TypeAlias = Literal["current", "disputed", "replaced", "withdrawn"]


@dataclass(frozen=True)
class Learning:
    id: str
    kind: Kind
    text: str
    at: datetime
    """When it was last known to be so."""
    scope: Labels
    subject: str | None = None
    topic: str | None = None
    verdict: Verdict | None = None
    status: Status = "current"
    evidence: tuple[Evidence, ...] = ()
    """`history`, and `learnings` without a limit, give all the evidence. Other calls give the latest."""
    successor: str | None = None
    """The id of the learning that replaced this one, or of the current one that disputes it."""
    reason: str | None = field(default=None, compare=False)
    """Why it is disputed, replaced or withdrawn; in a report or a review, why it is listed."""
    against: tuple[Evidence, ...] = field(default=(), compare=False, repr=False)
    """For a source: the evidence for the opposite verdict, on any topic."""
    score: float | None = field(default=None, compare=False)
    """From `recall`; higher is better."""
    signals: Mapping[str, float] = field(default_factory=dict, compare=False, repr=False)
    """From `recall`: the parts that the score is the sum of."""
    evidence_count: int = field(default=0, compare=False)
    stated_at: datetime | None = None
    """When a person last stated, corrected or confirmed it. None if it rests on agents alone."""
    said: str | None = None
    """The person's own words for it, if they were quoted."""
    periods: tuple[Period, ...] = field(default=(), repr=False)
    """When it held, oldest first. A learning that was restored has several periods."""
    near: Mapping[str, float] = field(default_factory=dict, compare=False, repr=False)
    """By id, the closeness of the learnings that it may be a version of, until a person settles that."""
    standings: tuple[Standing, ...] = field(default=(), compare=False, repr=False)
    """For a source, how it was judged on each topic."""
    reply: str | None = field(default=None, compare=False, repr=False)
    """From an agent's `remember`: what to tell its model."""

    @property
    def live(self) -> bool:
        """Whether it is neither replaced nor withdrawn."""
        return self.status in ("current", "disputed")

    @property
    def since(self) -> datetime:
        """When it first held."""
        return self.periods[0].since if self.periods else self.at

    @property
    def until(self) -> datetime | None:
        """When it was replaced or withdrawn."""
        return self.periods[-1].until if self.periods else None

    @property
    def topics(self) -> tuple[str, ...]:
        """Each topic that it has evidence for."""
        found: dict[str, str] = {}
        for each in self.evidence:
            if each.topic:
                found.setdefault(each.topic_key, each.topic)
        return tuple(found.values())

    @property
    def texts(self) -> tuple[str, ...]:
        """Every wording that led to it."""
        said = (text for each in self.evidence for text in (each.text, *each.also))
        return tuple(dict.fromkeys((self.text, *said)))


@dataclass(frozen=True)
class Dispute:
    scope: Labels
    """The scope in which it is settled. The first side may be an ancestor's."""
    sides: tuple[Learning, ...]
    """The one that is in force, then those that it disputes."""


@dataclass(frozen=True)
class Count:
    """How many learnings are of one sort."""

    place: Literal["own", "ancestors", "descendants"]
    kind: Kind
    status: Status
    by: Role
    """`person` if a person has stated, corrected or confirmed them."""
    count: int


@dataclass(frozen=True)
class NotebookEntry:
    section: str
    """In English and in lower case, such as `facts`. This task is `task`."""
    heading: str
    """The section's name in the notebook's language."""
    topic: str | None
    text: str
    progress: Literal["done", "doing", "todo"] | None
    by: Role
    lasts: bool
    """Whether it would outlive the task, if that ended now."""
    reason: str | None
    """Why it wouldn't last, if its section is one that does."""


@dataclass(frozen=True)
class LeftOut:
    text: str
    """The entry. A secret or a forgotten text is withheld."""
    reason: str
    learning: str | None = None
    """The id of the learning that it restates or names, if that is why."""


@dataclass(frozen=True)
class Consolidation:
    """What a `finish` or a `learn` did. Each item has a `reason`."""

    promoted: tuple[Learning, ...] = ()
    merged: tuple[Learning, ...] = ()
    """Learnings that the task repeated."""
    replaced: tuple[Learning, ...] = ()
    """Learnings that gave way to a later one, and are now history."""
    left_out: tuple[LeftOut, ...] = ()
    disputed: tuple[Learning, ...] = ()
    """Learnings that another seems to contradict. They stay, and rank after it."""
    withdrawn: tuple[Learning, ...] = ()
    """Learnings that no longer hold, with nothing in their place."""
    unjudged: str | None = None
    """Why the judge's part is still to be done. Another `finish` does it."""


@dataclass(frozen=True)
class Forgotten:
    """What a `forget` did, and what it could not do."""

    versions: int
    threads: tuple[str, ...]
    """The scope's threads that wrote the text or were shown it."""
    note: str = (
        "Transcripts, notebooks, checkpoints and stored briefings may still hold the text. "
        "Delete those threads, or erase the scope, to remove it there too."
    )
    standing: tuple[Learning, ...] = ()
    """The later version, or the other sides of its dispute, which still stand."""
    messages: int = 0
    """How many messages that said it are no longer found by `search`."""


Speaker: TypeAlias = Literal["user", "assistant"]


@dataclass(frozen=True)
class Hit:
    """A message from a scope's conversations."""

    thread: str
    """The thread's name."""
    message_id: str
    role: Speaker
    at: datetime
    text: str
    """The message, or the part of a long one that matched, with secrets masked."""
    score: float
    """Higher is better."""
    speaker: str | None
    """The message's `name`."""
    ref: str
    """Names the message to `scope.around`, and to a model."""
    signals: Mapping[str, float] = field(default_factory=dict, compare=False, repr=False)
    """The parts that the score is the sum of."""


Why: TypeAlias = Literal["preference", "relevant", "changed", "withdrawn"]


@dataclass(frozen=True)
class Briefed:
    """A learning in a briefing, or one that the briefing had no room for."""

    id: str
    """The learning's id. If that was forgotten before the briefing, only the start that had been shown."""
    why: Why
    score: float | None = None
    """How well it matched the turn, if the search found it; higher is better."""


@dataclass(frozen=True)
class Briefing:
    """What the model was told at one turn, or after a compaction."""

    id: str
    message_id: str | None
    """The turn's input."""
    agent: str
    """A sub-agent's name, or empty for the thread's own."""
    at: datetime
    text: str
    """Of a learning that has since been forgotten, only the id is left."""
    learnings: tuple[Briefed, ...] = ()
    left_out: tuple[Briefed, ...] = ()
    """The first hundred learnings that didn't fit."""
    afresh: bool = False
    """Whether the caller said that its context had been cleared."""


@dataclass(frozen=True)
class QueuedInput:
    request_id: str
    agent: str
    input: Any
    """The input, in the form in which the graph takes it."""
    error: str | None
    """Why a worker could not run it, if one has tried."""


@dataclass(frozen=True)
class Question:
    """An interrupt that waits for an answer."""

    id: str
    value: Any
    """What the graph asked, as a JSON value."""
    response_schema: Any = None
    """The JSON Schema of the answer, if the graph gave one."""


ThreadStatus: TypeAlias = Literal[
    "new", "queued", "running", "stalled", "waiting", "idle", "finished", "failed"
]


@dataclass(frozen=True)
class Summary:
    """Where a thread stands."""

    name: str
    id: str
    status: ThreadStatus
    updated_at: datetime
    agent: str | None
    """The agent that a worker last ran it with, or is about to."""
    error: str | None
    goal: str | None
    done: int
    steps: int
    """How many entries under Status are steps, of which so many are `done`."""
    interrupts: list[Question]
    """What it waits for. A failed thread lists the interrupts that can be answered afresh."""
    scope: Labels = ()
    rewrites: int = 0
    """Rises whenever a message of the transcript is replaced."""
    opening: str | None = None
    """If it has no goal, the start of what a user said first."""


EventKind: TypeAlias = Literal["notebook", "compaction", "resume", "failure", "answer", "cancel"]


@dataclass(frozen=True)
class Event:
    """What happened between two of a thread's messages."""

    number: int
    kind: EventKind
    after_message: str | None
    role: Role | None
    """Who wrote the notebook, answered or cancelled."""
    at: datetime
    diff: list[str]
    """The notebook's lines that went, marked `-`, and came, marked `+`, under their headings."""
    detail: Any = None
    """A failure's error. For an answer, the `question` and the `answer`, with long texts cut short."""


AnnotationOrigin: TypeAlias = Literal["web", "cli", "api", "agent"]


@dataclass(frozen=True)
class Annotation:
    id: str
    text: str
    thread: str
    message_id: str
    excerpt: str
    """The start of the message."""
    origin: AnnotationOrigin
    done: bool
    created_at: datetime


@dataclass(frozen=True)
class Erased:
    """How many of each went."""

    threads: int = 0
    learnings: int = 0
    """Earlier versions count too."""
    items: int = 0
    """The Store's items."""
    tokens: int = 0


@dataclass(frozen=True)
class Token:
    id: str
    """Safe to show and to log."""
    scope: Labels
    role: Role
    name: str | None
    created_at: datetime
    expires_at: datetime | None
    state: Literal["active", "expired", "revoked"]
    descendants: bool
    """Whether it also acts in the scopes under its own, and makes narrower tokens."""
    made_by: str | None
    """The id of the token that made it, and with which it ends."""


@dataclass(frozen=True)
class NewToken(Token):
    secret: str = field(repr=False)
    """What a client sends. It can't be shown again."""


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    argument: str | None
    """The name of its one argument, a text, if it has one."""


@dataclass(frozen=True)
class Toolkit:
    """What to tell a model that keeps a notebook, and how to describe its tools."""

    instructions: str
    read: Tool
    """Returns `thread.notes()`."""
    write: Tool
    """Returns `thread.write_notes(…)`."""
    recall: Tool
    """Returns `thread.recall(…)`."""


SCOPE_DEPTH = 8

LABEL_CHARS = 256


@dataclass(frozen=True)
class Actor:
    """A scope's labels and the role in which it acts."""

    labels: Labels
    role: Role = "person"

    def __post_init__(self) -> None:
        if self.role not in get_args(Role):
            raise InvalidInput(f"A role is 'person' or 'agent', not {self.role!r:.40}.")
        if not 1 <= len(self.labels) <= SCOPE_DEPTH:
            raise InvalidInput(f"A scope has 1 to {SCOPE_DEPTH} labels, not {len(self.labels)}.")
        for label in self.labels:
            if not isinstance(label, str):
                raise InvalidInput(f"A scope's labels are text, not {type(label).__name__}.")
            if not 1 <= len(label) <= LABEL_CHARS:
                raise InvalidInput(f"A label has 1 to {LABEL_CHARS} characters, not {len(label)}.")

    def require_person(self, action: str) -> None:
        """Raise `Forbidden` for an agent. `action` completes "Only a person can …"."""
        if self.role != "person":
            raise Forbidden(f"Only a person can {action}; this scope acts as an agent.")


@lru_cache(1_000)
def _escape(label: str) -> str:
    """Spell a label in ASCII letters, digits and `_`, so that different labels stay different."""
    raw = label.encode("utf-8", "surrogatepass")
    return re.sub(rb"[^A-Za-z0-9]", lambda match: b"_%02x" % match[0][0], raw).decode()


def namespace(labels: Labels) -> tuple[str, ...]:
    """Where the Store keeps a scope's learnings. The `s` keeps a label apart from `learnings`."""
    return ("cuaderno", *(f"s{_escape(label)}" for label in labels), "learnings")


_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    """Replace what Postgres text can't hold, NUL and half a surrogate pair, with U+FFFD."""
    return _UNSTORABLE.sub("\ufffd", text)


def checked(text: object, what: str, limit: int) -> str:
    """Return `text` if it is a string that isn't blank and has at most `limit` characters."""
    if not isinstance(text, str):
        raise InvalidInput(f"{what} must be text, not {type(text).__name__}.")
    if len(text) > limit:
        raise InvalidInput(f"{what} has {len(text):,} characters; the limit is {limit:,}.")
    if not text.strip():
        raise InvalidInput(f"{what} is empty.")
    return text


NAME_CHARS = 256


def checked_name(name: object, what: str = "A thread's name") -> str:
    name = checked(name, what, NAME_CHARS)
    if storable(name) != name:
        raise InvalidInput(f"{what} can't hold NUL or half a surrogate pair.")
    return name


def path(labels: Labels) -> str:
    """A scope as stored. The path of everything under a scope starts with the scope's own."""
    return "".join(f"{_escape(label)}/" for label in labels)


def name_key(actor: Actor, name: str) -> uuid.UUID:
    """A key that is unique for a name in a scope. It is also the id of a thread that came with none."""
    return uuid.UUID(bytes=hashlib.sha256(f"{path(actor.labels)}:{name}".encode()).digest()[:16])


@contextmanager
def _explained(action: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:  # The reader has had enough, as `head` does.
        raise
    except OSError as error:
        raise InvalidInput(f"Can't {action}: {error.strerror or error}.") from None


@contextmanager
def writing(file: Path | None) -> Iterator[BinaryIO]:
    """The file to export to, or standard output for None.

    A file appears only once it is whole, and only its owner can read it.
    """
    with _explained(f"write {file or 'standard output'}"):
        if file is None:
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        elif file.exists() and not file.is_file():  # A pipe or a device, which must not be replaced.
            with file.open("wb") as target:
                yield target
        else:
            file = file.resolve()
            with tempfile.NamedTemporaryFile(dir=file.parent, prefix=".cuaderno-", delete=False) as draft:
                try:
                    yield cast(BinaryIO, draft)
                    draft.flush()
                    fsync(draft.fileno())
                    Path(draft.name).replace(file)
                finally:
                    Path(draft.name).unlink(missing_ok=True)


BODY_BYTES = 1_000_000

PAGE = 1_000
