"""Evidence recall@10 over long conversations between two people, and what each signal adds.

Reads locomo.json: [{id, turns: [{id, thread, at, text}], questions: [{text, evidence: [turn id]}]}],
reshaped from LoCoMo (snap-research/LoCoMo, CC BY-NC 4.0), which its authors labelled.
"""

import json
from datetime import datetime
from itertools import groupby

from langgraph.store.base import PutOp

from benchmarks.recall.common import Model, arguments, stock_store, throwaway_database
from benchmarks.recall.scoring import DEPTH, Recalls, by_cosine, record
from cuaderno import Cuaderno

# Whether the speaker is the message's `name` or begins its text, and the second speaker's role.
FORMS = {
    "search: `Name: text`, two users": (False, "user"),
    "search: `Name: text`, user and assistant": (False, "assistant"),
    "search: `name=`, two users": (True, "user"),
    "search: `name=`, user and assistant": (True, "assistant"),
}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--reranker", help="also measure episodes with this cross-encoder")
    parser.add_argument("--stock", action="store_true", help="also measure LangGraph's own Store")
    options = parser.parse_args()
    conversations = json.loads((options.data / "locomo.json").read_text(encoding="utf-8"))
    model, recalls = Model(), Recalls()
    with (
        throwaway_database() as url,
        Cuaderno(url, embedder=model) as memory,
        Cuaderno(url, embedder=model, reranker=options.reranker) as reranking,
    ):
        for conversation in conversations:
            name, turns = conversation["id"], conversation["turns"]
            scopes = {way: memory.scope(name, str(number)) for number, way in enumerate(FORMS)}
            for way, scope in scopes.items():
                for (thread, at), some in groupby(turns, lambda turn: (turn["thread"], turn["at"])):
                    messages = [message(turn, turns[0], *FORMS[way]) for turn in some]
                    record(scope, thread, messages, datetime.fromisoformat(at))
            episodes, turn_of = {"episodes": memory.scope(name)}, {}
            for turn in turns:
                at = datetime.fromisoformat(turn["at"])
                episode = memory.scope(name).remember(
                    turn["text"], kind="episode", thread=turn["thread"], at=at
                )
                turn_of[episode.id] = turn["id"]
            if options.reranker:
                episodes["episodes, with the reranker"] = reranking.scope(name)
            cosine = by_cosine(model, [message(turn, turns[0], False, "user") for turn in turns])
            for question in conversation["questions"]:
                query, evidence = question["text"], question["evidence"]
                recalls.add("cosine", cosine(query), evidence)
                for number, (way, scope) in enumerate(scopes.items()):
                    hits = scope.search(query, limit=10 if number else DEPTH)
                    recalls.add(way, [hit.message_id for hit in hits], evidence)
                    if not number:
                        recalls.add_signals([(hit.message_id, hit.signals) for hit in hits], evidence)
                for way, scope in episodes.items():
                    recalls.add(way, [turn_of[hit.id] for hit in scope.recall(query, limit=10)], evidence)
        if options.stock:
            measure_stock(url, model, conversations, recalls)
    recalls.print()


def message(turn, first_turn, by_name, second_role):
    speaker, text = turn["text"].split(": ", 1)
    role = "user" if first_turn["text"].startswith(f"{speaker}: ") else second_role
    said = {"name": speaker, "content": text} if by_name else {"content": turn["text"]}
    return {"id": turn["id"], "role": role, **said}


def measure_stock(url, model, conversations, recalls):
    with stock_store(url, model) as stock:
        for conversation in conversations:
            home = (conversation["id"],)
            stock.batch([PutOp(home, turn["id"], {"text": turn["text"]}) for turn in conversation["turns"]])
            for question in conversation["questions"]:
                hits = stock.search(home, query=question["text"], limit=10)
                recalls.add("stock", [hit.key for hit in hits], question["evidence"])


if __name__ == "__main__":
    main()
