"""The agent's three tools: read the notebook, write it, and recall."""

import itertools
from collections.abc import Iterator
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.tools import BaseTool, StructuredTool
from langgraph.prebuilt import ToolRuntime
from langgraph.types import Command

from cuaderno.agent import briefing, replies, sizes
from cuaderno.agent.ownership import ActorOf, owner
from cuaderno.agent.parts import Parts
from cuaderno.agent.state import messages_in, notes_in
from cuaderno.agent.texts import MEMORY_TOOLS, Texts, tagged
from cuaderno.agent.view import View
from cuaderno.core.errors import InvalidInput
from cuaderno.core.labels import Actor
from cuaderno.core.text import clip_text
from cuaderno.notebook import channel, rules
from cuaderno.notebook.render import render
from cuaderno.store import passages
from cuaderno.threads import transcript

OURS = "cuaderno"
"""The tag of these tools."""

_PASSAGE_CHARS, _OVERLAP_CHARS = 600, 120
_PASSAGES = 4
_PASSAGES_AT_ONCE = 5_000


def make_tools(
    parts: Parts, texts: Texts, actor_of: ActorOf | None = None, budget: int = 1_000
) -> list[BaseTool]:
    def read(runtime: ToolRuntime[Any, Any]) -> str:
        return notes_in(runtime.state).text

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
        StructuredTool.from_function(read, name=texts.read, description=texts.about_read, tags=[OURS]),
        StructuredTool.from_function(
            escribir if texts.language == "es" else write,
            name=texts.write,
            description=texts.write_description,
            tags=[OURS],
        ),
        StructuredTool.from_function(recall, name="recall", description=texts.about_recall, tags=[OURS]),
    ]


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
        notebook = rules.accept(content, texts.language)
        if not notebook.entries:
            raise InvalidInput(texts.empty)
    except InvalidInput as error:
        return ToolMessage(f"{texts.refused} {error}", status="error", **reply)
    write = channel.Write(base=notes.text, text=render(notebook), call_id=runtime.tool_call_id)
    whose, before = owner(parts, actor_of), channel.parse(notes.text)
    seen, room = _in_sight(runtime.state), min(budget, replies.TOKENS)
    saved = replies.to_a_write(
        parts, texts, whose.labels, whose.thread_id or "", before, notebook, seen, room
    )
    return Command(update={channel.CHANNEL: write.model_dump(), "messages": [ToolMessage(saved, **reply)]})


def _in_sight(state: object) -> set[str]:
    """The short ids in the model's request. A compaction or a kill can take away what it was once shown."""
    results = (m for m in messages_in(state) if isinstance(m, ToolMessage) and m.name in MEMORY_TOOLS)
    inserts = View.load(notes_in(state).view).inserts
    return briefing.short_ids(
        "\n".join(str(each.text) for each in results) + "".join(each.text for each in inserts)
    )


def _recall(
    parts: Parts, texts: Texts, actor_of: ActorOf | None, query: str, state: object, budget: int
) -> str:
    whose, found = owner(parts, actor_of), []
    if whose.labels:
        learnings, text = briefing.within(parts.learnings.recall(Actor(whose.labels, "agent"), query), budget)
        if learnings:
            found.append(tagged("learnings", texts.learnings, text))
        if whose.thread_id:
            parts.learnings.mark_shown(whose.thread_id, [each.id for each in learnings])
    if whose.thread_id and (earlier := _search_removed(parts, whose.thread_id, query, state)):
        found.append(tagged("earlier-messages", texts.earlier, clip_text("\n\n".join(earlier), budget)))
    return "\n\n".join(found) or texts.nothing


def _search_removed(parts: Parts, thread_id: str, query: str, state: object) -> list[str]:
    """The best passages of the messages that the model no longer sees whole."""
    in_sight = {message.id for message in messages_in(state)} - View.load(notes_in(state).view).clips.keys()
    removed = (m for m in transcript.read(parts.database, parts.serde, thread_id) if m.id not in in_sight)
    stream = (passage for message in removed for passage in _passages(message))
    best: list[str] = []
    # A batch at a time, so that memory doesn't grow with the transcript.
    while batch := list(itertools.islice(stream, _PASSAGES_AT_ONCE)):
        best = list(dict.fromkeys([*best, *batch]))
        if len(batch) == _PASSAGES_AT_ONCE:
            best = [best[at] for at, _ in passages.rank(query, best, None)[: passages.EMBEDDED]]
    ranked = passages.rank(query, best, parts.embedder)
    return [best[at] for at, _ in ranked[:_PASSAGES]]


def _passages(message: BaseMessage) -> Iterator[str]:
    if isinstance(message, ToolMessage) and message.name in MEMORY_TOOLS:
        return
    calls = message.tool_calls if isinstance(message, AIMessage) else []
    said = [
        f"{call['name']}({sizes.as_json(call['args'])})" for call in calls if call["name"] not in MEMORY_TOOLS
    ]
    text = " ".join([str(message.text), *said]).strip()
    for start in range(0, max(len(text) - _OVERLAP_CHARS, bool(text)), _PASSAGE_CHARS - _OVERLAP_CHARS):
        yield f"[{message.name or message.type}] {text[start : start + _PASSAGE_CHARS]}"
