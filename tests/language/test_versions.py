"""A change to a word rule comes with a new version, and a new version rebuilds what was stored."""

import hashlib
from functools import lru_cache

import psycopg
import pytest

from cuaderno import Cuaderno, DatabaseError
from cuaderno.core import faults
from cuaderno.language import analyser, forms, lexicon
from cuaderno.learnings import items, keys
from cuaderno.store.queries import ItemWrite
from cuaderno.testing import Crash, FakeEmbedder

SAMPLE = (
    "The retries weren't running in ZX-4471, main.py or 10.0.3.17; ana@example.com's Ｆｉｌｅ. "
    "Las reuniones están canceladas. 备份每天晚上运行。"
)
TERMS = """SELECT texts, term, count, t.length, i.length
           FROM cuaderno.terms t JOIN cuaderno.items i ON id = item"""


def index(url):
    with psycopg.connect(url) as connection:
        totals = connection.execute("SELECT path, indexed, length FROM cuaderno.namespaces").fetchall()
        return sorted(connection.execute(TERMS).fetchall()), sorted(totals)


def fill(memory):
    for n in range(450):
        memory.store.put(("docs",), f"doc {n}", {"text": f"The tides of harbour {n}"})
    memory.scope("acme").remember("The tides turn at six", topic="Harbour tides and winds")


@pytest.fixture
def newer(monkeypatch):
    """Call it to give the analyser one more stop word, and a new version."""

    def newer():
        monkeypatch.setattr(analyser, "_SKIPPED", analyser._SKIPPED | {"tides"})
        monkeypatch.setattr(analyser, "VERSION", analyser.VERSION + 1)
        # A newer release is a new process, which has analysed nothing yet.
        monkeypatch.setattr(items, "_write", lru_cache(32)(ItemWrite))

    return newer


def test_the_analyser_is_as_it_was_when_it_got_its_version():
    made = repr((analyser.words(SAMPLE), sorted(lexicon.listed("GRAMMAR"))))
    known = {1: "20d3ca287ef7"}
    assert hashlib.sha256(made.encode()).hexdigest()[:12] == known[analyser.VERSION], "Raise VERSION."


def test_the_forms_are_as_they_were_when_they_got_their_version():
    texts = (SAMPLE, "Use git branch -D.", "Oduya et al., (2021)", "https://www.example.com/a_b/", "《手册》")
    made = repr([form(text) for form in (forms.exact, forms.subject, forms.source) for text in texts])
    known = {2: "a52e5772bf88"}
    assert hashlib.sha256(made.encode()).hexdigest()[:12] == known[forms.VERSION], "Raise VERSION."


def test_a_fingerprint_never_changes():
    assert keys.fingerprint(SAMPLE).hex == "ca10db1721a587b24e1dbd7f19ae03ab"


def test_new_forms_rebuild_the_keys_by_which_learnings_are_matched(memory, url, monkeypatch):
    memory.scope("acme").remember("the colour: grey", at="2026-01-01")
    subject = forms.subject
    monkeypatch.setattr(forms, "subject", lambda text: subject(text).replace("colour", "color"))
    monkeypatch.setattr(forms, "VERSION", forms.VERSION + 1)
    with Cuaderno(url, embedder=FakeEmbedder()) as opened:
        opened.scope("acme").remember("the color: blue")
        assert [each.text for each in opened.scope("acme").learnings()] == ["the color: blue"]


def test_a_killed_rebuild_goes_on_and_gives_what_new_writes_would(memory, url, new_database, newer):
    fill(memory)
    before, commits = index(url), []
    newer()

    def die(point):
        commits.append(point)
        if commits.count("rebuild.before") == 2:
            raise Crash

    with faults.hooked(die), pytest.raises(Crash):
        Cuaderno(url, embedder=FakeEmbedder())
    with Cuaderno(url, embedder=FakeEmbedder()) as opened:
        assert opened.scope("acme").recall("winds")[0].signals["words"] > 0
    with Cuaderno(new_database(), embedder=FakeEmbedder()) as fresh:
        fill(fresh)
    assert before != index(url) == index(fresh.url)


def test_older_rules_refuse_a_database_that_newer_ones_have_indexed(memory, url, newer, monkeypatch):
    newer()
    Cuaderno(url, embedder=FakeEmbedder()).close()
    monkeypatch.undo()
    with pytest.raises(DatabaseError, match="A newer Cuaderno has indexed"):
        Cuaderno(url, embedder=FakeEmbedder())
