"""queries."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from langgraph.store.base import ListNamespacesOp, MatchCondition
from psycopg import sql

from cuaderno.core.caching import cached_property
from cuaderno.database.connections import packed
from cuaderno.database.pool import Connection
from cuaderno.language.analyser import counted, words
from cuaderno.models.embedder import Embedder, Vectors
from cuaderno.store import embedders, windows
from cuaderno.store.digests import digest, number
from cuaderno.store.ranking import Records

# MERGED: store.namespaces
# Namespaces as rows: finding, locking, listing and erasing them.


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


class NamespaceRow(NamedTuple):
    id: int
    labels: Namespace
    indexed: int
    length: int
    removed: int


@dataclass(frozen=True)
class Searched:
    """The namespaces that one read covers."""

    by_id: dict[int, NamespaceRow]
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


def namespaces_under(connection: Connection, prefix: Namespace) -> Searched:
    return _searched(connection, _SHOWN, _range(prefix))


def namespaces_named(connection: Connection, namespaces: Iterable[Namespace]) -> Searched:
    digests = [digest(path(namespace)) for namespace in namespaces]
    return _searched(connection, "digest = ANY(%(digests)s)", {"digests": digests})


def removed_since(connection: Connection, home: NamespaceRow, removed: int) -> list[int] | None:
    """The items that went after the namespace had lost `removed`. None if they are more than it keeps."""
    count = home.removed - removed
    if not 0 < count <= REMOVALS_KEPT:
        return None if count else []
    query = "SELECT last_removed[:%s] AS ids FROM cuaderno.namespaces WHERE id = %s"
    return list(connection.execute(query, [count, home.id]).fetchall()[0]["ids"])


def lock_namespaces(connection: Connection, namespaces: Iterable[Namespace]) -> dict[Namespace, int]:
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


def lock_namespace_ids(connection: Connection, ids: Sequence[int]) -> None:
    connection.execute(
        "SELECT FROM cuaderno.namespaces WHERE id = ANY(%s::bigint[]) ORDER BY digest FOR NO KEY UPDATE",
        [list(ids)],
    )


def drop_empty_namespaces(connection: Connection, ids: Sequence[int]) -> None:
    """The caller holds the locks."""
    connection.execute(
        """DELETE FROM cuaderno.namespaces n WHERE id = ANY(%s) AND indexed = 0
           AND NOT EXISTS (SELECT FROM cuaderno.items WHERE namespace = n.id)""",
        [list(ids)],
    )


def erase_namespaces(connection: Connection, prefix: Namespace) -> int:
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


def list_namespaces(connection: Connection, op: ListNamespacesOp) -> list[Namespace]:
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
        row["id"]: NamespaceRow(
            row["id"], _labels(row["path"]), row["indexed"], row["length"], row["removed"]
        )
        for row in rows
    }
    embedder, origin = (rows[0]["embedder"], rows[0]["origin"]) if rows else (None, "")
    return Searched(homes, embedder, f"{origin} {embedder}")


# MERGED: store.reading
# Reads of items. An expired item is gone, whether or not it has been swept.


ALIVE = "(expires_at IS NULL OR expires_at > now())"
ITEM = np.dtype([("item", ">i8")])
_COLUMNS = "namespace, id, key, value, created_at, updated_at, ttl IS NOT NULL AS expires"


@dataclass(frozen=True)
class ItemRow:
    namespace: int
    id: int
    key: str
    value: dict[str, Any]
    created_at: datetime
    updated_at: datetime
    expires: bool
    texts: Sequence[str] = ()


def snapshot(connection: Connection) -> None:
    """Have all the statements of this transaction see one state. It must be the first of them."""
    # Left alone, the planner reads the whole table for a large namespace, other tenants' rows and all.
    connection.execute(
        """SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY;
           SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; SET LOCAL jit = off"""
    )


def records(
    connection: Connection, query: str, record: np.dtype[np.void], given: Mapping[str, Any] | None = None
) -> Records:
    """The result of a query that packs its records into one `string_agg`, which is far quicker than rows."""
    [row] = connection.execute(query, given, binary=True)
    return unpacked(row["string_agg"], record)


def numbers(values: Iterable[int]) -> str:
    """A `bigint[]` parameter. psycopg takes many times as long over a list."""
    return f"{{{','.join(map(str, values))}}}"


def unpacked(packed: bytes | None, record: np.dtype[np.void]) -> Records:
    return np.frombuffer(packed or b"", record).astype(record.newbyteorder("="))


def item_by_key(connection: Connection, namespace: Namespace, key: str) -> ItemRow | None:
    row = connection.execute(
        f"""SELECT {_COLUMNS} FROM cuaderno.items
            WHERE namespace = (SELECT id FROM cuaderno.namespaces WHERE digest = %s) AND digest = %s
            AND {ALIVE}""",
        [digest(path(namespace)), digest(key)],
    ).fetchone()
    return ItemRow(**row) if row else None


def items_by_id(
    connection: Connection, homes: Sequence[int], ids: Sequence[int], *, texts: bool
) -> list[ItemRow]:
    """The items `ids`, each in the namespace at the same place in `homes`, in that order. All must exist."""
    # Given an equality and statistics from before a bulk write, the planner scans the namespace for each.
    rows = connection.execute(
        f"""SELECT i.*
            FROM unnest(%s::bigint[], %s::bigint[]) WITH ORDINALITY AS k (home, item, place), LATERAL (
                SELECT {_COLUMNS} {", texts" if texts else ""} FROM cuaderno.items
                WHERE (namespace, id) >= (k.home, k.item) ORDER BY namespace, id LIMIT 1) i
            ORDER BY place""",
        [numbers(homes), numbers(ids)],
        binary=True,
    )
    return [ItemRow(**row) for row in rows]


def keys_of(connection: Connection, homes: Mapping[int, int]) -> dict[int, str]:
    """By id, the keys of some items, given each one's namespace. All must exist."""
    rows = connection.execute(
        """SELECT item, key FROM unnest(%s::bigint[], %s::bigint[]) AS k (item, home), LATERAL (
               SELECT key FROM cuaderno.items
               WHERE (namespace, id) >= (k.home, k.item) ORDER BY namespace, id LIMIT 1) i""",
        [numbers(homes), numbers(homes.values())],
    )
    return {row["item"]: row["key"] for row in rows}


