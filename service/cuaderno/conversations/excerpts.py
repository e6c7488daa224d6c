"""The part of a message that a hit shows. Pure."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from cuaderno.conversations import encoding
from cuaderno.core import text as texts
from cuaderno.language import analyser
from cuaderno.language.analyser import Word
from cuaderno.store import windows
from cuaderno.store.ranking import Scores
from cuaderno.types import Speaker

_CUT = "…"
_MARKS = 3
"""The tokens of a mark and a space at either end."""
_IDENTIFIER = 10.0
_CHARACTER = 0.2
_MEANING = 0.5
"""What lying in the passage that matched by meaning is worth, as a share of the words that the text has."""


def excerpt(text: str, role: Speaker, words: Sequence[Word], passage: int, tokens: int) -> str:
    """The message if it fits, or else the sentences that best answer, with a mark where it is cut."""
    if texts.tokens(text) <= tokens:
        return text
    matched = encoding.passages(text, role)[passage : passage + 1] if passage >= 0 else []
    text, room = encoding.bounded(text), max(tokens - _MARKS, 2)
    spans, end = [], 0
    for sentence in windows.sentences(text):
        for piece in windows.windows(sentence, room):
            start = text.index(piece, end)
            spans.append((start, end := start + len(piece)))
    if not spans:
        return ""
    starts, ends = np.array(spans).T
    worth = _worth([text[start:end] for start, end in spans], words)
    for part in matched:
        start = text.find(part)
        inside = (starts >= start) & (starts < start + len(part))
        # Each sentence of the passage counts as one more word, the earlier a little more.
        shares = inside / np.sqrt(np.cumsum(inside).clip(1))
        worth.append(_MEANING * shares)

    def reach(first: int) -> int:
        last = first
        while last + 1 < len(spans) and texts.tokens(text[starts[first] : ends[last + 1]]) <= room:
            last += 1
        return last

    table = np.array(worth).reshape(-1, len(spans))
    own = table.sum(axis=0)
    firsts = np.argsort(-own, kind="stable")[:20].tolist()
    first = max(firsts, key=lambda at: table[:, at : reach(at) + 1].max(axis=1).sum() + 0.2 * own[at])
    last = reach(first)
    while first and texts.tokens(text[starts[first - 1] : ends[last]]) <= room:
        first -= 1
    shown = text[spans[first][0] : spans[last][1]]
    return " ".join([_CUT] * (first > 0) + [shown] + [_CUT] * (last < len(spans) - 1))


def _worth(sentences: Sequence[str], words: Sequence[Word]) -> list[Scores]:
    """For each word that the text has, its share of their weight in each sentence that has it."""
    asked = {form: word for word in words for form in word.forms}
    held = [{asked[form] for form in analyser.terms(sentence) if form in asked} for sentence in sentences]
    weights = {
        word: math.log(1 + len(sentences) / count)
        * (_IDENTIFIER if word.is_identifier else _CHARACTER if word.is_character else 1)
        for word, count in sorted(Counter(word for some in held for word in some).items())
    }
    heaviest = sorted(weights, key=lambda word: -weights[word])[:32]
    whole = sum(weights[word] for word in heaviest)
    return [np.array([word in some for some in held]) * (weights[word] / whole) for word in heaviest]
