"""Short transactions on pooled connections, tried again through restarts and held locks.

Nothing here relies on a session's state, so it works behind PgBouncer. Driver errors stop here.
"""

import contextvars
import itertools
import os
import random
import threading
import time
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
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

T = TypeVar("T")
POOL_SIZE = 10
PATIENCE_SECONDS = 15.0
"""How long a call waits for a database that has gone away, which covers an ordinary restart."""
_LOCK_PATIENCE_SECONDS = 60.0
_PAUSE_SECONDS = 0.1
_LOCK_PAUSE_SECONDS = 0.2
_ONLY_TRY_SECONDS = 2.0
"""How long a transaction that won't be tried again waits for a lock."""
_TRY_SECONDS = 0.025
"""How long one that will be waits. Between tries, it holds no connection."""
_LONG_TRY_SECONDS = 0.25
"""For every fifth try: a lock that writers share is only had by staying in its queue until they end."""
_WATCH_SECONDS = 0.5
_BUSY = (
    "Other work, such as an import, an erasure or a frozen process, has kept a lock that this call needs. "
    "Try again later."
)
_CANCEL = """SELECT pg_cancel_backend(pid) FROM pg_stat_activity
             WHERE pid = ANY(%s) AND datname = current_database() AND wait_event_type = 'Lock'"""


@dataclass(frozen=True)
class Patience:
    """How many seconds a call waits for a database that has gone away, and for a lock."""

    outage: float
    lock: float


_own_patience = contextvars.ContextVar[Patience | None]("patience", default=None)
_cursor_numbers = itertools.count()


class Database:
    """A pool that outlives restarts of Postgres. `revive` starts a server that is ours to start."""

    def __init__(self, url: str, *, revive: Callable[[], object] = lambda: None) -> None:
        self.url = url
        self.patience, self.lock_patience = PATIENCE_SECONDS, _LOCK_PATIENCE_SECONDS
        self._waiters, self._watch = _LockWaiters(), _LockWatch(url)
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
        work = _confirming_repeats(work)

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
        """As `retrying`, but each statement is its own transaction, which saves two round trips.

        If a statement is cancelled for waiting on a lock, the whole of `work` is repeated through `retrying`.
        """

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
    def transaction(self, name: str | None = None, wait: float = _ONLY_TRY_SECONDS) -> Iterator[Connection]:
        """A transaction that is tried once, for reading. Writes go through `retrying` or `once`."""
        with self._borrowed(f"BEGIN ISOLATION LEVEL READ COMMITTED; {_bounding_locks(wait)}") as connection:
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
        return _own_patience.get() or Patience(self.patience, self.lock_patience)

    def _attempt(self, work: Callable[[Connection], T], name: str | None, wait: float) -> T:
        with self.transaction(name, wait) as connection:
            return work(connection)

    def _through_outages(self, attempt: Callable[[], T], unless: Callable[[], bool] = bool) -> T:
        """Repeat `attempt` while Postgres is away, within the patience and until `unless` returns true."""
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
        """Lend a pooled connection that has run `opening`, and raise the block's driver errors as ours."""
        connection = self._begin(opening)
        try:
            with translating(), _confirmed(connection):
                try:
                    yield connection
                except (LockNotAvailable, DeadlockDetected) as error:
                    raise DatabaseBusy(_BUSY) from error
                except QueryCanceled as error:
                    if "statement timeout" in str(error):
                        raise
                    # Postgres reports a lock timeout as a user's request if it fires between two waits.
                    raise DatabaseBusy(_BUSY) from error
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

    def _begin(self, opening: str | None) -> Connection:
        """Take a connection from the pool and run `opening`, which also shows that it is still alive."""
        if os.getpid() != self._pid:  # Two processes on one socket would read each other's answers.
            raise DatabaseError(
                "This Cuaderno was opened before the process forked. Open one in each process."
            )
        patience = self._patience().outage
        deadline = time.monotonic() + patience
        while time.monotonic() < deadline:
            try:
                connection = self._pool.getconn(timeout=2)
                try:
                    if opening:
                        connection.cursor().execute(opening)
                    return connection
                except BaseException:
                    self._give_back(connection)
                    raise
            except PoolClosed:
                raise DatabaseError("This Cuaderno is closed; open a new one.") from None
            except (PoolTimeout, psycopg.OperationalError):
                self._revive()
        connect(self.url).close()  # If this fails too, its error names the cause.
        if self._pool.get_stats()["pool_size"] < POOL_SIZE:
            raise DatabaseUnavailable(f"Postgres took no new connection for {patience:.0f} s.")
        raise DatabaseUnavailable(f"All {POOL_SIZE} connections stayed busy for {patience:.0f} s.")


