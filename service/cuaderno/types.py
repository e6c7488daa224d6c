"""The results that users see. Importing them loads nothing heavy."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, TypeAlias, get_args

from cuaderno.core.labels import Labels, Role
from cuaderno.core.text import normalised

Kind: TypeAlias = Literal["fact", "decision", "preference", "source", "episode"]
Verdict: TypeAlias = Literal["reliable", "discarded"]
Status: TypeAlias = Literal["current", "disputed", "replaced", "withdrawn"]
Origin: TypeAlias = Literal[
    "notebook", "judge", "said", "file", "remember", "correct", "confirm", "restore", "share"
]
"""`said` is an agent's or the judge's note of what a person said in the thread. The last five are calls."""
Why: TypeAlias = Literal["preference", "relevant", "changed", "withdrawn"]
"""`changed` is both a learning that was replaced or disputed, and the one that came in its place."""

Speaker: TypeAlias = Literal["user", "assistant"]
ThreadStatus: TypeAlias = Literal[
    "new", "queued", "running", "stalled", "waiting", "idle", "finished", "failed"
]
EventKind: TypeAlias = Literal["notebook", "compaction", "resume", "failure", "answer", "cancel"]
AnnotationOrigin: TypeAlias = Literal["web", "cli", "api", "agent"]

KINDS: tuple[Kind, ...] = get_args(Kind)
REF = re.compile(r"@([0-9a-f]{8})\.(0|-?[1-9][0-9]{0,8})(?![0-9])")
"""The form of a hit's `ref`: a digest of the thread's id, and the message's position."""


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
