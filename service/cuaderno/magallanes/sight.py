"""What the rule-based model can tell from the messages of one request. It has no other memory."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage

from cuaderno.core.text import normalised
from cuaderno.notebook.channel import parse
from cuaderno.notebook.entries import Notebook

_NOTEBOOK = re.compile(r"<notebook>\n(.*)\n</notebook>", re.DOTALL)
_LEARNINGS = re.compile(r"<learnings>\n(.*?)\n</learnings>", re.DOTALL)
_INSERTED = re.compile(
    r"\n</(?:notebook|learnings|summary|earlier-calls)>|</reminder>|\AOlder messages were removed"
)
_PREFERENCE = re.compile(r"^- \[preference(?![^\]]*disputed)[^\]]*\] (.+)", re.MULTILINE)
_DISCARDED = re.compile(r"^- \[source[^\]]*\] (\S+): discarded\b.*? \(topic: (.+)\)$", re.MULTILINE)


@dataclass
class Sight:
    brief: str = ""
    notebook: Notebook | None = None
    """None until the model has seen it, even as empty."""
    learnings: str = ""
    recalled: set[str] = field(default_factory=set)
    hits: dict[str, list[str]] = field(default_factory=dict)
    readings: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each topic, what each document said."""
    written: dict[str, str] = field(default_factory=dict)

    @property
    def preferences(self) -> list[str]:
        return _PREFERENCE.findall(self.learnings)

    def discarded_earlier(self, topic: str) -> set[str]:
        return {
            name
            for name, about in _DISCARDED.findall(self.learnings)
            if normalised(about) == normalised(topic)
        }


def look(messages: Sequence[BaseMessage]) -> Sight:
    sight = Sight()
    calls = {c["id"]: c for message in messages if isinstance(message, AIMessage) for c in message.tool_calls}
    for message in messages:
        text = str(message.text)
        if isinstance(message, HumanMessage) and not _INSERTED.search(text):
            sight.brief = text
        elif isinstance(message, HumanMessage):
            sight.learnings += "\n".join(["", *_LEARNINGS.findall(text)])
            if shown := _NOTEBOOK.search(text):
                sight.notebook = parse(shown[1])
        elif isinstance(message, ToolMessage):
            call = calls[message.tool_call_id]
            _note(sight, call["name"], call["args"], text)
    return sight


def _note(sight: Sight, tool: str, arguments: dict[str, str], result: str) -> None:
    match tool:
        case "read_notes":
            sight.notebook = parse(result)
        case "write_notes":
            sight.notebook = parse(arguments["content"])
        case "recall":
            sight.recalled.add(arguments["query"])
            sight.learnings += "\n".join(["", *_LEARNINGS.findall(result)])
        case "search":
            sight.hits[arguments["query"]] = re.findall(r"^- (\S+) \|", result, re.MULTILINE)
        case "read":
            sight.readings.setdefault(arguments["about"], {})[arguments["document"]] = result
        case "write_section":
            sight.written[arguments["title"]] = arguments["text"]
