"""The SQL of the tables `learnings`, `evidence`, `forgotten` and `remembered`.

A scope sees its own learnings and its ancestors'. To end an ancestor's learning for itself, it stores an
ended row with the same id, which *hides* the ancestor's.
"""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from itertools import islice, takewhile
from typing import Any, get_args
from uuid import UUID

from psycopg import sql

from cuaderno.core.errors import InvalidInput
from cuaderno.core.labels import Labels, Role, from_path, lineage, path
from cuaderno.core.text import normalised
from cuaderno.database.pool import Connection, wait_longer
from cuaderno.language.analyser import having_all
from cuaderno.learnings import keys, reasons
from cuaderno.learnings.records import RememberCall
from cuaderno.store.digests import digest, number
from cuaderno.types import KINDS, Count, Dispute, Evidence, Kind, Learning, Period, Standing, Status


@dataclass(frozen=True)
class Detail:
    """How much is loaded with a learning. None means all."""

    pieces: int | None
    """Of its latest evidence."""
    topics: int | None
    """Of a source's latest standings."""


WHOLE, LATEST, ALL_TOPICS, BARE = Detail(None, None), Detail(5, 16), Detail(5, None), Detail(0, None)
"""`LATEST` is for results and lists, and `ALL_TOPICS` for briefings. `BARE` leaves out the periods too."""

LIKELY_PAIR = 0.45
"""How close two learnings must be for a person to be asked which holds."""

_PIECE = "(e.text, e.at, e.topic, e.verdict, e.thread, e.thread_id, e.origin, e.role, e.also, e.said, e.file)"
_OWN = "cuaderno.evidence e WHERE (e.scope, e.learning) = (l.scope, l.id)"
_EVIDENCE = f"ARRAY(SELECT {_PIECE} FROM {_OWN} ORDER BY position DESC LIMIT %(pieces)s) AS evidence"
_OPPOSED = """cuaderno.learnings other
    JOIN cuaderno.evidence e ON (e.scope, e.learning) = (other.scope, other.id)
    WHERE other.scope = ANY(%(scopes)s) AND other.about = l.about AND other.verdict <> l.verdict"""
_WHERE = "SELECT * FROM cuaderno.learnings l WHERE scope = ANY(%(scopes)s) AND {}"
# Given an equality and statistics from before a bulk write, the planner scans the scope in another index.
_WITH_IDS = """
    SELECT next.* FROM unnest(%(scopes)s::uuid[]) home, unnest({}) wanted, LATERAL (
        SELECT * FROM cuaderno.learnings WHERE (scope, id) >= (home, wanted) ORDER BY scope, id LIMIT 1) next
    WHERE (next.scope, next.id) = (home, wanted)"""
_BY_ID = _WITH_IDS.format("%(ids)s::text[]")
_FAMILY = _WITH_IDS.format("""ARRAY(
    WITH RECURSIVE linked AS (
        SELECT id, successor FROM cuaderno.learnings WHERE scope = ANY(%(scopes)s) AND id = %(id)s
        UNION SELECT next.id, next.successor FROM linked JOIN cuaderno.learnings next
        ON next.scope = ANY(%(scopes)s) AND (next.id = linked.successor OR next.successor = linked.id))
    SELECT DISTINCT id FROM linked)""")
_NOT_HIDDEN = """NOT EXISTS (SELECT FROM cuaderno.learnings
                             WHERE scope = ANY(%(scopes)s) AND id = l.id AND path > l.path OFFSET 0)"""
_HEIRS = f"""linked AS (
    SELECT id, successor FROM found
    UNION SELECT heir.id, heir.successor
    FROM linked, LATERAL ({_WITH_IDS.format("ARRAY[linked.successor]")}) heir
    WHERE linked.successor IS NOT NULL)"""
"""Follows a table `found` from successor to successor."""
_EDITABLE = "subject topic text at status successor reason evidence_count stated_at said".split()  # noqa: SIM905
_CHANGING = (*_EDITABLE, "wording", "about", "marks", "periods", "near")


# Scopes and their locks


@lru_cache(1_000)
def scope_key(labels: Labels) -> UUID:
    """What stands for a scope in the tables' indexes, since its path may be long."""
    return digest(path(labels))


def lock_scope(connection: Connection, labels: Labels) -> None:
    """Be the only writer of the scope's learnings in this transaction. Scopes under it go on."""
    _lock(connection, lineage(labels), f"learnings {path(labels)}")


def lock_tree(connection: Connection, labels: Labels) -> None:
    """Be the only writer of learnings in the scope and in all under it, in this transaction."""
    _lock(connection, lineage(labels)[1:], f"tree {path(labels)}")
    wait_longer(connection)


def _lock(connection: Connection, shared: list[Labels], alone: str) -> None:
    """Take one lock `alone`, and share those of the trees above. Going from the root, none deadlock."""
    calls = [*["pg_advisory_xact_lock_shared(%s)"] * len(shared), "pg_advisory_xact_lock(%s)"]
    names = [*(f"tree {path(labels)}" for labels in reversed(shared)), alone]
    connection.execute(f"SELECT {', '.join(calls)}", list(map(number, names)))


