"""A scope's live entries in the order of their conversations, a column for each fact. Immutable and pure."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cuaderno.conversations.encoding import IndexedMessage
from cuaderno.learnings.episodes import SAID, longness
from cuaderno.store.ranking import Ids, Records, Scores

_KEY = np.dtype("S16")


class Columns(NamedTuple):
    keys: NDArray[np.bytes_]
    """Thread and position, as bytes that sort as they do."""
    ids: Ids
    slots: Ids
    seconds: Scores
    traits: Records
    long: Scores
    """Derived from the traits, and kept because each search needs it for every entry."""

    @classmethod
    def of(cls, entries: Sequence[IndexedMessage], slots: Ids, traits: Records) -> Self:
        """Of entries for one position, the last stays."""
        keys = keys_of([(entry.thread, entry.position) for entry in entries])
        ids = np.array([entry.id for entry in entries], np.int64)
        seconds = np.array([entry.seconds for entry in entries], np.float64)
        last = len(keys) - 1 - np.unique(keys[::-1], return_index=True)[1]
        return cls(keys[last], ids[last], slots[last], seconds[last], traits[last], longness(traits)[last])

    @classmethod
    def empty(cls) -> Self:
        return cls.of([], np.zeros(0, np.int64), np.zeros(0, SAID))

    @property
    def threads(self) -> NDArray[np.uint64]:
        """Equal within a thread, and no more than that."""
        return self.keys.view(np.uint64)[::2]

    def holding(self, keys: NDArray[np.bytes_]) -> Ids:
        """The places of those that it has."""
        places = self.keys.searchsorted(keys)
        return places[places < self.keys.searchsorted(keys, "right")]

    def changed(self, added: "Columns", dropped: Ids) -> "Columns":
        """`dropped` are distinct, sorted places, and include those of the keys added."""
        before = self.keys.searchsorted(added.keys)
        before -= dropped.searchsorted(before)
        columns: list[Any] = []
        for old, new in zip(self, added, strict=True):
            raw = np.dtype((np.void, old.itemsize))  # Records are copied far faster as plain bytes.
            kept = np.delete(old.view(raw), dropped) if len(dropped) else old.view(raw)
            columns.append(np.insert(kept, before, new.view(raw)).view(old.dtype))
        return Columns(*columns)


def keys_of(positions: Sequence[tuple[int, int]]) -> NDArray[np.bytes_]:
    numbers = [(thread % 2**64, position + 2**63) for thread, position in positions]
    return np.array(numbers, ">u8").reshape(-1).view(_KEY)
