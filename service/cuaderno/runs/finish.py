"""finish."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial

from cuaderno.agent import tasks
from cuaderno.agent.judge import Judgement
from cuaderno.agent.parts import Parts
from cuaderno.core.errors import Conflict, DatabaseError, InvalidInput, NotFound, ThreadBusy
from cuaderno.core.labels import Labels
from cuaderno.core.telemetry import observed
from cuaderno.database.pool import Connection
from cuaderno.learnings import bookmarks, reasons
from cuaderno.learnings.bookmarks import Bookmark, Settled
from cuaderno.learnings.consolidation import Plan
from cuaderno.learnings.reconciliation import Outcome
from cuaderno.learnings.records import Task
from cuaderno.notebook import channel
from cuaderno.notebook.channel import Notes
from cuaderno.notebook.entries import LASTING
from cuaderno.threads import inbox, queue, requests, rows, transcript
from cuaderno.threads.address import Address
from cuaderno.threads.status import status
from cuaderno.types import Consolidation

# MERGED: runs.consolidate
# Consolidate what is new in a thread's notebook. The bookmark moves in the transaction that saves it.


_UNBACKED = (reasons.UNSTATED, reasons.MISQUOTED, reasons.PLANTED)


@dataclass(frozen=True)
class NotebookState:
    """A thread's notebook, and how far it and its messages have been dealt with."""

    notes: Notes
    bookmark: Bookmark | None
    judged: int
    unread: bool
    """Whether this process has a judge, and that has something left to do."""

    @classmethod
    def read(cls, parts: Parts, connection: Connection, thread_id: str) -> "NotebookState":
        notes, bookmark = (
            inbox.notes(connection, parts.serde, thread_id),
            bookmarks.load(connection, thread_id),
        )
        if parts.judge is None:
            return cls(notes, bookmark, 0, False)
        judged = bookmarks.judged(connection, thread_id)
        unread = transcript.length(connection, thread_id) > judged or bookmarks.judge_is_owed(
            connection, thread_id
        )
        return cls(notes, bookmark, judged, unread)

    @property
    def has_news(self) -> bool:
        return self.unread or _digest(self.notes) != (self.bookmark.notes if self.bookmark else _EMPTY)


@dataclass(frozen=True)
class NotebookReading:
    standing: NotebookState
    whole: Task
    """With every entry of the notebook."""
    judged: Judgement
    """Its task has the new entries, and the judge's. `read` counts from the thread's start."""


def consolidate(
    parts: Parts,
    address: Address,
    epoch: int | None = None,
    allowed: Callable[[Connection], bool] = lambda _: True,
) -> Consolidation | None:
    """None if nothing was new, or it is no longer `allowed`. With `epoch`, that lease's request ends too."""

    def may_go_on(connection: Connection, row: rows.ThreadRow | None) -> bool:
        if row is None and epoch is None:
            raise missing(address)
        rows.fence(connection, row, epoch)
        return not (row and row.finished_at) and allowed(connection)

    def look(connection: Connection, row: rows.ThreadRow | None) -> NotebookState | None:
        return NotebookState.read(parts, connection, address.id) if may_go_on(connection, row) else None

    def save(connection: Connection, row: rows.ThreadRow | None) -> Consolidation | bool:
        """True if the thread has moved on, and False if other learnings came first."""
        if not may_go_on(connection, row) or not is_current(parts, connection, address, reading):
            return True
        if (report := commit_reading(parts, connection, address, reading, plan)) is None:
            return False
        if epoch is not None:
            requests.end(connection, address.id, "done")
        return report

    while (standing := rows.locked(parts.database, address.id, look)) and standing.has_news:
        with observed("consolidate", address.id):
            reading = read_notebook(parts, address, standing)
            plan = parts.learnings.consolidator.prepare(reading.judged.task)
            while (done := rows.locked(parts.database, address.id, save, "consolidate")) is False:
                plan = parts.learnings.consolidator.refreshed(plan)
        if isinstance(done, Consolidation):
            return done
    return None


