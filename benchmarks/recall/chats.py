"""Short chats in three languages: is an answer findable, and what enters a briefing? Needs no data set."""

import json
from pathlib import Path

from benchmarks.recall.common import Model, print_table, throwaway_database
from benchmarks.recall.scoring import by_cosine, record
from cuaderno import Cuaderno

COLUMNS = (
    "", "Exchanges", "What was said comes first", "by cosine", "The answer comes first", "by cosine",
    "Briefed for a later turn", "Unrelated turns", "that got an excerpt",
)  # fmt: skip


def main() -> None:
    languages = json.loads(Path(__file__).with_suffix(".json").read_text(encoding="utf-8"))["languages"]
    model, rows = Model(), []
    with throwaway_database() as url, Cuaderno(url) as memory:
        for language, chat in languages.items():
            scope, exchanges, everything = memory.scope(language), chat["exchanges"], []
            for number, each in enumerate(exchanges):
                messages = [
                    {"id": f"{part} {number}", "role": role, "content": each[part]}
                    for part, role in (("said", "user"), ("answer", "assistant"))
                ]
                record(scope, str(number), messages)
                everything += messages
            cosine, row = by_cosine(model, everything), [language, len(exchanges)]
            for part in ("said", "answer"):
                wanted = {each[f"about_{part}"]: f"{part} {number}" for number, each in enumerate(exchanges)}
                row.append(sum(scope.search(query)[0].message_id == id for query, id in wanted.items()))
                row.append(sum(cosine(query)[0] == id for query, id in wanted.items()))
            row.append(sum(each["said"] in briefing(scope, each["turn"]) for each in exchanges))
            intrusions = sum("\n- [" in briefing(scope, text) for text in chat["unrelated"])
            rows.append([*row, len(chat["unrelated"]), intrusions])
    print_table(COLUMNS, rows)


def briefing(scope, text):
    return scope.thread(text).briefing(text)


if __name__ == "__main__":
    main()
