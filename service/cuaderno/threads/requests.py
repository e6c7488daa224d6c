"""The record of what `run` was asked, and the queue of what it will be. Writers hold the thread's lock."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal, TypeAlias

from psycopg.types.json import Jsonb

from cuaderno.core.errors import InvalidInput
from cuaderno.core.labels import Role
from cuaderno.database.pool import Connection

State: TypeAlias = Literal["open", "waiting", "done", "failed", "dropped"]


@dataclass(frozen=True)
class Request:
    number: int
    turn: int
    request_id: str | None
    digest: bytes
    input: bytes | None
    finish: bool
    graph: dict[str, Any]
    from_checkpoint: str | None = None
    answers: list[str] = field(default_factory=list)
    taken: list[str] = field(default_factory=list)
    started: bool = False
    state: State = "open"
    end_checkpoint: str | None = None
    error: str | None = None

    @property
    def stalled(self) -> bool:
        return self.state in ("open", "failed")


@dataclass(frozen=True)
class Queued:
    agent: str
    role: Role
    request_id: str
    digest: bytes
    input: bytes
    finish: bool


_COLUMNS = ", ".join(column.name for column in fields(Request))
_SELECT = f"SELECT {_COLUMNS} FROM cuaderno.requests WHERE thread_id = %(thread)s"
_LATEST = "(SELECT max(number) FROM cuaderno.requests WHERE thread_id = %(thread)s)"


def latest_turn(connection: Connection, thread_id: str) -> list[Request]:
    """A turn has the number of the request that opened it."""
    query = f"""{_SELECT} AND number >= (
                    SELECT turn FROM cuaderno.requests WHERE thread_id = %(thread)s AND number = {_LATEST}
                ) ORDER BY number"""
    return [Request(**row) for row in connection.execute(query, {"thread": thread_id})]


def with_id(connection: Connection, thread_id: str, request_id: str, digest: bytes) -> Request | None:
    """The request that this one repeats."""
    parameters = {"thread": thread_id, "id": request_id}
    row = connection.execute(f"{_SELECT} AND request_id = %(id)s", parameters).fetchone()
    _require_same(row, request_id, digest)
    return Request(**row) if row else None


def _require_same(row: dict[str, Any] | None, request_id: str, digest: bytes) -> None:
    if row and row["digest"] != digest:
        raise InvalidInput(f"The request_id {request_id!r} was used for another input on this thread.")


def add(connection: Connection, thread_id: str, request: Request) -> None:
    drop_unended(connection, thread_id, before=request.number, states=("open", "failed"))
    values = ", ".join(f"%({column.name})s" for column in fields(Request))
    connection.execute(
        f"INSERT INTO cuaderno.requests (thread_id, {_COLUMNS}) VALUES (%(thread)s, {values}) "
        "ON CONFLICT DO NOTHING",
        asdict(request) | {"thread": thread_id, "graph": Jsonb(request.graph)},
    )
    if request.request_id:
        query = "DELETE FROM cuaderno.queue WHERE thread_id = %s AND request_id = %s"
        connection.execute(query, [thread_id, request.request_id])


def retry(connection: Connection, thread_id: str, *, finish: bool) -> None:
    connection.execute(
        f"""UPDATE cuaderno.requests SET finish = finish OR %(finish)s, error = NULL,
                   state = CASE WHEN state = 'failed' THEN 'open' ELSE state END
            WHERE thread_id = %(thread)s AND number = {_LATEST}""",
        {"thread": thread_id, "finish": finish},
    )


def mark_started(connection: Connection, thread_id: str) -> None:
    connection.execute(
        f"""UPDATE cuaderno.requests SET started = true
            WHERE thread_id = %(thread)s AND number = {_LATEST} AND NOT started""",
        {"thread": thread_id},
    )


def mark_taken(connection: Connection, thread_id: str, interrupt_ids: Sequence[str]) -> None:
    connection.execute(
        f"""UPDATE cuaderno.requests
            SET taken = ARRAY(SELECT id FROM unnest(answers) AS id WHERE id = ANY(taken || %(ids)s::text[]))
            WHERE thread_id = %(thread)s AND number = {_LATEST}""",
        {"thread": thread_id, "ids": list(interrupt_ids)},
    )


def end(connection: Connection, thread_id: str, state: State, error: str | None = None) -> None:
    """End the open request at the latest checkpoint. One that failed keeps its input, for a retry."""
    connection.execute(
        f"""UPDATE cuaderno.requests SET state = %(state)s, error = %(error)s,
                   input = CASE WHEN %(state)s = 'failed' THEN input END,
                   end_checkpoint = (SELECT checkpoint_id FROM checkpoints
                                     WHERE thread_id = %(thread)s AND checkpoint_ns = ''
                                     ORDER BY checkpoint_id DESC LIMIT 1)
            WHERE thread_id = %(thread)s AND number = {_LATEST} AND state = 'open'""",
        {"thread": thread_id, "state": state, "error": error},
    )


def drop_unended(
    connection: Connection,
    thread_id: str,
    *,
    before: int | None = None,
    states: tuple[State, ...] = ("open", "failed", "waiting"),
) -> None:
    connection.execute(
        f"""UPDATE cuaderno.requests SET state = 'dropped', input = NULL
            WHERE thread_id = %(thread)s AND number = coalesce(%(before)s - 1, {_LATEST})
              AND state = ANY(%(states)s)""",
        {"thread": thread_id, "before": before, "states": list(states)},
    )


def enqueue(connection: Connection, thread_id: str, queued: Queued) -> None:
    if with_id(connection, thread_id, queued.request_id, queued.digest):
        return
    row = connection.execute(
        """INSERT INTO cuaderno.queue (thread_id, agent, role, request_id, digest, input, finish)
           VALUES (%(thread)s, %(agent)s, %(role)s, %(request_id)s, %(digest)s, %(input)s, %(finish)s)
           ON CONFLICT (thread_id, request_id) DO UPDATE SET finish = queue.finish OR excluded.finish
           RETURNING digest""",
        asdict(queued) | {"thread": thread_id},
    ).fetchone()
    _require_same(row, queued.request_id, queued.digest)


def next_queued(connection: Connection, thread_id: str) -> Queued | None:
    row = connection.execute(
        """SELECT agent, role, request_id, digest, input, finish FROM cuaderno.queue
           WHERE thread_id = %s ORDER BY number LIMIT 1""",
        [thread_id],
    ).fetchone()
    return Queued(**row) if row else None


def clear_queue(connection: Connection, thread_id: str) -> None:
    connection.execute("DELETE FROM cuaderno.queue WHERE thread_id = %s", [thread_id])
