"""Turn a task's entries into learnings, in two steps.

`prepare` makes a plan: it selects the candidates and runs the models, in no transaction. `commit` reconciles
them and saves the result, under the scope's lock and with no model. If other writers came between the two,
the plan is `refreshed`.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial

from cuaderno.core.labels import Labels
from cuaderno.database.pool import Connection
from cuaderno.learnings import briefings, comparison, items, keys, promotion, queries, reasons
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
from cuaderno.types import Consolidation, Learning, LeftOut

_NEAREST = 5
"""What an entry outdates is nearly always among this many of its nearest learnings, shown ones included."""
_WORTH_A_LOOK, _THE_SAME_SOURCE = 0.2, 0.5
"""The least closeness of a learning that an entry may outdate, and of a source that it may judge anew."""


@dataclass(frozen=True)
class Plan:
    """What a task's entries are to become, as far as that can be told without the scope's lock."""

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
    """Makes plans and commits them, and advises the writer of a notebook."""

    def __init__(self, index: Index) -> None:
        self._index, self._database = index, index.database

    def prepare(self, task: Task, *, to_save: bool = True) -> Plan:
        """Plan what a notebook's entries become. Without `to_save`, the plan is only for `preview`."""
        plan, known = self._selected(task)
        plan = self._compared(plan, known.learnings.values(), to_save=to_save)
        return self._without_copies(self._once(plan, known), known)

    def prepare_call(self, task: Task, new: Learning, marks: Marks) -> Plan:
        """Plan what a call of `remember` becomes. Its text is taken as it is."""
        testimony = Testimony(task, self._index.embedder)
        is_plain = new.kind == "episode" or (new.evidence[0].role == "person" and not marks)
        known = KnownLearnings() if is_plain else self._known(task, [(new, marks)])
        candidate, left_out = (
            (Candidate(new), []) if is_plain else promotion.authorised(new, marks, known, testimony)
        )
        batch = Batch(task.labels, (candidate,) if candidate else (), {})
        plan = Plan(task, testimony, batch, tuple(left_out), Revision(task, testimony, ()))
        return self._compared(plan, None if is_plain else known.learnings.values(), to_save=True)

    def refreshed(self, plan: Plan) -> Plan:
        """The plan with its candidates compared again, with the learnings as they are now."""
        return replace(plan, batch=comparison.compared(self._index, plan.batch))

    def preview(self, plan: Plan) -> Consolidation:
        """What `commit` would report."""
        return _reconciled(plan, self._database.directly(partial(_related, plan))).report

    def commit(self, connection: Connection, plan: Plan) -> Outcome | None:
        """Reconcile and save a plan's candidates. None, with nothing changed, if it must be `refreshed`."""
        queries.lock_scope(connection, plan.task.labels)
        if plan.task.entries:  # A call of `remember` may say a forgotten thing again.
            plan = _without_forgotten(connection, plan)
        known = _related(plan, connection)
        if comparison.is_overtaken(connection, self._index, plan.batch, known):
            return None
        outcome = _reconciled(plan, known)
        self.save(connection, outcome.ledger, plan.batch.vectors)
        return outcome

    def save(self, connection: Connection, ledger: Ledger, vectors: Mapping[str, Vectors]) -> None:
        """Save a ledger's changes to the learnings and to their items. The caller holds the scope's lock."""
        queries.save(connection, ledger.changed(), ledger.before)
        # One that only gained a pair is equal to what it was, and keeps its item.
        changed = [each for each in ledger.changed() if each != ledger.before.get(each.id)]
        items.mirror(connection, self._index, changed, vectors)

    def check(self, task: Task) -> Plan:
        """A plan to advise by, with no neighbours and not to commit. `left_out` has all that won't last."""
        plan, known = self._selected(task)
        plan = self._without_copies(self._once(plan, known), known)
        # What was read for the drafts serves, unless a candidate names more, or has been dated earlier.
        named = {id for ids in known.ids.values() for id in ids}
        oldest = min((each.at for each in task.entries if each.entry in plan.drafts), default=None)
        if named.issuperset(plan.batch.ids) and all(oldest and each.at >= oldest for each in plan.batch.new):
            return replace(plan, left_out=_reconciled(plan, list(known.learnings.values())).report.left_out)
        return replace(plan, left_out=self.preview(plan).left_out)

    def nearest(
        self, drafts: Sequence[Learning], seen: Collection[str], *, repeats: bool = False
    ) -> list[Learning]:
        """The learnings that some drafts may outdate, the likeliest first.

        Those whose short ids are in `seen` are left out, and so are exact repeats, unless `repeats` is set.
        """
        if not drafts or not comparison.has_any(self._index, drafts[0].scope):
            return []
        vectors = items.embed(self._index, drafts, to_save=False)
        found = comparison.neighbours(self._index, drafts, vectors, least=_WORTH_A_LOOK, most=_NEAREST + 1)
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
        """The learnings that what a conversation says may repeat or outdate, the likeliest first."""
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
        """A plan with the task's candidates, none of them compared yet, and the learnings read for it."""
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
            left_out += [reasons.FORGOTTEN_ENTRY] if gone else lost
        candidates += revision.withdrawals({id for each in candidates for id in each.named})
        batch, ids = Batch(task.labels, tuple(candidates), {}), {entry: new.id for entry, new in entries}
        plan = Plan(task, testimony, batch, tuple(left_out), revision, ids)
        return self._database.directly(lambda connection: _without_forgotten(connection, plan)), known

    def _taught(self, task: Task) -> list[Learning]:
        """What the thread's earlier entries led to, and what has become of that."""

        def read(connection: Connection) -> list[Learning]:
            ended = queries.ended_of(connection, task.labels, task.thread_id)
            return queries.related(connection, task.labels, [], [*ids, *ended])

        if (earlier := task.earlier) is None:
            return []
        ids, kept = earlier.learnings.values(), {each.key for each in earlier.settled}
        has_news = earlier.learnings.keys() - kept or any(e.entry.section in LASTING for e in task.entries)
        return self._database.directly(read) if has_news else []

    def _known(self, task: Task, drafts: Sequence[tuple[Learning, Marks]]) -> KnownLearnings:
        """The stored learnings that the drafts' marks name, or that the drafts may repeat or replace."""

        def read(connection: Connection) -> KnownLearnings:
            starts = {start for _, marks in drafts for _, start in marks.links}
            found = queries.starting_with(connection, task.labels, starts | {each.lower() for each in starts})
            ids = {each: found[each] or found[each.lower()] for each in starts if len(each) >= keys.SHORT_ID}
            named = [id for some in ids.values() for id in some]
            learnings = queries.related(connection, task.labels, [new for new, _ in drafts], named)
            shown = task.shown | briefings.shown(connection, task.thread_id)
            return KnownLearnings({each.id: each for each in learnings}, ids, shown)

        return self._database.directly(read) if drafts else KnownLearnings()

    def _compared(self, plan: Plan, known: Collection[Learning] | None, *, to_save: bool) -> Plan:
        """The plan with its candidates embedded, and compared with their neighbours."""
        # A source that is confirmed for another topic is embedded with that topic.
        needed = [each.learning for each in plan.batch.candidates if each.is_new or each.learning.verdict]
        batch = replace(plan.batch, vectors=items.embed(self._index, needed, to_save=to_save))
        return replace(plan, batch=comparison.compared(self._index, batch, known))

    def _once(self, plan: Plan, known: KnownLearnings) -> Plan:
        """Take out the candidates that only repeat what the same thread has taught already."""
        if plan.task.earlier is None:
            return plan
        batch, kept, repeats = plan.batch, [], dict(plan.repeats)
        found = self._database.directly(lambda c: queries.by_id(c, [batch.labels], batch.ids))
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
        if not known.shown:
            return plan
        batch, kept, left_out, repeats = plan.batch, [], list(plan.left_out), dict(plan.repeats)
        reworded = {id for each in batch.candidates for id in _reworded(batch, each)}
        if ids := reworded.intersection(known.shown) - known.learnings.keys():
            found = self._database.directly(lambda connection: queries.by_id(connection, [batch.labels], ids))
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
    """The ids of the learnings that a candidate repeats in other words."""
    return [id for id, how in batch.relations.get(candidate.learning.id, {}).items() if how == "repeats"]


