"""The SQL of `cuaderno.queue`: submitted inputs, and workers' attempts at them.

Writers hold the thread's lock.
"""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from cuaderno.core.labels import Role
from cuaderno.database.pool import Connection
from cuaderno.threads import requests, rows
from cuaderno.threads.holder import Holder
from cuaderno.upstream import tables

LONGEST_WAIT = 300
"""Seconds between two tries of an input."""
_TENANTS, _THREADS = 32, 8


@dataclass(frozen=True)
class Queued:
    agent: str
    role: Role
    request_id: str
    digest: bytes
    input: bytes
    finish: bool
    is_answer: bool
    """It continues the open turn: an answer, or no input at all."""
    consolidate: bool = False
    tries: int = 0
    attempts: int = 0
    """The tries since the thread last saved a step."""
    progress: str | None = None
    """The checkpoint from which those attempts started."""
    vanished: bool = False
    """The latest attempt was never heard of again."""
    due: bool = True
    error: str | None = None
    """Why it is held up or set aside."""


@dataclass(frozen=True)
class DueThread:
    """A thread whose next input is due. Its `tenant` is a hash of its scope."""

    tenant: int
    thread_id: str


# A thread's inputs run in order. While it waits on an interrupt, only an answer may pass.
_READY = """(is_answer OR (SELECT state FROM cuaderno.requests WHERE thread_id = queue.thread_id
                           ORDER BY number DESC LIMIT 1) IS DISTINCT FROM 'waiting')"""
_COLUMNS = """agent, role, request_id, digest, input, finish, is_answer, tries, attempts, progress, vanished,
              due_at <= now() AS due, error, consolidate"""
_ONE = "thread_id = %(thread)s AND request_id = %(request_id)s"


def add(connection: Connection, thread_id: str, queued: Queued) -> None:
    """Queue an input. The same one again can only add `finish` or `consolidate`."""
    rows.note_submission(connection, thread_id, queued.agent)
    row = connection.execute(
        """INSERT INTO cuaderno.queue (thread_id, agent, role, request_id, digest, input, finish, is_answer,
                                       consolidate)
           VALUES (%(thread)s, %(agent)s, %(role)s, %(request_id)s, %(digest)s, %(input)s, %(finish)s,
                   %(is_answer)s, %(consolidate)s)
           ON CONFLICT (thread_id, request_id) DO UPDATE
           SET finish = queue.finish OR excluded.finish,
               consolidate = queue.consolidate OR excluded.consolidate
           RETURNING digest""",
        vars(queued) | {"thread": thread_id},
    ).fetchone()
    requests.require_same(row, queued.request_id, queued.digest)


def next_up(connection: Connection, thread_id: str, *, inputs: bool = True) -> Queued | None:
    """The input that runs next. Without `inputs`, its content isn't read."""
    columns = _COLUMNS if inputs else _COLUMNS.replace(" input,", " ''::bytea AS input,")
    query = f"SELECT {columns} FROM cuaderno.queue WHERE thread_id = %s AND tenant IS NOT NULL AND {_READY}"
    row = connection.execute(query, [thread_id]).fetchone()
    return Queued(**row) if row else None


def listed(connection: Connection, thread_id: str, limit: int | None = None, offset: int = 0) -> list[Queued]:
    query = f"""SELECT {_COLUMNS} FROM cuaderno.queue WHERE thread_id = %s
                ORDER BY is_answer DESC, number LIMIT %s OFFSET %s"""
    return [Queued(**row) for row in connection.execute(query, [thread_id, limit, offset])]


def roles(connection: Connection, thread_id: str) -> set[Role]:
    """The roles of those whose inputs are in the thread's queue."""
    query = "SELECT DISTINCT role FROM cuaderno.queue WHERE thread_id = %s"
    return {row["role"] for row in connection.execute(query, [thread_id])}


def due(connection: Connection, agents: Collection[str], after: int) -> list[DueThread]:
    """Some threads that nobody runs and whose next input is due: a few a tenant, in turn from `after`."""
    query = "SELECT due.* FROM unnest(%s::text[]) AS agent, cuaderno.due(agent, %s, %s, %s) AS due"
    tenants, threads = _TENANTS, _THREADS
    while True:
        found = connection.execute(query, [list(agents), after, tenants, threads]).fetchall()
        free = [
            DueThread(row["whose"], row["thread"])
            for row in found
            if not row["holder"] or Holder(**row["holder"]).alive() is False
        ]
        # Threads that are running may have filled the answer.
        counts, served = Counter(row["whose"] for row in found), {each.tenant for each in free}
        if any(count >= threads and tenant not in served for tenant, count in counts.items()):
            threads *= 4
        elif len(counts) >= tenants and not free:
            tenants *= 4
        else:
            return sorted(free, key=lambda each: (each.tenant <= after, each.tenant))


