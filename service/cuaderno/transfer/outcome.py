"""What a transfer tells its caller, while it runs and at its end."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias, TypeVar

from cuaderno.transfer.records import Item, Learning, Record, Thread

T = TypeVar("T")
Progress: TypeAlias = Callable[[str, int, int | None], None]
"""Takes the stage, how many of its records are done, and their total if it is known."""
Fate: TypeAlias = Literal["added", "kept", "skipped", "refused"]

NOTES = 100


@dataclass(frozen=True)
class Ruling:
    """What becomes of one record, and why if that needs saying."""

    fate: Fate
    reason: str | None = None


ADDED = Ruling("added")
SAME = Ruling("kept")
DIFFERENT = Ruling("kept", "this database has another version of it")


@dataclass(frozen=True)
class Note:
    line: int | None
    what: str
    fate: Fate
    reason: str


@dataclass
class Imported:
    """Counts by type of record. A thread's parts go with it, and aren't counted."""

    added: dict[str, int] = field(default_factory=dict)
    kept: dict[str, int] = field(default_factory=dict)
    """The database had them already, and its own stay."""
    skipped: dict[str, int] = field(default_factory=dict)
    """Expired, or forgotten in this database."""
    refused: dict[str, int] = field(default_factory=dict)
    """Items of a stock store that this Store can't hold."""
    notes: list[Note] = field(default_factory=list)
    more_notes: int = 0

    def count(self, type: str, what: str, ruling: Ruling, line: int | None = None) -> None:
        counts = getattr(self, ruling.fate)
        counts[type] = counts.get(type, 0) + 1
        if ruling.reason and len(self.notes) < NOTES:
            self.notes.append(Note(line, what, ruling.fate, ruling.reason))
        elif ruling.reason:
            self.more_notes += 1


def added(batch: Mapping[int, T], rulings: Mapping[int, Ruling]) -> dict[int, T]:
    return {line: record for line, record in batch.items() if rulings[line] == ADDED}


def named(record: Record) -> str:
    match record:
        case Learning():
            return f"learning {record.id} in {tuple(record.scope)!r:.200}"
        case Thread():
            return f"thread {record.name!r} in {tuple(record.scope)!r:.200}"
        case Item():
            return item_named(record.namespace, record.key)
    return record.type


def item_named(namespace: list[str], key: str) -> str:
    return f"item {key!r:.200} in {tuple(namespace)!r:.200}"
