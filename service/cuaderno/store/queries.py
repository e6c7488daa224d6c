"""The SQL of the Store's tables: namespaces, items, vectors, terms and embedders.

A write locks its namespace's row. An id names one version of an item, and within a namespace ids rise in the
order of their commits. An expired item is gone to every read, whether or not it has been swept.
"""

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
from psycopg.rows import args_row

from cuaderno.core.caching import cached_property
from cuaderno.database.connections import Untyped, packed
from cuaderno.database.pool import Connection
from cuaderno.language.analyser import counted, words
from cuaderno.models.embedder import Vectors
from cuaderno.store import windows
from cuaderno.store.digests import digest, number
from cuaderno.store.ranking import Ids, Records

Namespace: TypeAlias = tuple[str, ...]
Row: TypeAlias = dict[str, Any]

HIDDEN = "past"
"""Under a scope's learnings, the label of a namespace that no search by prefix and no listing shows."""
REMOVALS_KEPT = 100
"""How many ids of its removed items a namespace's row keeps, the latest first."""
ALIVE = "(expires_at IS NULL OR expires_at > now())"
ITEM = np.dtype([("item", ">i8")])
COSINE = np.dtype([("item", ">i8"), ("namespace", ">i8"), ("cosine", ">f8")])

_EMBEDDER_LOCK = int.from_bytes(b"embedder")
_EMBEDDER = "(SELECT id FROM cuaderno.embedders WHERE is_current)"
_NAMESPACE = "(SELECT id FROM cuaderno.namespaces WHERE digest = %s)"
# The index holds the start of a path only. The range is what lets Postgres use it.
_UNDER = "left(path, 400) BETWEEN left(%(prefix)s, 400) AND %(last)s AND starts_with(path, %(prefix)s)"
_OF_LEARNINGS = r"^cuaderno\.(s[^.]+\.)+learnings\."
_HAS_ITEMS = f"EXISTS (SELECT FROM cuaderno.items WHERE namespace = n.id AND {ALIVE} OFFSET 0)"
_FIND_NAMESPACES = "cuaderno.find_namespaces(%(prefix)s, %(last)s, %(digests)s)"
_COLUMNS = "namespace, id, key, value, created_at, updated_at, ttl IS NOT NULL AS expires"
_UNEMBEDDED = """texts <> '{}' AND NOT EXISTS (
    SELECT FROM cuaderno.vectors WHERE (namespace, item, embedder) = (i.namespace, i.id, %(embedder)s)
    OFFSET 0)"""


class Where(NamedTuple):
    """The namespaces to search: those `named`, or else those at or under `prefix`."""

    prefix: Namespace = ()
    named: tuple[Namespace, ...] | None = None


class NamespaceRow(NamedTuple):
    id: int
    labels: Namespace
    indexed: int
    """How many of its items are indexed."""
    length: int
    """The sum of their lengths, in words."""
    removed: int
    """How many indexed items it has lost."""


class Searched(NamedTuple):
    """The namespaces that a `Where` covers at one moment."""

    by_id: dict[int, NamespaceRow]
    embedder: int | None
    """The id of the current embedder."""
    origin: str
    """While this stays the same, so does what an id stands for. A restore or a failover changes it."""


class ItemRow(NamedTuple):
    namespace: int
    id: int
    key: str
    value: dict[str, Any]
    created_at: datetime
    updated_at: datetime
    expires: bool
    texts: Sequence[str] = ()


@dataclass(frozen=True)
class ItemWrite:
    """An item to write or to delete."""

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
    """A packed record, which `SearchResult.traits` gives back for many items at once."""

    @cached_property
    def windows(self) -> list[str]:
        return windows.of_item(self.texts)

    @cached_property
    def terms(self) -> tuple[dict[int, int], int]:
        """How often each hashed term occurs, and the length of the texts in words."""
        counts, length = counted("\n".join(self.texts))
        counts |= Counter({form: 1 for word in words(self.keywords) for form in word.forms})
        return {number(form): count for form, count in counts.items()}, length


