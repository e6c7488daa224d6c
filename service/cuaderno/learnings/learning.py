"""Learnings, their evidence, and what goes into and comes out of a consolidation."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Literal, TypeAlias, get_args

from cuaderno.core.labels import Labels, Role
from cuaderno.core.text import normalised
from cuaderno.language.analyser import folded
from cuaderno.notebook.entries import Entry, Notebook, Verdict

Kind: TypeAlias = Literal["fact", "decision", "preference", "source", "episode"]
Status: TypeAlias = Literal["current", "disputed", "replaced"]
Origin: TypeAlias = Literal["notebook", "said", "remember", "correct", "confirm", "restore"]
"""`said` is a notebook's preference that a person stated in the thread. The last four are calls."""

KINDS: tuple[Kind, ...] = get_args(Kind)


@dataclass(frozen=True)
class Evidence:
    """One thread or one call that supports a learning, on one topic."""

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
    """Who stands behind it."""
    also: tuple[str, ...] = ()
    """Other words in which the same thread put it."""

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
    successor: str | None = None
    """The id of the learning that replaced this one, or of the current one that disputes it."""
    reason: str | None = field(default=None, compare=False)
    """Why it is disputed or replaced; in a report or a review, why it is listed."""
    against: tuple[Evidence, ...] = field(default=(), compare=False, repr=False)
    """For a source: the evidence for the opposite verdict, on any topic."""
    score: float | None = field(default=None, compare=False)
    """From `recall`; higher is better."""
    signals: Mapping[str, float] = field(default_factory=dict, compare=False, repr=False)
    """From `recall`: the parts that the score is the sum of."""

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

    @property
    def standings(self) -> tuple[Standing, ...]:
        """For a source, one for each topic."""
        groups: dict[str, list[Evidence]] = {}
        for each in self.evidence if self.kind == "source" else ():
            groups.setdefault(each.topic_key, []).append(each)
        opposed = [each.topic_key for each in self.against]
        standings = []
        for key, group in groups.items():
            group.sort(key=lambda each: each.at)
            first, last = group[0], group[-1]
            standings.append(
                Standing(
                    last.topic, self.verdict, last.text, len(group), first.at, last.at, opposed.count(key)
                )
            )
        return tuple(standings)


@dataclass(frozen=True)
class LeftOut:
    text: str
    """The entry. A secret or a forgotten text is withheld."""
    reason: str
    learning: str | None = None
    """The id of the learning that it restates, if that is why."""


@dataclass(frozen=True)
class Consolidation:
    """What a `finish` did. Each item has a `reason`."""

    promoted: tuple[Learning, ...] = ()
    merged: tuple[Learning, ...] = ()
    """Learnings that the task repeated."""
    replaced: tuple[Learning, ...] = ()
    """Learnings that gave way to a later one, and are now history."""
    left_out: tuple[LeftOut, ...] = ()
    disputed: tuple[Learning, ...] = ()
    """Learnings that a later one seems to contradict. They stay, and rank after it."""


@dataclass(frozen=True)
class Forgotten:
    """What a `forget` did, and what it could not do."""

    versions: int
    threads: tuple[str, ...]
    """The scope's threads that wrote the text or were shown it."""
    note: str = (
        "Transcripts, notebooks and checkpoints may still hold the text. "
        "Delete those threads, or erase the scope, to remove it there too."
    )


@dataclass(frozen=True)
class Said:
    """A text that was recorded as a person's input."""

    text: str
    at: datetime


@dataclass(frozen=True)
class Task:
    """A thread at its end, as consolidation sees it."""

    labels: Labels
    thread_id: str
    thread_name: str
    notebook: Notebook
    trimmed_sources: tuple[Entry, ...] = ()
    """Verdicts that are no longer in the notebook."""
    person_entries: tuple[Entry, ...] = ()
    """Entries that a person wrote into the notebook."""
    person_words: tuple[Said, ...] = ()
    tool_calls: tuple[str, ...] = ()
    """The arguments of each call, those of the memory's own tools aside."""
    tool_results: tuple[str, ...] = ()

    @cached_property
    def flat_results(self) -> tuple[str, ...]:
        return tuple(map(flattened, self.tool_results))


def flattened(text: str) -> str:
    """The form in which an entry is looked for in what its thread read."""
    return " ".join(folded(text).split()).rstrip(".。")
