"""Consolidate the threads that have gone quiet, once or in the background. Any number of processes may."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from cuaderno.agent.parts import Parts
from cuaderno.core.errors import DatabaseError, InvalidInput, NotFound, ThreadBusy
from cuaderno.core.labels import Labels
from cuaderno.database.pool import Connection
from cuaderno.runs.consolidate import consolidate
from cuaderno.threads import idle, queue, requests, rows
from cuaderno.threads.status import status

log = logging.getLogger(__name__)

_LONGEST = timedelta(days=36_500)
_FAILURES = 5
"""After so many in a row, the fault is not one thread's, and the rest wait for the next round."""


@dataclass
class Swept:
    consolidated: int = 0
    """How many threads had something new."""
    failed: int = 0
    """They are tried again later."""


def checked_age(age: object, name: str) -> timedelta:
    if not isinstance(age, timedelta) or not timedelta() <= age <= _LONGEST:
        raise InvalidInput(f"{name} is a timedelta from zero to 100 years, not {age!r:.60}.")
    return age


def sweep(
    parts: Parts, age: timedelta, scope: Labels | None = None, stopped: Callable[[], bool] = lambda: False
) -> Swept:
    """Those under `scope`, or all, that have changed and then been idle for `age`."""
    database, swept, in_a_row = parts.database, Swept(), 0
    take = partial(idle.take, before=database.directly(lambda c: idle.cutoff(c, age)), scope=scope)
    while in_a_row < _FAILURES and not stopped() and (taken := database.retrying(take)):
        if not taken.is_due:
            continue
        try:
            had_news, is_done = _visit(parts, taken)
        except (ThreadBusy, NotFound):
            had_news = is_done = False
        except Exception as error:  # Such as a hosted embedder's.
            if stopped():
                break
            fields = {"fields": {"thread_id": taken.id}}
            log.warning("an idle thread was not consolidated", exc_info=error, extra=fields)
            had_news = is_done = False
            swept.failed, in_a_row = swept.failed + 1, in_a_row + 1
        if had_news:
            swept.consolidated, in_a_row = swept.consolidated + 1, 0
        settle = partial(idle.settle, thread_id=taken.id, updated_at=taken.updated_at)
        database.retrying(settle if is_done else partial(idle.postpone, taken=taken))
    return swept


def _visit(parts: Parts, taken: idle.Taken) -> tuple[bool, bool]:
    """Whether it had something new, and whether nothing is left to do until it changes."""

    def is_at_rest(connection: Connection) -> bool:
        """A turn that was cut off counts only if it had asked to be consolidated."""
        if (now := status(connection, taken.id)) != "stalled":
            return now in ("idle", "new")  # One with only a notebook has never run.
        turn = requests.latest_turn(connection, taken.id, inputs=False)
        return bool(turn and turn[-1].consolidate) and not queue.next_up(connection, taken.id, inputs=False)

    row = parts.database.retrying(lambda connection: rows.read(connection, taken.id))
    if row is None or row.scope is None or row.finished_at:
        return False, True
    report = consolidate(parts, row.address, allowed=is_at_rest)
    return report is not None, not (report and report.unjudged and parts.judge)


class Sweeper:
    """Sweeps until it is closed."""

    def __init__(self, parts: Parts, age: timedelta) -> None:
        self._parts, self._age, self._closed = parts, age, threading.Event()
        self._thread = threading.Thread(target=self._keep_sweeping, name="cuaderno-idle", daemon=True)
        self._thread.start()

    def close(self) -> None:
        """A consolidation that takes longer is cut off, and done again later."""
        self._closed.set()
        self._thread.join(5)

    def _keep_sweeping(self) -> None:
        while not self._closed.wait(min(60, max(0.5, self._age.total_seconds() / 4))):
            try:
                if count := sweep(self._parts, self._age, stopped=self._closed.is_set).consolidated:
                    log.info("consolidated idle threads", extra={"fields": {"threads": count}})
            except DatabaseError as error:
                if not self._closed.is_set():
                    log.warning("idle threads can't be read", exc_info=error)
