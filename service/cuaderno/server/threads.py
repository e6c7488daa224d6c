"""Routes for threads: their notebooks, transcripts, briefings and runs, and a stream of their progress."""

import asyncio
from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import Annotated, Any, TypeVar
from urllib.parse import quote, unquote

from fastapi import Depends, Header, Query, Request
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import BaseModel, Field, JsonValue

from cuaderno.api import json_forms
from cuaderno.core.errors import CuadernoError
from cuaderno.core.limits import BRIEFING_TOKENS, RECALL_TOKENS
from cuaderno.core.twins import in_thread
from cuaderno.server.fairness import AtOnce
from cuaderno.server.gate import secret_in
from cuaderno.server.routes import (
    PAGE,
    Body,
    InPath,
    Limit,
    Offset,
    Page,
    TheScope,
    TheThread,
    gated_router,
    page_from,
)
from cuaderno.types import (
    Briefing,
    Consolidation,
    Event,
    Kind,
    NotebookEntry,
    QueuedInput,
    Summary,
    ThreadStatus,
)

T = TypeVar("T")

router = gated_router("threads", "/threads")

STREAMS, TEAM_STREAMS = 20, 1_000
_POLL_SECONDS = 0.5
"""A stream polls Postgres, so that any server can follow any worker."""
_MESSAGES_A_POLL = 200
_streams = AtOnce("open streams")


class NotebookText(Body):
    content: str


class Saved(NotebookText):
    reply: str
    """For the model that wrote: what won't last, and the learnings that its new entries may outdate."""


class Rewrite(NotebookText):
    base: str | None = None


class NewEntry(Body):
    section: str
    entry: str


class Messages(Body):
    messages: Annotated[list[dict[str, JsonValue]], Field(max_length=PAGE)]
    at: str | None = None
    """When a past conversation took place: an ISO date or time."""


class Transcript(BaseModel):
    items: list[dict[str, Any]]
    next_after: str | None
    """Null on the last page."""


class Behind(BaseModel):
    message_id: str | None


class Timeline(BaseModel):
    items: list[Event]
    next_after: int | None
    """Null on the last page."""


class BriefingRequest(Body):
    text: str
    language: str = "en"
    max_tokens: int = BRIEFING_TOKENS
    afresh: bool = False
    """The model no longer sees the earlier briefings."""
    request_id: str | None = None
    message_id: str | None = None


class NewBriefing(BaseModel):
    text: str
    """To put before the input. Empty if nothing is new."""


class Briefings(BaseModel):
    items: list[Briefing]
    next_after: str | None
    """Null on the last page."""


class Submission(Body):
    agent: str
    input: str | dict[str, JsonValue] | None
    """Null goes on from a breakpoint, a failure or a stall."""
    finish: bool = False
    consolidate: bool = False
    request_id: str | None = None


class Answer(Body):
    value: JsonValue
    interrupt_id: Annotated[str, Field(pattern="^[0-9a-f]{32}$")] | None = None
    agent: str | None = None
    """By default, the one that last ran the thread."""
    request_id: str | None = None


class Retry(Body):
    agent: str | None = None
    """By default, the one that last ran the thread."""
    request_id: str | None = None


class ThreadRecall(Body):
    query: str
    limit: Annotated[int, Field(ge=1, le=PAGE)] = 10
    max_tokens: int = RECALL_TOKENS
    language: str = "en"
    kind: Kind | None = None
    topic: str | None = None
    as_of: str | None = None
    """These three are ISO dates or times."""
    since: str | None = None
    until: str | None = None
    min_score: float | None = None


class Recalled(BaseModel):
    text: str
    """The result of a model's `recall` tool."""


class Ids(Body):
    ids: Annotated[list[str], Field(max_length=PAGE)]


@router.get("")
def threads(
    scope: TheScope,
    query: str | None = None,
    status: Annotated[list[ThreadStatus] | None, Query()] = None,
    descendants: bool = False,
    limit: Limit = 100,
    offset: Offset = 0,
) -> Page[Summary]:
    found = scope.summaries(query, status=status, descendants=descendants, limit=limit + 1, offset=offset)
    return page_from(found, limit, offset)


@router.get("/{name}")
def summary(thread: TheThread) -> Summary:
    return thread.summary()


@router.delete("/{name}", status_code=204)
def delete_thread(thread: TheThread) -> None:
    thread.summary()
    thread.delete()


@router.get("/{name}/notes")
def notes(thread: TheThread) -> NotebookText:
    return NotebookText(content=thread.notes())


@router.get("/{name}/entries")
def entries(thread: TheThread) -> Page[NotebookEntry]:
    """The notebook's entries: who wrote each, and whether it will outlive the task."""
    return Page(items=thread.entries(), next_offset=None)


@router.put("/{name}/notes")
def write_notes(body: Rewrite, thread: TheThread) -> Saved:
    return Saved(reply=thread.write_notes(body.content, base=body.base), content=thread.notes())


@router.post("/{name}/notes")
def add_note(body: NewEntry, thread: TheThread) -> Saved:
    return Saved(reply=thread.add_note(body.section, body.entry), content=thread.notes())


@router.get("/{name}/messages")
def messages(thread: TheThread, after: str | None = None, limit: Limit = 100) -> Transcript:
    found = thread.messages(after=after, limit=limit + 1)
    items = [json_forms.message(message) for message in found[:limit]]
    return Transcript(items=items, next_after=items[-1]["id"] if len(found) > limit else None)


