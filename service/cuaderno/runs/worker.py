"""A worker's runs: whose turn is next, and when one that hangs gives up its place."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timedelta

from langgraph.runtime import RunControl

from cuaderno.agent.parts import Parts
from cuaderno.core.errors import DatabaseError
from cuaderno.runs import jobs
from cuaderno.runs.jobs import Agent, Job
from cuaderno.threads import queue

log = logging.getLogger(__name__)

_CROWDED_SECONDS = 1
"""Once every slot has been taken for so long, a tenant that has none gets a spare one."""
_GRACE_SECONDS = 10
"""How long a cancelled run keeps its lease, to save the step in flight. Its slot is free at once."""
_WATCH_SECONDS = 0.5


@dataclass(eq=False)
class _Slot:
    job: Job
    tenant: int
    progress: str | None
    began: float = field(default_factory=time.monotonic)
    progressed: float = field(default_factory=time.monotonic)
    cancelled: float | None = None
    ended: bool = False


class Slots:
    def __init__(
        self,
        parts: Parts,
        agents: Mapping[str, Agent],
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
        """Until a run ends."""
        self._changed.wait(seconds)
        self._changed.clear()

    def watch(self) -> None:
        """Give up the runs that were cancelled, or that have saved no step within the time limit."""
        self._slots, now = [slot for slot in self._slots if not slot.ended], time.monotonic()
        if not self._slots or now < self._watched + _WATCH_SECONDS:
            return
        asked = {slot.job.address.id: slot.job.queued.request_id for slot in self._slots}
        found, self._watched = self._parts.database.directly(lambda c: queue.still_held(c, asked)), now
        for slot in [*self._slots]:
            if (thread_id := slot.job.address.id) not in found:
                slot.cancelled = slot.cancelled or now
            elif found[thread_id] != slot.progress:
                slot.progress, slot.progressed = found[thread_id], now
            if now - (slot.cancelled or now) > _GRACE_SECONDS or now - slot.progressed > self._time_limit:
                slot.job.give_up(
                    f"It saved no step in {self._time_limit / 60:g} minutes, the worker's time limit."
                )
                self._slots.remove(slot)
                self._given_up = [*(each for each in self._given_up if not each.ended), slot]

    def fill(self) -> None:
        """Start what is due: first for the tenants with the fewest runs here, and among those in turn."""
        if not self._has_room(None) or any(
            each.job.suspect and not each.job.has_progressed() for each in self._taken
        ):
            return
        mine = {slot.job.address.id for slot in self._slots}
        found = self._parts.database.directly(lambda c: queue.due(c, self._agents, self._served))
        due = [each for each in found if each.thread_id not in mine]
        while due:
            running = Counter(slot.tenant for slot in self._taken)
            due.remove(first := min(due, key=lambda each: running[each.tenant]))
            if not self._has_room(first.tenant):
                return
            job = jobs.claim(
                self._parts, first.thread_id, set(self._agents), self._max_attempts, idle=not running
            )
            if isinstance(job, Job):
                self._slots.append(slot := _Slot(job, first.tenant, job.queued.progress))
                threading.Thread(target=self._run, args=[slot], name="cuaderno-run", daemon=True).start()
                self._served = first.tenant
            if job is True or (job and job.suspect):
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
            slot.job.run(self._agents[slot.job.queued.agent], self.control)
        except DatabaseError as error:
            log.warning("a run's outcome was not stored", exc_info=error)
        finally:
            slot.ended = True
            self._changed.set()
