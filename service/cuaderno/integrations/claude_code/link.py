"""The way to the daemon: a socket in a private folder, or a named pipe, and a key that both sides prove."""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection
from pathlib import Path
from typing import Any, TypeVar

from cuaderno.core.errors import CuadernoError
from cuaderno.integrations.claude_code import state

T = TypeVar("T")


def address_file() -> Path:
    """Where the daemon leaves its address. Other settings, installations and versions get another daemon."""
    names = (name for name in os.environ if name.startswith("CUADERNO_") and name != "CUADERNO_HOME")
    settings = sorted((name, os.environ[name]) for name in names)
    program = (sys.prefix, __file__, Path(__file__).stat().st_mtime)
    return state.folder("daemons") / f"{state.digest(repr((settings, program)))}.json"


def within(seconds: float, work: Callable[[], T]) -> T:
    """What `work` returns or raises, or a `TimeoutError`. It is then left to end with the process."""
    results: list[T] = []
    errors: list[Exception] = []

    def attempt() -> None:
        try:
            results.append(work())
        except Exception as error:  # noqa: BLE001 - raised below.
            errors.append(error)

    worker = threading.Thread(target=attempt, daemon=True)
    worker.start()
    worker.join(seconds)
    if results:
        return results[0]
    raise errors[0] if errors else TimeoutError(f"There was no answer in {seconds:.0f} seconds.")


def ask(request: dict[str, Any], seconds: float) -> str:
    """Send a request to the daemon, and return its answer. One that is starting has longer than `seconds`."""
    file, began = address_file(), time.time()
    connection = within(seconds, lambda: _connect(file))
    if connection is None:
        _start()
    elif address := state.load(file):
        began = address["began"]
    deadline = max(time.time() + seconds, began + state.START_SECONDS)

    def exchange() -> str:
        opened = connection
        while opened is None and time.time() < deadline:
            time.sleep(0.02)
            opened = _connect(file)
        if opened is None:
            raise TimeoutError(f"Its process didn't start. See {state.root() / 'errors.log'}.")
        return _exchange(opened, request)

    return within(deadline - time.time() + 0.1, exchange)


def wake() -> None:
    """Have the daemon look at the conversations. If that fails, it or the next one does so by itself."""
    with suppress(OSError, CuadernoError):
        if connection := within(0.5, lambda: _connect(address_file())):
            with connection:
                connection.send_bytes(b'{"do": "sweep"}')
        else:
            _start()


def stop() -> bool:
    """Stop this database's daemons. False if none was running."""

    def stopped(file: Path) -> bool:
        with suppress(OSError, CuadernoError):
            if connection := within(5, lambda: _connect(file)):
                return bool(within(60, lambda: _exchange(connection, {"do": "stop"})))
        return False

    return state.root().exists() and any([*map(stopped, state.folder("daemons").glob("*.json"))])


def _connect(file: Path) -> "Connection[Any, Any] | None":
    if address := state.load(file):
        with suppress(OSError, EOFError, AuthenticationError):
            return Client(address["address"], authkey=bytes.fromhex(address["key"]))
    return None


def _exchange(connection: "Connection[Any, Any]", request: dict[str, Any]) -> str:
    with connection:
        try:
            connection.send_bytes(json.dumps(request).encode())
            answer = json.loads(connection.recv_bytes())
        except (EOFError, ConnectionError):
            raise CuadernoError("Its process ended. The next call starts another.") from None
    if "error" in answer:
        raise CuadernoError(answer["error"])
    return str(answer["text"])


def _start() -> None:
    """Start the daemon, without our pipes, which Claude Code would wait on, or a conversation's variables."""
    state.prune()
    with (state.root() / "errors.log").open("a") as log:
        subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.daemon"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=log,
            env={name: value for name, value in os.environ.items() if not name.startswith("CLAUDE")},
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
