"""The model work of the Store, all of which happens before a transaction or after it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeVar

import numpy as np
from psycopg import sql

from cuaderno.core.errors import InvalidInput
from cuaderno.core.settings import read_settings
from cuaderno.database.pool import Connection, Database
from cuaderno.language.analyser import of_query
from cuaderno.models.cross_encoders import Reranker
from cuaderno.models.embedder import Embedder, Vectors
from cuaderno.store import embedders, passages, queries, search, windows
from cuaderno.store.queries import ItemWrite, Searched
from cuaderno.store.ranking import Scores
from cuaderno.store.search import EmbeddedQuery, SearchResult
from cuaderno.store.sketches import Sketches

T = TypeVar("T")

QUERY_CHARS = 2_000_000
RERANKED = 30
_RERANKER = 0.1
_RERANKER_TOKENS = 300


class Index:
    """What the Store and the learnings share. It doesn't guard the learnings' namespaces."""

    def __init__(self, database: Database, embedder: Embedder, reranker: str | None = None) -> None:
        self.database = database
        self.embedder = embedder
        self.reranker = None if reranker is None else Reranker(reranker)
        self.sketches = Sketches(int(read_settings().search_mb * 1e6))
        self._claimed = False
        self._checked = ""

    def embed(self, drafts: Sequence[ItemWrite], *, to_save: bool = True) -> dict[str, Vectors]:
        """The vectors that `write` needs. Unless they are `to_save`, the database isn't told the embedder."""
        texts = list(dict.fromkeys(window for draft in drafts for window in draft.windows))
        if not texts:
            return {}
        self._load()
        if to_save and not self._claimed:
            self.database.retrying(lambda connection: embedders.claim(connection, self.embedder))
            self._claimed = True
        for draft in drafts:
            _ = draft.terms  # Cached, so that no lock is held while a long text is analysed.
        return dict(zip(texts, self.embedder.documents(texts), strict=True))

    def write(
        self, connection: Connection, drafts: Sequence[ItemWrite], vectors: Mapping[str, Vectors]
    ) -> None:
        queries.write(connection, drafts, self.embedder, vectors)

    def ask(self, query: str, parts: Sequence[str] | None = None) -> EmbeddedQuery:
        """Embed a query that isn't blank: window by window, or else all of `parts` in one call."""
        self._load()
        vectors = self.embedder.queries(parts) if parts else self.embedder.each_query(windows.of_query(query))
        return EmbeddedQuery(query, of_query(query), list(vectors))

    def search(
        self,
        where: Callable[[Connection], Searched],
        question: EmbeddedQuery,
        condition: sql.Composable | None,
        read: Callable[[Connection, SearchResult], T],
    ) -> T:
        """Match the question against some namespaces, and `read` the outcome in the same snapshot."""
        return self.search_each(where, [question], condition, lambda c, found: read(c, next(found)))

    def search_each(
        self,
        where: Callable[[Connection], Searched],
        questions: Sequence[EmbeddedQuery],
        condition: sql.Composable | None,
        read: Callable[[Connection, Iterator[SearchResult]], T],
    ) -> T:
        """As `search`, for one or more questions in one snapshot."""
        # Another thread may take a sketch past this snapshot. What was held before it can't be ahead of it.
        earlier, dimensions = self.sketches.held, len(questions[0].vectors[0])

        def work(connection: Connection) -> T:
            queries.snapshot(connection)
            searched = where(connection)
            if searched.indexed and searched.origin != self._checked:
                embedders.current(connection, self.embedder)
                self._checked = searched.origin
            sketches = {
                home.id: sketch
                for home in searched.by_id.values()
                if (sketch := self.sketches.of(connection, searched, home, dimensions, earlier))
            }
            found = (search.find(connection, searched, sketches, each, condition) for each in questions)
            return read(connection, found)

        return self.database.retrying(work)

    def rerank(self, question: EmbeddedQuery, texts: Sequence[str], spread: float) -> Scores:
        """The reranker's bonus for each of the top hits. None is negative, so they stay the top hits."""
        if self.reranker is None or not texts:
            return np.zeros(len(texts))
        asked = passages.among(question.words, texts)
        shown = [passages.best_window(asked, text, _RERANKER_TOKENS) for text in texts]
        logits = np.array(self.reranker.logits(windows.windows(question.text)[0], shown))
        bonus: Scores = spread * _RERANKER * (logits - logits.min())
        return bonus

    def _load(self) -> None:
        _ = self.embedder.fingerprint  # Cached, so that checking it inside a transaction runs no model.


def checked_query(query: object) -> str:
    if not isinstance(query, str):
        raise InvalidInput(f"A query must be text, not {type(query).__name__}.")
    if len(query) > QUERY_CHARS:
        raise InvalidInput(f"The query has {len(query):,} characters; the limit is {QUERY_CHARS:,}.")
    return query
