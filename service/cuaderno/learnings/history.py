"""The ledger in which learnings are added, disputed and ended, and a person's changes to them. No I/O.

A disputed learning's `successor` is a current one. A period, once ended, is never taken away.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from cuaderno.core.errors import InvalidInput
from cuaderno.core.labels import Labels, Role
from cuaderno.language import forms
from cuaderno.learnings import keys, reasons
from cuaderno.types import Consolidation, Evidence, Learning, LeftOut, Origin, Period

_NEAR = 7
"""How many of its pairs, the closest, a learning keeps when it gains another."""
_EVIDENCE_REPORTED = 20
"""With all of it, a fact that every task repeats would make each report longer than the last."""


class Ledger:
    """A working copy of some of a scope's learnings, each with all its evidence, and of some ancestors'."""

    def __init__(self, labels: Labels, known: Iterable[Learning]) -> None:
        self.labels = labels
        self.before = {learning.id: learning for learning in known}
        self._now = dict(self.before)
        self._by_clue, self._unindexed = defaultdict[object, set[str]](set), dict(self.before)

    def __getitem__(self, id: str) -> Learning:
        return self._now[id]

    def get(self, id: str | None) -> Learning | None:
        return self._now.get(id or "")

    def own(self) -> list[Learning]:
        """The learnings of the ledger's scope, and not its ancestors'."""
        return [each for each in self._now.values() if each.scope == self.labels]

    def live(self) -> list[Learning]:
        return [each for each in self.own() if each.live]

    def changed(self) -> list[Learning]:
        """The learnings that must be saved."""
        return [each for each in self.own() if each is not self.before.get(each.id)]

    def resembling(self, new: Learning, ids: Collection[str] = ()) -> list[Learning]:
        """The scope's own learnings that share one of `keys.clues` with a new one, or have these `ids`."""
        while self._unindexed:
            id, learning = self._unindexed.popitem()
            for clue in keys.clues(learning):
                self._by_clue[clue].add(id)
        wanted = set(ids).union(*(self._by_clue[clue] for clue in keys.clues(new)))
        return [each for each in self.own() if each.id in wanted] if wanted else []

    def report(self, done: Mapping[str, Mapping[str, str]], left_out: Iterable[LeftOut]) -> Consolidation:
        """The report of the changes. `done` has, for each of its lists, the reason for each learning's id."""

        def listed(id: str, reason: str | None) -> Learning:
            latest = self[id].evidence[-_EVIDENCE_REPORTED:]
            return replace(self[id], reason=reason, evidence=latest, against=(), standings=())

        were = {id for id, each in self.before.items() if each.status == "disputed"}
        disputed = [each for each in self.live() if each.status == "disputed" and each.id not in were]
        lists = {name: tuple(listed(*each) for each in why.items()) for name, why in done.items()}
        lists["disputed"] = tuple(listed(each.id, each.reason) for each in disputed)
        return Consolidation(left_out=tuple(left_out), unjudged=None, **lists)

    def leader(self, id: str) -> Learning:
        """The learning itself, or the one that disputes it."""
        learning = self[id]
        return (learning.status == "disputed" and self.get(learning.successor)) or learning

    def heir(self, id: str) -> Learning | None:
        """The learning itself if it is live, or else the live one that stands in its place."""
        learning, passed = self.get(id), set()
        while learning and not learning.live and learning.id not in passed:
            passed.add(learning.id)
            learning = self.get(learning.successor)
        return learning if learning and learning.live else None

    def put(self, learning: Learning) -> None:
        self._now[learning.id] = self._unindexed[learning.id] = summed(learning)

    def add(self, learning: Learning) -> None:
        """Add a new learning, and pair the learnings that it is `near` with it."""
        self.put(replace(learning, periods=(Period(learning.at, learning.evidence[0].role),)))
        for id, closeness in learning.near.items():
            if (other := self.get(id)) and other.scope == self.labels:
                closest = sorted(other.near.items(), key=lambda each: each[1])
                self.put(replace(other, near=dict([*closest[-_NEAR:], (learning.id, closeness)])))

    def support(self, id: str, evidence: Evidence) -> None:
        """Add a piece of evidence to a learning. A thread counts once for each topic."""
        learning, place = self[id], len(self[id].evidence)
        for number, each in enumerate(learning.evidence):
            if each.thread and (each.thread, each.topic_key) == (evidence.thread, evidence.topic_key):
                place, evidence = number, _joined(each, evidence)
                if evidence == each:
                    return
                break
        first, *later = learning.periods
        if evidence.at < first.since:
            first = replace(first, since=evidence.at, role=evidence.role)
        pieces = (*learning.evidence[:place], evidence, *learning.evidence[place + 1 :])
        at = learning.at if evidence.origin == "restore" else max(learning.at, evidence.at)
        self.put(replace(learning, at=at, evidence=pieces, periods=(first, *later)))

    def name(self, id: str, subject: str | None) -> None:
        """Give a learning that has no subject the one that its repeat came with."""
        if subject and not self[id].subject:
            named = replace(self[id], subject=subject)
            if all(each.id == id or keys.wording(each) != keys.wording(named) for each in self.live()):
                self.put(named)

    def uphold(self, id: str) -> None:
        """Make a disputed learning current again."""
        if self[id].status == "disputed" and self[id].scope == self.labels:
            self.put(replace(self[id], status="current", successor=None, reason=None))

    def dispute(self, id: str, by: str, reason: str) -> None:
        """Mark a learning as disputed `by` another. Those that it disputed go to that one too."""
        if self[id].scope != self.labels or self.leader(by).id == id:
            return
        self.put(replace(self[id], status="disputed", successor=self.leader(by).id, reason=reason))
        self._hand_over(id, by)

    def contest(self, ours: str, theirs: str) -> None:
        """Of two learnings that disagree, dispute the lower in `rank`. In a tie that is `theirs`."""
        if rank(self[theirs]) <= rank(self[ours]):
            if self[ours].successor == theirs:
                self.uphold(ours)
            self.dispute(theirs, ours, reasons.CONTRADICTED)
        elif self[ours].status == "current":
            is_outranked = self[theirs].stated_at and not self[ours].stated_at
            self.dispute(ours, theirs, reasons.AGAINST_A_PERSON if is_outranked else reasons.CONTRADICTED)

    def retire(
        self, id: str, by: str | None, reason: str, at: datetime, role: Role, topics: Collection[str] = ()
    ) -> str:
        """Replace a learning `by` another, or withdraw it. Returns the id of the ended version.

        With `topics`, it ends on those alone: their evidence is split off into a version with a new id.
        """
        gone = learning = self[id]
        kept = tuple(each for each in learning.evidence if topics and each.topic_key not in topics)
        if learning.scope != self.labels:  # The ancestor keeps it. This copy hides it from this scope.
            gone = replace(learning, scope=self.labels, evidence=(), near={})
        elif kept:
            lost = tuple(each for each in learning.evidence if each not in kept)
            gone = _resting_on(replace(learning, id=keys.new_id()), lost)
            self.put(_resting_on(learning, kept))
        if gone.id == id and by:
            if self[by].successor == id:
                self.uphold(by)
            self._hand_over(id, by)
        *earlier, last = gone.periods
        last = replace(last, until=max(at, last.since), ended_by=role, successor=by, reason=reason)
        status = "replaced" if by else "withdrawn"
        self.put(replace(gone, status=status, successor=by, reason=reason, periods=(*earlier, last)))  # type: ignore[arg-type]
        self.release(gone.id)
        return gone.id

    def release(self, id: str) -> None:
        """Once a learning has gone, make the highest in rank of those that it disputed current again."""
        if orphans := [each for each in self.live() if each.successor == id]:
            first = max(reversed(orphans), key=rank)
            self.uphold(first.id)
            self._hand_over(id, first.id)

    def _hand_over(self, loser: str, winner: str) -> None:
        """What the `loser` disputed is now disputed by the `winner`."""
        leader = self.leader(winner).id
        for each in self.live():
            if each.successor == loser:
                self.put(replace(each, successor=leader))


