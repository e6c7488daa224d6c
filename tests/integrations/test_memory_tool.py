"""The memory tool, called by the real SDK's tool runner, which talks to a loopback stand-in for the API."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from anthropic import Anthropic, AsyncAnthropic
from anthropic.lib.tools import ToolError
from anthropic.tools.memory import BetaLocalFilesystemMemoryTool

from cuaderno.api import admin
from cuaderno.core.labels import Actor
from cuaderno.integrations.memory_tool import AsyncMemoryTool, MemoryTool

NOTEBOOK = "/memories/notebook.md"
REQUEST = {
    "model": "scripted",
    "max_tokens": 100,
    "max_iterations": 3,
    "messages": [{"role": "user", "content": "Go."}],
}


class Api(BaseHTTPRequestHandler):
    """Asks for all the scripted commands in one turn, and ends once it has their results."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.request = body
        if "tool_result" not in json.dumps(body["messages"]):
            self.server.tools = body["tools"]
            uses = enumerate(self.server.commands)
            content = [{"type": "tool_use", "id": f"t{n}", "name": "memory", "input": c} for n, c in uses]
            reply = {"content": content, "stop_reason": "tool_use"}
        else:
            reply = {"content": [{"type": "text", "text": "Done."}], "stop_reason": "end_turn"}
        usage = {"input_tokens": 1, "output_tokens": 1}
        data = json.dumps({"id": "m", "type": "message", "role": "assistant", "usage": usage, **reply})
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(data.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Api) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        server.login = {"api_key": "not-a-key", "base_url": f"http://127.0.0.1:{server.server_port}"}
        yield server
        server.shutdown()


def results_at(server):
    """A failed command's starts with `!`."""
    assert server.tools == [{"type": "memory_20250818", "name": "memory"}]
    results = server.request["messages"][-1]["content"]
    return ["!" * each.get("is_error", False) + each["content"] for each in results]


@pytest.fixture
def run(memory, scope, server):
    """Call it with commands for their results."""

    def run(*commands, thread=None):
        server.commands = commands
        tool = MemoryTool(memory, thread or scope.thread("task"))
        client.beta.messages.tool_runner(**REQUEST, tools=[tool]).until_done()
        return results_at(server)

    with Anthropic(**server.login) as client:
        yield run


def view(path, **more):
    return {"command": "view", "path": path, **more}


def create(path, text="x"):
    return {"command": "create", "path": path, "file_text": text}


def replace(path, old, **new):
    return {"command": "str_replace", "path": path, "old_str": old, **new}


def insert(path, line, text):
    return {"command": "insert", "path": path, "insert_line": line, "insert_text": text}


def delete(path):
    return {"command": "delete", "path": path}


def rename(old, new):
    return {"command": "rename", "old_path": old, "new_path": new}


def files(memory, scope):
    found = memory.store.search((*scope.namespace[:-1], "memories"), limit=100)
    return {item.key: item.value["text"] for item in found}


def test_six_commands(run, memory, scope):
    path = "/memories/a/plan.md"
    results = run(
        view("/memories/"),
        create(path, "uno\ndos!\n三"),
        create("/memories/ab"),
        create("/memories/gone/deep/file"),
        replace(path, "uno", new_str="one"),
        replace(path, "!"),
        insert(path, 0, "zero\n"),
        insert(path, 4, "four"),
        rename("/memories/a", "/memories/b"),
        delete("/memories/gone"),
        view("/memories/b/./x/../plan.md", view_range=[4, -1]),
        view("/memories/b"),
    )
    assert [each for each in results if each.startswith("!")] == []
    assert NOTEBOOK in results[0]
    assert results[-2].splitlines()[1:] == ["     4\t三", "     5\tfour"]
    assert results[-1].splitlines()[1:] == ["20\t/memories/b/plan.md"]
    assert files(memory, scope) == {"/memories/b/plan.md": "zero\none\ndos\n三\nfour\n", "/memories/ab": "x"}


