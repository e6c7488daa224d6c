"""Short transactions on pooled connections. Driver errors stop here."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeAlias, TypeVar

import psycopg
from pgvector.psycopg import register_vector
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import DictRow, dict_row
from psycopg_pool import ConnectionPool, PoolClosed, PoolTimeout

from cuaderno.core import faults
from cuaderno.core.errors import DatabaseError, DatabaseUnavailable, InvalidInput

Connection: TypeAlias = psycopg.Connection[DictRow]
T = TypeVar("T")

POOL_SIZE = 10
PATIENCE_SECONDS = 15.0
"""How long a call waits for a database that has gone away, which covers an ordinary restart."""


def describe(url: str) -> str:
    """Name the database that a URL leads to, without its password."""
    if url.startswith("postgresql+"):
        raise InvalidInput(
            "The database URL names a driver, as SQLAlchemy's do. Start it with postgresql://."
        )
    try:
        parts = conninfo_to_dict(url)
    except (psycopg.ProgrammingError, UnicodeError):
        parts = None
    # An unescaped @ or / in a password moves part of it into the host, the port or the database's name.
    if parts is None or "@" in f"{parts.get('dbname')}" or _is_garbled(f"{parts.get('host', '')}"):
        raise InvalidInput(
            "The database URL is malformed. Write it as postgresql://user:password@host:5432/database, "
            "with any of @ / : % or a space in the password percent-encoded."
        )
    port = f":{parts['port']}" if "port" in parts else ""
    return f"{parts.get('host', 'the local socket')}{port}/{parts.get('dbname', '')}"


def _is_garbled(host: str) -> bool:
    return "@" in host and not host.startswith("/")


def _options(url: str) -> dict[str, Any]:
    # Prepared statements are session state, which PgBouncer's transaction mode doesn't keep.
    options = {"autocommit": True, "prepare_threshold": None, "row_factory": dict_row}
    defaults = {"connect_timeout": 10, "keepalives_idle": 30, "tcp_user_timeout": 60_000}
    given = conninfo_to_dict(url)
    return options | {"client_encoding": "UTF8"} | {k: v for k, v in defaults.items() if k not in given}


def connect(url: str) -> Connection:
    """One connection outside the pool, or an error that says why there is none."""
    where = describe(url)
    try:
        return psycopg.Connection[DictRow].connect(url, **_options(url))
    except psycopg.Error as error:
        reason = str(error).strip().splitlines()[0]
    raise DatabaseUnavailable(
        f"Can't connect to Postgres at {where}: {reason}. Check that it is running and that the URL "
        "(CUADERNO_DATABASE_URL) is right, or give no URL to use the private Postgres."
    )


def _translated(error: psycopg.Error) -> DatabaseError:
    reason = error.diag.message_primary or str(error).strip()
    if isinstance(error, psycopg.errors.InsufficientPrivilege):
        return DatabaseError(f"Postgres refused: {reason}. Ask its administrator to grant this right.")
    lost = error.sqlstate is None or error.sqlstate.startswith(("08", "57P"))
    if lost and isinstance(error, psycopg.OperationalError):
        return DatabaseUnavailable(f"The connection to Postgres was lost: {reason}")
    return DatabaseError(f"Postgres refused: {reason}")


@contextmanager
def _translating() -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        raise _translated(error) from error


class Database:
    """A pool that outlives restarts of Postgres. `revive` starts a server that is ours to start."""

    def __init__(self, url: str, *, revive: Callable[[], object] = lambda: None) -> None:
        self.url = url
        self.patience = PATIENCE_SECONDS
        self._revive = revive
        self._pid = os.getpid()
        self._pool = ConnectionPool[Connection](
            url,
            kwargs=_options(url),
            configure=register_vector,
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
        with _translating(), ExitStack() as stack:
            yield self._begin(stack)
            if name:
                faults.point(f"{name}.before")
        if name:
            faults.point(f"{name}.after")

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        """A connection outside any transaction, for code that opens its own."""
        self._refuse_a_fork()
        with _translating(), self._pool.connection(timeout=self.patience) as connection:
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

    def directly(self, work: Callable[[Connection], T]) -> T:
        """As `retrying`, but each statement is its own transaction, which saves two round trips."""
        deadline = time.monotonic() + self.patience
        while True:
            try:
                with _translating(), ExitStack() as stack:
                    return work(self._begin(stack, atomic=False))
            except DatabaseUnavailable:
                if time.monotonic() > deadline:
                    raise
                self._revive()

    def _refuse_a_fork(self) -> None:
        """Two processes on one socket would read each other's answers."""
        if os.getpid() != self._pid:
            raise DatabaseError(
                "This Cuaderno was opened before the process forked. Open one in each process."
            )

    def _begin(self, stack: ExitStack, *, atomic: bool = True) -> Connection:
        """BEGIN doubles as the check that a pooled connection is still alive."""
        self._refuse_a_fork()
        deadline = time.monotonic() + self.patience
        while time.monotonic() < deadline:
            with ExitStack() as attempt:
                try:
                    connection = self._pool.getconn(timeout=2)
                    attempt.callback(self._pool.putconn, connection)
                    if atomic:
                        attempt.enter_context(connection.transaction())
                except PoolClosed:
                    raise DatabaseError("This Cuaderno is closed; open a new one.") from None
                except (PoolTimeout, psycopg.OperationalError):
                    self._revive()
                    continue
                stack.push(attempt.pop_all())
                return connection
        connect(self.url).close()
        raise DatabaseUnavailable(f"All {POOL_SIZE} connections stayed busy for {self.patience:.0f} s.")
