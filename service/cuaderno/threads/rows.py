"""rows."""

import hashlib
import uuid
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice
from typing import Any, TypeVar
from uuid import UUID

from psycopg.types.json import Jsonb

from cuaderno.core import faults, labels
from cuaderno.core.errors import DatabaseBusy, Forbidden, InvalidInput, LeaseLost, ThreadBusy
from cuaderno.core.labels import Actor, Labels, Role, path
from cuaderno.database.pool import Connection, Database
from cuaderno.language.analyser import having_all
from cuaderno.threads.address import Address, name_key
from cuaderno.threads.holder import Holder
from cuaderno.types import ThreadStatus
from cuaderno.upstream import tables

# MERGED: threads.functions
# The SQL functions that change a thread, and two ways to call them: in a transaction, or in one statement.
#
# docs/schema.sql has their bodies.


class SqlCall:
    def __init__(self, function: str, *arguments: object) -> None:
        self.sql = f"cuaderno.{function}({', '.join(map(_placeholder, arguments))})"
        self.arguments = arguments


def call(connection: Connection, *calls: SqlCall) -> None:
    """The caller holds the thread's lock."""
    connection.execute(f"SELECT {', '.join(call.sql for call in calls)}", _arguments(calls))


def call_at_once(
    database: Database, gate: SqlCall, *calls: SqlCall, names: Sequence[str] = ()
) -> dict[str, Any] | None:
    """One round trip and one commit: `gate` locks the thread, and `calls` are made only if it gives a row.

    Returns that row. With None nothing has changed, or a lost connection hides whether it has; the caller
    then goes the long way, through `rows.locked`, which explains a refusal and deals with a frozen holder.
    """
    query = f"SELECT {', '.join(['gate.*', *(call.sql for call in calls)])} FROM {gate.sql} AS gate"

    def attempt(connection: Connection) -> dict[str, Any] | None:
        if connection.isolation_level:  # At the database's own level, it would not see who had the lock last.
            return None
        for name in names:
            faults.point(f"{name}.before")
        if row := connection.execute(query, _arguments([*calls, gate])).fetchone():
            for name in names:
                faults.point(f"{name}.after")
        return row

    try:
        return database.directly(attempt)
    except DatabaseBusy:
        return None


def admit(
    thread: str, lease: int | None, scope: str | None, revision: UUID | None, lacking: list[bytes] | None
) -> SqlCall:
    """A gate: the thread has this lease and scope, is at this revision, and lacks these messages."""
    return SqlCall("admit", thread, lease, scope, revision, lacking)


def start_turn(
    thread: str,
    scope: str,
    holder: Mapping[str, Any],
    seconds: float,
    *,
    request_id: str | None,
    digest: bytes,
    input: bytes | None,
    finish: bool,
    consolidate: bool,
    graph: Mapping[str, Any],
    spoken: list[str],
    role: Role,
) -> SqlCall:
    """A gate that takes the lease and records a request, if the thread is free and at rest."""
    name = "start_consolidated_turn" if consolidate else "start_turn"
    asked = request_id, digest, input, finish, Jsonb(graph), spoken, role
    return SqlCall(name, thread, scope, Jsonb(holder), seconds, *asked)


def end_turn(thread: str, lease: int | None, request: int) -> SqlCall:
    """A gate that ends the request and the lease, if the graph has run to its end."""
    return SqlCall("end_turn", thread, lease, request)


def mark_started(thread: str) -> SqlCall:
    return SqlCall("mark_started", thread)


def end_request(thread: str, state: str, if_in: list[str]) -> SqlCall:
    return SqlCall("end_request", thread, state, if_in)


def take_input(thread: str, checkpoint: str, spoken: list[str], role: Role | None) -> SqlCall:
    """The input of a plain invoke, which overtakes a request that hasn't ended."""
    return SqlCall("take_input", thread, checkpoint, spoken, role)


def record_words(thread: str, spoken: list[str], role: Role) -> SqlCall:
    return SqlCall("record_words", thread, spoken, role)


def settle_words(thread: str, role: Role, checkpoint: str | None = None) -> SqlCall:
    """Say who sent the inputs so far, and any up to `checkpoint` that are still to be saved."""
    return SqlCall("settle_words", thread, role, checkpoint)


