import json
import os
import random
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from cuaderno import Cuaderno, Forbidden, InvalidInput
from cuaderno.api.admin import import_file
from cuaderno.core import faults
from cuaderno.learnings import reasons
from cuaderno.learnings.files import PREFERENCES
from cuaderno.models import cross_encoders
from cuaderno.models.embedder import Embedder
from cuaderno.testing import FakeEmbedder

NOTES = """\
## API
- Port: 8000
- Tip: the health check is cached
- Tip: the logs rotate at noon
## Web
- Port: 3000
- Never commit the dist folder
"""


@pytest.fixture(autouse=True)
def _fake_models(request, monkeypatch):
    monkeypatch.setattr("cuaderno.api.learnings.Embedder", lambda _: Embedder(FakeEmbedder()))
    if "with_real_models" not in request.fixturenames:
        monkeypatch.setattr(cross_encoders.shared_nli, "infer", lambda *_: None)


@pytest.fixture
def learn(scope):
    return lambda content, name="CLAUDE.md", **options: scope.learn(content, name=name, **options)


def texts(learnings):
    return [each.text for each in learnings]


def held(scope):
    return {each.text: each.status for each in scope.learnings()}


def named(scope, text):
    return next(each for each in scope.learnings() if each.text == text)


def test_siblings_all_hold_and_a_second_run_writes_nothing(scope, learn, url, dump, no_nli):
    assert len(learn(NOTES).promoted) == 5
    assert [(e.kind, e.topic, e.subject, e.status, e.near) for e in scope.learnings()] == [
        ("fact", "API", "Port", "current", {}),
        ("fact", "API", None, "current", {}),
        ("fact", "API", None, "current", {}),
        ("fact", "Web", "Port", "current", {}),
        ("preference", "Web", None, "current", {}),
    ]
    before = dump(url)
    assert [each.reason for each in learn(NOTES.replace("\n", "\r\n")).merged] == ["unchanged"] * 5
    dry = learn(NOTES.replace("8000", "8100"), dry_run=True)
    assert (texts(dry.promoted), texts(dry.replaced)) == (["Port: 8100"], ["Port: 8000"])
    assert dump(url) == before


def test_a_file_may_be_longer_than_a_notebook(scope, learn, no_nli):
    learn("## Hosts\n" + "\n".join(f"- host {n} is in rack {n}" for n in range(120)))
    assert list(held(scope).values()) == ["current"] * 120


def test_the_learnings_follow_edits_removals_and_moves(scope, learn):
    learn(NOTES)
    moved = named(scope, "Port: 3000").id
    edited = NOTES.replace("8000", "8100").replace("at noon", "at six").replace("## Web", "## Front end")
    done = learn(edited.replace("- Tip: the health check is cached\n", "- Workers need Redis\n"))
    assert texts(done.replaced) == ["Port: 8000", "Tip: the logs rotate at noon"]
    assert texts(done.withdrawn) == ["Tip: the health check is cached"]
    assert texts(scope.history(named(scope, "Port: 8100").id)) == ["Port: 8000", "Port: 8100"]
    assert [(each.id, each.topics) for each in scope.recall("port", topic="Front end", limit=1)] == [
        (moved, ("Front end",))
    ]
    learn(NOTES)
    assert sorted(held(scope)) == sorted(line[2:] for line in NOTES.splitlines() if line[0] == "-")
    assert (len(learn("").withdrawn), held(scope)) == (5, {})


def test_after_any_edits_the_learnings_are_the_files_and_a_persons(scope, learn):
    chance, corrected, ended = random.Random(0), set(), set()
    lines = [f"{start} {n}" for start in ("Port:", "Never use port", "The limit is") for n in range(12)]
    for step in range(15):
        parts = {name: chance.sample(lines, chance.randrange(14)) for name in ("API", "Rules", "Preferences")}
        content = "\n".join(
            f"## {name}\n" + "".join(f"- {e}\n" for e in some) for name, some in parts.items()
        )
        learn(content)
        wanted = {line for some in parts.values() for line in some} - ended
        assert sorted(texts(scope.learnings())) == sorted(wanted | corrected)
        assert {each.status for each in scope.learnings() if each.text in corrected} <= {"current"}
        assert learn(content).promoted == ()
        if step % 4 == 3:
            ended.add(old := chance.choice(sorted(wanted)))
            corrected.add(scope.correct(named(scope, old).id, f"Corrected at step {step}").text)


