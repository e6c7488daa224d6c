import pytest

from cuaderno_client import Client, remote
from tests.client.proxy import proxied
from tests.client.serving import address, served, served_url, tenant, token  # noqa: F401


@pytest.fixture
def client(address, token):  # noqa: F811
    with Client(address, token) as client:
        yield client


@pytest.fixture
def proxy(address):  # noqa: F811
    with proxied(address) as proxy:
        yield proxy


@pytest.fixture
def pauses(monkeypatch):
    """The seconds that the client meant to wait between attempts. It waits a hundredth of each."""
    meant, sleep = [], remote.sleep
    monkeypatch.setattr(remote, "sleep", lambda seconds: (meant.append(seconds), sleep(seconds / 100))[1])
    return meant


@pytest.fixture
def far(proxy, token, pauses):  # noqa: F811
    """The tenant's scope, through the proxy."""
    with Client(proxy.url, token) as client:
        yield client.scope()
