"""Remember both sentences of each pair in a scope of its own. Which pairs become one learning?"""

import argparse
import csv
from collections import Counter, defaultdict
from pathlib import Path

from cuaderno.core.settings import read_settings
from cuaderno.testing import throwaway_memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds sick.tsv")
    with (parser.parse_args().data / "sick.tsv").open(encoding="utf-8", newline="") as file:
        pairs = list(csv.DictReader(file, delimiter="\t"))

    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    with throwaway_memory(embedder=read_settings().embedder) as memory:
        for number, pair in enumerate(pairs):
            scope = memory.scope(f"pair {number}")
            first, second = scope.remember(pair["sentence_A"]), scope.remember(pair["sentence_B"])
            listed = {each.status for each in scope.review()}
            doubt = "disputed" if "disputed" in listed else "paired" if listed else "apart"
            outcome = "merged" if first.id == second.id else doubt
            counts[pair["entailment_judgment"].lower()][outcome] += 1

    for label, outcomes in sorted(counts.items()):
        total = outcomes.total()
        shares = (
            f"{name} {outcomes[name]} ({outcomes[name] / total:.2f})"
            for name in ("merged", "disputed", "paired")
        )
        print(f"{label}, {total} pairs: {', '.join(shares)}")


if __name__ == "__main__":
    main()
