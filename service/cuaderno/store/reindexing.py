"""Change the embedder. New vectors are written beside the old, which serve until one commit swaps them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias

from cuaderno.core.errors import Conflict
from cuaderno.database.pool import Connection, Database
from cuaderno.models.embedder import Embedder, Vectors
from cuaderno.store import embedders, queries, windows
from cuaderno.store.digests import number

Progress: TypeAlias = Callable[[int, int], object]
"""Called with how many items are done, and how many there are to do."""

_BATCH = 64
_CATCH_UPS = 3
_LACKING = """texts <> '{}' AND NOT EXISTS (
    SELECT FROM cuaderno.vectors
    WHERE (namespace, item, embedder) = (i.namespace, i.id, %(embedder)s) OFFSET 0)"""


def reindex(database: Database, embedder: Embedder, progress: Progress | None) -> int:
    """Return how many items this call embedded. What an interrupted call had done is kept."""
    _ = embedder.fingerprint  # Cached, so that no transaction waits for the model.
    target = database.retrying(partial(_begin, embedder=embedder))
    done = 0

    def fill() -> int:
        """One pass over the items that have no vector of the new embedder."""
        nonlocal done
        start, after = done, (0, 0)
        # A pass stops at the newest item that it began with, or it would chase a busy writer for ever.
        count, newest = database.retrying(partial(_count, target=target))
        while items := database.retrying(partial(_next, target=target, after=after, newest=newest)):
            if progress:
                progress(done, start + count)
            texts = list({window for item in items for window in windows.of_item(item["texts"])})
            vectors = dict(zip(texts, embedder.documents(texts), strict=True))
            database.retrying(partial(_save, target=target, items=items, vectors=vectors), "reindex.batch")
            done, after = done + len(items), (items[-1]["namespace"], items[-1]["id"])
        if progress and done > start:
            progress(done, done)
        return done - start

    for _pass in range(_CATCH_UPS):
        if not fill():
            break
    database.retrying(partial(_switch, target=target), "reindex.switch")
    fill()  # What the old embedder wrote in the last moment. It can write no more.
    database.retrying(_drop_old_vectors, "reindex.cleanup")
    return done


def _begin(connection: Connection, embedder: Embedder) -> int:
    embedders.hold_alone(connection)
    return (
        embedders.find(connection, embedder, current=True)
        or embedders.find(connection, embedder, current=False)
        or embedders.register(connection, embedder, current=False)
    )


def _count(connection: Connection, target: int) -> tuple[int, int]:
    query = f"SELECT count(*), max(id) FROM cuaderno.items i WHERE {_LACKING}"
    [row] = connection.execute(query, {"embedder": target})
    return row["count"], row["max"] or 0


def _next(connection: Connection, target: int, after: tuple[int, int], newest: int) -> list[dict[str, Any]]:
    return connection.execute(
        f"""SELECT namespace, id, texts FROM cuaderno.items i
            WHERE (namespace, id) > (%(namespace)s, %(id)s) AND id <= %(newest)s AND {_LACKING}
            ORDER BY namespace, id LIMIT {_BATCH}""",
        {"embedder": target, "namespace": after[0], "id": after[1], "newest": newest},
    ).fetchall()


def _save(
    connection: Connection, target: int, items: Sequence[dict[str, Any]], vectors: dict[str, Vectors]
) -> None:
    embedders.hold(connection)
    _require(connection, target)
    homes = [item["namespace"] for item in items]
    queries.lock_namespace_ids(connection, homes)
    # An item that was overwritten since has another id, and the next pass takes it.
    still = connection.execute(
        f"""SELECT id FROM cuaderno.items i
            WHERE namespace = ANY(%(homes)s::bigint[]) AND id = ANY(%(ids)s::bigint[]) AND {_LACKING}""",
        {"embedder": target, "homes": homes, "ids": [item["id"] for item in items]},
    )
    wanted = {row["id"] for row in still}
    rows = [
        (item["namespace"], item["id"], number(window), target, vectors[window])
        for item in items
        if item["id"] in wanted
        for window in windows.of_item(item["texts"])
    ]
    queries.copy_vectors(connection, rows)


def _switch(connection: Connection, target: int) -> None:
    embedders.hold_alone(connection)
    _require(connection, target)
    connection.execute("DELETE FROM cuaderno.embedders WHERE id <> %s", [target])
    connection.execute("UPDATE cuaderno.embedders SET is_current = true")


def _require(connection: Connection, target: int) -> None:
    if not connection.execute("SELECT FROM cuaderno.embedders WHERE id = %s", [target]).rowcount:
        raise Conflict("A reindex to another embedder has taken over from this one. Nothing was lost.")


def _drop_old_vectors(connection: Connection) -> None:
    # A locked row is being deleted with its item.
    connection.execute(
        """DELETE FROM cuaderno.vectors WHERE (namespace, item, embedder, passage) IN (
               SELECT namespace, item, embedder, passage FROM cuaderno.vectors
               WHERE embedder NOT IN (SELECT id FROM cuaderno.embedders) FOR UPDATE SKIP LOCKED)"""
    )
