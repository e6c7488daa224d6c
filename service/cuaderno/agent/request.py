"""One model call: take in outside edits, brief the turn, show the notebook, and keep within the limit."""

import itertools
import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    RemoveMessage,
    SystemMessage,
    ToolMessage,
)
from langchain_core.runnables import RunnableLambda

from cuaderno.agent import briefing, compaction, providers, sizes, team
from cuaderno.agent.options import Options, budget_for
from cuaderno.agent.state import Insert, View, digest, messages_in, notes_in
from cuaderno.agent.team import owner
from cuaderno.agent.texts import MEMORY_TOOLS, WRITE_TOOLS, tagged
from cuaderno.core.errors import CompactionError, InvalidInput
from cuaderno.core.twins import in_thread
from cuaderno.notebook import channel
from cuaderno.notebook.channel import CALLED
from cuaderno.notebook.markdown import parse

log = logging.getLogger(__name__)
T = TypeVar("T")

COMPACTION_RUN = "cuaderno.compaction"
"""The name of a compaction in traces and callbacks."""

_NEARLY_FULL = 0.8
_RETRIES = 5
_AFTER_OVERFLOW = 0.75
"""The share of a refused request that the next may take."""


@dataclass(frozen=True)
class Frame:
    """All of a request but its messages."""

    model: providers.ModelTraits
    tokens: int
    digest: str
    is_edited: bool = False
    """Whether middleware may take more from the request after us."""


