"""What a hosted embedder's error means. A provider's answer is never shown: it may quote a key or a text."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from pydantic import ValidationError

_KEYS = {
    "openai": "OPENAI_API_KEY",
    "azure_openai": "AZURE_OPENAI_API_KEY",
    "cohere": "COHERE_API_KEY",
    "google_genai": "GOOGLE_API_KEY",
    "mistralai": "MISTRAL_API_KEY",
}
_SECRET_VARIABLE = re.compile("KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL")
_NO_KEY = re.compile("api[ _]key|credentials", re.IGNORECASE)


def of_setup(error: Exception, provider: str) -> str:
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


def of_request(error: Exception, status: int | None, provider: str, seconds: float) -> str:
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


def status(error: Exception) -> int | None:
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


def pause(error: Exception, tries: int) -> float | None:
    """The seconds to wait before another try. None if that wouldn't help."""
    code = status(error)
    if not (code in (408, 429) or code >= 500 if code else _is(error, "Connect")):
        return None
    headers = getattr(getattr(error, "response", None), "headers", None) or {}
    with suppress(ValueError):
        return max(0.0, float(headers.get("retry-after", "")))
    return 0.5 * tries


def _is(error: Exception, kind: str) -> bool:
    return any(kind in type(each).__name__ for each in _causes(error))


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__


def _masked(text: str) -> str:
    for name, value in os.environ.items():
        if _SECRET_VARIABLE.search(name) and len(value.strip()) >= 6:
            text = text.replace(value.strip(), "[secret]")
    return text.strip().partition("\n")[0]
