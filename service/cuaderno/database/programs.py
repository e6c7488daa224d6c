"""Find Postgres programs that have pgvector, or install conda-forge's."""

import asyncio
import logging
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import FileLock

from cuaderno.core.errors import DatabaseError
from cuaderno.core.settings import cache_folder, is_root

log = logging.getLogger(__name__)

PINNED_MAJOR = 18
_USUAL_FOLDERS = ("usr/lib/postgresql/*/bin", "usr/pgsql-*/bin", "opt/homebrew/opt/postgresql@*/bin")


def find(major: int | None, oldest: int = 15) -> Path:
    """The folder of programs for a data folder of version `major`, or for a new one."""
    for folder in _candidates():
        found = _major_with_pgvector(folder)
        if found and (found == major if major else found >= oldest):
            return folder
    return _install(major or PINNED_MAJOR)


def _candidates() -> Iterator[Path]:
    if on_path := shutil.which("pg_ctl"):
        yield Path(on_path).resolve().parent
    for pattern in _USUAL_FOLDERS:
        yield from sorted(Path("/").glob(pattern), reverse=True)


def _major_with_pgvector(folder: Path) -> int | None:
    if not all((folder / name).exists() for name in ("pg_config", "postgres", "initdb")):
        return None
    if is_root() and not all(parent.stat().st_mode & 0o001 for parent in folder.parents):
        return None  # The user whom the server runs as couldn't reach them.
    answer = subprocess.run([folder / "pg_config", "--sharedir", "--version"], capture_output=True, text=True)
    match = re.match(r"(.+)\nPostgreSQL (\d+)", answer.stdout)
    return int(match[2]) if match and Path(match[1], "extension", "vector.control").exists() else None


def _install(major: int) -> Path:
    prefix = cache_folder() / f"postgres-{major}"
    complete = prefix / "complete"
    if complete.exists():
        return prefix / "bin"
    prefix.mkdir(parents=True, exist_ok=True)
    with FileLock(prefix.parent / "install.lock"):
        if not complete.exists():
            log.info("Downloading Postgres %d and pgvector from conda-forge (about 45 MB, once)", major)
            # In a thread of its own, because the caller may be inside an event loop.
            with ThreadPoolExecutor(1) as executor:
                executor.submit(asyncio.run, _download(major, prefix)).result()
            if is_root():
                _open_to_all(prefix)
            complete.touch()
    return prefix / "bin"


async def _download(major: int, prefix: Path) -> None:
    import rattler

    try:
        records = await rattler.solve(
            ["conda-forge"],
            [f"postgresql {major}.*", "pgvector"],
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, show_progress=False)
    except Exception as error:  # rattler's errors share no base class.
        raise DatabaseError(
            f"Can't install Postgres {major} from conda-forge: {error}. Check the network, or set "
            "CUADERNO_DATABASE_URL to a Postgres 15 or newer with pgvector."
        ) from error


def _open_to_all(prefix: Path) -> None:
    """Let the server's user run the programs that we downloaded, whatever root's umask is."""
    for path in (prefix.parent, prefix, *prefix.rglob("*")):
        if not path.is_symlink():
            path.chmod(path.stat().st_mode | (0o055 if os.access(path, os.X_OK) else 0o044))
