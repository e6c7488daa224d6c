"""The record of what `run` was asked. Writers hold the thread's lock."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal, TypeAlias

from psycopg.types.json import Jsonb

from cuaderno.core.errors import InvalidInput
from cuaderno.core.text import storable
from cuaderno.database.pool import Connection
from cuaderno.threads import rows, timeline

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
    consolidate: bool = False

    @property
    def stalled(self) -> bool:
        return self.state in ("open", "failed")


_COLUMNS = ", ".join(column.name for column in fields(Request))
_SELECT = f"SELECT {_COLUMNS} FROM cuaderno.requests WHERE thread_id = %(thread)s"
_LATEST = "(SELECT max(number) FROM cuaderno.requests WHERE thread_id = %(thread)s)"


def latest_turn(connection: Connection, thread_id: str, *, inputs: bool = True) -> list[Request]:
    """A turn has the number of the request that opened it."""
    select = _SELECT if inputs else _SELECT.replace(" input,", " NULL AS input,")
    query = f"""{select} AND number >= (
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


def add(connection: Connection, thread_id: str, request: Request) -> bool:
    """It overtakes an earlier request that is stalled. False if it was added before."""
    values = ", ".join(f"%({column.name})s" for column in fields(Request))
    parameters = asdict(request) | {"thread": thread_id, "graph": Jsonb(request.graph)}
    connection.execute(
        f"SELECT cuaderno.end_request(%(thread)s, 'dropped', '{{open,failed}}') WHERE {_LATEST} < %(number)s",
        parameters,
    )
    added = connection.execute(
        f"INSERT INTO cuaderno.requests (thread_id, {_COLUMNS}) VALUES (%(thread)s, {values}) "
        "ON CONFLICT DO NOTHING",
        parameters,
    )
    return added.rowcount > 0


def retry(connection: Connection, thread_id: str, *, finish: bool, consolidate: bool = False) -> None:
    connection.execute(
        f"""UPDATE cuaderno.requests SET finish = finish OR %(finish)s,
                   consolidate = consolidate OR %(consolidate)s,
                   state = CASE WHEN state = 'failed' THEN 'open' ELSE state END
            WHERE thread_id = %(thread)s AND number = {_LATEST}""",
        {"thread": thread_id, "finish": finish, "consolidate": consolidate},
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
    rows.call(connection, rows.end_request(thread_id, state, ["open"]))


def drop_unended(connection: Connection, thread_id: str) -> None:
    rows.call(connection, rows.end_request(thread_id, "dropped", ["open", "waiting", "failed"]))


def fail(connection: Connection, thread_id: str, reason: str, request_id: str | None = None) -> None:
    """The open request, if it is that one, keeps its input for a retry."""
    reason = storable(reason[:2_000])
    connection.execute(
        f"""WITH _ AS (UPDATE cuaderno.threads SET error = %(reason)s WHERE id = %(thread)s)
            UPDATE cuaderno.requests SET state = 'failed'
            WHERE thread_id = %(thread)s AND number = {_LATEST} AND state = 'open'
              AND (%(id)s::text IS NULL OR request_id = %(id)s)""",
        {"thread": thread_id, "reason": reason, "id": request_id},
    )
    timeline.failed(connection, thread_id, reason)


def detach(connection: Connection, thread_id: str, request_id: str) -> None:
    """Part a request from its queued input, which then outlives it and can be run afresh."""
    query = "UPDATE cuaderno.requests SET request_id = NULL WHERE thread_id = %s AND request_id = %s"
    connection.execute(query, [thread_id, request_id])


def unmark_taken(connection: Connection, thread_id: str, interrupt_ids: Collection[str]) -> None:
    connection.execute(
        """UPDATE cuaderno.requests SET taken = ARRAY(SELECT unnest(taken) EXCEPT SELECT unnest(%s::text[]))
           WHERE thread_id = %s AND taken <> '{}'""",
        [list(interrupt_ids), thread_id],
    )
