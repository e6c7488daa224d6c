"""A chat model made of rules, so that Magallanes runs without a key. It is no LLM.

It decides from the messages of each request and nothing else, so it forgets what a compaction removes.
"""

import re
import uuid
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import Runnable

from cuaderno.core.limits import NOTEBOOK_CHARS, NOTEBOOK_LINES
from cuaderno.core.text import normalised
from cuaderno.magallanes import extracts
from cuaderno.magallanes.brief import Brief, read_brief
from cuaderno.magallanes.sight import Sight, look
from cuaderno.notebook.entries import Entry, Notebook, arranged
from cuaderno.notebook.render import render

_BULLETS = re.compile(r"bullet|viñeta|要点|列表", re.IGNORECASE)
_PROSE = re.compile(r"paragraph|prose|párrafo|段落|\b(?:no|without|sin) (?:bullet|viñeta)", re.IGNORECASE)
_READS, _SOURCES = 3, 2


class RuleBasedModel(BaseChatModel):
    @property
    def _llm_type(self) -> str:
        return "rule-based"

    def bind_tools(self, tools: Sequence[Any], **_: Any) -> Runnable[Any, AIMessage]:
        return self.bind(has_notebook=any(getattr(tool, "name", None) == "write_notes" for tool in tools))

    def _generate(self, messages: list[BaseMessage], *_: Any, **options: Any) -> ChatResult:
        answer = decide(look(messages), options.get("has_notebook", False))
        return ChatResult(generations=[ChatGeneration(message=answer)])


def decide(sight: Sight, has_notebook: bool) -> AIMessage:
    brief = read_brief(sight.brief)
    steps = sight.notebook.section("status") if sight.notebook else []
    noted = {normalised(step.text) for step in steps if step.progress == "done"}
    if has_notebook and sight.notebook is None:
        return _call("read_notes")
    if has_notebook and (not steps or set(map(normalised, sight.written)) - noted):
        return _call("write_notes", content=_notes(brief, sight))
    for part in brief.parts:
        if part not in sight.written and normalised(part) not in noted:
            return _work_on(part, brief, sight)
    return AIMessage(f"The report is written: {len(brief.parts)} of {len(brief.parts)} sections.")


def _work_on(part: str, brief: Brief, sight: Sight) -> AIMessage:
    if sight.learnings.strip() and part not in sight.recalled:
        return _call("recall", query=part)
    if part not in sight.hits:
        return _call("search", query=part)
    readings = sight.readings.get(part, {})
    sources = sight.notebook.section("sources") if sight.notebook else []
    discarded = sight.discarded_earlier(part) | {
        entry.subject for entry in sources if entry.verdict == "discarded" and entry.topic == part
    }
    reliable = sum(each.verdict == "reliable" for each in extracts.judge(readings).values())
    # It reads on past the usual number only while it has nothing to cite.
    candidates = sight.hits[part][: _READS if reliable else None]
    unread = [name for name in candidates if name not in readings and name not in discarded]
    if unread and reliable < _SOURCES:
        return _call("read", document=unread[0], about=part)
    wishes = [
        wish
        for wish in [*brief.wishes, *_entries(sight), *sight.preferences]
        if _BULLETS.search(wish) or _PROSE.search(wish)
    ]
    text = extracts.section(part, readings, bullets=bool(wishes) and not _PROSE.search(wishes[0]))
    skipped = [name for name in sight.hits[part] if name in discarded]
    said = f"Skipped, as discarded for this topic earlier: {', '.join(skipped)}" if skipped else ""
    return _call("write_section", said, title=part, text=text)


def _entries(sight: Sight) -> list[str]:
    return [entry.text for entry in sight.notebook.section("preferences")] if sight.notebook else []


def _notes(brief: Brief, sight: Sight) -> str:
    """The notebook as it was, with the plan and with what the sections in sight have settled."""
    entries = list(sight.notebook.entries if sight.notebook else ())
    if not any(entry.section == "status" for entry in entries):
        entries.append(Entry("goal", brief.goal))
        entries += [Entry("status", part, progress="todo") for part in brief.parts]
        entries += [Entry("preferences", _preference(wish)) for wish in brief.wishes]
    for part, text in sight.written.items():
        entries.append(Entry("status", part, progress="done"))
        if fact := extracts.finding(text):
            entries.append(Entry("facts", f"{part}: {fact}"))
        for name, judged in extracts.judge(sight.readings.get(part, {})).items():
            line = f"{name}: {judged.verdict} — {judged.reason}"
            entries.append(Entry("sources", line, part, name, judged.verdict))
    return _within_cap(Notebook(arranged(entries)))


def _preference(wish: str) -> str:
    return f"format: {wish}" if _BULLETS.search(wish) or _PROSE.search(wish) else wish


def _within_cap(notebook: Notebook) -> str:
    """Drop the oldest sources, whose verdicts are kept all the same, and then the oldest facts."""
    while len(text := render(notebook)) > NOTEBOOK_CHARS or text.count("\n") >= NOTEBOOK_LINES:
        spare = [
            *notebook.section("sources")[:-_READS],
            *notebook.section("facts"),
            *notebook.section("sources"),
        ]
        if not spare:
            break
        notebook = replace(notebook, entries=tuple(entry for entry in notebook.entries if entry != spare[0]))
    return text


def _call(tool: str, said: str = "", /, **arguments: str) -> AIMessage:
    return AIMessage(
        said, tool_calls=[{"name": tool, "args": arguments, "id": f"call_{uuid.uuid4().hex[:24]}"}]
    )