class ScanRequest(NamedTuple):
    """What a search asks of Postgres about some namespaces."""

    namespaces: Sequence[int]
    terms: Sequence[int]
    afters: Sequence[int]
    """For each term, the item after which its postings are wanted."""
    closest: Sequence[int] | None
    """The items of the one namespace whose cosines are wanted. None wants those of all items."""
    passing_after: int = 0
    """The item after which those that pass the search's condition are wanted."""


class ScanReply(NamedTuple):
    """Packed records, or None where there are none."""

    cosines: bytes | None
    expired: bytes | None
    passing: bytes | None
    postings: Sequence[bytes | None]


# Reading in bulk


def snapshot(connection: Connection) -> None:
    """Have all the statements of this transaction see one state. It must be the first of them."""
    # Left alone, the planner reads the whole table for a large namespace, other tenants' rows and all.
    connection.execute(
        """SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY;
           SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; SET LOCAL jit = off"""
    )


def records(connection: Connection, query: str, record: np.dtype[np.void], given: Any = None) -> Records:
    """The result of a query that packs its records into one `string_agg`, which is far quicker than rows."""
    [row] = connection.execute(query, given, binary=True)
    return unpacked(row["string_agg"], record)


def unpacked(data: bytes | None, record: np.dtype[np.void]) -> Records:
    return np.frombuffer(data or b"", record).astype(record.newbyteorder("="))


def numbers(values: Iterable[int]) -> str:
    """A `bigint[]` parameter. psycopg takes many times as long over a list."""
    return f"{{{','.join(map(str, values))}}}"


# Namespaces


def path(namespace: Namespace) -> str:
    """A namespace as it is stored: each label followed by a full stop."""
    return "".join(f"{label}." for label in namespace)


def find_namespaces(connection: Connection, where: Where) -> Searched:
    [row] = connection.execute(f"SELECT * FROM {_FIND_NAMESPACES}", _where(where))
    return _searched(row)


