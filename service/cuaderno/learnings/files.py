"""Learn from a file of notes, such as CLAUDE.md, and follow its edits.

What the file said before is the evidence that bears its name. It ends only learnings that are its own, and
its entries never replace or dispute each other. Against any other learning, it can at most open a dispute.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from uuid import UUID

from cuaderno.core import faults
from cuaderno.core.errors import Forbidden
from cuaderno.core.labels import Actor, Labels, Role
from cuaderno.database.pool import Connection
from cuaderno.language import forms, overlap
from cuaderno.learnings import comparison, items, keys, queries, reasons
from cuaderno.learnings.consolidation import Consolidator
from cuaderno.learnings.history import Ledger
from cuaderno.learnings.promotion import real_subject
from cuaderno.learnings.reconciliation import Relations
from cuaderno.models.embedder import Vectors
from cuaderno.notefiles import reader, stamps
from cuaderno.notefiles.reader import FileEntry, Omitted
from cuaderno.store.index import Index
from cuaderno.types import Consolidation, Evidence, Kind, Learning, LeftOut

PREFERENCES = 20
"""How many preferences a scope takes from files. Every task is shown them, beside those that people said."""

_EDITED, _REMOVED = "its entry in the file was changed", "its entry was removed from the file"
_CORRECTED = "a person corrected that entry"
_NOT_CARRIED = "an episode or a disputed learning, which only an export carries over"
_NO_ROOM = f"a decision, since the scope has {PREFERENCES} preferences from files"
_ALIKE, _ALIKE_ELSEWHERE = 0.4, 0.7
"""The share of words that an edited entry keeps, on its topic and on another."""
_COMMON = 50
"""A word that so many old entries have doesn't tell which one was edited."""


@dataclass(frozen=True)
class _Draft:
    """An entry of the file as a learning. Whether it is a preference is decided later."""

    learning: Learning
    wish: int
    """How plainly the file asks for it as a preference; 0 if it doesn't."""
    names: tuple[str, ...] = ()
    """The learnings that its marks or its stamp name."""
    is_stamped: bool = False

    @property
    def evidence(self) -> Evidence:
        return self.learning.evidence[0]


@dataclass(frozen=True)
class _File:
    """A file of notes as it stands now, on the word of one `role`."""

    labels: Labels
    name: str
    role: Role
    at: datetime
    drafts: Sequence[_Draft]


@dataclass(frozen=True)
class _InScope:
    """What the scope has stored that bears on a file."""

    learnings: Sequence[Learning]
    forgotten: Collection[UUID]
    """Those of the entries' fingerprints that it has forgotten."""
    preferences: int
    """How many of its preferences came from other files."""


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
    """Bring a scope's learnings into line with a file. Models run first, then one transaction saves."""
    read, database = reader.read(content, name, topic), index.database
    vectors: dict[str, Vectors] = {}
    ids: set[str] = set()  # The neighbours that the models have found.

    def save(
        connection: Connection, file: _File, ids: Collection[str], stored: _InScope, changes: _FileChanges
    ) -> bool:
        queries.lock_scope(connection, actor.labels)
        if _stored(connection, file, ids) != stored:
            return False
        Consolidator(index).save(connection, changes.ledger, vectors)
        return True

    while True:
        file, left_out = database.retrying(partial(_file, actor, name, read, by, at))
        changes = _FileChanges(file, database.retrying(partial(_stored, file=file, ids=ids)))
        new = [each.learning for each in changes.new]
        vectors |= items.embed(index, new, to_save=not dry_run)
        relations, pairs = comparison.with_others(index, new, vectors, changes.taught)
        ids |= {id for found in (*relations.values(), *pairs.values()) for id in found}
        stored = database.retrying(partial(_stored, file=file, ids=ids))
        changes = _FileChanges(file, stored)
        if [each.learning for each in changes.new] != new:
            continue
        report = changes.settle(relations, pairs)
        changed = changes.ledger.changed()
        if changed and not dry_run:
            # A source's verdict is embedded with its topic.
            vectors |= items.embed(index, [each for each in changed if each.kind == "source"])
            faults.point("learn.planned")
            if not database.once(partial(save, file=file, ids=ids, stored=stored, changes=changes), "learn"):
                continue
        return replace(report, left_out=(*map(_left_out, read.omitted), *left_out, *report.left_out))


