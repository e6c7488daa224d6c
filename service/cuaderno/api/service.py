"""What the server needs beyond a scope: tokens, readiness, metrics, slices of lists, and summaries."""

import functools
import itertools
import logging
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from langgraph.checkpoint.serde.types import INTERRUPT
from prometheus_client import REGISTRY, start_http_server
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from pydantic_core import to_jsonable_python

from cuaderno.access import tokens
from cuaderno.access.tokens import Token
from cuaderno.annotations import annotations
from cuaderno.annotations.annotations import Annotation
from cuaderno.api.learning_calls import REVIEW_DAYS
from cuaderno.api.memory import Cuaderno
from cuaderno.api.scope import Scope
from cuaderno.api.thread import Thread
from cuaderno.core import labels
from cuaderno.core.errors import DatabaseError, InvalidInput, ModelError, NotFound
from cuaderno.database.pool import Connection
from cuaderno.database.waiting import Patience, with_patience
from cuaderno.learnings import queries
from cuaderno.notebook import channel
from cuaderno.runs.situation import Situation
from cuaderno.threads import inbox, queue, requests, rows, timeline
from cuaderno.threads.head import Head
from cuaderno.threads.status import Status, status_of
from cuaderno.types import Kind, Learning

log = logging.getLogger(__name__)

PATIENCE = Patience(outage=3, lock=10)
"""A client would rather hear 503 than wait for Postgres to come back, or for an import to end."""


@dataclass(frozen=True)
class Question:
    id: str
    value: Any


@dataclass(frozen=True)
class Summary:
    name: str
    id: str
    status: Status
    updated_at: datetime
    agent: str | None
    error: str | None
    goal: str | None
    done: int
    steps: int
    interrupts: list[Question]


def summary(thread: Thread) -> Summary:
    thread_id, serde = thread.id, thread._parts.serde

    def read(connection: Connection) -> Summary:
        if (row := rows.read(connection, thread_id)) is None:
            raise NotFound(f"This scope has no thread named {thread.name!r}.")
        head = functools.cache(lambda: Head.read(connection, thread_id, [channel.CHANNEL, INTERRUPT]))
        now = status_of(connection, row, head)
        notebook = channel.parse(inbox.notes_at(connection, serde, thread_id, head()).text)
        steps = [entry.progress for entry in notebook.section("status") if entry.progress]
        pending = []
        if now == "waiting":
            turn = requests.latest_turn(connection, thread_id, inputs=False)
            pending = Situation(serde, turn, head(), row.abandoned, refused=[]).pending
        return Summary(
            thread.name,
            thread_id,
            now,
            row.updated_at,
            row.agent,
            row.error,
            notebook.goal,
            steps.count("done"),
            len(steps),
            [
                Question(each.id, to_jsonable_python(each.value, fallback=repr, bytes_mode="base64"))
                for each in pending
            ],
        )

    return thread._parts.database.retrying(read)


def some_threads(scope: Scope, limit: int, offset: int) -> list[Thread]:
    """A slice of `scope.threads()`."""
    query = """SELECT name FROM cuaderno.threads WHERE scope = %s
               ORDER BY updated_at DESC, id LIMIT %s OFFSET %s"""
    values = [labels.path(scope.labels), limit, offset]
    found = scope._parts.database.retrying(lambda connection: connection.execute(query, values).fetchall())
    return [Thread(scope._parts, scope._actor, row["name"]) for row in found]


def some_learnings(scope: Scope, kind: Kind | None, limit: int, offset: int) -> list[Learning]:
    """A slice of `scope.learnings(kind)`, each with its latest evidence."""
    return scope._parts.database.retrying(
        lambda connection: queries.live(connection, scope.labels, kind, queries.BRIEF, limit, offset)
    )


def some_versions(scope: Scope, id: str, limit: int, offset: int) -> list[Learning]:
    """A slice of `scope.history(id)`."""
    return scope._learnings.history(scope._actor, id, slice(offset, offset + limit))


def some_to_review(scope: Scope, limit: int, offset: int) -> list[Learning]:
    """A slice of `scope.review()`."""
    return scope._learnings.review(scope._actor, REVIEW_DAYS, slice(offset, offset + limit))


def some_annotations(
    scope: Scope, thread: Thread | None, query: str | None, limit: int, offset: int
) -> list[Annotation]:
    """A slice of `thread.annotations()` or `scope.annotations(query)`."""
    page = slice(offset, offset + limit)
    return annotations.listed(scope._parts.database, scope._actor, thread.id if thread else None, query, page)


def events(thread: Thread, after: int, limit: int) -> list[timeline.Event]:
    thread_id = thread.id
    return thread._parts.database.retrying(
        lambda connection: timeline.read(connection, thread_id, after, limit)
    )


class Service:
    def __init__(self, memory: Cuaderno) -> None:
        self.memory, self._parts = memory, memory._parts
        self._embedder_problem: str | None = "The embedder is loading."

    def authenticate(self, secret: str) -> Token | None:
        return tokens.authenticate(self._parts.database, secret)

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

    def problem(self) -> str | None:
        """Why requests can't be served now, if they can't."""
        try:
            with with_patience(PATIENCE):
                self._parts.database.retrying(lambda connection: None)
        except DatabaseError:
            return "The database can't be reached."
        return self._embedder_problem


def serve_metrics(memory: Cuaderno, host: str, port: int) -> None:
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
