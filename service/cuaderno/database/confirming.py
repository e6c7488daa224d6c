"""A commit counts once the synchronous standby has it. Postgres can end that wait, and keep the commit."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from psycopg.errors import Diagnostic

from cuaderno.core.errors import DatabaseUnavailable
from cuaderno.database.connections import Connection

T = TypeVar("T")


@contextmanager
def confirmed(connection: Connection) -> Iterator[None]:
    """Of a wait that was cancelled, Postgres gives only a warning, and then reports success."""
    sources = []

    def hear(notice: Diagnostic) -> None:
        sources.append(notice.source_function)

    connection.add_notice_handler(hear)
    try:
        yield
    finally:
        connection.remove_notice_handler(hear)
    if "SyncRepWaitForLSN" in sources:
        raise DatabaseUnavailable("The wait for Postgres's standby was cancelled, so a commit is in doubt.")


def confirming_repeats(work: Callable[[Connection], T]) -> Callable[[Connection], T]:
    """A repeat that finds its work done writes nothing, and so would not wait for the standby to have it."""
    in_doubt = False

    def repeatable(connection: Connection) -> T:
        nonlocal in_doubt
        result = work(connection)
        if in_doubt:
            connection.execute(
                """SELECT pg_logical_emit_message(true, 'cuaderno', '')
                   WHERE current_setting('synchronous_standby_names') <> ''
                     AND current_setting('transaction_read_only') = 'off'"""
            )
        in_doubt = True
        return result

    return repeatable
