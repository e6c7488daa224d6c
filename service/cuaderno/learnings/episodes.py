"""Rank what was said in its context: episodes, and the messages of conversations alike. Pure.

docs/ranking.md explains each signal, and benchmarks/recall measures what it adds.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from cuaderno.core.caching import cached_property
from cuaderno.language import dates
from cuaderno.language.analyser import Word
from cuaderno.learnings.cues import MOST_WORDS, Query, name_hash
from cuaderno.store import ranking
from cuaderno.store.listings import Placed
from cuaderno.store.ranking import Corpus, Ids, Matches, Records, Scores, Signals

Flags: TypeAlias = NDArray[np.bool]
Counts: TypeAlias = Mapping[Word, NDArray[np.uint8]]
"""How often each message has each of the query's words."""

# In units of `Matches.spread`.
_WORDS = 0.5
_IDENTIFIERS = 6.0
_LONG_ANSWER = -0.5
_ASKED_FOR = 0.5
_LONG_MESSAGE = -0.1
_EXCHANGE = 0.4
_QUESTION_BEFORE = 0.3
_BETTER_BEFORE = 0.3
_AFTER = 0.15
_WORDS_NEAR = 0.3
_THREAD = 0.4
_SPEAKER = 0.4
_DATE = 0.5
_INSIDE = 0.25
_ONLY_DATE = 4.0
_TIME = 0.4
_WISH = 0.3
_DETAILS = 0.3
_OPENING = 0.25
_ENDS_ASKING = -0.3

WHOLE = 1500
"""So many messages are all ranked. Of more, a first look picks some, with what was said around them."""
PICKED = 100
_SAMPLE = 200
_REACH = 4
_SHORT_TOKENS, _LONG_TOKENS = 75, 300


@dataclass(frozen=True)
class Talk:
    """Messages in order, thread by thread, and how they match a query. The arrays run in step."""

    places: Ids
    """Among all the messages, so that gaps show."""
    threads: Ids
    """Rising."""
    turns: Ids
    """How many messages come before each in its thread, or -1 if it has none."""
    seconds: Scores
    said: Records
    cosines: Scores
    """NaN where unknown."""
    typical: Flags
    """Those that stand for all the messages, having been taken whatever the query."""
    counts: Counts
    holders: Mapping[Word, int]
    size: int
    """These two count all the messages."""

    @cached_property
    def long(self) -> Scores:
        return longness(self.said)

    def shifted(self, values: Scores, step: int, missing: float = 0) -> Scores:
        """For each message, the value of the one `step` places later in its thread."""
        moved = np.full(len(values), float(missing))
        size = max(len(values) - abs(step), 0)
        to, source = slice(max(-step, 0), max(-step, 0) + size), slice(max(step, 0), max(step, 0) + size)
        moved[to] = np.where(self._runs[to] == self._runs[source], values[source], missing)
        return moved

    def best_of_thread(self, values: Scores) -> Scores:
        starts = np.flatnonzero(np.diff(self.threads, prepend=-1))
        highest: Scores = np.maximum.reduceat(values, starts).repeat(np.diff(starts, append=len(values)))
        return highest

    def cover(self, occurrences: Sequence[tuple[float, Ids]], steps: range) -> Scores:
        """The share of the query's weight that each message and those `steps` from it have between them."""
        covered = np.zeros(len(self.places))
        for share, places in occurrences:
            places = places[self.long[places] < 0.5]
            near = (places[:, None] - np.array(steps)).clip(0, len(covered) - 1)
            covered[near[self._runs[near] == self._runs[places, None]]] += share  # Repeats count once.
        return covered

    def match(self, asked: Sequence[Word]) -> Matches:
        """One with no vector is taken to be as close as its words suggest."""
        # An answer's length is held against that of answers, or none could match.
        lengths = self.said["tokens"] / _SHORT_TOKENS / (1 + 9 * _ramp(self.said) * self.said["is_assistant"])
        lengths, postings = (100 * lengths + 20).astype(np.int32), {}
        for word, counts in self.counts.items():
            at = np.flatnonzero(counts)
            postings[word.forms] = ranking.Postings(
                at, counts[at].astype(np.int32), lengths[at], self.holders[word]
            )
        cosines, unknown = self.cosines.copy(), np.isnan(self.cosines)
        found = ranking.match(asked, Corpus(self.size, 120, postings), self.places, cosines)
        if unknown.all():
            cosines[:] = 0
        elif unknown.any():
            usual, highest = np.median(cosines[~unknown]), cosines[~unknown].max()
            cosines[unknown] = usual + (highest - usual) * found.words[unknown].clip(max=1)
        return found

    @cached_property
    def _runs(self) -> Ids:
        return np.cumsum((np.diff(self.threads, prepend=-1) != 0) | (np.diff(self.places, prepend=-2) != 1))


