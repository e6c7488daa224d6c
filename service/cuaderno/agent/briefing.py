"""A turn's briefing: what the model should know now and hasn't been told."""

import logging
import re
import threading
from collections import OrderedDict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import accumulate, zip_longest
from secrets import token_hex

from cuaderno.agent.lines import lines as lines
from cuaderno.agent.lines import short_ids as short_ids
from cuaderno.agent.lines import within as within
from cuaderno.agent.packing import Block, Item, pack, size
from cuaderno.agent.parts import Parts
from cuaderno.agent.texts import Texts
from cuaderno.agent.told import Notice, Told
from cuaderno.core.labels import Labels
from cuaderno.core.text import clip_text, storable, tokens
from cuaderno.learnings import briefings, order, queries
from cuaderno.learnings.recall import Reach
from cuaderno.types import Briefed, Briefing, Learning, Why

log = logging.getLogger(__name__)

TOKENS = 2_000
_QUERY_TOKENS = 2_000
_LEFT_OUT = 100
_CACHED_CHARS = 8_000_000
_VITAL = re.compile(
    r"all?[eé]rg|anaph?[iy]la|anafila|intoleran|c[oe]+l[ií]ac|diabet|epil[eé]p|asthma|\basma|medicat|medicaci"
    r"|pregnan|embaraz|wheelchair|silla de ruedas|过敏|不耐受|糖尿病|癫痫|哮喘|服药|怀孕|轮椅",
    re.I,
)


@dataclass(frozen=True)
class Brief:
    id: str
    """Empty when nothing was stored."""
    text: str


