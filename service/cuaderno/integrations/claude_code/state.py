"""What the hooks and the daemon keep on disk. None of it is text from a conversation."""

import hashlib
import json
import os
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import platformdirs

from cuaderno.core.labels import Labels
from cuaderno.core.settings import read_settings

THREAD_PREFIX = "claude-code-"
START_SECONDS = 10
"""How long a hook waits for the database, or for a daemon that is starting."""
_KEPT_SECONDS = 30 * 86_400


def root() -> Path:
    return platformdirs.user_state_path("cuaderno") / "claude-code"


def folder(part: str) -> Path:
    """A folder of this database's state. Each has its own, since a daemon deals with all that it finds."""
    settings = read_settings()
    path = root()
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = path / digest(settings.database_url or str(settings.home.expanduser().resolve()))[:12] / part
    path.mkdir(parents=True, exist_ok=True)
    return path


def prune() -> None:
    """Remove what conversations that were never resumed have left."""
    for file in (*root().glob("*.*"), *folder("conversations").iterdir()):
        with suppress(FileNotFoundError):
            if file.stat().st_mtime < time.time() - _KEPT_SECONDS:
                file.unlink()


def digest(text: str) -> str:
    return hashlib.sha256(text.strip().encode("utf-8", "surrogatepass")).hexdigest()[:32]


def load(file: Path) -> dict[str, Any] | None:
    """A file's JSON object. None if it is missing, or a loss of power has left it empty."""
    with suppress(FileNotFoundError, ValueError):
        return dict(json.loads(file.read_bytes()))
    return None


def save(file: Path, value: dict[str, Any]) -> None:
    """Write a JSON object whole or not at all, for the file's owner alone to read."""
    draft = file.with_name(f"{os.urandom(8).hex()}.new")
    draft.touch(0o600)
    draft.write_text(json.dumps(value))
    draft.replace(file)


def key_of(labels: Labels, thread: str, session: str) -> str:
    return digest(json.dumps([labels, thread, session]))


@dataclass(frozen=True)
class Session:
    """A conversation as its latest hook saw it. Only hooks write it, and it goes once it is consolidated."""

    id: str
    labels: Labels
    thread: str
    transcript: str
    at: float
    pid: int | None = None
    """Claude Code's process."""
    ended: bool = False
    trusts_scripts: bool = False
    resumed_at: float = 0
    """What was typed before then may never have passed a hook."""
    forked_at: float = 0
    """What was said before then is another conversation's."""
    shown: list[str] = field(default_factory=list)
    """The ids of the learnings in its opening."""

    @property
    def key(self) -> str:
        return key_of(self.labels, self.thread, self.id)

    @property
    def has_own_thread(self) -> bool:
        return self.thread == THREAD_PREFIX + self.id

    @property
    def is_running(self) -> bool:
        """Whether its process is known to be there."""
        import psutil

        if self.pid and not self.ended:
            with suppress(psutil.Error):
                process = psutil.Process(self.pid)
                # A later process may have been given the same number. The time is exact to a second or so.
                return process.status() != psutil.STATUS_ZOMBIE and process.create_time() < self.at + 5
        return False

    @property
    def is_over(self) -> bool:
        """Whether it has ended or was killed. One whose process is unknown is given a day."""
        return self.ended or (not self.is_running if self.pid else time.time() > self.at + 86_400)

    @classmethod
    def load(cls, key: str) -> "Session | None":
        found = load(folder("open") / f"{key}.json") if key.isalnum() else None
        return cls(**{**found, "labels": tuple(found["labels"])}) if found else None

    @classmethod
    def all(cls) -> list["Session"]:
        """The open conversations, the least recently active first."""
        found = (cls.load(file.stem) for file in folder("open").glob("*.json"))
        return sorted(filter(None, found), key=lambda each: each.at)

    def save(self) -> None:
        save(folder("open") / f"{self.key}.json", asdict(self))

    def remove(self) -> None:
        """Delete its files, unless it has been resumed meanwhile."""
        if Session.load(self.key) == self:
            (folder("open") / f"{self.key}.json").unlink(missing_ok=True)
            for unmatched in self.submitted():
                unmatched.unlink(missing_ok=True)

    def file(self, suffix: str) -> Path:
        return folder("conversations") / f"{self.key}.{suffix}"

    def submit(self, prompt: str) -> None:
        """Note that the person submitted this prompt. Only its digest is kept."""
        self.file(f"{digest(prompt)}.{os.urandom(4).hex()}.prompt").touch()

    def submitted(self, prompt: str | None = None) -> list[Path]:
        """A file for each time that the prompt, or any, was submitted and is still to be recorded."""
        pattern = f"{self.key}.{'*' if prompt is None else digest(prompt)}.*.prompt"
        return list(folder("conversations").glob(pattern))


@dataclass
class Progress:
    """How far the daemon has got with a conversation."""

    offset: int = 0
    """In the transcript file, of the line with the last message that was dealt with."""
    last: str | None = None
    """That message's id."""
    finished: str | None = None
    """The digest of the notebook as it was when its task was finished or taken over."""
    agents: list[str] = field(default_factory=list)
    """The threads of its sub-agents."""

    @classmethod
    def load(cls, key: str) -> "Progress":
        return cls(**load(folder("conversations") / f"{key}.progress") or {})

    def save(self, key: str) -> None:
        save(folder("conversations") / f"{key}.progress", asdict(self))
