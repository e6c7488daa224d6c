import pytest

from tests.providers.reading import reader
from tests.support.providers import provider


@pytest.fixture
def server(monkeypatch):
    with provider(monkeypatch) as server:
        server.script = reader
        yield server


@pytest.fixture
def thread(scope):
    return scope.thread("book")
