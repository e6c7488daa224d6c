"""Fit a briefing into its budget, so that no kind of thing crowds out another. Pure."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from cuaderno.agent.texts import tagged
from cuaderno.core.text import tokens
from cuaderno.types import Briefed


@dataclass(frozen=True)
class Item:
    about: Briefed
    lines: Sequence[str]
    place: int
    """Where it stands in its block."""
    after: str | None = None
    """The id of what corrects it. It never goes without that."""


@dataclass
class Block:
    tag: str
    preface: str
    share: float
    """The part of the room that is its own, as far as it needs it."""
    waiting: list[Item]
    """Best first."""
    chosen: list[Item] = field(default_factory=list)

    @property
    def text(self) -> str:
        lines = [line for item in sorted(self.chosen, key=lambda each: each.place) for line in item.lines]
        return tagged(self.tag, self.preface, "\n".join(lines)) if lines else ""

    def take(self, room: int, wanted: Callable[[Item], bool] = lambda _: True) -> int:
        """Choose what fits, in order. Returns the tokens used."""
        used, waiting = 0, {item.about.id: item for item in self.waiting}
        for item in filter(wanted, self.waiting):
            first = [waiting[item.after]] if item.after in waiting else []
            frame = 0 if self.chosen else tokens(tagged(self.tag, self.preface, "")) + 1
            if item.about.id not in waiting:
                continue
            if used + (cost := frame + size([*first, item])) <= room:
                used += cost
                self.chosen += [waiting.pop(each.about.id) for each in (*first, item)]
        self.waiting = list(waiting.values())
        return used


def size(items: Sequence[Item]) -> int:
    return sum(tokens(f"{line}\n") for item in items for line in item.lines)


def pack(blocks: Sequence[Block], room: int) -> None:
    """Changes go first. Then each block has its share, and then what the others left of theirs."""
    for block in blocks:
        room -= block.take(room, lambda item: item.about.why in ("changed", "withdrawn"))
    room -= sum(block.take(int(room * block.share)) for block in blocks)
    for block in blocks:
        room -= block.take(room)
