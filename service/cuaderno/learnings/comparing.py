"""The model work of reconciling. It runs outside any transaction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from cuaderno.core.text import normalised
from cuaderno.learnings import keys, phrasing
from cuaderno.learnings.learning import Learning, Said
from cuaderno.learnings.phrasing import Hint, Swap
from cuaderno.learnings.reconciling import Relation, other_subjects
from cuaderno.learnings.tracing import Backing
from cuaderno.models import nli
from cuaderno.models.embedder import Embedder
from cuaderno.models.judge import Judge
from cuaderno.store.ranking import closeness

# Closeness runs from 0 for unrelated texts to 1 for the same text. A new value moves a text further than
# a rewording does. With the default embedder these are cosines of 0.79 and 0.83.
_NEAR = 0.55
_NEAR_A_REPEAT = 0.65
_LONGEST = 800
_QUESTIONS = 3
_FOLLOWS = 0.9
_CONTRADICTS = 0.8
_ALIKE = 0.8
_REWORDED = 0.6


def comparable(learning: Learning) -> bool:
    """Verdicts are matched by the source's name. In a long text, a model overlooks the word that differs."""
    return learning.kind != "episode" and not keys.is_verdict(learning) and len(learning.text) <= _LONGEST


@dataclass(frozen=True)
class Comparer:
    embedder: Embedder
    judge: Judge | None

    def is_near(self, cosine: float) -> bool:
        return closeness(cosine, self.embedder.baseline) >= _NEAR

    def hint(
        self, candidate: Learning, other: Learning, cosine: float, *, same_notebook: bool = False
    ) -> Hint:
        """What the two may be to each other. No model runs."""
        alike = candidate.kind == other.kind and not other_subjects(candidate, other)
        if not (alike and comparable(other) and self.is_near(cosine)):
            return Hint()
        found = phrasing.hint(keys.statement(other), keys.statement(candidate), is_fact=other.kind == "fact")
        close = found.certain or closeness(cosine, self.embedder.baseline) >= _NEAR_A_REPEAT
        # Between two with one subject, the topic decides: one replaces the other, or both stay.
        contested = not same_notebook and not (candidate.subject and other.subject)
        return Hint(
            found.may_repeat and close and candidate.verdict == other.verdict,
            found.may_conflict and contested,
            found.certain,
            found.swap if contested else None,
        )

    def relations(
        self, candidate: Learning, neighbours: Sequence[tuple[Learning, Hint]], so_far: Mapping[str, Relation]
    ) -> dict[str, Relation]:
        """How a candidate stands to its neighbours, which come closest first. One repeat settles it."""
        found, questions = {}, 0
        for other, clue in neighbours:
            if not clue or (not clue.certain and (questions := questions + 1) > _QUESTIONS):
                continue
            found[other.id] = so_far.get(other.id) or _inferred(candidate, other, clue)
            if found[other.id] == "repeats":
                return {other.id: "repeats"}
        contrary = [other for other, _ in neighbours if found.get(other.id) == "conflicts"]
        for other in sorted(contrary, key=lambda each: each.status != "current")[:_QUESTIONS]:
            if other.id not in so_far:
                found[other.id] = self._judged(candidate, other)
        return found

    def vouch(self, preference: str, backing: Backing) -> Said | None:
        """The person's sentence, if any, that a preference puts in other words."""
        passages = list(backing.doubtful)
        if len(passages) > _QUESTIONS:
            vectors = self.embedder.documents([preference, *(each.text for each in passages)])
            passages = [passages[place] for place in np.argsort(-(vectors[1:] @ vectors[0]))[:_QUESTIONS]]
        for said in passages:
            answer = nli.shared.infer(f"User: {said.text}", f"The user asked for this: {preference}")
            if answer is None:
                return backing.doubtful[0] if backing.shared >= 0.5 and not backing.in_tool_result else None
            if answer.follows >= (_FOLLOWS if backing.in_tool_result else _REWORDED):
                return said
        return None

    def _judged(self, candidate: Learning, other: Learning) -> Relation:
        if self.judge is None:
            return "conflicts"
        earlier, later = (
            {"text": keys.statement(each), "topic": each.topic, "at": each.at.isoformat()}
            for each in sorted((other, candidate), key=lambda each: each.at)
        )
        replaces = self.judge.replaces(earlier, later)
        return "conflicts" if replaces is None else "excludes" if replaces else "compatible"


def _inferred(candidate: Learning, other: Learning, clue: Hint) -> Relation:
    if clue.may_repeat and normalised(candidate.text) == normalised(other.text):
        return "repeats"
    if clue.certain:
        return "repeats" if clue.may_repeat else "conflicts"
    new, known = keys.statement(candidate), keys.statement(other)
    if clue.swap and _only_the_value_differs(clue.swap, known):
        return "conflicts"
    if clue.may_repeat and _mean_the_same(new, known):
        return "repeats"
    for premise, hypothesis in ((new, known), (known, new)) if clue.may_conflict else ():
        answer = nli.shared.infer(premise, hypothesis)
        if answer is None or answer.follows >= _FOLLOWS:
            break
        if answer.contradicts >= _CONTRADICTS:
            return "conflicts"
    return "compatible"


def _only_the_value_differs(swap: Swap, known: str) -> bool:
    if not _mean_the_same(swap.with_old_value, known):
        return False
    return swap.without_names is None or _mean_the_same(*swap.without_names, least=_ALIKE)


def _mean_the_same(one: str, other: str, least: float = _FOLLOWS) -> bool:
    answers = (nli.shared.infer(*pair) for pair in ((one, other), (other, one)))
    return all(answer and answer.follows >= least for answer in answers)
