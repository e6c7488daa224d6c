"""The Postgres that a Cuaderno uses: the servers that a URL names, or a private one that is started here."""

import asyncio
import hashlib
import logging
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote

import psutil
from filelock import FileLock
from psycopg import pq
from psycopg.conninfo import make_conninfo

from cuaderno.core.errors import DatabaseError, DatabaseUnavailable, InvalidInput
from cuaderno.core.settings import Settings, cache_folder, is_root
from cuaderno.database.connections import connect, describe, for_libpq, hosts, translating
from cuaderno.database.pool import Database

log = logging.getLogger(__name__)
PINNED_MAJOR = 18
_USUAL_FOLDERS = ("usr/lib/postgresql/*/bin", "usr/pgsql-*/bin", "opt/homebrew/opt/postgresql@*/bin")
_SOCKET = ".s.PGSQL.5432"
_SOCKET_PATH_BYTES = 100
_START_SECONDS = 120


def locate(url: str | None, settings: Settings) -> tuple[str, Callable[[], object]]:
    """The URL to use, and how to start its server again. The private Postgres is started here."""
    if url is not None and (not isinstance(url, str) or not url.strip()):
        raise InvalidInput("The database URL is empty or no text. Leave it out to use the private Postgres.")
    if url := url or settings.database_url:
        return for_libpq(url.strip()), lambda: None
    server = PrivatePostgres(settings.home)
    server.start()
    return server.url, server.start


def open_database(url: str | None, settings: Settings) -> Database:
    """A pool on the migrated database. Without a URL here or in the settings, it is the private one."""
    from cuaderno.database.migrations import migrate  # It imports LangGraph, which a hook can't wait for.

    url, revive = locate(url, settings)
    migrate(url)
    return Database(url, revive=revive)


def versions(url: str) -> str:
    """The versions of Postgres and pgvector, in words."""
    with connect(url) as connection:
        [row] = connection.execute(
            """SELECT current_setting('server_version') AS postgres,
                      (SELECT extversion FROM pg_extension WHERE extname = 'vector') AS pgvector"""
        )
    return f"Postgres {row['postgres']}, pgvector {row['pgvector']}"


def durability(url: str) -> tuple[bool, str]:
    """Whether a crash of the server would keep what was committed, and its settings in words."""
    with connect(url) as connection:
        [row] = connection.execute(
            "SELECT current_setting('fsync') AS fsync, current_setting('synchronous_commit') AS commit"
        )
    durable = "off" not in row.values()
    advice = "" if durable else "; turn both on, or a crash of the server can lose saved steps"
    return durable, f"fsync {row['fsync']}, synchronous_commit {row['commit']}{advice}"


def replication(url: str) -> tuple[bool, str] | None:
    """Whether a failover would keep what was committed, and the state in words. None for a lone server."""
    with connect(url) as connection, translating():
        [row] = connection.execute(
            """SELECT current_setting('synchronous_standby_names') AS names, pg_is_in_recovery() AS standby,
                      current_setting('synchronous_commit') AS commit,
                      (SELECT count(*) FROM pg_stat_replication) AS replicas,
                      -- Without pg_monitor's rights, the state is null.
                      EXISTS (SELECT FROM pg_stat_replication
                              WHERE coalesce(sync_state, 'sync') IN ('sync', 'quorum')) AS followed"""
        )
    several = len(hosts(url)) > 1
    if row["standby"]:
        return False, "this is a standby, which takes no writes; name the primary in the URL too"
    if several and len(primaries := _primaries(url)) > 1:
        return False, f"{' and '.join(primaries)} each act as the primary; stop the old one at once"
    if not row["names"] or row["commit"] in ("off", "local"):
        if not several:
            return None
        return False, (
            "commits wait for no standby, so a failover can lose saved steps; set "
            "synchronous_standby_names, and synchronous_commit to on"
        )
    if not row["followed"]:
        return False, "no synchronous standby is connected, so every write waits; start one"
    return True, f"commits wait for a standby; {row['replicas']} connected"


