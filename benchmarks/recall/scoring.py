"""Evidence recall over questions, for each way of finding messages, and what each signal adds."""

from collections import defaultdict
from statistics import mean

import numpy as np

from benchmarks.recall.common import print_table
from cuaderno.conversations.encoding import passages

SIGNALS = (
    "words", "identifiers", "role", "exchange", "neighbours", "answer", "thread", "speaker",
    "date", "time", "substance",
)  # fmt: skip
DEPTH = 50
"""Each signal is left out in turn, among so many of the best hits."""


class Recalls:
    def __init__(self):
        self._shares = defaultdict(list)

    def add(self, way, found, evidence, top=10):
        self._shares[way].append(len(set(found[:top]) & set(evidence)) / len(set(evidence)))

    def add_signals(self, hits, evidence):
        """`hits` are message ids with their signals."""
        for signal in SIGNALS:
            rest = {id: sum(signals.values()) - signals.get(signal, 0) for id, signals in hits}
            self.add(("without", signal), sorted(rest, key=rest.get, reverse=True), evidence)

    def print(self):
        ways = [(way, shares) for way, shares in self._shares.items() if isinstance(way, str)]
        print_table(["", "Questions", "Recall"], [(way, len(shares), mean(shares)) for way, shares in ways])
        print_table(["Without", "Recall"], [(name, mean(self._shares["without", name])) for name in SIGNALS])


def by_cosine(model, messages):
    """A search that gives the ids of the messages, by the cosine of each one's best passage."""
    ids = [message["id"] for message in messages]
    parts = [passages(message["content"], message["role"]) for message in messages]
    vectors = np.array(model.embed_documents([part for some in parts for part in some]))
    starts = np.cumsum([0, *map(len, parts)])[:-1]

    def search(query):
        cosines = np.maximum.reduceat(vectors @ np.array(model.embed_query(query)), starts)
        return [ids[place] for place in np.argsort(-cosines)]

    return search


def record(scope, name, messages, at=None):
    thread = scope.thread(name)
    thread.record(messages, at=at)
    thread.finish()