@contextmanager
def with_patience(patience: Patience) -> Iterator[None]:
    """Give the calls in this block that patience, in place of their database's own."""
    token = _own_patience.set(patience)
    try:
        yield
    finally:
        _own_patience.reset(token)


def wait_longer(connection: Connection) -> None:
    """Let this transaction wait longer for further locks. For long work, starting again would cost more."""
    connection.execute(_bounding_locks(_ONLY_TRY_SECONDS))


@contextmanager
def streamed(connection: Connection, query: str, parameters: Params = ()) -> Iterator[Iterable[DictRow]]:
    """A query's rows, fetched a few at a time. It needs a transaction, which stays free for other work."""
    with connection.cursor(f"streamed_{next(_cursor_numbers)}") as cursor:
        cursor.itersize = 32  # Few, because one row may be tens of megabytes.
        yield cursor.execute(query, parameters)


# Waiting for locks


def _bounding_locks(seconds: float) -> str:
    """The SQL that bounds a transaction's waits for locks. `lock_thread` reads the second setting."""
    limit = round(seconds * 1000)
    return f"SET LOCAL lock_timeout = {limit}; SET LOCAL cuaderno.lock_wait = {limit}"


class _LockWaiters:
    """The calls that have found a lock held. Between short tries they sleep, and hold no connection."""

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


class _LockWatch:
    """Cancels statements that wait for a lock outside a transaction, where `SET LOCAL` can't bound them.

    It costs a quick statement nothing. Behind PgBouncer it can't tell which backends are ours.
    """

    def __init__(self, url: str) -> None:
        self._url = url
        self._since: dict[int, float] = {}
        self._stopped = threading.Event()
        threading.Thread(target=self._run, name="cuaderno-watch", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    @contextmanager
    def over(self, connection: Connection) -> Iterator[None]:
        """Watch this connection during the block. A statement that is cancelled raises `DatabaseBusy`."""
        pid = connection.info.backend_pid
        self._since[pid] = began = time.monotonic()
        try:
            yield
        except psycopg.errors.QueryCanceled as error:
            if time.monotonic() - began < _WATCH_SECONDS:
                raise
            raise DatabaseBusy(_BUSY) from error
        finally:
            self._since.pop(pid, None)

    def _run(self) -> None:
        while not self._stopped.wait(_WATCH_SECONDS):
            if slow := [
                pid for pid, at in self._since.copy().items() if time.monotonic() - at > _WATCH_SECONDS
            ]:
                with suppress(DatabaseError, psycopg.Error), connect(self._url) as connection:
                    connection.execute(_CANCEL, [slow])


# A commit counts once the synchronous standby has it. Postgres can end that wait, and keep the commit.


@contextmanager
def _confirmed(connection: Connection) -> Iterator[None]:
    """Raise if a wait for the standby was cancelled. Postgres only warns of that, and reports success."""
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


def _confirming_repeats(work: Callable[[Connection], T]) -> Callable[[Connection], T]:
    """Make each repeat of `work` wait for the standby.

    A repeat that finds its work done writes nothing, and so would not wait by itself.
    """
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
