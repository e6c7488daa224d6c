"""One real server for all of a folder's tests, each of which has a tenant of its own."""

import itertools

import pytest

from cuaderno import Cuaderno
from cuaderno.testing import FakeEmbedder
from tests.service.conftest import _serving

_numbers = itertools.count()


@pytest.fixture(scope="module")
def served_url(new_database, migrated):
    return new_database(migrated)


@pytest.fixture(scope="module")
def served(served_url):
    with Cuaderno(served_url, embedder=FakeEmbedder()) as memory:
        yield memory


@pytest.fixture(scope="module")
def address(served):
    with _serving(served) as address:
        yield address


@pytest.fixture
def tenant(served):
    return served.scope(f"tenant-{next(_numbers)}")


@pytest.fixture
def token(tenant):
    return tenant.create_token(role="person", descendants=True).secret
