"""What a model's `recall` tool returns: learnings, earlier conversations, and removed messages."""

from collections.abc import Collection, Iterable, Sequence

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from cuaderno.agent import sizes
from cuaderno.agent.briefing import check_budget
from cuaderno.agent.lines import excerpt_line, within
from cuaderno.agent.parts import Parts
from cuaderno.agent.texts import MEMORY_TOOLS, Texts, tagged
from cuaderno.conversations.search import VisibleMessages
from cuaderno.core.errors import NotFound
from cuaderno.core.labels import Actor, Labels
from cuaderno.core.text import clip_text, tokens
from cuaderno.database.migrations import Derived, bring_up_to_date
from cuaderno.language import analyser
from cuaderno.learnings.recall import Wanted, When
from cuaderno.store import passages
from cuaderno.store.index import checked_query
from cuaderno.threads import passages as threads_passages
from cuaderno.threads import rows
from cuaderno.types import REF, Hit

VERSION = 1
"""Raise it with any change to `_cut`, or to how threads/passages.py packs them. Threads are indexed again."""

_PASSAGES, _PASSAGE_CHARS, _OVERLAP_CHARS = 4, 600, 120
_EXCERPTS, _EACH_WAY = 8, 3


def for_agent(
    parts: Parts,
    texts: Texts,
    labels: Labels | None,
    thread_id: str | None,
    query: str,
    budget: int,
    in_sight: Collection[str],
) -> str:
    """The result of the agent's own tool. `in_sight` has the ids of the messages that it still sees whole."""
    found = []
    if labels:
        if around := _around(parts, texts, labels, query, budget):
            return around
        learnings, text = within(parts.learnings.recall(Actor(labels, "agent"), query), budget)
        if thread_id:
            parts.learnings.mark_shown(thread_id, [each.id for each in learnings])
        found.append(text and tagged("learnings", texts.learnings, text))
        found.append(_said(parts, texts, labels, query, budget // 2, When(), thread_id))
    if thread_id and (best := search_removed(parts, thread_id, checked_query(query), in_sight)[:_PASSAGES]):
        found.append(tagged("earlier-messages", texts.earlier, clip_text("\n\n".join(best), budget)))
    return "\n\n".join(filter(None, found)) or texts.nothing


def for_caller(
    parts: Parts, texts: Texts, actor: Actor, name: str, query: str, limit: int, budget: int, wanted: Wanted
) -> str:
    """The result of `thread.recall`. Learnings get up to two thirds of the budget, and excerpts a third."""
    check_budget(budget)
    preface = tokens(tagged("conversations", texts.conversations, "")) + 1
    said_room, around_room = budget // 3 - preface, min(budget * 2 // 3, budget - preface)
    if around := _around(parts, texts, actor.labels, checked_query(query), around_room):
        return around
    said, when = "", wanted.when
    if not (wanted.kind or wanted.topic) and said_room > 0:  # A message has neither.
        span = When(None, when.since, min(filter(None, [when.until, when.as_of]), default=None))
        said = _said(parts, texts, actor.labels, query, said_room, span)
    room = (budget * 2 // 3 if said else budget) - tokens(tagged("learnings", texts.learnings, ""))
    shown, text = within(parts.learnings.recall(actor, query, limit=limit, wanted=wanted), room)
    if shown:
        parts.learnings.mark_shown(rows.opened(parts.database, actor, name), [each.id for each in shown])
    blocks = [text and tagged("learnings", texts.learnings, text), said]
    return "\n\n".join(filter(None, blocks)) or texts.nothing


def _said(
    parts: Parts, texts: Texts, labels: Labels, query: str, budget: int, when: When, own: str | None = None
) -> str:
    """Excerpts of the best messages for a query, from all threads but `own`."""
    visible = VisibleMessages(own) if own else None
    return _block(
        texts, _fitting(parts.conversations.finder.search(labels, query, _EXCERPTS, when, visible), budget)
    )


def _around(parts: Parts, texts: Texts, labels: Labels, query: str, budget: int) -> str | None:
    """The messages around the ref that the query starts with, if any. Its other words choose the excerpts."""
    if not (ref := REF.match(query := query.strip())):
        return None
    try:
        found = parts.conversations.finder.around(labels, ref[0], _EACH_WAY, budget // 2, query[ref.end() :])
    except NotFound:
        return texts.nothing
    middle = [each.ref for each in found].index(ref[0])
    kept = _fitting(sorted(found, key=lambda each: abs(found.index(each) - middle - 0.1)), budget)
    return _block(texts, [each for each in found if each in kept]) or texts.nothing


def _fitting(hits: Iterable[Hit], budget: int) -> list[Hit]:
    kept = []
    for hit in hits:
        if (cost := tokens(excerpt_line(hit)) + 1) <= budget:
            budget -= cost
            kept.append(hit)
    return kept


def _block(texts: Texts, hits: Sequence[Hit]) -> str:
    return tagged("conversations", texts.conversations, "\n".join(map(excerpt_line, hits))) if hits else ""


def search_removed(parts: Parts, thread_id: str, query: str, in_sight: Collection[str]) -> list[str]:
    """Passages of the thread's messages other than those `in_sight`, best first."""
    if not query.strip():
        return []
    bring_up_to_date(
        parts.database, Derived("passages", analyser.VERSION + VERSION, threads_passages.drop_some)
    )
    serde = parts.serde.to_show()
    index = threads_passages.PassageIndex(parts.database, thread_id, lambda body: _cut(serde.unpack(body)))
    messages = index.filled(in_sight)
    if not messages["count"].any():
        return []
    asked, search = analyser.of_query(query), threads_passages.PassageSearch(index, messages)
    return passages.rank(query, asked, search.corpus(asked), search.read, parts.embedder)


def _cut(message: BaseMessage) -> tuple[str, list[str]]:
    """A message's label and its passages."""
    if isinstance(message, ToolMessage) and message.name in MEMORY_TOOLS:
        return "", []
    calls = message.tool_calls if isinstance(message, AIMessage) else []
    said = [
        f"{call['name']}({sizes.as_json(call['args'])})" for call in calls if call["name"] not in MEMORY_TOOLS
    ]
    text = " ".join([str(message.text), *said]).strip()
    starts = range(0, max(len(text) - _OVERLAP_CHARS, bool(text)), _PASSAGE_CHARS - _OVERLAP_CHARS)
    return message.name or message.type, [text[start : start + _PASSAGE_CHARS] for start in starts]
