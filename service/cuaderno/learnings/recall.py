"""Find the learnings of a scope and its ancestors for a query or for a turn's briefing, and order them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache
from itertools import takewhile

import numpy as np
from psycopg import sql

from cuaderno.core.labels import Labels, lineage
from cuaderno.core.text import normalised, tokens
from cuaderno.database.pool import Connection
from cuaderno.language import lexicon
from cuaderno.language.analyser import Word, of_query, words
from cuaderno.learnings import episodes, items, keys, queries
from cuaderno.learnings.history import rank
from cuaderno.learnings.queries import Detail
from cuaderno.store import passages, ranking, values, windows
from cuaderno.store.index import RERANKED, Index, checked_query
from cuaderno.store.operations import check_count
from cuaderno.store.ranking import Signals
from cuaderno.store.search import EmbeddedQuery, SearchResult
from cuaderno.types import KINDS, Kind, Learning, Standing

_CANDIDATES = 100
"""How many of the best matches are held against the floor."""
_FLOOR = 0.2
"""In closeness: 0 for unrelated texts, 1 for the same."""
_BEST = 2
"""So many of a turn's best matches need only `_FLOOR`, however much the model has been told."""
_WISHES = 8
"""How many preferences may be found to bear on a turn."""
_POOL = 20
_MARGIN = 0.3
"""In units of `Matches.spread`: how much worse the newer of a pair may match, and still come first."""
_STEPS = 4
"""How many links of pairs and disputes are followed from a hit."""
_JUST_ABOVE = 0.001
_WORTH_SHORTENING = 16
_ON_TOPIC = 0.8
_TOPICS_NAMED, _OTHER_TOPICS = 16, 2


@dataclass(frozen=True)
class When:
    """What a recall asks for: what held `as_of` a moment, and began to between `since` and `until`.

    With none of the three it is false, and asks for what holds now.
    """

    as_of: datetime | None = None
    since: datetime | None = None
    until: datetime | None = None

    def __bool__(self) -> bool:
        return bool(self.as_of or self.since or self.until)

    def includes(self, learning: Learning) -> bool:
        if not self:
            return learning.live
        return any(
            (self.since or each.since) <= each.since <= (self.until or each.since)
            and (
                self.as_of is None
                or (each.since <= self.as_of and not (each.until and each.until <= self.as_of))
            )
            for each in learning.periods
        )


@dataclass(frozen=True)
class Wanted:
    """Which learnings a recall may return."""

    kind: Kind | None = None
    topic: str | None = None
    when: When = field(default_factory=When)
    min_score: float | None = None


def recall(
    index: Index, labels: Labels, query: str, limit: int, max_tokens: int | None, wanted: Wanted
) -> list[Learning]:
    """The best learnings for a query. A disputed one never comes before its `successor`."""
    check_count(limit, "limit")
    if max_tokens is not None:
        check_count(max_tokens, "max_tokens")
    kind, topic, when, scopes = wanted.kind, wanted.topic, wanted.when, lineage(labels)
    # Asked first, so that a scope with nothing to find loads no model.
    if not checked_query(query).strip() or not index.database.directly(
        lambda connection: queries.any_of(connection, scopes, [kind] if kind else KINDS, live=not when)
    ):
        return []
    conditions, on_topic = [values.filter_condition({"kind": kind} if kind else None)], None
    if topic is not None:
        if not (on_topic := index.database.directly(lambda c: queries.on_topic(c, scopes, topic))):
            return []
        conditions.append(queries.among(on_topic))
    question = index.ask(query)
    if when:
        conditions.append(queries.held(scopes, when.as_of, when.since, when.until))
        for scope in scopes:
            items.complete_past(index, scope)

    def read(connection: Connection, found: SearchResult) -> tuple[list[Learning], list[Learning], float]:
        traits = found.traits(connection, episodes.TRAITS)
        signals = episodes.in_context(query, question.words, found.matches, found.corpus, traits, limit)
        # More than the limit, since some hits are hidden, and some give way to a neighbour.
        places = ranking.best(ranking.total(signals), max(2 * limit, RERANKED if index.reranker else _POOL))
        ids = found.keys(connection, places)
        loaded = {each.id: each for each in queries.by_id(connection, scopes, ids, queries.LATEST)}
        best: dict[str, Learning] = {}
        for id, place in zip(ids, places, strict=True):
            if id not in best and when.includes(loaded[id]):
                best[id] = scored(loaded[id], _signals_at(signals, place))
        hits = list(best.values())
        others = [
            each
            for each in _linked(connection, scopes, hits, limit, queries.LATEST)
            if when.includes(each) and kind in (None, each.kind) and (not on_topic or each.id in on_topic)
        ]
        return hits, others, found.matches.spread

    parts = [sql.SQL("({})").format(each) for each in conditions if each]
    condition = sql.SQL(" AND ").join(parts) if parts else None
    hits, others, spread = index.search(items.of(scopes, past=bool(when)), question, condition, read)
    if index.reranker:
        for place, bonus in enumerate(index.rerank(question, [hit.text for hit in hits[:RERANKED]], spread)):
            hits[place] = scored(hits[place], {"reranker": float(bonus)})
    best = settled(hits, others, _MARGIN * spread, _terms(question))[:limit]
    if (least := wanted.min_score) is not None:
        best = list(takewhile(lambda each: (each.score or 0) >= least, best))
    return best if max_tokens is None else within(best, max_tokens, query)