def _related(plan: Plan, connection: Connection) -> list[Learning]:
    return queries.related(connection, plan.batch.labels, plan.batch.new, plan.batch.ids)


def _reconciled(plan: Plan, known: Sequence[Learning]) -> Outcome:
    """The outcome of a plan among the known learnings. Its report also has what the plan left out."""
    batch = plan.batch
    outcome = reconcile(batch.labels, batch.candidates, known, batch.relations, plan.revision.standing)
    return replace(outcome, report=replace(outcome.report, left_out=plan.left_out + outcome.report.left_out))


def _keeping(plan: Plan, candidates: Sequence[Candidate], left_out: Sequence[LeftOut]) -> Plan:
    return replace(plan, batch=replace(plan.batch, candidates=tuple(candidates)), left_out=tuple(left_out))


def _without_forgotten(connection: Connection, plan: Plan) -> Plan:
    """Withhold what was forgotten after the thread began, unless a person has said it again since."""
    own = {each.id: keys.fingerprints(each) for each in plan.batch.new}
    wanted = set().union(*own.values(), *map(keys.left_out_fingerprints, plan.left_out))
    if not (forgotten := queries.forgotten_since(connection, plan.task.labels, plan.task.thread_id, wanted)):
        return plan

    def is_forgotten(new: Learning) -> bool:
        return any(
            row["mark"] in own.get(new.id, ())
            and not (new.evidence[0].origin == "said" and new.at > row["at"])
            and not (row["inherited"] and plan.testimony.witnessed(new))
            for row in forgotten
        )

    marks, withheld = {row["mark"] for row in forgotten}, reasons.FORGOTTEN_ENTRY
    kept = [each for each in plan.batch.candidates if not is_forgotten(each.learning)]
    left_out = [withheld if keys.left_out_fingerprints(each) & marks else each for each in plan.left_out]
    return _keeping(plan, kept, left_out + [withheld] * (len(plan.batch.candidates) - len(kept)))
