"""Turn a thread's notebook into learnings: when its task ends, when a caller asks, or when it falls idle.

Models run outside the thread's lock. One transaction then saves the learnings and moves the bookmark, if the
notebook is still as it was read.
"""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from typing import TypeVar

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
from cuaderno.notebook.markdown import parse
from cuaderno.threads import inbox, queue, requests, rows, transcript
from cuaderno.threads.address import Address
from cuaderno.threads.rows import ThreadRow
from cuaderno.threads.status import status
from cuaderno.types import Consolidation

log = logging.getLogger(__name__)

T = TypeVar("T")

_UNBACKED = (reasons.UNSTATED, reasons.MISQUOTED, reasons.PLANTED)
_UNENDED = {
    "waiting": "it waits for an answer. Answer it",
    "failed": "its last run failed. Run it again",
    "queued": "it has an input that hasn't run. Let a worker run that",
}
_LONGEST_AGE = timedelta(days=36_500)
_FAILURES = 5
"""After so many in a row, the fault is not one thread's, and the rest wait for the next sweep."""


def end_task(parts: Parts, address: Address, epoch: int | None = None) -> Consolidation:
    """Consolidate the whole notebook, and mark the thread finished in the same transaction.

    `epoch` is the caller's lease, if it holds one. On a finished thread, the judge does what it owes.
    """

    def is_open(connection: Connection, row: ThreadRow | None, *, at_first: bool = False) -> bool:
        is_unfinished = _is_unfinished(connection, row, address, epoch)
        if epoch is None and (at_first or is_unfinished):
            _refuse_unended(connection, address)
        return is_unfinished

    if rows.locked(parts.database, address.id, partial(is_open, at_first=True)):
        _consolidate(parts, address, epoch, is_open, is_last=True)
    else:
        judge_later(parts, address)
    parts.conversations.index_thread(address.id)
    return parts.learnings.report(address.id) or Consolidation()


def consolidate(
    parts: Parts,
    address: Address,
    epoch: int | None = None,
    allowed: Callable[[Connection], bool] = lambda _: True,
) -> Consolidation | None:
    """Consolidate what is new in an open thread's notebook. With `epoch`, that lease's request ends too.

    None if nothing was new, or it is no longer `allowed`.
    """

    def may_go_on(connection: Connection, row: ThreadRow | None) -> bool:
        return _is_unfinished(connection, row, address, epoch) and allowed(connection)

    return _consolidate(parts, address, epoch, may_go_on, is_last=False)


def preview(parts: Parts, address: Address, *, is_last: bool) -> Consolidation:
    """What `consolidate` or, with `is_last`, `end_task` would report. The thread may be running."""
    row = parts.database.retrying(lambda connection: rows.read(connection, address.id))
    if row is None:
        raise _missing(address)
    if row.finished_at:
        return (is_last and parts.learnings.report(address.id)) or Consolidation()
    state = parts.database.retrying(partial(_NotebookState.read, parts, address.id))
    if not is_last and not state.has_news:
        return Consolidation()
    consolidator, (_, judged) = parts.learnings.consolidator, _read(parts, address, state, is_last=is_last)
    report = consolidator.preview(consolidator.prepare(judged.task, to_save=False))
    return replace(report, unjudged=judged.unjudged)


def judge_later(parts: Parts, address: Address) -> None:
    """Have the judge do the part that it owes a finished thread, if it owes one."""
    earlier = parts.learnings.report(address.id)
    if parts.judge is None or earlier is None or not earlier.unjudged:
        return
    state = parts.database.retrying(partial(_NotebookState.read, parts, address.id))
    _, judged = _read(parts, address, state, is_last=True)

    def save(plan: Plan, connection: Connection, row: ThreadRow | None) -> bool | None:
        if not (row and row.finished_at) or bookmarks.load_report(connection, address.id) != earlier:
            return False  # The thread has gone on, or another process has done this.
        if (outcome := parts.learnings.consolidator.commit(connection, plan)) is None:
            return None
        _save_report(parts, connection, address, bookmarks.joined_reports(earlier, outcome.report), judged)
        return True

    entries = tuple(each for each in judged.task.entries if each.by == "judge")
    _plan_and_save(parts, address, replace(judged.task, entries=entries), save, "judge")


