"""The SQL of `cuaderno.requests`: each input and each answer, as it is recorded before the graph runs.

A turn is an input and the answers to its interrupts. Writers hold the thread's lock.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeAlias

from psycopg.types.json import Jsonb

from cuaderno.core.errors import Cancelled, InvalidInput
from cuaderno.core.labels import Role
from cuaderno.database.pool import Connection
from cuaderno.threads import functions, rows, timeline
from cuaderno.threads.functions import SqlCall

State: TypeAlias = Literal["open", "waiting", "done", "failed", "dropped"]


@dataclass(frozen=True)
class Request:
    request_id: str | None
    digest: bytes
    input: bytes | None
    """None once the request has ended."""
    finish: bool
    consolidate: bool
    graph: dict[str, Any]
    """The name and the nodes of the graph that it was given to."""
    from_checkpoint: str | None
    """Where it forks from, if not from the latest checkpoint."""
    number: int = 0
    """From 1 in each thread. `start_turn` takes 0 for the next."""
    turn: int = 0
    """The number of the request that opened its turn."""
    answers: list[str] = field(default_factory=list)
    """The ids of the interrupts that it answers."""
    taken: list[str] = field(default_factory=list)
    """Those of them whose tasks have taken the answer."""
    started: bool = False
    """Whether the graph has saved anything for it."""
    state: State = "open"
    end_checkpoint: str | None = None

    @property
    def is_resumable(self) -> bool:
        return self.state in ("open", "failed")

    def refuse_if_dropped(self, request_id: str) -> None:
        if self.state == "dropped":
            raise Cancelled(f"The request {request_id!r} was cancelled, or overtaken by a later one.")


_COLUMNS = ", ".join(column.name for column in fields(Request))
_SELECT = f"SELECT {_COLUMNS} FROM cuaderno.requests WHERE thread_id = %(thread)s"
_LATEST = "(SELECT max(number) FROM cuaderno.requests WHERE thread_id = %(thread)s)"


def start_turn(thread_id: str, request: Request, words: list[str], role: Role) -> SqlCall:
    """Record a request and its sender's words. It overtakes an unended request and queued answers.

    The call gives the request's number, or None if it was recorded before.
    """
    numbers = request.number or None, request.turn or None
    asked = request.request_id, request.digest, request.input, request.finish, request.consolidate
    where = Jsonb(request.graph), request.from_checkpoint, request.answers
    return SqlCall("start_turn", thread_id, words, role, *numbers, *asked, *where)


def start_plain_turn(thread_id: str, checkpoint_id: str, words: list[str], role: Role | None) -> SqlCall:
    """`start_turn` for a plain invoke, which has no request, and whose role may not be known yet."""
    return SqlCall("take_input", thread_id, checkpoint_id, words, role)


def mark_started(thread_id: str) -> SqlCall:
    return SqlCall("mark_started", thread_id)


def end_turn(thread_id: str, epoch: int | None, request: Request) -> SqlCall:
    """A gate that ends the request and the lease, if the graph has run to its end."""
    return SqlCall("end_turn", thread_id, epoch, request.number)


def latest_turn(connection: Connection, thread_id: str, *, inputs: bool = True) -> list[Request]:
    """The requests of the thread's latest turn, in order. Without `inputs`, those aren't read."""
    select = _SELECT if inputs else _SELECT.replace(" input,", " NULL AS input,")
    query = f"""{select} AND number >= (
                    SELECT turn FROM cuaderno.requests WHERE thread_id = %(thread)s AND number = {_LATEST}
                ) ORDER BY number"""
    return [Request(**row) for row in connection.execute(query, {"thread": thread_id})]


def with_id(connection: Connection, thread_id: str, request_id: str, digest: bytes) -> Request | None:
    """The request that was recorded under this id, which must have been for the input with this digest."""
    parameters = {"thread": thread_id, "id": request_id}
    row = connection.execute(f"{_SELECT} AND request_id = %(id)s", parameters).fetchone()
    require_same(row, request_id, digest)
    return Request(**row) if row else None


def require_same(row: dict[str, Any] | None, request_id: str, digest: bytes) -> None:
    if row and row["digest"] != digest:
        raise InvalidInput(f"The request_id {request_id!r} was used for another input on this thread.")


def reopen(connection: Connection, thread_id: str, request: Request) -> None:
    """Store the request's `finish` and `consolidate`, and if it has failed, open it again."""
    connection.execute(
        """UPDATE cuaderno.requests SET finish = %s, consolidate = %s,
                  state = CASE WHEN state = 'failed' THEN 'open' ELSE state END
           WHERE thread_id = %s AND number = %s""",
        [request.finish, request.consolidate, thread_id, request.number],
    )


def mark_taken(connection: Connection, thread_id: str, interrupt_ids: Sequence[str]) -> None:
    """Note that these interrupts' tasks have taken the latest request's answers."""
    connection.execute(
        f"""UPDATE cuaderno.requests
            SET taken = ARRAY(SELECT id FROM unnest(answers) AS id WHERE id = ANY(taken || %(ids)s::text[]))
            WHERE thread_id = %(thread)s AND number = {_LATEST}""",
        {"thread": thread_id, "ids": list(interrupt_ids)},
    )


def unmark_taken(connection: Connection, thread_id: str, interrupt_ids: Collection[str]) -> None:
    connection.execute(
        """UPDATE cuaderno.requests SET taken = ARRAY(SELECT unnest(taken) EXCEPT SELECT unnest(%s::text[]))
           WHERE thread_id = %s AND taken <> '{}'""",
        [list(interrupt_ids), thread_id],
    )


def end(connection: Connection, thread_id: str, state: Literal["waiting", "done"]) -> None:
    """End the open request at the latest checkpoint."""
    functions.call(connection, SqlCall("end_request", thread_id, state, ["open"]))


def drop_unended(connection: Connection, thread_id: str) -> None:
    functions.call(connection, SqlCall("end_request", thread_id, "dropped", ["open", "waiting", "failed"]))


def fail(connection: Connection, thread_id: str, reason: str, request_id: str | None = None) -> None:
    """Record why a run failed. The open request, if it has that id or none is given, is kept for a retry."""
    connection.execute(
        f"""UPDATE cuaderno.requests SET state = 'failed'
            WHERE thread_id = %(thread)s AND number = {_LATEST} AND state = 'open'
              AND (%(id)s::text IS NULL OR request_id = %(id)s)""",
        {"thread": thread_id, "id": request_id},
    )
    timeline.failed(connection, thread_id, rows.set_error(connection, thread_id, reason))


def detach(connection: Connection, thread_id: str, request_id: str) -> None:
    """Part a request from its queued input, which then outlives it and can be run afresh."""
    query = "UPDATE cuaderno.requests SET request_id = NULL WHERE thread_id = %s AND request_id = %s"
    connection.execute(query, [thread_id, request_id])
