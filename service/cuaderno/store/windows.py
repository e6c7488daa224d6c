"""Cut long texts into windows that an embedder reads whole."""

import math
import re
from collections.abc import Iterator, Sequence

from cuaderno.core.text import tokens

WINDOW_TOKENS = 100
ITEM_WINDOWS = 512
QUERY_WINDOWS = 32

_SENTENCE_END = re.compile(r"(?<=[.!?;]\s)|(?<=[。！？；\n])")
_NUMBER = re.compile(r"[0-9][0-9a-f]*")


def of_item(texts: Sequence[str]) -> list[str]:
    """What is embedded for an item."""
    return _at_most(texts, ITEM_WINDOWS)


def of_query(query: str) -> list[str]:
    """What is embedded for a query."""
    return _at_most([query], QUERY_WINDOWS)


def sentences(text: str) -> list[str]:
    """The text's sentences. One that is longer than a window comes in pieces."""
    return [piece.strip() for piece in _pieces(text, WINDOW_TOKENS) if piece.strip()]


def windows(text: str, size: int = WINDOW_TOKENS) -> list[str]:
    """Whole sentences, in windows of at most `size` tokens. A text that fits is left as it is."""
    if tokens(text) <= size:
        return [text] if text.strip() else []
    found: list[list[str]] = [[]]
    used = 0
    for piece in _pieces(text, size):
        if used + (more := tokens(piece)) > size:
            found.append([])
            used = 0
        found[-1].append(piece)
        used += more
    return [window for pieces in found if (window := "".join(pieces).strip())]


def spread(texts: Sequence[str], most: int) -> list[str]:
    """All the texts, or `most` of them at even steps from the first to the last."""
    if len(texts) <= most:
        return list(texts)
    return [texts[round(step * (len(texts) - 1) / (most - 1))] for step in range(most)]


def _at_most(texts: Sequence[str], most: int) -> list[str]:
    found = list(dict.fromkeys(window for text in texts for window in windows(text)))
    if len(found) <= most:
        return found
    # Much of a log is the same few lines with other numbers. One of each leaves room for the rest.
    distinct = {_NUMBER.sub("0", sentence): sentence for text in texts for sentence in sentences(text)}
    return spread(windows("\n".join(distinct.values())), most)


def _pieces(text: str, size: int) -> Iterator[str]:
    for sentence in _SENTENCE_END.split(text):
        if 2 * len(sentence) <= size:  # No character is two tokens.
            yield sentence
        else:
            yield from _halved(sentence, size)


def _halved(text: str, size: int) -> Iterator[str]:
    if tokens(text) <= size:
        yield text
        return
    middle = math.ceil(len(text) / 2)
    cut = text.rfind(" ", middle // 2, middle) + 1 or middle
    yield from _halved(text[:cut], size)
    yield from _halved(text[cut:], size)
