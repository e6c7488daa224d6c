"""Each limit that docs/limits.md states is the one that the code enforces."""

import re
import tracemalloc
from functools import reduce
from pathlib import Path
from types import SimpleNamespace

import pytest
from fastapi.testclient import TestClient
from langgraph.store.base import PutOp

from cuaderno import Cuaderno, InvalidInput, ModelError, tokens
from cuaderno.cli import notes, research
from cuaderno.core.labels import Actor
from cuaderno.integrations import memory_tool
from cuaderno.magallanes import library
from cuaderno.magallanes.rules import read_brief
from cuaderno.server.app import create_app
from cuaderno.store import windows
from cuaderno.testing import FakeEmbedder
from cuaderno.transfer import records

PAGE = (Path(__file__).parents[2] / "docs/limits.md").read_text(encoding="utf-8")
STATED = dict(re.findall(r"(?m)^\| (.+?) \| (.+?) \|", PAGE))


def sparse(folder, *sizes):
    for number, size in enumerate(sizes):
        with (folder / f"{number}.txt").open("wb") as file:
            file.truncate(size)
    return folder


def nested(levels):
    return reduce(lambda inner, _: {"a": inner}, range(levels), 1)


def facts(count):
    return "\n".join(["## Facts", *(f"- {number}" for number in range(count - 1))])


