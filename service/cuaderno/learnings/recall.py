"""Find the learnings of a scope and its ancestors."""

from collections.abc import Iterable, Sequence

import numpy as np

from cuaderno.core.labels import Labels, lineage
from cuaderno.database.pool import Connection
from cuaderno.learnings import recall_episodes, recall_items, recall_order, rows
from cuaderno.learnings.learning import KINDS, Kind, Learning
from cuaderno.learnings.recall_traits import TRAITS
from cuaderno.store import filters, ranking, windows
from cuaderno.store.index import QUERY_CHARS, RERANKED, Index, checked_query
from cuaderno.store.matching import Found
from cuaderno.store.operations import check_count
from cuaderno.store.ranking import Ids, Signals

_CANDIDATES = 100
"""How many of the best matches are held against the relevance floor."""


def recall(
    index: Index, labels: Labels, query: str, *, limit: int, kind: Kind | None, max_tokens: int | None
) -> list[Learning]:
    """The best learnings for a query. A disputed one never comes before its `successor`."""
    check_count(limit, "limit")
    if max_tokens is not None:
        check_count(max_tokens, "max_tokens")
    scopes, condition = lineage(labels), filters.condition({"kind": kind} if kind else None)
    if not checked_query(query).strip() or not _has_any(index, scopes, [kind] if kind else KINDS):
        return []
    question = index.ask(query)

    def read(connection: Connection, found: Found) -> tuple[list[Learning], list[Learning], float]:
        episodes = found.traits(connection, TRAITS)
        signals = recall_episodes.in_context(query, question.words, found.matches, found.corpus, episodes)
        # Twice the limit, since a nearer preference and the one that it overrules become one hit.
        places = ranking.best(ranking.total(signals), max(2 * limit, RERANKED if index.reranker else 0))
        hits = _hits(connection, scopes, found, signals, places)
        return hits, _overruling(connection, scopes, hits), found.matches.spread

    hits, others, spread = index.search(recall_items.of(scopes), question, condition, read)
    bonuses = index.rerank(question, [hit.text for hit in hits[:RERANKED]], spread)
    for place, bonus in enumerate(bonuses.tolist()):
        hits[place] = recall_order.scored(hits[place], {"reranker": bonus})
    best = recall_order.settled(hits, others)[:limit]
    return best if max_tokens is None else recall_order.within(best, max_tokens)


def relevant(index: Index, labels: Labels, query: str, *, limit: int) -> list[Learning]:
    """What may enter a prompt unasked: no preferences, and only what passes the relevance floor."""
    scopes, condition = lineage(labels), filters.condition({"kind": {"$ne": "preference"}})
    query = query[:QUERY_CHARS]  # A task's input is not refused for its length.
    if not query.strip() or not _has_any(index, scopes, set(KINDS) - {"preference"}):
        return []
    # Sentence by sentence, because each part of a brief has learnings of its own.
    parts = list(dict.fromkeys(windows.sentences(query)))
    question = index.ask(query, parts if len(parts) <= windows.QUERY_WINDOWS else None)
    terms = {form for word in question.words for form in word.forms}

    def read(connection: Connection, found: Found) -> list[Learning]:
        signals, related = found.matches.signals(), found.matches.related(index.embedder.baseline)
        # One that shares a word may still be named by its topic, which only the learning itself tells.
        possible = related | (found.matches.shared > 0)
        places = ranking.best(np.where(possible, ranking.total(signals), -np.inf), max(limit, _CANDIDATES))
        places = places[possible[places]]
        hits = [
            hit
            for hit, place in zip(_hits(connection, scopes, found, signals, places), places, strict=True)
            if related[place] or recall_order.names_topic(hit, terms)
        ]
        return recall_order.settled(hits[:limit], _overruling(connection, scopes, hits[:limit]))[:limit]

    return index.search(recall_items.of(scopes), question, condition, read)


def _has_any(index: Index, scopes: Sequence[Labels], kinds: Iterable[Kind]) -> bool:
    """Asked first, so that a scope with nothing to find loads no model."""
    return index.database.directly(lambda connection: rows.any_live(connection, scopes, kinds))


def _hits(
    connection: Connection, scopes: Sequence[Labels], found: Found, signals: Signals, places: Ids
) -> list[Learning]:
    ids = [row.key for row in found.rows(connection, places)]
    learnings = {learning.id: learning for learning in rows.by_id(connection, scopes, ids)}
    return [
        recall_order.scored(learnings[id], {name: float(values[place]) for name, values in signals.items()})
        for id, place in zip(ids, places, strict=True)
    ]


def _overruling(connection: Connection, scopes: Sequence[Labels], hits: Sequence[Learning]) -> list[Learning]:
    """The learnings that may have to come before these hits."""
    found: list[Learning] = []
    if any(hit.kind == "preference" and hit.scope != scopes[0] for hit in hits):
        found += rows.live(connection, scopes, "preference")
    seen, latest = {hit.id for hit in hits}, hits
    while wanted := {each.successor for each in latest if each.successor} - seen:
        latest = rows.by_id(connection, scopes, wanted)
        found += latest
        seen |= wanted
    return found
