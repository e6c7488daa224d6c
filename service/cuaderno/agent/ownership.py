"""Whose thread a graph is running, under `run` or under a plain `invoke`."""

from dataclasses import dataclass

from langgraph.config import get_config
from langgraph.runtime import get_runtime

from cuaderno.agent.parts import Parts
from cuaderno.core import labels
from cuaderno.core.errors import Forbidden
from cuaderno.core.labels import Labels
from cuaderno.database.pool import Connection
from cuaderno.threads import calls, rows, words
from cuaderno.threads.address import Address, address_in, checked_name
from cuaderno.threads.callers import ActorOf as ActorOf
from cuaderno.threads.calls import Call


@dataclass(frozen=True)
class Owner:
    thread_id: str | None
    labels: Labels | None


def owner(parts: Parts, actor_of: ActorOf | None, *, claiming: bool = False) -> Owner:
    """With `claiming`, a thread that a plain invoke started becomes its scope's, and so does its input."""
    config = get_config()
    given = config.get("configurable", {}).get("thread_id")
    thread_id = None if given is None else str(given)
    if thread_id and (address := address_in(config)):
        _check_option(actor_of, address)
        return Owner(thread_id, address.actor.labels)
    actor = actor_of(get_runtime()) if actor_of else None
    if thread_id is None:
        return Owner(None, actor.labels if actor else None)
    if actor is None:
        row = parts.database.directly(lambda connection: rows.read(connection, thread_id))
        return Owner(thread_id, labels.from_path(row.scope) if row and row.scope else None)

    if claiming:
        _claim(parts, Address(thread_id, actor, checked_name(thread_id, "A thread_id")))
    return Owner(thread_id, actor.labels)


def _check_option(actor_of: ActorOf | None, address: Address) -> None:
    try:
        actor = actor_of(get_runtime()) if actor_of else None
    except Exception:  # noqa: BLE001 - it may read a context that a call with a scope needn't pass.
        return
    if actor and actor.labels != address.actor.labels:
        raise Forbidden(
            f"This agent's `scope` option gives {actor.labels!r}, but it runs in a thread of "
            f"{address.actor.labels!r}. Drop the option, or give the agent a thread of that scope."
        )


def _claim(parts: Parts, address: Address) -> None:
    step = get_runtime().execution_info
    settle = words.settling(address.id, address.actor.role, step.checkpoint_id if step else None)

    def claim(connection: Connection, row: rows.Row | None) -> None:
        rows.claim(connection, row, address)
        calls.make(connection, settle)

    gate = Call("admit", address.id, None, labels.path(address.actor.labels), None, None)
    if calls.shortcut(parts.database, gate, settle) is None:
        rows.locked(parts.database, address.id, claim)
