"""Hosted embedders, through the real client of OpenAI's and a loopback server."""

import socket
import sys
import time
import traceback

import numpy as np
import pytest
from langchain.embeddings import base

from cuaderno import Cuaderno
from cuaderno.api import admin
from cuaderno.core.errors import InvalidInput, ModelError
from cuaderno.models import cross_encoders, local, originals
from cuaderno.models.embedder import Embedder
from cuaderno.testing import FakeEmbedder
from tests.support.providers.embeddings import KEY, embeddings


@pytest.fixture(autouse=True)
def server(monkeypatch):
    with embeddings(monkeypatch) as server:
        yield server


@pytest.fixture
def doctor(url, database, monkeypatch):
    monkeypatch.setenv("CUADERNO_DATABASE_URL", url)

    def run(embedder):
        monkeypatch.setenv("CUADERNO_EMBEDDER", embedder)
        return {check.name: check for check in admin.doctor()}

    return run


def failure(name="openai:small"):
    with pytest.raises(ModelError) as caught:
        Embedder(name).query("a private matter".upper())
    shown = "".join(traceback.format_exception(caught.value))
    assert (KEY in shown, "PRIVATE" in shown, caught.value.__context__) == (False, False, None)
    return str(caught.value)


@pytest.mark.parametrize(
    "name",
    ["intfloat/e5-small-v2", "all-MiniLM-L6-v2", r"C:\models\e5", "d:/e5", "./a:b", "/a:b", "models/a:b"],
)
def test_a_path_or_a_hubs_name_is_no_provider(name):
    assert Embedder(name).local_name == name


def test_which_names_are_hosted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "openai:mine").mkdir()
    assert Embedder("openai:mine").local_name == "openai:mine"
    assert Embedder("huggingface:intfloat/e5-small-v2").local_name == "intfloat/e5-small-v2"
    hosted = Embedder("Ollama: nomic-embed-text:v1.5")
    assert (hosted.name, hosted.local_name) == ("ollama:nomic-embed-text:v1.5", None)


def test_what_is_missing_is_named(monkeypatch):
    assert "no provider of embeddings named 'anthropic', only azure_ai" in failure("anthropic:claude")
    assert "name cannot be empty" in failure("openai:")
    assert "no such model (404)" in failure("openai:typo")
    monkeypatch.delenv("OPENAI_API_KEY")
    assert "set OPENAI_API_KEY" in failure()
    base._get_embeddings_class_creator.cache_clear()
    monkeypatch.setitem(sys.modules, "langchain_openai", None)
    assert "pip install langchain-openai" in failure()


@pytest.mark.parametrize(
    ("faults", "cause"),
    [
        ([401], "refused the key (401). Check OPENAI_API_KEY"),
        ([429] * 3, "rate limit or quota is used up (429)"),
        ([503] * 3, "has a fault (503)"),
        ([400], "refused the request (400)"),
        (["html"], "the server's address"),
    ],
)
def test_a_refusal_names_its_cause_and_quotes_nothing(server, faults, cause):
    server.faults = list(faults)
    assert cause in failure()
    assert len(server.inputs) == len(faults)


def test_a_key_that_no_header_can_hold_is_not_shown(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}é")
    assert "Check the key" in failure()


def test_a_passing_fault_is_outlasted(server):
    server.faults = [429, 500]
    assert Embedder("openai:small").query("cats") == pytest.approx(Embedder(FakeEmbedder()).query("cats"))


def test_no_wait_passes_the_time_limit(server, monkeypatch):
    Embedder("openai:small").query("so that the client is imported")
    monkeypatch.setenv("CUADERNO_EMBEDDER_SECONDS", "1")
    server.faults, server.retry_after, began = ["hang", 429], "60", time.monotonic()
    assert "no answer in 1 seconds (CUADERNO_EMBEDDER_SECONDS)" in failure()
    assert "429" in failure()
    assert time.monotonic() - began < 10
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OPENAI_API_BASE", f"http://127.0.0.1:{deaf.getsockname()[1]}/v1")
        assert "can't connect" in failure()


def test_requests_stay_within_the_providers_limits(server):
    short, embedder = [f"word{n}" for n in range(200)], Embedder("openai:small")
    vectors = embedder.documents([*short, "", " ", *["桥" * 5_000] * 20])
    assert vectors[:200] == pytest.approx(Embedder(FakeEmbedder()).documents(short))
    assert [len(texts) for texts in server.inputs] == [96, 96, 22, 8]
    assert len(embedder.queries(["one", "two"])) == len(server.inputs[-1]) == 2


