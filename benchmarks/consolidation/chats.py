"""Whether a chat's learnings follow its notebook, when the writer corrects entries and marks nothing.

    python -m benchmarks.consolidation.chats [--every TURNS] [FILE]

Each turn is a person's message and the edits to the notebook: a section, the start of the entry that goes,
the entry that comes in its place, and whether the old one `holds` though it was pruned or `ends` with nothing
in its place. The chats are model-written and model-labelled.
"""

import argparse
import json
import uuid
from collections import Counter
from pathlib import Path
from typing import Any

from cuaderno import Cuaderno
from cuaderno.core.settings import read_settings
from cuaderno.notebook import entries
from cuaderno.testing import throwaway_memory

CHATS = Path(__file__).with_name("chats.json")
_PASSING = ("Goal", "This task", "Objetivo", "Esta tarea", "目标", "本任务")


def play(memory: Cuaderno, turns: list[Any], every: int = 1) -> list[tuple[str, str, bool]]:
    """What should have happened to each entry, the entry, and whether it had after the next consolidation."""
    scope = memory.scope(uuid.uuid4().hex)
    person, agent = scope.thread("chat"), memory.scope(*scope.labels, role="agent").thread("chat")
    notebook: dict[str, list[str]] = {}
    results, expected, held = list[tuple[str, str, bool]](), dict[str, str](), set[str]()
    for number, (said, edits) in enumerate(turns, 1):
        person.record([{"role": "user", "content": said}, {"role": "assistant", "content": "OK."}])
        for section, start, new, *fate in edits:
            lines = notebook.setdefault(section, [])
            at = next(n for n, each in enumerate(lines) if each.startswith(start)) if start else len(lines)
            old, lines[at : at + 1] = lines[at : at + 1], [new] if new else []
            if section not in _PASSING:
                expected |= {entries.split_marks(each)[0]: (fate or ["rewritten"])[0] for each in old}
                expected |= {entries.split_marks(new)[0]: "new"} if new else {}
        agent.write_notes("\n".join("\n- ".join([f"## {name}", *some]) for name, some in notebook.items()))
        if number % every and number < len(turns):
            continue
        agent.consolidate()
        now = {text for each in scope.learnings() if each.status == "current" for text in each.texts}
        live = {text for each in scope.learnings() for text in each.texts}
        results += [
            (fate, text, text in now if fate in ("new", "holds") else text not in live)
            for text, fate in expected.items()
            if fate == "new" or text in held
        ]
        expected, held = {}, live
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=CHATS)
    parser.add_argument("--every", type=int, default=1, help="Consolidate after so many turns.")
    options, right, total = parser.parse_args(), Counter[str](), Counter[str]()
    with throwaway_memory(embedder=read_settings().embedder) as memory:
        for name, turns in json.loads(options.file.read_text(encoding="utf-8")).items():
            for fate, text, is_right in play(memory, turns, options.every):
                right[fate], total[fate] = right[fate] + is_right, total[fate] + 1
                if not is_right:
                    print(f"wrong in {name}, {fate}: {text}")
    for fate, count in total.items():
        print(f"{fate}: {right[fate]} of {count}")


if __name__ == "__main__":
    main()
