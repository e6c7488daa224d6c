"""Files of notes on this machine: which file a path is, and what else it imports."""

import os
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

from cuaderno.core.errors import InvalidInput
from cuaderno.core.limits import FILE_CHARS, NAME_CHARS
from cuaderno.core.text import STANDARD, read_text
from cuaderno.notefiles import outline, reader

_BYTES = 2_000_000
_HOPS = 5


@dataclass(frozen=True)
class NoteFile:
    path: Path
    name: str
    """What its learnings know it by: the same by whatever path, link or worktree it is reached."""
    topic: str | None
    """The folder of its repository that it holds instructions for, unless that is the whole."""
    content: str
    at: datetime | None
    outside: tuple[str, ...] = ()
    """Its imports that lead out of its repository or folder, which are not read."""


def with_imports(paths: Iterable[Path]) -> Iterator[NoteFile]:
    """Read each file once, followed by the files that it imports with `@path`."""
    seen: set[Path] = set()
    waiting: list[tuple[Path, int, Path | None]] = [(path, 0, None) for path in paths]
    while waiting:
        path, hops, root = waiting.pop(0)
        if path == STANDARD:
            yield NoteFile(path, "", None, _content(path), None)
        elif (real := _real(path)) not in seen:
            seen.add(real)
            content, (name, top) = _content(path), _place(real)
            root = root or top or real.parent
            named = (
                outline.read_source(content).imports
                if hops < _HOPS and "@" in content and len(content) <= FILE_CHARS
                else []
            )
            targets = {each: _real(real.parent / os.path.expanduser(each)) for each in named}  # noqa: PTH111
            found = {each: target for each, target in targets.items() if os.path.isfile(target)}  # noqa: PTH113
            waiting[:0] = [(each, hops + 1, root) for each in found.values() if each.is_relative_to(root)]
            outside = tuple(each for each, target in found.items() if not target.is_relative_to(root))
            changed = min(datetime.fromtimestamp(real.stat().st_mtime, UTC), datetime.now(UTC))
            yield NoteFile(path, name, _topic(real, top), content, changed, outside)


def name_of(path: Path) -> str:
    """The `name` of the file at this path, which need not exist any more."""
    return _place(_real(path))[0]


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _content(path: Path) -> str:
    if (text := read_text(path, _BYTES)) is None:
        raise InvalidInput(f"{path} is not Unicode text. Save it as UTF-8.")
    return text


def _place(real: Path) -> tuple[str, Path | None]:
    """A file's name, and the top of its working tree. What git tracks is named as in the main worktree."""
    places = _git(real.parent, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir")
    top, shared = map(_real, map(Path, places)) if len(places) == 2 else (None, None)
    is_linked = top and shared and shared != top / ".git" and real.is_relative_to(top)
    if top and shared and is_linked and _git(real.parent, "ls-files", "--", f":(literal){real.name}"):
        real = (shared.parent if shared.name == ".git" else shared) / real.relative_to(top)
    home = _real(Path.home())
    name = _spelled(
        f"~/{real.relative_to(home).as_posix()}" if real.is_relative_to(home) else real.as_posix()
    )
    if len(name) > NAME_CHARS:
        name = f"{sha256(name.encode()).hexdigest()[:12]}…{name[13 - NAME_CHARS :]}"
    return name, top


def _topic(real: Path, top: Path | None) -> str | None:
    if not top or not reader.is_instructions(real.name) or not real.is_relative_to(top):
        return None
    folders = [each for each in real.parent.relative_to(top).parts if not each.startswith(".")]
    return _spelled("/".join(folders)) or None


def _spelled(path: str) -> str:
    """A path as text that is the same in any locale, and different for each file."""
    return os.fsencode(path).decode(errors="backslashreplace")


def _git(folder: Path, *arguments: str) -> list[str]:
    """The lines that git prints, or none if it fails or is not installed."""
    # Inside one of git's own hooks, its variables name another repository.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    command = ["git", "-c", "core.fsmonitor=false", "-C", str(folder), *arguments]
    try:
        done = subprocess.run(command, env=environment, capture_output=True, stdin=subprocess.DEVNULL)
    except OSError:
        return []
    return os.fsdecode(done.stdout).splitlines() if done.returncode == 0 else []
