"""Find the learnings of a scope and its ancestors: those that hold now, or those of some time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import takewhile

import numpy as np
from psycopg import sql

from cuaderno.core.labels import Labels, lineage
from cuaderno.database.pool import Connection
from cuaderno.learnings import cues, episodes, items, keys, order, queries
from cuaderno.learnings.queries import Detail
from cuaderno.store import filters, ranking, windows
from cuaderno.store.index import RERANKED, Index, checked_query
from cuaderno.store.matching import Found, Question
from cuaderno.store.operations import check_count
from cuaderno.store.ranking import Ids, Signals
from cuaderno.types import KINDS, Kind, Learning

_CANDIDATES = 100
"""How many of the best matches are held against the floor."""
_FLOOR = 0.2
"""In closeness: 0 for unrelated texts, 1 for the same."""
_BEST = 2
"""So many of a turn's best matches need only `_FLOOR`, however much the model has been told."""
_WISHES = 8
_POOL = 20
_MARGIN = 0.3
"""In units of `Matches.spread`: how much worse the newer of a pair may match, and still come first."""
_STEPS = 4


@dataclass(frozen=True)
class When:
    """What held `as_of` a moment, and began to between `since` and `until`. With none: what holds now."""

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
    index: Index,
    labels: Labels,
    query: str,
    *,
    limit: int,
    max_tokens: int | None,
    wanted: Wanted,
) -> list[Learning]:
    """The best learnings for a query. A disputed one never comes before its `successor`."""
    check_count(limit, "limit")
    if max_tokens is not None:
        check_count(max_tokens, "max_tokens")
    kind, topic, when = wanted.kind, wanted.topic, wanted.when
    scopes, condition = lineage(labels), filters.condition({"kind": kind} if kind else None)
    if not checked_query(query).strip() or not _has_any(
        index, scopes, [kind] if kind else KINDS, live=not when
    ):
        return []
    on_topic = (
        None if topic is None else index.database.directly(lambda c: queries.on_topic(c, scopes, topic))
    )
    if on_topic == []:
        return []
    if on_topic:
        among = sql.SQL("key = ANY({}::text[])").format(on_topic)
        condition = sql.SQL("({}) AND {}").format(condition, among) if condition else among
    question = index.ask(query)
    if when:
        held = queries.held(scopes, when.as_of, when.since, when.until)
        condition = sql.SQL("({}) AND {}").format(condition, held) if condition else held
        for scope in scopes:
            items.complete_past(index, scope)

    def read(connection: Connection, found: Found) -> tuple[list[Learning], list[Learning], float]:
        traits = found.traits(connection, cues.TRAITS)
        signals = episodes.in_context(query, question.words, found.matches, found.corpus, traits, limit)
        # More than the limit, since some hits are hidden, and some give way to a neighbour.
        places = ranking.best(ranking.total(signals), max(2 * limit, RERANKED if index.reranker else _POOL))
        placed = _hits(connection, scopes, found, signals, places, queries.BRIEF)
        hits = list({hit.id: hit for _, hit in reversed(placed) if when.includes(hit)}.values())[::-1]
        others = _before(connection, scopes, hits[:limit], hits, queries.BRIEF)
        others = [each for each in others if when.includes(each) and kind in (None, each.kind)]
        return (
            hits,
            [each for each in others if on_topic is None or each.id in on_topic],
            found.matches.spread,
        )

    hits, others, spread = index.search(items.of(scopes, past=bool(when)), question, condition, read)
    bonuses = index.rerank(question, [hit.text for hit in hits[:RERANKED]], spread)
    for place, bonus in enumerate(bonuses.tolist()):
        hits[place] = order.scored(hits[place], {"reranker": bonus})
    best = order.settled(hits, others, _MARGIN * spread, query)[:limit]
    if (least := wanted.min_score) is not None:
        best = list(takewhile(lambda each: (each.score or 0) >= least, best))
    return best if max_tokens is None else order.within(best, max_tokens, query)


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


