"""Sort the lines of a notebook into headings, items and code, however they were typed."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from cuaderno.core.text import storable
from cuaderno.notebook import vocabulary

BOLD_LEVEL, LABEL_LEVEL = 7, 8
"""Bold labels and `label:` lines rank below Markdown's six levels of heading."""

_FENCE = re.compile(r" *(`{3,}|~{3,})([^`]*)")
_RULE = re.compile(r"[-*_=|: ]{3,}")
_HEADING = re.compile(r"(#{1,6})(?: |(?=[^\W\d]))(.+?)(?: #+){0,3}")
_BULLET = re.compile(
    r"(?:[-*+–—－] |[•·‣▪◦●○・■□➢►\uf0b7] ?|-(?=[^\W\d]|\[)"
    r"|\(?\d{1,3}[.)] |[（]?\d{1,3}[、）] ?|\d{1,3}[.．](?=[\u3400-\u9fff]))(.+)"
)
_BOLD = re.compile(r"(?:\*\*|__|【)([^*【】]+?)[:：]?(?:\*\*|__|】)[:：]? ?(.*)")
_LABELLED = re.compile(r"([^:：]+)[:：] ?(.*)")
_LEAD_IN = re.compile(
    r"(?=.*(?:notebook|notes|cuaderno|notas|笔记))(?=.*(?:\bhere\b|\bupdated\b|aquí|actualizad|以下|这是|更新))"
    r".{0,120}[:：.。]",
    re.IGNORECASE,
)
_SIGN_OFF = re.compile(
    r"(?:let me know|i hope|hope th|avísame|dime si|espero que|如需|如有|希望)", re.IGNORECASE
)
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\ufeff\u200b\u2060]")
# A letter whose accents stand apart, as on macOS. Normalising a long run of marks takes quadratic time.
_DECOMPOSED = re.compile(r"\w[\u0300-\u036f\u3099\u309a]{1,4}(?![\u0300-\u036f\u3099\u309a])")


@dataclass(frozen=True)
class Line:
    """One line without its bullet or heading's marks, or a whole block of code."""

    kind: Literal["heading", "bullet", "plain", "code", "blank"]
    text: str = ""
    indent: int = 0
    level: int = 0
    rest: str = ""
    """What follows a section's name on the same line."""
    is_numbered: bool = False


def split(content: str) -> list[str]:
    """A text's lines, the same however it was saved or pasted."""
    visible = storable(_INVISIBLE.sub("", content)).replace("\xa0", " ")
    composed = _DECOMPOSED.sub(lambda letter: unicodedata.normalize("NFC", letter[0]), visible)
    return [line.rstrip().expandtabs(4) for line in composed.splitlines()]


def scan(content: str) -> Iterator[Line]:
    """The lines of a notebook, each with its kind."""
    lines = _unwrapped(split(content))
    position = 0
    while position < len(lines):
        raw, following = lines[position], "".join(lines[position + 1 : position + 2]).strip()
        if fence := _FENCE.fullmatch(raw):
            end = next(
                (n for n in range(position + 1, len(lines)) if _closes(lines[n], fence[1])), len(lines)
            )
            yield Line("code", "\n".join([raw.strip(), *lines[position + 1 : end], fence[1]]))
            position = end
        else:
            yield _line(" ".join(raw.split()), len(raw) - len(raw.lstrip()), following)
        position += 1


def labelled(text: str, level: int = LABEL_LEVEL) -> Line | None:
    """Read `Goal: …`, `**Goal:** …` or a section's bare name as a heading."""
    bold = _BOLD.fullmatch(text)
    match = bold or _LABELLED.fullmatch(text)
    name, rest = (match[1], match[2]) if match else (text, "")
    if vocabulary.label(name) is None:
        return None
    return Line("heading", name, level=min(level, BOLD_LEVEL) if bold else level, rest=rest)


def _closes(line: str, fence: str) -> bool:
    return line.strip().startswith(fence) and not line.strip().strip(fence[0])