# The start of the page's row, the limit, and a call with an input of size n.
LIMITS = [
    ("A scope", 8, lambda on, n: on.memory.scope(*"x" * n)),
    ("A label", 256, lambda on, n: on.memory.scope("x" * n)),
    ("A thread's", 256, lambda on, n: on.scope.thread("x" * n)),
    ("A thread's", 256, lambda on, n: on.thread.submit("x" * n, "go")),
    ("A thread's", 256, lambda on, n: on.thread.submit("agent", "go", request_id="x" * n)),
    ("A thread's", 256, lambda on, n: tokens.create(on.store._index.database, Actor(("a",)), "x" * n).secret),
    ("A notebook", 100, lambda on, n: on.thread.write_notes(facts(n))),
    ("A notebook", 8_000, lambda on, n: on.thread.write_notes("x" * n)),
    ("A notebook", 8_000, lambda on, n: on.thread.add_note("facts", "x" * n)),
    ("An edit's", 32_000, lambda on, n: on.thread.write_notes("facts: a", base="x" * n)),
    ("A file for", 200_000, lambda on, n: notes.read_file(sparse(on.folder, n) / "0.txt", notes._FILE_BYTES)),
    ("An annotation", 10_000, lambda on, n: on.thread.annotate("x" * n)),
    ("A learning's text", 1_000_000, lambda on, n: on.scope.remember("x" * n)),
    ("A learning's subject", 8_000, lambda on, n: on.scope.remember("x", subject="x" * n)),
    ("A learning's subject", 8_000, lambda on, n: on.scope.remember("x", topic="x" * n)),
    ("A query", 2_000_000, lambda on, n: on.scope.recall("x" * n)),
    ("A query", 2_000_000, lambda on, n: on.store.search(("a",), query="x" * n)),
    (
        "A Store value",
        10_000_000,
        lambda on, n: on.store.put(("a",), "k", {"": ["x" * 10**5] * (n // 10**5)}),
    ),
    ("A Store value", 100, lambda on, n: on.store.put(("a",), "k", nested(n))),
    ("A Store key", 32_000, lambda on, n: on.store.get(("a",), "x" * n)),
    ("A Store key", 32_000, lambda on, n: on.store.get(("x" * n,), "k")),
    ("A filter", 100_000, lambda on, n: on.store.search(("a",), filter={"a": "x" * n})),
    ("A filter", 100_000, lambda on, n: on.store.search(("a",), filter={"x" * 1_000: [0] * (n // 1_000)})),
    ("A TTL", 52_560_000, lambda on, n: on.store.put(("a",), "k", {}, ttl=n)),
    ("`limit`", 2**31 - 1, lambda on, n: on.store.search(("a",), offset=n)),
    ("`limit`", 2**31 - 1, lambda on, n: on.scope.recall("x", max_tokens=n)),
    ("Files of", 500, lambda on, n: memory_tool._checked_path("x" * n)),
    ("A brief", 4_000, lambda on, n: read_brief("x" * n)),
    ("A brief that", 30, lambda on, n: read_brief("All: " + "; ".join(map(str, range(n))))),
    ("A brief that", 200, lambda on, n: read_brief("All: " + "x" * n)),
    ("A research folder", 5_000, lambda on, n: library.from_folder(sparse(on.folder, *[0] * n))),
    (
        "A research folder",
        20_000_000,
        lambda on, n: library.from_folder(sparse(on.folder, *[2_000_000] * (n // 2_000_000), 1)),
    ),
    ("A file in it", 2_000_000, lambda on, n: library.from_folder(sparse(on.folder, n))),
]


def stated(row):
    return next(limit for what, limit in STATED.items() if what.startswith(row))


@pytest.fixture(scope="module")
def opened(new_database, migrated):
    with Cuaderno(new_database(migrated), embedder=FakeEmbedder()) as memory:
        yield memory


@pytest.fixture
def on(opened, tmp_path):
    scope = opened.scope("acme")
    return SimpleNamespace(
        memory=opened, store=opened.store, scope=scope, thread=scope.thread("t"), folder=tmp_path
    )


@pytest.mark.parametrize(("row", "limit", "call"), LIMITS, ids=[row for row, _, _ in LIMITS])
def test_one_past_a_limit_is_refused_with_the_limit(on, row, limit, call):
    number = rf"(?<![\d,]){limit:,}(?!,?\d)"
    assert re.search(number, stated(row))
    with pytest.raises(InvalidInput, match=number) as refusal:
        call(on, limit + 1)
    assert len(str(refusal.value)) < 500
    assert (on.scope.threads(), on.scope.learnings(), on.store.list_namespaces()) == ([], [], [])


def test_a_value_of_a_terabyte_is_refused_without_being_written_out(on):
    value = {"rows": [["x" * 1_000] * 30_000] * 30_000}
    tracemalloc.start()
    try:
        with pytest.raises(InvalidInput, match="10,000,000"):
            on.store.put(("a",), "k", value)
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()


def test_edits_against_a_stale_base_stop_at_twice_the_cap(opened):
    thread = opened.scope("stale").thread("t")
    for letter in "ab":
        thread.write_notes(facts(100).replace("- ", f"- {letter}"), base="")
    full = thread.notes()
    with pytest.raises(InvalidInput, match="201 lines"):
        thread.write_notes(facts(3), base="")
    assert (thread.notes(), "200 lines" in stated("A notebook after")) == (full, True)


@pytest.mark.parametrize(
    ("row", "limit"),
    [
        ("A line of", records.LINE_BYTES),
        ("A research folder", library.PASSAGES),
        ("A research run", research._STEPS),
        ("Files of", memory_tool.FILE_CHARS),
        ("What is embedded", windows.ITEM_WINDOWS),
    ],
)
def test_the_page_states_the_limits_that_are_too_costly_to_reach_here(row, limit):
    assert f"{limit:,} " in stated(row).replace(", ", " ")


@pytest.mark.parametrize(
    ("row", "limit", "method", "route", "field", "item"),
    [
        ("An HTTP page", 1_000, "POST", "/threads/t/messages", "messages", {"role": "user", "content": "hi"}),
        ("A namespace's labels, or", 32, "PUT", "/store/items", "namespace", "a"),
        ("A namespace's labels, or", 32, "PUT", "/store/items", "index", "a"),
    ],
)
def test_a_list_over_http(opened, row, limit, method, route, field, item):
    assert f"{limit:,}" in stated(row)
    token = tokens.create(opened.store._index.database, Actor(("http",))).secret
    client = TestClient(create_app(opened, per_minute=100), headers={"authorization": f"Bearer {token}"})
    rest = {"namespace": ["a"], "key": "k", "value": {}} if method == "PUT" else {}
    answer = client.request(method, route, json=rest | {field: [item] * (limit + 1)})
    assert (answer.status_code, f"at most {limit}" in answer.text) == (422, True)


def test_a_scope_with_a_thousand_memory_files_takes_no_more(memory, scope):
    assert "1,000 in a scope" in stated("Files of")
    namespace = (*scope.namespace[:-1], "memories")
    memory.store.batch(PutOp(namespace, f"/memories/{n}", {"text": ""}, False) for n in range(1_000))
    files = memory_tool._Files(memory, scope.thread("t"))
    files.edit("/memories/0", lambda _: "still editable")
    with pytest.raises(InvalidInput, match="1,000 files"):
        files.create("/memories/another", "x")


def test_a_folder_of_countless_scraps(tmp_path, monkeypatch):
    monkeypatch.setattr(library, "PASSAGES", 10)
    (tmp_path / "words.md").write_text("- word\n" * 11)
    with pytest.raises(InvalidInput, match=r"over 10 paragraphs.*words\.md alone has 11"):
        library.from_folder(tmp_path)


def test_vectors_that_pgvector_cant_hold(memory):
    assert "16,000" in stated("An embedder's")
    with (
        Cuaderno(memory.url, embedder=FakeEmbedder(16_001)) as wide,
        pytest.raises(ModelError, match="16,000"),
    ):
        wide.scope("a").remember("x")