def latest_items(
    connection: Connection, searched: Searched, condition: sql.Composable | None, limit: int, offset: int
) -> list[ItemRow]:
    # Only for a plain equality does Postgres read the primary key in order.
    homes = searched.ids[0] if len(searched.ids) == 1 else sql.SQL("ANY({}::bigint[])").format(searched.ids)
    query = sql.SQL(
        f"""SELECT {_COLUMNS} FROM cuaderno.items WHERE namespace = {{}} AND {ALIVE} AND {{}}
            ORDER BY id DESC LIMIT {{}} OFFSET {{}}"""
    )
    return [
        ItemRow(**row) for row in connection.execute(query.format(homes, condition or True, limit, offset))
    ]


def vectors_by_key(connection: Connection, namespace: Namespace, keys: Iterable[str]) -> dict[str, Vectors]:
    """For each of these items, the vector of one of its windows."""
    found = connection.execute(
        """SELECT key, embedding::real[] FROM cuaderno.items i
           JOIN cuaderno.vectors v ON (v.namespace, v.item) = (i.namespace, i.id)
           WHERE i.namespace = (SELECT id FROM cuaderno.namespaces WHERE digest = %s) AND i.digest = ANY(%s)
             AND embedder = (SELECT id FROM cuaderno.embedders WHERE is_current)""",
        [digest(path(namespace)), list(map(digest, keys))],
        binary=True,
    )
    return {row["key"]: np.array(row["embedding"], np.float32) for row in found}


