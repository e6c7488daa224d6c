"""A briefing's text, fitted into its budget so that no kind of thing crowds out another. No I/O."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, zip_longest

from cuaderno.agent.lines import excerpt_line, lines
from cuaderno.agent.texts import Texts, defused, tagged
from cuaderno.agent.told import Notices, Told
from cuaderno.core.labels import Labels
from cuaderno.core.text import tokens
from cuaderno.learnings import recall
from cuaderno.types import Briefed, Hit, Learning, Why

_LEFT_OUT = 100
_EXCERPTS = 500
"""The most tokens for excerpts, however much room is left."""
_VITAL = re.compile(
    r"all?[eé]rg|anaphyla|anafil|intoleran|c[oe]+l[ií]ac|diab[eé]t|epil[eé]p|asthma|\basma\b|medica[tcm]"
    r"|pregnan|embaraz|wheelchair|silla de ruedas|过敏|不耐受|糖尿病|癫痫|哮喘|服药|怀孕|轮椅",
    re.IGNORECASE,
)
"""What harms a person if it is overlooked."""


@dataclass(frozen=True)
class Piece:
    """The lines for one learning, notice or excerpt."""

    about: Briefed
    lines: Sequence[str]
    place: int = 0
    """Where it stands in its block."""
    after: str | None = None
    """The id of the learning that corrects this one, without which this one is never shown."""


@dataclass
class Block:
    """The pieces between one pair of tags."""

    tag: str
    preface: str
    share: float
    """The share of the budget that is kept for this block, as far as it needs it."""
    waiting: list[Piece]
    """The pieces that haven't been chosen, best first."""
    chosen: list[Piece] = field(default_factory=list)

    @property
    def listed(self) -> list[Piece]:
        return sorted(self.chosen, key=lambda each: each.place)

    @property
    def text(self) -> str:
        body = "\n".join(line for item in self.listed for line in item.lines)
        return body and tagged(self.tag, self.preface, body)

    def cost(self, items: Sequence[Piece]) -> int:
        frame = tokens(tagged(self.tag, self.preface, "")) + 1 if items and not self.chosen else 0
        return frame + sum(tokens(f"{defused(line)}\n") for item in items for line in item.lines)

    def take(self, room: int, only: Collection[Why] = ()) -> int:
        """Choose what fits, in order. Returns the tokens used."""
        used, waiting = 0, dict(enumerate(self.waiting))
        numbers = {item.about.id: number for number, item in waiting.items()}
        for number, item in enumerate(self.waiting):
            if number not in waiting or (only and item.about.why not in only):
                continue
            group = [n for n in (numbers.get(item.after or "", -1), number) if n in waiting]
            items = [waiting[n] for n in group]
            if len(items) == 1:  # A source with many topics gives as many as fit.
                while len(items[0].lines) > 1 and used + self.cost(items) > room:
                    items = [replace(item, lines=items[0].lines[:-1])]
            if used + (cost := self.cost(items)) <= room:
                used += cost
                self.chosen += items
                waiting = {n: each for n, each in waiting.items() if n not in group}
        self.waiting = list(waiting.values())
        return used


