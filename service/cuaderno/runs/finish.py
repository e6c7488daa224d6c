"""The end of a task: its notebook is consolidated in the transaction that marks the thread finished."""

from dataclasses import replace
from functools import partial

from cuaderno.agent import tasks
from cuaderno.agent.judge import Judgement
from cuaderno.agent.parts import Parts
from cuaderno.core.errors import Conflict, NotFound
from cuaderno.core.telemetry import observed
from cuaderno.database.pool import Connection
from cuaderno.learnings import reports
from cuaderno.learnings.consolidation import Plan
from cuaderno.notebook.channel import Notes
from cuaderno.notebook.entries import LASTING
from cuaderno.threads import inbox, queue, requests, rows, transcript
from cuaderno.threads.address import Address
from cuaderno.threads.status import status
from cuaderno.types import Consolidation

_UNENDED = {
    "waiting": "it waits for an answer. Answer it",
    "failed": "its last run failed. Run it again",
    "queued": "it has an input that hasn't run. Let a worker run that",
}


def end_task(parts: Parts, address: Address, epoch: int | None = None) -> Consolidation:
    """`epoch` is the caller's lease, if it holds one. On a finished thread, the judge does what it owes."""
    consolidator = parts.learnings.consolidator

    def is_finished(connection: Connection, row: rows.Row | None, *, at_first: bool = False) -> bool:
        if row is None and epoch is None:
            raise _missing(address)
        rows.fence(connection, row, epoch)
        finished = bool(row and row.finished_at)
        if epoch is None and (at_first or not finished):
            _refuse_unended(connection, address)
        return finished

    def commit(
        notes: Notes, judged: Judgement, plan: Plan, connection: Connection, row: rows.Row | None
    ) -> bool:
        """False if other learnings came first. The models ran outside the lock."""
        if is_finished(connection, row) or inbox.notes(connection, parts.serde, address.id) != notes:
            return True  # If the notebook has changed, the outer loop starts again.
        if (outcome := consolidator.commit(connection, plan)) is None:
            return False
        if epoch is not None:
            requests.end(connection, address.id, "done")
        queue.drop_answers(connection, address.id)
        requests.drop_unended(connection, address.id)
        rows.abandon(connection, address.id, finished=True)
        _report(parts, connection, address, outcome.report, judged)
        return True

    if rows.locked(parts.database, address.id, partial(is_finished, at_first=True)):
        judge_later(parts, address)
    else:
        while not rows.locked(parts.database, address.id, is_finished):
            with observed("consolidate", address.id):
                notes, judged = _read(parts, address)
                plan = consolidator.prepare(judged.task)
                while not rows.locked(
                    parts.database, address.id, partial(commit, notes, judged, plan), "finish"
                ):
                    plan = consolidator.refreshed(plan)
    parts.conversations.index_thread(address.id)
    return parts.learnings.report(address.id) or Consolidation()


def judge_later(parts: Parts, address: Address) -> None:
    """Have the judge do the part that it owes a finished thread, if it owes one."""
    consolidator, earlier = parts.learnings.consolidator, parts.learnings.report(address.id)
    if parts.judge is None or earlier is None or not earlier.unjudged:
        return
    _, judged = _read(parts, address)
    entries = tuple(each for each in judged.task.entries if each.by == "judge")
    plan = consolidator.prepare(replace(judged.task, entries=entries))

    def commit(connection: Connection, row: rows.Row | None) -> bool:
        if not (row and row.finished_at) or reports.load(connection, address.id) != earlier:
            return True  # The thread has gone on, or another process has done this.
        if outcome := consolidator.commit(connection, plan):
            _report(parts, connection, address, reports.joined(earlier, outcome.report), judged)
        return outcome is not None

    while not rows.locked(parts.database, address.id, commit, "judge"):
        plan = consolidator.refreshed(plan)


def preview(parts: Parts, address: Address) -> Consolidation:
    """What `finish` would report now. Changes nothing, so the thread may be running."""
    row = parts.database.retrying(lambda connection: rows.read(connection, address.id))
    if row is None:
        raise _missing(address)
    if row.finished_at:
        return parts.learnings.report(address.id) or Consolidation()
    consolidator, (_, judged) = parts.learnings.consolidator, _read(parts, address)
    return replace(
        consolidator.preview(consolidator.prepare(judged.task, to_save=False)), unjudged=judged.unjudged
    )


def _read(parts: Parts, address: Address) -> tuple[Notes, Judgement]:
    """The notebook, and the task with the judge's entries. `read` then counts from the thread's start."""
    notes = parts.database.retrying(lambda connection: inbox.notes(connection, parts.serde, address.id))
    task = tasks.whole(parts, address.actor.labels, address.id, address.name, notes)
    if parts.judge is None:
        return notes, Judgement(task)
    start, last = parts.database.directly(
        lambda c: (reports.judged(c, address.id), transcript.last_added(c, address.id))
    )
    messages = list(transcript.read(parts.database, parts.serde, address.id))[start:]
    # What the judge finds dates from the thread's last word, however late it is asked. A goal has no date.
    dates = [each.at for each in task.entries if each.entry.section in LASTING]
    at = max(filter(None, [last, *dates]), default=None)
    judged = parts.judge.judge(parts.learnings, task, notes.text, messages, at) if at else Judgement(task)
    return notes, replace(judged, read=start + judged.read)


def _report(
    parts: Parts, connection: Connection, address: Address, report: Consolidation, judged: Judgement
) -> None:
    unjudged = judged.unjudged
    if parts.judge is None:  # What a judge owes is left to a process that has one.
        unjudged = (reports.load(connection, address.id) or report).unjudged
    elif not unjudged and transcript.length(connection, address.id) > judged.read:
        unjudged = "Messages were added while it read."
    reports.save(connection, address.id, replace(report, unjudged=unjudged), judged.read)


def _refuse_unended(connection: Connection, address: Address) -> None:
    """A turn that was only cut off is given up, unless a worker is to resume it."""
    now = status(connection, address.id)
    if now == "stalled" and queue.next_up(connection, address.id):
        now = "queued"
    if now in _UNENDED:
        raise Conflict(f"The thread {address.name!r} can't be finished: {_UNENDED[now]}, or cancel it.")


def _missing(address: Address) -> NotFound:
    return NotFound(f"This scope has no thread named {address.name!r}.")
