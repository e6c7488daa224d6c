"""Writes to a notebook: which are accepted, edits from outside a run, and what one changed."""

import re
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher

from pydantic import BaseModel, ConfigDict

from cuaderno.core.errors import InvalidInput
from cuaderno.core.labels import Role
from cuaderno.core.limits import NOTEBOOK_CHARS, NOTEBOOK_LINES
from cuaderno.core.text import checked
from cuaderno.notebook import lines, vocabulary
from cuaderno.notebook.entries import Language, Notebook, merge
from cuaderno.notebook.markdown import parse, render

Editor = Callable[[str], tuple[str, str]]
"""A function from the notebook's present text to an edit's base and its result."""
_BASE_CHARS = 4 * NOTEBOOK_CHARS


class Edit(BaseModel):
    """A write from outside the run, or a sub-agent's to its own notebook, as it waits in the inbox."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    number: int
    role: Role
    base: str
    text: str
    agent: str = ""


def rewrite(content: str, base: str | None) -> Editor:
    """An edit that replaces the notebook. With the `base` that its writer read, others' changes are kept."""
    edited = accept(content)
    if base is None:
        return lambda current: (current, render(edited))
    if not isinstance(base, str) or len(base) > _BASE_CHARS:
        raise InvalidInput(f"base is the notebook's text as you read it, at most {_BASE_CHARS:,} characters.")
    known = parse(base)

    def edit(current: str) -> tuple[str, str]:
        # Two full notebooks may meet, but edits against a stale base must not pile up without end.
        merged = render(merge(known, parse(current), edited))
        if len(merged) > len(current):
            check_size(merged, caps=2)
        return render(known), render(edited)

    return edit


def addition(section: str, entry: str) -> Editor:
    """An edit that adds one entry to a section."""
    if not isinstance(section, str) or vocabulary.label(section) is None:
        names = ", ".join(name.lower() for name in vocabulary.HEADINGS["en"].values())
        raise InvalidInput(f"There is no section {section!r:.60}. The sections are {names}.")
    entry = " ".join(checked(entry, "The entry", NOTEBOOK_CHARS).split())
    bullet = "" if re.match(r"[-*+•] ", entry) else "- "
    added = parse(f"## {' '.join(section.split())}\n{bullet}{entry}")
    if not added.entries:
        raise InvalidInput("The entry has no words.")

    def edit(current: str) -> tuple[str, str]:
        check_size(render(merge(Notebook(), parse(current), added)))
        return "", render(added)

    return edit


# What a write must be like. A refusal says how to mend it, in words meant for a model too.


_TOO_LARGE: dict[Language, str] = {
    "en": "The notebook has {lines:,} lines and {chars:,} characters; the limit is {max_lines} lines and "
    "{max_chars:,} characters. Merge finished steps, drop what the task no longer needs, and write it again. "
    "A source that was saved before keeps its verdict when you leave it out.",
    "es": "El cuaderno tiene {lines} líneas y {chars} caracteres; el límite es de {max_lines} líneas y "
    "{max_chars} caracteres. Agrupa los pasos terminados, quita lo que ya no haga falta y reescríbelo. "
    "Una fuente ya guardada conserva su veredicto aunque la quites.",
    "zh": "笔记有 {lines} 行、{chars} 个字符，上限是 {max_lines} 行、{max_chars} 个字符。"
    "请合并已完成的步骤，删去不再需要的内容后重写。已保存过的来源即使删去，其结论仍会保留。",
}
_DIARY: dict[Language, str] = {
    "en": "This is a diary of turns. Write where the task stands now, in this form:",
    "es": "Esto es un diario de turnos. Escribe en qué punto está la tarea ahora, con esta forma:",
    "zh": "这是逐轮的流水账。请按下面的格式写出任务现在的状态：",
}
_TURN = re.compile(
    r"\W*(?:(?:turn|turno|iteration|iteración) ?#?\d+|第 ?[\d一二三四五六七八九十]+ ?[轮回])", re.I
)
# Under a section's name, these are a plan or a timeline.
_MOMENT = re.compile(r"\W*(?:(?:step|paso|round) ?#?\d+|第 ?[\d一二三四五六七八九十]+ ?步|\d\d?:\d\d)", re.I)


