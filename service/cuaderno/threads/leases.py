"""A lease is one process's right to run a thread. It is taken, kept alive by a heartbeat, and given back."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from langchain_core.runnables.config import var_child_runnable_config

from cuaderno.core.errors import Cancelled, DatabaseError
from cuaderno.core.labels import Role
from cuaderno.database.pool import Connection, Database
from cuaderno.threads import functions, holder, requests, rows
from cuaderno.threads.address import Address, epoch_in, thread_id
from cuaderno.threads.holder import Holder
from cuaderno.threads.requests import Request
from cuaderno.threads.rows import ThreadRow

log = logging.getLogger(__name__)

_BEATS_PER_LEASE = 6
_DYING_SECONDS = 0.2
"""A process that has just been killed looks alive for a moment."""

_in_use: set[tuple[str, int]] = set()
"""The thread and the epoch of each run that this process has not seen to its end."""


class Lease:
    """Held from `acquire` or `start_turn` until `release` or `end_turn`."""

    def __init__(self, database: Database, address: Address, seconds: float) -> None:
        self._database, self.address, self._seconds = database, address, seconds
        self._holder = Holder.this_run()
        self._released = threading.Event()
        self.epoch: int | None = None
        """The lease's number, which every save must show."""

    def acquire(self, *, creates: bool) -> None:
        """Raises `ThreadBusy` if the thread is somebody else's. With `creates`, a missing thread is made."""
        began, take = time.monotonic(), partial(self._take, creates)
        first: ThreadRow | None = None
        with self._taking():
            while isinstance(
                held := rows.locked(self._database, self.address.id, take, "acquire"), ThreadRow
            ):
                first = first or held
                assert held.holder is not None
                alive = held.holder.alive() and time.monotonic() - began > _DYING_SECONDS
                # Of a holder on another machine, only time tells: it beats, or its lease expires.
                if alive or held.lease_until != first.lease_until:
                    raise rows.busy(held)
                time.sleep(min(0.05 + (time.monotonic() - began) / 4, 0.5))
            self.epoch = held

    def start_turn(self, request: Request, words: list[str], role: Role) -> Request | None:
        """Acquire the lease and record a request in one statement, and return the request with its number.

        None, with nothing done, unless the thread is free and at rest.
        """
        gate = rows.take_lease_at_rest(self.address, self._holder, self._seconds, request.request_id)
        start = requests.start_turn(self.address.id, request, words, role)
        with self._taking():
            if (row := functions.call_at_once(self._database, gate, start, names=["start"])) is None:
                return None
            self.epoch = row["lease"]
        return replace(request, number=row["start_turn"], turn=row["start_turn"])

    def write(self, change: Callable[[Connection], object], name: str) -> None:
        """Make a change under the thread's lock, or raise `LeaseLost`. `name` is its fault points'."""

        def fenced(connection: Connection, row: ThreadRow | None) -> None:
            rows.fence(connection, row, self.epoch)
            change(connection)

        rows.locked(self._database, self.address.id, fenced, name)

    def end_turn(self, request: Request) -> bool:
        """End the request and release the lease in one statement. False unless the graph ran to its end."""
        end = requests.end_turn(self.address.id, self.epoch, request)
        if functions.call_at_once(self._database, end, names=["end"]) is None:
            return False
        self._stop_beating()
        self.epoch = None
        return True

    def release(self) -> None:
        """Give the lease back, if it is held."""
        self._stop_beating()
        if self.epoch is None:
            return
        thread = self.address.id
        try:
            rows.locked(self._database, thread, lambda c, _: rows.end_lease(c, thread, self.epoch), "release")
        except DatabaseError as error:
            holder.abandoned.add(self._holder.token)
            log.warning("The lease was not given back, and will expire: %s", error)

    @contextmanager
    def _taking(self) -> Iterator[None]:
        """Around an attempt to set `epoch`. If it succeeds, the heartbeat starts."""
        try:
            yield
        except (DatabaseError, KeyboardInterrupt):  # The commit may have gone through.
            holder.abandoned.add(self._holder.token)
            raise
        if self.epoch is not None:
            _in_use.add((self.address.id, self.epoch))
            threading.Thread(
                target=self._beat, args=[self.epoch], name="cuaderno-heartbeat", daemon=True
            ).start()

    def _take(self, creates: bool, connection: Connection, row: ThreadRow | None) -> int | ThreadRow:
        """The new epoch, or the thread's row if another run has the lease."""
        if row is None and not creates:
            raise Cancelled("The thread was deleted.")
        row = rows.claim(connection, row, self.address)
        if row.running and row.holder != self._holder:
            return row
        return rows.take_lease(connection, row.id, self._holder, self._seconds)

    def _beat(self, epoch: int) -> None:
        def extend(connection: Connection, _: object) -> bool:
            return rows.extend_lease(connection, self.address.id, epoch, self._seconds)

        while not self._released.wait(self._seconds / _BEATS_PER_LEASE):
            try:
                if not rows.locked(self._database, self.address.id, extend):
                    return
            except DatabaseError as error:
                log.warning("A heartbeat failed: %s", error)

    def _stop_beating(self) -> None:
        self._released.set()
        _in_use.discard((self.address.id, self.epoch or 0))


def fence(connection: Connection) -> None:
    """Refuse a write from inside a run that has lost its lease. Work that outlives its run is let through."""
    config = var_child_runnable_config.get() or {}
    if (epoch := epoch_in(config)) and (thread_id(config), epoch) in _in_use:
        rows.fence(connection, rows.read(connection, thread_id(config)), epoch)
