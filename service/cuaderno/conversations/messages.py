"""What of a stored message belongs to the conversation. Pure."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any, NamedTuple

from cuaderno.conversations import encoding
from cuaderno.core.errors import UnreadableState
from cuaderno.core.text import storable
from cuaderno.language import secrets
from cuaderno.types import Hit, Speaker
from cuaderno.upstream.serde import Serde

VERSION = 2
"""Raise it with any change to which messages count, or to what is masked. The index is then built again."""


_KNOWN_SECRETS = 50
_ROLES: dict[object, Speaker] = {
    **dict.fromkeys(("human", "HumanMessageChunk", "user"), "user"),
    **dict.fromkeys(("ai", "AIMessageChunk", "assistant"), "assistant"),
}


class Utterance(NamedTuple):
    """A person's or an assistant's message, as a search may show it."""

    thread_id: str
    thread: str
    """The thread's name."""
    position: int
    message_id: str
    at: datetime
    role: Speaker
    speaker: str | None
    text: str
    """With its secrets masked."""
    secrets: Sequence[tuple[int, int]]
    """Where each starts and ends in the stored text."""

    @property
    def ref(self) -> str:
        return f"@{thread_ref(self.thread_id)}.{self.position}"

    def hit(self, text: str, score: float = 0.0, signals: dict[str, float] | None = None) -> Hit:
        about = self.thread, self.message_id, self.role, self.at
        return Hit(*about, text, score, self.speaker, self.ref, signals or {})


def thread_ref(thread_id: str) -> str:
    return sha256(thread_id.encode()).hexdigest()[:8]


def said(serde: Serde, row: dict[str, Any]) -> Utterance | None:
    """One message. None for a tool's result, a system message, a summary, or one with no readable text.

    The row of an indexed message has its `secrets`, which saves looking for them.
    """
    return next(in_turn(serde, [row]), None)


def in_turn(serde: Serde, rows: Iterable[dict[str, Any]]) -> Iterator[Utterance]:
    """A thread's messages in order. A secret is masked where a later one repeats it, or gives it if asked."""
    known, question = list[str](), ""
    for row in rows:
        if not (plain := _unmasked(serde, row)):
            continue
        if "secrets" in row:
            spans = list(zip((row["secrets"] or [])[::2], (row["secrets"] or [])[1::2], strict=True))
        else:
            spans = secrets.spans(plain.text, known, question if plain.role == "user" else "")
        known = [*dict.fromkeys([*(plain.text[start:end] for start, end in spans), *known])][:_KNOWN_SECRETS]
        question = plain.text if plain.role == "assistant" else ""
        yield plain._replace(text=secrets.masked(plain.text, spans), secrets=spans) if spans else plain


def _unmasked(serde: Serde, row: dict[str, Any]) -> Utterance | None:
    try:
        message = serde.unpack(row["body"]) if row["body"] else None
    except UnreadableState:
        return None
    role = _ROLES.get(getattr(message, "role", None) or getattr(message, "type", None))
    if message is None or role is None or message.additional_kwargs.get("lc_source") == "summarization":
        return None
    text = storable(
        encoding.bounded(message.content if isinstance(message.content, str) else str(message.text))
    )
    if not text.strip():
        return None
    speaker = storable(message.name)[:200] if message.name else None
    where = row["thread_id"], row["name"], row["position"], row["message_id"], row["at"].astimezone(UTC)
    return Utterance(*where, role, speaker, text, ())
