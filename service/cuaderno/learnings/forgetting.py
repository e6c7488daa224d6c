"""Forget one learning or erase a scope's, and keep old threads from bringing a forgotten one back."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from cuaderno.core.labels import Labels, lineage, path
from cuaderno.core.text import normalised
from cuaderno.database.pool import Connection
from cuaderno.learnings import keys, locks, recall_items, reports, rows
from cuaderno.learnings.learning import Forgotten, Learning
from cuaderno.learnings.ledger import Ledger
from cuaderno.store.index import Index


@dataclass(frozen=True)
class Tombstone:
    mark: UUID
    at: datetime
    inherited: bool
    """It was an ancestor scope's learning."""


def forget(connection: Connection, index: Index, learning: Learning) -> Forgotten:
    """The caller holds the tree's lock."""
    labels = learning.scope
    twins = [each for each in rows.related(connection, labels, [learning]) if _is_twin(each, learning)]
    known: dict[str, Learning] = {}
    for each in (learning, *twins):
        if each.id not in known:
            known |= {relative.id: relative for relative in rows.family(connection, labels, each.id)}
    gone = _with_versions({learning.id, *(each.id for each in twins)}, known.values())

    ledger = Ledger(each for each in known.values() if each.id not in gone)
    _reopen(ledger, gone)
    rows.delete(connection, labels, list(gone))
    rows.save(connection, ledger.changed(), ledger.before)
    recall_items.mirror(connection, index, ledger.changed(), {})
    recall_items.remove(connection, index, labels, list(gone))

    versions = [known[id] for id in gone]
    connection.execute(
        """INSERT INTO cuaderno.forgotten (scope, mark, path) SELECT %s, unnest(%s::uuid[]), %s
           ON CONFLICT (scope, mark) DO UPDATE SET at = excluded.at""",
        [rows.scope_key(labels), list(reports.scrub(connection, labels, versions)), path(labels)],
    )
    threads = reports.unmark_shown(connection, labels, versions)
    threads |= {
        piece.thread for each in versions for piece in each.evidence if piece.thread and piece.thread_id
    }
    return Forgotten(len(versions), tuple(sorted(threads)))


def tombstones(
    connection: Connection, labels: Labels, thread_id: str, marks: Collection[UUID]
) -> list[Tombstone]:
    """Those of `marks` that were forgotten after the thread began."""
    found = connection.execute(
        """SELECT mark, at, scope <> %s AS inherited FROM cuaderno.forgotten
           WHERE scope = ANY(%s) AND mark = ANY(%s::uuid[])
             AND at > (SELECT created_at FROM cuaderno.threads WHERE id = %s)""",
        [rows.scope_key(labels), list(map(rows.scope_key, lineage(labels))), list(marks), thread_id],
    )
    return [Tombstone(**row) for row in found]


def erase(connection: Connection, labels: Labels) -> None:
    """Delete the learnings and the Store's items of a scope and of every scope under it."""
    locks.tree(connection, labels)
    connection.execute("DELETE FROM cuaderno.learnings WHERE starts_with(path, %s)", [path(labels)])
    connection.execute("DELETE FROM cuaderno.forgotten WHERE starts_with(path, %s)", [path(labels)])
    recall_items.erase(connection, labels)


def _is_twin(other: Learning, learning: Learning) -> bool:
    """The same statement, from another stretch of its history."""
    same_text = normalised(other.text) == normalised(learning.text)
    return keys.wording(other) == keys.wording(learning) and (other.status == "replaced" or same_text)


def _with_versions(ids: set[str], known: Collection[Learning]) -> set[str]:
    """The ids, and those of whatever they replaced, however long ago."""
    while earlier := {each.id for each in known if each.status == "replaced" and each.successor in ids} - ids:
        ids = ids | earlier
    return ids


def _reopen(ledger: Ledger, gone: Collection[str]) -> None:
    """Of the learnings that a forgotten one disputed, the latest is current again."""
    for id in gone:
        orphans = [each for each in ledger.live() if each.successor == id]
        if orphans:
            latest = max(reversed(orphans), key=lambda each: each.at)
            ledger.uphold(latest.id)
            for each in orphans:
                if each is not latest:
                    ledger.dispute(each.id, latest.id, each.reason or "")
