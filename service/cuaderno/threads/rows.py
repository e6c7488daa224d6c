"""The SQL of `cuaderno.threads`, which has a row for each thread.

That row holds the thread's scope, name and lease. It is also the lock that orders all changes to the thread:
take it with `locked`, or within one statement with a gate such as `admit`.
"""

import hashlib
import uuid
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice
from typing import TypeVar

from psycopg.types.json import Jsonb

from cuaderno.core import labels
from cuaderno.core.errors import Forbidden, InvalidInput, LeaseLost, ThreadBusy
from cuaderno.core.labels import Actor, Labels
from cuaderno.core.text import storable
from cuaderno.database.pool import Connection, Database
from cuaderno.language.analyser import having_all
from cuaderno.threads.address import Address, name_key
from cuaderno.threads.functions import SqlCall, call
from cuaderno.threads.holder import Holder
from cuaderno.types import ThreadStatus
from cuaderno.upstream import tables

T = TypeVar("T")

_COLUMNS = """id, scope, name, updated_at, finished_at, abandoned, error, agent, epoch, holder, lease_until,
              lease_until < clock_timestamp() AS expired, rewrites"""
_SELECT = f"SELECT {_COLUMNS} FROM cuaderno.threads"
# The index holds the start of a path only, and no character of a path comes after "~".
_UNDER = """left(scope, 400) COLLATE "C" BETWEEN left(%(path)s, 400) AND %(path)s || '~'
            AND starts_with(scope, %(path)s)"""
_ERROR_CHARS = 2_000


@dataclass(frozen=True)
class ThreadRow:
    id: str
    scope: str | None
    """As a path. It and the name are None until a scope claims the thread."""
    name: str | None
    updated_at: datetime
    finished_at: datetime | None
    abandoned: bool
    """The step that the latest checkpoint leaves open was given up, by `cancel` or `finish`."""
    error: str | None
    agent: str | None
    epoch: int | None
    holder: Holder | None
    lease_until: datetime | None
    expired: bool | None
    rewrites: int
    """How often a message of the transcript has been replaced."""

    @property
    def address(self) -> Address:
        assert self.scope
        assert self.name
        return Address(self.id, Actor(labels.from_path(self.scope)), self.name)

    @property
    def running(self) -> bool:
        return self.holder is not None and not self.expired and self.holder.alive() is not False


def read(connection: Connection, thread_id: str) -> ThreadRow | None:
    return next(iter(_rows(connection, f"{_SELECT} WHERE id = %s", thread_id)), None)


def _rows(connection: Connection, query: str, *values: object) -> list[ThreadRow]:
    found = [row for row in connection.execute(query, values) if row["id"] is not None]
    for row in found:
        row["holder"] = row["holder"] and Holder(**row["holder"])
    return [ThreadRow(**row) for row in found]


# The lock


def locked(
    database: Database,
    thread_id: str,
    work: Callable[[Connection, ThreadRow | None], T],
    name: str | None = None,
) -> T:
    """Run `work`, which must be safe to repeat, in a transaction that holds the thread's lock.

    `name` is that of the fault points around the commit.
    """
    return database.retrying(
        lambda connection: work(connection, lock(connection, thread_id)),
        name,
        while_waiting=lambda: database.retrying(lambda connection: _evict(connection, thread_id)),
    )


def lock(connection: Connection, thread_id: str) -> ThreadRow | None:
    return next(iter(_rows(connection, f"SELECT {_COLUMNS} FROM cuaderno.lock_thread(%s)", thread_id)), None)


def _evict(connection: Connection, thread_id: str) -> None:
    """End the transaction of a process that froze while it held the lock. If it wakes, it tries again."""
    connection.execute(
        """SELECT pg_terminate_backend(pid) FROM pg_stat_activity
           WHERE application_name = cuaderno.lock_tag(%s) AND datname = current_database()
             AND wait_event = 'ClientRead' AND state_change < now() - interval '3 s'""",
        [thread_id],
    )


def admit(
    thread_id: str,
    epoch: int | None,
    scope: str | None,
    revision: uuid.UUID | None = None,
    lacking: list[bytes] | None = None,
) -> SqlCall:
    """A gate: the thread has this lease and scope, is at this revision, and lacks these messages."""
    return SqlCall("admit", thread_id, epoch, scope, revision, lacking)


