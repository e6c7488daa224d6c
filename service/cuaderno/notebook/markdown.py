"""Markdown in and out. Any text is a notebook, and what fits no section is kept under `other`."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby

from cuaderno.core.limits import NOTEBOOK_LINES
from cuaderno.core.text import normalised
from cuaderno.notebook import entries as notebook_entries
from cuaderno.notebook import lines, vocabulary
from cuaderno.notebook.entries import LASTING, Entry, Language, Notebook, Progress, arranged
from cuaderno.notebook.lines import Line
from cuaderno.notebook.vocabulary import DISCARDED, HEADINGS, RELIABLE, VERDICT_NAMES, Label
from cuaderno.types import Verdict

_OTHER = Label("other")
_STATEMENTS = ("task", "decisions", "facts", "preferences")
_WIDE = re.compile(r"[\u3000-\u9fff\uff00-\uffef]")
_SEMICOLON = re.compile(r"[;；](?![^(（]{0,400}[)）])")  # Outside brackets.
_CHECKBOXES: dict[Progress | None, str] = {"done": "[x] ", "doing": "[~] ", "todo": "[ ] ", None: ""}


@lru_cache(64)  # Few, since a long one takes over a megabyte.
def parse(content: str) -> Notebook:
    """The notebook that a text stands for. The latest are remembered, since each write is read often."""
    reader = _Reader()
    for line in lines.scan(content):
        reader.take(line)
    return reader.notebook()


def render(notebook: Notebook) -> str:
    """A notebook as Markdown. Parsing that gives the same notebook again."""
    out = [f"# {notebook.title}"] if notebook.title else []
    for section, in_section in groupby(notebook.entries, lambda entry: entry.section):
        entries = list(in_section)
        out.append(f"## {HEADINGS[notebook.language][section]}")
        if section == "goal" and len(entries) == 1 and _is_prose(entries[0].text):
            out.append(entries[0].text)
            continue
        for topic, on_topic in groupby(entries, lambda entry: entry.topic):
            if topic:
                out.append(f"### {topic}")
            out += map(_rendered, on_topic)
    return "\n".join(out)


def _rendered(entry: Entry) -> str:
    return entry.text if "\n" in entry.text else f"- {_CHECKBOXES[entry.progress]}{entry.marked}"


def _is_prose(text: str) -> bool:
    """Whether a goal can stand without a bullet, and still be read as plain text."""
    return [line.kind for line in lines.scan(f"## Goal\n{text}")] == ["heading", "plain"]


def _is_tentative(heading: str) -> bool:
    return vocabulary.heading_meaning(heading) in ("plans", "open")


@dataclass
class _Item:
    """The text of a bullet or a line, with those that continue it, before it is read as entries."""

    text: str
    label: Label
    topic: str | None
    line: Line
    leads: bool = False
    """Whether the bullets that follow belong to it, indented or not, as after "1. Cache:"."""


class _Reader:
    """Follows the headings, and gathers the items under them."""

    def __init__(self) -> None:
        self.items: list[_Item] = []
        self.title: str | None = None
        self.language: Language | None = None
        self.label = _OTHER
        self.level = 0  # Of the section's heading; 0 outside any section.
        self.verdict_level = 0  # Of a heading such as `### Discarded`.
        self.topic: str | None = None
        self.outer: Line | None = None  # A heading such as `## Lock files`, above `### Sources`.
        self.unused: str | None = None  # A heading with nothing under it yet.
        self.list_indent: int | None = 10**6  # How deep a bullet may be and still name a section.
        self.open: _Item | None = None  # The item that the next line may continue.
        self.last: _Item | None = None  # The same, but a blank line doesn't end it.
        self.lead_in: tuple[str, str | None] | None = None  # As "To rebuild:", with the topic before it.
        # A section that a sub-heading such as `### Ideas` has interrupted, its level, and that heading's.
        self.paused: tuple[Label, int, int] | None = None

    def take(self, line: Line) -> None:
        if line.kind == "blank":
            self.open = None
            return
        if line.kind == "bullet" and (last := self.last):
            last.leads |= last.line.is_numbered and last.text.rstrip("*").endswith((":", "："))
            if last.leads and not line.is_numbered:
                line = replace(line, indent=max(line.indent, last.line.indent + 1))
            self.open = last if line.indent > last.line.indent else self.open
        lead_in, self.lead_in = self.lead_in, None
        if line.kind == "code":
            self._code(line, lead_in)
        elif line.kind == "heading" and line.rest and line.level > 6 and self._has_entries_with_subjects():
            self.open = self._add(Line("plain"), f"{line.text}: {line.rest}", self.label, self.topic)
        elif line.kind == "heading":
            self._heading(line)
        elif not self._bullet_as_heading(line) and not self._continued(line):
            self.open = self._add(line, line.text, self.label, self.topic)
        self.last = self.open

    def notebook(self) -> Notebook:
        self._keep_unused()
        entries: list[Entry] = []
        for item in self.items:
            if "\n" in item.text:
                entries.append(Entry("other", item.text, item.topic))
            else:
                entries += read_item(item.text, item.label, item.topic)
        judged = {entry.key[2] for entry in entries if entry.verdict}
        for decision in [entry for entry in entries if entry.section == "decisions"]:
            entries += [choice for choice in _verdicts_in(decision) if choice.key[2] not in judged]
        named = any(entry.section != "other" for entry in entries)
        return Notebook(arranged(entries), self.title, (named and self.language) or "en")

    def _code(self, line: Line, lead_in: tuple[str, str | None] | None) -> None:
        """Add a block of commands to the words that lead to it. Other code goes under `other`."""
        fence, _, code = line.text.rpartition("\n")[0].partition("\n")
        listed = lines.inline_commands(textwrap.dedent(code), fence.strip("`~ "))
        self.open, last = None, self.last
        if listed and lead_in:
            (words, self.topic), self.unused = lead_in, None
            if self.items and (self.items[-1].text, self.items[-1].label) == (self.topic, _OTHER):
                self.items.pop()  # The topic's heading has something under it after all.
            self.open = self._add(Line("plain"), f"{words}: {'; '.join(listed)}", self.label, self.topic)
        elif (
            listed
            and last
            and last.label.section in _STATEMENTS
            and last.text.rstrip("*").endswith((":", "："))
        ):
            last.text += f" {'; '.join(listed)}"
            self.open = last
        else:
            is_under_it = lead_in or self.label.section == "other"
            self._add(line, line.text, _OTHER, self.topic if is_under_it else None)
            self.topic = lead_in[1] if lead_in else self.topic

    def _has_entries_with_subjects(self) -> bool:
        """Whether a line such as `Status: 404` is an entry here, as under `## Facts`, and no heading."""
        return 2 <= self.level <= 6 and self.label.section in _STATEMENTS

    def _add(self, line: Line, text: str, label: Label, topic: str | None) -> _Item:
        if topic == self.unused:
            self.unused = None
        self.items.append(_Item(text, label, topic, line))
        return self.items[-1]

    def _keep_unused(self) -> None:
        """Keep a heading that had nothing under it as text, so that it isn't lost."""
        if self.unused:
            self.items.append(_Item(self.unused, _OTHER, None, Line("plain")))
        self.unused = None

    def _heading(self, line: Line) -> None:
        """Take a heading as a section's name, a verdict on sources, the title or a topic."""
        self.open = None
        name = line.text.strip("*_: ：")
        while name.rstrip("#").endswith(" "):
            name = name.rstrip("#").rstrip("*_: ：")
        if name != line.text and not line.rest:
            line = lines.labelled(name, line.level) or line
        if self.paused and line.level <= self.paused[2]:
            (self.label, self.level, _), self.paused, self.outer = self.paused, None, None
            self.topic = None
        label = vocabulary.label(line.text)
        # Labels have no ranks of their own, so `### Topic` can stand below `**Facts**`.
        under_label = self.level >= lines.BOLD_LEVEL and self.outer is None
        is_below = 0 < self.level < line.level or (
            under_label and (3 <= line.level <= 6 or self.label.section == "sources")
        )
        if self.label.section == "sources" and (verdict := vocabulary.verdict(name)):
            self.label, self.verdict_level = replace(self.label, verdict=verdict), line.level
            return
        # A source can be judged for any topic, even one called "Tasks".
        is_topic = self.label.section == "sources" and 2 <= self.level < line.level <= 6
        if label and not (is_topic and label.section != "sources"):
            self._section(line, label)
        elif not normalised(name):
            return
        elif line.level == 1 and self.title is None:
            self.title, self.label, self.level, self.topic = name, _OTHER, 0, None
        elif self.label.section == "goal" and self.level and line.level == lines.LABEL_LEVEL > self.level:
            self._add(line, f"{name}:", self.label, None)
        else:
            self._keep_unused()
            holds_entries = is_below and self.label.section in _STATEMENTS
            if holds_entries and self.label.section in LASTING and _is_tentative(name):
                self.paused, is_below = (self.label, self.level, line.level), False
            elif holds_entries and line.level >= lines.BOLD_LEVEL:
                self.lead_in = name, self.topic
            self.topic = self.unused = f"{name}: {line.rest}" if line.rest else name
            if not is_below or self.label.section == "goal":
                self.label, self.level = _OTHER, 0
                self.outer = None if vocabulary.verdict(name) else replace(line, text=self.topic)
            elif line.level <= self.verdict_level:
                self.label = replace(self.label, verdict=None)

    def _section(self, line: Line, label: Label) -> None:
        """Begin the section that this heading names."""
        is_below = self.label.section in _STATEMENTS and 0 < self.level < line.level <= 6
        # After `## Next steps`, a `## Cache` still stands under `# Findings`.
        is_an_aside = is_below and label.section in ("status", "open")
        self.paused = (self.label, self.level, line.level) if is_an_aside else None
        if self.outer and (self.outer.level >= line.level or label.section in ("goal", "other")):
            self.outer = None
        if self.outer and label.section in _STATEMENTS and _is_tentative(self.outer.text):
            self.outer = None
        refines = label.section == self.label.section and 0 < self.level < line.level
        if not refines:
            self.level, self.topic = line.level, self.outer.text if self.outer else None
        if self.topic != self.unused:
            self._keep_unused()
        self.label, self.list_indent, self.verdict_level = label, None, 0
        if label.section != "other":
            self.language = self.language or label.language
        parts = [line.rest] if label.section == "goal" else _SEMICOLON.split(line.rest)
        for part in filter(None, (part.strip() for part in parts)):
            self.open = self._add(Line("plain"), part, label, self.topic)

    def _bullet_as_heading(self, line: Line) -> bool:
        """Take a bullet as a section's name if it is one. Some notebooks are one nested list."""
        if line.kind != "bullet" or self.list_indent is None or line.indent > self.list_indent:
            return False
        if self.outer and self.outer.level > 1 and self.label is _OTHER:
            return False
        if heading := lines.labelled(line.text):
            self._heading(heading)
            self.list_indent, self.open = line.indent, None
        return heading is not None

    def _sub_step(self, line: Line, parent: _Item) -> None:
        """Add a step under its parent's name, since several steps may have sub-steps of one name."""
        named, steps = (read_item(text, self.label, None) for text in (parent.text[:200], line.text))
        for step in steps:
            name = f"{named[0].text.rstrip(':： ')} › {step.text}".strip() if named else step.text
            self._add(line, name, replace(self.label, progress=step.progress), self.topic)

    def _continued(self, line: Line) -> bool:
        """Join a wrapped line, or a sub-item that only makes sense with its parent, to the open item."""
        item = self.open
        if item is None:
            return False
        indented = line.indent > item.line.indent
        if line.kind == "bullet":
            is_source = self.label.section == "sources" and any(
                entry.verdict for entry in read_item(line.text, Label("sources"), None)
            )
            if indented and item.line.kind == "bullet" and self.label.section == "status":
                self._sub_step(line, item)
                return True
            if not indented or item.line.kind != "bullet" or is_source:
                return False
            item.text += (" " if item.text.rstrip("*").endswith((":", "：")) else "; ") + line.text
            return True
        runs_on = item.line.kind == "bullet" and line.text[0].islower() and ":" not in line.text
        if not (indented or runs_on or self.label.section == "goal"):
            return False
        item.text += line.text if _WIDE.match(item.text[-1]) and _WIDE.match(line.text) else f" {line.text}"
        return True