def list_namespaces(connection: Connection, op: ListNamespacesOp) -> list[Namespace]:
    conditions = op.match_conditions or ()
    start = next((tuple(each.path) for each in conditions if each.match_type == "prefix"), ())
    rows = connection.execute(
        rf"""SELECT DISTINCT (string_to_array(left(path, -1), '.'))[:%(depth)s] AS labels
             FROM cuaderno.namespaces n
             WHERE {_UNDER} AND path !~ '{_OF_LEARNINGS}{HIDDEN}\.$'
               AND '.' || path ~ ALL(%(patterns)s::text[]) AND {_HAS_ITEMS}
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


def next_labels(connection: Connection, prefix: Namespace) -> set[str]:
    """The labels that follow `prefix` in the namespaces that hold an item, hidden ones too."""
    found = connection.execute(
        f"""SELECT DISTINCT split_part(path, '.', %(depth)s) AS label FROM cuaderno.namespaces n
            WHERE {_UNDER} AND path <> %(prefix)s AND {_HAS_ITEMS}""",
        _range(prefix) | {"depth": len(prefix) + 1},
    )
    return {row["label"] for row in found}


def lock_namespaces(connection: Connection, namespaces: Iterable[Namespace]) -> dict[Namespace, int]:
    """Create the missing ones and lock them all, in the one order that rules out deadlocks. Gives the ids."""
    paths = list({path(namespace) for namespace in namespaces})
    rows = connection.execute(
        """INSERT INTO cuaderno.namespaces AS n (path, digest)
           SELECT * FROM unnest(%s::text[], %s::uuid[]) AS given (path, digest) ORDER BY digest
           ON CONFLICT (digest) DO UPDATE SET indexed = n.indexed
           RETURNING id, path""",
        [paths, [digest(each) for each in paths]],
    )
    return {_labels(row["path"]): row["id"] for row in rows}


def drop_empty_namespaces(connection: Connection, ids: Iterable[int]) -> None:
    """Delete those of these namespaces that hold no item. The caller holds their locks."""
    connection.execute(
        """DELETE FROM cuaderno.namespaces n WHERE id = ANY(%s::bigint[]) AND indexed = 0
           AND NOT EXISTS (SELECT FROM cuaderno.items WHERE namespace = n.id)""",
        [numbers(ids)],
    )


def erase_namespaces(connection: Connection, prefix: Namespace) -> int:
    """Delete every namespace at or under `prefix`, with all in it. Counts the items that aren't learnings."""
    query = f"SELECT id FROM cuaderno.namespaces WHERE {_UNDER} ORDER BY digest FOR UPDATE"
    ids = numbers(row["id"] for row in connection.execute(query, _range(prefix)))
    [row] = connection.execute(
        f"""SELECT count(*) FROM cuaderno.namespaces n JOIN cuaderno.items ON namespace = n.id
            WHERE n.id = ANY(%s::bigint[]) AND path !~ '{_OF_LEARNINGS}'""",
        [ids],
    )
    connection.execute("DELETE FROM cuaderno.namespaces WHERE id = ANY(%s::bigint[])", [ids])
    return int(row["count"])


def _lock_namespace_ids(connection: Connection, ids: Iterable[int]) -> None:
    query = "SELECT FROM cuaderno.namespaces WHERE id = ANY(%s::bigint[]) ORDER BY digest FOR NO KEY UPDATE"
    connection.execute(query, [numbers(ids)])


def _pattern(condition: MatchCondition) -> str:
    labels = "".join(r"[^.]+\." if label == "*" else rf"{re.escape(label)}\." for label in condition.path)
    return rf"^\.{labels}" if condition.match_type == "prefix" else rf"\.{labels}$"


def _range(prefix: Namespace) -> Row:
    # "/" is the character after ".".
    return {"prefix": path(prefix), "last": f"{path(prefix)[:-1]}/" if prefix else "\U0010ffff" * 400}


def _where(where: Where) -> Row:
    if where.named is None:
        return _range(where.prefix) | {"digests": None}
    digests = ",".join(digest(path(namespace)).hex for namespace in where.named)
    return {"prefix": None, "last": None, "digests": f"{{{digests}}}"}


def _labels(stored: str) -> Namespace:
    return tuple(stored.split(".")[:-1])


def _searched(row: Row) -> Searched:
    by_id = {id: NamespaceRow(id, _labels(stored), *totals) for id, stored, *totals in row["totals"] or ()}
    return Searched(by_id, row["embedder"], row["origin"])


# Reading items


def item_by_key(connection: Connection, namespace: Namespace, key: str) -> ItemRow | None:
    query = (
        f"SELECT {_COLUMNS} FROM cuaderno.items WHERE (namespace, digest) = ({_NAMESPACE}, %s) AND {ALIVE}"
    )
    return next(iter(_items(connection, query, [digest(path(namespace)), digest(key)])), None)


def items_by_id(connection: Connection, homes: Ids, ids: Ids, *, texts: bool) -> list[ItemRow]:
    """In order, the items `ids` that exist, each in the namespace at the same place in `homes`."""
    query = f"SELECT {_COLUMNS} {', texts' if texts else ''} FROM cuaderno.read_items(%s, %s)"
    return _items(connection, query, [numbers(homes.tolist()), numbers(ids.tolist())])


def keys_by_id(connection: Connection, homes: Ids, ids: Ids) -> list[str]:
    """As `items_by_id`, but only the keys."""
    if not len(ids):
        return []
    query = "SELECT ARRAY(SELECT key FROM cuaderno.read_items(%s, %s)) AS keys"
    [row] = connection.execute(query, [numbers(homes.tolist()), numbers(ids.tolist())], binary=True)
    return list(row["keys"])


def latest_items(
    connection: Connection, namespaces: list[int], condition: sql.Composable | None, limit: int, offset: int
) -> list[ItemRow]:
    # Only for a plain equality does Postgres read the primary key in order.
    homes = namespaces[0] if len(namespaces) == 1 else sql.SQL("ANY({}::bigint[])").format(namespaces)
    query = sql.SQL(
        f"""SELECT {_COLUMNS} FROM cuaderno.items WHERE namespace = {{}} AND {ALIVE} AND {{}}
            ORDER BY id DESC LIMIT {{}} OFFSET {{}}"""
    )
    return _items(connection, query.format(homes, condition or True, limit, offset))


def vectors_by_key(connection: Connection, namespace: Namespace, keys: Iterable[str]) -> dict[str, Vectors]:
    """For each of these items, the vector of one of its windows."""
    found = connection.execute(
        f"""SELECT key, embedding::real[] FROM cuaderno.items i
            JOIN cuaderno.vectors v ON (v.namespace, v.item) = (i.namespace, i.id)
            WHERE i.namespace = {_NAMESPACE} AND i.digest = ANY(%s) AND embedder = {_EMBEDDER}""",
        [digest(path(namespace)), list(map(digest, keys))],
        binary=True,
    )
    return {row["key"]: np.array(row["embedding"], np.float32) for row in found}


def unembedded_keys(connection: Connection, namespace: Namespace) -> list[str]:
    """The keys of some indexed items that have no vector."""
    found = connection.execute(
        f"""SELECT key FROM cuaderno.items i WHERE namespace = {_NAMESPACE} AND texts <> '{{}}'
            AND NOT EXISTS (SELECT FROM cuaderno.vectors WHERE (namespace, item) = (i.namespace, i.id))
            LIMIT 200""",
        [digest(path(namespace))],
    )
    return [row["key"] for row in found]


def _items(connection: Connection, query: str | sql.Composed, given: Any = None) -> list[ItemRow]:
    return connection.cursor(row_factory=args_row(ItemRow), binary=True).execute(query, given).fetchall()


# Searching


def scan(
    connection: Connection,
    searched: Searched,
    requests: Sequence[ScanRequest],
    vectors: Sequence[Vectors],
    condition: str | None = None,
    where: Where | None = None,
) -> tuple[Searched, list[ScanReply]]:
    """Answer the requests in one statement, and so in one snapshot.

    With `where`, that statement also finds the namespaces as they are now, and they are returned in place of
    `searched`. If their origin has changed, there are no replies.
    """
    given, [asked] = _vector_parameters([vectors])
    columns = []
    for at, request in enumerate(requests):
        homes, terms, afters, closest, _ = request
        arrays = {f"homes{at}": homes, f"terms{at}": terms, f"afters{at}": afters, f"closest{at}": closest}
        given |= {name: None if each is None else numbers(each) for name, each in arrays.items()}
        call = f"""cuaderno.scan_items(%(homes{at})s, %(embedder)s::integer, %(terms{at})s, %(afters{at})s,
                                       %(closest{at})s, {", ".join(asked)})"""
        # Another database's vectors may be of another size, which would be an error.
        columns.append(f"CASE WHEN {'origin = %(origin)s' if where else 'true'} THEN {call} END AS scan{at}")
        if condition:
            passing = _passing(request.namespaces, request.passing_after, condition).replace("%", "%%")
            columns.append(f"({passing}) AS passing{at}")
    query = f"SELECT {', '.join(columns)}" + (f", found.* FROM {_FIND_NAMESPACES} found" if where else "")
    given |= {"embedder": searched.embedder, "origin": searched.origin, **(_where(where) if where else {})}
    [row] = connection.execute(query, given, binary=True).fetchall()
    replies = [
        ScanReply(found[0], found[1], row.get(f"passing{at}"), found[2:])
        for at in range(len(requests))
        if (found := row[f"scan{at}"])
    ]
    return _searched(row) if where else searched, replies


def cosines(
    connection: Connection,
    namespaces: Sequence[int],
    embedder: int | None,
    items: Ids | None,
    asked: Sequence[Sequence[Vectors]],
) -> Records:
    """For each vector of the `items`, or of all items, its best cosine with each group of vectors `asked`."""
    given, groups = _vector_parameters(asked)
    distances = (", ".join(f"cuaderno.distance(embedding, {name})" for name in names) for names in groups)
    query = f"""SELECT string_agg(int8send(item) || int8send(namespace)
                                  || {" || ".join(f"float8send(-least({each}))" for each in distances)}, '')
                FROM cuaderno.vectors WHERE namespace = ANY(%(homes)s::bigint[]) AND embedder = %(embedder)s
                {"" if items is None else f"AND item = ANY('{numbers(items.tolist())}'::bigint[])"}"""
    record = np.dtype([*COSINE.descr[:2], ("cosine", ">f8", (len(asked),))])
    return records(connection, query, record, given | {"homes": numbers(namespaces), "embedder": embedder})


def passing(connection: Connection, namespaces: Sequence[int], after: int, condition: str) -> Records:
    """The items with ids above `after` that pass a condition."""
    return records(connection, _passing(namespaces, after, condition), ITEM)


def traits(connection: Connection, namespaces: Sequence[int], after: int, record: np.dtype[Any]) -> Records:
    """The `item` id and `traits` of the items with ids above `after` that have some."""
    query = """SELECT string_agg(int8send(id) || traits, '') FROM cuaderno.items
               WHERE namespace = ANY(%s::bigint[]) AND id > %s AND traits IS NOT NULL"""
    return records(
        connection, query, np.dtype([*ITEM.descr, ("traits", record)]), [numbers(namespaces), after]
    )


def held_terms(connection: Connection, namespaces: Iterable[int], terms: Iterable[int]) -> set[int]:
    """Those of the terms that some item has."""
    query = """SELECT string_agg(int8send(wanted), '') FROM unnest(%s::bigint[]) AS wanted, LATERAL (
                   SELECT FROM cuaderno.terms WHERE namespace = ANY(%s::bigint[]) AND term = wanted LIMIT 1
               ) AS found"""
    found = records(connection, query, ITEM, [numbers(sorted(terms)), numbers(namespaces)])
    return set(found["item"].tolist())


def vector_owners(connection: Connection, namespace: int, embedder: int | None, ids: range) -> Ids:
    """For each vector of the items with these ids, its item. Sorted."""
    query = f"SELECT string_agg(int8send(item), '') {_vectors_in(namespace, embedder, ids)}"
    return np.sort(records(connection, query, ITEM)["item"], kind="stable")


def vectors_in(
    connection: Connection, namespace: int, embedder: int | None, ids: range, dimensions: int
) -> tuple[Ids, Vectors]:
    """The vectors of the items with these ids, and the item of each, by rising item."""
    record = np.dtype([*ITEM.descr, ("header", "V4"), ("vector", ">f4", (dimensions,))])
    query = f"""SELECT string_agg(int8send(item) || cuaderno.packed(embedding), '')
                {_vectors_in(namespace, embedder, ids)}"""
    rows = records(connection, query, record)
    order = np.argsort(rows["item"], kind="stable")
    return rows["item"][order], rows["vector"][order]


def removed_since(connection: Connection, home: NamespaceRow, removed: int) -> list[int] | None:
    """The items that went after the namespace had lost `removed`. None if they are more than it keeps."""
    count = home.removed - removed
    if not 0 < count <= REMOVALS_KEPT:
        return None if count else []
    query = "SELECT last_removed[:%s] AS ids FROM cuaderno.namespaces WHERE id = %s"
    [row] = connection.execute(query, [count, home.id])
    return list(row["ids"])


def _vector_parameters(groups: Sequence[Sequence[Vectors]]) -> tuple[Row, list[list[str]]]:
    """Parameters for the vectors, and their placeholders group by group."""
    named = [{f"v{at}_{n}": Untyped(packed(v)) for n, v in enumerate(each)} for at, each in enumerate(groups)]
    given = {name: vector for each in named for name, vector in each.items()}
    return given, [[f"%({name})b" for name in each] for each in named]


def _passing(namespaces: Sequence[int], after: int, condition: str) -> str:
    return f"""SELECT string_agg(int8send(id), '') FROM cuaderno.items
               WHERE namespace = ANY('{numbers(namespaces)}'::bigint[]) AND id > {after:d} AND {condition}"""


def _vectors_in(namespace: int, embedder: int | None, ids: range) -> str:
    return f"""FROM cuaderno.vectors WHERE namespace = {namespace:d} AND embedder = {embedder:d}
               AND item >= {ids.start:d} AND item < {ids.stop:d}"""


# Writing items


def write_items(
    connection: Connection, writes: Sequence[ItemWrite], embedder: int | None, vectors: Mapping[str, Vectors]
) -> None:
    """Write or delete items with their vectors and terms. No two `writes` are for one key.

    A window that is not in `vectors` keeps its vector from an overwritten or deleted item of that key.
    """
    homes = lock_namespaces(connection, (write.namespace for write in writes))
    found = connection.execute(
        f"""SELECT i.* FROM unnest(%s::bigint[], %s::uuid[]) AS k (namespace, digest), LATERAL (
                SELECT namespace, id, key, updated_at, CASE WHEN {ALIVE} THEN created_at END AS created_at
                FROM cuaderno.items WHERE (namespace, digest) = (k.namespace, k.digest) LIMIT 1) i""",
        [numbers(homes[write.namespace] for write in writes), [digest(write.key) for write in writes]],
    )
    old = {(row["namespace"], row["key"]): row for row in found}
    kept = {(homes[write.namespace], write.key): write for write in writes if write.value is not None}
    lacking = {write.key for write in kept.values() if not vectors.keys() >= set(write.windows)}
    reused = _stored_vectors(connection, [item for item in old.values() if item["key"] in lacking])
    _delete_items(connection, list(old))
    if len(kept) < len(writes):
        drop_empty_namespaces(connection, set(homes.values()) - {home for home, _ in kept})
    if not kept:
        return
    items = _insert_items(connection, kept, old)
    vector_rows = []
    for home, item, write in items:
        for window in write.windows:
            passage = number(window)
            if window in vectors:
                vector_rows.append((home, item, passage, embedder, packed(vectors[window])))
            elif earlier := reused.get(passage):
                vector_rows.append((home, item, passage, *earlier))
    _copy_vectors(connection, vector_rows)
    _copy_terms(connection, [each for each in items if each[2].texts])


def refresh_ttls(connection: Connection, rows: Sequence[ItemRow]) -> None:
    """Start the items' TTLs again. A locked one is being overwritten or refreshed anyway."""
    connection.execute(
        f"""UPDATE cuaderno.items SET expires_at = now() + ttl WHERE (namespace, id) IN (
                SELECT namespace, id FROM cuaderno.items
                WHERE (namespace, id) IN (SELECT * FROM unnest(%s::bigint[], %s::bigint[])) AND {ALIVE}
                FOR NO KEY UPDATE SKIP LOCKED)""",
        [[row.namespace for row in rows], [row.id for row in rows]],
    )


def delete_some_expired(connection: Connection) -> int | None:
    """Delete a batch of expired items and count them. None when nothing has expired."""
    expired = "SELECT namespace, key FROM cuaderno.items WHERE expires_at <= now() {} LIMIT 1000"
    homes = list({row["namespace"] for row in connection.execute(expired.format(""))})
    if not homes:
        return None
    _lock_namespace_ids(connection, homes)
    # Again under the locks, since a write may have renewed an item.
    rows = connection.execute(expired.format("AND namespace = ANY(%s::bigint[])"), [homes]).fetchall()
    _delete_items(connection, [(row["namespace"], row["key"]) for row in rows])
    drop_empty_namespaces(connection, homes)
    return len(rows)


def rebuild_terms(connection: Connection, after: list[int] | None) -> list[int] | None:
    """Analyse the texts of the next items again. Returns the last one's namespace and id."""
    rows = connection.execute(
        """SELECT namespace, id, texts FROM cuaderno.items
           WHERE (namespace, id) > (%s, %s) AND texts <> '{}' ORDER BY namespace, id LIMIT 200""",
        after or [0, 0],
    ).fetchall()
    if not rows:
        return None
    _lock_namespace_ids(connection, [row["namespace"] for row in rows])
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


def _stored_vectors(connection: Connection, items: Sequence[Row]) -> dict[int, tuple[int, bytes]]:
    """By each window's hash, the current embedder and its packed vector."""
    if not items:
        return {}
    rows = connection.execute(
        f"""SELECT v.* FROM unnest(%s::bigint[], %s::bigint[]) AS k (home, id), LATERAL (
                SELECT passage, embedder, embedding FROM cuaderno.vectors
                WHERE (namespace, item) = (k.home, k.id) AND embedder = {_EMBEDDER} OFFSET 0) v""",
        [numbers(item["namespace"] for item in items), numbers(item["id"] for item in items)],
        binary=True,
    )
    return {row["passage"]: (row["embedder"], row["embedding"]) for row in rows}


def _delete_items(connection: Connection, keys: Sequence[tuple[int, str]]) -> None:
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


def _insert_items(
    connection: Connection, writes: Mapping[tuple[int, str], ItemWrite], old: Mapping[tuple[int, str], Row]
) -> list[tuple[int, int, ItemWrite]]:
    """Insert items and add them to their namespaces' totals. Gives each with its namespace's id and its own.

    `writes`, and the `old` versions that they replace, are by namespace id and key.
    """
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
               FROM unnest(%s::bigint[], %b::text[], %b::uuid[], %b::text[], %b::text[], %s::integer[],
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
            numbers(home for home, _ in writes),
            [key for _, key in writes],
            [digest(key) for _, key in writes],
            [write.value for write in writes.values()],
            [json.dumps(write.texts) for write in writes.values()],
            numbers(write.terms[1] for write in writes.values()),
            [write.traits for write in writes.values()],
            [old[key]["created_at"] if key in old else None for key in writes],
            [old[key]["updated_at"] if key in old else None for key in writes],
            [write.ttl for write in writes.values()],
        ],
    )
    return [(row["namespace"], row["id"], writes[row["namespace"], row["key"]]) for row in rows]


