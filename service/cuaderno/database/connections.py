"""One connection: its set-up, and its errors in our terms."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeAlias

import psycopg
from psycopg.adapt import AdaptersMap
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import DictRow, dict_row

from cuaderno.core.errors import DatabaseError, DatabaseUnavailable
from cuaderno.database.urls import describe as describe
from cuaderno.database.urls import for_libpq, hosts
from cuaderno.database.vectors import Untyped, UntypedDumper

Connection: TypeAlias = psycopg.Connection[DictRow]

_ADAPTERS = AdaptersMap(psycopg.adapters)
_ADAPTERS.register_dumper(Untyped, UntypedDumper)
_TIMEOUTS: dict[str, object] = {
    "connect_timeout": 10,
    "keepalives_idle": 30,
    "keepalives_interval": 10,
    "tcp_user_timeout": 60_000,
}
_AMONG_SEVERAL = {"target_session_attrs": "read-write", "connect_timeout": 3}
"""The timeout is for each host, and a call must get past a dead one within its patience."""

_PASSING = {
    ("08", "57P", "25P03", "25P04"): "The connection to Postgres was lost",
    ("53100",): "Postgres's disk is full",
    ("53",): "Postgres is short of resources",
    ("58",): "Postgres can't read or write its files",
    ("25006",): "Postgres is read-only, as a standby is",
    ("40",): "Postgres gave way to another transaction",
    (
        "3F000",
        "42P01",
        "42P10",
        "42883",
    ): "Part of Cuaderno's schema is missing, as during a restore",
}
"""The starts of the SQLSTATEs of errors that are no fault of the work, and pass with time."""


def options(url: str) -> dict[str, Any]:
    # Prepared statements are session state, which PgBouncer's transaction mode doesn't keep.
    fixed = {"autocommit": True, "prepare_threshold": None, "row_factory": dict_row, "context": _ADAPTERS}
    defaults = _TIMEOUTS | (_AMONG_SEVERAL if len(hosts(url)) > 1 else {})
    given = conninfo_to_dict(url)
    return fixed | {"client_encoding": "UTF8"} | {k: v for k, v in defaults.items() if k not in given}


def configure(connection: Connection) -> None:
    """Undo the defaults of the server and the role that would change what our statements mean."""
    # PgBouncer keeps these three for each client.
    [row] = connection.execute(
        """SELECT set_config('DateStyle', 'ISO', false), set_config('TimeZone', 'UTC', false),
                  set_config('standard_conforming_strings', 'on', false),
                  current_setting('default_transaction_isolation') AS isolation"""
    )
    if row["isolation"] != "read committed":  # It doesn't keep this, so it is said with BEGIN.
        connection.isolation_level = psycopg.IsolationLevel.READ_COMMITTED


def connect(url: str) -> Connection:
    """One connection, set up as the pool's are, or an error that says why there is none."""
    url = for_libpq(url)
    try:
        connection = psycopg.Connection[DictRow].connect(url, **options(url))
    except psycopg.Error as error:
        lines = str(error).strip().splitlines()
        reason = "; ".join([line[2:] for line in lines if line.startswith("- host")] or lines[:1])
    else:
        with translating(), ExitStack() as failing:
            failing.callback(connection.close)
            configure(connection)
            failing.pop_all()
        return connection
    raise DatabaseUnavailable(
        f"Can't connect to Postgres at {describe(url)}: {reason}. Check that it is running and that the URL "
        "(CUADERNO_DATABASE_URL) is right, or give no URL to use the private Postgres."
    )


def translated(error: psycopg.Error) -> DatabaseError:
    reason = error.diag.message_primary or str(error).strip()
    if isinstance(error, psycopg.errors.InsufficientPrivilege):
        return DatabaseError(f"Postgres refused: {reason}. Ask its administrator to grant this right.")
    state = error.sqlstate or ("08" if isinstance(error, psycopg.OperationalError) else "")
    if reason.startswith(("cache lookup failed", "could not open relation with OID")):
        state = "42P01"  # It was dropped under the statement. Postgres doesn't translate these.
    for starts, cause in _PASSING.items():
        if state.startswith(starts):
            return DatabaseUnavailable(f"{cause}: {reason}")
    return DatabaseError(f"Postgres refused: {reason}")


@contextmanager
def translating() -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        raise translated(error) from error
