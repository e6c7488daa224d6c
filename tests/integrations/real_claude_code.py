"""The real Claude Code, with `-p`, against a stand-in for the API. `make claude-code` runs this file.

It runs in a network namespace that has only loopback. The program gets a new HOME, a made-up key and no other
part of the environment. Cuaderno has its real daemon and models.
"""

import json
import os
import socket
import subprocess
import sys
import threading
import uuid
from contextlib import contextmanager
from pathlib import Path

import platformdirs
import pytest

from cuaderno import Cuaderno
from cuaderno.database.servers import temporary_postgres
from cuaderno.integrations.claude_code import installation, link, past, state
from cuaderno.testing import call
from tests.support.claude_code import git, repository
from tests.support.processes import wait_until
from tests.support.providers.context import Reply
from tests.support.providers.server import Provider

KEY = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
HALF_DONE = (
    "## Goal\nMove to Postgres 18\n## Status\n- [x] dump\n- [ ] restore\n## Facts\n- backup host: vega"
)


def tool(name, **arguments):
    return call(f"mcp__cuaderno__{name}", **arguments)


class Api(Provider):
    """Answers with `steps` in turn, and then with "Done."."""

    def __init__(self):
        super().__init__()
        self.steps = []
        self.script = self._next_step

    def _next_step(self, context):
        step = self.steps.pop(0) if self.steps else "Done."
        return step() if callable(step) else step

    def respond(self, path, headers, body):
        """Claude Code also puts system messages among the others, which the stand-in doesn't know."""
        given = [each for each in body["messages"] if each["role"] != "system" or each["content"]]
        messages = [each | {"role": "user"} if each["role"] == "system" else each for each in given]
        return super().respond(path, headers, body | {"messages": messages, "model": "stand-in"})

    @property
    def seen(self):
        return self.contexts[-1].text

    @property
    def results(self):
        return [each.text for each in self.contexts[-1].of("result")]


