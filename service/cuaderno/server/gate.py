"""gate."""

import asyncio
import logging
import time
from collections.abc import Callable
from typing import Generic, ParamSpec, TypeVar, cast
from urllib.parse import unquote_to_bytes

import pydantic_core
from limits import RateLimitItemPerMinute, storage, strategies
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cuaderno.api.service import PATIENCE, Service, with_patience
from cuaderno.core.errors import DatabaseError, Forbidden, InvalidInput
from cuaderno.core.labels import Labels, Role, path
from cuaderno.core.telemetry import observed
from cuaderno.core.twins import in_thread
from cuaderno.server import pages, refusals
from cuaderno.server.fairness import FairQueue
from cuaderno.server.refusals import refusal

# MERGED: server.coalescing
# Callers who ask the same at once share one answer, so that a crowd of them takes one connection.


P = ParamSpec("P")
T = TypeVar("T")


class Coalesced(Generic[P, T]):
    def __init__(self, function: Callable[P, T]) -> None:
        self._function = function
        self._asked: dict[object, asyncio.Future[T]] = {}

    async def __call__(self, *args: P.args, **kwargs: P.kwargs) -> T:
        if (key := (args, *kwargs.items())) not in self._asked:
            self._asked[key] = asyncio.ensure_future(in_thread(self._function, *args, **kwargs))
            self._asked[key].add_done_callback(lambda _: self._asked.pop(key))
        return await asyncio.shield(self._asked[key])


# MERGED: server.gate
# What every request passes first: a token, a scope, a rate, a size, a turn, and a line in the log.


log = logging.getLogger(__name__)

OPEN_PATHS = frozenset({"/healthz", "/readyz", "/openapi.json", *pages.FILES})
BODY_BYTES = 1_000_000
NESTING = 32
TEAM_RATE = 10
"""A token and all that it led to get this many times the rate of one scope."""


def secret_in(headers: Headers) -> str:
    """A bearer token comes first, since LangGraph's client may send an unrelated x-api-key beside it."""
    scheme, _, bearer = headers.get("authorization", "").partition(" ")
    return bearer.strip() if scheme.lower() == "bearer" else headers.get("x-api-key", "").strip()


def _named(headers: Headers) -> tuple[Labels | None, Role | None]:
    """The scope and the role that a request asks for. An empty header is refused, as an unset variable."""
    scopes, roles = headers.getlist("cuaderno-scope"), headers.getlist("cuaderno-role")
    if len(scopes) > 1 or len(roles) > 1:
        raise InvalidInput("Send Cuaderno-Scope and Cuaderno-Role at most once each.")
    labels = None
    if scopes:
        parts = map(unquote_to_bytes, scopes[0].encode("latin-1").split(b"/"))
        try:
            labels = tuple(each.decode("utf-8", "surrogatepass") for each in parts)
        except UnicodeDecodeError:
            raise InvalidInput("Cuaderno-Scope has labels in percent-encoded UTF-8, joined by /.") from None
    return labels, cast(Role, roles[0]) if roles else None


class Gate:
    def __init__(self, app: ASGIApp, service: Service, per_minute: int) -> None:
        self._app, self._authenticate = app, Coalesced(service.authenticate)
        self._service = service
        self._rate, self._team_rate = map(RateLimitItemPerMinute, (per_minute, TEAM_RATE * per_minute))
        self._limiter = strategies.FixedWindowRateLimiter(storage.MemoryStorage())
        self._turns = FairQueue()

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
        grant = scope["state"].get("grant")
        fields |= {"token_id": grant and grant.token.id, "ms": round((time.monotonic() - began) * 1000)}
        log.info("request", extra={"fields": fields})

    async def _pass(self, scope: Scope, receive: Receive, send: Send) -> None:
        outcome = await self._admit(scope) or await _body(scope, receive)
        if not isinstance(outcome, bytes):
            return await outcome(scope, receive, send)
        tenant, member = scope["state"]["grant"].tenant, scope["state"]["member"]
        scope["state"] |= {"turns": self._turns, "body": outcome}
        if detail := self._turns.why_full(tenant, member):
            return await refusal(429, detail, {"Retry-After": "2"})(scope, receive, send)
        unread: list[Message] = [{"type": "http.request", "body": outcome}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        async def answer(message: Message) -> None:
            turn.end()  # Neither a client that reads slowly nor a stream keeps a place.
            await send(message)

        async with self._turns.of(tenant, member) as turn:
            await self._app(scope, replay, answer)

    async def _admit(self, scope: Scope) -> JSONResponse | None:
        headers, state = Headers(scope=scope), scope["state"]
        try:
            grant = await self._authenticate(secret_in(headers))
        except DatabaseError:
            return refusals.unavailable()
        if grant is None:
            advice = "Send an active token as `Authorization: Bearer …` or `x-api-key`."
            return refusal(401, advice, {"WWW-Authenticate": "Bearer"})
        state["grant"] = grant
        try:
            state["scope"] = self._service.scope(grant, *_named(headers))
        except (Forbidden, InvalidInput) as error:
            return self._over_the_rate(grant.chain[0], grant.member(grant.token.scope)) or refusals.of(error)
        state["member"] = grant.member(state["scope"].labels)
        return self._over_the_rate(grant.chain[0], state["member"])

    def _over_the_rate(self, team: str, member: Labels) -> JSONResponse | None:
        """What one scope is refused doesn't count against its team."""
        for rate, key, whose in (
            (self._rate, f"{team} {path(member)}", "in one scope"),
            (self._team_rate, team, "in all of a token's scopes"),
        ):
            if not self._limiter.hit(rate, key):
                wait = max(1, round(self._limiter.get_window_stats(rate, key).reset_time - time.time()))
                detail = f"The limit is {rate.amount:,} requests a minute {whose}."
                return refusal(429, detail, {"Retry-After": str(wait)})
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