def still_held(connection: Connection, request_ids: Mapping[str, str]) -> Mapping[str, str | None]:
    """Of these threads, those whose queue still has that request, each with its latest checkpoint."""
    found = connection.execute(
        """SELECT thread_id
           FROM cuaderno.queue JOIN unnest(%s::text[], %s::text[]) AS asked (thread_id, request_id)
                USING (thread_id, request_id)""",
        [list(request_ids), list(request_ids.values())],
    )
    return tables.latest_of_each(connection, [row["thread_id"] for row in found])


def reschedule(connection: Connection, thread_id: str, queued: Queued, seconds: float) -> None:
    """Store how `queued` has fared, and make it due after `seconds`."""
    connection.execute(
        f"""UPDATE cuaderno.queue SET tries = %(tries)s, attempts = %(attempts)s, progress = %(progress)s,
                   vanished = %(vanished)s, error = NULL, due_at = now() + make_interval(secs => %(seconds)s)
            WHERE {_ONE}""",
        vars(queued) | {"thread": thread_id, "seconds": seconds},
    )


def hold(
    connection: Connection, thread_id: str, queued: Queued, reason: str, *, set_aside: bool = False
) -> None:
    """Keep an input that can't run now. Unless it is set aside, it is tried again when it is twice as old."""
    reason = rows.set_error(connection, thread_id, reason)
    connection.execute(
        f"""UPDATE cuaderno.queue SET error = %(reason)s, set_aside = %(aside)s, tries = 0, attempts = 0,
                   vanished = false,
                   due_at = now() + least(greatest(now() - created_at, '2 s'), '{LONGEST_WAIT} s')
            WHERE {_ONE}""",
        {"thread": thread_id, "request_id": queued.request_id, "reason": reason, "aside": set_aside},
    )


def release(connection: Connection, thread_id: str, *, set_aside: bool) -> bool:
    """Make the thread's held inputs due, and with `set_aside` those too. False if it has none."""
    query = """UPDATE cuaderno.queue SET error = NULL, set_aside = false, due_at = now()
               WHERE thread_id = %s AND error IS NOT NULL AND (%s OR NOT set_aside)"""
    return connection.execute(query, [thread_id, set_aside]).rowcount > 0


def hasten(connection: Connection, agents: Collection[str]) -> None:
    """Make the inputs that are held for these agents due. This takes no thread's lock."""
    connection.execute(
        """UPDATE cuaderno.queue SET due_at = now() WHERE (thread_id, number) IN (
               SELECT thread_id, number FROM cuaderno.queue
               WHERE agent = ANY(%s) AND tenant IS NOT NULL AND error IS NOT NULL FOR UPDATE SKIP LOCKED)""",
        [list(agents)],
    )


def remove(connection: Connection, thread_id: str, queued: Queued) -> None:
    parameters = {"thread": thread_id, "request_id": queued.request_id}
    connection.execute(f"DELETE FROM cuaderno.queue WHERE {_ONE}", parameters)


def holds(connection: Connection, thread_id: str, request_id: str | None) -> bool:
    parameters = {"thread": thread_id, "request_id": request_id}
    return connection.execute(f"SELECT FROM cuaderno.queue WHERE {_ONE}", parameters).rowcount > 0


def drop_answers(connection: Connection, thread_id: str) -> None:
    """Remove the queued answers, once the thread has moved on from what they answer."""
    connection.execute("DELETE FROM cuaderno.queue WHERE thread_id = %s AND is_answer", [thread_id])


def clear(connection: Connection, thread_id: str) -> None:
    connection.execute("DELETE FROM cuaderno.queue WHERE thread_id = %s", [thread_id])


def totals(connection: Connection) -> dict[str, int]:
    """The counts for the metrics. A thread counts as stalled once its lease has expired."""
    return connection.execute(
        """SELECT (SELECT count(*) FROM cuaderno.queue JOIN cuaderno.threads ON id = thread_id
                   WHERE (lease_until > now()) IS NOT true AND NOT set_aside) AS queue_depth,
                  (SELECT count(*) FROM cuaderno.requests JOIN cuaderno.threads ON id = thread_id
                   WHERE state = 'open' AND (lease_until > now()) IS NOT true) AS stalled_threads,
                  (SELECT count(*) FROM cuaderno.threads WHERE error IS NOT NULL) AS failed_threads"""
    ).fetchall()[0]
