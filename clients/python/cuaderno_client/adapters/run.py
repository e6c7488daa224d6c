"""One run of an agent on a thread: what its model is told, what is recorded, and the three tools."""

import asyncio
import logging
import re
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import groupby, takewhile
from threading import Lock
from typing import Any, NamedTuple, TypeVar

from cuaderno_client.adapters.protocols import ScopeLike, ThreadLike, ToolkitLike, ToolLike
from cuaderno_client.adapters.transcript import ChatItem, Recorded, Transcript, gist
from cuaderno_client.errors import InvalidInput

log = logging.getLogger("cuaderno_client.adapters")
T = TypeVar("T")

_OUTAGES = {"DatabaseUnavailable", "ModelError", "RateLimited"}
_QUERY_CHARS = 30_000
_CACHED_THREADS = 256
_TAG = re.compile(r"<(?=\s*/?\s*[a-z-]*(?:notebook|learnings|preferences|changes|conversations)\b)", re.I)


class _Texts(NamedTuple):
    notebook: str
    refused: str
    unavailable: str


_TEXTS = {
    "en": _Texts(
        "Your notebook for this task:",
        "Not saved; the notebook is unchanged.",
        "Memory can't be reached now. Go on without it.",
    ),
    "es": _Texts(
        "Tu cuaderno de esta tarea:",
        "No se ha guardado; el cuaderno sigue igual.",
        "La memoria no está disponible ahora. Sigue sin ella.",
    ),
    "zh": _Texts("本任务的笔记：", "未保存，笔记保持原样。", "记忆暂时不可用，请直接继续。"),
}


@dataclass
class _Known:
    """What has been read of a thread."""

    transcript: Transcript = field(default_factory=Transcript)
    briefings: dict[str | None, str] = field(default_factory=dict)
    """Those since the last one that was given afresh, by message id."""
    before: str | None = None
    """The id of the briefing before those."""

    def copy(self) -> "_Known":
        return _Known(self.transcript.copy(), {**self.briefings}, self.before)


@dataclass
class _Cached:
    read: _Known = field(default_factory=_Known)
    latest: _Known = field(default_factory=_Known)
    """With what the last run added, so that its briefings stay in place while memory is down."""


class Setup:
    """An adapter's options, and what its runs have read, so that a turn fetches only what is new."""

    def __init__(
        self, language: str, instructions: str | None, max_tokens: int, consolidate: bool, required: bool
    ) -> None:
        if language not in _TEXTS:
            raise InvalidInput(f"The language is 'en', 'es' or 'zh', not {language!r}.")
        self.language, self.instructions, self.max_tokens = language, instructions, max_tokens
        self.consolidate, self.required = consolidate, required
        self.toolkit: ToolkitLike | None = None
        self._threads: OrderedDict[object, _Cached] = OrderedDict()
        self._lock = Lock()

    def policy(self, toolkit: ToolkitLike) -> str:
        return toolkit.instructions if self.instructions is None else self.instructions

    def cached(self, key: object) -> _Cached:
        with self._lock:
            found = self._threads.setdefault(key, _Cached())
            self._threads.move_to_end(key)
            if len(self._threads) > _CACHED_THREADS:
                self._threads.popitem(last=False)
            return found


def schema(tool: ToolLike) -> dict[str, Any]:
    properties = {tool.argument: {"type": "string"}} if tool.argument else {}
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }


def as_thread(given: ScopeLike | ThreadLike, name: str | None) -> ThreadLike:
    """The thread that is given, or a scope's thread of that `name`."""
    found: Any = given
    if hasattr(found, "thread"):
        if name is None:
            raise InvalidInput("Name the thread, or give the run a session or a conversation_id.")
        found = found.thread(name)
    if not hasattr(found, "abriefing"):
        raise InvalidInput(f"Memory takes a scope or a thread, not {type(given).__name__}.")
    thread: ThreadLike = found
    return thread


