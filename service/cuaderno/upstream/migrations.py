"""Stock `PostgresSaver`'s own migrations."""

from collections.abc import Collection

import psycopg
from langgraph.checkpoint.postgres import PostgresSaver
from psycopg.rows import DictRow

TABLE = "checkpoint_migrations"


def missing(applied: Collection[int]) -> range:
    return range(max(applied, default=-1) + 1, len(PostgresSaver.MIGRATIONS))


def apply(connection: psycopg.Connection[DictRow], numbers: range) -> None:
    """`PostgresSaver.setup`, in the caller's transaction.

    Its concurrent index builds can't be rolled back, and they deadlock with processes that wait for a lock.
    """
    for number in numbers:
        connection.execute(PostgresSaver.MIGRATIONS[number].replace(" CONCURRENTLY", ""))
        connection.execute("INSERT INTO checkpoint_migrations (v) VALUES (%s)", [number])
