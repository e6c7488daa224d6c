"""How far each thread has been consolidated: the SQL of the tables `bookmarks` and `consolidations`.

A bookmark says which entries have been dealt with, and which learning each stands for. Beside it lie the
report of the latest consolidation, and how many messages the judge has read.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from uuid import UUID

from psycopg.types.json import Jsonb
from pydantic import TypeAdapter

from cuaderno.core.labels import Labels, path
from cuaderno.core.text import storable
from cuaderno.database.pool import Connection
from cuaderno.learnings import keys, reasons
from cuaderno.learnings.queries import uuid_array
from cuaderno.learnings.records import REPORT_LISTS, Written
from cuaderno.notebook.entries import Entry
from cuaderno.store.digests import digest
from cuaderno.types import Consolidation, Learning

_REPORT = TypeAdapter(Consolidation)


@dataclass(frozen=True)
class Settled:
    """An entry that a consolidation has dealt with."""

    key: str
    """A digest of what identifies the entry."""
    line: str
    """A digest of all that it says, with its marks and whether a person wrote it."""
    learning: str | None = None
    """The id of what it became or repeated; if it was left out, of what the entry that it rewrote did."""
    unbacked: bool = False
    """It was refused for want of a person's word, which may yet come."""


@dataclass(frozen=True)
class Bookmark:
    """A thread's notebook, as its latest consolidation left it."""

    at: datetime
    notes: str
    """A digest of the notebook as it then was."""
    version: int
    """That notebook's number on the thread's timeline."""
    entries: Mapping[str, Settled]
    """By `key`."""

    def of(self, entry: Entry) -> Settled | None:
        return self.entries.get(key(entry))


def key(entry: Entry) -> str:
    """The `Settled.key` of an entry."""
    return digest_of(*entry.key)


def line(written: Written) -> str:
    """The `Settled.line` of an entry."""
    return digest_of(written.entry.marked, "person" if written.by == "person" else "")


def digest_of(*texts: str) -> str:
    """A digest of some texts, in the short form that bookmarks store."""
    return digest(storable("\n\n".join(texts))).hex[:20]


def load(connection: Connection, thread_id: str) -> Bookmark | None:
    query = "SELECT at, notes, version, entries FROM cuaderno.bookmarks WHERE thread_id = %s"
    if (row := connection.execute(query, [thread_id]).fetchone()) is None:
        return None
    entries = {each["key"]: Settled(**each) for each in row["entries"]}
    return Bookmark(row["at"].astimezone(UTC), row["notes"], row["version"], entries)


def save(connection: Connection, thread_id: str, notes: str, entries: Iterable[Settled]) -> None:
    """Move a thread's bookmark to its present notebook. The caller holds the thread's lock."""
    connection.execute(
        """INSERT INTO cuaderno.bookmarks (thread_id, at, notes, version, entries)
           SELECT %(thread)s, clock_timestamp(), %(notes)s, coalesce(max(number), 0), %(entries)s
           FROM cuaderno.timeline WHERE thread_id = %(thread)s
           ON CONFLICT (thread_id) DO UPDATE SET (at, notes, version, entries)
               = (excluded.at, excluded.notes, excluded.version, excluded.entries)""",
        {"thread": thread_id, "notes": notes, "entries": Jsonb(list(map(vars, entries)))},
    )


def learnings(connection: Connection, thread_id: str) -> set[str]:
    """The ids of the learnings that the entries of the thread's notebook stand for."""
    bookmark = load(connection, thread_id)
    entries = bookmark.entries.values() if bookmark else ()
    return {each.learning for each in entries if each.learning and not each.unbacked}


