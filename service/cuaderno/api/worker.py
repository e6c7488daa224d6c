"""A worker: it runs submitted inputs, resumes those whose worker died, and does the housekeeping."""

import asyncio
import importlib
import inspect
import logging
import sys
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any

from cuaderno.api.memory import Cuaderno
from cuaderno.core.errors import CuadernoError, DatabaseError, InvalidInput
from cuaderno.learnings import bookmarks
from cuaderno.runs import controls, inputs
from cuaderno.runs.finish import end_task, judge_later
from cuaderno.runs.worker import Slots, WorkerAgent
from cuaderno.threads import queue, rows
from cuaderno.threads.address import checked_name
from cuaderno.threads.status import status

log = logging.getLogger(__name__)

Factory = Callable[[Cuaderno], Any]

_POLL_SECONDS = 0.5
_HOUSEKEEPING_SECONDS = 60


def load_factory(option: str) -> tuple[str, Factory]:
    """Import the factory of an agent that is given as NAME=module:factory. Returns the name too."""
    name, _, path = option.partition("=")
    module, _, attribute = path.partition(":")
    if not (name and module and attribute):
        raise InvalidInput(f"An agent is given as NAME=module:factory, not {option!r}.")
    try:
        factory = getattr(importlib.import_module(module), attribute)
    except (ImportError, AttributeError) as error:
        raise InvalidInput(f"Can't load the agent {name}: {error}.") from error
    try:
        inspect.signature(factory).bind("memory")
    except TypeError:
        raise InvalidInput(f"Can't load the agent {name}: {path} must be a function of the memory.") from None
    return checked_name(name, "An agent's name"), factory


def _keep_running(loop: asyncio.AbstractEventLoop) -> None:
    while True:
        with suppress(SystemExit):  # One task's sys.exit stops the loop for all of them.
            loop.run_forever()


class Worker:
    """Each of `factories` gets the memory, and returns its agent's graph or a (graph, context) pair."""

    def __init__(
        self,
        memory: Cuaderno,
        factories: Mapping[str, Factory],
        *,
        concurrency: int,
        max_attempts: int,
        finish_idle: timedelta | None,
        time_limit: timedelta = timedelta(hours=1),
        expire_after: timedelta | None = None,
    ) -> None:
        self._memory, self._parts = memory, memory._parts
        self._finish_idle, self._expire_after = finish_idle, expire_after
        self._agents = {name: self._build(factory) for name, factory in factories.items()}
        self.slots = Slots(self._parts, self._agents, concurrency, max_attempts, time_limit)
        self._control = self.slots.control

    def stop(self) -> None:
        """Take no more work, and hand each run over at its next saved step. Safe in a signal handler."""
        self._control.request_drain()

    def work(self) -> None:
        """Run what is queued, until `stop` has been called and the last run is handed over."""
        log.info("worker ready", extra={"fields": {"agents": sorted(self._agents)}})
        threading.Thread(target=self._keep_house, daemon=True).start()
        self._parts.conversations.background.wake(stay=True)
        is_new = True
        while not self._control.drain_requested or self.slots.is_busy:
            try:
                if is_new:  # A new worker may have the graph that held inputs wait for.
                    self._parts.database.directly(lambda connection: queue.hasten(connection, self._agents))
                    is_new = False
                self.slots.watch()
                if not self._control.drain_requested:
                    self.slots.fill()
            except DatabaseError as error:
                log.warning("the queue can't be read", exc_info=error)
            self.slots.wait(_POLL_SECONDS)
        log.info("worker stopped")

    def _build(self, factory: Factory) -> WorkerAgent:
        made, loop = factory(self._memory), None
        if inspect.iscoroutine(made):
            loop = asyncio.new_event_loop()
            # Sync tools run here, and one that hangs keeps its thread after its run has been given up.
            loop.set_default_executor(ThreadPoolExecutor(sys.maxsize))
            threading.Thread(target=_keep_running, args=[loop], daemon=True).start()
            made = asyncio.run_coroutine_threadsafe(made, loop).result()
        graph, context = made if isinstance(made, tuple) else (made, None)
        inputs.check_graph(graph, self._parts.checkpointer)
        return WorkerAgent(graph, context, loop)

    def _keep_house(self) -> None:
        while not self._control.drain_requested:
            try:
                if swept := self._memory.store.sweep_ttl():
                    log.info("swept", extra={"fields": {"items": swept}})
                if self._finish_idle is not None:
                    self._finish_idle_threads(self._finish_idle)
                if self._expire_after is not None:
                    self._expire(self._expire_after)
                if self._parts.judge:
                    self._judge_what_is_owed()
            except DatabaseError as error:
                log.warning("housekeeping failed", exc_info=error)
            time.sleep(
                min(_HOUSEKEEPING_SECONDS, max(1, (self._finish_idle or timedelta.max).total_seconds()))
            )

    def _expire(self, age: timedelta) -> None:
        for each in controls.expire(self._parts, None, age):
            if not each.kept:
                log.info("deleted an old thread", extra={"fields": {"thread_id": each.thread_id}})

    def _judge_what_is_owed(self) -> None:
        database = self._parts.database
        while not self._control.drain_requested and (
            thread_id := database.retrying(bookmarks.take_due_for_judge)
        ):
            try:
                if row := database.retrying(partial(rows.read, thread_id=thread_id)):
                    judge_later(self._parts, row.address)
            except Exception as error:  # Such as a hosted embedder's.
                log.warning(
                    "the judge's part was not done",
                    exc_info=error,
                    extra={"fields": {"thread_id": thread_id}},
                )

    def _finish_idle_threads(self, age: timedelta) -> None:
        for row in self._parts.database.retrying(lambda connection: rows.unchanged_for(connection, age)):
            fields = {"fields": {"thread_id": row.id}}
            try:
                with self._parts.database.transaction() as connection:
                    idle = status(connection, row.id) == "idle"
                if idle:
                    end_task(self._parts, row.address)
                    log.info("finished an idle thread", extra=fields)
            except CuadernoError as error:
                log.warning("an idle thread was not finished", exc_info=error, extra=fields)
