"""A thread: one task or conversation, with its notebook and its transcript."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from typing import TYPE_CHECKING, Any

from langchain_core.messages import BaseMessage
from langchain_core.runnables import RunnableConfig
from langgraph.types import Command

from cuaderno import annotations
from cuaderno.agent import briefing, recall, replies, tasks
from cuaderno.agent.texts import texts_for
from cuaderno.api import summaries
from cuaderno.conversations import sources
from cuaderno.core.errors import InvalidInput, NotFound
from cuaderno.core.limits import BRIEFING_TOKENS, RECALL_TOKENS, checked_page
from cuaderno.core.twins import in_thread, twin
from cuaderno.learnings import arguments as checks
from cuaderno.notebook import edits
from cuaderno.notebook.markdown import parse
from cuaderno.runs import controls, inputs
from cuaderno.runs.finish import consolidate, end_task, preview
from cuaderno.runs.run import AsyncStream, Run, StreamOptions, StreamVersion
from cuaderno.threads import inbox, queue, recorder, rows, timeline, transcript
from cuaderno.threads.address import Address, checked_name, name_key
from cuaderno.threads.status import status
from cuaderno.types import (
    Annotation,
    AnnotationOrigin,
    Briefing,
    Consolidation,
    Event,
    NotebookEntry,
    QueuedInput,
    Summary,
    ThreadStatus,
)
from cuaderno.upstream.graphs import Graph
from cuaderno.upstream.head import names_interrupts

if TYPE_CHECKING:
    from cuaderno.api.scope import Scope


class Thread:
    """A handle on the thread of that name in a scope. It reads from the database at each call."""

    def __init__(self, scope: "Scope", name: str) -> None:
        self.name = name
        self._scope, self._parts, self._actor = scope, scope._parts, scope._actor
        self._address_of_runs: Address | None = None

    def __repr__(self) -> str:
        return f"Thread({self.name!r})"

    @property
    def scope(self) -> "Scope":
        """The scope that the thread belongs to, in the same role."""
        return self._scope

    @property
    def id(self) -> str:
        """LangGraph's `thread_id`."""
        # Never kept: once the thread is deleted, a plain invoke of another scope may take its id.
        return self._parts.database.directly(lambda c: rows.id_for(c, self._actor, self.name))

    @property
    def config(self) -> RunnableConfig:
        """For LangGraph's own calls, such as `agent.get_state_history(thread.config)`."""
        return self._address().config()

    @property
    def status(self) -> ThreadStatus:
        thread_id = self.id
        return self._parts.database.retrying(lambda connection: status(connection, thread_id))

    async def astatus(self) -> ThreadStatus:
        return await in_thread(lambda: self.status)

    @property
    def error(self) -> str | None:
        """Why the latest run failed, if it did."""
        thread_id = self.id
        row = self._parts.database.retrying(lambda connection: rows.read(connection, thread_id))
        return row.error if row else None

    async def aerror(self) -> str | None:
        return await in_thread(lambda: self.error)

    def summary(self) -> Summary:
        """Its status, goal, progress and pending interrupts. A thread that was never used is `NotFound`."""
        parts, thread_id = self._parts, self.id
        if found := parts.database.retrying(lambda c: summaries.read(c, parts.serde, thread_id)):
            return found
        raise NotFound(f"This scope has no thread named {self.name!r}.")

    def run(
        self,
        agent: Graph,
        input: Any = None,
        *,
        finish: bool = False,
        consolidate: bool = False,
        request_id: str | None = None,
        context: Any = None,
        config: RunnableConfig | None = None,
    ) -> Any:
        """Start, continue or resume the thread, and return the graph's final state.

        `input` is text, a state dict or a `Command`. The latest turn's input again resumes that turn.
        With `finish`, the task ends and is consolidated once the graph has run to its end. With
        `consolidate`, what is new in the notebook is promoted then, and the thread stays open.
        """
        return self._run(agent, input, finish, consolidate, request_id, config).invoke(context)

    async def arun(
        self,
        agent: Graph,
        input: Any = None,
        *,
        finish: bool = False,
        consolidate: bool = False,
        request_id: str | None = None,
        context: Any = None,
        config: RunnableConfig | None = None,
    ) -> Any:
        run = await in_thread(self._run, agent, input, finish, consolidate, request_id, config)
        return await run.ainvoke(context)

    def stream(
        self,
        agent: Graph,
        input: Any = None,
        *,
        finish: bool = False,
        consolidate: bool = False,
        request_id: str | None = None,
        context: Any = None,
        config: RunnableConfig | None = None,
        stream_mode: str | Sequence[str] | None = None,
        subgraphs: bool = False,
        version: StreamVersion = "v1",
    ) -> Iterator[Any]:
        """`run`, yielding what the graph streams. Closed early, it leaves the thread resumable.

        The call itself takes the thread, so `ThreadBusy` is raised before any chunk is asked for.
        """
        options = StreamOptions(context, stream_mode, subgraphs, version)
        return self._run(agent, input, finish, consolidate, request_id, config).stream(options)

    def astream(
        self,
        agent: Graph,
        input: Any = None,
        *,
        finish: bool = False,
        consolidate: bool = False,
        request_id: str | None = None,
        context: Any = None,
        config: RunnableConfig | None = None,
        stream_mode: str | Sequence[str] | None = None,
        subgraphs: bool = False,
        version: StreamVersion = "v1",
    ) -> AsyncStream:
        """For `async for`. Awaited first, it takes the thread or raises, and returns itself."""
        options = StreamOptions(context, stream_mode, subgraphs, version)
        return AsyncStream(lambda: self._run(agent, input, finish, consolidate, request_id, config), options)

    def submit(
        self,
        agent_name: str,
        input: Any,
        *,
        finish: bool = False,
        consolidate: bool = False,
        request_id: str | None = None,
    ) -> None:
        """Queue an input, an answer, or None to resume, for a worker that has the agent of that name."""
        controls.submit(
            self._parts,
            self._address(),
            agent_name,
            input,
            finish=finish,
            consolidate=consolidate,
            request_id=request_id,
        )

    def answer(
        self,
        value: Any,
        *,
        interrupt_id: str | None = None,
        agent: str | None = None,
        request_id: str | None = None,
    ) -> None:
        """Queue the answer to the pending interrupt, or to that one. By default the last agent runs it."""
        if value is None:
            raise InvalidInput("An answer can be anything but None.")
        if interrupt_id is not None and not (
            isinstance(interrupt_id, str) and names_interrupts({interrupt_id: value})
        ):
            raise InvalidInput(f"An interrupt's id has 32 hexadecimal digits; not {interrupt_id!r:.60}.")
        resume = value if interrupt_id is None else {interrupt_id: value}
        self.submit(self._agent(agent), Command(resume=resume), request_id=request_id)

    def retry(self, *, agent: str | None = None, request_id: str | None = None) -> None:
        """Have a worker go on from a failure, a stall or a breakpoint, by default with the last agent."""
        self.submit(self._agent(agent), None, request_id=request_id)

    def queued(self, *, limit: int | None = None, offset: int = 0) -> list[QueuedInput]:
        """The submitted inputs that haven't ended, in the order in which they run."""
        checked_page(limit, offset)
        parts, thread_id = self._parts, self.id
        return [
            QueuedInput(each.request_id, each.agent, parts.serde.unpack(each.input), each.error)
            for each in parts.database.directly(lambda c: queue.listed(c, thread_id, limit, offset))
        ]

    def cancel(self, *, keep_queued: bool = False) -> None:
        """Give up the open turn and what is queued. A run stops at its next saved step, with `Cancelled`."""
        controls.cancel(self._parts, self._address(), keep_queued=keep_queued)

    def delete(self) -> None:
        """Remove the thread, its notebook, transcript, briefings and annotations. What it taught stays."""
        self._actor.require_person("delete a thread")
        controls.delete(self._parts, self.id)
        self._address_of_runs = None

    def finish(self, *, dry_run: bool = False) -> Consolidation:
        """End the task and consolidate its notebook. A second call returns the same, once a judge is done.

        With `dry_run`, report what that would do, and change nothing.
        """
        parts, address = self._parts, self._address()
        return preview(parts, address, is_last=True) if dry_run else end_task(parts, address)

    def consolidate(self, *, dry_run: bool = False) -> Consolidation:
        """Promote what is new in the notebook, follow what it has corrected, and leave the thread open.

        The report has only what this call did. With `dry_run`, it changes nothing.
        """
        parts, address = self._parts, self._address()
        done = preview(parts, address, is_last=False) if dry_run else consolidate(parts, address)
        return done or Consolidation()

    def notes(self) -> str:
        """The notebook, as Markdown."""
        parts, thread_id = self._parts, self.id
        return parts.database.retrying(
            lambda connection: inbox.notes(connection, parts.serde, thread_id)
        ).text

    def entries(self) -> list[NotebookEntry]:
        """The notebook's entries: who wrote each, and whether it will outlive the task. No judge is asked."""
        return tasks.checked_entries(self._parts, self._address())

    def write_notes(self, content: str, *, base: str | None = None) -> str:
        """Apply what `content` adds to and removes from `base`, by default the notebook as it is now.

        Returns the reply for a model: what won't last, and the learnings that the new entries may outdate.
        Only a person can empty the notebook.
        """
        if self._actor.role == "agent" and not edits.accept(content).entries:
            raise InvalidInput(texts_for("en").empty)
        return self._edit(edits.rewrite(content, base))

    def add_note(self, section: str, entry: str) -> str:
        """Add one entry to a section of the notebook. Returns the same reply as `write_notes`."""
        return self._edit(edits.addition(section, entry))

    def briefing(
        self,
        text: str,
        *,
        language: str = "en",
        max_tokens: int = BRIEFING_TOKENS,
        afresh: bool = False,
        request_id: str | None = None,
        message_id: str | None = None,
    ) -> str:
        """What the middleware would add to this input, for any other framework. It counts as shown.

        It leaves out what earlier briefings said, unless `afresh` says that the model no longer sees them.
        The same `request_id` again returns the same text.
        """
        return briefing.brief(
            self._parts,
            self._actor,
            self.name,
            text,
            language=language,
            max_tokens=max_tokens,
            afresh=afresh,
            request_id=request_id,
            message_id=message_id,
        )

    def recall(
        self,
        query: str,
        *,
        limit: int = 10,
        max_tokens: int = RECALL_TOKENS,
        language: str = "en",
        kind: str | None = None,
        topic: str | None = None,
        as_of: datetime | date | str | None = None,
        since: datetime | date | str | None = None,
        until: datetime | date | str | None = None,
        min_score: float | None = None,
    ) -> str:
        """What a model's `recall` tool returns: learnings and conversations, or the messages around an @ref.

        The learnings in it count as shown. With a `kind` or a `topic`, it has learnings alone.
        """
        wanted = checks.wanted(kind, topic, checks.checked_when(as_of, since, until), min_score)
        return recall.for_caller(
            self._parts, texts_for(language), self._actor, self.name, query, limit, max_tokens, wanted
        )

    def mark_shown(self, ids: Sequence[str]) -> None:
        """Say that the thread's model has seen these learnings, so that `finish` can tell a copy of one."""
        if ids := [checked_name(each, "A learning's id") for each in _checked_ids(ids)]:
            self._parts.learnings.mark_shown(rows.opened(self._parts.database, self._actor, self.name), ids)

    def timeline(self, *, after: int = 0, limit: int | None = None) -> list[Event]:
        """What happened between the messages. For a page, pass the last event's number as `after`."""
        checked_page(limit, after, "after")
        thread_id = self.id
        return self._parts.database.retrying(lambda c: timeline.read(c, thread_id, after, limit))

    def briefings(self, *, after: str | None = None, limit: int | None = None) -> list[Briefing]:
        """What each turn was told and why, oldest first. For a page, pass the last one's id as `after`."""
        checked_page(limit)
        return briefing.listed(self._parts, self._actor.labels, self.id, after, limit)

    def messages(self, *, after: str | None = None, limit: int | None = None) -> list[BaseMessage]:
        """The whole transcript, compacted messages too. For a page, pass the last message's id as `after`."""
        checked_page(limit)
        return list(
            transcript.read(self._parts.database, self._parts.serde, self.id, after=after, limit=limit)
        )

    def message_behind(self, learning_id: str) -> str | None:
        """The id of the message from which this thread's evidence for a learning came, if one is found."""
        parts, thread_id = self._parts, self.id
        learning = parts.learnings.one(self._actor, learning_id)
        pieces = learning.evidence if learning.scope == self._actor.labels else ()
        piece = next((each for each in reversed(pieces) if each.thread == self.name), None)
        return sources.message_behind(parts.database, parts.serde, thread_id, piece) if piece else None

    def recorded(self, ids: Sequence[str]) -> list[str]:
        """Which of these ids name a message of the transcript."""
        thread_id, ids = self.id, _checked_ids(ids)
        return self._parts.database.directly(lambda c: transcript.among(c, thread_id, ids))

    def record(self, messages: Sequence[Any], *, at: datetime | date | str | None = None) -> None:
        """Add to the transcript of an agent that is no graph. A message with a known id replaces that one.

        It takes LangChain's messages, OpenAI's chat messages and OpenAI's Responses items.
        `at` dates a past conversation, and a message's `name` is its speaker.
        """
        parts, address = self._parts, self._address()
        when = checks.checked_at(self._actor, at, "a message") if at is not None else None
        recorder.record(parts.database, parts.serde, address, messages, when)
        parts.conversations.background.wake(address.id)

    @property
    def searchable(self) -> bool:
        return self._parts.conversations.is_searchable(self._actor.labels, self.id)

    def set_searchable(self, searchable: bool) -> None:
        """With False, nothing of this thread is indexed, found or briefed. Its notebook still teaches."""
        self._parts.conversations.set_thread(self._address(), searchable)

    def annotate(
        self,
        text: str,
        *,
        message_id: str | None = None,
        origin: AnnotationOrigin = "api",
        id: str | None = None,
    ) -> Annotation:
        """Pin a private note to a message, by default the last. No model ever sees it.

        The same `id` again adds nothing.
        """
        return annotations.add(
            self._parts.database, self._parts.serde, self._address(), text, message_id, origin, id
        )

    def annotations(
        self, query: str | None = None, *, limit: int | None = None, offset: int = 0
    ) -> list[Annotation]:
        """The thread's annotations in timeline order; with a query, those that have all its words."""
        return annotations.listed(
            self._parts.database, self._actor, self.id, query, checked_page(limit, offset)
        )

    aannotate = twin(annotate)
    aannotations = twin(annotations)
    asubmit = twin(submit)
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
    amessages = twin(messages)
    aset_searchable = twin(set_searchable)
    arecord = twin(record)
    arecorded = twin(recorded)
    asummary = twin(summary)
    aanswer = twin(answer)
    aretry = twin(retry)
    arecall = twin(recall)
    amark_shown = twin(mark_shown)
    atimeline = twin(timeline)
    aentries = twin(entries)
    amessage_behind = twin(message_behind)

    def _agent(self, given: str | None) -> str:
        """The agent to queue an input for. Even with one given, an unused thread is `NotFound`."""
        last = self.summary().agent
        if (agent := given or last) is None:
            raise InvalidInput("Nothing was submitted to this thread, so say which agent is to run it.")
        return agent

    def _address(self) -> Address:
        return Address(self.id, self._actor, self.name)

    def _edit(self, editor: edits.Editor) -> str:
        parts, address = self._parts, self._address()
        before, after = map(parse, inbox.post(parts.database, parts.serde, address, editor))
        return replies.to_a_write(
            parts, texts_for(after.language), address.actor.labels, address.id, before, after
        )

    def _run(
        self,
        agent: Graph,
        input: Any,
        finish: bool,
        promote: bool,
        request_id: str | None,
        config: RunnableConfig | None,
    ) -> Run:
        inputs.check_graph(agent, self._parts.checkpointer)
        address = self._address_of_runs or self._address()
        if address.id == str(name_key(self._actor, self.name)):
            # Keeping it saves a query, and taking the lease checks whose the thread is.
            self._address_of_runs = address
        call = inputs.run_input(self._parts.serde, address, input, finish, request_id, config or {}, promote)
        return Run(self._parts, address, agent, call, config or {})


def _checked_ids(ids: Sequence[str]) -> Sequence[str]:
    if isinstance(ids, str) or not isinstance(ids, Sequence) or not all(isinstance(id, str) for id in ids):
        raise InvalidInput(f"ids is a list of texts, not {ids!r:.60}.")
    return ids