# Names and owners


def create(connection: Connection, thread_id: str) -> ThreadRow:
    """Make the thread's row, with no scope, and lock it."""
    connection.execute(
        """WITH _ AS (DELETE FROM cuaderno.deleted_threads WHERE id_hash = %s)
           INSERT INTO cuaderno.threads (id) VALUES (%s) ON CONFLICT DO NOTHING""",
        [_hash(thread_id), thread_id],
    )
    return lock(connection, thread_id) or create(connection, thread_id)


def claim(connection: Connection, row: ThreadRow | None, address: Address) -> ThreadRow:
    """Make sure that the thread exists and is this scope's. Returns its row as it was before."""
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


def delete(connection: Connection, thread_id: str) -> None:
    """Remove a thread and all that hangs on it. The hash of its id stays, to refuse a late save."""
    connection.execute("DELETE FROM cuaderno.threads WHERE id = %s", [thread_id])
    tables.stock(connection).delete_thread(thread_id)
    connection.execute(
        "INSERT INTO cuaderno.deleted_threads (id_hash) VALUES (%s) ON CONFLICT DO NOTHING",
        [_hash(thread_id)],
    )


def was_deleted(connection: Connection, thread_id: str) -> bool:
    query = "SELECT FROM cuaderno.deleted_threads WHERE id_hash = %s"
    return connection.execute(query, [_hash(thread_id)]).rowcount > 0


def _hash(thread_id: str) -> bytes:
    return hashlib.sha256(thread_id.encode()).digest()


# The lease


def fence(connection: Connection, row: ThreadRow | None, epoch: int | None) -> None:
    """Let a change through if it comes from the lease's holder or, with no `epoch`, if nobody runs."""
    if epoch is not None:
        if row is None or row.epoch != epoch:
            cause = "was deleted" if row is None else "was taken over after this run's lease expired"
            raise LeaseLost(f"The thread {cause}, so this run can save nothing more.")
    elif row and row.holder:
        if row.running:
            raise busy(row)
        end_lease(connection, row.id, row.epoch)


def busy(row: ThreadRow) -> ThreadBusy:
    return ThreadBusy(f"The thread {row.name!r} is running elsewhere. Wait for it to end, or cancel it.")


def take_lease(connection: Connection, thread_id: str, holder: Holder, seconds: float) -> int:
    """Give the lease to `holder`, whoever had it, and return its new epoch."""
    return int(call(connection, SqlCall("take_lease", thread_id, Jsonb(vars(holder)), seconds))["take_lease"])


def take_lease_at_rest(address: Address, holder: Holder, seconds: float, request_id: str | None) -> SqlCall:
    """A gate that gives `lease`, the new epoch, if the thread is free and an input can only be a new turn."""
    scope = labels.path(address.actor.labels)
    return SqlCall("take_lease_at_rest", address.id, scope, Jsonb(vars(holder)), seconds, request_id)


def extend_lease(connection: Connection, thread_id: str, epoch: int, seconds: float) -> bool:
    """False if the thread no longer has the lease of that epoch."""
    query = """UPDATE cuaderno.threads SET lease_until = clock_timestamp() + make_interval(secs => %s)
               WHERE id = %s AND epoch = %s"""
    return connection.execute(query, [seconds, thread_id, epoch]).rowcount > 0


def end_lease(connection: Connection, thread_id: str, epoch: int | None) -> bool:
    """False if the thread no longer has the lease of that epoch."""
    query = """UPDATE cuaderno.threads SET epoch = NULL, holder = NULL, lease_until = NULL
               WHERE id = %s AND epoch = %s"""
    return connection.execute(query, [thread_id, epoch]).rowcount > 0


# How its work stands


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
    """Give up the step that the thread has open, and with `finished`, end its task."""
    connection.execute(
        """UPDATE cuaderno.threads SET updated_at = now(), abandoned = true, error = NULL,
                  finished_at = CASE WHEN %s THEN now() ELSE finished_at END
           WHERE id = %s""",
        [finished, thread_id],
    )


