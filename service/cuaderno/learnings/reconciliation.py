"""Decide which known learnings each candidate repeats, replaces, withdraws or disputes.

No I/O and no model: what the models found comes in as `relations`.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, TypeAlias

from cuaderno.core.labels import Labels
from cuaderno.language import forms
from cuaderno.learnings import keys, reasons
from cuaderno.learnings.history import Ledger
from cuaderno.learnings.records import Candidate
from cuaderno.types import Consolidation, Evidence, Learning, LeftOut

Relation: TypeAlias = Literal["repeats", "conflicts", "compatible"]
Relations: TypeAlias = Mapping[str, Mapping[str, Relation]]
"""By a candidate's id, then by the id of a known learning or an earlier candidate."""

_SAME_SUBJECT = "a later learning has the same subject and topic"
_NAMED = "a later entry replaces it"


@dataclass(frozen=True)
class Outcome:
    """What some candidates did to a ledger."""

    ledger: Ledger
    report: Consolidation
    homes: Mapping[str, str]
    """For a candidate's id: the learning that now holds its evidence, or that it withdrew."""


def reconcile(
    labels: Labels,
    candidates: Sequence[Candidate],
    known: Sequence[Learning],
    relations: Relations,
    standing: Collection[tuple[str, str]] = (),
) -> Outcome:
    """Settle the candidates of one notebook or one call among the `known` learnings.

    `standing` has the id and the topic of each learning that the notebook's older entries still state.
    """
    return _Reconciliation(Ledger(labels, known), candidates, relations, standing).outcome()


