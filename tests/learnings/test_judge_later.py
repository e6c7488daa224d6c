"""A judge that fails, hangs or answers nonsense loses nothing, and does its part later."""

import json
import signal
from datetime import timedelta

import psycopg
import pytest
from langchain_openai import ChatOpenAI

from cuaderno import Cuaderno
from cuaderno.notebook.vocabulary import TEMPLATES
from cuaderno.testing import FakeEmbedder
from tests.service.agents import working
from tests.support.judging import (
    FACT,
    NOTEBOOK,
    OPENAI,
    WISH,
    chat,
    either,
    id_in,
    judged_scope,
    prompts,
    texts,
)
from tests.support.processes import exit_code, spawn, wait_until
from tests.support.providers import Reply, provider

pytestmark = pytest.mark.usefixtures("memory", "server")

OWN, ONE_OFF = "dashboards: in Grafana", "the ingester ran out of disk"
WHOLE = f"{NOTEBOOK}\n## Facts\n- {OWN}"
AS_JSON = {"goal": "Set up logging", "facts": [FACT]}
FAILURES = [
    (Reply(status=500), "HTTP 500"),
    (Reply(status=429), "HTTP 429"),
    (Reply(status=401), "HTTP 401"),
    ("", "no notebook"),
    (Reply(thinking=NOTEBOOK), "no notebook"),
    ("The user told the assistant about Loki.", "no notebook"),
    ("Task: none that I could find.", "no notebook"),
    (json.dumps(AS_JSON), "no notebook"),
    (json.dumps(AS_JSON, indent=2), "no notebook"),
    (f"```json\n{json.dumps(AS_JSON, indent=2)}\n```", "no notebook"),
    (TEMPLATES["en"], "no notebook"),
    ("## Facts\n" + "".join(f"- port {n}: open\n" for n in range(200)), "too long"),
    (Reply("## Facts\n- log retention in Loki: 3", cut_off=True), "cut short"),
]


@pytest.fixture
def server(monkeypatch):
    with provider(monkeypatch) as server:
        yield server


@pytest.fixture
def name():
    return OPENAI


@pytest.fixture
def judged(url, server, name):
    with judged_scope(url, name) as scope:
        yield scope


@pytest.fixture
def task(scope, agent_scope):
    """A chat, and the notebook that its agent kept."""

    def task(name="t", notes=f"## Goal\nSet up logging\n## Facts\n- {OWN}"):
        chat(scope, name)
        agent_scope.thread(name).write_notes(notes)
        return name

    return task


def assert_all_learnt_once(scope, thread="t"):
    report = scope.thread(thread).finish()
    assert (texts(report.promoted), report.merged, report.unjudged) == ([OWN, WISH, FACT], (), None)
    assert sorted((each.text, each.evidence_count) for each in scope.learnings()) == [
        (OWN, 1),
        (WISH, 1),
        (FACT, 1),
    ]


@either
def test_after_any_failure_the_agents_notebook_counts_and_the_rest_follows(
    memory, url, server, name, dump, caplog
):
    with Cuaderno(url, embedder=FakeEmbedder(), judge=name) as judged:
        for number, (reply, cause) in enumerate(FAILURES):
            scope = judged.scope(f"user{number}")
            thread = chat(scope, "t")
            judged.scope(*scope.labels, role="agent").thread("t").add_note("facts", OWN)
            server.requests, server.replies = [], [reply, WHOLE]
            report = thread.finish()
            assert cause in (report.unjudged or ""), reply
            assert (texts(scope.learnings()), thread.status) == ([OWN], "finished")
            assert "Loki" not in report.unjudged

            thread.finish()
            assert_all_learnt_once(scope)
            assert len(server.requests) == 2
    assert "Loki" not in caplog.text
    assert b"not-a-key" not in dump(url) + caplog.text.encode()


@either
def test_a_hang_is_given_up(url, scope, server, task, name, monkeypatch):
    server.replies = [Reply(hangs=True), WHOLE]
    with monkeypatch.context() as patch:
        patch.setenv("CUADERNO_JUDGE_SECONDS", "1")
        with judged_scope(url, name) as impatient:
            report = impatient.thread(task()).finish()
    assert (texts(report.promoted), "CUADERNO_JUDGE_SECONDS" in report.unjudged) == ([OWN], True)
    wait_until(lambda: len(server.replies) == 1)
    with judged_scope(url, name) as judged:
        assert_all_learnt_once(judged)


def test_a_missing_key_in_the_environment_stops_only_the_judge(url, task, monkeypatch):
    monkeypatch.setenv("CUADERNO_JUDGE", OPENAI)
    monkeypatch.delenv("OPENAI_API_KEY")
    with judged_scope(url, None) as scope:
        report = scope.thread(task()).finish()
    assert (texts(report.promoted), "OPENAI_API_KEY" in report.unjudged) == ([OWN], True)


def test_the_command_says_what_is_owed_and_does_it(cuaderno, scope, server, task, monkeypatch):
    monkeypatch.setenv("CUADERNO_JUDGE", OPENAI)
    server.replies = [Reply(status=429), WHOLE]
    first, second = cuaderno("finish", task()), cuaderno("finish", "t")
    assert (OWN in first, FACT in first, "HTTP 429" in first) == (True, False, True)
    assert (OWN in second, FACT in second, "judge" in second) == (True, True, False)
    assert_all_learnt_once(scope)


