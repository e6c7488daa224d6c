"""A paragraph's lines and sentences."""

import re
import unicodedata
from itertools import pairwise

_LABEL = re.compile(
    r"\*\*[^*]{1,60}(?:[:：]\*\*|\*\* ?[:：])|[^\W\da-z][\w /-]{0,24}(?:: |：)|[^\w\s\0-\u25ff]"
)
_BOLD = re.compile(r"\*\*[^*]{0,60}[^*:：.。!]\*\*")
_STOP = re.compile(r"[.!?。！？][*_)\"”）]*$")
_SENTENCE = re.compile(r"(?<=[.!?]) (?=[A-Z¿¡`ÁÉÍÓÚ])|(?<=[。！？])")
_DECORATION = re.compile(
    r"(?P<code>``.+?``|`[^`]*`)|<!--(?:(?!<!--).)*?-->|\[?!\[[^\[\]]*\]\([^()]*\)(?:\]\([^()]*\))?"
    r"|(?<![/*])\*\*(?![\s/*])(?P<bold>.{1,400}?)(?<![\s/])\*\*|(?P<gap><br ?/?>)"
)
_WRAPS_FROM, _WRAPS_UP_TO = 55, 125
"""The widths of a line that an editor may have wrapped."""


def plain(text: str) -> str:
    """On one line, and without bold type, comments and images."""
    bare = _DECORATION.sub(lambda it: it["code"] or it["bold"] or (" " if it["gap"] else ""), text)
    return " ".join(bare.split())


def statements(paragraph: str) -> list[tuple[int, str]]:
    """Markdown joins a paragraph's lines, but notes often have an entry on each. With each one's offset."""
    lines = [line.strip() for line in paragraph.split("\n")]
    is_prose = bool(_STOP.search(lines[-1]) or lines[-1].endswith((":", "：")))
    widths = [_width(line) for line in lines]
    starts_alike = len(lines) > 2 and all(line[:1].isupper() for line in lines)
    is_wrapped = not starts_alike and (is_prose or 2 * sum(w >= _WRAPS_FROM for w in widths) >= len(lines))
    found = [(0, lines[0])]
    for offset, (before, line) in enumerate(pairwise(lines), 1):
        has_ended, width = _STOP.search(before), widths[offset - 1]
        is_full = is_wrapped and width >= _WRAPS_FROM and not (has_ended and width > _WRAPS_UP_TO)
        goes_on = before.endswith((",", "，", "、")) or (is_prose and line[:1].islower() and not has_ended)
        if (is_full or goes_on) and not _is_labelled(line):
            found[-1] = found[-1][0], joined(found[-1][1], line)
        else:
            found.append((offset, line))
    # A line in bold leads to those under it.
    return [(n, f"{text}:" if len(found) > 1 and _BOLD.fullmatch(text) else text) for n, text in found]


def runs_on(before: str, line: str) -> bool:
    """Whether the line is the rest of a wrapped one."""
    is_cut = line[:1].islower() or _width(before) >= _WRAPS_FROM or before.endswith((",", "，", ":", "："))
    is_a_lead_in = line.endswith((":", "：")) and not line[:1].islower()
    return is_cut and not (_STOP.search(before) or _is_labelled(line) or is_a_lead_in or line[:3] == "---")


def joined(start: str, rest: str) -> str:
    """Chinese has no space where a line was wrapped."""
    return start + rest if _width(start[-1:] + rest[:1]) == 4 else f"{start} {rest}".strip()


def sentences(text: str) -> list[str]:
    return [each.strip() for each in _SENTENCE.split(text) if each.strip()]


def _is_labelled(line: str) -> bool:
    return bool(_LABEL.match(line) or _BOLD.fullmatch(line))


def _width(line: str) -> int:
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in line)
