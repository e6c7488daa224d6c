"""Learnings and finish reports as records, and back. No I/O."""

from cuaderno.learnings.learning import Consolidation, Evidence, Learning, LeftOut
from cuaderno.transfer import records

_LEARNING = [name for name in records.Learning.model_fields if name not in ("type", "scope", "evidence")]
_EVIDENCE = [name for name in records.Evidence.model_fields if name != "also"]
_LISTS = ("promoted", "merged", "replaced", "disputed")


def from_learning(learning: Learning) -> records.Learning:
    evidence = [
        records.Evidence(also=list(piece.also), **{name: getattr(piece, name) for name in _EVIDENCE})
        for piece in learning.evidence
    ]
    plain = {name: getattr(learning, name) for name in _LEARNING}
    return records.Learning(scope=list(learning.scope), evidence=evidence, **plain)


def to_learning(record: records.Learning) -> Learning:
    evidence = tuple(
        Evidence(also=tuple(piece.also), **{name: getattr(piece, name) for name in _EVIDENCE})
        for piece in record.evidence
    )
    plain = {name: getattr(record, name) for name in _LEARNING}
    return Learning(scope=tuple(record.scope), evidence=evidence, **plain)


def from_report(thread_id: str, report: Consolidation) -> records.FinishReport:
    left_out = [
        records.LeftOut(text=each.text, reason=each.reason, learning_id=each.learning)
        for each in report.left_out
    ]
    lists = {name: [from_learning(each) for each in getattr(report, name)] for name in _LISTS}
    return records.FinishReport.model_validate({"thread_id": thread_id, "left_out": left_out, **lists})


def to_report(record: records.FinishReport) -> Consolidation:
    left_out = tuple(LeftOut(each.text, each.reason, each.learning_id) for each in record.left_out)
    lists = {name: tuple(map(to_learning, getattr(record, name))) for name in _LISTS}
    return Consolidation(left_out=left_out, **lists)
