"""sketches."""

import threading
import time
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import NamedTuple, Self, TypeAlias

import numkong
import numpy as np
from numpy.typing import NDArray

from cuaderno.core.caching import cached_property
from cuaderno.database.pool import Connection
from cuaderno.models.embedder import Vectors
from cuaderno.store import queries
from cuaderno.store.queries import NamespaceRow, Searched
from cuaderno.store.ranking import Ids, Records, Scores

# MERGED: store.listings
# Lists with a record for some of a search's items: a word's postings, what passes a filter, traits.


LONG = 64
"""A word with fewer postings is looked up again each time, which its index makes cheap."""
_ENTRY_BYTES = 500


class ItemRecords(NamedTuple):
    records: Records
    places: Ids
    """Where each record's `item` is among the items searched."""

    @classmethod
    def among(cls, ids: Ids, records: Records) -> Self:
        """Leaves out the records of items that aren't among the sorted `ids`."""
        places = np.searchsorted(ids, records["item"])
        there = places < len(ids)
        there[there] = ids[places[there]] == records["item"][there]
        return cls(records.compress(there), places[there])

    @property
    def size(self) -> int:
        return self.records.nbytes + self.places.nbytes + _ENTRY_BYTES


class _CachedList(NamedTuple):
    placed: ItemRecords
    through: int
    """The namespace's last item when the list was read."""
    removed: int
    """How many items the namespace had lost by then. While it loses no more, the places hold."""


class ListCache:
    """The lists of one state of a namespace. It is emptied when they outgrow `room` bytes."""

    def __init__(self, removed: int = 0, room: int = 0, earlier: "ListCache | None" = None) -> None:
        self.removed = removed
        self.lists: dict[Hashable, _CachedList] = earlier.lists.copy() if earlier else {}
        self._room = room
        self._used: int = earlier._used if earlier else 0

    def keep(self, key: Hashable, placed: ItemRecords, through: int) -> None:
        if self._used > self._room:
            self.lists, self._used = {}, 0
        before = self.lists.get(key)
        self.lists[key] = _CachedList(placed, through, self.removed)
        self._used += placed.size - (before.placed.size if before else 0)


class Listing:
    """One list for one search. Postgres is asked only for the items `after` those on the shelf.

    A list that takes a scan of every item is kept however short it is. Others set the `least` worth keeping.
    """

    def __init__(self, shelf: ListCache | None, key: Hashable, least: int = 0) -> None:
        self._shelf, self._key, self._least = shelf, key, least
        self._kept = shelf.lists.get(key) if shelf else None
        self.after = self._kept.through if self._kept else 0

    def complete(self, ids: Ids, later: Records) -> ItemRecords:
        shelf, kept = self._shelf, self._kept
        if shelf and kept and kept.removed == shelf.removed and len(ids) and kept.through == ids[-1]:
            return kept.placed
        placed = ItemRecords.among(ids, later)
        if shelf and kept:
            earlier = (
                kept.placed if kept.removed == shelf.removed else ItemRecords.among(ids, kept.placed.records)
            )
            placed = joined([earlier, placed])
        if shelf and len(ids) and len(placed.places) >= self._least:
            shelf.keep(self._key, placed, int(ids[-1]))
        return placed


def joined(lists: list[ItemRecords]) -> ItemRecords:
    lists = [each for each in lists if len(each.places)] or lists[:1]
    if len(lists) == 1:
        return lists[0]
    return ItemRecords(
        np.concatenate([each.records for each in lists]), np.concatenate([each.places for each in lists])
    )


# MERGED: store.sketch
# A large namespace as one process remembers it: a byte for each dimension, and its lists. No I/O.
#
# An id names one version of an item, and within a namespace ids rise in the order of their commits.
# So nothing here goes stale: items only come after the last one, or go.


BLOCK_ROWS = 4096
"""A change copies the blocks that it touches, and shares the rest with the searches under way."""


