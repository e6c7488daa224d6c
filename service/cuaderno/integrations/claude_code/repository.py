"""The repository that a folder belongs to, and the scope that is its own."""

import getpass
import hashlib
import os
import re
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from cuaderno.core.errors import InvalidInput
from cuaderno.core.labels import Labels

_ROOT_LABEL = "claude-code"
_ELSEWHERE = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE")


@dataclass(frozen=True)
class Repository:
    """A folder that is in none stands for itself."""

    root: Path
    """The same for all its worktrees and subfolders."""
    checkout: Path
    """The top of the worktree that the folder is in."""
    settings: Path
    """The folder whose `.claude/settings.local.json` Claude Code reads."""
    known_as: Path
    """Under which Claude Code's own file lists its MCP servers."""

    @classmethod
    def of(cls, folder: Path) -> "Repository":
        if not folder.is_dir():
            raise InvalidInput(f"{folder} is not a folder.")
        folder = folder.resolve()
        found = git(folder, "rev-parse", "--show-toplevel", "--git-dir", "--git-common-dir")
        if found is None:
            return cls(folder, folder, folder, folder)
        checkout, own, common = ((folder / line).resolve() for line in found.split("\n"))
        if checkout == Path.home().resolve():  # It keeps dotfiles, and doesn't make projects one.
            return cls(folder, folder, folder, checkout)
        if common.name == ".git":
            return cls(common.parent, checkout, common.parent, common.parent)
        return cls(common, checkout, checkout, checkout if own == common else common)  # Bare, or a submodule.

    def new_scope(self) -> Labels:
        """The remote counts too, or a project would get the memory of the last one in its place."""
        remote = git(self.checkout, "config", "--local", "remote.origin.url") or ""
        digest = hashlib.sha256(os.fsencode(f"{self.root}\n{remote}")).hexdigest()[:8]
        name = self.root.parent.name if self.root.name == ".bare" else self.root.name.removesuffix(".git")
        return (*personal_scope(), f"{_label(name)}-{digest}")


def personal_scope() -> Labels:
    """Above all of this person's repositories. Many people log in as `ubuntu`, and may share a database."""
    name = git(Path.home(), "config", "--global", "user.email")
    with suppress(KeyError, OSError):  # A container's user may have no name.
        name = name or getpass.getuser()
    return (_ROOT_LABEL, _label(name or "user"))


def person_above(labels: Labels) -> Labels | None:
    """None for a scope that somebody chose, whose parent may be a whole team's."""
    return labels[:2] if len(labels) == 3 and labels[0] == _ROOT_LABEL else None


def git(folder: Path, *arguments: str) -> str | None:
    """What it prints. None if it fails, or is not installed."""
    # Inside one of git's own hooks, these name another repository.
    environment = {name: value for name, value in os.environ.items() if name not in _ELSEWHERE}
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True
        )
    except OSError:
        return None
    return None if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")


def _label(name: str) -> str:
    """One that needs no quotes in a shell."""
    return re.sub(r"[^\w.@+-]+", "-", name)[:60].strip("-") or "root"
