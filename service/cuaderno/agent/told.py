"""What a model has been told, read from the texts that it still sees, and what has changed since. No I/O."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import lru_cache

from cuaderno.agent.lines import LearningLine, lines, parsed, topic_key
from cuaderno.agent.texts import defused
from cuaderno.core.text import normalised
from cuaderno.learnings import keys
from cuaderno.types import Briefed, Learning

_BLOCK = re.compile(r"^<(preferences|learnings|changes)>\n(.*?)\n</\1>$", re.DOTALL | re.MULTILINE)
_CUT = re.compile(r"^.*\n\[… [\d,]+ characters cut …\]\n.*$", re.MULTILINE)
"""Where a compaction shortened a result, with the halves of lines on either side."""
_ENDED = ("replaced", "withdrawn")
_UNNAMED = "first-list-line-"
"""With a number, the name of a line that a thread of 0.1.0 was shown without an id."""


@dataclass(frozen=True)
class Notices:
    """What has changed among the learnings that a model was shown."""

    notices: dict[Briefed, list[str]]
    """The lines for `<changes>`. They name a learning, and never repeat it."""
    owed: list[Learning]
    """The learnings that these notices or earlier ones point to, which must be shown too."""


@dataclass
class Told:
    """The learnings in a model's context."""

    shown: dict[str, dict[str, LearningLine]] = field(default_factory=dict)
    """By the name that the model knows a learning by, its line for each topic."""
    status: dict[str, str] = field(default_factory=dict)
    """Each one's status, as the model last heard it."""
    promised: list[str] = field(default_factory=list)
    """The short ids that notices have pointed to."""
    lines: int = 0
    """How many lines it has of learnings other than preferences."""
    _names: dict[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, in_sight: Sequence[str]) -> "Told":
        told, unnamed = cls(), 0
        for tag, body in (block for text in in_sight for block in _BLOCK.findall(text)):
            for line in _parsed_block(body):
                unnamed += not line.id
                told._take(line if line.id else replace(line, id=f"{_UNNAMED}{unnamed}"), tag == "changes")
        return told

    @property
    def ids(self) -> set[str]:
        return {name for name in (*self.shown, *self.promised) if not name.startswith(_UNNAMED)}

    @property
    def has_unnamed(self) -> bool:
        return any(name.startswith(_UNNAMED) for name in self.shown)

    def name(self, learning: Learning) -> str:
        return self._names.get(learning.id, learning.id[: keys.SHORT_ID])

    def new_lines(self, learning: Learning) -> list[str]:
        """The learning's lines that the model doesn't have."""
        if not (shown := self.shown.get(self.name(learning))):
            return lines(learning)
        if not learning.standings:
            return []
        unseen = tuple(each for each in learning.standings if topic_key(each.topic) not in shown)
        return lines(replace(learning, standings=unseen)) if unseen else []

    def changes(self, known: Sequence[Learning], preferences: Sequence[Learning]) -> Notices:
        """`known` comes from `queries.to_follow`, and `preferences` are those in force."""
        now, notices = _Now(known, preferences), dict[Briefed, list[str]]()
        owed = [now.heir(each) for id in self.promised if id not in self.shown for each in now.named(id)]
        found = {name: now.behind(name, list(shown.values())) for name, shown in self.shown.items()}
        self._names |= {each.id: name for name, each in found.items() if each and name.startswith(_UNNAMED)}
        for name, learning in found.items():
            for status, topic, heir in self._changed(name, learning, now):
                line = f"- [{status}, #{name}]" + (f" → #{self.name(heir)}" if heir else "")
                about = Briefed(
                    learning.id if learning else name, "withdrawn" if status == "withdrawn" else "changed"
                )
                notices.setdefault(about, []).append(f"{line} (topic: {topic})" if topic else line)
                topics = {normalised(topic)} if topic else self.shown[name].keys()
                owed.append(heir and _on_topics(heir, topics))
        return Notices(notices, [each for each in owed if each])

    def _changed(
        self, name: str, learning: Learning | None, now: "_Now"
    ) -> Iterator[tuple[str, str, Learning | None]]:
        """Each status to tell, the topic if it is for one alone, and what comes first now."""
        was, heir = self.status[name], learning and now.heir(learning)
        if learning is None or heir is not learning:
            if was not in _ENDED:
                yield "replaced" if heir else "withdrawn", "", heir
            return
        if learning.status != was:
            yield learning.status, "", now.by_id.get(learning.successor or "")
        if learning.status == "disputed":
            return
        for key, line in self.shown[name].items():
            if not key:
                continue
            rival = now.rival(learning, key)
            if key not in _topics(learning):
                yield "replaced" if rival else "withdrawn", line.topic, rival
            elif (
                rival and rival.verdict != learning.verdict and rival.at > learning.at and not line.contested
            ):
                yield "disputed", line.topic, rival

    def _take(self, line: LearningLine, is_notice: bool) -> None:
        status = next((each for each in line.label if each in ("disputed", *_ENDED)), "current")
        key = normalised(line.topic)
        if not is_notice:
            self.shown.setdefault(line.id, {})[key] = line
            self.status[line.id] = status
            self.lines += line.label[0] != "preference"
            return
        self.promised += re.findall(r"^→ #([\w-]+)", line.text)
        shown = self.shown.get(line.id, {})
        if not line.topic:
            self.status[line.id] = status
        elif status in _ENDED:
            shown.pop(key, None)
        elif key in shown:
            shown[key] = replace(shown[key], label=line.label)


