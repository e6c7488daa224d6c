"""Read one checkpoint as stock `PostgresSaver` does, in a time that doesn't grow with the thread."""

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import CheckpointTuple, get_checkpoint_id, writes_sort_key
from langgraph.checkpoint.postgres import PostgresSaver

from cuaderno.database.pool import Connection
from cuaderno.threads.address import thread_id
from cuaderno.threads.serde import Serde


def checkpoint(connection: Connection, serde: Serde, config: RunnableConfig) -> CheckpointTuple | None:
    """Lists of messages come as `Ranges`."""
    thread, namespace = thread_id(config), config["configurable"].get("checkpoint_ns", "")
    query = "SELECT * FROM cuaderno.read_checkpoint(%s, %s, %s)"
    found = connection.execute(query, [thread, namespace, get_checkpoint_id(config) or None], binary=True)
    if (row := found.fetchone()) is None:
        return None
    saved = row["saved"]
    if saved["v"] < 4:  # An old LangGraph's, whose sends stock has to gather.
        return PostgresSaver(connection, serde=serde).get_tuple(config)

    def at(checkpoint_id: str) -> RunnableConfig:
        return {
            "configurable": {"thread_id": thread, "checkpoint_ns": namespace, "checkpoint_id": checkpoint_id}
        }

    values, writes = saved.get("channel_values") or {}, []
    for part in found:
        if part["task"] is not None:
            writes.append(part)
        elif part["kind"] != "empty":
            values[part["name"]] = serde.loads_typed((part["kind"], part["body"]))
    writes.sort(key=lambda part: writes_sort_key(part["path"], part["task"], part["place"]))
    return CheckpointTuple(
        at(saved["id"]),
        saved | {"channel_values": values},
        row["about"],
        at(row["parent"]) if row["parent"] else None,
        [(part["task"], part["name"], serde.loads_typed((part["kind"], part["body"]))) for part in writes],
    )
