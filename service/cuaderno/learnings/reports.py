"""The report of each thread's latest consolidation, and how far the judge has come with the thread."""

from collections.abc import Collection
from dataclasses import replace
from uuid import UUID

from pydantic import TypeAdapter

from cuaderno.core.labels import Labels, path
from cuaderno.database.pool import Connection
from cuaderno.learnings import keys, reasons
from cuaderno.types import Consolidation, Learning, LeftOut

FORGOTTEN = LeftOut(reasons.WITHHELD, reasons.FORGOTTEN)
LISTS = ("promoted", "merged", "replaced", "disputed", "withdrawn")
_EVIDENCE_KEPT = 20
_REPORT = TypeAdapter(Consolidation)


def shortened(report: Consolidation) -> Consolidation:
    """With only the latest evidence, or a fact that every task repeats would make each report longer."""
    lists = {
        name: tuple(
            replace(each, evidence=each.evidence[-_EVIDENCE_KEPT:], against=(), standings=())
            for each in getattr(report, name)
        )
        for name in LISTS
    }
    return replace(report, left_out=report.left_out, unjudged=report.unjudged, **lists)


def joined(earlier: Consolidation, later: Consolidation) -> Consolidation:
    """One report for a `finish` and the judge's part that followed it."""
    promoted = {each.id for each in earlier.promoted}
    later = replace(later, merged=tuple(each for each in later.merged if each.id not in promoted))
    lists = {
        name: tuple({each.id: each for each in (*getattr(earlier, name), *getattr(later, name))}.values())
        for name in LISTS
    }
    left_out = tuple(dict.fromkeys((*earlier.left_out, *later.left_out)))
    return replace(later, left_out=left_out, unjudged=later.unjudged, **lists)


def save(connection: Connection, thread_id: str, report: Consolidation, judged: int = 0) -> None:
    """The longer the judge has owed its part, the longer a worker waits to ask it again."""
    marks = {mark for name in LISTS for each in getattr(report, name) for mark in _fingerprints(each)}
    marks |= {mark for each in report.left_out for mark in left_out_fingerprints(each)}
    connection.execute(
        """INSERT INTO cuaderno.consolidations AS old (thread_id, report, marks, judged, judge_due)
           SELECT id, %s::jsonb, %s::uuid[], %s,
                  CASE WHEN %s THEN now() + greatest(now() - finished_at, interval '1 minute') END
           FROM cuaderno.threads WHERE id = %s
           ON CONFLICT (thread_id) DO UPDATE SET (report, marks, judged, judge_due) = (
               excluded.report, excluded.marks, greatest(old.judged, excluded.judged), excluded.judge_due)""",
        [_REPORT.dump_json(report).decode(), list(marks), judged, bool(report.unjudged), thread_id],
    )


def load(connection: Connection, thread_id: str) -> Consolidation | None:
    query = "SELECT report::text FROM cuaderno.consolidations WHERE thread_id = %s"
    row = connection.execute(query, [thread_id]).fetchone()
    return _REPORT.validate_json(row["report"]) if row else None


def judged(connection: Connection, thread_id: str) -> int:
    """How many of the thread's messages the judge has read."""
    query = "SELECT judged FROM cuaderno.consolidations WHERE thread_id = %s"
    return sum(row["judged"] for row in connection.execute(query, [thread_id]))


def is_owed(connection: Connection, thread_id: str) -> bool:
    """Whether the judge failed to do its part when it was last asked."""
    query = "SELECT FROM cuaderno.consolidations WHERE thread_id = %s AND judge_due IS NOT NULL"
    return connection.execute(query, [thread_id]).rowcount > 0


def take_due(connection: Connection) -> str | None:
    """A finished thread whose judge should be asked again. Other workers then leave it alone for a while."""
    row = connection.execute(
        """UPDATE cuaderno.consolidations SET judge_due = now() + interval '1 hour' WHERE thread_id = (
               SELECT thread_id FROM cuaderno.consolidations JOIN cuaderno.threads ON id = thread_id
               WHERE judge_due <= now() AND finished_at IS NOT NULL
               LIMIT 1 FOR UPDATE OF consolidations SKIP LOCKED)
           RETURNING thread_id"""
    ).fetchone()
    return row["thread_id"] if row else None


def left_out_fingerprints(entry: LeftOut) -> set[UUID]:
    return {keys.fingerprint(keys.unframed(text)) for text in (entry.text, entry.learning) if text}


def scrub(connection: Connection, labels: Labels, learnings: Collection[Learning]) -> set[UUID]:
    """Take learnings out of the reports of a scope and those under it. Returns the fingerprints of what went.

    That includes the rewordings that were left out as copies.
    """
    rewordings: set[UUID] = set()
    ids = {each.id for each in learnings}
    marks = {mark for each in learnings for mark in _fingerprints(each)}
    rows = connection.execute(
        """SELECT thread_id, scope, report::text
           FROM cuaderno.consolidations JOIN cuaderno.threads ON id = thread_id
           WHERE starts_with(scope, %s) AND marks && %s::uuid[] FOR UPDATE OF consolidations""",
        [path(labels), list(marks)],
    ).fetchall()
    for row in rows:
        report, is_own = _REPORT.validate_json(row["report"]), row["scope"] == path(labels)
        # A scope further down has learnings of its own, which stay.
        lists = {
            name: tuple(
                each
                for each in getattr(report, name)
                if each.id not in ids and not (is_own and _fingerprints(each) & marks)
            )
            for name in LISTS
        }
        copies = [each for each in report.left_out if left_out_fingerprints(each) & marks]
        rewordings |= {keys.fingerprint(keys.unframed(each.text)) for each in copies}
        left_out = tuple(FORGOTTEN if each in copies else each for each in report.left_out)
        save(
            connection,
            row["thread_id"],
            replace(report, left_out=left_out, unjudged=report.unjudged, **lists),
        )
    return marks | rewordings


def _fingerprints(learning: Learning) -> set[UUID]:
    return {keys.fingerprint(learning.id), *keys.fingerprints(learning)}