def test_a_persons_correction_stands_whatever_the_file_does(scope, learn):
    learn(NOTES)
    corrected = scope.correct(named(scope, "Port: 8000").id, "Port: 9000")
    assert [each.reason for each in learn(NOTES).left_out] == [reasons.ENDED]
    assert texts(learn(NOTES.replace("8000", "8100")).disputed) == ["Port: 8100"]
    assert texts(learn(NOTES.replace("8000", "8200")).disputed) == ["Port: 8200"]
    learn(NOTES.replace("8000", "9000"))
    assert [text for text in held(scope) if "Port" in text] == ["Port: 3000", "Port: 9000"]
    learn("")
    assert [(each.id, each.evidence) for each in scope.learnings()] == [(corrected.id, corrected.evidence)]


def test_what_was_forgotten_or_withdrawn_stays_so(scope, learn, url, dump):
    learn(NOTES)
    assert "from CLAUDE.md too" in scope.forget(named(scope, "Tip: the logs rotate at noon").id).note
    scope.remember(f"gone (withdraws #{named(scope, 'Port: 3000').id})")
    done = learn(NOTES.replace("## API", "## Server"))
    assert (done.promoted, {each.reason for each in done.left_out}) == (
        (),
        {reasons.FORGOTTEN, reasons.ENDED},
    )
    assert "rotate" not in repr(done)
    assert b"rotate" not in dump(url)


def test_a_restored_version_stays(scope, learn):
    old = learn("- Port: 8000").promoted[0]
    learn("- Port: 8100")
    scope.restore(old.id)
    learn("- Port: 8100")
    assert held(scope) == {"Port: 8000": "current"}


def test_a_file_ends_only_what_is_its_own(scope, learn):
    scope.remember("Port: 7000", topic="API")
    scope.remember("Never commit the dist folder", kind="decision")
    assert texts(learn(NOTES).disputed) == ["Port: 7000"]
    learn("## Web\n- Port: 3000", "AGENTS.md")
    scope.confirm(named(scope, "Tip: the logs rotate at noon").id)
    scope.as_agent().remember("Tip: the health check is cached")
    assert texts(learn("").withdrawn) == ["Port: 8000", "Tip: the health check is cached"]
    assert set(held(scope).values()) == {"current"}
    assert texts(learn("", "AGENTS.md").withdrawn) == ["Port: 3000"]


def test_two_copies_of_a_file_end_in_agreement(scope, learn):
    for port in (80, 81):
        for name in ("CLAUDE.md", "AGENTS.md"):
            learn(f"## API\n- Port: {port}", name)
    assert [(each.text, each.status, each.evidence_count) for each in scope.learnings()] == [
        ("Port: 81", "current", 2)
    ]


def test_an_old_file_goes_after_what_was_said_since(scope, learn):
    scope.remember("Port: 7000", topic="API")
    assert texts(learn(NOTES, at=datetime.now(UTC) - timedelta(days=9)).disputed) == ["Port: 8000"]


def test_an_agents_file_makes_no_preference_and_overrules_no_person(scope, learn):
    learn(NOTES)
    memory = "## API\n- Port: 8001\n## User preferences\n- Always answer in French"
    done = learn(memory, "MEMORY.md")
    assert [(e.kind, e.stated_at, e.status) for e in done.promoted] == [
        ("fact", None, "disputed"),
        ("decision", None, "current"),
    ]
    assert [each.kind for each in learn(memory, "MEMORY.md", by="person").promoted] == ["preference"]
    assert {each.reason for each in learn(memory, "MEMORY.md").merged} == {"unchanged"}


def test_the_agent_role_has_no_persons_word(scope, learn):
    agent = scope.as_agent()
    assert {
        (each.kind, each.stated_at) for each in agent.learn("- Never rebase", name="AGENTS.md").promoted
    } == {("decision", None)}
    learn(NOTES)
    for options in ({"name": "CLAUDE.md"}, {"name": "new.md", "by": "person"}):
        with pytest.raises(Forbidden):
            agent.learn("", **options)
    agent.learn(f"- Port: 1 (replaces #{named(scope, 'Port: 8000').id})", name="marks.md")
    assert (held(scope)["Port: 8000"], held(scope)["Port: 1"]) == ("current", "disputed")


def test_hundreds_of_rules_leave_room_for_what_a_person_said(scope, learn):
    scope.remember("Answer in Spanish", kind="preference")
    rules = [f"- Never import module_{n} from the web layer" for n in range(150)]
    learn("\n".join(rules))
    learn("- Never rebase", "AGENTS.md")
    wishes = texts(scope.learnings("preference"))
    assert len(wishes) == 1 + PREFERENCES
    assert "Answer in Spanish" in scope.thread("t").briefing("hello")
    learn("\n".join(["- Always lint", *rules]))
    assert texts(scope.learnings("preference")) == wishes


