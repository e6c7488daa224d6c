"""How long a call waits for Postgres and for locks, and how it waits for a lock without a connection."""

import contextvars
import random
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from cuaderno.core.errors import DatabaseBusy
from cuaderno.core.twins import aside
from cuaderno.database.connections import Connection

T = TypeVar("T")

BUSY = (
    "Other work, such as an import, an erasure or a frozen process, has kept a lock that this call needs. "
    "Try again later."
)
ONLY_TRY_SECONDS = 2.0
_TRY_SECONDS = 0.025
_LONG_TRY_SECONDS = 0.25
"""Every fifth try. A lock that writers share is only had by staying in its queue until they have ended."""
_PAUSE_SECONDS = 0.2
_SETTINGS = ("lock_timeout", "cuaderno.lock_wait")


@dataclass(frozen=True)
class Patience:
    outage: float
    lock: float


override = contextvars.ContextVar[Patience | None]("patience", default=None)


@contextmanager
def with_patience(patience: Patience) -> Iterator[None]:
    """For the calls of this context alone, in place of their database's own."""
    token = override.set(patience)
    try:
        yield
    finally:
        override.reset(token)


def bound(seconds: float) -> str:
    """The SQL that bounds a transaction's waits for locks. `lock_thread` reads the second setting."""
    return "; ".join(f"SET LOCAL {name} = {seconds * 1000:.0f}" for name in _SETTINGS)


def wait_longer(connection: Connection) -> None:
    """For long work that has the lock for which its like would queue. Starting again would cost more."""
    connection.execute(bound(ONLY_TRY_SECONDS))


class Waiters:
    def __init__(self) -> None:
        self._waiting: set[object] = set()
        self._long_tries = threading.Semaphore(2)

    def persist(self, attempt: Callable[[float], T], seconds: float, between: Callable[[], object]) -> T:
        """Repeat `attempt`, which is told how long it may wait for a lock, while it finds one held."""
        began, me, number = time.monotonic(), object(), 0
        try:
            while True:
                number += 1
                is_long = number % 5 == 0 and self._long_tries.acquire(blocking=False)
                try:
                    return attempt(_LONG_TRY_SECONDS if is_long else _TRY_SECONDS)
                except DatabaseBusy:
                    if (waited := time.monotonic() - began) > seconds:
                        raise
                finally:
                    if is_long:
                        self._long_tries.release()
                self._waiting.add(me)
                # However many wait, their short tries together keep about one connection busy.
                pause = min(waited, max(_PAUSE_SECONDS, _TRY_SECONDS * len(self._waiting)))
                with aside():
                    time.sleep(min(pause * random.uniform(0.5, 1.5), seconds - waited))
                if number % 5 == 0:
                    between()
        finally:
            self._waiting.discard(me)
