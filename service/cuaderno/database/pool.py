"""Short transactions on pooled connections. Driver errors stop here."""

import os
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import TypeVar

import psycopg
from psycopg.errors import DeadlockDetected, LockNotAvailable, QueryCanceled
from psycopg.pq import TransactionStatus
from psycopg_pool import ConnectionPool, PoolClosed, PoolTimeout

from cuaderno.core import faults
from cuaderno.core.errors import DatabaseBusy, DatabaseError, DatabaseUnavailable
from cuaderno.database import waiting
from cuaderno.database.confirming import confirmed, confirming_repeats
from cuaderno.database.connections import Connection as Connection
from cuaderno.database.connections import configure, connect, options, translating
from cuaderno.database.waiting import ONLY_TRY_SECONDS, Patience, Waiters
from cuaderno.database.watch import Watch

T = TypeVar("T")

POOL_SIZE = 10
PATIENCE_SECONDS = 15.0
"""How long a call waits for a database that has gone away, which covers an ordinary restart."""
LOCK_PATIENCE_SECONDS = 60.0
_PAUSE_SECONDS = 0.1


class Database:
    """A pool that outlives restarts of Postgres. `revive` starts a server that is ours to start."""

    def __init__(self, url: str, *, revive: Callable[[], object] = lambda: None) -> None:
        self.url = url
        self.patience, self.lock_patience = PATIENCE_SECONDS, LOCK_PATIENCE_SECONDS
        self._waiters, self._watch = Waiters(), Watch(url)
        weakref.finalize(self, self._watch.stop).atexit = False
        self._revive = revive
        self._pid = os.getpid()
        self._pool = ConnectionPool[Connection](
            url,
            kwargs=options(url),
            configure=configure,
            min_size=1,
            max_size=POOL_SIZE,
            # The pool's own retries back off without bound; ours, in `_begin`, are prompt.
            reconnect_timeout=1,
            open=True,
        )

    def close(self) -> None:
        if os.getpid() == self._pid:  # A forked child would close its parent's connections.
            self._watch.stop()
            self._pool.close()

    def retrying(
        self,
        work: Callable[[Connection], T],
        name: str | None = None,
        *,
        while_waiting: Callable[[], object] = lambda: None,
    ) -> T:
        """Run `work` in a transaction, again if it finds a lock held or the connection is lost.

        The commit may have gone through before the loss, so `work` must be safe to repeat.
        A `name` puts the fault points NAME.before and NAME.after around the commit.
        """
        work = confirming_repeats(work)

        def attempt(wait: float) -> T:
            return self._through_outages(partial(self._attempt, work, name, wait))

        return self._waiters.persist(attempt, self._patience().lock, while_waiting)

    def once(self, work: Callable[[Connection], T], name: str | None = None) -> T:
        """As `retrying`, for work that must not be committed twice. A commit in doubt is an error."""
        results: list[T] = []

        def attempt(wait: float) -> T:
            noting = partial(self._attempt, lambda connection: results.append(work(connection)), name, wait)
            self._through_outages(noting, unless=lambda: bool(results))
            return results[-1]

        return self._waiters.persist(attempt, self._patience().lock, lambda: None)

    def directly(self, work: Callable[[Connection], T]) -> T:
        """As `retrying`, but at first each statement is its own transaction, which saves two round trips."""

        def attempt() -> T:
            with self.connection() as connection:
                return work(connection)

        try:
            return self._through_outages(attempt)
        except DatabaseBusy as error:
            if not isinstance(error.__cause__, QueryCanceled):
                raise  # The work had a bound of its own, and its caller knows the long way.
        return self.retrying(work)

    @contextmanager
    def transaction(self, name: str | None = None, wait: float = ONLY_TRY_SECONDS) -> Iterator[Connection]:
        """One try, for reading. What may wait for a lock goes through `retrying` or `once`."""
        with self._borrowed(f"BEGIN ISOLATION LEVEL READ COMMITTED; {waiting.bound(wait)}") as connection:
            yield connection
            if name:
                faults.point(f"{name}.before")
            connection.commit()
        if name:
            faults.point(f"{name}.after")

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        """A connection outside any transaction, for code that opens its own."""
        with self._borrowed(None) as connection, self._watch.over(connection):
            yield connection

    def _patience(self) -> Patience:
        return waiting.override.get() or Patience(self.patience, self.lock_patience)

    def _attempt(self, work: Callable[[Connection], T], name: str | None, wait: float) -> T:
        with self.transaction(name, wait) as connection:
            return work(connection)

    def _through_outages(self, attempt: Callable[[], T], unless: Callable[[], bool] = bool) -> T:
        deadline = time.monotonic() + self._patience().outage
        while True:
            try:
                return attempt()
            except DatabaseUnavailable as error:
                if isinstance(error, DatabaseBusy) or unless() or time.monotonic() > deadline:
                    raise
                self._revive()
                time.sleep(_PAUSE_SECONDS)

    @contextmanager
    def _borrowed(self, opening: str | None) -> Iterator[Connection]:
        connection = self._begin(opening)
        try:
            with translating(), confirmed(connection):
                try:
                    yield connection
                except (LockNotAvailable, DeadlockDetected) as error:
                    raise DatabaseBusy(waiting.BUSY) from error
                except QueryCanceled as error:
                    if "statement timeout" in str(error):
                        raise
                    # Postgres reports a lock timeout as a user's request if it fires between two waits.
                    raise DatabaseBusy(waiting.BUSY) from error
        except DatabaseUnavailable as error:
            if not isinstance(error, DatabaseBusy):
                connection.close()  # It may lead to a standby, and the next one to the new primary.
            raise
        finally:
            self._give_back(connection)

    def _give_back(self, connection: Connection) -> None:
        try:
            if connection.info.transaction_status in (TransactionStatus.INTRANS, TransactionStatus.INERROR):
                with suppress(psycopg.Error):
                    connection.rollback()
        finally:
            self._pool.putconn(connection)

    def _refuse_a_fork(self) -> None:
        """Two processes on one socket would read each other's answers."""
        if os.getpid() != self._pid:
            raise DatabaseError(
                "This Cuaderno was opened before the process forked. Open one in each process."
            )

    def _begin(self, opening: str | None) -> Connection:
        """The `opening` doubles as the check that a pooled connection is still alive."""
        self._refuse_a_fork()
        patience = self._patience().outage
        deadline = time.monotonic() + patience
        while time.monotonic() < deadline:
            with ExitStack() as attempt:
                try:
                    connection = self._pool.getconn(timeout=2)
                    attempt.callback(self._give_back, connection)
                    if opening:
                        connection.cursor().execute(opening)
                except PoolClosed:
                    raise DatabaseError("This Cuaderno is closed; open a new one.") from None
                except (PoolTimeout, psycopg.OperationalError):
                    self._revive()
                    continue
                attempt.pop_all()
                return connection
        connect(self.url).close()
        if self._pool.get_stats()["pool_size"] < POOL_SIZE:
            raise DatabaseUnavailable(f"Postgres took no new connection for {patience:.0f} s.")
        raise DatabaseUnavailable(f"All {POOL_SIZE} connections stayed busy for {patience:.0f} s.")