def accept(content: object, language: Language = "en") -> Notebook:
    """Parse a write, or raise `InvalidInput`."""
    if not isinstance(content, str):
        raise InvalidInput(f"A notebook is Markdown text, not {type(content).__name__}.")
    check_size(content, language)
    notebook = parse(content)
    steps = [
        entry
        for entry in notebook.entries
        if (entry.section == "other" and _MOMENT.match(entry.text))
        or (_TURN.match(entry.text) and not entry.progress)
    ]
    if len(steps) >= 3 and len(steps) * 2 > len(notebook.entries):
        raise InvalidInput(f"{_DIARY[language]}\n{vocabulary.TEMPLATES[language]}")
    check_size(render(notebook), language)
    return notebook


def check_size(content: str, language: Language = "en", *, caps: int = 1) -> None:
    """Refuse more than `caps` times the cap. Blank lines, line endings and trailing spaces don't count."""
    if len(content) > 4 * NOTEBOOK_CHARS:
        count, chars = content.count("\n") + 1, len(content)
    else:
        filled = [line for line in lines.split(content) if line]
        count, chars = len(filled), len("\n".join(filled))
    if count > caps * NOTEBOOK_LINES or chars > caps * NOTEBOOK_CHARS:
        limits = {"max_lines": NOTEBOOK_LINES, "max_chars": NOTEBOOK_CHARS}
        raise InvalidInput(_TOO_LARGE[language].format(lines=count, chars=chars, **limits))


# What changed between two versions


_Place = tuple[str, ...]
"""A section's heading, and that of a topic in it. The title has none."""


def diff(before: str, after: str) -> list[str]:
    """The lines that went (`-`) and came (`+`), with their neighbours and under their own headings."""
    old, new = _lines_by_place(before), _lines_by_place(after)
    out: list[str] = []
    section: _Place = ()
    for place in _places(old, new):
        lines = list(_compared(old.get(place, []), new.get(place, [])))
        if not lines and (place in old) == (place in new):
            continue
        headings = [place[:1], place] if len(place) > 1 and place[:1] != section else [place]
        for each in filter(None, headings):
            out.append(f"{'+' if each not in old else '-' if each not in new else ' '}{each[-1]}")
        out += lines
        section = place[:1]
    return out


def _lines_by_place(text: str) -> dict[_Place, list[str]]:
    place: _Place = ()
    found: dict[_Place, list[str]] = {place: []}
    is_code = False
    for line in text.splitlines():
        is_code ^= line.startswith("```")
        if not is_code and line.startswith(("## ", "### ")):
            place = (line,) if line.startswith("## ") else (*place[:1], line)
            found.setdefault(place, [])
        else:
            found[place].append(line)
    return found


def _places(old: dict[_Place, list[str]], new: dict[_Place, list[str]]) -> list[_Place]:
    """Both versions' headings in one order. One that went follows what it did, and topics their section."""
    places, at = list(new), 0
    for place in old:
        if place not in new:
            places.insert(at + 1, place)
        at = places.index(place)
    sections = [place[:1] for place in places]
    return sorted(places, key=lambda place: (sections.index(place[:1]), len(place) > 1))


def _compared(old: list[str], new: list[str]) -> Iterator[str]:
    for group in SequenceMatcher(None, old, new, autojunk=False).get_grouped_opcodes(1):
        for what, start, end, new_start, new_end in group:
            if what == "equal":
                yield from (f" {line}" for line in old[start:end])
            else:
                yield from (f"-{line}" for line in old[start:end])
                yield from (f"+{line}" for line in new[new_start:new_end])
