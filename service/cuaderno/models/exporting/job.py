"""Put a model's export in the cache: whole or not at all, and once however many ask."""

import os
import shutil
import warnings
from pathlib import Path
from typing import Any

from filelock import FileLock

from cuaderno.models import local, originals
from cuaderno.models.originals import reason
from cuaderno.models.runtime import Kind


def export(kind: Kind, name: str, purpose: str) -> None:
    """The lock is held here and not by the caller, so the work goes on, once, if the caller is killed."""
    home = local.home(kind, name)
    with FileLock(home / "lock"):
        if local.settled(folder := local.place(kind, name)):
            return
        model = originals.load(kind, name, purpose)
        if (folder := folder or local.place(kind, name)) is None:
            raise LookupError("its revision is unknown")
        for old in filter(Path.is_dir, list(home.iterdir())):
            shutil.rmtree(old)
        draft = home / "draft"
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
    from cuaderno.models.exporter import write

    try:
        with warnings.catch_warnings(action="ignore"):  # Tracing warns of much; the check decides.
            write(kind, model, draft)
    except (OSError, MemoryError):  # Not the model's fault, so the next start tries again.
        raise
    except Exception as error:  # noqa: BLE001 - an unusual model can fail in any way.
        for path in list(draft.iterdir()):
            path.unlink()
        local.refusal(draft).write_text(f"its export failed ({reason(error)[:200].rstrip('.')})")