def set_error(connection: Connection, thread_id: str, reason: str) -> str:
    """Note why the thread's run failed, and return that text as it is stored."""
    reason = storable(reason[:_ERROR_CHARS])
    connection.execute("UPDATE cuaderno.threads SET error = %s WHERE id = %s", [reason, thread_id])
    return reason


def set_agent(connection: Connection, thread_id: str, agent: str) -> None:
    """Note the agent that a worker runs the thread with."""
    connection.execute("UPDATE cuaderno.threads SET agent = %s WHERE id = %s", [agent, thread_id])


def note_submission(connection: Connection, thread_id: str, agent: str) -> None:
    """Note that an input was queued for this agent, which becomes the thread's if it has none."""
    query = "UPDATE cuaderno.threads SET agent = coalesce(agent, %s), updated_at = now() WHERE id = %s"
    connection.execute(query, [agent, thread_id])


def revise(connection: Connection, thread_id: str) -> None:
    """Tell all processes that what they know of the thread's stored messages no longer holds."""
    connection.execute("UPDATE cuaderno.threads SET revision = DEFAULT WHERE id = %s", [thread_id])


# Listings

_NEXT_INPUT = "EXISTS (SELECT FROM cuaderno.queue WHERE thread_id = t.id AND tenant IS NOT NULL AND {})"
_LATEST_REQUEST = "(SELECT {} FROM cuaderno.requests WHERE thread_id = t.id ORDER BY number DESC LIMIT 1)"
# An imported thread has no `resting_at`, but its latest request says where it ended.
_ENDED_AT = _LATEST_REQUEST.format("CASE state WHEN 'done' THEN end_checkpoint END")
_MID_STEP = f"""(finished_at IS NULL AND NOT abandoned AND CASE WHEN resting_at IS NULL
    THEN {tables.LATEST_ROOT.format(thread="t.id")} <> coalesce({_ENDED_AT}, '')
    ELSE {tables.HAS_WRITES.format(thread="t.id", checkpoint="resting_at")} END)"""
_MAY_BE: dict[ThreadStatus, list[str]] = {
    "new": ["finished_at IS NULL AND resting_at IS NULL"],
    "queued": [_NEXT_INPUT.format("error IS NULL")],
    "running": ["holder IS NOT NULL"],
    "stalled": [f"{_LATEST_REQUEST.format('state')} = 'open'", _MID_STEP],
    "waiting": [_MID_STEP],
    "idle": ["finished_at IS NULL"],
    "finished": ["finished_at IS NOT NULL"],
    "failed": ["error IS NOT NULL", _NEXT_INPUT.format("error IS NOT NULL")],
}
"""Each thread of a status meets one of its conditions. Only `status_of` can tell whether it has it."""
_WORDS = """concat_ws(' ', name, error, (
    SELECT text FROM cuaderno.timeline WHERE thread_id = t.id AND kind = 'notebook'
    ORDER BY number DESC LIMIT 1))"""
# An annotation shows that a person still cares about the thread.
_IS_OLD = """updated_at < now() - %(age)s AND NOT EXISTS (
    SELECT FROM cuaderno.annotations WHERE thread_id = threads.id AND created_at >= now() - %(age)s)"""


def ids_matching(
    connection: Connection,
    scope: Labels,
    *,
    descendants: bool,
    query: str,
    statuses: Collection[ThreadStatus],
    page: slice,
) -> list[str]:
    """The threads that may have one of the statuses, the most recently changed first.

    All words of `query` are in each one's name, error or notebook.
    """
    where = _UNDER if descendants else "scope = %(path)s"
    may_be = " OR ".join(dict.fromkeys(each for status in statuses for each in _MAY_BE[status])) or "true"
    select = f"""SELECT id, {_WORDS if query else "''"} AS words FROM cuaderno.threads t
                 WHERE {where} AND ({may_be}) ORDER BY updated_at DESC, id"""
    values = {"path": labels.path(scope), "end": page.stop}
    if not query:
        return [row["id"] for row in connection.execute(f"{select} LIMIT %(end)s", values)][page]
    matches = having_all(query)
    with connection.cursor("threads") as found:  # Fetched as far as the page goes.
        found.execute(select, values)
        return list(islice((row["id"] for row in found if matches(row["words"])), page.start, page.stop))


