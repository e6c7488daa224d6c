"""Bound the lock waits of statements outside a transaction, which `SET LOCAL` can't reach."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psycopg

from cuaderno.core.errors import DatabaseBusy, DatabaseError
from cuaderno.database.connections import Connection, connect
from cuaderno.database.waiting import BUSY

_SECONDS = 0.5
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
            if time.monotonic() - began < _SECONDS:
                raise
            raise DatabaseBusy(BUSY) from error
        finally:
            self._since.pop(pid, None)

    def _run(self) -> None:
        while not self._stopped.wait(_SECONDS):
            if slow := [pid for pid, at in self._since.copy().items() if time.monotonic() - at > _SECONDS]:
                with suppress(DatabaseError, psycopg.Error), connect(self._url) as connection:
                    connection.execute(_CANCEL, [slow])
