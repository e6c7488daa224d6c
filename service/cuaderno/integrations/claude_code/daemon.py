"""The process that keeps the library and its models loaded, for all of a person's conversations.

The first hook starts it. It takes its address before it imports anything slow, so that callers can wait
for it, and it ends a while after the last conversation. All that it has to do is on disk, in `state`.
"""

import importlib
import json
import logging
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Connection, Listener, answer_challenge, deliver_challenge
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from cuaderno.core.errors import CuadernoError, NotFound
from cuaderno.core.settings import read_settings
from cuaderno.integrations.claude_code import link, state
from cuaderno.integrations.claude_code.state import Session

if TYPE_CHECKING:
    from cuaderno.api.memory import Cuaderno
    from cuaderno.integrations.claude_code.conversation import Conversation

log = logging.getLogger(__name__)

SWEEP_SECONDS = 5.0
LINGER_SECONDS = 15 * 60
_QUIET_SECONDS = 10 * 60
"""After so long, a conversation is consolidated even though that takes a call to the judge."""
_RETRY_SECONDS = 60
_LAST_LINES_SECONDS = 0.3
"""Claude Code may still write to a transcript after its last hook."""


class Daemon:
    def __init__(self, open_memory: Callable[[], "Cuaderno"]) -> None:
        self._open_memory = open_memory
        self._memory: Cuaderno | None = None
        self._problem = "It is still starting. Its first start downloads Postgres and a model."
        self._file, self._key = link.address_file(), os.urandom(32)
        self._began = self._used = time.time()
        self._conversations: dict[str, Conversation] = {}
        self._consolidated: dict[str, float] = {}
        self._failed: dict[str, float] = {}
        self._lock, self._swept = threading.Lock(), threading.Condition()
        self._tried, self._woken = threading.Event(), threading.Event()
        self._stopping, self._stopped = threading.Event(), threading.Event()

    def run(self) -> None:
        """Serve until it is stopped or not needed. It returns at once if another daemon has the address."""
        with (
            suppress(Timeout),
            FileLock(self._file.with_suffix(".lock"), timeout=1),
            Listener(backlog=64) as door,
        ):
            address = {"address": door.address, "key": self._key.hex(), "began": self._began}
            state.save(self._file, address | {"pid": os.getpid()})
            threading.Thread(target=self._accept, args=[door], daemon=True).start()
            try:
                self._keep_house(str(door.address))
            finally:
                self._file.unlink(missing_ok=True)
        if self._memory:
            self._memory.close()
        self._stopped.set()

    def sweep(self, *, after_a_turn: bool = True) -> None:
        """Record each conversation, and consolidate those that are over or at rest."""
        assert self._memory
        sessions = sorted(Session.all(), key=lambda each: not each.is_over)
        for session in sessions:
            if self._stopping.is_set() or time.time() < self._failed.get(session.key, 0) + _RETRY_SECONDS:
                continue
            try:
                self._visit(session, after_a_turn and not self._memory.has_judge)
            except Exception:
                self._failed[session.key] = time.time()
                log.exception("The thread %s was not brought up to date; it is tried again.", session.thread)
            with self._swept:
                self._swept.notify_all()

    def _keep_house(self, address: str) -> None:
        after_a_turn = True
        while not self._stopping.is_set() and self._is_needed(address):
            if self._memory or self._open():
                self.sweep(after_a_turn=after_a_turn)
            after_a_turn = self._woken.wait(SWEEP_SECONDS if self._memory else _RETRY_SECONDS)
            self._woken.clear()

    def _is_needed(self, address: str) -> bool:
        """False after a while with no conversation, or once no hook can find it, as after an upgrade."""
        if not self._file.exists() or link.address_file() != self._file:
            return False
        if sys.platform != "win32" and not Path(address).exists():
            return False
        if any(each.is_running for each in Session.all()):
            self._used = time.time()
        return time.time() < self._used + LINGER_SECONDS

    def _open(self) -> bool:
        try:
            self._memory = self._open_memory()
        except CuadernoError as error:
            self._problem = str(error)
            log.warning("The memory can't be opened. %s", error)
        self._tried.set()
        return self._memory is not None

    def _visit(self, session: Session, may_consolidate: bool) -> None:
        conversation = self._conversation(session)
        if session.is_over:
            time.sleep(max(0, min(session.at - time.time(), 0) + _LAST_LINES_SECONDS))
            conversation.close()
            self._conversations.pop(session.key, None)
            self._consolidated.pop(session.key, None)
            return
        conversation.record()
        is_quiet = time.time() > session.at + _QUIET_SECONDS
        if may_consolidate or (is_quiet and self._consolidated.get(session.key) != session.at):
            conversation.consolidate()
            self._consolidated[session.key] = session.at

    def _conversation(self, session: Session) -> "Conversation":
        from cuaderno.integrations.claude_code.conversation import Conversation

        assert self._memory
        with self._lock:
            found = self._conversations.setdefault(session.key, Conversation(self._memory, session))
            if session.at >= found.session.at:
                found.session = session
            return found

    def _accept(self, door: Listener) -> None:
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=[door.accept()], daemon=True).start()

    def _serve(self, connection: "Connection[Any, Any]") -> None:
        """Answer one caller. Its key is checked here, so that a caller that hangs holds up no other."""
        with connection, suppress(OSError, EOFError, AuthenticationError):
            deliver_challenge(connection, self._key)
            answer_challenge(connection, self._key)
            request = json.loads(connection.recv_bytes())
            self._used = time.time()
            try:
                answer = {"text": self._answer(**request)}
            except CuadernoError as error:
                answer = {"error": str(error)}
            except Exception as error:
                log.exception("A request failed.")
                answer = {"error": f"{type(error).__name__}. See {state.root() / 'errors.log'}."}
            connection.send_bytes(json.dumps(answer).encode())

    def _answer(self, do: str, key: str = "", **request: Any) -> str:
        if do == "stop":
            self._stopping.set()
        if do in ("stop", "sweep") or not self._memory:
            self._woken.set()
        if do in ("stop", "sweep"):
            return "done" if do == "sweep" or self._stopped.wait(50) else ""
        starting = max(self._began + state.START_SECONDS - 1 - time.time(), 0)
        self._tried.wait(starting if do == "brief" else None)
        if not self._memory:
            raise CuadernoError(self._problem)
        if (session := Session.load(key)) is None:
            raise NotFound("This conversation has ended.")
        if do == "call":
            return self._conversation(session).call(**request)
        self._await_earlier(session, max(self._began + state.START_SECONDS - 3 - time.time(), 1))
        return self._conversation(session).brief(**request)

    def _await_earlier(self, session: Session, seconds: float) -> None:
        """Wait until the scope's ended conversations are closed, so that the briefing has their learnings."""

        def are_closed() -> bool:
            others = (
                each for each in Session.all() if each.labels == session.labels and each.key != session.key
            )
            return not any(each.is_over and each.key not in self._failed for each in others)

        if not are_closed():
            self._woken.set()
            with self._swept:
                self._swept.wait_for(are_closed, seconds)


def _open_and_warm_up() -> "Cuaderno":
    from cuaderno.api.memory import Cuaderno
    from cuaderno.api.service import Service

    os.environ["CUADERNO_HOME"] = str(read_settings().home.expanduser().resolve())
    memory = Cuaderno()

    def warm_up() -> None:
        Service(memory).warm_up()
        os.chdir(state.root())  # The folder of whoever started it may be a worktree that is soon removed.
        importlib.import_module("cuaderno.integrations.mcp")

    threading.Thread(target=warm_up, daemon=True).start()
    return memory


if __name__ == "__main__":
    import gc

    gc.set_threshold(100_000)  # Imports make many objects and no garbage.
    logging.basicConfig(format="%(asctime)s %(message)s")
    Daemon(_open_and_warm_up).run()
    time.sleep(0.1)  # Whoever asked it to stop is being answered.
