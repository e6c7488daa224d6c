"""Match a query against every item of some namespaces.

Postgres computes the cosines and finds the postings, each in one scan of an index with no join.
They come back as packed arrays, and `ranking` does the rest.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from psycopg import sql

from cuaderno.database.pool import Connection
from cuaderno.models.embedder import Embedder, Vectors
from cuaderno.store import identity, ranking, reading
from cuaderno.store.digests import number
from cuaderno.store.namespaces import Searched
from cuaderno.store.ranking import Ids, Matches, Scores
from cuaderno.store.terms import Word

_COSINE = np.dtype([("item", ">i8"), ("namespace", ">i8"), ("cosine", ">f8")])


@dataclass(frozen=True)
class Question:
    """A query after the embedder's work."""

    text: str
    words: Sequence[Word]
    vectors: Sequence[Vectors]
    embedder: Embedder


@dataclass(frozen=True)
class Found:
    matches: Matches
    homes: Ids
    """The namespace of each match."""
    corpus: ranking.Corpus

    def rows(self, connection: Connection, places: Ids, *, texts: bool = False) -> list[reading.Row]:
        homes, ids = self.homes[places].tolist(), self.matches.ids[places].tolist()
        return reading.by_id(connection, homes, ids, texts=texts)


def find(
    connection: Connection, searched: Searched, question: Question, condition: sql.Composable | None = None
) -> Found:
    """Match the live, indexed items that pass `condition`. The transaction must be a `reading.snapshot`."""
    ids, homes, cosines = _cosines(connection, searched, question)
    if condition is None:
        expired = sql.SQL("namespace = ANY({}::bigint[]) AND expires_at <= now()").format(searched.ids)
        wanted = ~np.isin(ids, _ids(connection, expired))
    else:
        wanted = np.isin(ids, _ids(connection, reading.passing(searched, condition)))
    corpus = _corpus(connection, searched, question.words)
    return Found(ranking.match(question.words, corpus, ids[wanted], cosines[wanted]), homes[wanted], corpus)


def traits(connection: Connection, searched: Searched, record: np.dtype[np.void]) -> NDArray[np.void]:
    """The `item` id and the `traits` of each item that has some, which must all be of the type `record`."""
    [row] = connection.execute(
        """SELECT string_agg(int8send(id) || traits, '') FROM cuaderno.items
           WHERE namespace = ANY(%s::bigint[]) AND traits IS NOT NULL""",
        [searched.ids],
        binary=True,
    )
    return np.frombuffer(row["string_agg"] or b"", np.dtype([("item", ">i8"), ("traits", record)]))


def _corpus(connection: Connection, searched: Searched, words: Sequence[Word]) -> ranking.Corpus:
    forms = {number(form): form for word in words for form in word.forms}
    rows = connection.execute(
        """SELECT term, string_agg(int8send(item) || int4send(count) || int4send(length), '') AS postings
           FROM cuaderno.terms WHERE namespace = ANY(%s::bigint[]) AND term = ANY(%s::bigint[])
           GROUP BY term""",
        [searched.ids, list(forms)],
        binary=True,
    )
    postings = {forms[row["term"]]: np.frombuffer(row["postings"], ranking.POSTING) for row in rows}
    return ranking.Corpus(searched.indexed, searched.length / max(searched.indexed, 1), postings)


def _cosines(connection: Connection, searched: Searched, question: Question) -> tuple[Ids, Ids, Scores]:
    """For each item, by rising id: the best cosine of any of its windows with any of the query's."""
    packed = b""
    if searched.indexed:
        distances = ", ".join(["embedding <#> %b"] * len(question.vectors))
        [row] = connection.execute(
            f"""SELECT string_agg(
                    int8send(item) || int8send(namespace) || float8send(-least({distances})), '')
                FROM cuaderno.vectors WHERE namespace = ANY(%s::bigint[]) AND embedder = %s""",
            [*question.vectors, searched.ids, identity.current(connection, question.embedder)],
            binary=True,
        )
        packed = row["string_agg"] or b""
    windows = np.frombuffer(packed, _COSINE)
    ids, first, places = np.unique(windows["item"].astype(np.int64), return_index=True, return_inverse=True)
    cosines = np.full(len(ids), -1.0)
    np.maximum.at(cosines, places, windows["cosine"].astype(np.float64))
    return ids, windows["namespace"][first].astype(np.int64), cosines


def _ids(connection: Connection, where: sql.Composable) -> Ids:
    query = sql.SQL("SELECT string_agg(int8send(id), '') FROM cuaderno.items WHERE {}").format(where)
    [row] = connection.execute(query, binary=True)
    return np.frombuffer(row["string_agg"] or b"", ">i8").astype(np.int64)
