"""saves."""

import functools
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import BaseMessage
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    get_checkpoint_id,
    get_serializable_checkpoint_metadata,
)

from cuaderno.core.caching import cached_property
from cuaderno.core.errors import InvalidInput, NotFound
from cuaderno.database.pool import Connection, Database
from cuaderno.threads import rows as threads_rows
from cuaderno.threads import transcript
from cuaderno.threads.address import address_in, epoch_in, scope_in, thread_id
from cuaderno.threads.rows import SqlCall
from cuaderno.threads.transcript import KnownMessages, PackedMessages
from cuaderno.upstream import head, tables
from cuaderno.upstream.serde import Serde

# MERGED: threads.saving
# A checkpoint or a task's writes, as the rows that stock `PostgresSaver` would write.


_SMALL_BYTES = 1_000_000
"""Larger writes share no statement: Postgres takes 1 GB in one, and a failure would be everybody's."""


@dataclass(eq=False)
class Save:
    name: str
    config: RunnableConfig
    values: list[PackedMessages | tuple[str, bytes]]
    writing: Callable[[list[tuple[str, bytes]]], SqlCall]
    """What writes the rows, given each value's type and bytes."""
    opens: bool = False
    """A thread's first checkpoint may reuse a deleted id."""
    also: list[SqlCall] = field(default_factory=list)
    first: list[Callable[[Connection], None]] = field(default_factory=list)
    """Work that has to read under the thread's lock, which takes a transaction."""
    lingers: bool = False
    """A checkpoint is likely to follow at once, and can take this save along in its commit."""
    done: threading.Event = field(default_factory=threading.Event)

    @property
    def at(self) -> str | None:
        """The checkpoint that it follows."""
        return get_checkpoint_id(self.config)

    @cached_property
    def author(self) -> tuple[int | None, str | None]:
        """The lease and the scope in whose name it is made."""
        return epoch_in(self.config), scope_in(self.config)


def of_checkpoint(
    serde: Serde,
    config: RunnableConfig,
    saved: Checkpoint,
    metadata: CheckpointMetadata,
    new: ChannelVersions,
) -> Save:
    namespace, parent = config["configurable"]["checkpoint_ns"], config["configurable"].get("checkpoint_id")
    values = saved["channel_values"]
    inline, apart = tables.inline_values(saved)
    names = [name for name in new if name in apart]
    row = saved | {"channel_values": inline}, get_serializable_checkpoint_metadata(config, metadata)
    at_rest = not head.leaves_a_step_open(values)

    def writing(stored: list[tuple[str, bytes]]) -> SqlCall:
        rows = [(name, new[name], *each) for name, each in zip(names, stored, strict=True)]
        return threads_rows.save_checkpoint(thread_id(config), namespace, parent, *row, rows, at_rest)

    packed = [
        _packed(serde, name, values[name], listed=not namespace and name == "messages") for name in names
    ]
    unchanged = {
        name: version
        for name, version in saved["channel_versions"].items()
        if name not in new and name not in inline and type(values.get(name)) in (str, int, float)
    }
    moving = [threads_rows.move_to_blobs(thread_id(config), namespace, unchanged)] if unchanged else []
    return Save("checkpoint", config, packed, writing, opens=not namespace and not parent, also=moving)


def of_writes(
    serde: Serde, config: RunnableConfig, made: Sequence[tuple[str, Any]], task_id: str, task_path: str
) -> Save:
    at = thread_id(config), config["configurable"]["checkpoint_ns"], config["configurable"]["checkpoint_id"]
    names = [name for name, _ in made]
    places, replacing = tables.places(names)

    def writing(stored: list[tuple[str, bytes]]) -> SqlCall:
        rows = [(name, place, *each) for name, place, each in zip(names, places, stored, strict=True)]
        return threads_rows.save_writes(*at, task_id, task_path, rows, replacing)

    packed = [_packed(serde, name, value) for name, value in made]
    size = sum(
        sum(map(len, v.bodies.values())) if isinstance(v, PackedMessages) else len(v[1]) for v in packed
    )
    return Save("writes", config, packed, writing, lingers=not replacing and size < _SMALL_BYTES)


def _packed(
    serde: Serde, name: str, value: object, *, listed: bool = False
) -> PackedMessages | tuple[str, bytes]:
    value = tables.as_saved(name, value)
    if type(value) is list and value and all(isinstance(item, BaseMessage) for item in value):
        with suppress(InvalidInput):  # It is refused again below, by name.
            return PackedMessages(serde, value, listed=listed)
    return serde.dumps_typed(value, name)


# MERGED: threads.committing
# Commit saves under the thread's lock: in one statement if possible, and several together.


