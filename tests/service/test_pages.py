"""A page is a slice of the whole list, and costs what its length does."""

import random

import psycopg
import pytest
from psycopg.types.json import Jsonb

from cuaderno.api import admin
from cuaderno.learnings import queries
from tests.learnings.test_growth import reads as reads
from tests.support.neighbours import write_export

SIZE = 600


@pytest.fixture
def filled(memory, scope, tmp_path):
    """Old facts, of which some are disputed and some paired."""
    file = write_export(tmp_path / "export", scope.labels, [f"item{n}" for n in range(SIZE)])
    admin.import_file(memory, file)
    ids = random.Random(0).sample([each.id for each in scope.learnings()], 30)
    with psycopg.connect(memory.url) as connection:
        change = "UPDATE cuaderno.learnings SET {} = %s WHERE id = %s"
        for id, other in zip(ids[:5], ids[5:10], strict=True):
            connection.execute(change.format("status = 'disputed', successor"), [other, id])
        for place, id in enumerate(ids[10:], 10):
            near = {ids[place - 7]: 0.6, ids[place - 1]: 0.5, ids[place - 2]: 0.1, "gone": 0.9}
            connection.execute(change.format("near"), [Jsonb(near), id])
        connection.execute("ANALYZE")


def paged(client, path, limit, **given):
    found, offset = [], 0
    while offset is not None and len(found) < 50:
        page = client.get(path, params={"limit": limit, "offset": offset, **given}).json()
        found, offset = found + page["items"], page["next_offset"]
    return found


def test_pages_of_a_review_join_up_to_the_whole(filled, scope, client):
    whole = [(each.id, each.reason) for each in scope.review()]
    assert len(whole) == SIZE
    assert {reason and reason.split()[1] for _, reason in whole[:50]} == {None, "take", "be", "for"}
    for limit in (1, 7):
        found = [(each["id"], each["reason"]) for each in paged(client, "/review", limit)]
        assert found == whole[: len(found)]


@pytest.mark.parametrize("path", ["/review", "/learnings"])
def test_a_first_page_reads_little(filled, client, reads, path):
    rows, statement = reads(lambda: client.get(path, params={"limit": 1}).raise_for_status())
    assert 0 < rows < SIZE / 2, statement


def test_a_page_of_history_loads_its_own_versions_alone(scope, client, monkeypatch):
    latest = scope.remember("port: 0")
    for number in range(1, 12):
        latest = scope.correct(latest.id, f"port: {number}")
    sizes, load = [], queries._load
    monkeypatch.setattr(queries, "_load", lambda *a, **k: sizes.append(len(found := load(*a, **k))) or found)
    found = paged(client, f"/learnings/{latest.id}/history", 2)
    assert [each["text"] for each in found] == [f"port: {number}" for number in range(12)]
    assert max(sizes) == 3


def test_pages_of_annotations_count_only_what_matches(scope, client):
    (thread := scope.thread("t")).record([{"role": "user", "content": "Hello"}])
    texts = [thread.annotate(f"{'Revisión' if n % 3 else 'other'} {n}").text for n in range(12)]
    assert [each["text"] for each in paged(client, "/threads/t/annotations", 5)] == texts
    found = paged(client, "/annotations", 3, query="revision")
    assert [each["text"] for each in found] == [text for text in texts if "other" not in text]
