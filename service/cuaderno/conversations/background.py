"""Index between turns, in a thread that lives only while there is work. Postgres knows what is left."""

import atexit
import logging
import random
import threading
import time
from weakref import WeakSet

from cuaderno.conversations import queries
from cuaderno.conversations.indexing import Indexer
from cuaderno.database.pool import Database

log = logging.getLogger(__name__)

QUIET_SECONDS = 2.0
"""How long a thread rests before it is indexed. A short-lived process leaves that to others."""
_LEFT_SECONDS = 30
"""After so long, a thread is anybody's to index."""
_SWEEP_SECONDS = 10
_FAILURE_SECONDS = 60
_REPORT_SECONDS = 30
_CLOSE_SECONDS = 10

_at_work = WeakSet["Background"]()


class Background:
    def __init__(self, database: Database, indexer: Indexer) -> None:
        self._database, self._indexer = database, indexer
        self._changed: dict[str, float] = {}
        """By thread id, when this process last saved a message. The oldest comes first."""
        self._sweep_at, self._reported, self._stays = 0.0, 0.0, False
        self._thread: threading.Thread | None = None
        self._lock, self._closed = threading.Lock(), threading.Event()

    def wake(self, thread_id: str | None = None, *, stay: bool = False) -> None:
        """With `stay`, keep looking for other processes' work until `close`."""
        with self._lock:
            self._stays |= stay
            if thread_id is not None:
                self._changed.pop(thread_id, None)
                self._changed[thread_id] = time.monotonic()
            if self._thread is None and not self._closed.is_set():
                self._thread = threading.Thread(target=self._work, name="cuaderno-index", daemon=True)
                self._thread.start()
                _at_work.add(self)

    def close(self) -> None:
        """Wait for the batch under way. A model that runs while Python exits can abort the process."""
        self._closed.set()
        if (thread := self._thread) and thread is not threading.current_thread():
            thread.join(_CLOSE_SECONDS)

    def _work(self) -> None:
        pause = QUIET_SECONDS
        while not self._closed.wait(pause):
            try:
                pause = 0 if self._own() or self._sweep() else QUIET_SECONDS / 4
            except Exception as error:  # noqa: BLE001 - such as a hosted embedder's.
                if not self._closed.is_set():
                    log.warning(
                        "Indexing conversations failed with %s; it is tried again.", type(error).__name__
                    )
                pause, self._sweep_at = _FAILURE_SECONDS, 0
            with self._lock:
                if not (self._changed or self._stays or time.monotonic() >= self._sweep_at):
                    self._thread = None
                    return

    def _own(self) -> bool:
        with self._lock:
            thread_id, changed = next(iter(self._changed.items()), (None, 0))
            if thread_id is None or changed > time.monotonic() - QUIET_SECONDS:
                return False
            del self._changed[thread_id]
        if self._some_of(thread_id):
            with self._lock:
                self._changed.setdefault(thread_id, changed)
        return True

    def _sweep(self) -> bool:
        """A batch of what was left, from a thread picked by chance, so that processes seldom meet."""
        if time.monotonic() < self._sweep_at:
            return False
        began, directly = time.monotonic(), self._database.directly
        left = directly(lambda c: queries.left_alone(c, _LEFT_SECONDS, 20)) or directly(
            lambda c: queries.unembedded_threads(c, 200)
        )
        if not (left and self._some_of(random.choice(left))):
            self._sweep_at = time.monotonic() + _SWEEP_SECONDS
            return False
        if began > self._reported + _REPORT_SECONDS:
            self._reported = began
            if count := len(directly(lambda c: queries.unfinished(c, None))):
                log.info("Indexing conversations: %s threads to go.", f"{count:,}")
        self._closed.wait(time.monotonic() - began)  # It takes half a core at most.
        return True

    def _some_of(self, thread_id: str) -> bool:
        return self._indexer.add_some(thread_id) > 0 or self._indexer.embed_some(thread_id)


@atexit.register
def _close_all() -> None:
    for each in list(_at_work):
        each.close()