def test_refusals_name_the_cause_and_change_nothing(run, memory, scope):
    a, b = "/memories/a", "/memories/folder/b"
    run(create(a, "aaa"), create(b))
    outside = ["/memories/../secret", "/memories2/a", "a", "/", "/memories/x/../..", "/memories/%2e%2e/a"]
    refused = [
        *((make(path), "outside /memories") for path in outside for make in (view, create, delete)),
        *((rename(a, path), "outside /memories") for path in outside),
        (create("/memories/..\\a"), "backslash"),
        (create("/memories/a\x00"), "control character"),
        (create("/memories"), "as a folder"),
        (create("/memories/folder"), "as a folder"),
        (create(f"{a}/below"), "is a file"),
        (create(a, "again"), "already exists"),
        (create("/memories/c", "x" * 100_001), "the limit is 100,000"),
        (create(a, None), "file_text"),
        (create(NOTEBOOK, " "), "can't be emptied"),
        (create(NOTEBOOK, "- a fact\n" * 101), "the limit is 100 lines"),
        (delete("/memories/"), "can't be deleted"),
        (delete(NOTEBOOK), "can't be deleted"),
        (delete("/memories/none"), "no file"),
        (rename("/memories", "/memories/x"), "or renamed"),
        (rename(a, b), "already exists"),
        (rename(a, NOTEBOOK), "already exists"),
        (rename("/memories/folder", "/memories/folder/in"), "into itself"),
        (replace(a, "aa", new_str="b"), "one place"),
        (replace(a, "z", new_str="b"), "is not in"),
        (insert(a, 2, "x"), "from 0 to 1"),
        (insert("/memories/none", 0, "x"), "no file"),
        (view(a, view_range=[2, 1]), "view_range"),
        (view("/memories/none"), "no file"),
        ({"command": "format"}, "must be one of"),
    ]
    for (command, cause), result in zip(refused, run(*(command for command, _ in refused)), strict=True):
        assert result.startswith("!"), command
        assert cause in result, command
    assert files(memory, scope) == {a: "aaa", b: "x"}
    assert scope.thread("task").notes() == ""


def test_the_notebook_is_the_threads_and_an_agent_writes_it(run, scope):
    thread = scope.thread("task")
    assert "## Goal" in run(view(NOTEBOOK))[0]
    thread.add_note("decisions", "Ship on Monday")
    run(create(NOTEBOOK, "## Facts\n- region: east\n## Preferences\n- tone: pirate"))
    assert "region: west" in run(replace(NOTEBOOK, "east", new_str="west"))[0]
    assert {each.text for each in thread.finish().promoted} == {"region: west", "Ship on Monday"}


def test_files_are_the_scopes_and_go_with_it(run, memory, scope):
    run(create("/memories/a", "Ana's"), create(NOTEBOOK, "## Goal\nFirst"))
    shared, notebook = run(view("/memories/a"), view(NOTEBOOK), thread=scope.thread("next"))
    assert "Ana's" in shared
    assert "is empty" in notebook
    for other in (memory.scope("acme"), memory.scope("acme", "bo")):
        assert "/memories/a" not in run(view("/memories"), thread=other.thread("task"))[0]
    scope.erase()
    assert files(memory, scope) == {}


def test_files_go_out_with_an_export_and_come_back(run, memory, scope, tmp_path):
    run(create("/memories/años/三.md", "uno\r\n\tdos"), create(NOTEBOOK, "## Goal\nFirst"))
    views = [view("/memories"), view("/memories/años/三.md"), view(NOTEBOOK)]
    before = run(*views)
    admin.export_scope(memory, Actor(("acme",)), tmp_path / "export.jsonl")
    scope.erase()
    assert files(memory, scope) == {}
    admin.import_file(memory, tmp_path / "export.jsonl")
    assert run(*views) == before
    assert "\t\tdos" in before[1]


