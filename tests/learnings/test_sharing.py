"""A learning moves up to an ancestor scope."""

import pytest

from cuaderno import Conflict, Cuaderno, Forbidden, InvalidInput, NotFound
from cuaderno.api import admin
from cuaderno.core import faults
from cuaderno.models import cross_encoders
from cuaderno.testing import FakeEmbedder


@pytest.fixture(autouse=True)
def _no_nli(monkeypatch):
    monkeypatch.setattr(cross_encoders.shared_nli, "infer", lambda *_: None)


@pytest.fixture
def team(memory):
    return memory.scope("acme"), memory.scope("acme", "ana"), memory.scope("acme", "bo")


def noted(scope, name, notes, said=None):
    if said:
        scope.thread(name).record([("user", said)])
    scope.as_agent().thread(name).write_notes(notes)
    return scope.thread(name).finish()


def texts(learnings):
    return [each.text for each in learnings]


def test_siblings_get_it_with_its_evidence_but_no_threads_name_and_no_quote(team, dump, url):
    acme, ana, bo = team
    said = "since my PRIVATE surgery, never book meetings before ten"
    [own] = noted(
        ana, "PRIVATE-chat", f'## Preferences\n- never book meetings before ten (said: "{said}")', said
    ).promoted
    assert (own.said, bo.recall("meetings")) == (said, [])

    shared = ana.share(own.id[:6], "acme")
    assert (shared.scope, shared.text, shared.status) == (("acme",), own.text, "current")
    assert [(each.origin, each.at) for each in shared.evidence] == [("said", own.at), ("share", shared.at)]
    assert (ana.learnings(), acme.learnings(), ana.share(own.id, "acme")) == ([], [shared], shared)
    assert ana.recall("meetings") == bo.recall("meetings") == [shared]
    assert bo.recall("meetings", as_of=own.at) == []
    assert [each.id for each in ana.recall("meetings", as_of=own.at)] == [own.id]
    earlier, latest = ana.history(shared.id)
    assert (earlier.evidence, earlier.successor, latest) == (own.evidence, shared.id, shared)

    seen = [
        bo.history(shared.id),
        acme.history(shared.id),
        bo.store.search(("learnings",)),
        acme.store.search(("learnings",)),
    ]
    assert "PRIVATE" not in repr(seen) + bo.thread("t").briefing("Book a meeting")
    with pytest.raises(NotFound):
        bo.history(own.id)
    ana.erase()
    assert (b"PRIVATE" in dump(url), texts(bo.recall("meetings"))) == (False, [own.text])


def test_it_is_reconciled_with_what_the_ancestor_has_and_open_threads_are_told(team):
    acme, ana, bo = team
    region, port, host = map(acme.remember, ["region: west", "port: 8080", "The host is in the north"])
    assert "region: west" in bo.thread("t").briefing("Which region?")
    newer = ana.remember("region: east")
    assert "region: east" in ana.thread("t").briefing("Which region?")

    shared = ana.share(newer.id, "acme")
    assert texts(acme.history(region.id)) == ["region: west", "region: east"]
    for scope, old in ((bo, region), (ana, newer)):
        assert f"[replaced, #{old.id[:6]}] → #{shared.id[:6]}" in scope.thread("t").briefing("Thanks")

    merged = ana.share(ana.remember("port: 8080").id, "acme")
    assert (merged.id, merged.evidence_count) == (port.id, 3)

    moved = ana.remember(f"Our machine has moved south (replaces #{host.id})")
    assert host.text in texts(bo.recall("host"))
    ana.share(moved.id, "acme")
    assert texts(acme.learnings()) == ["port: 8080", "region: east", moved.text]

    ana.remember(f"The port is closed (withdraws #{port.id})")
    assert ana.share(ana.remember("port: 8080").id, "acme").id in [each.id for each in ana.recall("port")]


def test_a_repeat_in_the_scope_that_shared_it_is_no_rival_and_restore_takes_it_back_there(team):
    acme, ana, bo = team
    own = ana.remember("region: west")
    shared = ana.share(own.id, "acme")
    report = noted(ana, "later", "## Facts\n- region: west")
    assert ([each.learning for each in report.left_out], ana.learnings()) == ([shared.id], [])
    noted(ana, "moved", "## Facts\n- region: east")
    noted(ana, "back", "## Facts\n- region: west")
    assert [(each.text, each.status) for each in ana.learnings()] == [("region: west", "current")]

    other = bo.remember("port: 8080")
    bo.share(other.id, "acme")
    assert bo.restore(other.id).live
    assert [each.id for each in bo.recall("port") if each.subject == "port"] == [other.id]
    assert len(acme.learnings()) == 2


def test_a_source_keeps_each_topic_and_an_episode_its_date(team):
    _, ana, bo = team
    for topic in ("tides", "knots"):
        source = ana.remember(f"atlas.md: reliable — good on {topic}", kind="source", topic=topic)
    ana.share(source.id, "acme")
    [found] = bo.recall("atlas", topic="KNOTS")
    assert {(each.topic, each.text[-5:]) for each in found.standings} == {
        ("tides", "tides"),
        ("knots", "knots"),
    }
    episode = ana.remember("We sailed at dawn", kind="episode", at="2025-03-01")
    assert ana.share(episode.id, "acme").at == episode.at


def test_forgetting_it_above_reaches_the_scopes_that_it_came_through(memory, team, tmp_path, new_database):
    acme, ana, _ = team
    project = memory.scope("acme", "ana", "project")
    noted(project, "old", "## Facts\n- vault room: blue")
    [own] = noted(project, "PRIVATE", "## Facts\n- vault room: green", "The vault room is green").promoted
    shared = ana.share(project.share(own.id, "acme", "ana").id, "acme")
    memory.index()
    assert project.search("vault room")

    acme.export(tmp_path / "all")
    project.export(tmp_path / "part")
    with Cuaderno(new_database(), embedder=FakeEmbedder()) as other:
        for name in ("part", "all"):
            admin.import_file(other, tmp_path / name)
        assert other.scope(*project.labels).history(own.id) == project.history(own.id)

    gone = acme.forget(shared.id)
    assert (gone.versions, gone.messages, gone.threads) == (4, 1, ())
    assert project.search("vault room") == project.recall("vault room", until="2999-01-01") == []


def test_what_cannot_be_shared_changes_nothing(memory, team):
    acme, ana, _ = team
    own, old = ana.remember("region: west"), ana.remember("port: 80")
    ana.correct(old.id, "port: 81")
    disputed = ana.as_agent().remember("region: east")
    for labels in ((), ("acme", "ana"), ("acme", "bo"), ("other",), (("acme",),)):
        with pytest.raises(InvalidInput, match="one above this scope"):
            ana.share(own.id, *labels)
    with pytest.raises(Forbidden):
        ana.as_agent().share(own.id, "acme")
    with pytest.raises(Forbidden):
        memory.scope("acme", "ana", "project").share(own.id, "acme")
    with pytest.raises(InvalidInput, match="gave way"):
        ana.share(old.id, "acme")
    with pytest.raises(Conflict, match="disputed"):
        ana.share(disputed.id, "acme")

    def die(point):
        if point == "share.before":
            raise RuntimeError

    with faults.hooked(die), pytest.raises(RuntimeError):
        ana.share(own.id, "acme")
    assert (acme.learnings(), ana.history(own.id)[0].live) == ([], True)
    later = acme.remember("region: north", at="2999-01-01")
    with pytest.raises(Conflict, match="later word"):
        ana.share(own.id, "acme")
    assert acme.history(later.id) == [later]
