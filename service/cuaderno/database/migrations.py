"""Bring a database up to date for this version of the code.

`migrate` applies LangGraph's migrations and then our numbered SQL files. `bring_up_to_date` rebuilds what is
derived from users' texts, when the rules for that have changed.
"""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import psycopg
from psycopg import sql
from psycopg.types.json import Jsonb

from cuaderno.core import faults
from cuaderno.core.errors import DatabaseError, DatabaseUnavailable
from cuaderno.database.connections import Connection, connect, describe, translated
from cuaderno.database.pool import Database
from cuaderno.upstream import tables

log = logging.getLogger(__name__)

_LOCK = int.from_bytes(b"cuaderno", "big")
_OLDEST_POSTGRES = 15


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


def files() -> dict[int, Path]:
    """The migrations by number. A wheel has them in the package, a checkout at its top."""
    package = Path(__file__).parents[1]
    folder = (
        package / "migrations" if (package / "migrations").is_dir() else package.parents[1] / "migrations"
    )
    return {int(file.name.split("_")[0]): file for file in sorted(folder.glob("*.sql"))}


def _apply(connection: Connection) -> list[str]:
    _check_server(connection)
    # Limits that an administrator set for queries would stop a migration of large tables at every try.
    connection.execute("SET LOCAL statement_timeout = 0")
    _install_pgvector(connection)
    if _applied(connection, "cuaderno", "migrations"):
        _check_search_path(connection)
    else:
        _create_schema(connection)
    tables.migrate(connection, _missing_from_langgraph(connection))
    missing = _missing(connection)
    # Only migrations name what is pgvector's, so its schema is in the path for this transaction alone.
    pgvector = "(SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'vector')"
    _set_path(connection, f"current_setting('search_path'), {pgvector}")
    for number, file in missing.items():
        # Even when the schema exists, that statement needs the right to create one.
        connection.execute(
            file.read_text(encoding="utf-8").replace("CREATE SCHEMA IF NOT EXISTS cuaderno;", "")
        )
        connection.execute("INSERT INTO cuaderno.migrations (v, name) VALUES (%s, %s)", [number, file.stem])
    faults.point("migrate.before")
    return [file.stem for file in missing.values()]


def _applied(connection: Connection, *table: str) -> set[int]:
    """The numbers in a table of applied migrations, or none if there is no such table."""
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
    return tables.missing_migrations(_applied(connection, tables.MIGRATIONS))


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


# Schemas and rights, in a database that somebody else laid out


def _create_schema(connection: Connection) -> None:
    """Make our schema unless the administrator has, or name every right that a first migration lacks."""
    [row] = connection.execute(
        """SELECT quote_ident(current_user) AS user, quote_ident(current_database()) AS database,
                  has_database_privilege(current_database(), 'CREATE') AS may_create,
                  (SELECT has_schema_privilege(oid, 'CREATE') AND has_schema_privilege(oid, 'USAGE')
                   FROM pg_namespace WHERE nspname = 'cuaderno') AS ours,
                  current_schema() AS first, quote_ident(current_schema()) AS quoted,
                  has_schema_privilege(current_schema(), 'CREATE') OR to_regclass('checkpoints') IS NOT NULL
                      AS theirs,
                  (SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'vector'
                   AND NOT has_schema_privilege(extnamespace, 'USAGE')) AS pgvector"""
    )
    needed = {
        f"CREATE ON DATABASE {row['database']}": row["ours"] is None and not row["may_create"],
        "USAGE, CREATE ON SCHEMA cuaderno": row["ours"] is False,
        f"CREATE ON SCHEMA {row['quoted']}": row["first"] and not row["theirs"],
        f"USAGE ON SCHEMA {row['pgvector']}": row["pgvector"],
    }
    advice = [f"GRANT {right} TO {row['user']};" for right, lacking in needed.items() if lacking]
    if row["first"] is None and (row["ours"] is not None or not row["may_create"]):
        advice.append(_setting(connection, "cuaderno"))
    if advice:
        raise DatabaseError(
            f"The user {row['user']} can't set up the database {row['database']}. Cuaderno's tables go in "
            "the schema cuaderno, and LangGraph's in the first schema of search_path, which may be the same. "
            f"Have the administrator run: {' '.join(advice)}"
        )
    if row["ours"] is None:
        # For a user named cuaderno, ours comes first from now on. LangGraph's tables don't move with it.
        _set_path(connection, "quote_ident(current_schema()), current_setting('search_path')")
        connection.execute("CREATE SCHEMA cuaderno")
        if row["first"] is None:
            _create_schema(connection)


