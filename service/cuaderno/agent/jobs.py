"""A worker's attempt at one submitted input: claiming it, running it, and what follows a failure."""

import asyncio
import logging
from dataclasses import dataclass, replace
from typing import Any

from langgraph.runtime import RunControl

from cuaderno.agent import inputs
from cuaderno.agent.graphs import Graph
from cuaderno.agent.parts import Parts
from cuaderno.agent.runs import STOPPED_FROM_OUTSIDE, Run
from cuaderno.core.errors import Cancelled, InvalidInput, ThreadBusy
from cuaderno.core.telemetry import observed
from cuaderno.database.pool import Connection
from cuaderno.threads import queue, requests, rows
from cuaderno.threads.address import Address
from cuaderno.threads.head import Head
from cuaderno.threads.queue import Queued

log = logging.getLogger(__name__)

_CLAIM_SECONDS = 2
"""Other workers leave a claimed input alone for this long; by then, its lease keeps them off."""
_LONGEST_BACKOFF_SECONDS = 300


@dataclass(frozen=True)
class Agent:
    graph: Graph
    context: Any = None
    loop: asyncio.AbstractEventLoop | None = None
    """Where an async agent runs."""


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
        return self.parts.database.retrying(lambda c: _head_id(c, self.address.id)) != self.queued.progress

    def run(self, agent: Agent, control: RunControl) -> None:
        try:
            with observed("run", self.address.id):
                self._invoke(agent, control)
        except Cancelled:
            self._settle("cancelled", None)
        except (ThreadBusy, *STOPPED_FROM_OUTSIDE):
            self._settle("handed over", 0, replace(self.queued, attempts=self.queued.attempts - 1))
        except Exception as error:  # noqa: BLE001 - whatever the agent raises is the job's result.
            spent = self.queued.attempts >= self.max_attempts and not self.has_progressed()
            last = spent or isinstance(error, InvalidInput)
            delay = None if last else min(2 ** (self.queued.attempts - 1), _LONGEST_BACKOFF_SECONDS)
            self._settle("failed" if last else "will retry", delay, error=error)
        else:
            self._settle("ended", None)

    def _invoke(self, agent: Agent, control: RunControl) -> None:
        call = inputs.from_queue(self.parts.serde, self.queued)
        with Run(self.parts, self.address, agent.graph, call, {}) as run:
            if arguments := run.begin():
                arguments |= {"context": agent.context, "control": control}
                if agent.loop:
                    asyncio.run_coroutine_threadsafe(agent.graph.ainvoke(**arguments), agent.loop).result()
                else:
                    agent.graph.invoke(**arguments)
            run.end()

    def _settle(
        self, outcome: str, delay: float | None, queued: Queued | None = None, error: Exception | None = None
    ) -> None:
        """Make the input due again after `delay`, or with None take it off the queue."""
        thread_id, queued = self.address.id, replace(queued or self.queued, vanished=False)

        def settle(connection: Connection, _: rows.Row | None) -> None:
            if delay is not None:
                queue.reschedule(connection, thread_id, queued, delay)
            elif queue.remove(connection, thread_id, queued) and error:
                requests.fail(connection, thread_id, f"{type(error).__name__}: {error}")

        rows.locked(self.parts.database, thread_id, settle, "settle")
        fields = {"thread_id": thread_id, "outcome": outcome, "attempt": self.queued.attempts}
        log.info("run", extra={"fields": fields | ({"error": type(error).__name__} if error else {})})


def _head_id(connection: Connection, thread_id: str) -> str | None:
    return head.id if (head := Head.read(connection, thread_id)) else None


def claim(parts: Parts, thread_id: str, agents: set[str], max_attempts: int, *, idle: bool) -> Job | bool:
    """The thread's next input, if it is free and due. True: it is a suspect, and needs an `idle` worker."""

    def take(connection: Connection, row: rows.Row | None) -> Job | bool:
        queued = queue.next_up(connection, thread_id)
        if row is None or row.running or queued is None or not queued.due or queued.agent not in agents:
            return False
        progress = _head_id(connection, thread_id)
        attempts = queued.attempts if progress == queued.progress else 0
        if attempts >= max_attempts:
            queue.remove(connection, thread_id, queued)
            requests.fail(
                connection, thread_id, f"Its worker died {attempts} times before the next step was saved."
            )
            log.warning("run", extra={"fields": {"thread_id": thread_id, "outcome": "stopped"}})
            return False
        # It may have died beside the run that did the killing, so its later attempts run alone.
        suspect = queued.vanished and attempts >= min(2, max_attempts - 1) > 0
        if suspect and not idle:
            return True
        queued = replace(queued, attempts=attempts + 1, progress=progress, vanished=True)
        queue.reschedule(connection, thread_id, queued, _CLAIM_SECONDS)
        address = replace(row.address, actor=replace(row.address.actor, role=queued.role))
        return Job(parts, address, queued, max_attempts, suspect)

    row = parts.database.retrying(lambda connection: rows.read(connection, thread_id))
    return bool(row and not row.running) and rows.locked(parts.database, thread_id, take, "claim")
