import psycopg
import pytest

from cuaderno import Cuaderno
from cuaderno.testing import FakeEmbedder


class Listening(FakeEmbedder):
    def __init__(self):
        super().__init__()
        self.heard, self.fails = [], False

    def _vector(self, text):
        if self.fails:
            raise ConnectionError("429")
        self.heard.append(text)
        return super()._vector(text)


@pytest.fixture
def embedder():
    return Listening()


@pytest.fixture
def memory(url, embedder):
    with Cuaderno(url, embedder=embedder) as memory:
        yield memory


@pytest.fixture
def sql(url):
    def run(statement):
        with psycopg.connect(url) as connection:
            done = connection.execute(statement)
            return done.fetchall() if done.description else None

    return run


@pytest.fixture
def found(scope):
    return lambda query, scope=scope, **options: [hit.text for hit in scope.search(query, **options)]