def _file(
    actor: Actor, name: str, read: reader.FileNotes, by: Role | None, at: datetime, connection: Connection
) -> tuple[_File, list[LeftOut]]:
    """The file with its drafts, and its marks that name no learning.

    A file stays the same writer's word, and is never dated before its last version.
    """
    roles, latest = queries.file_so_far(connection, actor.labels, name)
    if actor.role == "agent" and "person" in roles:
        raise Forbidden(f"{name} was learned as a person's word, and this scope acts as an agent.")
    is_stamped = any(each.stamp for each in read.entries)
    earlier: Role | None = "person" if "person" in roles else "agent" if roles and not is_stamped else None
    role = "agent" if actor.role == "agent" else by or earlier or read.author
    file = _File(actor.labels, name, role, max(at, latest or at), ())
    starts = {start for each in read.entries for start in _named(each)}
    found = queries.starting_with(connection, actor.labels, starts)
    ids = {start: some[0] for start, some in found.items() if len(some) == 1 and len(start) >= keys.SHORT_ID}
    unknown = [start for each in read.entries for start in each.replaces if start not in ids]
    left_out = [LeftOut(f"(replaces #{start})", reasons.UNKNOWN_ID) for start in unknown]
    return replace(file, drafts=_drafts(file, read.entries, ids)), left_out


def _named(entry: FileEntry) -> tuple[str, ...]:
    """The starts of the ids that an entry's stamp or marks name."""
    return (entry.stamp.id,) if entry.stamp else entry.replaces


def _drafts(file: _File, entries: Sequence[FileEntry], ids: Mapping[str, str]) -> list[_Draft]:
    """The entries as drafts. A label that siblings share, such as "Tip", is no subject to replace them by."""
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
        drafts.append(_Draft(replace(new, evidence=(evidence,)), each.wish, names, each.stamp is not None))
    return drafts


def _stored(connection: Connection, file: _File, ids: Collection[str]) -> _InScope:
    labels = file.labels
    wishes = (replace(each.learning, kind="preference") for each in file.drafts if each.wish)
    drafts = [*(each.learning for each in file.drafts), *wishes]
    named = [id for each in file.drafts for id in each.names]
    fingerprints = {mark for each in drafts for mark in keys.fingerprints(each)}
    taught = queries.taught_by(connection, labels, file.name)
    return _InScope(
        queries.related(connection, labels, drafts, [*taught, *named, *ids]),
        set(queries.forgotten(connection, labels, fingerprints)),
        queries.preferences_from_files(connection, labels, but=file.name),
    )


def _left_out(omitted: Omitted) -> LeftOut:
    if omitted.text is None:
        return LeftOut(reasons.WITHHELD, f"{omitted.reason}, in line {omitted.line}")
    return LeftOut(omitted.text, omitted.reason)


