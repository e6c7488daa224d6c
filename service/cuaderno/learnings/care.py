"""What a person does to a learning: correct, confirm or restore it. Pure."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from cuaderno.core.errors import InvalidInput
from cuaderno.learnings import keys
from cuaderno.learnings.learning import Evidence, Learning, Origin
from cuaderno.learnings.ledger import Ledger
from cuaderno.learnings.reconciling import is_repeat


def correct(ledger: Ledger, id: str, correction: Learning) -> Learning:
    """Replace a learning wherever it held, whatever its date."""
    old = _not_replaced(ledger[id], "correct")
    at = max(correction.at, old.at)
    evidence = _on_each_topic(old, replace(correction.evidence[0], at=at, origin="correct"))
    home = next((each for each in ledger.live() if each.id != id and is_repeat(correction, each)), None)
    if home is None:
        home = replace(correction, at=at, topic=old.topic, evidence=())
        ledger.put(home)
    _back(ledger, home.id, evidence)
    ledger.retire(id, home.id, "a person corrected it")
    return ledger[home.id]


def confirm(ledger: Ledger, id: str, now: datetime, *, alone: bool) -> Learning:
    learning = _not_replaced(ledger[id], "confirm")
    leader = ledger.leader(id).id
    _back(ledger, id, _word_of_a_person(learning, now, "confirm"))
    for each in ledger.live() if alone else []:
        if each.id != id and leader in (each.id, each.successor):
            ledger.retire(each.id, id, "a person confirmed another in its place")
    return ledger[id]


def restore(ledger: Ledger, id: str, now: datetime) -> Learning:
    """Bring a replaced version back, in place of what holds now."""
    version = ledger[id]
    if version.status != "replaced":
        raise InvalidInput(f"The learning {id} is {version.status}; only a replaced one can be restored.")
    topics = {each.topic_key for each in version.evidence} if version.subject else None
    losers = _in_its_place(ledger, version)
    home = next((each for each in ledger.live() if keys.wording(each) == keys.wording(version)), version)
    at = max([now, *(each.at for each in losers)])
    _back(ledger, home.id, _word_of_a_person(version, at, "restore"))
    for loser in losers:
        if loser.id != home.id:
            shares = topics and topics & {each.topic_key for each in loser.evidence}
            ledger.retire(loser.id, home.id, "a person restored an earlier version", shares or None)
    return ledger[home.id]


def _in_its_place(ledger: Ledger, version: Learning) -> list[Learning]:
    topics = {each.topic_key for each in version.evidence}
    rivals = [
        each
        for each in ledger.live()
        if version.subject and keys.about(each) == keys.about(version)
        if any(piece.topic_key in topics for piece in each.evidence)
    ]
    heir = version
    while heir.status == "replaced" and heir.successor:
        heir = ledger[heir.successor]
    return rivals or [heir]


def _not_replaced(learning: Learning, verb: str) -> Learning:
    if learning.status == "replaced":
        raise InvalidInput(
            f"The learning {learning.id} gave way to {learning.successor}. Restore it, or {verb} that one."
        )
    return learning


def _back(ledger: Ledger, id: str, evidence: Sequence[Evidence]) -> None:
    ledger.uphold(id)
    for piece in evidence:
        ledger.support(id, piece)


def _word_of_a_person(learning: Learning, at: datetime, origin: Origin) -> list[Evidence]:
    pieces = _on_each_topic(learning, Evidence(learning.text, at, verdict=learning.verdict, origin=origin))
    reasons = {each.topic: each.text for each in learning.standings}
    return [replace(each, text=reasons.get(each.topic, each.text)) for each in pieces]


def _on_each_topic(learning: Learning, evidence: Evidence) -> list[Evidence]:
    """Replacement goes topic by topic, so a learning with a subject needs evidence for each."""
    latest = sorted(learning.evidence, key=lambda each: each.at)
    topics = {each.topic_key: each.topic for each in latest} if learning.subject else {"": learning.topic}
    return [replace(evidence, topic=topic) for topic in topics.values()]
