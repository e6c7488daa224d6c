"""What people said to a thread, kept apart from messages that merely have the human type."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime

from langchain_core.messages import HumanMessage
from langgraph.types import Command

from cuaderno.core.labels import Role
from cuaderno.core.text import storable
from cuaderno.database.pool import Connection
from cuaderno.threads import functions
from cuaderno.threads.transcript import as_messages

_WORD = re.compile(r"[^\s\u3000-\u9fff\uff00-\uffef]+|\S")
_GAPS = re.compile(r"…(?:\s*+…)+")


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
    functions.make(connection, functions.record_words(thread_id, texts(spoken), role))


def record_past(connection: Connection, thread_id: str, spoken: Iterable[str], at: datetime) -> None:
    """As a person's, a microsecond apart, so that they keep their order, within a call and across calls."""
    said = list(dict.fromkeys(reversed(texts(spoken))))[::-1]
    connection.execute(
        """INSERT INTO cuaderno.person_words (thread_id, digest, text, confirmed, created_at)
           SELECT %(thread)s, digest, text, true, interval '1 microsecond' * n + (
               SELECT coalesce(max(created_at), %(at)s) FROM cuaderno.person_words
               WHERE thread_id = %(thread)s AND created_at BETWEEN %(at)s AND %(at)s + interval '1 s')
           FROM unnest(%(digests)s::bytea[], %(texts)s::text[]) WITH ORDINALITY AS given (digest, text, n)
           ON CONFLICT (thread_id, digest) DO UPDATE
           SET confirmed = true, created_at = greatest(person_words.created_at, excluded.created_at)""",
        {"thread": thread_id, "at": at, "digests": list(map(_digest, said)), "texts": said},
    )


def follow(connection: Connection, thread_id: str, rewritten: Iterable[tuple[str, str]]) -> None:
    """What a message has lost, as by redaction, goes here too. What it has gained is no person's."""
    for old, new in rewritten:
        kept = set(_WORD.findall(new))
        left = _WORD.sub(lambda word: word[0] if word[0] in kept else "…", old)  # noqa: B023 - used at once.
        left = storable(_GAPS.sub("…", left))
        connection.execute(
            """WITH old AS (
                   DELETE FROM cuaderno.person_words WHERE thread_id = %s AND digest = %s RETURNING *)
               INSERT INTO cuaderno.person_words (thread_id, digest, text, confirmed, created_at)
               SELECT thread_id, %s, %s, confirmed, created_at FROM old ON CONFLICT DO NOTHING""",
            [thread_id, _digest(old), _digest(left), left],
        )


def include(connection: Connection, thread_id: str, spoken: Iterable[str]) -> bool:
    """Whether a person said one of these."""
    query = "SELECT FROM cuaderno.person_words WHERE thread_id = %s AND digest = ANY(%s::bytea[])"
    return connection.execute(query, [thread_id, list(map(_digest, spoken))]).rowcount > 0


def when(connection: Connection, thread_id: str, text: str) -> datetime | None:
    """When a person last said this, if one did."""
    query = "SELECT created_at FROM cuaderno.person_words WHERE thread_id = %s AND digest = %s AND confirmed"
    row = connection.execute(query, [thread_id, _digest(text)]).fetchone()
    return row["created_at"].astimezone(UTC) if row else None


def _digest(text: str) -> bytes:
    """As `cuaderno.record_words` has it."""
    return hashlib.sha256(storable(text).encode()).digest()[:16]


def read(connection: Connection, thread_id: str) -> list[tuple[str, datetime]]:
    """What people said, oldest first, each with when it was last said."""
    query = "SELECT text, created_at FROM cuaderno.person_words WHERE thread_id = %s AND confirmed ORDER BY 2"
    return [
        (row["text"], row["created_at"].astimezone(UTC)) for row in connection.execute(query, [thread_id])
    ]
