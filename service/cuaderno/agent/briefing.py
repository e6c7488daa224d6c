"""Briefings: what a model should know at this turn and hasn't been told, and those that a thread has had."""

import logging
import re
import threading
from collections import OrderedDict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from secrets import token_hex

from cuaderno.agent.composition import composed, size
from cuaderno.agent.lines import EXCERPT, excerpt_refs, parsed
from cuaderno.agent.parts import Parts
from cuaderno.agent.texts import Texts, texts_for
from cuaderno.agent.told import Told
from cuaderno.conversations.search import ReadyIndex, VisibleMessages
from cuaderno.core.errors import InvalidInput, ModelError
from cuaderno.core.labels import Actor, Labels, lineage
from cuaderno.core.text import clip_text, storable
from cuaderno.core.twins import started
from cuaderno.database.pool import Connection
from cuaderno.language import analyser
from cuaderno.language.secrets import MASK
from cuaderno.learnings import briefings, keys, queries, recall
from cuaderno.learnings.recall import Reach
from cuaderno.notebook.markdown import parse
from cuaderno.store.index import checked_query
from cuaderno.store.search import EmbeddedQuery
from cuaderno.threads import inbox, rows
from cuaderno.threads.address import checked_name
from cuaderno.types import KINDS, Briefing, Hit, Learning

log = logging.getLogger(__name__)

_QUERY_TOKENS = 2_000
_EXCERPTS = 12
_SMALL_TALK_CHARS = 80
_CACHED_CHARS = 8_000_000
LEAST_TOKENS, MOST_TOKENS = 100, 100_000
_GAP = re.compile(f"[‹…]|{re.escape(MASK)}")
"""Where an excerpt differs from its message: it was cut, masked or defused."""


@dataclass(frozen=True)
class BriefingText:
    id: str
    """Empty when nothing was stored."""
    text: str


