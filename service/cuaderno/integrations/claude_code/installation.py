"""`cuaderno hook install`: which scope a repository gets, and the entries in a person's settings."""

import getpass
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from cuaderno.core.errors import InvalidInput
from cuaderno.core.labels import Labels
from cuaderno.integrations.claude_code import hook, state

Settings = dict[str, Any]

_ROOT_LABEL = "claude-code"
_GIT_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE")
_LOCAL = ".claude/settings.local.json"
_PROGRAM = ["-P", "-m", "cuaderno"]  # With -P, the project's own modules can't shadow ours.
_RUN = [*_PROGRAM, "hook", "run"]
_RULES = {
    "allow": ["read_notes", "write_notes", "recall", "remember", "finish", "take_over"],
    "ask": ["remember_everywhere"],
}
_LOCK_SECONDS = 10


@dataclass(frozen=True)
class Installed:
    scope: Labels
    changed: list[Path]


def install(
    project: Path, scope: str | None = None, thread: str | None = None, *, trust_scripts: bool = False
) -> Installed:
    """With no `scope`, it keeps the one that is installed, or gives the repository its own."""
    repository = Repository.of(project)
    if scope is None:
        installed = _installed_options(repository)
        scope = installed.scope if installed else "/".join(repository.new_scope())
    options = hook.HookOptions(scope, thread, trust_scripts)
    if _git(repository.settings, "ls-files", "--error-unmatch", _LOCAL):
        raise InvalidInput(
            f"Git tracks {repository.settings / _LOCAL}, so others would get the path of your Python. "
            f"Run `git rm --cached {_LOCAL}` first. Nothing was changed."
        )
    return Installed(options.labels, _apply(repository, options) + _ignore(repository.settings))


def uninstall(project: Path) -> Installed:
    return Installed(scope_of(project), _apply(Repository.of(project), None))


def scope_of(folder: Path) -> Labels:
    """The scope of the repository that has this folder: the installed one, or the one that it would get."""
    return installed_scope(folder) or Repository.of(folder).new_scope()


def installed_scope(folder: Path) -> Labels | None:
    options = _installed_options(Repository.of(folder))
    return options.labels if options else None


def personal_scope() -> Labels:
    """The scope above all of this person's repositories.

    Their email names it if git has one, since many people log in as `ubuntu` and may share a database.
    """
    name = _git(Path.home(), "config", "--global", "user.email")
    with suppress(KeyError, OSError):  # A container's user may have no name.
        name = name or getpass.getuser()
    return (_ROOT_LABEL, _label(name or "user"))


def person_above(labels: Labels) -> Labels | None:
    """The personal scope above a repository's. None for a chosen scope, whose parent may be a team's."""
    return labels[:2] if len(labels) == 3 and labels[0] == _ROOT_LABEL else None


@dataclass(frozen=True)
class Repository:
    """A git repository, as Claude Code sees it from one folder. A folder in none stands for itself."""

    root: Path
    """The same for all its worktrees and subfolders."""
    checkout: Path
    """The top of the worktree that the folder is in."""
    settings: Path
    """The folder whose `.claude/settings.local.json` Claude Code reads."""
    known_as: Path
    """The path under which Claude Code's own file lists its MCP servers."""

    @classmethod
    def of(cls, folder: Path) -> "Repository":
        if not folder.is_dir():
            raise InvalidInput(f"{folder} is not a folder.")
        folder = folder.resolve()
        found = _git(folder, "rev-parse", "--show-toplevel", "--git-dir", "--git-common-dir")
        if found is None:
            return cls(folder, folder, folder, folder)
        checkout, own, common = ((folder / line).resolve() for line in found.split("\n"))
        if checkout == Path.home().resolve():  # It keeps dotfiles, and doesn't make projects one.
            return cls(folder, folder, folder, checkout)
        if common.name == ".git":
            return cls(common.parent, checkout, common.parent, common.parent)
        return cls(common, checkout, checkout, checkout if own == common else common)  # Bare, or a submodule.

    def new_scope(self) -> Labels:
        """Its own scope. The remote counts too, or it would inherit the last project's at its path."""
        remote = _git(self.checkout, "config", "--local", "remote.origin.url") or ""
        digest = hashlib.sha256(os.fsencode(f"{self.root}\n{remote}")).hexdigest()[:8]
        name = self.root.parent.name if self.root.name == ".bare" else self.root.name.removesuffix(".git")
        return (*personal_scope(), f"{_label(name)}-{digest}")