_FIRST_SAVE_SECONDS = 1.0
"""How long a new thread's writes may be ahead of its first checkpoint, which is saved beside them."""
_LINGER_SECONDS = 0.005
_MOST_ALONG = 50
_THREADS_REMEMBERED = 256


class _ThreadSaves:
    """Where one thread's saves meet in this process. Between saves it holds ids and digests, and no text."""

    def __init__(self) -> None:
        self.known: KnownMessages | None = None
        self.waiting: list[Save] = []
        self.left: str | None = None
        """The checkpoint from which the latest save went on. Its late writes have nothing to wait for."""
        self._lock = threading.Lock()

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Saves that take turns find `known` up to date. Only speed depends on it, so none waits for long."""
        taken = self._lock.acquire(timeout=1)
        try:
            yield
        finally:
            if taken:
                self._lock.release()


class Committer:
    def __init__(self, database: Database, serde: Serde) -> None:
        self._database, self._serde = database, serde
        self._desk: Callable[[str], _ThreadSaves] = functools.lru_cache(_THREADS_REMEMBERED)(
            lambda _: _ThreadSaves()
        )

    def commit(self, save: Save) -> bool:
        """Returns once `save` is committed. For a checkpoint, True says that its run was cancelled."""
        desk, deadline = self._desk(thread_id(save.config)), time.monotonic() + _FIRST_SAVE_SECONDS
        if save.lingers and not save.first and save.at != desk.left:
            desk.waiting.append(save)
            try:
                if not save.done.wait(_LINGER_SECONDS):
                    with desk.turn():  # A commit that has taken it along may be under way.
                        pass
            finally:
                desk.waiting.remove(save)
        while not save.done.is_set():
            try:
                with desk.turn():
                    return self._together(desk, save)
            except NotFound:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.05)
        return False

    def _together(self, desk: _ThreadSaves, save: Save) -> bool:
        if save.name == "checkpoint":
            desk.left = save.at
        along = [each for each in [*desk.waiting] if not each.done.is_set() and each.author == save.author]
        if save.opens:  # What waits may be from before the thread was deleted.
            along = []
        group = [*along[:_MOST_ALONG], save]
        abandoned, known = self._at_once(group, desk.known) or self._in_a_transaction(group, desk.known)
        desk.known = known or desk.known
        for each in group:
            each.done.set()
        return abandoned

    def _at_once(
        self, group: list[Save], known: KnownMessages | None
    ) -> tuple[bool, KnownMessages | None] | None:
        save, lists = group[-1], _lists(group)
        if save.first or (lists and (not known or known.rewrites_a_person(lists))):
            return None
        known = known if lists else None
        expected = (known.revision, [*known.lacking(lists)] or None) if known else (None, None)
        gate = threads_rows.admit(thread_id(save.config), *save.author, *expected)
        changes, after = self._changes(group, known)
        row = threads_rows.call_at_once(self._database, gate, *changes, names=[each.name for each in group])
        return (row["abandoned"], after) if row else None

    def _in_a_transaction(
        self, group: list[Save], known: KnownMessages | None
    ) -> tuple[bool, KnownMessages | None]:
        save, lists = group[-1], _lists(group)
        thread, address = thread_id(save.config), address_in(save.config)

        def guarded(
            connection: Connection, row: threads_rows.ThreadRow | None
        ) -> tuple[bool, KnownMessages | None]:
            threads_rows.fence(connection, row, epoch_in(save.config))
            if row is None and not save.opens and threads_rows.was_deleted(connection, thread):
                raise NotFound(f"The thread {thread!r} was deleted, so this run can save nothing more.")
            row = (
                threads_rows.claim(connection, row, address)
                if address
                else row or threads_rows.create(connection, thread)
            )
            for work in save.first:
                work(connection)
            now = transcript.look_up(connection, thread, lists, known) if lists else None
            if now:
                transcript.redact_words(
                    connection, thread, transcript.rewritten(connection, self._serde, thread, lists, now)
                )
            changes, after = self._changes(group, now)
            threads_rows.call(connection, *changes)
            return row.abandoned, after

        return threads_rows.locked(self._database, thread, guarded, save.name)

    def _changes(
        self, group: list[Save], known: KnownMessages | None
    ) -> tuple[list[SqlCall], KnownMessages | None]:
        changes, after = known.storing(thread_id(group[0].config), _lists(group)) if known else ([], None)

        def stored(value: PackedMessages | tuple[str, bytes]) -> tuple[str, bytes]:
            if not isinstance(value, PackedMessages):
                return value
            assert after
            return self._serde.dumps_typed(after.ranges(value))

        for save in group:
            changes += [*save.also, save.writing([*map(stored, save.values)])]
        return changes, after


def _lists(group: list[Save]) -> list[PackedMessages]:
    return [value for save in group for value in save.values if isinstance(value, PackedMessages)]
