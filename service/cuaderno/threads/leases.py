"""The right to run a thread: taken, kept alive by a heartbeat, and given back."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import partial

from langchain_core.runnables.config import var_child_runnable_config
from psycopg.types.json import Jsonb

from cuaderno.core import labels
from cuaderno.core.errors import Cancelled, DatabaseError
from cuaderno.core.labels import Role
from cuaderno.database.pool import Connection, Database
from cuaderno.threads import holder, rows, transcript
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


def fence(connection: Connection) -> None:
    """Refuse a write from inside a run that has lost its lease. Work that outlives its run is let through."""
    config = var_child_runnable_config.get() or {}
    if (epoch := epoch_in(config)) and (thread_id(config), epoch) in _in_use:
        rows.fence(connection, rows.read(connection, thread_id(config)), epoch)


class Lease:
    """Held from `acquire` or `start_turn` until `release` or `end_turn`."""

    def __init__(self, database: Database, address: Address, seconds: float) -> None:
        self._database, self._address, self._seconds = database, address, seconds
        self._holder = Holder.this_run()
        self._released = threading.Event()
        self.epoch: int | None = None

    def acquire(self, *, creates: bool) -> None:
        """Raises `ThreadBusy` if the thread is somebody else's."""
        with self._taking():
            self.epoch = self._acquire(creates)

    def start_turn(self, request: Request, spoken: list[str], role: Role) -> Request | None:
        """Acquire and record a request at once, if the thread is free and at rest. Returns it, numbered."""
        start = rows.start_turn(
            self._address.id,
            labels.path(self._address.actor.labels),
            asdict(self._holder),
            self._seconds,
            request_id=request.request_id,
            digest=request.digest,
            input=request.input,
            finish=request.finish,
            consolidate=request.consolidate,
            graph=request.graph,
            spoken=transcript.storable_words(spoken),
            role=role,
        )
        with self._taking():
            if (row := rows.call_at_once(self._database, start, names=["start"])) is None:
                return None
            self.epoch = row["lease"]
        return replace(request, number=row["request"], turn=row["request"])

    def end_turn(self, request: Request) -> bool:
        """End the request and release at once, if the graph has run to its end."""
        end = rows.end_turn(self._address.id, self.epoch, request.number)
        if rows.call_at_once(self._database, end, names=["end"]) is None:
            return False
        self._let_go()
        self.epoch = None
        return True

    def release(self) -> None:
        self._let_go()
        if self.epoch is None:
            return

        def end(connection: Connection, row: ThreadRow | None) -> None:
            if row and row.epoch == self.epoch:
                rows.end_lease(connection, row.id)

        try:
            rows.locked(self._database, self._address.id, end, "release")
        except DatabaseError as error:
            holder.abandoned.add(self._holder.token)
            log.warning("The lease was not given back, and will expire: %s", error)

    def _let_go(self) -> None:
        self._released.set()
        _in_use.discard((self._address.id, self.epoch or 0))

    @contextmanager
    def _taking(self) -> Iterator[None]:
        try:
            yield
        except (DatabaseError, KeyboardInterrupt):  # The commit may have gone through.
            holder.abandoned.add(self._holder.token)
            raise
        if self.epoch is not None:
            _in_use.add((self._address.id, self.epoch))
            threading.Thread(
                target=self._beat, args=[self.epoch], name="cuaderno-heartbeat", daemon=True
            ).start()

    def _acquire(self, creates: bool) -> int:
        began, take = time.monotonic(), partial(self._take, creates)
        first: ThreadRow | None = None
        while isinstance(held := rows.locked(self._database, self._address.id, take, "acquire"), ThreadRow):
            first = first or held
            assert held.holder is not None
            alive = held.holder.alive() and time.monotonic() - began > _DYING_SECONDS
            # Of a holder on another machine, only time tells: it beats, or its lease expires.
            if alive or held.lease_until != first.lease_until:
                raise rows.busy(held)
            time.sleep(min(0.05 + (time.monotonic() - began) / 4, 0.5))
        return held

    def _take(self, creates: bool, connection: Connection, row: ThreadRow | None) -> int | ThreadRow:
        if row is None and not creates:
            raise Cancelled("The thread was deleted.")
        row = rows.claim(connection, row, self._address)
        if row.running and row.holder != self._holder:
            return row
        taken = connection.execute(
            """UPDATE cuaderno.threads SET epoch = nextval('cuaderno.epochs'), holder = %s,
                      lease_until = clock_timestamp() + make_interval(secs => %s)
               WHERE id = %s RETURNING epoch""",
            [Jsonb(asdict(self._holder)), self._seconds, row.id],
        )
        return int(taken.fetchall()[0]["epoch"])

    def _beat(self, epoch: int) -> None:
        def extend(connection: Connection, row: ThreadRow | None) -> None:
            if row is None or row.epoch != epoch:
                self._released.set()
                return
            connection.execute(
                """UPDATE cuaderno.threads SET lease_until = clock_timestamp() + make_interval(secs => %s)
                   WHERE id = %s""",
                [self._seconds, row.id],
            )

        while not self._released.wait(self._seconds / _BEATS_PER_LEASE):
            try:
                rows.locked(self._database, self._address.id, extend)
            except DatabaseError as error:
                log.warning("A heartbeat failed: %s", error)
