"""LangGraph's `PostgresStore`, as it comes and tuned."""

from collections.abc import Iterator
from contextlib import contextmanager

from langchain_core.embeddings import Embeddings
from langgraph.store.postgres import PostgresStore

from benchmarks.recall.common import stock_store
from cuaderno.models.embedder import Embedder


class Int8(Embeddings):
    """Cuaderno's way of running the model, lent to stock, to tell the model's gain from the Store's."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return self._embedder.documents(texts).tolist()

    def embed_query(self, text: str) -> list[float]:
        return self._embedder.query(text).tolist()


@contextmanager
def tuned_store(url: str, model: Embeddings) -> Iterator[PostgresStore]:
    """Its index scan goes on until it has enough of the tenant's rows, and no query waits for a JIT."""
    with stock_store(url, model) as store:
        store.conn.execute("SET hnsw.iterative_scan = relaxed_order; SET jit = off", prepare=False)
        yield store