def unembedded_keys(connection: Connection, namespace: Namespace) -> list[str]:
    """The keys of some indexed items that have no vector."""
    found = connection.execute(
        """SELECT key FROM cuaderno.items i
           WHERE namespace = (SELECT id FROM cuaderno.namespaces WHERE digest = %s) AND texts <> '{}'
             AND NOT EXISTS (SELECT FROM cuaderno.vectors WHERE (namespace, item) = (i.namespace, i.id))
           LIMIT 200""",
        [digest(path(namespace))],
    )
    return [row["key"] for row in found]


def refresh_ttls(connection: Connection, rows: Sequence[ItemRow]) -> None:
    """Start the items' TTLs again. A locked one is being overwritten or refreshed anyway."""
    connection.execute(
        f"""UPDATE cuaderno.items SET expires_at = now() + ttl WHERE (namespace, id) IN (
                SELECT namespace, id FROM cuaderno.items
                WHERE (namespace, id) IN (SELECT * FROM unnest(%s::bigint[], %s::bigint[])) AND {ALIVE}
                FOR NO KEY UPDATE SKIP LOCKED)""",
        [[row.namespace for row in rows], [row.id for row in rows]],
    )


# MERGED: store.writing
# Writes of items with their vectors and terms, inside the caller's transaction. No model runs here.


@dataclass(frozen=True)
class ItemWrite:
    """An item to write."""

    namespace: Namespace
    key: str
    value: str | None
    """JSON, or None to delete the item."""
    texts: tuple[str, ...] = ()
    """Found by meaning and by words."""
    keywords: str = ""
    """Found by words only."""
    ttl: timedelta | None = None
    traits: bytes | None = None
    """A packed record, which `Found.traits` gives back for many items at once."""

    @cached_property
    def windows(self) -> list[str]:
        return windows.of_item(self.texts)

    @cached_property
    def terms(self) -> tuple[dict[int, int], int]:
        """How often each hashed term occurs, and the length of the texts in words."""
        counts, length = counted("\n".join(self.texts))
        counts |= Counter({form: 1 for word in words(self.keywords) for form in word.forms})
        return {number(form): count for form, count in counts.items()}, length


def write(
    connection: Connection, drafts: Sequence[ItemWrite], embedder: Embedder, vectors: Mapping[str, Vectors]
) -> None:
    """Write all the drafts; of two for one key, the later.

    A window that is not in `vectors` keeps its vector from an overwritten or deleted item of that key.
    """
    latest = list({(draft.namespace, draft.key): draft for draft in drafts}.values())
    if not latest:
        return
    embedders.hold(connection)
    made_by = embedders.for_writing(connection, embedder) if vectors else None
    ids = lock_namespaces(connection, (draft.namespace for draft in latest))
    old = _old_versions(connection, latest, ids)
    kept = [draft for draft in latest if draft.value is not None]
    lacking = {draft.key for draft in kept if not vectors.keys() >= set(draft.windows)}
    reused = {
        passage: vector
        for item in old.values()
        if item["key"] in lacking
        for passage, vector in _vectors_of(connection, item).items()
    }
    delete_items(connection, list(old))
    if len(kept) < len(latest):
        drop_empty_namespaces(connection, list(set(ids.values()) - {ids[draft.namespace] for draft in kept}))
    if not kept:
        return
    placed = list(zip(kept, _insert(connection, kept, ids, old), strict=True))
    vector_rows = []
    for draft, item in placed:
        home = ids[draft.namespace]
        for window in draft.windows:
            passage = number(window)
            if window in vectors:
                vector_rows.append((home, item, passage, made_by, vectors[window]))
            elif earlier := reused.get(passage):
                vector_rows.append((home, item, passage, *earlier))
    copy_vectors(connection, vector_rows)
    _copy_terms(connection, [(ids[draft.namespace], item, draft) for draft, item in placed if draft.texts])


