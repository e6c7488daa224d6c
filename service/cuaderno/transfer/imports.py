"""Import an export, or the items of a stock `PostgresStore`.

An export goes in three stages: check all of it, embed what is new, then write in one transaction.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, BinaryIO, Generic

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.rows import DictRow, dict_row
from pydantic import ValidationError

from cuaderno.core.errors import DatabaseError, DatabaseUnavailable, Forbidden, InvalidInput
from cuaderno.core.labels import Labels, namespace
from cuaderno.database.connections import describe, for_libpq
from cuaderno.database.pool import Connection, streamed
from cuaderno.learnings import queries
from cuaderno.models.embedder import Vectors
from cuaderno.store import values
from cuaderno.store.index import Index
from cuaderno.transfer import learnings, records, staging, tables
from cuaderno.transfer.records import (
    EndRecord,
    ForgottenRecord,
    HeaderRecord,
    ItemRecord,
    LearningRecord,
    MessageRecord,
    PartRecord,
    Record,
    ThreadRecord,
    TranscriptEntryRecord,
    UnsearchableRecord,
)
from cuaderno.transfer.staging import (
    ADDED,
    Batch,
    Imported,
    Progress,
    R,
    Ruling,
    Staging,
    added,
    item_named,
    named,
)


@dataclass(frozen=True)
class _Searchable(Generic[R]):
    """A type of record that needs vectors."""

    kind: type[R]
    judge: Callable[..., dict[int, Ruling]]
    embed: Callable[[Index, Batch[R]], dict[str, Vectors]]
    write: Callable[[Connection, Index, Batch[R], Mapping[str, Vectors]], dict[int, Ruling]]


_SEARCHABLE: tuple[_Searchable[Any], ...] = (
    _Searchable(LearningRecord, learnings.judge, learnings.embed, learnings.write),
    _Searchable(ItemRecord, tables.judge_items, tables.embed_items, tables.write_items),
)


class _Unembedded(Exception):
    """Something that the database had when the others were embedded has gone since."""


def restore(index: Index, source: BinaryIO, progress: Progress) -> Imported:
    """Add an export's records to the database, all or nothing. What it has already stays as it is."""
    with staging.opened() as staged:
        labels = _stage(source, staged, progress)
        while True:
            _embed(index, staged, progress)
            with suppress(_Unembedded):
                index.database.once(lambda c: _Writer(c, index, staged, progress).write(labels), "import")
                break
        return _outcome(staged)


def _embed(index: Index, staged: Staging, progress: Progress) -> None:
    """Work out the vectors of the records that are new to the database, and keep them in `staged`."""
    done, total = 0, staged.count(LearningRecord, ItemRecord)
    for searchable in _SEARCHABLE:
        for batch in staged.batches(searchable.kind):
            rulings = index.database.retrying(partial(searchable.judge, batch=batch))
            if new := staged.unembedded(added(batch, rulings)):
                staged.keep_vectors(batch, new, searchable.embed(index, new))
            done += len(batch)
            progress("Embedding", done, total)


class _Writer:
    """Writes the staged records in one transaction, and notes what became of each."""

    def __init__(self, connection: Connection, index: Index, staged: Staging, progress: Progress) -> None:
        self._connection, self._index, self._staged, self._progress = connection, index, staged, progress
        self._done, self._total = 0, staged.count(Record)
        self._thread_is_new = False

    def write(self, labels: Labels) -> None:
        queries.lock_tree(self._connection, labels)
        for searchable in _SEARCHABLE:
            self._each_batch(partial(self._searchable, searchable), searchable.kind)
        learnings.relink(self._connection, self._index, self._staged)
        queries.infer_periods(self._connection, labels)
        # After the learnings: the file's own marks must not bar what was remembered again since.
        self._each_batch(partial(tables.write_forgotten, self._connection), ForgottenRecord)
        self._each_batch(partial(tables.write_opt_outs, self._connection), UnsearchableRecord)
        self._each_batch(self._threads, ThreadRecord, PartRecord)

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

    def _threads(self, batch: Batch[ThreadRecord | PartRecord]) -> dict[int, Ruling]:
        rulings, parts = {}, []
        for line, record in batch.items():
            if isinstance(record, ThreadRecord):
                rulings[line] = tables.write_thread(self._connection, record)
                self._thread_is_new = rulings[line] == ADDED
            elif self._thread_is_new:
                parts.append(record)
        tables.write_parts(self._connection, parts)
        return rulings


