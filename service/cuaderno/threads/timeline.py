"""What happened between a thread's messages: notebook writes, compactions and resumes."""

import difflib
from collections.abc import Iterable
from datetime import UTC, datetime

from cuaderno.core.labels import Role
from cuaderno.database.pool import Connection
from cuaderno.types import Event, EventKind


def add(
    connection: Connection, thread_id: str, kind: EventKind, role: Role | None = None, text: str | None = None
) -> None:
    """The caller holds the thread's lock."""
    connection.execute(
        """INSERT INTO cuaderno.timeline (thread_id, number, kind, role, text, after_message)
           SELECT %(thread)s, coalesce(max(number), 0) + 1, %(kind)s, %(role)s, %(text)s, (
               SELECT message_id FROM cuaderno.transcript WHERE thread_id = %(thread)s
               ORDER BY position DESC LIMIT 1)
           FROM cuaderno.timeline WHERE thread_id = %(thread)s""",
        {"thread": thread_id, "kind": kind, "role": role, "text": text},
    )


def note(connection: Connection, thread_id: str, role: Role, text: str, compactions: int = 0) -> None:
    """Enter the notebook's text and its count of compactions, where they are news."""
    known = connection.execute(
        """SELECT count(*) AS compactions, (
               SELECT text FROM cuaderno.timeline WHERE thread_id = %(thread)s AND kind = 'notebook'
               ORDER BY number DESC LIMIT 1) AS text
           FROM cuaderno.timeline WHERE thread_id = %(thread)s AND kind = 'compaction'""",
        {"thread": thread_id},
    ).fetchall()[0]
    if compactions > known["compactions"]:
        add(connection, thread_id, "compaction")
    if text != (known["text"] or ""):
        add(connection, thread_id, "notebook", role, text)


def first_written(connection: Connection, thread_id: str, lines: Iterable[str]) -> dict[str, datetime]:
    """When each of these lines last entered the notebook."""
    found: dict[str, datetime] = {}
    wanted, before = set(lines), 2**31 - 1
    while wanted and (
        versions := connection.execute(
            """SELECT number, text, created_at FROM cuaderno.timeline
               WHERE thread_id = %s AND kind = 'notebook' AND number < %s ORDER BY number DESC LIMIT 100""",
            [thread_id, before],
        ).fetchall()
    ):
        for version in versions:
            there = wanted.intersection(version["text"].split("\n"))
            wanted -= found.keys() - there
            found |= dict.fromkeys(there, version["created_at"].astimezone(UTC))
        before = versions[-1]["number"]
    return found


def notebook_at(connection: Connection, thread_id: str, number: int) -> str:
    """The notebook as it was at that event."""
    query = """SELECT text FROM cuaderno.timeline WHERE thread_id = %s AND kind = 'notebook' AND number <= %s
               ORDER BY number DESC LIMIT 1"""
    return "".join(row["text"] for row in connection.execute(query, [thread_id, number]))


def read(connection: Connection, thread_id: str, after: int, limit: int | None) -> list[Event]:
    found = connection.execute(
        """SELECT number, kind, after_message, role, created_at AS at, text, (
               SELECT text FROM cuaderno.timeline WHERE thread_id = t.thread_id AND kind = 'notebook'
               AND number < t.number ORDER BY number DESC LIMIT 1) AS before
           FROM cuaderno.timeline AS t WHERE thread_id = %s AND number > %s ORDER BY number LIMIT %s""",
        [thread_id, after, limit],
    )
    events = []
    for row in found:
        before, text = row.pop("before") or "", row.pop("text")
        lines = (
            []
            if text is None
            else difflib.unified_diff(before.splitlines(), text.splitlines(), n=1, lineterm="")
        )
        events.append(Event(**row, diff=[line for line in list(lines)[2:] if not line.startswith("@@")]))
    return events