def _copy_vectors(connection: Connection, rows: Sequence[tuple[int, int, int, int | None, bytes]]) -> None:
    if rows:
        columns = "vectors (namespace, item, passage, embedder, embedding)"
        _copy(connection, columns, ["int8", "int8", "int8", "int4", "bytea"], rows)


def _copy_terms(connection: Connection, items: Sequence[tuple[int, int, ItemWrite]]) -> None:
    rows = (
        (namespace, term, item, count, write.terms[1])
        for namespace, item, write in items
        for term, count in write.terms[0].items()
    )
    if items:
        columns = "terms (namespace, term, item, count, length)"
        _copy(connection, columns, ["int8", "int8", "int8", "int4", "int4"], rows)


def _copy(connection: Connection, columns: str, types: list[str], rows: Iterable[Sequence[Any]]) -> None:
    with connection.cursor().copy(f"COPY cuaderno.{columns} FROM STDIN (FORMAT binary)") as copy:
        copy.set_types(types)
        for row in rows:
            copy.write_row(row)


# Embedders


def hold_embedder(connection: Connection, *, alone: bool = False) -> None:
    """Keep the current embedder current until this transaction ends.

    To hold it `alone` is to wait for the writes in progress, and to keep new ones out.
    """
    lock = "pg_advisory_xact_lock" if alone else "pg_advisory_xact_lock_shared"
    connection.execute(f"SELECT {lock}(%s), cuaderno.require_whole()", [_EMBEDDER_LOCK])


