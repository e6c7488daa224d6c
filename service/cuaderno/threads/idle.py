"""The threads that have changed since they were last looked at, in the order in which they fell idle."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from cuaderno.core.labels import Labels, path
from cuaderno.database.pool import Connection


@dataclass(frozen=True)
class Taken:
    id: str
    updated_at: datetime
    is_due: bool
    """False if it has changed again, and has only been put back in line."""


def cutoff(connection: Connection, age: timedelta) -> datetime:
    moment: datetime = connection.execute("SELECT now() - %s AS at", [age]).fetchall()[0]["at"]
    return moment


def take(connection: Connection, before: datetime, scope: Labels | None) -> Taken | None:
    """The next thread that may have been idle since `before`. Other processes leave it alone for a while."""
    row = connection.execute(
        """UPDATE cuaderno.threads
           SET idle_from = CASE WHEN updated_at > %(at)s THEN updated_at ELSE now() + interval '2 minutes' END
           WHERE id = (SELECT id FROM cuaderno.threads
                       WHERE idle_from <= %(at)s
                         AND (%(under)s::text IS NULL OR starts_with(scope, %(under)s))
                       ORDER BY idle_from LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED)
           RETURNING id, updated_at, updated_at <= %(at)s AS is_due""",
        {"at": before, "under": scope and path(scope)},
    ).fetchone()
    return Taken(**row) if row else None


def settle(connection: Connection, thread_id: str, updated_at: datetime | None = None) -> None:
    """Take it out of the line until it next changes, unless it has changed since `updated_at`."""
    query = (
        "UPDATE cuaderno.threads SET idle_from = NULL WHERE id = %s AND updated_at = coalesce(%s, updated_at)"
    )
    connection.execute(query, [thread_id, updated_at])


def postpone(connection: Connection, taken: Taken) -> None:
    """The longer it has been idle, the longer until the next try, up to a day."""
    connection.execute(
        """UPDATE cuaderno.threads SET idle_from = now() + least((now() - updated_at) / 2, interval '1 day')
           WHERE id = %s AND updated_at = %s""",
        [taken.id, taken.updated_at],
    )
