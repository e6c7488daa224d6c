"""Reads of items. An expired item is gone, whether or not it has been swept."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
from psycopg import sql

from cuaderno.database.pool import Connection
from cuaderno.models.embedder import Vectors
from cuaderno.store.digests import digest
from cuaderno.store.namespaces import Namespace, Searched, path
from cuaderno.store.ranking import Records

ALIVE = "(expires_at IS NULL OR expires_at > now())"
ITEM = np.dtype([("item", ">i8")])
_COLUMNS = "namespace, id, key, value, created_at, updated_at, ttl IS NOT NULL AS expires"


@dataclass(frozen=True)
class Row:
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


def by_key(connection: Connection, namespace: Namespace, key: str) -> Row | None:
    row = connection.execute(
        f"""SELECT {_COLUMNS} FROM cuaderno.items
            WHERE namespace = (SELECT id FROM cuaderno.namespaces WHERE digest = %s) AND digest = %s
            AND {ALIVE}""",
        [digest(path(namespace)), digest(key)],
    ).fetchone()
    return Row(**row) if row else None


def by_id(connection: Connection, homes: Sequence[int], ids: Sequence[int], *, texts: bool) -> list[Row]:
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
    return [Row(**row) for row in rows]


def keys_of(connection: Connection, homes: Mapping[int, int]) -> dict[int, str]:
    """By id, the keys of some items, given each one's namespace. All must exist."""
    rows = connection.execute(
        """SELECT item, key FROM unnest(%s::bigint[], %s::bigint[]) AS k (item, home), LATERAL (
               SELECT key FROM cuaderno.items
               WHERE (namespace, id) >= (k.home, k.item) ORDER BY namespace, id LIMIT 1) i""",
        [numbers(homes), numbers(homes.values())],
    )
    return {row["item"]: row["key"] for row in rows}


def latest(
    connection: Connection, searched: Searched, condition: sql.Composable | None, limit: int, offset: int
) -> list[Row]:
    # Only for a plain equality does Postgres read the primary key in order.
    homes = searched.ids[0] if len(searched.ids) == 1 else sql.SQL("ANY({}::bigint[])").format(searched.ids)
    query = sql.SQL(
        f"""SELECT {_COLUMNS} FROM cuaderno.items WHERE namespace = {{}} AND {ALIVE} AND {{}}
            ORDER BY id DESC LIMIT {{}} OFFSET {{}}"""
    )
    return [Row(**row) for row in connection.execute(query.format(homes, condition or True, limit, offset))]


def vectors(connection: Connection, namespace: Namespace, keys: Iterable[str]) -> dict[str, Vectors]:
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


def unembedded(connection: Connection, namespace: Namespace) -> list[str]:
    """The keys of some indexed items that have no vector."""
    found = connection.execute(
        """SELECT key FROM cuaderno.items i
           WHERE namespace = (SELECT id FROM cuaderno.namespaces WHERE digest = %s) AND texts <> '{}'
             AND NOT EXISTS (SELECT FROM cuaderno.vectors WHERE (namespace, item) = (i.namespace, i.id))
           LIMIT 200""",
        [digest(path(namespace))],
    )
    return [row["key"] for row in found]


def refresh(connection: Connection, rows: Sequence[Row]) -> None:
    """Start the items' TTLs again. A locked one is being overwritten or refreshed anyway."""
    connection.execute(
        f"""UPDATE cuaderno.items SET expires_at = now() + ttl WHERE (namespace, id) IN (
                SELECT namespace, id FROM cuaderno.items
                WHERE (namespace, id) IN (SELECT * FROM unnest(%s::bigint[], %s::bigint[])) AND {ALIVE}
                FOR NO KEY UPDATE SKIP LOCKED)""",
        [[row.namespace for row in rows], [row.id for row in rows]],
    )