def delete_items(connection: Connection, keys: Sequence[tuple[int, str]]) -> None:
    """Delete items by namespace id and key. The caller holds the namespaces' locks."""
    if not keys:
        return
    connection.execute(
        f"""WITH gone AS (
               DELETE FROM cuaderno.items i USING unnest(%s::bigint[], %s::uuid[]) AS k (namespace, digest)
               WHERE (i.namespace, i.digest) = (k.namespace, k.digest)
               RETURNING i.namespace, i.id, i.length, i.texts <> '{{}}' AS indexed)
           UPDATE cuaderno.namespaces n
           SET indexed = n.indexed - lost.indexed, length = n.length - lost.length,
               removed = n.removed + lost.indexed,
               last_removed = (lost.ids || n.last_removed)[:{REMOVALS_KEPT}]
           FROM (SELECT namespace, count(*) AS indexed, sum(length) AS length, array_agg(id) AS ids
                 FROM gone WHERE indexed GROUP BY namespace) lost
           WHERE n.id = lost.namespace""",
        [[namespace for namespace, _ in keys], [digest(key) for _, key in keys]],
    )


def copy_vectors(connection: Connection, rows: Sequence[tuple[int, int, int, int | None, Any]]) -> None:
    """Each row is a namespace, an item, a window's hash, an embedder and the vector, which may be packed."""
    columns = "vectors (namespace, item, passage, embedder, embedding)"
    if rows:
        ready = ((*key, vector if isinstance(vector, bytes) else packed(vector)) for *key, vector in rows)
        _copy(connection, columns, ["int8", "int8", "int8", "int4", "bytea"], ready)


def rebuild_terms(connection: Connection, after: list[int] | None) -> list[int] | None:
    """Analyse the texts of the next items again. Returns the last one's namespace and id."""
    rows = connection.execute(
        """SELECT namespace, id, texts FROM cuaderno.items
           WHERE (namespace, id) > (%s, %s) AND texts <> '{}' ORDER BY namespace, id LIMIT 200""",
        after or [0, 0],
    ).fetchall()
    if not rows:
        return None
    lock_namespace_ids(connection, [row["namespace"] for row in rows])
    items = [(row["namespace"], row["id"], ItemWrite((), "", None, tuple(row["texts"]))) for row in rows]
    kept = connection.execute(
        """WITH given AS (
               SELECT namespace, id, new, new - length AS gained FROM cuaderno.items
               JOIN unnest(%s::bigint[], %s::bigint[], %s::integer[]) AS k (namespace, id, new)
               USING (namespace, id)),
           cleared AS (DELETE FROM cuaderno.terms t USING given g
                       WHERE (t.namespace, t.item) = (g.namespace, g.id)),
           counted AS (UPDATE cuaderno.namespaces n SET length = length + g.gained
                       FROM (SELECT namespace, sum(gained) AS gained FROM given GROUP BY 1) g
                       WHERE n.id = g.namespace)
           UPDATE cuaderno.items i SET length = new FROM given g
           WHERE (i.namespace, i.id) = (g.namespace, g.id) RETURNING i.id""",
        [[each[0] for each in items], [each[1] for each in items], [each[2].terms[1] for each in items]],
    )
    ids = {row["id"] for row in kept}
    _copy_terms(connection, [each for each in items if each[1] in ids])
    return list(items[-1][:2])


def _copy_terms(connection: Connection, items: Sequence[tuple[int, int, ItemWrite]]) -> None:
    rows = (
        (namespace, term, item, count, draft.terms[1])
        for namespace, item, draft in items
        for term, count in draft.terms[0].items()
    )
    if items:
        columns = "terms (namespace, term, item, count, length)"
        _copy(connection, columns, ["int8", "int8", "int8", "int4", "int4"], rows)


