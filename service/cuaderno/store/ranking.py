"""Scores from cosines and word counts. Pure; docs/ranking.md explains each signal."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from cuaderno.store.terms import Word

Ids: TypeAlias = NDArray[np.int64]
Scores: TypeAlias = NDArray[np.float64]
Signals: TypeAlias = dict[str, Scores]
"""Each signal's share of each item's score, which is their sum."""

POSTING = np.dtype([("item", ">i8"), ("count", ">i4"), ("length", ">i4")])

_SATURATION = 0.6
_LENGTH_PENALTY = 0.75
_WORDS = 0.8
_CHARACTER = 0.2
_IDENTIFIERS = 2.0
_LONG_QUERY = 24
_LEAST_SPREAD = 0.2
_FLOOR = 0.37
_SHARED_WORD = 0.06


@dataclass(frozen=True)
class Corpus:
    """What BM25 needs to know of the texts searched, and of no others."""

    size: int
    mean_length: float
    postings: Mapping[str, NDArray[np.void]]
    """For each of the query's terms that occurs, a POSTING for every item that has it."""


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

    @property
    def spread(self) -> float:
        """The unit of every bonus. Models differ tenfold in how far apart their cosines lie."""
        return max(float(np.ptp(self.cosines)) if len(self.ids) else 0.0, _LEAST_SPREAD)

    def related(self, baseline: float) -> NDArray[np.bool]:
        """The relevance floor: close in meaning, a little less so with words in common, or an identifier."""
        close = closeness(self.cosines, baseline) + _SHARED_WORD * self.shared.clip(max=2)
        related: NDArray[np.bool] = (close >= _FLOOR) | (self.identifiers > 0)
        return related

    def signals(self) -> Signals:
        return {
            "meaning": self.cosines,
            "words": self.spread * _WORDS * self.words,
            "identifiers": self.spread * _IDENTIFIERS * self.identifiers,
        }


def match(query: Sequence[Word], corpus: Corpus, ids: Ids, cosines: Scores) -> Matches:
    """Weigh the query's words for the items `ids`, which must be sorted."""
    bm25, exact, shared = np.zeros(len(ids)), np.zeros(len(ids)), np.zeros(len(ids), np.int64)
    weights, occurrences, identifiers = [], [], 0
    for word in _distinct(query):
        postings = _postings(word, corpus)
        # A word that no item has still counts in the total. Otherwise the one chance match of a
        # question in another language would get the whole weight.
        weight = _rarity(len(postings), corpus) * (_CHARACTER if word.is_character else 1)
        weights.append(weight)
        if not len(postings) or not len(ids):
            continue
        places = np.searchsorted(ids, postings["item"]).clip(max=len(ids) - 1)
        wanted = ids[places] == postings["item"]
        places, counts, lengths = places[wanted], postings["count"][wanted], postings["length"][wanted]
        damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * lengths / max(corpus.mean_length, 1))
        bm25[places] += weight * counts * (_SATURATION + 1) / (counts + damping)
        shared[places] += not word.is_character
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
    scores: Scores = np.sum(list(signals.values()), axis=0)
    return scores


def best(scores: Scores, count: int) -> Ids:
    """The places of the highest scores, best first. Of equals the later comes first, on every page alike."""
    least = np.partition(scores, -count)[-count] if 0 < count < len(scores) else -np.inf
    places = np.flatnonzero(scores >= least)[::-1]
    return places[np.argsort(-scores[places], kind="stable")][:count]


def closeness(cosines: Scores, baseline: float) -> Scores:
    """Cosines on a scale that holds across models: 0 for unrelated texts, 1 for the same text."""
    return (cosines - baseline) / max(1 - baseline, 0.01)


def _rarity(items: int, corpus: Corpus) -> float:
    """Inverse document frequency."""
    return math.log(1 + (max(corpus.size - items, 0) + 0.5) / (items + 0.5))


def _distinct(query: Sequence[Word]) -> list[Word]:
    return list({word.forms[0]: word for word in query}.values())


def _postings(word: Word, corpus: Corpus) -> NDArray[np.void]:
    """One posting for each item that has any form of the word: that of its most frequent form."""
    found = [corpus.postings[form] for form in word.forms if form in corpus.postings]
    if len(found) < 2:
        return found[0] if found else np.empty(0, POSTING)
    joined = np.concatenate(found)
    joined = joined[np.argsort(-joined["count"], kind="stable")]
    return joined[np.unique(joined["item"], return_index=True)[1]]
