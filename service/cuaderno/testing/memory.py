"""A memory that is gone after the test."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from cuaderno.api.memory import Cuaderno
from cuaderno.database.servers import temporary_postgres
from cuaderno.testing.embedder import FakeEmbedder


@contextmanager
def throwaway_memory(**options: Any) -> Iterator[Cuaderno]:
    """An empty Cuaderno on a Postgres of its own, with `FakeEmbedder` unless `options` name another."""
    with (
        temporary_postgres() as server,
        Cuaderno(server.url, **{"embedder": FakeEmbedder(), **options}) as memory,
    ):
        yield memory
