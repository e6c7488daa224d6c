"""How errors become answers. Each has a `detail`, and in `error` the name of the Python class."""

from collections.abc import Mapping

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from langgraph.store.base import InvalidNamespaceError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from cuaderno.core import errors
from cuaderno.core.text import storable

_STATUSES = {
    errors.InvalidInput: 422,
    InvalidNamespaceError: 422,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.ThreadBusy: 409,
    errors.Conflict: 409,
    errors.Cancelled: 409,
    errors.UnreadableState: 409,
    errors.ModelError: 503,
}
EXPLAINED = (*_STATUSES, errors.DatabaseUnavailable, RequestValidationError, HTTPException)
_NAMES = {401: "Unauthorized", 404: "NotFound", 429: "RateLimited", 500: "CuadernoError"}


class Problem(BaseModel):
    detail: str
    error: str
    """The name of the error's class in Python, or Unauthorized, or RateLimited."""


def refusal(
    status: int, detail: str, headers: Mapping[str, str] | None = None, error: str | None = None
) -> JSONResponse:
    body = {"detail": storable(detail), "error": error or _NAMES.get(status, "InvalidInput")}
    return JSONResponse(body, status, headers)


def of(error: Exception) -> JSONResponse:
    if isinstance(error, errors.DatabaseBusy):
        detail = "Other work, such as an import, keeps a lock that this request needs. Try again shortly."
        return refusal(503, detail, {"Retry-After": "5"}, "DatabaseBusy")
    if isinstance(error, errors.DatabaseUnavailable):  # Its own message names our host.
        detail = "The database is unavailable. Try again shortly."
        return refusal(503, detail, {"Retry-After": "2"}, "DatabaseUnavailable")
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail, error.headers)
    status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
    ours = (kind.__name__ for kind in type(error).__mro__ if kind.__module__ == errors.__name__)
    return refusal(status, str(error), error=next(ours, None))


async def explain(request: Request, error: Exception) -> JSONResponse:
    """The application's handler for the errors in `EXPLAINED`."""
    if not isinstance(error, RequestValidationError):
        return of(error)
    if isinstance(error.body, bytes) and "json" not in request.headers.get("content-type", ""):
        return refusal(422, "Send the body as JSON, with the header Content-Type: application/json.")
    problems = (f"{'.'.join(map(str, each['loc'])):.100}: {each['msg']}" for each in error.errors()[:5])
    return refusal(422, "; ".join(problems))
