"""`cuaderno recall` in a new process, against only importing sentence-transformers.

Postgres is running and holds 300 learnings. The model is exported, and each side has run once before.
"""

import os
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from benchmarks.speed.common import Figure, run_alone, sentences, side_by_side
from cuaderno import Cuaderno


def measure(url: str) -> Iterable[Figure]:
    texts = sentences()[:300]
    with Cuaderno(url) as memory:
        for text in texts:
            memory.scope("default").remember(text, kind="episode")

    def run(*command: str | Path) -> str:
        environment = os.environ | {"CUADERNO_DATABASE_URL": url}
        return subprocess.run(command, env=environment, check=True, capture_output=True, text=True).stdout

    def recall(number: int) -> None:
        if "episode" not in run(Path(sys.executable).with_name("cuaderno"), "recall", texts[number]):
            raise RuntimeError("Recall found nothing.")

    spent = side_by_side(
        {"recall": recall, "import": lambda _: run(sys.executable, "-c", "import sentence_transformers")},
        rounds=3,
        warm=1,
    )
    ours, theirs = (float(np.median(spent[side])) / 1000 for side in ("recall", "import"))
    yield Figure(
        "`cuaderno recall` in a new process", ours, "s", theirs, "importing sentence-transformers", 1 / 3
    )


if __name__ == "__main__":
    run_alone(measure)
