"""The ids of learnings, and the digests by which learnings are matched without a model. No I/O."""

import re
from secrets import token_hex
from uuid import UUID

from cuaderno.core.caching import cached_if_short
from cuaderno.core.text import in_form, storable
from cuaderno.language import forms
from cuaderno.notebook import vocabulary
from cuaderno.store.digests import digest
from cuaderno.types import Learning, LeftOut

SHORT_ID = 6
"""How much of an id a model is shown, and the least that names a learning."""

# What a briefing puts around a learning, and a model may copy with it.
_FRAME = re.compile(r"^\[(?:fact|decision|preference|source|episode)\b[^\]]*\] | \(topic: .{1,400}\)$")


def new_id() -> str:
    """An id short enough to type, and unique in a scope's lineage. Its start is no number and no word."""
    id = token_hex(8)
    return new_id() if id[:SHORT_ID].isdigit() or id[:SHORT_ID].isalpha() else id


def unframed(text: str) -> str:
    """A text without the label and topic that a briefing put around it, if a model copied those too."""
    return _FRAME.sub("", text)


def statement(learning: Learning, text: str | None = None) -> str:
    """A learning's text, or another wording of it, with its subject and verdict in front if missing."""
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
    """Whether it is a named source with a verdict. Tasks that give it agree, whatever their reasons."""
    return learning.kind == "source" and bool(learning.subject and learning.verdict)


def wording(learning: Learning) -> UUID | None:
    """A digest that exact repeats share. Episodes have none."""
    if learning.kind == "episode":
        return None
    if is_verdict(learning):
        return _digest(learning.kind, learning.verdict or "", _subject(learning))
    # The text "5 s" means one thing under the subject "timeout" and another under "backoff".
    return _digest(learning.kind, learning.verdict or "", forms.exact(statement(learning)))


def about(learning: Learning) -> UUID | None:
    """A digest of its kind and subject. Learnings that share it replace each other on a shared topic."""
    if learning.kind == "episode" or not learning.subject:
        return None
    return _digest(learning.kind, _subject(learning))


def other_subjects(one: Learning, other: Learning) -> bool:
    """Whether both have a subject, and not the same."""
    return bool(one.subject and other.subject and _subject(one) != _subject(other))


def is_repeat(new: Learning, known: Learning) -> bool:
    """Whether `new` repeats one of a known learning's wordings exactly, so that no model is needed."""
    if new.kind == "episode" or (new.kind, new.verdict) != (known.kind, known.verdict):
        return False
    if not other_subjects(new, known) and forms.exact(new.text) in map(forms.exact, known.texts):
        return True
    return wording(new) == wording(known)


def clues(learning: Learning) -> set[UUID | str]:
    """Two learnings share a clue if one `is_repeat` of the other, or if they are `about` the same."""
    if learning.kind == "episode":
        return set()
    return {*filter(None, [wording(learning), about(learning)]), *map(forms.exact, learning.texts)}


def _subject(learning: Learning) -> str:
    return (forms.source if learning.kind == "source" else forms.subject)(learning.subject or "")


_cached_digest = cached_if_short(digest)  # Each step of a consolidation asks for the same keys again.


def _digest(*parts: str) -> UUID:
    return _cached_digest("\n".join(parts))


# A forgotten text leaves only its fingerprints, so they can never be computed again. The functions
# below therefore follow no word rule, and what they return for a text must never change.


def fingerprint(text: str) -> UUID:
    """A digest shared by texts that differ only in letter case, width, spacing or a final stop."""
    return digest(_loosely(storable(text)))


def fingerprints(learning: Learning) -> set[UUID]:
    """One for each wording of a learning, alone and as a model is shown it, and one for the whole."""
    found = set(map(fingerprint, {e for text in learning.texts for e in (text, statement(learning, text))}))
    if learning.kind == "episode":
        return found
    text, subject = "" if is_verdict(learning) else _loosely(learning.text), _loosely(learning.subject or "")
    whole = _digest(learning.kind, learning.verdict or "", "" if subject in text else subject, text)
    return {*found, whole, *filter(None, [wording(learning)])}


def left_out_fingerprints(entry: LeftOut) -> set[UUID]:
    """Those of a text that a report left out, and of the id of the learning that it names."""
    return {fingerprint(unframed(text)) for text in (entry.text, entry.learning) if text}


def _loosely(text: str) -> str:
    return " ".join(in_form("NFKC", text).casefold().split()).rstrip(".。 ")
