"""Digests by which learnings are matched without a model. Pure."""

import re
from secrets import token_hex
from uuid import UUID

from cuaderno.core.text import normalised, storable
from cuaderno.learnings.learning import Learning
from cuaderno.notebook import vocabulary
from cuaderno.store.digests import digest

# What a briefing puts around a learning, and a model may copy with it.
_FRAME = re.compile(r"^\[(?:fact|decision|preference|source|episode)\b[^\]]*\] | \(topic: .{1,400}\)$")


def new_id() -> str:
    """Short enough to type, and unique within any scope's lineage."""
    return token_hex(8)


def unframed(text: str) -> str:
    return _FRAME.sub("", text)


def mark(text: str) -> UUID:
    """The same for texts that differ only in letter case, width, spacing or a final stop."""
    return digest(normalised(storable(text)))


def statement(learning: Learning, text: str | None = None) -> str:
    """The text, with the verdict and the subject in front if it doesn't name them."""
    text = learning.text if text is None else text
    if is_verdict(learning):
        # In one form, whatever the notebook's language.
        head, _, reason = text.partition(" — ")
        reason = reason if vocabulary.verdict(head.rpartition(": ")[2]) else text
        return f"{learning.subject}: {learning.verdict}" + (f" — {reason}" if reason else "")
    if learning.verdict and learning.verdict not in text:
        text = f"{learning.verdict} — {text}"
    if learning.subject and learning.subject.casefold() not in text.casefold():
        text = f"{learning.subject}: {text}"
    return text


def is_verdict(learning: Learning) -> bool:
    """A named source with a verdict. Tasks that give it agree, whatever their reasons."""
    return learning.kind == "source" and bool(learning.subject and learning.verdict)


def wording(learning: Learning) -> UUID | None:
    """Unique among a scope's learnings that aren't replaced. Episodes have none."""
    if learning.kind == "episode":
        return None
    text, subject = normalised(learning.text), normalised(learning.subject or "")
    if is_verdict(learning):
        text = ""
    # The text "5 s" means one thing under the subject "timeout" and another under "backoff".
    return digest(
        "\n".join((learning.kind, learning.verdict or "", "" if subject in text else subject, text))
    )


def about(learning: Learning) -> UUID | None:
    """The same for learnings that replace each other where they share a topic."""
    if learning.kind == "episode" or not learning.subject:
        return None
    return digest(f"{learning.kind}\n{normalised(learning.subject)}")


def marks(learning: Learning) -> set[UUID]:
    """Its wording, and a mark for each text that led to it, alone and as a model is shown it."""
    texts = {each for text in learning.texts for each in (text, statement(learning, text))}
    return {*map(mark, texts), *filter(None, [wording(learning)])}