def joined_reports(earlier: Consolidation, later: Consolidation) -> Consolidation:
    """One report for a `finish` and the judge's part that followed it."""
    promoted = {each.id for each in earlier.promoted}
    later = replace(later, merged=tuple(each for each in later.merged if each.id not in promoted))
    lists = {
        name: tuple({each.id: each for each in (*getattr(earlier, name), *getattr(later, name))}.values())
        for name in REPORT_LISTS
    }
    left_out = tuple(dict.fromkeys((*earlier.left_out, *later.left_out)))
    return replace(later, left_out=left_out, unjudged=later.unjudged, **lists)


def save_report(connection: Connection, thread_id: str, report: Consolidation, judged: int = 0) -> None:
    """Store a thread's latest report, and how many messages were `judged`.

    If the judge still owes its part, a worker asks it again: the longer it has been owed, the later.
    """
    marks = {mark for name in REPORT_LISTS for each in getattr(report, name) for mark in _fingerprints(each)}
    marks |= {mark for each in report.left_out for mark in keys.left_out_fingerprints(each)}
    connection.execute(
        """INSERT INTO cuaderno.consolidations AS old (thread_id, report, marks, judged, judge_due)
           SELECT id, %s::jsonb, %s::uuid[], %s,
                  CASE WHEN %s THEN now() + greatest(now() - finished_at, interval '1 minute') END
           FROM cuaderno.threads WHERE id = %s
           ON CONFLICT (thread_id) DO UPDATE SET (report, marks, judged, judge_due) = (
               excluded.report, excluded.marks, greatest(old.judged, excluded.judged), excluded.judge_due)""",
        [_REPORT.dump_json(report).decode(), uuid_array(marks), judged, bool(report.unjudged), thread_id],
    )


def load_report(connection: Connection, thread_id: str) -> Consolidation | None:
    query = "SELECT report::text FROM cuaderno.consolidations WHERE thread_id = %s"
    row = connection.execute(query, [thread_id]).fetchone()
    return _REPORT.validate_json(row["report"]) if row else None


def judged(connection: Connection, thread_id: str) -> int:
    """How many of the thread's messages the judge has read."""
    query = "SELECT judged FROM cuaderno.consolidations WHERE thread_id = %s"
    return sum(row["judged"] for row in connection.execute(query, [thread_id]))


def judge_is_owed(connection: Connection, thread_id: str) -> bool:
    """Whether the judge failed to do its part when it was last asked."""
    query = "SELECT FROM cuaderno.consolidations WHERE thread_id = %s AND judge_due IS NOT NULL"
    return connection.execute(query, [thread_id]).rowcount > 0


def take_due_for_judge(connection: Connection) -> str | None:
    """The id of a finished thread whose judge should be asked again. Others leave it alone for an hour."""
    row = connection.execute(
        """UPDATE cuaderno.consolidations SET judge_due = now() + interval '1 hour' WHERE thread_id = (
               SELECT thread_id FROM cuaderno.consolidations JOIN cuaderno.threads ON id = thread_id
               WHERE judge_due <= now() AND finished_at IS NOT NULL
               LIMIT 1 FOR UPDATE OF consolidations SKIP LOCKED)
           RETURNING thread_id"""
    ).fetchone()
    return row["thread_id"] if row else None


def scrub_reports(connection: Connection, labels: Labels, learnings: Collection[Learning]) -> set[UUID]:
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
        [path(labels), uuid_array(marks)],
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
            for name in REPORT_LISTS
        }
        copies = [each for each in report.left_out if keys.left_out_fingerprints(each) & marks]
        rewordings |= {keys.fingerprint(keys.unframed(each.text)) for each in copies}
        left_out = tuple(reasons.FORGOTTEN_ENTRY if each in copies else each for each in report.left_out)
        scrubbed = replace(report, left_out=left_out, unjudged=report.unjudged, **lists)
        save_report(connection, row["thread_id"], scrubbed)
    return marks | rewordings


def _fingerprints(learning: Learning) -> set[UUID]:
    """Those by which `scrub_reports` finds the reports that list a learning."""
    return {keys.fingerprint(learning.id), *keys.fingerprints(learning)}
