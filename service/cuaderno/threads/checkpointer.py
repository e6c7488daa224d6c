"""A checkpointer on stock `PostgresSaver`'s tables, with a lease check and messages stored once."""

import secrets
from collections.abc import AsyncIterator, Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from langchain_core.messages import BaseMessage, RemoveMessage
from langchain_core.runnables import RunnableConfig
from langgraph.channels import BinaryOperatorAggregate
from langgraph.checkpoint.base import (
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
    DeltaChannelHistory,
    PendingWrite,
)
from langgraph.constants import START

from cuaderno.core.errors import Cancelled, InvalidInput, NotFound, UnreadableState
from cuaderno.core.twins import in_thread, twin
from cuaderno.database.pool import Connection, Database
from cuaderno.notebook import channel
from cuaderno.notebook.channel import CHANNEL
from cuaderno.threads import functions, requests, retention, rows, saves, transcript
from cuaderno.threads.address import Address, address_in, carried, thread_id
from cuaderno.threads.callers import Callers, Stack, on_the_stack
from cuaderno.threads.saves import Committer
from cuaderno.threads.transcript import PackedMessages
from cuaderno.upstream import head, tables
from cuaderno.upstream.serde import Ranges, Serde
from cuaderno.upstream.tables import COMMAND_TASK, RESUME


