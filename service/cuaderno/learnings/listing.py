"""Learnings as a person goes through them: filtered, counted, and in their disputes."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import Any, get_args

from cuaderno.core.errors import InvalidInput
from cuaderno.core.labels import Labels, Role, from_path, lineage, path
from cuaderno.database.pool import Connection
from cuaderno.language.analyser import having_all
from cuaderno.learnings import queries
from cuaderno.types import Count, Dispute, Kind, Learning, Status

_BY = "CASE WHEN stated_at IS NULL THEN 'agent' ELSE 'person' END"
_HELD = """EXISTS (SELECT FROM jsonb_to_recordset(periods) AS p (since timestamptz, until timestamptz)
                   WHERE tstzrange(since, until) @> %(as_of)s::timestamptz)"""
_BELOW = "(starts_with(path, %(path)s) AND path > %(path)s)"
# A row with the id of an ancestor's learning hides that one.
_ABOVE = """(scope = ANY(%(above)s) AND NOT EXISTS (
    SELECT FROM cuaderno.learnings WHERE scope = ANY(%(lineage)s) AND id = l.id AND path > l.path
    OFFSET 0))"""


@dataclass(frozen=True)
class Filter:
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
    detail = queries.WHOLE if page.stop is None else queries.BRIEF
    if wanted == Filter(wanted.kind) and not newest_first:
        limit = page.stop and page.stop - page.start
        return queries.live(connection, labels, wanted.kind, detail, limit, page.start)
    where = _where(wanted)
    where += " AND kind = %(kind)s" if wanted.kind else ""
    where += f" AND {_BY} = %(by)s" if wanted.by else ""
    where += " AND status = %(status)s" if wanted.status else "" if wanted.as_of else " AND live"
    words = "concat_ws(' ', text, subject, topic, said)" if wanted.query else "''"
    select = f"""SELECT path, id, {words} AS words FROM cuaderno.learnings l WHERE {where}
                 ORDER BY {"at DESC, position DESC" if newest_first else "position"}"""
    values, matches = _values(labels, wanted) | {"end": page.stop}, having_all(wanted.query)
    with connection.cursor("learnings") as found:  # Fetched as far as the page goes.
        found.execute(select if wanted.query else f"{select} LIMIT %(end)s", values)
        rows = list(islice((row for row in found if matches(row["words"])), page.start, page.stop))
    places = [(from_path(row["path"]), row["id"]) for row in rows]
    loaded = _loaded(connection, places, detail)
    return [loaded[place] for place in places if place in loaded]


def counts(connection: Connection, labels: Labels, wanted: Filter) -> list[Count]:
    found = connection.execute(
        f"""SELECT CASE WHEN path = %(path)s THEN 'own' WHEN {_BELOW} THEN 'descendants' ELSE 'ancestors' END
                   AS place, kind, status, {_BY} AS by, count(*)
            FROM cuaderno.learnings l WHERE {_where(wanted)} GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4""",
        _values(labels, wanted),
    )
    return [Count(**row) for row in found]


def disputes(connection: Connection, labels: Labels, page: slice, *, descendants: bool) -> list[Dispute]:
    """The one whose disputed side is newest comes first."""
    under = "left(path, 400) BETWEEN left(%(path)s, 400) AND %(path)s || '~' AND starts_with(path, %(path)s)"
    found = connection.execute(
        f"""SELECT path, successor, array_agg(id ORDER BY at DESC, position DESC) AS ids
            FROM cuaderno.learnings
            WHERE status = 'disputed' AND {under} {"" if descendants else "AND path = %(path)s"}
            GROUP BY path, successor ORDER BY max(at) DESC, path, successor LIMIT %(end)s""",
        {"path": path(labels), "end": page.stop},
    ).fetchall()
    sides = [[(from_path(row["path"]), id) for id in (row["successor"], *row["ids"])] for row in found[page]]
    loaded = _loaded(connection, [place for places in sides for place in places], queries.BRIEF)
    return [Dispute(places[0][0], tuple(loaded[p] for p in places if p in loaded)) for places in sides]


def _where(wanted: Filter) -> str:
    # A row that hides a learning has its periods and no evidence, and would list it a second time.
    below = f"({_BELOW} AND evidence_count > 0)" if wanted.as_of else _BELOW
    places = [("scope = %(scope)s", wanted.own), (_ABOVE, wanted.ancestors), (below, wanted.descendants)]
    where = f"({' OR '.join(place for place, is_wanted in places if is_wanted) or 'false'})"
    return f"{where} AND {_HELD}" if wanted.as_of else where


def _values(labels: Labels, wanted: Filter) -> dict[str, Any]:
    own, *above = map(queries.scope_key, lineage(labels))
    return vars(wanted) | {"path": path(labels), "scope": own, "above": above, "lineage": [own, *above]}


def _loaded(
    connection: Connection, places: Sequence[tuple[Labels, str]], detail: queries.Detail
) -> dict[tuple[Labels, str], Learning]:
    """For each scope and id, the learning that the scope sees by that id."""
    ids: dict[Labels, list[str]] = {}
    for scope, id in places:
        ids.setdefault(scope, []).append(id)
    return {
        (scope, each.id): each
        for scope in ids
        for each in queries.by_id(connection, lineage(scope), ids[scope], detail)
    }
