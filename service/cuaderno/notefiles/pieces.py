"""A passage and what hangs on it, as texts that a briefing shows whole. Each keeps its lead-in."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import reduce

from cuaderno.core.text import tokens
from cuaderno.notebook import commands
from cuaderno.notefiles import prose
from cuaderno.notefiles.outline import Passage

ROOM = 190
"""In tokens. A briefing cuts the middle out of a learning of over 200."""
_LEAD_IN = 50
_COMMENTED = re.compile(r"(?:#.*\n){0,2}.+")


def whole(passage: Passage) -> str:
    if passage.language is not None:
        listed = commands.listed(passage.text, passage.language)
        return "; ".join(listed) if listed else f"```{passage.language}\n{passage.text}\n```"
    below = [f"{each.number}. {whole(each)}" if each.number else whole(each) for each in passage.below]
    return led(passage.text, reduce(_then, below, ""))


def of(passage: Passage, lead: str = "") -> Iterator[tuple[int, str]]:
    """Each text with its line. What is too long parts where the file does, so an edit changes one piece."""
    room = ROOM - tokens(lead)
    if tokens(text := whole(passage)) <= room:
        yield passage.line, led(lead, text)
    elif passage.language is not None:
        for code in _blocks(passage, room):
            yield passage.line, led(lead, whole(replace(passage, text=code)))
    elif not passage.below:
        yield from ((passage.line, led(lead, each)) for each in _packed(prose.sentences(text), " ", room))
    else:
        if tokens(own := led(lead, passage.text)) > _LEAD_IN:
            yield from of(Passage(passage.text, passage.line), lead)
            own = _ending(passage.text)
        for each in passage.below:
            yield from of(each, led(own, f"{each.number}.") if each.number and _is_step(each) else own)


def led(lead: str, text: str) -> str:
    if not lead or not text:
        return lead or text
    mark = " —" if ": " in lead or "：" in lead else ":"
    lead = lead if lead.endswith((":", "：", ".", "。", "!", "?", "？")) else f"{lead}{mark}"
    return f"{lead}\n{text}" if text.startswith("```") else prose.joined(lead, text)


def _then(before: str, text: str) -> str:
    if before.endswith("```") or (before and text.startswith("```")):
        return f"{before}\n{text}"
    return prose.joined(before if not before or before[-1] in ".。;；,，!?" else f"{before};", text)


def _is_step(passage: Passage) -> bool:
    """One with a label of its own stands alone, and keeps its text when the list is numbered anew."""
    return not any(colon in passage.text[:40] for colon in (": ", "："))


def _ending(text: str) -> str:
    last = prose.sentences(text)[-1]
    keep = len(last) * _LEAD_IN // max(tokens(last), _LEAD_IN)
    return last if keep == len(last) else f"…{last[-keep:]}"


def _blocks(code: Passage, room: int) -> Iterator[str]:
    """Commands part at blank lines. A program would make no sense in pieces."""
    if commands.listed(code.text, code.language or "") is None and code.language not in ("", "text", "txt"):
        yield code.text
        return
    for block in filter(str.strip, code.text.split("\n\n")):
        yield from _packed(_COMMENTED.findall(block.replace("\\\n", " ")), "\n", room - 10)


def _packed(parts: Iterable[str], between: str, room: int) -> Iterator[str]:
    piece = ""
    for part in parts:
        if piece and tokens(piece) + tokens(part) + 1 > room:
            yield piece
            piece = ""
        piece = prose.joined(piece, part) if between == " " else f"{piece}\n{part}".lstrip("\n")
    yield piece
