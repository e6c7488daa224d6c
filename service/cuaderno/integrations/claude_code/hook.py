"""One hook call: note the event on disk, answer in time or not at all, and never fail."""

import argparse
import json
import os
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import unquote

from cuaderno.core.errors import CuadernoError
from cuaderno.core.labels import Actor, Labels
from cuaderno.core.text import clip_text
from cuaderno.integrations.claude_code import link, state
from cuaderno.integrations.claude_code.state import Session

TOOL_PREFIX = "mcp__cuaderno__"
CALLER = "cuaderno_caller"
"""The argument in which a tool is told who calls it. One MCP server outlives many conversations."""
BRIEFING_SECONDS = 3
EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "Stop", "SessionEnd")

_PROMPT_TOKENS = 25_000


@dataclass(frozen=True)
class HookOptions:
    """The options of `cuaderno hook run`."""

    scope: str
    thread: str | None = None
    """A thread that all conversations share, in place of one for each."""
    trust_scripts: bool = False

    @classmethod
    def parse(cls, arguments: Sequence[str]) -> "HookOptions":
        # Not Typer, whose import takes longer than all the rest. Exit status 2 would block the prompt.
        parser = argparse.ArgumentParser(prog="cuaderno hook run", exit_on_error=False)
        parser.add_argument("--scope", default="default")
        parser.add_argument("--thread")
        parser.add_argument("--trust-scripts", action="store_true")
        try:
            known, unknown = parser.parse_known_args(arguments)
        except argparse.ArgumentError as error:
            raise ValueError(str(error)) from None
        if unknown:
            raise ValueError(f"`hook run` has no option {unknown[0]}")
        return cls(**vars(known))

    @property
    def arguments(self) -> list[str]:
        thread = [f"--thread={self.thread}"] if self.thread else []
        return [f"--scope={self.scope}", *thread, *["--trust-scripts"] * self.trust_scripts]

    @property
    def labels(self) -> Labels:
        return Actor(tuple(map(unquote, self.scope.split("/")))).labels


def main(arguments: Sequence[str]) -> None:
    try:
        options = HookOptions.parse(arguments)
        reply = answer(options, json.loads(sys.stdin.buffer.read()), os.environ)
    except Exception as error:  # noqa: BLE001 - whatever it is, the work goes on.
        cause = str(error) if isinstance(error, CuadernoError | TimeoutError) else repr(error)
        reply = {"systemMessage": f"Cuaderno's memory was skipped this time. {cause:.500}"}
    if reply:
        print(json.dumps(reply), flush=True)


def answer(options: HookOptions, payload: dict[str, Any], environment: Mapping[str, str]) -> dict[str, Any]:
    """What to tell Claude Code about the event in `payload`. Empty if there is nothing to say."""
    event = payload["hook_event_name"]
    if event not in EVENTS:
        return {}
    session = _session(options, payload, environment)
    output: dict[str, Any] = {}
    if event == "PreToolUse":
        caller = {"key": session.key, "agent": payload.get("agent_id"), "call": payload.get("tool_use_id")}
        if payload["tool_name"].startswith(TOOL_PREFIX):
            output["updatedInput"] = {**payload["tool_input"], CALLER: caller}
    elif event == "UserPromptSubmit":
        if text := _briefing(session, payload, environment):
            output["additionalContext"] = text
    elif event == "SessionStart":
        output["additionalContext"] = _opening(session, payload.get("source", "startup"))
    else:
        link.wake()
    return {"hookSpecificOutput": {"hookEventName": event, **output}} if output else {}


def _session(options: HookOptions, payload: dict[str, Any], environment: Mapping[str, str]) -> Session:
    """Save what this event says of its conversation, for the daemon to find."""
    id, event, now = payload["session_id"], payload["hook_event_name"], time.time()
    pid = environment.get("CLAUDE_PID", "")
    session = Session(id, options.labels, options.thread or state.THREAD_PREFIX + id, "", now)
    session = replace(
        Session.load(session.key) or session,
        transcript=os.path.expanduser(payload["transcript_path"]),  # noqa: PTH111
        at=now,
        pid=int(pid) if pid.isdecimal() else None,
        ended=event == "SessionEnd",
        trusts_scripts=options.trust_scripts,
    )
    if event == "SessionStart" and payload.get("source") == "resume":
        session = replace(session, resumed_at=now)
    elif event == "SessionStart" and payload.get("source") == "fork":
        session = replace(session, forked_at=now)
    session.save()
    return session


def _opening(session: Session, source: str) -> str:
    """A conversation's opening. It is read from the database, since the daemon may take seconds to start."""
    from cuaderno.integrations.claude_code.handover import opening

    if source == "compact" or not session.has_own_thread:
        session.file("afresh").touch()
    try:
        text, shown = link.within(state.START_SECONDS, lambda: opening(session))
    finally:
        link.wake()
    replace(session, shown=shown).save()
    return text


def _briefing(session: Session, payload: dict[str, Any], environment: Mapping[str, str]) -> str:
    prompt = payload["prompt"]
    is_script = environment.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")
    sources = ("user", "sdk") if session.trusts_scripts else ("user",)  # Not a schedule or a notification.
    if is_submitted := payload.get("source", "user") in sources:
        session.submit(prompt)
    text, marker = clip_text(prompt, _PROMPT_TOKENS), session.file("afresh")
    request = {
        "do": "brief",
        "key": session.key,
        "prompt": text,
        "prompt_id": payload.get("prompt_id", ""),
        "is_typed": is_submitted and text == prompt and (session.trusts_scripts or not is_script),
        "afresh": marker.exists(),
    }
    marker.touch()  # If the answer comes too late, what it says must not count as told.
    told = link.ask(request, BRIEFING_SECONDS)
    marker.unlink(missing_ok=True)
    return told
