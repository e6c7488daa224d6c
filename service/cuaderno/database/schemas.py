"""Where things are in a database that somebody else laid out, and what the user may do there."""

from cuaderno.core.errors import DatabaseError
from cuaderno.database.connections import Connection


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