# Loading learnings


def by_id(
    connection: Connection, scopes: Sequence[Labels], ids: Iterable[str], detail: Detail = WHOLE
) -> list[Learning]:
    """The learnings with these ids in any of the scopes, oldest first."""
    wanted = list(set(ids))
    return _load(connection, scopes, _BY_ID, detail, ids=wanted) if wanted else []


def _in_order(
    connection: Connection, scopes: Sequence[Labels], ids: Sequence[str], detail: Detail
) -> list[Learning]:
    found = {each.id: each for each in by_id(connection, scopes, ids, detail)}
    return [found[id] for id in ids if id in found]


def preferences(connection: Connection, labels: Labels) -> list[Learning]:
    """The preferences `in_force` in a scope."""
    condition = f"live AND kind = 'preference' AND {_NOT_HIDDEN}"
    return in_force(_load(connection, lineage(labels), _WHERE.format(condition), LATEST))


def in_force(learnings: Iterable[Learning]) -> list[Learning]:
    """The live preferences among these that no nearer scope overrides on the same subject.

    The current come before the disputed, then the nearer scope's first, then the newer.
    """
    found = [each for each in learnings if each.kind == "preference" and each.live]
    found.sort(key=lambda e: (e.status == "current", len(e.scope), e.stated_at or e.at), reverse=True)
    nearest: dict[object, int] = {}
    return [
        each
        for each in found
        if nearest.setdefault(keys.about(each) or keys.wording(each), len(each.scope)) == len(each.scope)
    ]


def newest(connection: Connection, labels: Labels, limit: int) -> list[Learning]:
    """The latest current facts, decisions and sources of the scope and its ancestors."""
    condition = f"""status = 'current' AND kind NOT IN ('episode', 'preference') AND {_NOT_HIDDEN}
                    ORDER BY at DESC LIMIT %(limit)s"""
    found = _load(connection, lineage(labels), _WHERE.format(condition), LATEST, limit=limit)
    return sorted(found, key=lambda each: each.at, reverse=True)


def to_follow(
    connection: Connection, labels: Labels, starts: Collection[str], thread_id: str | None = None
) -> list[Learning]:
    """What tells a briefing whether the learnings that a model was shown still hold, without evidence.

    That is the learnings whose ids have these `starts`, their successors, the others on their subjects, and
    every preference. With a `thread_id`, all that the thread was shown count as named.
    """
    found = f"""ARRAY(
        WITH RECURSIVE found AS (
            SELECT id, successor, about FROM unnest(%(scopes)s::uuid[]) home, (
                SELECT unnest(%(starts)s::text[])
                UNION SELECT learning FROM cuaderno.shown WHERE thread_id = %(thread)s) starts (start),
            LATERAL (
                SELECT scope, id, successor, about FROM cuaderno.learnings WHERE (scope, id) >= (home, start)
                ORDER BY scope, id LIMIT 3) next
            WHERE scope = home AND starts_with(id, start)),
        {_HEIRS}
        SELECT id FROM linked
        UNION SELECT id FROM cuaderno.learnings
        WHERE scope = ANY(%(scopes)s) AND about = ANY(ARRAY(SELECT about FROM found)) AND live
        UNION SELECT id FROM cuaderno.learnings
        WHERE scope = ANY(%(scopes)s) AND kind = 'preference' AND live)"""
    source = _WITH_IDS.format(found)
    return _load(connection, lineage(labels), source, BARE, starts=list(starts), thread=thread_id)


def related(
    connection: Connection, labels: Labels, learnings: Sequence[Learning], ids: Iterable[str] = ()
) -> list[Learning]:
    """All that it takes to reconcile new `learnings`, or to change those with `ids`.

    That is what the new ones may repeat or replace, the learnings with `ids` and their pairs, the successors
    of them all, and what those dispute.
    """
    matchable, ids = [each for each in learnings if each.kind != "episode"], list(ids)
    if not matchable and not ids:
        return []
    found = f"""ARRAY(
        WITH RECURSIVE mine AS NOT MATERIALIZED (SELECT * FROM cuaderno.learnings WHERE scope = %(scope)s),
        named AS (SELECT id, successor, near FROM ({_BY_ID}) l),
        found AS (
            -- The subquery and IS TRUE keep the planner on the index of marks, and off the whole scope.
            SELECT id, successor FROM cuaderno.learnings
            WHERE kind <> 'episode' AND marks && (SELECT %(marks)s::uuid[])
              AND (scope = ANY(%(scopes)s)) IS TRUE
            UNION SELECT id, successor FROM mine WHERE about = ANY(%(subjects)s::uuid[])
                AND (live OR (periods -> -1 ->> 'until')::timestamptz > %(oldest)s)
            UNION SELECT id, successor FROM named),
        {_HEIRS}
        SELECT id FROM linked
        UNION SELECT jsonb_object_keys(near) FROM named
        UNION SELECT id FROM mine
        WHERE status = 'disputed' AND successor = ANY(ARRAY(SELECT id FROM linked)))"""
    return _load(
        connection,
        lineage(labels),
        _WITH_IDS.format(found),
        WHOLE,
        scope=scope_key(labels),
        marks=uuid_array(mark for each in matchable for mark in keys.fingerprints(each)),
        subjects=uuid_array(key for each in matchable if (key := keys.about(each))),
        oldest=min((each.at for each in matchable), default=None),
        ids=ids,
    )


