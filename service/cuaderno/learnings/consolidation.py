"""Entries become learnings: a plan, for which models run, then a commit, in which none does."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from cuaderno.core.labels import Labels, lineage
from cuaderno.database.pool import Connection
from cuaderno.learnings import (
    bookmarks,
    briefings,
    comparison,
    erasure,
    items,
    keys,
    promotion,
    queries,
    reasons,
)
from cuaderno.learnings.comparison import Batch
from cuaderno.learnings.history import Ledger
from cuaderno.learnings.promotion import KnownLearnings
from cuaderno.learnings.reconciliation import Outcome, reconcile
from cuaderno.learnings.records import Candidate, Task
from cuaderno.learnings.revision import Revision
from cuaderno.learnings.testimony import Testimony
from cuaderno.models.embedder import Vectors
from cuaderno.notebook.entries import LASTING, Entry, Marks
from cuaderno.store import windows
from cuaderno.store.index import Index
from cuaderno.types import KINDS, Consolidation, Learning, LeftOut

_NEAREST = 5
"""What an entry outdates is nearly always among this many of its nearest learnings, shown ones included."""
_WORTH_A_LOOK = 0.2
_THE_SAME_SOURCE = 0.5


@dataclass(frozen=True)
class Plan:
    task: Task
    testimony: Testimony
    batch: Batch
    left_out: tuple[LeftOut, ...]
    revision: Revision
    drafts: Mapping[Entry, str] = field(default_factory=dict)
    """The id of each entry's candidate."""
    repeats: Mapping[str, str] = field(default_factory=dict)
    """For a candidate that was left out as nothing new: the id of the learning that it says again."""

    def home(self, entry: Entry, outcome: Outcome) -> str | None:
        """The id of the learning that an entry stands for once the plan is committed."""
        id = self.drafts.get(entry, "")
        return outcome.homes.get(id) or self.repeats.get(id) or self.revision.ancestor(entry)


