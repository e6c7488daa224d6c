"""A worker's runs: whose turn is next, one attempt at a submitted input, and what follows a failure.

An input leaves the queue only once the graph has read it, or when a person drops it.
"""

import asyncio
import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any

from langgraph.errors import GraphDrained, GraphRecursionError
from langgraph.runtime import RunControl

from cuaderno.agent.parts import Parts
from cuaderno.core.errors import (
    Cancelled,
    CompactionError,
    DatabaseError,
    DatabaseUnavailable,
    InvalidInput,
    LeaseLost,
    ThreadBusy,
)
from cuaderno.core.telemetry import observed
from cuaderno.database.pool import Connection
from cuaderno.runs import inputs
from cuaderno.runs.run import Run
from cuaderno.runs.turns import OtherGraph
from cuaderno.threads import queue, requests, rows
from cuaderno.threads.address import Address, epoch_in
from cuaderno.threads.queue import Queued
from cuaderno.upstream import tables
from cuaderno.upstream.graphs import Graph
from cuaderno.upstream.head import Head

log = logging.getLogger(__name__)

_CROWDED_SECONDS = 1
"""Once every slot has been taken for so long, a tenant that has none gets a spare one."""
_GRACE_SECONDS = 10
"""How long a cancelled run keeps its lease, to save the step in flight. Its slot is free at once."""
_WATCH_SECONDS = 0.5
_CLAIM_SECONDS = 2
"""Other workers leave a claimed input alone for this long; by then, its lease keeps them off."""
_TRIES_PER_ATTEMPT = 10
_HANDOVERS = (GraphDrained, LeaseLost, DatabaseUnavailable)
_HOPELESS = (InvalidInput, GraphRecursionError, CompactionError)


@dataclass(frozen=True)
class WorkerAgent:
    """What an agent's factory has made."""

    graph: Graph
    context: Any = None
    loop: asyncio.AbstractEventLoop | None = None
    """Where an async agent runs."""


class Attempt:
    """One try at running a queued input."""

    def __init__(
        self, parts: Parts, address: Address, queued: Queued, max_attempts: int, suspect: bool
    ) -> None:
        """`queued` has this attempt counted. A `suspect` may have killed two workers, and runs alone."""
        self.address, self.queued, self.suspect = address, queued, suspect
        self._parts, self._max_attempts = parts, max_attempts
        self._epoch: int | None = None
        self._awaited: Future[Any] | None = None
        self._given_up = threading.Event()

    def has_progressed(self) -> bool:
        progress = self._parts.database.retrying(lambda c: tables.latest(c, self.address.id))
        return progress != self.queued.progress

    def run(self, agent: WorkerAgent, control: RunControl) -> None:
        begun, failure = False, None
        try:
            asked = inputs.from_queue(self._parts.serde, self.queued)
            with (
                observed("run", self.address.id),
                Run(self._parts, self.address, agent.graph, asked, {}) as arguments,
            ):
                begun = True
                if arguments:
                    self._epoch = epoch_in(arguments["config"])
                    self._invoke(agent, arguments | {"control": control})
        except Exception as error:  # noqa: BLE001 - whatever the agent raises is the attempt's result.
            failure = error
        # An attempt that is never settled counts as the death of its worker, so an outage is waited out.
        while not self._given_up.is_set():
            try:
                return self._settle(lambda connection: self._follow(connection, failure, begun), failure)
            except DatabaseError:
                if control.drain_requested:
                    raise
                time.sleep(1)

    def give_up(self, reason: str) -> None:
        """Take the lease from a run that hangs. It can save nothing more, though a sync tool may go on."""

        def evict(connection: Connection) -> str:
            thread_id = self.address.id
            was_ours = rows.end_lease(connection, thread_id, self._epoch)
            if was_ours and queue.holds(connection, thread_id, self.queued.request_id):
                return _fail(connection, thread_id, self.queued, reason)
            return "cancelled"

        self._settle(evict, None)
        self._given_up.set()
        if self._awaited:
            self._awaited.cancel()

    def _invoke(self, agent: WorkerAgent, arguments: dict[str, Any]) -> None:
        try:
            if agent.loop:
                running = agent.graph.ainvoke(**arguments, context=agent.context)
                self._awaited = asyncio.run_coroutine_threadsafe(running, agent.loop)
                self._awaited.result()
            else:
                agent.graph.invoke(**arguments, context=agent.context)
        except SystemExit as error:  # As argparse does in a tool. It ends this run, not the worker.
            raise RuntimeError(f"The agent called sys.exit({error.code!r}).") from error

    def _follow(self, connection: Connection, error: Exception | None, begun: bool) -> str:
        """Decide what becomes of the input, and return that in a word."""
        thread_id, queued = self.address.id, replace(self.queued, vanished=False)
        if error is None:
            queue.remove(connection, thread_id, queued)
            return "ended"
        if not queue.holds(connection, thread_id, queued.request_id):
            return "cancelled"
        if isinstance(error, _HANDOVERS) or (isinstance(error, ThreadBusy) and not begun):
            uncounted = replace(queued, tries=queued.tries - 1, attempts=queued.attempts - 1)
            queue.reschedule(connection, thread_id, uncounted, 0 if isinstance(error, GraphDrained) else 1)
            return "handed over"
        reason = f"{type(error).__name__}: {error}"
        progressed = tables.latest(connection, thread_id) != queued.progress
        if not isinstance(error, _HOPELESS) and not _is_spent(queued, self._max_attempts, progressed):
            seconds = min(2 ** (queued.attempts - 1), queue.LONGEST_WAIT)
            queue.reschedule(connection, thread_id, queued, seconds)
            return "will retry"
        is_its_own = begun or (
            isinstance(error, InvalidInput | Cancelled) and not isinstance(error, OtherGraph)
        )
        if isinstance(error, DatabaseError) or not is_its_own:
            queue.hold(connection, thread_id, queued, reason)
            return "held"
        return _fail(connection, thread_id, queued, reason)

    def _settle(self, decide: Callable[[Connection], str], error: Exception | None) -> None:
        outcome = rows.locked(self._parts.database, self.address.id, lambda c, _: decide(c), "settle")
        fields = {"thread_id": self.address.id, "outcome": outcome, "attempt": self.queued.attempts}
        log.info("run", extra={"fields": fields | ({"error": type(error).__name__} if error else {})})