@contextmanager
def _blaming(batch: Batch[R]) -> Iterator[None]:
    """Name the batch's lines if Postgres refuses it, as for an id that is too long for its index."""
    try:
        yield
    except (psycopg.DataError, psycopg.IntegrityError, psycopg.errors.ProgramLimitExceeded) as error:
        cause = f"Postgres can't store one of these records ({error.diag.message_primary})"
        raise _refusal(f"line {min(batch)} to line {max(batch)}", cause) from None


def _outcome(staged: Staging) -> Imported:
    outcome = Imported()
    kinds: tuple[type[Record], ...] = (LearningRecord, ForgottenRecord, ItemRecord, ThreadRecord)
    for batch in staged.batches(*kinds):
        for line, record in batch.items():
            outcome.count(record.type, named(record), staged.ruling(line), line)
    return outcome


# Checking the whole file, before anything is embedded or written


def _stage(source: BinaryIO, staging: Staging, progress: Progress) -> Labels:
    """Check each line and put it in `staging`. Returns the scope that the header names."""
    checker, number = _Checker(staging), 0
    for number, line in enumerate(iter(partial(source.readline, records.LINE_BYTES + 1), b""), 1):
        try:
            if len(line) > records.LINE_BYTES:
                raise InvalidInput(f"it is longer than the limit of {records.LINE_BYTES:,} bytes")
            if record := records.decode(line):
                checker.take(number, record, line)
        except (InvalidInput, Forbidden) as error:
            raise _refusal(f"line {number}", str(error)) from None
        progress("Checking", checker.count, None)
    if not checker.scope:
        raise InvalidInput("The file is empty. Nothing was imported.")
    if not checker.ended:
        raise _refusal(f"line {number}", "the file stops here without its end record, so it was cut short")
    return checker.scope


def _refusal(where: str, cause: str) -> InvalidInput:
    return InvalidInput(f"The file is refused at {where}: {cause.rstrip('.')}. Nothing was imported.")


class _Checker:
    """Checks each record against the header and those before it."""

    def __init__(self, staging: Staging) -> None:
        self._staging = staging
        self._thread_id: str | None = None
        self.scope: Labels = ()
        self.count = 0
        self.ended = False

    def take(self, number: int, record: Record, line: bytes) -> None:
        if self.ended:
            raise InvalidInput("more follows the end record. Import one export at a time")
        if isinstance(record, HeaderRecord) == bool(self.scope):
            raise InvalidInput("an export has one header, which is its first record")
        if isinstance(record, HeaderRecord):
            self.scope = tuple(record.scope)
        elif isinstance(record, EndRecord):
            if record.records != self.count:
                raise InvalidInput(
                    f"the export had {record.records:,} records, and this file has {self.count:,}"
                )
            self.ended = True
        else:
            self._check_scope(record)
            self._check_thread(record)
            self._staging.add(number, record, line)
            self.count += 1

    def _check_scope(self, record: Record) -> None:
        if isinstance(record, ItemRecord):
            tables.item_draft(record)
            own, prefix = record.namespace, namespace(self.scope)[:-1]
        elif isinstance(record, LearningRecord | ForgottenRecord | UnsearchableRecord | ThreadRecord):
            own, prefix = record.scope, self.scope
        else:
            return
        if tuple(own[: len(prefix)]) != prefix:
            raise InvalidInput(f"this {record.type} is outside the header's scope, {self.scope!r}")

    def _check_thread(self, record: Record) -> None:
        if not isinstance(record, PartRecord):
            self._thread_id = record.id if isinstance(record, ThreadRecord) else None
        elif record.thread_id != self._thread_id:
            raise InvalidInput(f"this {record.type} doesn't follow the record of its thread")
        if isinstance(record, TranscriptEntryRecord) and not self._staging.line_of(
            MessageRecord.identity(thread_id=record.thread_id, number=record.message_number)
        ):
            raise InvalidInput(
                f"no message of this thread with the number {record.message_number} precedes it"
            )


