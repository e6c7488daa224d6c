"""What `finish` keeps and reports, and what the next task is shown."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import psycopg
import pytest

from cuaderno import Cuaderno, NotFound
from cuaderno.testing import FakeEmbedder
from tests.support import processes
from tests.support.agents import echo, text_of

NOTES = """\
## Goal
Tune the gateway
## Facts
- region: east
- Wheels are zip files
- The gateway's rate limit is 500 requests a minute
- Ticket ZX-4471 tracks the outage
- Maybe the cache is cold"""


def outcomes(report):
    lists = ("promoted", "merged", "replaced", "disputed", "left_out")
    return {name: [(each.text, each.reason) for each in getattr(report, name)] for name in lists}


def briefing(memory, scope, task, **options):
    agent, model = echo(memory, **options)
    scope.thread(f"next {len(scope.threads())}").run(agent, task)
    return [line for line in text_of(model.prompts[0]).splitlines() if line.startswith("- [source")]


def verdict(topic, entry):
    return f"## Goal\n{topic}\n## Sources\n- {entry}"


def test_a_dry_run_changes_nothing_and_reports_what_finish_then_does(memory, url, dump, scope, work):
    thread, agent = work("t", NOTES), memory.scope(*scope.labels, role="agent")
    for step in (
        lambda: None,
        lambda: agent.remember("region: west", topic="Tune the gateway", at="2026-01-01"),
        lambda: scope.remember("Wheels are zip files"),
        lambda: agent.remember("The gateway's rate limit is 100 requests a minute", at="2026-01-01"),
    ):
        step()
        before = dump(url)
        preview = thread.finish(dry_run=True)
        assert dump(url) == before
    assert outcomes(preview) == {
        "promoted": [
            ("region: east", "the latest on its subject and topic"),
            ("The gateway's rate limit is 500 requests a minute", "a new fact"),
            ("Ticket ZX-4471 tracks the outage", "a new fact"),
        ],
        "merged": [("Wheels are zip files", "a repeat")],
        "replaced": [("region: west", "a later learning has the same subject and topic")],
        "disputed": [
            ("The gateway's rate limit is 100 requests a minute", "a later learning seems to contradict it")
        ],
        "left_out": [("Tune the gateway", "the task's goal"), ("Maybe the cache is cold", "a guess")],
    }
    assert outcomes(thread.finish()) == outcomes(preview)
    assert thread.finish(dry_run=True) == thread.finish()
    assert scope.recall("zx-4471")[0].text == "Ticket ZX-4471 tracks the outage"
    with pytest.raises(NotFound):
        scope.thread("misspelt").finish(dry_run=True)


def test_a_dry_run_takes_an_entry_of_several_windows_and_a_source_without_a_verdict(scope, no_nli):
    long = "The gateway keeps each callback in its queue until the bank has answered it. " * 6
    scope.remember("Wheels are zip files"), scope.remember("the handbook", kind="source")
    thread = scope.thread("t")
    thread.write_notes(f"## Goal\nCallbacks\n## Facts\n- {long}\n## Sources\n- some old runbook")
    preview = thread.finish(dry_run=True)
    assert long.strip() in [each.text for each in preview.promoted]
    assert outcomes(preview) == outcomes(thread.finish())


def test_a_learning_leads_to_its_threads_and_entries(scope, work):
    one = work("one", "## Goal\nPackaging\n## Facts\n- Wheels are zip files")
    two = work("two", "## Facts\n### Formats\n- wheels are ZIP files.")
    one.finish(), two.finish()
    one.delete()
    assert [(e.thread, e.thread_id, e.text, e.topic, e.role) for e in scope.learnings()[0].evidence] == [
        ("one", None, "Wheels are zip files", "Packaging", "agent"),
        ("two", two.id, "wheels are ZIP files.", "Formats", "agent"),
    ]


def test_entries_of_one_notebook_never_replace_or_dispute_each_other(scope, noted):
    limit = "The gateway's rate limit is {} requests a minute"
    scope.remember(limit.format(100))
    noted("t", f"## Facts\n- port: 80\n- port: 443\n- {limit.format(500)}\n- {limit.format(100)}")
    assert [each.status for each in scope.learnings()] == ["current"] * 4


def test_finishing_a_reopened_thread_undoes_no_later_change(scope, work):
    thread = work("t", NOTES)
    wheels = thread.finish().promoted[1]
    scope.remember("region: north", topic="Tune the gateway")
    scope.remember("The gateway's rate limit is 900 requests a minute")
    scope.correct(wheels.id, "A wheel is a zip archive with metadata")
    before = scope.learnings()
    thread.add_note("open", "Anything else")
    report = thread.finish()
    assert scope.learnings() == before
    assert [each.text for each in report.left_out if each.learning] == ["region: east", wheels.text]


def test_a_thread_may_change_its_mind_and_change_it_back(scope, noted):
    for region, limit in (("east", 100), ("west", 500), ("east", 100)):
        fact = f"The gateway's rate limit is {limit} requests a minute"
        noted("t", f"## Facts\n- region: {region}\n- {fact}")
        assert {each.text for each in scope.learnings() if not each.successor} == {f"region: {region}", fact}


def test_a_preference_dates_from_when_it_was_said(scope, work):
    thread = work("t", "## Preferences\n- format: tables", said="Use tables.")
    scope.remember("format: prose", kind="preference")
    thread.finish()
    assert [each.text for each in scope.learnings()] == ["format: prose"]
    work("t", "## Preferences\n- format: tables", said="Back to tables, please.").finish()
    assert [each.text for each in scope.learnings()] == ["format: tables"]


def test_verdicts_are_kept_per_topic_with_how_many_agreed_and_when(memory, scope, noted):
    noted("one", verdict("Version numbers", "pep-386: reliable — defines them"))
    noted("two", verdict("version numbers.", "pep-386: fiable — las define"))
    noted("three", verdict("Packaging history", "pep-386: reliable — tells it"))
    [source] = scope.learnings()
    assert [(each.tasks, each.first < each.last) for each in source.standings] == [(2, True), (1, False)]
    today = datetime.now(UTC).date()
    assert briefing(memory, scope, "Explain version numbers") == [
        f"- [source, 2 tasks, {today}, #{source.id[:6]}] "
        "pep-386: reliable — las define (topic: version numbers.)"
    ]

    [old] = noted("four", verdict("Version numbers", "pep-386: discarded — superseded")).replaced
    assert {each.text: each.topics for each in scope.learnings()} == {
        "pep-386: reliable — tells it": ("Packaging history",),
        "pep-386: discarded — superseded": ("Version numbers",),
    }
    assert [each.status for each in scope.history(old.id)] == ["replaced", "current"]
    assert briefing(memory, scope, "Explain version numbers") == [
        f"- [source, 1 task, {today}, conflict: 2 tasks said the opposite, #{old.successor[:6]}] "
        "pep-386: discarded — superseded (topic: Version numbers)"
    ]


def test_a_verdict_that_conflicts_with_an_ancestors_is_shown_as_such(memory, scope, noted):
    noted("t", verdict("Gateway timeouts", "wiki: reliable — current"), scope=memory.scope("acme"))
    noted("t", verdict("Gateway timeouts", "wiki: discarded — stale"))
    assert ["conflict: 1 task" in line for line in briefing(memory, scope, "Gateway timeouts")] == [
        True,
        True,
    ]


def test_the_reliable_sources_for_the_topic_come_first_among_dozens(memory, scope, noted):
    discarded = "\n- ".join(f"gateway-timeouts-{n}: discarded — not on gateway timeouts" for n in range(60))
    noted(
        "one", verdict("Gateway timeouts", f"{discarded}\n- blog: reliable — fair\n- runbook: reliable — ok")
    )
    noted("two", verdict("Gateway timeouts", "runbook: reliable — ok"))
    noted("three", verdict("Gateway colours", "palette: reliable — on gateway timeouts too"))
    names = [line.split("] ")[1].split(" —")[0] for line in briefing(memory, scope, "Gateway timeouts")]
    assert names[:2] == ["runbook: reliable", "blog: reliable"]
    assert all(name.endswith("discarded") for name in names[2:30])


def test_a_source_judged_for_many_topics_still_fits_a_small_budget(memory, scope):
    for n in range(60):
        scope.remember("wiki: discarded — stale", kind="source", topic=f"Audit of service s{n}")
    [line] = briefing(memory, scope, "Audit of service s7", compact_at=2_000)
    assert line.endswith("wiki: discarded — stale (topic: Audit of service s7)")


def test_a_verdict_counts_only_from_a_task_that_read_the_source(scope, work):
    notes, task = verdict("Gateway timeouts", "wiki-2019: discarded — stale"), "Gateway timeouts"
    work("read", notes, said=task, page="old text", source="wiki-2019").finish()
    assert work("copied", notes, said=task).finish().merged == ()
    assert work("reworded", notes.replace("stale", "known to be old"), said=task).finish().merged == ()
    work("read again", notes, said=task, page="old text", source="docs/wiki-2019.md").finish()
    assert [each.thread for each in scope.learnings()[0].evidence] == ["read", "read again"]


def test_a_disputed_preference_is_shown_as_such_after_the_later_one(memory, scope):
    for words in (100, 300):
        scope.remember(f"Keep every answer you give to {words} words", kind="preference")
    memory.scope("acme").remember("tone: formal", kind="preference")
    memory.scope("acme").remember("format: tables", kind="preference")
    scope.remember("format: bullets", kind="preference")
    agent, model = echo(memory)
    scope.thread("t").run(agent, "hello")
    told = re.sub(r", [\d-]{10}, #\w{6}\]", "]", text_of(model.prompts[0]))
    assert [line for line in told.splitlines() if line.startswith("- [pref")] == [
        "- [preference] format: bullets",
        "- [preference] Keep every answer you give to 300 words",
        "- [preference, disputed] Keep every answer you give to 100 words",
        "- [preference] tone: formal",
    ]


def test_a_report_does_not_grow_with_a_facts_evidence(scope, noted):
    for n in range(30):
        scope.remember("Wheels are zip files", thread=f"t{n}")
    [merged] = noted("last", "## Facts\n- Wheels are zip files").merged
    assert (len(merged.evidence), merged.evidence[-1].thread) == (20, "last")
    assert len(scope.learnings()[0].evidence) == 31


def finish_together(url, labels, names):
    with Cuaderno(url, embedder=FakeEmbedder()) as memory, ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(lambda name: memory.scope(*labels).thread(name).finish(), names))


def test_sixteen_threads_in_four_processes_leave_one_learning_per_fact_with_all_its_evidence(url, scope):
    facts = ["Wheels are zip files", "Eggs came earlier", "region: west", "pip reads pyproject", "zone: 3"]
    expected = {fact: set() for fact in [*facts, "wiki: reliable — fine"]}
    for n in range(16):
        some = [facts[(n + step * (-1) ** n) % 5] for step in range(3)]
        own = [f"winner: {n}", f"The gateway's rate limit is {n} requests a minute"]
        notes = "\n- ".join(["## Facts", *some, *own]) + "\n## Sources\n- wiki: reliable — fine"
        scope.thread(f"t{n}").write_notes(notes)
        for fact in [*some, "wiki: reliable — fine"]:
            expected[fact].add(f"t{n}")
    names = [f"t{n}" for n in range(16)]
    children = [processes.spawn(finish_together, url, scope.labels, names[n::4]) for n in range(4)]
    assert list(map(processes.exit_code, children)) == [0] * 4

    found = scope.learnings()
    shared = [(each.text, sorted(e.thread for e in each.evidence)) for each in found if each.text in expected]
    assert sorted(shared) == sorted((fact, sorted(threads)) for fact, threads in expected.items())
    [winner] = [each for each in found if each.subject == "winner"]
    assert len(scope.history(winner.id)) == 16
    assert sorted(each.status for each in found if "limit" in each.text) == ["current", *["disputed"] * 15]
    with psycopg.connect(url) as connection:
        query = "SELECT deadlocks FROM pg_stat_database WHERE datname = current_database()"
        assert connection.execute(query).fetchone() == (0,)
