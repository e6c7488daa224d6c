"""A thread's own row: the lock that orders all changes to the thread, its name and its end."""

import hashlib
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, TypeVar

from cuaderno.core import labels
from cuaderno.core.errors import Forbidden, InvalidInput, LeaseLost, ThreadBusy
from cuaderno.core.labels import Actor, Labels
from cuaderno.database.pool import Connection, Database
from cuaderno.threads.address import Address, name_key
from cuaderno.threads.holder import Holder
from cuaderno.upstream import tables

T = TypeVar("T")


@dataclass(frozen=True)
class Row:
    id: str
    scope: str | None
    name: str | None
    updated_at: datetime
    finished_at: datetime | None
    abandoned: bool
    error: str | None
    agent: str | None
    epoch: int | None
    holder: Holder | None
    lease_until: datetime | None
    expired: bool | None
    rewrites: int

    @property
    def address(self) -> Address:
        assert self.scope
        assert self.name
        return Address(self.id, Actor(labels.from_path(self.scope)), self.name)

    @property
    def running(self) -> bool:
        return self.holder is not None and not self.expired and self.holder.alive() is not False


_COLUMNS = """id, scope, name, updated_at, finished_at, abandoned, error, agent, epoch, holder, lease_until,
              lease_until < clock_timestamp() AS expired, rewrites"""
_SELECT = f"SELECT {_COLUMNS} FROM cuaderno.threads"
# The index holds the start of a path only, and no character of a path comes after "~".
UNDER = """left(scope, 400) COLLATE "C" BETWEEN left(%(path)s, 400) AND %(path)s || '~'
            AND starts_with(scope, %(path)s)"""


def _row(found: dict[str, Any] | None) -> Row | None:
    if found is None or found["id"] is None:
        return None
    found["holder"] = found["holder"] and Holder(**found["holder"])
    return Row(**found)


def _hash(thread_id: str) -> bytes:
    return hashlib.sha256(thread_id.encode()).digest()


def read(connection: Connection, thread_id: str) -> Row | None:
    return _row(connection.execute(f"{_SELECT} WHERE id = %s", [thread_id]).fetchone())


def lock(connection: Connection, thread_id: str) -> Row | None:
    return _row(
        connection.execute(f"SELECT {_COLUMNS} FROM cuaderno.lock_thread(%s)", [thread_id]).fetchone()
    )


def locked(
    database: Database, thread_id: str, work: Callable[[Connection, Row | None], T], name: str | None = None
) -> T:
    """Run `work`, which must be safe to repeat, in a transaction that holds the thread's lock."""
    return database.retrying(
        lambda connection: work(connection, lock(connection, thread_id)),
        name,
        while_waiting=lambda: database.retrying(lambda connection: _evict(connection, thread_id)),
    )


def _evict(connection: Connection, thread_id: str) -> None:
    """End the transaction of a process that froze while it held the lock. If it wakes, it tries again."""
    connection.execute(
        """SELECT pg_terminate_backend(pid) FROM pg_stat_activity
           WHERE application_name = cuaderno.lock_tag(%s) AND datname = current_database()
             AND wait_event = 'ClientRead' AND state_change < now() - interval '3 s'""",
        [thread_id],
    )


def create(connection: Connection, thread_id: str) -> Row:
    connection.execute("DELETE FROM cuaderno.deleted_threads WHERE id_hash = %s", [_hash(thread_id)])
    connection.execute("INSERT INTO cuaderno.threads (id) VALUES (%s) ON CONFLICT DO NOTHING", [thread_id])
    return lock(connection, thread_id) or create(connection, thread_id)


def claim(connection: Connection, row: Row | None, address: Address) -> Row:
    """Make sure that the thread exists and is this scope's."""
    row = row or create(connection, address.id)
    scope = labels.path(address.actor.labels)
    if row.scope is None:
        if find(connection, address.actor, address.name) not in (None, address.id):
            raise InvalidInput(f"This scope already has another thread named {address.name!r}.")
        connection.execute(
            "UPDATE cuaderno.threads SET scope = %s, name = %s, name_key = %s WHERE id = %s",
            [scope, address.name, name_key(address.actor, address.name), address.id],
        )
    elif row.scope != scope:
        raise not_yours(address.id)
    return row


def not_yours(thread_id: str) -> Forbidden:
    return Forbidden(f"The thread {thread_id!r} belongs to another scope.")


def fence(connection: Connection, row: Row | None, epoch: int | None) -> None:
    """Let a change through if it comes from the lease's holder or, with no `epoch`, if nobody runs."""
    if epoch is not None:
        if row is None or row.epoch != epoch:
            cause = "was deleted" if row is None else "was taken over after this run's lease expired"
            raise LeaseLost(f"The thread {cause}, so this run can save nothing more.")
    elif row and row.holder:
        if row.running:
            raise busy(row)
        end_lease(connection, row.id)


