"""Learnings and excerpts as a model reads them, a line each, and how those lines are read back."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from cuaderno.agent.texts import defused
from cuaderno.core.text import clip_text, normalised, tokens
from cuaderno.learnings import keys
from cuaderno.types import REF, Hit, Learning, Standing

_LEARNING_TOKENS = 200
_QUOTE_TOKENS = 60
_TOPIC_TOKENS = 40
_TOPICS = 16
_SUFFIX = re.compile(r"\((topic|said):\s+")
_LINE = re.compile(r"- \[([^\]]*?)(?:, #([\w-]+))?\](.*)")
EXCERPT = re.compile(rf"^- \[[^\]\n]*, ({REF.pattern})\] (?P<text>.*)$", re.MULTILINE)


@dataclass(frozen=True)
class LearningLine:
    """The parts of `- [fact, 2026-01-31, #3fa9c1] text (topic: …)`."""

    label: tuple[str, ...]
    id: str
    """The start of the learning's id. It is empty in the lines that threads of 0.1.0 were shown."""
    text: str
    topic: str

    @property
    def contested(self) -> bool:
        return any(each.startswith(("disputed", "conflict")) for each in self.label)


def lines(learning: Learning) -> list[str]:
    """A learning's line. A source has one for each topic that it was judged for, the latest first."""
    label = [learning.kind, *([] if learning.status == "current" else [learning.status])]
    if standings := sorted(learning.standings, key=lambda each: each.last, reverse=True)[:_TOPICS]:
        return [_line(learning, [*label, *_record(each)], each.text, each.topic) for each in standings]
    return [_line(learning, [*label, learning.at.date().isoformat()], learning.text, learning.topic)]


def short_ids(text: str) -> set[str]:
    """The starts of the ids in a text that `lines` made."""
    return {line.id for line in map(parsed, text.split("\n")) if line and line.id}


def parsed(line: str) -> LearningLine | None:
    if not (found := _LINE.fullmatch(line)):
        return None
    text, _, topic = found[3].partition(' (said: "')[0].partition(" (topic: ")
    return LearningLine(tuple(found[1].split(", ")), found[2] or "", text.strip(), topic.removesuffix(")"))


@lru_cache(4_096)
def topic_key(topic: str | None) -> str:
    """A learning's topic as it is read back from its line, in the form in which topics are compared."""
    return normalised(defused(_plain(topic or "", _TOPIC_TOKENS)))


def _record(standing: Standing) -> list[str]:
    record = [_tasks(standing.tasks), standing.last.date().isoformat()]
    return (
        [*record, f"conflict: {_tasks(standing.opposed)} said the opposite"] if standing.opposed else record
    )


def _tasks(count: int) -> str:
    return "1 task" if count == 1 else f"{count} tasks"


def _line(learning: Learning, label: list[str], text: str, topic: str | None) -> str:
    text = _plain(keys.statement(learning, text), _LEARNING_TOKENS)
    about = f" (topic: {_plain(topic, _TOPIC_TOKENS)})" if topic else ""
    said = f' (said: "{_plain(learning.said, _QUOTE_TOKENS)}")' if learning.said else ""
    return f"- [{', '.join(label)}, #{learning.id[: keys.SHORT_ID]}] {text}{about}{said}"


def _plain(text: str, limit: int) -> str:
    """The text on one line, with nothing in it that would pass for a topic or a quote."""
    return " ".join(_SUFFIX.sub(r"(\1:", f"{clip_text(text, limit)} ").split())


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


def excerpt_line(hit: Hit) -> str:
    """A message's line. The speaker's name follows the role, and can't pass for it."""
    name = " ".join(re.sub(r"[\[\],()#@]", " ", hit.speaker or "").split())[:40]
    who = f"{hit.role} ({name})" if name else hit.role
    return f"- [{hit.at:%Y-%m-%d}, {who}, {hit.ref}] {' '.join(hit.text.split())}"


def excerpt_refs(texts: Iterable[str]) -> set[str]:
    """The refs of the messages that these texts quote."""
    return {found[1] for text in texts for found in EXCERPT.finditer(text)}
