"""The result of the `recall` tool, for a model that another framework drives."""

from cuaderno.agent import excerpts, lines
from cuaderno.agent.briefing_calls import check_budget
from cuaderno.agent.parts import Parts
from cuaderno.agent.texts import Texts, tagged
from cuaderno.core.labels import Actor
from cuaderno.core.text import tokens
from cuaderno.learnings.recall import Wanted, When
from cuaderno.store.index import checked_query
from cuaderno.threads import rows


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
