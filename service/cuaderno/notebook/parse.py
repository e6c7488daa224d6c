"""Markdown in: any text is a notebook, and what fits no section is kept under `other`."""

import re
import textwrap
from dataclasses import dataclass, replace

from cuaderno.core.text import normalised
from cuaderno.notebook import commands, headings, items, lines, vocabulary
from cuaderno.notebook.entries import LASTING, Entry, Language, Notebook, arranged
from cuaderno.notebook.lines import Line
from cuaderno.notebook.vocabulary import Label

_OTHER = Label("other")
_STATEMENTS = ("task", "decisions", "facts", "preferences")
_WIDE = re.compile(r"[\u3000-\u9fff\uff00-\uffef]")
_SEMICOLON = re.compile(r"[;；](?![^(（]{0,400}[)）])")  # Outside brackets.


def parse(content: str) -> Notebook:
    reader = _Reader()
    for line in lines.scan(content):
        reader.take(line)
    return reader.notebook()


def _is_tentative(heading: str) -> bool:
    return headings.meaning(heading) in ("plans", "open")


@dataclass
class _Item:
    text: str
    label: Label
    topic: str | None
    line: Line
    leads: bool = False
    """As "1. Cache:" does. The bullets that follow belong to it, indented or not."""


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
        self.paused: tuple[Label, int, int] | None = (
            None  # A section, its level, and that of its `### Ideas`.
        )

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
                entries += items.read(item.text, item.label, item.topic)
        judged = {entry.key[2] for entry in entries if entry.verdict}
        for decision in [entry for entry in entries if entry.section == "decisions"]:
            entries += [choice for choice in items.choices(decision) if choice.key[2] not in judged]
        named = any(entry.section != "other" for entry in entries)
        return Notebook(arranged(entries), self.title, (named and self.language) or "en")

    def _code(self, line: Line, lead_in: tuple[str, str | None] | None) -> None:
        """Commands stay with the words that lead to them. Other code is no entry."""
        fence, _, code = line.text.rpartition("\n")[0].partition("\n")
        listed = commands.listed(textwrap.dedent(code), fence.strip("`~ "))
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
        """Under `## Facts`, a line such as `Status: 404` is an entry, and ends no section."""
        return 2 <= self.level <= 6 and self.label.section in _STATEMENTS

    def _add(self, line: Line, text: str, label: Label, topic: str | None) -> _Item:
        if topic == self.unused:
            self.unused = None
        self.items.append(_Item(text, label, topic, line))
        return self.items[-1]

    def _keep_unused(self) -> None:
        if self.unused:
            self.items.append(_Item(self.unused, _OTHER, None, Line("plain")))
        self.unused = None

    def _heading(self, line: Line) -> None:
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
        """Some notebooks are one list, whose outer items are the sections."""
        if line.kind != "bullet" or self.list_indent is None or line.indent > self.list_indent:
            return False
        if self.outer and self.outer.level > 1 and self.label is _OTHER:
            return False
        if heading := lines.labelled(line.text):
            self._heading(heading)
            self.list_indent, self.open = line.indent, None
        return heading is not None

    def _sub_step(self, line: Line, parent: _Item) -> bool:
        """It takes its parent's name, since several steps may have sub-steps of the same name."""
        named, steps = (items.read(text, self.label, None) for text in (parent.text[:200], line.text))
        for step in steps:
            name = f"{named[0].text.rstrip(':： ')} › {step.text}".strip() if named else step.text
            self._add(line, name, replace(self.label, progress=step.progress), self.topic)
        return True

    def _continued(self, line: Line) -> bool:
        """Join a wrapped line, or a sub-item that only makes sense with its parent, to the open item."""
        item = self.open
        if item is None:
            return False
        indented = line.indent > item.line.indent
        if line.kind == "bullet":
            is_source = self.label.section == "sources" and any(
                entry.verdict for entry in items.read(line.text, Label("sources"), None)
            )
            if indented and item.line.kind == "bullet" and self.label.section == "status":
                return self._sub_step(line, item)
            if not indented or item.line.kind != "bullet" or is_source:
                return False
            item.text += (" " if item.text.rstrip("*").endswith((":", "：")) else "; ") + line.text
            return True
        runs_on = item.line.kind == "bullet" and line.text[0].islower() and ":" not in line.text
        if not (indented or runs_on or self.label.section == "goal"):
            return False
        item.text += line.text if _WIDE.match(item.text[-1]) and _WIDE.match(line.text) else f" {line.text}"
        return True
