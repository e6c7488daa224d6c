"""A chat model made of rules, so that Magallanes runs without a key. It is no LLM.

It decides from the messages of each request and nothing else, so it forgets what a compaction removes.
"""

import re
import uuid
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import Runnable

from cuaderno.agent.lines import parsed
from cuaderno.agent.texts import TAGS, texts_for
from cuaderno.core.errors import InvalidInput
from cuaderno.core.limits import NOTEBOOK_CHARS, NOTEBOOK_LINES
from cuaderno.core.text import checked, normalised
from cuaderno.language.analyser import terms
from cuaderno.notebook import lines
from cuaderno.notebook.entries import Entry, Marks, Notebook, Section, arranged
from cuaderno.notebook.markdown import parse, render
from cuaderno.types import Verdict

_READS, _SOURCES = 3, 2


@dataclass(frozen=True)
class Brief:
    """What the user asked for: the goal, the parts of the report, and wishes about its form."""

    goal: str
    parts: tuple[str, ...]
    wishes: tuple[str, ...]


@dataclass(frozen=True)
class _Remembered:
    """A line of a briefing, or of a memory tool's reply."""

    kind: str
    id: str
    text: str
    topic: str
    disputed: bool


@dataclass(frozen=True)
class _Fact:
    """A remembered fact that cites a document."""

    id: str
    text: str
    sentence: str
    document: str


@dataclass(frozen=True)
class _Assessment:
    """The verdict on one document for one topic."""

    verdict: Verdict
    reason: str
    outdated: bool = False


@dataclass
class Knowledge:
    """All that the messages of one request show of the task."""

    brief: str = ""
    notebook: Notebook | None = None
    """None until the model has seen it, even as empty."""
    learnings: list[_Remembered] = field(default_factory=list)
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

    def remembered(self, kind: str) -> list[_Remembered]:
        return [each for each in dict.fromkeys(self.learnings) if each.kind == kind]

    def verdicts(self, topic: str, document: str) -> dict[str, str]:
        """By id, the remembered verdicts on a document for this topic."""
        return {
            each.id: found[2]
            for each in self.remembered("source")
            if normalised(each.topic) == normalised(topic) and not each.disputed
            if (found := _VERDICT.match(each.text)) and found[1] == document
        }

    def facts(self, topic: str) -> list[_Fact]:
        """The remembered facts on this topic that cite a document."""
        start = f"{topic}: ".lower()
        return [
            _Fact(each.id, each.text, found[1], found[2])
            for each in self.remembered("fact")
            if each.text.lower().startswith(start) and (found := _CITED.fullmatch(each.text, len(start)))
        ]


class RuleBasedModel(BaseChatModel):
    @property
    def _llm_type(self) -> str:
        return "rule-based"

    def bind_tools(self, tools: Sequence[Any], **_: Any) -> Runnable[Any, AIMessage]:
        return self.bind(has_notebook=any(getattr(tool, "name", None) == "write_notes" for tool in tools))

    def _generate(self, messages: list[BaseMessage], *_: Any, **options: Any) -> ChatResult:
        answer = decide(look(messages), options.get("has_notebook", False))
        return ChatResult(generations=[ChatGeneration(message=answer)])


def decide(knowledge: Knowledge, has_notebook: bool) -> AIMessage:
    """The model's next message: a call of a tool, or the last word when every part is written."""
    brief = read_brief(knowledge.brief)
    if has_notebook and knowledge.notebook is None:
        return _call("read_notes")
    if has_notebook and not (knowledge.entries("status") and all(map(knowledge.is_noted, knowledge.written))):
        return _call("write_notes", content=_updated_notes(brief, knowledge))
    if mended := _notes_with_marks(knowledge):
        return _call("write_notes", content=mended)
    for part in brief.parts:
        if part not in knowledge.written and not knowledge.is_noted(part):
            return _work_on(part, brief, knowledge)
    return AIMessage(f"The report is written: {len(brief.parts)} of {len(brief.parts)} sections.")


