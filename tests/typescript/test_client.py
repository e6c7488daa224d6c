"""The TypeScript client as a user gets it: packed, installed elsewhere, type-checked, and run on a server."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import httpx
import pytest

from cuaderno import InvalidInput
from cuaderno.testing import call
from tests.service.agents import asking, working
from tests.service.conftest import address  # noqa: F401
from tests.support.agents import chain
from tests.support.providers import provider

pytestmark = pytest.mark.skipif(
    not shutil.which("npm") and not os.environ.get("CI"), reason="Node.js is not installed"
)

ROOT = Path(__file__).parents[2]
CLIENT = ROOT / "clients" / "typescript"


def run(folder, *command, input="", **variables):
    done = subprocess.run(
        command, cwd=folder, input=input, env=os.environ | variables, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy of the client with its tools, so that test processes don't build over each other."""
    folder = tmp_path_factory.mktemp("typescript") / "client"
    shutil.copytree(CLIENT, folder, ignore=shutil.ignore_patterns("node_modules", "dist", "*.tgz"))
    if (CLIENT / "node_modules").exists():
        (folder / "node_modules").symlink_to(CLIENT / "node_modules")
    else:
        run(folder, "npm", "ci")
    return folder


@pytest.fixture(scope="module")
def project(source, tmp_path_factory):
    """A user's project, with the packed client installed, and its programs compiled in strict mode."""
    folder = tmp_path_factory.mktemp("typescript") / "project"
    shutil.copytree(Path(__file__).parent / "consumer", folder)
    [example] = re.findall(r"```ts\n(.*?)```", (ROOT / "docs/typescript.md").read_text("utf-8"), re.DOTALL)
    (folder / "chat.ts").write_text(example, "utf-8")
    tarball = run(source, "npm", "pack", "--silent").strip()
    run(folder, "npm", "install", "--offline", "--no-audit", source / tarball)
    assert [each.name for each in (folder / "node_modules").glob("[!.]*")] == ["cuaderno-client"]
    for name in ("@types", "openai"):
        (folder / "node_modules" / name).symlink_to(source / "node_modules" / name)
    run(folder, source / "node_modules/.bin/tsc")
    return folder


@pytest.fixture
def node(project, memory, address):  # noqa: F811
    """Call it to run one of the project's programs, with a token for all of `acme`."""
    token = memory.scope("acme").create_token(role="person", descendants=True).secret
    return lambda program, input="": run(
        project, "node", program, input=input, CUADERNO_URL=address, CUADERNO_TOKEN=token
    )


def test_the_types_are_those_of_the_servers_schema(source, address):  # noqa: F811
    schema = httpx.get(f"{address}/openapi.json").text
    generated = run(source, "node", "scripts/generate.js", input=schema)
    is_current = generated == (source / "src/schema.ts").read_text("utf-8")
    assert is_current, "The server's schema has changed. Run `make typescript`."


def failing_once(memory):
    failures = [InvalidInput("not yet")]

    def step(_):
        if failures:
            raise failures.pop()
        return {"log": ["done"]}

    return chain(memory.checkpointer, ("step", step))


def test_every_operation_has_a_method_that_works(node, memory, project):
    with working(memory, {"asking": asking, "failing": failing_once}):
        node("calls.js")
    # Python finds the texts where TypeScript put them.
    texts = json.loads((project / "texts.json").read_text("utf-8"))
    for text in texts:
        assert [each.text for each in memory.scope("acme", "odd", text).learnings()] == [f"label {text} end"]
    names = {each.name for each in memory.scope("acme", "names").threads()}
    assert names == set(texts)


def test_a_bad_network_loses_nothing_and_does_nothing_twice(node):
    node("faults.js")


def test_the_manuals_chat_remembers(node, memory, monkeypatch):
    notes = '## Preferences\n- units: metric (said: "always use metric units")'
    script = [call("write_notes", content=notes), "Noted.", call("recall", query="units"), "42.2 km."]
    with provider(monkeypatch) as model:
        model.script = lambda _: script.pop(0)
        assert node("chat.js", "Please always use metric units\n") == "Noted.\n"
        assert node("chat.js", "How long is a marathon?\n") == "42.2 km.\n"
    [learning] = memory.scope("acme", "ana").learnings()
    assert (learning.text, learning.said) == ("units: metric", "always use metric units")
    _, briefed, _, recalled = model.requests[-1]["messages"]
    assert "units: metric" in briefed["content"]
    assert "units: metric" in recalled["content"]
    said = [each.text for each in memory.scope("acme", "ana").threads()[0].messages()]
    assert said == ["How long is a marathon?", "42.2 km."]