# The items of LangGraph's own `PostgresStore`. Its database is only read.

# Oldest first, which is the order in which a search without a query lists them backwards.
# The star, because a store that was set up before TTLs existed has no columns for them.
_STOCK_ITEMS = "SELECT *, now() AS read_at FROM store ORDER BY updated_at NULLS FIRST, prefix, key"


def from_stock_store(index: Index, url: str, fields: Sequence[str], progress: Progress) -> Imported:
    """Copy the items. Each batch commits by itself, so a second call goes on where the first stopped."""
    outcome = Imported()
    with staging.opened() as staged:
        # Read to the end first: a snapshot that stayed open while a model runs would hold up the source.
        with _stock_database(url) as source, streamed(source, _STOCK_ITEMS) as rows:
            for number, row in enumerate(rows, 1):
                try:
                    item = _stock_item(row, fields)
                    staged.add(number, item, records.encode(item))
                except (InvalidInput, Forbidden) as error:
                    what = item_named(row["prefix"].split("."), row["key"])
                    outcome.count("item", what, Ruling("refused", str(error).rstrip(".")))
                progress("Reading", number, None)
        done, total = 0, staged.count(ItemRecord)
        for batch in staged.batches(ItemRecord):
            rulings = index.database.retrying(partial(tables.judge_items, batch=batch))
            if new := added(batch, rulings):
                write = partial(
                    tables.write_items, index=index, batch=new, vectors=tables.embed_items(index, new)
                )
                rulings |= index.database.once(write, "import")
            for number, item in batch.items():
                outcome.count("item", named(item), rulings[number])
            done += len(batch)
            progress("Importing", done, total)
    return outcome


@contextmanager
def _stock_database(url: str) -> Iterator[Connection]:
    """A read-only transaction in the stock store's database."""
    if not url.strip():
        raise InvalidInput("The URL of the LangGraph store is empty.")
    where, url = describe(url), for_libpq(url)
    target = make_conninfo(url, connect_timeout=conninfo_to_dict(url).get("connect_timeout", 10))
    try:
        source = psycopg.connect(target, row_factory=dict_row, prepare_threshold=None, client_encoding="UTF8")
    except psycopg.Error as error:
        reason = str(error).strip().splitlines()[0]
        raise DatabaseUnavailable(f"Can't connect to the LangGraph store at {where}: {reason}") from None
    try:
        with source:
            source.read_only = True
            source.execute("SET LOCAL DateStyle = ISO")
            source.execute("SELECT prefix, key, value, created_at, updated_at FROM store LIMIT 0")
            yield source
    except (psycopg.errors.UndefinedTable, psycopg.errors.UndefinedColumn):
        raise InvalidInput(
            f"{where} has no table `store` as PostgresStore makes it. If it is in another schema, "
            "add ?options=-csearch_path%3DSCHEMA to the URL."
        ) from None
    except psycopg.Error as error:
        reason = error.diag.message_primary or str(error).strip()
        raise DatabaseError(f"Reading the LangGraph store at {where} failed: {reason}") from None


def _stock_item(row: DictRow, fields: Sequence[str]) -> ItemRecord:
    """A row of the stock store as a record. Raises if our Store can't hold it."""
    if not isinstance(row["value"], dict):
        raise InvalidInput("Its value is not a JSON object.")
    values.as_json(row["value"], "Its value")
    updated, ends, seconds = row["updated_at"] or row["read_at"], row.get("expires_at"), None
    if ends and row["ttl_minutes"] is not None:
        # Stock rounds a TTL to whole minutes. With zero, the next read would make the item expire.
        seconds = row["ttl_minutes"] * 60 or max((ends - updated).total_seconds(), 0)
    try:
        item = ItemRecord(
            namespace=row["prefix"].split("."),
            key=row["key"],
            value=row["value"],
            indexed_texts=list(values.indexed_texts(row["value"], fields)),
            created_at=row["created_at"] or updated,
            updated_at=updated,
            ttl_seconds=seconds,
            expires_at=ends,
        )
    except ValidationError as error:
        raise InvalidInput(records.cause(error)) from None
    tables.item_draft(item)
    return item
