"""Earlier conversations as a model reads them: a line for each message. And those lines read back."""

import re
from collections.abc import Iterable, Sequence

from cuaderno.agent.parts import Parts
from cuaderno.agent.texts import Texts, tagged
from cuaderno.conversations.messages import REF
from cuaderno.conversations.search import VisibleMessages
from cuaderno.core.errors import NotFound
from cuaderno.core.labels import Labels
from cuaderno.core.text import tokens
from cuaderno.language.secrets import MASK
from cuaderno.learnings.recall import When
from cuaderno.types import Hit

_LINE = re.compile(rf"^- \[[^\]\n]*, ({REF.pattern})\] (?P<text>.*)$", re.MULTILINE)
_GAP = re.compile(f"[‹…]|{re.escape(MASK)}")
_RECALLED, _EACH_WAY = 8, 3


def line(hit: Hit) -> str:
    """A speaker's name never stands for the role, which a model may go by."""
    name = " ".join(re.sub(r"[\[\],()#@]", " ", hit.speaker or "").split())[:40]
    who = f"{hit.role} ({name})" if name else hit.role
    return f"- [{hit.at:%Y-%m-%d}, {who}, {hit.ref}] {' '.join(hit.text.split())}"


def refs(texts: Iterable[str]) -> set[str]:
    """Of the lines in these texts."""
    return {found[1] for text in texts for found in _LINE.finditer(text)}


def recalled(
    parts: Parts, texts: Texts, labels: Labels, query: str, budget: int, when: When, own: str | None = None
) -> str:
    """The best messages for a query, but for those of the thread `own`."""
    found = parts.conversations.finder.search(
        labels, query, _RECALLED, when, VisibleMessages(own) if own else None
    )
    return _block(texts, _fitting(found, budget))


def around(parts: Parts, texts: Texts, labels: Labels, query: str, budget: int) -> str | None:
    """None unless the query starts with a ref. Any words after it choose the part of a long message."""
    if not (ref := REF.match(query := query.strip())):
        return None
    try:
        found = parts.conversations.finder.around(labels, ref[0], _EACH_WAY, budget // 2, query[ref.end() :])
    except NotFound:
        return texts.nothing
    middle = [each.ref for each in found].index(ref[0])
    nearest = sorted(found, key=lambda each: abs(found.index(each) - middle - 0.1))
    kept = _fitting(nearest, budget)
    return _block(texts, [each for each in found if each in kept]) or texts.nothing


def as_they_stand(parts: Parts, labels: Labels, texts: Sequence[str]) -> list[str]:
    """Without the words of messages that have since been deleted, redacted, hidden or opted out."""
    now = parts.conversations.finder.texts_of(labels, refs(texts))

    def checked(found: re.Match[str]) -> str:
        text = " ".join(now.get(found[1], "").split())
        stands = text and all(piece.strip() in text for piece in _GAP.split(found["text"]))
        return found[0] if stands else f"- [removed, {found[1]}]"

    return [_LINE.sub(checked, text) for text in texts]


def _fitting(hits: Iterable[Hit], budget: int) -> list[Hit]:
    kept = []
    for hit in hits:
        if (cost := tokens(line(hit)) + 1) <= budget:
            budget -= cost
            kept.append(hit)
    return kept


def _block(texts: Texts, hits: Sequence[Hit]) -> str:
    return tagged("conversations", texts.conversations, "\n".join(map(line, hits))) if hits else ""
