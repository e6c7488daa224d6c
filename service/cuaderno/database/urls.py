"""A database's URL, as people and hosting services write it."""

import os
from typing import Any
from urllib.parse import unquote

import psycopg
from psycopg import pq
from psycopg.conninfo import conninfo_to_dict

from cuaderno.core.errors import InvalidInput

_OF_OTHER_CLIENTS = {
    *("pgbouncer", "connection_limit", "pool_timeout", "socket_timeout", "statement_cache_size"),
    *("prepared_statement_cache_size", "prepareThreshold", "prepare", "supa", "workaround"),
    *("pool_max_conns", "pool_min_conns", "default_query_exec_mode", "uselibpqcompat", "schema=public"),
}
"""These tune another driver's pool or statements, and change neither where the data goes nor how safely."""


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
    try:
        parts = conninfo_to_dict(url)
    except (psycopg.ProgrammingError, UnicodeError):
        return None
    # An unescaped @ or / in a password moves part of it into the host, the port or the database's name.
    host = f"{parts.get('host', '')}"
    return None if "@" in f"{parts.get('dbname')}" or ("@" in host and not host.startswith("/")) else parts
