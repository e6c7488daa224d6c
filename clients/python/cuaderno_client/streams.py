"""The two answers that are read as they come: an export, and a thread's events."""

import json
from collections import Counter
from dataclasses import dataclass
from typing import Any, BinaryIO, Literal

import httpx

from cuaderno_client import failures
from cuaderno_client.connections import Answer
from cuaderno_client.core import Summary
from cuaderno_client.failures import ServerUnavailable
from cuaderno_client.messages import Message
from cuaderno_client.remote import Attempts, Remote
from cuaderno_client.steps import Steps
from cuaderno_client.wire import decoded, segment

_AT_WORK = ("queued", "running", "stalled")


class _Lines:
    """Only a line feed ends a line, and not Unicode's other breaks, which JSON leaves in its strings."""

    def __init__(self, answer: Answer) -> None:
        self.answer, self._unread = answer, bytearray()

    def next(self) -> Steps[bytes]:
        """The next line, with its line feed. Empty at the end, where half a line is dropped."""
        searched = 0
        while not (end := self._unread.find(b"\n", searched) + 1):
            searched = len(self._unread)
            if not (piece := (yield from self.answer.piece())):
                return b""
            self._unread += piece
        line = bytes(self._unread[:end])
        del self._unread[:end]
        return line


def _opened(remote: Remote, request: httpx.Request, attempts: Attempts, media_type: str) -> Steps[_Lines]:
    answer = yield from remote.open(request, attempts)
    if media_type not in answer.response.headers.get("content-type", ""):
        yield from answer.close()
        raise remote.masked(failures.unexpected(answer.response, remote.url))
    return _Lines(answer)


def export(remote: Remote, target: BinaryIO, *, can_restart: bool) -> Steps[dict[str, int]]:
    """Returns how many records of each type were written. Only its last record shows that it is whole."""
    request, attempts = remote.request("GET", "/export"), Attempts(remote, "read")
    while True:
        lines = yield from _opened(remote, request, attempts, "application/x-ndjson")
        counts = Counter[str]()
        cause: Exception = EOFError("the export ended early")
        try:
            while line := (yield from lines.next()):
                counts[_parsed(line, lines.answer, remote).get("type", "header")] += 1
                target.write(line)
        except httpx.RequestError as error:
            cause = error
        finally:
            yield from lines.answer.close()
        if counts["end"]:
            return {kind: count for kind, count in counts.items() if kind not in ("header", "end")}
        if counts.total() and not can_restart:
            raise ServerUnavailable(f"The export from {remote.url} broke off. What was written is not whole.")
        yield from attempts.after_silence(cause)
        if counts.total():
            target.seek(0)
            target.truncate()


def _parsed(line: bytes, answer: Answer, remote: Remote) -> dict[str, Any]:
    try:
        if isinstance(record := json.loads(line), dict):
            return record
    except ValueError:
        pass
    raise remote.masked(failures.unexpected(answer.response, remote.url))


@dataclass(frozen=True)
class Update:
    """News of a thread. The field that `kind` names is set."""

    kind: Literal["message", "notes", "summary"]
    message: Message | None = None
    notes: str | None = None
    summary: Summary | None = None


class Follower:
    """Reads a thread's server-sent events, and goes on after the last message if the connection breaks."""

    def __init__(self, remote: Remote, path: str, after: str | None) -> None:
        self._remote, self._path, self._after = remote, path, after
        self._attempts = Attempts(remote, "read")
        self._lines: _Lines | None = None
        self._latest: dict[str, Update] = {}
        self._at_rest = False

    def next(self) -> Steps[Update | None]:
        """The next update, or None once the thread is at rest."""
        while not self._at_rest:
            lines = self._lines or (yield from self._connect())
            try:
                update = yield from self._read(lines)
            except (httpx.RequestError, EOFError) as error:
                yield from self.close()
                yield from self._attempts.after_silence(error)
                continue
            if update is None:
                continue
            self._attempts.failures = 0
            self._after = update.message.id if update.message else self._after
            self._at_rest = bool(update.summary and update.summary.status not in _AT_WORK)
            if self._latest.get(update.kind) != update:  # A new connection repeats the notes and the summary.
                self._latest[update.kind] = update
                return update
        return None

    def close(self) -> Steps[None]:
        if lines := self._lines:
            self._lines = None
            yield from lines.answer.close()

    def _connect(self) -> Steps[_Lines]:
        headers = {"last-event-id": segment(self._after)} if self._after else {}
        request = self._remote.request("GET", self._path, headers=headers)
        self._lines = lines = yield from _opened(self._remote, request, self._attempts, "text/event-stream")
        return lines

    def _read(self, lines: _Lines) -> Steps[Update | None]:
        """Read one event. None for a ping, or for one of a kind that this client doesn't know."""
        kind, parts = b"", []
        while (line := (yield from lines.next())).strip(b"\r\n"):
            name, _, value = line.partition(b":")
            kind = value.strip() if name == b"event" else kind
            parts += [value] if name == b"data" else []
        if not line:
            raise EOFError("the events ended early")
        if kind not in (b"message", b"notes", b"status", b"error"):
            return None
        data = _parsed(b"".join(parts), lines.answer, self._remote)
        if kind == b"message":
            return Update("message", message=decoded(Message, data))
        if kind == b"notes":
            return Update("notes", notes=decoded(str, data, "content"))
        if kind == b"status":
            return Update("summary", summary=decoded(Summary, data))
        raise EOFError(
            f"the server met {decoded(str, data, 'detail')}"
        )  # Connecting again tells what is wrong.
