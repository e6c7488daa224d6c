"""The default embedder as Cuaderno runs it, against the same model in float32. No database is involved."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from benchmarks.recall.common import Float32
from benchmarks.speed.common import Figure, print_figures, sentences, side_by_side
from cuaderno.core.settings import read_settings
from cuaderno.models.embedder import Embedder

LOAD = 256
CLIENTS = 32


def measure(url: str) -> Iterable[Figure]:
    ours, theirs = Embedder(read_settings().embedder), Float32()
    texts = sentences()
    queries = [" ".join(text.split()[:9]) for text in texts]

    def medians(one: Callable[[int], object], other: Callable[[int], object], rounds: int) -> list[float]:
        spent = side_by_side({"ours": one, "theirs": other}, rounds, warm=1)
        return [float(np.median(times)) for times in spent.values()]

    alone, against = medians(lambda n: ours.query(queries[n]), lambda n: theirs.embed_query(queries[n]), 100)
    yield Figure("Embedding one query", alone, "ms", against, "float32")

    def load(number: int) -> list[str]:
        return texts[number * LOAD : (number + 1) * LOAD]

    spent, against = medians(lambda n: ours.documents(load(n)), lambda n: theirs.embed_documents(load(n)), 3)
    yield Figure("Embedding sentences", LOAD * 1000 / spent, "a second", LOAD * 1000 / against, "float32")

    with ThreadPoolExecutor(CLIENTS) as clients:
        spent, against = medians(
            lambda _: list(clients.map(ours.query, queries[:LOAD])),
            lambda _: list(clients.map(theirs.embed_query, queries[:LOAD])),
            3,
        )
    work = f"Embedding queries from {CLIENTS} threads"
    yield Figure(work, LOAD * 1000 / spent, "a second", LOAD * 1000 / against, "float32")

    loading = threading.Thread(target=ours.documents, args=[texts[: 4 * LOAD]])
    loading.start()
    during = side_by_side({"ours": lambda n: ours.query(queries[n])}, 100)["ours"]
    loading.join()
    yield Figure("Embedding one query during a load", float(np.median(during)), "ms", alone, "alone")

    cosines = (ours.documents(load(0)) * np.array(theirs.embed_documents(load(0)))).sum(axis=1)
    yield Figure("Least cosine to the float32 vector", float(cosines.min()), "")


if __name__ == "__main__":
    print_figures(measure(""))
