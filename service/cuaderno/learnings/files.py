"""Learn from a file of notes. The models run first, and one transaction then saves all of it or none."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial

from cuaderno.core import faults
from cuaderno.core.errors import Forbidden
from cuaderno.core.labels import Actor, Labels, Role
from cuaderno.database.pool import Connection
from cuaderno.language import forms
from cuaderno.learnings import comparison, items, keys, queries, reasons
from cuaderno.learnings.consolidation import Consolidator
from cuaderno.learnings.file_changes import Changes, Compared, Draft, File, Stored
from cuaderno.learnings.promotion import real_subject
from cuaderno.models.embedder import Vectors
from cuaderno.notefiles import reading
from cuaderno.notefiles.reading import Noted, Omitted
from cuaderno.store.index import Index
from cuaderno.types import Consolidation, Evidence, Learning, LeftOut


def learn(
    index: Index,
    actor: Actor,
    content: str,
    name: str,
    *,
    by: Role | None,
    topic: str | None,
    at: datetime,
    dry_run: bool,
) -> Consolidation:
    read, database = reading.read(content, name, topic), index.database
    vectors: dict[str, Vectors] = {}
    ids: set[str] = set()  # The neighbours that the models have found.

    def save(
        connection: Connection, file: File, ids: Collection[str], stored: Stored, changes: Changes
    ) -> bool:
        queries.lock_scope(connection, actor.labels)
        if _stored(connection, file, ids) != stored:
            return False
        Consolidator(index).save(connection, changes.ledger, vectors)
        return True

    while True:
        file, left_out = database.retrying(partial(_file, actor, name, read, by, at))
        changes = Changes(file, database.retrying(partial(_stored, file=file, ids=ids)))
        new = [each.learning for each in changes.new]
        vectors |= items.embed(index, new, to_save=not dry_run)
        compared = Compared(*comparison.with_others(index, new, vectors, changes.taught))
        ids |= {id for found in (*compared.relations.values(), *compared.near.values()) for id in found}
        stored = database.retrying(partial(_stored, file=file, ids=ids))
        changes = Changes(file, stored)
        if [each.learning for each in changes.new] != new:
            continue
        report = changes.settle(compared)
        changed = changes.ledger.changed()
        if changed and not dry_run:
            # A source's verdict is embedded with its topic.
            vectors |= items.embed(index, [each for each in changed if each.kind == "source"])
            faults.point("learn.planned")
            if not database.once(partial(save, file=file, ids=ids, stored=stored, changes=changes), "learn"):
                continue
        return replace(report, left_out=(*map(_left_out, read.omitted), *left_out, *report.left_out))


def _file(
    actor: Actor, name: str, read: reading.Reading, by: Role | None, at: datetime, connection: Connection
) -> tuple[File, list[LeftOut]]:
    """A file stays the same writer's word, and is never dated before its last version."""
    roles, latest = queries.file_so_far(connection, actor.labels, name)
    if actor.role == "agent" and "person" in roles:
        raise Forbidden(f"{name} was learned as a person's word, and this scope acts as an agent.")
    is_stamped = any(each.stamp for each in read.entries)
    earlier: Role | None = "person" if "person" in roles else "agent" if roles and not is_stamped else None
    role = "agent" if actor.role == "agent" else by or earlier or read.author
    file = File(actor.labels, name, role, max(at, latest or at), ())
    starts = {start for each in read.entries for start in _named(each)}
    found = queries.starting_with(connection, actor.labels, starts)
    ids = {start: some[0] for start, some in found.items() if len(some) == 1 and len(start) >= keys.SHORT_ID}
    unknown = [start for each in read.entries for start in each.replaces if start not in ids]
    left_out = [LeftOut(f"(replaces #{start})", reasons.UNKNOWN_ID) for start in unknown]
    return replace(file, drafts=_drafts(file, read.entries, ids)), left_out


def _named(entry: Noted) -> tuple[str, ...]:
    return (entry.stamp.id,) if entry.stamp else entry.replaces


def _drafts(file: File, entries: Sequence[Noted], ids: Mapping[str, str]) -> list[Draft]:
    """A label that siblings share, such as "Tip", is no subject, or a later tip would replace them all."""
    subjects = Counter((each.topic, forms.subject(each.subject or "")) for each in entries)
    # What a file says twice is one learning, of the stronger kind.
    strongest = {forms.exact(e.text): e for e in sorted(entries, key=lambda e: (e.wish, e.kind != "fact"))}
    drafts = []
    for each in entries:
        if not each.stamp and not each.verdict:
            twin = strongest[forms.exact(each.text)]
            each = replace(each, kind=each.kind if twin.stamp or twin.verdict else twin.kind, wish=twin.wish)
        names = tuple(ids[start] for start in _named(each) if start in ids)
        # A person who edits an agent's learning in the file makes it their own. One that is copied stays.
        role: Role = "agent" if each.stamp and each.stamp.by_agent and not names else file.role
        is_one = each.verdict or subjects[each.topic, forms.subject(each.subject or "")] == 1
        subject = real_subject(each.subject) if is_one else None
        evidence = Evidence(
            each.text, file.at, each.topic, each.verdict, origin="file", role=role, file=file.name
        )
        new = Learning(
            keys.new_id(), each.kind, each.text, file.at, file.labels, subject, each.topic, each.verdict
        )
        drafts.append(Draft(replace(new, evidence=(evidence,)), each.wish, names, each.stamp is not None))
    return drafts


def _stored(connection: Connection, file: File, ids: Collection[str]) -> Stored:
    labels: Labels = file.labels
    wishes = (replace(each.learning, kind="preference") for each in file.drafts if each.wish)
    drafts = [*(each.learning for each in file.drafts), *wishes]
    named = [id for each in file.drafts for id in each.names]
    taught = queries.taught_by(connection, labels, file.name)
    return Stored(
        queries.related(connection, labels, drafts, [*taught, *named, *ids]),
        queries.ever_buried(
            connection, labels, {mark for each in drafts for mark in keys.fingerprints(each)}
        ),
        queries.preferences_from_files(connection, labels, but=file.name),
    )


def _left_out(omitted: Omitted) -> LeftOut:
    if omitted.text is None:
        return LeftOut(reasons.WITHHELD, f"{omitted.reason}, in line {omitted.line}")
    return LeftOut(omitted.text, omitted.reason)
