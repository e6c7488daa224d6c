"""What the recall benchmarks share: a throwaway database, one model for both sides, and stock's Store."""

import argparse
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from langchain_core.embeddings import Embeddings
from langgraph.store.postgres import PostgresStore

from cuaderno.core.settings import read_settings
from cuaderno.database.servers import temporary_postgres
from cuaderno.models import originals
from cuaderno.models.embedder import Embedder


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds the data sets")
    return parser


@contextmanager
def throwaway_database() -> Iterator[str]:
    with temporary_postgres() as server:
        yield server.url


@contextmanager
def stock_store(url: str, model: Embeddings) -> Iterator[PostgresStore]:
    """LangGraph's `PostgresStore` as it comes, on the field `text`. It gets `Model` in float32."""
    if isinstance(model, Model):
        model = Float32()
    dimensions = len(model.embed_query("size"))
    with PostgresStore.from_conn_string(
        url, index={"dims": dimensions, "embed": model, "fields": ["text"]}
    ) as store:
        store.setup()
        yield store


class Model(Embeddings):
    """The default embedder, as Cuaderno runs it. It embeds each text once, however many stores ask."""

    def __init__(self) -> None:
        self._embedder = Embedder(read_settings().embedder)
        self._documents: dict[str, list[float]] = {}
        self._queries: dict[str, list[float]] = {}

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        new = [text for text in texts if text not in self._documents]
        self._documents.update(zip(new, self._embedder.documents(new).tolist(), strict=True))
        return [self._documents[text] for text in texts]

    def embed_query(self, text: str) -> list[float]:
        if text not in self._queries:
            self._queries[text] = self._embedder.query(text).tolist()
        return self._queries[text]


class Float32(Embeddings):
    """The default embedder through sentence-transformers, as stock runs it."""

    def __init__(self) -> None:
        self._model = originals.load("SentenceTransformer", read_settings().embedder, "embedder")

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return self._model.encode_document(texts, show_progress_bar=False).tolist()

    def embed_query(self, text: str) -> list[float]:
        return self._model.encode_query(text, show_progress_bar=False).tolist()


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In Markdown, as the docs hold it."""
    for row in (columns, ["---"] * len(columns), *rows):
        print("|", " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row), "|")
    print(flush=True)