def preview(parts: Parts, address: Address, *, is_last: bool) -> Consolidation:
    """What `consolidate` or, with `is_last`, `finish` would report. The thread may be running."""
    row = parts.database.retrying(lambda connection: rows.read(connection, address.id))
    if row is None:
        raise missing(address)
    if row.finished_at:
        return (is_last and parts.learnings.report(address.id)) or Consolidation()
    standing = parts.database.retrying(lambda connection: NotebookState.read(parts, connection, address.id))
    if not is_last and not standing.has_news:
        return Consolidation()
    consolidator, judged = (
        parts.learnings.consolidator,
        read_notebook(parts, address, standing, is_last=is_last).judged,
    )
    return replace(
        consolidator.preview(consolidator.prepare(judged.task, to_save=False)), unjudged=judged.unjudged
    )


def read_notebook(
    parts: Parts, address: Address, standing: NotebookState, *, is_last: bool = False
) -> NotebookReading:
    """`is_last` is for `finish`, which reports on the whole notebook."""
    notes, bookmark, start = standing.notes, standing.bookmark, standing.judged
    # The judge weighs the dates of all entries.
    dealt_with = None if parts.judge or is_last else bookmark
    whole = tasks.read(parts, address.actor.labels, address.id, address.name, notes, dealt_with)
    judged = Judgement(whole)
    if parts.judge and (standing.has_news or not bookmark):
        last = parts.database.directly(lambda connection: transcript.last_added(connection, address.id))
        messages = list(transcript.read(parts.database, parts.serde, address.id))[start:]
        # What it finds dates from the thread's last word, however late it is asked. A goal has no date.
        dates = [each.at for each in whole.entries if each.entry.section in LASTING]
        if at := max(filter(None, [last, *dates]), default=None):
            judged = parts.judge.judge(parts.learnings, whole, notes.text, messages, at)
    task = tasks.since(parts, judged.task, channel.parse(notes.text), bookmark, is_last=is_last)
    return NotebookReading(standing, whole, replace(judged, task=task, read=start + judged.read))


def is_current(parts: Parts, connection: Connection, address: Address, reading: NotebookReading) -> bool:
    """Whether the notebook is still as it was read, and nobody else has consolidated it."""
    now = NotebookState.read(parts, connection, address.id)
    return (now.notes, now.bookmark) == (reading.standing.notes, reading.standing.bookmark)


def commit_reading(
    parts: Parts, connection: Connection, address: Address, reading: NotebookReading, plan: Plan
) -> Consolidation | None:
    """None, with nothing changed, if the plan must be refreshed. The caller holds the thread's lock."""
    if (outcome := parts.learnings.consolidator.commit(connection, plan)) is None:
        return None
    bookmarks.save(connection, address.id, _digest(reading.standing.notes), _settled(reading, plan, outcome))
    return save_report(parts, connection, address, outcome.report, reading.judged)


def save_report(
    parts: Parts, connection: Connection, address: Address, report: Consolidation, judged: Judgement
) -> Consolidation:
    unjudged = judged.unjudged
    if parts.judge is None:  # What a judge owes is left to a process that has one.
        unjudged = (bookmarks.load_report(connection, address.id) or report).unjudged
    elif not unjudged and transcript.length(connection, address.id) > judged.read:
        unjudged = "Messages were added while it read."
    bookmarks.save_report(connection, address.id, report := replace(report, unjudged=unjudged), judged.read)
    return report


def missing(address: Address) -> NotFound:
    return NotFound(f"This scope has no thread named {address.name!r}.")


def _settled(reading: NotebookReading, plan: Plan, outcome: Outcome) -> list[Settled]:
    unbacked = {each.text for each in plan.left_out if each.reason in _UNBACKED}
    return [
        Settled(
            bookmarks.key(each.entry),
            bookmarks.line(each),
            plan.home(each.entry, outcome) if each.entry.section in LASTING else None,
            each.entry.section in LASTING and each.entry.text in unbacked,
        )
        for each in reading.whole.entries
    ]


def _digest(notes: Notes) -> str:
    """The cursor moves with every write from outside, a sub-agent's too."""
    return bookmarks.digest_of(notes.text, notes.trimmed, notes.overruled, str(notes.cursor))


_EMPTY = _digest(channel.EMPTY)


# MERGED: runs.finish
# The end of a task: its notebook is consolidated in the transaction that marks the thread finished.


