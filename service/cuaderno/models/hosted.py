"""An embedder behind a provider's API, by `provider:name`."""

import contextvars
import re
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from langchain_core.embeddings import Embeddings

from cuaderno.core.errors import ModelError
from cuaderno.models import provider_errors

_Rows: TypeAlias = list[list[float]]

_NAMED = re.compile(r"\s*([A-Za-z][\w-]+)\s*:(.*)", re.DOTALL)  # One letter is a drive.
_OPENAI = ("openai", "azure_openai")
_QUERIES_ARE_DOCUMENTS = (*_OPENAI, "mistralai", "ollama")
# Cohere takes 96 texts, and OpenAI 8,192 tokens of each and 300,000 in all. No token is less than a byte.
_TEXTS, _TEXT_BYTES, _REQUEST_BYTES = 96, 8_000, 100_000
_TOO_LARGE = (400, 413, 422)
_FITS_ANY_MODEL = 400
_TRIES = 3


def split(name: str) -> tuple[str, str] | None:
    """The provider and its model. None for a folder or a Hugging Face name."""
    found = _NAMED.fullmatch(name)
    return (found[1].lower(), found[2].strip()) if found and not Path(name).is_dir() else None


class Hosted:
    """Safe to share between threads. Its client is made on first use, and every failure is a `ModelError`."""

    def __init__(self, provider: str, model: str, seconds: float) -> None:
        self.name = f"{provider}:{model}"
        self.batches_queries = provider in _QUERIES_ARE_DOCUMENTS
        self._provider, self._seconds = provider, seconds
        self._texts = _TEXTS
        self._lock = threading.Lock()
        self._made: Embeddings | None = None

    def embed_documents(self, texts: list[str]) -> _Rows:
        return [row for batch in self._batches(texts) for row in self._embed(batch, as_query=False)]

    def embed_queries(self, texts: list[str]) -> _Rows:
        if self.batches_queries:
            return self.embed_documents(texts)
        return [self._embed([_fitted(text)], as_query=True)[0] for text in texts]

    def _batches(self, texts: Sequence[str]) -> Iterator[list[str]]:
        batch: list[str] = []
        size = 0
        for text in map(_fitted, texts):
            more = len(text.encode())
            if len(batch) >= self._texts or size + more > _REQUEST_BYTES:
                yield batch
                batch, size = [], 0
            batch.append(text)
            size += more
        yield batch

    def _embed(self, batch: list[str], *, as_query: bool) -> _Rows:
        """A server with lower limits gets half the texts, or the start of one, as a local model reads it."""
        client, first = self._client(), batch[0]
        call = (lambda: [client.embed_query(first)]) if as_query else partial(client.embed_documents, batch)
        answer = self._request(call)
        if not isinstance(answer, Exception):
            if len(answer) != len(batch):
                raise ModelError(
                    f"The embedder {self.name} gave {len(answer)} vectors for {len(batch)} texts."
                )
            return answer
        if (status := provider_errors.status(answer)) in _TOO_LARGE:
            if len(batch) > 1:
                half = (len(batch) + 1) // 2
                rows = self._embed(batch[:half], as_query=False) + self._embed(batch[half:], as_query=False)
                if max(map(len, batch)) <= _FITS_ANY_MODEL:  # Then it was their number.
                    self._texts = min(self._texts, half)
                return rows
            if len(first) > _FITS_ANY_MODEL:
                return self._embed([first[: len(first) // 2]], as_query=as_query)
        cause = provider_errors.of_request(answer, status, self._provider, self._seconds)
        raise ModelError(f"The embedder {self.name} failed: {cause}")

    def _request(self, call: Callable[[], _Rows]) -> _Rows | Exception:
        """The client's error is returned, so that no traceback chains it: it may quote the key."""
        deadline, tries = time.monotonic() + self._seconds, 0
        while True:
            tries += 1
            try:
                return _within(deadline - time.monotonic(), call)
            except Exception as error:  # noqa: BLE001 - the clients' errors share no base class.
                pause = provider_errors.pause(error, tries)
                if tries == _TRIES or pause is None or time.monotonic() + pause >= deadline:
                    return error
            time.sleep(pause)

    def _client(self) -> Embeddings:
        from langchain.embeddings import init_embeddings

        options: dict[str, Any] = {}
        if self._provider in _OPENAI:
            # Checking lengths downloads tiktoken's files and sends token ids, which only OpenAI takes.
            options = {"check_embedding_ctx_length": False, "timeout": self._seconds, "max_retries": 0}
        with self._lock:
            try:
                self._made = self._made or init_embeddings(self.name, **options)
                return self._made
            except Exception as error:  # noqa: BLE001 - as above.
                cause = provider_errors.of_setup(error, self._provider)
        raise ModelError(f"Can't use the embedder {self.name}. {cause}")


def _fitted(text: str) -> str:
    """Providers refuse an empty text, and one that is too long."""
    return text.encode()[:_TEXT_BYTES].decode(errors="ignore") if text.strip() else "…"


def _within(seconds: float, call: Callable[[], _Rows]) -> _Rows:
    """Not every client has a timeout, and none covers an answer that trickles in."""
    outcome: Future[_Rows] = Future()

    def run() -> None:
        try:
            outcome.set_result(call())
        except Exception as error:  # noqa: BLE001 - the caller gets it.
            outcome.set_exception(error)

    context = contextvars.copy_context()
    threading.Thread(target=context.run, args=[run], name="cuaderno-embedder", daemon=True).start()
    return outcome.result(seconds)
