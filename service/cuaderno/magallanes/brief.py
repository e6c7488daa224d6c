"""A brief as its goal, its parts and the wishes that it states."""

import re
from dataclasses import dataclass
from typing import Literal

from cuaderno.core.errors import InvalidInput
from cuaderno.core.text import checked, normalised
from cuaderno.notebook import lines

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
