"""How much of what lasts in files of notes does `learn` keep, how much junk, and how long does it take?

In each file under --data, a line that should not last starts with ✗, which is taken off before it is learned.
"""

import argparse
import random
import re
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from cuaderno import Scope
from cuaderno.core.settings import read_settings
from cuaderno.testing import throwaway_memory

JUNK = "✗"
HEADING = re.compile(r"#+ .*|.{1,40}[:：]\**|\*\*[^*]+\*\*")
UNDER_A_HEAD = re.compile(r"[-|: ]*\|[-|: ]*")


def words(text: str) -> set[str]:
    return set(re.findall(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+", text))


def units(labelled: str) -> Iterator[tuple[list[str], bool]]:
    """Each line of text, or block of code, and whether it lasts. Headings and tables' heads are none."""
    lines, block = labelled.splitlines(), None
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        bare = line.removeprefix(JUNK).strip()
        if bare.startswith("```"):
            if block:
                yield block
            block = None if block else ([], not line.startswith(JUNK))
        elif block:
            block[0].extend([bare] if words(bare) else [])
        elif words(bare) and not HEADING.fullmatch(bare) and not UNDER_A_HEAD.fullmatch(following):
            yield [re.sub(r"^\d+[.)] ", "", bare)], not line.startswith(JUNK)


def score(scope: Scope, file: Path, verbose: bool) -> Counter[str]:
    labelled, counts = file.read_text(encoding="utf-8"), Counter[str]()
    learned = scope.learn(re.sub(f"(?m)^{JUNK}", "", labelled), name=file.name).promoted
    found, useful = [words(each.text) for each in learned], set()
    for lines, lasts in units(labelled):
        homes = [{n for n, each in enumerate(found) if words(line) <= each} for line in lines]
        kind = "lasting" if lasts else "passing"
        counts.update({kind: 1, f"{kind} kept": all(homes)})
        useful |= set().union(*homes) if lasts else set()
        if verbose and all(homes) != lasts:
            print(f"  {'lost' if lasts else 'junk'}: {lines[0][:100]}")
    return counts + Counter(learnings=len(learned), junk=len(learned) - len(useful))


def timed(scope: Scope) -> None:
    """A file of 1,000 lines, in a scope that has learned another one of 200."""
    chance = random.Random(0)
    things = ["billing", "search", "export", "login", "upload", "mail", "audit", "sync", "report", "chat"]
    frames = [
        "The {} worker number {} retries {} times before it gives up",
        "`{}/handler_{}.py` is limited to {} requests a second",
        "Logs of the {} service in region {} are kept for {} days",
    ]

    def file(lines: range) -> str:
        return "\n".join(
            f"## Area {n}"
            if n % 20 == 0
            else "- " + chance.choice(frames).format(chance.choice(things), n, chance.randrange(2, 90))
            for n in lines
        )

    scope.learn(file(range(2_000, 2_200)), name="AGENTS.md")
    content = file(range(1_000))
    for step, text in (("new", content), ("unchanged", content), ("edited", content.replace(" 7 ", " 8 "))):
        start = time.perf_counter()
        done = scope.learn(text, name="CLAUDE.md")
        print(f"1,000 lines, {step}: {time.perf_counter() - start:.1f} s, {len(done.promoted)} promoted")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder of labelled files; without it, the timing is run")
    parser.add_argument("--verbose", action="store_true", help="list each mistake")
    options = parser.parse_args()
    with throwaway_memory(embedder=read_settings().embedder) as memory:
        if options.data is None:
            return timed(memory.scope("timed"))
        total = Counter[str]()
        for number, file in enumerate(sorted(options.data.rglob("*.md"))):
            total += (counts := score(memory.scope(str(number)), file, options.verbose))
            print(f"{file.relative_to(options.data)}: {dict(counts)}")
    print(f"lasting lines kept: {total['lasting kept']} of {total['lasting']}")
    print(f"other lines kept: {total['passing kept']} of {total['passing']}")
    print(f"learnings that are junk: {total['junk']} of {total['learnings']}")


if __name__ == "__main__":
    main()
