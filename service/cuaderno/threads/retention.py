"""retention."""

import random
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from psycopg.errors import DeadlockDetected, SerializationFailure

from cuaderno.core import labels
from cuaderno.core.errors import InvalidInput, ThreadBusy
from cuaderno.core.labels import Labels
from cuaderno.database.pool import Connection, Database
from cuaderno.threads import inbox, queue, rows
from cuaderno.threads.status import status
from cuaderno.types import ThreadStatus
from cuaderno.upstream import tables
from cuaderno.upstream.serde import RANGES, Serde

# MERGED: threads.pruning
# Remove old checkpoints. The latest one and the transcript stay.


@dataclass(frozen=True)
class Pruned:
    thread_id: str
    name: str | None
    removed: int
    """The number of checkpoints."""
    skipped: str | None = None
    """Why the thread was left as it is."""


def prune(database: Database, scope: Labels | None, idle_for: timedelta) -> Iterator[Pruned]:
    """Prune the threads under `scope`, or all, that haven't changed for `idle_for`."""
    query = """SELECT id, name FROM cuaderno.threads
               WHERE starts_with(coalesce(scope, ''), %s) AND updated_at <= now() - %s ORDER BY updated_at"""
    parameters = [labels.path(scope or ()), idle_for]
    for row in database.retrying(lambda connection: connection.execute(query, parameters).fetchall()):
        try:
            yield Pruned(row["id"], row["name"], keep_latest(database, row["id"]))
        except ThreadBusy:
            yield Pruned(row["id"], row["name"], 0, "it is running")
        except InvalidInput:
            yield Pruned(row["id"], row["name"], 0, "it uses a DeltaChannel, whose state is its history")


def keep_latest(database: Database, thread_id: str) -> int:
    def before(connection: Connection) -> int:
        if (row := rows.read(connection, thread_id)) and row.running:
            raise rows.busy(row)
        if tables.has_deltas(connection, thread_id):
            raise InvalidInput(f"The thread {thread_id!r} uses a DeltaChannel, whose state is its history.")
        inbox.drop_rewound(connection, thread_id)
        return tables.count(connection, thread_id)

    def after(connection: Connection, _: rows.ThreadRow | None) -> int:
        _drop_unused_messages(connection, thread_id)
        return tables.count(connection, thread_id)

    had = database.retrying(before)
    while not _has_pruned(database, thread_id):
        time.sleep(random.uniform(0, 0.1))
    return max(0, had - rows.locked(database, thread_id, after, "prune"))


def _has_pruned(database: Database, thread_id: str) -> bool:
    """False if another transaction, such as a second prune, changed the same rows."""
    with database.connection() as connection:  # Stock opens its own transaction, with its own isolation.
        try:
            tables.stock(connection).prune([thread_id])
        except NotImplementedError as error:  # It has just begun to use a DeltaChannel.
            raise InvalidInput(str(error)) from None
        except (SerializationFailure, DeadlockDetected):
            return False
    return True


def _drop_unused_messages(connection: Connection, thread_id: str) -> None:
    """Earlier versions of edited messages, and sub-agents' own."""
    blobs = tables.values_of_type(connection, thread_id, RANGES)
    used = {number for blob in blobs for number in Serde().loads_typed((RANGES, blob)).numbers()}
    connection.execute(
        """WITH _ AS (UPDATE cuaderno.threads SET revision = DEFAULT WHERE id = %(thread)s)
           DELETE FROM cuaderno.messages WHERE thread_id = %(thread)s AND number NOT IN (
               SELECT number FROM cuaderno.transcript WHERE thread_id = %(thread)s
               UNION ALL SELECT unnest(%(used)s::int[]))""",
        {"thread": thread_id, "used": list(used)},
    )


# MERGED: threads.retention
# Which threads are old enough to go.


# An annotation shows that a person still cares about the thread.
_OLD = """updated_at < now() - %(age)s AND NOT EXISTS (
    SELECT FROM cuaderno.annotations WHERE thread_id = threads.id AND created_at >= now() - %(age)s)"""


@dataclass(frozen=True)
class Expired:
    thread_id: str
    scope: Labels | None
    name: str | None
    updated_at: datetime
    status: ThreadStatus
    kept: str | None
    """Why it stays all the same."""


def old_ids(connection: Connection, scope: Labels | None, age: timedelta) -> list[str]:
    """The threads under `scope`, or all, that haven't changed for so long. The oldest first."""
    query = f"""SELECT id FROM cuaderno.threads WHERE starts_with(coalesce(scope, ''), %(scope)s) AND {_OLD}
                ORDER BY updated_at"""
    return [row["id"] for row in connection.execute(query, {"scope": labels.path(scope or ()), "age": age})]


def judged(connection: Connection, row: rows.ThreadRow | None, age: timedelta) -> Expired | None:
    """None if it has changed or gone since it was listed."""
    query = f"SELECT FROM cuaderno.threads WHERE id = %(id)s AND {_OLD}"
    if row is None or not connection.execute(query, {"id": row.id, "age": age}).rowcount:
        return None
    kept = (
        "it is running"
        if row.running
        else "it has inputs that haven't run"
        if queue.roles(connection, row.id)
        else None
    )
    scope = labels.from_path(row.scope) if row.scope else None
    return Expired(row.id, scope, row.name, row.updated_at, status(connection, row.id), kept)
