"""Evidence recall@10 over long conversations, and what each signal adds.

Reads locomo.json: [{id, turns: [{id, thread, at, text}], questions: [{text, evidence: [turn id]}]}],
reshaped from LoCoMo (snap-research/LoCoMo, CC BY-NC 4.0), which its authors labelled.
"""

import json
from collections import defaultdict
from datetime import datetime
from statistics import mean

from langgraph.store.base import PutOp

from benchmarks.recall.common import Model, arguments, print_table, stock_store, throwaway_database
from cuaderno import Cuaderno

SIGNALS = ("meaning", "words", "neighbours", "answer", "thread", "speaker", "date", "time", "substance")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--reranker", help="also measure with this cross-encoder")
    options = parser.parse_args()
    conversations = json.loads((options.data / "locomo.json").read_text(encoding="utf-8"))
    model, recalls = Model(), defaultdict(list)
    with (
        throwaway_database() as url,
        Cuaderno(url, embedder=model) as memory,
        Cuaderno(url, embedder=model, reranker=options.reranker) as reranking,
        stock_store(url, model) as stock,
    ):
        for conversation in conversations:
            name, turns = conversation["id"], conversation["turns"]
            stock.batch([PutOp((name,), turn["id"], {"text": turn["text"]}) for turn in turns])
            scope, turn_of = memory.scope(name), {}
            for turn in turns:
                at = datetime.fromisoformat(turn["at"])
                turn_of[scope.remember(turn["text"], kind="episode", thread=turn["thread"], at=at).id] = turn[
                    "id"
                ]
            for question in conversation["questions"]:
                query, evidence = question["text"], set(question["evidence"])
                hits = {"Cuaderno": scope.recall(query, limit=10)}
                if options.reranker:
                    hits["with the reranker"] = reranking.scope(name).recall(query, limit=10)
                everything = scope.recall(query, limit=len(turns))
                for place, signal in enumerate(SIGNALS):
                    hits[f"up to {signal}"] = top(everything, SIGNALS[: place + 1])
                    hits[f"without {signal}"] = top(everything, set(SIGNALS) - {signal})
                found = {way: {turn_of[hit.id] for hit in some} for way, some in hits.items()}
                found["stock"] = {hit.key for hit in stock.search((name,), query=query, limit=10)}
                for way, ids in found.items():
                    recalls[way].append(len(ids & evidence) / len(evidence))

    print(f"{len(recalls['stock'])} questions\n")
    ways = [way for way in ("stock", "Cuaderno", "with the reranker") if way in recalls]
    print_table(ways, [[mean(recalls[way]) for way in ways]])
    print_table(
        ["Signal", "With those above", "All but this"],
        [
            (signal, mean(recalls[f"up to {signal}"]), mean(recalls[f"without {signal}"]))
            for signal in SIGNALS
        ],
    )


def top(hits, signals):
    return sorted(hits, key=lambda hit: -sum(hit.signals.get(signal, 0) for signal in signals))[:10]


if __name__ == "__main__":
    main()
