"""What changed between two versions of a notebook, with each line under its own headings."""

from collections.abc import Iterator
from difflib import SequenceMatcher

_Place = tuple[str, ...]
"""A section's heading, and that of a topic in it. The title has none."""


def diff(before: str, after: str) -> list[str]:
    """Lines that went start with `-`, those that came with `+`, and their neighbours with a space."""
    old, new = _parts(before), _parts(after)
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


def _parts(text: str) -> dict[_Place, list[str]]:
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
    """Those of both, with each that went after the one that it followed, and topics with their section."""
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
