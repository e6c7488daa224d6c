"""Which threads are old enough to go."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from cuaderno.core import labels
from cuaderno.core.labels import Labels
from cuaderno.database.pool import Connection
from cuaderno.threads import queue, rows
from cuaderno.threads.status import status
from cuaderno.types import ThreadStatus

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


def old(connection: Connection, scope: Labels | None, age: timedelta) -> list[str]:
    """The threads under `scope`, or all, that haven't changed for so long. The oldest first."""
    query = f"""SELECT id FROM cuaderno.threads WHERE starts_with(coalesce(scope, ''), %(scope)s) AND {_OLD}
                ORDER BY updated_at"""
    return [row["id"] for row in connection.execute(query, {"scope": labels.path(scope or ()), "age": age})]


def judged(connection: Connection, row: rows.Row | None, age: timedelta) -> Expired | None:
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
