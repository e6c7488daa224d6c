"""A stand-in for an interactive Claude Code, with the payloads and transcript lines that 2.1.358 has."""

import asyncio
import json
import os
import subprocess
import uuid
from datetime import UTC, datetime

from mcp.server.mcpserver.exceptions import ToolError

from cuaderno.integrations.claude_code import hook, state, tools


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    done = subprocess.run(
        ["git", *identity, *map(str, arguments)], cwd=folder, capture_output=True, check=True
    )
    return done.stdout.decode()


def repository(folder):
    folder.mkdir(parents=True)
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "--message", "Start")
    return folder


def line(kind, content, **more):
    said = (
        {"message": {"role": kind, "content": content}} if kind != "attachment" else {"attachment": content}
    )
    now = datetime.now(UTC).isoformat()
    return {"type": kind, "uuid": str(uuid.uuid4()), "timestamp": now, "entrypoint": "cli", **said, **more}


class Claude:
    """One conversation. Its hooks and its MCP server run in this process."""

    def __init__(self, folder, options, *, id=None, pid=None, entrypoint="cli"):
        self.id, self.options = id or str(uuid.uuid4()), options
        self.thread = options.thread or state.THREAD_PREFIX + self.id
        self.file = folder / f"{self.id}.jsonl"
        self.environment = {"CLAUDE_PID": str(pid or os.getpid()), "CLAUDE_CODE_ENTRYPOINT": entrypoint}
        self.server = None

    def fire(self, event, **fields):
        payload = {"session_id": self.id, "transcript_path": str(self.file), "hook_event_name": event}
        return hook.answer(self.options, payload | fields, self.environment).get("hookSpecificOutput", {})

    def write(self, kind, content, **more):
        entry = line(kind, content, entrypoint=self.environment["CLAUDE_CODE_ENTRYPOINT"]) | more
        with self.file.open("a") as opened:
            opened.write(f"{json.dumps(entry)}\n")

    def start(self, source="startup"):
        return self.fire("SessionStart", source=source)["additionalContext"]

    def type(self, prompt):
        told = self.fire("UserPromptSubmit", prompt=prompt).get("additionalContext", "")
        self.write("user", prompt)
        return told

    def call(self, tool, *, agent=None, **arguments):
        """The result, or the refusal after "Error: "."""
        id, name = f"toolu_{uuid.uuid4().hex}", hook.TOOL_PREFIX + tool
        if not agent:
            self.write("assistant", [{"type": "tool_use", "id": id, "name": name, "input": arguments}])
        given = self.fire("PreToolUse", tool_name=name, tool_input=arguments, tool_use_id=id, agent_id=agent)
        text = self.call_unhooked(tool, **given["updatedInput"])
        if not agent:
            self.write("user", [{"type": "tool_result", "tool_use_id": id, "content": text}])
        return text

    def call_unhooked(self, tool, **arguments):
        self.server = self.server or tools.Server()
        try:
            return asyncio.run(self.server.call_tool(tool, arguments)).content[0].text
        except ToolError as error:
            return f"Error: {error}"

    def end(self):
        self.fire("SessionEnd", reason="prompt_input_exit")
