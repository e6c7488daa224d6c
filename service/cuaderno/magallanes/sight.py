"""What the rule-based model can tell from the messages of one request. It has no other memory."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage

from cuaderno.agent.lines import parsed
from cuaderno.agent.texts import TAGS, texts_for
from cuaderno.core.text import normalised
from cuaderno.notebook.channel import parse
from cuaderno.notebook.entries import Entry, Notebook, Section

_TEXTS = texts_for("en")
_NOTEBOOK = re.compile(r"<notebook>\n(.*?)\n</notebook>", re.DOTALL)
_LEARNINGS = re.compile(r"<(?:learnings|preferences)>\n(.*?)\n</(?:learnings|preferences)>", re.DOTALL)
_CHANGES = re.compile(r"<changes>\n(.*?)\n</changes>", re.DOTALL)
_INSERTED = re.compile(
    rf"^[^\n]*\n<({TAGS})>\n.*?\n</\1>|<reminder>.*?</reminder>|^Older messages were removed[^\n]*",
    re.DOTALL | re.MULTILINE,
)
"""Each of Cuaderno's blocks with the line that introduces it, wherever in a message it stands."""
_LINE = re.compile(
    r'^- \[([^\]]+), #([\w-]+)\] (.+?)(?: \(topic: (.+?)\))?(?: \(said: ".*"\))?$', re.MULTILINE
)
_VERDICT = re.compile(r"(\S+): (reliable|discarded)\b")
_CITED = re.compile(r"(.+) \[([^\]]+)\]")


@dataclass(frozen=True)
class Remembered:
    """A line of a briefing, or of a memory tool's reply."""

    kind: str
    id: str
    text: str
    topic: str
    disputed: bool


@dataclass(frozen=True)
class Fact:
    id: str
    text: str
    sentence: str
    document: str


@dataclass
class Sight:
    brief: str = ""
    notebook: Notebook | None = None
    """None until the model has seen it, even as empty."""
    learnings: list[Remembered] = field(default_factory=list)
    recalled: set[str] = field(default_factory=set)
    hits: dict[str, list[str]] = field(default_factory=dict)
    readings: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each topic, what each document said."""
    written: dict[str, str] = field(default_factory=dict)
    was_advised: bool = False
    """Whether the latest result is a reply to `write_notes` that lists learnings."""

    def entries(self, section: Section) -> list[Entry]:
        return self.notebook.section(section) if self.notebook else []

    def is_noted(self, part: str) -> bool:
        done = (step.text for step in self.entries("status") if step.progress == "done")
        return normalised(part) in map(normalised, done)

    def remembered(self, kind: str) -> list[Remembered]:
        return [each for each in dict.fromkeys(self.learnings) if each.kind == kind]

    def verdicts(self, topic: str, document: str) -> dict[str, str]:
        """By id, the remembered verdicts on a document for this topic."""
        return {
            each.id: found[2]
            for each in self.remembered("source")
            if normalised(each.topic) == normalised(topic) and not each.disputed
            if (found := _VERDICT.match(each.text)) and found[1] == document
        }

    def facts(self, topic: str) -> list[Fact]:
        """The remembered facts on this topic that cite a document."""
        start = f"{topic}: ".lower()
        return [
            Fact(each.id, each.text, found[1], found[2])
            for each in self.remembered("fact")
            if each.text.lower().startswith(start) and (found := _CITED.fullmatch(each.text, len(start)))
        ]


def look(messages: Sequence[BaseMessage]) -> Sight:
    sight = Sight()
    calls = {c["id"]: c for message in messages if isinstance(message, AIMessage) for c in message.tool_calls}
    for message in messages:
        text = _text(message)
        if isinstance(message, HumanMessage):
            sight.brief = _INSERTED.sub("", text).strip() or sight.brief
            _take_inserts(sight, text)
        elif isinstance(message, ToolMessage):
            call = calls[message.tool_call_id]
            _note(sight, call["name"], call["args"], _own_part(call["name"], text))
            _take_inserts(sight, text)
    return sight


def _text(message: BaseMessage) -> str:
    """`message.text` would run its blocks together."""
    return "\n\n".join(block["text"] for block in message.content_blocks if block["type"] == "text")


def _own_part(tool: str, result: str) -> str:
    """A result without what was added at its end. A write's reply has learnings of its own."""

    def kept(found: re.Match[str]) -> str:
        is_advice = tool == "write_notes" and found[1] == "learnings"
        return found[0] if is_advice and not found[0].startswith(_TEXTS.learnings) else ""

    return _INSERTED.sub(kept, result).rstrip("\n")


def _take_inserts(sight: Sight, text: str) -> None:
    for notice in filter(None, map(parsed, "\n".join(_CHANGES.findall(text)).split("\n"))):
        named = [e for e in sight.learnings if e.id == notice.id and notice.topic in ("", e.topic)]
        sight.learnings = [each for each in sight.learnings if each not in named]
        if notice.label[0] in ("current", "disputed"):
            sight.learnings += [replace(each, disputed=notice.contested) for each in named]
    sight.learnings += _learnings(text)
    for notebook in _NOTEBOOK.findall(text):
        sight.notebook = parse(notebook)


def _learnings(text: str) -> list[Remembered]:
    lines = _LINE.findall("\n".join(_LEARNINGS.findall(text)))
    return [
        Remembered(label.partition(",")[0], id, said, topic, "disputed" in label)
        for label, id, said, topic in lines
    ]


def _note(sight: Sight, tool: str, arguments: dict[str, str], result: str) -> None:
    sight.was_advised = tool == "write_notes" and bool(_learnings(result))
    match tool:
        case "read_notes":
            sight.notebook = parse(result)
        case "write_notes":
            sight.notebook = parse(arguments["content"])
        case "recall":
            sight.recalled.add(arguments["query"])
        case "search":
            sight.hits[arguments["query"]] = re.findall(r"^- (\S+) \|", result, re.MULTILINE)
        case "read":
            sight.readings.setdefault(arguments["about"], {})[arguments["document"]] = result
        case "write_section":
            sight.written[arguments["title"]] = arguments["text"]
