"""A checkpoint or a task's writes, as the rows that stock `PostgresSaver` would write."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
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
from cuaderno.core.errors import InvalidInput
from cuaderno.database.pool import Connection
from cuaderno.threads import functions
from cuaderno.threads.address import epoch_in, scope_in, thread_id
from cuaderno.threads.functions import SqlCall
from cuaderno.threads.numbering import Packed
from cuaderno.upstream import head, tables
from cuaderno.upstream.serde import Serde

_SMALL_BYTES = 1_000_000
"""Larger writes share no statement: Postgres takes 1 GB in one, and a failure would be everybody's."""


@dataclass(eq=False)
class Save:
    name: str
    config: RunnableConfig
    values: list[Packed | tuple[str, bytes]]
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


def checkpoint(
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
        return functions.save_checkpoint(thread_id(config), namespace, parent, *row, rows, at_rest)

    packed = [
        _packed(serde, name, values[name], listed=not namespace and name == "messages") for name in names
    ]
    unchanged = {
        name: version
        for name, version in saved["channel_versions"].items()
        if name not in new and name not in inline and type(values.get(name)) in (str, int, float)
    }
    moving = [functions.move_to_blobs(thread_id(config), namespace, unchanged)] if unchanged else []
    return Save("checkpoint", config, packed, writing, opens=not namespace and not parent, also=moving)


def writes(
    serde: Serde, config: RunnableConfig, made: Sequence[tuple[str, Any]], task_id: str, task_path: str
) -> Save:
    at = thread_id(config), config["configurable"]["checkpoint_ns"], config["configurable"]["checkpoint_id"]
    names = [name for name, _ in made]
    places, replacing = tables.places(names)

    def writing(stored: list[tuple[str, bytes]]) -> SqlCall:
        rows = [(name, place, *each) for name, place, each in zip(names, places, stored, strict=True)]
        return functions.save_writes(*at, task_id, task_path, rows, replacing)

    packed = [_packed(serde, name, value) for name, value in made]
    size = sum(sum(map(len, v.bodies.values())) if isinstance(v, Packed) else len(v[1]) for v in packed)
    return Save("writes", config, packed, writing, lingers=not replacing and size < _SMALL_BYTES)


def _packed(serde: Serde, name: str, value: object, *, listed: bool = False) -> Packed | tuple[str, bytes]:
    value = tables.as_saved(name, value)
    if type(value) is list and value and all(isinstance(item, BaseMessage) for item in value):
        with suppress(InvalidInput):  # It is refused again below, by name.
            return Packed(serde, value, listed=listed)
    return serde.dumps_typed(value, name)
