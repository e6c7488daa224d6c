"""Routes for threads: their notebooks, transcripts and runs."""

from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter
from langchain_core.messages import BaseMessage
from langgraph.types import Command
from pydantic import BaseModel, Field, JsonValue

from cuaderno.agent.briefing import TOKENS
from cuaderno.api.service import Summary, events, some_threads, summary
from cuaderno.core.errors import InvalidInput, NotFound
from cuaderno.server.shared import PAGE, Body, Limit, Offset, Page, TheScope, TheThread, page_from
from cuaderno.threads.timeline import Event
from cuaderno.types import Briefing, Consolidation

router = APIRouter(prefix="/threads", tags=["threads"])


class Notes(Body):
    content: str


class Saved(Notes):
    reply: str
    """For the model that wrote: what won't last, and the learnings that its new entries may outdate."""


class Rewrite(Notes):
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


class Timeline(BaseModel):
    items: list[Event]
    next_after: int | None
    """Null on the last page."""


class Turn(Body):
    text: str
    language: str = "en"
    max_tokens: int = TOKENS
    afresh: bool = False
    """The model no longer sees the earlier briefings."""
    request_id: str | None = None
    message_id: str | None = None


class Told(BaseModel):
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
    request_id: str | None = None


class Answer(Body):
    value: JsonValue
    interrupt_id: Annotated[str, Field(pattern="^[0-9a-f]{32}$")] | None = None
    agent: str | None = None
    """By default, the one that last ran the thread."""
    request_id: str | None = None


def as_json(message: BaseMessage) -> dict[str, Any]:
    fields = {"id", "type", "content", "name", "tool_calls", "tool_call_id", "status"}
    return message.model_dump(mode="json", include=fields, fallback=repr)


@router.get("")
def threads(scope: TheScope, limit: Limit = 100, offset: Offset = 0) -> Page[Summary]:
    listed = page_from(some_threads(scope, limit + 1, offset), limit, offset)
    items = []
    for thread in listed.items:
        with suppress(NotFound):  # Deleted since it was listed.
            items.append(summary(thread))
    return Page(items=items, next_offset=listed.next_offset)


@router.get("/{name}")
def thread(thread: TheThread) -> Summary:
    return summary(thread)


@router.delete("/{name}", status_code=204)
def delete(thread: TheThread) -> None:
    summary(thread)
    thread.delete()


@router.get("/{name}/notes")
def notes(thread: TheThread) -> Notes:
    return Notes(content=thread.notes())


@router.put("/{name}/notes")
def write_notes(body: Rewrite, thread: TheThread) -> Saved:
    return Saved(reply=thread.write_notes(body.content, base=body.base), content=thread.notes())


@router.post("/{name}/notes")
def add_note(body: NewEntry, thread: TheThread) -> Saved:
    return Saved(reply=thread.add_note(body.section, body.entry), content=thread.notes())


@router.get("/{name}/messages")
def messages(thread: TheThread, after: str | None = None, limit: Limit = 100) -> Transcript:
    found = thread.messages(after=after, limit=limit + 1)
    items = [as_json(message) for message in found[:limit]]
    return Transcript(items=items, next_after=items[-1]["id"] if len(found) > limit else None)


@router.get("/{name}/timeline")
def timeline(thread: TheThread, after: Offset = 0, limit: Limit = 100) -> Timeline:
    """Notebook writes, compactions and resumes. `after` is the last event's number."""
    found = events(thread, after, limit + 1)
    return Timeline(items=found[:limit], next_after=found[limit - 1].number if len(found) > limit else None)


@router.get("/{name}/briefings")
def briefings(thread: TheThread, after: str | None = None, limit: Limit = 100) -> Briefings:
    """What each turn was told, and why."""
    found = thread.briefings(after=after, limit=limit + 1)
    return Briefings(items=found[:limit], next_after=found[limit - 1].id if len(found) > limit else None)


@router.post("/{name}/briefings")
def briefing(body: Turn, thread: TheThread) -> Told:
    return Told(text=thread.briefing(**body.model_dump()))


@router.post("/{name}/messages", status_code=204)
def record(body: Messages, thread: TheThread) -> None:
    thread.record(body.messages, at=body.at)


@router.post("/{name}/submit", status_code=202)
def submit(body: Submission, thread: TheThread) -> Summary:
    thread.submit(body.agent, body.input, finish=body.finish, request_id=body.request_id)
    return summary(thread)


@router.post("/{name}/answer", status_code=202)
def answer(body: Answer, thread: TheThread) -> Summary:
    last_agent = summary(thread).agent
    if (agent := body.agent or last_agent) is None:
        raise InvalidInput("Nothing was submitted to this thread, so say which agent takes the answer.")
    resume = {body.interrupt_id: body.value} if body.interrupt_id else body.value
    thread.submit(agent, Command(resume=resume), request_id=body.request_id)
    return summary(thread)


@router.post("/{name}/cancel")
def cancel(thread: TheThread, keep_queued: bool = False) -> Summary:
    thread.cancel(keep_queued=keep_queued)
    return summary(thread)


@router.post("/{name}/finish")
def finish(thread: TheThread, dry_run: bool = False) -> Consolidation:
    return thread.finish(dry_run=dry_run)
