"""A working copy of some learnings, the few moves by which they change, and a person's moves. No I/O.

A disputed learning's `successor` is a current one. A period, once ended, is never taken away.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from cuaderno.core.errors import InvalidInput
from cuaderno.core.labels import Labels, Role
from cuaderno.language import forms
from cuaderno.learnings import keys
from cuaderno.types import Evidence, Learning, Origin, Period

_NEAR = 7
"""How many of its pairs, the closest, a learning keeps when it gains another."""


class Ledger:
    """The learnings are those of one scope, each with all its evidence, and some of its ancestors'."""

    def __init__(self, labels: Labels, known: Iterable[Learning]) -> None:
        self.labels = labels
        self.before = {learning.id: learning for learning in known}
        self._now = dict(self.before)

    def __getitem__(self, id: str) -> Learning:
        return self._now[id]

    def get(self, id: str | None) -> Learning | None:
        return self._now.get(id or "")

    def own(self) -> list[Learning]:
        return [each for each in self._now.values() if each.scope == self.labels]

    def live(self) -> list[Learning]:
        return [each for each in self.own() if each.live]

    def changed(self) -> list[Learning]:
        return [each for each in self.own() if each is not self.before.get(each.id)]

    def leader(self, id: str) -> Learning:
        """The learning itself, or the one that disputes it."""
        learning = self[id]
        return (learning.status == "disputed" and self.get(learning.successor)) or learning

    def heir(self, id: str) -> Learning | None:
        """The learning itself, or what stands in its place now."""
        learning, passed = self.get(id), set()
        while learning and not learning.live and learning.id not in passed:
            passed.add(learning.id)
            learning = self.get(learning.successor)
        return learning if learning and learning.live else None

    def put(self, learning: Learning) -> None:
        self._now[learning.id] = summed(learning)

    def add(self, learning: Learning) -> None:
        self.put(replace(learning, periods=(Period(learning.at, learning.evidence[0].role),)))
        for id, closeness in learning.near.items():
            if (other := self.get(id)) and other.scope == self.labels:
                closest = sorted(other.near.items(), key=lambda each: each[1])
                self.put(replace(other, near=dict([*closest[-_NEAR:], (learning.id, closeness)])))

    def support(self, id: str, evidence: Evidence) -> None:
        """Add evidence. A thread counts once for each topic."""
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
        if self[id].status == "disputed" and self[id].scope == self.labels:
            self.put(replace(self[id], status="current", successor=None, reason=None))

    def dispute(self, id: str, by: str, reason: str) -> None:
        if self[id].scope != self.labels or self.leader(by).id == id:
            return
        self.put(replace(self[id], status="disputed", successor=self.leader(by).id, reason=reason))
        self._hand_over(id, by)

    def retire(
        self, id: str, by: str | None, reason: str, at: datetime, role: Role, topics: Collection[str] = ()
    ) -> str:
        """Replace a learning on all its topics or on some, or withdraw it. Returns the id of what went."""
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
        """A learning has gone. Of those that it disputed, the first in rank is current again."""
        if orphans := [each for each in self.live() if each.successor == id]:
            first = max(reversed(orphans), key=rank)
            self.uphold(first.id)
            self._hand_over(id, first.id)

    def _hand_over(self, loser: str, winner: str) -> None:
        leader = self.leader(winner).id
        for each in self.live():
            if each.successor == loser:
                self.put(replace(each, successor=leader))


def rank(learning: Learning) -> tuple[bool, datetime]:
    """Of two that disagree, the higher comes first: a person's before an agent's, then the later."""
    return learning.stated_at is not None, learning.stated_at or learning.at


def summed(learning: Learning) -> Learning:
    """With the fields that sum up its evidence."""
    stated = [each for each in learning.evidence if each.role == "person" or each.origin == "said"]
    stated.sort(key=lambda each: each.at, reverse=True)
    return replace(
        learning,
        evidence_count=len(learning.evidence),
        stated_at=stated[0].at if stated else None,
        said=next((each.said for each in stated if each.said), None),
    )


def correct(ledger: Ledger, id: str, correction: Learning) -> Learning:
    """Replace a learning wherever it held, whatever its date. The rest of its dispute ranks after it."""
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
    """It and those `paired` with it all hold, unless it holds `alone`."""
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
    """Bring a version back, with its own dates, in place of what holds now."""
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
    pieces = _on_each_topic(learning, Evidence(learning.text, at, verdict=learning.verdict, origin=origin))
    reasons = {each.topic: each.text for each in learning.standings}
    return [replace(each, text=reasons.get(each.topic, each.text)) for each in pieces]


def _on_each_topic(learning: Learning, evidence: Evidence) -> list[Evidence]:
    """Replacement goes topic by topic, so a learning with a subject needs evidence for each."""
    latest = sorted(learning.evidence, key=lambda each: each.at)
    topics = {each.topic_key: each.topic for each in latest if learning.subject} or {"": learning.topic}
    return [replace(evidence, topic=topic) for topic in topics.values()]


def _joined(old: Evidence, new: Evidence) -> Evidence:
    """One thread's two pieces as one. An agent's repeat doesn't date a person's word anew."""
    lead = max(old, new, key=lambda each: (each.role == "person", each.at))
    joined = replace(lead, thread_id=old.thread_id or new.thread_id, said=lead.said or old.said or new.said)
    texts = (old.text, *old.also)
    if forms.exact(new.text) in map(forms.exact, texts):
        return replace(joined, text=old.text, topic=old.topic, also=old.also)
    return replace(joined, text=new.text, topic=new.topic, also=texts)


def _resting_on(learning: Learning, evidence: tuple[Evidence, ...]) -> Learning:
    # A verdict's reason belongs to its topic.
    text = evidence[0].text if keys.is_verdict(learning) else learning.text
    at = max(each.at for each in evidence)
    return replace(learning, text=text, evidence=evidence, topic=evidence[0].topic, at=at)
