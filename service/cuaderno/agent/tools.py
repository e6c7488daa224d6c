"""The agent's three tools: read the notebook, write it, and recall."""

from collections.abc import Callable
from typing import Any

from langchain_core.messages import ToolMessage
from langchain_core.tools import ArgsSchema, BaseTool, StructuredTool
from langgraph.prebuilt import ToolRuntime
from langgraph.types import Command

from cuaderno.agent import briefing, excerpts, lines, recall, replies, team
from cuaderno.agent.parts import Parts
from cuaderno.agent.state import messages_in, notes_in
from cuaderno.agent.team import ActorOf, Owner, owner
from cuaderno.agent.texts import MEMORY_TOOLS, Texts, tagged
from cuaderno.agent.view import View
from cuaderno.core.errors import InvalidInput
from cuaderno.core.labels import Actor
from cuaderno.core.text import clip_text
from cuaderno.learnings.recall import When
from cuaderno.notebook import channel, edits
from cuaderno.notebook.markdown import render
from cuaderno.store.index import checked_query

OURS = "cuaderno"
"""The tag of these tools."""

_PASSAGES = 4
_schemas: dict[str, ArgsSchema] = {}
"""By tool. Deriving them takes far longer than all else that a new middleware does."""


def make_tools(
    parts: Parts, texts: Texts, actor_of: ActorOf | None = None, budget: int = 1_000
) -> list[BaseTool]:
    def read(runtime: ToolRuntime[Any, Any]) -> str:
        notes, whose = notes_in(runtime.state), owner(parts, actor_of)
        parents = team.parents(parts, whose, notes)
        shown = [team.own(whose, notes).text, parents and tagged("parent-notebook", texts.parents, parents)]
        return "\n\n".join(filter(None, shown))

    def write(content: str, runtime: ToolRuntime[Any, Any]) -> Command[Any] | ToolMessage:
        return _write(parts, texts, actor_of, content, runtime, budget)

    def escribir(contenido: str, runtime: ToolRuntime[Any, Any]) -> Command[Any] | ToolMessage:
        return _write(parts, texts, actor_of, contenido, runtime, budget)

    def recall(query: str, runtime: ToolRuntime[Any, Any]) -> str:
        try:
            return _recall(parts, texts, actor_of, query, runtime.state, budget)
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


def _write(
    parts: Parts,
    texts: Texts,
    actor_of: ActorOf | None,
    content: str,
    runtime: ToolRuntime[Any, Any],
    budget: int,
) -> Command[Any] | ToolMessage:
    notes = notes_in(runtime.state)
    reply: dict[str, Any] = {"tool_call_id": runtime.tool_call_id, "name": texts.write}
    try:
        notebook = edits.accept(content, texts.language)
        if not notebook.entries:
            raise InvalidInput(texts.empty)
    except InvalidInput as error:
        return ToolMessage(f"{texts.refused} {error}", status="error", **reply)
    whose = owner(parts, actor_of)
    write = team.keep(parts, whose, notes, render(notebook), runtime.tool_call_id)
    before, seen = channel.parse(write.base), _in_sight(parts, texts, whose, runtime.state)
    room = min(budget, replies.TOKENS)
    saved = replies.to_a_write(
        parts, texts, whose.labels, whose.thread_id or "", before, notebook, seen, room
    )
    return Command(update={channel.CHANNEL: write.model_dump(), "messages": [ToolMessage(saved, **reply)]})


def _in_sight(parts: Parts, texts: Texts, whose: Owner, state: object) -> set[str]:
    """The short ids in the model's request. A compaction or a kill can take away what it was once shown."""
    view = View.load(notes_in(state).view)
    shown = [str(m.text) for m in messages_in(state) if isinstance(m, ToolMessage) and m.name in MEMORY_TOOLS]
    if whose.thread_id and view.briefings:
        shown += briefing.Briefer(parts, texts).stored(whose.thread_id, view.briefings).values()
    return lines.short_ids("\n".join([*shown, *(each.text for each in view.inserts)]))


def _recall(
    parts: Parts, texts: Texts, actor_of: ActorOf | None, query: str, state: object, budget: int
) -> str:
    whose, found = owner(parts, actor_of), []
    if whose.labels:
        if around := excerpts.around(parts, texts, whose.labels, query, budget):
            return around
        learnings, text = lines.within(parts.learnings.recall(Actor(whose.labels, "agent"), query), budget)
        if learnings:
            found.append(tagged("learnings", texts.learnings, text))
        if whose.thread_id:
            parts.learnings.mark_shown(whose.thread_id, [each.id for each in learnings])
        if said := excerpts.recalled(parts, texts, whose.labels, query, budget // 2, When(), whose.thread_id):
            found.append(said)
    if whose.thread_id and (passages := _search_removed(parts, whose.thread_id, query, state)):
        found.append(tagged("earlier-messages", texts.earlier, clip_text("\n\n".join(passages), budget)))
    return "\n\n".join(found) or texts.nothing


def _search_removed(parts: Parts, thread_id: str, query: str, state: object) -> list[str]:
    """The best passages of the messages that the model no longer sees whole."""
    view, messages = View.load(notes_in(state).view), messages_in(state)
    if view.hides:  # Which ones is not known.
        messages = messages[-1:]
    in_sight = {m.id for m in messages if m.id} - view.clips.keys()
    return recall.search_removed(parts, thread_id, checked_query(query), in_sight)[:_PASSAGES]
