"""Rank episodes in their context: who spoke, when, and what was said around them. Pure."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np
from numpy.typing import NDArray

from cuaderno.language import dates
from cuaderno.language.analyser import Word, folded, words
from cuaderno.store import ranking
from cuaderno.store.digests import number
from cuaderno.store.listings import Placed
from cuaderno.store.ranking import Corpus, Ids, Matches, Scores, Signals
from cuaderno.types import Learning

# In units of `Matches.spread`. benchmarks/recall measures what each signal adds.
_WORDS = 0.6
_QUESTION_BEFORE = 0.45
_MEANING_AROUND = 0.8
_WORDS_BESIDE = 0.7
_WORDS_AROUND = 0.85
_THREAD = 1.2
_SPEAKER = 0.6
_DATE = 1.4
_TIME = 0.65
_DETAILS = 0.35
_OPENING = 0.4
_ENDS_ASKING = -0.25

_BESIDE = range(-2, 2)
_AROUND = range(-4, 4)
_ASKS_TIME = re.compile(
    r"(?:^|[.?!,] )when\b|\b(?:how long|since when|(?:what|which) (?:year|month|week|day|date)|cuanto tiempo"
    r"|que (?:ano|mes|dia|fecha))\b|(?:^|¿|desde )cuando\b|什么时候|何时|多久|哪一?[天年]"
)
_DATED_CHARS = 2000

# What ranking needs to know of an episode, read from it once and packed beside its Store item.
TRAITS = np.dtype(
    [
        ("thread", ">i8"),  # 0 for none
        ("seconds", ">i8"),
        ("first_name", ">i8"),
        ("last_name", ">i8"),
        ("asks", "?"),
        ("ends_asking", "?"),
        ("tells_time", "?"),
        ("details", "u1"),
    ]
)

_SPEAKERS_NAME = re.compile(
    r"\s*([^\W\d_][\w.'’-]{0,30}(?: [\w.'’-]{1,30}){0,2})(?::\s|：|(?<=[\u3400-\u9fff]):)"
)
_TELLS_TIME = re.compile(
    r"\b(?:yesterday|today|tonight|tomorrow|ago|recently|since|(?:mon|tues|wednes|thurs|fri|satur|sun)day"
    r"|last (?:night|spring|summer|autumn|fall|winter)|(?:week|weekend|month|year)s?|(?:19|20)[0-9]{2}"
    r"|ayer|anoche|hoy|manana|desde|recientemente|semanas?|mes|meses|anos?"
    r"|lunes|martes|miercoles|jueves|viernes|sabado|domingo)\b"
    r"|[昨今明前后]天|[去今明]年|[上下这本]个?[周月]|星期|周[一二三四五六日末]|最近|[天周月年]前"
)
# A number, or a name inside a sentence.
_DETAIL = re.compile(r"\d+|\b[a-zá-ú]+ (?=[A-ZÁ-Ú]\w)")


def traits_of(episode: Learning) -> bytes:
    speaker = _SPEAKERS_NAME.match(episode.text)
    names = [_name(word) for word in words(speaker[1]) if not word.is_character] if speaker else []
    said = episode.text[speaker.end() if speaker else 0 :].strip()
    thread = episode.evidence[0].thread if episode.evidence else None
    record = (
        0 if thread is None else number(repr((episode.scope, thread))),
        int(episode.at.timestamp()),
        names[0] if names else 0,
        names[-1] if names else 0,
        "?" in said or "？" in said,
        said.endswith(("?", "？")),
        bool(_TELLS_TIME.search(folded(said))),
        min(len(_DETAIL.findall(said)), 4),
    )
    return np.array([record], TRAITS).tobytes()


def _name(word: Word) -> int:
    return number(word.forms[0])


@dataclass(frozen=True)
class _Threads:
    """Episodes in order, thread by thread."""

    number: Ids
    """Each episode's thread. One that has none is a thread by itself."""

    def shifted(self, values: Scores, step: int) -> Scores:
        """For each episode, the value of the one `step` places later in its thread, or 0."""
        moved = np.zeros(len(values))
        size = max(len(values) - abs(step), 0)
        to, source = slice(max(-step, 0), max(-step, 0) + size), slice(max(step, 0), max(step, 0) + size)
        moved[to] = np.where(self.number[to] == self.number[source], values[source], 0)
        return moved

    def best(self, values: Scores) -> Scores:
        highest: Scores = np.maximum.reduceat(values, self._starts())[self.number]
        return highest

    def position(self) -> Ids:
        return np.arange(len(self.number)) - self._starts()[self.number]

    def cover(self, occurrences: Sequence[tuple[float, Ids]], steps: range) -> Scores:
        """The share of the query's weight that each episode and those `steps` from it have between them."""
        covered = np.zeros(len(self.number))
        for share, places in occurrences:
            near = (places[:, None] - np.array(steps)).clip(0, len(covered) - 1)
            covered[near[self.number[near] == self.number[places, None]]] += share  # Repeats count once.
        return covered

    def _starts(self) -> Ids:
        return np.flatnonzero(np.diff(self.number, prepend=-1))


