"""The SQL of `cuaderno.timeline`: what happened between a thread's messages.

That is writes to the notebook, compactions, answers, and how its runs fared. Writers hold the thread's lock.
A hook reads notebooks here and can't wait for Pydantic, so what needs that imports it when it is called.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from cuaderno.core.labels import Labels, Role, path
from cuaderno.database.pool import Connection
from cuaderno.threads import functions
from cuaderno.threads.functions import SqlCall
from cuaderno.types import Event, EventKind

_TEXT_CHARS, _VALUE_CHARS = 500, 10_000


def add(
    connection: Connection, thread_id: str, kind: EventKind, role: Role | None = None, text: str | None = None
) -> None:
    """Enter an event after the transcript's last message."""
    functions.call(connection, SqlCall("add_event", thread_id, kind, role, text))


def note(thread_id: str, role: Role, text: str, compactions: int = 0) -> SqlCall:
    """Enter the notebook's text and its count of compactions, where they are news."""
    return SqlCall("note_notebook", thread_id, role, text, compactions)


def answered(connection: Connection, thread_id: str, role: Role, question: object, answer: object) -> None:
    detail = {"question": _in_brief(question), "answer": _in_brief(answer)}
    add(connection, thread_id, "answer", role, json.dumps(detail))


def failed(connection: Connection, thread_id: str, error: str) -> None:
    """Enter a failure, unless it is the latest event: a run and its worker both report it."""
    known = connection.execute(
        """SELECT kind, text, after_message = (
               SELECT message_id FROM cuaderno.transcript WHERE thread_id = t.thread_id
               ORDER BY position DESC LIMIT 1) IS NOT false AS is_here
           FROM cuaderno.timeline t WHERE thread_id = %s ORDER BY number DESC LIMIT 1""",
        [thread_id],
    ).fetchone()
    if known != {"kind": "failure", "text": error, "is_here": True}:
        add(connection, thread_id, "failure", None, error)


def message_at(connection: Connection, thread_id: str, text: str) -> str | None:
    """The last message before the write that first put this text in the notebook."""
    found = connection.execute(
        """SELECT after_message FROM cuaderno.timeline
           WHERE thread_id = %s AND kind = 'notebook' AND strpos(text, %s) > 0 ORDER BY number LIMIT 1""",
        [thread_id, text],
    ).fetchone()
    return found["after_message"] if found else None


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
    from cuaderno.notebook.edits import diff

    found = connection.execute(
        """SELECT number, kind, after_message, role, created_at AS at, text, (
               SELECT text FROM cuaderno.timeline WHERE thread_id = t.thread_id AND kind = 'notebook'
               AND number < t.number ORDER BY number DESC LIMIT 1) AS before
           FROM cuaderno.timeline AS t WHERE thread_id = %s AND number > %s ORDER BY number LIMIT %s""",
        [thread_id, after, limit],
    )
    events = []
    for row in found:
        before, text = row.pop("before") or "", row.pop("text") or ""
        lines = diff(before, text) if row["kind"] == "notebook" else []
        detail = text if row["kind"] == "failure" else None
        with suppress(ValueError):  # An import takes any text.
            detail = json.loads(text) if row["kind"] == "answer" else detail
        events.append(Event(**row, diff=lines, detail=detail))
    return events


def latest_notebook(connection: Connection, scope: Labels, name: str) -> str:
    """The notebook of the thread of that name, read without LangGraph's serialiser."""
    query = """SELECT text FROM cuaderno.timeline WHERE kind = 'notebook'
               AND thread_id = (SELECT id FROM cuaderno.threads WHERE scope = %s AND name = %s)
               ORDER BY number DESC LIMIT 1"""
    return "".join(row["text"] for row in connection.execute(query, [path(scope), name]))


@dataclass(frozen=True)
class OpenThread:
    name: str
    at: datetime
    notes: str


def open_threads(connection: Connection, scope: Labels, prefix: str) -> list[OpenThread]:
    """The latest unfinished threads of the last 30 days that have a notebook, and names with this prefix."""
    found = connection.execute(
        """SELECT name, updated_at AS at, latest.text AS notes FROM cuaderno.threads, LATERAL (
               SELECT text FROM cuaderno.timeline WHERE thread_id = threads.id AND kind = 'notebook'
               ORDER BY number DESC LIMIT 1) latest
           WHERE scope = %s AND starts_with(name, %s) AND finished_at IS NULL
             AND updated_at > now() - interval '30 days'
           ORDER BY updated_at DESC LIMIT 50""",
        [path(scope), prefix],
    )
    return [OpenThread(**row) for row in found]


def _in_brief(value: object) -> object:
    """Any value as JSON's types, with long texts cut."""
    from pydantic_core import to_jsonable_python

    def cut(part: object) -> object:
        if isinstance(part, dict):
            return {key: cut(each) for key, each in part.items()}
        if isinstance(part, list):
            return list(map(cut, part))
        return f"{part[:_TEXT_CHARS]}…" if isinstance(part, str) and len(part) > _TEXT_CHARS else part

    try:
        brief = cut(to_jsonable_python(value, fallback=repr, bytes_mode="base64", inf_nan_mode="strings"))
        text = json.dumps(brief, ensure_ascii=False).encode().decode()
    except Exception:  # noqa: BLE001 - whatever the value is, such as half a surrogate pair, the run goes on.
        return cut(ascii(value))
    return brief if len(text) <= _VALUE_CHARS else cut(text)
