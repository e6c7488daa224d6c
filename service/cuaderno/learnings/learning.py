"""Learnings, their evidence, and what goes into and comes out of a consolidation."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, TypeAlias, get_args

from cuaderno.core.labels import Labels
from cuaderno.core.text import normalised
from cuaderno.notebook.entries import Entry, Notebook, Verdict

Kind: TypeAlias = Literal["fact", "decision", "preference", "source", "episode"]
Status: TypeAlias = Literal["current", "disputed", "replaced"]

KINDS: tuple[Kind, ...] = get_args(Kind)


@dataclass(frozen=True)
class Evidence:
    """One thread or one call that supports a learning."""

    text: str
    at: datetime
    topic: str | None = None
    verdict: Verdict | None = None
    thread: str | None = None
    """The thread's name."""
    thread_id: str | None = None


@dataclass(frozen=True)
class Learning:
    id: str
    kind: Kind
    text: str
    at: datetime
    scope: Labels
    subject: str | None = None
    topic: str | None = None
    verdict: Verdict | None = None
    status: Status = "current"
    evidence: tuple[Evidence, ...] = ()
    successor: str | None = None
    """The id of the learning that replaced or disputes this one."""
    score: float | None = field(default=None, compare=False)
    """From `recall`; higher is better."""
    signals: Mapping[str, float] = field(default_factory=dict, compare=False, repr=False)
    """From `recall`: the parts that the score is the sum of."""

    @property
    def topics(self) -> tuple[str, ...]:
        """Each topic that it has evidence for."""
        found = {normalised(each.topic): each.topic for each in reversed(self.evidence) if each.topic}
        return tuple(reversed(found.values()))


@dataclass(frozen=True)
class LeftOut:
    text: str
    reason: str


@dataclass(frozen=True)
class Consolidation:
    """What a `finish` did."""

    promoted: tuple[Learning, ...] = ()
    merged: tuple[Learning, ...] = ()
    """Learnings that the task repeated."""
    replaced: tuple[Learning, ...] = ()
    """Older learnings that gave way."""
    left_out: tuple[LeftOut, ...] = ()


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
    person_words: tuple[str, ...] = ()
    """Texts that were recorded as a person's input."""
    tool_results: tuple[str, ...] = ()
