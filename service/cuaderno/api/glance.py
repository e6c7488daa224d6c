"""A notebook, open threads and the latest learnings, for a hook that can't wait for LangGraph's import."""

from contextlib import suppress
from dataclasses import dataclass, field

from psycopg.errors import UndefinedColumn, UndefinedTable

from cuaderno.core.labels import Labels
from cuaderno.core.settings import read_settings
from cuaderno.database.connections import connect
from cuaderno.learnings import queries
from cuaderno.threads import timeline
from cuaderno.types import Learning

_LEARNINGS = 20


@dataclass
class Glance:
    notes: str = ""
    preferences: list[Learning] = field(default_factory=list)
    """The preferences in force. Of two on one subject, that is the nearer scope's."""
    newest: list[Learning] = field(default_factory=list)
    open_threads: list[timeline.OpenThread] = field(default_factory=list)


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
        seen.notes = timeline.latest_notebook(connection, labels, thread)
        seen.open_threads = timeline.open_threads(connection, labels, prefix)
        seen.preferences = [e for e in queries.preferences(connection, labels) if e.status == "current"]
        seen.newest = list(queries.newest(connection, labels, _LEARNINGS))
    return seen
