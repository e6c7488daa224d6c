"""A thread's progress as server-sent events. It polls Postgres, so any server can follow any worker."""

import asyncio
from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import Annotated, TypeVar
from urllib.parse import quote, unquote

from fastapi import APIRouter, Depends, Header, Request
from fastapi.sse import EventSourceResponse, ServerSentEvent

from cuaderno.api import plain
from cuaderno.core.errors import CuadernoError
from cuaderno.core.twins import in_thread
from cuaderno.server.gate import secret_in
from cuaderno.server.shared import TheService, TheThread
from cuaderno.server.turns import AtOnce

T = TypeVar("T")

router = APIRouter(tags=["threads"])

STREAMS, TEAM_STREAMS = 20, 1_000
_POLL_SECONDS = 0.5
_BATCH = 200
_open = AtOnce("open streams")


async def _admitted(
    request: Request, thread: TheThread, last_event_id: Annotated[str | None, Header()] = None
) -> AsyncIterator[str | None]:
    """Refuse before the stream starts, while a status can still be sent. Yields the last message seen."""
    after, team = unquote(last_event_id) if last_event_id else None, request.state.grant.chain[0]
    await thread.asummary()
    await thread.amessages(after=after, limit=1)
    with (
        _open.one((team, request.state.member), STREAMS, "a token in one scope"),
        _open.one(team, TEAM_STREAMS, "all of a token's scopes"),
    ):
        yield after


@router.get("/threads/{name}/events", response_class=EventSourceResponse)
async def events(
    request: Request, thread: TheThread, service: TheService, after: Annotated[str | None, Depends(_admitted)]
) -> AsyncIterator[ServerSentEvent]:
    """`message` for each message, and `notes` and `status` as they change, until the thread is at rest."""

    async def in_turn(read: Callable[[], T]) -> T:
        async with request.state.turns.of(request.state.grant.tenant, request.state.member):
            return await in_thread(read)

    shown: dict[str, object] = {}
    try:
        while await in_turn(lambda: service.authenticate(secret_in(request.headers))):
            # Read first, so that all that happened before it came to rest is sent.
            now = await in_turn(thread.summary)
            while messages := await in_turn(partial(thread.messages, after=after, limit=_BATCH)):
                for message in messages:
                    yield ServerSentEvent(
                        event="message", data=plain.message(message), id=quote(message.id or "")
                    )
                after = messages[-1].id
            for event, data in {"notes": {"content": await in_turn(thread.notes)}, "status": now}.items():
                if shown.get(event) != data:
                    shown[event] = data
                    yield ServerSentEvent(event=event, data=data)
            if now.status not in ("queued", "running", "stalled"):
                return
            await asyncio.sleep(_POLL_SECONDS)
    except CuadernoError as error:
        yield ServerSentEvent(
            event="error", data={"detail": type(error).__name__, "error": type(error).__name__}
        )
