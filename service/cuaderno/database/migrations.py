"""migrations."""

from pathlib import Path

import psycopg
from psycopg import sql

from cuaderno.core import faults
from cuaderno.core.errors import DatabaseError, DatabaseUnavailable
from cuaderno.database.connections import Connection, connect, describe, translated
from cuaderno.upstream import tables

# MERGED: database.schemas
# Where things are in a database that somebody else laid out, and what the user may do there.


def prepare(connection: Connection) -> None:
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
            prepare(connection)


def check_search_path(connection: Connection) -> None:
    """A second set of LangGraph's tables would make every thread look empty."""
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


def see_pgvector(connection: Connection) -> None:
    """For this transaction. Only migrations name what is pgvector's."""
    schema = "(SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'vector')"
    _set_path(connection, f"current_setting('search_path'), {schema}")


def _set_path(connection: Connection, parts: str) -> None:
    connection.execute(f"SELECT set_config('search_path', concat_ws(',', {parts}), true)")


def _setting(connection: Connection, schema: str) -> str:
    [row] = connection.execute(
        """SELECT format('ALTER ROLE %%I IN DATABASE %%I SET search_path = %%s;', current_user,
                         current_database(), array_to_string(ARRAY(
                             SELECT quote_ident(each) FROM unnest(current_schemas(false)) each
                         ) || %s::text, ', '))""",
        [schema],
    )
    return str(row["format"])


# MERGED: database.migrations
# Bring a database to the schema that this code needs: LangGraph's tables, then our numbered SQL files.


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
        check_search_path(connection)
    else:
        prepare(connection)
    tables.migrate(connection, _missing_from_langgraph(connection))
    missing = _missing(connection)
    see_pgvector(connection)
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
