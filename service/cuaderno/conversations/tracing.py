"""From a learning's evidence back to the message of a thread that it came from."""

from collections.abc import Iterable

from langchain_core.messages import BaseMessage

from cuaderno.conversations import entries
from cuaderno.conversations.behind import Claim
from cuaderno.database.pool import Database
from cuaderno.threads import timeline, transcript
from cuaderno.types import Evidence
from cuaderno.upstream.serde import Serde

_ENOUGH = 0.4
"""The share of the evidence's words that a message must have, where nothing else points to it."""


def message_behind(database: Database, serde: Serde, thread_id: str, piece: Evidence) -> str | None:
    """The person's words, else the notebook's write, else the message that has the most of its words."""
    texts = [text[:2_000] for text in (piece.text, *piece.also)]
    claim = Claim(texts, [part for part in (piece.said or "").split(" … ") if part])
    if piece.origin == "said" or piece.said:
        said = (each for each in transcript.read(database, serde, thread_id) if each.type == "human")
        if found := _best(claim, said):
            return found
    noted = database.directly(lambda connection: timeline.message_at(connection, thread_id, piece.text))
    return noted or _best(claim, transcript.read(database, serde, thread_id))


def _best(claim: Claim, messages: Iterable[BaseMessage]) -> str | None:
    """The first of the best, since later ones may only echo it."""
    best, score = None, 0.0
    for message in messages:
        text = entries.bounded(str(message.text))
        if claim.is_quoted_in(text):
            return message.id
        if (share := claim.share_in(text)) > score:
            best, score = message.id, share
    return best if score >= _ENOUGH else None
