"""Adding the hooks and the MCP server to a project's settings, and taking them out."""

import json
import shlex
import shutil
import sys
from pathlib import Path
from typing import Any

from cuaderno.core.errors import InvalidInput
from cuaderno.integrations.claude_code.hook import PATIENCE_SECONDS

_EVENTS = ("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd")
_PROGRAM = ["-P", "-m", "cuaderno"]  # With -P, the project's own modules can't shadow ours.
_MARK = " -m cuaderno hook run "


def install(project: Path, scope: str, thread: str) -> list[Path]:
    """Returns the files that changed."""
    return _apply(project, [f"--scope={scope}", f"--thread={thread}"])


def uninstall(project: Path) -> list[Path]:
    return _apply(project, None)


def _apply(project: Path, options: list[str] | None) -> list[Path]:
    if not project.is_dir():
        raise InvalidInput(f"{project} is not a folder.")
    changed = {}
    for file, edit in ((project / ".claude/settings.json", _hooks), (project / ".mcp.json", _server)):
        try:
            data = file.read_bytes() if file.exists() else b""
            data = data if data.strip() else b"{}"
            settings = _expect(json.loads(data), dict, "the whole file")
            edit(settings, options)
            if settings != json.loads(data):
                changed[file] = f"{json.dumps(settings, indent=2, ensure_ascii=False)}\n".encode()
        except json.JSONDecodeError as error:
            raise InvalidInput(
                f"{file} is not JSON, which has no comments or final commas: {error}. Nothing was changed."
            ) from None
        except (OSError, ValueError) as error:
            raise InvalidInput(f"Can't use {file}: {error}. Nothing was changed.") from None
    for file, data in changed.items():
        try:
            _write(file, data)
        except OSError as error:
            raise InvalidInput(f"Can't write {file}: {error.strerror}.") from None
    return list(changed)


def _hooks(settings: dict[str, Any], options: list[str] | None) -> None:
    hooks = _expect(settings.setdefault("hooks", {}), dict, "hooks")
    for event in _EVENTS:
        groups = []
        for group in _expect(hooks.get(event, []), list, f"hooks.{event}"):
            listed = _expect(_expect(group, dict, f"each of hooks.{event}").get("hooks", []), list, "hooks")
            others = [
                each for each in listed if _MARK not in str(_expect(each, dict, "a hook").get("command"))
            ]
            if others == listed:
                groups.append(group)
            elif others:
                groups.append({**group, "hooks": others})
        if options:
            command = shlex.join([sys.executable, *_PROGRAM, "hook", "run", *options])
            groups.append(
                {"hooks": [{"type": "command", "command": command, "timeout": PATIENCE_SECONDS + 5}]}
            )
        hooks[event] = groups
        if not groups:
            del hooks[event]
    if not hooks:
        del settings["hooks"]


def _server(settings: dict[str, Any], options: list[str] | None) -> None:
    servers = _expect(settings.setdefault("mcpServers", {}), dict, "mcpServers")
    server = _expect(servers.get("cuaderno", {}), dict, "mcpServers.cuaderno")
    is_ours = _expect(server.get("args", []), list, "args")[:3] == _PROGRAM
    if options and server and not is_ours:
        raise ValueError("it has another server named cuaderno; remove or rename that one")
    if options:
        servers["cuaderno"] = {**server, "command": sys.executable, "args": [*_PROGRAM, "mcp", *options]}
    elif is_ours:
        del servers["cuaderno"]
    if not servers:
        del settings["mcpServers"]


def _expect(value: Any, kind: type, what: str) -> Any:
    if not isinstance(value, kind):
        raise ValueError(f"{what} must be a JSON {'object' if kind is dict else 'list'}")
    return value


def _write(file: Path, data: bytes) -> None:
    if data == b"{}\n" and not file.is_symlink():
        return file.unlink()
    file = file.resolve()
    file.parent.mkdir(exist_ok=True)
    draft = file.with_name(f"{file.name}.cuaderno-new")
    draft.touch()
    if file.exists():
        shutil.copymode(file, draft)
    draft.write_bytes(data)
    draft.replace(file)
