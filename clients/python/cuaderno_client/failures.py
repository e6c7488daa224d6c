"""The errors that only a remote call can raise, and which error an answer stands for."""

import email.utils
import math
from datetime import UTC, datetime

import httpx

from cuaderno_client import errors
from cuaderno_client.errors import CuadernoError, DatabaseUnavailable


class Unauthorized(CuadernoError):
    """The token is missing, unknown, expired or revoked."""


class RateLimited(CuadernoError):
    """The token has made too many requests. This one was not carried out."""

    retry_after: float | None = None
    """The seconds that the server asked to wait."""


class ServerUnavailable(DatabaseUnavailable):
    """The server can't be reached, or didn't answer. Trying again later may succeed."""


class OutcomeUnknown(ServerUnavailable):
    """A change was sent and no answer came, so it may or may not have been made."""


class UnexpectedAnswer(CuadernoError):
    """What answered is no Cuaderno server, or doesn't have this call."""


_BY_NAME: dict[str, type[CuadernoError]] = {
    kind.__name__: kind
    for kind in (*vars(errors).values(), Unauthorized, RateLimited)
    if isinstance(kind, type) and issubclass(kind, CuadernoError)
}
_BY_STATUS: dict[int, type[CuadernoError]] = {
    400: errors.InvalidInput,
    401: Unauthorized,
    403: errors.Forbidden,
    404: errors.NotFound,
    409: errors.Conflict,
    413: errors.InvalidInput,
    422: errors.InvalidInput,
    429: RateLimited,
}
"""For an error that a newer server has, and this client doesn't."""


def named(name: str, detail: str, status: int = 0) -> CuadernoError:
    return (_BY_NAME.get(name) or _BY_STATUS.get(status, CuadernoError))(detail)


def of_answer(response: httpx.Response, url: str) -> CuadernoError:
    """The error that a refusal stands for. A stranger's page is never quoted: it may repeat our headers."""
    status = response.status_code
    try:
        problem = response.json()
    except ValueError:
        problem = None
    match problem, status:
        case {"detail": "Not Found" | "Method Not Allowed"}, _:  # No such route, as against no such thread.
            error: CuadernoError = unexpected(response, url)
        case {"error": str(name), "detail": str(detail)}, _:
            error = named(name, detail, status)
        case _, 429:
            error = RateLimited(f"A proxy at {url} answered 429: too many requests.")
        case _, 413:
            error = errors.InvalidInput(f"A proxy at {url} answered 413: the request is too large for it.")
        case _, 502 | 503 | 504:
            error = ServerUnavailable(f"A proxy at {url} answered {status}: it got no answer from Cuaderno.")
        case _:
            error = unexpected(response, url)
    if isinstance(error, RateLimited):
        error.retry_after = retry_after(response)
    return error


def unexpected(response: httpx.Response, url: str) -> UnexpectedAnswer:
    if response.has_redirect_location:
        target = response.headers["location"].partition("?")[0]
        return UnexpectedAnswer(f"{url} redirects to {target!r:.200}. Give the client the final address.")
    kind = response.headers.get("content-type", "").partition(";")[0] or "no content"
    return UnexpectedAnswer(
        f"{url} answered {response.status_code} with {kind!r:.60}, and not as Cuaderno does. "
        "Is that where `cuaderno serve` listens, and is the server as new as this client?"
    )


def retry_after(response: httpx.Response) -> float | None:
    """The seconds in Retry-After, whether that has a number or a date."""
    given = response.headers.get("retry-after", "")
    try:
        seconds = float(given)
    except ValueError:
        try:
            seconds = (email.utils.parsedate_to_datetime(given) - datetime.now(UTC)).total_seconds()
        except (ValueError, TypeError):
            return None
    return max(seconds, 0) if math.isfinite(seconds) else None