# One item's text: its subject, its checkbox, or the source that it gives a verdict on


_CHECKBOX = re.compile(r"(?:\[([ xX✓✔~>/.-]?)\](?!\()|([✅✓✔☑⏳🔄☐⬜])\ufe0f?) ?(.+)")
_MARKS: dict[Progress, str] = {"todo": " ☐⬜", "done": "xX✓✔✅☑", "doing": "~>/.-⏳🔄"}
_STEP_LIST = re.compile(r"([^\[\]]*?)[:： ]*\[([^\[\]]+)\]")

_SUBJECT = re.compile(r"([^:：]{1,80})(?:：|:[*_]* |:(?=[\u3400-\u9fff])|(?<=[\u3400-\u9fff]):) ?\S")
_DATE_WORDS = re.compile(
    r"\b(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?|enero|febrero|marzo|abril|mayo|junio|julio|agosto|septiembre"
    r"|octubre|noviembre|diciembre|(?:mon|tues|wednes|thurs|fri|satur|sun)day|lunes|martes|miércoles|jueves"
    r"|viernes|sábado|domingo|today|yesterday|hoy|ayer|on|at|of|de|el|[ap]m|utc)\b"
    r"|(?<=\d)(?:st|nd|rd|th|[ap]m|[tzh])|今天|昨天|[上下]午|[年月日号点时分]",
    re.IGNORECASE,
)
_ASIDES = {"note", "nb", "update", "important", "warning", "nota", "importante", "注", "注意", "备注"}