@dataclass(frozen=True)
class _NotebookState:
    """A thread's notebook, and how far it and the thread's messages have been dealt with."""

    notes: Notes
    bookmark: Bookmark | None
    judged: int
    """How many messages the judge has read."""
    unread: bool
    """Whether this process has a judge, and that has something left to do."""

    @classmethod
    def read(cls, parts: Parts, thread_id: str, connection: Connection) -> "_NotebookState":
        notes = inbox.notes(connection, parts.serde, thread_id)
        bookmark = bookmarks.load(connection, thread_id)
        if parts.judge is None:
            return cls(notes, bookmark, 0, False)
        judged = bookmarks.judged(connection, thread_id)
        has_more = transcript.length(connection, thread_id) > judged
        return cls(notes, bookmark, judged, has_more or bookmarks.judge_is_owed(connection, thread_id))

    @property
    def has_news(self) -> bool:
        return self.unread or _digest(self.notes) != (self.bookmark.notes if self.bookmark else _EMPTY)


def _consolidate(
    parts: Parts,
    address: Address,
    epoch: int | None,
    may_go_on: Callable[[Connection, ThreadRow | None], bool],
    *,
    is_last: bool,
) -> Consolidation | None:
    """Read, plan and save, and start again for as long as the notebook changes in between."""

    def look(connection: Connection, row: ThreadRow | None) -> _NotebookState | None:
        return _NotebookState.read(parts, address.id, connection) if may_go_on(connection, row) else None

    def save(plan: Plan, connection: Connection, row: ThreadRow | None) -> Consolidation | bool | None:
        now = look(connection, row)
        if not (now and state and (now.notes, now.bookmark) == (state.notes, state.bookmark)):
            return False
        if (outcome := parts.learnings.consolidator.commit(connection, plan)) is None:
            return None
        bookmarks.save(connection, address.id, _digest(state.notes), _settled(whole, plan, outcome))
        report = _save_report(parts, connection, address, outcome.report, judged)
        if epoch is not None:
            requests.end(connection, address.id, "done")
        if is_last:
            queue.drop_answers(connection, address.id)
            requests.drop_unended(connection, address.id)
            rows.abandon(connection, address.id, finished=True)
            rows.settle_idle(connection, address.id)
        return report

    while (state := rows.locked(parts.database, address.id, look)) and (is_last or state.has_news):
        with observed("consolidate", address.id):
            whole, judged = _read(parts, address, state, is_last=is_last)
            done = _plan_and_save(parts, address, judged.task, save, "finish" if is_last else "consolidate")
        if isinstance(done, Consolidation):
            return done
    return None


def _plan_and_save(
    parts: Parts,
    address: Address,
    task: Task,
    save: Callable[[Plan, Connection, ThreadRow | None], T | None],
    name: str,
) -> T:
    """Call `save` under the thread's lock. It gives None if other learnings came first, for a new plan."""
    plan = parts.learnings.consolidator.prepare(task)
    while (saved := rows.locked(parts.database, address.id, partial(save, plan), name)) is None:
        plan = parts.learnings.consolidator.refreshed(plan)
    return saved


