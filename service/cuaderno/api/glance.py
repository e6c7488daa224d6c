"""A notebook, open threads and the latest learnings, for a hook that can't wait for LangGraph's import."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from psycopg.errors import UndefinedColumn, UndefinedTable

from cuaderno.core.labels import Labels, path
from cuaderno.core.settings import read_settings
from cuaderno.database.connections import Connection, connect
from cuaderno.learnings import queries
from cuaderno.types import Learning

_LEARNINGS = 20


@dataclass(frozen=True)
class OpenThread:
    name: str
    at: datetime
    notes: str


@dataclass
class Glance:
    notes: str = ""
    preferences: list[Learning] = field(default_factory=list)
    """The preferences in force. Of two on one subject, that is the nearer scope's."""
    newest: list[Learning] = field(default_factory=list)
    open_threads: list[OpenThread] = field(default_factory=list)
    """The scope's unfinished threads of the last 30 days that have a notebook, the latest first."""


def glance(labels: Labels, thread: str, prefix: str) -> Glance:
    """Read `thread`'s notebook, the open threads whose names start with `prefix`, and some learnings.

    This never migrates, so it finds nothing on first use, and no learnings just after an upgrade.
    """
    settings = read_settings()
    url = settings.database_url
    if url is None:
        from cuaderno.database.servers import PrivatePostgres

        server = PrivatePostgres(settings.home)
        if not server.data.exists():
            return Glance()
        server.start()
        url = server.url
    seen = Glance()
    with suppress(UndefinedTable, UndefinedColumn), connect(url.strip()) as connection:
        seen.notes = _notes(connection, labels, thread)
        seen.open_threads = _open_threads(connection, labels, prefix)
        seen.preferences = [e for e in queries.preferences(connection, labels) if e.status == "current"]
        seen.newest = list(queries.newest(connection, labels, _LEARNINGS))
    return seen


def _notes(connection: Connection, labels: Labels, name: str) -> str:
    """The timeline has the text of each version, also of those that a graph saved in LangGraph's format."""
    latest = connection.execute(
        """SELECT text FROM cuaderno.timeline WHERE kind = 'notebook'
           AND thread_id = (SELECT id FROM cuaderno.threads WHERE scope = %s AND name = %s)
           ORDER BY number DESC LIMIT 1""",
        [path(labels), name],
    ).fetchone()
    return str(latest["text"]) if latest else ""


def _open_threads(connection: Connection, labels: Labels, prefix: str) -> list[OpenThread]:
    found = connection.execute(
        """SELECT name, updated_at AS at, latest.text AS notes FROM cuaderno.threads, LATERAL (
               SELECT text FROM cuaderno.timeline WHERE thread_id = threads.id AND kind = 'notebook'
               ORDER BY number DESC LIMIT 1) latest
           WHERE scope = %s AND starts_with(name, %s) AND finished_at IS NULL
             AND updated_at > now() - interval '30 days'
           ORDER BY updated_at DESC LIMIT 50""",
        [path(labels), prefix],
    )
    return [OpenThread(**row) for row in found]
