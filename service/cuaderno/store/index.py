"""Writing and searching items, as the Store and the learnings both do. No model runs in a transaction."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

import numpy as np
from psycopg import sql

from cuaderno.core.errors import InvalidInput
from cuaderno.core.settings import read_settings
from cuaderno.database.pool import Connection, Database
from cuaderno.language.analyser import of_query
from cuaderno.models.cross_encoders import Reranker
from cuaderno.models.embedder import Embedder, Vectors
from cuaderno.store import embedders, passages, queries, ranking, search, windows
from cuaderno.store.queries import ItemWrite, Searched, Where
from cuaderno.store.ranking import Scores
from cuaderno.store.search import EmbeddedQuery, SearchResult
from cuaderno.store.sketches import Held, Sketches

T = TypeVar("T")

QUERY_CHARS = 2_000_000
RERANKED = 30
"""How many of the best hits a reranker sees."""
_RERANKER = 0.1
_RERANKER_TOKENS = 300
_EXPECTED_PLACES, _EXPECTED_NAMESPACES = 2_000, 16
"""For so many `Where`s, a process remembers which namespaces each covered, if they were no more than this."""


class Index:
    """The items, with a process's models and sketches. It doesn't guard the learnings' namespaces."""

    def __init__(self, database: Database, embedder: Embedder, reranker: str | None = None) -> None:
        self.database = database
        self.embedder = embedder
        self.reranker = None if reranker is None else Reranker(reranker)
        self.sketches = Sketches(int(read_settings().search_mb * 1e6))
        self._claimed = False
        self._checked = ""
        """The origin at which this embedder was last found to be the database's."""
        self._expected: dict[Where, Searched] = {}
        """What recent searches covered. It is only a guess, which the next search there checks."""

    def embed(self, writes: Sequence[ItemWrite], *, to_save: bool = True) -> dict[str, Vectors]:
        """The vectors that `write` needs. Unless they are `to_save`, the database isn't told the embedder."""
        texts = list(dict.fromkeys(window for write in writes for window in write.windows))
        if not texts:
            return {}
        _ = self.embedder.fingerprint  # Cached, so that checking it inside a transaction runs no model.
        if to_save and not self._claimed:
            self.database.retrying(lambda connection: embedders.claim(connection, self.embedder))
            self._claimed = True
        for write in writes if to_save else ():
            _ = write.terms  # Cached, so that no lock is held while a long text is analysed.
        return dict(zip(texts, self.embedder.documents(texts), strict=True))

    def write(
        self, connection: Connection, writes: Sequence[ItemWrite], vectors: Mapping[str, Vectors]
    ) -> None:
        """Write items in the caller's transaction; of two for one key, the later.

        A window that is not in `vectors` keeps its vector from an overwritten or deleted item of that key.
        """
        if latest := list({(write.namespace, write.key): write for write in writes}.values()):
            queries.hold_embedder(connection)
            made_by = embedders.for_writing(connection, self.embedder) if vectors else None
            queries.write_items(connection, latest, made_by, vectors)

    def ask(self, query: str, parts: Sequence[str] | None = None) -> EmbeddedQuery:
        """Embed a query that isn't blank: window by window, or else all of `parts` in one call."""
        _ = self.embedder.fingerprint  # Cached, as in `embed`.
        vectors = self.embedder.queries(parts) if parts else self.embedder.each_query(windows.of_query(query))
        return EmbeddedQuery(query, of_query(query), list(vectors))

    def search(
        self,
        where: Where,
        query: EmbeddedQuery,
        condition: sql.Composable | None,
        read: Callable[[Connection, SearchResult], T],
    ) -> T:
        """Match the query against some namespaces, and `read` the result in the same snapshot."""
        earlier = self.sketches.held

        def work(connection: Connection) -> T:
            queries.snapshot(connection)
            if not (found := self._as_expected(connection, where, query, condition)):
                searched, sketches = self._look(connection, where, len(query.vectors[0]), earlier)
                found = search.find(connection, searched, sketches, query, condition)
            return read(connection, found)

        return self.database.retrying(work)

    def search_at_once(
        self, where: Where, query: EmbeddedQuery, read: Callable[[Connection, SearchResult], T]
    ) -> T | None:
        """As `search`, without the round trips of a transaction. None if only `search` can answer.

        The matches are those of one snapshot, but an item may have gone by the time that `read` wants it.
        """

        def work(connection: Connection) -> T | None:
            found = self._as_expected(connection, where, query, None)
            return read(connection, found) if found else None

        return self.database.directly(work) if where in self._expected else None

    def neighbours(
        self,
        where: Where,
        texts: Sequence[Sequence[Vectors]],
        condition: sql.Composable | None,
        limit: int,
        least: float,
    ) -> list[dict[str, float]]:
        """For each text, given as its windows' vectors, the cosines of the closest items by key, best first.

        They pass `condition` and have cosines of at least `least`. One scan serves many texts.
        It is meant for items without a TTL, and doesn't look whether one has expired.
        """
        earlier = self.sketches.held

        def work(connection: Connection) -> list[dict[str, float]]:
            queries.snapshot(connection)
            searched, sketches = self._look(connection, where, len(texts[0][0]), earlier)
            return search.neighbours(connection, searched, sketches, texts, condition, limit, least)

        return self.database.retrying(work)

    def rerank(self, query: EmbeddedQuery, texts: Sequence[str], spread: float) -> Scores:
        """The reranker's bonus for each of the top hits. None is negative, so they stay the top hits."""
        if self.reranker is None or not texts:
            return np.zeros(len(texts))
        asked = passages.among(query.words, texts)
        shown = [passages.best_window(asked, text, _RERANKER_TOKENS) for text in texts]
        logits = np.array(self.reranker.logits(windows.windows(query.text)[0], shown))
        bonus: Scores = spread * _RERANKER * (logits - logits.min())
        return bonus

    def _look(
        self, connection: Connection, where: Where, dimensions: int, earlier: Held
    ) -> tuple[Searched, Held]:
        """The namespaces as this snapshot sees them, and their sketches."""
        searched = queries.find_namespaces(connection, where)
        if searched.origin != self._checked and any(home.indexed for home in searched.by_id.values()):
            embedders.current(connection, self.embedder)
            self._checked = searched.origin
        if (sketches := self.sketches.up_to_date(searched)) is None:
            # Where writes come between the searches, each guess would waste a scan of the sketch.
            self._expected.pop(where, None)
            return searched, self.sketches.caught_up(connection, searched, dimensions, earlier)
        if len(self._expected) >= _EXPECTED_PLACES:
            self._expected.clear()
        if searched.origin == self._checked and len(searched.by_id) <= _EXPECTED_NAMESPACES:
            self._expected[where] = searched
        return searched, sketches

    def _as_expected(
        self, connection: Connection, where: Where, query: EmbeddedQuery, condition: sql.Composable | None
    ) -> SearchResult | None:
        """The search in one statement, if it covers what the last one there did, and no sketch is behind."""
        expected = self._expected.get(where) if len(query.words) < ranking.MANY_WORDS else None
        if not expected or (sketches := self.sketches.up_to_date(expected)) is None:
            return None
        if found := search.find_as_expected(connection, where, expected, sketches, query, condition):
            self._expected[where] = found.searched  # One that has grown large gets a sketch the next time.
        else:
            self._expected.pop(where, None)
        return found


def checked_query(query: object) -> str:
    if not isinstance(query, str):
        raise InvalidInput(f"A query must be text, not {type(query).__name__}.")
    if len(query) > QUERY_CHARS:
        raise InvalidInput(f"The query has {len(query):,} characters; the limit is {QUERY_CHARS:,}.")
    return query
