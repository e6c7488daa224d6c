"""What the hooks keep on disk between events. None of it is text from the conversation."""

import hashlib
import os
import time
from pathlib import Path

import platformdirs

_KEPT_SECONDS = 30 * 86_400


def folder() -> Path:
    path = platformdirs.user_state_path("cuaderno") / "claude-code"
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def prune() -> None:
    """Remove what sessions that crashed or were never resumed left behind."""
    for file in folder().glob("*.*"):
        if file.stat().st_mtime < time.time() - _KEPT_SECONDS:
            file.unlink()


def _digest(text: str) -> str:
    return hashlib.sha256(text.strip().encode("utf-8", "surrogatepass")).hexdigest()[:32]


class Session:
    """A file for each prompt that is still to be recorded, and one that says how far recording got."""

    def __init__(self, transcript: str, labels: list[str], thread: str) -> None:
        self._name = _digest(repr((transcript, labels, thread)))
        self._progress = folder() / f"{self._name}.recorded"

    def submit(self, prompt: str) -> None:
        (folder() / f"{self._name}.{_digest(prompt)}.{os.urandom(4).hex()}.prompt").touch()

    def submitted(self, prompt: str | None = None) -> list[Path]:
        return list(folder().glob(f"{self._name}.{'*' if prompt is None else _digest(prompt)}.*.prompt"))

    @property
    def last_recorded(self) -> str | None:
        return self._progress.read_text() if self._progress.exists() else None

    def recorded(self, message_id: str) -> None:
        self._progress.write_text(message_id)
