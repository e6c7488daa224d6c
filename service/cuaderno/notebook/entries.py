"""A notebook as typed entries."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias, get_args

from cuaderno.core.caching import cached_property
from cuaderno.core.text import normalised
from cuaderno.language import forms
from cuaderno.notebook.marks import Marks
from cuaderno.types import Verdict

Section: TypeAlias = Literal[
    "goal", "status", "task", "decisions", "facts", "preferences", "sources", "open", "other"
]
Progress: TypeAlias = Literal["done", "doing", "todo"]
Language: TypeAlias = Literal["en", "es", "zh"]
Key: TypeAlias = tuple[Section, str, str]

SECTIONS: tuple[Section, ...] = get_args(Section)
LASTING: tuple[Section, ...] = ("decisions", "facts", "preferences", "sources")
"""The sections whose entries can outlive the task."""
_UNMARKED = Marks()


@dataclass(frozen=True)
class Entry:
    """One item of a notebook. `other` holds the text that fits no section."""

    section: Section
    text: str
    """The entry as it is rendered, subject and verdict included, without bullet, checkbox or marks."""
    topic: str | None = None
    """The sub-heading above the entry."""
    subject: str | None = None
    """What stands before `:`; for a source, its name."""
    verdict: Verdict | None = None
    progress: Progress | None = None
    marks: Marks = _UNMARKED

    @cached_property
    def key(self) -> Key:
        """What stays the same when a step is ticked off, a mark added, or a source given another verdict."""
        if self.verdict and self.subject:
            name = forms.source(self.subject)
        elif self.marks.withdraws or not self.text:
            name = self.marked
        else:
            name = forms.exact(self.text) if self.section in (*LASTING, "task") else normalised(self.text)
        return self.section, normalised(self.topic or ""), name

    @property
    def marked(self) -> str:
        """The text with its marks."""
        return f"{self.text} {self.marks}".strip() if self.marks else self.text


@dataclass(frozen=True)
class Notebook:
    entries: tuple[Entry, ...] = ()
    title: str | None = None
    language: Language = "en"
    """The language of its section names."""

    def section(self, section: Section) -> list[Entry]:
        return [entry for entry in self.entries if entry.section == section]

    @property
    def goal(self) -> str | None:
        return " ".join(entry.text for entry in self.section("goal")) or None


def arranged(entries: Iterable[Entry]) -> tuple[Entry, ...]:
    """Group entries by section and topic. Of those with one key, the last takes the place of the first."""
    groups: dict[tuple[Section, str], dict[Key, Entry]] = {}
    for entry in entries:
        group = groups.setdefault(entry.key[:2], {})
        topic = next(iter(group.values()), entry).topic
        group[entry.key] = entry if entry.topic == topic else replace(entry, topic=topic)
    order = sorted(groups, key=lambda group: (SECTIONS.index(group[0]), group[1] != ""))
    return tuple(entry for group in order for entry in groups[group].values())
