import json
import logging
import socket
from contextlib import ExitStack
from urllib.parse import quote

import httpx
import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from langgraph_sdk import get_sync_client
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from schemathesis import GenerationMode

from cuaderno import Cuaderno
from cuaderno.cli.services import _bind, _Json
from cuaderno.testing import FakeEmbedder
from tests.service.agents import asking, working
from tests.support import network
from tests.support.agents import echo
from tests.support.processes import wait_until


def events(client, name, **headers):
    with client.stream("GET", f"/threads/{name}/events", headers=headers) as response:
        blocks = response.raise_for_status().read().decode().strip().split("\n\n")
    parsed = [dict(line.split(": ", 1) for line in block.splitlines()) for block in blocks if block[0] != ":"]
    return [(each["event"], json.loads(each["data"]), each.get("id")) for each in parsed]


def test_learnings(client):
    ids = [
        client.post("/learnings", json={"text": f"port {n} is open", "subject": f"port {n}"}).json()["id"]
        for n in (80, 443, 22)
    ]
    assert client.post("/recall", json={"query": "443", "limit": 1}).json()["items"][0]["id"] == ids[1]
    first = client.get("/learnings", params={"limit": 2}).json()
    second = client.get("/learnings", params={"limit": 2, "offset": first["next_offset"]}).json()
    assert ({each["id"] for each in first["items"] + second["items"]}, second["next_offset"]) == (
        set(ids),
        None,
    )
    corrected = client.put(f"/learnings/{ids[2]}", json={"text": "port 22 is closed"}).json()
    assert len(client.get(f"/learnings/{corrected['id']}/history").json()["items"]) == 2
    assert client.delete(f"/learnings/{corrected['id']}").status_code == 200
    assert client.get(f"/learnings/{corrected['id']}/history").status_code == 404


def test_a_body_without_its_content_type_is_told_so(client):
    form = {"content-type": "application/x-www-form-urlencoded"}  # What `curl -d` sends.
    answer = client.post("/recall", content='{"query": "ports"}', headers=form)
    assert (answer.status_code, "Content-Type" in answer.json()["detail"]) == (422, True)


def test_the_timeline_comes_in_pages(client, scope):
    for fact in "abc":
        scope.thread("t").add_note("facts", fact)
    first = client.get("/threads/t/timeline", params={"limit": 2}).json()
    rest = client.get("/threads/t/timeline", params={"after": first["next_after"]}).json()
    assert [each["diff"][-1] for each in first["items"] + rest["items"]] == ["+- a", "+- b", "+- c"]
    assert rest["next_after"] is None


def test_lists_come_in_pages(client, scope):
    for name in "abc":
        scope.thread(name).add_note("goal", name)
        scope.remember(f"choice {name}", subject=name, kind="fact" if name == "b" else "decision")

    def pages(path, field, **given):
        found = [client.get(path, params={"limit": 1, "offset": n, **given}).json() for n in range(3)]
        return [([item[field] for item in each["items"]], each["next_offset"]) for each in found]

    assert pages("/threads", "name") == [(["c"], 1), (["b"], 2), (["a"], None)]
    assert pages("/learnings", "subject", kind="decision") == [(["a"], 1), (["c"], None), ([], None)]


def test_a_token_has_twenty_streams(client, scope, token):
    scope.thread("t").submit("nobody's", "hello")

    def status(**headers):
        with client.stream("GET", "/threads/t/events", headers=headers) as response:
            return response.status_code

    with ExitStack() as stack:
        streams = [stack.enter_context(client.stream("GET", "/threads/t/events")) for _ in range(20)]
        assert {stream.status_code for stream in streams} == {200}
        assert (status(), status(authorization=f"Bearer {token()}")) == (429, 200)
        streams[0].close()
        wait_until(lambda: status() == 200)