_WORD = rf"[*_]{{0,3}}(?P<word>{DISCARDED}|{RELIABLE})(?![a-z0-9])[*_]{{0,3}}"
_GAP = r" ?(?:[:：,，;；(（\[→—–|]{1,3}|->| --?| is| es)[*_]{0,3} ?"
_REASON = r"(?:[)）\]]|(?=$|[ .。:：,，;；(（—–]))(?P<reason>.*)"
_NAME_THEN_VERDICT = re.compile(rf"(?P<name>.{{1,400}}?){_GAP}{_WORD}{_REASON}", re.IGNORECASE)
_BARE_VERDICT = re.compile(rf"(?P<name>\S{{1,400}}) {_WORD}{_REASON}", re.IGNORECASE)
_AS_RENDERED = re.compile(rf"(?P<name>.+?): {_WORD}(?P<reason> — .+|)", re.IGNORECASE)
# Without a colon, only before names of one word: "Trusted Publishing docs" is a title.
_VERDICT_THEN_NAMES = re.compile(
    rf"{_WORD}(?:[:：][*_]{{0,3}} ?| (?=[^ ,]+(?:$|,|: | [-—–(])))(?P<rest>.+)", re.I
)
_REVISED = re.compile(rf" ?(?:→|->) ?{_WORD}{_REASON}", re.IGNORECASE)
_NO_NAME = re.compile(
    r"(?:none|nothing|n/a|tbd|ningun[oa]|nada|暂?无|没有)(?: .*|[.。])?|not?", re.IGNORECASE
)
_NAME_THEN_REASON = re.compile(r"(?P<name>.+?)(?P<reason>(?:: |：| ?[—–（]| [-(]).*)?")
_IDENTIFIER = r"(?<![\w./-])(?P<name>(?=[\w./-]{0,80}[\d./])[^\W\d][\w./-]{0,80}\w)"
_CHOICES = [
    re.compile(rf"{_IDENTIFIER} ?[(（]{_WORD}[)）](?P<reason>)", re.IGNORECASE),
    re.compile(rf"(?:→|->) ?{_WORD} {_IDENTIFIER}(?P<reason> ?[(（][^()（）]*[)）]|)", re.IGNORECASE),
]


