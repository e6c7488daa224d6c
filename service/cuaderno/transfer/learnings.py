"""Learnings and the marks of forgotten ones, out of a database and into one. Nothing is reconciled."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import groupby, islice
from uuid import UUID

from cuaderno.core.labels import Labels, from_path, path
from cuaderno.database.pool import Connection
from cuaderno.learnings import items, keys, queries
from cuaderno.models.embedder import Vectors
from cuaderno.store.index import Index
from cuaderno.transfer import records
from cuaderno.transfer.conversions import from_learning, to_learning
from cuaderno.transfer.cursors import streamed
from cuaderno.transfer.outcome import ADDED, DIFFERENT, SAME, Ruling
from cuaderno.transfer.staging import Batch
from cuaderno.types import Learning

FORGOTTEN = Ruling("skipped", "a person had it forgotten in this database")
_PAGE = 50


def export(connection: Connection, labels: Labels, emit: Callable[[records.Record], None]) -> None:
    query = "SELECT path, id FROM cuaderno.learnings WHERE starts_with(path, %s) ORDER BY path, position"
    with streamed(connection, query, [path(labels)]) as found:
        for home, members in groupby(found, lambda row: row["path"]):
            while ids := [row["id"] for row in islice(members, _PAGE)]:
                for learning in queries.by_id(connection, [from_path(home)], ids):
                    emit(from_learning(learning))
    query = "SELECT path, mark, at FROM cuaderno.forgotten WHERE starts_with(path, %s) ORDER BY path, mark"
    with streamed(connection, query, [path(labels)]) as found:
        for row in found:
            emit(records.Forgotten(scope=list(from_path(row.pop("path"))), **row))


def judge(connection: Connection, batch: Batch[records.Learning]) -> dict[int, Ruling]:
    rulings = {}
    for labels, learnings in _by_scope(batch).items():
        ids = [each.id for each in learnings.values()]
        stored = {each.id: each for each in queries.by_id(connection, [labels], ids)}
        absent = [each for each in learnings.values() if each.id not in stored]
        holders, forgotten = holders_of(connection, labels, absent), _forgotten(connection, labels, absent)
        for line, each in learnings.items():
            wording = keys.wording(each) if each.live else None
            if each.id in stored:
                rulings[line] = SAME if _is_same(stored[each.id], each) else DIFFERENT
            elif each.id in forgotten:
                rulings[line] = FORGOTTEN
            elif wording and (holder := holders.setdefault(wording, each.id)) != each.id:
                rulings[line] = Ruling("kept", f"this database has the same statement as {holder}")
            else:
                rulings[line] = ADDED
    return rulings


def embed(index: Index, batch: Batch[records.Learning]) -> dict[str, Vectors]:
    return items.embed(index, [to_learning(each) for each in batch.values()])


def write(
    connection: Connection, index: Index, batch: Batch[records.Learning], vectors: Mapping[str, Vectors]
) -> dict[int, Ruling]:
    """The caller holds the tree's lock, and has judged them new under it."""
    learnings = [to_learning(each) for each in batch.values()]
    queries.save(connection, learnings, {})
    items.mirror(connection, index, learnings, vectors)
    return dict.fromkeys(batch, ADDED)


def write_forgotten(connection: Connection, batch: Batch[records.Forgotten]) -> dict[int, Ruling]:
    query = """INSERT INTO cuaderno.forgotten (scope, path, mark, at) VALUES (%s, %s, %s, %s)
               ON CONFLICT DO NOTHING"""
    rulings = {}
    for line, each in batch.items():
        labels = tuple(each.scope)
        added = connection.execute(
            query, [queries.scope_key(labels), path(labels), each.mark, each.at]
        ).rowcount
        rulings[line] = ADDED if added else SAME
    return rulings


def _is_same(stored: Learning, given: Learning) -> bool:
    """A file of version 1 has no periods."""
    return stored == replace(given, periods=given.periods or stored.periods)


def _by_scope(batch: Batch[records.Learning]) -> dict[Labels, dict[int, Learning]]:
    groups: dict[Labels, dict[int, Learning]] = {}
    for line, record in batch.items():
        groups.setdefault(tuple(record.scope), {})[line] = to_learning(record)
    return groups


def holders_of(connection: Connection, labels: Labels, learnings: list[Learning]) -> dict[UUID, str]:
    """By wording, the ids of the scope's live learnings that say the same as one of these."""
    found = connection.execute(
        """SELECT wording, id FROM cuaderno.learnings
           WHERE scope = %s AND wording = ANY(%s::uuid[]) AND live""",
        [queries.scope_key(labels), [wording for each in learnings if (wording := keys.wording(each))]],
    )
    return {row["wording"]: row["id"] for row in found}


def _forgotten(connection: Connection, labels: Labels, learnings: list[Learning]) -> set[str]:
    """The ids of those that were forgotten here: that very learning, or its text after it was last so."""
    marks = {each.id: keys.fingerprints(each) for each in learnings}
    found = connection.execute(
        "SELECT mark, at FROM cuaderno.forgotten WHERE scope = %s AND mark = ANY(%s::uuid[])",
        [
            queries.scope_key(labels),
            [mark for id, own in marks.items() for mark in (keys.fingerprint(id), *own)],
        ],
    )
    when = {row["mark"]: row["at"] for row in found}
    return {
        each.id
        for each in learnings
        if keys.fingerprint(each.id) in when
        or any(when[mark] > each.at for mark in marks[each.id] & when.keys())
    }