def family(connection: Connection, labels: Labels, id: str) -> list[Learning]:
    """A learning and all that is linked to it as a version or in a dispute, however far."""
    return _load(connection, lineage(labels), _FAMILY, WHOLE, id=id)


def history(connection: Connection, labels: Labels, id: str, page: slice) -> list[Learning]:
    """A page of a learning's `family`, oldest first."""
    found = connection.execute(
        f"""SELECT id FROM (SELECT DISTINCT ON (id) * FROM ({_FAMILY}) l ORDER BY id, path DESC) nearest
            ORDER BY coalesce((periods -> -1 ->> 'since')::timestamptz, at), live, position LIMIT %(end)s""",
        {"scopes": _keys(lineage(labels)), "id": id, "end": page.stop},
    )
    return _in_order(connection, lineage(labels), [row["id"] for row in found][page], WHOLE)


def ended(connection: Connection, labels: Labels, thread_ids: Collection[str]) -> list[Learning]:
    """The replaced and withdrawn learnings that these threads taught, and each scope's latest others."""
    found = connection.execute(
        """SELECT learning AS id FROM cuaderno.evidence e WHERE thread_id = ANY(%(threads)s) AND NOT (
               SELECT live FROM cuaderno.learnings WHERE (scope, id) = (e.scope, e.learning))
           UNION SELECT id FROM unnest(%(scopes)s::uuid[]) home, LATERAL (
               SELECT id FROM cuaderno.learnings WHERE scope = home AND NOT live
               ORDER BY position DESC LIMIT 50) latest""",
        {"threads": list(thread_ids), "scopes": _keys(lineage(labels))},
    )
    return [
        each for each in by_id(connection, lineage(labels), [r["id"] for r in found], LATEST) if not each.live
    ]


def added_after(
    connection: Connection, labels: Labels, kinds: Iterable[Kind], position: int
) -> list[Learning]:
    """The scope's live learnings of these kinds that are newer than a `last_position`."""
    condition = _WHERE.format("kind = ANY(%(kinds)s::text[]) AND position > %(position)s AND live")
    return _load(connection, [labels], condition, LATEST, kinds=list(kinds), position=position)


def batch_after(connection: Connection, place: list[str] | None) -> list[Learning]:
    """The next learnings in a walk over all, with their scope locked. `place` is a scope's key and an id."""
    found = connection.execute(
        """SELECT path, id FROM cuaderno.learnings WHERE (scope, id) > (%s::uuid, %s)
           ORDER BY scope, id LIMIT 200""",
        place or [str(UUID(int=0)), ""],
    ).fetchall()
    if not found:
        return []
    labels, ids = from_path(found[0]["path"]), [row["id"] for row in found if row["path"] == found[0]["path"]]
    lock_scope(connection, labels)
    learnings = sorted(by_id(connection, [labels], ids), key=lambda each: ids.index(each.id))
    return learnings or batch_after(connection, place)


def _load(
    connection: Connection, scopes: Sequence[Labels], source: str, detail: Detail, **parameters: object
) -> list[Learning]:
    """The rows that the query `source` selects, oldest first. Of two with one id, the nearer scope's."""
    given, homes = {"scopes": _keys(scopes), **vars(detail)}, {path(each): each for each in scopes}
    query = f"""
        SELECT id, kind, text, at, path, subject, topic, verdict, status, successor, reason, near,
               evidence_count, stated_at, said {"" if detail == BARE else f", periods, {_EVIDENCE}"}
        FROM ({source}) l ORDER BY position"""
    rows: dict[str, dict[str, Any]] = {}
    for row in connection.execute(query, given | parameters, binary=True).fetchall():
        if row["id"] not in rows or row["path"] > rows[row["id"]]["path"]:
            rows[row["id"]] = row
    # Asked apart, because Postgres takes longer to plan this than to run all the rest.
    if sources := [id for id, row in rows.items() if row["kind"] == "source"]:
        for extra in connection.execute(_OF_SOURCES, given | {"ids": sources}, binary=True):
            if (row := rows[extra["id"]])["path"] == extra["path"]:
                row["against"] = _evidence(extra["against"])
                row["standings"] = _standings(row["verdict"], extra["topics"], extra["opposed"])
    for row in rows.values():
        row["scope"] = homes[row.pop("path")]
        if "periods" in row:
            row["evidence"] = _evidence(reversed(row["evidence"]))
            row["periods"] = tuple(map(_period, row["periods"]))
    return [Learning(**row) for row in rows.values()]