def busy(row: Row) -> ThreadBusy:
    return ThreadBusy(f"The thread {row.name!r} is running elsewhere. Wait for it to end, or cancel it.")


def end_lease(connection: Connection, thread_id: str) -> None:
    connection.execute(
        "UPDATE cuaderno.threads SET epoch = NULL, holder = NULL, lease_until = NULL WHERE id = %s",
        [thread_id],
    )


def touch(connection: Connection, thread_id: str, *, reopen: bool = False, resume: bool = False) -> None:
    """Note a change. `reopen` undoes a finish; `resume` ends the effect of a cancel or a failure."""
    connection.execute(
        """UPDATE cuaderno.threads SET updated_at = now(), abandoned = abandoned AND NOT %(resume)s,
                  error = CASE WHEN NOT %(resume)s THEN error END,
                  finished_at = CASE WHEN NOT %(reopen)s THEN finished_at END
           WHERE id = %(id)s""",
        {"resume": resume, "reopen": reopen, "id": thread_id},
    )


def abandon(connection: Connection, thread_id: str, *, finished: bool = False) -> None:
    connection.execute(
        """UPDATE cuaderno.threads SET updated_at = now(), abandoned = true, error = NULL,
                  finished_at = CASE WHEN %s THEN now() ELSE finished_at END
           WHERE id = %s""",
        [finished, thread_id],
    )


def find(connection: Connection, actor: Actor, name: str) -> str | None:
    """The id of the scope's thread of that name, if there is one."""
    query = "SELECT id FROM cuaderno.threads WHERE name_key = %s"
    found = connection.execute(query, [name_key(actor, name)]).fetchone()
    return str(found["id"]) if found else None


def id_for(connection: Connection, actor: Actor, name: str) -> str:
    """The id that the scope's thread of that name has, or will have. A plain invoke can take any id."""
    query = "SELECT id, name_key FROM cuaderno.threads WHERE name_key = %s OR (id = %s AND scope IS NOT NULL)"
    key = candidate = name_key(actor, name)
    while found := connection.execute(query, [key, str(candidate)]).fetchall():
        if own := next((row["id"] for row in found if row["name_key"] == key), None):
            return str(own)
        candidate = uuid.uuid5(candidate, "")
    return str(candidate)


def opened(database: Database, actor: Actor, name: str) -> str:
    """The id of the scope's thread of that name, which is made if there is none."""
    if found := database.directly(lambda connection: find(connection, actor, name)):
        return found
    address = Address(database.directly(lambda connection: id_for(connection, actor, name)), actor, name)
    return locked(database, address.id, lambda connection, row: claim(connection, row, address)).id


def in_scope(connection: Connection, scope: Labels, limit: int | None = None, offset: int = 0) -> list[Row]:
    query = f"{_SELECT} WHERE scope = %s ORDER BY updated_at DESC, id LIMIT %s OFFSET %s"
    values = [labels.path(scope), limit, offset]
    return [row for found in connection.execute(query, values) if (row := _row(found))]


def next_labels(connection: Connection, scope: Labels) -> set[str]:
    """As stored, the last labels of the scope's children that have a thread in or under them."""
    found = connection.execute(
        f"""SELECT DISTINCT split_part(scope, '/', %(depth)s) AS label FROM cuaderno.threads
            WHERE {UNDER} AND scope <> %(path)s""",
        {"path": labels.path(scope), "depth": len(scope) + 1},
    )
    return {row["label"] for row in found}


def unchanged_for(connection: Connection, age: timedelta) -> list[Row]:
    """Threads of any scope that are not finished."""
    query = f"{_SELECT} WHERE scope IS NOT NULL AND finished_at IS NULL AND updated_at < now() - %s"
    return [row for found in connection.execute(query, [age]) if (row := _row(found))]


def ids_under(connection: Connection, scope: Labels) -> list[str]:
    """The threads of a scope and of all scopes under it."""
    query = f"SELECT id FROM cuaderno.threads WHERE {UNDER} ORDER BY id"
    return [found["id"] for found in connection.execute(query, {"path": labels.path(scope)})]


def delete(connection: Connection, thread_id: str) -> None:
    """Remove a thread and all that hangs on it, and leave only the hash of its id."""
    connection.execute("DELETE FROM cuaderno.threads WHERE id = %s", [thread_id])
    tables.stock(connection).delete_thread(thread_id)
    connection.execute(
        "INSERT INTO cuaderno.deleted_threads (id_hash) VALUES (%s) ON CONFLICT DO NOTHING",
        [_hash(thread_id)],
    )


def was_deleted(connection: Connection, thread_id: str) -> bool:
    query = "SELECT FROM cuaderno.deleted_threads WHERE id_hash = %s"
    return connection.execute(query, [_hash(thread_id)]).rowcount > 0
