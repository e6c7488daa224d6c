"""The terms and vectors of some entries, laid out for searching. Immutable and pure.

An entry is known here by its slot, a number that rises as a process adds entries and is never used again.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from cuaderno.conversations import codes
from cuaderno.conversations.entries import COUNT_BITS, Terms
from cuaderno.core.caching import cached_property
from cuaderno.models.embedder import Vectors
from cuaderno.store.ranking import Ids

_FULL = 16_000_000
"""In bytes. No merge makes a larger block, so that none takes long."""


@dataclass(frozen=True, eq=False)
class Block:
    slots: Ids
    terms: NDArray[np.uint32]
    """Distinct and sorted."""
    starts: NDArray[np.int32]
    """Where each term's postings start, and where the last one's end."""
    postings: NDArray[np.uint32]
    """A slot, and a count in the low bits."""
    owners: Ids
    """The slot of each row of the arrays below, rising."""
    codes: NDArray[np.uint8]
    scales: Vectors
    signs: NDArray[np.uint64]
    """A column for each row."""

    @classmethod
    def of(cls, slots: Ids, terms: Terms, rows: NDArray[np.uint8], counts: Sequence[int]) -> Self:
        postings = slots.astype(np.uint32)[terms.owners] << np.uint32(COUNT_BITS) | terms.counts
        vectors = slots.repeat(counts), rows, codes.scales_of(rows), codes.signs_of(rows)
        distinct, starts, postings = _inverted(terms.keys, postings)
        return cls(slots, distinct, starts, postings, *vectors)

    @cached_property
    def size(self) -> int:
        arrays = (
            self.slots,
            self.terms,
            self.starts,
            self.postings,
            self.owners,
            self.codes,
            self.scales,
            self.signs,
        )
        return sum(array.nbytes for array in arrays)

    @property
    def width(self) -> int:
        return int(self.codes.shape[1]) if len(self.codes) else 0

    def spans(self, keys: NDArray[np.uint32]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """Where the postings of each term start and end."""
        return self.starts[self.terms.searchsorted(keys)], self.starts[self.terms.searchsorted(keys, "right")]

    def only(self, alive: NDArray[np.bool]) -> "Block":
        """`alive` is by slot."""
        kept, rows = alive[self.postings >> COUNT_BITS], alive[self.owners]
        vectors = self.owners[rows], self.codes[rows], self.scales[rows], self.signs.compress(rows, axis=1)
        terms, starts, postings = _inverted(self._keys[kept], self.postings[kept])
        return Block(self.slots[alive[self.slots]], terms, starts, postings, *vectors)

    def followed_by(self, other: "Block") -> "Block":
        sides = [each for each in (self, other) if each.width] or [self]
        return Block(
            np.append(self.slots, other.slots),
            *_inverted(np.append(self._keys, other._keys), np.append(self.postings, other.postings)),
            np.concatenate([each.owners for each in sides]),
            np.concatenate([each.codes for each in sides]),
            np.concatenate([each.scales for each in sides]),
            np.hstack([each.signs for each in sides]),
        )

    @property
    def _keys(self) -> NDArray[np.uint32]:
        return self.terms.repeat(np.diff(self.starts))


def tidied(blocks: Sequence[Block], alive: NDArray[np.bool]) -> tuple[Block, ...]:
    """Drop the entries that have gone where they are many, and merge neighbours of like size."""
    kept: list[Block] = []
    for block in blocks:
        if not (living := np.count_nonzero(alive[block.slots])):
            continue
        kept.append(block if 3 * living > 2 * len(block.slots) else block.only(alive))
        while len(kept) > 1 and _go_together(*kept[-2:]):
            kept[-2:] = [kept[-2].followed_by(kept[-1])]
    return tuple(kept)


def _go_together(first: Block, second: Block) -> bool:
    alike = len({first.width, second.width} - {0}) < 2
    return alike and first.size <= 2 * second.size and first.size + second.size <= _FULL


def _inverted(
    keys: NDArray[np.uint32], postings: NDArray[np.uint32]
) -> tuple[NDArray[np.uint32], NDArray[np.int32], NDArray[np.uint32]]:
    pairs = np.empty((len(keys), 2), "<u4")
    pairs[:, 0], pairs[:, 1] = postings, keys
    pairs.view("<u8")[:, 0].sort()
    keys, is_start = pairs[:, 1], np.ones(len(keys) + 1, bool)
    is_start[1:-1] = keys[1:] != keys[:-1]
    starts = np.flatnonzero(is_start).astype(np.int32)
    return keys[starts[:-1]], starts, pairs[:, 0].copy()