_OF_SOURCES = f"""
    SELECT id, path,
           ARRAY(SELECT {_PIECE} FROM (SELECT e.* FROM {_OPPOSED} ORDER BY e.at DESC LIMIT %(pieces)s) e
                 ORDER BY position) AS against,
           ARRAY(SELECT (topic, text, count, first, last) FROM (
                     SELECT topic, (array_agg(text ORDER BY at DESC, position DESC))[1] AS text, count(*),
                            min(at) AS first, max(at) AS last, min(position) AS position
                     FROM {_OWN} GROUP BY topic ORDER BY last DESC LIMIT %(topics)s) t
                 ORDER BY position) AS topics,
           ARRAY(SELECT (e.topic, count(*)) FROM {_OPPOSED} GROUP BY e.topic) AS opposed
    FROM ({_BY_ID}) l"""


def _evidence(rows: Iterable[tuple[Any, ...]]) -> tuple[Evidence, ...]:
    return tuple(
        Evidence(text, at, topic, verdict, thread, thread_id, origin, role, tuple(also), said, file)
        for text, at, topic, verdict, thread, thread_id, origin, role, also, said, file in rows
    )


def _period(stored: dict[str, Any]) -> Period:
    for end in ("since", "until"):
        stored[end] = stored[end] and datetime.fromisoformat(stored[end]).astimezone(UTC)
    return Period(**stored)


def _standings(
    verdict: Any, topics: list[tuple[Any, ...]], opposed: list[tuple[str | None, int]]
) -> tuple[Standing, ...]:
    """A source's standing on each topic. Postgres has counted each spelling of a topic by itself."""
    found: dict[str, Standing] = {}
    for topic, text, tasks, first, last in topics:
        new = Standing(topic, verdict, text, tasks, first, last, 0)
        if old := found.get(key := normalised(topic or "")):
            latest = max(new, old, key=lambda each: each.last)
            new = replace(latest, tasks=old.tasks + tasks, first=min(old.first, first))
        found[key] = new
    for topic, tasks in opposed:
        if old := found.get(key := normalised(topic or "")):
            found[key] = replace(old, opposed=old.opposed + tasks)
    return tuple(found.values())


# Questions that need no whole learning


def existing(connection: Connection, scopes: Sequence[Labels], ids: Collection[str]) -> set[str]:
    """Those of the ids that one of the scopes has, live or not."""
    found = connection.execute(f"SELECT id FROM ({_BY_ID}) l", {"scopes": _keys(scopes), "ids": list(ids)})
    return {row["id"] for row in found}


def still_live(connection: Connection, labels: Labels, ids: Collection[str]) -> set[str]:
    """Those of the ids whose learnings are live, and not hidden, in the scope."""
    query = f"SELECT id FROM ({_BY_ID}) l GROUP BY id HAVING bool_and(live)"
    return {row["id"] for row in connection.execute(query, {"scopes": _keys(lineage(labels)), "ids": [*ids]})}


def starting_with(connection: Connection, labels: Labels, starts: Iterable[str]) -> dict[str, list[str]]:
    """For each start of an id, a few ids of the scope and its ancestors that begin with it."""
    found: dict[str, list[str]] = {start: [] for start in starts}
    # In any collation, the ids that share a start lie together.
    query = """SELECT DISTINCT start, id FROM unnest(%s::uuid[]) home, unnest(%s::text[]) start, LATERAL (
                   SELECT scope, id FROM cuaderno.learnings WHERE (scope, id) >= (home, start)
                   ORDER BY scope, id LIMIT 5) next
               WHERE scope = home AND starts_with(id, start) ORDER BY id"""
    for row in connection.execute(query, [_keys(lineage(labels)), list(found)]) if found else ():
        found[row["start"]].append(row["id"])
    return found


def any_of(connection: Connection, scopes: Sequence[Labels], kinds: Iterable[Kind], *, live: bool) -> bool:
    """Whether the scopes have a learning of one of these kinds; with `live`, a live one."""
    found = connection.execute(
        """SELECT FROM unnest(%s::uuid[]) home, unnest(%s::text[]) wanted, LATERAL (
               SELECT FROM cuaderno.learnings WHERE (scope, kind) = (home, wanted) AND (live OR NOT %s)
               ORDER BY position DESC LIMIT 1) latest
           LIMIT 1""",
        [_keys(scopes), list(kinds), live],
    )
    return bool(found.rowcount)


def last_position(connection: Connection, labels: Labels, kinds: Iterable[Kind]) -> int:
    """The number of the scope's newest learning of these kinds, or 0."""
    [row] = connection.execute(
        """SELECT max((SELECT max(position) FROM cuaderno.learnings WHERE scope = %s AND kind = wanted))
           FROM unnest(%s::text[]) AS wanted""",
        [scope_key(labels), list(kinds)],
    )
    return int(row["max"] or 0)


def with_same_wording(
    connection: Connection, labels: Labels, learnings: Iterable[Learning]
) -> dict[UUID, str]:
    """By wording, the ids of the scope's live learnings that say the same as one of these."""
    found = connection.execute(
        "SELECT wording, id FROM cuaderno.learnings WHERE scope = %s AND wording = ANY(%s::uuid[]) AND live",
        [scope_key(labels), uuid_array(wording for each in learnings if (wording := keys.wording(each)))],
    )
    return {row["wording"]: row["id"] for row in found}


