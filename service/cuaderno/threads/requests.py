"""The record of what `run` was asked. Writers hold the thread's lock."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal, TypeAlias

from psycopg.types.json import Jsonb

from cuaderno.core.errors import InvalidInput
from cuaderno.core.text import storable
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

    @property
    def stalled(self) -> bool:
        return self.state in ("open", "failed")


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
    require_same(row, request_id, digest)
    return Request(**row) if row else None


def require_same(row: dict[str, Any] | None, request_id: str, digest: bytes) -> None:
    if row and row["digest"] != digest:
        raise InvalidInput(f"The request_id {request_id!r} was used for another input on this thread.")


def add(connection: Connection, thread_id: str, request: Request) -> None:
    _ending(
        connection,
        "state = 'dropped' WHERE thread_id = %(thread)s AND number = %(n)s AND state IN ('open', 'failed')",
        {"thread": thread_id, "n": request.number - 1},
    )
    values = ", ".join(f"%({column.name})s" for column in fields(Request))
    connection.execute(
        f"INSERT INTO cuaderno.requests (thread_id, {_COLUMNS}) VALUES (%(thread)s, {values}) "
        "ON CONFLICT DO NOTHING",
        asdict(request) | {"thread": thread_id, "graph": Jsonb(request.graph)},
    )


def retry(connection: Connection, thread_id: str, *, finish: bool) -> None:
    connection.execute(
        f"""UPDATE cuaderno.requests SET finish = finish OR %(finish)s,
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


def end(connection: Connection, thread_id: str, state: Literal["waiting", "done"]) -> None:
    """End the open request at the latest checkpoint."""
    _ending(
        connection,
        f"""state = %(state)s, end_checkpoint = (
                SELECT checkpoint_id FROM checkpoints WHERE thread_id = %(thread)s AND checkpoint_ns = ''
                ORDER BY checkpoint_id DESC LIMIT 1)
            WHERE thread_id = %(thread)s AND number = {_LATEST} AND state = 'open'""",
        {"thread": thread_id, "state": state},
    )


def drop_unended(connection: Connection, thread_id: str) -> None:
    _ending(
        connection,
        f"state = 'dropped' WHERE thread_id = %(thread)s AND number = {_LATEST} AND state <> 'done'",
        {"thread": thread_id},
    )


def fail(connection: Connection, thread_id: str, reason: str) -> None:
    """The open request keeps its input, for a retry."""
    connection.execute(
        f"""WITH _ AS (UPDATE cuaderno.threads SET error = %(reason)s WHERE id = %(thread)s)
            UPDATE cuaderno.requests SET state = 'failed'
            WHERE thread_id = %(thread)s AND number = {_LATEST} AND state = 'open'""",
        {"thread": thread_id, "reason": storable(reason[:2_000])},
    )


def _ending(connection: Connection, change: str, parameters: dict[str, Any]) -> None:
    """A request that ends needs its input no more, and leaves the queue if it came from there."""
    connection.execute(
        f"""WITH ended AS (UPDATE cuaderno.requests SET input = NULL, {change} RETURNING request_id)
            DELETE FROM cuaderno.queue WHERE thread_id = %(thread)s AND request_id IN (TABLE ended)""",
        parameters,
    )
