"""A thread's latest checkpoint, read without its graph and without rebuilding the user's state.

Its open step holds the interrupts. LangGraph stores an answer beside its interrupt, in the task's writes.
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from langgraph.checkpoint.base import writes_sort_key
from langgraph.constants import START
from langgraph.types import Interrupt

from cuaderno.notebook import channel
from cuaderno.upstream import tables
from cuaderno.upstream.serde import Serde
from cuaderno.upstream.tables import ERROR, INTERRUPT, RESUME, TASKS, Connection

_INTERRUPT_ID = re.compile(r"[0-9a-f]{32}")
_TRIGGER = "branch:to:"
_JOIN = "join:"
_PLAIN = Serde()
_NO_SENDS = _PLAIN.dumps_typed([])
_TO_RUN = (START, TASKS, INTERRUPT, channel.CHANNEL)
_TASK = """thread_id = %(thread_id)s AND checkpoint_ns = %(checkpoint_ns)s
           AND checkpoint_id = %(checkpoint_id)s AND task_id = %(task_id)s AND channel = %(channel)s"""
_NO_RESULT = {INTERRUPT, ERROR, RESUME, "__error_source_node__"}


class _RawValue(tuple[str, bytes]):
    """A value that hasn't been decoded. One that wasn't read has None for its bytes."""


class _RawSerde(Serde):
    def loads_typed(self, data: tuple[str, bytes]) -> Any:
        return _RawValue(data)


def leaves_a_step_open(values: Mapping[str, Any]) -> bool:
    """Whether a checkpoint with these values, decoded or not, has an input, a send or a node to run."""
    has_sends = values.get(TASKS) not in (None, [], _NO_SENDS)
    return has_sends or START in values or bool(_triggered(values))


def _triggered(values: Mapping[str, Any]) -> set[str]:
    nodes = {name.removeprefix(_TRIGGER) for name in values if name.startswith(_TRIGGER)}
    for name in values:
        if name.startswith(_JOIN):  # join:a+b:c holds those of a and b that have ended.
            sources, _, node = name.removeprefix(_JOIN).rpartition(":")
            ended = _decoded(_PLAIN, values[name])
            if isinstance(ended, list | tuple):  # Before a deferred node, with a flag.
                ended = ended[0]
            if isinstance(ended, set) and set("+".join(ended).split("+")) == set(sources.split("+")):
                nodes.add(node)
    return nodes


@dataclass(frozen=True)
class Head:
    id: str
    values: dict[str, Any]
    writes: list[tuple[str, str, Any]]
    """What the open step's tasks have saved so far: task, channel, value."""

    @classmethod
    def read(cls, connection: Connection, thread_id: str, only: Collection[str] = _TO_RUN) -> "Head | None":
        """Only the channels in `only` are read with their values. The others' names say what is open."""
        query = "SELECT * FROM cuaderno.read_head(%s, %s)"
        found = connection.execute(query, [thread_id, [*only]], binary=True)
        if (first := found.fetchone()) is None:
            return None
        if first["format"] < 4:  # An old LangGraph's, whose sends stock has to gather.
            old = tables.checkpoint(connection, _RawSerde(), {"configurable": {"thread_id": thread_id}})
            return old and cls(
                old.checkpoint["id"], old.checkpoint["channel_values"], old.pending_writes or []
            )
        parts = [(part, _RawValue((part["kind"], part["body"]))) for part in found]
        writes = [(part, value) for part, value in parts if part["task"] is not None]
        writes.sort(key=lambda each: writes_sort_key(each[0]["path"], each[0]["task"], each[0]["place"]))
        return cls(
            first["id"],
            {part["name"]: value for part, value in parts if part["task"] is None},
            [(part["task"], part["name"], value) for part, value in writes],
        )

    def next_nodes(self, serde: Serde) -> set[str]:
        """The nodes that an edge or a `Send` has triggered."""
        return _triggered(self.values) | {send.node for send in _decoded(serde, self.values.get(TASKS)) or []}

    @property
    def unfinished(self) -> bool:
        return leaves_a_step_open(self.values) or self.interrupted

    @property
    def holds_input(self) -> bool:
        """Whether the checkpoint has an input that no step has taken into the state."""
        return START in self.values

    @property
    def interrupted(self) -> bool:
        return bool(self._interrupt_writes())

    def interrupts(self, serde: Serde) -> list[Interrupt]:
        return [each for write in self._interrupt_writes() for each in _decoded(serde.to_show(), write)]

    def _interrupt_writes(self) -> list[Any]:
        ended = {task for task, name, _ in self.writes if name not in _NO_RESULT}
        return [value for task, name, value in self.writes if name == INTERRUPT and task not in ended]

    def unread_input(self, serde: Serde) -> Any:
        """The input of a run that died before its first step."""
        return None if self.writes else _decoded(serde, self.values.get(START))

    def notes(self, serde: Serde) -> channel.Notes:
        """The notebook, with the open step's writes."""
        value = _decoded(serde, self.values.get(channel.CHANNEL))
        for _, name, write in self.writes:
            if name == channel.CHANNEL:
                value = channel.reduce(value, _decoded(serde, write))
        return channel.load(value)


