"""A process's compact copies of large namespaces, within a budget, and how they catch up with Postgres.

A sketch has a byte for each dimension of each vector, and a cache of lists such as a word's postings.
An id names one version of an item, and within a namespace ids rise in the order of their commits.
So nothing in a sketch goes stale: items only come after the last one, or go.
"""

import threading
import time
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import accumulate, pairwise
from typing import NamedTuple, Self, TypeAlias

import numkong
import numpy as np
from numpy.typing import NDArray

from cuaderno.core.caching import cached_property
from cuaderno.database.pool import Connection
from cuaderno.models.embedder import Vectors
from cuaderno.store import queries, ranking
from cuaderno.store.queries import NamespaceRow, Searched
from cuaderno.store.ranking import Ids, Records, Scores

Held: TypeAlias = Mapping[int, "Sketch"]
"""Sketches by the ids of their namespaces."""

LARGE = 1500
"""From about this many vectors on, a namespace is sketched."""
BLOCK_ROWS = 4096
"""A change copies the blocks that it touches, and shares the rest with the searches under way."""
LONG = 64
"""A word with fewer postings isn't cached but looked up each time, which its index makes cheap."""
_WORDS_IN_A_WINDOW = 50
_IDLE_SECONDS = 600
_LIST_BYTES = 500
_NO_END = 2**63 - 1


class Sketches:
    """The sketches that one process holds. `budget` is in bytes."""

    def __init__(self, budget: int) -> None:
        self.held: Held = {}
        """Replaced, never changed, so that a search can keep it as it was before its snapshot."""
        self._budget = budget
        self._used: dict[int, float] = {}
        self._changing = threading.Lock()
        self._loading = threading.Lock()

    def up_to_date(self, searched: Searched) -> Held | None:
        """The sketches of the large ones among these namespaces. None if any is missing or out of date."""
        held, found = self.held, {}
        for home in searched.by_id.values():
            if (sketch := held.get(home.id)) and sketch.origin == searched.origin and sketch.shows(home):
                found[home.id], self._used[home.id] = sketch, time.monotonic()
            elif sketch or _is_large(home):
                return None
        return found

    def caught_up(self, connection: Connection, searched: Searched, dimensions: int, earlier: Held) -> Held:
        """The large namespaces as this snapshot sees them. Those left out are searched in Postgres.

        Another thread may take a sketch past the snapshot. What was held `earlier` can't be ahead of it.
        """
        homes = searched.by_id.values()
        found = {home.id: self._of(connection, searched, home, dimensions, earlier) for home in homes}
        return {id: sketch for id, sketch in found.items() if sketch}

    def _of(
        self, connection: Connection, searched: Searched, home: NamespaceRow, dimensions: int, earlier: Held
    ) -> "Sketch | None":
        if not _is_large(home):
            if home.id in self.held:
                with self._changing:
                    self.held = {id: sketch for id, sketch in self.held.items() if id != home.id}
            return None
        self._used[home.id] = time.monotonic()
        known = [each[home.id] for each in (self.held, earlier) if home.id in each]
        if known := [each for each in known if each.origin == searched.origin]:
            start = next((each for each in known if not each.is_ahead_of(home)), None)
            return start and self._updated(connection, searched, home, dimensions, start)
        if not self._has_room(home.id, bytes_for(home.indexed, dimensions)):
            return None
        # One at a time: a crowd of first searches would each read every vector into memory.
        if not self._loading.acquire(blocking=False):
            return None
        try:
            return self._updated(connection, searched, home, dimensions, Sketch(searched.origin))
        finally:
            self._loading.release()

    def _updated(
        self,
        connection: Connection,
        searched: Searched,
        home: NamespaceRow,
        dimensions: int,
        sketch: "Sketch",
    ) -> "Sketch | None":
        if sketch.shows(home):
            return sketch
        source = connection, home.id, searched.embedder
        rows = queries.vector_owners(*source, range(sketch.last + 1, _NO_END))
        removed = queries.removed_since(connection, home, sketch.removed) if sketch.blocks else []
        gone = sketch.holding(removed or [])
        if sketch.blocks and (
            removed is None or len(sketch.ids) - len(gone) + len(np.unique(rows)) != home.indexed
        ):
            before = queries.vector_owners(*source, range(sketch.last + 1))
            if np.isin(before, sketch.ids).all():
                gone = sketch.ids[~np.isin(sketch.ids, before)]
            else:  # The end of a reindex gives older items their vectors late.
                sketch, rows = Sketch(sketch.origin), np.concatenate([before, rows])
        if not self._has_room(home.id, sketch.size + bytes_for(len(rows), dimensions)):
            return None
        spans = pairwise([*np.unique(rows[::BLOCK_ROWS]).tolist(), _NO_END])
        added = [VectorBlock.of(*queries.vectors_in(*source, range(*span), dimensions)) for span in spans]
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