class Consolidator:
    def __init__(self, index: Index) -> None:
        self._index, self._database = index, index.database

    def prepare(self, task: Task, *, to_save: bool = True) -> Plan:
        """Plan what a notebook's entries become."""
        plan, known = self._selected(task)
        plan = self._once(self._embedded(plan, to_save), known)
        return self._without_copies(plan, known) if known.shown else plan

    def prepare_call(self, task: Task, new: Learning, marks: Marks) -> Plan:
        """Plan what a call of `remember` becomes. Its text is taken as it is."""
        testimony = Testimony(task, self._index.embedder)
        is_plain = new.kind == "episode" or (new.evidence[0].role == "person" and not marks)
        known = KnownLearnings() if is_plain else self._known(task, [(new, marks)])
        candidate, left_out = (
            (Candidate(new), []) if is_plain else promotion.authorised(new, marks, known, testimony)
        )
        batch = Batch(task.labels, (candidate,) if candidate else (), {})
        return self._embedded(
            Plan(task, testimony, batch, tuple(left_out), Revision(task, testimony, ())), to_save=True
        )

    def refreshed(self, plan: Plan) -> Plan:
        return replace(plan, batch=comparison.compared(self._index, plan.batch))

    def preview(self, plan: Plan) -> Consolidation:
        def read(connection: Connection) -> list[Learning]:
            return queries.related(connection, batch.labels, batch.new, batch.ids)

        batch = plan.batch
        return _report(plan, _reconciled(plan, self._database.retrying(read)))

    def commit(self, connection: Connection, plan: Plan) -> Outcome | None:
        """None, with nothing changed, if the plan must be `refreshed` first."""
        queries.lock_scope(connection, plan.task.labels)
        if plan.task.entries:  # A call of `remember` may say a forgotten thing again.
            plan = _without_forgotten(connection, plan)
        batch = plan.batch
        known = queries.related(connection, batch.labels, batch.new, batch.ids)
        if comparison.is_overtaken(connection, self._index, batch, known):
            return None
        outcome = _reconciled(plan, known)
        self.save(connection, outcome.ledger, batch.vectors)
        return replace(outcome, report=_report(plan, outcome))

    def save(self, connection: Connection, ledger: Ledger, vectors: Mapping[str, Vectors]) -> None:
        queries.save(connection, ledger.changed(), ledger.before)
        # One that only gained a pair is equal to what it was, and keeps its item.
        changed = [each for each in ledger.changed() if each != ledger.before.get(each.id)]
        items.mirror(connection, self._index, changed, vectors)

    def check(self, task: Task) -> Plan:
        """A plan to advise by, and not to commit. Its `left_out` has all that won't last."""
        plan, known = self._selected(task)
        plan = self._without_copies(self._once(plan, known), known)
        return replace(plan, left_out=self.preview(plan).left_out)

    def nearest(
        self, drafts: Sequence[Learning], seen: Collection[str], *, repeats: bool = False
    ) -> list[Learning]:
        """The learnings that these may outdate, the likeliest first. `seen` has short ids to leave out."""
        scopes, kinds = lineage(drafts[0].scope) if drafts else [], set(KINDS) - {"episode"}
        if not drafts or not self._database.directly(lambda c: queries.any_of(c, scopes, kinds, live=True)):
            return []
        vectors = items.embed(self._index, drafts, to_save=False)
        found = comparison.neighbours(self._index, drafts, vectors, _WORTH_A_LOOK, _NEAREST + 1)
        ranked = [
            (place, -closeness, other)
            for new in drafts
            for place, (other, closeness) in enumerate(
                [e for e in found.get(new.id, []) if e[0].id != new.id][:_NEAREST]
            )
            if other.id[: keys.SHORT_ID] not in seen and (repeats or not keys.is_repeat(new, other))
            if new.kind != "source"
            or (other.verdict not in (None, new.verdict) and closeness >= _THE_SAME_SOURCE)
        ]
        return list({other.id: other for _, _, other in sorted(ranked, key=lambda each: each[:2])}.values())

    def nearest_to(self, labels: Labels, texts: Sequence[str]) -> list[Learning]:
        """As `nearest`, for what a conversation says."""
        parts = [part for text in texts for part in windows.spread(windows.windows(text, 40), 4)]
        now = datetime.now(UTC)
        drafts = [Learning(keys.new_id(), "fact", part, now, labels) for part in dict.fromkeys(parts)]
        return self.nearest(drafts, (), repeats=True)

    def forgotten(self, task: Task, texts: Collection[str]) -> set[str]:
        """Those of the texts, or short ids, that a person had forgotten after the thread began."""
        marks = {keys.fingerprint(text): text for text in texts}
        found = self._database.directly(
            lambda c: queries.forgotten_since(c, task.labels, task.thread_id, marks)
        )
        return {marks[each["mark"]] for each in found}

    def _selected(self, task: Task) -> tuple[Plan, KnownLearnings]:
        testimony = Testimony(task, self._index.embedder)
        entries, left_out = promotion.drafted(task, testimony)
        revision = Revision(task, testimony, self._taught(task))
        drafts = [revision.marked(entry, new) for entry, new in entries]
        known, candidates = self._known(task, drafts), list[Candidate]()
        for (entry, _), (new, marks) in zip(entries, drafts, strict=True):
            candidate, lost = promotion.authorised(new, marks, known, testimony)
            candidate = candidate and revision.redated(entry, candidate)
            if candidate and (stale := revision.stale(entry, candidate, known.learnings)):
                candidate, lost = None, [stale]
            # An entry that confirms what has been forgotten since is a copy of it.
            gone = [
                id
                for id in marks.confirms
                if not known.ids.get(id) and self.forgotten(task, [id[: keys.SHORT_ID]])
            ]
            candidates += [candidate] if candidate and not gone else []
            left_out += [bookmarks.FORGOTTEN] if gone else lost
        candidates += revision.withdrawals({id for each in candidates for id in each.named})
        batch, ids = Batch(task.labels, tuple(candidates), {}), {entry: new.id for entry, new in entries}
        plan = Plan(task, testimony, batch, tuple(left_out), revision, ids)
        return self._database.retrying(lambda connection: _without_forgotten(connection, plan)), known

    def _taught(self, task: Task) -> list[Learning]:
        """What the thread's earlier entries led to, and what has become of that."""

        def read(connection: Connection) -> list[Learning]:
            ended = queries.ended_of(connection, task.labels, task.thread_id)
            return queries.related(connection, task.labels, [], [*ids, *ended])

        if (earlier := task.earlier) is None:
            return []
        ids, kept = earlier.learnings.values(), {each.key for each in earlier.settled}
        has_news = earlier.learnings.keys() - kept or any(e.entry.section in LASTING for e in task.entries)
        return self._database.retrying(read) if has_news else []

    def _known(self, task: Task, drafts: Sequence[tuple[Learning, Marks]]) -> KnownLearnings:
        def read(connection: Connection) -> KnownLearnings:
            starts = {start for _, marks in drafts for _, start in marks.links}
            found = queries.starting_with(connection, task.labels, starts | {each.lower() for each in starts})
            ids = {each: found[each] or found[each.lower()] for each in starts if len(each) >= keys.SHORT_ID}
            named = [id for some in ids.values() for id in some]
            learnings = queries.related(connection, task.labels, [new for new, _ in drafts], named)
            shown = task.shown | briefings.shown(connection, task.thread_id)
            return KnownLearnings({each.id: each for each in learnings}, ids, shown)

        return self._database.retrying(read) if drafts else KnownLearnings()

    def _embedded(self, plan: Plan, to_save: bool) -> Plan:
        # A source that is confirmed for another topic is embedded with that topic.
        needed = [each.learning for each in plan.batch.candidates if each.is_new or each.learning.verdict]
        vectors = items.embed(self._index, needed, to_save=to_save)
        return self.refreshed(replace(plan, batch=replace(plan.batch, vectors=vectors)))

    def _once(self, plan: Plan, known: KnownLearnings) -> Plan:
        """Take out what the thread has taught already."""
        if plan.task.earlier is None:
            return plan
        batch, kept, repeats = plan.batch, [], dict(plan.repeats)
        found = self._database.retrying(
            lambda connection: queries.by_id(connection, [batch.labels], batch.ids)
        )
        live = [each for each in (*known.learnings.values(), *found) if each.live]
        for each in batch.candidates:
            new, reworded = each.learning, (*each.confirms, *_reworded(batch, each))
            same = next(
                (e for e in live if e.id in reworded or (each.is_new and keys.is_repeat(new, e))), None
            )
            if candidate := plan.revision.once(each, same, {e.id for e in live}):
                kept.append(candidate)
            elif same:
                repeats[new.id] = same.id
        return replace(_keeping(plan, kept, plan.left_out), repeats=repeats)

    def _without_copies(self, plan: Plan, known: KnownLearnings) -> Plan:
        """Leave out what only repeats a learning that the thread was shown."""
        batch, kept, left_out, repeats = plan.batch, [], list(plan.left_out), dict(plan.repeats)
        if ids := set(batch.ids) & set(known.shown):
            found = self._database.retrying(lambda connection: queries.by_id(connection, [batch.labels], ids))
            known = replace(known, learnings={**known.learnings, **{each.id: each for each in found}})
        for each in batch.candidates:
            original = None if each.named else promotion.copied(each.learning, known, _reworded(batch, each))
            if original and not plan.testimony.witnessed(each.learning):
                left_out.append(LeftOut(each.learning.text, reasons.COPIED, original.id))
                repeats[each.learning.id] = original.id
            else:
                kept.append(each)
        return replace(_keeping(plan, kept, left_out), repeats=repeats)


def _reworded(batch: Batch, candidate: Candidate) -> list[str]:
    return [id for id, how in batch.relations.get(candidate.learning.id, {}).items() if how == "repeats"]


def _reconciled(plan: Plan, known: Sequence[Learning]) -> Outcome:
    batch = plan.batch
    return reconcile(batch.labels, batch.candidates, known, batch.relations, plan.revision.standing)


def _report(plan: Plan, outcome: Outcome) -> Consolidation:
    return bookmarks.shortened(replace(outcome.report, left_out=plan.left_out + outcome.report.left_out))


def _keeping(plan: Plan, candidates: Sequence[Candidate], left_out: Sequence[LeftOut]) -> Plan:
    return replace(plan, batch=replace(plan.batch, candidates=tuple(candidates)), left_out=tuple(left_out))


def _without_forgotten(connection: Connection, plan: Plan) -> Plan:
    witnessed = plan.testimony.witnessed
    return _keeping(
        plan,
        *erasure.without_forgotten(connection, plan.task, plan.batch.candidates, plan.left_out, witnessed),
    )
