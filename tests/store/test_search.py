"""Search where meaning is not under test. `test_meaning.py` has the real models."""

import itertools
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from langchain_core.embeddings import Embeddings
from langgraph.store.base import PutOp

from cuaderno.store import windows
from cuaderno.testing import FakeEmbedder

NS = ("docs",)


class Recording(FakeEmbedder):
    def __init__(self):
        super().__init__(32)
        self.documents, self.queries = [], []

    def embed_documents(self, texts):
        self.documents += texts
        return super().embed_documents(texts)

    def embed_query(self, text):
        self.queries.append(text)
        return super().embed_query(text)


class Blind(FakeEmbedder):
    """Gives every text the same vector, so that words alone decide."""

    def _vector(self, text):
        return [1.0, 0.0]


def fill(store, texts, namespace=NS):
    store.batch([PutOp(namespace, str(n), {"text": text}) for n, text in enumerate(texts)])


def top(store, query, namespace=NS):
    first, second = store.search(namespace, query=query, limit=2)
    assert first.score > second.score
    return first.value["text"]


def test_a_small_tenant_among_large_ones_gets_its_exact_nearest(open_store):
    table = np.random.default_rng(0).standard_normal((3100, 48))
    table /= np.linalg.norm(table, axis=1, keepdims=True)

    class Numbered(Embeddings):
        def embed_documents(self, texts):
            return [self.embed_query(text) for text in texts]

        def embed_query(self, text):
            return table[int(text) if text.isdigit() else 0].tolist()

    store, tenants = (
        open_store(Numbered()),
        {"tiny": range(12), "small": range(12, 200), "big": range(200, 3000)},
    )
    for name, rows in tenants.items():
        store.batch([PutOp((name,), str(n), {"text": str(n), "group": n % 7}) for n in rows])
    for asked in range(3000, 3005):
        for name, rows in tenants.items():
            exact = sorted(rows, key=lambda n: -table[n] @ table[asked])
            hits = store.search((name,), query=str(asked))
            assert [int(hit.key) for hit in hits] == exact[:10]
            assert hits[0].score == pytest.approx(table[exact[0]] @ table[asked], abs=1e-5)
            hits = store.search((name,), query=str(asked), filter={"group": 3})
            assert [int(hit.key) for hit in hits] == [n for n in exact if n % 7 == 3][:10]


@pytest.mark.parametrize("query", [None, "note 3"])
def test_pages_hold_every_row_once(store, query):
    fill(store, [f"note {n % 9}" for n in range(100)])
    pages = [store.search(NS, query=query, offset=offset) for offset in range(0, 110, 10)]
    assert [len(page) for page in pages] == [10] * 10 + [0]
    assert [hit.key for page in pages for hit in page] == [
        hit.key for hit in store.search(NS, query=query, limit=100)
    ]
    assert store.search(NS, query=query, limit=0) == []


@pytest.mark.parametrize(("value", "index"), [({"text": "zebra"}, False), ({"title": "zebra"}, None)])
def test_an_overwrite_leaves_no_stale_vector_or_term(open_store, query, value, index):
    store = open_store(index_fields=["text"])
    store.put(NS, "k", {"text": "zebra"})
    store.put(NS, "k", value, index=index)
    assert store.search(NS, query="zebra") == []
    assert query("SELECT item FROM cuaderno.vectors UNION SELECT item FROM cuaderno.terms") == []
    assert [item.value for item in store.search(NS)] == [value]


def test_what_is_embedded_and_through_which_method(open_store):
    store = open_store(embedder := Recording())
    store.put(NS, "first", {"text": "first"})
    embedder.documents.clear()
    store.put(NS, "all", {"title": "Tides", "n": 3, "parts": [{"body": "Moon"}]})
    store.put(
        NS, "some", {"title": "Not this", "parts": [{"body": "Sun"}, {"body": "Wind"}]}, ["parts[*].body"]
    )
    store.put(NS, "numbers", {"age": 31})
    assert [hit.key for hit in store.search(NS, query="wind")][:1] == ["some"]
    assert (embedder.documents, embedder.queries) == (["Tides\nMoon", "Sun", "Wind", "age: 31"], ["wind"])


