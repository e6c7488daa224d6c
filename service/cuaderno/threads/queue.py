"""Submitted inputs, and workers' attempts at them. Writers hold the thread's lock."""

from collections.abc import Collection
from dataclasses import asdict, dataclass

from cuaderno.core.labels import Role
from cuaderno.database.pool import Connection
from cuaderno.threads import requests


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
    tries: int = 0
    attempts: int = 0
    progress: str | None = None
    vanished: bool = False
    due: bool = True


# A thread's inputs run in order. While it waits on an interrupt, only an answer may pass.
_READY = """(is_answer OR (SELECT state FROM cuaderno.requests WHERE thread_id = queue.thread_id
                           ORDER BY number DESC LIMIT 1) IS DISTINCT FROM 'waiting')"""
_ORDER = "is_answer DESC, number"
_ONE = "thread_id = %(thread)s AND request_id = %(request_id)s"


def add(connection: Connection, thread_id: str, queued: Queued) -> None:
    row = connection.execute(
        """WITH _ AS (UPDATE cuaderno.threads SET agent = coalesce(agent, %(agent)s), updated_at = now()
                     WHERE id = %(thread)s)
           INSERT INTO cuaderno.queue (thread_id, agent, role, request_id, digest, input, finish, is_answer)
           VALUES (%(thread)s, %(agent)s, %(role)s, %(request_id)s, %(digest)s, %(input)s, %(finish)s,
                   %(is_answer)s)
           ON CONFLICT (thread_id, request_id) DO UPDATE SET finish = queue.finish OR excluded.finish
           RETURNING digest""",
        asdict(queued) | {"thread": thread_id},
    ).fetchone()
    requests.require_same(row, queued.request_id, queued.digest)


def next_up(connection: Connection, thread_id: str) -> Queued | None:
    row = connection.execute(
        f"""SELECT agent, role, request_id, digest, input, finish, is_answer, tries, attempts, progress,
                   vanished, due_at <= now() AS due
            FROM cuaderno.queue WHERE thread_id = %s AND {_READY} ORDER BY {_ORDER} LIMIT 1""",
        [thread_id],
    ).fetchone()
    return Queued(**row) if row else None


def due(connection: Connection, agents: Collection[str]) -> list[str]:
    """The threads whose next input is for one of these agents and due, oldest first. Some may be running."""
    found = connection.execute(
        f"""SELECT thread_id FROM (
                SELECT DISTINCT ON (thread_id) thread_id, number, agent, due_at FROM cuaderno.queue
                WHERE {_READY} ORDER BY thread_id, {_ORDER}
            ) AS next JOIN cuaderno.threads ON id = thread_id
            WHERE next.agent = ANY(%s) AND due_at <= now()
            ORDER BY coalesce(lease_until > now(), false), number LIMIT 200""",
        [list(agents)],
    )
    return [row["thread_id"] for row in found]


def reschedule(connection: Connection, thread_id: str, queued: Queued, seconds: float) -> None:
    """Store how `queued` has fared, and make it due after `seconds`."""
    connection.execute(
        f"""WITH _ AS (UPDATE cuaderno.threads SET agent = %(agent)s WHERE id = %(thread)s)
            UPDATE cuaderno.queue SET tries = %(tries)s, attempts = %(attempts)s, progress = %(progress)s,
                   vanished = %(vanished)s, due_at = now() + make_interval(secs => %(seconds)s)
            WHERE {_ONE}""",
        asdict(queued) | {"thread": thread_id, "seconds": seconds},
    )


def remove(connection: Connection, thread_id: str, queued: Queued) -> bool:
    parameters = {"thread": thread_id, "request_id": queued.request_id}
    return connection.execute(f"DELETE FROM cuaderno.queue WHERE {_ONE}", parameters).rowcount > 0


def holds(connection: Connection, thread_id: str, request_id: str | None) -> bool:
    parameters = {"thread": thread_id, "request_id": request_id}
    return connection.execute(f"SELECT FROM cuaderno.queue WHERE {_ONE}", parameters).rowcount > 0


def drop_answers(connection: Connection, thread_id: str, *, but: str | None = None) -> None:
    """The thread has moved on from what they answer."""
    query = "DELETE FROM cuaderno.queue WHERE thread_id = %s AND is_answer AND request_id IS DISTINCT FROM %s"
    connection.execute(query, [thread_id, but])


def progress(connection: Connection, thread_id: str) -> str | None:
    """The thread's latest checkpoint, in its root graph or a subgraph."""
    query = "SELECT max(checkpoint_id) AS id FROM checkpoints WHERE thread_id = %s"
    latest: str | None = connection.execute(query, [thread_id]).fetchall()[0]["id"]
    return latest


def clear(connection: Connection, thread_id: str) -> None:
    connection.execute("DELETE FROM cuaderno.queue WHERE thread_id = %s", [thread_id])


def totals(connection: Connection) -> dict[str, int]:
    """For metrics. A thread counts as stalled once its lease has expired."""
    return connection.execute(
        """SELECT (SELECT count(*) FROM cuaderno.queue JOIN cuaderno.threads ON id = thread_id
                   WHERE (lease_until > now()) IS NOT true) AS queue_depth,
                  (SELECT count(*) FROM cuaderno.requests JOIN cuaderno.threads ON id = thread_id
                   WHERE state = 'open' AND (lease_until > now()) IS NOT true) AS stalled_threads,
                  (SELECT count(*) FROM cuaderno.threads WHERE error IS NOT NULL) AS failed_threads"""
    ).fetchall()[0]
