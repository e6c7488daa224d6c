"""Ids, and the digests by which learnings are matched without a model. Pure."""

import re
from secrets import token_hex
from uuid import UUID

from cuaderno.core.text import in_form, storable
from cuaderno.language import forms
from cuaderno.notebook import vocabulary
from cuaderno.store.digests import digest
from cuaderno.types import Learning

SHORT_ID = 6
"""How much of an id a model is shown, and the least that names a learning."""

# What a briefing puts around a learning, and a model may copy with it.
_FRAME = re.compile(r"^\[(?:fact|decision|preference|source|episode)\b[^\]]*\] | \(topic: .{1,400}\)$")


def new_id() -> str:
    """Short enough to type, and unique within any scope's lineage. Its start is no number and no word."""
    id = token_hex(8)
    return new_id() if id[:SHORT_ID].isdigit() or id[:SHORT_ID].isalpha() else id


def unframed(text: str) -> str:
    return _FRAME.sub("", text)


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
    """The same for exact repeats. Episodes have none."""
    if learning.kind == "episode":
        return None
    # The text "5 s" means one thing under the subject "timeout" and another under "backoff".
    said = _subject(learning) if is_verdict(learning) else forms.exact(statement(learning))
    return digest("\n".join((learning.kind, learning.verdict or "", said)))


def about(learning: Learning) -> UUID | None:
    """The same for learnings that replace each other where they share a topic."""
    if learning.kind == "episode" or not learning.subject:
        return None
    return digest(f"{learning.kind}\n{_subject(learning)}")


def other_subjects(one: Learning, other: Learning) -> bool:
    return bool(one.subject and other.subject and _subject(one) != _subject(other))


def is_repeat(new: Learning, known: Learning) -> bool:
    """Whether it repeats one of the other's wordings exactly, so that no model is needed."""
    if new.kind == "episode" or (new.kind, new.verdict) != (known.kind, known.verdict):
        return False
    if not other_subjects(new, known) and forms.exact(new.text) in map(forms.exact, known.texts):
        return True
    return wording(new) == wording(known)


def _subject(learning: Learning) -> str:
    return (forms.source if learning.kind == "source" else forms.subject)(learning.subject or "")


# A forgotten text leaves only its fingerprints, so they can never be computed again. The three functions
# below therefore follow no word rule, and what they return for a text must never change.


def fingerprint(text: str) -> UUID:
    """The same for texts that differ only in letter case, width, spacing or a final stop."""
    return digest(_loosely(storable(text)))


def fingerprints(learning: Learning) -> set[UUID]:
    """One for each text that led to it, alone and as a model is shown it, and for the whole."""
    found = {fingerprint(each) for text in learning.texts for each in (text, statement(learning, text))}
    if learning.kind == "episode":
        return found
    text, subject = "" if is_verdict(learning) else _loosely(learning.text), _loosely(learning.subject or "")
    whole = "\n".join((learning.kind, learning.verdict or "", "" if subject in text else subject, text))
    return {*found, digest(whole), *filter(None, [wording(learning)])}


def _loosely(text: str) -> str:
    return " ".join(in_form("NFKC", text).casefold().split()).rstrip(".。 ")
