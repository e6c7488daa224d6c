"""Keep memory working beside middleware that drops tools or clears messages."""

import inspect
from collections.abc import Iterator, Sequence
from typing import Any

from langchain.agents import factory
from langchain.agents.middleware import AgentMiddleware, ContextEditingMiddleware, LLMToolSelectorMiddleware
from langchain_core.messages import BaseMessage, ToolMessage
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool

from cuaderno.agent.texts import MEMORY_TOOLS
from cuaderno.agent.tools import OURS
from cuaderno.core.errors import InvalidInput

Tool = BaseTool | dict[str, Any]


class Later:
    """The middleware that gets the request after ours. LangChain doesn't say, but its handler holds them."""

    def __init__(self, handler: object) -> None:
        found = list(_held_by(handler))
        self.clears = any(isinstance(each, ContextEditingMiddleware) for each in found)
        self._selectors = [each for each in found if isinstance(each, LLMToolSelectorMiddleware)]

    def tools(self, given: Sequence[Tool], ours: Sequence[BaseTool]) -> list[Tool]:
        """With those of ours that an earlier selector dropped, and in a form that a later one lets pass."""
        names = {tool.name: tool for tool in given if isinstance(tool, BaseTool)}
        for tool in ours:
            if OURS not in (
                names.get(tool.name, tool).tags or ()
            ):  # `create_agent` allows it, without a word.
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
