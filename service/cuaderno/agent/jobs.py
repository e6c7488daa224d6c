"""A worker's attempt at one submitted input: claiming it, running it, and what follows a failure."""

import asyncio
import logging
from dataclasses import dataclass, replace
from typing import Any

from langgraph.errors import GraphDrained, GraphRecursionError
from langgraph.runtime import RunControl

from cuaderno.agent import inputs
from cuaderno.agent.graphs import Graph
from cuaderno.agent.parts import Parts
from cuaderno.agent.runs import Run
from cuaderno.core.errors import CompactionError, DatabaseUnavailable, InvalidInput, LeaseLost, ThreadBusy
from cuaderno.core.telemetry import observed
from cuaderno.database.pool import Connection
from cuaderno.threads import queue, requests, rows
from cuaderno.threads.address import Address
from cuaderno.threads.queue import Queued

log = logging.getLogger(__name__)

_CLAIM_SECONDS = 2
"""Other workers leave a claimed input alone for this long; by then, its lease keeps them off."""
_LONGEST_BACKOFF_SECONDS = 300
_TRIES_PER_ATTEMPT = 10
_HANDOVERS = (GraphDrained, LeaseLost, DatabaseUnavailable)
_HOPELESS = (InvalidInput, GraphRecursionError, CompactionError)


@dataclass(frozen=True)
class Agent:
    graph: Graph
    context: Any = None
    loop: asyncio.AbstractEventLoop | None = None
    """Where an async agent runs."""

    def invoke(self, arguments: dict[str, Any]) -> None:
        try:
            if self.loop:
                running = self.graph.ainvoke(**arguments, context=self.context)
                asyncio.run_coroutine_threadsafe(running, self.loop).result()
            else:
                self.graph.invoke(**arguments, context=self.context)
        except SystemExit as error:  # As argparse does in a tool. It ends this run, not the worker.
            raise RuntimeError(f"The agent called sys.exit({error.code!r}).") from error


@dataclass(frozen=True)
class Job:
    parts: Parts
    address: Address
    queued: Queued
    """With this attempt counted."""
    max_attempts: int
    suspect: bool
    """Whether it may be what killed a worker, twice over."""

    def has_progressed(self) -> bool:
        return (
            self.parts.database.retrying(lambda c: queue.progress(c, self.address.id)) != self.queued.progress
        )

    def run(self, agent: Agent, control: RunControl) -> None:
        queued, begun = self.queued, False
        try:
            call = inputs.from_queue(self.parts.serde, queued)
            with (
                observed("run", self.address.id),
                Run(self.parts, self.address, agent.graph, call, {}) as run,
            ):
                arguments, begun = run.begin(), True
                if arguments:
                    agent.invoke(arguments | {"control": control})
                run.end()
        except Exception as error:  # noqa: BLE001 - whatever the agent raises is the job's result.
            if isinstance(error, _HANDOVERS) or (isinstance(error, ThreadBusy) and not begun):
                uncounted = replace(queued, tries=queued.tries - 1, attempts=queued.attempts - 1)
                self._settle("handed over", 0 if isinstance(error, GraphDrained) else 1, uncounted)
            elif isinstance(error, _HOPELESS) or _is_spent(queued, self.max_attempts, self.has_progressed()):
                self._settle("failed", None, error=error)
            else:
                self._settle(
                    "will retry", min(2 ** (queued.attempts - 1), _LONGEST_BACKOFF_SECONDS), error=error
                )
        else:
            self._settle("ended", None)

    def _settle(
        self, outcome: str, delay: float | None, queued: Queued | None = None, error: Exception | None = None
    ) -> None:
        """Make the input due again after `delay`, or with None take it off the queue."""
        thread_id, queued = self.address.id, replace(queued or self.queued, vanished=False)

        def settle(connection: Connection, _: rows.Row | None) -> str:
            if error and not queue.holds(connection, thread_id, queued.request_id):
                return "cancelled"
            if delay is not None:
                queue.reschedule(connection, thread_id, queued, delay)
            elif queue.remove(connection, thread_id, queued) and error:
                requests.fail(connection, thread_id, f"{type(error).__name__}: {error}")
            return outcome

        outcome = rows.locked(self.parts.database, thread_id, settle, "settle")
        fields = {"thread_id": thread_id, "outcome": outcome, "attempt": self.queued.attempts}
        log.info("run", extra={"fields": fields | ({"error": type(error).__name__} if error else {})})


def _is_spent(queued: Queued, max_attempts: int, progressed: bool) -> bool:
    """Saving a step earns new attempts, but not without end."""
    return queued.tries >= _TRIES_PER_ATTEMPT * max_attempts or (
        queued.attempts >= max_attempts and not progressed
    )


def claim(parts: Parts, thread_id: str, agents: set[str], max_attempts: int, *, idle: bool) -> Job | bool:
    """The thread's next input, if it is free and due. True: it is a suspect, and needs an `idle` worker."""

    def take(connection: Connection, row: rows.Row | None) -> Job | bool:
        queued = queue.next_up(connection, thread_id)
        if row is None or row.running or queued is None or not queued.due or queued.agent not in agents:
            return False
        progress = queue.progress(connection, thread_id)
        attempts = queued.attempts if progress == queued.progress else 0
        if _is_spent(queued, max_attempts, progress != queued.progress):
            queue.remove(connection, thread_id, queued)
            requests.fail(
                connection, thread_id, f"Its worker died {attempts or queued.tries} times while running it."
            )
            log.warning("run", extra={"fields": {"thread_id": thread_id, "outcome": "stopped"}})
            return False
        # It may have died beside the run that did the killing, so its later attempts run alone.
        suspect = queued.vanished and attempts >= min(2, max_attempts - 1) > 0
        if suspect and not idle:
            return True
        queued = replace(
            queued, tries=queued.tries + 1, attempts=attempts + 1, progress=progress, vanished=True
        )
        queue.reschedule(connection, thread_id, queued, _CLAIM_SECONDS)
        address = replace(row.address, actor=replace(row.address.actor, role=queued.role))
        return Job(parts, address, queued, max_attempts, suspect)

    row = parts.database.retrying(lambda connection: rows.read(connection, thread_id))
    return bool(row and not row.running) and rows.locked(parts.database, thread_id, take, "claim")