@dataclass(frozen=True)
class Reach:
    """How far down the ranking a briefing goes."""

    limit: int = 30
    floor: float = _FLOOR
    """The least closeness, for a learning that shares no identifier or topic with the turn."""
    fill: int = 30
    """Once one has passed the floor, others may follow it by rank, up to this many in all."""
    guess: int = 10
    """If none has, but one comes half as close, this many of the best are tried."""

    @classmethod
    def after(cls, told: int) -> "Reach":
        """The more learnings a model has been told, the closer one must be to join them."""
        full = min(told / (3 * cls.limit), 1)
        limit, floor = round(cls.limit * (1 - 0.8 * full)), _FLOOR * (1 + full / 2)
        return cls(limit, floor, max(cls.fill - told, 0), max(cls.guess - told, 0))


def ask(index: Index, query: str) -> EmbeddedQuery:
    """Embed a turn's input sentence by sentence, because each part of it has learnings of its own."""
    parts = list(dict.fromkeys(windows.sentences(query)))
    return index.ask(query, parts if len(parts) <= windows.QUERY_WINDOWS else windows.of_query(query))


def bearing_on(
    index: Index, labels: Labels, question: EmbeddedQuery, reach: Reach, preferences: Sequence[Learning]
) -> list[Learning]:
    """What may enter a briefing unasked, with scores: the best `preferences`, then the best of the rest."""
    scopes, wishes = lineage(labels), {each.id: each for each in preferences}
    terms = _terms(question)

    def read(connection: Connection, found: SearchResult) -> list[Learning]:
        matches, baseline = found.matches, index.embedder.baseline
        signals, close = matches.signals(), ranking.closeness(matches.cosines, baseline)
        bears, passes = matches.related(baseline, _FLOOR), matches.related(baseline, reach.floor)
        guess = reach.guess if (close > _FLOOR / 2).any() else 0
        # One that shares a word may still be named by its topic, which only the learning itself tells.
        possible = bears | (matches.shared > 0) | ((close > 0) & bool(guess or (reach.fill and bears.any())))
        places = ranking.best(np.where(possible, ranking.total(signals), -np.inf), _CANDIDATES + len(wishes))
        places = places[possible[places]]
        ids = found.keys(connection, places)
        wanted = [id for id in ids if id not in wishes][:_CANDIDATES]
        loaded = queries.by_id(connection, scopes, wanted, queries.ALL_TOPICS)
        known = wishes | {each.id: each for each in loaded if each.live and each.kind != "preference"}

        wished, hits, fillers = list[Learning](), list[Learning](), list[Learning]()
        for id, place in ((id, place) for id, place in zip(ids, places, strict=True) if id in known):
            hit = scored(known[id], _signals_at(signals, place))
            if id in wishes:
                wished += [hit] if bears[place] else []
            elif (bears if len(hits) < _BEST else passes)[place] or _names_topic(hit, terms):
                hits.append(hit)
            # An ancestor knows much that has nothing to do with this scope's work.
            elif close[place] > (0 if hit.scope == labels else _FLOOR / 2):
                fillers.append(hit)
        # A source's verdict on another topic would only cloud the one on this.
        judged = {keys.about(each) for each in hits if each.verdict}
        fillers = [each for each in fillers if not (each.verdict and keys.about(each) in judged)]
        fillers.sort(key=lambda each: each.scope != labels)
        # More than the limit, so that a crowd of discarded sources doesn't hide the reliable ones.
        hits = hits[: 3 * reach.limit] + fillers[: max(reach.fill - len(hits), 0) if hits else guess]
        others = _linked(connection, scopes, hits, len(hits), queries.ALL_TOPICS)
        hits = settled(hits, [each for each in others if each.live and each.kind != "preference"])
        return [*wished[:_WISHES], *_for_task(hits, terms)[: reach.limit]]

    return index.search(items.of(scopes), question, None, read)


