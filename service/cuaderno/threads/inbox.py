"""The SQL of `cuaderno.inbox`: edits to a notebook from outside its run, and the notebook with them.

The inbox is never emptied. The notebook's channel holds a cursor, which moves as model calls take edits in.
"""

import hashlib
import json
from collections.abc import Callable
from datetime import UTC, datetime

from cuaderno.core.errors import NotFound
from cuaderno.core.labels import Role
from cuaderno.database.pool import Connection, Database
from cuaderno.notebook import channel
from cuaderno.notebook.channel import Notes
from cuaderno.notebook.edits import Edit
from cuaderno.threads import functions, rows, timeline
from cuaderno.threads.address import Address, Member
from cuaderno.threads.functions import SqlCall
from cuaderno.upstream import tables
from cuaderno.upstream.head import Head
from cuaderno.upstream.serde import Serde


def edits(connection: Connection, thread_id: str, after: int = 0) -> list[Edit]:
    """The edits after that number, but for those that a sub-agent made on a branch that was rewound."""
    query = """SELECT number, role, base, text, agent, checkpoint FROM cuaderno.inbox
               WHERE thread_id = %s AND number > %s ORDER BY number"""
    found, rewound = connection.execute(query, [thread_id, after]).fetchall(), set()
    if ran := {row["checkpoint"] for row in found} - {None}:
        rewound = tables.rewound(connection, thread_id, ran)
    return [Edit(**row) for row in found if row.pop("checkpoint") not in rewound]


def drop_rewound(connection: Connection, thread_id: str) -> None:
    """Empty the edits of rewound branches, which pruning would no longer tell apart. Their numbers stay."""
    query = "SELECT coalesce(max(number), 0) AS last FROM cuaderno.inbox WHERE thread_id = %s"
    last = connection.execute(query, [thread_id]).fetchall()[0]["last"]
    connection.execute(
        """UPDATE cuaderno.inbox SET base = '', text = ''
           WHERE thread_id = %s AND agent <> '' AND number <= %s AND number <> ALL(%s::int[])""",
        [thread_id, last, [edit.number for edit in edits(connection, thread_id)]],
    )


def written_at(connection: Connection, thread_id: str) -> dict[int, datetime]:
    """When each edit was made, by its number."""
    query = "SELECT number, created_at FROM cuaderno.inbox WHERE thread_id = %s"
    return {
        row["number"]: row["created_at"].astimezone(UTC) for row in connection.execute(query, [thread_id])
    }


def notes(connection: Connection, serde: Serde, thread_id: str) -> Notes:
    """The latest checkpoint's notebook, with the open step's writes and the edits that it hasn't seen."""
    return notes_at(connection, serde, thread_id, Head.read(connection, thread_id, [channel.CHANNEL]))


def notes_at(connection: Connection, serde: Serde, thread_id: str, head: Head | None) -> Notes:
    """`notes`, for a caller that has read the latest checkpoint."""
    return with_edits(connection, thread_id, head.notes(serde) if head else channel.EMPTY)


def with_edits(connection: Connection, thread_id: str, saved: Notes) -> Notes:
    """A saved notebook with the edits that it hasn't seen.

    The latest edit holds that result, `folded`. A thread with no graph never takes its edits in, so replaying
    them all would cost more each day.
    """
    latest = connection.execute(
        """SELECT folded, folded_from FROM cuaderno.inbox
           WHERE thread_id = %s AND number > %s ORDER BY number DESC LIMIT 1""",
        [thread_id, saved.cursor],
    ).fetchone()
    if latest is None:
        return saved
    if latest["folded_from"] == _digest(saved):
        return Notes(**json.loads(latest["folded"]), view=saved.view)
    return channel.with_edits(saved, edits(connection, thread_id, saved.cursor))


def is_seen_by(thread_id: str, saved: Notes) -> SqlCall:
    """A condition: the inbox has no edit that this notebook has yet to take in."""
    return SqlCall("has_seen_inbox", thread_id, saved.cursor)


def post(
    database: Database, serde: Serde, address: Address, edit: Callable[[str], tuple[str, str]]
) -> tuple[str, str]:
    """Queue an edit, and return the notebook before and after it.

    Given the current notebook, `edit` returns the edit's base and its result.
    """

    def insert(connection: Connection, row: rows.ThreadRow | None) -> tuple[str, str]:
        rows.claim(connection, row, address)
        head = Head.read(connection, address.id, [channel.CHANNEL])
        saved = head.notes(serde) if head else channel.EMPTY
        current = with_edits(connection, address.id, saved)
        base, text = edit(current.text)
        if base == text:
            return current.text, current.text
        added = _add(connection, address.id, address.actor.role, base, text)
        folded = channel.with_edits(current, [added])
        connection.execute(
            """UPDATE cuaderno.inbox
               SET folded = CASE number WHEN %(number)s THEN %(folded)s END,
                   folded_from = CASE number WHEN %(number)s THEN %(from)s END
               WHERE thread_id = %(id)s AND number >= %(number)s - 1""",
            {"id": address.id, "number": added.number, "folded": _dumped(folded), "from": _digest(saved)},
        )
        functions.call(connection, timeline.note(address.id, address.actor.role, folded.text))
        rows.touch(connection, address.id, reopen=True)
        return current.text, folded.text

    return rows.locked(database, address.id, insert, "inbox")


def post_for(database: Database, serde: Serde, member: Member, base: str, text: str) -> None:
    """Queue a sub-agent's write to its own notebook."""

    def insert(connection: Connection, row: rows.ThreadRow | None) -> None:
        assert member.thread_id
        if member.epoch is not None:
            rows.fence(connection, row, member.epoch)
        elif row is None:
            raise NotFound(
                f"The thread {member.thread_id!r} is gone, so the sub-agent's notes can't be kept."
            )
        _add(connection, member.thread_id, "agent", base, text, member)
        whole = notes(connection, serde, member.thread_id).text
        functions.call(connection, timeline.note(member.thread_id, "agent", whole))
        rows.touch(connection, member.thread_id, reopen=True)

    if member.thread_id and base != text:
        rows.locked(database, member.thread_id, insert, "inbox")


def _add(
    connection: Connection, thread_id: str, role: Role, base: str, text: str, member: Member | None = None
) -> Edit:
    agent, checkpoint = (member.name, member.checkpoint) if member else ("", None)
    [added] = connection.execute(
        """INSERT INTO cuaderno.inbox (thread_id, number, role, base, text, agent, checkpoint)
           SELECT %s, coalesce(max(number), 0) + 1, %s, %s, %s, %s, %s
           FROM cuaderno.inbox WHERE thread_id = %s RETURNING number""",
        [thread_id, role, base, text, agent, checkpoint, thread_id],
    )
    return Edit(number=added["number"], role=role, base=base, text=text, agent=agent)


def _dumped(notes: Notes) -> str:
    return json.dumps(notes.model_dump(exclude={"view"}))


def _digest(notes: Notes) -> bytes:
    return hashlib.sha256(_dumped(notes).encode()).digest()
