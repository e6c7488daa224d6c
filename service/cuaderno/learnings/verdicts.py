"""Which verdicts on sources a task is shown, and in what order. Pure."""

from collections.abc import Sequence
from dataclasses import replace

from cuaderno.core.text import normalised
from cuaderno.language.analyser import terms, words
from cuaderno.learnings.learning import Learning, Standing

_ON_TOPIC = 0.8
_TOPICS_NAMED = 16
_OTHER_TOPICS = 2


def for_task(learnings: Sequence[Learning], query: str) -> list[Learning]:
    """The reliable sources for the task's topics, the discarded ones, then the rest as they came.

    A source keeps only the evidence for the topics that are closest to the task.
    """
    asked = set(terms(query))
    placed = [_placed(learning, asked) for learning in learnings]
    return [learning for _, learning in sorted(placed, key=lambda each: each[0])]


def _placed(learning: Learning, asked: set[str]) -> tuple[tuple[int, int], Learning]:
    if learning.kind != "source":
        return (2, 0), learning
    ranked = [(_share(each, asked), each) for each in learning.standings]
    ranked.sort(key=lambda each: (each[0], each[1].last), reverse=True)
    named = [each for share, each in ranked if share >= _ON_TOPIC][:_TOPICS_NAMED]
    topics = {normalised(each.topic or "") for each in named or [each for _, each in ranked[:_OTHER_TOPICS]]}
    narrowed = replace(
        learning, evidence=tuple(each for each in learning.evidence if each.topic_key in topics)
    )
    if not named or not learning.verdict or learning.status != "current":
        return (2, 0), narrowed
    return (int(learning.verdict == "discarded"), -max(each.tasks for each in named)), narrowed


def _share(standing: Standing, asked: set[str]) -> float:
    """How much of the topic the task names."""
    topic = words(standing.topic or "")
    return sum(not asked.isdisjoint(word.forms) for word in topic) / max(len(topic), 1)
