"""Threads, out of a database and into one. A thread comes whole or not at all, and without its lease."""

from collections.abc import Callable, Sequence

from cuaderno.conversations import queries as conversations
from cuaderno.core.errors import UnreadableState
from cuaderno.core.labels import Actor, Labels, from_path, path
from cuaderno.database.pool import Connection
from cuaderno.learnings import reports
from cuaderno.threads import inbox
from cuaderno.threads.address import name_key
from cuaderno.transfer.conversions import from_report, to_report
from cuaderno.transfer.cursors import streamed
from cuaderno.transfer.outcome import ADDED, DIFFERENT, SAME, Ruling
from cuaderno.transfer.records import FinishReport, Part, Record, Thread, Unsearchable
from cuaderno.transfer.staging import Batch
from cuaderno.transfer.tables import TABLES
from cuaderno.upstream.serde import Serde
from cuaderno.upstream.tables import CHECKPOINTS

_COLUMNS = [name for name in Thread.model_fields if name not in ("type", "notebook")]
_TAKEN = Ruling("kept", "another thread in this database has its id")


def export(connection: Connection, labels: Labels, emit: Callable[[Record], None]) -> None:
    query = f"SELECT {', '.join(_COLUMNS)} FROM cuaderno.threads WHERE starts_with(scope, %s) ORDER BY id"
    serde = Serde()
    for scope in conversations.opted_out_under(connection, labels):
        emit(Unsearchable(scope=list(scope)))
    with streamed(connection, query, [path(labels)]) as found:
        for row in found:
            id, row["scope"] = row["id"], list(from_path(row["scope"]))
            emit(Thread(**row, notebook=_notebook(connection, serde, id)))
            if report := reports.load(connection, id):
                emit(from_report(id, report, reports.judged(connection, id)))
            for table in TABLES.values():
                with streamed(connection, table.query, [id]) as parts:
                    for part in parts:
                        emit(table.kind(**part))


def write(connection: Connection, thread: Thread) -> Ruling:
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


def write_opt_outs(connection: Connection, batch: Batch[Unsearchable]) -> dict[int, Ruling]:
    """What the database has indexed of such a scope is no longer found."""
    return {
        line: ADDED if conversations.set_scope(connection, tuple(each.scope), False) else SAME
        for line, each in batch.items()
    }


def write_parts(connection: Connection, parts: Sequence[Part]) -> None:
    for part in parts:
        if isinstance(part, FinishReport):
            reports.save(connection, part.thread_id, to_report(part), part.judged)
    for kind, table in TABLES.items():
        if alike := [part for part in parts if isinstance(part, kind)]:
            table.insert(connection, alike)


def _notebook(connection: Connection, serde: Serde, thread_id: str) -> str | None:
    """None if a class of the user's is needed to read it. The checkpoints carry it all the same."""
    try:
        return inbox.notes(connection, serde, thread_id).text
    except UnreadableState:
        return None
