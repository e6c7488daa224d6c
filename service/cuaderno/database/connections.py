"""One connection to Postgres: its URL, its set-up, its errors in our terms, and how vectors travel on it."""

import os
import struct
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, TypeAlias
from urllib.parse import unquote

import psycopg
from psycopg import pq
from psycopg.adapt import AdaptersMap, Dumper
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import Format
from psycopg.rows import DictRow, dict_row

from cuaderno.core.errors import DatabaseError, DatabaseUnavailable, InvalidInput

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


Connection: TypeAlias = psycopg.Connection[DictRow]

_TIMEOUTS: dict[str, object] = {
    "connect_timeout": 10,
    "keepalives_idle": 30,
    "keepalives_interval": 10,
    "tcp_user_timeout": 60_000,
}
_AMONG_SEVERAL = {"target_session_attrs": "read-write", "connect_timeout": 3}
"""For a URL with several hosts. Each gets the timeout, and a call must get past a dead one in time."""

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


def options(url: str) -> dict[str, Any]:
    """psycopg's arguments for a connection. Timeouts that the URL gives are kept."""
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


def translated(error: psycopg.Error) -> DatabaseError:
    """A driver's error as ours: `DatabaseUnavailable` if trying again may help, else `DatabaseError`."""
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
    """Raise a driver's error in the block as one of ours."""
    try:
        yield
    except psycopg.Error as error:
        raise translated(error) from error


# URLs, as people and hosting services write them


_OF_OTHER_CLIENTS = {
    *("pgbouncer", "connection_limit", "pool_timeout", "socket_timeout", "statement_cache_size"),
    *("prepared_statement_cache_size", "prepareThreshold", "prepare", "supa", "workaround"),
    *("pool_max_conns", "pool_min_conns", "default_query_exec_mode", "uselibpqcompat", "schema=public"),
}
"""Parameters that tune another driver, and change neither where the data goes nor how safely."""


def for_libpq(url: str) -> str:
    """The URL without the parameters of other clients, or an error that doesn't quote its password."""
    if url.startswith("postgresql+"):
        raise InvalidInput(
            "The database URL names a driver, as SQLAlchemy's do. Start it with postgresql://."
        )
    address, _, query = url.rpartition("?")
    if address.startswith(("postgresql://", "postgres://")) and not _parts(url):
        kept = [each for each in query.split("&") if each and not {each, _name(each)} & _OF_OTHER_CLIENTS]
        known = {option.keyword.decode() for option in pq.Conninfo.get_defaults()}
        unknown = [_name(each) for each in kept if _name(each) not in known and each != "ssl=true"]
        if unknown and "@" not in query and _parts(address):
            raise InvalidInput(
                f"Postgres doesn't know the parameter {unknown[0]!r:.60} of the database URL. Leave it out, "
                "or use libpq's: sslmode=require for TLS, and options=-csearch_path%3DNAME for a schema."
            )
        url = f"{address}?{'&'.join(kept)}" if kept else address
    if _parts(url) is None:
        raise InvalidInput(
            "The database URL is malformed. Write it as postgresql://user:password@host:5432/database, "
            "with any of @ / : % or a space in the password percent-encoded."
        )
    return url


def describe(url: str) -> str:
    """Name the database that a URL leads to, without its password."""
    parts = conninfo_to_dict(for_libpq(url))
    places = [":".join(filter(None, (host.get("host"), host.get("port")))) for host in hosts(url)]
    return f"{','.join(place or 'the local socket' for place in places)}/{parts.get('dbname', '')}"


def hosts(url: str) -> list[dict[str, str]]:
    """For each of the URL's servers, the parameters that lead to it alone."""
    parts = conninfo_to_dict(for_libpq(url))
    given = {key: parts.get(key, os.environ.get(f"PG{key.upper()}")) for key in ("host", "hostaddr", "port")}
    lists = {key: f"{value}".split(",") for key, value in given.items() if value}
    count = max(map(len, lists.values()), default=1)
    return [{key: values[at % len(values)] for key, values in lists.items()} for at in range(count)]


def _name(parameter: str) -> str:
    return unquote(parameter.partition("=")[0])


def _parts(url: str) -> dict[str, Any] | None:
    """The URL's parameters, or None if it is malformed."""
    try:
        parts = conninfo_to_dict(url)
    except (psycopg.ProgrammingError, UnicodeError):
        return None
    # An unescaped @ or / in a password moves part of it into the host, the port or the database's name.
    host = f"{parts.get('host', '')}"
    return None if "@" in f"{parts.get('dbname')}" or ("@" in host and not host.startswith("/")) else parts


# pgvector's values, sent without their type's OID, which a restore changes


def packed(vector: "NDArray[np.float32]") -> bytes:
    """A vector in pgvector's binary form, as a binary COPY takes it and a binary query returns it."""
    return struct.pack(">HH", len(vector), 0) + vector.astype(">f4").tobytes()


class Untyped(bytes):
    """A binary parameter whose type Postgres infers from the query."""


class _UntypedDumper(Dumper):
    format = Format.BINARY

    def dump(self, value: Untyped) -> bytes:
        return bytes(value)


_ADAPTERS = AdaptersMap(psycopg.adapters)
_ADAPTERS.register_dumper(Untyped, _UntypedDumper)
