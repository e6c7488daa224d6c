"""local."""

import hashlib
import json
import logging
import os
import re
import shutil
import subprocess
import sys
import threading
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from cuaderno.core.errors import ModelError
from cuaderno.core.settings import cache_folder
from cuaderno.models import originals, runtime
from cuaderno.models.runtime import TASKS, Exported, Kind, LocalModel, Original, Task

# MERGED: models.exports
# The user's cache of exported models: a folder for each model, and in it one for its revision.


log = logging.getLogger(__name__)

UNLOADABLE = 3
"""The exporter's exit code when the original can't be loaded."""
_FORMAT = 3  # Raise it when an older export would no longer do.


class NoExport(Exception):
    """Why the model has to run as it is."""


def load_export(kind: Kind, name: str, purpose: str) -> Exported:
    """The model's export, which is made if there is none."""
    try:
        folder = _export(kind, name, purpose)
        try:
            return Exported(folder)
        except Exception:  # noqa: BLE001 - the errors for damaged files share no base class.
            shutil.rmtree(folder, ignore_errors=True)
        folder = _export(kind, name, purpose)
        return Exported(folder)
    except (ModelError, NoExport):
        raise
    except Exception as error:
        raise NoExport(str(error)) from error


def home(kind: Kind, name: str) -> Path:
    known_as = str(Path(name).resolve()) if Path(name).is_dir() else name
    readable = re.sub(r"[^\w.-]", "-", Path(known_as).name, flags=re.ASCII)[:60]
    return cache_folder() / "models" / f"{readable}-{_digest([kind, known_as])}"


def place(kind: Kind, name: str) -> Path | None:
    """Where the export of the model's present revision belongs. None before the model is downloaded."""
    if Path(name).is_dir():
        return home(kind, name) / _digest([_FORMAT, _files(Path(name))])
    files = originals.snapshot(kind, name)
    return files and home(kind, name) / _digest([_FORMAT, files.name])


def settled(folder: Path | None) -> bool:
    """Whether it holds an export, or a refusal that the installed libraries would only repeat."""
    return folder is not None and ((folder / "about.json").exists() or refusal(folder).exists())


def refusal(folder: Path) -> Path:
    libraries = ("cuaderno", "onnx", "onnxruntime", "sentence-transformers", "torch", "transformers")
    return folder / f"refused-{_digest([version(name) for name in libraries])}"


def _export(kind: Kind, name: str, purpose: str) -> Path:
    if not settled(folder := place(kind, name)):
        if folder is None:
            originals.check_the_hub(kind, name, purpose)  # Sooner than the exporter would.
            log.info("Downloading the %s %s from Hugging Face (once)", purpose, name)
        log.info("Preparing the %s %s for this machine (once)", purpose, name)
        home(kind, name).mkdir(parents=True, exist_ok=True)
        _run_exporter(kind, name, purpose)
        folder = place(kind, name)
    if folder is None or not settled(folder):
        raise NoExport("it changed while it was being exported")
    if not (folder / "about.json").exists():
        raise NoExport(refusal(folder).read_text())
    return folder


def _run_exporter(kind: Kind, name: str, purpose: str) -> None:
    done = subprocess.run(
        [sys.executable, "-P", "-m", "cuaderno.models.exporting", kind, name, purpose],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=None if os.isatty(2) else subprocess.DEVNULL,  # The download's bar.
    )
    said = done.stdout.decode(errors="replace").strip()
    if done.returncode == UNLOADABLE:
        raise ModelError(said)
    if done.returncode:
        raise NoExport(said or f"the export ended with status {done.returncode}")


def _files(folder: Path) -> list[tuple[str, int, int]]:
    files = [path for path in folder.rglob("*") if path.is_file()]
    named = {path.relative_to(folder).as_posix(): path.stat() for path in files}
    return sorted((name, each.st_size, each.st_mtime_ns) for name, each in named.items() if name[0] != ".")


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


# MERGED: models.loading
# Choose how a local model runs: on a GPU if there is one, else exported, else in float32.


def load(kind: Kind, name: str, purpose: str) -> LocalModel:
    """`name` is a Hugging Face name or a folder; `purpose` is for messages."""
    originals.check_the_folder(name, purpose)
    originals.check_the_install(name, purpose)
    log.debug("Loading the %s %s", purpose, name)
    if runtime.has_gpu():
        original = originals.load(kind, name, purpose)  # On the CPU, where a failure is the model's own.
        try:
            return _on_the_gpu(kind, original)
        except Exception as error:  # noqa: BLE001 - torch's errors for a device share no base class.
            why = originals.reason(error)
            log.warning("The %s %s runs on the CPU, because the GPU failed: %s", purpose, name, why)
    try:
        return load_export(kind, name, purpose)
    except NoExport as why:
        original = originals.load(kind, name, purpose)
        log.warning("The %s %s runs in float32, which is slower: %s.", purpose, name, str(why).rstrip("."))
        return Original(kind, original)


def _on_the_gpu(kind: Kind, original: Any) -> Original:
    """A GPU that torch has no kernels for takes the weights, and fails only when it runs."""
    model = Original(kind, original.to("cuda"))
    model.run(TASKS[kind][0], [("ready", "ready") if kind == "CrossEncoder" else ("ready",)])
    return model


class Lazy:
    """Call it for the model, which loads once however many threads ask."""

    def __init__(self, kind: Kind, name: str, purpose: str, prompts: Mapping[Task, str] = {}) -> None:
        self._what, self._prompts = (kind, name, purpose), prompts
        self._lock = threading.Lock()
        self._model: LocalModel | None = None

    def __call__(self) -> LocalModel:
        with self._lock:
            if self._model is None:
                self._model = load(*self._what)
                self._model.prompts.update(self._prompts)
            return self._model
