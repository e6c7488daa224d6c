"""The SQL of the tables `briefings` and `shown`: what each turn was told, and what each thread has seen."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC
from hashlib import sha256
from typing import Any

from psycopg.types.json import Jsonb

from cuaderno.core.errors import NotFound
from cuaderno.core.labels import Labels, lineage, path
from cuaderno.core.text import storable
from cuaderno.database.pool import Connection
from cuaderno.learnings.queries import scope_key
from cuaderno.types import KINDS, Briefed, Briefing, Kind

_SELECT = """SELECT id, message_id, agent, at, afresh, text, learnings, left_out
             FROM cuaderno.briefings WHERE thread_id = %s"""


@dataclass(frozen=True)
class Outset:
    """What is known of a turn before anything is loaded or searched."""

    id: str | None
    """Of the briefing that the turn has already."""
    text: str
    kinds: list[Kind]
    """Those of which the scope or an ancestor has a live learning."""
    goal_briefed: bool
    """Whether a briefing for this goal is still in sight."""


def outset(
    connection: Connection,
    labels: Labels,
    thread_id: str | None,
    key: str,
    goal: str,
    in_sight: Sequence[str],
) -> Outset:
    """Read the start of a turn in one statement. `in_sight` has the texts that its model still sees."""
    [row] = connection.execute(
        """SELECT id, coalesce(text, '') AS text,
                  ARRAY(SELECT wanted FROM unnest(%(scopes)s::uuid[]) home, unnest(%(kinds)s::text[]) wanted,
                        LATERAL (SELECT FROM cuaderno.learnings WHERE (scope, kind) = (home, wanted) AND live
                                 ORDER BY position DESC LIMIT 1) latest) AS kinds,
                  cardinality(%(seen)s::bytea[]) > 0 AND EXISTS (
                      SELECT FROM cuaderno.briefings WHERE (thread_id, goal) = (%(thread)s, %(goal)s)
                         AND text <> '' AND sha256(convert_to(text, 'UTF8')) = ANY(%(seen)s)) AS goal_briefed
           FROM (SELECT) one LEFT JOIN cuaderno.briefings ON (thread_id, key) = (%(thread)s, %(key)s)""",
        {
            "scopes": [scope_key(each) for each in lineage(labels)],
            "kinds": list(KINDS),
            "thread": thread_id,
            "key": _digest(key),
            "goal": _digest(goal),
            "seen": [sha256(storable(text).encode()).digest() for text in in_sight if goal and text],
        },
    )
    return Outset(**row)


def save(
    connection: Connection, thread_id: str, key: str, goal: str, briefing: Briefing
) -> tuple[str, str] | None:
    """Store a briefing, and mark its learnings as shown.

    Returns the id and the text of the first briefing that was stored with this `key`; None without a thread.
    """
    row = connection.execute(
        """WITH saved AS (
               INSERT INTO cuaderno.briefings
                   (thread_id, id, key, goal, message_id, agent, afresh, text, learnings, left_out)
               SELECT id, %(id)s, %(key)s, %(goal)s, %(message_id)s, %(agent)s, %(afresh)s, %(text)s,
                      %(learnings)s, %(left_out)s
               FROM cuaderno.threads WHERE id = %(thread)s FOR KEY SHARE
               ON CONFLICT (thread_id, key) DO UPDATE SET key = excluded.key RETURNING thread_id, id, text),
           marked AS (
               INSERT INTO cuaderno.shown SELECT thread_id, unnest(%(shown)s::text[]) FROM saved
               WHERE id = %(id)s ON CONFLICT DO NOTHING)
           SELECT id, text FROM saved""",
        vars(briefing)
        | {
            "thread": thread_id,
            "key": _digest(key),
            "goal": _digest(goal),
            "learnings": Jsonb([vars(each) for each in briefing.learnings]),
            "left_out": Jsonb([vars(each) for each in briefing.left_out]),
            "shown": sorted({each.id for each in briefing.learnings if each.why != "withdrawn"}),
        },
    ).fetchone()
    return (row["id"], row["text"]) if row else None


def by_id(connection: Connection, thread_id: str, ids: Sequence[str]) -> list[Briefing]:
    return list(map(_briefing, connection.execute(f"{_SELECT} AND id = ANY(%s)", [thread_id, list(ids)])))


def in_context(connection: Connection, thread_id: str) -> list[str]:
    """What the thread's own agent was told since its context was last cleared."""
    found = connection.execute(
        """SELECT text FROM cuaderno.briefings
           WHERE thread_id = %(thread)s AND agent = '' AND text <> '' AND position >= (
               SELECT coalesce(max(position), 0) FROM cuaderno.briefings
               WHERE thread_id = %(thread)s AND afresh)
           ORDER BY position""",
        {"thread": thread_id},
    )
    return [row["text"] for row in found]


def said_since(connection: Connection, thread_id: str) -> set[str] | None:
    """The ids of the messages since the context was last cleared. None if it never was."""
    row = connection.execute(
        """SELECT ARRAY(SELECT message_id FROM cuaderno.transcript
                        WHERE thread_id = cleared.thread_id AND created_at >= cleared.at) AS ids
           FROM cuaderno.briefings cleared WHERE thread_id = %s AND afresh ORDER BY position DESC LIMIT 1""",
        [thread_id],
    ).fetchone()
    return set(row["ids"]) if row else None


def listed(connection: Connection, thread_id: str, after: str | None, limit: int | None) -> list[Briefing]:
    """A thread's briefings `after` an id, oldest first, with their texts as they were sent."""
    start = 0
    if after is not None:
        query = "SELECT position FROM cuaderno.briefings WHERE thread_id = %s AND id = %s"
        if not (row := connection.execute(query, [thread_id, after]).fetchone()):
            raise NotFound(f"This thread has no briefing {after!r}.")
        start = row["position"]
    found = connection.execute(
        f"{_SELECT} AND position > %s ORDER BY position LIMIT %s", [thread_id, start, limit]
    )
    return list(map(_briefing, found))


def mark_shown(connection: Connection, thread_id: str, ids: Iterable[str]) -> None:
    """Note that a thread's model was shown these learnings, so that a copy is no new evidence."""
    connection.execute(
        """INSERT INTO cuaderno.shown SELECT id, unnest(%s::text[])
           FROM (SELECT id FROM cuaderno.threads WHERE id = %s FOR KEY SHARE) thread
           ON CONFLICT DO NOTHING""",
        [sorted(set(ids)), thread_id],
    )


def shown(connection: Connection, thread_id: str) -> frozenset[str]:
    """The ids of the learnings that a thread's model was shown."""
    found = connection.execute("SELECT learning FROM cuaderno.shown WHERE thread_id = %s", [thread_id])
    return frozenset(row["learning"] for row in found)


def unmark_shown(connection: Connection, labels: Labels, ids: Collection[str]) -> set[str]:
    """Delete the marks of these learnings. Returns the names of the scope's own threads that had one."""
    cleared = connection.execute(
        """DELETE FROM cuaderno.shown USING cuaderno.threads
           WHERE id = thread_id AND starts_with(scope, %s) AND learning = ANY(%s) RETURNING scope, name""",
        [path(labels), list(ids)],
    )
    return {row["name"] for row in cleared if row["scope"] == path(labels)}


def _briefing(row: dict[str, Any]) -> Briefing:
    for name in ("learnings", "left_out"):
        row[name] = tuple(Briefed(**each) for each in row[name])
    row["at"] = row["at"].astimezone(UTC)
    return Briefing(**row)


def _digest(text: str) -> str:
    return sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:32]