def try_to_hold_embedder_alone(connection: Connection) -> bool:
    return connection.execute("SELECT WHERE pg_try_advisory_xact_lock(%s)", [_EMBEDDER_LOCK]).rowcount > 0


def embedder_row(connection: Connection, *, current: bool) -> Row | None:
    """The `id`, `name` and `fingerprint` of the current embedder, or of the one that a reindex brings."""
    query = "SELECT id, name, fingerprint FROM cuaderno.embedders WHERE is_current = %s"
    return connection.execute(query, [current], binary=True).fetchone()


def embedder_exists(connection: Connection, embedder: int) -> bool:
    return connection.execute("SELECT FROM cuaderno.embedders WHERE id = %s", [embedder]).rowcount > 0


def replace_embedder(connection: Connection, name: str, fingerprint: bytes, *, current: bool) -> int:
    """Record another current embedder, or next one, and return its id. The caller holds the lock alone."""
    connection.execute("DELETE FROM cuaderno.embedders WHERE is_current = %s", [current])
    query = "INSERT INTO cuaderno.embedders (name, fingerprint, is_current) VALUES (%s, %s, %s) RETURNING id"
    [row] = connection.execute(query, [name, fingerprint, current])
    return int(row["id"])


def switch_embedder(connection: Connection, embedder: int) -> None:
    """Make this the current embedder and the only one. The caller holds the lock alone."""
    connection.execute("DELETE FROM cuaderno.embedders WHERE id <> %s", [embedder])
    connection.execute("UPDATE cuaderno.embedders SET is_current = true")


