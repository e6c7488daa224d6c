"""Read a query's rows a few at a time."""

import itertools
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from psycopg.abc import Params
from psycopg.rows import DictRow

from cuaderno.database.pool import Connection

_ROWS = 32  # Few, because one row may be tens of megabytes.
_numbers = itertools.count()


@contextmanager
def streamed(connection: Connection, query: str, parameters: Params = ()) -> Iterator[Iterable[DictRow]]:
    """Needs a transaction. The connection stays free for other queries."""
    with connection.cursor(f"transfer_{next(_numbers)}") as cursor:
        cursor.itersize = _ROWS
        yield cursor.execute(query, parameters)
