"""Lists with a record for some of a search's items: a word's postings, what passes a filter, traits."""

from collections.abc import Hashable
from typing import NamedTuple, Self

import numpy as np

from cuaderno.store.ranking import Ids, Records

LONG = 64
"""A word with fewer postings is looked up again each time, which its index makes cheap."""
_ENTRY_BYTES = 500


class Placed(NamedTuple):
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


class Kept(NamedTuple):
    placed: Placed
    through: int
    """The namespace's last item when the list was read."""
    removed: int
    """How many items the namespace had lost by then. While it loses no more, the places hold."""


class Shelf:
    """The lists of one state of a namespace. It is emptied when they outgrow `room` bytes."""

    def __init__(self, removed: int = 0, room: int = 0, earlier: "Shelf | None" = None) -> None:
        self.removed = removed
        self.lists: dict[Hashable, Kept] = earlier.lists.copy() if earlier else {}
        self._room = room
        self._used: int = earlier._used if earlier else 0

    def keep(self, key: Hashable, placed: Placed, through: int) -> None:
        if self._used > self._room:
            self.lists, self._used = {}, 0
        before = self.lists.get(key)
        self.lists[key] = Kept(placed, through, self.removed)
        self._used += placed.size - (before.placed.size if before else 0)


class Listing:
    """One list for one search. Postgres is asked only for the items `after` those on the shelf.

    A list that takes a scan of every item is kept however short it is. Others set the `least` worth keeping.
    """

    def __init__(self, shelf: Shelf | None, key: Hashable, least: int = 0) -> None:
        self._shelf, self._key, self._least = shelf, key, least
        self._kept = shelf.lists.get(key) if shelf else None
        self.after = self._kept.through if self._kept else 0

    def complete(self, ids: Ids, later: Records) -> Placed:
        shelf, kept = self._shelf, self._kept
        if shelf and kept and kept.removed == shelf.removed and len(ids) and kept.through == ids[-1]:
            return kept.placed
        placed = Placed.among(ids, later)
        if shelf and kept:
            earlier = kept.placed if kept.removed == shelf.removed else Placed.among(ids, kept.placed.records)
            placed = joined([earlier, placed])
        if shelf and len(ids) and len(placed.places) >= self._least:
            shelf.keep(self._key, placed, int(ids[-1]))
        return placed


def joined(lists: list[Placed]) -> Placed:
    lists = [each for each in lists if len(each.places)] or lists[:1]
    if len(lists) == 1:
        return lists[0]
    return Placed(
        np.concatenate([each.records for each in lists]), np.concatenate([each.places for each in lists])
    )