class VectorBlock(NamedTuple):
    """Some of a sketch's vectors: one row for each window, by rising item."""

    items: Ids
    codes: NDArray[np.int8]
    scales: Vectors

    @classmethod
    def of(cls, items: Ids, vectors: Vectors) -> Self:
        scales = np.abs(vectors).max(axis=1) / 127
        return cls(items, np.rint(vectors / np.where(scales, scales, 1)[:, None]).astype(np.int8), scales)

    def followed_by(self, other: "VectorBlock") -> "VectorBlock":
        return VectorBlock._make(np.concatenate([self[at], other[at]]) for at in range(len(self)))

    def without(self, gone: Ids) -> "VectorBlock":
        touched = np.searchsorted(gone, self.items[0]) < np.searchsorted(gone, self.items[-1], "right")
        if not touched:
            return self
        kept = ~np.isin(self.items, gone)
        return VectorBlock._make(column[kept] for column in self)


@dataclass(frozen=True, eq=False)
class Sketch:
    """One state of a large namespace."""

    origin: str
    indexed: int = 0
    removed: int = 0
    """These two counts of the namespace say which state of it this is."""
    blocks: tuple[VectorBlock, ...] = ()
    cache: "ListCache" = field(default_factory=lambda: ListCache())

    @property
    def ids(self) -> Ids:
        """The items that it has, sorted."""
        return self._grouped[0]

    @property
    def last(self) -> int:
        return int(self.blocks[-1].items[-1]) if self.blocks else 0

    @cached_property
    def size(self) -> int:
        """In bytes, without the cache, which may take half as much again."""
        return _size(self.blocks)

    def shows(self, home: NamespaceRow) -> bool:
        """Whether it has exactly the indexed items that the namespace has in this state."""
        return len(self.ids) == self.indexed == home.indexed and self.removed == home.removed

    def is_ahead_of(self, home: NamespaceRow) -> bool:
        return self.removed > home.removed or self.indexed + self.removed > home.indexed + home.removed

    def holding(self, ids: Sequence[int]) -> Ids:
        """Those of the items that it has, sorted."""
        wanted = np.unique(np.array(ids, np.int64))
        held: Ids = wanted[np.searchsorted(self.ids, wanted) < np.searchsorted(self.ids, wanted, "right")]
        return held

    def changed(self, gone: Ids, added: Sequence[VectorBlock], home: NamespaceRow) -> "Sketch":
        """The sketch of a later state. `gone` is sorted, and the items `added` come after those that stay."""
        blocks: list[VectorBlock] = []
        for block in (*(each.without(gone) for each in self.blocks), *added):
            if blocks and len(blocks[-1].items) + len(block.items) <= BLOCK_ROWS:
                blocks[-1] = blocks[-1].followed_by(block)
            elif len(block.items):
                blocks.append(block)
        cache = ListCache(home.removed, _size(blocks) // 2, self.cache)
        return Sketch(self.origin, home.indexed, home.removed, tuple(blocks), cache)

    def cosines(self, groups: Sequence[Sequence[Vectors]]) -> Iterator[Scores]:
        """For each group of vectors, each item's best cosine with any of them, to about a thousandth."""
        vectors = np.array([vector for group in groups for vector in group])
        asked, spans = (
            VectorBlock.of(self.ids[:0], vectors),
            list(pairwise(accumulate(map(len, groups), initial=0))),
        )
        found = [[np.empty(0, np.float32)] for _ in groups]
        for block in self.blocks:
            products = np.asarray(numkong.cdist(asked.codes, block.codes, metric="dot", out_dtype="float32"))
            products = products * asked.scales[:, None]
            for own, (start, end) in zip(found, spans, strict=True):
                own.append(reduce(np.maximum, products[start:end]) * block.scales)
        starts = self._grouped[1]
        for own in found:
            cosines = np.concatenate(own, dtype=np.float64)
            yield cosines if len(starts) == len(cosines) else np.maximum.reduceat(cosines, starts)

    @cached_property
    def _grouped(self) -> tuple[Ids, Ids]:
        """The items, and the first row of each."""
        rows = np.concatenate([np.empty(0, np.int64), *(block.items for block in self.blocks)])
        starts = ranking.run_starts(rows)
        return rows[starts], starts


class ItemRecords(NamedTuple):
    """A record for some of the items searched: a word's postings, those that pass a filter, or traits."""

    records: Records
    places: Ids
    """Where each record's `item` is among the items searched."""

    @classmethod
    def among(cls, ids: Ids, records: Records) -> Self:
        """Leaves out the records of items that aren't among the sorted `ids`."""
        places = ids.searchsorted(records["item"])
        there = ids.take(places, mode="clip") == records["item"] if len(ids) else places < 0
        return cls(records, places) if there.all() else cls(records.compress(there), places[there])

    @classmethod
    def joined(cls, lists: list[Self]) -> Self:
        lists = [each for each in lists if len(each.places)] or lists[:1]
        return lists[0] if len(lists) == 1 else cls._make(map(np.concatenate, zip(*lists, strict=True)))

    @property
    def size(self) -> int:
        return self.records.nbytes + self.places.nbytes + _LIST_BYTES


class _CachedList(NamedTuple):
    found: ItemRecords
    through: int
    """The namespace's last item when the list was read."""
    removed: int
    """How many items the namespace had lost by then. While it loses no more, the places hold."""


class ListCache:
    """A sketch's `ItemRecords`, by key. It is emptied when they outgrow `room` bytes."""

    def __init__(self, removed: int = 0, room: int = 0, earlier: "ListCache | None" = None) -> None:
        self.removed = removed
        self.lists: dict[Hashable, _CachedList] = earlier.lists.copy() if earlier else {}
        self._room = room
        self._used: int = earlier._used if earlier else 0

    def keep(self, key: Hashable, found: ItemRecords, through: int) -> None:
        if self._used > self._room:
            self.lists, self._used = {}, 0
        before = self.lists.get(key)
        self.lists[key] = _CachedList(found, through, self.removed)
        self._used += found.size - (before.found.size if before else 0)


class Listing:
    """One list as one search reads it: from the sketch's cache, and from Postgres for the items `after` that.

    A list that takes a scan of every item is kept however short it is. Others set the `least` worth keeping.
    """

    def __init__(self, sketch: Sketch | None, key: Hashable, least: int = 0) -> None:
        self._sketch, self._key, self._least = sketch, key, least
        self._kept = kept = sketch.cache.lists.get(key) if sketch else None
        self.after = kept.through if kept else 0
        is_whole = sketch and kept and (kept.removed, kept.through) == (sketch.removed, sketch.last)
        self.whole = kept.found if kept and is_whole else None
        """The list, if the cache has all of it."""

    def completed(self, ids: Ids, later: Records) -> ItemRecords:
        """The list for the items `ids`, given Postgres's records of the later items."""
        sketch, kept, found = self._sketch, self._kept, ItemRecords.among(ids, later)
        if sketch and kept:
            is_in_place = kept.removed == sketch.removed
            earlier = kept.found if is_in_place else ItemRecords.among(ids, kept.found.records)
            found = ItemRecords.joined([earlier, found])
        if sketch and len(ids) and len(found.places) >= self._least:
            sketch.cache.keep(self._key, found, sketch.last)
        return found


def bytes_for(rows: int, dimensions: int) -> int:
    """The size of a sketch of so many vectors."""
    return rows * (dimensions + 28)


def _size(blocks: Sequence[VectorBlock]) -> int:
    return sum(bytes_for(*block.codes.shape) for block in blocks)


def _is_large(home: NamespaceRow) -> bool:
    return home.indexed + home.length // _WORDS_IN_A_WINDOW >= LARGE