def _copy(connection: Connection, columns: str, types: list[str], rows: Iterable[Sequence[Any]]) -> None:
    with connection.cursor().copy(f"COPY cuaderno.{columns} FROM STDIN (FORMAT binary)") as copy:
        copy.set_types(types)
        for row in rows:
            copy.write_row(row)


def _old_versions(
    connection: Connection, drafts: Sequence[ItemWrite], ids: Mapping[Namespace, int]
) -> dict[tuple[int, str], dict[str, Any]]:
    rows = connection.execute(
        """SELECT i.* FROM unnest(%s::bigint[], %s::uuid[]) AS k (namespace, digest), LATERAL (
               SELECT namespace, id, key, updated_at,
                      CASE WHEN expires_at IS NULL OR expires_at > now() THEN created_at END AS created_at
               FROM cuaderno.items WHERE (namespace, digest) = (k.namespace, k.digest) LIMIT 1) i""",
        [[ids[draft.namespace] for draft in drafts], [digest(draft.key) for draft in drafts]],
    )
    return {(row["namespace"], row["key"]): row for row in rows}


def _vectors_of(connection: Connection, item: Mapping[str, Any]) -> dict[int, tuple[int, Any]]:
    rows = connection.execute(
        """SELECT passage, embedder, embedding FROM cuaderno.vectors WHERE namespace = %s AND item = %s
           AND embedder = (SELECT id FROM cuaderno.embedders WHERE is_current)""",
        [item["namespace"], item["id"]],
        binary=True,
    )
    return {row["passage"]: (row["embedder"], row["embedding"]) for row in rows}


def _insert(
    connection: Connection,
    drafts: Sequence[ItemWrite],
    ids: Mapping[Namespace, int],
    old: Mapping[tuple[int, str], Mapping[str, Any]],
) -> list[int]:
    """Insert the items, add them to their namespaces' totals, and return their ids in order."""
    keys = [(ids[draft.namespace], draft.key) for draft in drafts]
    rows = connection.execute(
        """WITH added AS (
               INSERT INTO cuaderno.items (namespace, key, digest, value, texts, length, traits,
                                           created_at, updated_at, ttl, expires_at)
               SELECT namespace, key, digest, value::jsonb,
                      ARRAY(SELECT jsonb_array_elements_text(texts::jsonb)),
                      length, traits, coalesce(created_at, statement_timestamp()),
                      -- Compare-and-set relies on this rising with every write, whatever the clock does.
                      greatest(statement_timestamp(), updated_at + interval '1 microsecond'),
                      ttl, statement_timestamp() + ttl
               FROM unnest(%b::bigint[], %b::text[], %b::uuid[], %b::text[], %b::text[], %b::integer[],
                           %b::bytea[], %s::timestamptz[], %s::timestamptz[], %s::interval[])
                    AS given (namespace, key, digest, value, texts, length, traits,
                              created_at, updated_at, ttl)
               RETURNING namespace, id, key, length, texts <> '{}' AS indexed
           ), counted AS (
               UPDATE cuaderno.namespaces n
               SET indexed = n.indexed + new.indexed, length = n.length + new.length
               FROM (SELECT namespace, count(*) AS indexed, sum(length) AS length
                     FROM added WHERE indexed GROUP BY namespace) new
               WHERE n.id = new.namespace)
           SELECT namespace, key, id FROM added""",
        [
            [namespace for namespace, _ in keys],
            [draft.key for draft in drafts],
            [digest(draft.key) for draft in drafts],
            [draft.value for draft in drafts],
            [json.dumps(draft.texts) for draft in drafts],
            [draft.terms[1] for draft in drafts],
            [draft.traits for draft in drafts],
            [old[key]["created_at"] if key in old else None for key in keys],
            [old[key]["updated_at"] if key in old else None for key in keys],
            [draft.ttl for draft in drafts],
        ],
    )
    made = {(row["namespace"], row["key"]): row["id"] for row in rows}
    return [made[key] for key in keys]