def test_a_worker_does_it_when_it_is_due(url, scope, judged, server, task):
    for thread in (task("t"), task("not yet")):
        assert judged.thread(thread).finish().unjudged
    server.requests, server.replies = [], [WHOLE]
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(
            """UPDATE cuaderno.consolidations SET judge_due = judge_due - interval '1 minute'
               WHERE thread_id = %s""",
            [scope.thread("t").id],
        )
        with Cuaderno(url, embedder=FakeEmbedder(), judge=OPENAI) as memory, working(memory, {}):
            wait_until(lambda: not scope.thread("t").finish().unjudged)
        due = connection.execute("SELECT thread_id FROM cuaderno.consolidations WHERE judge_due IS NOT NULL")
        assert due.fetchall() == [(scope.thread("not yet").id,)]
    assert (texts(scope.learnings()), len(server.requests)) == ([OWN, WISH, FACT], 1)


def test_a_workers_wait_grows_with_the_time_since_the_finish(url, judged, task):
    thread = judged.thread(task())
    thread.finish()
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("UPDATE cuaderno.threads SET finished_at = now() - interval '2 days'")
        assert thread.finish().unjudged
        (wait,) = connection.execute("SELECT judge_due - now() FROM cuaderno.consolidations").fetchone()
    assert timedelta(days=1) < wait < timedelta(days=3)


def finish_elsewhere(url, port):
    judge = ChatOpenAI(model="gpt-4o", base_url=f"http://127.0.0.1:{port}/v1", api_key="not-a-key")
    with judged_scope(url, judge) as scope:
        scope.thread("t").finish()


def test_a_kill_during_the_call_loses_nothing(url, judged, server, task):
    thread = judged.thread(task())
    server.replies = [Reply(hangs=True), WHOLE]
    process = spawn(finish_elsewhere, url, server.server_port)
    wait_until(lambda: len(server.replies) == 1)
    process.kill()
    assert exit_code(process) == -signal.SIGKILL
    assert (thread.status, judged.learnings()) == ("idle", [])
    assert_all_learnt_once(judged)


@pytest.mark.parametrize("late", [False, True])
def test_of_two_finishes_at_once_one_counts(judged, server, task, late):
    def overtaken(_):
        thread.finish()
        return "## Facts\n- alerts: by mail"

    thread = judged.thread(task())
    if late:
        thread.finish()
    server.replies = [overtaken, WHOLE]
    thread.finish()
    assert_all_learnt_once(judged)


def test_a_message_that_comes_during_the_call_is_read_later(judged, server):
    def interrupted(_):
        thread.record([("user", "Our dashboards are in Grafana.")])
        return NOTEBOOK

    thread = chat(judged, "t")
    server.replies = [interrupted, f"## Facts\n- {OWN}"]
    assert thread.finish().unjudged
    assert_all_learnt_once(judged)
    assert ["Grafana" in each for each in prompts(server)] == [False, True]


def test_a_process_without_a_judge_leaves_its_part_owed(scope, judged, server, task):
    judged.thread(task()).finish()
    assert chat(scope, "t", [("user", "Thanks.")]).finish().unjudged
    server.replies = [WHOLE]
    assert judged.thread("t").finish().unjudged is None
    assert texts(scope.learnings()) == [OWN, WISH, FACT]


def test_a_thread_that_is_erased_during_the_call_teaches_nothing(judged, server, task):
    thread = judged.thread(task())
    thread.finish()
    server.replies = [lambda _: judged.erase() or WHOLE]
    assert (thread.finish().promoted, judged.learnings()) == ((), [])


def test_a_late_judge_takes_back_a_one_off_unless_more_backs_it(judged, agent_scope, server, task):
    thread = judged.thread(task(notes=f"## Facts\n- {OWN}\n- {ONE_OFF}"))
    assert texts(thread.finish().promoted) == [OWN, ONE_OFF]
    agent_scope.remember(OWN)
    server.replies = [f"## This task\n- {OWN}\n- {ONE_OFF}"]
    assert texts(thread.finish().withdrawn) == [ONE_OFF]
    assert texts(judged.learnings()) == [OWN]


def test_a_late_judge_moves_an_entry_and_leaves_no_copy(judged, server, task):
    thread = judged.thread(task(notes=f"## Facts\n- {WISH}"))
    thread.finish()
    server.replies = [NOTEBOOK]
    thread.finish()
    assert sorted((each.kind, each.text) for each in judged.learnings()) == [
        ("fact", FACT),
        ("preference", WISH),
    ]


@pytest.mark.parametrize("entry", ["{fact}", "{fact} (replaces {id})", "no set retention (withdraws {id})"])
def test_a_late_judge_overturns_nothing_newer(judged, agent_scope, server, task, entry):
    thread, newer = judged.thread(task()), "log retention in Loki: 60 days"
    thread.finish()
    agent_scope.remember(newer, subject="log retention in Loki", topic="Set up logging")
    server.replies = [lambda prompt: "## Facts\n- " + entry.format(fact=FACT, id=id_in(prompt, newer))]
    assert thread.finish().unjudged is None
    assert texts(each for each in judged.learnings() if each.status == "current") == [OWN, newer]


def test_a_late_judge_does_not_reword_what_was_forgotten_meanwhile(scope, judged, server, task):
    server.replies = [Reply(status=500), f"{NOTEBOOK}\n## Facts\n- the team's dashboards are kept in Grafana"]
    [own] = judged.thread(task()).finish().promoted
    scope.forget(own.id)
    report = judged.thread("t").finish()
    assert (texts(scope.learnings()), "Grafana" in repr(report)) == ([WISH, FACT], False)


def test_what_the_judge_copies_from_its_prompt_is_no_evidence(scope, agent_scope, judged, server):
    old = agent_scope.remember(OWN)
    server.replies = [f"## Goal\nShow them\n## Facts\n- {OWN}"]
    chat(judged, messages=[("user", "Show dashboards")]).finish()
    assert OWN in prompts(server)[0]
    assert [(each.evidence_count, each.at) for each in scope.learnings()] == [(1, old.at)]
