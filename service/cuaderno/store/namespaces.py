"""Namespaces as rows: finding, locking, listing and erasing them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from langgraph.store.base import ListNamespacesOp, MatchCondition

from cuaderno.database.pool import Connection
from cuaderno.store.digests import digest

Namespace: TypeAlias = tuple[str, ...]

HIDDEN = "past"
"""Under a scope's learnings, the label of a namespace that no search by prefix and no listing shows."""
REMOVALS_KEPT = 100
"""How many ids of its removed items a namespace's row keeps, the latest first."""

# The index holds the start of a path only. The range is what lets Postgres use it.
_UNDER = """left(path, 400) >= left(%(prefix)s, 400) AND left(path, 400) <= %(last)s
            AND starts_with(path, %(prefix)s)"""
_SHOWN = rf"{_UNDER} AND path !~ '^cuaderno\.(s[^.]+\.)+learnings\.{HIDDEN}\.$'"
_HAS_ITEMS = """EXISTS (SELECT FROM cuaderno.items
                        WHERE namespace = n.id AND (expires_at IS NULL OR expires_at > now()) OFFSET 0)"""
# A restore makes each key after its table is full, so what is read of half a database is not remembered.
_KEYS = ", ".join(f"'cuaderno.{table}_pkey'::regclass::oid" for table in ("items", "terms", "vectors"))


class Home(NamedTuple):
    id: int
    labels: Namespace
    indexed: int
    length: int
    removed: int


@dataclass(frozen=True)
class Searched:
    """The namespaces that one read covers."""

    by_id: dict[int, Home]
    embedder: int | None
    """The id of the current one."""
    origin: str
    """While this stays the same, so does what an id stands for. A restore or a failover changes it."""

    @property
    def ids(self) -> list[int]:
        return list(self.by_id)

    @property
    def indexed(self) -> int:
        return sum(home.indexed for home in self.by_id.values())

    @property
    def length(self) -> int:
        return sum(home.length for home in self.by_id.values())


def path(namespace: Namespace) -> str:
    return "".join(f"{label}." for label in namespace)


def under(connection: Connection, prefix: Namespace) -> Searched:
    return _searched(connection, _SHOWN, _range(prefix))


def named(connection: Connection, namespaces: Iterable[Namespace]) -> Searched:
    digests = [digest(path(namespace)) for namespace in namespaces]
    return _searched(connection, "digest = ANY(%(digests)s)", {"digests": digests})


def removed_since(connection: Connection, home: Home, removed: int) -> list[int] | None:
    """The items that went after the namespace had lost `removed`. None if they are more than it keeps."""
    count = home.removed - removed
    if not 0 < count <= REMOVALS_KEPT:
        return None if count else []
    query = "SELECT last_removed[:%s] AS ids FROM cuaderno.namespaces WHERE id = %s"
    return list(connection.execute(query, [count, home.id]).fetchall()[0]["ids"])


def lock(connection: Connection, namespaces: Iterable[Namespace]) -> dict[Namespace, int]:
    """Create what is missing and lock the rows, in the one order that rules out deadlocks."""
    paths = list({path(namespace) for namespace in namespaces})
    rows = connection.execute(
        """INSERT INTO cuaderno.namespaces AS n (path, digest)
           SELECT * FROM unnest(%s::text[], %s::uuid[]) AS given (path, digest) ORDER BY digest
           ON CONFLICT (digest) DO UPDATE SET indexed = n.indexed
           RETURNING id, path""",
        [paths, [digest(each) for each in paths]],
    )
    return {_labels(row["path"]): row["id"] for row in rows}


def lock_ids(connection: Connection, ids: Sequence[int]) -> None:
    connection.execute(
        "SELECT FROM cuaderno.namespaces WHERE id = ANY(%s::bigint[]) ORDER BY digest FOR NO KEY UPDATE",
        [list(ids)],
    )


