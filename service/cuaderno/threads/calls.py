"""Calls of the SQL functions that change a thread: in a transaction, or all in one statement."""

from collections.abc import Sequence
from typing import Any

from cuaderno.core import faults
from cuaderno.core.errors import DatabaseBusy
from cuaderno.database.pool import Connection, Database


class Call:
    def __init__(self, function: str, *arguments: object) -> None:
        self.sql = f"cuaderno.{function}({', '.join(map(_placeholder, arguments))})"
        self.arguments = arguments


def make(connection: Connection, *calls: Call) -> None:
    """The caller holds the thread's lock."""
    connection.execute(f"SELECT {', '.join(call.sql for call in calls)}", _arguments(calls))


def shortcut(
    database: Database, gate: Call, *calls: Call, names: Sequence[str] = ()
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


def _placeholder(argument: object) -> str:
    """psycopg would send a list of blobs as hexadecimal text."""
    is_blobs = isinstance(argument, list) and argument and isinstance(argument[0], bytes | bytearray)
    return "%b" if is_blobs else "%s"


def _arguments(calls: Sequence[Call]) -> list[object]:
    return [argument for call in calls for argument in call.arguments]
