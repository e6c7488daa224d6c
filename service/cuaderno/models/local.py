"""Load a local model in the quickest form that works: on a GPU, else as its int8 export, else in float32.

An export is made once and kept in the user's cache. That needs torch, so this module makes it in a process of
its own: `python -m cuaderno.models.local KIND NAME PURPOSE`.
"""

import gc
import hashlib
import json
import logging
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import warnings
from collections.abc import Mapping
from contextlib import redirect_stdout
from importlib.metadata import version
from pathlib import Path
from typing import Any, cast

from filelock import FileLock

from cuaderno.core.errors import ModelError
from cuaderno.core.settings import cache_folder
from cuaderno.models import originals, runtime
from cuaderno.models.runtime import TASKS, Exported, Kind, LocalModel, Original, Task

log = logging.getLogger(__name__)
_UNLOADABLE = 3
"""The exporter's exit code when the original can't be loaded."""
_FORMAT = 3  # Raise it when an older export would no longer do.


def load(kind: Kind, name: str, purpose: str) -> LocalModel:
    """The model of a Hugging Face name or a folder. `purpose`, such as "embedder", is for messages."""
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
        return _load_export(kind, name, purpose)
    except _NoExport as why:
        original = originals.load(kind, name, purpose)
        log.warning("The %s %s runs in float32, which is slower: %s.", purpose, name, str(why).rstrip("."))
        return Original(kind, original)


def _on_the_gpu(kind: Kind, original: Any) -> Original:
    """Move the model and try it: a GPU that torch has no kernels for fails only when the model runs."""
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


# The cache of exports: a folder for each model, and in it one for its revision


class _NoExport(Exception):
    """The model has no export, for this reason, and has to run in float32."""


def _load_export(kind: Kind, name: str, purpose: str) -> Exported:
    """The model's export, which is made if there is none or if it is damaged."""
    try:
        folder = _export_folder(kind, name, purpose)
        try:
            return Exported(folder)
        except Exception:  # noqa: BLE001 - the errors for damaged files share no base class.
            shutil.rmtree(folder, ignore_errors=True)
        return Exported(_export_folder(kind, name, purpose))
    except (ModelError, _NoExport):
        raise
    except Exception as error:
        raise _NoExport(str(error)) from error


def home(kind: Kind, name: str) -> Path:
    """The model's folder in the cache."""
    known_as = str(Path(name).resolve()) if Path(name).is_dir() else name
    readable = re.sub(r"[^\w.-]", "-", Path(known_as).name, flags=re.ASCII)[:60]
    return cache_folder() / "models" / f"{readable}-{_digest([kind, known_as])}"


def place(kind: Kind, name: str) -> Path | None:
    """Where the export of the model's present revision belongs. None before the model is downloaded."""
    if Path(name).is_dir():
        return home(kind, name) / _digest([_FORMAT, _files(Path(name))])
    files = originals.snapshot(kind, name)
    return files and home(kind, name) / _digest([_FORMAT, files.name])


def _is_settled(folder: Path | None) -> bool:
    """Whether the folder holds an export, or a refusal that the installed libraries would only repeat."""
    return folder is not None and ((folder / "about.json").exists() or _refusal(folder).exists())


def _refusal(folder: Path) -> Path:
    """The file that says why these versions of the libraries couldn't export the model."""
    libraries = ("cuaderno", "onnx", "onnxruntime", "sentence-transformers", "torch", "transformers")
    return folder / f"refused-{_digest([version(name) for name in libraries])}"


def _export_folder(kind: Kind, name: str, purpose: str) -> Path:
    """The folder of the model's export, after running the exporter if there was none."""
    if not _is_settled(folder := place(kind, name)):
        if folder is None:
            originals.check_the_hub(kind, name, purpose)  # Sooner than the exporter would.
            log.info("Downloading the %s %s from Hugging Face (once)", purpose, name)
        log.info("Preparing the %s %s for this machine (once)", purpose, name)
        home(kind, name).mkdir(parents=True, exist_ok=True)
        _run_exporter(kind, name, purpose)
        folder = place(kind, name)
    if folder is None or not _is_settled(folder):
        raise _NoExport("it changed while it was being exported")
    if not (folder / "about.json").exists():
        raise _NoExport(_refusal(folder).read_text())
    return folder


def _run_exporter(kind: Kind, name: str, purpose: str) -> None:
    done = subprocess.run(
        [sys.executable, "-P", "-m", "cuaderno.models.local", kind, name, purpose],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=None if os.isatty(2) else subprocess.DEVNULL,  # The download's bar.
    )
    said = done.stdout.decode(errors="replace").strip()
    if done.returncode == _UNLOADABLE:
        raise ModelError(said)
    if done.returncode:
        raise _NoExport(said or f"the export ended with status {done.returncode}")


def _files(folder: Path) -> list[tuple[str, int, int]]:
    files = [path for path in folder.rglob("*") if path.is_file()]
    named = {path.relative_to(folder).as_posix(): path.stat() for path in files}
    return sorted((name, each.st_size, each.st_mtime_ns) for name, each in named.items() if name[0] != ".")


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


# The exporter's process


def export(kind: Kind, name: str, purpose: str) -> None:
    """Put the model's export in the cache: whole or not at all, and once however many processes ask.

    The lock is held here and not by the caller, so the work goes on, once, if the caller is killed.
    """
    with FileLock(home(kind, name) / "lock"):
        if _is_settled(folder := place(kind, name)):
            return
        model = originals.load(kind, name, purpose)
        if (folder := folder or place(kind, name)) is None:
            raise LookupError("its revision is unknown")
        for old in filter(Path.is_dir, list(folder.parent.iterdir())):
            shutil.rmtree(old)
        draft = folder.with_name("draft")
        draft.mkdir()
        try:
            _write(kind, model, draft)
            for path in draft.iterdir():
                with path.open("r+b") as file:
                    os.fsync(file.fileno())
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _write(kind: Kind, model: Any, draft: Path) -> None:
    """Fill the folder with the export, or with the reason why this model has none."""
    from cuaderno.models import exporter

    try:
        with warnings.catch_warnings(action="ignore"):  # Tracing warns of much; the exporter's check decides.
            exporter.write(kind, model, draft)
    except (OSError, MemoryError):  # Not the model's fault, so the next start tries again.
        raise
    except Exception as error:  # noqa: BLE001 - an unusual model can fail in any way.
        for path in list(draft.iterdir()):
            path.unlink()
        _refusal(draft).write_text(f"its export failed ({originals.reason(error)[:200].rstrip('.')})")


def _main(kind: str, name: str, purpose: str) -> None:
    """Run `export`. What went wrong is the only output."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it without a second traceback.
    gc.disable()  # Importing torch is most of the work, and makes no garbage.
    try:
        with redirect_stdout(sys.stderr):
            export(cast(Kind, kind), name, purpose)
    except Exception as error:  # noqa: BLE001 - the caller reports it.
        os.write(sys.stdout.fileno(), str(error).encode(errors="replace"))
        os._exit(_UNLOADABLE if isinstance(error, ModelError) else 1)
    os._exit(0)  # Unloading torch would keep the caller waiting.


if __name__ == "__main__":
    _main(*sys.argv[1:])
