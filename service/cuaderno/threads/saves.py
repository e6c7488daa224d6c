"""Write checkpoints and tasks' writes as stock `PostgresSaver`'s rows, under the thread's lock.

A save is one statement if it can be, and a step's writes share the commit of the checkpoint after them.
"""

import functools
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, Literal

from langchain_core.messages import BaseMessage
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    get_checkpoint_id,
    get_serializable_checkpoint_metadata,
)
from psycopg.types.json import Jsonb

from cuaderno.core.errors import InvalidInput, NotFound
from cuaderno.database.pool import Connection, Database
from cuaderno.notebook.channel import Notes
from cuaderno.threads import functions, inbox, requests, rows, timeline, transcript
from cuaderno.threads.address import address_in, epoch_in, scope_in, thread_id
from cuaderno.threads.functions import SqlCall
from cuaderno.threads.transcript import KnownMessages, PackedMessages
from cuaderno.upstream import head, tables
from cuaderno.upstream.serde import Serde

_SMALL_BYTES = 1_000_000
"""Larger writes share no statement: Postgres takes 1 GB in one, and a failure would be everybody's."""
_FIRST_SAVE_SECONDS = 1.0
"""How long a new thread's writes may be ahead of its first checkpoint, which is saved beside them."""
_LINGER_SECONDS = 0.005
_MOST_ALONG = 50
_THREADS_REMEMBERED = 256

_Value = PackedMessages | tuple[str, bytes]
"""A list of messages, whose numbers are only known at the commit, or any other value's type and bytes."""
_Outcome = tuple[bool, KnownMessages | None]
"""Of a commit: whether the thread's run was cancelled, and what is known of its messages afterwards."""


@dataclass(eq=False)
class Save:
    """A checkpoint or a task's writes, with what else must be in the same commit."""

    kind: Literal["checkpoint", "writes"]
    config: RunnableConfig
    values: list[tuple[str, object, _Value]]
    """Each with its channel, and its version or its place among the writes."""
    writing: Callable[[Jsonb, list[bytes]], SqlCall]
    """The call that writes the rows, given the values' keys and types, and their bytes."""
    opens: bool = False
    """It is a thread's first checkpoint, which may reuse a deleted id."""
    starts: bool = False
    """It shows that the graph has begun on the latest request."""
    notebook: Notes | None = None
    """A new version of the root graph's notebook, for the timeline."""
    also: list[SqlCall] = field(default_factory=list)
    first: list[Callable[[Connection], None]] = field(default_factory=list)
    """Work that has to read under the thread's lock, which takes a transaction."""
    lingers: bool = False
    """A checkpoint is likely to follow at once, and can take this save along in its commit."""
    done: threading.Event = field(default_factory=threading.Event)

    def __post_init__(self) -> None:
        self.epoch, self.scope = epoch_in(self.config), scope_in(self.config)
        self.follows = get_checkpoint_id(self.config)


def of_checkpoint(
    serde: Serde,
    config: RunnableConfig,
    saved: Checkpoint,
    metadata: CheckpointMetadata,
    new: ChannelVersions,
) -> Save:
    thread, namespace = thread_id(config), config["configurable"]["checkpoint_ns"]
    parent, values = config["configurable"].get("checkpoint_id"), saved["channel_values"]
    inline, apart = tables.inline_values(saved)
    own = saved | {"channel_values": inline}, get_serializable_checkpoint_metadata(config, metadata)
    at_rest = not head.leaves_a_step_open(values)

    def writing(keys: Jsonb, blobs: list[bytes]) -> SqlCall:
        return SqlCall("save_checkpoint", thread, namespace, parent, *map(Jsonb, own), keys, blobs, at_rest)

    packed: list[tuple[str, object, _Value]] = [
        (name, version, _packed(serde, name, values[name], listed=not namespace and name == "messages"))
        for name, version in new.items()
        if name in apart
    ]
    # Stock may have kept inline, in an older checkpoint, a value to which we give a row of its own.
    unchanged = {
        name: version
        for name, version in saved["channel_versions"].items()
        if name not in new and name not in inline and type(values.get(name)) in (str, int, float)
    }
    moving = [SqlCall("move_to_blobs", thread, namespace, Jsonb(unchanged))] if unchanged else []
    return Save("checkpoint", config, packed, writing, opens=not namespace and not parent, also=moving)


