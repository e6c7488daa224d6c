"""A large namespace as one process remembers it: a byte for each dimension, and its lists. No I/O.

An id names one version of an item, and within a namespace ids rise in the order of their commits.
So nothing here goes stale: items only come after the last one, or go.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import NamedTuple, Self

import numkong
import numpy as np
from numpy.typing import NDArray

from cuaderno.core.caching import cached_property
from cuaderno.models.embedder import Vectors
from cuaderno.store.listings import Shelf
from cuaderno.store.namespaces import Home
from cuaderno.store.ranking import Ids, Scores

BLOCK_ROWS = 4096
"""A change copies the blocks that it touches, and shares the rest with the searches under way."""


class Block(NamedTuple):
    """One row for each window, by rising item."""

    items: Ids
    codes: NDArray[np.int8]
    scales: Vectors

    @classmethod
    def of(cls, items: Ids, vectors: Vectors) -> Self:
        scales = np.abs(vectors).max(axis=1) / 127
        return cls(items, np.rint(vectors / np.where(scales, scales, 1)[:, None]).astype(np.int8), scales)

    def followed_by(self, other: "Block") -> "Block":
        return Block(
            np.concatenate([self.items, other.items]),
            np.concatenate([self.codes, other.codes]),
            np.concatenate([self.scales, other.scales]),
        )

    def without(self, gone: Ids) -> "Block":
        touched = np.searchsorted(gone, self.items[0]) < np.searchsorted(gone, self.items[-1], "right")
        if not touched:
            return self
        kept = ~np.isin(self.items, gone)
        return Block(self.items[kept], self.codes[kept], self.scales[kept])


@dataclass(frozen=True, eq=False)
class Sketch:
    origin: str
    indexed: int = 0
    removed: int = 0
    """These two counts of the namespace say which state of it this is."""
    blocks: tuple[Block, ...] = ()
    shelf: Shelf = field(default_factory=Shelf)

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

    def is_ahead_of(self, home: Home) -> bool:
        return self.removed > home.removed or self.indexed + self.removed > home.indexed + home.removed

    def holding(self, ids: Sequence[int]) -> Ids:
        """Those of the items that it has, sorted."""
        wanted = np.unique(np.array(ids, np.int64))
        held: Ids = wanted[np.searchsorted(self.ids, wanted) < np.searchsorted(self.ids, wanted, "right")]
        return held

    def changed(self, gone: Ids, added: Sequence[Block], home: Home) -> "Sketch":
        """`gone` is sorted, and the items `added` come after those that stay."""
        blocks: list[Block] = []
        for block in (*(each.without(gone) for each in self.blocks), *added):
            if blocks and len(blocks[-1].items) + len(block.items) <= BLOCK_ROWS:
                blocks[-1] = blocks[-1].followed_by(block)
            elif len(block.items):
                blocks.append(block)
        shelf = Shelf(home.removed, _size(blocks) // 2, self.shelf)
        return Sketch(self.origin, home.indexed, home.removed, tuple(blocks), shelf)

    def cosines(self, vectors: Sequence[Vectors]) -> Scores:
        """For each of `ids`, its best cosine with any of the vectors, to about a thousandth."""
        asked = Block.of(np.arange(len(vectors)), np.stack(vectors))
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


def _size(blocks: Sequence[Block]) -> int:
    return sum(bytes_for(*block.codes.shape) for block in blocks)