def rank(learning: Learning) -> tuple[bool, datetime]:
    """A sort key for learnings that disagree. A person's outranks an agent's, and then the later one does."""
    return learning.stated_at is not None, learning.stated_at or learning.at


def summed(learning: Learning) -> Learning:
    """The learning with the fields that sum up its evidence brought up to date."""
    stated = [each for each in learning.evidence if each.role == "person" or each.origin == "said"]
    stated.sort(key=lambda each: each.at, reverse=True)
    return replace(
        learning,
        evidence_count=len(learning.evidence),
        stated_at=stated[0].at if stated else None,
        said=next((each.said for each in stated if each.said), None),
    )


def correct(ledger: Ledger, id: str, correction: Learning) -> Learning:
    """Put a correction in a learning's place, on all its topics. The rest of its dispute ranks after it."""
    old = checked_live(ledger[id], "correct")
    if (correction.text, correction.verdict) == (old.text, old.verdict):
        return old
    at, rival = max(correction.at, old.at), ledger.leader(id)
    evidence = _on_each_topic(old, replace(correction.evidence[0], at=at, origin="correct"))
    home = next((each for each in ledger.live() if each.id != id and keys.is_repeat(correction, each)), None)
    if home is None:
        home = replace(correction, at=at, topic=old.topic, near=old.near, evidence=(evidence.pop(0),))
        ledger.add(home)
    _back(ledger, home.id, evidence)
    ledger.retire(id, home.id, "a person corrected it", at, "person")
    if rival.id != id:
        ledger.dispute(rival.id, home.id, "a person gave another value")
    return ledger[home.id]