def scopes_in_use(connection: Connection, limit: int) -> list[Labels]:
    """The first few scopes that have learnings or threads."""
    query = """SELECT path FROM cuaderno.learnings
               UNION SELECT scope FROM cuaderno.threads WHERE scope IS NOT NULL ORDER BY 1 LIMIT %s"""
    return [from_path(row["path"]) for row in connection.execute(query, [limit])]


def ended_of(connection: Connection, labels: Labels, thread_id: str, limit: int = 50) -> list[str]:
    """The ids of the latest learnings that the thread backed, and that have been replaced or withdrawn."""
    found = connection.execute(
        """SELECT learning FROM cuaderno.evidence e WHERE thread_id = %s AND (scope = %s) IS TRUE
             AND NOT (SELECT live FROM cuaderno.learnings l WHERE (l.scope, l.id) = (e.scope, e.learning))
           ORDER BY at DESC LIMIT %s""",
        [thread_id, scope_key(labels), limit],
    )
    return [row["learning"] for row in found]


def taught_by(connection: Connection, labels: Labels, file: str) -> list[str]:
    """The ids of the learnings that the file has evidence for, ended ones too."""
    query = "SELECT DISTINCT learning FROM cuaderno.evidence WHERE (scope, file) = (%s, %s)"
    return [row["learning"] for row in connection.execute(query, [scope_key(labels), file])]


def file_so_far(connection: Connection, labels: Labels, file: str) -> tuple[set[Role], datetime | None]:
    """The roles in which a file backs live learnings, and when it last backed or ended one."""
    [row] = connection.execute(
        """SELECT array_agg(DISTINCT e.role) FILTER (WHERE l.live) AS roles,
                  max(greatest(e.at, (l.periods -> -1 ->> 'until')::timestamptz)) AS latest
           FROM cuaderno.evidence e, LATERAL (
               SELECT live, periods FROM cuaderno.learnings WHERE (scope, id) >= (e.scope, e.learning)
               ORDER BY scope, id LIMIT 1) l
           WHERE (e.scope, e.file) = (%s, %s)""",
        [scope_key(labels), file],
    )
    return set(row["roles"] or ()), row["latest"]


def preferences_from_files(connection: Connection, labels: Labels, *, but: str) -> int:
    """How many of the scope's live preferences came from files other than `but`."""
    return connection.execute(
        f"""SELECT FROM cuaderno.learnings l WHERE scope = %s AND kind = 'preference' AND live
              AND (SELECT bool_or(position = 0 AND file IS NOT NULL) AND bool_and(file IS DISTINCT FROM %s)
                   FROM {_OWN})""",
        [scope_key(labels), but],
    ).rowcount


def scopes_naming(connection: Connection, labels: Labels, ids: Collection[str]) -> list[Labels]:
    """The scopes under this one that hide one of these learnings, or have one as a successor."""
    query = """SELECT DISTINCT path FROM cuaderno.learnings
               WHERE starts_with(path, %(path)s) AND path > %(path)s
                 AND (id = ANY(%(ids)s) OR successor = ANY(%(ids)s))"""
    return [
        from_path(row["path"]) for row in connection.execute(query, {"path": path(labels), "ids": [*ids]})
    ]


def shared_as(connection: Connection, labels: Labels, ids: Collection[str]) -> list[tuple[Labels, str]]:
    """The scope and id of each learning under this scope that was shared, and became one of these."""
    found = connection.execute(
        """SELECT path, id FROM cuaderno.learnings
           WHERE starts_with(path, %(path)s) AND path > %(path)s AND successor = ANY(%(ids)s)
             AND reason = %(reason)s""",
        {"path": path(labels), "ids": [*ids], "reason": reasons.SHARED},
    )
    return [(from_path(row["path"]), row["id"]) for row in found]


def on_topic(connection: Connection, scopes: Sequence[Labels], topic: str) -> list[str]:
    """The ids of the learnings that have evidence on a topic, however that was spelt."""
    found = connection.execute(
        """SELECT topic, array_agg(DISTINCT learning) AS ids FROM cuaderno.evidence
           WHERE scope = ANY(%s) AND topic IS NOT NULL GROUP BY topic""",
        [_keys(scopes)],
    )
    wanted = normalised(topic)
    return sorted({id for row in found if normalised(row["topic"]) == wanted for id in row["ids"]})


def among(ids: Sequence[str]) -> sql.Composable:
    """A condition on Store items: their learnings have these ids."""
    return sql.SQL("key = ANY({}::text[])").format(ids)


def held(
    scopes: Sequence[Labels], as_of: datetime | None, since: datetime | None, until: datetime | None
) -> sql.Composable:
    """A condition on Store items: their learnings held `as_of`, and began to between `since` and `until`."""
    return sql.SQL(
        """key IN (SELECT l.id FROM cuaderno.learnings l,
                                    jsonb_to_recordset(l.periods) AS p (since timestamptz, until timestamptz)
                   WHERE l.scope = ANY({}::uuid[]) AND tstzrange({}, {}, '[]') @> p.since
                     AND coalesce(tstzrange(p.since, p.until) @> {}::timestamptz, true))"""
    ).format(_keys(scopes), since, until, as_of)


# Lists for people

