"""What a session is told when it starts and after a compaction, read without LangGraph or Pydantic."""

from contextlib import suppress

from psycopg.errors import UndefinedColumn, UndefinedTable

from cuaderno.agent.lines import lines
from cuaderno.agent.texts import tagged, texts_for
from cuaderno.core.labels import Labels, path
from cuaderno.core.settings import read_settings
from cuaderno.database.connections import Connection, connect
from cuaderno.learnings import queries
from cuaderno.types import Learning

_CHARS = 9_800  # Claude Code passes on 10,000.
_LEARNINGS = 60
_TEXTS = texts_for("en")


def opening(labels: Labels, thread: str) -> tuple[str, list[str]]:
    """The text, and the ids of the learnings in it."""
    notes, learnings = _read(labels, thread)
    text = (
        f"This project's memory is the MCP server cuaderno, and its notebook is the thread {thread!r}. "
        "Save where the work stands with write_notes at each milestone; recall searches earlier work."
    )
    if notes:
        notebook = tagged("notebook", _TEXTS.notebook, notes)
        text += f"\n\n{notebook}" if len(text + notebook) < _CHARS else " Read it with read_notes."
    room = _CHARS - len(text)
    shown: dict[str, str] = {}
    for learning in learnings:
        if len(line := "\n".join(lines(learning))) < room:
            shown[learning.id] = line
            room -= len(line) + 1
    if shown:
        text += f"\n\n{tagged('learnings', _TEXTS.learnings, chr(10).join(shown.values()))}"
    return text, list(shown)


def _read(labels: Labels, thread: str) -> tuple[str, list[Learning]]:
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
