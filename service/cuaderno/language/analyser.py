"""Text to search terms: English and Spanish stems, Chinese characters and pairs, identifiers whole."""

import math
import operator
import os
import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import Stemmer

from cuaderno.core.text import in_form
from cuaderno.language import lexicon

VERSION = 1
"""Raise it with any change to what `words` returns. Stored terms are then rebuilt."""

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
_LETTERS = rf"[^\W_{_UNSPACED}]+"
_TOKEN = re.compile(rf"([{_UNSPACED}]+)|{_LETTERS}(?:[-_./\\:@#]{{1,3}}{_LETTERS})*")
_PART = re.compile(_LETTERS)
_SEPARATOR = re.compile(r"[/\\:@#]+")
_ACCENT = re.compile("[\u0300-\u036f]")
_CLITIC = re.compile(r"(?<=\w)['’](?:s|t|d|m|re|ve|ll)\b")
_IDENTIFIER = re.compile(
    r"""
      [^\W\d][-./:#]\d | \d[-./:][^\W\d]+\d   # zx-4471, 3f-a9
    | [^\W\d].*\d.*\d.*\d | \d{5}            # e1042, a commit's hash, 1048576; but not k8s or 2021
    | \d[-./:].*[-./:]                        # 10.0.3.17
    | _ | :: | @                              # retry_policy, std::vector, ana@example.com
    | [^\W\d]{2}\.[^\W\d] | [/\\].*[/\\]      # main.py, src/pay/main
    """,
    re.VERBOSE,
)
_LONGEST_STEMMED = 40
_STRETCH = re.compile(r".{1,10000}\S{0,1000}", re.DOTALL)
_MOST_FOLDED = 4_000_000
"""One character can unfold into eighteen."""

QUERY_WORDS = 50_000
"""How many distinct words of a query count: so many of unspaced scripts, and so many of the others."""
ITEM_PAIRS = 100_000
"""How many distinct pairs of characters of one text are indexed. Its single characters all are."""

_SKIPPED = lexicon.listed("GRAMMAR")

_stemmers = Stemmer.Stemmer("english", 0), Stemmer.Stemmer("spanish", 0)
_stemming = threading.Lock()
if hasattr(os, "register_at_fork"):  # Or a child could inherit it held, by a thread that it doesn't have.
    os.register_at_fork(
        before=_stemming.acquire, after_in_parent=_stemming.release, after_in_child=_stemming.release
    )


class Word(NamedTuple):
    """A word of a text, as a search sees it."""

    forms: tuple[str, ...]
    """Its terms. A short text doesn't tell its language, so a word is stemmed in both."""
    is_identifier: bool = False
    is_character: bool = False
    """One Chinese character, which may be a word but is more often part of one."""


def terms(text: str) -> list[str]:
    """The search terms of a text, in order and with repeats."""
    return [form for word in words(text) for form in word.forms]


def words(text: str) -> list[Word]:
    """A text's words, less those of grammar. Two words match when they share a form."""
    found: list[Word] = []
    for token in _TOKEN.finditer(_CLITIC.sub("", folded(text))):
        found += _unspaced(token[0]) if token[1] else _spaced(token[0])
    return found


def counted(text: str) -> tuple[Counter[str], int]:
    """How often each term occurs, and the number of words. Past `ITEM_PAIRS`, no new pair is counted."""
    counts, pairs, tokens, length = Counter[str](), Counter[str](), Counter[str](), 0
    for token in _TOKEN.finditer(_CLITIC.sub("", folded(text))):
        if not (run := token[1]):
            tokens[token[0]] += 1
            continue
        counts.update(run)
        for start in range(0, len(run), 1_000):
            some = [*map(operator.add, run[start : start + 1_000], run[start + 1 : start + 1_001])]
            length += len(some) - sum(map(_SKIPPED.__contains__, some))
            pairs.update(some if len(pairs) < ITEM_PAIRS else filter(pairs.__contains__, some))
    for skipped in _SKIPPED.intersection([*counts, *pairs]):
        del counts[skipped], pairs[skipped]
    length += counts.total()
    for spaced, times in tokens.items():
        for word in _spaced(spaced):
            length += times
            for form in word.forms:
                counts[form] += times
    counts.update(pairs)
    return counts, length


def of_query(query: str) -> list[Word]:
    """A query's distinct words. Past `QUERY_WORDS`, only those at its end count, where a question may be."""
    spaced, unspaced, read = set[Word](), set[Word](), 0
    found: dict[Word, None] = {}

    def take(stretch: str, most: float) -> int:
        text = _CLITIC.sub("", folded(stretch))
        for token, run in dict.fromkeys(token.group(0, 1) for token in _TOKEN.finditer(text)):
            if len(kind := unspaced if run else spaced) < most:
                new = dict.fromkeys(_unspaced(run) if run else _spaced(token))
                kind.update(new)
                found.update(new)
        return len(text)

    for stretch in _STRETCH.finditer(query):
        if (read := read + take(stretch[0], QUERY_WORDS)) > _MOST_FOLDED:
            break
    if read > _MOST_FOLDED or max(len(spaced), len(unspaced)) >= QUERY_WORDS:
        take(query[-2_000:], math.inf)
    return list(found)


def folded(text: str) -> str:
    """The text without letter case, accents or width."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _ACCENT.sub("", in_form("NFKD", text).casefold()))


def having_all(query: str) -> Callable[[str], bool]:
    """A test of whether a text has all the query's words, whatever their accents and case."""
    wanted = set(folded(query).split())
    return lambda text: all(map(folded(text).__contains__, wanted))


def are_pleasantries(words: Iterable[Word]) -> bool:
    """Whether they are all like "hello", "yes" and "thanks", which name nothing that could be looked up."""
    return all(
        not _PLEASANTRIES.isdisjoint(word.forms)
        or (not word.forms[0].isascii() and _PLEASANTRIES.issuperset(word.forms[0]))
        for word in words
    )


def _unspaced(run: str) -> Iterator[Word]:
    """The characters and the pairs of characters in a run of Chinese or Japanese."""
    pairs = (run[start : start + 2] for start in range(len(run) - 1))
    return (Word((piece,), is_character=len(piece) == 1) for piece in (*run, *pairs) if piece not in _SKIPPED)


def _spaced(token: str) -> Iterable[Word]:
    """The words in one token of a script that has spaces."""
    if not token.isalpha() or len(token) > _LONGEST_STEMMED:
        return _compound(token)
    return () if token in _SKIPPED else (_stemmed(token),)  # Most are plain, and need no taking apart.


def _compound(token: str) -> Iterator[Word]:
    """A compound's words: itself, its segments (`main.py` in a path) and its parts."""
    parts = _PART.findall(token)
    if len(parts) > 1:
        for compound in dict.fromkeys((token, *_SEPARATOR.split(token))):
            if compound and not compound.isalnum():
                yield Word((compound,), _is_identifier(compound))
    for part in parts:
        if not part.isalpha() or len(part) > _LONGEST_STEMMED:
            yield Word((part,), len(parts) == 1 and _is_identifier(part))
        elif part not in _SKIPPED:
            yield _stemmed(part)


def _is_identifier(token: str) -> bool:
    return bool(_IDENTIFIER.search(token[:80]))


@lru_cache(maxsize=50_000)
def _stemmed(word: str) -> Word:
    with _stemming:
        return Word(tuple(dict.fromkeys(stemmer.stemWord(word) for stemmer in _stemmers)))


_PLEASANTRIES = frozenset(
    form for word in lexicon.listed("PLEASANTRIES") for form in (terms(word) if word.isascii() else word)
)
