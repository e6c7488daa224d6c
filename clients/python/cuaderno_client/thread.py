"""A thread on a server: one task or conversation, with its notebook and its transcript."""

import uuid
from collections.abc import AsyncGenerator, Generator, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime
from typing import TYPE_CHECKING, Any, Literal

from cuaderno_client.core import (
    PAGE,
    Actor,
    Annotation,
    Briefing,
    Consolidation,
    Event,
    NotebookEntry,
    QueuedInput,
    Summary,
    ThreadStatus,
    checked_name,
    name_key,
)
from cuaderno_client.errors import CuadernoError, InvalidInput, NotFound
from cuaderno_client.messages import Message, as_input, batches
from cuaderno_client.remote import Effect, Remote
from cuaderno_client.steps import Steps, arun, blocking, run, twin
from cuaderno_client.streams import Follower, Update
from cuaderno_client.wire import decoded, segment

if TYPE_CHECKING:
    from cuaderno_client.scope import Scope


def or_new(id: str | None) -> str:
    """An id by which the server knows a request that it has already carried out."""
    return uuid.uuid4().hex if id is None else id


def _pages(ids: Sequence[str]) -> list[list[str]]:
    if isinstance(ids, str) or not isinstance(ids, Sequence):
        raise InvalidInput(f"ids is a list of texts, not {ids!r:.60}.")
    return [list(ids[start : start + PAGE]) for start in range(0, len(ids), PAGE)]