def in_scope(
    connection: Connection, scope: Labels, limit: int | None = None, offset: int = 0
) -> list[ThreadRow]:
    """The scope's own threads, the most recently changed first."""
    query = f"{_SELECT} WHERE scope = %s ORDER BY updated_at DESC, id LIMIT %s OFFSET %s"
    return _rows(connection, query, labels.path(scope), limit, offset)


def ids_under(connection: Connection, scope: Labels) -> list[str]:
    """The threads of a scope and of all scopes under it."""
    query = f"SELECT id FROM cuaderno.threads WHERE {_UNDER} ORDER BY id"
    return [found["id"] for found in connection.execute(query, {"path": labels.path(scope)})]


def next_labels(connection: Connection, scope: Labels) -> set[str]:
    """As stored, the last labels of the scope's children that have a thread in or under them."""
    found = connection.execute(
        f"""SELECT DISTINCT split_part(scope, '/', %(depth)s) AS label FROM cuaderno.threads
            WHERE {_UNDER} AND scope <> %(path)s""",
        {"path": labels.path(scope), "depth": len(scope) + 1},
    )
    return {row["label"] for row in found}


def unchanged_for(connection: Connection, age: timedelta) -> list[ThreadRow]:
    """The unfinished threads, of any scope, that haven't changed for `age`."""
    query = f"{_SELECT} WHERE scope IS NOT NULL AND finished_at IS NULL AND updated_at < now() - %s"
    return _rows(connection, query, age)


def prunable(connection: Connection, scope: Labels | None, age: timedelta) -> list[ThreadRow]:
    """The threads under `scope`, or all, that haven't changed for `age`. The oldest comes first."""
    query = f"""{_SELECT} WHERE starts_with(coalesce(scope, ''), %s) AND updated_at <= now() - %s
                ORDER BY updated_at"""
    return _rows(connection, query, labels.path(scope or ()), age)


def old_ids(connection: Connection, scope: Labels | None, age: timedelta) -> list[str]:
    """The threads under `scope`, or all, with no change and no annotation for `age`. The oldest first."""
    query = f"""SELECT id FROM cuaderno.threads WHERE starts_with(coalesce(scope, ''), %(path)s) AND {_IS_OLD}
                ORDER BY updated_at"""
    return [row["id"] for row in connection.execute(query, {"path": labels.path(scope or ()), "age": age})]


def is_old(connection: Connection, thread_id: str, age: timedelta) -> bool:
    """Whether `old_ids` would still list the thread."""
    query = f"SELECT FROM cuaderno.threads WHERE id = %(id)s AND {_IS_OLD}"
    return connection.execute(query, {"id": thread_id, "age": age}).rowcount > 0


# The line of threads that have changed since a sweep last visited them, in the order in which they fell idle


@dataclass(frozen=True)
class IdleThread:
    id: str
    updated_at: datetime
    is_due: bool
    """False if it has changed again, and has only been put back in line."""


def time_ago(connection: Connection, age: timedelta) -> datetime:
    """The moment that lies `age` back, by the database's clock."""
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
        {"at": before, "under": scope and labels.path(scope)},
    ).fetchone()
    return IdleThread(**row) if row else None


def settle_idle(connection: Connection, thread_id: str, updated_at: datetime | None = None) -> None:
    """Take a thread out of the line until it next changes, unless it has changed since `updated_at`."""
    query = """UPDATE cuaderno.threads SET idle_from = NULL
               WHERE id = %s AND updated_at = coalesce(%s, updated_at)"""
    connection.execute(query, [thread_id, updated_at])


def postpone_idle(connection: Connection, taken: IdleThread) -> None:
    """Put a thread back in line. The longer it has been idle, the longer until the next try, up to a day."""
    connection.execute(
        """UPDATE cuaderno.threads SET idle_from = now() + least((now() - updated_at) / 2, interval '1 day')
           WHERE id = %s AND updated_at = %s""",
        [taken.id, taken.updated_at],
    )