class Checkpointer(BaseCheckpointSaver[str]):
    serde: Serde

    def __init__(self, database: Database, serde: Serde | None = None) -> None:
        super().__init__(serde=serde or Serde())
        self.database, self.callers = database, Callers(database)
        self._committer = Committer(database, self.serde)
        self.on_messages: Callable[[str], object] = lambda _: None
        """Told the id of a thread whose transcript may have grown."""

    def with_allowlist(self, extra_allowlist: Collection[tuple[str, ...]]) -> "Checkpointer":
        """A checkpointer that rebuilds these `(module, class name)`s and no other class of the user's."""
        narrower = Checkpointer(self.database, Serde({*(self.serde.only or ()), *extra_allowlist}))
        narrower.callers, narrower.on_messages = self.callers, self.on_messages
        return narrower

    def setup(self) -> None:
        """Nothing is left to do, since opening Cuaderno migrates. For programs written for stock."""

    def get_next_version(self, current: str | None, channel: None) -> str:
        """Ordered like stock's. The random part, which keeps forks apart, is shorter: versions are many."""
        return f"{int(str(current or 0).split('.')[0]) + 1:032}.{secrets.token_urlsafe(6)}"

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return self._opened(config, on_the_stack(config))

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return await in_thread(self._opened, config, on_the_stack(config))

    def list(
        self,
        config: RunnableConfig | None,
        *,
        filter: dict[str, Any] | None = None,
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> Iterator[CheckpointTuple]:
        return self._listed(config, on_the_stack(config), filter=filter, before=before, limit=limit)

    def get_delta_channel_history(
        self, *, config: RunnableConfig, channels: Sequence[str]
    ) -> Mapping[str, DeltaChannelHistory]:
        def read(connection: Connection) -> Mapping[str, DeltaChannelHistory]:
            histories = tables.stock(connection, self.serde).get_delta_channel_history(
                config=config, channels=channels
            )
            loader = _MessageLoader(self.serde, thread_id(config))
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
        save = saves.of_checkpoint(self.serde, config, checkpoint, metadata, new_versions)
        thread, address, fenced = thread_id(config), address_in(config), save.epoch is not None
        namespace, values = config["configurable"]["checkpoint_ns"], checkpoint["channel_values"]
        if not namespace:
            if CHANNEL in new_versions:
                save.notebook = channel.load(values.get(CHANNEL))
            if "messages" in new_versions and not isinstance(values.get("messages"), list):
                save.first.append(partial(self._list_deltas, config=config))
            save.starts = fenced and metadata.get("source") != "update"
            if not fenced and metadata.get("source") == "input":
                _refuse_internal_forms(values)
                words, role = transcript.words_in(values.get(START)), address.actor.role if address else None
                save.also.append(requests.start_plain_turn(thread, checkpoint["id"], words, role))
        is_cancelled = self._committer.commit(save)
        if not namespace and "messages" in new_versions:
            self.on_messages(thread)
        if is_cancelled and fenced:
            raise Cancelled("The run was cancelled. Its steps so far are saved.")
        saved = {"thread_id": config["configurable"]["thread_id"], "checkpoint_ns": namespace}
        return carried({"configurable": saved | {"checkpoint_id": checkpoint["id"]}}, address)

    def put_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        thread, save = thread_id(config), saves.of_writes(self.serde, config, writes, task_id, task_path)

        def mark_taken(connection: Connection) -> None:
            task = {**config["configurable"], "thread_id": thread, "task_id": task_id}
            requests.mark_taken(connection, thread, head.awaited_interrupts(connection, self.serde, task))

        if save.epoch and task_id == COMMAND_TASK:
            save.starts = True
        elif save.epoch and any(name == RESUME for name, _ in writes):
            save.first.append(mark_taken)
        self._committer.commit(save)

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
                retention.keep_latest(self.database, thread)

    asetup = twin(setup)
    # mypy wants an override by assignment to take any saver as `self`.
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
        found = self._listed(config, on_the_stack(config), filter=filter, before=before, limit=limit)
        while saved := await in_thread(lambda: next(found, None)):
            yield saved

    def _opened(self, config: RunnableConfig, stack: Stack) -> CheckpointTuple | None:
        caller = self.callers.admit(config, stack)
        saved = self.database.directly(lambda connection: self._read(connection, config))
        return saved and _addressed(saved, caller)

    def _listed(
        self, config: RunnableConfig | None, stack: Stack, **options: Any
    ) -> Iterator[CheckpointTuple]:
        is_one_thread = config and "thread_id" in config.get("configurable", {})
        caller = self.callers.admit(config, stack) if config and is_one_thread else None
        found = self.database.retrying(
            lambda connection: [*tables.stock(connection, self.serde).list(config, **options)]
        )
        loaders: dict[str, _MessageLoader] = {}
        for saved in found:
            thread = thread_id(saved.config)
            loader = loaders.setdefault(thread, _MessageLoader(self.serde, thread))
            yield _addressed(self.database.directly(partial(loader.checkpoint, saved=saved)), caller)

    def _read(self, connection: Connection, config: RunnableConfig) -> CheckpointTuple | None:
        saved = tables.checkpoint(connection, self.serde, config)
        return saved and _MessageLoader(self.serde, thread_id(config)).checkpoint(connection, saved)

    def _list_deltas(self, connection: Connection, config: RunnableConfig) -> None:
        """Enter in the transcript the messages of a `DeltaChannel`, which are only in the step's writes."""
        parent = config["configurable"].get("checkpoint_id") and self._read(connection, config)
        writes = [value for _, name, value in (parent and parent.pending_writes) or [] if name == "messages"]
        messages = [
            m for value in writes for m in transcript.as_messages(value) if not isinstance(m, RemoveMessage)
        ]
        if messages:
            transcript.store(connection, thread_id(config), PackedMessages(self.serde, messages, listed=True))


def adopt(checkpointer: Checkpointer, address: Address) -> None:
    """Take in a thread that stock wrote: give it its scope and name, and a transcript from its history."""
    database = checkpointer.database
    history = database.retrying(lambda connection: tables.history(connection, address.id))
    if not history:
        raise NotFound(f"This database has no checkpoints of a thread with the id {address.id!r}.")

    messages: dict[str, BaseMessage] = {}
    words: list[str] = []
    for id in history:  # One at a time: with stock, each holds all messages so far.
        config: RunnableConfig = {"configurable": {"thread_id": address.id, "checkpoint_id": id}}
        values = saved.checkpoint["channel_values"] if (saved := checkpointer.get_tuple(config)) else {}
        words += transcript.words_in(values.get(START))
        if isinstance(values.get("messages"), list):
            known = [message for message in values["messages"] if isinstance(message, BaseMessage)]
            messages |= {message.id or str(position): message for position, message in enumerate(known)}

    def take(connection: Connection, row: rows.ThreadRow | None) -> None:
        row = rows.claim(connection, row, address)
        if row.name not in (None, address.name):
            raise InvalidInput(f"The thread {address.id!r} is already in this scope, named {row.name!r}.")
        if row.name is None:
            packed = PackedMessages(checkpointer.serde, [*messages.values()], listed=True)
            transcript.store(connection, row.id, packed)
            # Saves through our checkpointer may have listed the later messages already.
            transcript.put_first(connection, row.id, [m.id for m in messages.values() if m.id])
            transcript.record_words(connection, row.id, words, address.actor.role)
            functions.call(connection, transcript.settle_words(address))

    rows.locked(database, address.id, take, "adopt")


class _MessageLoader:
    """Puts a thread's messages back in place of their numbers. It reads each message once."""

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
            bodies = transcript.bodies(connection, self._thread_id, missing)
            if len(bodies) < len(missing):
                raise UnreadableState(
                    f"Messages that a checkpoint of the thread {self._thread_id!r} refers to are gone."
                )
            self._loaded |= {number: self._serde.unpack(body) for number, body in bodies.items()}
        return [
            [self._loaded[number] for number in value.numbers()] if isinstance(value, Ranges) else value
            for value in values
        ]


def _addressed(saved: CheckpointTuple, caller: Address | None) -> CheckpointTuple:
    parent = saved.parent_config and carried(saved.parent_config, caller)
    return saved._replace(config=carried(saved.config, caller), parent_config=parent)


def _refuse_internal_forms(values: Mapping[str, Any]) -> None:
    """Refuse an input that would set more of the notebook than its text, such as who wrote an entry.

    A reducer can't tell a graph's input from a node's write. The checkpoint that holds the input can.
    """
    given = values.get(START)
    update = given.get(CHANNEL) if isinstance(given, Mapping) else getattr(given, CHANNEL, None)
    if update is None or isinstance(update, str):
        return
    trial = BinaryOperatorAggregate(dict, channel.reduce).from_checkpoint(values.get(CHANNEL, {}))
    trial.update([update])  # As the graph would, with `Overwrite` in any of its forms.
    if isinstance(trial.get(), str):
        return
    after, before = (channel.load(value) for value in (trial.get(), values.get(CHANNEL)))
    if after.model_copy(update={"refused": None}) not in (
        before.model_copy(update={"refused": None}),
        channel.EMPTY,
    ):
        raise InvalidInput(
            'As input, `notebook` takes Markdown text. Of an earlier state, pass state["notebook"]["text"].'
        )