def store_messages(
    thread: str, revision: UUID, last: int, bodies: Mapping[bytes, bytes], numbers: Mapping[str, int]
) -> SqlCall:
    """Store `bodies`, by digest, numbered from `last` + 1, and point the transcript's ids at `numbers`."""
    arrays = [*bodies], [*bodies.values()], [*numbers], [*numbers.values()]
    return SqlCall("store_messages", thread, revision, last, *(each or None for each in arrays))


def save_checkpoint(
    thread: str,
    namespace: str,
    parent: str | None,
    checkpoint: Mapping[str, Any],
    metadata: Mapping[str, Any],
    values: Sequence[tuple[str, object, str, bytes]],
    at_rest: bool,
) -> SqlCall:
    """Each of `values` has its channel, version, type and bytes."""
    rows = Jsonb(checkpoint), Jsonb(metadata), *_in_two(values)
    return SqlCall("save_checkpoint", thread, namespace, parent, *rows, at_rest)


def save_writes(
    thread: str,
    namespace: str,
    checkpoint: str,
    task: str,
    path: str,
    values: Sequence[tuple[str, int, str, bytes]],
    replacing: bool,
) -> SqlCall:
    """Each of `values` has its channel, place, type and bytes."""
    return SqlCall("save_writes", thread, namespace, checkpoint, task, path, *_in_two(values), replacing)


def move_to_blobs(thread: str, namespace: str, versions: Mapping[str, object]) -> SqlCall:
    """Give rows of their own to these channels' values, which an older checkpoint holds inline."""
    return SqlCall("move_to_blobs", thread, namespace, Jsonb(versions))


def _in_two(values: Sequence[tuple[str, object, str, bytes]]) -> tuple[Jsonb, list[bytes]]:
    return Jsonb([each[:3] for each in values]), [each[3] for each in values]


def _placeholder(argument: object) -> str:
    """psycopg would send a list of blobs as hexadecimal text."""
    is_blobs = isinstance(argument, list) and argument and isinstance(argument[0], bytes | bytearray)
    return "%b" if is_blobs else "%s"


def _arguments(calls: Sequence[SqlCall]) -> list[object]:
    return [argument for call in calls for argument in call.arguments]


# MERGED: threads.rows
# A thread's own row: the lock that orders all changes to the thread, its name and its end.


T = TypeVar("T")


@dataclass(frozen=True)
class ThreadRow:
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


def _row(found: dict[str, Any] | None) -> ThreadRow | None:
    if found is None or found["id"] is None:
        return None
    found["holder"] = found["holder"] and Holder(**found["holder"])
    return ThreadRow(**found)


def _hash(thread_id: str) -> bytes:
    return hashlib.sha256(thread_id.encode()).digest()


def read(connection: Connection, thread_id: str) -> ThreadRow | None:
    return _row(connection.execute(f"{_SELECT} WHERE id = %s", [thread_id]).fetchone())


def lock(connection: Connection, thread_id: str) -> ThreadRow | None:
    return _row(
        connection.execute(f"SELECT {_COLUMNS} FROM cuaderno.lock_thread(%s)", [thread_id]).fetchone()
    )


