"""Learnings and their evidence in Postgres."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from itertools import takewhile
from typing import Any
from uuid import UUID

from cuaderno.core.labels import Labels, from_path, lineage, path
from cuaderno.database.pool import Connection
from cuaderno.learnings import keys
from cuaderno.learnings.learning import Evidence, Kind, Learning
from cuaderno.store.digests import digest

_EVIDENCE = """json_agg(json_build_array(e.text, e.at AT TIME ZONE 'UTC', e.topic, e.verdict, e.thread,
                                         e.thread_id, e.origin, e.role, e.also) ORDER BY e.position)"""
_SELECT = f"""
    SELECT id, kind, text, at, path, subject, topic, verdict, status, successor, reason,
           (SELECT {_EVIDENCE} FROM cuaderno.evidence e
            WHERE (e.scope, e.learning) = (l.scope, l.id)) AS evidence,
           CASE WHEN kind = 'source' THEN (
               SELECT {_EVIDENCE} FROM cuaderno.learnings other
               JOIN cuaderno.evidence e ON (e.scope, e.learning) = (other.scope, other.id)
               WHERE other.scope = ANY(%(scopes)s) AND other.about = l.about AND other.verdict <> l.verdict
           ) END AS against
    FROM ({{}}) l ORDER BY position"""
_WHERE = "SELECT * FROM cuaderno.learnings WHERE scope = ANY(%(scopes)s) AND {}"
# Given an equality and statistics from before a bulk write, the planner scans the scope in another index.
_WITH_IDS = """
    SELECT next.* FROM unnest(%(scopes)s::uuid[]) home, unnest({}) wanted, LATERAL (
        SELECT * FROM cuaderno.learnings WHERE (scope, id) >= (home, wanted) ORDER BY scope, id LIMIT 1) next
    WHERE (next.scope, next.id) = (home, wanted)"""
_BY_ID = _WITH_IDS.format("%(ids)s::text[]")


def scope_key(labels: Labels) -> UUID:
    return digest(path(labels))


def by_id(connection: Connection, scopes: Sequence[Labels], ids: Iterable[str]) -> list[Learning]:
    wanted = list(set(ids))
    return _load(connection, scopes, _BY_ID, ids=wanted) if wanted else []


def any_live(connection: Connection, scopes: Sequence[Labels], kinds: Iterable[Kind]) -> bool:
    found = connection.execute(
        """SELECT FROM unnest(%s::uuid[]) home, unnest(%s::text[]) wanted, LATERAL (
               SELECT FROM cuaderno.learnings WHERE (scope, kind) = (home, wanted) AND status <> 'replaced'
               ORDER BY position DESC LIMIT 1) latest
           LIMIT 1""",
        [list(map(scope_key, scopes)), list(kinds)],
    )
    return bool(found.rowcount)


def live(connection: Connection, scopes: Sequence[Labels], kind: Kind | None) -> list[Learning]:
    """Those that aren't replaced, oldest first."""
    condition = "status <> 'replaced' AND (kind = %(kind)s OR %(kind)s::text IS NULL)"
    return _load(connection, scopes, _WHERE.format(condition), kind=kind)


def doubtful(connection: Connection, labels: Labels, before: datetime) -> list[Learning]:
    """Those that are disputed, or that nothing has backed since `before`."""
    condition = "(status = 'disputed' OR status = 'current' AND kind <> 'episode' AND at < %(before)s)"
    return _load(connection, [labels], _WHERE.format(condition), before=before)


def related(
    connection: Connection, labels: Labels, learnings: Sequence[Learning], ids: Iterable[str] = ()
) -> list[Learning]:
    """What these may repeat or replace, those with `ids`, and all sides of any dispute among them."""
    matchable = [each for each in learnings if each.kind != "episode"]
    if not matchable:
        return by_id(connection, [labels], ids)
    found = f"""ARRAY(
        WITH mine AS NOT MATERIALIZED (SELECT * FROM cuaderno.learnings WHERE scope = %(scope)s),
        found AS (
            -- The subquery hides the marks' number. Shown a notebook's worth, the planner skips the index.
            SELECT id, status, successor FROM mine
            WHERE kind <> 'episode' AND marks && (SELECT %(marks)s::uuid[])
            UNION SELECT id, status, successor FROM mine
            WHERE about = ANY(%(subjects)s::uuid[]) AND status <> 'replaced'
            UNION SELECT id, status, successor FROM ({_BY_ID}) named),
        leaders AS (SELECT CASE status WHEN 'disputed' THEN successor ELSE id END AS id FROM found)
        SELECT id FROM found UNION SELECT id FROM leaders
        UNION SELECT id FROM mine WHERE status = 'disputed' AND successor = ANY(ARRAY(TABLE leaders)))"""
    return _load(
        connection,
        [labels],
        _WITH_IDS.format(found),
        scope=scope_key(labels),
        marks=[mark for each in matchable for mark in keys.marks(each)],
        subjects=[key for each in matchable if (key := keys.about(each))],
        ids=list(ids),
    )


def family(connection: Connection, labels: Labels, id: str) -> list[Learning]:
    """The learning and whatever is linked to it as a version or in a dispute, however far."""
    linked = """ARRAY(
        WITH RECURSIVE linked AS (
            SELECT id, successor FROM cuaderno.learnings WHERE scope = %(scope)s AND id = %(id)s
            UNION SELECT next.id, next.successor FROM linked JOIN cuaderno.learnings next
            ON next.scope = %(scope)s AND (next.id = linked.successor OR next.successor = linked.id))
        SELECT id FROM linked)"""
    return _load(connection, [labels], _WITH_IDS.format(linked), scope=scope_key(labels), id=id)


