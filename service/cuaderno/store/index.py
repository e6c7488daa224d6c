"""The model work of the Store, all of which happens before a transaction or after it."""

from collections.abc import Mapping, Sequence

import numpy as np

from cuaderno.core.errors import InvalidInput
from cuaderno.database.pool import Connection, Database
from cuaderno.models.embedder import Embedder, Vectors
from cuaderno.models.reranker import Reranker
from cuaderno.store import identity, passages, windows, writing
from cuaderno.store.matching import Question
from cuaderno.store.ranking import Scores
from cuaderno.store.terms import words
from cuaderno.store.writing import Draft

QUERY_CHARS = 2_000_000
RERANKED = 30
_RERANKER = 0.1
_RERANKER_TOKENS = 300


class Index:
    """What the Store and the learnings share. It doesn't guard the learnings' namespaces."""

    def __init__(self, database: Database, embedder: Embedder, reranker: Reranker | None = None) -> None:
        self.database = database
        self.embedder = embedder
        self.reranker = reranker
        self._claimed = False

    def embed(self, drafts: Sequence[Draft]) -> dict[str, Vectors]:
        """The vectors that `write` needs for these drafts."""
        texts = list(dict.fromkeys(window for draft in drafts for window in draft.windows))
        if not texts:
            return {}
        self._load()
        if not self._claimed:
            self.database.retrying(lambda connection: identity.claim(connection, self.embedder))
            self._claimed = True
        for draft in drafts:
            _ = draft.terms  # Cached, so that no lock is held while a long text is analysed.
        return dict(zip(texts, self.embedder.documents(texts), strict=True))

    def write(self, connection: Connection, drafts: Sequence[Draft], vectors: Mapping[str, Vectors]) -> None:
        writing.write(connection, drafts, self.embedder, vectors)

    def ask(self, query: str, parts: Sequence[str] | None = None) -> Question:
        """Embed a query that isn't blank: window by window, or else each of `parts`."""
        self._load()
        vectors = [self.embedder.query(part) for part in parts or windows.of_query(query)]
        return Question(query, words(query), vectors, self.embedder)

    def rerank(self, question: Question, texts: Sequence[str], spread: float) -> Scores:
        """The reranker's bonus for each of the top hits. None is negative, so they stay the top hits."""
        if self.reranker is None or not texts:
            return np.zeros(len(texts))
        shown = [passages.best_window(question.words, text, _RERANKER_TOKENS) for text in texts]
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
