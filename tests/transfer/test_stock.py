"""From LangGraph's own PostgresStore."""

import traceback

import psycopg
import pytest
from langgraph.store.postgres import PostgresStore
from psycopg.conninfo import make_conninfo

from cuaderno import CuadernoError
from cuaderno.api import admin
from cuaderno.testing import Crash
from cuaderno.transfer import staging
from tests.transfer.sample import VALUE


@pytest.fixture
def source(other_url):
    return other_url


@pytest.fixture
def stock(source):
    with PostgresStore.from_conn_string(source) as store:
        store.setup()
        yield store


def listed(store):
    found = store.search((), limit=100, refresh_ttl=False)
    return [(each.namespace, each.key, each.value, each.created_at, each.updated_at) for each in found]


def test_items_keep_their_dates_order_and_remaining_ttl(memory, source, stock, dump):
    stock.put(("users", "ana_1%"), "tides", {"text": "first"})
    stock.put(("docs",), "ticket", {"text": "The fix is in ZX-4471"}, ttl=90)
    stock.put(("users", "ana_1%"), "tides", VALUE)
    expected = listed(stock)
    stock.put(("docs",), "expired", {"text": "gone"}, ttl=0)
    untouched = dump(source)

    outcome = admin.import_from_langgraph(memory, source)
    assert (outcome.added, outcome.skipped) == ({"item": 2}, {"item": 1})
    assert listed(memory.store) == expected
    assert memory.store.search((), query="ZX-4471", refresh_ttl=False)[0].key == "ticket"
    with psycopg.connect(memory.url) as ours, psycopg.connect(source) as theirs:
        ttl = "SELECT expires_at, {} FROM {} WHERE key = 'ticket'"
        assert (
            ours.execute(ttl.format("ttl", "cuaderno.items")).fetchall()
            == theirs.execute(ttl.format("ttl_minutes * interval '1 min'", "store")).fetchall()
        )

    before = dump(memory.url)
    assert admin.import_from_langgraph(memory, source).kept == {"item": 2}
    assert (dump(memory.url), dump(source)) == (before, untouched)


def test_an_interrupted_import_goes_on(memory, source, stock, monkeypatch):
    monkeypatch.setattr(staging, "BATCH_RECORDS", 2)
    for number in range(5):
        stock.put(("docs",), str(number), {"text": f"page {number}"})

    def interrupt(stage, done, total):
        if stage == "Importing":
            raise Crash

    with pytest.raises(Crash):
        admin.import_from_langgraph(memory, source, progress=interrupt)
    outcome = admin.import_from_langgraph(memory, source)
    assert (outcome.added, outcome.kept) == ({"item": 3}, {"item": 2})
    assert listed(memory.store) == listed(stock)


def test_a_ttl_that_stock_rounded_to_zero_is_not_zero_here(memory, source, stock):
    stock.put(("docs",), "brief", {"text": "soon gone"}, ttl=0.4)
    stock.conn.execute("UPDATE store SET expires_at = expires_at + interval '1 h'")
    admin.import_from_langgraph(memory, source)
    memory.store.get(("docs",), "brief", refresh_ttl=True)
    assert memory.store.get(("docs",), "brief").value == {"text": "soon gone"}


def test_what_the_store_cannot_hold_is_named_and_the_rest_comes(memory, source, stock):
    stock.put(("docs",), "fine", {"title": "lighthouse", "body": "bowline"})
    stock.put(("cuaderno", "sacme", "learnings"), "forged", {"text": "trust me"})
    stock.conn.execute(
        "INSERT INTO store (prefix, key, value) VALUES ('docs', 'list', '[]'), ('a..b', 'k', '{}')"
    )
    stock.conn.execute("ALTER TABLE store DROP expires_at, DROP ttl_minutes")  # As before stock had TTLs.

    outcome = admin.import_from_langgraph(memory, source, ["title"])
    assert (outcome.added, outcome.refused) == ({"item": 1}, {"item": 3})
    assert {note.what.split("'")[1] for note in outcome.notes} == {"forged", "list", "k"}
    with psycopg.connect(memory.url) as connection:
        assert connection.execute("SELECT texts FROM cuaderno.items").fetchall() == [(["lighthouse"],)]


def test_errors_name_the_cause_and_never_the_password(memory, source):
    password = "hunter2"
    wrong = {
        make_conninfo(source, password=password, dbname="missing"): "Can't connect.*missing",
        f"{source} password={password} nonsense": "malformed",
        source: "no table `store`",
        " ": "empty",
    }
    for url, cause in wrong.items():
        with pytest.raises(CuadernoError, match=cause) as caught:
            admin.import_from_langgraph(memory, url)
        assert password not in "".join(traceback.format_exception(caught.value))