class _Reconciliation:
    def __init__(
        self,
        ledger: Ledger,
        candidates: Sequence[Candidate],
        relations: Relations,
        standing: Collection[tuple[str, str]],
    ) -> None:
        self._ledger, self._candidates, self._relations = ledger, candidates, relations
        self._homes: dict[str, str] = {}
        self._done = defaultdict[str, dict[str, str]](dict)
        self._left_out: list[LeftOut] = []
        self._ended = {id for each in candidates for id in (*each.replaces, *each.withdraws)}
        # What the notebook itself states, by learning and topic. Its entries never unseat each other.
        self._stated = {
            (repeat.id, each.evidence.topic_key)
            for each in candidates
            if each.is_new and (repeat := self._repeated(each)) and repeat.id not in self._ended
        }
        self._stated |= {
            (id, each.evidence.topic_key) for each in candidates for id in set(each.confirms) - self._ended
        }
        self._standing = {(id, topic) for id, topic in standing if id not in self._ended}

    def outcome(self) -> Outcome:
        # Marks go last, so that a copy of what they end brings nothing back.
        for each in sorted(self._candidates, key=lambda each: bool(each.replaces or each.withdraws)):
            for id in each.confirms:
                self._confirm(each, id)
            if each.is_new:
                self._settle(each)
            for id in each.withdraws:
                self._withdraw(each, id)
        self._put_a_persons_entries_first()
        return Outcome(self._ledger, self._ledger.report(self._done, self._left_out), self._homes)

    def _confirm(self, candidate: Candidate, id: str) -> None:
        """Apply a `confirms` mark."""
        if (known := self._ledger.get(id)) is None:
            return
        self._homes[candidate.learning.id] = id
        if not known.live:
            self._leave_out(candidate, reasons.ENDED, id)
        elif known.scope != self._ledger.labels:
            self._leave_out(candidate, reasons.INHERITED, id)
        else:
            text = known.text if known.verdict != candidate.evidence.verdict else candidate.evidence.text
            self._ledger.support(
                id, replace(candidate.evidence, text=text or known.text, verdict=known.verdict)
            )
            self._done["merged"][id] = "confirmed"
            self._contest(candidate, id, id)

    def _withdraw(self, candidate: Candidate, id: str) -> None:
        """Apply a `withdraws` mark, if its writer may end that learning."""
        known, evidence = self._ledger.get(id), candidate.evidence
        if known is None:
            return
        self._homes.setdefault(candidate.learning.id, id)
        if known.status == "replaced":
            self._leave_out(candidate, reasons.ENDED, id)
        elif known.live and not _has_authority(candidate, known):
            self._leave_out(candidate, reasons.OUTRANKED, id)
        elif known.live and _is_later(known, evidence, known.at):
            self._leave_out(candidate, reasons.OVERTAKEN, id)
        elif known.live:
            reason = f"{'a person' if evidence.role == 'person' else 'an agent'} said that it no longer holds"
            reason = candidate.why or reason
            gone = self._ledger.retire(id, None, reason, evidence.at, evidence.role)
            self._done["withdrawn"][gone] = reason

    def _settle(self, candidate: Candidate) -> None:
        """Merge a candidate into the learning that it repeats, or add it; then end or dispute its rivals."""
        ledger, new, evidence = self._ledger, candidate.learning, candidate.evidence
        past = [
            each for each in self._same(candidate) if not each.live and _ended_on_its_topic(each, evidence)
        ]
        if shared := self._shared(candidate, past):
            self._homes[new.id] = shared.id
            self._leave_out(candidate, reasons.INHERITED, shared.id)
            return
        if ended := self._ended_since(candidate, past):
            if ended.evidence and ended.until and evidence.at < ended.until:
                ledger.support(ended.id, evidence)
            self._homes[new.id] = ended.id
            self._leave_out(candidate, reasons.ENDED, ended.id)
            return
        repeat = self._repeated(candidate)
        rivals = self._rivals(candidate, repeat)
        later = [each for each in rivals if _is_later(each, evidence, _latest(each, evidence.topic_key))]
        if later := [each for each in later if bool(each.stated_at) == (evidence.role == "person")]:
            self._file_in_history(candidate, later[0])
            return

        home = self._homes[new.id] = (repeat or new).id
        self._stated.add((home, evidence.topic_key))
        if repeat:
            ledger.support(home, evidence)
            ledger.name(home, new.subject)
            if home not in self._done["promoted"]:
                self._done["merged"][home] = _why_merged(new, repeat)
        else:
            # It also takes over the pairs of what it replaces, such as a rewording of the old value.
            inherited = (pair for id in candidate.replaces for pair in (ledger.get(id) or new).near.items())
            near = {id: n for id, n in (*inherited, *new.near.items()) if id not in candidate.replaces}
            ledger.add(replace(new, near=near))
            self._done["promoted"][home] = _why_promoted(candidate, bool(rivals))

        # A repeat opens no dispute, but may turn one.
        opponents = [home] if repeat else self._related(candidate, "conflicts")
        if evidence.role != "person":  # It brings back what a person had replaced.
            outdated = [each for each in past if not self._standing_above(each)]
            opponents += [each.id for each in outdated if (heir := ledger.heir(each.id)) and heir.stated_at]
        named = [known for id in candidate.replaces if id != home and (known := ledger.get(id))]
        for known in (*named, *(each for each in rivals if each.id not in candidate.replaces)):
            if self._replace(candidate, home, ledger[known.id]):
                opponents += filter(None, [known.successor])
            else:
                opponents.append(known.id)
        for id in opponents:
            if heir := ledger.heir(id):
                self._contest(candidate, home, heir.id)

    def _replace(self, candidate: Candidate, home: str, known: Learning) -> bool:
        """Replace a known learning with the candidate's. False if the candidate may only dispute it."""
        evidence, is_named = candidate.evidence, known.id in candidate.replaces
        at = known.at if is_named else _latest(known, evidence.topic_key)
        if known.live and not _has_authority(candidate, known):
            self._leave_out(candidate, reasons.DISPUTES, known.id, kept=True)
            return False
        if not known.live or _is_later(known, evidence, at) or (not is_named and at > evidence.at):
            return False
        # A verdict is given for a topic. Any other learning that is named goes whole.
        by_topic = not is_named or (known.kind == "source" and _on(known, evidence.topic_key))
        reason, topics = _NAMED if is_named else _SAME_SUBJECT, [evidence.topic_key] if by_topic else []
        gone = self._ledger.retire(known.id, home, reason, evidence.at, evidence.role, topics)
        self._done["replaced"][gone] = reason
        self._done["merged"].pop(gone, None)
        return True

    def _contest(self, candidate: Candidate, ours: str, theirs: str) -> None:
        """Open a dispute between a candidate's learning and another, or the one that disputes that."""
        ledger = self._ledger
        leader = ledger.leader(theirs)
        if leader.id == ours or not leader.live or any(id == leader.id for id, _ in self._stated):
            return
        if self._stands_beside(candidate, leader):
            return
        if leader.stated_at and ledger[ours].stated_at and candidate.evidence.role != "person":
            return  # Between two persons' learnings, an agent's word changes nothing.
        ledger.contest(ours, leader.id)

    def _put_a_persons_entries_first(self) -> None:
        """In one notebook too, an agent's entry on a subject that a person wrote there is disputed."""
        ledger, homes = self._ledger, self._homes
        settled = [each for each in self._candidates if each.is_new and keys.about(each.learning)]
        typed = {
            (keys.about(each.learning), each.evidence.topic_key): homes[each.learning.id]
            for each in settled
            if (each.evidence.role, each.evidence.origin) == ("person", "notebook")
        }
        for each in settled:
            home = ledger[homes[each.learning.id]]
            theirs = typed.get((keys.about(each.learning), each.evidence.topic_key))
            if theirs and ledger[theirs].live and home.status == "current" and not home.stated_at:
                ledger.dispute(home.id, theirs, reasons.AGAINST_A_PERSON)

    def _file_in_history(self, candidate: Candidate, successor: Learning) -> None:
        """Add a candidate that arrived after a later version, as one that held until the next version."""
        ledger, new, evidence = self._ledger, candidate.learning, candidate.evidence
        versions = [each for each in ledger.resembling(new) if keys.about(each) == keys.about(new)]
        pieces = (piece for each in versions for piece in _on(each, evidence.topic_key))
        following = min(
            (each for each in pieces if each.at > new.at), key=lambda each: each.at, default=evidence
        )
        for each in versions:
            if each.until and each.at <= new.at < each.until and _on(each, evidence.topic_key):
                cut = replace(each.periods[-1], until=max(new.at, each.periods[-1].since))
                ledger.put(replace(each, periods=(*each.periods[:-1], cut)))
        ledger.add(new)
        self._homes[new.id] = ledger.retire(new.id, successor.id, _SAME_SUBJECT, following.at, following.role)
        self._done["replaced"][new.id] = _SAME_SUBJECT

    def _leave_out(self, candidate: Candidate, reason: str, id: str, *, kept: bool = False) -> None:
        """Report a candidate as left out or, if it is `kept`, only its `replaces` mark."""
        if not kept:
            self._left_out.append(LeftOut(candidate.learning.text or f"#{id[: keys.SHORT_ID]}", reason, id))
        elif id in candidate.replaces:
            self._left_out.append(LeftOut(f"(replaces #{id[: keys.SHORT_ID]})", reason, id))

    def _related(self, candidate: Candidate, relation: Relation) -> list[str]:
        """The ids of the learnings to which the models found that a candidate has this relation."""
        found = self._relations.get(candidate.learning.id, {})
        ids = (self._homes.get(id, id) for id, how in found.items() if how == relation)
        return [id for id in ids if id not in candidate.replaces and self._ledger.get(id)]

    def _same(self, candidate: Candidate) -> list[Learning]:
        """The scope's learnings, live or not, that a candidate repeats exactly or in other words."""
        new, reworded = candidate.learning, self._related(candidate, "repeats")
        alike = self._ledger.resembling(new, reworded)
        return [each for each in alike if each.id in reworded or keys.is_repeat(new, each)]

    def _shared(self, candidate: Candidate, past: Sequence[Learning]) -> Learning | None:
        """The ancestor's learning that a candidate repeats, if it was shared from here and nothing is new."""
        above = next(filter(None, map(self._standing_above, past)), None)
        is_news = above and (candidate.replaces or self._repeated(candidate) or self._rivals(candidate, None))
        return None if is_news else above

    def _standing_above(self, past: Learning) -> Learning | None:
        """The live learning of an ancestor that an ended one became when it was shared."""
        found = self._ledger.get(past.successor) if past.reason == reasons.SHARED else None
        return found if found and found.live else None

    def _ended_since(self, candidate: Candidate, past: Sequence[Learning]) -> Learning | None:
        """The ended version that a candidate repeats, if it is older than that end or can't undo it."""
        evidence = candidate.evidence
        for each in sorted(past, key=lambda each: each.until or each.at):
            period = each.periods[-1]
            again = evidence.thread_id and any(
                piece.thread == evidence.thread and piece.at >= evidence.at for piece in each.evidence
            )
            barred = each.status == "withdrawn" and period.ended_by == "person" and evidence.role != "person"
            if again or (period.until and evidence.at < period.until):
                return each
            if barred and not self._repeated(candidate):
                return each
        return None

    def _repeated(self, candidate: Candidate) -> Learning | None:
        """The live learning that a candidate repeats. An exact repeat comes first."""
        found = [each for each in self._same(candidate) if each.live]
        return max(
            found, key=lambda each: keys.wording(each) == keys.wording(candidate.learning), default=None
        )

    def _rivals(self, candidate: Candidate, repeat: Learning | None) -> list[Learning]:
        """The live learnings that have a candidate's subject on its topic, and that it may replace."""
        subject, topic = keys.about(candidate.learning), candidate.evidence.topic_key
        return [
            each
            for each in self._ledger.resembling(candidate.learning)
            if subject and each.live and each is not repeat and keys.about(each) == subject
            if _on(each, topic) and (each.id, topic) not in self._stated
            if not self._stands_beside(candidate, each, topic)
        ]

    def _stands_beside(self, candidate: Candidate, known: Learning, topic: str | None = None) -> bool:
        """Whether an older entry of this notebook states `known`. What a person typed still comes first."""
        if not any(id == known.id and topic in (None, on) for id, on in self._standing):
            return False
        typed = [
            each.role == "person" and each.origin != "said" for each in (candidate.evidence, *known.evidence)
        ]
        return typed[0] == any(typed[1:]) and (not known.stated_at or candidate.evidence.role == "person")