def longness(said: Records) -> Scores:
    """From 0 for a person's message to 1 for an assistant's long answer.

    An assistant that has a name and keeps to lines of chat is taken for one more person.
    """
    long: Scores = np.maximum(_ramp(said), (said["first_name"] == 0) * np.float32(0.5)) * said["is_assistant"]
    return long


def _ramp(said: Records) -> Scores:
    ramp = (said["tokens"] - np.float32(_SHORT_TOKENS)) / np.float32(_LONG_TOKENS - _SHORT_TOKENS)
    rising: Scores = np.sqrt(ramp.clip(0, 1))
    return rising


def signals(query: Query, talk: Talk) -> tuple[Signals, Matches]:
    """Each signal's share of each message's score, and how the message matches by itself."""
    said, long = talk.said, talk.long
    short = 1 - long
    speaks, names = _speaker(query, talk)
    matches = talk.match([word for word in query.words if word not in names])
    meaning, speaker = matches.cosines / matches.spread, np.zeros(len(long))
    if speaks.any():
        has_name = np.any(
            [speaks & False, *(talk.counts[word] for word in names if word in talk.counts)], axis=0
        )
        pull = _pull_of_name(meaning, np.column_stack([speaks, has_name]), talk.typical)
        meaning, speaker = meaning - pull, _SPEAKER * speaks - pull
    meaning = meaning - np.average(meaning[talk.typical], weights=short[talk.typical] + 0.01)
    direct = meaning + 0.6 * matches.words
    spoken = direct * short

    # A line among lines leans on them. Beside a long answer it stands by itself, and that is its context.
    chat = short * np.minimum(talk.shifted(short, -1, 1), talk.shifted(short, 1, 1))
    answer = _QUESTION_BEFORE * short * talk.shifted(spoken * said["asks"], -1)
    before = np.max([talk.shifted(spoken, -step, -np.inf) for step in range(1, _REACH + 1)], axis=0)
    neighbours = (
        _BETTER_BEFORE * (before - direct).clip(0)
        + _AFTER * np.maximum(talk.shifted(spoken, 1), talk.shifted(spoken, 2))
        + _WORDS_NEAR * sum(talk.cover(matches.occurrences, range(-far, far)) for far in (2, _REACH))
    )
    substance = _WISH * said["wishes"] * short * (not speaks.any()) + chat * (
        _DETAILS * np.log1p(said["details"].astype(float))
        + _OPENING * (talk.turns >= 0) / (1 + talk.turns.clip(0))
        + _ENDS_ASKING * said["ends_asking"]
    )
    # Substance counts as far as the message matches at all, or a lively opening would answer every query.
    matching = ((direct + answer - direct.min()) / max(np.ptp(direct), 1)).clip(0, 1)
    near, date = dated(query, talk.seconds, talk.counts)
    bonuses = {
        "words": _WORDS * matches.words,
        "identifiers": _IDENTIFIERS * matches.identifiers,
        "role": _role(query, said, long) + _LONG_MESSAGE * excess(said),
        "exchange": _EXCHANGE * (long * talk.shifted(spoken, -1) + talk.shifted(direct * long, 1)),
        "answer": answer,
        "neighbours": chat * neighbours,
        "thread": _THREAD * talk.best_of_thread(direct + _LONG_ANSWER * long * (not query.asks_answer)),
        "speaker": speaker,
        "date": date,
        "time": _TIME * said["tells_time"] * short * (query.asks_time + near / 2),
        "substance": substance * matching,
    }
    return {"meaning": matches.cosines} | {
        name: matches.spread * each for name, each in bonuses.items()
    }, matches