async def test_the_async_runner(server, memory, scope):
    server.commands = [create("/memories/a", "kept"), view("/memories/../a")]
    async with AsyncAnthropic(**server.login) as client:
        tool = AsyncMemoryTool(memory, scope.thread("task"))
        await client.beta.messages.tool_runner(**REQUEST, tools=[tool]).until_done()
    assert results_at(server) == ["Saved /memories/a.", "!The path '/memories/../a' is outside /memories."]
    assert files(memory, scope) == {"/memories/a": "kept"}


def test_edits_at_the_same_time_are_all_kept(memory, scope):
    tool = MemoryTool(memory, scope.thread("task"))
    tool.call(create("/memories/a", ""))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: tool.call(insert("/memories/a", 0, str(n))), range(8)))
    assert sorted(files(memory, scope)["/memories/a"].split()) == list("01234567")


def test_of_several_that_create_a_file_at_once_one_succeeds(memory, scope):
    tool = MemoryTool(memory, scope.thread("task"))
    with ThreadPoolExecutor(4) as pool:
        tries = [pool.submit(tool.call, create("/memories/a", str(n))) for n in range(8)]
    [winner] = [n for n, each in enumerate(tries) if not each.exception()]
    assert files(memory, scope) == {"/memories/a": str(winner)}


def test_shared_files_behave_as_in_the_sdks_own_backend(memory, scope, tmp_path):
    a, b, c = "/memories/a", "/memories/folder/b", "/memories/new/deep/c"
    ours, theirs = MemoryTool(memory, scope.thread("task")), BetaLocalFilesystemMemoryTool(str(tmp_path))

    def numbered_lines(tool, command):
        try:
            reply = tool.call(command)
        except ToolError:
            return None
        return reply.splitlines()[1:] if command["command"] == "view" else []

    def on_disk():
        found = (each for each in tmp_path.rglob("*") if each.is_file())
        return {f"/{each.relative_to(tmp_path)}": each.read_bytes().decode() for each in found}

    for command in [
        *(create(path, "one\ntwo\r\nthree") for path in (a, b)),
        *(create(path) for path in (a, f"{a}/", "/memories/./a", "/memories/folder", f"{a}/below")),
        *(view(a, view_range=each) for each in ([0, 2], [-3, 1], [2, 99], [3, -1])),
        *(rename(*pair) for pair in ((a, b), (a, a), (a, "/memories/folder"), (a, f"{b}/x"), (c, a))),
        rename("/memories/folder", a),
        *(replace(a, old, new_str="2") for old in ("e", "", "four", "two")),
        *(insert(a, line, "more\n\n") for line in (-1, 0, 4, 9)),
        insert(c, 0, "x"),
        create("/memories/empty", ""),
        create("/memories/empty", "taken"),
        insert("/memories/empty", 0, "x"),
        rename(a, c),
        create(a, "anew"),
        *(delete(path) for path in ("/memories/fold", "/memories/folder", b, "/memories")),
        create(b, "anew"),
    ]:
        assert numbered_lines(ours, command) == numbered_lines(theirs, command), command
        assert files(memory, scope) == on_disk(), command
    assert ours.clear_all_memory() == theirs.clear_all_memory()
    assert files(memory, scope) == on_disk() == {}


def test_the_notebook_takes_marks_and_answers_with_what_it_may_outdate(run, memory, scope):
    old = memory.scope(*scope.labels, role="agent").remember("log retention in Loki: 30 days")
    [reply] = run(create(NOTEBOOK, "## Facts\n- log retention in Loki is 60 days"))
    assert f"#{old.id[:6]}] {old.text}" in reply
    run(replace(NOTEBOOK, "60 days", new_str=f"60 days (replaces #{old.id[:6]})"))
    assert [each.id for each in scope.thread("task").finish().replaced] == [old.id]
