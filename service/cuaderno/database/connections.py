"""One connection: its URL, its set-up, and its errors in our terms."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import psycopg
from pgvector.psycopg import register_vector
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import DictRow, dict_row

from cuaderno.core.errors import DatabaseError, DatabaseUnavailable, InvalidInput

Connection: TypeAlias = psycopg.Connection[DictRow]

_PASSING = {
    ("08", "57P", "25P03", "25P04"): "The connection to Postgres was lost",
    ("53100",): "Postgres's disk is full",
    ("53",): "Postgres is short of resources",
    ("58",): "Postgres can't read or write its files",
    ("25006",): "Postgres is read-only, as a standby is",
    ("40",): "Postgres gave way to another transaction",
    ("3F000", "42P01"): "Cuaderno's tables are missing, as they are during a restore",
}
"""The starts of the SQLSTATEs of errors that are no fault of the work, and pass with time."""


def describe(url: str) -> str:
    """Name the database that a URL leads to, without its password."""
    if url.startswith("postgresql+"):
        raise InvalidInput(
            "The database URL names a driver, as SQLAlchemy's do. Start it with postgresql://."
        )
    try:
        parts = conninfo_to_dict(url)
    except (psycopg.ProgrammingError, UnicodeError):
        parts = None
    # An unescaped @ or / in a password moves part of it into the host, the port or the database's name.
    if parts is None or "@" in f"{parts.get('dbname')}" or _is_garbled(f"{parts.get('host', '')}"):
        raise InvalidInput(
            "The database URL is malformed. Write it as postgresql://user:password@host:5432/database, "
            "with any of @ / : % or a space in the password percent-encoded."
        )
    port = f":{parts['port']}" if "port" in parts else ""
    return f"{parts.get('host', 'the local socket')}{port}/{parts.get('dbname', '')}"


def _is_garbled(host: str) -> bool:
    return "@" in host and not host.startswith("/")


def options(url: str) -> dict[str, Any]:
    # Prepared statements are session state, which PgBouncer's transaction mode doesn't keep.
    fixed = {"autocommit": True, "prepare_threshold": None, "row_factory": dict_row}
    defaults = {"connect_timeout": 10, "keepalives_idle": 30, "tcp_user_timeout": 60_000}
    given = conninfo_to_dict(url)
    return fixed | {"client_encoding": "UTF8"} | {k: v for k, v in defaults.items() if k not in given}


def configure(connection: Connection) -> None:
    """Make a pooled connection ready for use."""
    register_vector(connection)


def connect(url: str) -> Connection:
    """One connection outside the pool, or an error that says why there is none."""
    where = describe(url)
    try:
        return psycopg.Connection[DictRow].connect(url, **options(url))
    except psycopg.Error as error:
        reason = str(error).strip().splitlines()[0]
    raise DatabaseUnavailable(
        f"Can't connect to Postgres at {where}: {reason}. Check that it is running and that the URL "
        "(CUADERNO_DATABASE_URL) is right, or give no URL to use the private Postgres."
    )


def _translated(error: psycopg.Error) -> DatabaseError:
    reason = error.diag.message_primary or str(error).strip()
    if isinstance(error, psycopg.errors.InsufficientPrivilege):
        return DatabaseError(f"Postgres refused: {reason}. Ask its administrator to grant this right.")
    state = error.sqlstate or ("08" if isinstance(error, psycopg.OperationalError) else "")
    for starts, cause in _PASSING.items():
        if state.startswith(starts):
            return DatabaseUnavailable(f"{cause}: {reason}")
    return DatabaseError(f"Postgres refused: {reason}")


@contextmanager
def translating() -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        raise _translated(error) from error
