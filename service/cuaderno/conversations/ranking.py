"""Rank what was said in its context, for conversations and for episodes alike. Pure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Self

import numpy as np
from numpy.typing import NDArray

from cuaderno.language.analyser import Word
from cuaderno.models.embedder import Vectors
from cuaderno.store import ranking
from cuaderno.store.ranking import Ids, Records, Scores, Signals

REACH = 3


@dataclass(frozen=True)
class Query:
    words: Sequence[Word]
    baseline: float

    @classmethod
    def of(cls, text: str, words: Sequence[Word], baseline: float, now: datetime) -> Self:
        return cls(ranking.distinct(words), baseline)


@dataclass(frozen=True)
class Talk:
    runs: Ids
    opens: NDArray[np.bool]
    seconds: Scores
    traits: Records
    cosines: Scores
    typical: NDArray[np.bool]
    counts: Mapping[Word, NDArray[np.uint8]]
    holders: Mapping[Word, int]
    size: int


def first_look(
    query: Query,
    counts: Mapping[Word, NDArray[np.uint8]],
    holders: Mapping[Word, int],
    traits: Records,
    seconds: Scores,
) -> Vectors:
    prior = np.zeros(len(seconds), np.float32)
    for word, found in counts.items():
        prior += (found > 0) * np.float32(0.01 * np.log(len(seconds) / holders[word]))
    return prior


def signals(query: Query, talk: Talk) -> Signals:
    postings = {}
    for word, counts in talk.counts.items():
        at = np.flatnonzero(counts)
        postings[word.forms] = ranking.Postings(
            at, counts[at].astype(np.int32), talk.traits["length"][at].astype(np.int32), talk.holders[word]
        )
    cosines = np.nan_to_num(talk.cosines, nan=query.baseline)
    return ranking.match(
        query.words, ranking.Corpus(talk.size, 30, postings), np.arange(len(cosines)), cosines
    ).signals()


def findable(query: Query, talk: Talk) -> NDArray[np.bool]:
    return np.ones(len(talk.runs), bool)


def unasked(query: Query, talk: Talk) -> tuple[Signals, NDArray[np.bool]]:
    found = signals(query, talk)
    return found, ranking.closeness(ranking.total(found), query.baseline) > 0.3
