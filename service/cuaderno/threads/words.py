"""What people said to a thread, kept apart from messages that merely have the human type."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime

from langchain_core.messages import HumanMessage
from langgraph.types import Command

from cuaderno.core.labels import Role
from cuaderno.core.text import storable
from cuaderno.database.pool import Connection
from cuaderno.threads import calls
from cuaderno.threads.calls import Call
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


def texts(spoken: Iterable[str]) -> list[str]:
    return [storable(text) for text in spoken if text]


def record(connection: Connection, thread_id: str, spoken: Iterable[str], role: Role) -> None:
    calls.make(connection, Call("record_words", thread_id, texts(spoken), role))


def read(connection: Connection, thread_id: str) -> list[tuple[str, datetime]]:
    """What people said, oldest first, each with when it was last said."""
    query = "SELECT text, created_at FROM cuaderno.person_words WHERE thread_id = %s AND confirmed ORDER BY 2"
    return [
        (row["text"], row["created_at"].astimezone(UTC)) for row in connection.execute(query, [thread_id])
    ]


def settling(thread_id: str, role: Role, checkpoint_id: str | None = None) -> Call:
    """Says who sent the inputs so far, and any up to `checkpoint_id` that are still to be saved."""
    return Call("settle_words", thread_id, role, checkpoint_id)
