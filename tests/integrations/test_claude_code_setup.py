"""Which repository gets which scope, what `hook install` writes, and bringing in the past."""

import json
import subprocess
import sys
from datetime import UTC, datetime

import pytest
from typer.testing import CliRunner

import cuaderno
from cuaderno import InvalidInput
from cuaderno.cli.main import app
from cuaderno.cli.options import labels_of, spelled
from cuaderno.integrations.claude_code import installation, past
from cuaderno.integrations.claude_code.installation import install, scope_of, uninstall
from tests.support.claude_code import git, line, repository

LOCAL = ".claude/settings.local.json"
KEY = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    (home := tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(home))
    for name in ("CLAUDE_CONFIG_DIR", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    return home


@pytest.fixture
def api(tmp_path):
    return repository(tmp_path / "work" / "api")


@pytest.fixture
def command(memory, monkeypatch, api):
    monkeypatch.setattr(memory, "close", lambda: None)
    monkeypatch.setattr(cuaderno, "Cuaderno", lambda: memory, raising=False)
    monkeypatch.chdir(api)
    yield lambda *arguments: CliRunner().invoke(app, arguments, catch_exceptions=False).stdout
    monkeypatch.undo()


def test_a_repository_has_one_scope_and_no_other_has_it(api, tmp_path, home, monkeypatch):
    (inner := api / "src" / "deep").mkdir(parents=True)
    git(api, "worktree", "add", worktree := tmp_path / "fix")
    git(api, "clone", "--bare", ".", bare := tmp_path / "api.git")
    for name in ("one", "two"):
        git(bare, "worktree", "add", tmp_path / name)
    git(home, "init")
    for folder in (plain := tmp_path / "api", home / "a", home / "b", odd := tmp_path / "año 项目 $x"):
        folder.mkdir()
    others = [
        repository(tmp_path / "play/api"),
        repository(api / "vendor/api"),
        plain,
        home / "a",
        home / "b",
    ]

    own = scope_of(api)
    assert scope_of(inner) == scope_of(worktree) == own
    assert scope_of(tmp_path / "one") == scope_of(tmp_path / "two")
    assert len({own, scope_of(tmp_path / "one"), *map(scope_of, others)}) == 7
    assert scope_of(odd)[2].startswith("año-项目-x-")
    git(home, "config", "--global", "user.email", "ana@example.com")
    assert (own := scope_of(api))[:2] == ("claude-code", "ana@example.com")
    assert install(worktree).scope == own
    assert install(inner).changed == []
    assert (api / LOCAL).exists()
    assert list(json.loads((home / ".claude.json").read_text())["projects"]) == [str(api)]

    git(api, "remote", "add", "origin", "https://example.com/api.git")
    moved = api.rename(tmp_path / "moved")
    assert install(moved).scope == own
    git(repository(api), "remote", "add", "origin", "https://example.com/other.git")
    assert scope_of(api) != own

    monkeypatch.chdir(moved / "src")
    assert (labels_of("."), labels_of(spelled((".",)))) == (own, (".",))


def test_install_is_personal_keeps_repeats_and_undoes(api, home):
    local, own = api / LOCAL, home / ".claude.json"
    before = {
        "permissions": {"allow": ["Bash(make:*)"], "deny": []},
        "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "make"}]}]},
    }
    claudes = {
        "userID": "u",
        "projects": {str(api): {"history": ["half \ud83d"]}, "/else": {"mcpServers": {}}},
    }
    local.parent.mkdir()
    local.write_text(json.dumps(before), "utf-8-sig")
    own.write_text(json.dumps(claudes))
    own.chmod(0o600)
    assert install(api, "a", "old").changed == [local, own, api / ".git/info/exclude"]
    assert install(api, "it's a/b", trust_scripts=True).changed == [local]
    assert install(api, trust_scripts=True) == installation.Installed(("it's a", "b"), [])
    assert git(api, "status", "--porcelain") == ""

    written = json.loads(local.read_text())
    assert written["hooks"]["Stop"][1]["hooks"][0]["args"][-2:] == ["--scope=it's a/b", "--trust-scripts"]
    assert "mcp__cuaderno__write_notes" in written["permissions"]["allow"]
    assert written["permissions"]["ask"] == ["mcp__cuaderno__remember_everywhere"]
    assert json.loads(own.read_text())["projects"][str(api)]["mcpServers"]["cuaderno"]["alwaysLoad"]
    uninstall(api)
    assert (json.loads(local.read_text()), json.loads(own.read_text())) == (before, claudes)
    assert (own.stat().st_mode & 0o777, [each.name for each in home.iterdir()]) == (0o600, [own.name])


def test_install_refuses_what_it_cannot_keep(api, home):
    foreign = {"projects": {str(api): {"mcpServers": {"cuaderno": {"command": "mine"}}}}}
    for bad in ("{", "[]", '{"projects": 1}', json.dumps(foreign)):
        (home / ".claude.json").write_text(bad)
        with pytest.raises(InvalidInput, match=r"\.claude\.json"):
            install(api)
        assert ((home / ".claude.json").read_text(), (api / LOCAL).exists()) == (bad, False)
    (home / ".claude.json").unlink()
    with pytest.raises(InvalidInput, match="not a folder"):
        install(api / "nowhere")
    install(api)
    git(api, "add", "--force", LOCAL)
    with pytest.raises(InvalidInput, match="git rm --cached"):
        install(api)


def test_another_scopes_learnings_are_copied_once_or_that_scope_is_used(api, command, memory):
    old = memory.scope("api")
    old.remember("format: bullets", kind="preference", at="2026-01-05")
    old.as_agent().remember("region: west")
    old.remember("wiki: stale", kind="source", subject="wiki", verdict="discarded", topic="Deploys")
    command("hook", "install")
    new = memory.scope(*labels_of(command("hook", "scope").strip()))
    assert command("hook", "scope", "--personal") == f"{spelled(new.labels[:2])}\n"
    assert command("hook", "import", "--from-scope", "api", "--dry-run").startswith("Would copy 3")
    assert new.learnings() == []
    for _ in range(2):
        command("hook", "import", "--from-scope", "api")

    def told(scope):
        return {
            (each.kind, each.text, each.at, each.topic, each.verdict, not each.stated_at, each.evidence_count)
            for each in scope.learnings()
        }

    assert told(new) == told(old)
    assert len(told(old)) == 3
    command("hook", "install", "--scope", "api")
    assert command("hook", "scope") == "api\n"


def test_past_conversations_come_in_once_dated_and_masked(api, command, memory, home, tmp_path):
    def keep(name, cwd, *entries, folder="-work-api"):
        (file := home / ".claude/projects" / folder / f"{name}.jsonl").parent.mkdir(
            parents=True, exist_ok=True
        )
        rows = [{"type": "queue-operation"}, *(each | {"cwd": str(cwd)} for each in entries)]
        file.write_text("".join(f"{json.dumps(each)}\n" for each in rows))

    assert command("hook", "import") == "Claude Code has kept no conversation of this repository.\n"
    git(api, "worktree", "add", worktree := tmp_path / "fix")
    first = [
        line("user", f"Ticket ZX-4471 needs the key {KEY}", timestamp="2026-03-02T10:00:00.000Z"),
        line("assistant", "The exporter is mended", timestamp="2026-03-02T10:01:00.000Z"),
        line("assistant", "Its tests pass", timestamp="2026-03-04T09:00:00.000Z"),
    ]
    keep("first", api, *first)
    keep("fork", api, *first, line("user", "Another way"))
    keep("tree", worktree, line("user", "In a worktree"), folder="-fix")
    keep("gone", api / ".claude/worktrees/old", line("user", "In one that was removed"))
    keep("other", repository(tmp_path / "work-api"), line("user", "Another repository"))
    keep("released", api, recorded := line("assistant", "Recorded by 0.1.0"))
    scope = memory.scope(*scope_of(api))
    scope.thread("claude-code").record([{"role": "assistant", "content": "…", "id": f"{recorded['uuid']}:0"}])

    preview = past.import_conversations(scope, worktree, dry_run=True)
    assert (preview, len(scope.threads())) == (past.ImportedConversations(4, 6, 1), 1)
    assert command("learn", "--conversations", "--dry-run").startswith("Would bring 6 messages of 4")
    assert command("hook", "import").startswith("Brought 6 messages of 4 conversations into claude-code/")
    [hit, *_] = scope.search("ZX-4471")
    assert (hit.thread, hit.at) == ("claude-code-first", datetime(2026, 3, 2, 10, tzinfo=UTC))
    assert scope.search("tests pass")[0].at.day == 4
    assert scope.thread(hit.thread).messages()[0].text == "Ticket ZX-4471 needs the key [secret]"
    assert [each.text for each in scope.thread("claude-code-fork").messages()] == ["Another way"]

    keep("first", api, *first, line("user", "Resumed"))  # It is now younger than its fork.
    assert json.loads(command("learn", "--conversations", "--json")) == vars(
        past.ImportedConversations(1, 1, 4)
    )


@pytest.mark.parametrize(("role", "kept"), [("person", 1), ("agent", 0)])
def test_imported_prompts_are_a_persons_words_only_in_that_role(api, command, memory, home, role, kept):
    (file := home / ".claude/projects/-work-api/first.jsonl").parent.mkdir(parents=True)
    file.write_text(json.dumps(line("user", "From now on, always use pnpm") | {"cwd": str(api)}) + "\n")
    assert command("--role", role, "learn", "--conversations").startswith("Brought 1 message")
    thread = memory.scope(*scope_of(api), role="agent").thread("claude-code-first")
    thread.write_notes('## Preferences\n- packages: use pnpm (said: "always use pnpm")')
    assert len(thread.finish().promoted) == kept


@pytest.mark.parametrize(
    ("modules", "spared"),
    [
        ("integrations.claude_code.hook", {"psycopg", "typer", "charset_normalizer"}),
        ("integrations.claude_code.handover, cuaderno.database.servers", set()),
    ],
    ids=["every hook", "the start of a conversation"],
)
def test_a_hook_imports_nothing_slow(modules, spared):
    program = f"import sys, cuaderno.{modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"langchain_core", "langgraph", "numpy", "pydantic", *spared} & set(loaded)
