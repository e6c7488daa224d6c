"""The calls on learnings that `Scope` and `Thread` make, with their transactions and checks of role."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from cuaderno.core.errors import Forbidden, InvalidInput, NotFound
from cuaderno.core.labels import Actor, Labels, Role, from_path, lineage
from cuaderno.core.telemetry import observed
from cuaderno.core.text import checked, storable
from cuaderno.database.migrations import Derived, bring_up_to_date
from cuaderno.database.pool import Connection
from cuaderno.language import analyser, forms
from cuaderno.learnings import (
    arguments,
    bookmarks,
    briefings,
    episodes,
    erasure,
    history,
    items,
    keys,
    queries,
    reasons,
    recall,
    sharing,
)
from cuaderno.learnings.consolidation import Consolidator
from cuaderno.learnings.history import Ledger
from cuaderno.learnings.recall import Reach, Wanted
from cuaderno.learnings.records import RememberCall, Task
from cuaderno.notebook.entries import Marks
from cuaderno.store import queries as store_queries
from cuaderno.store.index import Index
from cuaderno.store.search import EmbeddedQuery
from cuaderno.threads import rows as threads
from cuaderno.threads.address import checked_name
from cuaderno.types import Consolidation, Count, Dispute, Erased, Forgotten, Learning, LeftOut


class Learnings:
    """One process's way to the learnings of every scope. Opening it rebuilds outdated keys and items."""

    def __init__(self, index: Index) -> None:
        self._database = index.database
        self._index = index
        self.consolidator = Consolidator(index)
        # A learning's item has terms beyond its text's, so new terms call for both.
        bring_up_to_date(
            self._database,
            Derived("terms", analyser.VERSION, store_queries.rebuild_terms),
            Derived("learnings", analyser.VERSION + forms.VERSION + episodes.VERSION, self._rebuild),
        )

    def remember(
        self, task: Task, new: Learning, marks: Marks, request: RememberCall | None = None
    ) -> tuple[Learning, Consolidation]:
        """Store a statement. Returns the learning that it became, repeats or withdraws, and the report.

        `task` is the thread that the call was made in, whose person's words may back it.
        """
        if request and (before := self._database.directly(lambda c: _answered(c, task.labels, request))):
            return before, Consolidation()
        plan = self.consolidator.prepare_call(task, new, marks)
        for each in plan.left_out:
            if each.reason.startswith((reasons.UNKNOWN_ID, reasons.AMBIGUOUS_ID)):
                raise InvalidInput(f"{each.text}: {each.reason}. Nothing was stored.")
        if not plan.batch.candidates:
            raise _refusal(plan.left_out)

        def commit(connection: Connection) -> tuple[Learning, Consolidation] | None:
            if request:
                queries.lock_scope(connection, task.labels)
                if before := _answered(connection, task.labels, request):
                    return before, Consolidation()
            if not (outcome := self.consolidator.commit(connection, plan)):
                return None
            if any(each.reason == reasons.OUTRANKED for each in outcome.report.left_out):
                raise _refusal(outcome.report.left_out)
            home = _visible(connection, task.labels, outcome.homes.get(new.id, new.id), queries.LATEST)
            if request:
                queries.note_remembered(connection, task.labels, request, home.id)
            return home, outcome.report

        while not (done := self._database.once(commit, "remember")):
            plan = self.consolidator.refreshed(plan)
        return done

    def learn(
        self,
        actor: Actor,
        content: str,
        name: str,
        *,
        by: Role | None,
        topic: str | None,
        at: datetime,
        dry_run: bool,
    ) -> Consolidation:
        from cuaderno.learnings import files  # No other call needs a Markdown parser.

        return files.learn(self._index, actor, content, name, by=by, topic=topic, at=at, dry_run=dry_run)

    def recall(
        self,
        actor: Actor,
        query: str,
        *,
        limit: int = 10,
        max_tokens: int | None = None,
        thread: str | None = None,
        wanted: Wanted | None = None,
    ) -> list[Learning]:
        name = None if thread is None else checked_name(thread)
        with observed("recall"):
            found = recall.recall(self._index, actor.labels, query, limit, max_tokens, wanted or Wanted())
        if name and found:
            self.mark_shown(threads.opened(self._database, actor, name), [each.id for each in found])
        return found

    def ask(self, query: str) -> EmbeddedQuery:
        """Embed a turn's input for `bearing_on`, in one call of the embedder."""
        return recall.ask(self._index, query)

    def bearing_on(
        self, labels: Labels, question: EmbeddedQuery, reach: Reach, preferences: Sequence[Learning]
    ) -> list[Learning]:
        """What may enter a prompt unasked, best first, from one search. `preferences` are all in force."""
        return recall.bearing_on(self._index, labels, question, reach, preferences)

    def listed(self, actor: Actor, wanted: queries.Filter, page: slice, newest_first: bool) -> list[Learning]:
        return self._database.retrying(
            lambda c: queries.listed(c, actor.labels, wanted, page, newest_first=newest_first)
        )

    def counts(self, actor: Actor, wanted: queries.Filter) -> list[Count]:
        return self._database.directly(lambda connection: queries.counts(connection, actor.labels, wanted))

    def disputes(self, actor: Actor, page: slice, *, descendants: bool) -> list[Dispute]:
        return self._database.retrying(
            lambda connection: queries.disputes(connection, actor.labels, page, descendants=descendants)
        )

    def one(self, actor: Actor, id: str) -> Learning:
        """The learning that a scope sees by this id, or by a start of it."""
        return self._database.directly(lambda connection: _visible(connection, actor.labels, id))

    def preferences(self, labels: Labels) -> list[Learning]:
        """The preferences in force: the nearer scope's and the newer first, with pairs side by side."""
        return recall.side_by_side(self._database.directly(lambda c: queries.preferences(c, labels)))

    def history(self, actor: Actor, id: str, page: slice) -> list[Learning]:
        """A learning's versions and the sides of its dispute, oldest first."""
        return self._database.retrying(
            lambda c: queries.history(c, actor.labels, _visible(c, actor.labels, id, queries.LATEST).id, page)
        )

    def review(self, actor: Actor, days: float, page: slice) -> list[Learning]:
        return self._database.retrying(lambda c: queries.to_review(c, actor.labels, days, page))

    def correct(self, actor: Actor, id: str, text: str, verdict: str | None) -> Learning:
        old = self._own(actor, id, "correct")
        new = arguments.correction(old, text, verdict)
        return self._change(old, lambda ledger: history.correct(ledger, old.id, new), [new])

    def confirm(self, actor: Actor, id: str, *, alone: bool) -> Learning:
        def confirm(ledger: Ledger) -> Learning:
            closeness = {each.id: each.near.get(old.id) or old.near.get(each.id, 0) for each in ledger.live()}
            paired = [id for id, n in closeness.items() if n >= queries.LIKELY_PAIR]
            return history.confirm(ledger, old.id, datetime.now(UTC), alone=alone, paired=paired)

        old = self._own(actor, id, "confirm")
        return self._change(old, confirm)

    def restore(self, actor: Actor, id: str) -> Learning:
        def unhide(connection: Connection) -> Learning | None:
            is_hidden = queries.by_id(connection, lineage(actor.labels)[1:], [old.id], queries.LATEST)
            return self._unhide(connection, old) if is_hidden else None

        old = self._own(actor, id, "restore")
        return self._database.once(unhide, "care") or self._change(
            old, lambda ledger: history.restore(ledger, old.id, datetime.now(UTC))
        )

    def share(self, actor: Actor, id: str, target: Labels) -> Learning:
        while True:
            if shared := sharing.share(self._index, self.consolidator, self._own(actor, id, "share"), target):
                return shared

    def shared_as(self, labels: Labels, learnings: Sequence[Learning]) -> list[tuple[Labels, str]]:
        """Where those of the learnings that were shared came from: each scope, and the id there."""
        ids = [each.id for each in learnings if any(piece.origin == "share" for piece in each.evidence)]
        return self._database.directly(lambda c: queries.shared_as(c, labels, ids)) if ids else []

    def to_forget(self, actor: Actor, id: str) -> list[Learning]:
        """The versions that `forget` would remove."""
        old = self._own(actor, id, "forget")
        return self._database.retrying(lambda connection: erasure.versions_of(connection, old))

    def forget(self, actor: Actor, id: str) -> Forgotten:
        def forget(connection: Connection) -> Forgotten:
            queries.lock_tree(connection, actor.labels)
            return erasure.forget(connection, self._index, _visible(connection, actor.labels, old.id))

        old = self._own(actor, id, "forget")
        return self._database.once(forget, "forget")

    def erase(self, labels: Labels) -> Erased:
        """Delete the learnings and the Store's items of a scope and of all under it."""
        return self._database.retrying(lambda connection: erasure.erase(connection, labels), "erase")

    def mark_shown(self, thread_id: str, ids: Sequence[str]) -> None:
        if ids:
            self._database.directly(lambda connection: briefings.mark_shown(connection, thread_id, ids))

    def shown(self, thread_id: str) -> frozenset[str]:
        return self._database.directly(lambda connection: briefings.shown(connection, thread_id))

    def report(self, thread_id: str) -> Consolidation | None:
        """The report of a thread's latest consolidation."""
        return self._database.directly(lambda connection: bookmarks.load_report(connection, thread_id))

    def drop_thread(self, connection: Connection, thread_id: str) -> None:
        """Unlink a thread that is about to be deleted. Its learnings stay, and keep the thread's name."""
        if (row := threads.read(connection, thread_id)) and row.scope:
            queries.lock_scope(connection, from_path(row.scope))
            queries.unlink_thread(connection, thread_id)

    def _own(self, actor: Actor, id: str, verb: str) -> Learning:
        """The learning that a person is about to `verb`, which must be the scope's own."""
        actor.require_person(f"{verb} a learning")
        learning = self.one(actor, id)
        if learning.scope != actor.labels:
            raise Forbidden(
                f"The learning {id} belongs to the scope {learning.scope!r}; change it from there."
            )
        return learning

    def _change(
        self, old: Learning, move: Callable[[Ledger], Learning], new: Sequence[Learning] = ()
    ) -> Learning:
        """Make a person's `move` in a ledger, embed what it needs, and save it unless others wrote first."""

        def read(connection: Connection) -> dict[str, Learning]:
            found = queries.family(
                connection, old.scope, _visible(connection, old.scope, old.id, queries.LATEST).id
            )
            found += queries.related(connection, old.scope, [*new, old], old.near)
            return {each.id: each for each in found}

        def save(connection: Connection) -> Learning | None:
            queries.lock_scope(connection, old.scope)
            if read(connection) != ledger.before:
                return None
            self.consolidator.save(connection, ledger, vectors)
            return _visible(connection, old.scope, result.id, queries.LATEST)

        while True:
            ledger = Ledger(old.scope, self._database.retrying(read).values())
            result = move(ledger)
            vectors = items.embed(self._index, _to_embed(result, ledger))
            if saved := self._database.once(save, "care"):
                return saved

    def _unhide(self, connection: Connection, hidden: Learning) -> Learning:
        """Delete the row that hides an ancestor's learning, and replace what this scope had put there."""
        labels = hidden.scope
        queries.lock_scope(connection, labels)
        ledger = Ledger(labels, queries.related(connection, labels, [], [hidden.id]))
        if (heir := ledger.heir(hidden.id)) and heir.scope == labels:
            ledger.retire(
                heir.id, hidden.id, "a person restored an earlier version", datetime.now(UTC), "person"
            )
        self.consolidator.save(connection, ledger, {})
        queries.delete(connection, labels, [hidden.id])
        items.remove(connection, self._index, labels, [hidden.id])
        return _visible(connection, labels, hidden.id, queries.LATEST)

    def _rebuild(self, connection: Connection, after: list[str] | None) -> list[str] | None:
        """Rebuild the keys and items of the next learnings, which keep their vectors. Returns how far."""
        if not (batch := queries.batch_after(connection, after)):
            return None
        queries.save(connection, batch, {each.id: each for each in batch})
        items.mirror(connection, self._index, batch, {})
        return [str(queries.scope_key(batch[-1].scope)), batch[-1].id]


