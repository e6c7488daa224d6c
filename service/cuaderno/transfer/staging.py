"""An import under way: its records and their vectors, which wait on disk, and what becomes of each."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import Literal, TypeAlias, TypeVar, cast

import numpy as np

from cuaderno.core.errors import CuadernoError, InvalidInput
from cuaderno.models.embedder import Vectors
from cuaderno.store.digests import digest
from cuaderno.transfer import records
from cuaderno.transfer.records import TYPES, Identity, ItemRecord, LearningRecord, Record, ThreadRecord

R = TypeVar("R", bound=Record)
Batch: TypeAlias = dict[int, R]
"""Records by their lines' numbers, in the order of the file."""


Progress: TypeAlias = Callable[[str, int, int | None], None]
"""Takes the stage, how many of its records are done, and their total if it is known."""
Fate: TypeAlias = Literal["added", "kept", "skipped", "refused"]

_MOST_NOTES = 100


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
    """Why one record wasn't simply added."""

    line: int | None
    what: str
    fate: Fate
    reason: str


@dataclass
class Imported:
    """What an import did, counted by type of record. A thread's parts go with it, and aren't counted."""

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
        if ruling.reason and len(self.notes) < _MOST_NOTES:
            self.notes.append(Note(line, what, ruling.fate, ruling.reason))
        elif ruling.reason:
            self.more_notes += 1


def added(batch: Batch[R], rulings: Mapping[int, Ruling]) -> Batch[R]:
    """The records of a batch that are to be added."""
    return {line: record for line, record in batch.items() if rulings[line] == ADDED}


def named(record: Record) -> str:
    """A record as a message names it."""
    match record:
        case LearningRecord():
            return f"learning {record.id} in {tuple(record.scope)!r:.200}"
        case ThreadRecord():
            return f"thread {record.name!r} in {tuple(record.scope)!r:.200}"
        case ItemRecord():
            return item_named(record.namespace, record.key)
    return record.type


def item_named(namespace: list[str], key: str) -> str:
    return f"item {key!r:.200} in {tuple(namespace)!r:.200}"


BATCH_RECORDS = 200
_BATCH_BYTES = 2**20
_TABLES = """
    PRAGMA journal_mode = off;
    CREATE TABLE records (line INTEGER PRIMARY KEY, type TEXT, body BLOB);
    CREATE TABLE keys (key BLOB PRIMARY KEY, line INTEGER) WITHOUT ROWID;
    CREATE TABLE embedded (line INTEGER PRIMARY KEY);
    CREATE TABLE vectors (batch INTEGER, window TEXT, vector BLOB);
    CREATE INDEX by_batch ON vectors (batch);
    CREATE TABLE rulings (line INTEGER PRIMARY KEY, fate TEXT, reason TEXT);"""


@contextmanager
def opened() -> Iterator["Staging"]:
    """An empty `Staging` in SQLite's nameless database, which goes even if the process is killed."""
    try:
        with closing(sqlite3.connect("")) as file:
            file.executescript(_TABLES)
            yield Staging(file)
    except sqlite3.OperationalError as error:
        raise CuadernoError(
            f"The import's temporary file failed: {error}. Set TMPDIR to a folder with more room."
        ) from None


class Staging:
    """Checked records by their lines' numbers. They are on disk, so memory doesn't grow with the file."""

    def __init__(self, file: sqlite3.Connection) -> None:
        self._file = file

    def add(self, line: int, record: Record, body: bytes) -> None:
        for key in record.identities():
            if not self._file.execute(
                "INSERT OR IGNORE INTO keys VALUES (?, ?)", [_hash(key), line]
            ).rowcount:
                raise InvalidInput(f"it repeats the {record.type} of line {self.line_of(key)}")
        self._file.execute("INSERT INTO records VALUES (?, ?, ?)", [line, record.type, body])

    def line_of(self, key: Identity) -> int | None:
        found = self._file.execute("SELECT line FROM keys WHERE key = ?", [_hash(key)]).fetchone()
        return int(found[0]) if found else None

    def record(self, kind: type[R], line: int) -> R:
        [(body,)] = self._file.execute("SELECT body FROM records WHERE line = ?", [line])
        return cast(R, records.decode(body))

    def count(self, *kinds: type[Record]) -> int:
        return int(self._file.execute(f"SELECT count(*) FROM records WHERE {_among(kinds)}").fetchone()[0])

    def batches(self, *kinds: type[R]) -> Iterator[Batch[R]]:
        """The records of these types in the file's order, and in the same batches each time."""
        batch: Batch[R] = {}
        size = 0
        query = f"SELECT line, body FROM records WHERE {_among(kinds)} ORDER BY line"
        for line, body in self._file.execute(query):
            batch[line], size = cast(R, records.decode(body)), size + len(body)
            if len(batch) == BATCH_RECORDS or size >= _BATCH_BYTES:
                yield batch
                batch, size = {}, 0
        if batch:
            yield batch

    def unembedded(self, batch: Batch[R]) -> Batch[R]:
        query = "SELECT 1 FROM embedded WHERE line = ?"
        return {
            line: each for line, each in batch.items() if not self._file.execute(query, [line]).fetchone()
        }

    def keep_vectors(self, batch: Batch[R], embedded: Batch[R], vectors: Mapping[str, Vectors]) -> None:
        first = min(batch)
        rows = ((first, window, vector.tobytes()) for window, vector in vectors.items())
        self._file.executemany("INSERT INTO vectors VALUES (?, ?, ?)", rows)
        self._file.executemany("INSERT INTO embedded VALUES (?)", ([line] for line in embedded))

    def vectors(self, batch: Batch[R]) -> dict[str, Vectors]:
        rows = self._file.execute("SELECT window, vector FROM vectors WHERE batch = ?", [min(batch)])
        return {window: np.frombuffer(vector, np.float32) for window, vector in rows}

    def keep_rulings(self, rulings: Mapping[int, Ruling]) -> None:
        rows = ((line, each.fate, each.reason) for line, each in rulings.items())
        self._file.executemany("INSERT OR REPLACE INTO rulings VALUES (?, ?, ?)", rows)

    def ruling(self, line: int) -> Ruling:
        return Ruling(
            *self._file.execute("SELECT fate, reason FROM rulings WHERE line = ?", [line]).fetchone()
        )


def _hash(key: Identity) -> bytes:
    return digest(repr(key)).bytes


def _among(kinds: tuple[type[Record], ...]) -> str:
    return f"type IN ({', '.join(repr(name) for name, kind in TYPES.items() if issubclass(kind, kinds))})"
