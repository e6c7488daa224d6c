"""Locks on a scope's learnings, for one transaction. They are taken from the root down, so none deadlock."""

from cuaderno.core.labels import Labels, lineage, path
from cuaderno.database.pool import Connection
from cuaderno.store.digests import number


def scope(connection: Connection, labels: Labels) -> None:
    """One writer at a time in a scope. Other scopes, its children too, go on."""
    _take(connection, lineage(labels), number(f"learnings {path(labels)}"))


def tree(connection: Connection, labels: Labels) -> None:
    """No other writer in the scope or under it."""
    _take(connection, lineage(labels)[1:], _tree_key(labels))


def _tree_key(labels: Labels) -> int:
    return number(f"tree {path(labels)}")


def _take(connection: Connection, shared: list[Labels], alone: int) -> None:
    calls = [*["pg_advisory_xact_lock_shared(%s)"] * len(shared), "pg_advisory_xact_lock(%s)"]
    connection.execute(f"SELECT {', '.join(calls)}", [*map(_tree_key, reversed(shared)), alone])
