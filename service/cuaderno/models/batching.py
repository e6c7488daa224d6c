"""Share a model's forward passes among the threads that call it."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Generic, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Rows: TypeAlias = NDArray[np.float32]
Item = TypeVar("Item")


@dataclass(eq=False)
class _Chunk(Generic[Item]):
    items: list[Item]
    width: int
    rows: Future[Rows] = field(default_factory=Future)
    woken: threading.Event = field(default_factory=threading.Event)


class Batcher(Generic[Item]):
    """Runs up to `lanes` passes at once. Calls that have to wait for a lane go through it together.

    A pass pads its items to the widest, holds at most `budget` tokens, and costs as much as `overhead`
    more tokens would. Nothing waits for company, and a large call takes turns with the others.
    """

    def __init__(
        self,
        forward: Callable[[list[Item]], Rows],
        size: Callable[[Item], int],
        *,
        lanes: int,
        budget: int,
        overhead: int,
    ) -> None:
        self._forward, self._size = forward, size
        self._lanes, self._budget, self._overhead = lanes, budget, overhead
        self._lock = threading.Lock()
        self._of_large_calls = threading.Semaphore(lanes)
        self._leading: set[_Chunk[Item]] = set()
        self._waiting: deque[_Chunk[Item]] = deque()

    def __call__(self, items: Sequence[Item]) -> Rows:
        """A row for each item, of which there is at least one."""
        sizes = [self._size(item) for item in items]
        order = sorted(range(len(items)), key=lambda place: -sizes[place])
        chunks: list[_Chunk[Item]] = []
        for place in order:
            if not chunks or not self._pays(len(chunks[-1].items), chunks[-1].width, 1, sizes[place]):
                chunks.append(_Chunk([], sizes[place]))
            chunks[-1].items.append(items[place])
        if len(chunks) == 1:
            found = [self._through(chunks[0])]
        else:
            with ThreadPoolExecutor(self._lanes, "cuaderno-model") as executor:
                found = list(executor.map(self._part, chunks))
        return np.concatenate(found)[np.argsort(order)]

    def _pays(self, count: int, width: int, other_count: int, other_width: int) -> bool:
        together = (count + other_count) * max(width, other_width)
        return together <= min(self._budget, count * width + other_count * other_width + self._overhead)

    def _part(self, chunk: _Chunk[Item]) -> Rows:
        """However many large calls there are, a small one waits for one pass of theirs."""
        with self._of_large_calls:
            return self._through(chunk)

    def _through(self, chunk: _Chunk[Item]) -> Rows:
        """A waiting chunk is woken with its rows, or with a lane to run them in."""
        try:
            with self._lock:
                self._waiting.append(chunk)
                self._hand_out()
            chunk.woken.wait()
            if not chunk.rows.done():
                self._lead(chunk)
            return chunk.rows.result()
        finally:  # Ctrl-C can come at any point, and must not cost a lane.
            with self._lock:
                chunk.woken.set()  # So that it is never put back.
                if chunk in self._waiting:
                    self._waiting.remove(chunk)
                self._leading.discard(chunk)
                self._hand_out()

    def _hand_out(self) -> None:
        while self._waiting and len(self._leading) < self._lanes:
            self._leading.add(chunk := self._waiting.popleft())
            chunk.woken.set()

    def _lead(self, own: _Chunk[Item]) -> None:
        group, items, width = [own], list(own.items), own.width
        try:
            with self._lock:
                for other in list(self._waiting):
                    if self._pays(len(items), width, len(other.items), other.width):
                        self._waiting.remove(other)
                        group.append(other)
                        items, width = items + other.items, max(width, other.width)
            try:
                rows = self._forward(items)
            except Exception:
                if len(group) == 1:
                    raise
                group, others = group[:1], group[1:]  # The fault may be another caller's.
                self._put_back(others)
                rows = self._forward(own.items)
            for chunk in group:
                chunk.rows.set_result(rows[: len(chunk.items)])
                rows = rows[len(chunk.items) :]
                chunk.woken.set()
        finally:
            self._put_back(group[1:])

    def _put_back(self, chunks: list[_Chunk[Item]]) -> None:
        with self._lock:
            self._waiting.extendleft(chunk for chunk in reversed(chunks) if not chunk.woken.is_set())