def _unwrapped(lines: list[str]) -> list[str]:
    """Remove a chatty lead-in, and a fence around the whole notebook."""
    filled = [n for n, line in enumerate(lines) if line]
    if filled and _LEAD_IN.fullmatch(first := lines[filled[0]]) and _opening(first) == "plain":
        lines[filled.pop(0)] = ""
    if filled and _SIGN_OFF.match(lines[filled[-1]]):
        lines[filled[-1] :] = ["## Other", *lines[filled[-1] :]]
    for n in filled:
        if fence := _FENCE.fullmatch(lines[n]):
            end = max((m for m in filled if m > n and _closes(lines[m], fence[1])), default=len(lines))
            is_text = fence[2].strip().lower() in ("", "markdown", "md", "text", "txt")
            if is_text and any(_opening(line) == "heading" for line in lines[n + 1 : end]):
                return [*lines[:n], *lines[n + 1 : end], "", "## Other", *lines[end + 1 :]]
            break
        if _opening(lines[n]) == "heading":
            break
    return lines


def _opening(line: str) -> str:
    """The kind that a line would have by itself."""
    return _line(line.strip().rstrip(":："), 0, "").kind


def _line(text: str, indent: int, following: str) -> Line:
    if not text or _RULE.fullmatch(text) or text in ("-", "*", "+"):
        return Line("blank")
    if match := _HEADING.fullmatch(text):
        return labelled(match[2], len(match[1])) or Line("heading", match[2], level=len(match[1]))
    if match := _BULLET.fullmatch(text):
        return Line("bullet", match[1], indent, is_numbered=text.lstrip("(（")[0].isdigit())
    if text.startswith("|") and (cells := [cell.strip() for cell in text.split("|") if cell.strip()]):
        if "|" in following and _RULE.fullmatch(following):
            return Line("code", text)  # A table's header is no entry.
        return Line("bullet", ": ".join(filter(None, [cells[0], " — ".join(cells[1:])])), indent)
    if re.fullmatch(r"={3,}|-{3,}", following) and (following[0] == "=" or vocabulary.label(text)):
        return labelled(text, 2) or Line("heading", text, level=2)
    if heading := labelled(text):
        return heading
    if (match := _BOLD.fullmatch(text)) and not match[2]:
        return Line("heading", match[1], level=BOLD_LEVEL)
    if text.endswith((":", "：")) and 1 < len(text) <= 60:
        return Line("heading", text[:-1], level=LABEL_LEVEL)
    return Line("plain", text, indent)


# A block of commands on one line, as an entry and a briefing need it


_SHELLS = re.compile(r"|(?:ba|z|fi|k)?sh|shell|console|terminal|powershell|pwsh|ps1?|cmd|bat(?:ch)?|te?xt")
_LAID_OUT = re.compile(r"^[ \t]+\S|<<|[│├└┌`]|(?:[{(\[]|\bdo|\bthen)$", re.MULTILINE)
_PROMPTED = ("console", "terminal")
"""The languages of code in which `#` may be root's prompt, and not a comment."""
_GROUP = re.compile(r"(?P<comments>(?:#(?!!).*\n)*)(?P<commands>(?:(?:[^#\n]|#!).*\n)*)")


def inline_commands(code: str, language: str) -> list[str] | None:
    """Each command as inline code, with the comment above it. None for code whose layout has a meaning."""
    joined = re.sub(r" *\\\n *", " ", code)
    lines = [" ".join(line.split()) for line in joined.splitlines()]
    count = sum(map(bool, lines))
    if not count or not (count == 1 or _SHELLS.fullmatch(language.lower())) or _LAID_OUT.search(joined):
        return None
    if language.lower() in _PROMPTED:
        return [f"`{line}`" for line in lines if line]
    return [each for group in _GROUP.finditer("\n".join(lines) + "\n") for each in _described(group)]


def _described(group: re.Match[str]) -> list[str]:
    """A group's commands and then its comment, which so can't seem to cover those of the next group."""
    comments, commands = (group[name].splitlines() for name in ("comments", "commands"))
    words = " ".join(filter(None, (each.strip("#-=*:： ") for each in comments)))
    if not (words and commands):
        return [f"`{line}`" for line in commands or comments]
    return [f"{', '.join(f'`{line}`' for line in commands)} ({words})"]
