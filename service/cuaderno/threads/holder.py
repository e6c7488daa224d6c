"""Who holds a lease, and whether that process is provably alive or dead."""

import functools
import os
import socket
import uuid
from dataclasses import dataclass
from pathlib import Path

import psutil

abandoned: set[str] = set()
"""The tokens of this process's runs that ended while the database couldn't be told."""


@dataclass(frozen=True)
class Holder:
    machine: str
    """Where `pid` means something: one boot, one pid namespace."""
    pid: int
    started: float
    """Seconds after boot, which tells a pid from its later reuse even if the clock is set."""
    token: str

    @classmethod
    def this_run(cls) -> "Holder":
        return cls(*_process(os.getpid()), uuid.uuid4().hex)

    def alive(self) -> bool | None:
        """Whether the holder's run goes on. None if there is no telling, as of another machine."""
        if self.machine != _machine():
            return None
        if self.token in abandoned or not psutil.pid_exists(self.pid):
            return False
        try:
            process = psutil.Process(self.pid)
            return process.status() != psutil.STATUS_ZOMBIE and abs(_started(process) - self.started) < 1.5
        except psutil.Error:  # It has just gone, or it is hidden from us.
            return None if psutil.pid_exists(self.pid) else False


@functools.lru_cache(maxsize=1)
def _process(pid: int) -> tuple[str, int, float]:
    """This process, as a holder names it. It is cached by pid, so that a fork doesn't pass for it."""
    return _machine(), pid, _started(psutil.Process(pid))


def _started(process: psutil.Process) -> float:
    return process.create_time() - psutil.boot_time()


def _machine() -> str:
    if psutil.LINUX:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        return f"{boot} {Path('/proc/self/ns/pid').readlink()}"
    return f"{socket.gethostname()} {psutil.boot_time():.0f}"
