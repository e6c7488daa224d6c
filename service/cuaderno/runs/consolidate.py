"""Consolidate what is new in a thread's notebook. The bookmark moves in the transaction that saves it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from cuaderno.agent import tasks
from cuaderno.agent.judge import Judgement
from cuaderno.agent.parts import Parts
from cuaderno.core.errors import NotFound
from cuaderno.core.telemetry import observed
from cuaderno.database.pool import Connection
from cuaderno.learnings import bookmarks, reasons, reports
from cuaderno.learnings.bookmarks import Bookmark, Settled
from cuaderno.learnings.consolidation import Plan
from cuaderno.learnings.reconciliation import Outcome
from cuaderno.learnings.records import Task
from cuaderno.notebook import channel
from cuaderno.notebook.channel import Notes
from cuaderno.notebook.entries import LASTING
from cuaderno.threads import inbox, requests, rows, transcript
from cuaderno.threads.address import Address
from cuaderno.types import Consolidation

_UNBACKED = (reasons.UNSTATED, reasons.MISQUOTED, reasons.PLANTED)


@dataclass(frozen=True)
class Standing:
    """A thread's notebook, and how far it and its messages have been dealt with."""

    notes: Notes
    bookmark: Bookmark | None
    judged: int
    unread: bool
    """Whether this process has a judge, and that has something left to do."""

    @classmethod
    def read(cls, parts: Parts, connection: Connection, thread_id: str) -> "Standing":
        notes, bookmark = (
            inbox.notes(connection, parts.serde, thread_id),
            bookmarks.load(connection, thread_id),
        )
        if parts.judge is None:
            return cls(notes, bookmark, 0, False)
        judged = reports.judged(connection, thread_id)
        unread = transcript.length(connection, thread_id) > judged or reports.is_owed(connection, thread_id)
        return cls(notes, bookmark, judged, unread)

    @property
    def has_news(self) -> bool:
        return self.unread or _digest(self.notes) != (self.bookmark.notes if self.bookmark else _EMPTY)


@dataclass(frozen=True)
class Reading:
    standing: Standing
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

    def may_go_on(connection: Connection, row: rows.Row | None) -> bool:
        if row is None and epoch is None:
            raise missing(address)
        rows.fence(connection, row, epoch)
        return not (row and row.finished_at) and allowed(connection)

    def look(connection: Connection, row: rows.Row | None) -> Standing | None:
        return Standing.read(parts, connection, address.id) if may_go_on(connection, row) else None

    def save(connection: Connection, row: rows.Row | None) -> Consolidation | bool:
        """True if the thread has moved on, and False if other learnings came first."""
        if not may_go_on(connection, row) or not is_current(parts, connection, address, reading):
            return True
        if (report := commit(parts, connection, address, reading, plan)) is None:
            return False
        if epoch is not None:
            requests.end(connection, address.id, "done")
        return report

    while (standing := rows.locked(parts.database, address.id, look)) and standing.has_news:
        with observed("consolidate", address.id):
            reading = read(parts, address, standing)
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
    standing = parts.database.retrying(lambda connection: Standing.read(parts, connection, address.id))
    if not is_last and not standing.has_news:
        return Consolidation()
    consolidator, judged = (
        parts.learnings.consolidator,
        read(parts, address, standing, is_last=is_last).judged,
    )
    return replace(
        consolidator.preview(consolidator.prepare(judged.task, to_save=False)), unjudged=judged.unjudged
    )


def read(parts: Parts, address: Address, standing: Standing, *, is_last: bool = False) -> Reading:
    """`is_last` is for `finish`, which reports on the whole notebook."""
    notes, bookmark, start = standing.notes, standing.bookmark, standing.judged
    # The judge weighs the dates of all entries.
    dealt_with = None if parts.judge or is_last else bookmark
    whole = tasks.whole(parts, address.actor.labels, address.id, address.name, notes, dealt_with)
    judged = Judgement(whole)
    if parts.judge and (standing.has_news or not bookmark):
        last = parts.database.directly(lambda connection: transcript.last_added(connection, address.id))
        messages = list(transcript.read(parts.database, parts.serde, address.id))[start:]
        # What it finds dates from the thread's last word, however late it is asked. A goal has no date.
        dates = [each.at for each in whole.entries if each.entry.section in LASTING]
        if at := max(filter(None, [last, *dates]), default=None):
            judged = parts.judge.judge(parts.learnings, whole, notes.text, messages, at)
    task = tasks.since(parts, judged.task, channel.parse(notes.text), bookmark, is_last=is_last)
    return Reading(standing, whole, replace(judged, task=task, read=start + judged.read))


def is_current(parts: Parts, connection: Connection, address: Address, reading: Reading) -> bool:
    """Whether the notebook is still as it was read, and nobody else has consolidated it."""
    now = Standing.read(parts, connection, address.id)
    return (now.notes, now.bookmark) == (reading.standing.notes, reading.standing.bookmark)


def commit(
    parts: Parts, connection: Connection, address: Address, reading: Reading, plan: Plan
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
        unjudged = (reports.load(connection, address.id) or report).unjudged
    elif not unjudged and transcript.length(connection, address.id) > judged.read:
        unjudged = "Messages were added while it read."
    reports.save(connection, address.id, report := replace(report, unjudged=unjudged), judged.read)
    return report


def missing(address: Address) -> NotFound:
    return NotFound(f"This scope has no thread named {address.name!r}.")


def _settled(reading: Reading, plan: Plan, outcome: Outcome) -> list[Settled]:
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