def of_writes(
    serde: Serde, config: RunnableConfig, made: Sequence[tuple[str, Any]], task_id: str, task_path: str
) -> Save:
    at = thread_id(config), config["configurable"]["checkpoint_ns"], config["configurable"]["checkpoint_id"]
    places, replacing = tables.write_places([name for name, _ in made])

    def writing(keys: Jsonb, blobs: list[bytes]) -> SqlCall:
        return SqlCall("save_writes", *at, task_id, task_path, keys, blobs, replacing)

    packed: list[tuple[str, object, _Value]] = [
        (name, place, _packed(serde, name, value)) for (name, value), place in zip(made, places, strict=True)
    ]
    size = sum(len(v[1]) if isinstance(v, tuple) else sum(map(len, v.bodies.values())) for _, _, v in packed)
    return Save("writes", config, packed, writing, lingers=not replacing and size < _SMALL_BYTES)


def _packed(serde: Serde, name: str, value: object, *, listed: bool = False) -> _Value:
    value = tables.as_saved(name, value)
    if type(value) is list and value and all(issubclass(kind, BaseMessage) for kind in set(map(type, value))):
        with suppress(InvalidInput):  # It is refused again below, by name.
            return PackedMessages(serde, value, listed=listed)
    return serde.dumps_typed(value, name)


class _ThreadSaves:
    """Where one thread's saves meet in this process. Between saves it holds ids and digests, and no text."""

    def __init__(self) -> None:
        self.known: KnownMessages | None = None
        self.lingering: list[Save] = []
        self.left: str | None = None
        """The checkpoint from which the latest one went on. Its late writes have nothing to wait for."""
        self.started: int | None = None
        """The epoch of the latest run whose request is marked as started."""
        self._lock = threading.Lock()

    @contextmanager
    def one_at_a_time(self) -> Iterator[None]:
        """So that each commit finds `known` up to date. Only speed depends on it, so none waits for long."""
        taken = self._lock.acquire(timeout=1)
        try:
            yield
        finally:
            if taken:
                self._lock.release()

    def linger(self, save: Save) -> None:
        """Give the next checkpoint a moment to take `save` along."""
        self.lingering.append(save)
        try:
            for _ in range(2):  # The next checkpoint can't come before a commit that is under way has ended.
                if save.done.wait(_LINGER_SECONDS) or not self._lock.locked():
                    return
                with self.one_at_a_time():
                    pass
        finally:
            self.lingering.remove(save)


class Committer:
    """Commits one checkpointer's saves, and remembers what spares the next ones a transaction."""

    def __init__(self, database: Database, serde: Serde) -> None:
        self._database, self._serde = database, serde
        self._of_thread = functools.lru_cache(_THREADS_REMEMBERED)(lambda _: _ThreadSaves())

    def commit(self, save: Save) -> bool:
        """Returns once `save` is committed. For a checkpoint, True says that its run was cancelled."""
        saves, deadline = self._of_thread(thread_id(save.config)), time.monotonic() + _FIRST_SAVE_SECONDS
        if save.lingers and not save.first and save.follows != saves.left:
            saves.linger(save)
        while not save.done.is_set():
            try:
                with saves.one_at_a_time():
                    return not save.done.is_set() and self._with_lingering(saves, save)
            except NotFound:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.05)
        return False

    def _with_lingering(self, saves: _ThreadSaves, save: Save) -> bool:
        if save.kind == "checkpoint":
            saves.left = save.follows
        along = [
            each
            for each in [*saves.lingering]
            if not each.done.is_set() and (each.epoch, each.scope) == (save.epoch, save.scope)
        ]
        # What lingers before a thread's first checkpoint may be from before the thread was deleted.
        group = [save] if save.opens else [*along[:_MOST_ALONG], save]
        commit = _Commit(self._database, self._serde, group)
        outcome = commit.at_once(saves.known, is_started=saves.started == save.epoch)
        abandoned, known = outcome or commit.in_a_transaction(saves.known)
        saves.known, saves.started = known or saves.known, save.epoch if commit.starts else saves.started
        for each in group:
            each.done.set()
        return abandoned


