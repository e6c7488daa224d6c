"""What a new task is told after a story's five, when their notebooks are the stories' own.

    python -m benchmarks.stories.briefings [--data DIR]

With --data, the stories' scopes lie under one that holds 200 unrelated facts from DIR/facts.json.
"""

import argparse
import json
import re
from collections import Counter
from pathlib import Path

from benchmarks.stories.conversation import Conversation
from benchmarks.stories.playing import Play
from benchmarks.stories.recording import Writer
from benchmarks.stories.stories import Probe, Story, holds_any, load
from cuaderno import Cuaderno
from cuaderno.core.settings import read_settings
from cuaderno.testing import throwaway_memory

_PARENT = "company"
_CONTESTED = re.compile(r"\[[^\]]*(disputed|conflict)")


def is_right(probe: Probe, told: str, writer: Writer) -> bool:
    """With no marks nothing is retired on a guess, so a stale value counts only ahead of the new one."""
    lines = told.splitlines()
    if writer == "plain":
        lines = lines[: next((at for at, line in enumerate(lines) if holds_any(line, probe.need)), None)]
    stale = (line for line in lines if holds_any(line, probe.stale) and not holds_any(line, probe.need))
    return _has_all(probe, told) and all(map(_CONTESTED.search, stale))


def _has_all(probe: Probe, text: str) -> bool:
    return all(holds_any(text, [part]) for part in probe.need)


def measure(memory: Cuaderno, story: Story, writer: Writer) -> Counter[str]:
    play, count = Play(memory, story, (_PARENT,)), Counter[str]()
    for _ in story.tasks:
        play.next_task(writer, Conversation("", [], play.texts, None))
    live = [play.learnings[id] for id in play.outcomes[-1].live]
    known = "\n".join(f"{each.text} {each.topic} {each.said}" for each in live)
    for probe in story.probes:
        told = play.briefing(probe)
        if probe.type == "unrelated":
            count.update(unrelated=1, unrelated_chars=len(told))
        else:
            count.update(probes=1, chars=len(told), learned=_has_all(probe, f"{known}\n{told}"))
            count.update(complete=_has_all(probe, told), right=is_right(probe, told, writer))
    return count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, metavar="DIR")
    data = parser.parse_args().data
    facts = json.loads((data / "facts.json").read_text(encoding="utf-8"))["facts"] if data else []
    print("| Notebooks | Stories | Probes | Learned | Complete | Right | Characters | When unrelated |")
    print("|---" * 8 + "|")
    with throwaway_memory(embedder=read_settings().embedder) as memory:
        for fact in [each["text"] for each in facts if not each["outdated"]][:200]:
            memory.scope(_PARENT).remember(fact)
        for writer in ("plain", "marked"):
            for start, half in enumerate(("tuned on", "held out")):
                stories = [each for each in load()[start::2] if writer == "plain" or each.tasks[0].marked]
                n = sum((measure(memory, story, writer) for story in stories), Counter[str]())
                print(
                    f"| {writer} | {len(stories)}, {half} | {n['probes']} | {n['learned']} | {n['complete']} "
                    f"| {n['right']} ({n['right'] / n['probes']:.2f}) | {n['chars'] // n['probes']:,} "
                    f"| {n['unrelated_chars'] // n['unrelated']:,} |"
                )


if __name__ == "__main__":
    main()