def test_a_server_with_lower_limits_gets_less(server):
    server.most_texts, server.most_bytes = 32, 1_000
    texts, embedder = [f"word{n}" for n in range(96)], Embedder("openai:small")
    assert embedder.documents(texts) == pytest.approx(Embedder(FakeEmbedder()).documents(texts))
    assert embedder.query("cats " * 1_000) @ embedder.query("cats") > 0.9
    server.inputs.clear()
    embedder.documents(texts)
    assert [len(texts) for texts in server.inputs] == [24] * 4


def test_prefixes_are_sent(server, monkeypatch):
    monkeypatch.setenv("CUADERNO_QUERY_PREFIX", "query: ")
    monkeypatch.setenv("CUADERNO_DOCUMENT_PREFIX", "passage: ")
    embedder = Embedder("openai:small")
    embedder.documents(["a"])
    embedder.queries(["b", "c"])
    assert server.inputs == [["passage: a"], ["query: b", "query: c"]]
    for wrong in ("ab", ("a",), ("a", None), ("a", "b" * 301)):
        with pytest.raises(InvalidInput, match="prefixes are two texts"):
            Embedder("openai:small", wrong)


def test_a_changed_document_prefix_is_a_changed_embedder(url, doctor, monkeypatch):
    """Even one that barely moves the vectors: this one moves them not at all."""
    with Cuaderno(url, embedder="openai:small") as memory:
        memory.store.put(("a",), "k", {"text": "cats"})
    plain, prefixed = Embedder("openai:small"), Embedder("openai:small", ("", ": "))
    assert np.array_equal(plain.documents(["cats"]), prefixed.documents(["cats"]))
    assert plain.baseline == pytest.approx(prefixed.baseline)
    monkeypatch.setenv("CUADERNO_QUERY_PREFIX", "query: ")
    assert doctor("openai:small")["vectors"].ok
    monkeypatch.setenv("CUADERNO_DOCUMENT_PREFIX", ": ")
    assert not doctor("openai:small")["vectors"].ok
    monkeypatch.delenv("CUADERNO_DOCUMENT_PREFIX")
    with Cuaderno(url, prefixes=("", ": ")) as memory:
        with pytest.raises(ModelError, match="openai:small with the document prefix ': '"):
            memory.store.search(("a",), query="cats")
        assert memory.store.reindex() == 1
        assert [hit.key for hit in memory.store.search(("a",), query="cats")] == ["k"]


@pytest.mark.parametrize("where", ["store", "conversations"])
def test_the_doctor_compares_the_embedder_with_the_stored_vectors(url, doctor, where):
    assert "any embedder" in doctor("openai:other")["vectors"].detail
    with Cuaderno(url, embedder="openai:small") as memory:
        if where == "store":
            memory.store.put(("a",), "k", {"text": "cats"})
        else:
            memory.scope("a").thread("t").record([{"role": "user", "content": "I have two cats."}])
            memory.index()
    same, other = doctor("openai:small"), doctor("openai:other")["vectors"]
    assert (same["embedder"].ok, same["vectors"].ok, same["conversations"].detail) == (
        True,
        True,
        "all indexed",
    )
    assert (other.ok, "openai:small" in other.detail, "cuaderno reindex" in other.detail) == (
        False,
        True,
        True,
    )
    assert "404" in doctor("openai:typo")["embedder"].detail


def test_the_doctor_counts_the_threads_left_to_index(url, doctor):
    with Cuaderno(url, embedder="openai:typo") as memory:
        for name in "ab":
            memory.scope("a").thread(name).record([{"role": "user", "content": "I have two cats."}])
    assert doctor("openai:small")["conversations"].detail.startswith("2 threads left")


@pytest.mark.parametrize(
    ("embedder", "setting", "is_on"),
    [("openai:small", "", False), ("openai:small", "on", True), ("a/b", "", True), ("a/b", "OFF", False)],
)
def test_the_nli_model_is_off_beside_a_hosted_embedder_unless_asked_for(
    monkeypatch, embedder, setting, is_on
):
    monkeypatch.setenv("CUADERNO_NLI", setting)
    assert (cross_encoders.nli_beside(Embedder(embedder)) is cross_encoders.shared_nli) == is_on
    monkeypatch.setenv("CUADERNO_NLI", "maybe")
    with pytest.raises(InvalidInput, match="CUADERNO_NLI is on or off"):
        Embedder(embedder)


def test_the_slim_install_says_why_it_has_no_local_model(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(ModelError, match="Install Cuaderno in full, or name a hosted one"):
        originals.whereabouts("a/b")
    with pytest.raises(ModelError, match="Install Cuaderno in full"):
        local.load("CrossEncoder", "a/b", "reranker")
