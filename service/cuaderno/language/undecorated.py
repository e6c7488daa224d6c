"""A text without what would hide a credential: odd spaces, separate accents, bold type, full-width marks."""

import re
from bisect import bisect_right
from functools import cached_property

_PLAIN = {c: chr(c - 0xFEE0) for c in range(0xFF01, 0xFF5F)} | dict.fromkeys(map(ord, "“”‘’「」«»"), '"')
_ODD = re.compile(f"[{''.join(map(chr, _PLAIN))}]+")
_SPACES = re.compile(r"[^\S\n](?:[^\S\n]+|(?<! ))")
_DECORATION = re.compile(r"[\u0300-\u036f*](?:(?<!\*)|(?<=\*)(?<!\*\*)\*(?!\*))")


class Undecorated:
    def __init__(self, original: str) -> None:
        self._original = original
        self._spaced = _SPACES.sub(" ", original)
        self.text = _ODD.sub(lambda odd: odd[0].translate(_PLAIN), _DECORATION.sub("", self._spaced))

    def in_original(self, start: int, end: int) -> tuple[int, int]:
        """Where that span of `text` came from, with the accents on its last letter."""
        last = end - 1
        for places, shifts in self._removals:
            start, last = (place + shifts[bisect_right(places, place)] for place in (start, last))
        end = last + 1
        while "\u0300" <= self._original[end : end + 1] <= "\u036f":
            end += 1
        return start, end

    @cached_property
    def _removals(self) -> list[tuple[list[int], list[int]]]:
        """For each step, the last first: where it took characters out, and how many it had taken by then."""
        steps = []
        for pattern, source, kept in ((_DECORATION, self._spaced, 0), (_SPACES, self._original, 1)):
            places, shifts = [], [0]
            for found in pattern.finditer(source):
                shifts.append(shifts[-1] + len(found[0]) - kept)
                places.append(found.end() - shifts[-1])
            steps.append((places, shifts))
        return steps
