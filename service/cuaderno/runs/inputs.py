"""A run's input: checking it, telling it from another, and joining it to a step that was left open."""

import copy
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.runnables import RunnableConfig
from langgraph.graph import add_messages
from langgraph.types import Command, Overwrite

from cuaderno.core.errors import InvalidInput
from cuaderno.core.labels import Role
from cuaderno.notebook import channel, edits
from cuaderno.notebook.markdown import render
from cuaderno.threads.address import Address, checked_name
from cuaderno.threads.checkpointer import Checkpointer
from cuaderno.threads.queue import Queued
from cuaderno.threads.requests import Request
from cuaderno.threads.transcript import checked_messages
from cuaderno.upstream.graphs import Graph, is_graph, reducer_of
from cuaderno.upstream.serde import Serde

# The results that a model reads for the tool calls that a stopped run left open.
UNKNOWN = "No result: the run was stopped at this call. It may or may not have taken effect."
NOT_RUN = "This call did not run: it was waiting for approval, and new input came instead."
PARTLY_RUN = (
    "This call stopped to wait for approval, and new input came instead. "
    "What it asked to do did not run; its earlier steps did."
)


@dataclass(frozen=True)
class RunInput:
    """What a caller of `run` or `submit` asks for."""

    given: Any
    """The input as the graph takes it, or None to resume."""
    digest: bytes
    role: Role
    finish: bool
    consolidate: bool
    request_id: str | None
    fork: str | None = None
    """The checkpoint to start from, if not the latest."""
    queued: bool = False
    """It comes from the queue, and may be cancelled there."""

    @property
    def is_plain(self) -> bool:
        """Whether it can only start a new turn, if its thread is at rest."""
        return not (self.given is None or isinstance(self.given, Command) or self.fork or self.queued)


_Asking = TypeVar("_Asking", RunInput, Request)


def run_input(
    serde: Serde,
    address: Address,
    given: object,
    finish: bool,
    request_id: str | None,
    config: RunnableConfig,
    consolidate: bool = False,
) -> RunInput:
    """Check a caller's arguments."""
    configurable = config.get("configurable", {})
    if str(configurable.get("thread_id", address.id)) != address.id:
        raise InvalidInput("config names another thread_id. Leave it out: the thread supplies its own.")
    if request_id is not None:
        checked_name(request_id, "A request_id")
    given, fork = _prepared(given), configurable.get("checkpoint_id")
    wishes = bool(finish), bool(consolidate)
    return RunInput(given, digest(serde, given, fork), address.actor.role, *wishes, request_id, fork)


def from_queue(serde: Serde, queued: Queued) -> RunInput:
    asked = queued.digest, queued.role, queued.finish, queued.consolidate, queued.request_id
    return RunInput(serde.unpack(queued.input), *asked, queued=True)


def request_for(serde: Serde, agent: Graph, asked: RunInput, given: Any) -> Request:
    """The request that records a call, with `given` as its input. It has no number yet."""
    # Node names as well, since every graph without a name is called LangGraph.
    shape = {"name": agent.name, "nodes": sorted(agent.nodes)}
    packed = serde.pack(given)
    return Request(asked.request_id, asked.digest, packed, asked.finish, asked.consolidate, shape, asked.fork)


def asking_also(first: _Asking, other: RunInput | Request) -> _Asking:
    """`first`, asking to finish or to consolidate if either of the two does."""
    finish, consolidate = first.finish or other.finish, first.consolidate or other.consolidate
    return replace(first, finish=finish, consolidate=consolidate)


def check_graph(agent: Graph, checkpointer: Checkpointer) -> None:
    """Refuse an agent that can't run this database's threads."""
    if not is_graph(agent):
        raise InvalidInput(f"The agent must be a compiled LangGraph graph, not {type(agent).__name__}.")
    theirs = agent.checkpointer
    if not isinstance(theirs, Checkpointer) or theirs.database.url != checkpointer.database.url:
        raise InvalidInput("The agent must be built with checkpointer=memory.checkpointer.")


