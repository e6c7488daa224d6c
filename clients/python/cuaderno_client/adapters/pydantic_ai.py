"""Memory for Pydantic AI, as a capability."""

import inspect
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import Any

from pydantic_ai import AgentRunResult, FunctionToolset, RunContext, Tool
from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering
from pydantic_ai.messages import (
    BaseToolCallPart,
    BaseToolReturnPart,
    CompactionPart,
    ModelMessage,
    ModelRequest,
    ModelResponse,
    TextContent,
    TextPart,
    UserPromptPart,
)
from pydantic_ai.models import ModelRequestContext
from pydantic_ai.tools import AgentDepsT

from cuaderno_client.adapters.protocols import ScopeLike, ThreadLike, ToolkitLike, ToolLike
from cuaderno_client.adapters.run import Run, Setup, as_thread, schema
from cuaderno_client.adapters.transcript import ChatItem, screened

__all__ = ["Memory"]

Source = ScopeLike | ThreadLike

_delegating = ContextVar("cuaderno_delegating", default=False)
"""True while an agent with memory runs a tool. The prompt of a run that starts there is no person's."""


class Memory(AbstractCapability[AgentDepsT]):
    """Add it to `capabilities`, with a thread, a scope, or a function from the run's context to either.

    A scope's thread is named after the run's `conversation_id`.
    """

    def __init__(
        self,
        source: Source | Callable[[RunContext[AgentDepsT]], Source | Awaitable[Source]],
        *,
        language: str = "en",
        instructions: str | None = None,
        max_tokens: int = 2_000,
        consolidate: bool = True,
        required: bool = False,
    ) -> None:
        super().__init__()
        if not callable(source):
            as_thread(source, "any")
        self._source, self._setup = source, Setup(language, instructions, max_tokens, consolidate, required)

    @classmethod
    def get_serialization_name(cls) -> None:
        """A scope can't be written in an agent's spec."""

    def get_ordering(self) -> CapabilityOrdering:
        return CapabilityOrdering(position="innermost")

    async def for_run(self, ctx: RunContext[AgentDepsT]) -> AbstractCapability[AgentDepsT]:
        source = self._source(ctx) if callable(self._source) else self._source
        thread = as_thread(await source if inspect.isawaitable(source) else source, ctx.conversation_id)
        if _delegating.get():
            thread = thread.scope.as_agent().thread(thread.name)
        run = Run(self._setup, thread)
        return _InRun(self._setup, run, await run.toolkit())


