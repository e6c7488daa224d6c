"""What goes into a consolidation: a task, its entries, and the candidates that they become."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from cuaderno.core.caching import cached_property
from cuaderno.core.labels import Labels
from cuaderno.notebook.entries import Entry, Key, Notebook
from cuaderno.types import Evidence, Learning

REPORT_LISTS = ("promoted", "merged", "replaced", "disputed", "withdrawn")
"""The fields of a `Consolidation` that hold learnings."""


@dataclass(frozen=True)
class PersonMessage:
    """A text that was recorded as a person's input."""

    text: str
    at: datetime


@dataclass(frozen=True)
class Seen:
    """What a thread met in its transcript, the memory's own tools aside."""

    tool_calls: tuple[str, ...] = ()
    """The arguments of each call."""
    tool_results: tuple[str, ...] = ()
    questions: Mapping[str, str] = field(default_factory=dict)
    """By the text of a person's message, what the assistant had said just before it."""


@dataclass(frozen=True)
class Written:
    """An entry of a notebook, with its date and its writer."""

    entry: Entry
    at: datetime
    """When it was first written."""
    by: Literal["person", "agent", "judge"] = "agent"


@dataclass(frozen=True)
class Earlier:
    """Where a thread's last consolidation left off."""

    at: datetime
    before: Notebook
    after: Notebook
    """The notebook as it was then, and as it is now."""
    settled: tuple[Entry, ...] = ()
    """The entries that were dealt with then, and haven't changed."""
    learnings: Mapping[Key, str] = field(default_factory=dict)
    """The id of the learning that each entry then stood for."""


@dataclass(frozen=True)
class Task:
    """A thread, as consolidation sees it."""

    labels: Labels
    thread_id: str = ""
    thread_name: str = ""
    goal: str | None = None
    entries: tuple[Written, ...] = ()
    struck: tuple[Entry, ...] = ()
    """Entries that a person changed or took out of the notebook."""
    person_words: tuple[PersonMessage, ...] = ()
    read_transcript: Callable[[], Seen] = Seen
    shown: frozenset[str] = frozenset()
    """The ids of the learnings that the judge was shown."""
    earlier: Earlier | None = None
    """Set if the thread was consolidated before. `entries` then has only what is new since."""

    @cached_property
    def seen(self) -> Seen:
        """The transcript, read only if an entry needs it."""
        return self.read_transcript()


@dataclass(frozen=True)
class RememberCall:
    """A call of `remember` with a request id, which may be made again."""

    id: str
    arguments: UUID
    """A digest of its arguments."""


@dataclass(frozen=True)
class Candidate:
    """A new learning with its one piece of evidence, and the ids of the learnings that its marks name."""

    learning: Learning
    replaces: tuple[str, ...] = ()
    confirms: tuple[str, ...] = ()
    withdraws: tuple[str, ...] = ()
    overrules: frozenset[str] = frozenset()
    """For a note of what a person said: the earlier statements of a person that those words take back."""
    why: str | None = None
    """For a withdrawal that no mark asked for: what the writer did instead."""

    @property
    def evidence(self) -> Evidence:
        return self.learning.evidence[0]

    @property
    def named(self) -> tuple[str, ...]:
        return (*self.replaces, *self.confirms, *self.withdraws)

    @property
    def is_new(self) -> bool:
        """Whether it states something, and doesn't only confirm or withdraw."""
        return bool(self.replaces or not self.named)


def with_evidence(draft: Learning, **changes: Any) -> Learning:
    """A new learning with some fields of its one piece of evidence changed. Its date and topic follow."""
    evidence = replace(draft.evidence[0], **changes)
    return replace(draft, at=evidence.at, topic=evidence.topic, evidence=(evidence,))