def _fail(connection: Connection, thread_id: str, queued: Queued, reason: str) -> str:
    """Record a failure. An input that the graph has read leaves the queue, and any other is set aside."""
    turn, head = requests.latest_turn(connection, thread_id), Head.read(connection, thread_id)
    is_started = any(each.request_id == queued.request_id and each.started for each in turn)
    requests.fail(connection, thread_id, reason, queued.request_id)
    if queued.is_answer or (is_started and not (head and head.holds_input)):
        queue.remove(connection, thread_id, queued)
        return "failed"
    requests.detach(connection, thread_id, queued.request_id)
    queue.hold(connection, thread_id, queued, reason, set_aside=True)
    return "set aside"


def _is_spent(queued: Queued, max_attempts: int, progressed: bool) -> bool:
    """Whether an input has had all its tries. Saving a step earns new attempts, but not without end."""
    return queued.tries >= _TRIES_PER_ATTEMPT * max_attempts or (
        queued.attempts >= max_attempts and not progressed
    )


def claim(parts: Parts, thread_id: str, agents: set[str], max_attempts: int, *, idle: bool) -> Attempt | bool:
    """An attempt at the thread's next input, or False if that isn't free and due for one of these agents.

    An input that may have killed earlier workers is only claimed by one that is `idle`. Others get True, and
    should take no more work until they are.
    """

    def take(connection: Connection, row: rows.ThreadRow | None) -> Attempt | bool:
        queued = queue.next_up(connection, thread_id)
        if row is None or row.running or queued is None or not queued.due or queued.agent not in agents:
            return False
        progress = tables.latest(connection, thread_id)
        attempts = queued.attempts if progress == queued.progress else 0
        if queued.vanished and _is_spent(queued, max_attempts, progress != queued.progress):
            reason = f"Its worker died {attempts or queued.tries} times while running it."
            _fail(connection, thread_id, queued, reason)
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
        if row.agent != queued.agent:
            rows.set_agent(connection, thread_id, queued.agent)
        address = replace(row.address, actor=replace(row.address.actor, role=queued.role))
        return Attempt(parts, address, queued, max_attempts, suspect)

    row = parts.database.retrying(lambda connection: rows.read(connection, thread_id))
    return bool(row and not row.running) and rows.locked(parts.database, thread_id, take, "claim")


