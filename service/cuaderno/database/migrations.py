"""Bring a database to the schema that this code needs: LangGraph's tables, then our numbered SQL files."""

from pathlib import Path

import psycopg
from psycopg import sql

from cuaderno.core import faults
from cuaderno.core.errors import DatabaseError, DatabaseUnavailable
from cuaderno.database import schemas
from cuaderno.database.connections import Connection, connect, translated
from cuaderno.database.urls import describe
from cuaderno.upstream import migrations as stock

_LOCK = int.from_bytes(b"cuaderno", "big")
_OLDEST_POSTGRES = 15


def files() -> dict[int, Path]:
    """The migrations by number. A wheel has them in the package, a checkout at its top."""
    package = Path(__file__).parents[1]
    folder = (
        package / "migrations" if (package / "migrations").is_dir() else package.parents[1] / "migrations"
    )
    return {int(file.name.split("_")[0]): file for file in sorted(folder.glob("*.sql"))}


def migrate(url: str) -> list[str]:
    """Apply what is missing, all or nothing, and return the names of our files that were applied."""
    with connect(url) as connection:
        try:
            if not _missing(connection) and not _missing_from_langgraph(connection):
                return []
            with connection.transaction():
                connection.execute("SELECT pg_advisory_xact_lock(%s)", [_LOCK])
                return _apply(connection)
        except psycopg.errors.InsufficientPrivilege as error:
            raise DatabaseError(
                f"The user {connection.info.user} lacks a right in {describe(url)}: "
                f"{error.diag.message_primary}. Connect as the owner of the tables, or ask for that right."
            ) from None
        except psycopg.Error as error:
            passing = isinstance(cause := translated(error), DatabaseUnavailable)
            raise type(cause)(
                f"Migrating {describe(url)} failed and changed nothing: {cause if passing else error}"
            ) from error


def _apply(connection: Connection) -> list[str]:
    _check_server(connection)
    # Limits that an administrator set for queries would stop a migration of large tables at every try.
    connection.execute("SET LOCAL statement_timeout = 0")
    _install_pgvector(connection)
    if _applied(connection, "cuaderno", "migrations"):
        schemas.check_search_path(connection)
    else:
        schemas.prepare(connection)
    stock.apply(connection, _missing_from_langgraph(connection))
    missing = _missing(connection)
    schemas.see_pgvector(connection)
    for number, file in missing.items():
        # Even when the schema exists, that statement needs the right to create one.
        connection.execute(
            file.read_text(encoding="utf-8").replace("CREATE SCHEMA IF NOT EXISTS cuaderno;", "")
        )
        connection.execute("INSERT INTO cuaderno.migrations (v, name) VALUES (%s, %s)", [number, file.stem])
    faults.point("migrate.before")
    return [file.stem for file in missing.values()]


def _applied(connection: Connection, *table: str) -> set[int]:
    # A query of the catalogue sees a table made while we waited for the lock; to_regclass may not.
    found = connection.execute(
        """SELECT FROM pg_tables WHERE tablename = %s
           AND schemaname = ANY(coalesce(%s::name[], current_schemas(false)))""",
        [table[-1], list(table[:-1]) or None],
    )
    if not found.rowcount:
        return set()
    return {
        row["v"] for row in connection.execute(sql.SQL("SELECT v FROM {}").format(sql.Identifier(*table)))
    }


def _missing(connection: Connection) -> dict[int, Path]:
    known, applied = files(), _applied(connection, "cuaderno", "migrations")
    if applied - known.keys():
        raise DatabaseError(
            f"The database has schema version {max(applied)}, newer than this Cuaderno's {max(known)}. "
            "Upgrade Cuaderno; nothing was changed."
        )
    return {number: file for number, file in known.items() if number not in applied}


def _missing_from_langgraph(connection: Connection) -> range:
    return stock.missing(_applied(connection, stock.TABLE))


def _check_server(connection: Connection) -> None:
    major = connection.info.server_version // 10_000
    if major < _OLDEST_POSTGRES:
        raise DatabaseError(f"This is Postgres {major}; Cuaderno needs {_OLDEST_POSTGRES} or newer.")
    if (encoding := connection.info.parameter_status("server_encoding")) != "UTF8":
        raise DatabaseError(f"The database's encoding is {encoding}. Create one with ENCODING 'UTF8'.")


def _install_pgvector(connection: Connection) -> None:
    name = connection.info.dbname
    row = connection.execute(
        "SELECT installed_version FROM pg_available_extensions WHERE name = 'vector'"
    ).fetchone()
    if row is None:
        raise DatabaseError(
            "This Postgres doesn't have the pgvector extension. Install it on the server "
            "(https://github.com/pgvector/pgvector#installation), or give no URL to use the private Postgres."
        )
    if row["installed_version"] is None:
        try:
            public = connection.execute("SELECT FROM pg_namespace WHERE nspname = 'public'").rowcount
            connection.execute(f"CREATE EXTENSION IF NOT EXISTS vector {'SCHEMA public' if public else ''}")
        except psycopg.errors.InsufficientPrivilege:
            raise DatabaseError(
                f"The user {connection.info.user} may not enable pgvector. "
                f"Have a superuser run this once in the database {name}: CREATE EXTENSION vector;"
            ) from None