def _git(folder: Path, *arguments: str) -> str | None:
    """What git prints. None if it fails, or is not installed."""
    # Inside one of git's own hooks, these name another repository.
    environment = {name: value for name, value in os.environ.items() if name not in _GIT_VARIABLES}
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True
        )
    except OSError:
        return None
    return None if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")


def _label(name: str) -> str:
    """A name as a label that needs no quotes in a shell."""
    return re.sub(r"[^\w.@+-]+", "-", name)[:60].strip("-") or "root"


def _apply(repository: Repository, options: hook.HookOptions | None) -> list[Path]:
    """Install with these options, or with None uninstall. Both files are read before either is written."""
    own_file = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"
    edits: dict[Path, Callable[[Settings], None]] = {
        repository.settings / _LOCAL: partial(_set_hooks_and_rules, options=options),
        own_file: partial(_set_server, known_as=repository.known_as.as_posix(), wanted=bool(options)),
    }
    with _locked(own_file):
        changed = {}
        for file, edit in edits.items():
            with _reading(file):
                edit(settings := _read(file))
                if settings != _read(file):
                    text = f"{json.dumps(settings, indent=2, ensure_ascii=False)}\n"
                    changed[file] = text.encode(errors="backslashreplace")  # As JSON has half a pair.
        for file, data in changed.items():
            with _writing(file):
                _write(file, data)
    return list(changed)


def _installed_options(repository: Repository) -> hook.HookOptions | None:
    with _reading(file := repository.settings / _LOCAL):
        hooks = _expect(_read(file).get("hooks", {}), dict, "hooks")
        for _, listed in _groups(hooks, "SessionStart"):
            for each in filter(_is_ours, listed):
                return hook.HookOptions.parse(each["args"][len(_RUN) :])
    return None


def _is_ours(entry: object) -> bool:
    arguments: list[Any] = _expect(_expect(entry, dict, "a hook").get("args", []), list, "args")
    return arguments[: len(_RUN)] == _RUN


def _groups(hooks: Settings, event: str) -> Iterator[tuple[Settings, list[Any]]]:
    for group in _expect(hooks.get(event, []), list, f"hooks.{event}"):
        yield group, _expect(_expect(group, dict, f"each of hooks.{event}").get("hooks", []), list, "hooks")


def _set_hooks_and_rules(settings: Settings, options: hook.HookOptions | None) -> None:
    _set_hooks(settings, options)
    with _part(settings, "permissions", {}) as permissions:
        for verdict, tools in _RULES.items():
            ours = [f"{hook.TOOL_PREFIX}{each}" for each in tools]
            with _part(permissions, verdict, []) as rules:
                others = [each for each in rules if each not in ours]
                rules[:] = [*rules, *(each for each in ours if each not in rules)] if options else others


def _set_hooks(settings: Settings, options: hook.HookOptions | None) -> None:
    with _part(settings, "hooks", {}) as hooks:
        for event in hook.EVENTS:
            groups = []
            for group, listed in _groups(hooks, event):
                others = [each for each in listed if not _is_ours(each)]
                if others or not listed:
                    groups.append(group if others == listed else {**group, "hooks": others})
            if options:
                # With `args`, no shell reads it, so there is nothing to quote for sh or for PowerShell.
                entry = {"type": "command", "command": sys.executable, "args": [*_RUN, *options.arguments]}
                matcher = {"matcher": f"{hook.TOOL_PREFIX}.*"} if event == "PreToolUse" else {}
                groups.append({**matcher, "hooks": [{**entry, "timeout": state.START_SECONDS + 5}]})
            with _part(hooks, event, []) as kept:
                kept[:] = groups


