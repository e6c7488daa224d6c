"""Export a model into the cache. It takes a kind, a name and a purpose, and prints what went wrong."""

import os
import shutil
import sys
import warnings
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, cast

from filelock import FileLock

from cuaderno.core.errors import ModelError
from cuaderno.models import exports, originals
from cuaderno.models.runtime import Kind


def export(kind: Kind, name: str, purpose: str) -> None:
    """The lock is held here and not by the caller, so the work goes on, once, if the caller is killed."""
    home = exports.home(kind, name)
    with FileLock(home / "lock"):
        if exports.settled(folder := exports.place(kind, name)):
            return
        model = originals.load(kind, name, purpose)
        if (folder := folder or exports.place(kind, name)) is None:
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
    from cuaderno.models.exporting.checked import write

    try:
        write(kind, model, draft)
    except (OSError, MemoryError):  # Not the model's fault, so the next start tries again.
        raise
    except Exception as error:  # noqa: BLE001 - an unusual model can fail in any way.
        for path in list(draft.iterdir()):
            path.unlink()
        exports.refusal(draft).write_text(f"its export failed ({originals.reason(error)[:200].rstrip('.')})")


def main() -> None:
    kind, name, purpose = sys.argv[1:]
    warnings.simplefilter("ignore")
    try:
        with redirect_stdout(sys.stderr):
            export(cast(Kind, kind), name, purpose)
    except Exception as error:  # noqa: BLE001 - the caller reports it.
        sys.stdout.buffer.write(str(error).encode(errors="replace"))
        sys.stdout.flush()
        os._exit(exports.UNLOADABLE if isinstance(error, ModelError) else 1)
    os._exit(0)  # Unloading torch would keep the caller waiting.


main()
