"""How long Claude Code waits for each hook: the installed program, in a new process each time."""

import asyncio
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest.mock import patch

import numpy as np
import psutil
from mcp import Client, StdioServerParameters

from benchmarks.speed.common import Figure, run_alone, sentences
from cuaderno import Cuaderno
from cuaderno.integrations.claude_code import installation, link, past, state

LEARNINGS, CONVERSATIONS, MESSAGES, PROMPTS = 500, 50, 40, 60
PAUSE_SECONDS = 1
"""Between a turn's end and the next prompt."""


def measure(url: str) -> Iterable[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        names = {"CUADERNO_DATABASE_URL": url, "XDG_STATE_HOME": folder, "CLAUDE_CONFIG_DIR": folder}
        with patch.dict(os.environ, names | {"CLAUDE_PID": str(os.getpid())}):
            installation.install(project := Path(folder).resolve(), "project")
            yield _fill(url, project)
            try:
                yield from _hooks(project)
            finally:
                link.stop()
            assert not (errors := (state.root() / "errors.log").read_text()), errors


def _hooks(project: Path) -> Iterable[Figure]:
    hooks = json.loads((project / ".claude/settings.local.json").read_text())["hooks"]
    spent: dict[str, list[float]] = {event: [] for event in hooks}

    def fire(event: str, session: str, **fields: object) -> str:
        [entry], file = hooks[event][0]["hooks"], project / f"{session}.jsonl"
        payload = {"session_id": session, "transcript_path": str(file), "hook_event_name": event, **fields}
        began = time.perf_counter()
        reply = subprocess.check_output(
            [entry["command"], *entry["args"]], input=json.dumps(payload), text=True
        )
        spent[event].append((time.perf_counter() - began) * 1000)
        assert "systemMessage" not in reply, reply
        return reply

    fire("UserPromptSubmit", "cold", prompt=sentences()[0])
    yield Figure("A prompt that has to start the daemon", spent["UserPromptSubmit"].pop())
    time.sleep(5)

    told = []
    for number in range(PROMPTS):  # In conversations of six turns.
        session, prompt = f"s{number // 6}", f"{sentences()[number]} {sentences()[LEARNINGS + number]}"
        if number % 6 == 0:
            fire("SessionStart", session, source="startup")
        told.append(fire("UserPromptSubmit", session, prompt=prompt))
        fire("PreToolUse", session, tool_name="mcp__cuaderno__recall", tool_input={})
        with (project / f"{session}.jsonl").open("a") as file:
            file.write(_lines([prompt, sentences()[-number]], f"live {number}", project, datetime.now(UTC)))
        fire("SessionEnd" if number % 6 == 5 else "Stop", session)
        time.sleep(PAUSE_SECONDS)
    for block in ("<learnings>", "<conversations>"):
        assert sum(block in each for each in told) > PROMPTS * 0.8, block

    yield Figure(
        "A prompt's briefing, 95th percentile", np.percentile(spent["UserPromptSubmit"], 95), goal=500
    )
    for event, times in spent.items():
        goal = 1_000 if event == "SessionStart" else 500
        yield Figure(f"The `{event}` hook, median", float(np.median(times)), goal=goal)
    yield Figure("The MCP server, from its start to its list of tools", asyncio.run(_listing(project)))
    daemon = psutil.Process(state.load(link.address_file())["pid"])
    yield Figure("The daemon's resident memory", daemon.memory_info().rss / 1e6, "MB")


async def _listing(project: Path) -> float:
    own = json.loads((project / ".claude.json").read_text())
    server = own["projects"][project.as_posix()]["mcpServers"]["cuaderno"]
    began = time.perf_counter()
    program = StdioServerParameters(command=server["command"], args=server["args"], env=dict(os.environ))
    async with Client(program) as client:
        await client.list_tools()
        return (time.perf_counter() - began) * 1000


def _fill(url: str, project: Path) -> Figure:
    (kept := project / "projects/project").mkdir(parents=True)
    texts = sentences()[LEARNINGS:]
    for number in range(CONVERSATIONS):
        said = [texts[(number * MESSAGES + each) % len(texts)] for each in range(MESSAGES)]
        at = datetime.now(UTC) - timedelta(days=number + 1)
        (kept / f"past{number}.jsonl").write_text(_lines(said, f"past {number}", project, at))
    with patch.dict(os.environ, CUADERNO_NLI="off"), Cuaderno(url) as memory:
        scope = memory.scope("project")
        for number, text in enumerate(sentences()[:LEARNINGS]):
            scope.remember(text, subject=f"item {number}")
        began = time.perf_counter()
        count = past.import_conversations(scope, project).messages
        return Figure("Past messages imported and indexed", count / (time.perf_counter() - began), "a second")


def _lines(said: list[str], name: str, project: Path, at: datetime) -> str:
    entries = (
        {"type": ("user", "assistant")[number % 2], "message": {"content": text}, "uuid": f"{name} {number}"}
        for number, text in enumerate(said)
    )
    return "".join(f"{json.dumps(e | {'cwd': str(project), 'timestamp': at.isoformat()})}\n" for e in entries)


if __name__ == "__main__":
    run_alone(measure)
