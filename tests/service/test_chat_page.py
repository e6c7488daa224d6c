"""The chat of docs/chat.md, as it stands there, behind a real server and with two users."""

import json
import threading

import httpx
import pytest

from cuaderno.models.embedder import Embedder
from cuaderno.testing import FakeEmbedder, ScriptedModel, call
from tests.service.conftest import served
from tests.support.agents import text_of
from tests.support.processes import wait_until
from tests.test_docs import blocks

WISH = '## Preferences\n- format: tables (said: "Always use tables")'


@pytest.fixture
def chat(url, memory, monkeypatch):
    """Ana's and Bo's clients, the model, and an event for which its slow answer waits."""
    go_on = threading.Event()

    def reply(prompt):
        last = prompt[-1]
        if last.type == "tool":
            return last.text if last.name == "refund" else "Noted."
        if last.text.endswith("Take your time."):
            go_on.wait(30)
        if last.text.endswith("Always use tables."):
            return call("write_notes", content=WISH)
        return call("refund", order="ZX-4471") if last.text.endswith("arrived broken.") else "Hello."

    monkeypatch.setenv("CUADERNO_DATABASE_URL", url)
    monkeypatch.setattr("cuaderno.api.memory.Embedder", lambda *_: Embedder(FakeEmbedder()))
    exec("\n".join(blocks("chat.md", "python")), names := {"model": ScriptedModel(reply), "__name__": "chat"})
    with (
        served(names["app"]) as address,
        httpx.Client(base_url=address, headers={"x-user": "ana"}, timeout=30) as ana,
        httpx.Client(base_url=address, headers={"x-user": "bo"}, timeout=30) as bo,
    ):
        yield ana, bo, names["model"], go_on
        go_on.set()


def streamed(response):
    assert response.status_code == 200
    return [json.loads(line[6:]) for line in response.text.splitlines() if line.startswith("data: ")]


def say(user, chat, text, id):
    return user.post(f"/chats/{chat}", json={"text": text, "request_id": id})


def test_it_remembers_each_user_asks_first_and_shows_and_deletes_their_data(chat, url, dump):
    ana, bo, model, _ = chat
    assert streamed(say(ana, "one", "Always use tables.", "1")) == ["Noted."]
    for user, is_told in ((ana, True), (bo, False)):
        assert streamed(say(user, "two", "Hi", "1")) == ["Hello."]
        assert ("format: tables" in text_of(model.prompts[-1])) == is_told

    assert streamed(say(ana, "two", "My order ZX-4471 arrived broken.", "2")) == []
    [asked] = ana.get("/chats/two").json()["approvals"]
    assert asked["actions"][0]["args"] == {"order": "ZX-4471"}
    answer = {"interrupt_id": asked["interrupt_id"], "approve": [True], "request_id": "3"}
    assert bo.post("/chats/two/approval", json=answer).status_code == 422
    assert streamed(ana.post("/chats/two/approval", json=answer)) == ["Refunded ZX-4471."]
    assert streamed(ana.post("/chats/two/approval", json=answer)) == []
    assert say(ana, "two", "Something else", "2").status_code == 422

    def found(user):
        return [hit["chat"] for hit in user.get("/me/search?q=ZX-4471").json() if "ZX-4471" in hit["text"]]

    assert (set(found(ana)), found(bo)) == ({"two"}, [])
    assert ana.put("/me/searchable?on=false").status_code == 204
    assert found(ana) == []
    mine = ana.get("/me").json()
    assert (sorted(mine["chats"]), mine["remembered"][0]["said"]) == (["one", "two"], "Always use tables")
    assert b"format: tables" in ana.get("/me/export").content
    assert bo.delete(f"/me/remembered/{mine['remembered'][0]['id']}").status_code == 404
    assert ana.delete(f"/me/remembered/{mine['remembered'][0]['id']}").status_code == 204

    assert ana.delete("/me").status_code == 204
    assert ana.get("/me").json() == {"remembered": [], "chats": {}}
    assert b"ZX-4471" not in dump(url)
    assert list(bo.get("/me").json()["chats"]) == ["two"]


def test_a_busy_chat_says_so_and_a_client_that_left_resumes_its_turn(chat):
    ana, bo, model, go_on = chat
    with ana.stream("POST", "/chats/one", json={"text": "Take your time.", "request_id": "1"}):
        wait_until(lambda: model.prompts)
        assert say(ana, "one", "Are you there?", "2").status_code == 409
        assert streamed(say(bo, "one", "Hi", "1")) == ["Hello."]
    wait_until(lambda: ana.get("/chats/one").json()["status"] == "stalled")
    go_on.set()
    assert streamed(say(ana, "one", "Take your time.", "1")) == ["Hello."]
    assert [each["text"] for each in ana.get("/chats/one").json()["messages"]] == [
        "Take your time.",
        "Hello.",
    ]