_BY = "CASE WHEN stated_at IS NULL THEN 'agent' ELSE 'person' END"
_HELD = """EXISTS (SELECT FROM jsonb_to_recordset(periods) AS p (since timestamptz, until timestamptz)
                   WHERE tstzrange(since, until) @> %(as_of)s::timestamptz)"""
_BELOW = "(starts_with(path, %(path)s) AND path > %(path)s)"
_FIRST = "l.scope = %(scope)s ORDER BY l.at, l.position LIMIT %(end)s"
_DISPUTED = f"SELECT id FROM cuaderno.learnings l WHERE status = 'disputed' AND {_FIRST}"
# The ranks are `history.rank`.
_PAIRED = f"""
    SELECT id, others FROM cuaderno.learnings l, LATERAL (
        SELECT json_agg(json_build_array(key, (l.stated_at IS NOT NULL, coalesce(l.stated_at, l.at))
                                            > (o.stated_at IS NOT NULL, coalesce(o.stated_at, o.at)))
                        ORDER BY ordinality) AS others
        FROM jsonb_each(l.near) WITH ORDINALITY, LATERAL (
            SELECT * FROM cuaderno.learnings WHERE (scope, id) >= (l.scope, key) ORDER BY scope, id LIMIT 1) o
        WHERE (o.scope, o.id, o.status) = (l.scope, key, 'current') AND value::float8 >= {LIKELY_PAIR}) paired
    WHERE status = 'current' AND near <> '{{}}' AND others IS NOT NULL AND {_FIRST}"""
_OLD = f"""
    SELECT id, greatest(at, stated_at) AS backed FROM cuaderno.learnings l
    WHERE live AND kind <> 'episode' AND at < %(before)s AND greatest(at, stated_at) < %(before)s
      AND {_FIRST}"""


@dataclass(frozen=True)
class Filter:
    """Which learnings a list or a count covers: the arguments of `Scope.learnings`."""

    kind: Kind | None = None
    query: str = ""
    status: Status | None = None
    by: Role | None = None
    as_of: datetime | None = None
    own: bool = True
    ancestors: bool = False
    descendants: bool = False

    def __post_init__(self) -> None:
        for name, given, known in (("status", self.status, Status), ("by", self.by, Role)):
            if given is not None and given not in get_args(known):
                raise InvalidInput(f"{name} is one of {', '.join(get_args(known))}; not {given!r:.40}.")


def listed(
    connection: Connection, labels: Labels, wanted: Filter, page: slice, *, newest_first: bool
) -> list[Learning]:
    """A page of the learnings that pass the filter. With no end to the page, each has all its evidence."""
    detail = WHOLE if page.stop is None else LATEST
    if wanted == Filter(wanted.kind) and not newest_first:  # An index has each kind in this order.
        query = """SELECT l.* FROM unnest(%(kinds)s::text[]) wanted, LATERAL (
                       SELECT * FROM cuaderno.learnings WHERE (scope, kind) = (%(scope)s, wanted) AND live
                       ORDER BY position LIMIT %(end)s) l
                   ORDER BY position LIMIT %(end)s::bigint - %(start)s OFFSET %(start)s"""
        kinds, scope = [wanted.kind] if wanted.kind else list(KINDS), scope_key(labels)
        return _load(
            connection, [labels], query, detail, scope=scope, kinds=kinds, start=page.start, end=page.stop
        )
    where, given = _where(labels, wanted)
    where += " AND kind = %(kind)s" if wanted.kind else ""
    where += f" AND {_BY} = %(by)s" if wanted.by else ""
    where += " AND status = %(status)s" if wanted.status else "" if wanted.as_of else " AND live"
    words = "concat_ws(' ', text, subject, topic, said)" if wanted.query else "''"
    select = f"""SELECT path, id, {words} AS words FROM cuaderno.learnings l WHERE {where}
                 ORDER BY {"at DESC, position DESC" if newest_first else "position"}"""
    values, matches = given | {"end": page.stop}, having_all(wanted.query)
    with connection.cursor("learnings") as found:  # Fetched as far as the page goes.
        found.execute(select if wanted.query else f"{select} LIMIT %(end)s", values)
        rows = list(islice((row for row in found if matches(row["words"])), page.start, page.stop))
    places = [(from_path(row["path"]), row["id"]) for row in rows]
    loaded = _loaded(connection, places, detail)
    return [loaded[place] for place in places if place in loaded]


def counts(connection: Connection, labels: Labels, wanted: Filter) -> list[Count]:
    """How many learnings there are of each place, kind, status and role."""
    where, given = _where(labels, wanted)
    found = connection.execute(
        f"""SELECT CASE WHEN path = %(path)s THEN 'own' WHEN {_BELOW} THEN 'descendants' ELSE 'ancestors' END
                   AS place, kind, status, {_BY} AS by, count(*)
            FROM cuaderno.learnings l WHERE {where} GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4""",
        given,
    )
    return [Count(**row) for row in found]