def _work_on(part: str, brief: Brief, knowledge: Knowledge) -> AIMessage:
    """The next step towards one part's section: recall, search, read, or write it."""
    if knowledge.learnings and part not in knowledge.recalled:
        return _call("recall", query=part)
    if part not in knowledge.hits:
        return _call("search", query=part)
    readings = knowledge.readings.get(part, {})
    discarded = {
        name for name in knowledge.hits[part] if "discarded" in knowledge.verdicts(part, name).values()
    } | {
        each.subject
        for each in knowledge.entries("sources")
        if (each.verdict, each.topic) == ("discarded", part)
    }
    reliable = sum(each.verdict == "reliable" for each in _assess(readings).values())
    # It reads on past the usual number only while it has nothing to cite.
    candidates = knowledge.hits[part][: _READS if reliable else None]
    # And it checks the documents that remembered facts cite.
    cited = [fact.document for fact in knowledge.facts(part) if fact.document in knowledge.hits[part]]
    for name in [*(candidates if reliable < _SOURCES else []), *cited]:
        if name not in readings and name not in discarded:
            return _call("read", document=name, about=part)
    text = _section(part, readings, bullets=_style(brief, knowledge) == "bullets")
    skipped = [name for name in knowledge.hits[part] if name in discarded]
    said = f"Skipped, as discarded for this topic earlier: {', '.join(skipped)}" if skipped else ""
    return _call("write_section", said, title=part, text=text)


def _style(brief: Brief, knowledge: Knowledge) -> str | None:
    """The form to write in. This task's wishes come before the remembered ones."""
    noted = [entry.text for entry in knowledge.entries("preferences")]
    remembered = [each.text for each in knowledge.remembered("preference") if not each.disputed]
    return next(filter(None, map(_style_in, [*brief.wishes, *noted, *remembered])), None)


def _call(tool: str, said: str = "", /, **arguments: str) -> AIMessage:
    return AIMessage(
        said, tool_calls=[{"name": tool, "args": arguments, "id": f"call_{uuid.uuid4().hex[:24]}"}]
    )


# Reading a brief


_BRIEF_CHARS, _MOST_PARTS, _PART_CHARS = 4_000, 30, 200

_ITEM = re.compile(
    r"(?:^|\n) ?(?:[-–—*+] |[•·] ?|\d{1,2}[.)] |\d{1,2}、)|\s\(?\d{1,2}\) |(?<=[:;,.])\s\d{1,2}\. "
)
_WISH = re.compile(
    r"(?:^|(?<=[.!?;\n。；]))\s*((?:(?:please,? )?(?:always |from now on,? )?"
    r"(?:I prefer|I['’]d like it|I like|"
    r"keep it (?:short|brief|simple)|write (?:it )?in|use (?:short|bullet|plain)|answer in"
    r"|prefiero|usa (?:viñetas|frases)|escribe en)"
    r"|我喜欢|我偏好|请用)[^.!?;\n。；]*)[.!?。]?",
    re.IGNORECASE,
)
_STANDING = re.compile(r"\b(?:I prefer|I like|always|from now on|prefiero)\b|我喜欢|我偏好", re.IGNORECASE)
_THIS_ONCE = re.compile(
    r"\b(?:this (?:time|once|one|report)|for now|today|esta vez|hoy)\b|这次|今天", re.IGNORECASE
)
_BULLETS = re.compile(r"bullet|viñeta|要点|列表", re.IGNORECASE)
_PROSE = re.compile(r"paragraph|prose|párrafo|段落|\b(?:no|without|sin) (?:bullet|viñeta)", re.IGNORECASE)
_REQUEST = re.compile(
    r"^(?:please |por favor,? |请)?(?:(?:write|give me|make|escribe|haz) (?:an?|un) )?(?:short |brief )?"
    r"(?:report|guide|summary|overview|research|explain|describe|compare|summari[sz]e|cover|tell me"
    r"|informe|guía|resumen|explica|compara|resume|investiga|介绍|解释|比较|总结)"
    r"(?: (?:on|about|of|to|sobre|de)\b|\b|(?=\W|[\u4e00-\u9fff])) *",
    re.IGNORECASE,
)
_SEPARATOR = re.compile(r"[,，、]\s*(?:(?:and|y) )?|和|(?<=[?？])\s*")


def read_brief(text: str) -> Brief:
    """A brief in its parts: a list's items, or what a colon or commas set apart, or else all of it."""
    typed = lines.split(checked(text, "The brief", _BRIEF_CHARS))
    text = "\n".join(" ".join(line.split()) for line in typed if line)
    wishes = tuple(_tidy(wish) for wish in _WISH.findall(text))
    text = _WISH.sub(" ", text).strip() or text
    goal, *items = _ITEM.split(text)
    if not items:
        goal, *listed = re.split(r": |：|:\n", text, maxsplit=1)
        items = _listed(listed[0] if listed else _REQUEST.sub("", text))
    parts = {normalised(part): part[0].upper() + part[1:] for item in items if (part := _tidy(item))}
    if not parts:
        raise InvalidInput("The brief names nothing to research.")
    if len(parts) > _MOST_PARTS:
        raise InvalidInput(f"The brief has {len(parts)} parts; the limit is {_MOST_PARTS}.")
    if max(map(len, parts.values())) > _PART_CHARS:
        raise InvalidInput(
            f"A part of the brief is over {_PART_CHARS} characters. List the parts, one to a line."
        )
    return Brief(_tidy(goal) or "Report", tuple(parts.values()), wishes)