def test_a_task_from_submit_to_finish(memory, scope, client):
    name = quote("a/b é?", safe="")
    assert client.put(f"/threads/{name}/notes", json={"content": "goal: ship"}).json() == {
        "content": "## Goal\nship",
        "reply": "Notebook saved.",
    }
    client.post(f"/threads/{name}/notes", json={"section": "facts", "entry": "region: west"})
    assert (
        client.post(f"/threads/{name}/submit", json={"agent": "echo", "input": "hi"}).json()["status"]
        == "queued"
    )
    with working(memory, {"echo": lambda memory: echo(memory)[0]}):
        seen = events(client, name)
    said = [(data["content"], id) for event, data, id in seen if event == "message"]
    assert [content for content, _ in said] == ["hi", "echo hi"]
    assert (seen[-1][0], seen[-1][1]["status"], seen[-1][1]["goal"]) == ("status", "idle", "ship")
    resumed = events(client, name, **{"last-event-id": said[0][1]})
    assert [data["content"] for event, data, _ in resumed if event == "message"] == ["echo hi"]

    client.post(f"/threads/{name}/messages", json={"messages": [{"role": "user", "content": "thanks"}]})
    first = client.get(f"/threads/{name}/messages", params={"limit": 2}).json()
    rest = client.get(f"/threads/{name}/messages", params={"after": first["next_after"]}).json()
    assert ([each["content"] for each in rest["items"]], rest["next_after"]) == (["thanks"], None)
    assert client.post(f"/threads/{name}/finish").json()["promoted"][0]["text"] == "region: west"
    assert [(each["name"], each["status"]) for each in client.get("/threads").json()["items"]] == [
        ("a/b é?", "finished")
    ]
    assert client.delete(f"/threads/{name}").status_code == 204
    assert (client.get(f"/threads/{name}").status_code, scope.threads()) == (404, [])


def test_answering_and_cancelling(memory, client):
    def waiting_on():
        return events(client, "t")[-1][1]["interrupts"]

    with working(memory, {"asking": asking}):
        client.post("/threads/t/submit", json={"agent": "asking", "input": {"log": []}})
        assert waiting_on()[0]["value"] == {"may I": "a"}
        client.post("/threads/t/submit", json={"agent": "another", "input": "for later"})
        assert client.post("/threads/t/answer", json={"value": "yes"}).status_code == 202
        (second,) = waiting_on()
        retry = client.post("/threads/t/answer", json={"value": "yes"})
        assert (retry.status_code, second["id"] in retry.json()["detail"]) == (422, True)
    assert client.post("/threads/t/cancel").json()["status"] == "idle"


def test_langgraphs_own_store_client(address, token, scope):
    scope.remember("region: west")
    store = get_sync_client(url=address, api_key=token()).store
    store.put_item(["docs", "en"], key="tides", value={"text": "the moon pulls the sea", "n": 1}, ttl=5)
    store.put_item(["docs", "es"], key="faros", value={"text": "luz en la costa", "n": 2}, index=["text"])
    item = store.get_item(["docs", "en"], key="tides")
    assert (item["namespace"], item["value"]["n"], store.get_item(["docs"], key="none")) == (
        ["docs", "en"],
        1,
        None,
    )
    assert [hit["key"] for hit in store.search_items([], query="moon")["items"]] == ["tides", "faros"]
    assert [hit["key"] for hit in store.search_items(["docs"], filter={"n": {"$gt": 1}})["items"]] == [
        "faros"
    ]
    for options, expected in [
        ({}, [["docs", "en"], ["docs", "es"]]),
        ({"max_depth": 1}, [["docs"]]),
        ({"suffix": ["es"]}, [["docs", "es"]]),
        ({"suffix": ["items", "*", "*"]}, []),
    ]:
        assert store.list_namespaces(**options)["namespaces"] == expected
    assert store.search_items(["learnings"])["items"][0]["value"]["text"] == "region: west"
    with pytest.raises(httpx.HTTPStatusError, match="Learnings can't be written"):
        store.put_item(["learnings"], key="k", value={})
    store.delete_item(["docs", "en"], key="tides")
    assert store.get_item(["docs", "en"], key="tides") is None


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b'{"query": "' + b"x" * 1_000_000 + b'"}', 413, "1,000,000 bytes"),
        (iter([b" " * 600_000] * 2), 413, "1,000,000 bytes"),
        (b"[" * 40 + b"]" * 40, 400, "32 deep"),
        (b"[" * 400_000, 400, "32 deep"),
        (b'{"query": NaN}', 400, "not JSON"),
        (b'{"query": "x", "limit": 1001}', 422, "limit"),
    ],
    ids=range(6),
)
def test_limits(client, body, status, cause):
    refused = client.post("/recall", content=body, headers={"content-type": "application/json"})
    assert (refused.status_code, cause in refused.json()["detail"]) == (status, True)