class _Commit:
    """Saves of one run that are committed together. Only the last of them may need to read anything."""

    def __init__(self, database: Database, serde: Serde, group: list[Save]) -> None:
        self._database, self._serde, self._group = database, serde, group
        self.starts = any(save.starts for save in group)
        self._last, self._thread = group[-1], thread_id(group[-1].config)
        self._lists = [v for save in group for _, _, v in save.values if isinstance(v, PackedMessages)]

    def at_once(self, known: KnownMessages | None, *, is_started: bool) -> _Outcome | None:
        """In one statement. None if something must be read first, or the thread is not as `known` says."""
        save, lists = self._last, self._lists
        if save.first or (lists and (not known or known.rewrites_a_person(lists))):
            return None
        known = known if lists else None
        expected = (known.revision, [*known.lacking(lists)] or None) if known else (None, None)
        gate = rows.admit(self._thread, save.epoch, save.scope, *expected)
        # An edit that the notebook hasn't seen belongs in the timeline's text, and must be read first.
        only_if = inbox.is_seen_by(self._thread, save.notebook) if save.notebook else None
        calls, after = self._calls(known, save.notebook, is_started=is_started)
        names = [each.kind for each in self._group]
        row = functions.call_at_once(self._database, gate, *calls, only_if=only_if, names=names)
        return (row["abandoned"], after) if row else None

    def in_a_transaction(self, known: KnownMessages | None) -> _Outcome:
        save, lists, thread, address = self._last, self._lists, self._thread, address_in(self._last.config)

        def fenced(connection: Connection, row: rows.ThreadRow | None) -> _Outcome:
            rows.fence(connection, row, save.epoch)
            if row is None and not save.opens and rows.was_deleted(connection, thread):
                raise NotFound(f"The thread {thread!r} was deleted, so this run can save nothing more.")
            row = rows.claim(connection, row, address) if address else row or rows.create(connection, thread)
            notebook = save.notebook and inbox.with_edits(connection, thread, save.notebook)
            if notebook and save.first:  # That work may list the step's messages, which come after it.
                functions.call(connection, self._noting(notebook))
                notebook = None
            for work in save.first:
                work(connection)
            now = transcript.look_up(connection, thread, lists, known) if lists else None
            rewritten = transcript.rewritten(connection, self._serde, thread, lists, now)
            transcript.redact_words(connection, thread, rewritten)
            calls, after = self._calls(now, notebook)
            functions.call(connection, *calls)
            return row.abandoned, after

        return rows.locked(self._database, thread, fenced, save.kind)

    def _calls(
        self, known: KnownMessages | None, notebook: Notes | None, *, is_started: bool = False
    ) -> tuple[list[SqlCall], KnownMessages | None]:
        calls, after = known.storing(self._thread, self._lists) if known else ([], None)
        if notebook:  # On the timeline it comes before the messages of its step.
            calls.insert(0, self._noting(notebook))
        if self.starts and not is_started:
            calls.append(requests.mark_started(self._thread))
        for save in self._group:
            keys, blobs = [], []
            for channel, place, value in save.values:
                if isinstance(value, PackedMessages):
                    assert after
                    value = self._serde.dumps_typed(after.ranges(value))
                keys.append((channel, place, value[0]))
                blobs.append(value[1])
            calls += [*save.also, save.writing(Jsonb(keys), blobs)]
        return calls, after

    def _noting(self, notebook: Notes) -> SqlCall:
        count = notebook.view.get("compactions")
        return timeline.note(
            self._thread, "agent", notebook.text, int(count) if isinstance(count, int) else 0
        )
