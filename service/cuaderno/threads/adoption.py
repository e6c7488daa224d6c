"""Take in a thread that stock `PostgresSaver` wrote to this database."""

from langchain_core.messages import BaseMessage
from langchain_core.runnables import RunnableConfig
from langgraph.constants import START

from cuaderno.core.errors import InvalidInput, NotFound
from cuaderno.database.pool import Connection
from cuaderno.threads import functions, rows, transcript, words
from cuaderno.threads.address import Address
from cuaderno.threads.checkpointer import Checkpointer
from cuaderno.upstream import tables


def adopt(checkpointer: Checkpointer, address: Address) -> None:
    """Give the thread its scope and name, and gather its transcript from its whole history."""
    database = checkpointer.database
    history = database.retrying(lambda connection: tables.history(connection, address.id))
    if not history:
        raise NotFound(f"This database has no checkpoints of a thread with the id {address.id!r}.")

    messages: dict[str, BaseMessage] = {}
    spoken: list[str] = []
    for id in history:  # One at a time: with stock, each holds all messages so far.
        config: RunnableConfig = {"configurable": {"thread_id": address.id, "checkpoint_id": id}}
        values = saved.checkpoint["channel_values"] if (saved := checkpointer.get_tuple(config)) else {}
        spoken += words.spoken(values.get(START))
        if isinstance(values.get("messages"), list):
            known = [message for message in values["messages"] if isinstance(message, BaseMessage)]
            messages |= {message.id or str(position): message for position, message in enumerate(known)}

    def take(connection: Connection, row: rows.Row | None) -> None:
        row = rows.claim(connection, row, address)
        if row.name not in (None, address.name):
            raise InvalidInput(f"The thread {address.id!r} is already in this scope, named {row.name!r}.")
        if row.name is None:
            transcript.store(connection, checkpointer.serde, row.id, [*messages.values()])
            # Saves through our checkpointer may have listed the later messages already.
            transcript.put_first(connection, row.id, [m.id for m in messages.values() if m.id])
            words.record(connection, row.id, spoken, address.actor.role)
            functions.make(connection, functions.settle_words(row.id, address.actor.role))

    rows.locked(database, address.id, take, "adopt")
