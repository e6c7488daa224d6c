"""Search among 1,000 and 100,000 messages, and what indexing costs in time and storage.

People's messages have one or two real sentences, and assistants' answers 1 to 30. In the two large scopes the
vectors are synthetic and clustered, and a query goes through the real model for its time.

python -m benchmarks.speed.conversations
"""

import random
import time
import zlib
from collections.abc import Iterator

import numpy as np
import psycopg
from langchain_core.embeddings import Embeddings

from benchmarks.speed.common import Figure, run_alone, sentences, side_by_side
from cuaderno import Cuaderno, Scope
from cuaderno.core.settings import read_settings
from cuaderno.models.embedder import Embedder

SMALL, LARGE, TIMED, IN_A_THREAD = 1_000, 100_000, 200, 40
TRANSCRIPT, INDEX = ("messages", "transcript"), ("indexed_messages", "catalogues")


class Clustered(Embeddings):
    """Each text has a vector near one of 200 centres. All share a direction, as a real model's do."""

    def __init__(self) -> None:
        draw = np.random.default_rng(0)
        self._centres = draw.standard_normal((200, 384)) + 1.5 * draw.standard_normal(384)
        self._noise = draw.standard_normal((50_021, 384))
        self.model: Embedder | None = None

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        hashes = np.array([zlib.crc32(text.encode()) for text in texts])
        return self._centres[hashes % 200] + self._noise[hashes % 50_021]

    def embed_query(self, text: str) -> list[float]:
        if self.model:
            self.model.query(text)
        return self.embed_documents([text])[0]


def talk(scope: Scope, count: int, longest: int = 30) -> None:
    draw = random.Random(count)
    for thread in range(count // IN_A_THREAD):
        said = [
            (role, " ".join(draw.sample(sentences(), draw.randint(1, most))))
            for _ in range(IN_A_THREAD // 2)
            for role, most in (("user", 2), ("assistant", longest))
        ]
        scope.thread(str(thread)).record(said, at=f"2026-{1 + thread % 12:02}-{1 + thread % 28:02}")


def stored_bytes(url: str, tables: tuple[str, ...]) -> int:
    """With their indexes, and with the room that replaced rows left."""
    with psycopg.connect(url) as connection:
        query = "SELECT sum(pg_total_relation_size('cuaderno.' || name)) FROM unnest(%s::text[]) name"
        return int(connection.execute(query, [list(tables)]).fetchone()[0])


def measure(url: str) -> Iterator[Figure]:
    with Cuaderno(url) as memory:
        memory._parts.conversations.background.close()
        memory.store._index.embedder.query("ready")
        for what, longest in (("a short message", 2), ("a message, half of them long answers", 30)):
            talk(memory.scope("timed"), TIMED, longest)
            began = time.perf_counter()
            memory.index()
            yield Figure(f"Indexing {what}", (time.perf_counter() - began) * 1000 / TIMED)
            memory.scope("timed").erase()

    model, phrases = Clustered(), [" ".join(text.split()[1:9]) for text in sentences()]
    with Cuaderno(url, embedder=model) as memory:
        memory._parts.conversations.background.close()
        scopes = {count: memory.scope(str(count)) for count in (SMALL, LARGE)}
        for count, scope in scopes.items():
            talk(scope, count)
        memory.index()
        transcript, index = (stored_bytes(url, tables) / 1e6 for tables in (TRANSCRIPT, INDEX))
        yield Figure("Transcripts with their index", transcript + index, "MB", transcript, "alone", 3)

        model.model = Embedder(read_settings().embedder)
        scopes[SMALL].search("ready")
        began = time.perf_counter()
        scopes[LARGE].search("ready")
        yield Figure(f"A process's first search of {LARGE:,} messages", (time.perf_counter() - began) * 1000)
        yield Figure("What it then holds", memory._parts.conversations.finder.catalogues._used / 1e6, "MB")

        def after_a_turn(scope: Scope, n: int) -> None:
            scope.thread("0").record([("user", phrases[-n]), ("assistant", phrases[-n - 500])])
            scope.search(phrases[n])

        for what, search in {
            "A search": lambda scope, n: scope.search(phrases[n]),
            "A search with a date": lambda scope, n: scope.search(f"{phrases[n]} in March"),
            "Recording a turn, then a search": after_a_turn,
        }.items():
            spent = side_by_side(
                {count: lambda n, s=s, f=search: f(s, n) for count, s in scopes.items()}, 100
            )
            small, large = (float(np.median(spent[count])) for count in (SMALL, LARGE))
            yield Figure(f"{what}, in {LARGE:,} messages", large, "ms", small, f"in {SMALL:,}", 3)


if __name__ == "__main__":
    run_alone(measure)