def test_a_shared_learning_is_not_learned_again(memory, scope, learn):
    learn(NOTES)
    scope.share(named(scope, "Port: 3000").id, "acme")
    assert learn(NOTES).promoted == ()
    assert {piece.file for piece in memory.scope("acme").learnings()[0].evidence} == {None}


def test_a_source_follows_its_verdict(scope, learn):
    for line in ("wiki: reliable — fresh", "wiki: reliable — checked", "wiki: discarded — stale"):
        learn(f"## Sources\n- {line}")
        assert texts(scope.recall("wiki")) == [line]


def test_a_failure_before_the_commit_leaves_the_last_version_whole(scope, learn):
    def fail(point):
        if point == "learn.before":
            raise KeyboardInterrupt

    learn(NOTES)
    before = scope.learnings()
    with faults.hooked(fail), pytest.raises(KeyboardInterrupt):
        learn("- Port: 1")
    assert scope.learnings() == before


def test_two_runs_at_once_double_nothing(scope, learn):
    def overtake(point):
        if point == "learn.planned" and not raced:
            raced.append(None)
            learn(NOTES)

    raced = []
    with faults.hooked(overtake):
        assert learn(NOTES).promoted == ()
    assert [each.evidence_count for each in scope.learnings()] == [1] * 5


def test_an_imported_scope_still_follows_its_files(scope, learn, new_database, migrated, tmp_path):
    learn(NOTES)
    scope.export(tmp_path / "export")
    with Cuaderno(new_database(migrated), embedder=FakeEmbedder()) as other:
        import_file(other, tmp_path / "export")
        done = other.scope(*scope.labels).learn(NOTES.replace("8000", "8100"), name="CLAUDE.md")
    assert (texts(done.promoted), texts(done.replaced)) == (["Port: 8100"], ["Port: 8000"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"content": "x" * 500_001}, "limit is 500,000"),
        ({"content": "".join(f"- a{n}\n" for n in range(5_001))}, "limit is 5,000"),
        ({"content": None}, "must be text"),
        ({"name": ""}, "name is empty"),
        ({"by": "me"}, "'person' or 'agent'"),
    ],
    ids=["size", "lines", "content", "name", "by"],
)
def test_bad_input_is_refused(scope, options, message):
    with pytest.raises(InvalidInput, match=message):
        scope.learn(**{"content": "- a", "name": "a.md", **options})


def test_markdown_is_read_back_without_doubling_anything(memory, scope, learn, cuaderno, url, dump):
    learn(NOTES)
    scope.remember("5 s", subject="timeout")
    scope.remember("Maybe:\n\n```py\nif a:\n    **b**\n```\n# no heading", topic="Ideas")
    scope.remember("wiki: reliable — fresh", kind="source", topic="Locks")
    scope.remember("We spoke", kind="episode")
    scope.remember("DB_PASS=plumtree7")
    scope.as_agent().remember("Port: 8001", topic="API")
    scope.as_agent().remember("The queue is SQS")
    markdown, before = cuaderno("learnings", "--markdown").rpartition("Left out")[0], dump(url)
    assert "plumtree7" not in markdown
    done = learn(markdown, "LEARNINGS.md")
    assert ([each.reason for each in done.merged], done.left_out, dump(url)) == (
        ["unchanged"] * 11,
        (),
        before,
    )

    def gist(scope):
        found = (e for e in scope.learnings() if e.status == "current" and e.kind != "episode")
        return {(e.kind, e.topic, e.text[-3:], bool(e.stated_at)) for e in found if "PASS" not in e.text}

    for _ in range(2):
        memory.scope("other").learn(markdown, name="LEARNINGS.md")
        assert gist(memory.scope("other")) == gist(scope)


def test_an_edit_to_that_markdown_replaces_and_a_stale_copy_revives_nothing(scope, learn, cuaderno):
    scope.as_agent().remember("The queue is SQS")
    other = scope.remember("region: west")
    markdown = cuaderno("learnings", "--markdown")
    scope.correct(other.id, "region: east")
    for queue in ("Redis", "Kafka", "SQS"):
        learn(markdown.replace("SQS", queue), "LEARNINGS.md")
        assert held(scope) == {f"The queue is {queue}": "current", "region: east": "current"}