def _signals_at(signals: Signals, place: int) -> dict[str, float]:
    return {name: float(each[place]) for name, each in signals.items()}


def _terms(question: EmbeddedQuery) -> set[str]:
    return {form for word in question.words for form in word.forms}


def _linked(
    connection: Connection, scopes: Sequence[Labels], hits: Sequence[Learning], best: int, detail: Detail
) -> list[Learning]:
    """The hits, and the other learnings that may have to come before the `best` so many of them."""
    found = {each.id: each for each in hits}
    if any(hit.kind == "preference" and hit.scope != scopes[0] for hit in hits):
        found = {each.id: each for each in queries.preferences(connection, scopes[0])} | found
    latest = [hit for n, hit in enumerate(hits) if hit.successor or (n < best and hit.kind != "episode")]
    for _ in range(_STEPS):
        named = {id for each in latest for id in (each.successor, *each.near) if id} - found.keys()
        latest = queries.by_id(connection, scopes, named, detail)
        found |= {each.id: each for each in latest}
    return list(found.values())


# The order that holds whatever the scores say


def scored(learning: Learning, signals: Mapping[str, float]) -> Learning:
    """The learning with these signals added to its own, and their sum as its score."""
    joined = {name: value for name, value in {**learning.signals, **signals}.items() if value}
    return replace(learning, score=sum(joined.values()), signals=joined)


def settled(
    hits: Sequence[Learning],
    others: Sequence[Learning],
    margin: float | None = None,
    terms: Set[str] = frozenset(),
) -> list[Learning]:
    """The hits in their order: best first, but with the sides of a dispute or a pair together.

    `others` has what the search may have missed. A nearer scope's preference takes the place of an
    ancestor's. Of a pair, the higher in rank comes first, unless the other matches the query better by over
    `margin`: then the query is about what sets them apart. One that speaks of a change comes first all the
    same, and so does a source's later verdict, unless the query's `terms` name the earlier one's topic.
    """
    known = {each.id: each for each in (*others, *hits)}
    preferences = [each for each in known.values() if each.kind == "preference" and each.status != "disputed"]
    placed: dict[str, tuple[Learning, str]] = {}
    entered: set[str] = set()
    pairs = _pairs(known.values())

    def goes_before(first: Learning, second: Learning) -> bool:
        if second.successor == first.id:
            return True
        if first.successor == second.id or rank(first) <= rank(second):
            return False
        if margin is None or second.score is None or lexicon.pattern("CHANGE").search(first.text):
            return True
        if first.verdict and second.verdict and not _names_topic(second, terms):
            return True
        return (first.score or 0) >= second.score - margin

    def place(learning: Learning, why: str) -> None:
        if nearest := max(_nearer(learning, preferences), key=lambda each: len(each.scope), default=None):
            return place(nearest, "nearer")
        if learning.id in entered:
            return None
        entered.add(learning.id)
        linked = pairs[learning.id] | {learning.successor}
        before = [each for each in known.values() if each.id in linked and goes_before(each, learning)]
        for first in sorted(before, key=rank, reverse=True):
            place(first, "correction" if learning.successor == first.id else "neighbour")
        placed[learning.id] = learning, why
        return None

    for hit in sorted(hits, key=lambda each: -(each.score or 0)):
        start = len(placed)
        place(hit, "neighbour")
        group = set(list(placed)[start:])
        paired = set().union(*(pairs[id] for id in group))
        for other in hits:
            if other.id in paired or other.successor in group:
                place(other, "neighbour")
    return _with_falling_scores(list(placed.values()))


def side_by_side(learnings: Sequence[Learning]) -> list[Learning]:
    """The learnings in the order given, each once, and followed by those that it is paired with."""
    by_id, pairs, placed = {each.id: each for each in learnings}, _pairs(learnings), dict[str, Learning]()
    places = {id: place for place, id in enumerate(by_id)}
    for id in by_id:
        if id not in placed:
            others = sorted(pairs[id] & places.keys(), key=places.__getitem__)
            placed |= {each: by_id[each] for each in (id, *others)}
    return list(placed.values())


def to_read(learnings: Sequence[Learning]) -> list[Learning]:
    """The order for a model to read: verdicts as they came, then the rest with the one to trust first."""
    verdicts = [each for each in learnings if each.verdict and each.status == "current"]
    rest = sorted(learnings, key=lambda each: (each.status == "current", rank(each)), reverse=True)
    return side_by_side([*verdicts, *rest])


