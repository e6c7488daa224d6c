"""How new learnings settle among the known ones: repeats merge, the same subject replaces. Pure."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from uuid import UUID, uuid4

from cuaderno.core.text import normalised
from cuaderno.learnings.learning import Evidence, Learning
from cuaderno.store.digests import digest


@dataclass(frozen=True)
class Outcome:
    changed: tuple[Learning, ...]
    """Every learning to save."""
    promoted: tuple[Learning, ...]
    merged: tuple[Learning, ...]
    replaced: tuple[Learning, ...]


def wording(learning: Learning) -> UUID | None:
    """The same for a learning and its repeat. Episodes never merge."""
    if learning.kind == "episode":
        return None
    # The text "5 s" means one thing under the subject "timeout" and another under "backoff".
    text, subject = normalised(learning.text), normalised(learning.subject or "")
    return digest(
        "\n".join((learning.kind, learning.verdict or "", "" if subject in text else subject, text))
    )


def about(learning: Learning) -> UUID | None:
    """The same for learnings that replace each other where they share a topic."""
    if learning.kind == "episode" or not learning.subject:
        return None
    return digest(f"{learning.kind}\n{normalised(learning.subject)}")


def reconcile(candidates: Sequence[Learning], known: Sequence[Learning]) -> Outcome:
    """Each candidate has one piece of evidence. `known` has whatever shares a wording or a subject."""
    before = {learning.id: learning for learning in known}
    state = dict(before)
    stated = {(wording(candidate), _topic(candidate.evidence[0])) for candidate in candidates}
    promoted: list[str] = []
    merged: list[str] = []
    replaced: list[str] = []
    for candidate in candidates:
        [evidence] = candidate.evidence
        topic = _topic(evidence)
        live = [each for each in state.values() if each.status != "replaced"]
        repeat = next(
            (each for each in live if wording(candidate) and wording(each) == wording(candidate)), None
        )
        rivals = [
            each
            for each in live
            if about(candidate)
            and about(each) == about(candidate)
            and _on(each, topic)
            and (wording(each), topic) not in stated
        ]
        if rivals and (old := _stated_before(candidate, rivals, known)):
            merged.append(old.id)
            continue
        newer = [rival for rival in rivals if max(each.at for each in _on(rival, topic)) > candidate.at]
        if newer:
            state[candidate.id] = replace(candidate, status="replaced", successor=newer[0].id)
            replaced.append(candidate.id)
            continue
        winner = _supported(repeat, candidate) if repeat else candidate
        state[winner.id] = winner
        (merged if repeat else promoted).append(winner.id)
        for rival in rivals:
            parts = _retired(rival, topic, winner)
            state.update({part.id: part for part in parts})
            replaced.append(parts[0].id)
    return Outcome(
        changed=tuple(learning for id, learning in state.items() if learning != before.get(id)),
        promoted=tuple(state[id] for id in promoted),
        merged=tuple(state[id] for id in dict.fromkeys(merged) if id not in promoted),
        replaced=tuple(state[id] for id in replaced),
    )


def _topic(evidence: Evidence) -> str:
    return normalised(evidence.topic or "")


def _on(learning: Learning, topic: str) -> tuple[Evidence, ...]:
    return tuple(each for each in learning.evidence if _topic(each) == topic)


def _has_evidence_like(learning: Learning, evidence: Evidence) -> bool:
    return evidence.thread is not None and any(
        each.thread == evidence.thread for each in _on(learning, _topic(evidence))
    )


def _stated_before(
    candidate: Learning, rivals: Sequence[Learning], known: Sequence[Learning]
) -> Learning | None:
    """What a reopened thread already promoted, and another has replaced since. It stays replaced."""
    [evidence] = candidate.evidence
    if evidence.thread_id is None or any(_has_evidence_like(rival, evidence) for rival in rivals):
        return None
    same = (each for each in known if each.status == "replaced" and wording(each) == wording(candidate))
    return next((each for each in same if _has_evidence_like(each, evidence)), None)


def _supported(learning: Learning, repeat: Learning) -> Learning:
    [evidence] = repeat.evidence
    if _has_evidence_like(learning, evidence):
        return learning
    return replace(
        learning,
        subject=learning.subject or repeat.subject,
        at=max(learning.at, evidence.at),
        evidence=(*learning.evidence, evidence),
    )


def _retired(learning: Learning, topic: str, winner: Learning) -> list[Learning]:
    """The part that is replaced, then the part that still holds for other topics, if any."""
    lost = _on(learning, topic)
    kept = tuple(each for each in learning.evidence if _topic(each) != topic)
    gone = replace(learning, status="replaced", successor=winner.id)
    if not kept:
        return [gone]
    return [_resting_on(replace(gone, id=uuid4().hex), lost), _resting_on(learning, kept)]


def _resting_on(learning: Learning, evidence: tuple[Evidence, ...]) -> Learning:
    return replace(learning, evidence=evidence, topic=evidence[0].topic, at=max(each.at for each in evidence))