class Briefer:
    """Makes briefings in one language, and keeps the latest texts in memory."""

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
        seen: Collection[str] | None = None,
        afresh: bool = False,
    ) -> BriefingText:
        """Make and store a briefing for the input `asked`. The same `key` gives the same one after a kill.

        `in_sight` are our texts that the model has, and `seen` the ids of its messages: by default, all.
        """
        database = self._parts.database
        outset = database.directly(lambda c: briefings.outset(c, labels, thread_id, key, goal, in_sight))
        if thread_id and outset.id:
            return self._kept(thread_id, outset.id, outset.text)

        # The goal's learnings are in sight, and would only take the places of this input's.
        topics = "" if outset.goal_briefed else goal, "" if _is_small_talk(asked) else asked
        query = "\n".join(clip_text(text, _QUERY_TOKENS) for text in topics).strip()
        searches = bool(query and set(outset.kinds) - {"preference"})
        ask = partial(self._ask, query)
        # A local model runs on another core meanwhile. Any other embedder is only called in this thread.
        embedded = started(ask).result if searches and self._parts.embedder.local_name else ask

        told, known = Told.read(in_sight), list[Learning]()
        if told.shown or "preference" in outset.kinds:
            unnamed = thread_id if told.has_unnamed else None
            known = database.directly(lambda c: queries.to_follow(c, labels, told.ids, unnamed))
        preferences = recall.side_by_side(queries.in_force(known))
        changes = told.changes(known, preferences)
        if query and size(preferences) > budget // 2 and any(map(told.new_lines, preferences)):
            searches = True  # The search then chooses among the preferences.

        sight = VisibleMessages(thread_id, seen) if thread_id else None
        ready = self._parts.conversations.finder.ready(labels, sight, patient=False) if query else None
        found: list[Learning] | None = []
        said: list[Hit] = []
        if searches or ready:
            if (question := embedded()) is None:
                found = None
            elif searches:
                reach = Reach.after(told.lines)
                found = self._parts.learnings.bearing_on(labels, question, reach, preferences)
            if question and ready:
                said = self._excerpts(ready, question, excerpt_refs(in_sight), asked)

        text, shown, left_out = composed(self._texts, told, changes, preferences, found, said, budget)
        if not thread_id:
            return BriefingText("", text)
        message_id, agent = message_id and storable(message_id), storable(agent)
        new = Briefing(token_hex(8), message_id, agent, datetime.now(UTC), text, shown, left_out, afresh)
        saved = database.directly(lambda connection: briefings.save(connection, thread_id, key, goal, new))
        return self._kept(thread_id, *saved) if saved else BriefingText("", text)

    def stored(self, thread_id: str, ids: Sequence[str]) -> dict[str, str]:
        """These briefings' texts as they were sent, by id. Briefings that are gone are left out."""
        with self._lock:
            found = {id: self._cache[thread_id, id] for id in ids if (thread_id, id) in self._cache}
            for id in found:
                self._cache.move_to_end((thread_id, id))
        if missing := [id for id in ids if id not in found]:
            for each in self._parts.database.directly(lambda c: briefings.by_id(c, thread_id, missing)):
                found[each.id] = self._kept(thread_id, each.id, each.text).text
        return found

    def _kept(self, thread_id: str, id: str, text: str) -> BriefingText:
        with self._lock:
            if (thread_id, id) not in self._cache:
                self._cache[thread_id, id] = text
                self._cached_chars += len(text) + 200
            while self._cached_chars > _CACHED_CHARS:
                self._cached_chars -= len(self._cache.popitem(last=False)[1]) + 200
        return BriefingText(id, text)

    def _ask(self, query: str) -> EmbeddedQuery | None:
        """Embed the query. None if the embedder failed."""
        try:
            return self._parts.learnings.ask(query)
        except Exception as error:  # noqa: BLE001 - whatever an embedder raises, the turn goes on.
            log.warning("The embedder failed with %s; briefing without a search.", type(error).__name__)
            return None

    def _excerpts(
        self, ready: ReadyIndex, question: EmbeddedQuery, told: Collection[str], asked: str
    ) -> list[Hit]:
        """The best new excerpts. The more of them a model has been shown, the fewer a turn may add."""
        limit = max(_EXCERPTS - len(told) // 3, 2)
        try:
            found = self._parts.conversations.finder.bearing_on(ready, question, asked, limit)
        except ModelError as error:
            log.warning("Briefing without conversations. %s", error)
            return []
        return [each for each in found if each.ref not in told]


def _is_small_talk(text: str) -> bool:
    """Among hundreds of learnings, some are close to "yes" by chance."""
    return len(text) <= _SMALL_TALK_CHARS and analyser.are_pleasantries(analyser.of_query(text))


def check_budget(max_tokens: int) -> None:
    if type(max_tokens) is not int or not LEAST_TOKENS <= max_tokens <= MOST_TOKENS:
        raise InvalidInput(f"max_tokens is from {LEAST_TOKENS} to {MOST_TOKENS:,}, not {max_tokens!r}.")


def brief(
    parts: Parts,
    actor: Actor,
    name: str,
    text: str,
    *,
    language: str,
    max_tokens: int,
    afresh: bool,
    request_id: str | None,
    message_id: str | None,
) -> str:
    """`thread.briefing`, for a model that another framework drives."""
    briefer, asked = Briefer(parts, texts_for(language)), checked_query(text)
    check_budget(max_tokens)
    key = token_hex(16) if request_id is None else checked_name(request_id, "A request's id")
    message_id = None if message_id is None else checked_name(message_id, "A message's id")
    thread_id = rows.opened(parts.database, actor, name)

    def read(connection: Connection) -> tuple[str, list[str], set[str] | None]:
        goal = parse(inbox.notes(connection, parts.serde, thread_id).text).goal or ""
        if afresh:
            return goal, [], set()
        return goal, briefings.in_context(connection, thread_id), briefings.said_since(connection, thread_id)

    goal, in_sight, seen = parts.database.retrying(read)
    made = briefer.brief(
        actor.labels,
        thread_id,
        key=f"call {key}",
        message_id=message_id,
        agent="",
        asked=asked,
        goal=goal,
        in_sight=in_sight,
        seen=seen,
        budget=max_tokens,
        afresh=bool(afresh),
    )
    if request_id is None or not made.text:
        return made.text

    # It may be a retry, with a `forget` since.
    again = _as_they_stand(parts, actor.labels, thread_id, lambda c: briefings.by_id(c, thread_id, [made.id]))
    return "".join(each.text for each in again)


def listed(
    parts: Parts, labels: Labels, thread_id: str, after: str | None, limit: int | None
) -> list[Briefing]:
    """`thread.briefings`: a page of them, without what has been forgotten or removed since."""
    after = None if after is None else checked_name(after, "after")
    return _as_they_stand(parts, labels, thread_id, lambda c: briefings.listed(c, thread_id, after, limit))


def _as_they_stand(
    parts: Parts, labels: Labels, thread_id: str, read: Callable[[Connection], Sequence[Briefing]]
) -> list[Briefing]:
    found = parts.database.directly(lambda c: _without_forgotten(c, labels, thread_id, read(c)))
    texts = _without_removed(parts, labels, [each.text for each in found])
    return [replace(each, text=text) for each, text in zip(found, texts, strict=True)]


def _without_forgotten(
    connection: Connection, labels: Labels, thread_id: str, stored: Sequence[Briefing]
) -> list[Briefing]:
    """Blank the lines of forgotten learnings. One topic can be forgotten alone, so texts are checked too."""
    ids = {each.id for briefing in stored for each in briefing.learnings}
    gone = {id[: keys.SHORT_ID] for id in ids - queries.existing(connection, lineage(labels), ids)}
    marks = {
        keys.fingerprint(line.text) for each in stored for line in map(parsed, each.text.split("\n")) if line
    }
    buried = queries.forgotten_since(connection, labels, thread_id, marks)

    def cleaned(briefing: Briefing) -> Briefing:
        since = {stone["mark"] for stone in buried if stone["at"] > briefing.at}
        kept = []
        for text in briefing.text.split("\n"):
            line = parsed(text)
            if line and line.id and (line.id in gone or keys.fingerprint(line.text) in since):
                is_notice = line.label[0] not in KINDS
                kept.append(text.partition(" (topic: ")[0] if is_notice else f"- [forgotten, #{line.id}]")
            else:
                kept.append(text)
        return replace(briefing, text="\n".join(kept))

    return list(map(cleaned, stored))


def _without_removed(parts: Parts, labels: Labels, texts: Sequence[str]) -> list[str]:
    """Blank the excerpts of messages that have since been deleted, redacted, hidden or opted out."""
    now = parts.conversations.finder.texts_of(labels, excerpt_refs(texts))

    def checked(found: re.Match[str]) -> str:
        text = " ".join(now.get(found[1], "").split())
        stands = text and all(piece.strip() in text for piece in _GAP.split(found["text"]))
        return found[0] if stands else f"- [removed, {found[1]}]"

    return [EXCERPT.sub(checked, text) for text in texts]