def _read(parts: Parts, address: Address, state: _NotebookState, *, is_last: bool) -> tuple[Task, Judgement]:
    """A task with all the notebook's entries, and a judgement whose task has the new ones and the judge's.

    With `is_last` it reports on the whole notebook. The judgement's `read` counts from the thread's start.
    """
    notes, bookmark = state.notes, state.bookmark
    dealt_with = None if parts.judge or is_last else bookmark  # The judge weighs the dates of all entries.
    whole = tasks.read(parts, address.actor.labels, address.id, address.name, notes, dealt_with)
    judged = Judgement(whole)
    if parts.judge and (state.has_news or not bookmark):
        last = parts.database.directly(lambda connection: transcript.last_added(connection, address.id))
        messages = list(transcript.read(parts.database, parts.serde, address.id))[state.judged :]
        # What it finds dates from the thread's last word, however late it is asked. A goal has no date.
        dates = [each.at for each in whole.entries if each.entry.section in LASTING]
        if at := max(filter(None, [last, *dates]), default=None):
            judged = parts.judge.judge(parts.learnings, whole, notes.text, messages, at)
    task = tasks.since(parts, judged.task, parse(notes.text), bookmark, is_last=is_last)
    return whole, replace(judged, task=task, read=state.judged + judged.read)


def _save_report(
    parts: Parts, connection: Connection, address: Address, report: Consolidation, judged: Judgement
) -> Consolidation:
    unjudged = judged.unjudged
    if parts.judge is None:  # What a judge owes is left to a process that has one.
        unjudged = (bookmarks.load_report(connection, address.id) or report).unjudged
    elif not unjudged and transcript.length(connection, address.id) > judged.read:
        unjudged = "Messages were added while it read."
    bookmarks.save_report(connection, address.id, report := replace(report, unjudged=unjudged), judged.read)
    return report


def _is_unfinished(
    connection: Connection, row: ThreadRow | None, address: Address, epoch: int | None
) -> bool:
    """Raises if the thread is missing, or is being run by anybody but the holder of `epoch`."""
    if row is None and epoch is None:
        raise _missing(address)
    rows.fence(connection, row, epoch)
    return not (row and row.finished_at)


def _refuse_unended(connection: Connection, address: Address) -> None:
    """Refuse to finish a thread with work to do. A turn that was cut off is none, unless it is queued."""
    now = status(connection, address.id)
    if now == "stalled" and queue.next_up(connection, address.id, inputs=False):
        now = "queued"
    if now in _UNENDED:
        raise Conflict(f"The thread {address.name!r} can't be finished: {_UNENDED[now]}, or cancel it.")


def _missing(address: Address) -> NotFound:
    return NotFound(f"This scope has no thread named {address.name!r}.")


def _settled(whole: Task, plan: Plan, outcome: Outcome) -> list[Settled]:
    """For the bookmark, what has become of each entry."""
    unbacked = {each.text for each in plan.left_out if each.reason in _UNBACKED}
    return [
        Settled(
            bookmarks.key(each.entry),
            bookmarks.line(each),
            plan.home(each.entry, outcome) if each.entry.section in LASTING else None,
            each.entry.section in LASTING and each.entry.text in unbacked,
        )
        for each in whole.entries
    ]


def _digest(notes: Notes) -> str:
    """A notebook's version. Its cursor moves with every write from outside, a sub-agent's too."""
    return bookmarks.digest_of(notes.text, notes.trimmed, notes.overruled, str(notes.cursor))


_EMPTY = _digest(channel.EMPTY)


# Idle threads


@dataclass
class Swept:
    consolidated: int = 0
    """How many threads had something new."""
    failed: int = 0
    """How many failed. They are tried again later."""


def checked_age(age: object, name: str) -> timedelta:
    if not isinstance(age, timedelta) or not timedelta() <= age <= _LONGEST_AGE:
        raise InvalidInput(f"{name} is a timedelta from zero to 100 years, not {age!r:.60}.")
    return age


def sweep(
    parts: Parts, age: timedelta, scope: Labels | None = None, stopped: Callable[[], bool] = lambda: False
) -> Swept:
    """Consolidate the threads under `scope`, or all, that have changed and then been idle for `age`.

    Any number of processes may sweep at once.
    """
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
    """Consolidate one thread. Returns whether it had news, and whether it needs no visit until it changes."""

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
    """Sweeps idle threads in the background until it is closed."""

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
