"""Put a thread's messages back in place of their numbers."""

from collections.abc import Sequence
from typing import Any

from langchain_core.messages import BaseMessage
from langgraph.checkpoint.base import CheckpointTuple, PendingWrite

from cuaderno.database.pool import Connection
from cuaderno.threads import transcript
from cuaderno.upstream.serde import Ranges, Serde


class Loader:
    """Reads each message once, however many of the checkpoints that it is given refer to it."""

    def __init__(self, serde: Serde, thread_id: str) -> None:
        self._serde, self._thread_id = serde, thread_id
        self._loaded: dict[int, BaseMessage] = {}

    def checkpoint(self, connection: Connection, saved: CheckpointTuple) -> CheckpointTuple:
        stored = saved.checkpoint["channel_values"]
        values = dict(zip(stored, self.values(connection, [*stored.values()]), strict=True))
        writes = self.writes(connection, saved.pending_writes or [])
        return saved._replace(checkpoint=saved.checkpoint | {"channel_values": values}, pending_writes=writes)

    def writes(self, connection: Connection, writes: Sequence[PendingWrite]) -> list[PendingWrite]:
        values = self.values(connection, [value for _, _, value in writes])
        return [(task, name, value) for (task, name, _), value in zip(writes, values, strict=True)]

    def values(self, connection: Connection, values: Sequence[Any]) -> list[Any]:
        wanted = {number for value in values if isinstance(value, Ranges) for number in value.numbers()}
        if missing := wanted - self._loaded.keys():
            bodies = transcript.load(connection, self._thread_id, missing)
            self._loaded |= {number: self._serde.unpack(body) for number, body in bodies.items()}
        return [
            [self._loaded[number] for number in value.numbers()] if isinstance(value, Ranges) else value
            for value in values
        ]
