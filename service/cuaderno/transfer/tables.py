"""Copy the rows of a scope out of their tables as records, and back in.

This is the one place that writes other folders' tables. An import must keep every stored column as it was
(numbers, times and states), which the owners' functions would set anew. When a table changes, so does this.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, islice

from langgraph.store.base import PutOp
from psycopg.types.json import Jsonb

from cuaderno.conversations import queries as conversations
from cuaderno.core.errors import InvalidInput, UnreadableState
from cuaderno.core.labels import Actor, Labels, from_path, namespace, path
from cuaderno.database.pool import Connection, streamed
from cuaderno.learnings import bookmarks
from cuaderno.learnings import queries as learnings
from cuaderno.models.embedder import Vectors
from cuaderno.store import operations
from cuaderno.store import queries as store
from cuaderno.store.digests import digest
from cuaderno.store.index import Index
from cuaderno.store.queries import ALIVE, ItemWrite
from cuaderno.threads import inbox
from cuaderno.threads.address import name_key
from cuaderno.transfer import records
from cuaderno.transfer.learnings import from_learning, from_report, to_report
from cuaderno.transfer.records import (
    FinishReportRecord,
    ItemRecord,
    PartRecord,
    Record,
    ThreadRecord,
    UnsearchableRecord,
)
from cuaderno.transfer.staging import ADDED, DIFFERENT, SAME, Batch, Ruling, added
from cuaderno.upstream.serde import Serde
from cuaderno.upstream.tables import CHECKPOINTS, VALUES, WRITES


@dataclass(frozen=True)
class _PartTable:
    """The table that holds one type of a thread's parts, and the order in which they are exported."""

    name: str
    kind: type[PartRecord]
    order: str
    renamed: Mapping[str, str] = field(default_factory=dict)
    """The column of each field that isn't named like it."""
    on_conflict: str = ""
    lists_as_json: tuple[str, ...] = ()

    @property
    def columns(self) -> dict[str, str]:
        return {
            name: self.renamed.get(name, name)
            for name, field in self.kind.model_fields.items()
            if name != "type" and not field.exclude
        }

    @property
    def query(self) -> str:
        columns = ", ".join(f'{column} AS "{name}"' for name, column in self.columns.items())
        return f"SELECT {columns} FROM {self.name} WHERE thread_id = %s ORDER BY {self.order}"

    def insert(self, connection: Connection, parts: Sequence[PartRecord]) -> None:
        columns = self.columns
        places = ", ".join(["%s"] * len(columns))
        connection.cursor().executemany(
            f"INSERT INTO {self.name} ({', '.join(columns.values())}) VALUES ({places}) {self.on_conflict}",
            ([self._parameter(part, name) for name in columns] for part in parts),
        )

    def _parameter(self, part: PartRecord, name: str) -> object:
        value = getattr(part, name)
        if name in self.lists_as_json:
            return Jsonb([dict(each) for each in value])
        return Jsonb(value) if isinstance(value, dict) else value


_DATED = {"at": "created_at"}
_INPUT = {"input_digest": "digest", **_DATED}
_SAVED = {"namespace": "checkpoint_ns", "encoding": "type", "value": "blob"}

_TABLES = {
    table.kind: table
    for table in (
        _PartTable("cuaderno.messages", records.MessageRecord, "number"),
        _PartTable(
            "cuaderno.transcript",
            records.TranscriptEntryRecord,
            "position",
            {"message_number": "number", **_DATED},
        ),
        _PartTable("cuaderno.person_words", records.PersonInputRecord, "created_at, digest", _DATED),
        _PartTable("cuaderno.inbox", records.NotebookEditRecord, "number", _DATED),
        _PartTable(
            "cuaderno.requests",
            records.RequestRecord,
            "number",
            {"interrupts": "answers", "interrupts_answered": "taken", **_INPUT},
        ),
        _PartTable("cuaderno.queue", records.QueuedInputRecord, "number", _INPUT),
        _PartTable("cuaderno.annotations", records.AnnotationRecord, "created_at, id", _DATED),
        _PartTable("cuaderno.timeline", records.TimelineEventRecord, "number", _DATED),
        _PartTable(
            "cuaderno.shown",
            records.ShownRecord,
            "learning",
            {"learning_id": "learning"},
            "ON CONFLICT DO NOTHING",
        ),
        _PartTable(
            "cuaderno.briefings", records.BriefingRecord, "position", lists_as_json=("learnings", "left_out")
        ),
        _PartTable("cuaderno.bookmarks", records.BookmarkRecord, "at", lists_as_json=("entries",)),
        _PartTable(
            CHECKPOINTS,
            records.CheckpointRecord,
            "checkpoint_ns, checkpoint_id",
            {"namespace": "checkpoint_ns", "id": "checkpoint_id", "parent_id": "parent_checkpoint_id"},
        ),
        _PartTable(VALUES, records.ChannelValueRecord, "checkpoint_ns, channel, version", _SAVED),
        _PartTable(
            WRITES,
            records.TaskWriteRecord,
            "checkpoint_ns, checkpoint_id, task_id, idx",
            {"index": "idx", **_SAVED},
        ),
    )
}


