"""The two ways into an agent: middleware for `create_agent`, and a model node for a hand-built graph."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, cast

from langchain.agents.middleware import AgentMiddleware, ExtendedModelResponse, ModelRequest, ModelResponse
from langchain_core.messages import AnyMessage, BaseMessage, SystemMessage
from langchain_core.runnables import Runnable, RunnableLambda
from langchain_core.tools import BaseTool
from langgraph.types import Command

from cuaderno.agent import sizes
from cuaderno.agent.request import Prompter
from cuaderno.agent.state import NotebookAgentState, messages_in
from cuaderno.agent.texts import WRITE_TOOLS
from cuaderno.agent.tools import OURS, make_tools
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
        request, command = self._prepared(request)
        return ExtendedModelResponse(handler(request), command)

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ExtendedModelResponse[Any]:
        request, command = await in_thread(self._prepared, request)
        return ExtendedModelResponse(await handler(request), command)

    def _prepared(self, request: ModelRequest[Any]) -> tuple[ModelRequest[Any], Command[Any] | None]:
        self._check_names(request.tools)
        system = self._prompter.system(request.system_message)
        overhead = (sizes.of_message(system) if system else 0) + sum(map(self._tool_size, request.tools))
        prepared = self._prompter.prepare(request.state, request.messages, overhead)
        request = request.override(system_message=system, messages=cast(list[AnyMessage], prepared.messages))
        return request, Command(update=prepared.update) if prepared.update else None

    def _check_names(self, tools: Sequence[BaseTool | dict[str, Any]]) -> None:
        """`create_agent` lets a later tool take an earlier one's name, without a word."""
        names = {tool.name for tool in self.tools}
        for tool in tools:
            if isinstance(tool, BaseTool) and tool.name in names and OURS not in (tool.tags or ()):
                raise InvalidInput(
                    f"The agent's tool {tool.name!r} hides Cuaderno's of that name. Rename it."
                )

    def _tool_size(self, tool: BaseTool | dict[str, Any]) -> int:
        if isinstance(tool, dict):
            return sizes.of_tool(tool)
        if tool.name not in self._tool_sizes:  # Building a schema takes milliseconds.
            self._tool_sizes[tool.name] = sizes.of_tool(tool)
        return self._tool_sizes[tool.name]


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

    def answered(update: dict[str, Any], answer: BaseMessage) -> dict[str, Any]:
        return update | {"messages": [*update.get("messages", []), answer]}

    def call(state: Any) -> dict[str, Any]:
        prepared = prompter.prepare(state, messages_in(state), overhead)
        return answered(prepared.update, model.invoke([*leading, *prepared.messages]))

    async def acall(state: Any) -> dict[str, Any]:
        prepared = await in_thread(prompter.prepare, state, messages_in(state), overhead)
        return answered(prepared.update, await model.ainvoke([*leading, *prepared.messages]))

    prompter.declare_scope(call)
    return RunnableLambda(call, acall, name="model")