def ask(index: Index, query: str) -> Question:
    """Sentence by sentence, because each part of a brief has learnings of its own."""
    parts = list(dict.fromkeys(windows.sentences(query)))
    return index.ask(query, parts if len(parts) <= windows.QUERY_WINDOWS else windows.of_query(query))


def bearing_on(
    index: Index, labels: Labels, question: Question, reach: Reach, preferences: Sequence[Learning]
) -> list[Learning]:
    """The best of the preferences, then the best of the other learnings, each with its score."""
    scopes, wishes = lineage(labels), {each.id: each for each in preferences}
    terms = {form for word in question.words for form in word.forms}

    def read(connection: Connection, found: Found) -> list[Learning]:
        matches, baseline = found.matches, index.embedder.baseline
        signals, close = matches.signals(), ranking.closeness(matches.cosines, baseline)
        bears, passes = matches.related(baseline, _FLOOR), matches.related(baseline, reach.floor)
        guess = reach.guess if (close > _FLOOR / 2).any() else 0
        # One that shares a word may still be named by its topic, which only the learning itself tells.
        possible = bears | (matches.shared > 0) | ((close > 0) & bool(guess or (reach.fill and bears.any())))
        places = ranking.best(np.where(possible, ranking.total(signals), -np.inf), _CANDIDATES + len(wishes))
        places = places[possible[places]]
        ids = [row.key for row in found.rows(connection, places)] if len(places) else []
        wanted = [id for id in ids if id not in wishes][:_CANDIDATES]
        loaded = queries.by_id(connection, scopes, wanted, queries.TO_BRIEF)
        known = wishes | {each.id: each for each in loaded if each.live and each.kind != "preference"}

        wished, hits, fillers = list[Learning](), list[Learning](), list[Learning]()
        for id, place in ((id, place) for id, place in zip(ids, places, strict=True) if id in known):
            hit = order.scored(known[id], {name: float(values[place]) for name, values in signals.items()})
            if id in wishes:
                wished += [hit] if bears[place] else []
            elif (bears if len(hits) < _BEST else passes)[place] or order.names_topic(hit, terms):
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
        others = _before(connection, scopes, hits, hits, queries.TO_BRIEF)
        hits = order.settled(hits, [each for each in others if each.live and each.kind != "preference"])
        return [*wished[:_WISHES], *order.for_task(hits, question.text)[: reach.limit]]

    return index.search(items.of(scopes), question, None, read)


def _has_any(index: Index, scopes: Sequence[Labels], kinds: Iterable[Kind], *, live: bool) -> bool:
    """Asked first, so that a scope with nothing to find loads no model."""
    return index.database.directly(lambda connection: queries.any_of(connection, scopes, kinds, live=live))


def _hits(
    connection: Connection,
    scopes: Sequence[Labels],
    found: Found,
    signals: Signals,
    places: Ids,
    detail: Detail,
) -> list[tuple[int, Learning]]:
    ids = [row.key for row in found.rows(connection, places)]
    learnings = {learning.id: learning for learning in queries.by_id(connection, scopes, ids, detail)}
    return [
        (place, order.scored(learnings[id], {name: float(values[place]) for name, values in signals.items()}))
        for id, place in zip(ids, places, strict=True)
    ]


def _before(
    connection: Connection,
    scopes: Sequence[Labels],
    best: Sequence[Learning],
    hits: Sequence[Learning],
    detail: Detail,
) -> list[Learning]:
    """Beyond the hits, the learnings that may have to come before the best of them."""
    found = {each.id: each for each in hits}
    if any(hit.kind == "preference" and hit.scope != scopes[0] for hit in hits):
        found = {each.id: each for each in queries.preferences(connection, scopes[0])} | found
    latest = [each for each in hits if each.successor or (each in best and each.kind != "episode")]
    for _ in range(_STEPS):
        named = {id for each in latest for id in (each.successor, *each.near) if id} - found.keys()
        latest = queries.by_id(connection, scopes, named, detail)
        found |= {each.id: each for each in latest}
    return list(found.values())