# Threads. One comes whole or not at all, and without its lease.


_COLUMNS = [name for name in ThreadRecord.model_fields if name not in ("type", "notebook")]
_TAKEN = Ruling("kept", "another thread in this database has its id")


def export_threads(connection: Connection, labels: Labels, emit: Callable[[Record], None]) -> None:
    """Emit the scopes that opted out of search, and then each thread with all its parts."""
    query = f"SELECT {', '.join(_COLUMNS)} FROM cuaderno.threads WHERE starts_with(scope, %s) ORDER BY id"
    serde = Serde()
    for scope in conversations.opted_out_under(connection, labels):
        emit(UnsearchableRecord(scope=list(scope)))
    with streamed(connection, query, [path(labels)]) as found:
        for row in found:
            id, row["scope"] = row["id"], list(from_path(row["scope"]))
            emit(ThreadRecord(**row, notebook=_notebook(connection, serde, id)))
            if report := bookmarks.load_report(connection, id):
                emit(from_report(id, report, bookmarks.judged(connection, id)))
            for table in _TABLES.values():
                with streamed(connection, table.query, [id]) as parts:
                    for part in parts:
                        emit(table.kind(**part))


def write_thread(connection: Connection, thread: ThreadRecord) -> Ruling:
    """Add the thread's own row, unless the database has its name or its id."""
    actor = Actor(tuple(thread.scope))
    values = dict(thread) | {"scope": path(actor.labels), "name_key": name_key(actor, thread.name)}
    # Looking first, because an insert would wait for a thread that is finishing, which waits for our lock.
    [found] = connection.execute(
        f"""SELECT (SELECT (id, updated_at) = (%(id)s, %(updated_at)s) FROM cuaderno.threads
                   WHERE name_key = %(name_key)s) AS same,
                  EXISTS (SELECT FROM cuaderno.threads WHERE id = %(id)s)
                  OR EXISTS (SELECT FROM {CHECKPOINTS} WHERE thread_id = %(id)s) AS taken""",
        values,
    )
    if found["same"] is not None:
        return SAME if found["same"] else DIFFERENT
    columns = [*_COLUMNS, "name_key"]
    insert = f"""INSERT INTO cuaderno.threads ({", ".join(columns)})
                 VALUES ({", ".join(f"%({name})s" for name in columns)}) ON CONFLICT DO NOTHING"""
    if found["taken"] or not connection.execute(insert, values).rowcount:
        return _TAKEN
    connection.execute(
        "DELETE FROM cuaderno.deleted_threads WHERE id_hash = sha256(%s)", [thread.id.encode()]
    )
    return ADDED


def write_opt_outs(connection: Connection, batch: Batch[UnsearchableRecord]) -> dict[int, Ruling]:
    """Opt these scopes out of search, so that what the database has indexed of them isn't found."""
    return {
        line: ADDED if conversations.set_scope(connection, tuple(each.scope), False) else SAME
        for line, each in batch.items()
    }


def write_parts(connection: Connection, parts: Sequence[PartRecord]) -> None:
    """Add the parts of threads that `write_thread` has added."""
    for part in parts:
        if isinstance(part, FinishReportRecord):
            bookmarks.save_report(connection, part.thread_id, to_report(part), part.judged)
    for kind, table in _TABLES.items():
        if alike := [part for part in parts if isinstance(part, kind)]:
            table.insert(connection, alike)


def _notebook(connection: Connection, serde: Serde, thread_id: str) -> str | None:
    """A thread's notebook, or None if reading it needs a user's class. The checkpoints carry it anyway."""
    try:
        return inbox.notes(connection, serde, thread_id).text
    except UnreadableState:
        return None


# The Store's items


_EXPIRED = Ruling("skipped")

# The items that mirror learnings are left out: importing a learning makes its item again.
_EXPORTED = rf"""
    SELECT string_to_array(left(path, -1), '.') AS namespace, key, value, texts AS indexed_texts,
           created_at, updated_at, extract(epoch FROM ttl)::float8 AS ttl_seconds, expires_at
    FROM cuaderno.namespaces n JOIN cuaderno.items i ON i.namespace = n.id
    WHERE starts_with(path, %s) AND path !~ '^cuaderno\.(s[^.]+\.)+learnings\.' AND {ALIVE}
    ORDER BY i.id"""


