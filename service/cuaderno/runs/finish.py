"""The end of a task: its notebook is consolidated in the transaction that marks the thread finished."""

from dataclasses import replace
from functools import partial

from cuaderno.agent.parts import Parts
from cuaderno.core.errors import Conflict
from cuaderno.core.telemetry import observed
from cuaderno.database.pool import Connection
from cuaderno.learnings import reports
from cuaderno.learnings.consolidation import Plan
from cuaderno.runs import consolidate
from cuaderno.runs.consolidate import Reading, Standing
from cuaderno.threads import idle, queue, requests, rows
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
            raise consolidate.missing(address)
        rows.fence(connection, row, epoch)
        finished = bool(row and row.finished_at)
        if epoch is None and (at_first or not finished):
            _refuse_unended(connection, address)
        return finished

    def commit(reading: Reading, plan: Plan, connection: Connection, row: rows.Row | None) -> bool:
        """False if other learnings came first. The models ran outside the lock."""
        if is_finished(connection, row) or not consolidate.is_current(parts, connection, address, reading):
            return True  # If the notebook has changed, the outer loop starts again.
        if consolidate.commit(parts, connection, address, reading, plan) is None:
            return False
        if epoch is not None:
            requests.end(connection, address.id, "done")
        queue.drop_answers(connection, address.id)
        requests.drop_unended(connection, address.id)
        rows.abandon(connection, address.id, finished=True)
        idle.settle(connection, address.id)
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

    def commit(connection: Connection, row: rows.Row | None) -> bool:
        if not (row and row.finished_at) or reports.load(connection, address.id) != earlier:
            return True  # The thread has gone on, or another process has done this.
        if outcome := consolidator.commit(connection, plan):
            report = reports.joined(earlier, outcome.report)
            consolidate.save_report(parts, connection, address, report, judged)
        return outcome is not None

    while not rows.locked(parts.database, address.id, commit, "judge"):
        plan = consolidator.refreshed(plan)


def _read(parts: Parts, address: Address) -> Reading:
    standing = parts.database.retrying(lambda connection: Standing.read(parts, connection, address.id))
    return consolidate.read(parts, address, standing, is_last=True)


def _refuse_unended(connection: Connection, address: Address) -> None:
    """A turn that was only cut off is given up, unless a worker is to resume it."""
    now = status(connection, address.id)
    if now == "stalled" and queue.next_up(connection, address.id):
        now = "queued"
    if now in _UNENDED:
        raise Conflict(f"The thread {address.name!r} can't be finished: {_UNENDED[now]}, or cancel it.")