class _Now:
    """The learnings as they stand."""

    def __init__(self, known: Sequence[Learning], preferences: Sequence[Learning]) -> None:
        self.by_id = {each.id: each for each in known}
        self._in_force = {each.id for each in preferences}
        self._nearest = {keys.about(each) or keys.wording(each): each for each in reversed(preferences)}
        self._by_start: dict[str, list[Learning]] = {}
        self._by_subject: dict[object, list[Learning]] = {}
        for each in known:
            self._by_start.setdefault(each.id[: keys.SHORT_ID], []).append(each)
            if each.status == "current" and (about := keys.about(each)):
                self._by_subject.setdefault(about, []).append(each)

    def named(self, start: str) -> list[Learning]:
        return self._by_start.get(start, [])

    def behind(self, name: str, shown: Sequence[LearningLine]) -> Learning | None:
        """The learning that these lines stood for. Their words tell, where the name doesn't."""
        candidates, texts = self.named(name), {line.text for line in shown}
        if len(candidates) == 1:
            return candidates[0]
        pool = self.by_id.values() if name.startswith(_UNNAMED) else candidates
        same = [each for each in pool if any(_read(line).text in texts for line in lines(each))]
        return max(same, key=lambda each: each.live, default=None)

    def heir(self, learning: Learning) -> Learning | None:
        """The learning itself, or what stands in its place."""
        found: Learning | None = learning
        passed = set()
        while found and not found.live and found.id not in passed:
            passed.add(found.id)
            found = self.by_id.get(found.successor or "")
        if found and found.live and found.kind == "preference" and found.id not in self._in_force:
            return self._nearest.get(keys.about(found) or keys.wording(found))
        return found if found and found.live else None

    def rival(self, learning: Learning, topic: str) -> Learning | None:
        """The latest other learning on the same subject and topic."""
        others = self._by_subject.get(keys.about(learning), [])
        rivals = (each for each in others if each.id != learning.id and topic in _topics(each))
        return max(rivals, key=lambda each: each.at, default=None)


@lru_cache(256)
def _parsed_block(body: str) -> tuple[LearningLine, ...]:
    """Each turn reads all of its thread's earlier briefings again."""
    return tuple(filter(None, map(parsed, _CUT.sub("", body).split("\n"))))


def _read(line: str) -> LearningLine:
    """A line, parsed as it reads once it stands between tags."""
    found = parsed(defused(line))
    assert found
    return found


def _topics(learning: Learning) -> set[str]:
    return {topic_key(each.topic) for each in learning.standings} or {topic_key(learning.topic)}


def _on_topics(learning: Learning, topics: Set[str]) -> Learning:
    kept = tuple(each for each in learning.standings if topic_key(each.topic) in topics)
    return replace(learning, standings=kept or learning.standings)