class World:
    def __init__(self, folder, api, memory):
        self.folder, self.api, self.memory = folder, api, memory
        packages = Path(os.environ["CLAUDE_CODE"], "node_modules/@anthropic-ai")
        self.program = min(packages.glob("claude-code-linux-*/claude"))
        self.environment = {
            "HOME": os.environ["HOME"],
            "ANTHROPIC_API_KEY": "made-up",
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{api.server_port}",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def project(self, name, **options):
        folder = repository(self.folder / uuid.uuid4().hex[:6] / name)
        return folder, self.memory.scope(*installation.install(folder, **options).scope)

    def run(self, folder, prompt, *steps, options=()):
        with self.open(folder, *options) as conversation:
            conversation.turn(prompt, *steps)
        return conversation

    @contextmanager
    def open(self, folder, *options):
        streams = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        command = [self.program, "-p", *streams, *options]
        with subprocess.Popen(command, cwd=folder, env=self.environment, **pipes) as process:
            try:
                yield Conversation(process, self.api)
                process.stdin.close()
                process.wait(60)
            finally:
                process.kill()


class Conversation:
    def __init__(self, process, api):
        self.process, self.api, self.id = process, api, None

    @property
    def thread(self):
        return state.THREAD_PREFIX + self.id

    def send(self, prompt, *steps):
        self.api.steps += steps
        message = {"type": "user", "message": {"role": "user", "content": prompt}}
        print(json.dumps(message), file=self.process.stdin, flush=True)

    def until(self, kind):
        for line in self.process.stdout:
            event = json.loads(line)
            self.id = event.get("session_id", self.id)
            assert "Cuaderno's memory was skipped" not in line
            if event["type"] == kind:
                return event
        raise AssertionError("Claude Code ended.")

    def turn(self, prompt, *steps):
        self.send(prompt, *steps)
        assert not self.until("result")["is_error"]


@pytest.fixture(scope="module")
def world(tmp_path_factory, new_database, migrated):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "Run it with `make claude-code`."
    folder, url = tmp_path_factory.mktemp("world"), new_database(migrated)
    settings = {
        "CUADERNO_DATABASE_URL": url,
        "XDG_CACHE_HOME": str(platformdirs.user_cache_path()),
        "HF_HOME": os.environ.get("HF_HOME", str(platformdirs.user_cache_path("huggingface"))),
        "HF_HUB_OFFLINE": "1",
        "PYTHONPATH": os.environ.get("PYTHONPATH", ""),
    }
    (folder / "home/.claude").mkdir(parents=True)
    (folder / "home/.claude/settings.json").write_text(json.dumps({"env": settings}))
    with pytest.MonkeyPatch.context() as patch, Api() as api, Cuaderno(url) as memory:
        for name, value in (settings | {"HOME": str(folder / "home")}).items():
            patch.setenv(name, value)
        for name in ("CLAUDE_CONFIG_DIR", "XDG_STATE_HOME"):
            patch.delenv(name)
        threading.Thread(target=api.serve_forever, daemon=True).start()
        try:
            yield World(folder, api, memory)
        finally:
            api.stopped.set()
            api.shutdown()
            link.stop()
        assert api.refusals == []
        assert (state.root() / "errors.log").read_text() == ""


def settled():
    wait_until(lambda: not state.Session.all())


def texts(scope):
    return {each.text for each in scope.learnings()}


def test_first_use_and_the_next_conversation_in_a_worktrees_subfolder(world):
    (folder, scope), api = world.project("my api"), world.api
    notes = "## Goal\nFind the region\n## Facts\n- staging region: eu-west-3"
    first = world.run(
        folder, f"Ticket ZX-4471 says that {KEY} is refused", tool("write_notes", content=notes)
    )
    assert api.results == ["Notebook saved."]
    ours = [each for each in api.contexts[0].tools if each["name"].startswith("mcp__cuaderno__")]
    assert [each.get("defer_loading") for each in ours] == [None] * 7
    assert "tick off its steps and call finish" in api.contexts[0].text
    assert git(folder, "status", "--porcelain") == ""
    settled()
    thread = scope.thread(first.thread)
    assert (thread.status, texts(scope)) == ("finished", {"staging region: eu-west-3"})
    said = [each.text for each in thread.messages() if each.text]
    assert said == ["Ticket ZX-4471 says that [secret] is refused", "Notebook saved.", "Done."]

    git(folder, "worktree", "add", worktree := folder.with_name("fix"))
    (worktree / "src").mkdir()
    world.run(worktree / "src", "Any news on ZX-4471?", tool("recall", query="where does staging run?"))
    assert "] Ticket ZX-4471 says that [secret] is refused" in api.seen
    assert ("eu-west-3" in api.results[0], "<notebook>" in api.seen) == (True, False)

    world.run(world.project("my api")[0], "Any news on ZX-4471, or on the staging region?")
    assert ("eu-west-3" in api.seen, "[secret]" in api.seen) == (False, False)


def test_two_at_once_through_compact_clear_resume_and_fork(world):
    (folder, scope), api = world.project("api"), world.api
    with world.open(folder) as one, world.open(folder) as two:
        one.turn("First", tool("write_notes", content="## Goal\nMend the parser\n## Facts\n- parser: PEG"))
        own = tool("write_notes", content="## Goal\nMend the cache\n## Facts\n- cache: Redis", thread="mine")
        two.turn("Second", own)
        one.turn("/compact", "A summary.")
        one.turn("Go on")
        assert "<notebook>\n## Goal\nMend the parser" in api.seen
        assert "## Goal\nMend the cache" not in api.seen

        before = one.thread
        one.turn("/clear")
        one.turn("Something else", tool("write_notes", content="## Goal\nWrite the docs"))
        assert "<notebook>" not in api.seen
    settled()
    goals = [scope.thread(each).summary().goal for each in (before, one.thread)]
    assert goals == ["Mend the parser", "Write the docs"]
    assert texts(scope) == {"parser: PEG", "cache: Redis"}

    world.run(folder, "Where were we?", tool("read_notes"), options=["--resume", two.id])
    assert "Mend the cache" in api.results[-1]
    fork = world.run(
        folder, "Another way", tool("read_notes"), options=["--resume", two.id, "--fork-session"]
    )
    assert "Mend the cache" in api.results[-1]
    settled()
    assert scope.thread(fork.thread).messages()[0].text == "Another way"


def test_a_killed_one_is_consolidated_and_taken_over(world):
    (folder, scope), api = world.project("api"), world.api
    with world.open(folder) as killed:
        killed.send("Move us to Postgres 18", tool("write_notes", content=HALF_DONE), Reply(hangs=True))
        killed.until("user")
        wait_until(lambda: not api.steps)
        killed.process.kill()
    settled()
    assert texts(scope) == {"backup host: vega"}
    heir = world.run(folder, "Go on with the move", tool("take_over", task=killed.thread))
    assert "Move to Postgres 18; 1 of 2 steps done; next: restore" in api.seen
    assert "- [ ] restore" in scope.thread(heir.thread).notes()


def test_a_wish_in_its_own_turn_and_one_sent_meanwhile(world):
    (folder, scope), api = world.project("api", trust_scripts=True), world.api
    pnpm = tool("remember", text='package manager: pnpm (said: "always use pnpm")', kind="preference")
    tabs = tool("remember", text='indentation: tabs (said: "always indent with tabs")', kind="preference")
    with world.open(folder) as one:
        one.turn("Remember: always use pnpm", pnpm)
        assert api.results[-1].startswith("Remembered")
        one.turn(
            "Look around", lambda: one.send("And always indent with tabs") or tool("recall", query="x"), tabs
        )
    settled()
    assert texts(scope) == {"package manager: pnpm", "indentation: tabs"}
    [file] = Path.home().glob(f".claude/projects/*/{one.id}.jsonl")
    assert '"queued_command"' in file.read_text()

    folder, scope = world.project("api")
    world.run(folder, "Remember: always use pnpm", pnpm)
    assert (api.results[-1].startswith("Remembered"), texts(scope)) == (False, set())


def test_a_wish_follows_the_person_once_they_approve(world):
    (folder, scope), api = world.project("api", trust_scripts=True), world.api
    wish = tool("remember_everywhere", text='language: Spanish (said: "always answer in Spanish")')
    person = world.memory.scope(*scope.labels[:2])
    world.run(folder, "In every project, always answer in Spanish", wish)
    assert (texts(scope), texts(person)) == (set(), set())

    with world.open(folder, "--permission-prompt-tool", "stdio") as one:
        one.send("In every project, always answer in Spanish", wish)
        asked = one.until("control_request")
        allowed = {"behavior": "allow", "updatedInput": asked["request"]["input"]}
        answer = {"subtype": "success", "request_id": asked["request_id"], "response": allowed}
        print(
            json.dumps({"type": "control_response", "response": answer}), file=one.process.stdin, flush=True
        )
        one.until("result")
    world.run(world.project("web")[0], "Hello")
    assert "language: Spanish" in api.seen
    person.forget(person.learnings()[0].id)


def test_a_sub_agent_has_its_own_notebook(world):
    folder, scope = world.project("api")
    helper = call("Agent", description="Look", prompt="Find the lexer", run_in_background=False)
    notes = [
        tool("write_notes", content=each) for each in (HALF_DONE, "## Goal\nFind\n## Facts\n- lexer: flex")
    ]
    one = world.run(folder, "Go", notes[0], helper, notes[1], "Found.")
    settled()
    assert scope.thread(one.thread).summary().goal == "Move to Postgres 18"
    assert texts(scope) == {"backup host: vega", "lexer: flex"}


def test_conversations_from_before_the_hooks_come_in(world):
    folder = repository(world.folder / "año 项目")
    world.run(folder, "The exporter breaks on ticket QX-9001")
    scope = world.memory.scope(*installation.install(folder).scope)
    assert past.import_conversations(scope, folder) == past.ImportedConversations(conversations=1, messages=2)
    world.run(folder, "What was QX-9001 about?")
    assert "] The exporter breaks on ticket QX-9001" in world.api.seen
    settled()
    assert past.import_conversations(scope, folder) == past.ImportedConversations(unchanged=2)


if __name__ == "__main__":
    with temporary_postgres() as server:
        with Cuaderno(server.url) as memory:  # While there is a network, so that both models are at hand.
            for each in ("The pool holds twelve", "The pool holds twenty"):
                memory.scope("warm-up").remember(each)
        user = [] if os.geteuid() == 0 else ["--user", "--map-current-user", "--keep-caps"]
        inside = [
            "sh",
            "-c",
            'ip link set lo up && exec "$@"',
            "sh",
            sys.executable,
            "-m",
            "pytest",
            __file__,
        ]
        command = ["unshare", *user, "--net", *inside, *sys.argv[1:]]
        sys.exit(subprocess.call(command, env=os.environ | {"TEST_DATABASE_URL": server.url}))
