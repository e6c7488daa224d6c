"""Forget one learning with its earlier versions, or erase all of a scope's."""

from collections.abc import Collection
from dataclasses import replace

from cuaderno.core.labels import Labels, lineage
from cuaderno.database.pool import Connection
from cuaderno.language import forms
from cuaderno.learnings import bookmarks, briefings, items, keys, queries
from cuaderno.learnings.history import Ledger
from cuaderno.store.index import Index
from cuaderno.types import Erased, Forgotten, Learning


def versions_of(connection: Connection, learning: Learning) -> list[Learning]:
    """The versions of a learning that `forget` would remove."""
    known, gone, inherited = _forgetting(connection, learning)
    return [known[id] for id in gone - inherited]


def forget(connection: Connection, index: Index, learning: Learning) -> Forgotten:
    """Remove a learning's versions wherever they are stored, and keep only their fingerprints.

    Those keep old threads and files from bringing the text back. The caller holds `queries.lock_tree`.
    """
    labels, (known, gone, inherited) = learning.scope, _forgetting(connection, learning)
    versions = [known[id] for id in gone - inherited]

    for scope in (labels, *queries.scopes_naming(connection, labels, gone - inherited)):
        ids = gone if scope == labels else gone - inherited
        ledger = Ledger(scope, queries.related(connection, scope, [], ids))
        for id in ids:
            ledger.release(id)
        changed = [each for each in ledger.changed() if each.id not in ids]
        queries.delete(connection, scope, ids)
        queries.save(connection, changed, ledger.before)
        items.mirror(connection, index, changed, {})
        items.remove(connection, index, scope, ids)

    short_ids = {keys.fingerprint(each.id[: keys.SHORT_ID]) for each in versions}
    queries.note_forgotten(
        connection, labels, bookmarks.scrub_reports(connection, labels, versions) | short_ids
    )
    threads = briefings.unmark_shown(connection, labels, gone - inherited)
    threads |= {
        piece.thread for each in versions for piece in each.evidence if piece.thread and piece.thread_id
    }
    standing = [
        each for each in queries.by_id(connection, lineage(labels), known, queries.LATEST) if each.live
    ]
    done = Forgotten(len(versions), tuple(sorted(threads)), standing=tuple(standing))
    if files := sorted({piece.file for each in versions for piece in each.evidence if piece.file}):
        advice = f"Remove it from {', '.join(files[:5])} too: if it is edited there, it is learned anew."
        done = replace(done, note=f"{advice} {done.note}")
    if not standing:
        return done
    ids_left = ", ".join(each.id for each in standing[:5])
    return replace(
        done, note=f"Another version still stands, until it is forgotten too: {ids_left}. {done.note}"
    )


def erase(connection: Connection, labels: Labels) -> Erased:
    """Delete the learnings and the Store's items of a scope and of every scope under it."""
    queries.lock_tree(connection, labels)
    return Erased(learnings=queries.erase(connection, labels), items=items.erase(connection, labels))


def _forgetting(connection: Connection, learning: Learning) -> tuple[dict[str, Learning], set[str], set[str]]:
    """By id, all that is linked to a learning; the ids of the rows that go; and those that only hide."""
    labels = learning.scope
    twins = [each for each in queries.related(connection, labels, [learning]) if _is_twin(each, learning)]
    known: dict[str, Learning] = {}
    for each in (learning, *twins):
        if each.id not in known:
            known |= {relative.id: relative for relative in queries.family(connection, labels, each.id)}
    own = [each for each in known.values() if each.scope == labels]
    gone = _with_versions({learning.id, *(each.id for each in twins)}, own)
    # A row that hides an ancestor's learning holds no text of this scope's. That learning shows again.
    inherited = {each.id for each in queries.by_id(connection, lineage(labels)[1:], gone, queries.LATEST)}
    return known, gone, inherited


def _is_twin(other: Learning, learning: Learning) -> bool:
    """Whether another learning is the same statement, from another stretch of its history."""
    if other.scope != learning.scope or keys.wording(other) != keys.wording(learning):
        return False
    return not other.live or forms.exact(other.text) == forms.exact(learning.text)


def _with_versions(ids: set[str], known: Collection[Learning]) -> set[str]:
    """The ids, and those of whatever they replaced, however long ago."""
    while earlier := {each.id for each in known if each.status == "replaced" and each.successor in ids} - ids:
        ids = ids | earlier
    return ids