@router.get("/{name}/behind/{id}")
def message_behind(id: InPath, thread: TheThread) -> Behind:
    """The message from which the thread's evidence for the learning with this id came."""
    return Behind(message_id=thread.message_behind(id))


@router.get("/{name}/timeline")
def timeline(thread: TheThread, after: Offset = 0, limit: Limit = 100) -> Timeline:
    """What happened between the messages. `after` is the last event's number."""
    found = thread.timeline(after=after, limit=limit + 1)
    return Timeline(items=found[:limit], next_after=found[limit - 1].number if len(found) > limit else None)


@router.get("/{name}/briefings")
def briefings(thread: TheThread, after: str | None = None, limit: Limit = 100) -> Briefings:
    """What each turn was told, and why."""
    found = thread.briefings(after=after, limit=limit + 1)
    return Briefings(items=found[:limit], next_after=found[limit - 1].id if len(found) > limit else None)


@router.post("/{name}/briefings")
def briefing(body: BriefingRequest, thread: TheThread) -> NewBriefing:
    return NewBriefing(text=thread.briefing(**body.model_dump()))


@router.post("/{name}/messages", status_code=204)
def record(body: Messages, thread: TheThread) -> None:
    thread.record(body.messages, at=body.at)


@router.post("/{name}/recorded")
def recorded(body: Ids, thread: TheThread) -> Ids:
    """Those of the ids that name a message of the transcript."""
    return Ids(ids=thread.recorded(body.ids))


@router.post("/{name}/recall")
def thread_recall(body: ThreadRecall, thread: TheThread) -> Recalled:
    """Learnings and conversations as a model reads them. The learnings count as shown."""
    return Recalled(text=thread.recall(**dict(body)))


@router.post("/{name}/shown", status_code=204)
def mark_shown(body: Ids, thread: TheThread) -> None:
    """Say that the thread's model has seen these learnings."""
    thread.mark_shown(body.ids)


@router.post("/{name}/submit", status_code=202)
def submit(body: Submission, thread: TheThread) -> Summary:
    thread.submit(
        body.agent, body.input, finish=body.finish, consolidate=body.consolidate, request_id=body.request_id
    )
    return thread.summary()


@router.post("/{name}/answer", status_code=202)
def answer(body: Answer, thread: TheThread) -> Summary:
    thread.answer(**dict(body))
    return thread.summary()


@router.post("/{name}/retry", status_code=202)
def retry(thread: TheThread, body: Retry | None = None) -> Summary:
    """Have a worker go on from a failure, a stall or a breakpoint."""
    thread.retry(**dict(body or Retry()))
    return thread.summary()


@router.get("/{name}/queued")
def queued(thread: TheThread, limit: Limit = 100, offset: Offset = 0) -> Page[QueuedInput]:
    """The submitted inputs that haven't ended, in the order in which they run."""
    return page_from(
        list(map(json_forms.queued, thread.queued(limit=limit + 1, offset=offset))), limit, offset
    )


@router.post("/{name}/cancel")
def cancel(thread: TheThread, keep_queued: bool = False) -> Summary:
    thread.cancel(keep_queued=keep_queued)
    return thread.summary()


@router.post("/{name}/consolidate")
def consolidate(thread: TheThread, dry_run: bool = False) -> Consolidation:
    """Promote what is new in the notebook, and leave the thread open."""
    return thread.consolidate(dry_run=dry_run)


@router.post("/{name}/finish")
def finish(thread: TheThread, dry_run: bool = False) -> Consolidation:
    return thread.finish(dry_run=dry_run)


async def _admitted(
    request: Request, thread: TheThread, last_event_id: Annotated[str | None, Header()] = None
) -> AsyncIterator[str | None]:
    """Refuse before the stream starts, while a status can still be sent. Yields the last message seen."""
    after, team = unquote(last_event_id) if last_event_id else None, request.state.grant.chain[0]
    await thread.asummary()
    await thread.amessages(after=after, limit=1)
    with (
        _streams.one((team, request.state.member), STREAMS, "a token in one scope"),
        _streams.one(team, TEAM_STREAMS, "all of a token's scopes"),
    ):
        yield after


@router.get("/{name}/events", response_class=EventSourceResponse)
async def events(
    request: Request, thread: TheThread, after: Annotated[str | None, Depends(_admitted)]
) -> AsyncIterator[ServerSentEvent]:
    """`message` for each message, and `notes` and `status` as they change, until the thread is at rest."""

    async def fairly(read: Callable[[], T]) -> T:
        async with request.state.queue.place(request.state.grant.tenant, request.state.member):
            return await in_thread(read)

    shown: dict[str, object] = {}
    try:
        while await fairly(lambda: request.app.state.service.authenticate(secret_in(request.headers))):
            # Read first, so that all that happened before it came to rest is sent.
            now = await fairly(thread.summary)
            while messages := await fairly(partial(thread.messages, after=after, limit=_MESSAGES_A_POLL)):
                for message in messages:
                    yield ServerSentEvent(
                        event="message", data=json_forms.message(message), id=quote(message.id or "")
                    )
                after = messages[-1].id
            for event, data in {"notes": {"content": await fairly(thread.notes)}, "status": now}.items():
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
