"""Which thread is meant and by whom, and how that travels in a LangGraph config."""

import functools
import hashlib
import uuid
from dataclasses import dataclass
from typing import Any

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config

from cuaderno.core import labels, limits, text
from cuaderno.core.errors import InvalidInput
from cuaderno.core.labels import Actor

# Keys that start with two underscores reach subgraphs, and stay out of stored metadata.
_ADDRESS = "__cuaderno_thread"
_EPOCH = "__cuaderno_epoch"
TASK = "cuaderno_task"
"""The key of a run's thread id and epoch in its metadata, which reaches even a graph on another thread."""

_path = functools.lru_cache(256)(labels.path)


@dataclass(frozen=True)
class Address:
    """A thread's id and name, with the scope and role that act on it."""

    id: str
    actor: Actor
    name: str

    def config(self, epoch: int | None = None) -> RunnableConfig:
        address = {"id": self.id, "labels": [*self.actor.labels], "role": self.actor.role, "name": self.name}
        return {
            "configurable": {"thread_id": self.id, _ADDRESS: address, **({_EPOCH: epoch} if epoch else {})}
        }


@dataclass(frozen=True)
class Member:
    """A sub-agent's place in a task."""

    thread_id: str | None
    """The task's thread, if it is one of ours."""
    epoch: int | None
    checkpoint: str | None
    """The checkpoint of the task's graph under which the sub-agent runs."""
    name: str
    """The same in every turn for a node, and a new one for each call of a tool and each `Send`."""
    run: str
    title: str
    is_apart: bool = False
    """It has a checkpointer or a thread id that isn't the task's, so its state says nothing of the task."""
    has_own_thread: bool = False
    """Its own thread is one of ours too, with a notebook."""


def checked_name(name: object, what: str = "A thread's name") -> str:
    name = text.checked(name, what, limits.NAME_CHARS)
    if text.storable(name) != name:
        raise InvalidInput(f"{what} can't hold NUL or half a surrogate pair.")
    return name


def name_key(actor: Actor, name: str) -> uuid.UUID:
    """A key that is unique for a name in a scope. It is also the id of a thread that came with none."""
    return uuid.UUID(bytes=hashlib.sha256(f"{labels.path(actor.labels)}:{name}".encode()).digest()[:16])


def thread_id(config: RunnableConfig) -> str:
    return str(config["configurable"]["thread_id"])


def address_in(config: RunnableConfig) -> Address | None:
    found = _ours(config).get(_ADDRESS)
    return None if found is None else _address(found)


def enclosing(config: RunnableConfig) -> Address | None:
    """The other thread in whose run this config is used, as by a tool that starts a graph."""
    for each in (config, var_child_runnable_config.get() or {}):
        if (found := each.get("configurable", {}).get(_ADDRESS)) and found["id"] != thread_id(config):
            return _address(found)
    return None


def put_in(config: RunnableConfig, address: Address) -> None:
    """Put the address in a config, in place of any address and lease that it has inherited."""
    config["configurable"].pop(_EPOCH, None)
    config["configurable"][_ADDRESS] = address.config()["configurable"][_ADDRESS]


def carried(config: RunnableConfig, address: Address | None) -> RunnableConfig:
    """A checkpoint's config with the address, so that it opens the thread again for the same caller."""
    return {"configurable": address.config()["configurable"] | config["configurable"]} if address else config


def epoch_in(config: RunnableConfig) -> int | None:
    return _ours(config).get(_EPOCH)


def scope_in(config: RunnableConfig) -> str | None:
    """The scope of the config's address, as a path."""
    found = _ours(config).get(_ADDRESS)
    return _path(tuple(found["labels"])) if found else None


def _address(found: dict[str, Any]) -> Address:
    return Address(found["id"], Actor(tuple(found["labels"]), found["role"]), found["name"])


def _ours(config: RunnableConfig) -> dict[str, Any]:
    """The config's `configurable`, unless its address is inherited from the run of another thread."""
    given = config.get("configurable", {})
    return given if _ADDRESS in given and given[_ADDRESS]["id"] == thread_id(config) else {}
