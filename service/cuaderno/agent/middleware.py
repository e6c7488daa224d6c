"""The two ways into an agent: middleware for `create_agent`, and a model node for a hand-built graph."""

from collections.abc import Awaitable, Callable
from typing import Any, cast

from langchain.agents.middleware import AgentMiddleware, ExtendedModelResponse, ModelRequest, ModelResponse
from langchain_core.messages import AnyMessage, BaseMessage, SystemMessage
from langchain_core.runnables import Runnable, RunnableLambda
from langgraph.types import Command

from cuaderno.agent import sizes
from cuaderno.agent.other_middleware import Later, Tool
from cuaderno.agent.prompter import Prompter
from cuaderno.agent.providers import Model
from cuaderno.agent.request import Frame, Request
from cuaderno.agent.state import NotebookAgentState, messages_in
from cuaderno.agent.texts import WRITE_TOOLS
from cuaderno.agent.tools import make_tools
from cuaderno.agent.view import digest
from cuaderno.core.errors import InvalidInput
from cuaderno.core.twins import in_thread


class CuadernoMiddleware(AgentMiddleware[NotebookAgentState, Any, Any]):
    """It only wraps the model call: every other hook is a graph node, and costs a checkpoint."""

    state_schema = NotebookAgentState

    def __init__(self, prompter: Prompter) -> None:
        self._prompter = prompter
        self._tool_sizes: dict[str, int] = {}
        self.tools = make_tools(prompter.parts, prompter.texts, prompter.actor_of, prompter.budget)
        for tool in self.tools:
            prompter.declare_scope(getattr(tool, "func", None))

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ExtendedModelResponse[Any]:
        ours, filled = self._prepared(request, Later(handler))
        return _extended(ours.send(lambda messages: handler(filled(messages))), ours)

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ExtendedModelResponse[Any]:
        ours, filled = await in_thread(self._prepared, request, Later(handler))
        return _extended(await ours.asend(lambda messages: handler(filled(messages))), ours)

    def _prepared(
        self, request: ModelRequest[Any], later: Later
    ) -> tuple[Request, Callable[[list[BaseMessage]], ModelRequest[Any]]]:
        system, tools = self._prompter.system(request.system_message), later.tools(request.tools, self.tools)
        each = [self._tool_size(tool) for tool in tools]
        overhead = sum(each) + (sizes.of_message(system) if system else 0)
        frame = Frame(
            Model.of(request.model), overhead, digest(f"{each}{system and system.text}"), later.clears
        )
        ours = Request(self._prompter, request.state, request.messages, frame)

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


def _extended(response: ModelResponse[Any], request: Request) -> ExtendedModelResponse[Any]:
    update = request.update
    return ExtendedModelResponse(response, Command(update=update) if update else None)


def model_node(
    prompter: Prompter, model: Runnable[Any, BaseMessage], system_prompt: str | SystemMessage | None
) -> Runnable[Any, dict[str, Any]]:
    system = prompter.system(
        SystemMessage(system_prompt) if isinstance(system_prompt, str) else system_prompt
    )
    leading: list[BaseMessage] = [system] if system else []
    bound_tools = getattr(model, "kwargs", {}).get("tools") or []
    # Each provider has its own shape for a tool, and all have its name as a string.
    writes = {name for name in WRITE_TOOLS if f'"{name}"' in sizes.as_json(bound_tools)}
    if writes and prompter.texts.write not in writes:
        raise InvalidInput("Give memory.tools and memory.node the same language.")
    overhead = sizes.of_messages(leading) + sum(map(sizes.of_tool, bound_tools))

    frame = Frame(Model.of(model), overhead, digest(f"{overhead}{system and system.text}"))

    def answered(answer: BaseMessage, request: Request) -> dict[str, Any]:
        update = request.update
        return update | {"messages": [*update.get("messages", []), answer]}

    def call(state: Any) -> dict[str, Any]:
        request = Request(prompter, state, messages_in(state), frame)
        return answered(request.send(lambda messages: model.invoke([*leading, *messages])), request)

    async def acall(state: Any) -> dict[str, Any]:
        request = await in_thread(Request, prompter, state, messages_in(state), frame)
        return answered(await request.asend(lambda messages: model.ainvoke([*leading, *messages])), request)

    prompter.declare_scope(call)
    return RunnableLambda(call, acall, name="model")
