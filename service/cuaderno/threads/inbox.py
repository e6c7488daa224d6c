"""Writes to a notebook from outside its run, and the notebook as it stands with them."""

from collections.abc import Callable

from cuaderno.database.pool import Connection, Database
from cuaderno.notebook import channel
from cuaderno.notebook.channel import Edit, Notes
from cuaderno.threads import rows, timeline
from cuaderno.threads.address import Address
from cuaderno.threads.head import Head
from cuaderno.threads.serde import Serde


def edits(connection: Connection, thread_id: str, after: int = 0) -> list[Edit]:
    query = """SELECT number, role, base, text FROM cuaderno.inbox
               WHERE thread_id = %s AND number > %s ORDER BY number"""
    return [Edit(**row) for row in connection.execute(query, [thread_id, after])]


def notes(connection: Connection, serde: Serde, thread_id: str) -> Notes:
    """The latest checkpoint's notebook, with the open step's writes and the edits that it hasn't seen."""
    return notes_at(connection, serde, thread_id, Head.read(connection, thread_id))


def notes_at(connection: Connection, serde: Serde, thread_id: str, head: Head | None) -> Notes:
    saved = head.notes(serde) if head else channel.EMPTY
    return channel.with_edits(saved, edits(connection, thread_id, saved.cursor))


def note_saved(connection: Connection, thread_id: str, value: object) -> None:
    """Enter on the timeline what a checkpoint did to the notebook."""
    saved = channel.load(value)
    text = channel.with_edits(saved, edits(connection, thread_id, saved.cursor)).text
    compactions = saved.view.get("compactions")
    timeline.note(connection, thread_id, "agent", text, compactions if isinstance(compactions, int) else 0)


def post(database: Database, serde: Serde, address: Address, edit: Callable[[str], tuple[str, str]]) -> None:
    """Queue an edit. Given the current notebook, `edit` returns the edit's base and its result."""

    def insert(connection: Connection, row: rows.Row | None) -> None:
        rows.claim(connection, row, address)
        base, text = edit(notes(connection, serde, address.id).text)
        if base != text:
            connection.execute(
                """INSERT INTO cuaderno.inbox (thread_id, number, role, base, text)
                   SELECT %(id)s, coalesce(max(number), 0) + 1, %(role)s, %(base)s, %(text)s
                   FROM cuaderno.inbox WHERE thread_id = %(id)s""",
                {"id": address.id, "role": address.actor.role, "base": base, "text": text},
            )
            timeline.note(
                connection, address.id, address.actor.role, notes(connection, serde, address.id).text
            )
            rows.touch(connection, address.id, reopen=True)

    rows.locked(database, address.id, insert, "inbox")
