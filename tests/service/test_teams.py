"""An app with one token and many users."""

import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from types import SimpleNamespace

import httpx
import psycopg
import pytest
from starlette.exceptions import HTTPException

from cuaderno import Erased, Forbidden, tokens
from cuaderno.core import faults
from cuaderno.server import fairness, gate, teams
from tests.support.processes import wait_until


@pytest.fixture
def ask(address):
    """Call it with a token, "METHOD /path", and any body and Cuaderno- headers."""
    with httpx.Client(base_url=address, timeout=60) as client:

        def ask(secret, route, body=None, **named):
            headers = {"x-api-key": secret, **{f"cuaderno-{name}": value for name, value in named.items()}}
            return client.request(*route.split(), json=body, headers=headers)

        yield ask


def test_the_header_names_the_scope_and_odd_ones_are_refused(memory, ask, token, address):
    app = token("acme", descendants=True)
    kept = ask(app, "POST /learnings", {"text": "region: west"}, scope="acme/a%2Fb%20%C3%BC/..")
    assert kept.json()["scope"] == ["acme", "a/b ü", ".."]
    assert ask(app, "GET /scopes").json()["items"] == [{"labels": ["acme", "a/b ü"]}]
    assert ask(app, "GET /me", scope="acme/x").json()["descendants"] is True
    for scope in ("", "acme/", "/acme", "acme//x", "acme/%ff", "acme" + "/x" * 8, f"acme/{'x' * 257}"):
        assert ask(app, "GET /learnings", scope=scope).json()["error"] == "InvalidInput", scope
    for scope in ("acme%2Fx", "ACME", "acme2/x", "x/acme"):
        assert ask(app, "GET /learnings", scope=scope).status_code == 403, scope
    assert ask(app, "GET /learnings", role="admin").status_code == 422
    twice = [("x-api-key", app), ("cuaderno-scope", "acme/a"), ("cuaderno-scope", "acme/b")]
    assert httpx.get(f"{address}/learnings", headers=twice).status_code == 422

    call = {"name": "write_notes", "arguments": {"content": "goal: ship", "thread": "t"}}
    headers = {"x-api-key": app, "cuaderno-scope": "acme/bo", "accept": "application/json, text/event-stream"}
    httpx.post(
        f"{address}/mcp",
        json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call},
        headers=headers,
    )
    assert memory.scope("acme", "bo").thread("t").notes() == "## Goal\nship"


def test_a_token_makes_only_narrower_ones_which_end_with_it(memory, ask, token):
    root = memory.scope("acme").create_token(role="person", days=2, descendants=True)
    peer, exact = token("acme", descendants=True), memory.scope("acme", "cy").create_token()

    def made(secret, scope="acme", **body):
        answer = ask(secret, "POST /tokens", body, scope=scope)
        return answer.json() if answer.is_success else answer.status_code

    def listed(secret, **named):
        return [each["id"] for each in ask(secret, "GET /tokens", **named).json()["items"]]

    twin = made(root.secret, role="person", descendants=True, days=30)
    bots = made(twin["secret"], "acme/ana", descendants=True)
    bot = made(bots["secret"], "acme/ana/ci", days=1)
    assert (twin["made_by"], twin["expires_at"]) == (
        root.id,
        ask(root.secret, "GET /me").json()["expires_at"],
    )
    assert bot["expires_at"] < bots["expires_at"] == twin["expires_at"]
    assert made(bots["secret"], "acme/ana", role="person") == made(bots["secret"], "acme") == 403
    assert made(bot["secret"], "acme/ana/ci") == 403
    assert ask(root.secret, "POST /tokens", {"role": "person"}, role="agent").status_code == 403
    assert made(root.secret, days=-1) == made(root.secret, scope_=["acme"]) == 422

    assert listed(root.secret) == [exact.id, twin["id"], bots["id"], bot["id"]]
    assert listed(twin["secret"]) == listed(peer) == [exact.id, bots["id"], bot["id"]]
    assert listed(root.secret, scope="acme/ana/ci") == listed(bots["secret"]) == [bot["id"]]
    assert "cua_" not in ask(root.secret, "GET /tokens").text
    for secret, id in ((twin["secret"], root.id), (peer, twin["id"]), (bots["secret"], exact.id)):
        assert ask(secret, f"DELETE /tokens/{id}").status_code == 404

    assert ask(root.secret, f"DELETE /tokens/{twin['id']}").status_code == 204
    statuses = [
        ask(each, "GET /me").status_code for each in (bots["secret"], bot["secret"], exact.secret, peer)
    ]
    assert statuses == [401, 401, 200, 200]

    secret = root.secret
    for _ in range(tokens.MAKERS - 1):
        secret = made(secret, descendants=True)["secret"]
    assert made(secret) == 403


def test_a_token_that_is_made_while_its_maker_is_revoked_ends_too(memory, url):
    database, team = memory.checkpointer.database, memory.scope("acme")
    root = team.create_token(descendants=True)
    grant = tokens.authenticate(database, root.secret)
    with psycopg.connect(url) as holder, ThreadPoolExecutor(2) as threads:
        holder.execute("SELECT FROM cuaderno.tokens FOR UPDATE")
        calls = [
            threads.submit(tokens.create, database, grant.actor(None, None), by=grant),
            threads.submit(team.revoke_token, root.id),
        ]
        wait_until(lambda: len(database._waiters._waiting) == 2)
        holder.commit()
    calls[1].result()
    assert {each.state for each in team.tokens()} == {"revoked"}
    with pytest.raises(Forbidden, match="has just ended"):
        tokens.create(database, grant.actor(None, None), by=grant)