def locked(
    database: Database,
    thread_id: str,
    work: Callable[[Connection, ThreadRow | None], T],
    name: str | None = None,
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


def create(connection: Connection, thread_id: str) -> ThreadRow:
    connection.execute("DELETE FROM cuaderno.deleted_threads WHERE id_hash = %s", [_hash(thread_id)])
    connection.execute("INSERT INTO cuaderno.threads (id) VALUES (%s) ON CONFLICT DO NOTHING", [thread_id])
    return lock(connection, thread_id) or create(connection, thread_id)


def claim(connection: Connection, row: ThreadRow | None, address: Address) -> ThreadRow:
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


def fence(connection: Connection, row: ThreadRow | None, epoch: int | None) -> None:
    """Let a change through if it comes from the lease's holder or, with no `epoch`, if nobody runs."""
    if epoch is not None:
        if row is None or row.epoch != epoch:
            cause = "was deleted" if row is None else "was taken over after this run's lease expired"
            raise LeaseLost(f"The thread {cause}, so this run can save nothing more.")
    elif row and row.holder:
        if row.running:
            raise busy(row)
        end_lease(connection, row.id)


def busy(row: ThreadRow) -> ThreadBusy:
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


def in_scope(
    connection: Connection, scope: Labels, limit: int | None = None, offset: int = 0
) -> list[ThreadRow]:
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


def unchanged_for(connection: Connection, age: timedelta) -> list[ThreadRow]:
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


# MERGED: threads.idle
# The threads that have changed since they were last looked at, in the order in which they fell idle.


@dataclass(frozen=True)
class IdleThread:
    id: str
    updated_at: datetime
    is_due: bool
    """False if it has changed again, and has only been put back in line."""


def time_ago(connection: Connection, age: timedelta) -> datetime:
    moment: datetime = connection.execute("SELECT now() - %s AS at", [age]).fetchall()[0]["at"]
    return moment


def take_idle(connection: Connection, before: datetime, scope: Labels | None) -> IdleThread | None:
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
    return IdleThread(**row) if row else None


def settle_idle(connection: Connection, thread_id: str, updated_at: datetime | None = None) -> None:
    """Take it out of the line until it next changes, unless it has changed since `updated_at`."""
    query = (
        "UPDATE cuaderno.threads SET idle_from = NULL WHERE id = %s AND updated_at = coalesce(%s, updated_at)"
    )
    connection.execute(query, [thread_id, updated_at])


def postpone_idle(connection: Connection, taken: IdleThread) -> None:
    """The longer it has been idle, the longer until the next try, up to a day."""
    connection.execute(
        """UPDATE cuaderno.threads SET idle_from = now() + least((now() - updated_at) / 2, interval '1 day')
           WHERE id = %s AND updated_at = %s""",
        [taken.id, taken.updated_at],
    )


# MERGED: threads.listing
# Find threads by their scope, their words and the statuses that they may have.


_NEXT = "EXISTS (SELECT FROM cuaderno.queue WHERE thread_id = t.id AND tenant IS NOT NULL AND {})"
_LATEST = "(SELECT {} FROM cuaderno.requests WHERE thread_id = t.id ORDER BY number DESC LIMIT 1)"
# An imported thread has no `resting_at`, but its latest request says where it ended.
_ENDED_AT = _LATEST.format("CASE state WHEN 'done' THEN end_checkpoint END")
_MID_STEP = f"""(finished_at IS NULL AND NOT abandoned AND CASE WHEN resting_at IS NULL
    THEN {tables.LATEST_ROOT.format(thread="t.id")} <> coalesce({_ENDED_AT}, '')
    ELSE {tables.HAS_WRITES.format(thread="t.id", checkpoint="resting_at")} END)"""
_OPEN = f"{_LATEST.format('state')} = 'open'"
_MAY_BE: dict[ThreadStatus, list[str]] = {
    "new": ["finished_at IS NULL AND resting_at IS NULL"],
    "queued": [_NEXT.format("error IS NULL")],
    "running": ["holder IS NOT NULL"],
    "stalled": [_OPEN, _MID_STEP],
    "waiting": [_MID_STEP],
    "idle": ["finished_at IS NULL"],
    "finished": ["finished_at IS NOT NULL"],
    "failed": ["error IS NOT NULL", _NEXT.format("error IS NOT NULL")],
}
"""Each thread of that status meets one of these. Only `status_of` can tell whether it has it."""
_WORDS = """concat_ws(' ', name, error, (
    SELECT text FROM cuaderno.timeline WHERE thread_id = t.id AND kind = 'notebook'
    ORDER BY number DESC LIMIT 1))"""


def ids_matching(
    connection: Connection,
    scope: Labels,
    *,
    descendants: bool,
    query: str,
    statuses: Collection[ThreadStatus],
    page: slice,
) -> list[str]:
    """Their ids, the most recently changed first."""
    where = UNDER if descendants else "scope = %(path)s"
    may_be = " OR ".join(dict.fromkeys(each for status in statuses for each in _MAY_BE[status])) or "true"
    select = f"""SELECT id, {_WORDS if query else "''"} AS words FROM cuaderno.threads t
                 WHERE {where} AND ({may_be}) ORDER BY updated_at DESC, id"""
    values = {"path": path(scope), "end": page.stop}
    if not query:
        return [row["id"] for row in connection.execute(f"{select} LIMIT %(end)s", values)][page]
    matches = having_all(query)
    with connection.cursor("threads") as found:  # Fetched as far as the page goes.
        found.execute(select, values)
        return list(islice((row["id"] for row in found if matches(row["words"])), page.start, page.stop))
