"""Learnings as items of the Store. Whoever saves a learning mirrors it here, in the same transaction."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from cuaderno.core.labels import Labels, namespace
from cuaderno.database.pool import Connection
from cuaderno.learnings import recall_traits
from cuaderno.learnings.learning import Learning
from cuaderno.models.embedder import Vectors
from cuaderno.store import filters, matching, namespaces, ranking, values, windows
from cuaderno.store.index import Index
from cuaderno.store.writing import Draft


def embed(index: Index, learnings: Sequence[Learning], *, to_save: bool = True) -> dict[str, Vectors]:
    """The model work for new learnings, to be done before the transaction."""
    return index.embed([_draft(learning) for learning in learnings], to_save=to_save)


def mirror(
    connection: Connection, index: Index, learnings: Sequence[Learning], vectors: Mapping[str, Vectors]
) -> None:
    """Write the learnings' items, and delete those of replaced ones. No model runs.

    An item keeps the vectors that it has, so `vectors` need only cover new texts and new evidence.
    """
    index.write(connection, [_draft(learning) for learning in learnings], vectors)


def remove(connection: Connection, index: Index, labels: Labels, ids: Sequence[str]) -> None:
    """Delete the items, with their vectors and terms."""
    index.write(connection, [Draft(namespace(labels), id, None) for id in ids], {})


def erase(connection: Connection, labels: Labels) -> None:
    """Delete the items of a scope and of every scope under it."""
    namespaces.erase(connection, namespace(labels)[:-1])


def of(scopes: Sequence[Labels]) -> Callable[[Connection], namespaces.Searched]:
    """Where to search for the learnings of these scopes."""
    return lambda connection: namespaces.named(connection, map(namespace, scopes))


def neighbours(
    index: Index, learning: Learning, vectors: Mapping[str, Vectors], limit: int
) -> list[tuple[str, float]]:
    """Ids and cosines of the closest learnings of the same kind and scope, given `embed`'s vectors."""
    own = [vectors[window] for window in windows.spread(_draft(learning).windows, windows.QUERY_WINDOWS)]
    question = matching.Question(learning.text, (), own)

    def closest(connection: Connection, found: matching.Found) -> list[tuple[str, float]]:
        places = ranking.best(found.matches.cosines, limit)
        cosines = np.take(found.matches.cosines, places).tolist()
        return [
            (row.key, cosine) for row, cosine in zip(found.rows(connection, places), cosines, strict=True)
        ]

    return index.search(of([learning.scope]), question, filters.condition({"kind": learning.kind}), closest)


def _draft(learning: Learning) -> Draft:
    if learning.status == "replaced":
        return Draft(namespace(learning.scope), learning.id, None)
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
    traits = recall_traits.of(learning) if learning.kind == "episode" else None
    return Draft(
        namespace(learning.scope),
        learning.id,
        values.as_json(value),
        _texts(learning),
        keywords,
        traits=traits,
    )


def _texts(learning: Learning) -> tuple[str, ...]:
    if learning.kind != "source":
        return (learning.text,)
    # A source's name says little, so each verdict is embedded with the topic that it was given for.
    texts = (f"{each.topic[:400]} — {each.text}" if each.topic else each.text for each in learning.evidence)
    return tuple(dict.fromkeys(texts)) or (learning.text,)