def _primaries(url: str) -> list[str]:
    """The URL's servers that take writes. One that it reaches under two names counts once."""
    found = {}
    for host in hosts(url):
        alone = make_conninfo(url, **host, target_session_attrs="primary", connect_timeout=3)
        with suppress(DatabaseUnavailable), connect(alone) as connection, translating():
            [row] = connection.execute("SELECT pg_postmaster_start_time() AS since")
            found[row["since"]] = describe(alone)
    return list(found.values())


# The private Postgres


class PrivatePostgres:
    """One server for each home folder. Processes share it, and it outlives them."""

    def __init__(self, home: Path) -> None:
        if os.name != "posix":
            raise DatabaseError("The private Postgres needs Linux or macOS. Set CUADERNO_DATABASE_URL.")
        self.home = home.expanduser().resolve()
        self.data = self.home / "postgres"
        self._sockets = self.data
        if len(bytes(self.data / _SOCKET)) > _SOCKET_PATH_BYTES or "," in str(self.data):
            # Not TMPDIR, which differs between the processes that have to meet here.
            self._sockets = Path("/tmp", f"cuaderno-{hashlib.sha256(bytes(self.data)).hexdigest()[:24]}")
        self.url = f"postgresql://postgres@/postgres?host={quote(bytes(self._sockets))}&port=5432"

    def start(self) -> None:
        """Return once the server accepts connections, creating or recovering it if need be."""
        with self._locked():
            if not self.data.exists():
                self._create()
            if self._sockets != self.data:
                self._make_socket_folder()
            deadline, failures = time.monotonic() + _START_SECONDS, 0
            while (state := pq.PGconn.ping(f"{self.url}&connect_timeout=5".encode())) != pq.Ping.OK:
                if time.monotonic() > deadline or failures == 5:
                    raise DatabaseError(f"The private Postgres in {self.data} didn't start:\n{self._log()}")
                # After a kill, the old server's helpers hold its shared memory for a moment.
                if state == pq.Ping.NO_RESPONSE and self.process() is None and not self._launch():
                    failures += 1
                time.sleep(0.02 + failures * 0.3)

    def stop(self, mode: Literal["fast", "immediate"] = "fast") -> bool:
        """Shut the server down; `fast` does so cleanly. False if it wasn't running."""
        if not self.home.exists():
            return False
        with self._locked():
            if self.process() is None:
                return False
            done = self._run(self.data, "pg_ctl", "stop", f"--mode={mode}", "--wait")
            if done.returncode:
                raise DatabaseError(f"The private Postgres didn't stop: {done.stderr.strip()}")
            if self._sockets != self.data:
                shutil.rmtree(self._sockets, ignore_errors=True)
            return True

    def process(self) -> psutil.Process | None:
        """The running server. After a reboot, its pid file may name some other process."""
        try:
            process = psutil.Process(int((self.data / "postmaster.pid").read_bytes().split()[0]))
            if process.name() != "postgres" or process.status() == psutil.STATUS_ZOMBIE:
                return None
        except (FileNotFoundError, ValueError, IndexError, psutil.Error):
            return None
        try:
            return process if Path(process.cwd()) == self.data else None
        except psutil.AccessDenied:  # Root in a container may not look at other users' processes.
            return process if process.uids().real == self.data.stat().st_uid else None
        except psutil.NoSuchProcess:
            return None

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            self.home.mkdir(parents=True, exist_ok=True)
            with FileLock(self.home / "postgres.lock"):
                yield
        except OSError as error:
            raise DatabaseError(
                f"Can't keep the private Postgres in {self.home}: {error}. Set CUADERNO_HOME to a folder "
                "that you can write to, or CUADERNO_DATABASE_URL to another Postgres."
            ) from error

    def _create(self) -> None:
        """Initialise beside the data folder and rename, so that a data folder is always a whole one."""
        log.info("Creating the private Postgres in %s", self.data)
        draft = self.home / "postgres.new"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700)
        if is_root():
            os.chown(draft, *_unprivileged_user())
        done = self._run(draft, "initdb", "--username=postgres", "--auth=trust", "-E", "UTF8", "--locale=C")
        if done.returncode:
            raise DatabaseError(f"Can't create the private Postgres in {self.home}: {done.stderr.strip()}")
        draft.rename(self.data)

    def _make_socket_folder(self) -> None:
        """For a data folder whose path can't hold a socket. Only the server's user may enter it."""
        owner = self.data.stat()
        if not os.path.lexists(self._sockets):
            self._sockets.mkdir(mode=0o700)
            os.chown(self._sockets, owner.st_uid, -1)
        found = self._sockets.lstat()
        if found.st_uid != owner.st_uid or found.st_mode & 0o077:
            raise DatabaseError(f"{self._sockets} is open to another user. Remove it and try again.")

    def _launch(self) -> bool:
        if not (self.data / "PG_VERSION").exists():
            raise DatabaseError(
                f"{self.data} is not a Postgres data folder, and was left as it is. "
                "Restore it from a backup, or move it away to start with an empty memory."
            )
        # No server runs, so these are left from an unclean stop.
        (self.data / "postmaster.pid").unlink(missing_ok=True)
        (self._sockets / f"{_SOCKET}.lock").unlink(missing_ok=True)
        sockets = "." if self._sockets == self.data else self._sockets
        options = f"-c listen_addresses= -c port=5432 -c unix_socket_directories={sockets}"
        # The default for errors logs the failed statement, and with it users' text.
        options += " -c log_min_error_statement=panic -c log_error_verbosity=terse -c log_checkpoints=off"
        return not self._run(self.data, "pg_ctl", "start", "--log=server.log", "-o", options).returncode

    def _log(self) -> str:
        file = self.data / "server.log"
        return file.read_text(errors="replace")[-1500:] if file.exists() else "It wrote no log."

    def _run(self, data: Path, program: str, *arguments: str) -> subprocess.CompletedProcess[str]:
        """Run one of Postgres's programs on a data folder, as that folder's owner."""
        version = data / "PG_VERSION"
        address = data
        as_owner: dict[str, Any] = {}
        if is_root():  # Postgres refuses to run as root.
            owner = data.stat()
            as_owner = {"user": owner.st_uid, "group": owner.st_gid, "extra_groups": []}
            if subprocess.run(["test", "-x", data], **as_owner).returncode:
                # A parent folder is closed to that user, and stays so: the server starts inside its
                # own folder and names it without going through the parents.
                address = Path("/proc/self/cwd")
        # Before version 16, the programs leave their working folder and can't find the way back.
        folder = _find_programs(
            int(version.read_text()) if version.exists() else None, 15 if address == data else 16
        )
        return subprocess.run(
            [folder / program, *arguments],
            cwd=data,
            env={"PATH": os.defpath, "PGDATA": str(address), "LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            start_new_session=True,
            **as_owner,
        )


@contextmanager
def temporary_postgres() -> Iterator[PrivatePostgres]:
    """A running server that is deleted after the block."""
    with tempfile.TemporaryDirectory(prefix="cuaderno-") as home:
        server = PrivatePostgres(Path(home))
        try:
            server.start()
            yield server
        finally:
            server.stop("immediate")


def _unprivileged_user() -> tuple[int, int]:
    import pwd

    known = {user.pw_name: (user.pw_uid, user.pw_gid) for user in pwd.getpwall()}
    return known.get("postgres") or known.get("nobody") or (65534, 65534)


# Its programs: the machine's own if they have pgvector, or else conda-forge's


def _find_programs(major: int | None, oldest: int = 15) -> Path:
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
    """Download that version into the cache unless it is there, and return its folder of programs."""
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
