"""How far each thread's notebook has been consolidated, and which learning each entry stands for."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from datetime import UTC, datetime

from psycopg.types.json import Jsonb

from cuaderno.core.text import storable
from cuaderno.database.pool import Connection
from cuaderno.learnings.records import Written
from cuaderno.notebook.entries import Entry
from cuaderno.store.digests import digest


@dataclass(frozen=True)
class Settled:
    """An entry that has been dealt with."""

    key: str
    line: str
    """Digests: of what identifies the entry, and of all that it says, with its marks and its writer."""
    learning: str | None = None
    """What it became or repeated. If it was left out, what the entry that it rewrote stood for."""
    unbacked: bool = False
    """It was refused for want of a person's word, which may yet come."""


@dataclass(frozen=True)
class Bookmark:
    at: datetime
    notes: str
    """A digest of the notebook as it then was."""
    version: int
    """Its number on the timeline."""
    entries: Mapping[str, Settled]
    """By `key`."""

    def of(self, entry: Entry) -> Settled | None:
        return self.entries.get(key(entry))


def key(entry: Entry) -> str:
    return digest_of(*entry.key)


def line(written: Written) -> str:
    return digest_of(written.entry.marked, "person" if written.by == "person" else "")


def digest_of(*texts: str) -> str:
    return digest(storable("\n\n".join(texts))).hex[:20]


def load(connection: Connection, thread_id: str) -> Bookmark | None:
    query = "SELECT at, notes, version, entries FROM cuaderno.bookmarks WHERE thread_id = %s"
    if (row := connection.execute(query, [thread_id]).fetchone()) is None:
        return None
    entries = {each["key"]: Settled(**each) for each in row["entries"]}
    return Bookmark(row["at"].astimezone(UTC), row["notes"], row["version"], entries)


def save(connection: Connection, thread_id: str, notes: str, entries: Iterable[Settled]) -> None:
    """The caller holds the thread's lock."""
    connection.execute(
        """INSERT INTO cuaderno.bookmarks (thread_id, at, notes, version, entries)
           SELECT %(thread)s, clock_timestamp(), %(notes)s, coalesce(max(number), 0), %(entries)s
           FROM cuaderno.timeline WHERE thread_id = %(thread)s
           ON CONFLICT (thread_id) DO UPDATE SET (at, notes, version, entries)
               = (excluded.at, excluded.notes, excluded.version, excluded.entries)""",
        {"thread": thread_id, "notes": notes, "entries": Jsonb(list(map(asdict, entries)))},
    )


def learnings(connection: Connection, thread_id: str) -> set[str]:
    """The ids of the learnings that the thread has in its own notebook."""
    bookmark = load(connection, thread_id)
    entries = bookmark.entries.values() if bookmark else ()
    return {each.learning for each in entries if each.learning and not each.unbacked}