def _is_standing(wish: str) -> bool:
    """Whether a wish holds for later tasks. "I prefer bullets" does, and "Use bullets" doesn't."""
    return bool(_STANDING.search(wish)) and not _THIS_ONCE.search(wish)


def _style_in(wish: str) -> Literal["bullets", "prose"] | None:
    return "prose" if _PROSE.search(wish) else "bullets" if _BULLETS.search(wish) else None


def title_of(text: str) -> str:
    """A title for the report on a brief that an LLM reads, and that so needs no form."""
    return (
        _tidy(re.split(r"[:：\n。]|\. ", checked(text, "The brief", _BRIEF_CHARS).strip())[0])[:120]
        or "Report"
    )


def _listed(text: str) -> list[str]:
    if re.search(r"[;；\n]", text):
        return re.split(r"[;；\n]\s*(?:(?:and|y) )?", text)
    *first, last = _SEPARATOR.split(text.rstrip("?？ ") if text.count("?") < 2 else text)
    return [*first, *re.split(r" (?:and|y) ", last, maxsplit=1)] if first else [last]


def _tidy(text: str) -> str:
    return " ".join(text.split()).strip("#*_.,;:。，；： ").removesuffix(" and")


# What the model can tell from the messages of one request. It has no other memory.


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


def look(messages: Sequence[BaseMessage]) -> Knowledge:
    """What a request's messages show: the brief, the notebook, learnings and the tools' results."""
    knowledge = Knowledge()
    calls = {c["id"]: c for message in messages if isinstance(message, AIMessage) for c in message.tool_calls}
    for message in messages:
        text = _text(message)
        if isinstance(message, HumanMessage):
            knowledge.brief = _INSERTED.sub("", text).strip() or knowledge.brief
            _take_inserts(knowledge, text)
        elif isinstance(message, ToolMessage):
            call = calls[message.tool_call_id]
            _take_result(knowledge, call["name"], call["args"], _own_part(call["name"], text))
            _take_inserts(knowledge, text)
    return knowledge


def _text(message: BaseMessage) -> str:
    """A message's text. `message.text` would run its blocks together."""
    return "\n\n".join(block["text"] for block in message.content_blocks if block["type"] == "text")


def _own_part(tool: str, result: str) -> str:
    """A result without what was added at its end. A write's reply has learnings of its own."""

    def kept(found: re.Match[str]) -> str:
        is_advice = tool == "write_notes" and found[1] == "learnings"
        return found[0] if is_advice and not found[0].startswith(_TEXTS.learnings) else ""

    return _INSERTED.sub(kept, result).rstrip("\n")


def _take_inserts(knowledge: Knowledge, text: str) -> None:
    for notice in filter(None, map(parsed, "\n".join(_CHANGES.findall(text)).split("\n"))):
        named = [e for e in knowledge.learnings if e.id == notice.id and notice.topic in ("", e.topic)]
        knowledge.learnings = [each for each in knowledge.learnings if each not in named]
        if notice.label[0] in ("current", "disputed"):
            knowledge.learnings += [replace(each, disputed=notice.contested) for each in named]
    knowledge.learnings += _learnings(text)
    for notebook in _NOTEBOOK.findall(text):
        knowledge.notebook = parse(notebook)


def _learnings(text: str) -> list[_Remembered]:
    lines = _LINE.findall("\n".join(_LEARNINGS.findall(text)))
    return [
        _Remembered(label.partition(",")[0], id, said, topic, "disputed" in label)
        for label, id, said, topic in lines
    ]