def confirm(ledger: Ledger, id: str, now: datetime, *, alone: bool, paired: Collection[str]) -> Learning:
    """Give a learning a person's word. If it holds `alone`, it replaces its dispute and those `paired`."""
    learning = checked_live(ledger[id], "confirm")
    sides = (ledger.leader(id).id, id)
    _back(ledger, id, word_of_a_person(learning, now, "confirm"))
    ledger.put(replace(ledger[id], near={}))
    for each in ledger.live():
        if id in each.near:
            ledger.put(replace(each, near={other: n for other, n in each.near.items() if other != id}))
        if alone and each.id != id and (each.id in (*sides, *paired) or each.successor in sides):
            ledger.retire(each.id, id, "a person confirmed another in its place", now, "person")
    if alone and ledger[sides[0]].live and ledger[sides[0]].scope != ledger.labels:
        ledger.retire(sides[0], id, "a person confirmed another in its place", now, "person")
    return ledger[id]


def restore(ledger: Ledger, id: str, now: datetime) -> Learning:
    """Bring an ended version back, with its own dates, in place of what holds now."""
    version = ledger[id]
    if version.live:
        raise InvalidInput(
            f"The learning {id} is {version.status}; only a replaced one or a withdrawn one can be restored."
        )
    topics = {each.topic_key for each in version.evidence} if version.subject else set()
    losers = [
        each
        for each in ledger.live()
        if version.subject and keys.about(each) == keys.about(version)
        if any(piece.topic_key in topics for piece in each.evidence)
    ] or list(filter(None, [ledger.heir(id)]))
    at = max([now, *(each.at for each in losers)])
    home = next((each for each in ledger.live() if keys.wording(each) == keys.wording(version)), None)
    if home is None:
        periods = (*version.periods, Period(at, "person"))
        ledger.put(home := replace(version, status="current", successor=None, reason=None, periods=periods))
    _back(ledger, home.id, word_of_a_person(version, at, "restore"))
    for loser in losers:
        if loser.id != home.id:
            shared = topics & {each.topic_key for each in loser.evidence}
            ledger.retire(loser.id, home.id, "a person restored an earlier version", at, "person", shared)
    return ledger[home.id]


def checked_live(learning: Learning, verb: str) -> Learning:
    """The learning, or an error that says why a person can't `verb` one that has ended."""
    if learning.status == "withdrawn":
        raise InvalidInput(f"The learning {learning.id} was withdrawn. Restore it first.")
    if learning.status == "replaced":
        raise InvalidInput(
            f"The learning {learning.id} gave way to {learning.successor}. Restore it, or {verb} that one."
        )
    return learning


def _back(ledger: Ledger, id: str, evidence: Sequence[Evidence]) -> None:
    ledger.uphold(id)
    for piece in evidence:
        ledger.support(id, piece)


def word_of_a_person(learning: Learning, at: datetime, origin: Origin) -> list[Evidence]:
    """The evidence that a person gives a learning by confirming, restoring or sharing it."""
    pieces = _on_each_topic(learning, Evidence(learning.text, at, verdict=learning.verdict, origin=origin))
    reasons = {each.topic: each.text for each in learning.standings}
    return [replace(each, text=reasons.get(each.topic, each.text)) for each in pieces]


def _on_each_topic(learning: Learning, evidence: Evidence) -> list[Evidence]:
    """A copy of the evidence for each topic of a learning with a subject, since each is replaced alone."""
    latest = sorted(learning.evidence, key=lambda each: each.at)
    topics = {each.topic_key: each.topic for each in latest if learning.subject} or {"": learning.topic}
    return [replace(evidence, topic=topic) for topic in topics.values()]


def _joined(old: Evidence, new: Evidence) -> Evidence:
    """Two pieces of evidence from one thread as one. An agent's repeat doesn't date a person's word anew."""
    lead = max(old, new, key=lambda each: (each.role == "person", each.at))
    joined = replace(lead, thread_id=old.thread_id or new.thread_id, said=lead.said or old.said or new.said)
    texts = (old.text, *old.also)
    if forms.exact(new.text) in map(forms.exact, texts):
        return replace(joined, text=old.text, topic=old.topic, also=old.also)
    return replace(joined, text=new.text, topic=new.topic, also=texts)


def _resting_on(learning: Learning, evidence: tuple[Evidence, ...]) -> Learning:
    """The learning with only this part of its evidence."""
    # A verdict's reason belongs to its topic.
    text = evidence[0].text if keys.is_verdict(learning) else learning.text
    at = max(each.at for each in evidence)
    return replace(learning, text=text, evidence=evidence, topic=evidence[0].topic, at=at)
