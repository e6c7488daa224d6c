"""What goes when threads grow old: pruning removes their old checkpoints, and expiry whole threads."""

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
from cuaderno.threads import inbox, queue, rows, transcript
from cuaderno.threads.status import status
from cuaderno.types import ThreadStatus
from cuaderno.upstream import tables
from cuaderno.upstream.serde import RANGES, Serde


@dataclass(frozen=True)
class Pruned:
    thread_id: str
    name: str | None
    removed: int
    """The number of checkpoints."""
    skipped: str | None = None
    """Why the thread was left as it is."""


@dataclass(frozen=True)
class Expired:
    thread_id: str
    scope: Labels | None
    name: str | None
    updated_at: datetime
    status: ThreadStatus
    kept: str | None
    """Why it stays all the same."""


def prune(database: Database, scope: Labels | None, idle_for: timedelta) -> Iterator[Pruned]:
    """Prune the threads under `scope`, or all, that haven't changed for `idle_for`."""
    for row in database.retrying(lambda connection: rows.prunable(connection, scope, idle_for)):
        try:
            yield Pruned(row.id, row.name, keep_latest(database, row.id))
        except ThreadBusy:
            yield Pruned(row.id, row.name, 0, "it is running")
        except InvalidInput:
            yield Pruned(row.id, row.name, 0, "it uses a DeltaChannel, whose state is its history")


def keep_latest(database: Database, thread_id: str) -> int:
    """Remove all checkpoints but the latest, and return how many went. The transcript stays."""

    def before(connection: Connection) -> int:
        if (row := rows.read(connection, thread_id)) and row.running:
            raise rows.busy(row)
        if tables.has_deltas(connection, thread_id):
            raise InvalidInput(f"The thread {thread_id!r} uses a DeltaChannel, whose state is its history.")
        inbox.drop_rewound(connection, thread_id)
        return tables.count(connection, thread_id)

    def after(connection: Connection, _: rows.ThreadRow | None) -> int:
        # What goes are earlier versions of edited messages, and sub-agents' own.
        blobs = tables.values_of_type(connection, thread_id, RANGES)
        used = {number for blob in blobs for number in Serde().loads_typed((RANGES, blob)).numbers()}
        transcript.drop_unlisted(connection, thread_id, but=used)
        return tables.count(connection, thread_id)

    had = database.retrying(before)
    while not _has_pruned(database, thread_id):
        time.sleep(random.uniform(0, 0.1))
    return max(0, had - rows.locked(database, thread_id, after, "prune"))


def _has_pruned(database: Database, thread_id: str) -> bool:
    """Have stock prune. False if another transaction, such as a second prune, changed the same rows."""
    with database.connection() as connection:  # Stock opens its own transaction, with its own isolation.
        try:
            tables.stock(connection).prune([thread_id])
        except NotImplementedError as error:  # It has just begun to use a DeltaChannel.
            raise InvalidInput(str(error)) from None
        except (SerializationFailure, DeadlockDetected):
            return False
    return True


def expired(connection: Connection, row: rows.ThreadRow | None, age: timedelta) -> Expired | None:
    """The verdict on a thread that was listed as old. None if it has changed or gone since."""
    if row is None or not rows.is_old(connection, row.id, age):
        return None
    kept = None
    if row.running:
        kept = "it is running"
    elif queue.roles(connection, row.id):
        kept = "it has inputs that haven't run"
    scope = labels.from_path(row.scope) if row.scope else None
    return Expired(row.id, scope, row.name, row.updated_at, status(connection, row.id), kept)
