"""Learnings as a model reads them: a line each, within a budget of tokens."""

from collections.abc import Iterable

from cuaderno.agent import sizes
from cuaderno.core.text import tokens
from cuaderno.learnings.learning import Learning

_LEARNING_TOKENS = 200


def lines(learning: Learning) -> list[str]:
    """A source has a line for each topic that it was judged for."""
    kind = learning.kind if learning.status == "current" else f"{learning.kind}, {learning.status}"
    said = {learning.topic: learning.text}
    if learning.kind == "source":
        said = {each.topic: each.text for each in sorted(learning.evidence, key=lambda each: each.at)} or said
    return [f"- [{kind}] {_one_line(learning, text, topic)}" for topic, text in said.items()]


def _one_line(learning: Learning, text: str, topic: str | None) -> str:
    if learning.verdict and learning.verdict not in text:
        text = f"{learning.verdict} — {text}"
    if learning.subject and learning.subject.casefold() not in text.casefold():
        text = f"{learning.subject}: {text}"
    about = f" (topic: {sizes.clip_text(topic, 40)})" if topic else ""
    return " ".join(f"{sizes.clip_text(text, _LEARNING_TOKENS)}{about}".split())


def within(learnings: Iterable[Learning], budget: int) -> tuple[list[Learning], str]:
    """As many of the learnings, in order, as fit in `budget` tokens, and their text."""
    chosen, texts = [], []
    for learning in learnings:
        text = "\n".join(lines(learning))
        if tokens(text) < budget:
            budget -= tokens(text) + 1
            chosen.append(learning)
            texts.append(text)
    return chosen, "\n".join(texts)