def _has_authority(candidate: Candidate, known: Learning) -> bool:
    """Whether a candidate may end a learning. One that a person stated needs a person's word about it."""
    evidence = candidate.evidence
    if known.stated_at is None:
        return True
    return evidence.role == "person" and (evidence.origin != "said" or known.id in candidate.overrules)


def _ended_on_its_topic(past: Learning, evidence: Evidence) -> bool:
    """Whether an ended learning is one that ended as a whole, or on the topic of this evidence."""
    by_topic = past.kind == "source" or past.reason == _SAME_SUBJECT
    return not by_topic or bool(_on(past, evidence.topic_key))


def _is_later(known: Learning, evidence: Evidence, at: datetime) -> bool:
    """Whether a learning was backed after the evidence, by its rank or higher. Agents last did so `at`."""
    if evidence.role == "person":
        return (
            known.stated_at is not None
            and min(known.stated_at, max(at, known.periods[-1].since)) > evidence.at
        )
    return at > evidence.at


def _on(learning: Learning, topic: str) -> list[Evidence]:
    """A learning's evidence on a topic."""
    return [each for each in learning.evidence if each.topic_key == topic]


def _latest(learning: Learning, topic: str) -> datetime:
    return max(each.at for each in _on(learning, topic))


def _why_merged(new: Learning, known: Learning) -> str:
    if keys.is_verdict(new):
        return "the same verdict on a known source"
    return "a repeat" if forms.exact(new.text) == forms.exact(known.text) else "a paraphrase"


def _why_promoted(candidate: Candidate, has_rivals: bool) -> str:
    kind = candidate.learning.kind
    if candidate.evidence.origin == "said":
        return "a person stated it"
    if candidate.replaces:
        return "a change to an earlier learning"
    if has_rivals:
        return "the latest on its subject and topic"
    return "a new verdict on a source" if kind == "source" else f"a new {kind}"
