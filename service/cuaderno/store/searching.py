"""One `SearchOp`, from its query to its page of hits."""

from dataclasses import dataclass
from functools import partial

from langgraph.store.base import SearchOp

from cuaderno.database.pool import Connection
from cuaderno.store import filters, namespaces, ranking, reading
from cuaderno.store.index import RERANKED, Index
from cuaderno.store.matching import Found
from cuaderno.store.namespaces import Namespace


@dataclass(frozen=True)
class Hit:
    namespace: Namespace
    row: reading.Row
    score: float | None


def search(index: Index, op: SearchOp) -> list[Hit]:
    prefix, condition = tuple(op.namespace_prefix), filters.condition(op.filter)

    def latest(connection: Connection) -> list[Hit]:
        reading.snapshot(connection)
        searched = namespaces.under(connection, prefix)
        rows = reading.latest(connection, searched, condition, op.limit, op.offset)
        return [Hit(searched.by_id[row.namespace].labels, row, None) for row in rows]

    if not op.query or not op.query.strip():
        return index.database.retrying(latest)
    question = index.ask(op.query)
    # The same hits are reranked for every page, so that no hit is on two pages or on none.
    reranked = RERANKED if index.reranker and op.offset < RERANKED else 0
    start = 0 if reranked else op.offset

    def best(connection: Connection, found: Found) -> tuple[Found, list[reading.Row], ranking.Scores]:
        scores = ranking.total(found.matches.signals())
        places = ranking.best(scores, max(op.offset + op.limit, reranked))[start:]
        return found, found.rows(connection, places, texts=bool(reranked)), scores[places]

    found, rows, scores = index.search(partial(namespaces.under, prefix=prefix), question, condition, best)
    homes, spread = found.searched.by_id, found.matches.spread
    scores[:reranked] += index.rerank(question, ["\n".join(row.texts) for row in rows[:reranked]], spread)
    order = sorted(range(len(rows)), key=lambda place: -scores[place])[op.offset - start :][: op.limit]
    return [Hit(homes[rows[at].namespace].labels, rows[at], float(scores[at])) for at in order]
