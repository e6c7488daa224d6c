"""What an import does with each learning. Nothing is reconciled, and no model compares anything."""

from collections.abc import Mapping
from dataclasses import replace

from cuaderno.core.labels import Labels, lineage
from cuaderno.database.pool import Connection
from cuaderno.learnings import items, keys, queries
from cuaderno.learnings.history import Ledger, summed
from cuaderno.learnings.records import REPORT_LISTS
from cuaderno.models.embedder import Vectors
from cuaderno.store.index import Index
from cuaderno.transfer.records import (
    EvidenceRecord,
    FinishReportRecord,
    LearningRecord,
    LeftOutRecord,
    PeriodRecord,
)
from cuaderno.transfer.staging import ADDED, DIFFERENT, SAME, Batch, Ruling, Staging
from cuaderno.types import Consolidation, Evidence, Learning, LeftOut, Period

_FORGOTTEN = Ruling("skipped", "a person had it forgotten in this database")


def judge(connection: Connection, batch: Batch[LearningRecord]) -> dict[int, Ruling]:
    """What should become of each learning, going by what the database holds now."""
    rulings = {}
    for labels, learnings in _by_scope(batch).items():
        ids = [each.id for each in learnings.values()]
        stored = {each.id: each for each in queries.by_id(connection, [labels], ids)}
        absent = [each for each in learnings.values() if each.id not in stored]
        holders = queries.with_same_wording(connection, labels, absent)
        forgotten = _forgotten(connection, labels, absent)
        for line, each in learnings.items():
            wording = keys.wording(each) if each.live else None
            if each.id in stored:
                rulings[line] = SAME if _is_same(stored[each.id], each) else DIFFERENT
            elif each.id in forgotten:
                rulings[line] = _FORGOTTEN
            elif wording and (holder := holders.setdefault(wording, each.id)) != each.id:
                rulings[line] = Ruling("kept", f"this database has the same statement as {holder}")
            else:
                rulings[line] = ADDED
    return rulings


def embed(index: Index, batch: Batch[LearningRecord]) -> dict[str, Vectors]:
    return items.embed(index, [_to_learning(each) for each in batch.values()])


def write(
    connection: Connection, index: Index, batch: Batch[LearningRecord], vectors: Mapping[str, Vectors]
) -> dict[int, Ruling]:
    """Save learnings that were judged new under the lock of their scope's tree, which the caller holds."""
    learnings = [_to_learning(each) for each in batch.values()]
    queries.save(connection, learnings, {})
    items.mirror(connection, index, learnings, vectors)
    return dict.fromkeys(batch, ADDED)


def _is_same(stored: Learning, given: Learning) -> bool:
    """Whether the two are equal, allowing that a file of version 1 has no periods."""
    return stored == replace(given, periods=given.periods or stored.periods)


def _by_scope(batch: Batch[LearningRecord]) -> dict[Labels, dict[int, Learning]]:
    groups: dict[Labels, dict[int, Learning]] = {}
    for line, record in batch.items():
        groups.setdefault(tuple(record.scope), {})[line] = _to_learning(record)
    return groups


def _forgotten(connection: Connection, labels: Labels, learnings: list[Learning]) -> set[str]:
    """The ids of those that were forgotten here: that very learning, or its text after it was learned."""
    marks = {each.id: keys.fingerprints(each) for each in learnings}
    wanted = [mark for id, own in marks.items() for mark in (keys.fingerprint(id), *own)]
    when = queries.forgotten(connection, labels, wanted)
    return {
        each.id
        for each in learnings
        if keys.fingerprint(each.id) in when
        or any(when[mark] > each.at for mark in marks[each.id] & when.keys())
    }


# Joining the file's history to this database's, where either has moved on from what the other has


_ENDED = Ruling("kept", "it has ended at the source since, and is now history here too")


def relink(connection: Connection, index: Index, staging: Staging) -> None:
    """After the learnings are written, mend their successors, and end those that ended at the source."""
    ends: dict[int, bool] = {}
    for batch in staging.batches(LearningRecord):
        for line, record in batch.items():
            has_ended = record.status in ("replaced", "withdrawn") and staging.ruling(line) == DIFFERENT
            if has_ended and _ends_here_too(connection, index, staging, _to_learning(record)):
                staging.keep_rulings({line: _ENDED})
            if record.successor is None or staging.ruling(line) != ADDED:
                continue
            learning = _to_learning(record)
            if learning.status == "replaced" and _ends_forgotten(staging, line, ends):
                # As in `forget`, the versions that a forgotten learning replaced go with it.
                queries.delete(connection, learning.scope, [learning.id])
                items.remove(connection, index, learning.scope, [learning.id])
                staging.keep_rulings({line: _FORGOTTEN})
            elif (mended := _mended(connection, staging, learning)) != learning:
                queries.save(connection, [mended], {learning.id: learning})
                items.mirror(connection, index, [mended], {})


