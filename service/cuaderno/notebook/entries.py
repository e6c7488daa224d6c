"""A notebook as typed entries, their marks, and the three-way merge of two versions."""

import re
from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias, get_args

from cuaderno.core.caching import cached_property
from cuaderno.core.text import normalised
from cuaderno.language import forms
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

_Verb: TypeAlias = Literal["replaces", "confirms", "withdraws"]
VERBS: tuple[_Verb, ...] = ("replaces", "confirms", "withdraws")


@dataclass(frozen=True)
class Marks:
    """What an entry says of its origin: (said: "…"), (replaces #id), (confirms #id) and (withdraws #id)."""

    said: tuple[str, ...] = ()
    """A person's words, as the writer quotes them."""
    replaces: tuple[str, ...] = ()
    """The starts of learnings' ids, as in the two below."""
    confirms: tuple[str, ...] = ()
    withdraws: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.said or self.links)

    def __str__(self) -> str:
        quotes = (f'(said: "{quote}")' for quote in self.said)
        return " ".join([*quotes, *(f"({verb} #{id})" for verb, id in self.links)])

    @property
    def links(self) -> list[tuple[_Verb, str]]:
        return [(verb, id) for verb in VERBS for id in getattr(self, verb)]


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
    """A notebook's entries, in the order that `arranged` gives them."""

    entries: tuple[Entry, ...] = ()
    title: str | None = None
    language: Language = "en"
    """The language of its section names."""

    def section(self, section: Section) -> list[Entry]:
        return [entry for entry in self.entries if entry.section == section]

    def without(self, keys: Container[Key]) -> "Notebook":
        return replace(self, entries=tuple(entry for entry in self.entries if entry.key not in keys))

    @property
    def keys(self) -> set[Key]:
        return {entry.key for entry in self.entries}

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


def changed(base: Notebook, edited: Notebook) -> list[Entry]:
    """The entries that an edit added, ticked off or gave another verdict."""
    before = set(base.entries)
    return [entry for entry in edited.entries if entry not in before]


def merge(base: Notebook, current: Notebook, edited: Notebook) -> Notebook:
    """Apply to `current` what was added, changed and removed on the way from `base` to `edited`.

    There are no conflicts: the later change to an entry wins.
    """
    if current == base:
        return edited
    kept = current.without(base.keys - edited.keys).entries
    return Notebook(
        arranged([*kept, *changed(base, edited)]),
        current.title if edited.title == base.title else edited.title,
        current.language if current.entries else edited.language,
    )


# Reading the marks in an entry


# Models are asked for the English words. One that translates them is understood all the same.
_NAMES = {
    "replaces": "replaces?|supersedes|(?:reemplaza|sustituye)(?: a)?|替换|替代|取代",
    "confirms": "confirms?|confirma|确认",
    "withdraws": "withdraws?|retira|撤回|撤销",
}
# A short number is an issue's or a pull request's.
_ID = r"(?:[#＃] ?(?:[\w-]{6,100}|(?=\d*[a-f])[0-9a-f]{3,5})|(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{6,16})(?![\w-])"
_IDS = rf"`?{_ID}`?(?:(?: ?[,，、&和] ?|,? (?:and|y) | )`?{_ID}`?){{0,20}}"
_LINK = "|".join(f"(?P<{verb}>{names})" for verb, names in _NAMES.items())
_LINKED = re.compile(rf"(?:{_LINK})[:：]? ?(?P<ids>{_IDS})", re.IGNORECASE | re.ASCII)
_CLOSE = r"[)）\]】]"
_THEN = rf"(?=[.。]? ?(?:{_CLOSE}|[;；,，]? ?(?:{'|'.join(_NAMES.values())}|said)))"
_SAID = re.compile(
    r"(?:(?:the )?user )?(?:said|dijo|原话)"
    rf"(?:[:：]? ?[\"“”„«「『'‘](?P<quote>.{{1,2000}}?)[\"“”»」』'’]{_THEN}"
    r"|[:：] ?(?P<bare>[^\s\"“”„«「『'‘()（）\[\]【】][^\"“”()（）\[\]【】]{0,2000}))",
    re.IGNORECASE,
)
_OPENING = re.compile(r"(?P<emphasis>[*_`]{0,2})[(（\[【] ?")
_UNBRACKETED = re.compile(rf"(?: ?[—–;；,，]| -) ?(?P<mark>(?:{'|'.join(VERBS)}) #[0-9a-f]{{6,16}})[.。]?$")
_BETWEEN = re.compile(r"[.。]? ?[;；,，]? ?")


def split_marks(text: str) -> tuple[str, Marks]:
    """The text without its marks, and the marks. They may stand anywhere, in any order."""
    found: dict[str, list[str]] = {}
    at, bare = 0, _UNBRACKETED.search(text)
    if bare and re.search("#.*[a-f]", bare["mark"]):  # Digits alone may be a pull request's.
        text = f"{text[: bare.start()]} ({bare['mark']})"
    while opening := _OPENING.search(text, at):
        marks, end = _bracket(text, opening.end())
        if not marks:
            at = opening.end()
            continue
        for name, value in marks:
            found.setdefault(name, []).append(value)
        before, after = (
            text[: opening.start()].rstrip(" ;；,，"),
            text[end:].removeprefix(opening["emphasis"]),
        )
        text, at = (before + after if after.strip(" .。;；,，") else before).strip(), 0
        text = text.rstrip(" ;；,，")  # As it would be if the mark stood last, where it is rendered.
    return text, Marks(**{name: tuple(dict.fromkeys(values)) for name, values in found.items()})


def _bracket(text: str, at: int) -> tuple[list[tuple[str, str]], int]:
    """The marks from here to the closing bracket, and where that ends. None if it holds anything else."""
    marks: list[tuple[str, str]] = []
    while match := _LINKED.match(text, at) or _SAID.match(text, at):
        if match.re is _SAID:
            marks.append(("said", (match["quote"] or match["bare"]).strip() or "…"))
        else:
            verb = next(verb for verb in VERBS if match[verb])
            ids = re.findall(_ID, match["ids"], re.IGNORECASE | re.ASCII)
            marks += [(verb, id.lstrip("#＃ ")) for id in ids]
        at = _BETWEEN.match(text, match.end()).end()  # type: ignore[union-attr]
    return (marks, at + 1) if re.match(_CLOSE, text[at : at + 1]) else ([], at)
