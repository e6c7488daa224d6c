"""A working copy of some of a scope's learnings, and the few moves by which they change. No I/O.

Each move keeps one rule: a disputed learning's `successor` is a current learning.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace

from cuaderno.core.text import normalised
from cuaderno.learnings import keys
from cuaderno.learnings.learning import Evidence, Learning


class Ledger:
    def __init__(self, known: Iterable[Learning]) -> None:
        self.before = {learning.id: learning for learning in known}
        self._now = dict(self.before)

    def __getitem__(self, id: str) -> Learning:
        return self._now[id]

    def all(self) -> list[Learning]:
        return list(self._now.values())

    def live(self) -> list[Learning]:
        return [each for each in self._now.values() if each.status != "replaced"]

    def changed(self) -> list[Learning]:
        return [each for id, each in self._now.items() if each is not self.before.get(id)]

    def leader(self, id: str) -> Learning:
        """The learning itself, or the one that disputes it."""
        learning = self[id]
        return (
            self._now.get(learning.successor or "", learning) if learning.status == "disputed" else learning
        )

    def put(self, learning: Learning) -> None:
        self._now[learning.id] = learning

    def support(self, id: str, evidence: Evidence) -> None:
        """Add evidence. A thread counts once for each topic."""
        learning, place = self[id], len(self[id].evidence)
        for number, each in enumerate(learning.evidence):
            if same_thread(each, evidence) and each.topic_key == evidence.topic_key:
                place, evidence = number, _joined(each, evidence)
                if evidence == each:
                    return
                break
        pieces = (*learning.evidence[:place], evidence, *learning.evidence[place + 1 :])
        self.put(replace(learning, at=max(learning.at, evidence.at), evidence=pieces))

    def name(self, id: str, subject: str | None) -> None:
        """Give a learning that has no subject the one that its repeat came with."""
        if subject and not self[id].subject:
            named = replace(self[id], subject=subject)
            if all(each.id == id or keys.wording(each) != keys.wording(named) for each in self.live()):
                self.put(named)

    def uphold(self, id: str) -> None:
        if self[id].status != "current":
            self.put(replace(self[id], status="current", successor=None, reason=None))

    def dispute(self, id: str, by: str, reason: str) -> None:
        self.put(replace(self[id], status="disputed", successor=self.leader(by).id, reason=reason))
        self._hand_over(id, by)

    def retire(self, id: str, by: str, reason: str, topics: Collection[str] | None = None) -> str:
        """Replace a learning, on all its topics or on some. Returns the id of the replaced part."""
        learning = self[id]
        gone = replace(learning, status="replaced", successor=by, reason=reason)
        kept = tuple(each for each in learning.evidence if topics and each.topic_key not in topics)
        if kept:
            lost = tuple(each for each in learning.evidence if each not in kept)
            gone = _resting_on(replace(gone, id=keys.new_id()), lost)
            self.put(_resting_on(learning, kept))
        else:
            if self[by].successor == id:
                self.uphold(by)
            self._hand_over(id, by)
        self.put(gone)
        return gone.id

    def _hand_over(self, loser: str, winner: str) -> None:
        leader = self.leader(winner).id
        for each in self.live():
            if each.successor == loser:
                self.put(replace(each, successor=leader))


def same_thread(one: Evidence, other: Evidence) -> bool:
    return one.thread is not None and one.thread == other.thread


def _joined(old: Evidence, new: Evidence) -> Evidence:
    texts = (old.text, *old.also)
    old = replace(old, at=max(old.at, new.at), thread_id=old.thread_id or new.thread_id)
    if normalised(new.text) in map(normalised, texts):
        return old
    return replace(old, text=new.text, topic=new.topic, also=texts)


def _resting_on(learning: Learning, evidence: tuple[Evidence, ...]) -> Learning:
    # A verdict's reason belongs to its topic.
    text = evidence[0].text if keys.is_verdict(learning) else learning.text
    at = max(each.at for each in evidence)
    return replace(learning, text=text, evidence=evidence, topic=evidence[0].topic, at=at)
