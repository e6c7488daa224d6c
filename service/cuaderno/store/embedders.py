"""Which embedder made the stored vectors, and the refusal of any other."""

import numpy as np

from cuaderno.core.errors import DatabaseUnavailable, ModelError
from cuaderno.core.text import storable
from cuaderno.database.pool import Connection
from cuaderno.models.embedder import PROBES, Embedder

DIMENSIONS = 16_000
_LOCK = int.from_bytes(b"embedder")
_SAME_MODEL = 0.97  # Leaves room for other hardware and for quantised weights.


def hold(connection: Connection) -> None:
    """Keep the current embedder current until this transaction ends."""
    connection.execute("SELECT pg_advisory_xact_lock_shared(%s), cuaderno.require_whole()", [_LOCK])


def hold_alone(connection: Connection) -> None:
    """Wait for the writes in progress, and keep new ones out until this transaction ends."""
    connection.execute("SELECT pg_advisory_xact_lock(%s), cuaderno.require_whole()", [_LOCK])


def find(connection: Connection, embedder: Embedder, *, current: bool) -> int | None:
    """The id of the current embedder, or of the next one, if that is this embedder."""
    row = connection.execute(
        "SELECT id, fingerprint FROM cuaderno.embedders WHERE is_current = %s", [current], binary=True
    ).fetchone()
    if row is None:
        return None
    ours, stored = embedder.fingerprint, np.frombuffer(row["fingerprint"], "<f4").reshape(len(PROBES), -1)
    # Between unit vectors, this distance is 1 - cosine. It also holds for a vector of zeros.
    same = ours.shape == stored.shape and (((ours - stored) ** 2).sum(axis=1) / 2).max() <= 1 - _SAME_MODEL
    return int(row["id"]) if same else None


def register(connection: Connection, embedder: Embedder, *, current: bool) -> int:
    """Make this the current embedder or the next one. The caller holds the lock alone."""
    if (size := embedder.fingerprint.shape[1]) > DIMENSIONS:
        raise ModelError(f"{embedder.name} makes vectors of {size:,} numbers; pgvector holds {DIMENSIONS:,}.")
    connection.execute("DELETE FROM cuaderno.embedders WHERE is_current = %s", [current])
    [row] = connection.execute(
        "INSERT INTO cuaderno.embedders (name, fingerprint, is_current) VALUES (%s, %s, %s) RETURNING id",
        [storable(embedder.name), embedder.fingerprint.astype("<f4").tobytes(), current],
    )
    return int(row["id"])


def claim(connection: Connection, embedder: Embedder, *, gently: bool = False) -> None:
    """Check the embedder before a write. A Store with no vectors takes any.

    Conversations are then embedded again, so their own claim is made `gently`: it takes nothing over.
    """
    if find(connection, embedder, current=True) is not None:
        return
    _refuse_unless_empty(connection, embedder, gently)
    hold_alone(connection)
    if find(connection, embedder, current=True) is None:
        _refuse_unless_empty(connection, embedder, gently)
        register(connection, embedder, current=True)


def current(connection: Connection, embedder: Embedder) -> int:
    """The id under which this embedder's vectors are stored."""
    found = find(connection, embedder, current=True)
    if found is None:
        raise _mismatch(connection, embedder)
    return found


def for_writing(connection: Connection, embedder: Embedder) -> int:
    """As `current`, for a caller of `hold`. A restore may have undone this process's `claim`."""
    if (found := find(connection, embedder, current=True)) is not None:
        return found
    _refuse_unless_empty(connection, embedder)
    # Two writers that waited here would each wait for the other.
    if not connection.execute("SELECT WHERE pg_try_advisory_xact_lock(%s)", [_LOCK]).rowcount:
        raise DatabaseUnavailable("The database has lost its embedder, and other writes are under way.")
    claim(connection, embedder)
    return current(connection, embedder)


def _refuse_unless_empty(connection: Connection, embedder: Embedder, gently: bool = False) -> None:
    # Looking again, since the first write of this same embedder may have come in between.
    query = """SELECT WHERE EXISTS (SELECT FROM cuaderno.vectors) OR %s AND EXISTS (
                   SELECT FROM cuaderno.entries
                   WHERE embedder = (SELECT id FROM cuaderno.embedders WHERE is_current))"""
    if connection.execute(query, [gently]).rowcount:
        current(connection, embedder)


def _mismatch(connection: Connection, embedder: Embedder) -> ModelError | DatabaseUnavailable:
    row = connection.execute(
        "SELECT name, length(fingerprint) AS size FROM cuaderno.embedders WHERE is_current"
    ).fetchone()
    if row is None:
        return DatabaseUnavailable("The database has items but no embedder, as it does during a restore.")
    return ModelError(
        f"The stored vectors were made by {row['name']} ({row['size'] // 4 // len(PROBES)} dimensions), and "
        f"this embedder, {embedder.name} ({embedder.fingerprint.shape[1]} dimensions), gives other vectors. "
        "Use the first again (CUADERNO_EMBEDDER), or change to the second with `cuaderno reindex` "
        "or `memory.store.reindex()`."
    )