def has_vectors(connection: Connection, *, of_conversations: bool) -> bool:
    """Whether any item has a vector or, if they are counted too, any conversation."""
    query = f"""SELECT WHERE EXISTS (SELECT FROM cuaderno.vectors)
                OR %s AND EXISTS (SELECT FROM cuaderno.indexed_messages WHERE embedder = {_EMBEDDER})"""
    return connection.execute(query, [of_conversations]).rowcount > 0


def has_other_vectors(connection: Connection) -> bool:
    """Whether any item has a vector of an embedder other than the current, as it does during a reindex."""
    query = f"SELECT FROM cuaderno.vectors WHERE embedder <> {_EMBEDDER} LIMIT 1"
    return connection.execute(query).rowcount > 0


def count_unembedded(connection: Connection, embedder: int) -> tuple[int, int]:
    """How many indexed items lack this embedder's vectors, and the highest of their ids."""
    query = f"SELECT count(*), max(id) FROM cuaderno.items i WHERE {_UNEMBEDDED}"
    [row] = connection.execute(query, {"embedder": embedder})
    return row["count"], row["max"] or 0


def next_unembedded(connection: Connection, embedder: int, after: Row | None, newest: int) -> list[Row]:
    """The `namespace`, `id` and `texts` of a batch of such items, from after one up to the id `newest`."""
    return connection.execute(
        f"""SELECT namespace, id, texts FROM cuaderno.items i
            WHERE (namespace, id) > (%(namespace)s, %(id)s) AND id <= %(newest)s AND {_UNEMBEDDED}
            ORDER BY namespace, id LIMIT 64""",
        {"embedder": embedder, "newest": newest, **(after or {"namespace": 0, "id": 0})},
    ).fetchall()


