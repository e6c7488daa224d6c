"""Short transactions on pooled connections. Driver errors stop here."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TypeVar

import psycopg
from psycopg_pool import ConnectionPool, PoolClosed, PoolTimeout

from cuaderno.core import faults
from cuaderno.core.errors import DatabaseError, DatabaseUnavailable
from cuaderno.database.connections import Connection as Connection
from cuaderno.database.connections import configure, connect, options, translating

T = TypeVar("T")

POOL_SIZE = 10
PATIENCE_SECONDS = 15.0
"""How long a call waits for a database that has gone away, which covers an ordinary restart."""
_PAUSE_SECONDS = 0.1


class Database:
    """A pool that outlives restarts of Postgres. `revive` starts a server that is ours to start."""

    def __init__(self, url: str, *, revive: Callable[[], object] = lambda: None) -> None:
        self.url = url
        self.patience = PATIENCE_SECONDS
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
            self._pool.close()

    @contextmanager
    def transaction(self, name: str | None = None) -> Iterator[Connection]:
        """One transaction. A `name` puts the fault points NAME.before and NAME.after around its commit."""
        with self._borrowed() as connection:
            yield connection
            if name:
                faults.point(f"{name}.before")
        if name:
            faults.point(f"{name}.after")

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        """A connection outside any transaction, for code that opens its own."""
        with self._borrowed(atomic=False) as connection:
            yield connection

    def retrying(self, work: Callable[[Connection], T], name: str | None = None) -> T:
        """Run `work` in a transaction, again if the connection is lost.

        The commit may have gone through before the loss, so `work` must be safe to repeat.
        """
        deadline = time.monotonic() + self.patience
        while True:
            try:
                with self.transaction(name) as connection:
                    return work(connection)
            except DatabaseUnavailable:
                if time.monotonic() > deadline:
                    raise
                time.sleep(_PAUSE_SECONDS)

    def directly(self, work: Callable[[Connection], T]) -> T:
        """As `retrying`, but each statement is its own transaction, which saves two round trips."""
        deadline = time.monotonic() + self.patience
        while True:
            try:
                with self._borrowed(atomic=False) as connection:
                    return work(connection)
            except DatabaseUnavailable:
                if time.monotonic() > deadline:
                    raise
                self._revive()
                time.sleep(_PAUSE_SECONDS)

    @contextmanager
    def _borrowed(self, *, atomic: bool = True) -> Iterator[Connection]:
        with ExitStack() as loan:
            connection = None
            try:
                with translating(), ExitStack() as transaction:
                    connection = self._begin(loan, transaction if atomic else None)
                    yield connection
            except DatabaseUnavailable:
                if connection:  # It may lead to a standby, and the next one to the new primary.
                    connection.close()
                raise

    def _refuse_a_fork(self) -> None:
        """Two processes on one socket would read each other's answers."""
        if os.getpid() != self._pid:
            raise DatabaseError(
                "This Cuaderno was opened before the process forked. Open one in each process."
            )

    def _begin(self, loan: ExitStack, transaction: ExitStack | None) -> Connection:
        """BEGIN doubles as the check that a pooled connection is still alive."""
        self._refuse_a_fork()
        deadline = time.monotonic() + self.patience
        while time.monotonic() < deadline:
            with ExitStack() as attempt:
                try:
                    connection = self._pool.getconn(timeout=2)
                    attempt.callback(self._pool.putconn, connection)
                    if transaction:
                        transaction.enter_context(connection.transaction())
                except PoolClosed:
                    raise DatabaseError("This Cuaderno is closed; open a new one.") from None
                except (PoolTimeout, psycopg.OperationalError):
                    self._revive()
                    continue
                loan.push(attempt.pop_all())
                return connection
        connect(self.url).close()
        raise DatabaseUnavailable(f"All {POOL_SIZE} connections stayed busy for {self.patience:.0f} s.")
