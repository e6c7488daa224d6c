"""The sketches that one process holds, within a budget, and how they catch up with Postgres."""

import threading
import time
from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from cuaderno.database.pool import Connection
from cuaderno.store import namespaces, reading
from cuaderno.store.namespaces import Home, Searched
from cuaderno.store.ranking import Ids
from cuaderno.store.sketch import BLOCK_ROWS, Block, Sketch, bytes_for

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
        self, connection: Connection, searched: Searched, home: Home, dimensions: int, earlier: Held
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
        self, connection: Connection, searched: Searched, home: Home, dimensions: int, sketch: Sketch
    ) -> Sketch | None:
        if (len(sketch.ids), sketch.removed) == (home.indexed, home.removed):
            return sketch
        where = f"namespace = {home.id:d} AND embedder = {searched.embedder:d}"
        rows = _rows(connection, f"{where} AND item > {sketch.last:d}")
        removed = namespaces.removed_since(connection, home, sketch.removed) if sketch.blocks else []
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
    return np.sort(reading.records(connection, query, reading.ITEM)["item"], kind="stable")


def _block(connection: Connection, where: str, dimensions: int) -> Block:
    record = np.dtype([("item", ">i8"), ("header", "V4"), ("vector", ">f4", (dimensions,))])
    query = f"""SELECT string_agg(int8send(item) || cuaderno.packed(embedding), '')
                FROM cuaderno.vectors WHERE {where}"""
    rows = reading.records(connection, query, record)
    order = np.argsort(rows["item"], kind="stable")
    return Block.of(rows["item"][order], rows["vector"][order])