class _InRun(AbstractCapability[AgentDepsT]):
    def __init__(self, setup: Setup, run: Run, toolkit: ToolkitLike | None) -> None:
        super().__init__()
        self._setup, self._run, self._toolkit = setup, run, toolkit
        self._given: list[ChatItem] = []
        self._history: list[ModelMessage] = []
        """The run's own list, which goes on growing."""
        self._is_first = True

    def get_ordering(self) -> CapabilityOrdering:
        """Last, to see the request as the model will."""
        return CapabilityOrdering(position="innermost")

    def get_instructions(self) -> str | None:
        return (self._toolkit and self._setup.policy(self._toolkit)) or None

    def get_toolset(self) -> FunctionToolset[AgentDepsT] | None:
        toolkit = self._toolkit
        if toolkit is None:
            return None
        return FunctionToolset([self._tool(each) for each in (toolkit.read, toolkit.write, toolkit.recall)])

    def _tool(self, tool: ToolLike) -> Tool[AgentDepsT]:
        async def call(**arguments: object) -> str:
            return await self._run.call(tool, arguments)

        return Tool.from_schema(call, tool.name, tool.description, schema(tool))

    async def wrap_run(
        self, ctx: RunContext[AgentDepsT], *, handler: Callable[[], Awaitable[AgentRunResult[Any]]]
    ) -> AgentRunResult[Any]:
        result = None
        try:
            result = await handler()
            return result
        finally:
            # No request follows the last tools' results, and a failed run may have some.
            last = (result.all_messages() if result else self._history)[-1:]
            await self._run.record([item for *_, item in _located(last, ctx) if item.kind == "result"])
            await self._run.end(completed=result is not None)

    async def wrap_model_request(
        self,
        ctx: RunContext[AgentDepsT],
        *,
        request_context: ModelRequestContext,
        handler: Callable[[ModelRequestContext], Awaitable[ModelResponse]],
    ) -> ModelResponse:
        self._history = ctx.messages
        self._given = [item for *_, item in _located(request_context.messages, ctx)]
        response = await handler(request_context)
        await self._run.record([item for *_, item in _located([response], ctx)])
        return response

    async def before_model_request(
        self, ctx: RunContext[AgentDepsT], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        messages = [*request_context.messages]
        located = list(_located(messages, ctx))
        items = screened(self._given, [item for *_, item in located])
        if not self._is_first:  # A tool can enqueue a message as well as a person can.
            items = [replace(each, trusted=each.kind != "user") for each in items]
        self._is_first = False

        # Only the request is changed, so the history that the program keeps and shows has no briefings.
        for at, text in sorted((await self._run.request(items)).items(), reverse=True):
            place, part, item = located[at]
            message = messages[place]
            if isinstance(message, ModelRequest) and item.kind == "user":
                parts = [
                    _with_first(text, each) if n == part else each for n, each in enumerate(message.parts)
                ]
                messages[place] = replace(message, parts=parts)
            else:
                messages.insert(place, ModelRequest([UserPromptPart(text)]))
        return replace(request_context, messages=messages)

    async def wrap_tool_execute(
        self, ctx: RunContext[AgentDepsT], *, args: Any, handler: Callable[[Any], Awaitable[Any]], **_: Any
    ) -> Any:
        with _in_a_tool():
            return await handler(args)

    async def wrap_output_process(
        self, ctx: RunContext[AgentDepsT], *, output: Any, handler: Callable[[Any], Awaitable[Any]], **_: Any
    ) -> Any:
        with _in_a_tool():
            return await handler(output)


@contextmanager
def _in_a_tool() -> Iterator[None]:
    token = _delegating.set(True)
    try:
        yield
    finally:
        _delegating.reset(token)


def _located(messages: Sequence[ModelMessage], ctx: RunContext[Any]) -> list[tuple[int, int, ChatItem]]:
    """The conversation's items since its last compaction, each with its message's and its part's places."""
    found: list[tuple[int, int, ChatItem]] = []
    for place, message in enumerate(messages):
        returned = None
        for at, part in enumerate(message.parts):
            if isinstance(part, CompactionPart):
                found, returned = [], None
            elif isinstance(part, TextPart) and part.content:
                found.append((place, at, ChatItem("assistant", part.content)))
            elif isinstance(part, BaseToolCallPart):
                arguments = part.args if isinstance(part.args, str) else part.args_as_json_str()
                found.append((place, at, ChatItem("call", arguments, part.tool_call_id, part.tool_name)))
            elif isinstance(part, BaseToolReturnPart):
                returned = len(found)
                found.append((place, at, ChatItem("result", part.model_response_str(), part.tool_call_id)))
            elif isinstance(part, UserPromptPart):
                text = _text(part)
                # A tool's further `content` follows its result in the form of a user's prompt.
                is_a_tools = returned is not None and part.content != ctx.prompt
                if returned is not None and is_a_tools:
                    result = found[returned][2]
                    found[returned] = *found[returned][:2], replace(result, text=f"{result.text}\n{text}")
                found.append((place, at, ChatItem("user", text, keep=not is_a_tools)))
    return found


def _text(part: UserPromptPart) -> str:
    """A prompt's text, without images, files and sound."""
    pieces = [part.content] if isinstance(part.content, str) else part.content
    texts = (each.content if isinstance(each, TextContent) else each for each in pieces)
    return "\n".join(each for each in texts if isinstance(each, str))


def _with_first(text: str, part: Any) -> Any:
    """The prompt with `text` before it, since strict chat templates refuse two user's messages in a row."""
    content = part.content
    return replace(part, content=f"{text}\n\n{content}" if isinstance(content, str) else [text, *content])