def test_made_tokens_that_ended_long_ago_are_dropped(memory, url):
    database, team = memory.checkpointer.database, memory.scope("acme")
    old, root = team.create_token(days=0), team.create_token(descendants=True)
    grant = tokens.authenticate(database, root.secret)
    tokens.create(database, grant.actor(None, None), lifetime=timedelta(0), by=grant)
    with psycopg.connect(url) as connection:
        connection.execute("UPDATE cuaderno.tokens SET expires_at = expires_at - interval '31 days'")
    new = tokens.create(database, grant.actor(None, None), by=grant)
    assert [each.id for each in team.tokens()] == [old.id, root.id, new.id]


def test_a_user_is_exported_and_erased_and_a_token_can_repeat_its_own_erasure(
    memory, ask, token, monkeypatch
):
    app = token("acme", descendants=True)
    for user in ("ana", "bo"):
        memory.scope("acme", user).remember(f"name: {user}")
        memory.scope("acme", user, "project").thread("t").record([("user", "Hello")])
        memory.scope("acme", user).store.put(("docs",), "k", {})
    own = ask(app, "POST /tokens", {"role": "person", "descendants": True}, scope="acme/ana").json()["secret"]

    export = ask(own, "GET /export")
    records = [json.loads(line) for line in export.text.splitlines()]
    assert (export.headers["content-type"], records[-1]["records"]) == (
        "application/x-ndjson",
        len(records) - 2,
    )
    assert {"learning", "item", "thread"} < {each["type"] for each in records}
    assert '"bo"' not in export.text
    assert ask(app, "GET /export", scope="acme/nobody").json()["error"] == "NotFound"
    monkeypatch.setattr(teams, "EXPORTS", 0)
    assert ask(own, "GET /export").json()["error"] == "RateLimited"

    def fail(point):
        if point == "erase.before":
            monkeypatch.setattr(faults, "point", lambda _: None)
            raise RuntimeError

    monkeypatch.setattr(faults, "point", fail)
    assert ask(own, "DELETE /scope").status_code == 500
    assert Erased(**ask(own, "DELETE /scope").json()) == Erased(learnings=1, items=1, tokens=1)
    assert ask(own, "GET /me").status_code == 401
    assert ask(app, "GET /scopes").json()["items"] == [{"labels": ["acme", "bo"]}]


def test_each_user_has_a_rate_and_more_tokens_or_scopes_gain_a_team_nothing(memory, serving, token):
    app, other = token("acme", descendants=True), token("other")
    with serving(memory, per_minute=3) as address, httpx.Client(base_url=address) as client:

        def statuses(secret, *scopes):
            sent = (
                client.get("/me", headers={"x-api-key": secret, "cuaderno-scope": each}) for each in scopes
            )
            return [each.status_code for each in sent]

        headers = {"x-api-key": app, "cuaderno-scope": "acme/bo"}
        bo = client.post("/tokens", json={"descendants": True}, headers=headers).json()["secret"]
        assert statuses(bo, "acme/bo/1", "acme/bo/2", "acme/bo/3") == [200, 200, 429]
        assert statuses(app, *["acme/ana"] * 40) == [200] * 3 + [429] * 37
        assert statuses(app, *(f"acme/{number}" for number in range(25))) == [200] * 24 + [429]
        assert statuses(other, "other") == [200]


def test_an_apps_users_share_one_tenants_places(memory, ask, token, monkeypatch):
    def recall(*_, **__):
        at_work.append(None)
        resume.wait(60)
        return []

    app, other, resume, at_work = token("acme", descendants=True), token("other"), threading.Event(), []
    made = [ask(app, "POST /tokens", {}, scope=f"acme/{number}").json()["secret"] for number in range(6)]
    monkeypatch.setattr(fairness, "TEAM_IN_FLIGHT", 10)
    monkeypatch.setattr(memory._parts.learnings, "recall", recall)
    with ThreadPoolExecutor(12) as threads:
        sent = [
            threads.submit(ask, secret, "POST /recall", {"query": "a"}, scope=f"acme/{number}")
            for number, own in enumerate(made)
            for secret in (own, app)
        ]
        try:
            wait_until(lambda: sum(each.done() for each in sent) == 2 and len(at_work) >= fairness.AT_WORK)
            assert ask(other, "GET /learnings").status_code == 200
            assert len(at_work) == fairness.AT_WORK
        finally:
            resume.set()
    assert sorted(each.result().status_code for each in sent) == [200] * 10 + [429] * 2


async def test_one_users_flood_does_not_stand_before_anothers_request():
    lines, served = fairness.FairQueue(), []

    async def request(user):
        async with lines.place("app", user):
            served.append(user)
            await asyncio.sleep(0)

    await asyncio.gather(*map(request, ["flood"] * 100 + ["quiet"]))
    assert served.index("quiet") <= 2 * fairness.AT_WORK
    assert lines._lines == {}


def test_a_rate_counts_afresh_after_a_minute_and_forgets_those_who_have_left(monkeypatch):
    def count(key, at):
        monkeypatch.setattr(gate, "time", SimpleNamespace(monotonic=lambda: at))
        limit.count(key)

    limit = gate._RateLimit(1, "here")
    count("ana", at=0)
    count("bo", at=30)
    with pytest.raises(HTTPException) as refusal:
        count("ana", at=45)
    assert (refusal.value.status_code, refusal.value.headers) == (429, {"Retry-After": "15"})
    count("ana", at=60)
    with pytest.raises(HTTPException):
        count("bo", at=89)
    count("cy", at=121)
    assert list(limit._minutes) == ["cy"]
