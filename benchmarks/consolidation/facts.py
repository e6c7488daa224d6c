"""Facts arrive in order and some are corrected later. Does the current one come first?"""

import argparse
import json
import time
from collections import Counter
from pathlib import Path

import numpy as np

from cuaderno.core.settings import read_settings
from cuaderno.models.embedder import Embedder
from cuaderno.testing import throwaway_memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds facts.json")
    data = json.loads((parser.parse_args().data / "facts.json").read_text(encoding="utf-8"))
    texts, questions = [fact["text"] for fact in data["facts"]], data["questions"]
    true = {fact["text"] for fact in data["facts"] if not fact["outdated"]}

    with throwaway_memory(embedder=read_settings().embedder) as memory:
        scope, start = memory.scope("facts"), time.perf_counter()
        for text in texts:
            scope.remember(text)
        seconds = time.perf_counter() - start
        first = sum(scope.recall(each["text"], limit=1)[0].text == each["fact"] for each in questions)
        lost = [text for text in true if text not in [hit.text for hit in scope.recall(text)]]
        disputed = Counter(each.text in true for each in scope.learnings() if each.status == "disputed")

    embedder = Embedder(read_settings().embedder)
    vectors = embedder.documents(texts)
    alone = sum(texts[np.argmax(vectors @ embedder.query(q["text"]))] == q["fact"] for q in questions)
    print(f"current fact first: {first / len(questions):.2f} (vectors alone: {alone / len(questions):.2f})")
    print(f"true facts that their own text doesn't find: {len(lost)} of {len(true)}")
    print(f"outdated facts disputed: {disputed[False]} of {len(set(texts) - true)}")
    print(f"true facts disputed: {disputed[True]} of {len(true)}")
    print(f"remember: {seconds:.0f} s for {len(texts)} facts, loading the models included")


if __name__ == "__main__":
    main()