def test_answers_are_sent_without_delay():
    with (
        _bind("127.0.0.1", 0) as listener,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0] as accepted,
    ):
        assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_the_rate_limit_is_each_tokens_own(memory, serving, token):
    with serving(memory, per_minute=3) as address:
        first, second = ({"x-api-key": token()} for _ in range(2))
        answers = [httpx.get(f"{address}/threads", headers=headers) for headers in [first] * 4 + [second]]
    assert [answer.status_code for answer in answers] == [200, 200, 200, 429, 200]
    assert int(answers[3].headers["retry-after"]) >= 1


def test_503_while_the_database_is_down(url, serving, token):
    headers = {"x-api-key": token()}
    with (
        network.proxied(url) as proxy,
        Cuaderno(proxy.url, embedder=FakeEmbedder()) as memory,
        serving(memory) as address,
    ):

        def statuses():
            return [
                httpx.get(address + path, headers=headers, timeout=60).status_code
                for path in ("/healthz", "/readyz", "/threads")
            ]

        wait_until(lambda: statuses() == [200, 200, 200])
        proxy.refusing = True
        proxy.cut()
        assert statuses() == [200, 503, 503]
        proxy.refusing = False
        assert statuses() == [200, 200, 200]


def test_logs_and_spans_hold_no_text_or_token(client, caplog, monkeypatch):
    spans, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(spans))
    trace.set_tracer_provider(provider)
    caplog.set_level(logging.INFO, "cuaderno")
    client.put("/threads/MARKER/notes", json={"content": "facts: MARKER is so"})
    client.post("/threads/MARKER/finish")
    client.post("/recall", json={"query": "MARKER"}, headers={"x-api-key": "MARKER"})
    client.get("/store/items", params={"key": "MARKER"})
    monkeypatch.setattr("cuaderno.learnings.recall.recall", lambda *given, **_: int(given[2]))
    assert client.post("/recall", json={"query": "MARKER"}).status_code == 500
    wait_until(lambda: sum(record.msg == "request" for record in caplog.records) == 5)

    lines = [
        json.loads(_Json().format(record)) for record in caplog.records if not record.name.startswith("http")
    ]
    assert {"route": "/threads/{name}/finish", "status": 200}.items() <= lines[1].items()
    assert [line["error"] for line in lines if "error" in line] == ["ValueError"]
    assert {"cuaderno.request", "cuaderno.recall", "cuaderno.consolidate"} <= {
        span.name for span in spans.get_finished_spans()
    }
    everything = json.dumps(lines) + "".join(span.to_json() for span in spans.get_finished_spans())
    assert "MARKER" not in everything
    assert client.headers["authorization"][7:] not in everything


def test_schemathesis_finds_no_500(address, token, scope):
    scope.thread("0").add_note("facts", "here")
    headers, statuses = {"authorization": f"Bearer {token(descendants=True)}"}, set()
    spec = httpx.get(f"{address}/openapi.json").json()
    for each in (operation for methods in spec["paths"].values() for operation in methods.values()):
        # A random scope is refused before any route is reached. test_teams.py tries odd ones.
        each["parameters"] = [p for p in each.get("parameters", []) if not p["name"].startswith("cuaderno-")]
    for result in schemathesis.openapi.from_dict(spec).get_all_operations():
        operation = result.ok()
        # The first doesn't end while a thread is queued, and the second would erase the token.
        if operation.path.endswith("/events") or operation.path == "/scope":
            continue
        modes = [
            operation.as_strategy(mode)
            for mode in GenerationMode
            if mode is GenerationMode.POSITIVE or operation.body
        ]

        for strategy in modes:

            @settings(max_examples=12, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
            @given(strategy)
            def fuzz(case):
                status = case.call(address, headers=headers).status_code
                statuses.add(status)
                assert status < 500

            fuzz()
    assert {200, 202, 204, 404, 422} <= statuses