def disputes(connection: Connection, labels: Labels, page: slice, *, descendants: bool) -> list[Dispute]:
    """A page of the open disputes. The one whose disputed side is newest comes first."""
    under = "left(path, 400) BETWEEN left(%(path)s, 400) AND %(path)s || '~' AND starts_with(path, %(path)s)"
    found = connection.execute(
        f"""SELECT path, successor, array_agg(id ORDER BY at DESC, position DESC) AS ids
            FROM cuaderno.learnings
            WHERE status = 'disputed' AND {under} {"" if descendants else "AND path = %(path)s"}
            GROUP BY path, successor ORDER BY max(at) DESC, path, successor LIMIT %(end)s""",
        {"path": path(labels), "end": page.stop},
    ).fetchall()
    sides = [[(from_path(row["path"]), id) for id in (row["successor"], *row["ids"])] for row in found[page]]
    loaded = _loaded(connection, [place for places in sides for place in places], LATEST)
    return [Dispute(places[0][0], tuple(loaded[p] for p in places if p in loaded)) for places in sides]


def to_review(connection: Connection, labels: Labels, days: float, page: slice) -> list[Learning]:
    """A page of what a person should look at: the disputed, both sides of likely pairs, then the old.

    Only the page's learnings are loaded, and nothing after its end is looked at.
    """
    if isinstance(days, bool) or not isinstance(days, int | float) or not 0 <= days <= 36_500:
        raise InvalidInput(f"days is a number from 0 to 36,500, not {days!r:.40}.")
    now = datetime.now(UTC)
    values = {"scope": scope_key(labels), "end": page.stop, "before": now - timedelta(days=days)}
    reasons: dict[str, str | None] = {row["id"]: None for row in connection.execute(_DISPUTED, values)}
    for row in connection.execute(_PAIRED, values):
        for other, is_higher in row["others"]:
            first, second = (row["id"], other) if is_higher else (other, row["id"])
            reasons.setdefault(first, f"may take the place of {second}")
            reasons.setdefault(second, f"may be outdated by {first}")
    for row in connection.execute(_OLD, values):
        reasons.setdefault(row["id"], f"unconfirmed for {(now - row['backed']).days:,} days")
    found = _in_order(connection, [labels], list(reasons)[page], LATEST)
    return [replace(each, reason=reasons[each.id] or each.reason) for each in found]


def _where(labels: Labels, wanted: Filter) -> tuple[str, dict[str, Any]]:
    """The condition for the scopes and the time that a filter covers, and its parameters."""
    # A row that hides a learning has its periods and no evidence, and would list it a second time.
    below = f"({_BELOW} AND evidence_count > 0)" if wanted.as_of else _BELOW
    above = f"(scope = ANY(%(above)s) AND {_NOT_HIDDEN})"
    places = [("scope = %(scope)s", wanted.own), (above, wanted.ancestors), (below, wanted.descendants)]
    where = f"({' OR '.join(place for place, is_wanted in places if is_wanted) or 'false'})"
    scopes = lineage(labels)
    given = {"path": path(labels), "scope": scope_key(labels), "above": _keys(scopes[1:])}
    return f"{where} AND {_HELD}" if wanted.as_of else where, vars(wanted) | given | {"scopes": _keys(scopes)}


def _loaded(
    connection: Connection, places: Sequence[tuple[Labels, str]], detail: Detail
) -> dict[tuple[Labels, str], Learning]:
    """For each scope and id, the learning that the scope sees by that id."""
    ids: dict[Labels, list[str]] = {}
    for scope, id in places:
        ids.setdefault(scope, []).append(id)
    return {
        (scope, each.id): each
        for scope in ids
        for each in by_id(connection, lineage(scope), ids[scope], detail)
    }


# Saving and deleting


def save(connection: Connection, learnings: Sequence[Learning], before: Mapping[str, Learning]) -> None:
    """Insert or update learnings, each with all its evidence. `before` has the stored ones as they are."""
    if not learnings:
        return
    columns = ", ".join(("scope", "path", "id", "kind", "verdict", *_CHANGING))
    connection.execute(
        f"""INSERT INTO cuaderno.learnings ({columns})
            SELECT {columns} FROM json_populate_recordset(NULL::cuaderno.learnings, %s)
            ON CONFLICT (scope, id) DO UPDATE
            SET ({", ".join(_CHANGING)}) = ({", ".join(f"excluded.{name}" for name in _CHANGING)})""",
        [_json([_row(each) for each in learnings])],
    )
    pieces = []
    for learning in learnings:
        scope, old = scope_key(learning.scope), before.get(learning.id)
        stored = old.evidence if old and old.scope == learning.scope else ()
        pairs = zip(stored, learning.evidence, strict=False)
        same = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
        if same < len(stored):
            connection.execute(
                "DELETE FROM cuaderno.evidence WHERE scope = %s AND learning = %s AND position >= %s",
                [scope, learning.id, same],
            )
        pieces += [
            vars(each) | {"scope": scope, "learning": learning.id, "position": place}
            for place, each in enumerate(learning.evidence[same:], same)
        ]
    if pieces:
        connection.execute(
            """INSERT INTO cuaderno.evidence
               SELECT * FROM json_populate_recordset(NULL::cuaderno.evidence, %s)""",
            [_json(pieces)],
        )


