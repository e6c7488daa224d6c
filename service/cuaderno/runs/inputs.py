"""A run's input: checking it, telling it from another, and joining it to a step that was left open."""

import copy
import dataclasses
import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.runnables import RunnableConfig
from langgraph.types import Command

from cuaderno.core.errors import InvalidInput
from cuaderno.core.labels import Role
from cuaderno.threads.address import Address, checked_name
from cuaderno.threads.queue import Queued
from cuaderno.upstream.serde import Serde

UNKNOWN = "No result: the run was stopped at this call. It may or may not have taken effect."
NOT_RUN = "This call did not run: it was waiting for approval, and new input came instead."
PARTLY_RUN = (
    "This call stopped to wait for approval, and new input came instead. "
    "What it asked to do did not run; its earlier steps did."
)


@dataclasses.dataclass(frozen=True)
class Call:
    """What a caller of `run` or `submit` asks for."""

    given: Any
    digest: bytes
    role: Role
    finish: bool
    request_id: str | None
    fork: str | None = None
    """The checkpoint to start from, if not the latest."""
    queued: bool = False
    consolidate: bool = False


def call(
    serde: Serde,
    address: Address,
    given: object,
    finish: bool,
    request_id: str | None,
    config: RunnableConfig,
    consolidate: bool = False,
) -> Call:
    configurable = config.get("configurable", {})
    if str(configurable.get("thread_id", address.id)) != address.id:
        raise InvalidInput("config names another thread_id. Leave it out: the thread supplies its own.")
    if request_id is not None:
        checked_name(request_id, "A request_id")
    given, fork = prepared(given), configurable.get("checkpoint_id")
    asked = digest(serde, given, fork), address.actor.role, bool(finish), request_id, fork
    return Call(given, *asked, consolidate=bool(consolidate))


def from_queue(serde: Serde, queued: Queued) -> Call:
    asked = queued.digest, queued.role, queued.finish, queued.request_id
    return Call(serde.unpack(queued.input), *asked, queued=True, consolidate=queued.consolidate)


def prepared(given: object) -> Any:
    """The input as the graph takes it. Its messages are copies, since LangGraph writes ids into them."""
    if isinstance(given, str):
        if not given.strip():
            raise InvalidInput("The input is empty. To resume a thread, give no input.")
        return {"messages": [HumanMessage(given)]}
    if isinstance(given, Command):
        if given.resume is None and not given.update and not given.goto:
            raise InvalidInput("The Command is empty. An answer can be anything but None.")
        return dataclasses.replace(
            given, update=prepared(given.update) if isinstance(given.update, Mapping) else given.update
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
    """The same for the same input, in any process."""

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


def after(unread: object, given: Any) -> Any:
    """Put the messages of an earlier input, which no step has read, before this one's."""
    if not isinstance(unread, Mapping) or not isinstance(given, Mapping):
        return given
    joined = {**unread, **given}
    if "messages" in unread and "messages" in given:
        joined["messages"] = [*_listed(unread["messages"]), *_listed(given["messages"])]
    return joined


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
