"""Delete expired items. Reads already skip them; this frees their room."""

import logging
import threading
from concurrent.futures import Future

import psycopg

from cuaderno.core.errors import DatabaseError, DatabaseUnavailable
from cuaderno.database.pool import Connection, Database
from cuaderno.store import namespaces, writing

log = logging.getLogger(__name__)

_BATCH = 1000


def sweep(database: Database) -> int:
    swept = 0
    while (count := database.retrying(_sweep_some)) is not None:
        swept += count
    return swept


def _sweep_some(connection: Connection) -> int | None:
    """None when nothing has expired."""
    expired = f"SELECT namespace, key FROM cuaderno.items WHERE expires_at <= now() {{}} LIMIT {_BATCH}"
    homes = list({row["namespace"] for row in connection.execute(expired.format(""))})
    if not homes:
        return None
    namespaces.lock_ids(connection, homes)
    # Again under the locks, since a write may have renewed an item.
    rows = connection.execute(expired.format("AND namespace = ANY(%s::bigint[])"), [homes]).fetchall()
    writing.delete(connection, [(row["namespace"], row["key"]) for row in rows])
    namespaces.drop_empty(connection, homes)
    return len(rows)


class Sweeper:
    """A thread that sweeps until it is stopped or the database is closed."""

    def __init__(self, database: Database, seconds: float) -> None:
        self.ended: Future[None] = Future()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(database, seconds), daemon=True)
        self.ended.add_done_callback(lambda _: self._stopping.set())
        self._thread.start()

    def stop(self, timeout: float | None) -> bool:
        self._stopping.set()
        self._thread.join(timeout)
        return not self._thread.is_alive()

    def _run(self, database: Database, seconds: float) -> None:
        while not self._stopping.wait(seconds):
            try:
                sweep(database)
            except DatabaseError as error:
                if not isinstance(error, DatabaseUnavailable) and not isinstance(
                    error.__cause__, psycopg.Error
                ):
                    break  # Postgres had no part in it: the database was closed.
                log.warning("Expired items will be swept later: %s", error)
        if self.ended.set_running_or_notify_cancel():
            self.ended.set_result(None)