class _FileChanges:
    """What a file does to a scope's learnings. No I/O.

    Making one sorts the entries, so that the models need only see the `new` ones. `settle` does the rest.
    """

    def __init__(self, file: _File, stored: _InScope) -> None:
        self._file, self._stored, self.ledger = file, stored, Ledger(file.labels, stored.learnings)
        self.taught = {each.id for each in self.ledger.own() if self._pieces(each)}
        self._by_text: dict[str, list[Learning]] = defaultdict(list)
        self._by_wording = {keys.wording(each): each for each in self.ledger.live()}
        for each in self.ledger.own():
            texts = each.texts if each.kind != "episode" else ()
            for text in {forms.exact(keys.statement(each, text)) for text in texts}:
                self._by_text[text].append(each)
        self._stating: dict[str, list[Evidence]] = defaultdict(list)
        """By learning, the entries that state it now."""
        self._copied: set[str] = set()
        self._left_out: list[LeftOut] = []
        self._done = defaultdict[str, dict[str, str]](dict)
        self.new: list[_Draft] = []
        self._crowded_out: set[str] = set()
        for draft in self._with_preferences([each for each in file.drafts if self._is_admitted(each)]):
            known = self._repeated(draft.learning)
            if known and (known.kind == draft.learning.kind or not self._is_its_own(known)):
                self._stating[known.id].append(draft.evidence)
            else:
                self.new.append(draft)

    def settle(self, relations: Relations, pairs: Mapping[str, Mapping[str, float]]) -> Consolidation:
        """Add the new entries, and end the learnings whose entries have gone. Returns the report."""
        ledger, homes = self.ledger, dict[str, str]()
        for new in (each.learning for each in self.new):
            homes[new.id] = self._add(replace(new, near=pairs.get(new.id, {})), relations)
        for id, pieces in self._stating.items():
            self._back(id, pieces)
        held = self._stating.keys() | self._copied
        gone = [each for each in ledger.own() if each.id in self.taught - held and self._mattered(each)]
        edits = self._edits(gone)
        for each in gone:
            if each.live:
                self._end(each.id, homes.get(edits.get(each.id, "")))
        for each in gone:
            if each.id in edits:
                self._contest(homes[edits[each.id]], each.successor or each.id)
        for draft in self.new:
            self._meet_others(draft, homes[draft.learning.id], relations)
        return ledger.report(self._done, self._left_out)

    def _is_admitted(self, draft: _Draft) -> bool:
        """Whether an entry counts. A stamped copy doesn't, nor does what was forgotten or has ended since."""
        new = draft.learning
        named = self.ledger.get(draft.names[0]) if draft.is_stamped and draft.names else None
        if named and new.text in (text for _, text in stamps.statements(named)):
            heir = self.ledger.heir(named.id)
            if named.live:
                self._copied.add(named.id)
                self._done["merged"][named.id] = reasons.UNCHANGED
                return False
            if named.reason not in (_EDITED, _REMOVED) or (heir and heir.id not in self.taught):
                self._left_out.append(LeftOut(new.text, reasons.ENDED, named.id))
                return False
        if new.kind == "episode":
            self._left_out.append(LeftOut(new.text, _NOT_CARRIED))
            return False
        if self._repeated(new):
            return True
        if not keys.fingerprints(new).isdisjoint(self._stored.forgotten):
            self._left_out.append(reasons.FORGOTTEN_ENTRY)
            return False
        if ended := next(filter(self._bars, self._by_text.get(_said(new), ())), None):
            reason = reasons.SHARED if ended.reason == reasons.SHARED else reasons.ENDED
            self._left_out.append(LeftOut(new.text, reason, ended.id))
        return ended is None

    def _bars(self, ended: Learning) -> bool:
        """Whether a learning was ended in a way that the file must not undo."""
        last = ended.periods[-1]
        if ended.reason in (_EDITED, _REMOVED):
            return ended.id not in self.taught and last.ended_by == "person" and self._file.role == "agent"
        return (
            ended.id in self.taught or last.ended_by == "person" or (last.until or last.since) > self._file.at
        )

    def _with_preferences(self, drafts: Sequence[_Draft]) -> Iterable[_Draft]:
        """The drafts, with the wishes that there is room for as preferences, and the rest as decisions.

        A wish that is a preference already keeps its place. Then headings count for more than words.
        """
        wishes = {_said(e.learning): e for e in drafts if e.wish and e.evidence.role == "person"}
        known = {text: self._repeated(each.learning) for text, each in wishes.items()}
        settled = {text: each for text, each in known.items() if each and each.kind == "preference"}
        taken = sum(each.id in self.taught for each in settled.values())
        room = PREFERENCES - self._stored.preferences - taken
        # One that was a decision for want of room doesn't take the place of one that has just been reworded.
        waiting = [text for text in wishes if text not in settled]
        waiting.sort(key=lambda text: (-wishes[text].wish, known[text] is not None))
        self._crowded_out = {text for text in waiting[max(room, 0) :] if not wishes[text].is_stamped}
        for each in drafts:
            if (text := _said(each.learning)) in wishes and each.evidence.role == "person" and each.wish:
                kind: Kind = "decision" if text in self._crowded_out else "preference"
                each = replace(each, learning=replace(each.learning, kind=kind))
            yield each

    def _repeated(self, new: Learning) -> Learning | None:
        """The live learning that has these words, as whatever kind."""
        found = [each for each in self._by_text.get(_said(new), ()) if each.live]
        found = [each for each in found if each.verdict == new.verdict]
        best = max(found, key=lambda each: (each.id in self.taught, each.kind == new.kind), default=None)
        return self._by_wording.get(keys.wording(new)) or best

    def _add(self, new: Learning, relations: Relations) -> str:
        """Add a new entry, unless it repeats a learning. Returns the id of the learning that has it."""
        reworded = (id for id, how in relations.get(new.id, {}).items() if how == "repeats")
        home = self._by_wording.get(keys.wording(new)) or self.ledger.get(next(reworded, None))
        if not (home and home.live):
            home = self._by_wording[keys.wording(new)] = new
            self.ledger.add(home)
            self._done["promoted"][new.id] = (
                _NO_ROOM if _said(new) in self._crowded_out else f"a new {new.kind}"
            )
        self._stating[home.id].append(new.evidence[0])
        return home.id

    def _back(self, id: str, wanted: Sequence[Evidence]) -> None:
        """Give a learning one piece of evidence for each topic on which the file states it, and no other."""
        known = self.ledger[id]
        old, now = self._pieces(known), {each.topic_key: each for each in wanted}
        if {_gist(each) for each in old} == {_gist(each) for each in now.values()}:
            if id not in self._done["promoted"]:
                self._done["merged"][id] = reasons.UNCHANGED
            return
        dates = {(forms.exact(each.text), each.role): each.at for each in old}
        pieces = [replace(e, at=dates.get((forms.exact(e.text), e.role), e.at)) for e in now.values()]
        others = [each for each in known.evidence if each not in old]
        if known.evidence[0] in old:
            text = pieces[0].text if keys.is_verdict(known) else known.text
            known = replace(known, text=text, topic=pieces[0].topic, evidence=(*pieces, *others))
        else:
            known = replace(known, evidence=(*others, *pieces))
        self.ledger.put(replace(known, at=max(known.at, *(each.at for each in pieces))))
        if id not in self._done["promoted"]:
            self._done["merged"][id] = "it has moved or been reworded" if old else "a repeat"

    def _mattered(self, learning: Learning) -> bool:
        """Whether the entry of a learning, which isn't there now, may have been edited into a new one."""
        if learning.live:
            return True
        is_there = any(each.learning == learning.id for each in self._left_out)
        return learning.reason not in (_EDITED, _REMOVED) and not is_there

    def _edits(self, gone: Sequence[Learning]) -> dict[str, str]:
        """By an old learning's id, the id of the new entry that most likely took its entry's place."""
        old = {each.id: self._pieces(each)[0] for each in gone}
        words = {id: overlap.forms(piece.text) for id, piece in old.items()}
        having = defaultdict[object, list[str]](list)
        for each in gone:
            for clue in (*words[each.id], (old[each.id].topic_key, forms.subject(each.subject or ""))):
                having[clue].append(each.id)
        on_topic = Counter(old[each.id].topic_key for each in gone if each.live)
        on_topic.update(each.evidence.topic_key for each in self.new)
        scored = []
        for draft in self.new:
            new, topic, own = draft.learning, draft.evidence.topic_key, overlap.forms(draft.learning.text)
            named = {heir.id for id in draft.names if (heir := self.ledger.heir(id))} & old.keys()
            on_subject = having.get((topic, forms.subject(new.subject)), []) if new.subject else []
            clues = (having[word] for word in own if len(having[word]) <= _COMMON)
            for id in named.union(on_subject[:_COMMON], *clues):
                shared = len(own & words[id]) / max(len(own | words[id]), 1)
                if id in named or id in on_subject:
                    scored.append((2 + (id in named) + shared, id, new.id))
                elif old[id].topic_key != topic:
                    scored += [(shared, id, new.id)] * (shared >= _ALIKE_ELSEWHERE)
                elif shared >= _ALIKE or (on_topic[topic] == 2 and self.ledger[id].live):
                    scored.append((1 + shared, id, new.id))
        edits: dict[str, str] = {}
        paired = set[str]()
        for _, id, new_id in sorted(scored, reverse=True):
            if id not in edits and new_id not in paired:
                edits[id] = new_id
                paired.add(new_id)
        return edits

    def _end(self, id: str, successor: str | None) -> None:
        """End a learning whose entry has gone or, if others back it, take away the file's evidence."""
        known = self.ledger[id]
        if self._is_its_own(known):
            self._retire(id, successor)
            return
        rest = tuple(each for each in known.evidence if each.file != self._file.name)
        self.ledger.put(replace(known, evidence=rest))
        self._done["merged"][id] = "no longer in the file, but others back it"

    def _retire(self, id: str, successor: str | None) -> None:
        reason = _EDITED if successor else _REMOVED
        self.ledger.retire(id, successor, reason, self._file.at, self._file.role)
        self._done["replaced" if successor else "withdrawn"][id] = reason

    def _meet_others(self, draft: _Draft, home: str, relations: Relations) -> None:
        """Replace the learnings that a new entry names, and dispute those that it goes against."""
        ledger, new = self.ledger, draft.learning
        for named in filter(None, map(ledger.get, draft.names)):
            is_overruled = self._file.role == "person" or not named.stated_at
            is_there = named.id in self._stating or named.id in self._copied
            if named.live and is_overruled and not is_there and named.at <= new.at:
                self._retire(named.id, home)
            self._contest(home, named.id)
        if home != new.id:
            return
        for id in (id for id, how in relations.get(new.id, {}).items() if how == "conflicts"):
            self._contest(home, id)
        for other in self._on_its_subject(new):
            self._contest(home, other.id)

    def _on_its_subject(self, new: Learning) -> list[Learning]:
        """Other writers' learnings with a new entry's subject and topic. A spoken preference has no topic."""
        if not new.subject:
            return []
        topics = {new.evidence[0].topic_key, *([""] if new.kind == "preference" else [])}
        return [
            each
            for each in self._stored.learnings
            if each.live
            and each.subject
            and each.id not in self.taught
            and keys.about(each) == keys.about(new)
            if each.scope == new.scope and any(piece.topic_key in topics for piece in each.evidence)
        ]

    def _contest(self, ours: str, theirs: str) -> None:
        """Dispute the lower in rank of two learnings. A person's correction outranks the corrected file."""
        ledger, heir = self.ledger, self.ledger.heir(theirs)
        leader = heir and ledger.leader(heir.id)
        if not leader or leader.id in self._stating or ledger[ours].status != "current":
            return
        if any(each.origin == "correct" for each in leader.evidence):
            ledger.dispute(ours, leader.id, _CORRECTED)
        else:
            ledger.contest(ours, leader.id)

    def _is_its_own(self, learning: Learning) -> bool:
        """Whether the file taught a learning, and nobody of the file's rank has backed it since."""
        others = [each for each in learning.evidence if each.file != self._file.name]
        if not others:
            return True
        is_outranked = self._file.role == "person" and all(each.role == "agent" for each in others)
        return is_outranked and learning.evidence[0].file == self._file.name

    def _pieces(self, learning: Learning) -> list[Evidence]:
        """The evidence that this file gave a learning."""
        return [each for each in learning.evidence if each.file == self._file.name]


def _said(learning: Learning) -> str:
    return forms.exact(learning.text)


def _gist(piece: Evidence) -> tuple[str, str | None, Role]:
    return forms.exact(piece.text), piece.topic, piece.role