class Run:
    def __init__(self, setup: Setup, thread: ThreadLike) -> None:
        self._setup, self._texts, self._thread = setup, _TEXTS[setup.language], thread
        self._as_agent = thread.scope.as_agent().thread(thread.name)
        self._known = _Known()
        self._cached: _Cached | None = None
        self._is_read = self._is_down = False
        self._postponed: list[Callable[[Transcript, ToolkitLike], object]] = []
        self._base: str | None = None
        """The notebook as the model last had it. What others have changed since outlasts its write."""
        self._looked_for: Recorded | None = None
        self._sending = asyncio.Lock()

    async def toolkit(self) -> ToolkitLike | None:
        """The policy and the tools. None if memory is down, and has been since the program started."""
        with self._going_on():
            return await self._toolkit()
        return None

    async def request(self, items: Sequence[ChatItem], *, continued: bool = False) -> dict[int, str]:
        """Record what is new in a request. Returns the texts for the model, by the item that each precedes.

        With `continued`, the provider holds the earlier messages, and the model still sees them.
        """
        asked = list(takewhile(lambda each: each.kind == "user", reversed(items)))
        if any(each.keep for each in asked) and not self._known.transcript.unsent:
            self._is_read = False
        if not self._is_down:
            with self._going_on():
                await self._read()
        entries = self._note(lambda transcript, toolkit: transcript.follow(items, toolkit))
        if entries and not self._is_down:
            with self._going_on():
                await self._brief(items, entries, len(asked), continued)
                await self._save()

        texts: dict[int, str] = {}
        briefings, notebooks = self._known.briefings, self._known.transcript.notebooks
        for at, entry in enumerate(entries or []):
            if entry and entry.id in briefings:
                place = at if items[at].kind == "user" else 0
                parts = texts.get(place), notebooks.get(entry.id), briefings[entry.id]
                texts[place] = "\n\n".join(filter(None, parts))
        return {at: text for at, text in texts.items() if text}

    async def record(self, items: Sequence[ChatItem]) -> None:
        """Record the model's answer, or tools' results."""
        self._note(lambda transcript, toolkit: [transcript.add(each, toolkit) for each in items])
        if not self._is_down:
            with self._going_on():
                await self._save()

    async def end(self, *, completed: bool) -> None:
        """Record what is left, and consolidate. Memory gets one more try here, if it was down."""
        with self._going_on():
            await self._save()
            self._is_down = False
            if completed and self._setup.consolidate and self._known.transcript.entries:
                await self._thread.aconsolidate()

    async def call(self, tool: ToolLike, arguments: object) -> str:
        """Answer one of the toolkit's tools. What the model got wrong is the answer too."""
        toolkit = await self._toolkit()
        text = arguments.get(tool.argument) if isinstance(arguments, dict) else None
        with self._going_on():
            try:
                if tool.name == toolkit.read.name:
                    self._base = await self._as_agent.anotes()
                    return self._base
                if not isinstance(text, str):
                    raise InvalidInput(f"{tool.name} takes one text, named {tool.argument}.")
                if tool.name == toolkit.recall.name:
                    return await self._as_agent.arecall(text, language=self._setup.language)
                await self._save()  # Its quotes are checked against what is on record.
                reply = await self._as_agent.awrite_notes(text, base=self._base)
                self._base = text
                return reply
            except Exception as error:
                if not _is_a(error, {"InvalidInput", "NotFound"}):
                    raise
                return f"{self._texts.refused} {error}" if tool.name == toolkit.write.name else str(error)
        return self._texts.unavailable

    async def _brief(
        self, items: Sequence[ChatItem], entries: Sequence[Recorded | None], asked: int, continued: bool
    ) -> None:
        """Brief a turn that has had no briefing, and start afresh if an earlier one is out of sight."""
        known, transcript = self._known, self._known.transcript
        found = [(item, entry) for item, entry in zip(items, entries, strict=True) if entry]
        users = [(item, entry) for item, entry in found if item.kind == "user"]
        if not (users if continued else found):
            return
        item, anchor = users[-1] if users else found[0]
        in_sight = transcript.entries if continued else [entry for _, entry in found]
        is_new_turn = any(entries[len(entries) - asked :])
        afresh = not known.briefings or not (
            continued or (asked < len(items) and known.briefings.keys() <= {each.id for each in in_sight})
        )
        if afresh or anchor.id not in known.briefings:
            text = await self._as_agent.abriefing(
                _clipped(item.text) if users else "",
                language=self._setup.language,
                max_tokens=self._setup.max_tokens,
                afresh=afresh,
                message_id=anchor.id,
            )
            known.briefings = {**({} if afresh else known.briefings), anchor.id: text}

        last_seen = next((each for each in reversed(transcript.entries) if each.notes), None)
        if is_new_turn or afresh or (last_seen != self._looked_for and last_seen not in in_sight):
            self._base = notes = await self._as_agent.anotes()
            self._looked_for = last_seen
            if notes and gist(notes) != self._notes_in(in_sight):
                body = _TAG.sub("‹", notes.strip())
                transcript.show(anchor, f"{self._texts.notebook}\n<notebook>\n{body}\n</notebook>")

    def _notes_in(self, entries: Sequence[Recorded]) -> str | None:
        """The gist of the last notebook that the model has before it."""
        for entry in reversed(entries):
            if entry.notes:
                return entry.notes
            if entry.id in self._known.briefings and (
                shown := self._known.transcript.notebooks.get(entry.id)
            ):
                return gist("\n".join(shown.split("\n")[2:-1]).replace("‹", "<"))
        return None

    def _note(self, change: Callable[[Transcript, ToolkitLike], T]) -> T | None:
        """Apply a change to the transcript. Until the thread has been read, it is kept to be made again."""
        if not self._is_read:
            self._postponed.append(change)
        toolkit = self._setup.toolkit
        return change(self._known.transcript, toolkit) if toolkit else None

    async def _toolkit(self) -> ToolkitLike:
        if self._setup.toolkit is None:
            self._setup.toolkit = await self._thread.scope.atoolkit(self._setup.language)
        return self._setup.toolkit

    async def _read(self) -> None:
        if self._is_read:
            return
        if self._cached is None:
            labels = await asyncio.to_thread(lambda: self._thread.scope.labels)  # It may ask the server.
            self._cached = self._setup.cached((labels, self._thread.name))
            self._known = self._cached.latest.copy()
        toolkit, known = await self._toolkit(), self._cached.read.copy()
        messages, briefings = await _unless_missing(self._since(known))
        if messages is None:  # The thread is new, or was deleted and may have begun again.
            had_begun, known = known.transcript.read_to, _Known()
            messages, briefings = await _unless_missing(self._since(known)) if had_begun else (None, [])
        known.transcript.read(messages or [], toolkit)
        previous = known.before
        known.briefings = {}
        for each in briefings:
            if not each.agent:
                if each.afresh:
                    known.briefings, known.before = {}, previous
                known.briefings[each.message_id] = each.text
            previous = each.id
        self._cached.read, self._cached.latest = known.copy(), known
        for change in self._postponed:
            change(known.transcript, toolkit)
        self._known, self._is_read, self._postponed = known, True, []

    async def _since(self, known: _Known) -> tuple[Sequence[Any], Sequence[Any]]:
        messages = await self._as_agent.amessages(after=known.transcript.read_to)
        return messages, await self._as_agent.abriefings(after=known.before)

    async def _save(self) -> None:
        async with self._sending:
            await self._read()
            unsent = self._known.transcript.unsent
            while unsent:
                trusted, group = next(groupby(unsent, lambda each: each[1]))
                messages = [message for message, _ in group]
                await (self._thread if trusted else self._as_agent).arecord(messages)
                del unsent[: len(messages)]

    @contextmanager
    def _going_on(self) -> Iterator[None]:
        """Swallow an outage, unless memory is required. A wrong token or scope is no outage."""
        try:
            yield
        except Exception as error:
            if self._setup.required or not _is_a(error, _OUTAGES):
                raise
            if not self._is_down:
                log.warning("The run on the thread %r goes on without memory. %s", self._thread.name, error)
            self._is_down = True


def _is_a(error: Exception, names: set[str]) -> bool:
    """Whether an error is one of these. Local and remote errors share their names, and not their classes."""
    return any(
        each.__name__ in names and each.__module__.startswith("cuaderno") for each in type(error).mro()
    )


async def _unless_missing(
    reading: Awaitable[tuple[Sequence[Any], Sequence[Any]]],
) -> tuple[Sequence[Any] | None, Sequence[Any]]:
    try:
        return await reading
    except Exception as error:
        if not _is_a(error, {"NotFound"}):
            raise
        return None, []


def _clipped(text: str) -> str:
    """An input's start and end, which is more than a briefing searches with."""
    half = _QUERY_CHARS // 2
    return text if len(text) <= _QUERY_CHARS else f"{text[:half]}\n{text[-half:]}"