class ModelCall:
    """Builds one request. `send` it, and give the graph the `update` together with the answer."""

    def __init__(
        self, options: Options, state: object, messages: Sequence[BaseMessage], frame: Frame
    ) -> None:
        self._options, self._texts, self._frame = options, options.texts, frame
        saved, stored = messages_in(state), notes_in(state)
        self._built: tuple[object, object, list[BaseMessage]] = (None, None, [])
        self._given = _own(saved, messages)
        self._asked = asked = next((m for m in reversed(saved) if isinstance(m, HumanMessage)), None)
        is_unanswered = bool(saved) and saved[-1] is asked
        self._whose = owner(options.parts, options.actor_of, claiming=is_unanswered or not stored.view)
        self._sync = team.sync(options.parts, self._whose, stored, saved)
        self._stored = self._view = View.load(self._sync.view)
        self._notes = channel.synced(stored, self._sync)
        self._own = team.own(self._whose, self._notes)
        self._turn = digest(repr([self._own.agent, asked and (asked.id, asked.text)]))
        self._oldest = saved[0].id if saved else None

        is_anothers = self._sync.start and not self._view.holds_for(self._given)
        if is_anothers or self._view.agent != self._own.agent:
            self._view = View(agent=self._own.agent)
        self._messages = messages = self._view.still_seen(self._given)
        self._briefings = self._stored_briefings()
        if self._view.holds_for(messages) and self._briefings.keys() >= {*self._view.briefings}:
            self._extend(stored)
        else:
            self._open(self._brief(None))
        if refused := self._notes.refused:
            self._insert(tagged("reminder", self._texts.refused, refused))
        if not self._view.hides and (frame.is_edited or _hides(saved, self._given)):
            self._view = self._view.but(hides=True)
        view, limit = self._view, self._limit
        try:
            self._fit()
        except CompactionError:
            # What refusals once taught may no longer hold, so the provider is asked again.
            self._view, self._messages = view.but(limits={}), messages
            options.windows.pop(frame.model.name, None)
            if self._limit == limit:
                raise
            self._fit()

    @property
    def messages(self) -> list[BaseMessage]:
        """What the model is sent. It is built once, unless the view or the messages change."""
        if self._built[0] is not self._view or self._built[1] is not self._messages:
            shown = self._view.applied(self._messages, self._briefings)
            self._built = (
                self._view,
                self._messages,
                providers.in_order(shown, self._frame.model, self._texts),
            )
        return list(self._built[2])

    @property
    def written_by(self) -> str | None:
        """The id of the tool call in which the model sees its notebook, if it does."""
        return self._own.written_by

    @property
    def update(self) -> dict[str, Any]:
        update: dict[str, Any] = {}
        if self._sync.edits or self._sync.start or self._view != self._stored or self._notes.refused:
            view = self._view.model_dump(exclude_defaults=True)
            update[channel.CHANNEL] = self._sync.model_copy(update={"view": view}).model_dump()
        if removed := {message.id for message in self._given} - {message.id for message in self._messages}:
            # One by one: LangGraph would send a message that removes all to the user's stream.
            update["messages"] = [RemoveMessage(m.id) for m in self._given if m.id and m.id in removed]
        return update

    def send(self, call: Callable[[list[BaseMessage]], T]) -> T:
        for _ in range(_RETRIES):
            try:
                return call(self.messages)
            except Exception as error:
                if not self._mended(error):
                    raise
        return call(self.messages)

    async def asend(self, call: Callable[[list[BaseMessage]], Awaitable[T]]) -> T:
        for _ in range(_RETRIES):
            try:
                return await call(self.messages)
            except Exception as error:
                if not await in_thread(self._mended, error):
                    raise
        return await call(self.messages)

    def _mended(self, error: Exception) -> bool:
        """Change the request to meet a provider's refusal. False if there is nothing to change."""
        view, model = self._view, self._frame.model
        if providers.is_stale(error):
            self._view = view.cut_loose(self._messages)
            return self._view != view
        if not providers.is_overflow(error) or self._options.compact_at is None:
            return False
        estimate, size = self._measure()
        limit = int(size * _AFTER_OVERFLOW)
        if window := providers.stated_window(error):
            self._options.windows[model.name] = window
            limit = model.room(window) if size > window else min(limit, model.room(window))
        log.warning("The model refused about %d tokens as too many; compacting to %d.", size, limit)
        self._view = view.but(limits=view.limits | {model.name: limit}, idle_compactions=0)
        self._compact(limit, size / estimate)
        self._nudge(limit)
        return True

    @property
    def _limit(self) -> int | None:
        return self._options.limit(self._frame.model, self._view)

    def _extend(self, stored: channel.Notes) -> None:
        """Add to the last request what has happened since."""
        view, own, texts = self._view, self._own, self._texts
        if not self._sync.start:
            before = team.own(self._whose, stored)
            _check_written(stored, before, self._messages, view)
            if before.written_by and digest(before.text) != view.notebook:
                view = view.but(notebook="rewritten")  # So a return to the text last inserted is shown too.
        is_bound = view.frame != self._frame.digest and (
            self._frame.model.chains or any(map(providers.is_signed, self._messages))
        )
        self._view = view.cut_loose(self._messages).but(frame=self._frame.digest) if is_bound else view
        # An empty briefing leaves the view alone, since saving that takes a transaction.
        if view.briefed != self._turn and (self._whose.thread_id, self._turn) not in self._options.unbriefed:
            if (brief := self._brief(self._told())).text:
                inserted = self._view.with_insert(self._messages, "" if brief.id else brief.text, brief.id)
                self._view = inserted.but(briefed=self._turn)
            else:
                self._options.unbriefed.add((self._whose.thread_id, self._turn))
        # One that works for a single call needn't follow what its like add, which may be at every step.
        follows = (
            CALLED not in own.agent or any(not edit.agent for edit in self._sync.edits) or self._sync.start
        )
        if self._whose.member and follows and digest(parents := self._parents()) != view.parents:
            self._insert(tagged("parent-notebook", texts.parents, parents), parents=digest(parents))
        if not _in_sight(own, self._view, self._messages):
            self._insert(tagged("notebook", texts.changed, own.text), notebook=digest(own.text))

    def _open(self, brief: briefing.BriefingText) -> None:
        """Start the request afresh, with all that the model should know ahead of its messages."""
        view, texts, own, parents = self._view, self._texts, self._own.text, self._parents()
        calls = "\n".join(view.dropped_calls)
        pieces = [
            view.summary and tagged("summary", texts.summary, view.summary),
            parents and tagged("parent-notebook", texts.parents, parents),
            own and tagged("notebook", texts.notebook, own),
            calls and tagged("earlier-calls", texts.calls, calls),
            texts.compacted if view.compactions and not self._whose.member else "",
        ]
        inserts = [
            brief.text and Insert(after=None, text="" if brief.id else brief.text, briefing=brief.id),
            any(pieces) and Insert(after=None, text="\n\n".join(filter(None, pieces))),
        ]
        ids = [m.id for m in self._messages if m.id and not isinstance(m, SystemMessage)]
        self._view = view.cut_loose(self._messages).but(
            first=ids[0] if ids else None,
            inserts=[insert for insert in inserts if insert],
            clips={id: limit for id, limit in view.clips.items() if id in ids},
            notebook=digest(own),
            parents=digest(parents),
            briefed=self._turn,
            frame=self._frame.digest,
            nudged=False,
        )

    def _insert(self, text: str, **changes: Any) -> None:
        self._view = self._view.with_insert(self._messages, text).but(**changes)

    def _parents(self) -> str:
        return team.parents(self._options.parts, self._whose, self._notes)

    def _stored_briefings(self) -> dict[str, str]:
        thread_id, ids = self._whose.thread_id, self._view.briefings
        return dict(self._options.briefer.stored(thread_id, ids)) if thread_id and ids else {}

    def _told(self) -> list[str]:
        """Our texts that the model sees, in order."""
        shown = self._view.applied(self._messages, self._briefings)
        ours = (
            m for m in shown if isinstance(m, str) or (isinstance(m, ToolMessage) and m.name in MEMORY_TOOLS)
        )
        return [each if isinstance(each, str) else str(each.text) for each in ours]

    def _brief(self, told: Sequence[str] | None) -> briefing.BriefingText:
        """The turn's briefing. `told` has our texts that the model sees, or is None for a fresh start."""
        whose, asked, budget = self._whose, self._asked, budget_for(self._limit)
        if whose.labels is None:
            return briefing.BriefingText("", "")
        text, goal = str(asked.text) if asked else "", parse(self._own.text).goal or ""
        # The same after a kill, so that the stored briefing is sent again.
        place = (self._turn, self._view.compactions, self._oldest, told is None or self._view.briefings)
        brief = self._options.briefer.brief(
            whose.labels,
            whose.thread_id,
            key=digest(repr(place)),
            message_id=asked.id if asked else None,
            agent=whose.member.title if whose.member else "",
            asked=text,
            goal=goal,
            in_sight=told or (),
            seen=None if whose.member else {m.id for m in self._messages if m.id},
            budget=budget,
        )
        if brief.id:
            self._briefings[brief.id] = brief.text
        return brief

    def _measure(self) -> tuple[int, int]:
        """The request's tokens with room for a nudge: as estimated, and as the latest usage suggests."""
        spare = [HumanMessage(self._reminder), *[AIMessage(self._texts.noted)] * 2]
        return providers.measured(self.messages, self._frame.tokens + sizes.of_messages(spare))

    @property
    def _reminder(self) -> str:
        return f"<reminder>{self._texts.nudge}</reminder>"

    def _fit(self) -> None:
        if (limit := self._limit) is None:
            return
        estimate, size = self._measure()
        if size > limit:
            self._compact(limit, size / estimate)
        if size > limit * _NEARLY_FULL:
            self._nudge(limit)

    def _nudge(self, limit: int) -> None:
        """Ask the model, once, to write its notes before the next compaction."""
        view, messages = self._view, self._messages
        if view.nudged or len(messages) < 2 or compaction.exchanges(messages, {})[-1].only_writes:
            return
        if view.clips or view.dropped_calls or self._measure()[1] > limit * _NEARLY_FULL:
            self._insert(self._reminder, nudged=True)

    def _compact(self, limit: int, density: float) -> None:
        """Remove messages until the request fits. `density` is the model's tokens per estimated one."""

        def compact(_: object) -> dict[str, int]:
            view = compaction.progressed(self._view, self._own.text, self._messages, limit)
            self._view = view.but(compactions=view.compactions + 1)
            view, messages, brief = self._view, self._messages, self._brief(None)
            self._view, self._messages = view.but(summary="", dropped_calls=[]), []
            self._open(brief)
            fixed, summarizer = self._measure()[0], self._options.summarizer
            fixed += budget_for(limit) + 40 if summarizer else 0
            try:
                result = compaction.compacted(messages, view, fixed, int(limit / density))
            except CompactionError:  # What took the extra tokens may be gone, or the figure wrong.
                result = compaction.compacted(messages, view, fixed, limit)
            summary = compaction.summary(summarizer, view.summary, result.removed, budget_for(limit))
            self._view = view.but(clips=result.clips, dropped_calls=result.calls, summary=summary)
            if self._whose.member:
                self._view = self._view.but(kept=[message.id for message in result.kept if message.id])
            self._messages = result.kept
            self._open(brief)
            return {
                "tokens": self._measure()[1],
                "messages": len(result.kept),
                "shortened": len(result.clips),
            }

        before = {"tokens": self._measure()[1], "messages": len(self._messages)}
        RunnableLambda(compact, name=COMPACTION_RUN).invoke(before)


