"""A thread's progress as server-sent events. It polls Postgres, so any server can follow any worker."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import Annotated, TypeVar
from urllib.parse import quote, unquote

from fastapi import APIRouter, Depends, Header, HTTPException, Request
from fastapi.sse import EventSourceResponse, ServerSentEvent

from cuaderno.api.service import summary
from cuaderno.core.errors import CuadernoError
from cuaderno.core.twins import in_thread
from cuaderno.server.gate import secret_in
from cuaderno.server.shared import TheService, TheThread
from cuaderno.server.threads import as_json

T = TypeVar("T")

router = APIRouter(tags=["threads"])

STREAMS = 20
_POLL_SECONDS = 0.5
_BATCH = 200
_open = Counter[str]()


async def _admitted(
    request: Request, thread: TheThread, last_event_id: Annotated[str | None, Header()] = None
) -> AsyncIterator[str | None]:
    """Refuse before the stream starts, while a status can still be sent. Yields the last message seen."""
    after, token = unquote(last_event_id) if last_event_id else None, request.state.token.id
    await in_thread(summary, thread)
    await thread.amessages(after=after, limit=1)
    if _open[token] >= STREAMS:
        raise HTTPException(429, f"The limit is {STREAMS} open streams for a token.")
    _open[token] += 1
    try:
        yield after
    finally:
        _open[token] -= 1


@router.get("/threads/{name}/events", response_class=EventSourceResponse)
async def events(
    request: Request, thread: TheThread, service: TheService, after: Annotated[str | None, Depends(_admitted)]
) -> AsyncIterator[ServerSentEvent]:
    """`message` for each message, and `notes` and `status` as they change, until the thread is at rest."""

    async def in_turn(read: Callable[[], T]) -> T:
        async with request.state.turns.of(request.state.token.scope):
            return await in_thread(read)

    shown: dict[str, object] = {}
    try:
        while await in_turn(lambda: service.authenticate(secret_in(request.headers))):
            # Read first, so that all that happened before it came to rest is sent.
            now = await in_turn(lambda: summary(thread))
            while messages := await in_turn(partial(thread.messages, after=after, limit=_BATCH)):
                for message in messages:
                    yield ServerSentEvent(event="message", data=as_json(message), id=quote(message.id or ""))
                after = messages[-1].id
            for event, data in {"notes": {"content": await in_turn(thread.notes)}, "status": now}.items():
                if shown.get(event) != data:
                    shown[event] = data
                    yield ServerSentEvent(event=event, data=data)
            if now.status not in ("queued", "running", "stalled"):
                return
            await asyncio.sleep(_POLL_SECONDS)
    except CuadernoError as error:
        yield ServerSentEvent(event="error", data={"detail": type(error).__name__})
