"""A wrong address or token gets an error that names the cause, and never shows the token."""

import io
import logging
import traceback

import pytest

from cuaderno_client import Client, InvalidInput, ServerUnavailable, Unauthorized, UnexpectedAnswer
from tests.client.proxy import Reply

TOKEN = "cua_" + "5" * 64


def told(raised):
    return "".join(traceback.format_exception(raised.value)) + repr(raised.value)


@pytest.mark.parametrize(
    "url",
    ["", "localhost:8000", "http://", "http://h:port", "http://h:99999", "postgresql://u:hunter2@h/db"],
)
def test_no_address(url):
    with pytest.raises(InvalidInput, match=r"such as http://127\.0\.0\.1:8000") as raised:
        Client(url, TOKEN)
    assert "hunter2" not in str(raised.value)


def test_a_token_in_the_wrong_place(address):
    for arguments in ((TOKEN, address), (f"{address}?token={TOKEN}", TOKEN), (f"http://u:{TOKEN}@h", TOKEN)):
        with pytest.raises(InvalidInput, match="argument") as raised:
            Client(*arguments)
        assert TOKEN not in told(raised)


def test_no_token(address):
    with pytest.raises(Unauthorized, match="CUADERNO_TOKEN"):
        Client(address)
    for token in (f"Bearer {TOKEN}", f"{TOKEN}\nx: y", f"{TOKEN}é", TOKEN.encode()):
        with pytest.raises(Unauthorized, match="starts with cua_") as raised:
            Client(address, token)
        assert TOKEN not in told(raised)
    with pytest.raises(Unauthorized, match="token"):
        Client(address, TOKEN).me()


def test_the_environment(address, token, tenant, monkeypatch):
    monkeypatch.setenv("CUADERNO_URL", f"{address}/")
    monkeypatch.setenv("CUADERNO_TOKEN", f"{token}\n")
    assert Client().me().scope == tenant.labels


@pytest.mark.parametrize("option", [{"retries": -1}, {"retries": None}, {"timeout": 0}, {"timeout": "5"}])
def test_a_bad_option(option):
    with pytest.raises(InvalidInput, match=next(iter(option))):
        Client("http://127.0.0.1", TOKEN, **option)


def test_a_wrong_path_or_scheme(address, token):
    thread = Client(f"{address}/api", token).scope().thread("t")
    for call in (thread.delete, lambda: thread.status):  # Neither may pass for a thread that doesn't exist.
        with pytest.raises(UnexpectedAnswer, match="/api"):
            call()
    with pytest.raises(ServerUnavailable, match="SSL"):
        Client(address.replace("http", "https"), token, retries=0).me()


def test_what_is_not_cuaderno(far, proxy, token):
    page, thread = {"content-type": "text/html"}, far.thread("t")
    calls = [far.learnings, thread.delete, thread.notes, lambda: thread.status, lambda: thread.record(["Hi"])]
    calls += [lambda: far.export(io.BytesIO()), lambda: next(thread.events()), lambda: far.remember("a")]
    for reply in (
        Reply(200, f"<p>You sent {token}</p>".encode(), page),
        Reply(200, b'{"items": 3}'),
        Reply(200, b"null"),
        Reply(404, b'{"detail": "Not Found"}'),
        Reply(401, b"Log in", page),
        Reply(301, headers={"location": f"{proxy.url}/{token}"}),
    ):
        for call in calls:
            proxy.faults[:], proxy.seen[:] = [reply], []
            with pytest.raises(UnexpectedAnswer, match=r"Cuaderno|redirects") as raised:
                call()
            assert (token in told(raised), len(proxy.seen)) == (False, 1)


def test_no_repr_or_log_has_a_token(client, token, caplog):
    caplog.set_level(logging.DEBUG)
    scope = client.scope()
    new = scope.create_token(role="agent")
    scope.revoke_token(new.secret)
    assert [each.state for each in scope.tokens()] == ["revoked"]
    objects = [client, scope, scope.thread("t"), scope.store]
    shown = repr([new, objects, [*map(vars, objects)]]) + caplog.text
    assert "HTTP Request" in shown
    assert (token in shown, new.secret in shown) == (False, False)
