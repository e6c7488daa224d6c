"""rules."""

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
from cuaderno.notebook.channel import parse
from cuaderno.notebook.entries import Entry, Marks, Notebook, Section, arranged
from cuaderno.notebook.markdown import render
from cuaderno.types import Verdict

# MERGED: magallanes.brief
# A brief as its goal, its parts and the wishes that it states.


BRIEF_CHARS, PARTS, PART_CHARS = 4_000, 30, 200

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


@dataclass(frozen=True)
class Brief:
    goal: str
    parts: tuple[str, ...]
    wishes: tuple[str, ...]


def read_brief(text: str) -> Brief:
    """The parts are a list's items, or what a colon or commas set apart; else the whole brief is one."""
    typed = lines.split(checked(text, "The brief", BRIEF_CHARS))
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
    if len(parts) > PARTS:
        raise InvalidInput(f"The brief has {len(parts)} parts; the limit is {PARTS}.")
    if max(map(len, parts.values())) > PART_CHARS:
        raise InvalidInput(
            f"A part of the brief is over {PART_CHARS} characters. List the parts, one to a line."
        )
    return Brief(_tidy(goal) or "Report", tuple(parts.values()), wishes)


def is_standing(wish: str) -> bool:
    """A wish such as "I prefer bullets" holds for later tasks; "Use bullets" is about this one."""
    return bool(_STANDING.search(wish)) and not _THIS_ONCE.search(wish)


def style(wish: str) -> Literal["bullets", "prose"] | None:
    return "prose" if _PROSE.search(wish) else "bullets" if _BULLETS.search(wish) else None


def title_of(text: str) -> str:
    """For a brief that an LLM reads, which needs no form."""
    return (
        _tidy(re.split(r"[:：\n。]|\. ", checked(text, "The brief", BRIEF_CHARS).strip())[0])[:120]
        or "Report"
    )


def _listed(text: str) -> list[str]:
    if re.search(r"[;；\n]", text):
        return re.split(r"[;；\n]\s*(?:(?:and|y) )?", text)
    *first, last = _SEPARATOR.split(text.rstrip("?？ ") if text.count("?") < 2 else text)
    return [*first, *re.split(r" (?:and|y) ", last, maxsplit=1)] if first else [last]


def _tidy(text: str) -> str:
    return " ".join(text.split()).strip("#*_.,;:。，；： ").removesuffix(" and")


# MERGED: magallanes.extracts
# How the rule-based model judges a document, and makes a section from its sentences.