def add_vectors(
    connection: Connection, embedder: int, items: Sequence[Row], vectors: Mapping[str, Vectors]
) -> None:
    """Give vectors to those of a batch from `next_unembedded` that still lack them."""
    homes = [item["namespace"] for item in items]
    _lock_namespace_ids(connection, homes)
    # An item that was overwritten since has another id, and the next pass takes it.
    still = connection.execute(
        f"""SELECT id FROM cuaderno.items i
            WHERE namespace = ANY(%(homes)s::bigint[]) AND id = ANY(%(ids)s::bigint[]) AND {_UNEMBEDDED}""",
        {"embedder": embedder, "homes": homes, "ids": [item["id"] for item in items]},
    )
    wanted = {row["id"] for row in still}
    rows = [
        (item["namespace"], item["id"], number(window), embedder, packed(vectors[window]))
        for item in items
        if item["id"] in wanted
        for window in windows.of_item(item["texts"])
    ]
    _copy_vectors(connection, rows)


def drop_old_vectors(connection: Connection) -> None:
    """Delete the vectors of embedders that are no longer recorded."""
    # A locked row is being deleted with its item.
    connection.execute(
        """DELETE FROM cuaderno.vectors WHERE (namespace, item, embedder, passage) IN (
               SELECT namespace, item, embedder, passage FROM cuaderno.vectors
               WHERE embedder NOT IN (SELECT id FROM cuaderno.embedders) FOR UPDATE SKIP LOCKED)"""
    )
