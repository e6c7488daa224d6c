"""What users stored with a release opens, whole, in this one."""

import json
from importlib.metadata import version

import psycopg
import pytest
from langgraph.types import Command

from cuaderno import Cuaderno, tokens
from cuaderno.agent import recall
from cuaderno.api import admin
from tests.promises import stored
from tests.support.agents import assert_calls_answered, text_of
from tests.transfer.sample import ANA, ITEMS, asking


def test_this_version_has_left_its_data():
    assert (stored.RELEASES / version("cuaderno")).is_dir(), "python -m tests.promises.stored"


@pytest.mark.parametrize("source", ["database.sql", "export.jsonl"])
@pytest.mark.parametrize("release", sorted(stored.RELEASES.iterdir()), ids=lambda folder: folder.name)
def test_it_opens_whole_and_its_threads_go_on(release, source, url):
    expected = json.loads((release / "expected.json").read_bytes())
    if source == "database.sql":
        with psycopg.connect(url) as connection:
            connection.execute((release / source).read_bytes())
    with Cuaderno(url, embedder=stored.EMBEDDER) as memory:
        if source == "database.sql":
            assert tokens.authenticate(memory.checkpointer.database, expected["token"]).token.scope == ANA
        else:
            admin.import_file(memory, release / source)
        seen = stored.seen(memory)
        # A release recorded what it had calls for.
        assert {key: seen[key] for key in expected["seen"]} == expected["seen"]

        ana = memory.scope(*ANA)
        assert ana.recall("ZX-4471")[0].signals["identifiers"] > 0
        assert ana.search("three chapters")[0].thread == "half"
        assert memory.store.search(ITEMS, query="Tides 潮汐")[0].score > 1
        past = ana.recall("region", as_of="2023-07-01", kind="fact")
        assert [(each.text, str(each.until.date())) for each in past] == [("region: west", "2023-09-01")]
        assert ana.thread("waiting").run(asking(memory), Command(resume="no")) == {"log": ["a=yes", "b=no"]}

        read, half = [], ana.thread("half")
        agent, model = stored.reader(memory, ["Done"], read.append)
        assert half.status == "stalled"
        said = half.messages()[0].text
        assert f"[human] {said}" in recall.search_removed(memory._parts, half.id, said, in_sight=())
        half.run(agent, stored.TASK, finish=True)
        assert read == [3]
        assert_calls_answered(model.prompts[0])
        assert "edition: second" in text_of(model.prompts[0])
        assert "Chapter 1." not in text_of(model.prompts[0])
        assert {each.text for each in half.finish().promoted} == {"first chapter: tides", "edition: second"}


@pytest.mark.parametrize("release", sorted(stored.RELEASES.iterdir()), ids=lambda folder: folder.name)
def test_what_was_forgotten_stays_forgotten(release, url):
    with psycopg.connect(url) as connection:
        connection.execute((release / "database.sql").read_bytes())
        # Only a thread that began earlier is held to it.
        connection.execute("UPDATE cuaderno.threads SET created_at = '2020-01-01'")
    with Cuaderno(url, embedder=stored.EMBEDDER) as memory:
        half = memory.scope(*ANA, role="agent").thread("half")
        half.add_note("Facts", "the door code is hidden under the mat.")
        report = half.finish()
    assert "door" not in repr(report)
    assert "a person had it forgotten" in [each.reason for each in report.left_out]
