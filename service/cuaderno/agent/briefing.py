"""Learnings as a model reads them: a line each, within a budget of tokens."""

from collections.abc import Iterable

from cuaderno.core.text import clip_text, tokens
from cuaderno.learnings import keys
from cuaderno.learnings.learning import Learning, Standing

_LEARNING_TOKENS = 200
_TOPICS = 16


def lines(learning: Learning) -> list[str]:
    """A source has a line for each topic that it was judged for, the latest first."""
    label = [learning.kind, *(["disputed by a later one"] if learning.status == "disputed" else [])]
    if standings := sorted(learning.standings, key=lambda each: each.last, reverse=True)[:_TOPICS]:
        return [_line(learning, [*label, *_record(each)], each.text, each.topic) for each in standings]
    if learning.kind != "preference":
        label.append(learning.at.date().isoformat())
    return [_line(learning, label, learning.text, learning.topic)]


def _record(standing: Standing) -> list[str]:
    record = [_tasks(standing.tasks), standing.last.date().isoformat()]
    return (
        [*record, f"conflict: {_tasks(standing.opposed)} said the opposite"] if standing.opposed else record
    )


def _tasks(count: int) -> str:
    return "1 task" if count == 1 else f"{count} tasks"


def _line(learning: Learning, label: list[str], text: str, topic: str | None) -> str:
    text = clip_text(keys.statement(learning, text), _LEARNING_TOKENS)
    about = f" (topic: {clip_text(topic, 40)})" if topic else ""
    return " ".join(f"- [{', '.join(label)}] {text}{about}".split())


def within(learnings: Iterable[Learning], budget: int) -> tuple[list[Learning], str]:
    """As many of the learnings, in order, as fit in `budget` tokens, and their text."""
    chosen, passed = [], set()
    texts: list[str] = []
    for learning in learnings:
        if learning.successor in passed:  # Never without its correction.
            continue
        before = len(texts)
        for line in lines(learning):
            if tokens(line) < budget:
                budget -= tokens(line) + 1
                texts.append(line)
        if len(texts) > before:
            chosen.append(learning)
        else:
            passed.add(learning.id)
    return chosen, "\n".join(texts)
