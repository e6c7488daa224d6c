"""Recall@1 of the paragraph that answers a question, within and across languages.

Reads xquad.json: {language: {paragraphs: [text], questions: [{text, paragraph: index}]}},
reshaped from XQuAD (google-deepmind/xquad, CC BY-SA 4.0).
"""

import json
from statistics import mean

import numpy as np
from langgraph.store.base import PutOp

from benchmarks.recall.common import Model, arguments, print_table, stock_store, throwaway_database
from cuaderno import Cuaderno
from cuaderno.store import windows

PAIRS = (("en", "en"), ("es", "es"), ("zh", "zh"), ("es", "en"), ("zh", "en"))


def main() -> None:
    data = json.loads((arguments(__doc__).parse_args().data / "xquad.json").read_text(encoding="utf-8"))
    model = Model()
    with (
        throwaway_database() as url,
        Cuaderno(url, embedder=model) as memory,
        stock_store(url, model) as stock,
    ):
        for language, part in data.items():
            puts = [PutOp((language,), str(n), {"text": text}) for n, text in enumerate(part["paragraphs"])]
            stock.batch(puts)
            memory.store.batch(puts)

        def searching(store):
            return lambda language, query: int(store.search((language,), query=query, limit=1)[0].key)

        vectors = {
            language: [
                np.array(model.embed_documents(windows.of_item([text]))) for text in part["paragraphs"]
            ]
            for language, part in data.items()
        }

        def meaning_alone(language, query):
            asked = np.array(model.embed_query(query))
            return int(np.argmax([(paragraph @ asked).max() for paragraph in vectors[language]]))

        def recall(best, asked, stored):
            return float(
                mean(best(stored, each["text"]) == each["paragraph"] for each in data[asked]["questions"])
            )

        ways = {
            "stock": searching(stock),
            "meaning, by windows": meaning_alone,
            "Cuaderno": searching(memory.store),
        }
        print_table(
            ["", *(f"{asked}→{stored}" for asked, stored in PAIRS)],
            [[name, *(recall(best, *pair) for pair in PAIRS)] for name, best in ways.items()],
        )


if __name__ == "__main__":
    main()
