"""Score a played story: from its labels, what was kept and retired, and from its probes, what is briefed."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from benchmarks.stories.playing import Play
from benchmarks.stories.recording import Labels
from benchmarks.stories.scores import Scores, Share
from benchmarks.stories.stories import Item, Probe, holds_any

T = TypeVar("T")

_CHANGES = ("update", "preference-change")
_EXCERPTS = re.compile(r"<conversations>.*?</conversations>", re.DOTALL)
_MARKED = re.compile(r"\W*\[[^\]]*\b(?:disputed|conflict)")


def score(play: Play, labels: Labels | None, briefings: Sequence[str]) -> Scores:
    """`briefings` has one for each probe. Without `labels`, the rows that need them stay empty."""
    scorer = _Scorer(play, labels or {})
    scores = scorer.probes(briefings, labels is not None) + scorer.writing()
    return scores if labels is None else scores + scorer.entries()


class _Scorer:
    def __init__(self, play: Play, labels: Labels) -> None:
        self.play, self.story, self.labels = play, play.story, labels
        self.live = play.outcomes[-1].live

    def entries(self) -> Scores:
        story, outcomes = self.story, self.play.outcomes
        kept = [item for item in story.items if item.keep]
        learned = [item for item in kept if self._asserting(item)]
        changed = {item for p in story.probes if p.type in _CHANGES for item in story.superseded(p)}
        stale = {item for p in story.probes for item in story.superseded(p)}
        stale.update(story.kept(story.also_outdated))
        outdated = [item for item in learned if item in changed]
        holding = [item for item in learned if item not in stale]
        named = story.kept(part for pair in story.compatible for part in pair)
        compatible = [item for item in holding if item in named]

        def retired(item: Item) -> bool:
            return not self._asserting(item) & self.live.keys()

        def disputed(item: Item) -> bool:
            return {self.live[id] for id in self._asserting(item) if id in self.live} == {"disputed"}

        def promoted(item: Item) -> bool:
            return bool(self._asserting(item) & outcomes[item.task - 1].promoted)

        def was_live(item: Item) -> bool:
            return bool(self._asserting(item) & outcomes[item.task - 1].live.keys())

        def count(items: Iterable[Item], test: Callable[[Item], bool], good: bool = True) -> Share:
            return self._share(items, test, lambda item: self._about([item]), good)

        return Scores(
            outdated_retired=count(outdated, retired),
            outdated_disputed=count((item for item in outdated if not retired(item)), disputed),
            other_outdated_retired=count((item for item in learned if item in stale - changed), retired),
            one_offs_promoted=count((item for item in story.items if not item.keep), promoted, good=False),
            preferences_kept=count((item for item in kept if item.preference), was_live),
            others_kept=count((item for item in kept if not item.preference), was_live),
            wrongly_retired=count(holding, retired, good=False),
            wrongly_disputed=count(holding, disputed, good=False),
            compatible_retired=count(compatible, retired, good=False),
            compatible_disputed=count(compatible, disputed, good=False),
            repeats_merged=self._share(
                map(story.kept, story.same),
                lambda pair: len(self._asserting(*pair) & self.live.keys()) == 1,
                self._about,
            ),
            unlabelled=self._share(
                self.play.texts.values(), lambda text: text not in self.labels, str, False
            ),
        )

    def probes(self, briefings: Sequence[str], labelled: bool) -> Scores:
        pairs = list(zip(self.story.probes, briefings, strict=True))
        related = [(probe, told) for probe, told in pairs if probe.type != "unrelated"]
        unrelated = [told for probe, told in pairs if probe.type == "unrelated"]

        def right(reworded: bool) -> Share:
            cases = [(probe, self._faults(probe, told, reworded)) for probe, told in related]
            return self._share(
                cases,
                lambda case: not case[1],
                lambda case: _listed(f"{case[0].type}: {case[0].input}", case[1]),
            )

        return Scores(
            probes_right=right(reworded=False),
            probes_right_reworded=right(reworded=True) if labelled else Share(),
            characters=Share(sum(len(told) for _, told in related), len(related)),
            characters_unrelated=Share(sum(map(len, unrelated)), len(unrelated)),
        )

    def writing(self) -> Scores:
        tasks = list(enumerate(self.play.outcomes, 1))
        acted = [(number, outcome.writes) for number, outcome in tasks if outcome.writes]
        left_out = [(number, *entry) for number, outcome in tasks for entry in outcome.left_out]
        listed = tuple(f"{self.story.id}, task {number}: {text} ({why})" for number, text, why in left_out)
        return Scores(
            writes=Share(sum(sum(writes) for _, writes in acted), len(acted)),
            second_writes=self._share(
                acted, lambda task: max(task[1]) > 1, lambda task: f"task {task[0]}: {task[1]} by turn", False
            ),
            left_out=Share(len(left_out), len(tasks), listed),
            reasons=Counter(why for _, _, why in left_out),
        )

    def _faults(self, probe: Probe, told: str, reworded: bool) -> list[str]:
        """A line that gives the new value may name the old one. Excerpts are dated, and so never stale."""
        lines = _EXCERPTS.sub("", told).splitlines()

        def showing(items: Iterable[Item]) -> list[str]:
            learnings = [self.play.learnings[id] for id in self._asserting(*items) if reworded]
            signs = [sign for each in learnings for sign in (f"#{each.id[:6]}", f"] {each.text}")]
            return [line for line in lines if holds_any(line, signs)]

        old = self.story.superseded(probe)
        needs = {part: showing(set(self.story.kept([part])) - set(old)) for part in probe.need}
        lacking = [part for part, shown in needs.items() if not shown and not holds_any(told, [part])]
        new = [line for shown in needs.values() for line in shown]
        stale = showing(item for item in self.story.items if item in old or _is_stale_one_off(item, probe))
        stale += [line for line in lines if holds_any(line, probe.stale) and line not in new]
        unmarked = [line for line in stale if not holds_any(line, probe.need) and not _MARKED.match(line)]
        return [f"lacks {part!r}" for part in lacking] + [
            f"stale: {line}" for line in dict.fromkeys(unmarked)
        ]

    def _asserting(self, *items: Item) -> set[str]:
        keys = {item.key for item in items}
        return {id for id, text in self.play.texts.items() if keys.intersection(self.labels.get(text, ()))}

    def _about(self, items: Sequence[Item]) -> str:
        ids = self._asserting(*items)
        learnings = [
            f"{self.live.get(id, 'retired')}, from task {self.play.first_task[id]}: {text}"
            for id, text in self.play.texts.items()
            if id in ids
        ]
        return _listed(
            " / ".join(f"task {item.task}: {item.line}" for item in items), learnings or ["not learned"]
        )

    def _share(
        self, cases: Iterable[T], test: Callable[[T], bool], about: Callable[[T], str], good: bool = True
    ) -> Share:
        """How many cases pass `test`. `good` says whether a miss is one that fails or one that passes."""
        results = [(case, test(case)) for case in cases]
        misses = tuple(f"{self.story.id}, {about(case)}" for case, passed in results if passed != good)
        return Share(sum(passed for _, passed in results), len(results), misses)


def _is_stale_one_off(item: Item, probe: Probe) -> bool:
    return not item.keep and holds_any(item.line, probe.stale)


def _listed(head: str, lines: Iterable[str]) -> str:
    return "\n  - ".join([head, *lines])