def _refusal(left_out: Sequence[LeftOut]) -> Exception:
    if not left_out:
        return InvalidInput("The text is empty.")
    return Forbidden(
        "Only a person can state a preference or take back what a person stated, and this scope acts as "
        f"an agent: {left_out[-1].reason}. Give the thread in which they said it, and end the text with "
        '(said: "their words").'
    )


def _answered(connection: Connection, labels: Labels, request: RememberCall) -> Learning | None:
    """The learning that an earlier call with this request id returned, if there was one."""
    if not (row := queries.remembered(connection, labels, request)):
        return None
    if not row["same"]:
        raise InvalidInput(
            f"The request_id {request.id!r} was used to remember something else in this scope."
        )
    if not (found := queries.by_id(connection, lineage(labels), [row["learning"]], queries.LATEST)):
        raise NotFound(f"What the request {request.id!r} remembered has been forgotten since.")
    return found[0]


def _to_embed(result: Learning, ledger: Ledger) -> list[Learning]:
    """The result of a move, unless its item has all its texts already. Confirming then loads no model."""
    stored = ledger.before.get(result.id)
    is_indexed = stored and stored.live and set(stored.topics) >= set(result.topics)
    return [] if stored and is_indexed and set(stored.texts) >= set(result.texts) else [result]


def _visible(
    connection: Connection, labels: Labels, id: str, detail: queries.Detail = queries.WHOLE
) -> Learning:
    """The learning that a scope sees by this id, or by a start of it such as a model is shown."""
    start = storable(checked(id, "A learning's id", 101)).removeprefix("#")
    found = queries.by_id(connection, lineage(labels), [start], detail)
    if not found and len(start) >= keys.SHORT_ID:
        ids = queries.starting_with(connection, labels, [start])[start]
        if len(ids) > 1:
            raise InvalidInput(f"Several learnings start with {start}: {', '.join(ids)}.")
        found = queries.by_id(connection, lineage(labels), ids, detail)
    if not found:
        raise NotFound(f"This scope has no learning {id!r}.")
    return found[0]
