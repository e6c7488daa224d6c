"""A chat model that says what a test tells it to."""

import uuid
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, ToolCall
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import Runnable
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import Field

Reply: TypeAlias = str | AIMessage | ToolCall | list[ToolCall]


def call(tool: str, /, **arguments: Any) -> ToolCall:
    """A tool call, as a reply. A list of them is one reply with parallel calls."""
    return ToolCall(name=tool, args=arguments, id=None)


class ScriptedModel(BaseChatModel):
    """Gives the replies of `script` in order, or asks it for each if it is a function of the prompt."""

    script: Any
    prompts: list[list[BaseMessage]] = Field(default_factory=list)
    """The messages of each call so far."""

    def __init__(self, script: Sequence[Reply] | Callable[[list[BaseMessage]], Reply], **fields: Any) -> None:
        fields["script"] = script
        super().__init__(**fields)

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, tools: Sequence[Any], **_: Any) -> Runnable[Any, AIMessage]:
        return self.bind(tools=[convert_to_openai_tool(tool) for tool in tools])

    def _generate(self, messages: list[BaseMessage], *_: Any, **__: Any) -> ChatResult:
        number = len(self.prompts)
        self.prompts.append(messages)
        if not callable(self.script) and number >= len(self.script):
            raise AssertionError(
                f"The model was called again after the {len(self.script)} replies of its script."
            )
        reply = self.script(messages) if callable(self.script) else self.script[number]
        if isinstance(reply, str | AIMessage):
            message = AIMessage(reply) if isinstance(reply, str) else reply.model_copy()
        else:
            calls = reply if isinstance(reply, list) else [reply]
            message = AIMessage(
                "", tool_calls=[c | {"id": c["id"] or f"call_{uuid.uuid4().hex}"} for c in calls]
            )
        return ChatResult(generations=[ChatGeneration(message=message)])
