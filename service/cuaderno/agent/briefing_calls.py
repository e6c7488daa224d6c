"""Briefings as callers get them: a new one for another framework's model, and those that a thread has had."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from secrets import token_hex

from cuaderno.agent import excerpts
from cuaderno.agent.briefing import Briefer
from cuaderno.agent.lines import parsed
from cuaderno.agent.parts import Parts
from cuaderno.agent.texts import texts_for
from cuaderno.core.errors import InvalidInput
from cuaderno.core.labels import Actor, Labels, lineage
from cuaderno.database.pool import Connection
from cuaderno.learnings import briefings, keys, queries
from cuaderno.notebook import channel
from cuaderno.store.index import checked_query
from cuaderno.threads import inbox, rows
from cuaderno.threads.address import checked_name
from cuaderno.types import KINDS, Briefing

LEAST_TOKENS, MOST_TOKENS = 100, 100_000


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
    briefer, asked = Briefer(parts, texts_for(language)), checked_query(text)
    check_budget(max_tokens)
    key = token_hex(16) if request_id is None else checked_name(request_id, "A request's id")
    message_id = None if message_id is None else checked_name(message_id, "A message's id")
    thread_id = rows.opened(parts.database, actor, name)

    def read(connection: Connection) -> tuple[str, list[str], set[str] | None]:
        goal = channel.parse(inbox.notes(connection, parts.serde, thread_id).text).goal or ""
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
    after = None if after is None else checked_name(after, "after")
    return _as_they_stand(parts, labels, thread_id, lambda c: briefings.listed(c, thread_id, after, limit))


def _as_they_stand(
    parts: Parts, labels: Labels, thread_id: str, read: Callable[[Connection], Sequence[Briefing]]
) -> list[Briefing]:
    found = parts.database.directly(lambda c: _without_forgotten(c, labels, thread_id, read(c)))
    texts = excerpts.as_they_stand(parts, labels, [each.text for each in found])
    return [replace(each, text=text) for each, text in zip(found, texts, strict=True)]


def _without_forgotten(
    connection: Connection, labels: Labels, thread_id: str, stored: Sequence[Briefing]
) -> list[Briefing]:
    """A line goes if its learning has. One of its topics can be forgotten alone, so texts count too."""
    ids = {each.id for briefing in stored for each in briefing.learnings}
    gone = {id[: keys.SHORT_ID] for id in ids - queries.existing(connection, lineage(labels), ids)}
    marks = {
        keys.fingerprint(line.text) for each in stored for line in map(parsed, each.text.split("\n")) if line
    }
    buried = queries.buried(connection, labels, thread_id, marks)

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