class VectorBlock(NamedTuple):
    """One row for each window, by rising item."""

    items: Ids
    codes: NDArray[np.int8]
    scales: Vectors

    @classmethod
    def of(cls, items: Ids, vectors: Vectors) -> Self:
        scales = np.abs(vectors).max(axis=1) / 127
        return cls(items, np.rint(vectors / np.where(scales, scales, 1)[:, None]).astype(np.int8), scales)

    def followed_by(self, other: "VectorBlock") -> "VectorBlock":
        return VectorBlock(
            np.concatenate([self.items, other.items]),
            np.concatenate([self.codes, other.codes]),
            np.concatenate([self.scales, other.scales]),
        )

    def without(self, gone: Ids) -> "VectorBlock":
        touched = np.searchsorted(gone, self.items[0]) < np.searchsorted(gone, self.items[-1], "right")
        if not touched:
            return self
        kept = ~np.isin(self.items, gone)
        return VectorBlock(self.items[kept], self.codes[kept], self.scales[kept])


@dataclass(frozen=True, eq=False)
class Sketch:
    origin: str
    indexed: int = 0
    removed: int = 0
    """These two counts of the namespace say which state of it this is."""
    blocks: tuple[VectorBlock, ...] = ()
    shelf: ListCache = field(default_factory=ListCache)

    @property
    def ids(self) -> Ids:
        return self._grouped[0]

    @property
    def last(self) -> int:
        return int(self.blocks[-1].items[-1]) if self.blocks else 0

    @cached_property
    def size(self) -> int:
        """In bytes, without the shelf, which may take half as much again."""
        return _size(self.blocks)

    def is_ahead_of(self, home: NamespaceRow) -> bool:
        return self.removed > home.removed or self.indexed + self.removed > home.indexed + home.removed

    def holding(self, ids: Sequence[int]) -> Ids:
        """Those of the items that it has, sorted."""
        wanted = np.unique(np.array(ids, np.int64))
        held: Ids = wanted[np.searchsorted(self.ids, wanted) < np.searchsorted(self.ids, wanted, "right")]
        return held

    def changed(self, gone: Ids, added: Sequence[VectorBlock], home: NamespaceRow) -> "Sketch":
        """`gone` is sorted, and the items `added` come after those that stay."""
        blocks: list[VectorBlock] = []
        for block in (*(each.without(gone) for each in self.blocks), *added):
            if blocks and len(blocks[-1].items) + len(block.items) <= BLOCK_ROWS:
                blocks[-1] = blocks[-1].followed_by(block)
            elif len(block.items):
                blocks.append(block)
        shelf = ListCache(home.removed, _size(blocks) // 2, self.shelf)
        return Sketch(self.origin, home.indexed, home.removed, tuple(blocks), shelf)

    def cosines(self, vectors: Sequence[Vectors]) -> Scores:
        """For each of `ids`, its best cosine with any of the vectors, to about a thousandth."""
        asked = VectorBlock.of(np.arange(len(vectors)), np.stack(vectors))
        found = [np.empty(0, np.float32)]
        for block in self.blocks:
            products = np.asarray(numkong.cdist(asked.codes, block.codes, metric="dot", out_dtype="float32"))
            found.append(reduce(np.maximum, products * asked.scales[:, None]) * block.scales)
        cosines, starts = np.concatenate(found, dtype=np.float64), self._grouped[1]
        return cosines if len(starts) == len(cosines) else np.maximum.reduceat(cosines, starts)

    @cached_property
    def _grouped(self) -> tuple[Ids, Ids]:
        """The items, and the first row of each."""
        rows = np.concatenate([np.empty(0, np.int64), *(block.items for block in self.blocks)])
        starts = np.flatnonzero(np.diff(rows, prepend=0))
        return rows[starts], starts


def bytes_for(rows: int, dimensions: int) -> int:
    return rows * (dimensions + 28)


def _size(blocks: Sequence[VectorBlock]) -> int:
    return sum(bytes_for(*block.codes.shape) for block in blocks)


# MERGED: store.sketches
# The sketches that one process holds, within a budget, and how they catch up with Postgres.


Held: TypeAlias = Mapping[int, Sketch]

LARGE = 1500
"""From about this many vectors on, a namespace is sketched."""
_WORDS_IN_A_WINDOW = 50
_IDLE_SECONDS = 600


class Sketches:
    def __init__(self, budget: int) -> None:
        self.held: Held = {}
        """Replaced, never changed, so that a search can keep it as it was before its snapshot."""
        self._budget = budget
        self._used: dict[int, float] = {}
        self._changing = threading.Lock()
        self._loading = threading.Lock()

    def of(
        self, connection: Connection, searched: Searched, home: NamespaceRow, dimensions: int, earlier: Held
    ) -> Sketch | None:
        """The namespace as this transaction sees it. None leaves the search to Postgres."""
        if home.indexed + home.length // _WORDS_IN_A_WINDOW < LARGE:
            if home.id in self.held:
                with self._changing:
                    self.held = {id: sketch for id, sketch in self.held.items() if id != home.id}
            return None
        self._used[home.id] = time.monotonic()
        known = [each[home.id] for each in (self.held, earlier) if home.id in each]
        known = [each for each in known if each.origin == searched.origin]
        if known:
            start = next((each for each in known if not each.is_ahead_of(home)), None)
            return start and self._caught_up(connection, searched, home, dimensions, start)
        if not self._has_room(home.id, bytes_for(home.indexed, dimensions)):
            return None
        # One at a time: a crowd of first searches would each read every vector into memory.
        if not self._loading.acquire(blocking=False):
            return None
        try:
            return self._caught_up(connection, searched, home, dimensions, Sketch(searched.origin))
        finally:
            self._loading.release()

    def _caught_up(
        self, connection: Connection, searched: Searched, home: NamespaceRow, dimensions: int, sketch: Sketch
    ) -> Sketch | None:
        if (len(sketch.ids), sketch.removed) == (home.indexed, home.removed):
            return sketch
        where = f"namespace = {home.id:d} AND embedder = {searched.embedder:d}"
        rows = _rows(connection, f"{where} AND item > {sketch.last:d}")
        removed = queries.removed_since(connection, home, sketch.removed) if sketch.blocks else []
        gone = sketch.holding(removed or [])
        if sketch.blocks and (
            removed is None or len(sketch.ids) - len(gone) + len(np.unique(rows)) != home.indexed
        ):
            before = _rows(connection, f"{where} AND item <= {sketch.last:d}")
            if np.isin(before, sketch.ids).all():
                gone = sketch.ids[~np.isin(sketch.ids, before)]
            else:  # The end of a reindex gives older items their vectors late.
                sketch, rows = Sketch(sketch.origin), np.concatenate([before, rows])
        if not self._has_room(home.id, sketch.size + bytes_for(len(rows), dimensions)):
            return None
        starts = np.unique(rows[::BLOCK_ROWS]).tolist()
        added = [
            _block(connection, f"{where} AND item >= {start:d} AND item < {end:d}", dimensions)
            for start, end in zip(starts, [*starts[1:], 2**63 - 1], strict=False)
        ]
        sketch = sketch.changed(gone, added, home)
        with self._changing:
            other = self.held.get(home.id)
            if not (other and other.origin == sketch.origin and other.is_ahead_of(home)):
                self.held = {**self.held, home.id: sketch}
        return sketch

    def _has_room(self, id: int, size: int) -> bool:
        """Only idle sketches give way. Loading them in turns would be slower than searching in Postgres."""
        with self._changing:
            idle = time.monotonic() - _IDLE_SECONDS
            for each in [each for each, used in self._used.copy().items() if used < idle]:
                del self._used[each]
            held = {each: sketch for each, sketch in self.held.items() if each in self._used}
            fits = size + sum(sketch.size for each, sketch in held.items() if each != id) <= self._budget
            self.held = {each: sketch for each, sketch in held.items() if fits or each != id}
        return fits


def _rows(connection: Connection, where: str) -> Ids:
    """The item of each vector, in order."""
    query = f"SELECT string_agg(int8send(item), '') FROM cuaderno.vectors WHERE {where}"
    return np.sort(queries.records(connection, query, queries.ITEM)["item"], kind="stable")


def _block(connection: Connection, where: str, dimensions: int) -> VectorBlock:
    record = np.dtype([("item", ">i8"), ("header", "V4"), ("vector", ">f4", (dimensions,))])
    query = f"""SELECT string_agg(int8send(item) || cuaderno.packed(embedding), '')
                FROM cuaderno.vectors WHERE {where}"""
    rows = queries.records(connection, query, record)
    order = np.argsort(rows["item"], kind="stable")
    return VectorBlock.of(rows["item"][order], rows["vector"][order])
