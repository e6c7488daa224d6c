"""One database and one server for these tests, and a scope of its own for each."""

import uuid

import pytest

from cuaderno import Cuaderno
from cuaderno.testing import FakeEmbedder
from cuaderno_client import Client
from tests.adapters.apps import APPS, Model, keep_on_this_machine
from tests.service.conftest import _serving
from tests.support.providers import provider


@pytest.fixture(scope="package")
def service(new_database, migrated):
    with Cuaderno(new_database(migrated), embedder=FakeEmbedder()) as memory:
        yield memory


@pytest.fixture(scope="package")
def client(service):
    token = service.scope("acme").create_token(role="person", descendants=True).secret
    with _serving(service) as address, Client(address, token, retries=0) as client:
        yield client


@pytest.fixture
def local(service):
    return service.scope("acme", uuid.uuid4().hex)


@pytest.fixture
def remote(client, local):
    return client.scope(*local.labels)


@pytest.fixture(params=["local", "remote"])
def either(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def model(monkeypatch):
    keep_on_this_machine(monkeypatch)
    with provider(monkeypatch) as server:
        server.strict_order = True
        yield Model(server)


@pytest.fixture(params=APPS)
def App(request, model):
    return APPS[request.param]
