"""What a server needs beyond a scope: whose a token is, readiness, and metrics."""

import itertools
import logging
import time
from collections.abc import Iterator

from prometheus_client import REGISTRY, start_http_server
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from cuaderno import tokens
from cuaderno.api.memory import Cuaderno
from cuaderno.api.scope import Scope
from cuaderno.core.errors import DatabaseError, DatabaseUnavailable, InvalidInput, ModelError
from cuaderno.core.labels import Labels, Role
from cuaderno.database.pool import Patience
from cuaderno.database.pool import with_patience as with_patience
from cuaderno.threads import queue
from cuaderno.tokens import Grant

log = logging.getLogger(__name__)

PATIENCE = Patience(outage=3, lock=10)
"""A client would rather hear 503 than wait for Postgres to come back, or for an import to end."""


class Service:
    def __init__(self, memory: Cuaderno) -> None:
        self._store, self._parts = memory.store, memory._parts
        self._embedder_problem: str | None = "The embedder is loading."

    def authenticate(self, secret: str) -> Grant | None:
        return tokens.authenticate(self._parts.database, secret)

    def scope(self, grant: Grant, labels: Labels | None, role: Role | None) -> Scope:
        """The scope that a token's bearer asks for, if the token reaches it. By default, the token's own."""
        return Scope(self._parts, self._store, grant.actor(labels, role), grant)

    def warm_up(self) -> None:
        """Load the embedder, however many tries its download takes."""
        for failures in itertools.count():
            try:
                self._parts.embedder.query("ready")
            except ModelError as error:
                self._embedder_problem = "The embedder can't be loaded."
                log.error("the embedder can't be loaded", extra={"fields": {"reason": str(error)}})
                time.sleep(2 ** min(failures, 8))
            else:
                self._embedder_problem = None
                self._parts.conversations.background.wake(stay=True)
                return

    def require_ready(self) -> None:
        """Raise why requests can't be served now, if they can't."""
        try:
            with with_patience(PATIENCE):
                self._parts.database.retrying(lambda connection: None)
        except DatabaseError:
            raise DatabaseUnavailable("The database can't be reached.") from None
        if self._embedder_problem:
            raise ModelError(self._embedder_problem)


def serve_metrics(memory: Cuaderno, host: str, port: int) -> None:
    """Serve Prometheus metrics from a thread. The queue's totals are read at each scrape."""

    class Totals(Collector):
        def collect(self) -> Iterator[GaugeMetricFamily]:
            try:
                with with_patience(PATIENCE):
                    totals = memory._parts.database.retrying(queue.totals) | {"database_up": 1}
            except DatabaseError:
                totals = {"database_up": 0}
            for name, value in totals.items():
                yield GaugeMetricFamily(f"cuaderno_{name}", f"{name.replace('_', ' ').capitalize()}.", value)

    REGISTRY.register(Totals())
    try:
        start_http_server(port, host)
    except OSError as error:
        raise InvalidInput(f"Can't serve metrics on {host}:{port}: {error.strerror}.") from None
