"""How often a wish that was said once, and never noted, is in the briefing of a later request.

Reads prefeval.json: [[{said, request}]], a list for each user, reshaped from PrefEval
(amazon-science/PrefEval, CC BY-NC 4.0). Each wish is said in its own thread among five turns of locomo.json.
"""

import json
import random
from collections import defaultdict
from pathlib import Path
from statistics import mean

from benchmarks.recall.common import Model, arguments, print_table, throwaway_database
from benchmarks.recall.scoring import by_cosine, record
from cuaderno import Cuaderno


def main() -> None:
    data = arguments(__doc__).parse_args().data
    users = json.loads((data / "prefeval.json").read_text(encoding="utf-8"))
    conversations = json.loads((data / "locomo.json").read_text(encoding="utf-8"))
    turns = [turn["text"].split(": ", 1)[1] for each in conversations for turn in each["turns"]]
    chats = json.loads(Path(__file__).with_name("chats.json").read_text(encoding="utf-8"))
    model, chance, results = Model(), random.Random(1), defaultdict(list)
    # The default embedder, and not `model`, since only that is asked sentence by sentence.
    with throwaway_database() as url, Cuaderno(url) as memory:
        for number, wishes in enumerate(users):
            scope, everything = memory.scope(str(number)), []
            for place, wish in enumerate(wishes):
                texts = turns[(start := chance.randrange(len(turns) - 5)) : start + 5]
                texts.insert(chance.randrange(6), wish["said"])
                messages = [{"role": "user", "content": text} for text in texts]
                record(scope, f"said {place}", messages)
                everything += [{"id": each["content"], **each} for each in messages]
            cosine = by_cosine(model, everything)
            for place, wish in enumerate(wishes):
                briefing = scope.thread(f"asks {place}").briefing(wish["request"])
                results["In cosine's top 5"].append(wish["said"] in cosine(wish["request"])[:5])
                results["In the briefing"].append(wish["said"] in briefing)
                results["Its characters"].append(len(briefing))
            for text in chats["languages"]["en"]["unrelated"]:
                results["Excerpts for an unrelated turn"].append(
                    scope.thread(text).briefing(text).count("\n- [")
                )
    print_table(list(results), [[float(mean(values)) for values in results.values()]])


if __name__ == "__main__":
    main()