def last_node_notes(connection: Connection, serde: Serde, thread_id: str, but: str) -> channel.Notes:
    """The notebook of the subgraph that ran last before the namespace `but`, those in tools aside."""
    found = connection.execute(
        """SELECT type, blob FROM (
               SELECT checkpoint_ns, checkpoint -> 'channel_versions' ->> %(channel)s AS version
               FROM checkpoints WHERE thread_id = %(thread)s AND checkpoint_ns NOT IN ('', %(but)s)
                   AND checkpoint_ns !~ 'tools:' ORDER BY checkpoint_id DESC LIMIT 1
           ) AS latest JOIN checkpoint_blobs USING (checkpoint_ns, version)
           WHERE thread_id = %(thread)s AND channel = %(channel)s""",
        {"thread": thread_id, "but": but, "channel": channel.CHANNEL},
        binary=True,
    ).fetchone()
    return channel.load(serde.loads_typed((found["type"], found["blob"]))) if found else channel.EMPTY


def names_interrupts(resume: object) -> bool:
    """Whether an answer maps interrupts' ids to values, as against being one bare value."""
    keys = list(resume) if isinstance(resume, dict) else []
    return bool(keys) and all(isinstance(key, str) and _INTERRUPT_ID.fullmatch(key) for key in keys)


def awaited_interrupts(connection: Connection, serde: Serde, task: dict[str, Any]) -> list[str]:
    """The ids of the interrupts that a task last raised."""
    return [interrupt.id for interrupt in _written(connection, serde, task, INTERRUPT)]


def withdrawable_answers(
    connection: Connection, serde: Serde, thread_id: str, ids: Collection[str]
) -> list[dict[str, Any]]:
    """The tasks that took these answers, unless a graph has saved a step since."""
    found = connection.execute(
        """SELECT thread_id, checkpoint_ns, checkpoint_id, task_id,
                  checkpoint_id = (SELECT max(checkpoint_id) FROM checkpoints
                                   WHERE thread_id = w.thread_id AND checkpoint_ns = w.checkpoint_ns) AS open
           FROM checkpoint_writes AS w WHERE thread_id = %s AND channel = %s""",
        [thread_id, RESUME],
    ).fetchall()
    tasks = [task for task in found if set(awaited_interrupts(connection, serde, task)) & set(ids)]
    return tasks if all(task["open"] for task in tasks) else []


def withdraw_answers(connection: Connection, serde: Serde, thread_id: str, ids: Collection[str]) -> None:
    """Make the tasks wait on these interrupts again."""
    for task in withdrawable_answers(connection, serde, thread_id, ids):
        kind, blob = serde.dumps_typed(_written(connection, serde, task, RESUME)[:-1])
        connection.execute(
            f"UPDATE checkpoint_writes SET type = %(type)s, blob = %(blob)s WHERE {_TASK}",
            task | {"channel": RESUME, "type": kind, "blob": blob},
        )


def _written(connection: Connection, serde: Serde, task: dict[str, Any], channel: str) -> list[Any]:
    found = connection.execute(
        f"SELECT type, blob FROM checkpoint_writes WHERE {_TASK}", task | {"channel": channel}
    )
    return [item for row in found for item in serde.loads_typed((row["type"], row["blob"]))]


def _decoded(serde: Serde, value: object) -> Any:
    return serde.loads_typed(value) if isinstance(value, _RawValue) else value
