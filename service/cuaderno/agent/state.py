"""The `notebook` channel in a graph's state."""

from collections.abc import Mapping
from typing import Annotated, Any, NotRequired

from langchain.agents import AgentState
from langchain_core.messages import BaseMessage
from langgraph.graph import MessagesState

from cuaderno.core.errors import InvalidInput
from cuaderno.notebook import channel


class NotebookState(MessagesState):
    """The state of a hand-built graph. Write Markdown to `notebook`; read `state["notebook"]["text"]`."""

    notebook: NotRequired[Annotated[dict[str, Any], channel.reduce]]


class NotebookAgentState(AgentState[Any]):
    notebook: NotRequired[Annotated[dict[str, Any], channel.reduce]]


def _field(state: object, name: str) -> Any:
    return state.get(name) if isinstance(state, Mapping) else getattr(state, name, None)


def notes_in(state: object) -> channel.Notes:
    if (value := _field(state, channel.CHANNEL)) is None:
        raise InvalidInput(
            "This graph's state has no `notebook` channel, so notes would be lost. "
            "Build it with StateGraph(NotebookState), or with a subclass of NotebookState."
        )
    return channel.load(value)


def messages_in(state: object) -> list[BaseMessage]:
    return list(_field(state, "messages") or [])