def _ends_here_too(connection: Connection, index: Index, staging: Staging, ended: Learning) -> bool:
    """Retire the stored learning, unless somebody has backed or restored it here in the meantime."""
    [stored] = queries.by_id(connection, [ended.scope], [ended.id])
    heir = _successor(connection, staging, ended)
    last = ended.periods[-1] if ended.periods else None
    is_untouched = set(stored.evidence) <= set(ended.evidence) and len(stored.periods) <= len(ended.periods)
    if not stored.live or not is_untouched or not (last and last.until) or (ended.successor and not heir):
        return False
    ledger = Ledger(
        stored.scope, queries.related(connection, stored.scope, [], [stored.id, *([heir.id] if heir else [])])
    )
    ledger.retire(
        stored.id, heir.id if heir else None, ended.reason or "", last.until, last.ended_by or "agent"
    )
    queries.save(connection, ledger.changed(), ledger.before)
    items.mirror(connection, index, ledger.changed(), {})
    return True


def _ends_forgotten(staging: Staging, start: int, ends: dict[int, bool]) -> bool:
    """Whether the file's chain of replacements leads to a learning that was forgotten here.

    `ends` keeps the answer for each line on the way, so that a long history is walked once.
    """
    line: int | None = start
    walked = []
    while line is not None and line not in ends:
        walked.append(line)
        ruling, record = staging.ruling(line), staging.record(LearningRecord, line)
        ends[line] = ruling == _FORGOTTEN
        if ruling == ADDED and record.status == "replaced":
            line = staging.line_of(LearningRecord.identity(scope=record.scope, id=record.successor))
    ends.update(dict.fromkeys(walked, line is not None and ends[line]))
    return ends[start]


def _mended(connection: Connection, staging: Staging, learning: Learning) -> Learning:
    """The learning with a successor that this database has.

    Only a current learning can dispute another. With none left to, the disputed one is current.
    """
    heir, seen = _successor(connection, staging, learning), {learning.id}
    if learning.status == "replaced":
        return replace(learning, successor=heir.id) if heir else learning
    while heir and heir.successor and heir.id not in seen:
        seen.add(heir.id)
        heir = _successor(connection, staging, heir)
    if heir and heir.status == "current":
        return replace(learning, successor=heir.id)
    return replace(learning, status="current", successor=None, reason=None)


def _successor(connection: Connection, staging: Staging, learning: Learning) -> Learning | None:
    """A learning's successor as it is stored here, or else the stored learning that says the same."""
    labels, id = learning.scope, learning.successor or ""
    stored = queries.by_id(connection, lineage(labels), [id])
    if not stored and (line := staging.line_of(LearningRecord.identity(scope=list(labels), id=id))):
        holders = queries.with_same_wording(
            connection, labels, [_to_learning(staging.record(LearningRecord, line))]
        )
        stored = queries.by_id(connection, [labels], holders.values())
    return stored[0] if stored else None


# Learnings and finish reports as records, and back


_LEARNING = [
    name for name in LearningRecord.model_fields if name not in ("type", "scope", "evidence", "periods")
]
_EVIDENCE = [name for name in EvidenceRecord.model_fields if name != "also"]


def from_learning(learning: Learning) -> LearningRecord:
    evidence = [
        EvidenceRecord(also=list(piece.also), **{name: getattr(piece, name) for name in _EVIDENCE})
        for piece in learning.evidence
    ]
    plain = {name: getattr(learning, name) for name in _LEARNING}
    periods = [PeriodRecord(**vars(each)) for each in learning.periods]
    return LearningRecord(scope=list(learning.scope), evidence=evidence, periods=periods, **plain)


def _to_learning(record: LearningRecord) -> Learning:
    evidence = tuple(
        Evidence(also=tuple(piece.also), **{name: getattr(piece, name) for name in _EVIDENCE})
        for piece in record.evidence
    )
    plain = {name: getattr(record, name) for name in _LEARNING}
    periods = tuple(Period(**dict(each)) for each in record.periods)
    return summed(Learning(scope=tuple(record.scope), evidence=evidence, periods=periods, **plain))


def from_report(thread_id: str, report: Consolidation, judged: int) -> FinishReportRecord:
    left_out = [
        LeftOutRecord(text=each.text, reason=each.reason, learning_id=each.learning)
        for each in report.left_out
    ]
    lists = {name: [from_learning(each) for each in getattr(report, name)] for name in REPORT_LISTS}
    return FinishReportRecord.model_validate(
        {"thread_id": thread_id, "left_out": left_out, "unjudged": report.unjudged, "judged": judged, **lists}
    )


def to_report(record: FinishReportRecord) -> Consolidation:
    left_out = tuple(LeftOut(each.text, each.reason, each.learning_id) for each in record.left_out)
    lists = {name: tuple(map(_to_learning, getattr(record, name))) for name in REPORT_LISTS}
    return Consolidation(left_out=left_out, unjudged=record.unjudged, **lists)
