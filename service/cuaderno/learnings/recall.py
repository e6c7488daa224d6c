"""Find the learnings of a scope and its ancestors."""

from dataclasses import replace

import numpy as np

from cuaderno.core.labels import Labels, lineage, namespace
from cuaderno.core.text import tokens
from cuaderno.database.pool import Connection
from cuaderno.learnings import rows
from cuaderno.learnings.learning import Kind, Learning
from cuaderno.store import filters, matching, namespaces, ranking, reading, windows
from cuaderno.store.index import Index, checked_query
from cuaderno.store.operations import check_count


def recall(
    index: Index, labels: Labels, query: str, *, limit: int, kind: Kind | None, max_tokens: int | None
) -> list[Learning]:
    """The best learnings for a query. A disputed one never comes before its `successor`."""
    check_count(limit, "limit")
    found = _search(index, labels, checked_query(query), {"kind": kind} if kind else {}, limit, None)
    if max_tokens is None:
        return found
    check_count(max_tokens, "max_tokens")
    spent = np.cumsum([tokens(learning.text) for learning in found])
    return [learning for learning, total in zip(found, spent, strict=True) if total <= max_tokens]


def relevant(index: Index, labels: Labels, query: str, *, limit: int) -> list[Learning]:
    """What may enter a prompt unasked: no preferences, and only what passes the relevance floor."""
    parts = windows.spread(windows.sentences(query), 32)
    return _search(index, labels, query, {"kind": {"$ne": "preference"}}, limit, parts)


def _search(
    index: Index, labels: Labels, query: str, filter: dict[str, object], limit: int, parts: list[str] | None
) -> list[Learning]:
    scopes, condition = lineage(labels), filters.condition(filter)

    def has_any(connection: Connection) -> bool:
        searched = namespaces.named(connection, map(namespace, scopes))
        return bool(reading.latest(connection, searched, condition, 1, 0))

    if not query.strip() or not index.database.retrying(has_any):
        return []
    question = index.ask(query, parts)

    def best(connection: Connection) -> list[Learning]:
        reading.snapshot(connection)
        found = matching.find(
            connection, namespaces.named(connection, map(namespace, scopes)), question, condition
        )
        signals = found.matches.signals()
        scores = ranking.total(signals)
        places = ranking.best(scores, len(scores))
        if parts:
            close = ranking.closeness(found.matches.cosines, index.embedder.baseline) >= 0.4
            places = places[(close | (found.matches.shared >= 2))[places]]
        places = places[:limit]
        keys = [row.key for row in found.rows(connection, places)]
        learnings = {learning.id: learning for learning in rows.by_id(connection, scopes, keys)}
        return [
            replace(
                learnings[key],
                score=float(scores[place]),
                signals={name: float(each[place]) for name, each in signals.items()},
            )
            for key, place in zip(keys, places, strict=True)
        ]

    return index.database.retrying(best)
