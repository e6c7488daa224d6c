"""What people said to a thread, kept apart from messages that merely have the human type."""

import hashlib
from collections.abc import Iterable, Mapping

from langchain_core.messages import HumanMessage
from langgraph.types import Command

from cuaderno.core.labels import Role
from cuaderno.core.text import storable
from cuaderno.database.pool import Connection
from cuaderno.threads.transcript import as_messages


def spoken(given: object) -> list[str]:
    """The user's texts in a graph's input."""
    if isinstance(given, Command):
        return [*_strings(given.resume), *spoken(given.update)]
    messages = given.get("messages") if isinstance(given, Mapping) else getattr(given, "messages", None)
    return [str(message.text) for message in as_messages(messages or []) if isinstance(message, HumanMessage)]


def _strings(answer: object) -> list[str]:
    if isinstance(answer, Mapping):
        answer = list(answer.values())
    if isinstance(answer, list | tuple):
        return [text for part in answer for text in _strings(part)]
    return [answer] if isinstance(answer, str) else []


def record(connection: Connection, thread_id: str, texts: Iterable[str], role: Role | None) -> None:
    """With no role, the texts count once `settle` learns that a person sent them."""
    if role == "agent":
        return
    for text in filter(None, map(storable, texts)):
        connection.execute(
            """INSERT INTO cuaderno.person_words (thread_id, digest, text, confirmed) VALUES (%s, %s, %s, %s)
               ON CONFLICT (thread_id, digest) DO UPDATE
               SET confirmed = true, created_at = excluded.created_at WHERE excluded.confirmed""",
            [thread_id, hashlib.sha256(text.encode()).digest()[:16], text, role == "person"],
        )


def settle(connection: Connection, thread_id: str, role: Role, checkpoint_id: str | None = None) -> None:
    """Say who sent the inputs so far, and any up to `checkpoint_id` that are still to be saved."""
    change = "UPDATE cuaderno.person_words SET confirmed = true"
    if role == "agent":
        change = "DELETE FROM cuaderno.person_words"
    connection.execute(f"{change} WHERE thread_id = %s AND NOT confirmed", [thread_id])
    query = "UPDATE cuaderno.threads SET invoked_as = %s, invoked_through = %s WHERE id = %s"
    connection.execute(query, [role, checkpoint_id, thread_id])


def settled_role(connection: Connection, thread_id: str, checkpoint_id: str) -> Role | None:
    query = 'SELECT invoked_as FROM cuaderno.threads WHERE id = %s AND invoked_through >= %s COLLATE "C"'
    found = connection.execute(query, [thread_id, checkpoint_id]).fetchone()
    return found["invoked_as"] if found else None