def export_items(connection: Connection, labels: Labels, emit: Callable[[Record], None]) -> None:
    with streamed(connection, _EXPORTED, [store.path(namespace(labels)[:-1])]) as found:
        for row in found:
            emit(ItemRecord(**row))


def item_draft(item: ItemRecord) -> ItemWrite:
    """The item as the Store writes it. Raises what `put` would for it."""
    minutes = None if item.ttl_seconds is None else item.ttl_seconds / 60
    op = PutOp(tuple(item.namespace), item.key, item.value, False, minutes)
    operations.check(op)
    if not all(text.strip() for text in item.indexed_texts):
        raise InvalidInput("One of the item's indexed texts is empty.")
    return replace(operations.item_write(op, ()), texts=tuple(item.indexed_texts))


def judge_items(connection: Connection, batch: Batch[ItemRecord]) -> dict[int, Ruling]:
    """What should become of each item, going by what the database holds now."""
    found = connection.execute(
        f"""SELECT line, ends <= now() AS expired, (
                SELECT value = given::jsonb FROM cuaderno.items
                WHERE namespace = (SELECT id FROM cuaderno.namespaces WHERE digest = home)
                  AND digest = name AND {ALIVE}) AS same
            FROM unnest(%s::bigint[], %s::uuid[], %s::uuid[], %b::text[], %s::timestamptz[])
                 AS k (line, home, name, given, ends)""",
        [
            list(batch),
            *_digests(batch),
            [item_draft(item).value for item in batch.values()],
            [item.expires_at for item in batch.values()],
        ],
    )
    by_sameness = {None: ADDED, True: SAME, False: DIFFERENT}
    return {row["line"]: _EXPIRED if row["expired"] else by_sameness[row["same"]] for row in found}


def embed_items(index: Index, batch: Batch[ItemRecord]) -> dict[str, Vectors]:
    return index.embed([item_draft(item) for item in batch.values()])


def write_items(
    connection: Connection, index: Index, batch: Batch[ItemRecord], vectors: Mapping[str, Vectors]
) -> dict[int, Ruling]:
    """Write items that were judged new, unless somebody has put them since."""
    store.hold_embedder(connection)
    homes = store.lock_namespaces(connection, (tuple(item.namespace) for item in batch.values()))
    rulings = judge_items(connection, batch)
    new = added(batch, rulings)
    index.write(connection, [item_draft(item) for item in new.values()], vectors)
    connection.execute(
        """UPDATE cuaderno.items i SET (created_at, updated_at, expires_at) = (created, updated, ends)
           FROM unnest(%s::uuid[], %s::uuid[], %s::timestamptz[], %s::timestamptz[], %s::timestamptz[])
                AS k (home, name, created, updated, ends)
           JOIN cuaderno.namespaces n ON n.digest = home
           WHERE i.namespace = n.id AND i.digest = name""",
        [
            *_digests(new),
            [item.created_at for item in new.values()],
            [item.updated_at for item in new.values()],
            [item.expires_at for item in new.values()],
        ],
    )
    store.drop_empty_namespaces(connection, list(homes.values()))
    return rulings


def _digests(batch: Batch[ItemRecord]) -> tuple[list[object], list[object]]:
    return (
        [digest(store.path(tuple(item.namespace))) for item in batch.values()],
        [digest(item.key) for item in batch.values()],
    )


# Learnings, and the fingerprints of forgotten ones


def export_learnings(connection: Connection, labels: Labels, emit: Callable[[Record], None]) -> None:
    query = "SELECT path, id FROM cuaderno.learnings WHERE starts_with(path, %s) ORDER BY path, position"
    with streamed(connection, query, [path(labels)]) as found:
        for home, members in groupby(found, lambda row: row["path"]):
            while ids := [row["id"] for row in islice(members, 50)]:
                for learning in learnings.by_id(connection, [from_path(home)], ids):
                    emit(from_learning(learning))
    query = "SELECT path, mark, at FROM cuaderno.forgotten WHERE starts_with(path, %s) ORDER BY path, mark"
    with streamed(connection, query, [path(labels)]) as found:
        for row in found:
            emit(records.ForgottenRecord(scope=list(from_path(row.pop("path"))), **row))


def write_forgotten(connection: Connection, batch: Batch[records.ForgottenRecord]) -> dict[int, Ruling]:
    """Add the fingerprints with their times. One that the database has keeps its own."""
    query = """INSERT INTO cuaderno.forgotten (scope, path, mark, at) VALUES (%s, %s, %s, %s)
               ON CONFLICT DO NOTHING"""
    rulings = {}
    for line, each in batch.items():
        row = [learnings.scope_key(tuple(each.scope)), path(tuple(each.scope)), each.mark, each.at]
        rulings[line] = ADDED if connection.execute(query, row).rowcount else SAME
    return rulings
