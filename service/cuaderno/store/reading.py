"""Reads of items. An expired item is gone, whether or not it has been swept."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
from psycopg import sql

from cuaderno.database.pool import Connection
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
    """The items `ids`, each in the namespace at the same place in `homes`, in that order."""
    rows = connection.execute(
        f"""SELECT i.*
            FROM unnest(%s::bigint[], %s::bigint[]) WITH ORDINALITY AS k (home, item, place), LATERAL (
                SELECT {_COLUMNS} {", texts" if texts else ""} FROM cuaderno.items
                WHERE (namespace, id) = (k.home, k.item) LIMIT 1) i
            ORDER BY place""",
        [numbers(homes), numbers(ids)],
        binary=True,
    )
    return [Row(**row) for row in rows]


def latest(
    connection: Connection, searched: Searched, condition: sql.Composable | None, limit: int, offset: int
) -> list[Row]:
    query = sql.SQL("SELECT {} FROM cuaderno.items WHERE {} ORDER BY id DESC LIMIT {} OFFSET {}")
    rows = connection.execute(query.format(sql.SQL(_COLUMNS), _passing(searched, condition), limit, offset))
    return [Row(**row) for row in rows]


def exists(connection: Connection, namespaces: Iterable[Namespace], condition: sql.Composable | None) -> bool:
    query = sql.SQL(
        f"""SELECT FROM cuaderno.namespaces n, LATERAL (
                SELECT FROM cuaderno.items WHERE namespace = n.id AND {ALIVE} AND {{}} ORDER BY id LIMIT 1) i
            WHERE digest = ANY({{}}) LIMIT 1"""
    ).format(condition or True, [digest(path(namespace)) for namespace in namespaces])
    return bool(connection.execute(query).rowcount)


def _passing(searched: Searched, condition: sql.Composable | None) -> sql.Composable:
    """Live items of these namespaces that pass a filter. Its statement must take no parameters."""
    # Only for a plain equality does Postgres read the primary key in order.
    where = "namespace = {}" if len(searched.ids) == 1 else "namespace = ANY({}::bigint[])"
    home = sql.SQL(where).format(searched.ids[0] if len(searched.ids) == 1 else searched.ids)
    return sql.SQL(" AND ").join([home, sql.SQL(ALIVE), *([] if condition is None else [condition])])


def refresh(connection: Connection, rows: Sequence[Row]) -> None:
    """Start the items' TTLs again. A locked one is being overwritten or refreshed anyway."""
    connection.execute(
        f"""UPDATE cuaderno.items SET expires_at = now() + ttl WHERE (namespace, id) IN (
                SELECT namespace, id FROM cuaderno.items
                WHERE (namespace, id) IN (SELECT * FROM unnest(%s::bigint[], %s::bigint[])) AND {ALIVE}
                FOR NO KEY UPDATE SKIP LOCKED)""",
        [[row.namespace for row in rows], [row.id for row in rows]],
    )