def in_context(
    query: str, words: Sequence[Word], matches: Matches, corpus: Corpus, episodes: Placed
) -> Signals:
    """The signals of all the matches, given the `item` and `traits` of the episodes among them."""
    plain = matches.signals()
    places, traits = episodes.places, episodes.records["traits"]
    if not len(places):
        return plain
    order = np.lexsort((places, traits["seconds"], traits["thread"]))
    places, traits = places[order], traits.take(order)
    signals = {name: values.copy() for name, values in plain.items()}
    for name, values in _context(query, words, matches, corpus, places, traits).items():
        signals.setdefault(name, np.zeros(len(matches.ids)))[places] = values * matches.spread
    # Context decides which episode is best, but doesn't lift the episodes above the facts.
    signals["level"] = np.zeros(len(matches.ids))
    signals["level"][places] = ranking.total(plain)[places].max() - ranking.total(signals)[places].max()
    return signals


def _context(
    query: str, words: Sequence[Word], matches: Matches, corpus: Corpus, places: Ids, traits: NDArray[np.void]
) -> Signals:
    threads = _Threads(np.cumsum((np.diff(traits["thread"], prepend=0) != 0) | (traits["thread"] == 0)) - 1)
    speakers = {*np.unique(traits["first_name"]).tolist(), *np.unique(traits["last_name"]).tolist()}
    words = ranking.distinct(words)  # Those that the corpus has postings for.
    named = [word for word in words if _name(word) in speakers]
    rest = ranking.match([word for word in words if word not in named], corpus, matches.ids, matches.cosines)

    meaning = matches.cosines[places] / matches.spread
    speaker = np.zeros(len(places))
    if named:
        first = _name(named[0])
        speaks = (traits["first_name"] == first) | (traits["last_name"] == first)
        has_name = ranking.match(named, corpus, matches.ids, matches.cosines).shared[places] > 0
        pull = _pull_of_name(meaning, speaks, has_name)
        meaning, speaker = meaning - pull, _SPEAKER * speaks - pull
    meaning = meaning - meaning.mean()

    order = np.full(len(matches.ids), -1)
    order[places] = np.arange(len(places))
    occurrences = [(share, order[found][order[found] >= 0]) for share, found in rest.occurrences]
    days = (traits["seconds"].astype(np.int64) // 86_400).astype("datetime64[D]")
    date = dates.nearness(dates.named(query[:_DATED_CHARS], datetime.now(UTC)), days)
    asks_time = bool(_ASKS_TIME.search(folded(query[:_DATED_CHARS]).strip()))
    direct = meaning + rest.words[places]
    answer = _QUESTION_BEFORE * threads.shifted(direct * traits["asks"], -1)
    substance = (
        _DETAILS * np.log1p(traits["details"].astype(float))
        + _OPENING * (traits["thread"] != 0) / (1 + threads.position())
        + _ENDS_ASKING * traits["ends_asking"]
    )
    # Substance counts as far as the episode matches at all, or a lively opening would answer every query.
    matching = direct + answer - (direct + answer).min()
    return {
        "words": _WORDS * rest.words[places],
        "answer": answer,
        "neighbours": _MEANING_AROUND * sum(threads.shifted(meaning, step) for step in _AROUND) / len(_AROUND)
        + _WORDS_BESIDE * threads.cover(occurrences, _BESIDE)
        + _WORDS_AROUND * threads.cover(occurrences, _AROUND),
        "thread": _THREAD * threads.best(meaning),
        "speaker": speaker,
        "date": _DATE * date,
        "time": _TIME * traits["tells_time"] * (asks_time + 0.6 * date),
        "substance": substance * matching / max(matching.max(), 1),
    }


def _pull_of_name(meaning: Scores, speaks: NDArray[np.bool], has_name: NDArray[np.bool]) -> Scores:
    """How much of each cosine is owed to the name alone, which makes "Hi, Ana!" close to any query on Ana."""
    causes = np.column_stack([speaks, has_name]).astype(float)
    causes -= causes.mean(axis=0)
    # Ridge regression, so that a handful of episodes is left nearly as it is.
    pull: Scores = causes @ np.linalg.solve(causes.T @ causes + 3 * np.eye(2), causes.T @ meaning)
    return pull
