"""How long Claude Code waits for each hook: the installed command, in a new process each time."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil
from langchain.agents import create_agent

from benchmarks.speed.common import Figure, run_alone, sentences
from cuaderno import Cuaderno
from cuaderno.integrations.claude_code import hook, installing
from cuaderno.testing import FakeEmbedder, ScriptedModel, call

ROUNDS = 5
EVENTS = {
    "SessionStart": {"source": "startup"},
    "UserPromptSubmit": {"prompt": "Go on."},
    "Stop": {"stop_hook_active": False},
    "SessionEnd": {"reason": "prompt_input_exit"},
}


def measure(url: str) -> Iterable[Figure]:
    _fill(url)
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder)
        installing.install(project, "project", hook.THREAD)
        hooks = json.loads((project / ".claude/settings.json").read_text())["hooks"]
        environment = os.environ | {"CUADERNO_DATABASE_URL": url, "XDG_STATE_HOME": folder}
        transcript = str(project / "session.jsonl")

        def wait_for(command: str, payload: dict) -> float:
            began = time.perf_counter()
            reply = subprocess.check_output(
                command, shell=True, env=environment, input=json.dumps(payload).encode()
            )
            spent = (time.perf_counter() - began) * 1000
            assert (
                (b"<notebook>" in reply and b"<learnings>" in reply) if "source" in payload else not reply
            ), reply
            _let_background_end(transcript)
            return spent

        sides = {
            event: (
                hooks[event][0]["hooks"][0]["command"],
                {"session_id": "s", "transcript_path": transcript, "hook_event_name": event, **fields},
            )
            for event, fields in EVENTS.items()
        } | {"floor": (f"'{sys.executable}' -c 'import psycopg'", {})}
        rounds = [{name: wait_for(*side) for name, side in sides.items()} for _ in range(ROUNDS)]
        assert not (errors := (project / "cuaderno/claude-code/errors.log").read_text()), errors
    for event in EVENTS:
        yield Figure(f"The `{event}` hook, median", median(each[event] for each in rounds), goal=1_000)
    yield Figure("A new process that only imports psycopg, median", median(each["floor"] for each in rounds))


def _fill(url: str) -> None:
    """Two hundred learnings, and a notebook that a graph wrote."""
    with Cuaderno(url, embedder=FakeEmbedder()) as memory:
        scope = memory.scope("project")
        for number, text in enumerate(sentences()[:200]):
            scope.remember(text, subject=f"item {number}")
        notes = "\n".join(["## Open", *(f"- {text:.150}" for text in sentences()[200:230])])
        model = ScriptedModel([call("write_notes", content=notes), "Done."])
        agent = create_agent(model, [], middleware=[memory.middleware()], checkpointer=memory.checkpointer)
        scope.thread(hook.THREAD).run(agent, "Take notes.")


def _let_background_end(transcript: str) -> None:
    """Or it would take a core from the next hook."""
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            while any(transcript in argument for argument in process.cmdline()):
                time.sleep(0.05)


if __name__ == "__main__":
    run_alone(measure)
