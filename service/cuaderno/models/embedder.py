"""Texts to unit vectors, with a local model or any LangChain `Embeddings`."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TypeAlias

import numpy as np
from langchain_core.embeddings import Embeddings
from numpy.typing import NDArray

from cuaderno.core.caching import cached_property
from cuaderno.core.errors import InvalidInput, ModelError
from cuaderno.core.text import storable
from cuaderno.core.twins import aside
from cuaderno.models import loading

Vectors: TypeAlias = NDArray[np.float32]

# An embedder is known by its vectors for these texts. Changing them makes every database refuse its own.
PROBES = (
    "The invoice was paid two days after the deadline.",
    "Which mountain birds fly south in winter?",
    "Restart the server once the backup has finished.",
    "Mi abuela prepara sopa de lentejas los domingos.",
    "这座桥是去年春天建成的。",
)


class Embedder:
    """Safe to share between threads. Building one loads nothing."""

    def __init__(self, source: str | Path | Embeddings) -> None:
        self._model: Embeddings | _Local
        if isinstance(source, Embeddings):
            model = getattr(source, "model", None) or getattr(source, "model_name", None)
            self.name = type(source).__name__ + (f"({model})" if isinstance(model, str) else "")
            self._model = source
        elif isinstance(source, str | Path) and str(source).strip():
            self.name = str(Path(source).expanduser()) if str(source).startswith("~/") else str(source)
            self._model = _Local(self.name)
        else:
            raise InvalidInput(
                f"An embedder is a model's name, a folder or a LangChain Embeddings, not {source!r:.60}."
            )
        self._waiting = aside if isinstance(source, Embeddings) else nullcontext

    def documents(self, texts: Sequence[str]) -> Vectors:
        """One row for each text."""
        if not texts:
            return np.empty((0, 0), np.float32)
        with self._waiting():
            answer = self._model.embed_documents([storable(text) for text in texts])
        return self._unit(answer, len(texts))

    def query(self, text: str) -> Vectors:
        with self._waiting():
            answer = self._model.embed_query(storable(text))
        vector: Vectors = self._unit([answer], 1)[0]
        return vector

    def queries(self, texts: Sequence[str]) -> Vectors:
        """From one call: a row for each text or, as LangChain's embedders take one query, a row for all."""
        if len(texts) == 1 or not isinstance(self._model, _Local):
            return self.query(" ".join(texts))[None]
        return self._unit(self._model.embed_queries([storable(text) for text in texts]), len(texts))

    @cached_property
    def fingerprint(self) -> Vectors:
        """The vectors of the probe texts."""
        return self.documents(PROBES)

    @cached_property
    def baseline(self) -> float:
        """The cosine that this model gives unrelated texts: near 0 for some models, over 0.7 for others."""
        cosines = self.fingerprint @ self.fingerprint.T
        return float(cosines[np.triu_indices(len(PROBES), 1)].mean())

    def _unit(self, answer: object, count: int) -> Vectors:
        try:
            vectors = np.asarray(answer, np.float32)
        except (TypeError, ValueError):
            vectors = np.empty(0, np.float32)
        if vectors.ndim != 2 or len(vectors) != count or not vectors.size or not np.isfinite(vectors).all():
            raise ModelError(
                f"The embedder {self.name} must return one vector of finite numbers for each text, "
                "all of one length."
            )
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        return (vectors / np.where(lengths > 0, lengths, 1)).astype(np.float32, copy=False)


class _Local:
    """A sentence-transformers model."""

    def __init__(self, name: str) -> None:
        self._model = loading.Lazy("SentenceTransformer", name, "embedder")

    def embed_documents(self, texts: list[str]) -> Vectors:
        return self._model().run("document", [(text,) for text in texts])

    def embed_queries(self, texts: list[str]) -> Vectors:
        return self._model().run("query", [(text,) for text in texts])

    def embed_query(self, text: str) -> Vectors:
        vector: Vectors = self.embed_queries([text])[0]
        return vector