def _check_search_path(connection: Connection) -> None:
    """Raise if LangGraph's tables are out of sight. A second set would make every thread look empty."""
    found = connection.execute(
        """SELECT relnamespace::regnamespace::text AS schema, pg_table_is_visible(oid) AS visible,
                  has_schema_privilege(relnamespace, 'USAGE') AS usable, quote_ident(current_user) AS user
           FROM pg_class WHERE relname = 'checkpoint_migrations'"""
    ).fetchall()
    if found and not any(row["visible"] for row in found):
        schema, user = found[0]["schema"], found[0]["user"]
        grant = "" if found[0]["usable"] else f"GRANT USAGE ON SCHEMA {schema} TO {user}; "
        raise DatabaseError(
            f"The threads' checkpoints are in the schema {schema}, which is not in the search_path of "
            f"{user}. Run: {grant}{_setting(connection, schema)}"
        )


def _set_path(connection: Connection, parts: str) -> None:
    connection.execute(f"SELECT set_config('search_path', concat_ws(',', {parts}), true)")


def _setting(connection: Connection, schema: str) -> str:
    """The statement that would add a schema to the user's search_path."""
    [row] = connection.execute(
        """SELECT format('ALTER ROLE %%I IN DATABASE %%I SET search_path = %%s;', current_user,
                         current_database(), array_to_string(ARRAY(
                             SELECT quote_ident(each) FROM unnest(current_schemas(false)) each
                         ) || %s::text, ', '))""",
        [schema],
    )
    return str(row["format"])


# Derived data


@dataclass(frozen=True)
class Derived:
    """A kind of data that is computed from users' texts, and the version of the rules for it."""

    name: str
    version: int
    rebuild: Callable[[Connection, Any], Any]
    """Rebuilds the batch after a place (None at first), and returns the next place, or None at the end."""


def bring_up_to_date(database: Database, *kinds: Derived) -> None:
    """Rebuild each kind that older rules made.

    Processes that start together share the work, and one that is killed loses only its batch.
    """
    stored = database.directly(lambda c: c.execute("SELECT name, version FROM cuaderno.derived").fetchall())
    versions = {row["name"]: row["version"] for row in stored}
    for kind in kinds:
        batches = 0
        while versions[kind.name] != kind.version:
            versions[kind.name] = database.retrying(partial(_next_batch, kind=kind), "rebuild")
            if (batches := batches + 1) == 10:
                log.warning("Rebuilding the index of %s for this version of Cuaderno.", kind.name)


def _next_batch(connection: Connection, kind: Derived) -> int:
    """Rebuild one more batch, and return the version that the data has after it."""
    [row] = connection.execute("SELECT * FROM cuaderno.derived WHERE name = %s FOR UPDATE", [kind.name])
    if max(row["version"], row["target"] or 0) > kind.version:
        raise DatabaseError(
            f"A newer Cuaderno has indexed this database's {kind.name}. Upgrade this one to open it."
        )
    if row["version"] == kind.version:
        return kind.version
    place = kind.rebuild(connection, row["place"] if row["target"] == kind.version else None)
    state = (kind.version, None, None) if place is None else (row["version"], kind.version, Jsonb(place))
    query = "UPDATE cuaderno.derived SET (version, target, place) = (%s, %s, %s) WHERE name = %s"
    connection.execute(query, [*state, kind.name])
    return int(state[0])