def bearing_first(preferences: Sequence[Learning], bearing: Sequence[Learning]) -> list[Learning]:
    """The preferences with those `bearing` on the turn first within each scope. A pair moves together."""
    ids = {id for each in bearing for id in (each.id, *each.near)}

    def place(each: Learning) -> tuple[bool, int, bool]:
        return each.status != "current", -len(each.scope), ids.isdisjoint((each.id, *each.near))

    return side_by_side(sorted(preferences, key=place))


def within(learnings: Sequence[Learning], max_tokens: int, query: str) -> list[Learning]:
    """The first learnings that fit in `max_tokens`. A long one is cut, to half the room if others follow."""
    kept, passed = [], set()
    asked = cache(lambda: of_query(query))
    for place, learning in enumerate(learnings):
        room = (
            max_tokens
            if tokens(learning.text) <= max_tokens or place == len(learnings) - 1
            else max_tokens // 2
        )
        if learning.successor in passed or room < min(tokens(learning.text), _WORTH_SHORTENING):
            passed.add(learning.id)
        else:
            kept.append(_shortened(learning, room, asked))
            max_tokens -= tokens(kept[-1].text)
    return kept or [_shortened(each, max_tokens, asked) for each in learnings[:1] if max_tokens > 2]


def _names_topic(learning: Learning, terms: Set[str]) -> bool:
    """Whether a query's terms have every word of one of the learning's topics."""
    named = {learning.topic, *learning.topics, *(each.topic for each in learning.standings)}
    topics = ([word for word in words(topic) if not word.is_character] for topic in named if topic)
    return any(topic and all(not terms.isdisjoint(word.forms) for word in topic) for topic in topics)


def _for_task(learnings: Sequence[Learning], terms: Set[str]) -> list[Learning]:
    """The reliable sources for the task's topics, the discarded ones, then the rest as they came.

    A source keeps only its standings on the topics that are closest to the task.
    """
    placed = [_placed(learning, terms) for learning in learnings]
    return [learning for _, learning in sorted(placed, key=lambda each: each[0])]


def _placed(learning: Learning, terms: Set[str]) -> tuple[tuple[int, int], Learning]:
    """A learning's sort key in `_for_task`, and the learning with only the standings that it keeps."""

    def named_share(standing: Standing) -> float:
        topic = words(standing.topic or "")
        return sum(not terms.isdisjoint(word.forms) for word in topic) / max(len(topic), 1)

    if not learning.standings:
        return (2, 0), learning
    ranked = [(named_share(each), each) for each in learning.standings]
    ranked.sort(key=lambda each: (each[0], each[1].last), reverse=True)
    named = [each for share, each in ranked if share >= _ON_TOPIC][:_TOPICS_NAMED]
    narrowed = replace(learning, standings=tuple(named or [each for _, each in ranked[:_OTHER_TOPICS]]))
    if not named or not learning.verdict or learning.status != "current":
        return (2, 0), narrowed
    return (int(learning.verdict == "discarded"), -max(each.tasks for each in named)), narrowed


def _pairs(learnings: Iterable[Learning]) -> defaultdict[str, set[str]]:
    """For each id, the ids of the learnings that it is paired with, from either side."""
    pairs = defaultdict[str, set[str]](set)
    for each in learnings:
        for id in each.near:
            pairs[id].add(each.id)
            pairs[each.id].add(id)
    return pairs


def _nearer(learning: Learning, preferences: Sequence[Learning]) -> list[Learning]:
    """The preferences of nearer scopes that override this one."""
    if learning.kind != "preference":
        return []
    about = keys.about(learning) or normalised(learning.text)
    nearer = (each for each in preferences if len(each.scope) > len(learning.scope))
    return [each for each in nearer if (keys.about(each) or normalised(each.text)) == about]


def _with_falling_scores(placed: list[tuple[Learning, str]]) -> list[Learning]:
    """The learnings with scores that agree with their order. One that moved up gets a signal for why."""
    found: list[Learning] = []
    for learning, why in reversed(placed):
        short = ((found[-1].score or 0) if found else 0) - (learning.score or 0)
        if learning.score is None or (found and short > 0):
            learning = scored(learning, {why: max(short, 0) + _JUST_ABOVE})
        found.append(learning)
    return found[::-1]


def _shortened(learning: Learning, room: int, asked: Callable[[], Sequence[Word]]) -> Learning:
    """The learning with its texts cut to the part that has most of the query's words."""

    def cut(text: str) -> str:
        return text if tokens(text) <= room else f"{passages.best_window(asked(), text, room - 2)}…"

    if tokens(learning.text) <= room:
        return learning
    evidence = tuple(replace(each, text=cut(each.text), also=()) for each in learning.evidence)
    return replace(learning, text=cut(learning.text), evidence=evidence)
