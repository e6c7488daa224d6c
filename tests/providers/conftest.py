import pytest

from tests.support.providers import provider


@pytest.fixture
def server(monkeypatch):
    with provider(monkeypatch) as server:
        yield server
