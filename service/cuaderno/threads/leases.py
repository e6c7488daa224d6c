"""The right to run a thread: taken, kept alive by a heartbeat, and given back."""

import logging
import threading
import time
from dataclasses import asdict

from psycopg.types.json import Jsonb

from cuaderno.core.errors import Cancelled, DatabaseError
from cuaderno.database.pool import Connection, Database
from cuaderno.threads import holder, rows
from cuaderno.threads.address import Address
from cuaderno.threads.holder import Holder
from cuaderno.threads.rows import Row

log = logging.getLogger(__name__)

_BEATS_PER_LEASE = 6
_DYING_SECONDS = 0.2
"""A process that has just been killed looks alive for a moment."""


class Lease:
    """Held from construction until `release`. Raises `ThreadBusy` if the thread is somebody else's."""

    def __init__(self, database: Database, address: Address, seconds: float, *, creates: bool = True) -> None:
        self._database, self._address, self._seconds = database, address, seconds
        self._creates = creates
        self._holder = Holder.this_run()
        self._released = threading.Event()
        try:
            self.epoch = self._acquire()
        except DatabaseError:
            holder.abandoned.add(self._holder.token)
            raise
        threading.Thread(target=self._beat, name="cuaderno-heartbeat", daemon=True).start()

    def release(self) -> None:
        self._released.set()

        def end(connection: Connection, row: Row | None) -> None:
            if row and row.epoch == self.epoch:
                rows.end_lease(connection, row.id)

        try:
            rows.locked(self._database, self._address.id, end, "release")
        except DatabaseError as error:
            holder.abandoned.add(self._holder.token)
            log.warning("The lease was not given back, and will expire: %s", error)

    def _acquire(self) -> int:
        began = time.monotonic()
        first: Row | None = None
        while isinstance(held := rows.locked(self._database, self._address.id, self._take, "acquire"), Row):
            first = first or held
            assert held.holder is not None
            alive = held.holder.alive() and time.monotonic() - began > _DYING_SECONDS
            # Of a holder on another machine, only time tells: it beats, or its lease expires.
            if alive or held.lease_until != first.lease_until:
                raise rows.busy(held)
            time.sleep(min(0.05 + (time.monotonic() - began) / 4, 0.5))
        return held

    def _take(self, connection: Connection, row: Row | None) -> int | Row:
        if row is None and not self._creates:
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

    def _beat(self) -> None:
        def extend(connection: Connection, row: Row | None) -> None:
            if row is None or row.epoch != self.epoch:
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