def excess(said: Records) -> Scores:
    """A person's long message has many passages, and so many chances to match."""
    times: Scores = np.log((said["tokens"] / _SHORT_TOKENS).clip(1, 10)) * ~said["is_assistant"]
    return times


def _role(query: Query, said: Records, long: Scores) -> Scores:
    if query.asks_answer:
        answers: Scores = (long + said["is_assistant"] / np.float32(2)).clip(max=1)
        return _ASKED_FOR * answers
    return _LONG_ANSWER * long


def dated(query: Query, seconds: Scores, counts: Counts) -> tuple[Scores, Scores]:
    """How near each message is to a time that the query names, and its bonus for that."""
    if not query.periods:
        return np.zeros(len(seconds)), np.zeros(len(seconds))
    near = dates.nearness(query.periods, (seconds / 86_400).astype(np.int64).astype("datetime64[D]"))
    inside, spelled = near == 1, query.spelled_date
    if spelled and not (query.is_only_date and query.recalls) and all(word in counts for word in spelled):
        inside |= np.all([counts[word] for word in spelled], axis=0)
    # "Last week" is when it was said. "On 3 May" may be when it happened, some days before it was told.
    more = _ONLY_DATE if query.is_only_date else _INSIDE if spelled else 2 * _INSIDE
    return near, np.where(inside, _DATE + more, _DATE * near)


def _speaker(query: Query, talk: Talk) -> tuple[Flags, list[Word]]:
    """The messages of the first speaker that the query names, and the words that are only names."""
    first, last = talk.said["first_name"], talk.said["last_name"]
    speakers = {*np.unique(first).tolist(), *np.unique(last).tolist()} - {0}
    asked = query.words[:MOST_WORDS] if speakers else []
    theirs = {
        word: (first == name) | (last == name) for word in asked if (name := name_hash(word)) in speakers
    }
    # "Error: disk full" has a label, but its word is still a word.
    names = [word for word, own in theirs.items() if own[talk.typical].mean() >= 0.1]
    return next(iter(theirs.values()), np.zeros(len(first), bool)), names


def _pull_of_name(meaning: Scores, causes: Flags, typical: Flags) -> Scores:
    """How much of each cosine is owed to the name alone, which makes "Hi, Ana!" close to any query on Ana."""
    centred = causes - causes[typical].mean(axis=0)
    some = centred[typical]
    # Ridge regression, so that a handful of messages is left nearly as it is.
    pull: Scores = centred @ np.linalg.solve(some.T @ some + 3 * np.eye(2), some.T @ meaning[typical])
    return pull


def first_look(
    query: Query, counts: Counts, said: Records, long: Scores, seconds: Scores
) -> NDArray[np.float32]:
    """Roughly, and fast for very many: the bonuses that take no context."""
    rarities = {
        word: math.log(1 + len(said) / (int(np.count_nonzero(each)) or 1)) for word, each in counts.items()
    }
    weights = {word: rarity * (0.2 if word.is_character else 1) for word, rarity in rarities.items()}
    whole = sum(sorted(weights.values())[-12:])
    look = _role(query, said, long).astype(np.float32)
    for word, weight in weights.items():
        exact = _IDENTIFIERS * weight / math.log(1 + len(said)) * word.is_identifier
        look += (counts[word] > 0) * np.float32(2 * _WORDS * weight / whole + exact)
    if query.periods:
        look += dated(query, seconds, counts)[1]
    return look