class Briefer:
    def __init__(self, parts: Parts, texts: Texts) -> None:
        self._parts, self._texts = parts, texts
        self._cache: OrderedDict[tuple[str, str], str] = OrderedDict()
        self._cached_chars, self._lock = 0, threading.Lock()

    def brief(
        self,
        labels: Labels,
        thread_id: str | None,
        *,
        key: str,
        message_id: str | None,
        agent: str,
        asked: str,
        goal: str,
        in_sight: Sequence[str],
        budget: int,
        afresh: bool = False,
    ) -> Brief:
        """Stored before it is returned, so that the same `key` gives the same briefing after a kill."""
        database = self._parts.database
        outset = database.directly(lambda c: briefings.outset(c, labels, thread_id, key, goal, in_sight))
        if thread_id and outset.id:
            return self._kept(thread_id, outset.id, outset.text)

        told, known = Told.read(in_sight), list[Learning]()
        if told.shown or "preference" in outset.kinds:
            unnamed = thread_id if told.has_unnamed else None
            known = database.directly(lambda c: queries.to_follow(c, labels, told.ids, unnamed))
        preferences = order.side_by_side(queries.in_force(known))
        notices, owed = told.changes(known, preferences)

        # The goal's learnings are in sight, and would only take the places of this input's.
        query = "\n".join(
            clip_text(text, _QUERY_TOKENS) for text in ("" if outset.goal_briefed else goal, asked)
        )
        crowded = _size(preferences) > budget // 2 and any(map(told.new_lines, preferences))
        found: list[Learning] | None = []
        if query.strip() and (crowded or set(outset.kinds) - {"preference"}):
            found = self._search(labels, query.strip(), _reach(told, budget), preferences)

        text, shown, left_out = self._composed(told, notices, owed, preferences, found, budget)
        if not thread_id:
            return Brief("", text)
        message_id, agent = message_id and storable(message_id), storable(agent)
        new = Briefing(token_hex(8), message_id, agent, datetime.now(UTC), text, shown, left_out, afresh)
        saved = database.directly(lambda connection: briefings.save(connection, thread_id, key, goal, new))
        return self._kept(thread_id, *saved) if saved else Brief("", text)

    def stored(self, thread_id: str, ids: Sequence[str]) -> dict[str, str]:
        """By id, the texts as they were sent. Those that are gone are left out."""
        with self._lock:
            found = {id: self._cache[thread_id, id] for id in ids if (thread_id, id) in self._cache}
            for id in found:
                self._cache.move_to_end((thread_id, id))
        if missing := [id for id in ids if id not in found]:
            for id, text in self._parts.database.directly(
                lambda c: briefings.texts(c, thread_id, missing)
            ).items():
                found[id] = self._kept(thread_id, id, text).text
        return found

    def _kept(self, thread_id: str, id: str, text: str) -> Brief:
        with self._lock:
            if (thread_id, id) not in self._cache:
                self._cache[thread_id, id] = text
                self._cached_chars += len(text) + 200
            while self._cached_chars > _CACHED_CHARS:
                self._cached_chars -= len(self._cache.popitem(last=False)[1]) + 200
        return Brief(id, text)

    def _search(
        self, labels: Labels, query: str, reach: Reach, preferences: Sequence[Learning]
    ) -> list[Learning] | None:
        """None if the embedder failed."""
        try:
            question = self._parts.learnings.ask(query)
        except Exception as error:  # noqa: BLE001 - whatever an embedder raises, the turn goes on.
            log.warning("The embedder failed with %s; briefing without a search.", type(error).__name__)
            return None
        return self._parts.learnings.bearing_on(labels, question, reach, preferences)

    def _composed(
        self,
        told: Told,
        notices: Sequence[Notice],
        owed: Sequence[Learning],
        preferences: Sequence[Learning],
        found: Sequence[Learning] | None,
        budget: int,
    ) -> tuple[str, tuple[Briefed, ...], tuple[Briefed, ...]]:
        """The text, what is in it, and what had no room."""
        texts = self._texts
        bearing = [each for each in found or () if each.kind == "preference"]
        others = [each for each in found or () if each.kind != "preference"]

        def items(wanted: Iterable[Learning], why: Why, listed: Sequence[Learning]) -> list[Item]:
            due = [each for each in owed if (each.kind == "preference") == (why == "preference")]
            places = {each.id: place for place, each in enumerate(listed)}
            made: dict[str, Item] = {}
            for each in (*due, *wanted):
                if each.id not in made and (new := told.new_lines(each)):
                    about = Briefed(each.id, "changed" if each in due else why, each.score)
                    made[each.id] = Item(about, new, places.get(each.id, -1), each.successor)
            return list(made.values())

        by_id: dict[str, Item] = {}
        for notice in notices:
            before = by_id[notice.about.id].lines if notice.about.id in by_id else ()
            by_id[notice.about.id] = Item(notice.about, [*before, notice.line], 0)
        wishes = items(_wanted(preferences, bearing, budget), "preference", preferences)
        blocks = [
            Block("changes", texts.changes, 0, list(by_id.values())),
            Block("preferences", texts.preferences, 0.5, wishes),
            Block("learnings", texts.learnings, 0.5, items(others, "relevant", others)),
        ]
        wanted = {item.about.id for item in wishes}
        unwanted = [
            Briefed(e.id, "preference") for e in preferences if e.id not in wanted and told.new_lines(e)
        ]

        def reminder(*said: str) -> str:
            return f"<reminder>{' '.join(filter(None, said))}</reminder>" if any(said) else ""

        failed = texts.search_failed if found is None else ""
        whole = sum(size(block.waiting) + tokens(block.preface) + 12 for block in blocks if block.waiting)
        is_tight = unwanted or whole + tokens(reminder(failed)) > budget
        pack(blocks, budget - tokens(reminder(failed, texts.no_room if is_tight else "")))
        shown = tuple(item.about for block in blocks for item in block.chosen)
        left_out = [item.about for block in blocks for item in block.waiting]
        no_room = ""
        if (left_out or unwanted) and (shown or not told.shown):
            left_out += unwanted
            count = len(blocks[1].waiting) + len(unwanted)
            no_room = texts.no_room.format(preferences=count, learnings=len(left_out) - count)
        pieces = [*(block.text for block in blocks), reminder(failed, no_room)]
        text = "\n\n".join(filter(None, pieces))
        return storable(text) if tokens(text) <= budget else "", shown, tuple(left_out[:_LEFT_OUT])


def _reach(told: Told, budget: int) -> Reach:
    """The more the model has been told, the closer a learning must be to join it."""
    full = min(told.tokens / (2 * max(budget, 1)), 1)
    return Reach(round(30 - 22 * full), 0.2 + 0.17 * full)


def _size(learnings: Iterable[Learning]) -> int:
    return sum(tokens(f"{line}\n") for each in learnings for line in lines(each))


def _wanted(preferences: Sequence[Learning], bearing: Sequence[Learning], budget: int) -> list[Learning]:
    """Those that bear on the turn, by turns with one budget's worth that is shown whatever the turn."""
    by_scope: dict[Labels, list[Learning]] = {}
    for each in preferences:
        by_scope.setdefault(each.scope, []).append(each)
    standing = _by_turns([each for each in preferences if _VITAL.search(each.text)], *by_scope.values())
    sizes = accumulate(_size([each]) for each in standing)
    always = [each for each, total in zip(standing, sizes, strict=True) if total <= budget]
    scores = {each.id: each.score for each in bearing}
    return [replace(each, score=scores.get(each.id)) for each in _by_turns(bearing, always)]


def _by_turns(*queues: Sequence[Learning]) -> list[Learning]:
    return list({each.id: each for turn in zip_longest(*queues) for each in turn if each}.values())
