"""Everything that the other folders do with learnings."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from typing import TYPE_CHECKING

from cuaderno.core.errors import Forbidden, InvalidInput, NotFound
from cuaderno.core.labels import Actor, Labels, from_path, lineage
from cuaderno.core.telemetry import observed
from cuaderno.core.text import checked, storable
from cuaderno.database.derived import Derived, bring_up_to_date
from cuaderno.database.pool import Connection
from cuaderno.language import analyser
from cuaderno.learnings import (
    care,
    forgetting,
    locks,
    recall,
    recall_items,
    reports,
    rows,
    stating,
    tracing,
    verdicts,
)
from cuaderno.learnings.comparing import Comparer
from cuaderno.learnings.consolidating import Consolidator
from cuaderno.learnings.learning import Consolidation, Forgotten, Learning, Task
from cuaderno.learnings.ledger import Ledger
from cuaderno.learnings.settling import Settler
from cuaderno.models.judge import Judge
from cuaderno.notebook.entries import Notebook
from cuaderno.store import writing
from cuaderno.store.index import Index
from cuaderno.threads import rows as threads
from cuaderno.threads.address import checked_name

if TYPE_CHECKING:  # Importing it would be a third of `cuaderno recall`'s time.
    from langchain_core.language_models import BaseChatModel


class Learnings:
    def __init__(self, index: Index, *, judge: "BaseChatModel | None" = None) -> None:
        self._database = index.database
        self._index = index
        self._settler = Settler(index, Comparer(index.embedder, None if judge is None else Judge(judge)))
        self.consolidator = Consolidator(self._settler)
        bring_up_to_date(
            self._database,
            Derived("terms", analyser.VERSION, writing.rebuild_terms),
            Derived("learnings", analyser.VERSION, self._rebuild),
        )

    def _rebuild(self, connection: Connection, after: list[str] | None) -> list[str] | None:
        if not (batch := rows.batch_after(connection, after)):
            return None
        rows.save(connection, batch, {each.id: each for each in batch})
        recall_items.mirror(connection, self._index, batch, {})
        return [str(rows.scope_key(batch[-1].scope)), batch[-1].id]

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
        if candidate.kind == "preference" and actor.role != "person":
            candidate = self._vouched_for(actor, candidate)
        batch = self._settler.prepare(actor.labels, [candidate])
        while True:
            with self._database.transaction("remember") as connection:
                if outcome := self._settler.commit(connection, batch):
                    home = outcome.ledger[outcome.homes[candidate.id]]
                    return rows.by_id(connection, [actor.labels], [home.id])[0] if home.verdict else home
            batch = self._settler.compared(batch)

    def recall(
        self,
        actor: Actor,
        query: str,
        *,
        limit: int = 10,
        kind: str | None = None,
        max_tokens: int | None = None,
        thread: str | None = None,
    ) -> list[Learning]:
        wanted = None if kind is None else stating.checked_kind(kind)
        name = None if thread is None else checked_name(thread)
        with observed("recall"):
            found = recall.recall(
                self._index, actor.labels, query, limit=limit, kind=wanted, max_tokens=max_tokens
            )
        if name and found:
            self.mark_shown(threads.opened(self._database, actor, name), found)
        return found

    def relevant(self, labels: Labels, query: str, *, limit: int) -> list[Learning]:
        """What may enter a prompt unasked, preferences aside. Verdicts for the task's topics come first."""
        # More than the limit, so that a crowd of discarded sources doesn't hide the reliable ones.
        return verdicts.for_task(recall.relevant(self._index, labels, query, limit=3 * limit), query)[:limit]

    def own(self, actor: Actor, kind: str | None = None) -> list[Learning]:
        wanted = None if kind is None else stating.checked_kind(kind)
        return self._database.retrying(lambda connection: rows.live(connection, [actor.labels], wanted))

    def preferences(self, labels: Labels) -> list[Learning]:
        return self._database.retrying(lambda connection: rows.preferences(connection, labels))

    def still_current(self, labels: Labels, ids: Iterable[str]) -> set[str]:
        """Those of `ids` that were neither replaced nor forgotten."""
        wanted = list(ids)
        found = self._database.retrying(lambda connection: rows.by_id(connection, lineage(labels), wanted))
        return {each.id for each in found if each.status != "replaced"}

    def history(self, actor: Actor, id: str) -> list[Learning]:
        """A learning's versions and the sides of its dispute, oldest first."""
        found = self._database.retrying(
            lambda connection: rows.family(connection, _visible(connection, actor, id).scope, id)
        )
        return sorted(found, key=lambda each: (each.at, each.status == "current"))

    def review(self, actor: Actor, days: float) -> list[Learning]:
        if isinstance(days, bool) or not isinstance(days, int | float) or not 0 <= days <= 36_500:
            raise InvalidInput(f"days is a number from 0 to 36,500, not {days!r:.40}.")
        now = datetime.now(UTC)
        found = self._database.retrying(lambda c: rows.doubtful(c, actor.labels, now - timedelta(days=days)))
        return [
            replace(each, reason=each.reason or f"unconfirmed for {(now - each.at).days:,} days")
            for each in sorted(found, key=lambda each: (each.status != "disputed", each.at))
        ]

    def correct(self, actor: Actor, id: str, text: str) -> Learning:
        def correct(ledger: Ledger) -> Learning:
            return care.correct(ledger, id, correction)

        actor.require_person("correct a learning")
        correction = stating.correction(self._database.retrying(lambda c: _own(c, actor, id)), text)
        return self._change(actor, id, correct, [correction])

    def confirm(self, actor: Actor, id: str, *, alone: bool) -> Learning:
        actor.require_person("confirm a learning")
        return self._change(
            actor, id, lambda ledger: care.confirm(ledger, id, datetime.now(UTC), alone=alone)
        )

    def restore(self, actor: Actor, id: str) -> Learning:
        actor.require_person("restore a learning")
        return self._change(actor, id, lambda ledger: care.restore(ledger, id, datetime.now(UTC)))

    def forget(self, actor: Actor, id: str) -> Forgotten:
        actor.require_person("forget a learning")
        with self._database.transaction("forget") as connection:
            locks.tree(connection, actor.labels)
            return forgetting.forget(connection, self._index, _own(connection, actor, id))

    def erase(self, labels: Labels) -> None:
        """The learnings and the Store's items of a scope and of all under it."""
        self._database.retrying(lambda connection: forgetting.erase(connection, labels), "erase")

    def mark_shown(self, thread_id: str, learnings: Sequence[Learning]) -> None:
        if learnings:
            self._database.retrying(lambda connection: reports.mark_shown(connection, thread_id, learnings))

    def report(self, thread_id: str) -> Consolidation | None:
        return self._database.retrying(lambda connection: reports.load(connection, thread_id))

    def drop_thread(self, connection: Connection, thread_id: str) -> None:
        """Before a thread is deleted. Its learnings stay, and their evidence keeps the thread's name."""
        if (row := threads.read(connection, thread_id)) and row.scope:
            locks.scope(connection, from_path(row.scope))
            rows.unlink_thread(connection, thread_id)

    def _vouched_for(self, actor: Actor, preference: Learning) -> Learning:
        [evidence] = preference.evidence
        words = self._database.retrying(
            lambda c: reports.said(c, threads.find(c, actor, evidence.thread or "") or "")
        )
        task = Task(actor.labels, "", "", Notebook(), person_words=words)
        # The thread's tool results aren't read here, so the stricter standard applies.
        backing = replace(tracing.backing(preference.text, preference.subject, task), in_tool_result=True)
        said = backing.stated or self._settler.comparer.vouch(preference.text, backing)
        if said is None:
            raise Forbidden(
                "Only a person can state a preference; this scope acts as an agent. "
                "Give the thread in which a person stated it."
            )
        return replace(preference, at=said.at, evidence=(replace(evidence, at=said.at, origin="said"),))

    def _change(
        self, actor: Actor, id: str, move: Callable[[Ledger], Learning], new: Sequence[Learning] = ()
    ) -> Learning:
        """Make a move on a copy to learn what to embed, and save that copy if nothing changed meanwhile."""

        def read(connection: Connection) -> dict[str, Learning]:
            found = rows.family(connection, actor.labels, _own(connection, actor, id).id)
            alike = [*new, *(each for each in found if each.id == id)]
            return {each.id: each for each in (*found, *rows.related(connection, actor.labels, alike))}

        while True:
            ledger = Ledger(self._database.retrying(read).values())
            result = move(ledger)
            vectors = recall_items.embed(self._index, _to_embed(result, ledger))
            with self._database.transaction("care") as connection:
                locks.scope(connection, actor.labels)
                if read(connection) == ledger.before:
                    self._settler.save(connection, ledger, vectors)
                    return rows.by_id(connection, [actor.labels], [result.id])[0]


def _to_embed(result: Learning, ledger: Ledger) -> list[Learning]:
    """None if its item is there with the same texts, so that confirming loads no model."""
    stored = ledger.before.get(result.id)
    is_indexed = stored and stored.status != "replaced" and set(stored.topics) >= set(result.topics)
    return [] if stored and is_indexed and set(stored.texts) >= set(result.texts) else [result]


def _visible(connection: Connection, actor: Actor, id: str) -> Learning:
    found = rows.by_id(connection, lineage(actor.labels), [storable(checked(id, "A learning's id", 100))])
    if not found:
        raise NotFound(f"This scope has no learning {id!r}.")
    return found[0]


def _own(connection: Connection, actor: Actor, id: str) -> Learning:
    learning = _visible(connection, actor, id)
    if learning.scope != actor.labels:
        raise Forbidden(f"The learning {id} belongs to the scope {learning.scope!r}; change it from there.")
    return learning