def _in_sight(own: channel.Own, view: View, messages: Sequence[BaseMessage]) -> bool:
    """Whether the request shows the notebook as it is now, in an insert or in the call that wrote it."""
    calls = (call for m in reversed(messages) if isinstance(m, AIMessage) for call in m.tool_calls)
    is_written = own.written_by and any(call["id"] == own.written_by and call["args"] for call in calls)
    return bool(is_written) or digest(own.text) == view.notebook


def _check_written(notes: channel.Notes, own: channel.Own, messages: list[BaseMessage], view: View) -> None:
    """Raise if the model was just told of a write that never reached the channel."""
    results = itertools.takewhile(lambda message: isinstance(message, ToolMessage), reversed(messages))
    saved = {
        m.tool_call_id
        for m in results
        if isinstance(m, ToolMessage) and m.name in WRITE_TOOLS and m.status != "error"
    }
    if view.frame and saved and saved.isdisjoint({notes.last_call, own.written_by}):
        raise InvalidInput(
            "Other middleware answered a call to write the notebook in the tool's place, so the notes would "
            "be lost. Give LLMToolEmulator, or its like, a list of your own tools."
        )


def _hides(saved: Sequence[BaseMessage], messages: Sequence[BaseMessage]) -> bool:
    shown = {message.id: message.content for message in messages}
    return any(shown.get(message.id) != message.content for message in saved)


def _own(saved: Sequence[BaseMessage], messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    """Take the ids off what other middleware added to this one request, so that nothing is anchored there."""
    ids = {message.id for message in saved}
    if all(message.id in ids for message in messages):
        return list(messages)
    # create_agent answers a malformed call here, and then adds that answer to the state.
    malformed = {call["id"] for m in saved if isinstance(m, AIMessage) for call in m.invalid_tool_calls}
    return [
        m if m.id in ids or getattr(m, "tool_call_id", "") in malformed else m.model_copy(update={"id": None})
        for m in messages
    ]