_OUTDATED = re.compile(r"superseded|rejected|withdrawn|deprecated|obsolet|outdated|废弃|过时", re.IGNORECASE)
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!etc\.)(?<!vs\.) (?=[A-ZÁÉÍÓÚ¿`\"])|(?<=[。！？])"
)
_LEANS_BACK = re.compile(
    r"(?:However|Also|But|And|So|Thus|Therefore|Otherwise|Instead|See|Note|For example|In addition)\b"
)
_PASSING, _ENOUGH = 0.1, 10
"""A mention in passing is in a smaller share of the passages, and in fewer, than these."""
NOTHING = "No current document in the library covers this."


@dataclass(frozen=True)
class Assessment:
    verdict: Verdict
    reason: str
    outdated: bool = False


def judge(readings: Mapping[str, str]) -> dict[str, Assessment]:
    """A verdict on each document. A passing mention will do only while there is nothing better."""
    judged: dict[str, Assessment] = {}
    for name, text in readings.items():
        status = "".join(re.findall(r"^Status: (.*)", text, re.MULTILINE)[:1])
        counts = re.search(r"^On the topic: (\d+) of (\d+)", text, re.MULTILINE)
        found, total = (int(counts[1]), int(counts[2])) if counts else (0, 0)
        have_one = any(each.verdict == "reliable" for each in judged.values())
        if _OUTDATED.search(status):
            judged[name] = Assessment("discarded", status[0].lower() + status[1:], outdated=True)
        elif not sentences(text):
            judged[name] = Assessment("discarded", "has no sentence to quote on it")
        elif have_one and found < min(total * _PASSING, _ENOUGH):
            judged[name] = Assessment("discarded", "mentions it only in passing")
        else:
            judged[name] = Assessment("reliable", f"{found} of {total} passages are on it")
    return judged


def sentences(reading: str) -> list[list[str]]:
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


def section(topic: str, readings: Mapping[str, str], *, bullets: bool) -> str:
    wanted, used, pieces = set(terms(topic)), set(), []
    for name, judgement in judge(readings).items():
        quotes = []
        for position, passage in enumerate(
            sentences(readings[name]) if judgement.verdict == "reliable" else []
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
    return ("\n" if bullets else "\n\n").join(pieces) or NOTHING


def finding(text: str) -> str | None:
    """A section's first sentence and its citation, to keep as a fact."""
    cited = re.match(r"(?:- )?(.+) (\[[^\]]+\])$", text, re.MULTILINE)
    if not cited:
        return None
    first = _SENTENCE_END.split(cited[1].partition(" … ")[0])[0]
    return f"{first} {cited[2]}" if len(first) <= 240 else None


# MERGED: magallanes.sight
# What the rule-based model can tell from the messages of one request. It has no other memory.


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
class Knowledge:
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


def look(messages: Sequence[BaseMessage]) -> Knowledge:
    sight = Knowledge()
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


def _take_inserts(sight: Knowledge, text: str) -> None:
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


def _note(sight: Knowledge, tool: str, arguments: dict[str, str], result: str) -> None:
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


# MERGED: magallanes.notes
# The notebook that the rule-based model writes, with its marks on what is remembered.


_FORMAT = "format: "
_LATEST_SOURCES = 3


def _updated_notes(brief: Brief, sight: Knowledge) -> str:
    """The notebook as it was, with the plan and with what the new sections have settled."""
    entries = list(sight.notebook.entries if sight.notebook else ())
    if not sight.entries("status"):
        entries.append(Entry("goal", brief.goal))
        entries += [Entry("status", part, progress="todo") for part in brief.parts]
        entries += [_wish(wish, sight) for wish in brief.wishes]
    for part in sight.written:
        if not sight.is_noted(part):
            entries += _settled(part, sight)
    return _within_cap(Notebook(arranged(entries)))


def _notes_with_marks(sight: Knowledge) -> str | None:
    """The notebook again, if the learnings in the reply to it call for a mark on the latest section's."""
    if not (sight.notebook and sight.written and sight.was_advised):
        return None
    entries = sight.notebook.entries
    known = {link for entry in entries for link in entry.marks.links}
    missed = [each for each in _settled(list(sight.written)[-1], sight) if set(each.marks.links) - known]
    return _within_cap(Notebook(arranged([*entries, *missed]))) if missed else None


def _wish(wish: str, sight: Knowledge) -> Entry:
    if not is_standing(wish):
        return Entry("task", wish)
    text = f"{_FORMAT}{wish}" if style(wish) else wish
    earlier = sight.remembered("preference")
    same = tuple(each.id for each in earlier if normalised(each.text) == normalised(text))
    formats = (each.id for each in earlier if style(wish) and each.text.startswith(_FORMAT))
    others = tuple(id for id in formats if id not in same)
    return Entry("preferences", text, marks=Marks(said=(wish,), confirms=same, replaces=others))


def _settled(part: str, sight: Knowledge) -> Iterator[Entry]:
    yield Entry("status", part, progress="done")
    if sight.written[part] == NOTHING:
        yield Entry("task", f"{part}: nothing found to cite")
    judged = judge(sight.readings.get(part, {}))
    yield from _facts(part, judged, sight)
    for name, now in judged.items():
        earlier = sight.verdicts(part, name)
        marks = Marks(
            confirms=tuple(id for id, verdict in earlier.items() if verdict == now.verdict),
            replaces=tuple(id for id, verdict in earlier.items() if verdict != now.verdict),
        )
        yield Entry("sources", f"{name}: {now.verdict} — {now.reason}", part, name, now.verdict, marks=marks)


def _facts(part: str, judged: Mapping[str, Assessment], sight: Knowledge) -> Iterator[Entry]:
    """A remembered fact is held against the document that it cites, and no other."""
    held, gone = {}, {}
    for fact in sight.facts(part):
        if fact.document not in judged:
            continue
        if not judged[fact.document].outdated and fact.sentence[:-1] in sight.readings[part][fact.document]:
            held[fact.text] = fact.id
        else:
            gone[fact.id] = fact.document
    found = finding(sight.written[part])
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


# MERGED: magallanes.rules
# A chat model made of rules, so that Magallanes runs without a key. It is no LLM.
#
# It decides from the messages of each request and nothing else, so it forgets what a compaction removes.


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


def decide(sight: Knowledge, has_notebook: bool) -> AIMessage:
    brief = read_brief(sight.brief)
    if has_notebook and sight.notebook is None:
        return _call("read_notes")
    if has_notebook and not (sight.entries("status") and all(map(sight.is_noted, sight.written))):
        return _call("write_notes", content=_updated_notes(brief, sight))
    if mended := _notes_with_marks(sight):
        return _call("write_notes", content=mended)
    for part in brief.parts:
        if part not in sight.written and not sight.is_noted(part):
            return _work_on(part, brief, sight)
    return AIMessage(f"The report is written: {len(brief.parts)} of {len(brief.parts)} sections.")


def _work_on(part: str, brief: Brief, sight: Knowledge) -> AIMessage:
    if sight.learnings and part not in sight.recalled:
        return _call("recall", query=part)
    if part not in sight.hits:
        return _call("search", query=part)
    readings = sight.readings.get(part, {})
    discarded = {name for name in sight.hits[part] if "discarded" in sight.verdicts(part, name).values()} | {
        each.subject for each in sight.entries("sources") if (each.verdict, each.topic) == ("discarded", part)
    }
    reliable = sum(each.verdict == "reliable" for each in judge(readings).values())
    # It reads on past the usual number only while it has nothing to cite.
    candidates = sight.hits[part][: _READS if reliable else None]
    # And it checks the documents that remembered facts cite.
    cited = [fact.document for fact in sight.facts(part) if fact.document in sight.hits[part]]
    for name in [*(candidates if reliable < _SOURCES else []), *cited]:
        if name not in readings and name not in discarded:
            return _call("read", document=name, about=part)
    text = section(part, readings, bullets=_style(brief, sight) == "bullets")
    skipped = [name for name in sight.hits[part] if name in discarded]
    said = f"Skipped, as discarded for this topic earlier: {', '.join(skipped)}" if skipped else ""
    return _call("write_section", said, title=part, text=text)


def _style(brief: Brief, sight: Knowledge) -> str | None:
    """This task's wishes come before the remembered ones."""
    noted = [entry.text for entry in sight.entries("preferences")]
    remembered = [each.text for each in sight.remembered("preference") if not each.disputed]
    return next(filter(None, map(style, [*brief.wishes, *noted, *remembered])), None)


def _call(tool: str, said: str = "", /, **arguments: str) -> AIMessage:
    return AIMessage(
        said, tool_calls=[{"name": tool, "args": arguments, "id": f"call_{uuid.uuid4().hex[:24]}"}]
    )
