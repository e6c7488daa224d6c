"""pool."""

import contextvars
import itertools
import os
import random
import threading
import time
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import psycopg
from psycopg.abc import Params
from psycopg.errors import DeadlockDetected, Diagnostic, LockNotAvailable, QueryCanceled
from psycopg.pq import TransactionStatus
from psycopg.rows import DictRow
from psycopg_pool import ConnectionPool, PoolClosed, PoolTimeout

from cuaderno.core import faults
from cuaderno.core.errors import DatabaseBusy, DatabaseError, DatabaseUnavailable
from cuaderno.core.twins import aside
from cuaderno.database.connections import Connection as Connection
from cuaderno.database.connections import configure, connect, options, translating

# MERGED: database.waiting
# How long a call waits for Postgres and for locks, and how it waits for a lock without a connection.


T = TypeVar("T")

BUSY = (
    "Other work, such as an import, an erasure or a frozen process, has kept a lock that this call needs. "
    "Try again later."
)
ONLY_TRY_SECONDS = 2.0
_TRY_SECONDS = 0.025
_LONG_TRY_SECONDS = 0.25
"""Every fifth try. A lock that writers share is only had by staying in its queue until they have ended."""
_LOCK_PAUSE_SECONDS = 0.2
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
                pause = min(waited, max(_LOCK_PAUSE_SECONDS, _TRY_SECONDS * len(self._waiting)))
                with aside():
                    time.sleep(min(pause * random.uniform(0.5, 1.5), seconds - waited))
                if number % 5 == 0:
                    between()
        finally:
            self._waiting.discard(me)


# MERGED: database.watch
# Bound the lock waits of statements outside a transaction, which `SET LOCAL` can't reach.


_WATCH_SECONDS = 0.5
_CANCEL = """SELECT pg_cancel_backend(pid) FROM pg_stat_activity
             WHERE pid = ANY(%s) AND datname = current_database() AND wait_event_type = 'Lock'"""


class Watch:
    """It costs a quick statement nothing. Behind PgBouncer it can't tell which backends are ours."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._since: dict[int, float] = {}
        self._stopped = threading.Event()
        threading.Thread(target=self._run, name="cuaderno-watch", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    @contextmanager
    def over(self, connection: Connection) -> Iterator[None]:
        pid = connection.info.backend_pid
        self._since[pid] = began = time.monotonic()
        try:
            yield
        except psycopg.errors.QueryCanceled as error:
            if time.monotonic() - began < _WATCH_SECONDS:
                raise
            raise DatabaseBusy(BUSY) from error
        finally:
            self._since.pop(pid, None)

    def _run(self) -> None:
        while not self._stopped.wait(_WATCH_SECONDS):
            if slow := [
                pid for pid, at in self._since.copy().items() if time.monotonic() - at > _WATCH_SECONDS
            ]:
                with suppress(DatabaseError, psycopg.Error), connect(self._url) as connection:
                    connection.execute(_CANCEL, [slow])


# MERGED: database.confirming
# A commit counts once the synchronous standby has it. Postgres can end that wait, and keep the commit.


@contextmanager
def confirmed(connection: Connection) -> Iterator[None]:
    """Of a wait that was cancelled, Postgres gives only a warning, and then reports success."""
    sources = []

    def hear(notice: Diagnostic) -> None:
        sources.append(notice.source_function)

    connection.add_notice_handler(hear)
    try:
        yield
    finally:
        connection.remove_notice_handler(hear)
    if "SyncRepWaitForLSN" in sources:
        raise DatabaseUnavailable("The wait for Postgres's standby was cancelled, so a commit is in doubt.")


def confirming_repeats(work: Callable[[Connection], T]) -> Callable[[Connection], T]:
    """A repeat that finds its work done writes nothing, and so would not wait for the standby to have it."""
    in_doubt = False

    def repeatable(connection: Connection) -> T:
        nonlocal in_doubt
        result = work(connection)
        if in_doubt:
            connection.execute(
                """SELECT pg_logical_emit_message(true, 'cuaderno', '')
                   WHERE current_setting('synchronous_standby_names') <> ''
                     AND current_setting('transaction_read_only') = 'off'"""
            )
        in_doubt = True
        return result

    return repeatable


# MERGED: database.pool
# Short transactions on pooled connections. Driver errors stop here.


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
        with self._borrowed(f"BEGIN ISOLATION LEVEL READ COMMITTED; {bound(wait)}") as connection:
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
        return override.get() or Patience(self.patience, self.lock_patience)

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
                    raise DatabaseBusy(BUSY) from error
                except QueryCanceled as error:
                    if "statement timeout" in str(error):
                        raise
                    # Postgres reports a lock timeout as a user's request if it fires between two waits.
                    raise DatabaseBusy(BUSY) from error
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


# MERGED: transfer.cursors
# Read a query's rows a few at a time.


_ROWS = 32  # Few, because one row may be tens of megabytes.
_numbers = itertools.count()


@contextmanager
def streamed(connection: Connection, query: str, parameters: Params = ()) -> Iterator[Iterable[DictRow]]:
    """Needs a transaction. The connection stays free for other queries."""
    with connection.cursor(f"transfer_{next(_numbers)}") as cursor:
        cursor.itersize = _ROWS
        yield cursor.execute(query, parameters)