def batch_after(connection: Connection, place: list[str] | None) -> list[Learning]:
    """The next learnings of one scope, in a walk over all. A place is a scope's key and an id."""
    found = connection.execute(
        """SELECT path, id FROM cuaderno.learnings WHERE (scope, id) > (%s::uuid, %s)
           ORDER BY scope, id LIMIT 200""",
        place or [UUID(int=0), ""],
    ).fetchall()
    ids = [row["id"] for row in found if row["path"] == found[0]["path"]]
    by_name = {each.id: each for each in by_id(connection, [from_path(r["path"]) for r in found[:1]], ids)}
    return [by_name[id] for id in ids if id in by_name]


def last_position(connection: Connection, labels: Labels, kinds: Iterable[Kind]) -> int:
    [row] = connection.execute(
        """SELECT max((SELECT max(position) FROM cuaderno.learnings WHERE scope = %s AND kind = wanted))
           FROM unnest(%s::text[]) AS wanted""",
        [scope_key(labels), list(kinds)],
    )
    return int(row["max"] or 0)


def added_after(
    connection: Connection, labels: Labels, kinds: Iterable[Kind], position: int
) -> list[Learning]:
    condition = "kind = ANY(%(kinds)s::text[]) AND position > %(position)s AND status <> 'replaced'"
    return _load(connection, [labels], _WHERE.format(condition), kinds=list(kinds), position=position)


def save(connection: Connection, learnings: Sequence[Learning], before: Mapping[str, Learning]) -> None:
    """`before` has those that are stored already, as they are stored."""
    # Replaced ones go first, to make room in the unique index.
    ordered = sorted(learnings, key=lambda each: each.status != "replaced")
    connection.cursor().executemany(
        """INSERT INTO cuaderno.learnings (scope, id, path, kind, subject, topic, verdict, text, at,
                                           status, successor, reason, wording, about, marks)
           VALUES (%(scope)s, %(id)s, %(path)s, %(kind)s, %(subject)s, %(topic)s, %(verdict)s, %(text)s,
                   %(at)s, %(status)s, %(successor)s, %(reason)s, %(wording)s, %(about)s, %(marks)s::uuid[])
           ON CONFLICT (scope, id) DO UPDATE SET
               (subject, topic, text, at, status, successor, reason, wording, about, marks) = (
                   excluded.subject, excluded.topic, excluded.text, excluded.at, excluded.status,
                   excluded.successor, excluded.reason, excluded.wording, excluded.about, excluded.marks)""",
        map(_columns, ordered),
    )
    pieces = []
    for learning in ordered:
        scope, stored = (
            scope_key(learning.scope),
            before[learning.id].evidence if learning.id in before else (),
        )
        pairs = zip(stored, learning.evidence, strict=False)
        same = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
        if same < len(stored):
            connection.execute(
                "DELETE FROM cuaderno.evidence WHERE scope = %s AND learning = %s AND position >= %s",
                [scope, learning.id, same],
            )
        pieces += [
            vars(each) | {"scope": scope, "learning": learning.id, "position": place, "also": list(each.also)}
            for place, each in enumerate(learning.evidence[same:], same)
        ]
    connection.cursor().executemany(
        """INSERT INTO cuaderno.evidence
               (scope, learning, position, text, at, topic, verdict, thread, thread_id, origin, role, also)
           VALUES (%(scope)s, %(learning)s, %(position)s, %(text)s, %(at)s, %(topic)s, %(verdict)s,
                   %(thread)s, %(thread_id)s, %(origin)s, %(role)s, %(also)s::text[])""",
        pieces,
    )


def delete(connection: Connection, labels: Labels, ids: Sequence[str]) -> None:
    query = "DELETE FROM cuaderno.learnings WHERE scope = %s AND id = ANY(%s)"
    connection.execute(query, [scope_key(labels), list(ids)])


def unlink_thread(connection: Connection, thread_id: str) -> None:
    connection.execute("UPDATE cuaderno.evidence SET thread_id = NULL WHERE thread_id = %s", [thread_id])


def _columns(learning: Learning) -> dict[str, object]:
    return vars(learning) | {
        "scope": scope_key(learning.scope),
        "path": path(learning.scope),
        "wording": keys.wording(learning),
        "about": keys.about(learning),
        "marks": [] if learning.kind == "episode" else list(keys.marks(learning)),
    }


def _load(
    connection: Connection, scopes: Sequence[Labels], source: str, **parameters: object
) -> list[Learning]:
    rows = connection.execute(_SELECT.format(source), {"scopes": list(map(scope_key, scopes)), **parameters})
    learnings = []
    for row in rows:
        row["scope"], row["at"] = from_path(row.pop("path")), row["at"].astimezone(UTC)
        row["evidence"], row["against"] = _evidence(row["evidence"]), _evidence(row["against"])
        learnings.append(Learning(**row))
    return learnings


def _evidence(rows: list[list[Any]] | None) -> tuple[Evidence, ...]:
    return tuple(
        Evidence(
            text, datetime.fromisoformat(f"{at}Z"), topic, verdict, thread, id, origin, role, tuple(also)
        )
        for text, at, topic, verdict, thread, id, origin, role, also in rows or ()
    )


def preferences(connection: Connection, labels: Labels) -> list[Learning]:
    """With the ancestors', unless a nearer scope has one on the same subject. Disputed ones come last."""
    found = live(connection, lineage(labels), "preference")
    found.sort(key=lambda each: (each.status == "current", len(each.scope), each.at), reverse=True)
    nearest: dict[object, int] = {}
    return [
        each
        for each in found
        if nearest.setdefault(keys.about(each) or keys.wording(each), len(each.scope)) == len(each.scope)
    ]