@lru_cache(1_000)  # Most items of a notebook are the same from one write to the next.
def read_item(text: str, label: Label, topic: str | None) -> Sequence[Entry]:
    """The entries in one item. Reading an entry's own text gives that entry again."""
    bare, marked = notebook_entries.split_marks(text) if label.section in LASTING else (text, None)
    if not marked or re.fullmatch(r"~~.+~~", text):
        found = _unmarked(text, label, topic)
        # A source's reason gains a dash, after which "withdraws #id" is a mark.
        is_marked_now = (
            len(found) == 1 and found[0].text != text and notebook_entries.split_marks(found[0].text)[1]
        )
        return read_item(found[0].text, label, topic) if is_marked_now and found[0].verdict else found
    entries = _unmarked(bare, label, topic) or [Entry(label.section, "", topic)]
    if entries[0].section == "other":
        return [Entry("other", text, None, _subject(text))]
    return [replace(entry, marks=marked) for entry in entries]


def _unmarked(text: str, label: Label, topic: str | None) -> list[Entry]:
    if not text.strip("-*_=|: "):
        return []
    if re.fullmatch(r"~~.+~~", text):  # Struck out.
        return [Entry("other", text, None, _subject(text))]
    if label.section == "status":
        return _steps(text, label, topic)
    if label.section == "sources":
        return _sources(text, label, topic)
    if label.section == "goal":
        return [Entry("goal", text)]
    return [Entry(label.section, text, topic, _subject(text))]


