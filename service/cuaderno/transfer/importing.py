"""Import a file in three stages: check all of it, embed what is new, then write in one transaction."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, BinaryIO, Generic

import psycopg

from cuaderno.core.labels import Labels
from cuaderno.database.pool import Connection
from cuaderno.learnings import queries
from cuaderno.models.embedder import Vectors
from cuaderno.store.index import Index
from cuaderno.transfer import checking, items, learnings, relinking, staging, threads
from cuaderno.transfer.outcome import ADDED, Imported, Progress, Ruling, added, named
from cuaderno.transfer.records import Forgotten, Item, Learning, Part, Record, Thread, Unsearchable
from cuaderno.transfer.staging import Batch, R, Staging


@dataclass(frozen=True)
class _Searchable(Generic[R]):
    """A type of record that needs vectors."""

    kind: type[R]
    judge: Callable[[Connection, Batch[R]], dict[int, Ruling]]
    embed: Callable[[Index, Batch[R]], dict[str, Vectors]]
    write: Callable[[Connection, Index, Batch[R], Mapping[str, Vectors]], dict[int, Ruling]]


_SEARCHABLE: tuple[_Searchable[Any], ...] = (
    _Searchable(Learning, learnings.judge, learnings.embed, learnings.write),
    _Searchable(Item, items.judge, items.embed, items.write),
)


class _Unembedded(Exception):
    """Something that the database had when the others were embedded has gone since."""


def restore(index: Index, source: BinaryIO, progress: Progress) -> Imported:
    with staging.opened() as staged:
        labels = checking.stage(source, staged, progress)
        while True:
            _embed(index, staged, progress)
            with suppress(_Unembedded):
                index.database.once(lambda c: _Writer(c, index, staged, progress).write(labels), "import")
                break
        return _outcome(staged)


def _embed(index: Index, staged: Staging, progress: Progress) -> None:
    done, total = 0, staged.count(Learning, Item)
    for searchable in _SEARCHABLE:
        for batch in staged.batches(searchable.kind):
            rulings = index.database.retrying(partial(_judged, searchable, batch))
            if new := staged.unembedded(added(batch, rulings)):
                staged.keep_vectors(batch, new, searchable.embed(index, new))
            done += len(batch)
            progress("Embedding", done, total)


def _judged(searchable: _Searchable[R], batch: Batch[R], connection: Connection) -> dict[int, Ruling]:
    return searchable.judge(connection, batch)


class _Writer:
    def __init__(self, connection: Connection, index: Index, staged: Staging, progress: Progress) -> None:
        self._connection, self._index, self._staged, self._progress = connection, index, staged, progress
        self._done, self._total = 0, staged.count(Record)
        self._thread_is_new = False

    def write(self, labels: Labels) -> None:
        queries.lock_tree(self._connection, labels)
        for searchable in _SEARCHABLE:
            self._each_batch(partial(self._searchable, searchable), searchable.kind)
        relinking.relink(self._connection, self._index, self._staged)
        queries.infer_periods(self._connection, labels)
        # After the learnings: the file's own marks must not bar what was remembered again since.
        self._each_batch(partial(learnings.write_forgotten, self._connection), Forgotten)
        self._each_batch(partial(threads.write_opt_outs, self._connection), Unsearchable)
        self._each_batch(self._threads, Thread, Part)

    def _each_batch(self, write: Callable[[Batch[Any]], dict[int, Ruling]], *kinds: type[Record]) -> None:
        for batch in self._staged.batches(*kinds):
            with _blaming(batch):
                self._staged.keep_rulings(write(batch))
            self._done += len(batch)
            self._progress("Writing", self._done, self._total)

    def _searchable(self, searchable: _Searchable[R], batch: Batch[R]) -> dict[int, Ruling]:
        rulings = searchable.judge(self._connection, batch)
        if new := added(batch, rulings):
            if self._staged.unembedded(new):
                raise _Unembedded
            rulings |= searchable.write(self._connection, self._index, new, self._staged.vectors(batch))
        return rulings

    def _threads(self, batch: Batch[Thread | Part]) -> dict[int, Ruling]:
        rulings, parts = {}, []
        for line, record in batch.items():
            if isinstance(record, Thread):
                rulings[line] = threads.write(self._connection, record)
                self._thread_is_new = rulings[line] == ADDED
            elif self._thread_is_new:
                parts.append(record)
        threads.write_parts(self._connection, parts)
        return rulings


@contextmanager
def _blaming(batch: Batch[R]) -> Iterator[None]:
    """For what only Postgres can tell, such as an id that is too long for its index."""
    try:
        yield
    except (psycopg.DataError, psycopg.IntegrityError, psycopg.errors.ProgramLimitExceeded) as error:
        cause = f"Postgres can't store one of these records ({error.diag.message_primary})"
        raise checking.refusal(f"line {min(batch)} to line {max(batch)}", cause) from None


def _outcome(staged: Staging) -> Imported:
    outcome = Imported()
    kinds: tuple[type[Record], ...] = (Learning, Forgotten, Item, Thread)
    for batch in staged.batches(*kinds):
        for line, record in batch.items():
            outcome.count(record.type, named(record), staged.ruling(line), line)
    return outcome
