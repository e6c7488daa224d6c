"""Two ways to call the SQL functions that change a thread: in a transaction, or in one statement.

Each function's `SqlCall` is made by the module that owns its table, and its body is in docs/schema.sql.
"""

from collections.abc import Sequence
from typing import Any

from cuaderno.core import faults
from cuaderno.core.errors import DatabaseBusy
from cuaderno.database.pool import Connection, Database

_SHORT_LIST = 4


class SqlCall:
    """A call of one of Cuaderno's SQL functions, which can share a statement with others."""

    def __init__(self, function: str, *arguments: object) -> None:
        self.values: list[object] = []
        self.sql = f"cuaderno.{function}({', '.join(map(self._placeholder, arguments))})"

    def _placeholder(self, argument: object) -> str:
        if not (isinstance(argument, list) and argument):
            self.values.append(argument)
            return "%s"
        if len(argument) <= _SHORT_LIST:  # psycopg adapts single values in C, and lists in Python.
            self.values += argument
            return f"ARRAY[{', '.join(['%s'] * len(argument))}]"
        self.values.append(argument)  # With %s, it would send blobs as hexadecimal text.
        return "%b" if isinstance(argument[0], bytes | bytearray) else "%s"


def call(connection: Connection, *calls: SqlCall) -> dict[str, Any]:
    """Make the calls, and return their results by function. The caller holds the thread's lock."""
    query = f"SELECT {', '.join(each.sql for each in calls)}"
    return connection.execute(query, [value for each in calls for value in each.values]).fetchall()[0]


def call_at_once(
    database: Database,
    gate: SqlCall,
    *calls: SqlCall,
    only_if: SqlCall | None = None,
    names: Sequence[str] = (),
) -> dict[str, Any] | None:
    """One round trip and one commit: `gate` locks the thread, and `calls` are made only if it gives a row.

    `only_if` is a further condition, which is tested under the lock. `names` are those of the fault points.
    Returns the row with the calls' results. With None nothing has changed, or a lost connection hides whether
    it has; the caller then goes through `rows.locked`, which explains a refusal and ends a frozen holder.
    """
    query = f"SELECT {', '.join(['gate.*', *(each.sql for each in calls)])} FROM {gate.sql} AS gate"
    values = [value for each in (*calls, gate) for value in each.values]
    if only_if:
        query, values = f"{query} WHERE {only_if.sql}", values + only_if.values

    def attempt(connection: Connection) -> dict[str, Any] | None:
        if connection.isolation_level:  # At the database's own level, it would not see who had the lock last.
            return None
        for name in names:
            faults.point(f"{name}.before")
        if row := connection.execute(query, values).fetchone():
            for name in names:
                faults.point(f"{name}.after")
        return row

    try:
        return database.directly(attempt)
    except DatabaseBusy:
        return None
