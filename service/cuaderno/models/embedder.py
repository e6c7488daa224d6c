"""Texts to unit vectors, with a local model, a hosted one or any LangChain `Embeddings`."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TypeAlias

import numpy as np
from langchain_core.embeddings import Embeddings
from numpy.typing import NDArray

from cuaderno.core.caching import cached_property
from cuaderno.core.errors import InvalidInput, ModelError
from cuaderno.core.settings import read_settings
from cuaderno.core.text import storable
from cuaderno.core.twins import aside
from cuaderno.models import hosted, local
from cuaderno.models.runtime import Task

Vectors: TypeAlias = NDArray[np.float32]

# An embedder is known by its vectors for these texts. Changing them makes every database refuse its own.
PROBES = (
    "The invoice was paid two days after the deadline.",
    "Which mountain birds fly south in winter?",
    "Restart the server once the backup has finished.",
    "Mi abuela prepara sopa de lentejas los domingos.",
    "这座桥是去年春天建成的。",
)
_PREFIX_CHARS = 300


class Embedder:
    """An embedding model, which loads on first use. Safe to share between threads.

    `prefixes` go before queries and before documents. They default to the settings'.
    """

    def __init__(self, source: str | Path | Embeddings, prefixes: tuple[str, str] | None = None) -> None:
        settings = read_settings()
        given = (settings.query_prefix, settings.document_prefix) if prefixes is None else prefixes
        prefixes = _checked(given)
        self._document_prefix = prefixes[1]
        self._model: _Local | hosted.Hosted | _Given
        self.local_name: str | None = None
        """A local model's folder or Hugging Face name."""
        named = hosted.split(source) if isinstance(source, str) else None
        if isinstance(source, Embeddings):
            self._model = _Given(source)
        elif named and named[0] != "huggingface":  # LangChain would run that one locally too.
            self._model = hosted.Hosted(*named, settings.embedder_seconds)
        elif isinstance(source, str | Path) and (name := named[1] if named else str(source)).strip():
            self.local_name = str(Path(name).expanduser()) if name.startswith("~/") else name
            self._model = _Local(self.local_name, *prefixes)
        else:
            raise InvalidInput(
                "An embedder is a model's name, a folder, provider:name or a LangChain Embeddings, "
                f"not {source!r:.60}."
            )
        self.name = self._model.name
        if self._document_prefix:
            self.name += f" with the document prefix {self._document_prefix!r}"
        self.with_nli = not isinstance(self._model, hosted.Hosted) if settings.nli is None else settings.nli
        self._waiting = nullcontext if self.local_name else aside
        # A local model puts them there itself, in place of its own.
        self._before_query, self._before_document = ("", "") if self.local_name else prefixes

    def documents(self, texts: Sequence[str]) -> Vectors:
        """A row for each text that is to be found."""
        return self._embedded(self._model.embed_documents, self._before_document, texts)

    def query(self, text: str) -> Vectors:
        vector: Vectors = self.each_query([text])[0]
        return vector

    def each_query(self, texts: Sequence[str]) -> Vectors:
        """A row for each query, from as few calls as the model allows."""
        return self._embedded(self._model.embed_queries, self._before_query, texts)

    def queries(self, texts: Sequence[str]) -> Vectors:
        """A row for each query or, if the model takes one at a time, one row for them all together."""
        return self.each_query(texts if self._model.batches_queries else [" ".join(texts)])

    @cached_property
    def fingerprint(self) -> Vectors:
        """The vectors of the probe texts.

        A prefix may move them no further than other hardware does, so it also flips the signs of some
        dimensions. That leaves the cosines between them as they are.
        """
        vectors = self.documents(PROBES)
        if self._document_prefix:
            drawn = hashlib.shake_256(self._document_prefix.encode()).digest(vectors.shape[1])
            vectors[:, np.frombuffer(drawn, np.uint8) > 127] *= -1
        return vectors

    @cached_property
    def baseline(self) -> float:
        """The cosine that this model gives unrelated texts: near 0 for some models, over 0.7 for others."""
        cosines = self.fingerprint @ self.fingerprint.T
        return float(cosines[np.triu_indices(len(PROBES), 1)].mean())

    def _embedded(self, embed: Callable[[list[str]], object], prefix: str, texts: Sequence[str]) -> Vectors:
        """Call the model, check its answer, and scale each vector to length 1."""
        if not (count := len(texts)):
            return np.empty((0, 0), np.float32)
        with self._waiting():
            answer = embed([storable(prefix + text) for text in texts])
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


def _checked(prefixes: object) -> tuple[str, str]:
    match prefixes:
        case (str(query), str(document)) if max(len(query), len(document)) <= _PREFIX_CHARS:
            return storable(query), storable(document)
    raise InvalidInput(
        f"An embedder's prefixes are two texts of at most {_PREFIX_CHARS} characters, "
        f"for queries and for documents, not {prefixes!r:.60}."
    )


class _Local:
    """A sentence-transformers model."""

    batches_queries = True

    def __init__(self, name: str, query_prefix: str, document_prefix: str) -> None:
        self.name = name
        given: dict[Task, str] = {"query": query_prefix, "document": document_prefix}
        prompts = {task: prefix for task, prefix in given.items() if prefix}
        self._model = local.Lazy("SentenceTransformer", name, "embedder", prompts)

    def embed_documents(self, texts: list[str]) -> Vectors:
        return self._model().run("document", [(text,) for text in texts])

    def embed_queries(self, texts: list[str]) -> Vectors:
        return self._model().run("query", [(text,) for text in texts])


class _Given:
    """A user's `Embeddings`."""

    batches_queries = False

    def __init__(self, source: Embeddings) -> None:
        model = getattr(source, "model", None) or getattr(source, "model_name", None)
        self.name = type(source).__name__ + (f"({model})" if isinstance(model, str) else "")
        self._source = source

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return self._source.embed_documents(texts)

    def embed_queries(self, texts: list[str]) -> list[list[float]]:
        return [self._source.embed_query(text) for text in texts]
