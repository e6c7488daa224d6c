"""recall."""

from collections.abc import Collection

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from cuaderno.agent import excerpts, lines, sizes
from cuaderno.agent.briefing import check_budget
from cuaderno.agent.parts import Parts
from cuaderno.agent.texts import MEMORY_TOOLS, Texts, tagged
from cuaderno.core.labels import Actor
from cuaderno.core.text import tokens
from cuaderno.database.derived import Derived, bring_up_to_date
from cuaderno.language import analyser
from cuaderno.learnings.recall import Wanted, When
from cuaderno.store import passages
from cuaderno.store.index import checked_query
from cuaderno.threads import passages as threads_passages
from cuaderno.threads import rows

# MERGED: agent.recall_calls
# The result of the `recall` tool, for a model that another framework drives.


def recall(
    parts: Parts, texts: Texts, actor: Actor, name: str, query: str, limit: int, budget: int, wanted: Wanted
) -> str:
    """Learnings get up to two thirds of the budget, and conversations a third."""
    check_budget(budget)
    preface = tokens(tagged("conversations", texts.conversations, "")) + 1
    said_room, around_room = budget // 3 - preface, min(budget * 2 // 3, budget - preface)
    if around := excerpts.around(parts, texts, actor.labels, checked_query(query), around_room):
        return around
    said, when = "", wanted.when
    if not (wanted.kind or wanted.topic) and said_room > 0:  # A message has neither.
        span = When(None, when.since, min(filter(None, [when.until, when.as_of]), default=None))
        said = excerpts.recalled(parts, texts, actor.labels, query, said_room, span)
    room = (budget * 2 // 3 if said else budget) - tokens(tagged("learnings", texts.learnings, ""))
    shown, text = lines.within(parts.learnings.recall(actor, query, limit=limit, wanted=wanted), room)
    if shown:
        parts.learnings.mark_shown(rows.opened(parts.database, actor, name), [each.id for each in shown])
    blocks = [text and tagged("learnings", texts.learnings, text), said]
    return "\n\n".join(filter(None, blocks)) or texts.nothing


# MERGED: agent.earlier
# Search the messages of a thread that its model no longer sees whole.


VERSION = 1
"""Raise it with any change to `_cut`, or to how `indexing` packs passages. Threads are then indexed again."""

_PASSAGE_CHARS, _OVERLAP_CHARS = 600, 120


def search_removed(parts: Parts, thread_id: str, query: str, in_sight: Collection[str]) -> list[str]:
    """Passages, best first."""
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
    """Its label and its passages."""
    if isinstance(message, ToolMessage) and message.name in MEMORY_TOOLS:
        return "", []
    calls = message.tool_calls if isinstance(message, AIMessage) else []
    said = [
        f"{call['name']}({sizes.as_json(call['args'])})" for call in calls if call["name"] not in MEMORY_TOOLS
    ]
    text = " ".join([str(message.text), *said]).strip()
    starts = range(0, max(len(text) - _OVERLAP_CHARS, bool(text)), _PASSAGE_CHARS - _OVERLAP_CHARS)
    return message.name or message.type, [text[start : start + _PASSAGE_CHARS] for start in starts]