def pool(picked: Ids, wanted: Flags) -> tuple[Ids, Flags]:
    """The places of the picked, their neighbours and a sample of all; and which of them are the sample."""
    sample = np.flatnonzero(wanted)
    sample = sample[np.arange(_SAMPLE) * len(sample) // _SAMPLE]
    around = (picked[:, None] + np.arange(-_REACH, _REACH + 1)).clip(0, len(wanted) - 1)
    chosen = np.zeros(len(wanted), np.int8)
    chosen[around[wanted[around]]] = 1
    chosen[sample] = 2
    places = np.flatnonzero(chosen > 0)
    return places, chosen[places] == 2


def in_context(
    text: str, asked: Sequence[Word], matches: Matches, corpus: Corpus, episodes: Placed, limit: int
) -> Signals:
    """The signals of all the matches, given the `item` and `traits` of the episodes among them."""
    plain = matches.signals()
    places, known = episodes.places, episodes.records["traits"]
    if not len(places):
        return plain
    order = np.lexsort((places, known["seconds"], known["thread"]))
    places, query = places[order], Query.of(text, asked, datetime.now(UTC))
    talk = _talk(query, matches, corpus, places, known.take(order), limit)
    found, ranked = {name: values.copy() for name, values in plain.items()}, places[talk.places]
    for name, values in signals(query, talk)[0].items():
        found.setdefault(name, np.zeros(len(matches.ids)))[ranked] = values
    # Context decides which episode is best, but doesn't lift the episodes above the facts.
    before, after = ranking.total(plain), ranking.total(found)
    found["level"] = np.zeros(len(matches.ids))
    level = before[places].max() - after[ranked].max()
    # Those that the first look passed over come after the rest.
    found["level"][places] = after[ranked].min() + level - before[places].max()
    found["level"][ranked] = level
    return found


def _talk(query: Query, matches: Matches, corpus: Corpus, places: Ids, known: Records, limit: int) -> Talk:
    alone = known["thread"] == 0
    opens = (np.diff(known["thread"], prepend=0) != 0) | alone
    threads, said, seconds = np.cumsum(opens) - 1, known["said"].copy(), known["seconds"].astype(float)
    # An episode has no role. A long one that follows a far shorter one is taken for an answer.
    sizes = said["tokens"].astype(np.int64)
    said["is_assistant"] |= ~opens & (sizes > _LONG_TOKENS / 2) & (2 * sizes > 3 * np.roll(sizes, 1))

    postings = {word: corpus.postings[word.forms] for word in query.words if word.forms in corpus.postings}
    held = [word for word, found in postings.items() if found.holders]
    counts = {}
    for word in sorted(held, key=lambda word: (not word.is_identifier, postings[word].holders))[:MOST_WORDS]:
        times = np.zeros(len(matches.ids), np.uint8)
        times[postings[word].places] = postings[word].counts.clip(max=15)
        counts[word] = times[places]
    cosines, everything = matches.cosines[places], np.ones(len(places), bool)
    at, typical = np.arange(len(places)), everything
    if len(places) > max(WHOLE, 4 * limit):
        look = cosines + matches.spread * first_look(query, counts, said, longness(said), seconds)
        at, typical = pool(ranking.best(look, PICKED + limit), everything)
    return Talk(
        places=at,
        threads=threads[at],
        turns=np.where(alone[at], -1, at - np.flatnonzero(opens)[threads[at]]),
        seconds=seconds[at],
        said=said.take(at),
        cosines=cosines[at],
        typical=typical,
        counts={word: each[at] for word, each in counts.items()},
        holders={word: postings[word].holders for word in counts},
        size=corpus.size,
    )