def _set_server(settings: Settings, known_as: str, wanted: bool) -> None:
    """Add the MCP server to a project in Claude Code's own file, or take it out."""
    with (
        _part(settings, "projects", {}) as projects,
        _part(projects, known_as, {}) as project,
        _part(project, "mcpServers", {}) as servers,
    ):
        server = _expect(servers.get("cuaderno", {}), dict, "mcpServers.cuaderno")
        is_ours = _expect(server.get("args", []), list, "args")[:3] == _PROGRAM
        if wanted and server and not is_ours:
            raise ValueError("it has another server named cuaderno; run `claude mcp remove cuaderno`")
        if wanted:
            program = {"type": "stdio", "command": sys.executable, "args": [*_PROGRAM, "hook", "mcp"]}
            servers["cuaderno"] = {**server, **program, "alwaysLoad": True}
        elif is_ours:
            del servers["cuaderno"]


@contextmanager
def _part(settings: Settings, name: str, empty: Any) -> Iterator[Any]:
    """Yield `settings[name]`, made if need be. It is removed if it is left empty, unless it was so before."""
    was_empty = settings.get(name) == empty
    yield _expect(settings.setdefault(name, empty), type(empty), name)
    if not settings[name] and not was_empty:
        del settings[name]


def _expect(value: Any, kind: type, what: str) -> Any:
    if not isinstance(value, kind):
        raise ValueError(f"{what} must be a JSON {'object' if kind is dict else 'list'}")
    return value


def _ignore(folder: Path) -> list[Path]:
    """Have git ignore the settings file, in this clone alone. Returns the file that this changed."""
    listed = _git(folder, "rev-parse", "--git-path", "info/exclude")
    if listed is None or _git(folder, "check-ignore", _LOCAL):
        return []
    file = (folder / listed).resolve()
    with _writing(file):
        file.parent.mkdir(exist_ok=True)
        with file.open("a") as opened:
            opened.write(f"\n**/{_LOCAL}\n")
    return [file]


@contextmanager
def _locked(file: Path) -> Iterator[None]:
    """Lock the file as a running Claude Code does when it saves it: with a folder beside it."""
    lock, deadline = file.with_name(f"{file.name}.lock"), time.monotonic() + _LOCK_SECONDS
    is_ours = False
    while not is_ours and time.monotonic() < deadline:  # One that lasts so long was left by a crash.
        with _writing(file):
            try:
                lock.mkdir(parents=True)
                is_ours = True
            except FileExistsError:
                time.sleep(0.05)
    try:
        yield
    finally:
        if is_ours:
            with suppress(OSError):
                lock.rmdir()


@contextmanager
def _reading(file: Path) -> Iterator[None]:
    try:
        yield
    except json.JSONDecodeError as error:
        raise InvalidInput(
            f"{file} is not JSON, which has no comments or final commas: {error}. Nothing was changed."
        ) from None
    except (OSError, ValueError) as error:
        raise InvalidInput(f"Can't use {file}: {error}. Nothing was changed.") from None


@contextmanager
def _writing(file: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InvalidInput(f"Can't write {file}: {error.strerror}.") from None


def _read(file: Path) -> Settings:
    data = file.read_bytes() if file.exists() else b""
    settings: Settings = _expect(json.loads(data if data.strip() else b"{}"), dict, "the whole file")
    return settings


def _write(file: Path, data: bytes) -> None:
    if data == b"{}\n" and not file.is_symlink():
        return file.unlink()
    file = file.resolve()
    file.parent.mkdir(exist_ok=True)
    draft = file.with_name(f"{file.name}.cuaderno-new")
    draft.touch(0o600)
    if file.exists():
        shutil.copymode(file, draft)
    draft.write_bytes(data)
    draft.replace(file)
