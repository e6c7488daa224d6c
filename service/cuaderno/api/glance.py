"""A thread's notebook and a scope's latest learnings, for a hook that can't wait for LangGraph's import."""

from contextlib import suppress

from psycopg.errors import UndefinedColumn, UndefinedTable

from cuaderno.core.labels import Labels, path
from cuaderno.core.settings import read_settings
from cuaderno.database.connections import Connection, connect
from cuaderno.learnings import queries
from cuaderno.types import Learning

_LEARNINGS = 60


def glance(labels: Labels, thread: str) -> tuple[str, list[Learning]]:
    """Nothing on first use, and no learnings just after an upgrade: the background process migrates."""
    settings = read_settings()
    url = settings.database_url
    if url is None:
        from cuaderno.database.private import PrivatePostgres

        server = PrivatePostgres(settings.home)
        if not server.data.exists():
            return "", []
        server.start()
        url = server.url
    notes, learnings = "", []
    with suppress(UndefinedTable, UndefinedColumn), connect(url.strip()) as connection:
        notes = _notes(connection, labels, thread)
        learnings = _learnings(connection, labels)
    return notes, learnings


def _notes(connection: Connection, labels: Labels, name: str) -> str:
    """The timeline has the text of each version, also of those that a graph saved in LangGraph's format."""
    latest = connection.execute(
        """SELECT text FROM cuaderno.timeline WHERE kind = 'notebook'
           AND thread_id = (SELECT id FROM cuaderno.threads WHERE scope = %s AND name = %s)
           ORDER BY number DESC LIMIT 1""",
        [path(labels), name],
    ).fetchone()
    return str(latest["text"]) if latest else ""


def _learnings(connection: Connection, labels: Labels) -> list[Learning]:
    """Preferences, of which the nearer scope's wins, then the newest: there is no question to rank by."""
    preferences = [each for each in queries.preferences(connection, labels) if each.status == "current"]
    return [*preferences, *queries.newest(connection, labels, _LEARNINGS)]