def drop_empty(connection: Connection, ids: Sequence[int]) -> None:
    """The caller holds the locks."""
    connection.execute(
        """DELETE FROM cuaderno.namespaces n WHERE id = ANY(%s) AND indexed = 0
           AND NOT EXISTS (SELECT FROM cuaderno.items WHERE namespace = n.id)""",
        [list(ids)],
    )


def erase(connection: Connection, prefix: Namespace) -> int:
    """Delete every namespace at or under `prefix`, with its items, vectors and terms. Counts the items."""
    query = f"SELECT id FROM cuaderno.namespaces WHERE {_UNDER} ORDER BY digest FOR UPDATE"
    ids = [row["id"] for row in connection.execute(query, _range(prefix))]
    [row] = connection.execute(
        r"""SELECT count(*) FROM cuaderno.namespaces n JOIN cuaderno.items ON namespace = n.id
            WHERE n.id = ANY(%s::bigint[]) AND path !~ '^cuaderno\.(s[^.]+\.)+learnings\.'""",
        [ids],
    )
    connection.execute("DELETE FROM cuaderno.namespaces WHERE id = ANY(%s::bigint[])", [ids])
    return int(row["count"])


def next_labels(connection: Connection, prefix: Namespace) -> set[str]:
    """Those that follow `prefix` in the namespaces that hold an item, hidden ones too."""
    found = connection.execute(
        f"""SELECT DISTINCT split_part(path, '.', %(depth)s) AS label FROM cuaderno.namespaces n
            WHERE {_UNDER} AND path <> %(prefix)s AND {_HAS_ITEMS}""",
        _range(prefix) | {"depth": len(prefix) + 1},
    )
    return {row["label"] for row in found}


def listed(connection: Connection, op: ListNamespacesOp) -> list[Namespace]:
    conditions = op.match_conditions or ()
    start = next((tuple(each.path) for each in conditions if each.match_type == "prefix"), ())
    rows = connection.execute(
        f"""SELECT DISTINCT (string_to_array(left(path, -1), '.'))[:%(depth)s] AS labels
            FROM cuaderno.namespaces n
            WHERE {_SHOWN} AND '.' || path ~ ALL(%(patterns)s::text[]) AND {_HAS_ITEMS}
            ORDER BY labels LIMIT %(limit)s OFFSET %(offset)s""",
        {
            **_range(start[: start.index("*")] if "*" in start else start),
            "patterns": [_pattern(condition) for condition in conditions],
            "depth": 2**31 - 1 if op.max_depth is None else op.max_depth,
            "limit": op.limit,
            "offset": op.offset,
        },
    )
    return [tuple(row["labels"]) for row in rows]


def _pattern(condition: MatchCondition) -> str:
    labels = "".join(r"[^.]+\." if label == "*" else rf"{re.escape(label)}\." for label in condition.path)
    return rf"^\.{labels}" if condition.match_type == "prefix" else rf"\.{labels}$"


def _range(prefix: Namespace) -> dict[str, object]:
    # "/" is the character after ".".
    return {"prefix": path(prefix), "last": f"{path(prefix)[:-1]}/" if prefix else "\U0010ffff" * 400}


def _labels(stored: str) -> Namespace:
    return tuple(stored.split(".")[:-1])


def _searched(connection: Connection, condition: str, parameters: dict[str, object]) -> Searched:
    rows = connection.execute(
        f"""SELECT id, path, indexed, length, removed,
                   (SELECT id FROM cuaderno.embedders WHERE is_current) AS embedder,
                   concat_ws(' ', extract(epoch FROM pg_postmaster_start_time()),
                             pg_relation_filepath(tableoid), {_KEYS}) AS origin
            FROM cuaderno.namespaces WHERE {condition}""",
        parameters,
    ).fetchall()
    homes = {
        row["id"]: Home(row["id"], _labels(row["path"]), row["indexed"], row["length"], row["removed"])
        for row in rows
    }
    embedder, origin = (rows[0]["embedder"], rows[0]["origin"]) if rows else (None, "")
    return Searched(homes, embedder, f"{origin} {embedder}")