def _row(learning: Learning) -> dict[str, object]:
    """Its columns in the table `learnings`."""
    return {name: getattr(learning, name) for name in ("id", "kind", "verdict", *_EDITABLE)} | {
        "scope": scope_key(learning.scope),
        "path": path(learning.scope),
        "wording": keys.wording(learning),
        "about": keys.about(learning),
        "marks": uuid_array(() if learning.kind == "episode" else keys.fingerprints(learning)),
        "periods": [vars(each) for each in learning.periods],
        "near": dict(learning.near),
    }


def _json(rows: object) -> str:
    """Many rows as one parameter, so that Postgres plans one statement for them all."""
    return json.dumps(rows, ensure_ascii=False, default=lambda v: v.hex if type(v) is UUID else v.isoformat())


def infer_periods(connection: Connection, labels: Labels) -> None:
    """Give periods to the learnings, in or under the scope, that were imported without any."""
    connection.execute("SELECT cuaderno.infer_periods(%s)", [path(labels)])


def unlink_thread(connection: Connection, thread_id: str) -> None:
    """Take a thread's id out of all evidence. Its name stays."""
    connection.execute("UPDATE cuaderno.evidence SET thread_id = NULL WHERE thread_id = %s", [thread_id])


def delete(connection: Connection, labels: Labels, ids: Collection[str]) -> None:
    """Delete some of the scope's own learnings, with their evidence."""
    query = "DELETE FROM cuaderno.learnings WHERE scope = %s AND id = ANY(%s)"
    connection.execute(query, [scope_key(labels), list(ids)])


def erase(connection: Connection, labels: Labels) -> int:
    """Delete all that these tables hold of a scope and those under it. Returns how many learnings went."""
    under = [path(labels)]
    connection.execute("DELETE FROM cuaderno.forgotten WHERE starts_with(path, %s)", under)
    connection.execute("DELETE FROM cuaderno.remembered WHERE starts_with(path, %s)", under)
    return connection.execute("DELETE FROM cuaderno.learnings WHERE starts_with(path, %s)", under).rowcount


# Calls of `remember` that have a request id


def remembered(connection: Connection, labels: Labels, request: RememberCall) -> dict[str, Any] | None:
    """What an earlier call with this id returned, as `learning`, and if it had the `same` arguments."""
    return connection.execute(
        "SELECT learning, arguments = %s AS same FROM cuaderno.remembered WHERE (scope, request) = (%s, %s)",
        [request.arguments, scope_key(labels), digest(request.id)],
    ).fetchone()


def note_remembered(connection: Connection, labels: Labels, request: RememberCall, id: str) -> None:
    """Note the id of the learning that a call returned, for when the call is repeated."""
    connection.execute(
        """INSERT INTO cuaderno.remembered (scope, request, path, arguments, learning)
           VALUES (%s, %s, %s, %s, %s)""",
        [scope_key(labels), digest(request.id), path(labels), request.arguments, id],
    )


# The fingerprints of what was forgotten


def note_forgotten(connection: Connection, labels: Labels, fingerprints: Collection[UUID]) -> None:
    connection.execute(
        """INSERT INTO cuaderno.forgotten (scope, mark, path) SELECT %s, unnest(%s::uuid[]), %s
           ON CONFLICT (scope, mark) DO UPDATE SET at = excluded.at""",
        [scope_key(labels), uuid_array(fingerprints), path(labels)],
    )


def forgotten_since(
    connection: Connection, labels: Labels, thread_id: str, fingerprints: Collection[UUID]
) -> list[dict[str, Any]]:
    """Those of the fingerprints that the scope or an ancestor forgot after the thread began.

    Each row has the fingerprint as `mark`, `at` what time it was forgotten, and whether `inherited`.
    """
    return connection.execute(
        """SELECT mark, at, scope <> %s AS inherited FROM cuaderno.forgotten
           WHERE scope = ANY(%s) AND mark = ANY(%s::uuid[])
             AND at > (SELECT created_at FROM cuaderno.threads WHERE id = %s)""",
        [scope_key(labels), _keys(lineage(labels)), uuid_array(fingerprints), thread_id],
    ).fetchall()


def forgotten(connection: Connection, labels: Labels, fingerprints: Collection[UUID]) -> dict[UUID, datetime]:
    """Those of the fingerprints that the scope itself has ever forgotten, and when it last did."""
    query = "SELECT mark, at FROM cuaderno.forgotten WHERE scope = %s AND mark = ANY(%s::uuid[])"
    found = connection.execute(query, [scope_key(labels), uuid_array(fingerprints)])
    return {row["mark"]: row["at"] for row in found}


def has_forgotten(connection: Connection, labels: Labels) -> bool:
    """Whether the scope or an ancestor has ever forgotten anything."""
    query = "SELECT FROM cuaderno.forgotten WHERE scope = ANY(%s) LIMIT 1"
    return connection.execute(query, [_keys(lineage(labels))]).rowcount > 0


def _keys(scopes: Iterable[Labels]) -> str:
    return uuid_array(map(scope_key, scopes))


def uuid_array(values: Iterable[UUID]) -> str:
    """A `uuid[]` parameter. psycopg takes many times as long over a list."""
    return f"{{{','.join(each.hex for each in values)}}}"