def _take_result(knowledge: Knowledge, tool: str, arguments: dict[str, str], result: str) -> None:
    knowledge.was_advised = tool == "write_notes" and bool(_learnings(result))
    match tool:
        case "read_notes":
            knowledge.notebook = parse(result)
        case "write_notes":
            knowledge.notebook = parse(arguments["content"])
        case "recall":
            knowledge.recalled.add(arguments["query"])
        case "search":
            knowledge.hits[arguments["query"]] = re.findall(r"^- (\S+) \|", result, re.MULTILINE)
        case "read":
            knowledge.readings.setdefault(arguments["about"], {})[arguments["document"]] = result
        case "write_section":
            knowledge.written[arguments["title"]] = arguments["text"]


# Judging documents, and making a section from their sentences


_OUTDATED = re.compile(r"superseded|rejected|withdrawn|deprecated|obsolet|outdated|废弃|过时", re.IGNORECASE)
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!etc\.)(?<!vs\.) (?=[A-ZÁÉÍÓÚ¿`\"])|(?<=[。！？])"
)
_LEANS_BACK = re.compile(
    r"(?:However|Also|But|And|So|Thus|Therefore|Otherwise|Instead|See|Note|For example|In addition)\b"
)
_PASSING, _ENOUGH = 0.1, 10
"""A mention in passing is in a smaller share of the passages, and in fewer, than these."""
_NOTHING = "No current document in the library covers this."


def _assess(readings: Mapping[str, str]) -> dict[str, _Assessment]:
    """A verdict on each document. A passing mention will do only while there is nothing better."""
    judged: dict[str, _Assessment] = {}
    for name, text in readings.items():
        status = "".join(re.findall(r"^Status: (.*)", text, re.MULTILINE)[:1])
        counts = re.search(r"^On the topic: (\d+) of (\d+)", text, re.MULTILINE)
        found, total = (int(counts[1]), int(counts[2])) if counts else (0, 0)
        have_one = any(each.verdict == "reliable" for each in judged.values())
        if _OUTDATED.search(status):
            judged[name] = _Assessment("discarded", status[0].lower() + status[1:], outdated=True)
        elif not _sentences(text):
            judged[name] = _Assessment("discarded", "has no sentence to quote on it")
        elif have_one and found < min(total * _PASSING, _ENOUGH):
            judged[name] = _Assessment("discarded", "mentions it only in passing")
        else:
            judged[name] = _Assessment("reliable", f"{found} of {total} passages are on it")
    return judged


def _sentences(reading: str) -> list[list[str]]:
    """The whole sentences of each passage that was read."""
    passages = (_SENTENCE_END.split(text) for text in re.findall(r"^> (.+)", reading, re.MULTILINE))
    return [whole for some in passages if (whole := [_closed(each) for each in some if _stands_alone(each)])]


def _stands_alone(sentence: str) -> bool:
    if sentence.endswith(":"):  # It leads into code or a list, which isn't quoted.
        return len(sentence) >= 70 and not re.search(
            r"follow|below|example|like|\b(?:is|are|to|as):", sentence
        )
    return sentence.endswith((".", "。", "!", "！")) and len(sentence.encode()) >= 20


def _closed(sentence: str) -> str:
    return f"{sentence[:-1]}." if sentence.endswith(":") else sentence


def _section(topic: str, readings: Mapping[str, str], *, bullets: bool) -> str:
    """A section's text: quotations on the topic from the reliable documents, each with its citation."""
    wanted, used, pieces = set(terms(topic)), set(), []
    for name, judgement in _assess(readings).items():
        quotes = []
        for position, passage in enumerate(
            _sentences(readings[name]) if judgement.verdict == "reliable" else []
        ):
            # From the first sentence on the topic. A document's first passage may lead up to it.
            starts = [n for n, s in enumerate(passage) if wanted & set(terms(s)) and not _LEANS_BACK.match(s)]
            leads_up = position == 0 and not _LEANS_BACK.match(passage[0]) and min(starts, default=0) < 2
            start = 0 if leads_up else min(starts, default=len(passage))
            quote = [each for each in passage[start : start + (1 if bullets else 2)] if each not in used]
            used.update(quote)
            quotes += [" ".join(quote)] if quote else []
        if bullets:
            pieces += [f"- {quote} [{name}]" for quote in quotes[:2]]
        elif quotes:
            pieces.append(f"{' … '.join(quotes)} [{name}]")
    return ("\n" if bullets else "\n\n").join(pieces) or _NOTHING


def _finding(text: str) -> str | None:
    """A section's first sentence and its citation, to keep as a fact."""
    cited = re.match(r"(?:- )?(.+) (\[[^\]]+\])$", text, re.MULTILINE)
    if not cited:
        return None
    first = _SENTENCE_END.split(cited[1].partition(" … ")[0])[0]
    return f"{first} {cited[2]}" if len(first) <= 240 else None


# The notebook that it writes, with its marks on what is remembered


_FORMAT = "format: "
_LATEST_SOURCES = 3


def _updated_notes(brief: Brief, knowledge: Knowledge) -> str:
    """The notebook as it was, with the plan and with what the new sections have settled."""
    entries = list(knowledge.notebook.entries if knowledge.notebook else ())
    if not knowledge.entries("status"):
        entries.append(Entry("goal", brief.goal))
        entries += [Entry("status", part, progress="todo") for part in brief.parts]
        entries += [_wish_entry(wish, knowledge) for wish in brief.wishes]
    for part in knowledge.written:
        if not knowledge.is_noted(part):
            entries += _settled(part, knowledge)
    return _within_cap(Notebook(arranged(entries)))


def _notes_with_marks(knowledge: Knowledge) -> str | None:
    """The notebook again, if the learnings in the reply to it call for a mark on the latest section's."""
    if not (knowledge.notebook and knowledge.written and knowledge.was_advised):
        return None
    entries = knowledge.notebook.entries
    known = {link for entry in entries for link in entry.marks.links}
    missed = [
        each for each in _settled(list(knowledge.written)[-1], knowledge) if set(each.marks.links) - known
    ]
    return _within_cap(Notebook(arranged([*entries, *missed]))) if missed else None


def _wish_entry(wish: str, knowledge: Knowledge) -> Entry:
    if not _is_standing(wish):
        return Entry("task", wish)
    text = f"{_FORMAT}{wish}" if _style_in(wish) else wish
    earlier = knowledge.remembered("preference")
    same = tuple(each.id for each in earlier if normalised(each.text) == normalised(text))
    formats = (each.id for each in earlier if _style_in(wish) and each.text.startswith(_FORMAT))
    others = tuple(id for id in formats if id not in same)
    return Entry("preferences", text, marks=Marks(said=(wish,), confirms=same, replaces=others))


def _settled(part: str, knowledge: Knowledge) -> Iterator[Entry]:
    """The entries that record a finished section: its step, its facts and the verdicts on its sources."""
    yield Entry("status", part, progress="done")
    if knowledge.written[part] == _NOTHING:
        yield Entry("task", f"{part}: nothing found to cite")
    judged = _assess(knowledge.readings.get(part, {}))
    yield from _fact_entries(part, judged, knowledge)
    for name, now in judged.items():
        earlier = knowledge.verdicts(part, name)
        marks = Marks(
            confirms=tuple(id for id, verdict in earlier.items() if verdict == now.verdict),
            replaces=tuple(id for id, verdict in earlier.items() if verdict != now.verdict),
        )
        yield Entry("sources", f"{name}: {now.verdict} — {now.reason}", part, name, now.verdict, marks=marks)


def _fact_entries(part: str, judged: Mapping[str, _Assessment], knowledge: Knowledge) -> Iterator[Entry]:
    """A section's facts. A remembered one is held against the document that it cites, and no other."""
    held, gone = {}, {}
    for fact in knowledge.facts(part):
        if fact.document not in judged:
            continue
        if (
            not judged[fact.document].outdated
            and fact.sentence[:-1] in knowledge.readings[part][fact.document]
        ):
            held[fact.text] = fact.id
        else:
            gone[fact.id] = fact.document
    found = _finding(knowledge.written[part])
    text = f"{part}: {found}" if found else None
    for each, id in held.items():
        yield Entry("facts", each, marks=Marks(confirms=(id,)))
    if text and text not in held:
        yield Entry("facts", text, marks=Marks(replaces=tuple(gone)))
        return
    for id, name in gone.items():
        yield Entry("facts", f"{part}: {name} no longer supports this", marks=Marks(withdraws=(id,)))


def _within_cap(notebook: Notebook) -> str:
    """Drop the oldest sources, whose verdicts are kept all the same, and then the oldest facts."""
    while len(text := render(notebook)) > NOTEBOOK_CHARS or text.count("\n") >= NOTEBOOK_LINES:
        spare = [
            *notebook.section("sources")[:-_LATEST_SOURCES],
            *reversed(notebook.section("task")),
            *sorted(notebook.section("facts"), key=lambda fact: bool(fact.marks)),
            *notebook.section("sources"),
        ]
        if not spare:
            break
        notebook = replace(notebook, entries=tuple(entry for entry in notebook.entries if entry != spare[0]))
    return text
