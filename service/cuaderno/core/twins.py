"""Async twins of the sync core. They wait in threads, so they belong to no event loop."""

import asyncio
import contextvars
import functools
import os
import threading
from collections import deque
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

_AT_WORK, _THREADS = 64, 2_048


class _Threads:
    """Runs a bounded number of calls at once, not counting those that have stepped `aside`.

    asyncio's default executor has six threads on two cores, and sync tools may be holding them all.
    """

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._executor = ThreadPoolExecutor(_THREADS, thread_name_prefix="cuaderno")
        self._waiting: deque[tuple[Future[Any], Callable[[], Any]]] = deque()
        self._free, self._lock, self._own = _AT_WORK, threading.Lock(), threading.local()

    def submit(self, call: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        self._waiting.append((future, call))
        self._add_places(0)
        return future

    @contextmanager
    def aside(self) -> Iterator[None]:
        if not getattr(self._own, "has_place", False):
            yield
            return
        self._own.has_place = False
        self._add_places(1)
        try:
            yield
        finally:
            self._own.has_place = True
            self._add_places(-1)

    def _add_places(self, count: int) -> None:
        """Change the number of free places, and start as many waiting calls as now fit."""
        with self._lock:
            self._free += count
            while self._free > 0 and self._waiting:
                self._free -= 1
                future, call = self._waiting.popleft()
                self._executor.submit(self._run, future, call)

    def _run(self, future: Future[T], call: Callable[[], T]) -> None:
        self._own.has_place = True
        try:
            if future.set_running_or_notify_cancel():
                future.set_result(call())
        except BaseException as error:  # noqa: BLE001 - whoever awaits it gets the error.
            future.set_exception(error)
        finally:
            self._add_places(1)


_threads = _Threads()
if hasattr(os, "register_at_fork"):  # A child has none of its parent's threads.
    os.register_at_fork(after_in_child=_threads.reset)

own_aside = contextvars.ContextVar[Callable[[], AbstractContextManager[None]]]("aside", default=nullcontext)
"""What else `aside` enters. The server sets it, so that a waiting call gives up its tenant's place too."""


@contextmanager
def aside() -> Iterator[None]:
    """Let another call have this one's place while it waits for something slow, such as a model or a lock."""
    with _threads.aside(), own_aside.get()():
        yield


def started(call: Callable[[], T]) -> Future[T]:
    """Start a call in a thread of its own, which the process doesn't wait for at its exit."""
    future = Future[T]()

    def run() -> None:
        try:
            future.set_result(call())
        except BaseException as error:  # noqa: BLE001 - raised again by `result`.
            future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=[run], daemon=True).start()
    return future


async def in_thread(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Like `asyncio.to_thread`, in Cuaderno's own threads."""
    call = functools.partial(contextvars.copy_context().run, function, *args, **kwargs)
    return await asyncio.wrap_future(_threads.submit(call))


def twin(function: Callable[P, T]) -> Callable[P, Coroutine[Any, Any, T]]:
    """The async twin of a function or method: `arecall = twin(recall)`."""

    @functools.wraps(function)
    async def waiting(*args: P.args, **kwargs: P.kwargs) -> T:
        return await in_thread(function, *args, **kwargs)

    waiting.__name__ = f"a{function.__name__}"
    return waiting