def composed(
    texts: Texts,
    told: Told,
    changes: Notices,
    preferences: Sequence[Learning],
    found: Sequence[Learning] | None,
    said: Sequence[Hit],
    budget: int,
) -> tuple[str, tuple[Briefed, ...], tuple[Briefed, ...]]:
    """The text, what is in it, and what had no room. `found` is None if the search failed."""
    bearing = [each for each in found or () if each.kind == "preference"]
    others = [each for each in found or () if each.kind != "preference"]

    def items(why: Why, wanted: Iterable[Learning], listed: Sequence[Learning]) -> list[Piece]:
        owed = [each for each in changes.owed if (each.kind == "preference") == (why == "preference")]
        places = {each.id: place for place, each in enumerate(listed)}
        made: dict[str, Piece] = {}
        for number, each in enumerate((*owed, *wanted)):
            if (new := told.new_lines(each)) and (old := made.get(each.id)):
                made[each.id] = replace(old, lines=list(dict.fromkeys((*old.lines, *new))))
            elif new:
                about = Briefed(each.id, "changed" if number < len(owed) else why, each.score)
                made[each.id] = Piece(about, new, places.get(each.id, -1), each.successor)
        return list(made.values())

    wishes = items(
        "preference", _wanted(preferences, bearing, budget), recall.bearing_first(preferences, bearing)
    )
    wanted = {item.about.id for item in wishes}
    unasked = [Briefed(e.id, "preference") for e in preferences if e.id not in wanted and told.new_lines(e)]
    # The wishes stand last, next to the input.
    blocks = [
        Block("changes", texts.changes, 0, [Piece(*each) for each in changes.notices.items()]),
        Block("learnings", texts.learnings, 0.5, items("relevant", others, recall.to_read(others))),
        Block("preferences", texts.preferences, 0.5, wishes),
    ]
    failed = texts.search_failed if found is None else ""
    room = budget - tokens(_reminder(failed))
    if unasked or sum(block.cost(block.waiting) for block in blocks) > room * (0.75 if said else 1):
        room = budget - tokens(_reminder(failed, texts.no_room))
    quoted = [Piece(Briefed(hit.ref, "relevant"), [excerpt_line(hit)], n) for n, hit in enumerate(said)]
    conversations = Block("conversations", texts.conversations, 0.25, quoted)
    _pack(blocks, conversations, room)

    shown = tuple(item.about for block in blocks for item in block.listed)
    left_out = [item.about for block in blocks for item in block.waiting]
    no_room = ""
    if (left_out or unasked) and (shown or not told.shown):
        count = len(blocks[-1].waiting) + len(unasked)
        left_out += unasked
        no_room = texts.no_room.format(preferences=count, learnings=len(left_out) - count)
    parts = [block.text for block in (*blocks[:-1], conversations, blocks[-1])]
    text = "\n\n".join(filter(None, [*parts, _reminder(failed, no_room)]))
    return text if room >= 0 else "", shown, tuple(left_out[:_LEFT_OUT])


def size(learnings: Iterable[Learning]) -> int:
    return sum(tokens(f"{line}\n") for each in learnings for line in lines(each))


def _pack(blocks: Sequence[Block], conversations: Block, room: int) -> None:
    """Changes go first. Then each block has its share, and then what the others left of theirs."""
    for block in blocks:
        room -= block.take(room, ("changed", "withdrawn"))
    room -= (quoted := conversations.take(min(int(room * conversations.share), _EXCERPTS)))
    room -= sum(block.take(int(room * block.share)) for block in blocks)
    for block in reversed(blocks):
        room -= block.take(room)
    conversations.take(min(room, _EXCERPTS - quoted))


def _reminder(*sentences: str) -> str:
    return f"<reminder>{' '.join(filter(None, sentences))}</reminder>" if any(sentences) else ""


def _wanted(preferences: Sequence[Learning], bearing: Sequence[Learning], budget: int) -> list[Learning]:
    """The preferences to show: those that bear on the turn, alternating with a budget's worth of the rest."""
    by_scope: dict[Labels, list[Learning]] = {}
    for each in preferences:
        by_scope.setdefault(each.scope, []).append(each)
    standing = _by_turns([each for each in preferences if _VITAL.search(each.text)], *by_scope.values())
    totals = accumulate(size([each]) for each in standing)
    return _by_turns(bearing, [each for each, total in zip(standing, totals, strict=True) if total <= budget])


def _by_turns(*queues: Sequence[Learning]) -> list[Learning]:
    """The first of each queue, then the second of each. Of one learning, the first queue's copy is kept."""
    copies = {each.id: each for queue in reversed(queues) for each in queue}
    ids = dict.fromkeys(each.id for turn in zip_longest(*queues) for each in turn if each)
    return [copies[id] for id in ids]