@dataclass(eq=False)
class _Slot:
    attempt: Attempt
    tenant: int
    progress: str | None
    began: float = field(default_factory=time.monotonic)
    progressed: float = field(default_factory=time.monotonic)
    cancelled: float | None = None
    ended: bool = False


class Slots:
    """The attempts that a worker has under way, each in a thread of its own."""

    def __init__(
        self,
        parts: Parts,
        agents: Mapping[str, WorkerAgent],
        concurrency: int,
        max_attempts: int,
        time_limit: timedelta,
    ) -> None:
        self.control = RunControl()
        self._parts, self._agents, self._concurrency = parts, agents, concurrency
        self._max_attempts, self._time_limit = max_attempts, time_limit.total_seconds()
        self._slots: list[_Slot] = []
        self._given_up: list[_Slot] = []
        self._served, self._watched, self._changed = 0, 0.0, threading.Event()

    @property
    def is_busy(self) -> bool:
        return not all(slot.ended for slot in self._slots)

    @property
    def has_hung_runs(self) -> bool:
        """Whether a run that was given up still goes on. Python can't stop a thread."""
        return not all(slot.ended for slot in self._given_up)

    def wait(self, seconds: float) -> None:
        """Sleep for so long, or until a run ends."""
        self._changed.wait(seconds)
        self._changed.clear()

    def watch(self) -> None:
        """Give up the runs that were cancelled, or that have saved no step within the time limit."""
        self._slots, now = [slot for slot in self._slots if not slot.ended], time.monotonic()
        if not self._slots or now < self._watched + _WATCH_SECONDS:
            return
        asked = {slot.attempt.address.id: slot.attempt.queued.request_id for slot in self._slots}
        found, self._watched = self._parts.database.directly(lambda c: queue.still_held(c, asked)), now
        for slot in [*self._slots]:
            if (thread_id := slot.attempt.address.id) not in found:
                slot.cancelled = slot.cancelled or now
            elif found[thread_id] != slot.progress:
                slot.progress, slot.progressed = found[thread_id], now
            if now - (slot.cancelled or now) > _GRACE_SECONDS or now - slot.progressed > self._time_limit:
                slot.attempt.give_up(
                    f"It saved no step in {self._time_limit / 60:g} minutes, the worker's time limit."
                )
                self._slots.remove(slot)
                self._given_up = [*(each for each in self._given_up if not each.ended), slot]

    def fill(self) -> None:
        """Start what is due: first for the tenants with the fewest runs here, and among those in turn."""
        if not self._has_room(None) or any(
            each.attempt.suspect and not each.attempt.has_progressed() for each in self._taken
        ):
            return
        mine = {slot.attempt.address.id for slot in self._slots}
        found = self._parts.database.directly(lambda c: queue.due(c, self._agents, self._served))
        due = [each for each in found if each.thread_id not in mine]
        while due:
            running = Counter(slot.tenant for slot in self._taken)
            due.remove(first := min(due, key=lambda each: running[each.tenant]))
            if not self._has_room(first.tenant):
                return
            attempt = claim(
                self._parts, first.thread_id, set(self._agents), self._max_attempts, idle=not running
            )
            if isinstance(attempt, Attempt):
                self._slots.append(slot := _Slot(attempt, first.tenant, attempt.queued.progress))
                threading.Thread(target=self._run, args=[slot], name="cuaderno-run", daemon=True).start()
                self._served = first.tenant
            if attempt is True or (attempt and attempt.suspect):
                return

    @property
    def _taken(self) -> list[_Slot]:
        return [slot for slot in self._slots if not slot.ended and not slot.cancelled]

    def _has_room(self, tenant: int | None) -> bool:
        taken, since = self._taken, time.monotonic() - _CROWDED_SECONDS
        if len(taken) < self._concurrency:
            return True
        is_crowded = sum(slot.began < since for slot in taken) >= self._concurrency > 1
        return is_crowded and len(taken) < 2 * self._concurrency and all(s.tenant != tenant for s in taken)

    def _run(self, slot: _Slot) -> None:
        try:
            slot.attempt.run(self._agents[slot.attempt.queued.agent], self.control)
        except DatabaseError as error:
            log.warning("a run's outcome was not stored", exc_info=error)
        finally:
            slot.ended = True
            self._changed.set()