class Thread:
    def __init__(self, remote: Remote, scope: "Scope", name: str) -> None:
        self.name, self._scope = checked_name(name), scope
        self._remote, self._path = remote, f"/threads/{segment(name)}"

    def __repr__(self) -> str:
        return f"Thread({self.name!r})"

    @property
    def scope(self) -> "Scope":
        """The scope that the thread belongs to, in the same role."""
        return self._scope

    @property
    def id(self) -> str:
        """LangGraph's `thread_id`."""
        found = run(self._stored())
        return found.id if found else str(name_key(Actor(self.scope.labels), self.name))

    @property
    def status(self) -> ThreadStatus:
        return found.status if (found := run(self._stored())) else "new"

    async def astatus(self) -> ThreadStatus:
        return found.status if (found := await arun(self._stored())) else "new"

    @property
    def error(self) -> str | None:
        """Why the latest run failed, if it did."""
        return found.error if (found := run(self._stored())) else None

    async def aerror(self) -> str | None:
        return found.error if (found := await arun(self._stored())) else None

    @blocking
    def summary(self) -> Steps[Summary]:
        """Its status, goal, progress and pending interrupts."""
        return decoded(Summary, (yield from self._remote.get(self._path)))

    @blocking
    def submit(
        self,
        agent_name: str,
        input: Any,
        *,
        finish: bool = False,
        consolidate: bool = False,
        request_id: str | None = None,
    ) -> Steps[None]:
        """Queue an input, an answer, or None to resume, for a worker that has the agent of that name."""
        if hasattr(input, "resume"):  # LangGraph's Command.
            if input.resume is None or input.update or input.goto or finish or consolidate:
                raise InvalidInput(
                    "A server takes only a Command's `resume`, with no `finish` or `consolidate` beside it."
                )
            return self._answer({"agent": agent_name, "value": input.resume, "request_id": request_id})
        ending = {"agent": agent_name, "finish": finish, "consolidate": consolidate}
        if input is None:  # As `retry`.
            return self._queue("submit", {**ending, "input": None, "request_id": request_id}, "once")
        body = {**ending, "input": as_input(input), "request_id": or_new(request_id)}
        return self._queue("submit", body, "repeatable")

    @blocking
    def answer(
        self,
        value: Any,
        *,
        interrupt_id: str | None = None,
        agent: str | None = None,
        request_id: str | None = None,
    ) -> Steps[None]:
        """Queue an answer to the pending interrupt, by default for the agent that last ran the thread."""
        return self._answer(
            {"value": value, "interrupt_id": interrupt_id, "agent": agent, "request_id": request_id}
        )

    @blocking
    def retry(self, *, agent: str | None = None, request_id: str | None = None) -> Steps[None]:
        """Have a worker go on from a failure, a stall or a breakpoint."""
        # Releasing an input that no worker could run leaves no trace of the request's id.
        return self._queue("retry", {"agent": agent, "request_id": request_id}, "once")

    @blocking
    def queued(self, *, limit: int | None = None, offset: int = 0) -> Steps[list[QueuedInput]]:
        """The submitted inputs that haven't ended, in the order in which they run."""
        return self._remote.listed(QueuedInput, f"{self._path}/queued", limit, offset=offset)

    @blocking
    def cancel(self, *, keep_queued: bool = False) -> Steps[None]:
        """Give up the open turn and what is queued. A run stops at its next saved step."""
        # Sent again, it would cancel the turn that has started since.
        with suppress(NotFound):
            decoded(Summary, (yield from self._post("cancel", "once", keep_queued=keep_queued)))

    def events(self, *, after: str | None = None) -> Generator[Update]:
        """Each message after the one with that id, and each change, until the thread is at rest."""
        follower = Follower(self._remote, f"{self._path}/events", after)
        try:
            while update := run(follower.next()):
                yield update
        finally:
            run(follower.close())

    async def aevents(self, *, after: str | None = None) -> AsyncGenerator[Update]:
        follower = Follower(self._remote, f"{self._path}/events", after)
        try:
            while update := await arun(follower.next()):
                yield update
        finally:
            await arun(follower.close())

    @blocking
    def delete(self) -> Steps[None]:
        """Remove the thread, its notebook, transcript, briefings and annotations. What it taught stays."""
        with suppress(NotFound):
            yield from self._remote.do("DELETE", self._path)

    @blocking
    def finish(self, *, dry_run: bool = False) -> Steps[Consolidation]:
        """End the task and consolidate its notebook. With `dry_run`, only report what that would do."""
        effect: Effect = "read" if dry_run else "repeatable"
        return decoded(Consolidation, (yield from self._post("finish", effect, dry_run=dry_run)))

    @blocking
    def consolidate(self, *, dry_run: bool = False) -> Steps[Consolidation]:
        """Promote what is new in the notebook, and leave the thread open. It reports only what it did."""
        effect: Effect = "read" if dry_run else "once"
        return decoded(Consolidation, (yield from self._post("consolidate", effect, dry_run=dry_run)))

    @blocking
    def notes(self) -> Steps[str]:
        """The notebook, as Markdown."""
        return decoded(str, (yield from self._remote.get(f"{self._path}/notes")), "content")

    @blocking
    def entries(self) -> Steps[list[NotebookEntry]]:
        """The notebook's entries: who wrote each, and whether it will outlive the task."""
        return decoded(list[NotebookEntry], (yield from self._remote.get(f"{self._path}/entries")), "items")

    @blocking
    def message_behind(self, learning_id: str) -> Steps[str | None]:
        """The id of the message from which this thread's evidence for a learning came, if one is found."""
        found = yield from self._remote.get(f"{self._path}/behind/{segment(learning_id)}")
        return decoded(dict[str, str | None], found)["message_id"]

    @blocking
    def write_notes(self, content: str, *, base: str | None = None) -> Steps[str]:
        """Apply what `content` adds to and removes from `base`, by default the notebook as it is now.

        Returns the reply for a model: what won't last, and the learnings that the new entries may outdate.
        """
        # Sent again, it would undo what others wrote since, and its reply would name nothing new.
        body = {"content": content, "base": base}
        return decoded(
            str, (yield from self._remote.send("PUT", f"{self._path}/notes", "once", body)), "reply"
        )

    @blocking
    def add_note(self, section: str, entry: str) -> Steps[str]:
        return decoded(
            str, (yield from self._post("notes", "once", {"section": section, "entry": entry})), "reply"
        )

    @blocking
    def briefing(
        self,
        text: str,
        *,
        language: str = "en",
        max_tokens: int = 2_000,
        afresh: bool = False,
        request_id: str | None = None,
        message_id: str | None = None,
    ) -> Steps[str]:
        """What to put before this input for the model. It counts as shown.

        It leaves out what earlier briefings said, unless `afresh` says that the model no longer sees them.
        """
        body = {"text": text, "language": language, "max_tokens": max_tokens, "afresh": afresh}
        ids = {"request_id": or_new(request_id), "message_id": message_id}
        return decoded(str, (yield from self._post("briefings", "repeatable", {**body, **ids})), "text")

    @blocking
    def briefings(self, *, after: str | None = None, limit: int | None = None) -> Steps[list[Briefing]]:
        """What each turn was told and why, oldest first."""
        return self._remote.listed(Briefing, f"{self._path}/briefings", limit, "after", after=after)

    @blocking
    def recall(
        self,
        query: str,
        *,
        limit: int = 10,
        max_tokens: int = 3_000,
        language: str = "en",
        kind: str | None = None,
        topic: str | None = None,
        as_of: datetime | date | str | None = None,
        since: datetime | date | str | None = None,
        until: datetime | date | str | None = None,
        min_score: float | None = None,
    ) -> Steps[str]:
        """What a model's `recall` tool returns: learnings and conversations, or the messages around an @ref.

        The learnings in it count as shown. With a `kind` or a `topic`, it has learnings alone.
        """
        body = {"query": query, "limit": limit, "max_tokens": max_tokens, "language": language}
        only = {"kind": kind, "topic": topic, "min_score": min_score}
        when = {"as_of": as_of, "since": since, "until": until}
        return decoded(str, (yield from self._post("recall", "read", {**body, **only, **when})), "text")

    @blocking
    def mark_shown(self, ids: Sequence[str]) -> Steps[None]:
        """Say that the thread's model has seen these learnings, so that `finish` can tell a copy of one."""
        for some in _pages(ids):
            yield from self._remote.do("POST", f"{self._path}/shown", {"ids": some})

    @blocking
    def recorded(self, ids: Sequence[str]) -> Steps[list[str]]:
        """Which of these ids name a message of the transcript."""
        found: list[str] = []
        for some in _pages(ids):
            found += decoded(list[str], (yield from self._post("recorded", "read", {"ids": some})), "ids")
        return found

    @blocking
    def messages(self, *, after: str | None = None, limit: int | None = None) -> Steps[list[Message]]:
        """The whole transcript, compacted messages too, or what follows the message with the id `after`."""
        return self._remote.listed(Message, f"{self._path}/messages", limit, "after", after=after)

    @blocking
    def record(self, messages: Sequence[object], *, at: datetime | date | str | None = None) -> Steps[None]:
        """Add pairs, dicts, or LangChain's or OpenAI's messages. One with a known id replaces that one.

        `at` dates a past conversation, and a message's `name` is its speaker.
        """
        for done, body in batches(messages, at):
            try:
                yield from self._remote.do("POST", f"{self._path}/messages", body)
            except CuadernoError as error:
                if done:
                    error.args = (f"{error} The first {done:,} messages were recorded before that.",)
                raise

    @blocking
    def timeline(self, *, after: int = 0, limit: int | None = None) -> Steps[list[Event]]:
        """What happened between the messages. `after` is an event's number."""
        return self._remote.listed(Event, f"{self._path}/timeline", limit, "after", after=after)

    @property
    def searchable(self) -> bool:
        return decoded(bool, run(self._remote.get(f"{self._path}/searchable")), "searchable")

    @blocking
    def set_searchable(self, searchable: bool) -> Steps[None]:
        """With False, nothing of this thread is indexed, found or briefed. Its notebook still teaches."""
        return self._remote.do("PUT", f"{self._path}/searchable", {"searchable": searchable})

    @blocking
    def annotate(
        self,
        text: str,
        *,
        message_id: str | None = None,
        origin: Literal["api", "web"] = "api",
        id: str | None = None,
    ) -> Steps[Annotation]:
        """Pin a private note to a message, by default the last. No model ever sees it."""
        body = {"text": text, "message_id": message_id, "origin": origin, "id": or_new(id)}
        return decoded(Annotation, (yield from self._post("annotations", "repeatable", body)))

    @blocking
    def annotations(
        self, query: str | None = None, *, limit: int | None = None, offset: int = 0
    ) -> Steps[list[Annotation]]:
        """The thread's annotations in timeline order; with a query, those that have all its words."""
        return self._remote.listed(Annotation, f"{self._path}/annotations", limit, offset=offset, query=query)

    asummary = twin(summary)
    asubmit = twin(submit)
    aanswer = twin(answer)
    aretry = twin(retry)
    aqueued = twin(queued)
    acancel = twin(cancel)
    adelete = twin(delete)
    afinish = twin(finish)
    aconsolidate = twin(consolidate)
    anotes = twin(notes)
    awrite_notes = twin(write_notes)
    aadd_note = twin(add_note)
    abriefing = twin(briefing)
    abriefings = twin(briefings)
    arecall = twin(recall)
    amark_shown = twin(mark_shown)
    arecorded = twin(recorded)
    amessages = twin(messages)
    arecord = twin(record)
    atimeline = twin(timeline)
    aentries = twin(entries)
    amessage_behind = twin(message_behind)
    aset_searchable = twin(set_searchable)
    aannotate = twin(annotate)
    aannotations = twin(annotations)

    def _post(
        self, route: str, effect: Effect, body: Mapping[str, object] | None = None, **query: object
    ) -> Steps[Any]:
        return self._remote.send("POST", f"{self._path}/{route}", effect, body, query=query)

    def _queue(self, route: str, body: Mapping[str, object], effect: Effect) -> Steps[None]:
        decoded(Summary, (yield from self._post(route, effect, body)))

    def _answer(self, body: Mapping[str, object]) -> Steps[None]:
        # No id is made up: with a new one, a second click on "approve" would approve the next interrupt.
        is_named = body["request_id"] or body.get("interrupt_id")
        return self._queue("answer", body, "repeatable" if is_named else "once")

    def _stored(self) -> Steps[Summary | None]:
        with suppress(NotFound):
            return decoded(Summary, (yield from self._remote.get(self._path)))
        return None
