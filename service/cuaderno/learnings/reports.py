"""What is kept for each thread: its latest consolidation, and marks of the learnings that it was shown."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import UTC
from uuid import UUID

from pydantic import TypeAdapter

from cuaderno.core.labels import Labels, path
from cuaderno.database.pool import Connection
from cuaderno.learnings import keys
from cuaderno.learnings.learning import Consolidation, Learning, LeftOut, Said

FORGOTTEN = LeftOut("(withheld)", "a person had it forgotten")
_EVIDENCE_KEPT = 20
_LISTS = ("promoted", "merged", "replaced", "disputed")
_REPORT = TypeAdapter(Consolidation)


@dataclass(frozen=True)
class Shown:
    ids: frozenset[str] = frozenset()
    marks: frozenset[UUID] = frozenset()


def shortened(report: Consolidation) -> Consolidation:
    """With only the latest evidence, or a fact that every task repeats would make each report longer."""
    lists = {
        name: tuple(
            replace(each, evidence=each.evidence[-_EVIDENCE_KEPT:], against=())
            for each in getattr(report, name)
        )
        for name in _LISTS
    }
    return replace(report, left_out=report.left_out, **lists)


def save(connection: Connection, thread_id: str, report: Consolidation) -> None:
    learnings = [each for name in _LISTS for each in getattr(report, name)]
    marks = {mark for each in learnings for mark in _marks_of(each)}
    marks |= {mark for each in report.left_out for mark in left_out_marks(each)}
    connection.execute(
        """INSERT INTO cuaderno.consolidations (thread_id, report, marks) VALUES (%s, %s::jsonb, %s::uuid[])
           ON CONFLICT (thread_id) DO UPDATE SET (report, marks) = (excluded.report, excluded.marks)""",
        [thread_id, _REPORT.dump_json(report).decode(), list(marks)],
    )


def load(connection: Connection, thread_id: str) -> Consolidation | None:
    query = "SELECT report::text FROM cuaderno.consolidations WHERE thread_id = %s"
    row = connection.execute(query, [thread_id]).fetchone()
    return _REPORT.validate_json(row["report"]) if row else None


def left_out_marks(entry: LeftOut) -> set[UUID]:
    return {keys.mark(keys.unframed(text)) for text in (entry.text, entry.learning) if text}


def mark_shown(connection: Connection, thread_id: str, learnings: Iterable[Learning]) -> None:
    pairs = sorted({(each.id, mark) for each in learnings for mark in keys.marks(each)})
    connection.execute(
        """INSERT INTO cuaderno.shown
           SELECT thread.id, seen.* FROM (SELECT id FROM cuaderno.threads WHERE id = %s FOR KEY SHARE) thread,
                                         unnest(%s::text[], %s::uuid[]) AS seen
           ON CONFLICT DO NOTHING""",
        [thread_id, [id for id, _ in pairs], [mark for _, mark in pairs]],
    )


def shown(connection: Connection, thread_id: str) -> Shown:
    query = "SELECT learning, mark FROM cuaderno.shown WHERE thread_id = %s"
    rows = connection.execute(query, [thread_id]).fetchall()
    return Shown(frozenset(row["learning"] for row in rows), frozenset(row["mark"] for row in rows))


def said(connection: Connection, thread_id: str) -> tuple[Said, ...]:
    """What people said to a thread, oldest first. A preference dates from when it was said."""
    rows = connection.execute(
        "SELECT text, created_at FROM cuaderno.person_words WHERE thread_id = %s AND confirmed ORDER BY 2",
        [thread_id],
    )
    return tuple(Said(row["text"], row["created_at"].astimezone(UTC)) for row in rows)


def scrub(connection: Connection, labels: Labels, learnings: Collection[Learning]) -> set[UUID]:
    """Take learnings out of the reports of a scope and those under it. Returns the marks of what went.

    That includes the rewordings that were left out as copies.
    """
    rewordings: set[UUID] = set()
    marks = {mark for each in learnings for mark in _marks_of(each)}
    rows = connection.execute(
        """SELECT thread_id, scope, report::text
           FROM cuaderno.consolidations JOIN cuaderno.threads ON id = thread_id
           WHERE starts_with(scope, %s) AND marks && %s::uuid[] FOR UPDATE OF consolidations""",
        [path(labels), list(marks)],
    ).fetchall()
    for row in rows:
        report = _REPORT.validate_json(row["report"])
        # A scope further down has learnings of its own, which stay.
        lists = {
            name: tuple(each for each in getattr(report, name) if not _marks_of(each) & marks)
            for name in (_LISTS if row["scope"] == path(labels) else ())
        }
        copies = [each for each in report.left_out if left_out_marks(each) & marks]
        rewordings |= {keys.mark(keys.unframed(each.text)) for each in copies}
        left_out = tuple(FORGOTTEN if each in copies else each for each in report.left_out)
        save(connection, row["thread_id"], replace(report, left_out=left_out, **lists))
    return marks | rewordings


def unmark_shown(connection: Connection, labels: Labels, learnings: Collection[Learning]) -> set[str]:
    """Returns the names of the scope's own threads that were shown one of the learnings."""
    cleared = connection.execute(
        """DELETE FROM cuaderno.shown USING cuaderno.threads
           WHERE id = thread_id AND starts_with(scope, %s) AND learning = ANY(%s) RETURNING scope, name""",
        [path(labels), [each.id for each in learnings]],
    )
    return {row["name"] for row in cleared if row["scope"] == path(labels)}


def _marks_of(learning: Learning) -> set[UUID]:
    return {keys.mark(learning.id), *keys.marks(learning)}
