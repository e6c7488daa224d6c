"""Evidence recall@10 over long chats with an assistant, and what each signal adds.

Reads beam.json: [{id, threads: [{name, at, messages: [{id, role, text}]}], questions: [{text, evidence,
category}]}], reshaped from BEAM (mohammadtavakoli78/BEAM, CC BY-SA 4.0), which its authors generated and
checked.
"""

import json
from datetime import datetime

from benchmarks.recall.common import Model, arguments, throwaway_database
from benchmarks.recall.scoring import DEPTH, Recalls, by_cosine, record
from cuaderno import Cuaderno


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--users", type=int, help="only the first so many")
    parser.add_argument("--episodes", action="store_true", help="also through `remember` and `recall`")
    options = parser.parse_args()
    users = json.loads((options.data / "beam.json").read_text(encoding="utf-8"))[: options.users]
    model, recalls = Model(), Recalls()
    with throwaway_database() as url, Cuaderno(url, embedder=model) as memory:
        for user in users:
            scope, everything, message_of = memory.scope(user["id"]), [], {}
            for thread in user["threads"]:
                at = datetime.fromisoformat(thread["at"])
                messages = [
                    {"id": str(each["id"]), "role": each["role"], "content": each["text"]}
                    for each in thread["messages"]
                ]
                record(scope, thread["name"], messages, at)
                everything += messages
                for each in messages if options.episodes else ():
                    episode = scope.remember(each["content"], kind="episode", thread=thread["name"], at=at)
                    message_of[episode.id] = each["id"]
            cosine = by_cosine(model, everything)
            for question in user["questions"]:
                query, evidence = question["text"], [str(id) for id in question["evidence"]]
                hits = [(hit.message_id, hit.signals) for hit in scope.search(query, limit=DEPTH)]
                recalls.add("cosine", cosine(query), evidence)
                recalls.add("search", [id for id, _ in hits], evidence)
                if options.episodes:
                    recalls.add("episodes", [message_of[hit.id] for hit in scope.recall(query)], evidence)
                recalls.add(f"cosine: {question['category']}", cosine(query), evidence)
                recalls.add(f"search: {question['category']}", [id for id, _ in hits], evidence)
                recalls.add_signals(hits, evidence)
    recalls.print()


if __name__ == "__main__":
    main()
