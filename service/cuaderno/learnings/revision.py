"""What a thread's notebook has done, since it was last consolidated, to the learnings that it led to.

A rewritten entry gets the `replaces` mark that its writer had no id for, and passes the same checks as one
that was typed. Models run here, in no transaction.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from cuaderno.core.caching import cached_property
from cuaderno.core.text import normalised
from cuaderno.language import lexicon, overlap
from cuaderno.language.tokens import lacking, tokenised
from cuaderno.learnings import keys, promotion, reasons, reports
from cuaderno.learnings.history import Ledger
from cuaderno.learnings.records import Candidate, Earlier, Said, Task, Written
from cuaderno.learnings.rewrites import Rewrites, restates, takes_back
from cuaderno.learnings.testimony import Passage, Testimony
from cuaderno.notebook.entries import Entry, Notebook
from cuaderno.notebook.marks import Marks
from cuaderno.types import Evidence, Learning, LeftOut

_MOVED, _STRUCK = "its entry was moved to This task", "a person removed its entry from the notebook"
_ONLY = re.compile(r"\b(?:only|just|s[oó]lo|solamente|únicamente)\b|[只仅]", re.IGNORECASE)
_BACK = re.compile(r"\b(?:back|before|revert|undo|v(?:o|ue)lv\w+|antes)\b|原来|之前|以前|恢复", re.IGNORECASE)


class Revision:
    def __init__(self, task: Task, testimony: Testimony, known: Collection[Learning]) -> None:
        """`known` has what the entries stood for, the thread's ended learnings, and their heirs."""
        self._task, self._testimony, self._ledger = task, testimony, Ledger(task.labels, known)
        self._earlier = task.earlier or Earlier(datetime.now(UTC), Notebook(), Notebook())
        self._dates = {each.entry.key: each.at for each in task.entries}
        self._rewrites = Rewrites(
            self._earlier.before,
            self._earlier.after,
            lambda one, other: testimony.closeness(one, [other]),
            self._asked,
        )
        self._gone = [each for each in self._rewrites.gone if each.key in self._earlier.learnings]
        pairs = self._rewrites.pairs([each for each in self._gone if not each.marks.withdraws])
        self._old = {new.key: old for new, old in pairs.items()}
        self._implied: dict[str, set[str]] = {}

    def ancestor(self, entry: Entry) -> str | None:
        """The id of the learning that the entry, or the one that it rewrote, stood for."""
        return self._earlier.learnings.get(self._old.get(entry.key, entry).key)

    @cached_property
    def standing(self) -> frozenset[tuple[str, str]]:
        """The learnings whose entries are still there as they were, with the topics that they hold on."""
        found: set[tuple[str, str]] = set()
        for entry in self._earlier.settled:
            if known := self._ledger.get(self._earlier.learnings.get(entry.key)):
                pieces = self._own(known, entry) if entry.verdict else known.evidence
                found |= {(known.id, piece.topic_key) for piece in pieces}
        for entry, known in self.dropped:
            if self._rewrites.is_added_to(entry):
                found |= {(known.id, piece.topic_key) for piece in known.evidence}
        return frozenset(found)

    def marked(self, entry: Entry, new: Learning) -> tuple[Learning, Marks]:
        """The draft, with marks for what it takes the place of."""
        marks, known = entry.marks, self._ledger.get(self.ancestor(entry))
        if entry.verdict:  # The goal may have changed since, and a verdict is given for a topic.
            pieces = self._own(known, entry) if known else []
            new = _on_topic(new, pieces[-1].topic) if pieces else new
        if marks.confirms or marks.withdraws or not self._task.earlier:
            return new, marks
        # A mark that has done its work goes on naming the version that it ended.
        spent = {
            s: heir
            for s in marks.replaces
            for e in self._ended
            if e.id.startswith(s)
            if (heir := self._heir(e))
        }
        heirs = [self._heir(each) for each in self._ended if keys.is_repeat(new, each)]
        rival = self._ledger.get(known.successor) if known and known.status == "disputed" else None
        others = [*spent.values(), *heirs, rival if rival and self._own(rival) else None]
        implied = self._implied[new.id] = {
            each.id
            for each in ([] if entry.verdict else [known, *others])
            if each and each.live and not keys.is_repeat(new, each) and each.id not in self._in_the_notebook
            if not any(map(each.id.startswith, marks.replaces))
        }
        kept = (start for start in marks.replaces if entry.verdict or start not in spent)
        return new, replace(marks, replaces=(*kept, *sorted(implied)))

    def redated(self, entry: Entry, candidate: Candidate) -> Candidate:
        """An entry that goes back to an earlier value may rest on the person's words of that time."""
        evidence, new = candidate.evidence, candidate.learning
        rewritten = [self._ledger[id] for id in self._implied.get(new.id, ())]
        if evidence.origin != "said" or not (later := [e for e in rewritten if e.at > evidence.at]):
            return candidate
        said = self._latest(entry)
        value = lacking(tokenised(new.text), tokenised(" ".join(each.text for each in later)))
        asks = said and (takes_back(said.text) or _BACK.search(said.text) or overlap.within(value, said.text))
        if said and asks and not any(map(self._testimony.is_aimed_at, later)):
            evidence = replace(evidence, at=said.at)
        elif new.kind != "preference":
            evidence = replace(
                evidence, at=self._dates[entry.key], origin="notebook", role="agent", said=None
            )
        return replace(candidate, learning=replace(new, at=evidence.at, evidence=(evidence,)))

    def stale(self, entry: Entry, candidate: Candidate, named: Mapping[str, Learning]) -> LeftOut | None:
        """An old entry in new words brings back nothing that others have since ended."""
        new, evidence = candidate.learning, candidate.evidence
        if not candidate.is_new or any(named[id].live for id in candidate.replaces):
            return None
        id, old = self.ancestor(entry), self._old.get(entry.key, entry)
        known = self._ledger.get(id)
        if id and not known:
            is_said_again = evidence.origin == "said" and evidence.at > self._earlier.at
            is_old = old.verdict == entry.verdict and restates(old.text, entry.text, ask=self._testimony.nli)
            return reports.FORGOTTEN if is_old and not is_said_again else None
        same = [
            each
            for each in self._ended
            if (each.kind, each.verdict) == (new.kind, new.verdict) and not entry.verdict
            if restates(each.text, new.text, ask=self._testimony.nli if each is known else None)
        ]
        if known and not known.live and keys.is_repeat(new, known):
            same.append(known)
        if not same or any(keys.is_repeat(new, each) for each in self._ledger.live()):
            return None
        ended = max(same, key=lambda each: each.until or each.at)
        undone = {self._earlier.learnings[each.key] for each in self._gone if each.marks.withdraws}
        if ended.reason == _MOVED or ended.id in undone or self._heir(ended):
            return None
        is_news = evidence.role == "person" and evidence.at > (ended.until or ended.at)
        return None if is_news else LeftOut(new.text, reasons.ENDED, ended.id)

    def once(self, candidate: Candidate, same: Learning | None, live: Collection[str]) -> Candidate | None:
        """A thread that repeats itself is no more evidence. `same` is the live learning that it repeats."""
        new, implied = candidate.learning, self._implied.get(candidate.learning.id, set())
        # Nor does an agent dispute a person by rewording what they stand behind.
        idle = {
            id
            for id in implied
            if (same and same.id == id)
            or (
                (self._ledger[id].stated_at and new.evidence[0].role != "person")
                and restates(self._ledger[id].text, new.text, ask=self._testimony.nli)
            )
        }
        candidate = replace(candidate, replaces=tuple(id for id in candidate.replaces if id not in idle))
        same = same or next((self._ledger[id] for id in idle), None)
        pieces = self._own(same) if same and self._task.earlier else []
        if new.verdict:
            pieces = [each for each in pieces if each.topic_key == candidate.evidence.topic_key]
        if not (same and pieces):
            return candidate
        piece, evidence = pieces[-1], candidate.evidence
        is_news = evidence.role == "person" and (piece.role != "person" or evidence.at > piece.at)
        if is_news or any(id in live and id != same.id for id in candidate.named):
            return replace(candidate, learning=_on_topic(new, piece.topic))
        if not new.text or new.text in (piece.text, *piece.also) or new.kind != same.kind:
            return None
        reworded = replace(evidence, at=piece.at, topic=piece.topic)
        return Candidate(replace(new, at=piece.at, evidence=(reworded,)), confirms=(same.id,))

    def withdrawals(self, named: Collection[str]) -> Iterator[Candidate]:
        """For entries that were taken back. `named` are the learnings that marks have dealt with."""
        for entry, known in self.dropped:
            if known.id not in named and (found := self._withdrawal(entry, known)):
                yield found
        for entry in self._earlier.before.section("sources"):
            source = self._ledger.get(self._earlier.learnings.get(entry.key))
            if not source or not source.live or source.id in named or len(source.evidence) > 1:
                continue
            if self._is_only_ours(source) and self._is_struck(entry):
                yield self._ending(entry, source, _STRUCK, role="person")

    @cached_property
    def dropped(self) -> list[tuple[Entry, Learning]]:
        """The entries that have gone with nothing in their place, and whose learnings still hold."""
        rest = (e for e in self._gone if e not in self._old.values() and not e.marks.withdraws)
        found = ((entry, self._ledger.get(self._earlier.learnings[entry.key])) for entry in rest)
        return [
            (entry, known)
            for entry, known in found
            if known and known.live and self._own(known) and known.id not in self._in_the_notebook
        ]

    def in_doubt(self) -> list[tuple[Entry, Learning]]:
        """The dropped entries that the person's latest message may be about."""
        said = "".join(each.text[:2_000] for each in self._recent.person_words[-1:])
        objects = takes_back(said) or any(token.part == "negation" for token in tokenised(said))
        return [
            (entry, known)
            for entry, known in self.dropped
            if objects
            or self._rewrites.moved_to_the_task(entry)
            or overlap.weight(overlap.within([each for each in tokenised(entry.text) if each.counts], said))
            >= 1
        ]

    def _withdrawal(self, entry: Entry, known: Learning) -> Candidate | None:
        moved = self._rewrites.moved_to_the_task(entry)
        by_a_person = any(each.entry == moved and each.by == "person" for each in self._task.entries)
        if self._is_only_ours(known) and (by_a_person or self._is_struck(entry)):
            return self._ending(entry, known, _MOVED if moved else _STRUCK, role="person")
        if moved and self._is_only_ours(known):
            if not known.stated_at:
                return self._ending(entry, known, _MOVED, at=self._dates.get(moved.key, datetime.now(UTC)))
            if words := self._for_once(known):
                return self._ending(entry, known, _MOVED, role="person", origin="said", at=words.at)
        if not any(takes_back(each.text) for each in self._recent.person_words):
            return None
        words = self._testimony.of(self._recent).withdrawal(None, known, known)
        if words and takes_back(words.text) and words.at > known.at:
            return self._ending(entry, known, None, role="person", origin="said", at=words.at)
        return None

    def _for_once(self, known: Learning) -> Passage | None:
        """The person's later words that make it a matter of this task."""
        about = overlap.forms(f"{known.text} {known.said or ''}")
        for said in reversed(self._recent.person_words):
            limits = lexicon.pattern("ONCE").search(said.text)
            if limits or (
                (_ONLY.search(said.text) or takes_back(said.text)) and about & overlap.forms(said.text)
            ):
                return None if self._testimony.is_aimed_at(known) else Passage(said.text, said.at, said.text)
        return None

    def _ending(self, entry: Entry, known: Learning, why: str | None, **how: object) -> Candidate:
        new = promotion.draft(Written(entry, datetime.now(UTC)), self._task)
        evidence = replace(new.evidence[0], **how)  # type: ignore[arg-type]
        new = replace(new, at=evidence.at, evidence=(evidence,))
        return Candidate(new, withdraws=(known.id,), overrules=frozenset([known.id]), why=why)

    def _is_struck(self, entry: Entry) -> bool:
        """Whether a person took out what an agent wrote. Whoever wrote an entry may just be making room."""
        is_gone = all(each.key != entry.key for each in self._earlier.after.entries)
        known = self._ledger[self._earlier.learnings[entry.key]]
        is_typed = any((each.role, each.origin) == ("person", "notebook") for each in self._own(known))
        return is_gone and not is_typed and any(each.key == entry.key for each in self._task.struck)

    def _is_only_ours(self, known: Learning) -> bool:
        return bool(known.evidence) and len(self._own(known)) == len(known.evidence)

    def _own(self, known: Learning, source: Entry | None = None) -> list[Evidence]:
        """The thread's evidence for it; with a `source`, only what that entry gave."""
        pieces = [each for each in known.evidence if each.thread_id == self._task.thread_id]
        if source and source.topic:
            return [each for each in pieces if each.topic_key == normalised(source.topic)]
        headings = {
            each.key[1] for each in (*self._earlier.settled, *self._earlier.after.entries) if each.topic
        }
        return [each for each in pieces if not source or each.topic_key not in headings] or (
            pieces if len(pieces) == 1 else []
        )

    def _heir(self, ended: Learning) -> Learning | None:
        """What stands in its place, if this thread put it there."""
        heir = self._ledger.heir(ended.id)
        return heir if heir and heir.evidence and heir.evidence[0].thread_id == self._task.thread_id else None

    def _asked(self, entry: Entry) -> str:
        return said.text[:2_000] if (said := self._latest(entry)) else ""

    def _latest(self, entry: Entry) -> Said | None:
        """The person's last message before a new entry, if it came since."""
        at = self._dates.get(entry.key)
        return next((each for each in reversed(self._recent.person_words) if not at or each.at <= at), None)

    @cached_property
    def _ended(self) -> Sequence[Learning]:
        return [each for each in self._ledger.own() if not each.live]

    @cached_property
    def _in_the_notebook(self) -> set[str | None]:
        return {self._earlier.learnings.get(each.key) for each in self._earlier.settled}

    @cached_property
    def _recent(self) -> Task:
        """The task with only what a person has said since."""
        words = tuple(each for each in self._task.person_words if each.at > self._earlier.at)
        return replace(self._task, person_words=words, read_transcript=lambda: self._task.seen)


def _on_topic(new: Learning, topic: str | None) -> Learning:
    return replace(new, topic=topic, evidence=(replace(new.evidence[0], topic=topic),))
