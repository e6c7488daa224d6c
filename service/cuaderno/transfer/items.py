"""The Store's items, out of a database and into one."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from langgraph.store.base import PutOp

from cuaderno.core.errors import InvalidInput
from cuaderno.core.labels import Labels, namespace
from cuaderno.database.pool import Connection
from cuaderno.models.embedder import Vectors
from cuaderno.store import identity, namespaces, operations
from cuaderno.store.digests import digest
from cuaderno.store.index import Index
from cuaderno.store.reading import ALIVE
from cuaderno.store.writing import Draft
from cuaderno.transfer.cursors import streamed
from cuaderno.transfer.outcome import ADDED, DIFFERENT, SAME, Ruling, added
from cuaderno.transfer.records import Item, Record
from cuaderno.transfer.staging import Batch

EXPIRED = Ruling("skipped")

# The items that mirror learnings are left out: importing a learning makes its item again.
_EXPORTED = rf"""
    SELECT string_to_array(left(path, -1), '.') AS namespace, key, value, texts AS indexed_texts,
           created_at, updated_at, extract(epoch FROM ttl)::float8 AS ttl_seconds, expires_at
    FROM cuaderno.namespaces n JOIN cuaderno.items i ON i.namespace = n.id
    WHERE starts_with(path, %s) AND path !~ '^cuaderno\.(s[^.]+\.)+learnings\.' AND {ALIVE}
    ORDER BY i.id"""


def export(connection: Connection, labels: Labels, emit: Callable[[Record], None]) -> None:
    with streamed(connection, _EXPORTED, [namespaces.path(namespace(labels)[:-1])]) as found:
        for row in found:
            emit(Item(**row))


def draft(item: Item) -> Draft:
    """Raises what `put` would for this item."""
    minutes = None if item.ttl_seconds is None else item.ttl_seconds / 60
    op = PutOp(tuple(item.namespace), item.key, item.value, False, minutes)
    operations.check(op)
    if not all(text.strip() for text in item.indexed_texts):
        raise InvalidInput("One of the item's indexed texts is empty.")
    return replace(operations.draft(op, ()), texts=tuple(item.indexed_texts))


def judge(connection: Connection, batch: Batch[Item]) -> dict[int, Ruling]:
    found = connection.execute(
        f"""SELECT line, ends <= now() AS expired, (
                SELECT value = given::jsonb FROM cuaderno.items
                WHERE namespace = (SELECT id FROM cuaderno.namespaces WHERE digest = home)
                  AND digest = name AND {ALIVE}) AS same
            FROM unnest(%s::bigint[], %s::uuid[], %s::uuid[], %b::text[], %s::timestamptz[])
                 AS k (line, home, name, given, ends)""",
        [
            list(batch),
            *_digests(batch),
            [draft(item).value for item in batch.values()],
            [item.expires_at for item in batch.values()],
        ],
    )
    by_sameness = {None: ADDED, True: SAME, False: DIFFERENT}
    return {row["line"]: EXPIRED if row["expired"] else by_sameness[row["same"]] for row in found}


def embed(index: Index, batch: Batch[Item]) -> dict[str, Vectors]:
    return index.embed([draft(item) for item in batch.values()])


def write(
    connection: Connection, index: Index, batch: Batch[Item], vectors: Mapping[str, Vectors]
) -> dict[int, Ruling]:
    """Write items that were judged new, unless somebody has put them since."""
    identity.hold(connection)
    homes = namespaces.lock(connection, (tuple(item.namespace) for item in batch.values()))
    rulings = judge(connection, batch)
    new = added(batch, rulings)
    index.write(connection, [draft(item) for item in new.values()], vectors)
    connection.execute(
        """UPDATE cuaderno.items i SET (created_at, updated_at, expires_at) = (created, updated, ends)
           FROM unnest(%s::uuid[], %s::uuid[], %s::timestamptz[], %s::timestamptz[], %s::timestamptz[])
                AS k (home, name, created, updated, ends)
           JOIN cuaderno.namespaces n ON n.digest = home
           WHERE i.namespace = n.id AND i.digest = name""",
        [
            *_digests(new),
            [item.created_at for item in new.values()],
            [item.updated_at for item in new.values()],
            [item.expires_at for item in new.values()],
        ],
    )
    namespaces.drop_empty(connection, list(homes.values()))
    return rulings


def _digests(batch: Batch[Item]) -> tuple[list[object], list[object]]:
    return (
        [digest(namespaces.path(tuple(item.namespace))) for item in batch.values()],
        [digest(item.key) for item in batch.values()],
    )