def checked_input(agent: Graph, given: Any) -> Any:
    """Refuse what the `notebook` and `messages` channels would, before anything is recorded."""
    if isinstance(given, Command):
        return replace(given, update=checked_input(agent, given.update))
    for name, value in given.items() if isinstance(given, Mapping) else ():
        reducer = reducer_of(agent, name)
        if reducer is channel.reduce and value:
            # Of a state that is passed back, only the text counts: the rest says what a person wrote.
            text = value["text"] if isinstance(value, Mapping) and "text" in value else value
            given = {**given, name: render(edits.accept(text))}
        elif reducer is add_messages and not isinstance(value, Overwrite):
            checked_messages(value)
    return given


def _prepared(given: object) -> Any:
    """The input as the graph takes it. Its messages are copies, since LangGraph writes ids into them."""
    if isinstance(given, str):
        if not given.strip():
            raise InvalidInput("The input is empty. To resume a thread, give no input.")
        return {"messages": [HumanMessage(given)]}
    if isinstance(given, Command):
        if given.resume is None and not given.update and not given.goto:
            raise InvalidInput("The Command is empty. An answer can be anything but None.")
        return replace(
            given, update=_prepared(given.update) if isinstance(given.update, Mapping) else given.update
        )
    if isinstance(given, Mapping):
        if (messages := given.get("messages")) is None:
            return dict(given)
        # A lone ("user", "text") would come back from storage as a list of two messages.
        if isinstance(messages, tuple):
            messages = [messages] if messages and isinstance(messages[0], str) else list(messages)
        return {**given, "messages": copy.deepcopy(messages)}
    if isinstance(given, bytes | list | tuple | int | float):
        raise InvalidInput(f"The input is text, a state dict or a Command, not {type(given).__name__}.")
    return copy.deepcopy(given)


def digest(serde: Serde, given: object, from_checkpoint: str | None = None) -> bytes:
    """A hash that is the same for the same input, in any process."""

    def canonical(value: object) -> object:
        if isinstance(value, Command):
            return canonical({"command": [value.resume, value.update, value.goto]})
        if isinstance(value, Mapping):
            return {
                "map": sorted(
                    [serde.outline(key), serde.outline(canonical(item))] for key, item in value.items()
                )
            }
        if isinstance(value, set | frozenset):
            return {"set": sorted(serde.outline(canonical(item)) for item in value)}
        if isinstance(value, BaseMessage):  # Not its id, which is random unless somebody gave one.
            calls = value.tool_calls if isinstance(value, AIMessage) else getattr(value, "tool_call_id", None)
            return canonical({value.type: [value.content, calls]})
        return [canonical(item) for item in value] if isinstance(value, list | tuple) else value

    serde.pack(given)  # What can't be saved is refused here, where its key is known.
    return hashlib.sha256(serde.outline([canonical(given), from_checkpoint])).digest()[:16]


def is_answer(given: object) -> bool:
    return isinstance(given, Command) and given.resume is not None


def joined(unread: object, given: Any) -> Any:
    """Put the messages of an earlier input, which no step has read, before this one's."""
    if not isinstance(unread, Mapping) or not isinstance(given, Mapping):
        return given
    both = {**unread, **given}
    if "messages" in unread and "messages" in given:
        both["messages"] = [*_listed(unread["messages"]), *_listed(given["messages"])]
    return both


def closing_calls(messages: Sequence[object], given: Any, outcome: str) -> Any:
    """Answer the calls that a stopped run left open, since no provider takes input after those."""
    if not isinstance(given, Mapping):
        return given
    new = _listed(given.get("messages", []))
    answered = {m.tool_call_id for m in [*messages, *new] if isinstance(m, ToolMessage)}
    answered |= {m.get("tool_call_id") for m in new if isinstance(m, Mapping)}  # type: ignore[misc]
    last = next((m for m in reversed(messages) if not isinstance(m, ToolMessage)), None)
    closers = [
        ToolMessage(outcome, tool_call_id=call["id"], name=call["name"], status="error")
        for call in (last.tool_calls if isinstance(last, AIMessage) else [])
        if call["id"] not in answered
    ]
    return {**given, "messages": [*closers, *new]} if closers else given


def _listed(messages: object) -> list[Any]:
    return messages if isinstance(messages, list) else [messages]
