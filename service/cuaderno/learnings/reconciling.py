"""How new learnings settle among the known ones. Pure: what the models found comes in as `relations`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, TypeAlias

from cuaderno.core.text import normalised
from cuaderno.learnings import keys
from cuaderno.learnings.learning import Consolidation, Evidence, Learning, LeftOut
from cuaderno.learnings.ledger import Ledger, same_thread

Relation: TypeAlias = Literal["repeats", "conflicts", "excludes", "compatible"]
"""`excludes` is a conflict of which the judge said that only the later learning holds."""
Relations: TypeAlias = Mapping[str, Mapping[str, Relation]]
"""By a candidate's id, then by the id of a known learning or an earlier candidate."""

_SAME_SUBJECT = "a later learning has the same subject and topic"
_CONTRADICTED = "a later learning seems to contradict it"
_JUDGED = "the judge found that a later learning contradicts it"


@dataclass(frozen=True)
class Outcome:
    ledger: Ledger
    report: Consolidation
    homes: Mapping[str, str]
    """For each candidate's id: the id of the learning that now holds its evidence."""


def reconcile(candidates: Sequence[Learning], known: Sequence[Learning], relations: Relations) -> Outcome:
    """The candidates are one call's, or one notebook's. Each has one piece of evidence."""
    return _Settling(candidates, known, relations).outcome()


def is_repeat(candidate: Learning, other: Learning) -> bool:
    """Whether it repeats the other so plainly that no model is needed."""
    if candidate.kind == "episode" or (candidate.kind, candidate.verdict) != (other.kind, other.verdict):
        return False
    if not other_subjects(candidate, other) and normalised(candidate.text) in map(normalised, other.texts):
        return True
    return keys.wording(candidate) == keys.wording(other)


def other_subjects(one: Learning, other: Learning) -> bool:
    return bool(one.subject and other.subject and normalised(one.subject) != normalised(other.subject))


