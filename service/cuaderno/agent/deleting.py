"""Delete threads, one or all the old ones. What they taught stays."""

from collections.abc import Iterator
from datetime import timedelta
from functools import partial

from cuaderno.agent.parts import Parts
from cuaderno.core.labels import Labels
from cuaderno.database.pool import Connection
from cuaderno.threads import retention, rows
from cuaderno.threads.retention import Expired


def delete(parts: Parts, thread_id: str) -> None:
    rows.locked(parts.database, thread_id, partial(_delete, parts, thread_id), "delete")


def expire(parts: Parts, scope: Labels | None, age: timedelta, *, dry_run: bool = False) -> Iterator[Expired]:
    """Delete the threads under `scope`, or all, that haven't changed for `age`, each in a transaction."""

    def expire_one(connection: Connection, row: rows.Row | None) -> Expired | None:
        found = retention.judged(connection, row, age)
        if found and not found.kept and not dry_run:
            _delete(parts, found.thread_id, connection, row)
        return found

    for thread_id in parts.database.directly(lambda connection: retention.old(connection, scope, age)):
        if found := rows.locked(parts.database, thread_id, expire_one, "expire"):
            yield found


def _delete(parts: Parts, thread_id: str, connection: Connection, row: rows.Row | None) -> None:
    parts.learnings.drop_thread(connection, thread_id)
    if row:
        rows.delete(connection, thread_id)