def test_searches_embed_side_by_side_and_hold_no_connection_meanwhile(open_store, query):
    busy = []
    ask = (
        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND xact_start IS NOT NULL"
    )
    others = f"{ask} AND backend_type = 'client backend' AND state = 'idle in transaction'"
    together = threading.Barrier(12, action=lambda: busy.extend(query(others)), timeout=60)

    class Meeting(FakeEmbedder):
        def embed_query(self, text):
            together.wait()
            return super().embed_query(text)

    store = open_store(Meeting())
    fill(store, ["one"])
    with ThreadPoolExecutor(12) as executor:
        assert all(executor.map(lambda _: store.search(NS, query="one"), range(12)))
    assert busy == [(0,)]


def test_another_tenants_text_moves_no_score(store):
    fill(store, ["refund policy", "refund delay", "shipping delay", "shipping address"])
    before = [(hit.key, hit.score) for hit in store.search(NS, query="refund address")]
    fill(store, [f"address {n}" for n in range(200)], ("docs2",))
    assert [(hit.key, hit.score) for hit in store.search(NS, query="refund address")] == before


def test_words_match_by_stem_whatever_the_accents_and_case(open_store):
    wanted = {
        "who RUNS backups?": "She was running the backup",
        "cancion": "Las CANCIONES del verano",
        "las niñas corrían": "La nina corre",
        "备份要多久": "数据库备份耗时四十分钟",
        "ＣＡＦＥ": "Meet at the café",
    }
    fill(store := open_store(Blind()), [*wanted.values(), "设备的月份", "Unrelated"])
    assert {query: top(store, query) for query in wanted} == wanted


def test_identifiers_paths_and_codes_are_found_exactly(store):
    wanted = {
        "what is the status of ticket zx-4471?": "Closed last week: ZX-4471.",
        "who changed src/pay/main.py": "Refactored (src/pay/main.py) today",
        "retry_policy.yaml": "See conf/prod/retry_policy.yaml",
        "why do we get ERR_CONN_RESET": "The proxy answers ERR_CONN_RESET",
        "错误码E1042是什么": "遇到E1042请重启",
        "is 10.0.3.17 up": "Replica at 10.0.3.17:5432",
    }
    near = [
        *(f"what is the status of ticket ZX-{n}?" for n in (4470, 4472, 44710)),
        "status of ticket QA-4471 and ZX-1",
        "who changed src/main/pay.py",
        "retry policy yaml",
        "why do we get a reset conn err",
        "错误码E1043是什么",
        "is 10.0.17.3 up",
    ]
    fill(store, [*wanted.values(), *near])
    assert {query: top(store, query) for query in wanted} == wanted


def test_a_query_is_never_search_syntax(store):
    fill(store, ["cats and dogs", "only birds"])
    for query in [
        "-cats",
        "!cats & (",
        "cats:* | '",
        '"cats',
        "%cats_ \\",
        "cats'); DROP TABLE x; --",
        "%s {cats}",
    ]:
        assert top(store, query) == "cats and dogs"
    assert len(store.search(NS, query="?!")) == len(store.search(NS, query=" ")) == 2


def test_long_texts_and_queries_count_in_full_for_a_bounded_number_of_embeddings(open_store):
    store = open_store(embedder := Recording())
    nonsense = random.Random(0).choices(
        ["".join(each) for each in itertools.permutations("bcdfgh")], k=50_000
    )
    fill(store, ["the quota was exceeded in ZX-4471", "lunch is at noon", "the printer is upstairs"])
    nonsense[4321] = "ZX-4471"
    assert top(store, " ".join(nonsense)) == "the quota was exceeded in ZX-4471"
    assert len(embedder.queries) == windows.QUERY_WINDOWS

    embedder.documents.clear()
    nonsense[4321] = "platypus"
    store.put(NS, "log", {"text": " ".join(nonsense)})
    assert len(embedder.documents) == windows.ITEM_WINDOWS
    assert store.search(NS, query="platypus")[0].key == "log"


def test_the_one_odd_line_of_a_repetitive_log_is_embedded():
    log = [f"12:{n % 60} worker {n} heartbeat ok" for n in range(10_000)]
    log[4321] = "the disk is full"
    assert any("the disk is full" in window for window in windows.of_query("\n".join(log)))
