"""The agent's three tools: read the notebook, write it, and recall."""

from collections.abc import Callable
from typing import Any

from langchain_core.messages import ToolMessage
from langchain_core.tools import ArgsSchema, BaseTool, StructuredTool
from langgraph.prebuilt import ToolRuntime
from langgraph.types import Command

from cuaderno.agent import lines, replies, team
from cuaderno.agent.options import Options
from cuaderno.agent.recall import for_agent
from cuaderno.agent.state import View, messages_in, notes_in
from cuaderno.agent.texts import MEMORY_TOOLS, tagged
from cuaderno.core.errors import InvalidInput
from cuaderno.notebook import channel, edits
from cuaderno.notebook.markdown import parse, render

OURS = "cuaderno"
"""The tag of these tools."""

_schemas: dict[str, ArgsSchema] = {}
"""Each tool's schema. Deriving them takes far longer than all else that a new middleware does."""


def make_tools(options: Options) -> list[BaseTool]:
    parts, texts = options.parts, options.texts

    def read(runtime: ToolRuntime[Any, Any]) -> str:
        notes, whose = notes_in(runtime.state), team.owner(parts, options.actor_of)
        parents = team.parents(parts, whose, notes)
        shown = [team.own(whose, notes).text, parents and tagged("parent-notebook", texts.parents, parents)]
        return "\n\n".join(filter(None, shown))

    def write(content: str, runtime: ToolRuntime[Any, Any]) -> Command[Any] | ToolMessage:
        return _write(options, content, runtime)

    def escribir(contenido: str, runtime: ToolRuntime[Any, Any]) -> Command[Any] | ToolMessage:
        return _write(options, contenido, runtime)

    def recall(query: str, runtime: ToolRuntime[Any, Any]) -> str:
        try:
            whose = team.owner(parts, options.actor_of)
            whole = _messages_in_sight(runtime.state) if whose.thread_id else ()
            return for_agent(parts, texts, whose.labels, whose.thread_id, query, options.budget, whole)
        except InvalidInput as error:
            return str(error)

    return [
        _tool(read, texts.read, texts.about_read),
        _tool(escribir if texts.language == "es" else write, texts.write, texts.write_description),
        _tool(recall, "recall", texts.about_recall),
    ]


def _tool(function: Callable[..., object], name: str, description: str) -> BaseTool:
    tool = StructuredTool.from_function(
        function, name=name, description=description, args_schema=_schemas.get(name), tags=[OURS]
    )
    _schemas[name] = tool.args_schema
    return tool


def _write(options: Options, content: str, runtime: ToolRuntime[Any, Any]) -> Command[Any] | ToolMessage:
    parts, texts, notes = options.parts, options.texts, notes_in(runtime.state)
    reply: dict[str, Any] = {"tool_call_id": runtime.tool_call_id, "name": texts.write}
    try:
        notebook = edits.accept(content, texts.language)
        if not notebook.entries:
            raise InvalidInput(texts.empty)
    except InvalidInput as error:
        return ToolMessage(f"{texts.refused} {error}", status="error", **reply)
    whose = team.owner(parts, options.actor_of)
    write = team.keep(parts, whose, notes, render(notebook), runtime.tool_call_id)
    before, seen = parse(write.base), _learnings_in_sight(options, whose.thread_id, runtime.state)
    room = min(options.budget, replies.TOKENS)
    saved = replies.to_a_write(
        parts, texts, whose.labels, whose.thread_id or "", before, notebook, seen, room
    )
    return Command(update={channel.CHANNEL: write.model_dump(), "messages": [ToolMessage(saved, **reply)]})


def _learnings_in_sight(options: Options, thread_id: str | None, state: object) -> set[str]:
    """The short ids in the model's request. A compaction or a kill can take away what it was once shown."""
    view = View.load(notes_in(state).view)
    shown = [str(m.text) for m in messages_in(state) if isinstance(m, ToolMessage) and m.name in MEMORY_TOOLS]
    if thread_id and view.briefings:
        shown += options.briefer.stored(thread_id, view.briefings).values()
    return lines.short_ids("\n".join([*shown, *(each.text for each in view.inserts)]))


def _messages_in_sight(state: object) -> set[str]:
    """The ids of the messages that the model surely sees whole."""
    view, messages = View.load(notes_in(state).view), messages_in(state)
    return {m.id for m in (messages[-1:] if view.hides else messages) if m.id} - view.clips.keys()
