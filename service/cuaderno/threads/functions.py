"""The SQL functions that change a thread, and two ways to call them: in a transaction, or in one statement.

docs/schema.sql has their bodies.
"""

from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

from psycopg.types.json import Jsonb

from cuaderno.core import faults
from cuaderno.core.errors import DatabaseBusy
from cuaderno.core.labels import Role
from cuaderno.database.pool import Connection, Database


class SqlCall:
    def __init__(self, function: str, *arguments: object) -> None:
        self.sql = f"cuaderno.{function}({', '.join(map(_placeholder, arguments))})"
        self.arguments = arguments


def make(connection: Connection, *calls: SqlCall) -> None:
    """The caller holds the thread's lock."""
    connection.execute(f"SELECT {', '.join(call.sql for call in calls)}", _arguments(calls))


def shortcut(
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
