"""A chat model made of rules, so that Magallanes runs without a key. It is no LLM.

It decides from the messages of each request and nothing else, so it forgets what a compaction removes.
"""

import uuid
from collections.abc import Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import Runnable

from cuaderno.magallanes import extracts, notes
from cuaderno.magallanes.brief import Brief, read_brief, style
from cuaderno.magallanes.sight import Sight, look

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
    if has_notebook and sight.notebook is None:
        return _call("read_notes")
    if has_notebook and not (sight.entries("status") and all(map(sight.is_noted, sight.written))):
        return _call("write_notes", content=notes.updated(brief, sight))
    if mended := notes.mended(sight):
        return _call("write_notes", content=mended)
    for part in brief.parts:
        if part not in sight.written and not sight.is_noted(part):
            return _work_on(part, brief, sight)
    return AIMessage(f"The report is written: {len(brief.parts)} of {len(brief.parts)} sections.")


def _work_on(part: str, brief: Brief, sight: Sight) -> AIMessage:
    if sight.learnings and part not in sight.recalled:
        return _call("recall", query=part)
    if part not in sight.hits:
        return _call("search", query=part)
    readings = sight.readings.get(part, {})
    discarded = {name for name in sight.hits[part] if "discarded" in sight.verdicts(part, name).values()} | {
        each.subject for each in sight.entries("sources") if (each.verdict, each.topic) == ("discarded", part)
    }
    reliable = sum(each.verdict == "reliable" for each in extracts.judge(readings).values())
    # It reads on past the usual number only while it has nothing to cite.
    candidates = sight.hits[part][: _READS if reliable else None]
    # And it checks the documents that remembered facts cite.
    cited = [fact.document for fact in sight.facts(part) if fact.document in sight.hits[part]]
    for name in [*(candidates if reliable < _SOURCES else []), *cited]:
        if name not in readings and name not in discarded:
            return _call("read", document=name, about=part)
    text = extracts.section(part, readings, bullets=_style(brief, sight) == "bullets")
    skipped = [name for name in sight.hits[part] if name in discarded]
    said = f"Skipped, as discarded for this topic earlier: {', '.join(skipped)}" if skipped else ""
    return _call("write_section", said, title=part, text=text)


def _style(brief: Brief, sight: Sight) -> str | None:
    """This task's wishes come before the remembered ones."""
    noted = [entry.text for entry in sight.entries("preferences")]
    remembered = [each.text for each in sight.remembered("preference") if not each.disputed]
    return next(filter(None, map(style, [*brief.wishes, *noted, *remembered])), None)


def _call(tool: str, said: str = "", /, **arguments: str) -> AIMessage:
    return AIMessage(
        said, tool_calls=[{"name": tool, "args": arguments, "id": f"call_{uuid.uuid4().hex[:24]}"}]
    )
