"""The calls by which a person goes through a team's threads and learnings, locally and through the client."""

import random
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langgraph.types import Command

from cuaderno import InvalidInput
from cuaderno.api import admin, summaries
from cuaderno.notebook.edits import diff
from cuaderno.testing import Crash, call, crash_at_step
from cuaderno.types import ThreadStatus
from cuaderno_client import Client
from tests.client.serving import address, served, served_url, tenant, token  # noqa: F401
from tests.service.agents import approving, asking, flaky
from tests.support.agents import echo, scripted

# ruff: noqa: F811


@pytest.fixture
def remote(address, token):
    with Client(address, token) as client:
        yield client.scope()


@pytest.fixture
def ana(served, tenant):
    return served.scope(*tenant.labels, "ana")


def names(found):
    return sorted(each.name for each in found)


def test_a_filter_by_status_finds_what_each_thread_says_of_itself(
    served, tenant, ana, remote, tmp_path, memory
):
    chance, (chat, _), asks, fails = random.Random(0), echo(served), asking(served), flaky(served)

    def crash(thread):
        with crash_at_step(1):
            thread.run(asks, {"log": []})

    steps = [
        lambda thread: thread.run(chat, "Hi"),
        lambda thread: thread.run(asks, {"log": []}),
        lambda thread: asks.invoke({"log": []}, thread.config),
        lambda thread: thread.run(fails, {"log": ["/no/such/file"]}),
        lambda thread: fails.invoke({"log": ["/no/such/file"]}, thread.config),
        lambda thread: thread.submit("nobody", "Hi"),
        lambda thread: thread.add_note("goal", "Ship"),
        lambda thread: (thread.run(chat, "Hi"), thread.finish()),
        crash,
    ]
    for number, step in enumerate(steps * 2):
        with suppress(Crash, ValueError):
            step(thread := chance.choice([tenant, ana]).thread(str(number)))
        if number >= len(steps) and chance.random() < 0.5:
            thread.cancel()
    tenant.export(tmp_path / "export")
    admin.import_file(memory, tmp_path / "export")

    for scope in (tenant, memory.scope(*tenant.labels)):
        everything = scope.summaries(descendants=True)
        assert {each.status for each in everything} == set(ThreadStatus.__args__) - {"running"}
        for status in ThreadStatus.__args__:
            assert scope.summaries(status=status, descendants=True) == [
                e for e in everything if e.status == status
            ]
    needy = tenant.summaries(status=["waiting", "stalled"], descendants=True)
    page = remote.summaries(status=("waiting", "stalled"), descendants=True, limit=2, offset=1)
    assert [(each.scope, each.name) for each in page] == [(each.scope, each.name) for each in needy[1:3]]
    assert {each.scope for each in tenant.summaries()} == {tenant.labels}
    with pytest.raises(InvalidInput, match="status is one of"):
        tenant.summaries(status="stuck")


def test_threads_at_rest_are_not_read_to_find_those_that_need_a_person(served, tenant, monkeypatch):
    chat, _ = echo(served)
    tenant.thread("ran").run(chat, "Hi")
    chat.invoke({"messages": "Hi"}, tenant.thread("invoked").config)
    tenant.thread("recorded").record([("user", "Hi")])
    monkeypatch.setattr(summaries, "read", lambda *_, **given: pytest.fail(str(given)))
    assert tenant.summaries(status=["waiting", "failed", "stalled", "queued"]) == []


def test_threads_are_found_by_the_words_of_their_name_and_notebook(tenant, remote):
    tenant.thread("Reunión 100%").add_note("goal", "预订会议室")
    tenant.thread("other").add_note("facts", "sala: reunion_b")
    for query, found in [("REUNION", 2), ("会议 reunión", 1), ("%", 1), ("_", 1), ("sala 100", 0), (" ", 2)]:
        assert len(tenant.summaries(query)) == len(remote.summaries(query)) == found, query
    assert names(tenant.summaries("reunion", limit=1, offset=1)) == ["Reunión 100%"]


def test_a_thread_with_no_goal_is_told_by_a_users_first_words(tenant, remote):
    thread = tenant.thread("chat")
    thread.record([("system", "/clear"), ("user", "x" * 200_000), ("user", " "), ("assistant", "Hello")])
    assert thread.summary().opening is None
    thread.record([("user", f"为什么\n{'?' * 300}"), ("user", "Well?")])
    assert [each.opening for each in remote.summaries()] == [f"为什么 {'?' * 196}"]
    thread.add_note("goal", "Find out")
    assert thread.summary().opening is None


def test_learnings_are_filtered_and_counted_alike(served, tenant, ana, remote):
    region = tenant.remember("region: west", at="2025-01-01")
    tenant.remember("tone: brief", kind="preference", at="2025-02-01")
    ana.as_agent().remember("La exportación tarda 47 minutos", at="2025-03-01")
    ana.remember(f"region: east (replaces #{region.id})", at="2025-04-01")
    served.scope(f"{tenant.labels[0]}x").remember("Another tenant's")

    def listed(scope, **options):
        return [each.text.split()[-1] for each in scope.learnings(newest_first=True, **options)]

    assert listed(ana, ancestors=True) == ["east", "minutos", "brief"]
    assert listed(ana, ancestors=True, own=False) == ["brief"]
    assert listed(ana, ancestors=True, as_of="2025-02-01") == ["brief", "west"]
    assert listed(ana, status="replaced") == ["west"]
    for scope in (tenant, remote):
        assert listed(scope, descendants=True) == ["east", "minutos", "brief", "west"]
        assert listed(scope, descendants=True, limit=2, offset=1) == ["minutos", "brief"]
        assert listed(scope, descendants=True, by="agent") == ["minutos"]
        assert listed(scope, descendants=True, query="EXPORTACION 47") == ["minutos"]
        assert listed(scope, descendants=True, as_of="2025-01-15") == ["west"]
        for as_of in (None, "2025-03-15"):
            counts = scope.counts(descendants=True, as_of=as_of)
            assert {each.place for each in counts} == {"own", "descendants"}
            for each in counts:
                only = {"own": False, each.place: True, "status": each.status, "by": each.by, "as_of": as_of}
                assert len(scope.learnings(each.kind, **only)) == each.count
    with pytest.raises(InvalidInput, match="by is one of"):
        ana.learnings(by="ana")


