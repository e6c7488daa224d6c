"""One hook call: answer at once, leave the rest to a detached process, and never fail."""

import argparse
import json
import subprocess
import sys
import threading
from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote

from cuaderno.core.labels import Actor, Labels
from cuaderno.integrations.claude_code import state

THREAD = "claude-code"
PATIENCE_SECONDS = 10


def main(arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(prog="cuaderno hook run")
    parser.add_argument("--scope", default="default")
    parser.add_argument("--thread", default=THREAD)
    try:
        options = parser.parse_args(arguments)
    except SystemExit:  # Its status, 2, would tell Claude Code to block the prompt.
        return
    run(options.scope, options.thread)


def run(scope: str, thread: str) -> None:
    replies: list[dict[str, Any]] = []

    def work() -> None:
        try:
            labels = Actor(tuple(map(unquote, scope.split("/")))).labels
            replies.append(_answer(labels, thread, json.loads(payload)))
        except Exception as error:  # noqa: BLE001
            replies.append({"systemMessage": f"Cuaderno's hook failed: {error!r:.500}"})

    payload = sys.stdin.buffer.read()
    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    worker.join(PATIENCE_SECONDS)
    if reply := replies[0] if replies else {"systemMessage": "Cuaderno's database didn't answer in time."}:
        print(json.dumps(reply), flush=True)


def _answer(labels: Labels, thread: str, payload: dict[str, Any]) -> dict[str, Any]:
    event = payload["hook_event_name"]
    if event not in ("SessionStart", "UserPromptSubmit", "Stop", "PreCompact", "SessionEnd"):
        return {}
    transcript = payload["transcript_path"]
    if event == "UserPromptSubmit":
        if payload.get("source", "user") == "user":  # Not a scheduled prompt, a script's or a notification.
            state.Session(transcript, list(labels), thread).submit(payload["prompt"])
        return {}
    job = {"labels": labels, "thread": thread, "event": event, "transcript": transcript}
    if event != "SessionStart":
        _detach(job)
        return {}
    from cuaderno.integrations.claude_code.opening import opening

    text, shown = opening(labels, thread)
    _detach({**job, "shown": shown, "source": payload.get("source", "startup")})
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


def _detach(job: dict[str, Any]) -> None:
    """With none of our pipes, which Claude Code would wait on."""
    command = [sys.executable, "-P", "-m", f"{__package__}.background", json.dumps(job)]
    nowhere = subprocess.DEVNULL
    with (state.folder() / "errors.log").open("a") as log:
        subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=log, start_new_session=True)
