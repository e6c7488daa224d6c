"""Scores from cosines and word counts. Pure; docs/ranking.md explains each signal."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from cuaderno.core.caching import cached_property
from cuaderno.language.analyser import Word

Ids: TypeAlias = NDArray[np.int64]
Scores: TypeAlias = NDArray[np.float64]
Records: TypeAlias = NDArray[np.void]
Signals: TypeAlias = dict[str, Scores]
"""Each signal's share of each item's score, which is their sum."""
_Cosines = TypeVar("_Cosines", float, Scores)

POSTING = np.dtype([("item", ">i8"), ("count", ">i4"), ("length", ">i4")])
MANY_WORDS = 200
"""Of a query with so many, the words that no text has are sifted out before any is looked up."""

_SATURATION = 0.6
_LENGTH_PENALTY = 0.75
_WORDS = 0.8
_CHARACTER = 0.2
_IDENTIFIERS = 2.0
_LONG_QUERY = 24
_LEAST_SPREAD = 0.2
_SHARED_WORD = 0.06


class Postings(NamedTuple):
    """The matches that have a word: their places, how often they have it, and their lengths."""

    places: Ids
    counts: NDArray[np.int32]
    lengths: NDArray[np.int32]
    holders: int
    """How many items have the word, those that a filter left out included."""


_NOWHERE = Postings(np.zeros(0, np.int64), np.zeros(0, np.int32), np.zeros(0, np.int32), 0)


@dataclass(frozen=True)
class Corpus:
    """What BM25 needs to know of the texts searched, and of no others."""

    size: int
    mean_length: float
    postings: Mapping[tuple[str, ...], Postings]
    """By the forms of each of the query's words. One that no text has may be missing."""


@dataclass(frozen=True)
class Matches:
    """How each item matches a query. The arrays run in step, by rising id."""

    ids: Ids
    cosines: Scores
    words: Scores
    """BM25 as a share of the query's weight."""
    identifiers: Scores
    """The share of the query's identifiers that the item has. One that many items have counts for less."""
    shared: Ids
    """How many of the query's words the item has."""
    occurrences: Sequence[tuple[float, Ids]]
    """For the heaviest words that occur: each one's share of the query's weight, and its items' places."""

    @cached_property
    def spread(self) -> float:
        """The unit of every bonus. Models differ tenfold in how far apart their cosines lie."""
        return max(float(np.ptp(self.cosines)) if len(self.ids) else 0.0, _LEAST_SPREAD)

    def related(self, baseline: float, floor: float) -> NDArray[np.bool]:
        """The relevance floor: close in meaning, a little less so with words in common, or an identifier."""
        close = closeness(self.cosines, baseline) + _SHARED_WORD * self.shared.clip(max=2)
        related: NDArray[np.bool] = (close >= floor) | (self.identifiers > 0)
        return related

    def signals(self) -> Signals:
        """The plain ranking: meaning, with bonuses for words and identifiers."""
        return {
            "meaning": self.cosines,
            "words": self.spread * _WORDS * self.words,
            "identifiers": self.spread * _IDENTIFIERS * self.identifiers,
        }


def match(query: Sequence[Word], corpus: Corpus, ids: Ids, cosines: Scores) -> Matches:
    """Weigh the query's words for the items `ids`."""
    bm25, exact, shared = np.zeros(len(ids)), np.zeros(len(ids)), np.zeros(len(ids), np.int64)
    weights, occurrences, identifiers = [], [], 0
    for word in distinct(query):
        places, counts, lengths, holders = corpus.postings.get(word.forms, _NOWHERE)
        # A word that no item has still counts in the total. Otherwise the one chance match of a
        # question in another language would get the whole weight.
        weight = _rarity(holders, corpus) * (_CHARACTER if word.is_character else 1)
        weights.append(weight)
        if not holders or not len(ids):
            continue
        damping = lengths * (_SATURATION * _LENGTH_PENALTY / max(corpus.mean_length, 1))
        damping += _SATURATION * (1 - _LENGTH_PENALTY)
        damping += counts
        np.add.at(bm25, places, weight * (_SATURATION + 1) * counts / damping)
        if not word.is_character:
            np.add.at(shared, places, 1)
        occurrences.append((weight, places))
        if word.is_identifier:
            exact[places] += weight / _rarity(1, corpus)
            identifiers += 1
    # No item can match much of a pasted log, so a long query weighs as much as its heaviest words.
    total = sum(sorted(weights)[-_LONG_QUERY:])
    if len(weights) > _LONG_QUERY:
        total = max(total, bm25.max(initial=0))
    heaviest = sorted(occurrences, key=lambda each: -each[0])[:_LONG_QUERY]
    shares = [(weight / total, places) for weight, places in heaviest]
    return Matches(ids, cosines, bm25 / (total or 1), exact / (identifiers or 1), shared, shares)


def total(signals: Signals) -> Scores:
    """Each item's score."""
    return reduce(np.add, signals.values())


def best(scores: NDArray[np.floating], count: int) -> Ids:
    """The places of the highest scores, best first. Of equals the later comes first, on every page alike."""
    # The best of a sample are a bar that all the best reach, and few others.
    sample = scores[:: max(math.isqrt(len(scores) // (4 * count or 1)), 1)]
    least = np.partition(sample, -count)[-count] if 0 < count < len(sample) else -np.inf
    places = (scores >= least).nonzero()[0][::-1]
    return places[(-scores[places]).argsort(kind="stable")[:count]]


def closeness(cosines: _Cosines, baseline: float) -> _Cosines:
    """Cosines on a scale that holds across models: 0 for unrelated texts, 1 for the same text."""
    return (cosines - baseline) / max(1 - baseline, 0.01)


def cosine_at(closeness: float, baseline: float) -> float:
    """The cosine that has this closeness."""
    return baseline + closeness * max(1 - baseline, 0.01)


def _rarity(items: int, corpus: Corpus) -> float:
    """Inverse document frequency."""
    return math.log(1 + (max(corpus.size - items, 0) + 0.5) / (items + 0.5))


def distinct(query: Sequence[Word]) -> list[Word]:
    """The query's words, with one for all that have the same stem."""
    return list({word.forms[0]: word for word in query}.values())


def one_each(word: Word, postings: Records) -> Records:
    """Of the postings of all the word's forms, keep for each item that of its most frequent form."""
    if len(word.forms) < 2 or len(postings) < 2:
        return postings
    postings = postings.take(np.lexsort((-postings["count"], postings["item"])))
    return postings.take(run_starts(postings["item"]))


def run_starts(values: NDArray[np.integer]) -> Ids:
    """Where each run of equal values starts."""
    is_first = np.ones(len(values), bool)
    is_first[1:] = values[1:] != values[:-1]
    return is_first.nonzero()[0]
