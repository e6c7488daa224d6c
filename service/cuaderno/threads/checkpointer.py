"""Stock `PostgresSaver`, one short transaction at a time, with a lease check and messages stored once."""

import secrets
import time
from collections.abc import AsyncIterator, Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

from langchain_core.messages import BaseMessage, RemoveMessage
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
    DeltaChannelHistory,
)
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.serde.types import RESUME
from langgraph.constants import START

from cuaderno.core.errors import Cancelled, InvalidInput, NotFound
from cuaderno.core.twins import in_thread, twin
from cuaderno.database.pool import Connection, Database
from cuaderno.notebook.channel import CHANNEL
from cuaderno.threads import answers, inbox, pruning, requests, rows, transcript, words
from cuaderno.threads.address import address_in, epoch_in, thread_id
from cuaderno.threads.loader import Loader
from cuaderno.threads.serde import Ranges, Serde, boxed

T = TypeVar("T")

_COMMAND_TASK = "00000000-0000-0000-0000-000000000000"
"""LangGraph's task id for the writes of a `Command` given as input."""
_FIRST_SAVE_SECONDS = 1.0
"""How long a new thread's writes may be ahead of its first checkpoint, which is saved beside them."""


class Checkpointer(BaseCheckpointSaver[str]):
    serde: Serde

    def __init__(self, database: Database, serde: Serde | None = None) -> None:
        super().__init__(serde=serde or Serde())
        self.database = database

    def with_allowlist(self, extra_allowlist: Collection[tuple[str, ...]]) -> "Checkpointer":
        """A checkpointer that rebuilds these `(module, class name)`s and no other class of the user's."""
        return Checkpointer(self.database, Serde({*(self.serde.only or ()), *extra_allowlist}))

    def setup(self) -> None:
        """Nothing is left to do, since opening Cuaderno migrates. For programs written for stock."""

    def get_next_version(self, current: str | None, channel: None) -> str:
        """Ordered like stock's. The random part, which keeps forks apart, is shorter: versions are many."""
        return f"{int(str(current or 0).split('.')[0]) + 1:032}.{secrets.token_urlsafe(6)}"

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return self.database.retrying(lambda connection: self._read(connection, config))

    def list(
        self,
        config: RunnableConfig | None,
        *,
        filter: dict[str, Any] | None = None,
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> Iterator[CheckpointTuple]:
        options: dict[str, Any] = {"filter": filter, "before": before, "limit": limit}
        found = self.database.retrying(lambda connection: [*self._stock(connection).list(config, **options)])
        loaders: dict[str, Loader] = {}
        for saved in found:
            thread = thread_id(saved.config)
            loader = loaders.setdefault(thread, Loader(self.serde, thread))
            yield self.database.retrying(partial(loader.checkpoint, saved=saved))

    def get_delta_channel_history(
        self, *, config: RunnableConfig, channels: Sequence[str]
    ) -> Mapping[str, DeltaChannelHistory]:
        def read(connection: Connection) -> Mapping[str, DeltaChannelHistory]:
            histories = self._stock(connection).get_delta_channel_history(config=config, channels=channels)
            loader = Loader(self.serde, thread_id(config))
            for history in histories.values():
                history["writes"] = loader.writes(connection, history["writes"])
                if "seed" in history:
                    (history["seed"],) = loader.values(connection, [history["seed"]])
            return histories

        return self.database.retrying(read)

    def put(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        thread, fenced = thread_id(config), epoch_in(config) is not None
        is_root = not config["configurable"].get("checkpoint_ns")
        source = metadata.get("source")

        def save(connection: Connection, row: rows.Row) -> tuple[RunnableConfig, bool]:
            values = {name: boxed(value) for name, value in checkpoint["channel_values"].items()}
            if is_root and CHANNEL in new_versions:
                inbox.note_saved(connection, thread, values.get(CHANNEL))
            for name in new_versions:
                listed = is_root and name == "messages"
                if name in values:
                    values[name] = self._stored(connection, thread, values[name], listed=listed)
                if listed and not isinstance(checkpoint["channel_values"].get(name), list):
                    self._list_deltas(connection, config)
            if is_root and fenced and source != "update":
                requests.mark_started(connection, thread)
            if is_root and not fenced and source == "input":
                address = address_in(config)
                spoken = words.spoken(checkpoint["channel_values"].get(START))
                role = (
                    address.actor.role
                    if address
                    else words.settled_role(connection, thread, checkpoint["id"])
                )
                words.record(connection, thread, spoken, role)
                requests.drop_unended(connection, thread)
            if is_root:
                rows.touch(connection, thread, reopen=not fenced, resume=not fenced)
            stored = checkpoint | {"channel_values": values}
            return self._stock(connection).put(config, stored, metadata, new_versions), row.abandoned

        opens = is_root and not config["configurable"].get("checkpoint_id")
        saved, cancelled = self._saving(config, save, "checkpoint", opens=opens)
        if cancelled and fenced:
            raise Cancelled("The run was cancelled. Its steps so far are saved.")
        return saved

    def put_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        def save(connection: Connection, row: rows.Row) -> None:
            if epoch_in(config) and task_id == _COMMAND_TASK:
                requests.mark_started(connection, row.id)
            elif epoch_in(config) and any(name == RESUME for name, _ in writes):
                task = {**config["configurable"], "thread_id": row.id, "task_id": task_id}
                requests.mark_taken(connection, row.id, answers.awaited(connection, self.serde, task))
            stored = [(name, self._stored(connection, row.id, value)) for name, value in writes]
            self._stock(connection).put_writes(config, stored, task_id, task_path)

        self._saving(config, save, "writes", opens=False)

    def delete_thread(self, thread_id: str) -> None:
        thread = str(thread_id)
        rows.locked(self.database, thread, lambda connection, _: rows.delete(connection, thread), "delete")

    def prune(self, thread_ids: Sequence[str], *, strategy: str = "keep_latest") -> None:
        if strategy not in ("keep_latest", "delete") or isinstance(thread_ids, str):
            raise InvalidInput(
                "prune takes a list of thread ids, and the strategy 'keep_latest' or 'delete'."
            )
        for thread in map(str, thread_ids):
            if strategy == "delete":
                self.delete_thread(thread)
            else:
                pruning.keep_latest(self.database, thread)

    asetup = twin(setup)
    # mypy wants an override by assignment to take any saver as `self`.
    aget_tuple = twin(get_tuple)  # type: ignore[arg-type]
    aget_delta_channel_history = twin(get_delta_channel_history)  # type: ignore[arg-type]
    aput = twin(put)  # type: ignore[arg-type]
    aput_writes = twin(put_writes)  # type: ignore[arg-type]
    adelete_thread = twin(delete_thread)  # type: ignore[arg-type]
    aprune = twin(prune)  # type: ignore[arg-type]

    async def alist(
        self,
        config: RunnableConfig | None,
        *,
        filter: dict[str, Any] | None = None,
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> AsyncIterator[CheckpointTuple]:
        found = self.list(config, filter=filter, before=before, limit=limit)
        while saved := await in_thread(lambda: next(found, None)):
            yield saved

    def _stock(self, connection: Connection) -> PostgresSaver:
        return PostgresSaver(connection, serde=self.serde)

    def _read(self, connection: Connection, config: RunnableConfig) -> CheckpointTuple | None:
        saved = self._stock(connection).get_tuple(config)
        return saved and Loader(self.serde, thread_id(config)).checkpoint(connection, saved)

    def _stored(self, connection: Connection, thread: str, value: object, *, listed: bool = False) -> object:
        """Store a list of messages, and return their numbers in its place."""
        if isinstance(value, list) and value and all(isinstance(item, BaseMessage) for item in value):
            return Ranges.of(transcript.store(connection, self.serde, thread, value, listed=listed))
        return value

    def _saving(
        self, config: RunnableConfig, save: Callable[[Connection, rows.Row], T], name: str, *, opens: bool
    ) -> T:
        """Run `save` under the thread's lock, if allowed. One that `opens` may reuse a deleted id."""
        thread, address, epoch = thread_id(config), address_in(config), epoch_in(config)

        def guarded(connection: Connection, row: rows.Row | None) -> T:
            rows.fence(connection, row, epoch)
            if row is None and not opens and rows.was_deleted(connection, thread):
                raise NotFound(f"The thread {thread!r} was deleted, so this run can save nothing more.")
            row = rows.claim(connection, row, address) if address else row or rows.create(connection, thread)
            return save(connection, row)

        deadline = time.monotonic() + _FIRST_SAVE_SECONDS
        while True:
            try:
                return rows.locked(self.database, thread, guarded, name)
            except NotFound:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.05)

    def _list_deltas(self, connection: Connection, config: RunnableConfig) -> None:
        """A `DeltaChannel` keeps its messages in the step's writes, and none in the checkpoint."""
        parent = config["configurable"].get("checkpoint_id") and self._read(connection, config)
        writes = [value for _, name, value in (parent and parent.pending_writes) or [] if name == "messages"]
        messages = [
            m for value in writes for m in transcript.as_messages(value) if not isinstance(m, RemoveMessage)
        ]
        if messages:
            transcript.store(connection, self.serde, thread_id(config), messages, listed=True)
