"""Learnings as Markdown. Each item is stamped with its learning, so that reading it back adds nothing."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cuaderno.core.text import normalised
from cuaderno.language import secrets
from cuaderno.notebook import lines, vocabulary
from cuaderno.types import Kind, Learning

_HEADINGS: dict[Kind, str] = {
    "preference": "Preferences",
    "decision": "Decisions",
    "fact": "Facts",
    "source": "Sources",
    "episode": "Episodes",
}
_DISPUTED = "Disputed"
_STAMP = re.compile(r"<!-- #([\w-]{1,100})((?: agent)?) -->")
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069]")


@dataclass(frozen=True)
class Stamp:
    """The comment after an item, which names its learning."""

    id: str
    by_agent: bool
    """No person stood behind the learning, and none does by passing the file on."""


def markdown(learnings: Sequence[Learning]) -> tuple[str, list[Learning]]:
    """The learnings as a file's text, and those that it leaves out because they hold a secret."""
    groups: dict[str, dict[str, list[str]]] = {name: {"": []} for name in (*_HEADINGS.values(), _DISPUTED)}
    withheld = []
    for each in learnings:
        if any(secrets.found_in(f"{topic}\n{text}") for topic, text in statements(each)):
            withheld.append(each)
            continue
        stamp = f"<!-- #{each.id}{'' if each.stated_at else ' agent'} -->"
        topics = groups[_DISPUTED if each.status == "disputed" else _HEADINGS[each.kind]]
        for topic, text in statements(each):
            topics.setdefault(topic, []).append(_item(text, stamp))
    blocks = ["# Learnings"]
    for name, topics in groups.items():
        blocks += [f"## {name}"] if any(topics.values()) else []
        for topic, items in topics.items():
            blocks += filter(None, [topic and f"### {topic}", "\n".join(items)])
    return "\n\n".join(blocks) + "\n", withheld


def statements(learning: Learning) -> Iterator[tuple[str, str]]:
    """Each topic and text that a learning is written as. A source has one for each of its topics."""
    found = [(each.topic, each.text) for each in learning.standings] or [(learning.topic, learning.text)]
    for topic, text in found:
        is_judged = any(map(vocabulary.verdict, re.findall(r": ([^:]+?)(?: — |$)", text)))
        if learning.verdict and not is_judged and learning.verdict not in text:
            text = f"{learning.verdict} — {text}"
        if learning.subject and normalised(learning.subject) not in normalised(text):
            text = f"{learning.subject}: {text}"
        yield " ".join(_tidied(topic or "").split()), _tidied(text)


def read_item(raw: Sequence[str]) -> tuple[str, Stamp] | None:
    """The text and the stamp of a list item that `markdown` wrote, or None."""
    item = "\n".join(raw).strip()
    start = item.rfind("<!--")
    if not item.startswith(("-", "*", "+")) or not (stamp := _STAMP.fullmatch(item, max(start, 0))):
        return None
    first, _, rest = item[1:start].partition("\n")
    rest = re.sub(r"(?m)^ {1,2}", "", rest)
    return _tidied(f"{first}\n{rest}"), Stamp(stamp[1], bool(stamp[2]))


def kind_under(heading: str) -> Kind | None:
    """The kind of learning under a heading that `markdown` wrote.

    A disputed one counts as an episode: both are only ever copies, and never learned from the file.
    """
    kinds: dict[str, Kind] = {name: kind for kind, name in _HEADINGS.items()}
    return "episode" if heading == _DISPUTED else kinds.get(heading)


def _item(text: str, stamp: str) -> str:
    if "\n" not in text:
        return f"- {text} {stamp}"
    body = textwrap.indent(f"{text}\n{stamp}", "  ")
    # On the bullet's own line, a row of dashes would be a rule, and a bar might start a table.
    return f"-\n{body}" if text.startswith("-") or "|" in text.partition("\n")[0] else f"- {body[2:]}"


def _tidied(text: str) -> str:
    """The text as reading it from a file would leave it."""
    return "\n".join(lines.split(_CONTROLS.sub("", text).strip())).strip()
