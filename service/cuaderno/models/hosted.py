"""Models behind a provider's API, named as `provider:name`: embedders, and users' chat models."""

import os
import re
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from langchain_core.embeddings import Embeddings
from pydantic import ValidationError

from cuaderno.core.errors import InvalidInput, ModelError
from cuaderno.core.twins import started

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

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
    """The provider and the model in `provider:name`. None for a folder or a Hugging Face name."""
    found = _NAMED.fullmatch(name)
    return (found[1].lower(), found[2].strip()) if found and not Path(name).is_dir() else None


class Hosted:
    """A provider's embedder, which threads may share. It connects on first use, and fails by `ModelError`."""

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
        """Embed a batch. If the server finds it too large, it gets half the texts, or the start of one."""
        client, first = self._client(), batch[0]
        call = (lambda: [client.embed_query(first)]) if as_query else partial(client.embed_documents, batch)
        answer = self._request(call)
        if not isinstance(answer, Exception):
            if len(answer) != len(batch):
                raise ModelError(
                    f"The embedder {self.name} gave {len(answer)} vectors for {len(batch)} texts."
                )
            return answer
        if (status := _http_status(answer)) in _TOO_LARGE:
            if len(batch) > 1:
                half = (len(batch) + 1) // 2
                rows = self._embed(batch[:half], as_query=False) + self._embed(batch[half:], as_query=False)
                if max(map(len, batch)) <= _FITS_ANY_MODEL:  # Then it was their number.
                    self._texts = min(self._texts, half)
                return rows
            if len(first) > _FITS_ANY_MODEL:
                return self._embed([first[: len(first) // 2]], as_query=as_query)
        cause = _why_it_failed(answer, status, self._provider, self._seconds)
        raise ModelError(f"The embedder {self.name} failed: {cause}")

    def _request(self, call: Callable[[], _Rows]) -> _Rows | Exception:
        """Make the call, a few times if that may help.

        The client's error is returned and not raised, so that no traceback chains it: it may quote the key.
        """
        deadline, tries = time.monotonic() + self._seconds, 0
        while True:
            tries += 1
            try:
                return _within(deadline - time.monotonic(), call)
            except Exception as error:  # noqa: BLE001 - the clients' errors share no base class.
                pause = _pause_after(error, tries)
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
                cause = _why_no_client(error, self._provider)
        raise ModelError(f"Can't use the embedder {self.name}. {cause}")


def _fitted(text: str) -> str:
    """The text as providers take it: neither empty nor too long."""
    return text.encode()[:_TEXT_BYTES].decode(errors="ignore") if text.strip() else "…"


def _within(seconds: float, call: Callable[[], _Rows]) -> _Rows:
    """Make the call with a time limit. Not every client has one, and none covers an answer that trickles."""
    return started(call).result(seconds)


# What an embedder's error means. A provider's answer is never shown: it may quote a key or a text.


_KEYS = {
    "openai": "OPENAI_API_KEY",
    "azure_openai": "AZURE_OPENAI_API_KEY",
    "cohere": "COHERE_API_KEY",
    "google_genai": "GOOGLE_API_KEY",
    "mistralai": "MISTRAL_API_KEY",
}
_SECRET_VARIABLE = re.compile("KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL")
_NO_KEY = re.compile("api[ _]key|credentials", re.IGNORECASE)


def _why_no_client(error: Exception, provider: str) -> str:
    """Why the client couldn't be made."""
    said = error.errors()[0]["msg"] if isinstance(error, ValidationError) else str(error)
    if isinstance(error, ImportError):
        package = re.search(r"pip install ([\w-]+)", said)
        return f"Its client is missing: pip install {package[1]}" if package else _masked(said)
    if "is not supported" in said and (known := re.findall(r"- (\w+): ", said)):
        return (
            f"LangChain has no provider of embeddings named {provider!r}, only {', '.join(known)}. "
            "For a server with OpenAI's API, use openai:NAME and set OPENAI_BASE_URL."
        )
    if provider in _KEYS and not os.environ.get(_KEYS[provider]) and _NO_KEY.search(said):
        return f"It has no key: set {_KEYS[provider]}."
    return _masked(said) or type(error).__name__


def _why_it_failed(error: Exception, status: int | None, provider: str, seconds: float) -> str:
    """Why a request failed, and what to check."""
    if status in (401, 403):
        return f"the provider refused the key ({status}). Check {_KEYS.get(provider, 'its credentials')}."
    if status == 404:
        return "the provider has no such model (404). Check its name and the server's address."
    if status == 429:
        return "the provider's rate limit or quota is used up (429). Try again later, or raise the limit."
    if status and status >= 500:
        return f"the provider has a fault ({status}). Try again later."
    if status:
        return f"the provider refused the request ({status}). Check the key, and that the model embeds."
    if _is(error, "Timeout"):
        return f"it timed out, with no answer in {seconds:g} seconds (CUADERNO_EMBEDDER_SECONDS)."
    if _is(error, "Connect"):
        return "it can't connect to the provider. Check the network and the server's address."
    return f"its client raised {type(error).__name__}. Check the key and the server's address."


def _http_status(error: Exception) -> int | None:
    """The HTTP status, wherever this client keeps it."""
    for each in _causes(error):
        response = getattr(each, "response", None)
        of_boto = response.get("ResponseMetadata", {}) if isinstance(response, dict) else {}
        for found in (
            getattr(each, "status_code", None),
            getattr(response, "status_code", None),
            getattr(each, "code", None),
            of_boto.get("HTTPStatusCode"),
        ):
            if isinstance(found, int) and 400 <= found < 600:
                return int(found)
    return None


def _pause_after(error: Exception, tries: int) -> float | None:
    """The seconds to wait before another try. None if that wouldn't help."""
    code = _http_status(error)
    if not (code in (408, 429) or code >= 500 if code else _is(error, "Connect")):
        return None
    headers = getattr(getattr(error, "response", None), "headers", None) or {}
    with suppress(ValueError):
        return max(0.0, float(headers.get("retry-after", "")))
    return 0.5 * tries


def _is(error: Exception, kind: str) -> bool:
    """Whether the error or one of its causes has that word in the name of its class."""
    return any(kind in type(each).__name__ for each in _causes(error))


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__


def _masked(text: str) -> str:
    """The text's first line, without the value of any environment variable that holds a credential."""
    for name, value in os.environ.items():
        if _SECRET_VARIABLE.search(name) and len(value.strip()) >= 6:
            text = text.replace(value.strip(), "[secret]")
    return text.strip().partition("\n")[0]


# Chat models


_EXTRAS = ("openai", "anthropic")


def chat_model_named(name: str, *, once_within: float | None = None) -> "BaseChatModel":
    """The chat model `provider:name`, as LangChain's `init_chat_model` makes it.

    With `once_within`, OpenAI's and Anthropic's clients make one request a call, and wait that many seconds.
    """
    from langchain.chat_models import init_chat_model

    provider = name.partition(":")[0]
    limits: dict[str, Any] = {"timeout": once_within, "max_retries": 0} if once_within else {}
    try:
        model: BaseChatModel = init_chat_model(name, **(limits if provider in _EXTRAS else {}))
        return model
    except Exception as error:  # A missing package, an unknown provider, or a provider's error for no key.
        cause = str(error).strip().partition("\n")[0]
        if isinstance(error, ImportError) and provider in _EXTRAS:
            cause = f"Its client is missing: pip install 'cuaderno[{provider}]'"
        elif not isinstance(error, ImportError) and provider not in _EXTRAS:
            cause = f"It should read provider:name. {cause}"
        raise InvalidInput(f"Can't use the model {name!r}. {cause}") from error
