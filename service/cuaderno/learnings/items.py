"""Learnings as items of the Store. Whoever saves a learning mirrors it here, in the same transaction.

A replaced or withdrawn learning moves to a hidden namespace, which only a recall of the past searches.
"""

from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

from cuaderno.core.labels import Labels, lineage, namespace
from cuaderno.database.pool import Connection
from cuaderno.learnings import episodes, queries
from cuaderno.models.embedder import Vectors
from cuaderno.store import queries as store_queries
from cuaderno.store import values, windows
from cuaderno.store.index import Index
from cuaderno.store.queries import ItemWrite
from cuaderno.types import Learning

_write = lru_cache(32)(ItemWrite)
"""So that `mirror`, under the scope's lock, finds the terms that `embed` has just analysed."""


def embed(index: Index, learnings: Sequence[Learning], *, to_save: bool = True) -> dict[str, Vectors]:
    """The vectors of some learnings' texts, to be made before the transaction that saves them."""
    return index.embed([_item(learning) for learning in learnings], to_save=to_save)


def mirror(
    connection: Connection, index: Index, learnings: Sequence[Learning], vectors: Mapping[str, Vectors]
) -> None:
    """Write the learnings' items. Each keeps its vectors, so `vectors` need only cover new texts."""
    moved = [each for each in learnings if not each.live or len(each.periods) > 1]
    vacated = [ItemWrite(_namespace(each.scope, not each.live), each.id, None) for each in moved]
    index.write(connection, [*vacated, *map(_item, learnings)], vectors)


def remove(connection: Connection, index: Index, labels: Labels, ids: Collection[str]) -> None:
    """Delete the items, with their vectors and terms."""
    writes = [ItemWrite(_namespace(labels, live), id, None) for id in ids for live in (True, False)]
    index.write(connection, writes, {})


def erase(connection: Connection, labels: Labels) -> int:
    """Delete the items of a scope and of every scope under it. Counts those that are no learnings."""
    return store_queries.erase_namespaces(connection, namespace(labels)[:-1])


def of(scopes: Sequence[Labels], *, past: bool = False) -> store_queries.Where:
    """Where to search for the learnings of these scopes."""
    named = [_namespace(labels, live) for labels in scopes for live in (True, False) if live or past]
    return store_queries.Where(named=tuple(named))


def complete_past(index: Index, labels: Labels) -> None:
    """Embed the ended learnings that have no vectors: an earlier release's, and rows that hide one."""

    def lacking(connection: Connection) -> list[Learning]:
        ids = store_queries.unembedded_keys(connection, _namespace(labels, False))
        return queries.by_id(connection, [labels], ids)

    def save(connection: Connection) -> None:
        queries.lock_scope(connection, labels)
        mirror(connection, index, queries.by_id(connection, [labels], [each.id for each in found]), vectors)

    while found := index.database.retrying(lacking):
        vectors = embed(index, found)
        index.database.retrying(save)


def neighbours(
    index: Index, learnings: Sequence[Learning], vectors: Mapping[str, Vectors], limit: int, least: float
) -> list[dict[str, float]]:
    """For each of one scope's learnings, the cosines of the closest that the scope recalls, by id."""
    own = (windows.spread(windows.of_item(_texts(each)), windows.QUERY_WINDOWS) for each in learnings)
    texts = [[vectors[window] for window in some] for some in own]
    no_episodes = values.filter_condition({"kind": {"$ne": "episode"}})
    return index.neighbours(of(lineage(learnings[0].scope)), texts, no_episodes, limit, least)


def _namespace(labels: Labels, live: bool) -> tuple[str, ...]:
    return namespace(labels) if live else (*namespace(labels), store_queries.HIDDEN)


def _item(learning: Learning) -> ItemWrite:
    """A learning as an item of the Store."""
    value = {
        "kind": learning.kind,
        "text": learning.text,
        "subject": learning.subject,
        "topic": learning.topic,
        "verdict": learning.verdict,
        "status": learning.status,
        "at": learning.at.isoformat(),
        "thread": learning.evidence[0].thread if learning.evidence else None,
    }
    keywords = "\n".join((learning.subject or "", learning.verdict or "", *learning.topics))
    traits = episodes.traits_of(learning) if learning.kind == "episode" else None
    home = _namespace(learning.scope, learning.live)
    return _write(home, learning.id, values.as_json(value), _texts(learning), keywords, traits=traits)


def _texts(learning: Learning) -> tuple[str, ...]:
    """The texts by which a learning is found."""
    if learning.kind != "source":
        return (learning.text,)
    # A source's name says little, so each verdict is embedded with the topic that it was given for.
    texts = (f"{each.topic[:400]} — {each.text}" if each.topic else each.text for each in learning.evidence)
    return tuple(dict.fromkeys(texts)) or (learning.text,)
