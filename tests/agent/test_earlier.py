"""The `recall` tool's search of the messages that a model no longer sees."""

import random
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

from cuaderno.agent import recall
from cuaderno.language import analyser
from cuaderno.store import passages
from cuaderno.testing import call
from cuaderno.threads import passages as threads_passages
from tests.support.agents import echo
from tests.support.memory import peak

WORDS = [
    "the",
    "backup",
    "policy",
    "failed",
    "copias",
    "fallaron",
    "备份",
    "失败",
    "退款",
    "lunch",
    "ZX-4471",
    "src/pay.py",
    "año",
    "\x00",
    "😀",
    '"q"',
    "\n",
]


@pytest.fixture
def thread(scope):
    return scope.thread("t")


def search(thread, query, in_sight=()):
    return recall.search_removed(thread._parts, thread.id, query, in_sight)


def indexed(url):
    with psycopg.connect(url) as connection:
        query = (
            "SELECT (SELECT count(*) FROM cuaderno.passages), (SELECT count(*) FROM cuaderno.passage_terms)"
        )
        return connection.execute(query).fetchone()


def any_message(draw, id):
    def text():
        return " ".join(draw.choice([*WORDS, f"w{draw.random()}"]) for _ in range(draw.choice([9, 40, 400])))

    blocks = [{"type": "text", "text": text()}, {"type": "image_url", "image_url": "x" * 30_000}, text()]
    return draw.choice(
        [
            HumanMessage(text(), id=id),
            HumanMessage(blocks, id=id),
            AIMessage(text(), tool_calls=[call("f", x=text()) | {"id": "c"}], id=id),
            AIMessage("", id=id),
            ToolMessage(text(), tool_call_id="c", name=draw.choice(["read", "recall"]), id=id),
        ]
    )


@pytest.mark.parametrize("seed", range(3))
def test_it_finds_what_reading_everything_would(thread, seed, monkeypatch):
    monkeypatch.setattr(threads_passages, "_BATCH_BYTES", 40_000)
    draw, ids = random.Random(seed), [str(n) for n in range(60)]
    for _ in range(6):
        thread.record([any_message(draw, id) for id in draw.sample(ids, 15)])  # New ones, and new versions.
        in_sight, query = draw.sample(ids, 20), " ".join(["backups", *draw.sample(WORDS, 2)])
        cut = [recall._cut(message) for message in thread.messages() if message.id not in in_sight]
        texts, asked = [f"[{label}] {text}" for label, each in cut for text in each], analyser.words(query)

        def read(places, count, texts=texts):
            return {place: texts[place] for place in places[:count].tolist()}

        expected = passages.rank(query, asked, passages._corpus(asked, texts), read, thread._parts.embedder)
        assert search(thread, query, in_sight) == expected != []


@pytest.mark.parametrize("messages", [1, 300])
def test_a_second_search_reads_and_analyses_little(thread, messages, monkeypatch):
    lines = [f"Line {n} of a long report that says very little.{' ' * 100}" for n in range(30_000)]
    lines[20_000] = "The platypus escaped."
    step = len(lines) // messages
    thread.record([HumanMessage("".join(lines[at : at + step])) for at in range(0, len(lines), step)])
    first = search(thread, "report on the platypus")
    monkeypatch.setattr(recall, "_cut", None)
    with peak() as held:
        assert search(thread, "report on the platypus") == first
    assert "platypus" in first[0]
    assert held() < 2_000_000


def test_repeats_of_one_passage_hide_no_other(thread):
    thread.record([HumanMessage("Once, the backup failed for want of room on the disk.")])
    thread.record([HumanMessage("backup failed", id=str(n)) for n in range(500)])
    assert len(search(thread, "backup failed")) == 2
    assert search(thread, " ") == search(thread, "backup", [each.id for each in thread.messages()]) == []


def test_the_index_holds_no_text_and_follows_redaction_and_deletion(memory, scope, url, dump):
    for name, remove in (("deleted", lambda thread: thread.delete()), ("erased", lambda _: scope.erase())):
        thread = scope.thread(name)
        thread.record([HumanMessage("Write to ana@example.org", id="1"), AIMessage("A platypus.", id="2")])
        copies = dump(url).count(b"platypus")
        assert search(thread, "ana@example.org")[0] == "[human] Write to ana@example.org"
        assert dump(url).count(b"platypus") == copies
        thread.record([HumanMessage("Write to [REDACTED]", id="1")])
        assert indexed(url) == (0, 0)
        assert search(thread, "write ana@example.org") == ["[human] Write to [REDACTED]"]
        remove(thread)
        assert indexed(url) == (0, 0)


def test_a_message_that_is_redacted_while_it_is_analysed_is_not_indexed(thread, monkeypatch):
    thread.record([HumanMessage("the secret is hunter2", id="1")])
    cut = recall._cut
    monkeypatch.setattr(
        recall, "_cut", lambda m: thread.record([HumanMessage("the secret", id="1")]) or cut(m)
    )
    assert search(thread, "secret hunter2") == ["[human] the secret"]


def test_searches_at_once_index_a_message_once(thread, url):
    thread.record([HumanMessage(f"note w{n}") for n in range(200)])
    with ThreadPoolExecutor(4) as pool:
        assert {each[0] for each in pool.map(search, [thread] * 4, ["w7"] * 4)} == {"[human] note w7"}
    assert indexed(url)[0] == 200


def test_steps_index_nothing_and_a_new_analyser_indexes_afresh(memory, thread, url, monkeypatch):
    thread.run(echo(memory)[0], "the tides")
    assert indexed(url) == (0, 0)
    assert search(thread, "tides")
    monkeypatch.setattr(analyser, "_stemmed", lambda word: analyser.Word((word.upper(),)))
    monkeypatch.setattr(analyser, "VERSION", analyser.VERSION + 1)
    monkeypatch.setattr(passages, "_CLOSE", 2)  # By words alone.
    assert search(thread, "tides")
