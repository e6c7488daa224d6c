"""Everything that the other folders do with learnings."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime

from langchain_core.language_models import BaseChatModel

from cuaderno.core.errors import NotFound
from cuaderno.core.labels import Actor, Labels, lineage
from cuaderno.core.text import checked, storable
from cuaderno.database.pool import Connection, Database
from cuaderno.learnings import promotion, recall, recall_items, reconciling, reports, rows, stating
from cuaderno.learnings.learning import Consolidation, Learning, LeftOut, Task
from cuaderno.models.embedder import Embedder, Vectors
from cuaderno.store.store import Store


@dataclass(frozen=True)
class Plan:
    """A consolidation whose model work is done."""

    labels: Labels
    thread_id: str
    candidates: tuple[Learning, ...]
    left_out: tuple[LeftOut, ...]
    vectors: Mapping[str, Vectors]


class Learnings:
    def __init__(
        self, database: Database, store: Store, embedder: Embedder, *, judge: BaseChatModel | None = None
    ) -> None:
        self._database = database
        self._index = store.index
        self._embedder = embedder
        self._judge = judge

    def remember(
        self,
        actor: Actor,
        text: str,
        *,
        kind: str = "fact",
        subject: str | None = None,
        topic: str | None = None,
        verdict: str | None = None,
        thread: str | None = None,
        at: datetime | date | str | None = None,
    ) -> Learning:
        candidate = stating.candidate(actor, text, kind, subject, topic, verdict, thread, at)
        vectors = recall_items.embed(self._index, [candidate])
        with self._database.transaction("remember") as connection:
            outcome = self._settle(connection, actor.labels, [candidate], vectors)
        return (*outcome.promoted, *outcome.merged, *outcome.replaced)[0]

    def recall(
        self,
        actor: Actor,
        query: str,
        *,
        limit: int = 10,
        kind: str | None = None,
        max_tokens: int | None = None,
    ) -> list[Learning]:
        wanted = None if kind is None else stating.checked_kind(kind)
        return recall.recall(
            self._index, actor.labels, query, limit=limit, kind=wanted, max_tokens=max_tokens
        )

    def relevant(self, labels: Labels, query: str, *, limit: int) -> list[Learning]:
        """What may enter a prompt unasked, preferences aside."""
        return recall.relevant(self._index, labels, query, limit=limit)

    def own(self, actor: Actor, kind: str | None = None) -> list[Learning]:
        wanted = None if kind is None else stating.checked_kind(kind)
        return self._database.retrying(lambda connection: rows.live(connection, [actor.labels], wanted))

    def history(self, actor: Actor, id: str) -> list[Learning]:
        """A learning's versions, oldest first."""
        id = storable(checked(id, "A learning's id", 100))
        with self._database.transaction() as connection:
            found = rows.by_id(connection, lineage(actor.labels), [id])
            if not found:
                raise NotFound(f"This scope has no learning {id!r}.")
            related = rows.related(connection, found[0].scope, found)
        versions, links = {id: found[0]}, {id, found[0].successor} - {None}
        while more := [
            each for each in related if each.id not in versions and {each.id, each.successor} & links
        ]:
            versions |= {each.id: each for each in more}
            links |= {link for each in more for link in (each.id, each.successor) if link}
        return sorted(versions.values(), key=lambda each: each.at)

    def preferences(self, labels: Labels) -> list[Learning]:
        """The current ones, with the ancestors' unless a nearer scope has one on the same subject."""
        found = self._database.retrying(
            lambda connection: rows.live(connection, lineage(labels), "preference")
        )
        current = sorted(
            (each for each in found if each.status == "current"), key=lambda each: -len(each.scope)
        )
        nearest: dict[object, int] = {}
        return [
            each
            for each in current
            if nearest.setdefault(reconciling.about(each) or reconciling.wording(each), len(each.scope))
            == len(each.scope)
        ]

    def still_current(self, labels: Labels, ids: Iterable[str]) -> set[str]:
        """Those of `ids` that were neither replaced nor forgotten."""
        wanted = list(ids)
        found = self._database.retrying(lambda connection: rows.by_id(connection, lineage(labels), wanted))
        return {each.id for each in found if each.status != "replaced"}

    def mark_shown(self, thread_id: str, learnings: Sequence[Learning]) -> None:
        if learnings:
            self._database.retrying(lambda connection: reports.mark_shown(connection, thread_id, learnings))

    def prepare(self, task: Task) -> Plan:
        """All of a consolidation's model work. Changes no learning."""
        shown = self._database.retrying(lambda connection: reports.shown(connection, task.thread_id))
        candidates, left_out = promotion.select(task, shown, datetime.now(UTC))
        vectors = recall_items.embed(self._index, candidates)
        return Plan(task.labels, task.thread_id, tuple(candidates), tuple(left_out), vectors)

    def commit(self, connection: Connection, plan: Plan) -> Consolidation:
        """Carry out a plan in the caller's transaction, and store the report."""
        outcome = self._settle(connection, plan.labels, plan.candidates, plan.vectors)
        report = Consolidation(outcome.promoted, outcome.merged, outcome.replaced, plan.left_out)
        reports.save(connection, plan.thread_id, report)
        return report

    def report(self, thread_id: str) -> Consolidation | None:
        return self._database.retrying(lambda connection: reports.load(connection, thread_id))

    def drop_thread(self, connection: Connection, thread_id: str) -> None:
        """Remove what is kept for a deleted thread. Its learnings stay."""
        reports.drop(connection, thread_id)

    def _settle(
        self,
        connection: Connection,
        labels: Labels,
        candidates: Sequence[Learning],
        vectors: Mapping[str, Vectors],
    ) -> reconciling.Outcome:
        rows.lock(connection, labels)
        outcome = reconciling.reconcile(candidates, rows.related(connection, labels, candidates))
        rows.save(connection, outcome.changed)
        recall_items.mirror(connection, self._index, outcome.changed, vectors)
        return outcome
