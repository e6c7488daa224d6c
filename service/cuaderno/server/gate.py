"""What every request passes before any route: a token, a rate, a size, a turn, and a line in the log."""

import logging
import time
from collections.abc import Mapping

import pydantic_core
from limits import RateLimitItemPerMinute, storage, strategies
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cuaderno.api.service import PATIENCE, Service
from cuaderno.core.errors import DatabaseError
from cuaderno.core.telemetry import observed
from cuaderno.core.text import storable
from cuaderno.database.waiting import with_patience
from cuaderno.server import pages
from cuaderno.server.coalescing import Coalesced
from cuaderno.server.turns import IN_FLIGHT, Turns

log = logging.getLogger(__name__)

OPEN_PATHS = frozenset({"/healthz", "/readyz", "/openapi.json", *pages.FILES})
BODY_BYTES = 1_000_000
NESTING = 32


def refusal(status: int, detail: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"detail": storable(detail)}, status, headers)


def unavailable() -> JSONResponse:
    return refusal(503, "The database is unavailable. Try again shortly.", {"Retry-After": "2"})


def busy() -> JSONResponse:
    detail = "Other work, such as an import, keeps a lock that this request needs. Try again shortly."
    return refusal(503, detail, {"Retry-After": "5"})


def secret_in(headers: Headers) -> str:
    """A bearer token comes first, since LangGraph's client may send an unrelated x-api-key beside it."""
    scheme, _, bearer = headers.get("authorization", "").partition(" ")
    return bearer.strip() if scheme.lower() == "bearer" else headers.get("x-api-key", "").strip()


class Gate:
    def __init__(self, app: ASGIApp, service: Service, per_minute: int) -> None:
        self._app, self._authenticate = app, Coalesced(service.authenticate)
        self._rate = RateLimitItemPerMinute(per_minute)
        self._limiter = strategies.FixedWindowRateLimiter(storage.MemoryStorage())
        self._turns = Turns()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in OPEN_PATHS:
            return await self._app(scope, receive, send)
        # Routes match the path as it was sent, so that a thread's name may hold an encoded slash.
        scope["path"] = scope["raw_path"].decode("latin-1")
        began, status = time.monotonic(), None

        async def noting(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        with observed("request") as span, with_patience(PATIENCE):
            try:
                await self._pass(scope, receive, noting)
            except Exception as error:
                log.error("a request failed", exc_info=error)
                if status is None:
                    await refusal(500, "Internal error. The server's log has the place.")(
                        scope, receive, noting
                    )
            # The route's pattern, since the path holds users' names.
            fields = {
                "method": scope["method"],
                "route": getattr(scope.get("route"), "path", ""),
                "status": status or 0,
            }
            span.set_attributes({f"http.{name}": value for name, value in fields.items()})
        token = scope["state"].get("token")
        fields |= {"token_id": token and token.id, "ms": round((time.monotonic() - began) * 1000)}
        log.info("request", extra={"fields": fields})

    async def _pass(self, scope: Scope, receive: Receive, send: Send) -> None:
        outcome = await self._admit(scope) or await _body(scope, receive)
        if not isinstance(outcome, bytes):
            return await outcome(scope, receive, send)
        tenant, scope["state"]["turns"] = scope["state"]["token"].scope, self._turns
        if self._turns.is_full(tenant):
            detail = f"The limit is {IN_FLIGHT} unanswered requests for a scope."
            return await refusal(429, detail, {"Retry-After": "2"})(scope, receive, send)
        unread: list[Message] = [{"type": "http.request", "body": outcome}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        async def answer(message: Message) -> None:
            turn.end()  # Neither a client that reads slowly nor a stream keeps a place.
            await send(message)

        async with self._turns.of(tenant) as turn:
            await self._app(scope, replay, answer)

    async def _admit(self, scope: Scope) -> JSONResponse | None:
        try:
            token = await self._authenticate(secret_in(Headers(scope=scope)))
        except DatabaseError:
            return unavailable()
        if token is None:
            advice = "Send an active token as `Authorization: Bearer …` or `x-api-key`."
            return refusal(401, advice, {"WWW-Authenticate": "Bearer"})
        scope["state"]["token"] = token
        if not self._limiter.hit(self._rate, token.id):
            wait = max(
                1, round(self._limiter.get_window_stats(self._rate, token.id).reset_time - time.time())
            )
            return refusal(
                429, f"The limit is {self._rate.amount:,} requests a minute.", {"Retry-After": str(wait)}
            )
        return None


async def _body(scope: Scope, receive: Receive) -> bytes | JSONResponse:
    too_large = refusal(413, f"The limit for a request's body is {BODY_BYTES:,} bytes.")
    if int(Headers(scope=scope).get("content-length", 0)) > BODY_BYTES:
        return too_large
    body, more = bytearray(), True
    while more:
        message = await receive()
        body += message.get("body", b"")
        more = message.get("more_body", False)
        if len(body) > BODY_BYTES:
            return too_large
    try:
        level = (
            [pydantic_core.from_json(body.removeprefix(b"\xef\xbb\xbf"), allow_inf_nan=False)] if body else []
        )
    except ValueError as error:
        return refusal(400, f"The body is not JSON in UTF-8, nested at most {NESTING} deep: {error}.")
    for _ in range(NESTING + 1):
        containers = (item for item in level if isinstance(item, dict | list))
        level = [
            inner for item in containers for inner in (item.values() if isinstance(item, dict) else item)
        ]
    return refusal(400, f"The body is nested more than {NESTING} deep.") if level else bytes(body)
