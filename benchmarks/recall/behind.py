"""Which messages `forget` takes out of search, and which a replaced learning keeps out of briefings.

behind.json has chats that each teach one learning, with the messages that reveal it. They are
model-written and model-labelled. The thresholds were chosen on every other chat.
"""

import json
from collections import Counter
from pathlib import Path

from benchmarks.recall.common import Model, print_table, throwaway_database
from cuaderno import Cuaderno


def main() -> None:
    chats = json.loads(Path(__file__).with_suffix(".json").read_text(encoding="utf-8"))
    halves = {"tuned on": Counter(), "held out": Counter()}
    with throwaway_database() as url, Cuaderno(url, embedder=Model()) as memory:
        for number, chat in enumerate(chats):
            scope, count = memory.scope(str(number)), [*halves.values()][number % 2]
            said = {str(n): each for n, each in enumerate(chat["messages"])}
            scope.thread("t").record(
                [{"id": id, "role": m["role"], "content": m["text"]} for id, m in said.items()]
            )
            learning = scope.remember(chat["learning"], thread="t")
            refs = {hit.message_id: hit.ref for hit in scope.search("all", limit=100)}
            scope.remember(f"gone (withdraws #{learning.id})")
            told = {
                id for id, each in said.items() if refs[id] in scope.thread(id).briefing(each["text"] + " ?")
            }
            scope.forget(learning.id)
            found = {hit.message_id for hit in scope.search("all", limit=100)}
            for id, each in said.items():
                kind = each["role"] if each["reveals"] else "other"
                count.update({kind: 1, (kind, "hidden"): id not in found, (kind, "briefed"): id in told})
    rows = [
        (name, *(f"{count[kind, what]} of {count[kind]}" for kind, what in COLUMNS.values()))
        for name, count in halves.items()
    ]
    print_table(["Chats", *COLUMNS], rows)


COLUMNS = {
    "Hidden: the person's": ("user", "hidden"),
    "the assistant's": ("assistant", "hidden"),
    "others": ("other", "hidden"),
    "Briefed once withdrawn: the person's": ("user", "briefed"),
}

if __name__ == "__main__":
    main()
