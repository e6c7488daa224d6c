"""The examples of the pages on the client and on other frameworks, against a real server."""

import json

import pytest

from cuaderno import Cuaderno
from cuaderno.testing import FakeEmbedder, call
from tests.adapters.apps import WISH, WRITE, fetch, in_a_loop, learned
from tests.service.conftest import _serving
from tests.test_docs import blocks


@pytest.fixture
def ana(new_database, migrated, monkeypatch):
    with Cuaderno(new_database(migrated), embedder=FakeEmbedder()) as memory, _serving(memory) as address:
        token = memory.scope("acme").create_token(role="person", descendants=True)
        monkeypatch.setenv("CUADERNO_URL", address)
        monkeypatch.setenv("CUADERNO_TOKEN", token.secret)
        yield memory.scope("acme", "ana")


def test_the_client(ana, capsys):
    [example] = blocks("clients.md", "python")
    exec(example, {})
    assert capsys.readouterr().out.splitlines() == [
        "export time: 47 minutes",
        "export",
        "human Why is the export slow?",
        "ai It reads every row twice.",
    ]


def test_what_one_framework_learns_the_next_is_told(ana, model, capsys, tmp_path, monkeypatch):
    with_agents, with_pydantic, with_none, from_mem0 = blocks("frameworks.md", "python")

    model.says(WRITE(content="## Facts\n- deploy region: west"), "Noted.")
    in_a_loop(lambda: exec(with_agents, {"model_name": "m", "tools": []}))
    assert learned(ana) == ["deploy region: west"]

    model.says("West.")
    in_a_loop(lambda: exec(with_pydantic, {"model_name": "m", "tools": [fetch]}))
    assert "deploy region: west" in model.told

    wish = f'## Preferences\n- format: short bullets (said: "{WISH.replace(" me ", " ")}")'
    model.says(call("read_notes"), WRITE(content=wish), "Will do.")
    exec(with_none, {"model_name": "m"})
    assert capsys.readouterr().out.splitlines() == ["Noted.", "West.", "Will do."]

    saved = {
        "id": "1",
        "memory": "Is vegetarian",
        "user_id": "ana",
        "created_at": "2026-03-02T10:00:00-08:00",
    }
    (tmp_path / "mem0.json").write_text(json.dumps({"results": [saved | {"updated_at": None}]}))
    monkeypatch.chdir(tmp_path)
    for _ in range(2):
        exec(from_mem0, {})
    assert learned(ana) == ["Is vegetarian", "deploy region: west", "format: short bullets"]
    assert {each.evidence_count for each in ana.learnings()} == {1}