_UNENDED = {
    "waiting": "it waits for an answer. Answer it",
    "failed": "its last run failed. Run it again",
    "queued": "it has an input that hasn't run. Let a worker run that",
}


def end_task(parts: Parts, address: Address, epoch: int | None = None) -> Consolidation:
    """`epoch` is the caller's lease, if it holds one. On a finished thread, the judge does what it owes."""
    consolidator = parts.learnings.consolidator

    def is_finished(connection: Connection, row: rows.ThreadRow | None, *, at_first: bool = False) -> bool:
        if row is None and epoch is None:
            raise missing(address)
        rows.fence(connection, row, epoch)
        finished = bool(row and row.finished_at)
        if epoch is None and (at_first or not finished):
            _refuse_unended(connection, address)
        return finished

    def commit(
        reading: NotebookReading, plan: Plan, connection: Connection, row: rows.ThreadRow | None
    ) -> bool:
        """False if other learnings came first. The models ran outside the lock."""
        if is_finished(connection, row) or not is_current(parts, connection, address, reading):
            return True  # If the notebook has changed, the outer loop starts again.
        if commit_reading(parts, connection, address, reading, plan) is None:
            return False
        if epoch is not None:
            requests.end(connection, address.id, "done")
        queue.drop_answers(connection, address.id)
        requests.drop_unended(connection, address.id)
        rows.abandon(connection, address.id, finished=True)
        rows.settle_idle(connection, address.id)
        return True

    if rows.locked(parts.database, address.id, partial(is_finished, at_first=True)):
        judge_later(parts, address)
    else:
        while not rows.locked(parts.database, address.id, is_finished):
            with observed("consolidate", address.id):
                reading = _read(parts, address)
                plan = consolidator.prepare(reading.judged.task)
                while not rows.locked(parts.database, address.id, partial(commit, reading, plan), "finish"):
                    plan = consolidator.refreshed(plan)
    parts.conversations.index_thread(address.id)
    return parts.learnings.report(address.id) or Consolidation()


def judge_later(parts: Parts, address: Address) -> None:
    """Have the judge do the part that it owes a finished thread, if it owes one."""
    consolidator, earlier = parts.learnings.consolidator, parts.learnings.report(address.id)
    if parts.judge is None or earlier is None or not earlier.unjudged:
        return
    judged = _read(parts, address).judged
    entries = tuple(each for each in judged.task.entries if each.by == "judge")
    plan = consolidator.prepare(replace(judged.task, entries=entries))

    def commit(connection: Connection, row: rows.ThreadRow | None) -> bool:
        if not (row and row.finished_at) or bookmarks.load_report(connection, address.id) != earlier:
            return True  # The thread has gone on, or another process has done this.
        if outcome := consolidator.commit(connection, plan):
            report = bookmarks.joined_reports(earlier, outcome.report)
            save_report(parts, connection, address, report, judged)
        return outcome is not None

    while not rows.locked(parts.database, address.id, commit, "judge"):
        plan = consolidator.refreshed(plan)


def _read(parts: Parts, address: Address) -> NotebookReading:
    standing = parts.database.retrying(lambda connection: NotebookState.read(parts, connection, address.id))
    return read_notebook(parts, address, standing, is_last=True)


def _refuse_unended(connection: Connection, address: Address) -> None:
    """A turn that was only cut off is given up, unless a worker is to resume it."""
    now = status(connection, address.id)
    if now == "stalled" and queue.next_up(connection, address.id):
        now = "queued"
    if now in _UNENDED:
        raise Conflict(f"The thread {address.name!r} can't be finished: {_UNENDED[now]}, or cancel it.")


# MERGED: runs.idle
# Consolidate the threads that have gone quiet, once or in the background. Any number of processes may.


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
    take = partial(rows.take_idle, before=database.directly(lambda c: rows.time_ago(c, age)), scope=scope)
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
        settle = partial(rows.settle_idle, thread_id=taken.id, updated_at=taken.updated_at)
        database.retrying(settle if is_done else partial(rows.postpone_idle, taken=taken))
    return swept


def _visit(parts: Parts, taken: rows.IdleThread) -> tuple[bool, bool]:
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


class IdleSweeper:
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