class _Settling:
    def __init__(
        self, candidates: Sequence[Learning], known: Sequence[Learning], relations: Relations
    ) -> None:
        self._candidates, self._relations = candidates, relations
        self._ledger = Ledger(known)
        self._homes: dict[str, str] = {}
        self._reasons: dict[str, dict[str, str]] = {"promoted": {}, "merged": {}, "replaced": {}}
        self._left_out: list[LeftOut] = []
        # What the notebook itself states, by learning and topic. Its entries never unseat each other.
        self._stated = {
            (repeat.id, candidate.evidence[0].topic_key)
            for candidate in candidates
            if (repeat := self._repeated(candidate))
        }

    def outcome(self) -> Outcome:
        ledger = self._ledger
        for candidate in self._candidates:
            self._settle(candidate)
        lists = {
            name: tuple(replace(ledger[id], reason=reason) for id, reason in reasons.items())
            for name, reasons in self._reasons.items()
        }
        were_disputed = {id for id, each in ledger.before.items() if each.status == "disputed"}
        disputed = [
            each for each in ledger.live() if each.status == "disputed" and each.id not in were_disputed
        ]
        report = Consolidation(
            lists["promoted"], lists["merged"], lists["replaced"], tuple(self._left_out), tuple(disputed)
        )
        return Outcome(ledger, report, self._homes)

    def _settle(self, candidate: Learning) -> None:
        ledger, [evidence] = self._ledger, candidate.evidence
        repeat = self._repeated(candidate)
        rivals = self._rivals(candidate, repeat)
        opponents = self._opponents(candidate, repeat)
        past = [each for each in ledger.all() if each.status == "replaced" and self._same(candidate, each)]

        if earlier := self._first_stated(evidence, [*filter(None, [repeat]), *past], [*rivals, *opponents]):
            # A reopened thread still has its old entries. They are no news, and outrank nothing newer.
            holder, at = earlier
            if holder.status == "replaced":
                reason = "this thread stated it before, and it has been replaced since"
                self._left_out.append(LeftOut(candidate.text, reason, holder.id))
                return
            evidence = replace(evidence, at=at)
            candidate = replace(candidate, at=at, evidence=(evidence,))

        if later := [each for each in rivals if _latest(each, evidence.topic_key) > candidate.at]:
            version = next((each for each in past if _on(each, evidence.topic_key)), None)
            if version:
                ledger.support(version.id, evidence)
            else:
                ledger.put(replace(candidate, status="replaced", successor=later[0].id, reason=_SAME_SUBJECT))
            self._homes[candidate.id] = (version or candidate).id
            self._reasons["replaced"][(version or candidate).id] = _SAME_SUBJECT
            return

        home = self._homes[candidate.id] = (repeat or candidate).id
        self._stated.add((home, evidence.topic_key))
        if repeat:
            ledger.support(home, evidence)
            ledger.name(home, candidate.subject)
            if home not in self._reasons["promoted"]:
                self._reasons["merged"][home] = _why_merged(candidate, repeat)
        else:
            ledger.put(candidate)
            self._reasons["promoted"][home] = _why_promoted(candidate, bool(rivals))
        for rival in rivals:
            gone = ledger.retire(rival.id, home, _SAME_SUBJECT, [evidence.topic_key])
            self._reasons["replaced"][gone] = _SAME_SUBJECT
        for opponent in opponents:
            self._contest(home, opponent.id, self._relation(candidate, opponent) == "excludes")

    def _contest(self, ours: str, theirs: str, judged: bool) -> None:
        ledger = self._ledger
        if "replaced" in (ledger[ours].status, ledger[theirs].status):
            return
        if judged:
            loser, winner = (ours, theirs) if ledger[theirs].at > ledger[ours].at else (theirs, ours)
            self._reasons["replaced"][ledger.retire(loser, winner, _JUDGED)] = _JUDGED
            self._reasons["promoted"].pop(loser, None)
            return
        # To contradict a disputed learning is to give yet another value for what its successor states.
        leader = ledger.leader(theirs)
        if leader.id == ours or self._is_stated(leader):
            return
        if leader.at > ledger[ours].at:
            if ledger[ours].status == "current":
                ledger.dispute(ours, leader.id, _CONTRADICTED)
            return
        if ledger[ours].successor == leader.id:
            ledger.uphold(ours)
        ledger.dispute(leader.id, ours, _CONTRADICTED)

    def _relation(self, candidate: Learning, other: Learning) -> Relation | None:
        found = self._relations.get(candidate.id, {})
        return next((each for id, each in found.items() if self._homes.get(id, id) == other.id), None)

    def _same(self, candidate: Learning, other: Learning) -> bool:
        return is_repeat(candidate, other) or self._relation(candidate, other) == "repeats"

    def _repeated(self, candidate: Learning) -> Learning | None:
        found = [each for each in self._ledger.live() if self._same(candidate, each)]
        return max(found, key=lambda each: keys.wording(each) == keys.wording(candidate), default=None)

    def _rivals(self, candidate: Learning, repeat: Learning | None) -> list[Learning]:
        """Those with the same subject on the same topic."""
        subject, topic = keys.about(candidate), candidate.evidence[0].topic_key
        return [
            each
            for each in self._ledger.live()
            if subject and each is not repeat and keys.about(each) == subject
            if _on(each, topic) and (each.id, topic) not in self._stated
        ]

    def _opponents(self, candidate: Learning, repeat: Learning | None) -> list[Learning]:
        """Those that it contradicts. A repeat opens no dispute, but may turn one."""
        if repeat:
            found = [self._ledger.leader(repeat.id)]
        else:
            contrary = ("conflicts", "excludes")
            found = [each for each in self._ledger.live() if self._relation(candidate, each) in contrary]
        return [each for each in found if each is not repeat and not self._is_stated(each)]

    def _is_stated(self, learning: Learning) -> bool:
        return any(id == learning.id for id, _ in self._stated)

    def _first_stated(
        self, evidence: Evidence, versions: Sequence[Learning], others: Sequence[Learning]
    ) -> tuple[Learning, datetime] | None:
        """Where and when this thread stated it before, unless it said otherwise in between."""

        def own(learning: Learning) -> list[datetime]:
            pieces = _on(learning, evidence.topic_key) if learning.kind == "source" else learning.evidence
            return [each.at for each in pieces if each.thread_id and same_thread(each, evidence)]

        found = next(((each, max(times)) for each in versions if (times := own(each))), None)
        if found is None or evidence.thread_id is None or any(map(own, others)):
            return None
        return None if evidence.origin == "said" and evidence.at > found[1] else found


def _on(learning: Learning, topic: str) -> list[Evidence]:
    return [each for each in learning.evidence if each.topic_key == topic]


def _latest(learning: Learning, topic: str) -> datetime:
    return max(each.at for each in _on(learning, topic))


def _why_merged(candidate: Learning, known: Learning) -> str:
    if keys.is_verdict(candidate):
        return "the same verdict on a known source"
    return "a repeat" if normalised(candidate.text) == normalised(known.text) else "a paraphrase"


def _why_promoted(candidate: Learning, replaces: bool) -> str:
    if candidate.evidence[0].origin == "said":
        return "a person stated it"
    if replaces:
        return "the latest on its subject and topic"
    return "a new verdict on a source" if candidate.kind == "source" else f"a new {candidate.kind}"
