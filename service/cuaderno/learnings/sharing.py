"""_Move a learning up to an ancestor scope.

The ancestor takes it as a person's statement, with its evidence, but without what names or quotes a thread.
The scope that had it keeps those, in a version that the ancestor's replaces.
"""

from dataclasses import replace
from datetime import UTC, datetime

from cuaderno.core.errors import Conflict, InvalidInput
from cuaderno.core.labels import Labels, lineage
from cuaderno.database.pool import Connection
from cuaderno.learnings import history, items, keys, queries, reasons
from cuaderno.learnings.consolidation import Consolidator, Plan
from cuaderno.learnings.history import Ledger
from cuaderno.learnings.records import Candidate, Task
from cuaderno.notebook.entries import Marks
from cuaderno.store.index import Index
from cuaderno.types import Learning


def checked_target(own: Labels, target: Labels) -> Labels:
    """The scope to share with, which must be an ancestor of the scope's `own` labels."""
    if target not in lineage(own)[1:]:
        above = " or ".join(map(repr, lineage(own)[1:]))
        choice = f"one above this scope: {above}" if above else "one above this scope, which has none"
        raise InvalidInput(f"A learning is shared with {choice}. Not with {target!r:.200}.")
    return target


def share(index: Index, consolidator: Consolidator, own: Learning, target: Labels) -> Learning | None:
    """The learning that `own` becomes in the `target` scope. None if others wrote first: try again."""
    if not own.live and own.reason == reasons.SHARED:  # It may have been shared there already.
        heir = [own.successor or ""]
        if found := index.database.directly(lambda c: queries.by_id(c, [target], heir, queries.LATEST)):
            return found[0]
    if history.checked_live(own, "share").status == "disputed":
        raise Conflict(
            f"The learning {own.id} is disputed by {own.successor}. Confirm it before you share it."
        )
    plan = _planned(index, consolidator, own, target)
    return index.database.once(
        lambda connection: _commit(connection, index, consolidator, own, plan), "share"
    )


def _planned(index: Index, consolidator: Consolidator, own: Learning, target: Labels) -> Plan:
    """The plan by which the target takes the learning as a person's statement. Models run here."""
    now = datetime.now(UTC)
    words = history.word_of_a_person(own, now, "share")
    at = own.at if own.kind == "episode" else now
    draft = Learning("", own.kind, own.text, at, target, own.subject, own.topic, own.verdict)
    outdated = index.database.retrying(lambda connection: _outdated(connection, own, target))
    candidates = [
        Candidate(replace(draft, id=keys.new_id(), topic=word.topic, evidence=(word,)), replaces=outdated)
        for word in words
    ]
    plan = consolidator.prepare_call(Task(target), candidates[0].learning, Marks())
    vectors = dict(plan.batch.vectors)
    if own.kind == "source":  # Each of its verdicts has a vector.
        vectors |= items.embed(index, [replace(draft, evidence=(*own.evidence, *words))])
    if outdated or len(candidates) > 1:
        plan = consolidator.refreshed(replace(plan, batch=replace(plan.batch, candidates=tuple(candidates))))
    return replace(plan, batch=replace(plan.batch, vectors=vectors))


def _commit(
    connection: Connection, index: Index, consolidator: Consolidator, own: Learning, plan: Plan
) -> Learning | None:
    """Save the move in both scopes. None, with nothing changed, if it must be planned again."""
    batch = plan.batch
    queries.lock_scope(connection, batch.labels)
    queries.lock_scope(connection, own.scope)
    if queries.by_id(connection, [own.scope], [own.id]) != [own]:
        return None
    if not (outcome := consolidator.commit(connection, plan)):
        return None
    [home] = queries.by_id(connection, [batch.labels], [outcome.homes[batch.new[0].id]])
    if not home.live:
        raise Conflict(f"The scope {batch.labels!r} has a later word on this. Nothing was shared.")
    above = Ledger(batch.labels, [home])
    public = (replace(e, thread=None, thread_id=None, said=None, also=(), file=None) for e in own.evidence)
    pieces = (*home.evidence, *(each for each in public if each not in home.evidence))
    above.put(replace(home, evidence=tuple(sorted(pieces, key=lambda each: each.at))))
    consolidator.save(connection, above, batch.vectors)

    # The scope may have hidden the very learning that it now agrees with.
    queries.delete(connection, own.scope, [home.id])
    items.remove(connection, index, own.scope, [home.id])
    below = Ledger(own.scope, queries.related(connection, own.scope, [], [own.id, home.id]))
    if (between := below[home.id].scope) != batch.labels:
        raise Conflict(f"The scope {between!r} hides that statement, as {home.id}. Restore it there first.")
    below.retire(own.id, home.id, reasons.SHARED, plan.batch.candidates[0].evidence.at, "person")
    consolidator.save(connection, below, {})
    return queries.by_id(connection, [batch.labels], [home.id], queries.LATEST)[0]


def _outdated(connection: Connection, own: Learning, target: Labels) -> tuple[str, ...]:
    """The target's learnings in whose place the scope has put this one."""
    family = Ledger(own.scope, queries.family(connection, own.scope, own.id))
    ended = [e.id for e in family.own() if not e.live and (heir := family.heir(e.id)) and heir.id == own.id]
    theirs = queries.by_id(connection, lineage(target), ended)
    return tuple(each.id for each in theirs if each.live and not keys.is_repeat(own, each))