def test_a_dispute_with_an_ancestors_learning_is_settled_below(tenant, ana, remote):
    old = tenant.remember("limit: 200")
    for name, value in (("a", 300), ("b", 400)):
        ana.as_agent().thread(name).write_notes(f"## Facts\n- limit {name}: {value} (replaces #{old.id})")
        ana.thread(name).finish()
    assert tenant.disputes() == []
    [dispute] = remote.disputes(descendants=True)
    assert (dispute.scope, [each.text[-3:] for each in dispute.sides]) == (ana.labels, ["200", "400", "300"])
    ana.confirm(dispute.sides[2].id, alone=True)
    assert ([each.text for each in ana.recall("limit")], ana.disputes()) == (["limit a: 300"], [])
    assert tenant.learnings() == [old]


def test_evidence_leads_to_its_message(served, tenant, ana, remote):
    notes = '## Facts\n- export time: 47 min\n## Preferences\n- usar el métrico (said: "siempre el métrico")'
    agent, _ = scripted(served, ["Hola", "Vale", call("write_notes", content=notes), "export time: 47 min"])
    for text in ("Hola", "Por favor, usa siempre el métrico", "Mide la exportación"):
        (thread := tenant.thread("t")).run(agent, text)
    fact, wish = thread.finish().promoted
    thread.record([("user", "我们的仓库在上海浦东"), ("user", "谢谢")])
    told, unrelated = (tenant.remember(text, thread="t") for text in ("仓库在上海浦东", "The sky is green"))
    ids = [each.id for each in thread.messages()]
    found = [remote.thread("t").message_behind(each.id) for each in (fact, wish, told, unrelated)]
    assert found == [ids[5], ids[2], ids[-2], None]
    ana.thread("t").record([("user", "export time: 47 min")])
    assert ana.thread("t").message_behind(fact.id) is None


def test_entries_say_who_wrote_them_and_what_finish_will_keep(tenant, remote):
    notes = (
        "## Estado\n- [ ] medir\n## Esta tarea\n- port: 80\n## Hechos\n- port: 80\n- maybe a leak\n"
        "- DB_PASS=plumtree7\n## Preferencias\n- always reply in French\n## Fuentes\n- wiki"
    )
    tenant.as_agent().thread("t").write_notes(notes)
    (thread := tenant.thread("t")).write_notes(f"{notes.replace('[ ]', '[x]')}\n- manual: fiable — al día")
    for _ in ("before finish", "after it"):
        entries = remote.thread("t").entries()
        assert [each.text for each in entries if each.by == "person"] == ["medir", "manual: fiable — al día"]
        assert [each.reason for each in entries if each.reason] == [
            "a guess",
            "holds a secret",
            "no person stated this preference",
            "a source without a verdict",
        ]
        assert [each.text for each in entries if each.lasts] == [
            each.text for each in thread.finish().promoted
        ]
    assert (entries[0].heading, entries[0].progress, tenant.thread("unused").entries()) == (
        "Estado",
        "done",
        [],
    )


def test_the_timeline_has_answers_failures_and_cancels(served, tenant, remote):
    thread, agent = tenant.thread("t"), approving("per_call")(served)
    thread.run(agent, f"1:{'long ' * 2_000}")
    with pytest.raises(ValueError, match="nonsense"):
        thread.run(agent, Command(resume={"type": "nonsense"}))
    [question] = (summary := remote.thread("t").summary()).interrupts
    assert (summary.status, "ApproveDecision" in question.response_schema["$defs"]) == ("failed", True)
    for _ in range(2):
        thread.cancel()
    answer, failure, cancel = remote.thread("t").timeline()
    assert (answer.kind, answer.role, answer.detail["answer"]) == ("answer", "person", {"type": "nonsense"})
    assert len(answer.detail["question"]["args"]["reason"]) == 501
    assert (failure.detail, cancel.kind) == (summary.error, "cancel")


PLACES = [(section, topic) for section in ("## A", "## B", "## C") for topic in (None, "### x", "### y")]
VERSIONS = st.dictionaries(st.sampled_from(PLACES), st.sets(st.sampled_from("123456"), min_size=1))


@given(VERSIONS, VERSIONS)
def test_a_diff_has_each_changed_line_under_its_own_headings(before, after):
    def text(version):
        lines = []
        for section, topic in (each for each in PLACES if each in version):
            lines += [each for each in (section not in lines and section, topic) if each]
            lines += [f"- {each}" for each in sorted(version[section, topic])]
        return "\n".join(lines)

    patched, place = {each: set(lines) for each, lines in before.items()}, None
    changes = []
    for mark, line in ((each[0], each[1:]) for each in diff(text(before), text(after))):
        if line.startswith("#"):
            place = (place[0], line) if line.startswith("###") else (line, None)
        else:
            changes.append((mark, place, line[2:]))
    for mark, place, line in sorted(changes, key=lambda each: each[0] == "+"):
        if mark == "-":
            patched[place].remove(line)
        elif mark == "+":
            patched.setdefault(place, set()).add(line)
    assert {each: lines for each, lines in patched.items() if lines} == after
