"""A task's notebook becomes learnings: a plan, for which models run, then a commit, in which none does."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from cuaderno.database.pool import Connection
from cuaderno.learnings import forgetting, keys, locks, promotion, reconciling, reports, rows, tracing
from cuaderno.learnings.forgetting import Tombstone
from cuaderno.learnings.learning import Consolidation, Learning, LeftOut, Task
from cuaderno.learnings.reports import Shown
from cuaderno.learnings.settling import Batch, Settler


@dataclass(frozen=True)
class Plan:
    task: Task
    batch: Batch
    left_out: tuple[LeftOut, ...]


@dataclass(frozen=True)
class Consolidator:
    settler: Settler

    def prepare(self, task: Task, *, to_save: bool = True) -> Plan:
        database = self.settler.index.database
        shown = database.retrying(lambda connection: reports.shown(connection, task.thread_id))
        found, left_out = promotion.select(task, shown.marks, datetime.now(UTC), self.settler.comparer.vouch)
        plan = Plan(task, Batch(task.labels, tuple(found), {}), tuple(left_out))
        plan = database.retrying(lambda connection: _without_forgotten(connection, plan))
        plan = replace(plan, batch=self.settler.prepare(task.labels, plan.batch.candidates, to_save=to_save))
        return database.retrying(lambda c: _without_copies(c, plan, shown)) if shown.ids else plan

    def refreshed(self, plan: Plan) -> Plan:
        return replace(plan, batch=self.settler.compared(plan.batch))

    def preview(self, task: Task) -> Consolidation:
        plan = self.prepare(task, to_save=False)
        return _report(plan, self.settler.preview(plan.batch).report)

    def commit(self, connection: Connection, plan: Plan) -> bool:
        """False, with nothing changed, if the plan must be `refreshed` first."""
        locks.scope(connection, plan.task.labels)
        plan = _without_forgotten(connection, plan)
        if outcome := self.settler.commit(connection, plan.batch):
            reports.save(connection, plan.task.thread_id, _report(plan, outcome.report))
        return outcome is not None


def _report(plan: Plan, settled: Consolidation) -> Consolidation:
    return reports.shortened(replace(settled, left_out=plan.left_out + settled.left_out))


def _keeping(plan: Plan, candidates: Sequence[Learning], left_out: Sequence[LeftOut]) -> Plan:
    return Plan(plan.task, replace(plan.batch, candidates=tuple(candidates)), tuple(left_out))


def _without_forgotten(connection: Connection, plan: Plan) -> Plan:
    task, candidates = plan.task, plan.batch.candidates
    marks = {mark for each in candidates for mark in keys.marks(each)}
    marks |= {mark for each in plan.left_out for mark in reports.left_out_marks(each)}
    stones = forgetting.tombstones(connection, task.labels, task.thread_id, marks)
    if not stones:
        return plan
    kept = [each for each in candidates if not any(_buries(stone, each, task) for stone in stones)]
    buried = {stone.mark for stone in stones}
    left_out = [
        reports.FORGOTTEN if reports.left_out_marks(each) & buried else each for each in plan.left_out
    ]
    return _keeping(plan, kept, left_out + [reports.FORGOTTEN] * (len(candidates) - len(kept)))


def _buries(stone: Tombstone, candidate: Learning, task: Task) -> bool:
    said_since = candidate.evidence[0].origin == "said" and candidate.at > stone.at
    if said_since or stone.mark not in keys.marks(candidate):
        return False
    return not (stone.inherited and tracing.witnessed(candidate, task))


def _without_copies(connection: Connection, plan: Plan, shown: Shown) -> Plan:
    """Leave out what only rewords a learning that the thread was shown."""
    kept, left_out = [], list(plan.left_out)
    seen = rows.by_id(connection, [plan.task.labels], shown.ids)
    for candidate in plan.batch.candidates:
        relations, topic = plan.batch.relations.get(candidate.id, {}), candidate.evidence[0].topic_key
        originals = [
            each
            for each in seen
            if relations.get(each.id) == "repeats" or reconciling.is_repeat(candidate, each)
            if each.kind != "source" or any(piece.topic_key == topic for piece in each.evidence)
        ]
        if originals and not tracing.witnessed(candidate, plan.task):
            left_out.append(LeftOut(candidate.text, promotion.COPIED, originals[0].id))
        else:
            kept.append(candidate)
    return _keeping(plan, kept, left_out)
