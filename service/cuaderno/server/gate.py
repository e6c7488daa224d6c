"""What every request passes first: a token, a scope, a rate, a size, a queue, and a line in the log."""

import asyncio
import logging
import time
from collections import OrderedDict
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass
from typing import Generic, ParamSpec, TypeVar, cast
from urllib.parse import unquote_to_bytes

import pydantic_core
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cuaderno.api.service import PATIENCE, Service, with_patience
from cuaderno.core.errors import DatabaseError, DatabaseUnavailable, Forbidden, InvalidInput
from cuaderno.core.labels import Labels, Role
from cuaderno.core.telemetry import observed
from cuaderno.core.twins import in_thread
from cuaderno.server import refusals
from cuaderno.server.fairness import FairQueue

log = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")

BODY_BYTES = 1_000_000
NESTING = 32
TEAM_RATE = 10
"""A token and all that it led to get this many times the rate of one scope."""


class Gate:
    """Middleware that refuses a request, or leaves its `grant`, `scope`, `member` and `body` in its state."""

    def __init__(self, app: ASGIApp, service: Service, per_minute: int, open_paths: Collection[str]) -> None:
        self._app, self._service, self._open_paths = app, service, open_paths
        self._authenticate = Coalesced(service.authenticate)
        self._scope_rate = _RateLimit(per_minute, "in one scope")
        self._team_rate = _RateLimit(TEAM_RATE * per_minute, "in all of a token's scopes")
        self._queue = FairQueue()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in self._open_paths:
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
                    failure = refusals.refusal(500, "Internal error. The server's log has the place.")
                    await failure(scope, receive, noting)
            route = getattr(scope.get("route"), "path", "")  # Its pattern, since the path holds users' names.
            fields = {"method": scope["method"], "route": route, "status": status or 0}
            span.set_attributes({f"http.{name}": value for name, value in fields.items()})
        grant = scope["state"].get("grant")
        fields |= {"token_id": grant and grant.token.id, "ms": round((time.monotonic() - began) * 1000)}
        log.info("request", extra={"fields": fields})

    async def _pass(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, state = Headers(scope=scope), scope["state"]
        try:
            await self._admit(headers, state)
            state |= {"body": await _body(headers, receive), "queue": self._queue}
            self._queue.require_room(state["grant"].tenant, state["member"])
        except (HTTPException, DatabaseUnavailable, Forbidden, InvalidInput) as error:
            return await refusals.of(error)(scope, receive, send)
        unread: list[Message] = [{"type": "http.request", "body": state["body"]}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        async def answer(message: Message) -> None:
            place.end()  # Neither a client that reads slowly nor a stream keeps one.
            await send(message)

        async with self._queue.place(state["grant"].tenant, state["member"]) as place:
            await self._app(scope, replay, answer)

    async def _admit(self, headers: Headers, state: dict[str, object]) -> None:
        """Check the token, the scope and role that it asks for, and its rate. A refused scope counts too."""
        try:
            grant = await self._authenticate(secret_in(headers))
        except DatabaseError as error:
            raise DatabaseUnavailable from error
        if grant is None:
            advice = "Send an active token as `Authorization: Bearer …` or `x-api-key`."
            raise HTTPException(401, advice, {"WWW-Authenticate": "Bearer"})
        state["grant"], member = grant, grant.member(grant.token.scope)
        try:
            state["scope"] = opened = self._service.scope(grant, *_asked_for(headers))
            state["member"] = member = grant.member(opened.labels)
        finally:
            # In this order, so that what one scope is refused doesn't count against its team.
            self._scope_rate.count((grant.chain[0], member))
            self._team_rate.count(grant.chain[0])


def secret_in(headers: Headers) -> str:
    """A bearer token comes first, since LangGraph's client may send an unrelated x-api-key beside it."""
    scheme, _, bearer = headers.get("authorization", "").partition(" ")
    return bearer.strip() if scheme.lower() == "bearer" else headers.get("x-api-key", "").strip()


def _asked_for(headers: Headers) -> tuple[Labels | None, Role | None]:
    """The scope and the role that a request names. An empty header is refused, as an unset variable."""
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


async def _body(headers: Headers, receive: Receive) -> bytes:
    """The whole body, which is empty or JSON within the limits of size and depth."""
    body, more, size = bytearray(), True, int(headers.get("content-length", 0))
    while more and size <= BODY_BYTES:
        message = await receive()
        body += message.get("body", b"")
        more, size = message.get("more_body", False), len(body)
    if size > BODY_BYTES:
        raise HTTPException(413, f"The limit for a request's body is {BODY_BYTES:,} bytes.")
    try:
        level = [body and pydantic_core.from_json(body.removeprefix(b"\xef\xbb\xbf"), allow_inf_nan=False)]
    except ValueError as error:
        detail = f"The body is not JSON in UTF-8, nested at most {NESTING} deep: {error}."
        raise HTTPException(400, detail) from None
    for _ in range(NESTING + 1):
        containers = (each for each in level if isinstance(each, dict | list))
        level = [inner for each in containers for inner in (each.values() if type(each) is dict else each)]
        if not level:
            return bytes(body)
    raise HTTPException(400, f"The body is nested more than {NESTING} deep.")


@dataclass
class _Minute:
    ends: float
    requests: int = 0


class _RateLimit:
    """Counts each key's requests in a minute that begins with its first. For the event loop's thread."""

    def __init__(self, per_minute: int, whose: str) -> None:
        self._per_minute, self._whose = per_minute, whose
        self._minutes: OrderedDict[Hashable, _Minute] = OrderedDict()
        """The first is the next to end."""

    def count(self, key: Hashable) -> None:
        now = time.monotonic()
        while self._minutes and next(iter(self._minutes.values())).ends <= now:
            self._minutes.popitem(last=False)
        minute = self._minutes.setdefault(key, _Minute(now + 60))
        minute.requests += 1
        if minute.requests > self._per_minute:
            detail = f"The limit is {self._per_minute:,} requests a minute {self._whose}."
            raise HTTPException(429, detail, {"Retry-After": str(max(1, round(minute.ends - now)))})


class Coalesced(Generic[P, T]):
    """Calls a function in a thread. Those who ask the same at once share one call, and so one connection."""

    def __init__(self, function: Callable[P, T]) -> None:
        self._function = function
        self._asked: dict[object, asyncio.Future[T]] = {}

    async def __call__(self, *args: P.args, **kwargs: P.kwargs) -> T:
        if (key := (args, *kwargs.items())) not in self._asked:
            self._asked[key] = asyncio.ensure_future(in_thread(self._function, *args, **kwargs))
            self._asked[key].add_done_callback(lambda _: self._asked.pop(key))
        return await asyncio.shield(self._asked[key])
