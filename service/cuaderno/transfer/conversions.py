"""Learnings and finish reports as records, and back. No I/O."""

from cuaderno.learnings.history import summed
from cuaderno.learnings.reports import LISTS
from cuaderno.transfer import records
from cuaderno.types import Consolidation, Evidence, Learning, LeftOut, Period

_LEARNING = [
    name for name in records.Learning.model_fields if name not in ("type", "scope", "evidence", "periods")
]
_EVIDENCE = [name for name in records.Evidence.model_fields if name != "also"]


def from_learning(learning: Learning) -> records.Learning:
    evidence = [
        records.Evidence(also=list(piece.also), **{name: getattr(piece, name) for name in _EVIDENCE})
        for piece in learning.evidence
    ]
    plain = {name: getattr(learning, name) for name in _LEARNING}
    periods = [records.Period(**vars(each)) for each in learning.periods]
    return records.Learning(scope=list(learning.scope), evidence=evidence, periods=periods, **plain)


def to_learning(record: records.Learning) -> Learning:
    evidence = tuple(
        Evidence(also=tuple(piece.also), **{name: getattr(piece, name) for name in _EVIDENCE})
        for piece in record.evidence
    )
    plain = {name: getattr(record, name) for name in _LEARNING}
    periods = tuple(Period(**dict(each)) for each in record.periods)
    return summed(Learning(scope=tuple(record.scope), evidence=evidence, periods=periods, **plain))


def from_report(thread_id: str, report: Consolidation, judged: int) -> records.FinishReport:
    left_out = [
        records.LeftOut(text=each.text, reason=each.reason, learning_id=each.learning)
        for each in report.left_out
    ]
    lists = {name: [from_learning(each) for each in getattr(report, name)] for name in LISTS}
    return records.FinishReport.model_validate(
        {"thread_id": thread_id, "left_out": left_out, "unjudged": report.unjudged, "judged": judged, **lists}
    )


def to_report(record: records.FinishReport) -> Consolidation:
    left_out = tuple(LeftOut(each.text, each.reason, each.learning_id) for each in record.left_out)
    lists = {name: tuple(map(to_learning, getattr(record, name))) for name in LISTS}
    return Consolidation(left_out=left_out, unjudged=record.unjudged, **lists)
