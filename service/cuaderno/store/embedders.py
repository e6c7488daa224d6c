"""Which embedder made the stored vectors: the refusal of any other, and the change to another."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import numpy as np

from cuaderno.core.errors import Conflict, DatabaseUnavailable, ModelError
from cuaderno.core.text import storable
from cuaderno.database.pool import Connection, Database
from cuaderno.models.embedder import PROBES, Embedder, Vectors
from cuaderno.store import queries, windows

Progress: TypeAlias = Callable[[int, int], object]
"""Called with how many items are done, and how many there are to do."""

DIMENSIONS = 16_000
_SAME_MODEL = 0.97  # Leaves room for other hardware and for quantised weights.
_CATCH_UPS = 3


def current(connection: Connection, embedder: Embedder) -> int:
    """The id under which this embedder's vectors are stored. Raises if another made the stored vectors."""
    row = queries.embedder_row(connection, current=True)
    if row is None:
        raise DatabaseUnavailable("The database has items but no embedder, as it does during a restore.")
    if (found := _id_if_same(row, embedder)) is None:
        raise ModelError(
            f"The stored vectors were made by {row['name']} ({_fingerprint(row).shape[1]} dimensions), and "
            f"this embedder, {embedder.name} ({embedder.fingerprint.shape[1]} dimensions), gives other "
            "vectors. Use the first again (CUADERNO_EMBEDDER), or change to the second with "
            "`cuaderno reindex` or `memory.store.reindex()`."
        )
    return found


def claim(connection: Connection, embedder: Embedder, *, gently: bool = False) -> None:
    """Check the embedder before a write. A Store with no vectors takes any.

    Conversations are then embedded again, so their own claim is made `gently`: it takes nothing over.
    """
    if _find(connection, embedder, current=True) is not None:
        return
    _refuse_unless_empty(connection, embedder, gently)
    queries.hold_embedder(connection, alone=True)
    if _find(connection, embedder, current=True) is None:
        _refuse_unless_empty(connection, embedder, gently)
        _register(connection, embedder, current=True)


def for_writing(connection: Connection, embedder: Embedder) -> int:
    """As `current`, for a writer that holds the embedder. A restore may have undone the process's `claim`."""
    if (found := _find(connection, embedder, current=True)) is not None:
        return found
    _refuse_unless_empty(connection, embedder)
    # Two writers that waited here would each wait for the other.
    if not queries.try_to_hold_embedder_alone(connection):
        raise DatabaseUnavailable("The database has lost its embedder, and other writes are under way.")
    claim(connection, embedder)
    return current(connection, embedder)


def reindex(database: Database, embedder: Embedder, progress: Progress | None) -> int:
    """Change to this embedder, and count the items embedded. What an interrupted call had done is kept.

    New vectors are written beside the old, which serve until one commit swaps them.
    """
    _ = embedder.fingerprint  # Cached, so that no transaction waits for the model.
    target = database.retrying(partial(_begin_reindex, embedder=embedder))
    done = 0

    def hold(connection: Connection, *, alone: bool) -> None:
        queries.hold_embedder(connection, alone=alone)
        if not queries.embedder_exists(connection, target):
            raise Conflict("A reindex to another embedder has taken over from this one. Nothing was lost.")

    def save(items: list[queries.Row], vectors: dict[str, Vectors], connection: Connection) -> None:
        hold(connection, alone=False)
        queries.add_vectors(connection, target, items, vectors)

    def switch(connection: Connection) -> None:
        hold(connection, alone=True)
        queries.switch_embedder(connection, target)

    def fill() -> int:
        """One pass over the items that have no vector of the new embedder."""
        nonlocal done
        start, after = done, None
        # A pass stops at the newest item that it began with, or it would chase a busy writer for ever.
        count, newest = database.retrying(partial(queries.count_unembedded, embedder=target))
        batch = partial(queries.next_unembedded, embedder=target, newest=newest)
        while items := database.retrying(partial(batch, after=after)):
            if progress:
                progress(done, start + count)
            texts = list({window for item in items for window in windows.of_item(item["texts"])})
            vectors = dict(zip(texts, embedder.documents(texts), strict=True))
            database.retrying(partial(save, items, vectors), "reindex.batch")
            done, after = done + len(items), items[-1]
        if progress and done > start:
            progress(done, done)
        return done - start

    for _pass in range(_CATCH_UPS):
        if not fill():
            break
    database.retrying(switch, "reindex.switch")
    fill()  # What the old embedder wrote in the last moment. It can write no more.
    database.retrying(queries.drop_old_vectors, "reindex.cleanup")
    return done


def _begin_reindex(connection: Connection, embedder: Embedder) -> int:
    queries.hold_embedder(connection, alone=True)
    return (
        _find(connection, embedder, current=True)
        or _find(connection, embedder, current=False)
        or _register(connection, embedder, current=False)
    )


def _find(connection: Connection, embedder: Embedder, *, current: bool) -> int | None:
    """The id of the current embedder, or of the next one, if that is this embedder."""
    row = queries.embedder_row(connection, current=current)
    return _id_if_same(row, embedder) if row else None


def _id_if_same(row: queries.Row, embedder: Embedder) -> int | None:
    ours, stored = embedder.fingerprint, _fingerprint(row)
    # Between unit vectors, this distance is 1 - cosine. It also holds for a vector of zeros.
    same = ours.shape == stored.shape and (((ours - stored) ** 2).sum(axis=1) / 2).max() <= 1 - _SAME_MODEL
    return int(row["id"]) if same else None


def _fingerprint(row: queries.Row) -> Vectors:
    return np.frombuffer(row["fingerprint"], "<f4").reshape(len(PROBES), -1)


def _register(connection: Connection, embedder: Embedder, *, current: bool) -> int:
    if (size := embedder.fingerprint.shape[1]) > DIMENSIONS:
        raise ModelError(f"{embedder.name} makes vectors of {size:,} numbers; pgvector holds {DIMENSIONS:,}.")
    fingerprint = embedder.fingerprint.astype("<f4").tobytes()
    return queries.replace_embedder(connection, storable(embedder.name), fingerprint, current=current)


def _refuse_unless_empty(connection: Connection, embedder: Embedder, gently: bool = False) -> None:
    # `current` looks again, since the first write of this same embedder may have come in between.
    if queries.has_vectors(connection, of_conversations=gently):
        current(connection, embedder)