def _verdicts_in(decision: Entry) -> list[Entry]:
    """The verdicts inside a decision, as in `part 1 → map-12 (reliable)`."""
    return [
        _source(match["name"], match["word"], match["reason"], decision.topic)
        for pattern in _CHOICES
        for match in pattern.finditer(decision.text)
        if _bare(match["name"])
    ]


def _subject(text: str) -> str | None:
    match = _SUBJECT.match(text)
    subject = match[1].strip("*_` ") if match else ""
    is_date = not any(character.isalpha() for character in _DATE_WORDS.sub("", subject))
    if is_date or len(subject.split()) > 8 or subject.casefold() in _ASIDES:
        return None
    return subject


def _steps(text: str, label: Label, topic: str | None) -> list[Entry]:
    if match := _CHECKBOX.fullmatch(text):
        progress = next(
            progress for progress, marks in _MARKS.items() if (match[1] or match[2] or "") in marks
        )
        return [Entry("status", match[3], topic, progress=progress)]
    if match := _STEP_LIST.fullmatch(text):
        named = vocabulary.label(match[1]) if match[1] else label
        if named and named.progress and (steps := _listed(match[2])):
            return [Entry("status", step, topic, progress=named.progress) for step in steps]
    return [Entry("status", text, topic, progress=label.progress)]


def _listed(text: str) -> list[str]:
    """The names in a list. Empty if a line for each could never fit the cap, so that it stays one entry."""
    listed = [item.strip() for item in re.split("[,，、;]", text) if item.strip()]
    return listed if len(listed) <= NOTEBOOK_LINES else []


def _sources(text: str, label: Label, topic: str | None) -> list[Entry]:
    first = _VERDICT_THEN_NAMES.fullmatch(text)
    match = _AS_RENDERED.fullmatch(text)
    if not match and not (first and text[first.end("word") :].lstrip("*_").startswith((":", "："))):
        match = _NAME_THEN_VERDICT.fullmatch(text) or _BARE_VERDICT.fullmatch(text)
    if match and _bare(match["name"]):
        latest = _REVISED.fullmatch(match["reason"]) or match
        name, aside = match["name"], ""
        if match.re is not _AS_RENDERED:  # As in `guide: outdated, not reliable`.
            name, _, aside = re.sub("：", ": ", name).partition(": ")
        reason = "; ".join(filter(None, [aside.strip(), _bare_reason(latest["reason"])]))
        if _bare(name):
            return [_source(name, latest["word"], reason, topic)]
    if match := first:
        word, rest = match["word"], match["rest"]
    elif label.verdict:
        word, rest = VERDICT_NAMES[label.language][label.verdict], text
    else:
        return [Entry("sources", text, topic)]
    parts = _NAME_THEN_REASON.fullmatch(rest)
    assert parts is not None
    names = _listed(parts["name"])
    if any(" " in name for name in names) or ("://" in "".join(names[:1]) and ", " not in rest):
        names = [parts["name"]]  # The commas are part of a title or a URL.
    found = [_source(name, word, parts["reason"] or "", topic) for name in names if _bare(name)]
    return found or [Entry("sources", text, topic)]


def _bare(name: str) -> str:
    name = name.strip('`*"“”«» ').rstrip(":：,，;；—–→|`* ")
    return "" if _NO_NAME.fullmatch(name) else name


def _bare_reason(reason: str) -> str:
    reason = re.sub(r"^(?:[.。:：,，;；—–| ]|-+(?: |$))+", "", reason)
    bracketed = re.fullmatch(r"[(（] ?(\w[^()（）]*?) ?[)）]", reason)
    return bracketed[1] if bracketed else reason


def _source(name: str, word: str, reason: str, topic: str | None) -> Entry:
    name, reason = _bare(name), _bare_reason(reason)
    verdict: Verdict | None = vocabulary.verdict(word)
    return Entry("sources", f"{name}: {word}" + (f" — {reason}" if reason else ""), topic, name, verdict)