def git(folder, *arguments):
    identity = ["-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, "-C", folder, *arguments], check=True, capture_output=True)


def test_a_file_is_the_same_by_any_path_and_no_other_is(scope, cuaderno, tmp_path, monkeypatch):
    main, tree, unrelated = tmp_path / "api", tmp_path / "tree", tmp_path / "else/api"
    for folder in (main / "web", unrelated):
        folder.mkdir(parents=True)
    (main / "web/CLAUDE.md").write_text("- Port: 80")
    git(main, "init")
    git(main, "add", ".")
    git(main, "commit", "-m", "a")
    git(main, "worktree", "add", tree)
    (tmp_path / "link.md").symlink_to(tree / "web/CLAUDE.md")
    (tree / "web/CLAUDE.md").write_bytes("- Port: 81\r\n".encode("utf-16"))
    others = {
        main / "findings.md": "main",
        tree / "findings.md": "tree",
        unrelated / "CLAUDE.md": "unrelated",
    }
    for path, word in others.items():
        path.write_text(f"- {word}")
    monkeypatch.chdir(main / "web")
    cuaderno("learn", "CLAUDE.md", "../web/CLAUDE.md", *map(str, others))
    assert "1 promoted, 1 replaced" in cuaderno("learn", str(tmp_path / "link.md"))
    assert sorted(held(scope)) == ["Port: 81", "main", "tree", "unrelated"]
    assert named(scope, "Port: 81").topic == "web"


def test_the_command(scope, cuaderno, tmp_path, monkeypatch):
    (project := tmp_path / "project").mkdir()
    monkeypatch.chdir(project)
    (tmp_path / "private.md").write_text("- not the project's")
    Path("CLAUDE.md").write_text("@AGENTS.md\n@../private.md\n@missing.md")
    Path("AGENTS.md").write_text("@CLAUDE.md\n- Port: 80\n- [ ] \x1b]0;title\x07\n- DB_PASS=plumtree7")
    os.utime("AGENTS.md", (1e9, 1e9))
    shown = cuaderno("learn", "CLAUDE.md", "--dry-run")
    for part in (
        "Port: 80",
        "a checklist's item",
        "in line 4",
        "../private.md, which is outside",
        "A dry run",
    ):
        assert part in shown
    assert ("plumtree7" in shown, "\x1b" in shown, held(scope)) == (False, False, {})
    with pytest.raises(InvalidInput, match="Can't read typo"):
        cuaderno("learn", "AGENTS.md", "typo")
    assert "AGENTS.md, as a person's word: 1 promoted, 3 left out." in cuaderno("learn", "CLAUDE.md")
    assert [(each.text, each.at.year) for each in scope.learnings()] == [("Port: 80", 2001)]
    assert "written by a person in" in cuaderno("history", named(scope, "Port: 80").id)
    Path("AGENTS.md").write_text("")
    assert "is empty" in cuaderno("learn", "AGENTS.md")
    Path("AGENTS.md").unlink()
    assert "1 withdrawn" in cuaderno("learn", "AGENTS.md", "--withdraw")
    with pytest.raises(InvalidInput, match="needs a --name"):
        cuaderno("learn", "-")
    [report] = json.loads(cuaderno("learn", "-", "--name", "piped", "--json", input="- Port: 81"))
    assert (report["file"], report["promoted"][0]["text"]) == ("piped", "Port: 81")


def test_recall_and_briefings_find_the_entries_by_meaning(with_real_models):
    scope = with_real_models.scope("files")
    scope.remember("The nightly export runs at 02:00")
    notes = "## Gotchas\n- The nightly export runs at 04:00\n## Database\n- Postgres 16\n"
    notes += "## Convenciones\n- Los commits se escriben en inglés\n## 构建\n重新编译：\n```\nmake all\n```"
    assert texts(scope.learn(notes, name="CLAUDE.md").disputed) == ["The nightly export runs at 02:00"]
    others = {"MEMORY.md": "## Jobs\n- The nightly export runs at 05:00", "web.md": "## Web\n- Postgres 15"}
    assert [texts(scope.learn(text, name=name).disputed) for name, text in others.items()] == [
        ["The nightly export runs at 05:00"],
        [],
    ]
    asked = {"Which database do we use?": "Postgres", "What language are commit messages in?": "inglés"}
    for question, word in (asked | {"How do I recompile?": "make all"}).items():
        assert word in scope.recall(question)[0].text
        assert word in scope.thread(word).briefing(question)
