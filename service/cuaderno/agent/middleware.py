"""The two ways into an agent: middleware for `create_agent`, and a model node for a hand-built graph."""

import inspect
from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import Any, cast

from langchain.agents import factory
from langchain.agents.middleware import (
    AgentMiddleware,
    ContextEditingMiddleware,
    ExtendedModelResponse,
    LLMToolSelectorMiddleware,
    ModelRequest,
    ModelResponse,
)
from langchain_core.messages import AnyMessage, BaseMessage, SystemMessage, ToolMessage
from langchain_core.runnables import Runnable, RunnableLambda
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.types import Command

from cuaderno.agent import sizes
from cuaderno.agent.options import Options
from cuaderno.agent.providers import ModelTraits
from cuaderno.agent.request import Frame, ModelCall
from cuaderno.agent.state import NotebookAgentState, digest, messages_in
from cuaderno.agent.texts import MEMORY_TOOLS, WRITE_TOOLS
from cuaderno.agent.tools import OURS, make_tools
from cuaderno.core.errors import InvalidInput
from cuaderno.core.twins import in_thread

Tool = BaseTool | dict[str, Any]


class CuadernoMiddleware(AgentMiddleware[NotebookAgentState, Any, Any]):
    """Adds the tools and wraps the model call. Any other hook is a graph node, and costs a checkpoint."""

    state_schema = NotebookAgentState

    def __init__(self, options: Options) -> None:
        self._options = options
        self._tool_sizes: dict[str, int] = {}
        self.tools = make_tools(options)
        for tool in self.tools:
            options.declare_scope(getattr(tool, "func", None))

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ExtendedModelResponse[Any]:
        ours, filled = self._prepared(request, _LaterMiddleware(handler))
        return _extended(ours.send(lambda messages: handler(filled(messages))), ours)

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ExtendedModelResponse[Any]:
        ours, filled = await in_thread(self._prepared, request, _LaterMiddleware(handler))
        return _extended(await ours.asend(lambda messages: handler(filled(messages))), ours)

    def _prepared(
        self, request: ModelRequest[Any], later: "_LaterMiddleware"
    ) -> tuple[ModelCall, Callable[[list[BaseMessage]], ModelRequest[Any]]]:
        system, tools = self._options.system(request.system_message), later.tools(request.tools, self.tools)
        each = [self._tool_size(tool) for tool in tools]
        overhead = sum(each) + (sizes.of_message(system) if system else 0)
        frame = Frame(
            ModelTraits.of(request.model), overhead, digest(f"{each}{system and system.text}"), later.clears
        )
        ours = ModelCall(self._options, request.state, request.messages, frame)

        def filled(messages: list[BaseMessage]) -> ModelRequest[Any]:
            messages = later.messages(messages, ours.written_by)
            return request.override(
                system_message=system, tools=tools, messages=cast(list[AnyMessage], messages)
            )

        return ours, filled

    def _tool_size(self, tool: Tool) -> int:
        if isinstance(tool, dict):
            return sizes.of_tool(tool)
        if tool.name not in self._tool_sizes:  # Building a schema takes milliseconds.
            self._tool_sizes[tool.name] = sizes.of_tool(tool)
        return self._tool_sizes[tool.name]


def _extended(response: ModelResponse[Any], request: ModelCall) -> ExtendedModelResponse[Any]:
    update = request.update
    return ExtendedModelResponse(response, Command(update=update) if update else None)


def model_node(
    options: Options, model: Runnable[Any, BaseMessage], system_prompt: str | SystemMessage | None
) -> Runnable[Any, dict[str, Any]]:
    system = options.system(SystemMessage(system_prompt) if isinstance(system_prompt, str) else system_prompt)
    leading: list[BaseMessage] = [system] if system else []
    bound_tools = getattr(model, "kwargs", {}).get("tools") or []
    # Each provider has its own shape for a tool, and all have its name as a string.
    writes = {name for name in WRITE_TOOLS if f'"{name}"' in sizes.as_json(bound_tools)}
    if writes and options.texts.write not in writes:
        raise InvalidInput("Give memory.tools and memory.node the same language.")
    overhead = sizes.of_messages(leading) + sum(map(sizes.of_tool, bound_tools))

    frame = Frame(ModelTraits.of(model), overhead, digest(f"{overhead}{system and system.text}"))

    def answered(answer: BaseMessage, request: ModelCall) -> dict[str, Any]:
        update = request.update
        return update | {"messages": [*update.get("messages", []), answer]}

    def call(state: Any) -> dict[str, Any]:
        request = ModelCall(options, state, messages_in(state), frame)
        return answered(request.send(lambda messages: model.invoke([*leading, *messages])), request)

    async def acall(state: Any) -> dict[str, Any]:
        request = await in_thread(ModelCall, options, state, messages_in(state), frame)
        return answered(await request.asend(lambda messages: model.ainvoke([*leading, *messages])), request)

    options.declare_scope(call)
    return RunnableLambda(call, acall, name="model")


class _LaterMiddleware:
    """Keeps memory working when later middleware drops tools or clears messages.

    LangChain doesn't say which middleware follows ours, but the handler that it passes holds them.
    """

    def __init__(self, handler: object) -> None:
        found = list(_held_by(handler))
        self.clears = any(isinstance(each, ContextEditingMiddleware) for each in found)
        self._selectors = [each for each in found if isinstance(each, LLMToolSelectorMiddleware)]

    def tools(self, given: Sequence[Tool], ours: Sequence[BaseTool]) -> list[Tool]:
        """The tools, with ours if an earlier selector dropped them, in a form that a later one keeps."""
        names = {tool.name: tool for tool in given if isinstance(tool, BaseTool)}
        for tool in ours:
            # `create_agent` lets a tool hide another of its name, without a word.
            if OURS not in (names.get(tool.name, tool).tags or ()):
                raise InvalidInput(
                    f"The agent's tool {tool.name!r} hides Cuaderno's of that name. Rename it."
                )
        tools = [*given, *(tool for tool in ours if tool.name not in names)]
        at_risk = {tool.name for tool in ours if self._selectors}
        at_risk -= {name for selector in self._selectors for name in selector.always_include}
        return [
            convert_to_openai_tool(t) if isinstance(t, BaseTool) and t.name in at_risk else t for t in tools
        ]

    def messages(self, messages: list[BaseMessage], written_by: str | None) -> list[BaseMessage]:
        """Results that hold the notebook or learnings are marked as cleared already, and so left alone."""

        def is_ours(message: ToolMessage) -> bool:
            is_read = message.name in MEMORY_TOOLS and "</learnings>" in message.text
            return is_read or message.tool_call_id == written_by

        spared = {"response_metadata": {"context_editing": {"cleared": True}}}
        return [
            m.model_copy(update=spared) if self.clears and isinstance(m, ToolMessage) and is_ours(m) else m
            for m in messages
        ]


def _held_by(function: object) -> Iterator[AgentMiddleware[Any, Any, Any]]:
    function = inspect.unwrap(function) if callable(function) else function
    if isinstance(owner := getattr(function, "__self__", None), AgentMiddleware):
        yield owner
    elif inspect.isfunction(function) and function.__module__ == factory.__name__:
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            if name in ("inner", "outer"):
                yield from _held_by(cell.cell_contents)
