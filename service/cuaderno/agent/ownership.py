"""Whose thread a graph is running, under `run` or under a plain `invoke`, and whether as a sub-agent."""

from dataclasses import dataclass, replace

from langchain_core.runnables import RunnableConfig
from langgraph.config import get_config
from langgraph.runtime import get_runtime

from cuaderno.agent.parts import Parts
from cuaderno.core import labels
from cuaderno.core.errors import Forbidden
from cuaderno.core.labels import Labels
from cuaderno.database.pool import Connection
from cuaderno.notebook.sharing import CALLED
from cuaderno.threads import functions, rows
from cuaderno.threads.address import TASK, Address, Member, address_in, checked_name, epoch_in
from cuaderno.threads.callers import ActorOf as ActorOf
from cuaderno.threads.callers import Callers
from cuaderno.upstream import names
from cuaderno.upstream.graphs import checkpointer_in


@dataclass(frozen=True)
class Owner:
    thread_id: str | None
    labels: Labels | None
    member: Member | None = None


def owner(parts: Parts, actor_of: ActorOf | None, *, claiming: bool = False) -> Owner:
    """With `claiming`, a thread that a plain invoke started becomes its scope's, and so does its input."""
    config = get_config()
    given = config.get("configurable", {})
    is_ours = _saves_with_us(config)
    task, epoch = config.get("metadata", {}).get(TASK) or (None, None)
    above, title = names.graphs_above(config), names.agent_name(config)
    if task and task != str(given.get("thread_id")):  # It was called with a thread id of its own.
        name = f"{title}{CALLED}{given.get('thread_id')}"
        row = parts.database.directly(lambda connection: rows.read(connection, task))
        member = Member(
            task, epoch, None, name, f"{task}|{name}", title, is_apart=True, has_own_thread=is_ours
        )
        whose = _owner(parts, actor_of, config, claiming) if is_ours or actor_of else Owner(None, None)
        if not row or not row.scope or whose.labels not in (None, labels.from_path(row.scope)):
            return whose
        return Owner(
            whose.thread_id if is_ours else task, whose.labels or labels.from_path(row.scope), member
        )

    whose = _owner(parts, actor_of, config, claiming)
    is_kept = whose.thread_id and (is_ours or whose.labels)
    if not above and (is_ours or not is_kept):
        return whose
    sent = parts.checkpointer.callers.sent
    path = [
        each if each.startswith(f"tools{CALLED}") or "|".join(above[:n]) in sent else each.partition(":")[0]
        for n, each in enumerate(above, 1)
    ]
    name = "|".join([*path, title.replace(CALLED, " ")])
    thread_id, at = whose.thread_id if is_kept else None, given.get("checkpoint_map", {}).get("")
    epoch = epoch_in(config) if thread_id else None
    return replace(whose, member=Member(thread_id, epoch, at, name, "|".join(above) or name, title))


def _owner(parts: Parts, actor_of: ActorOf | None, config: RunnableConfig, claiming: bool) -> Owner:
    given = config.get("configurable", {}).get("thread_id")
    thread_id = None if given is None else str(given)
    if thread_id and (address := address_in(config)):
        _check_option(actor_of, address)
        is_admitted = epoch_in(config) or _saves_with_us(config)
        if claiming and not is_admitted:
            _claim(parts, address)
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


def _saves_with_us(config: RunnableConfig) -> bool:
    """LangGraph's server wraps the checkpointer in one of its own, which passes attributes on."""
    return isinstance(getattr(checkpointer_in(config), "callers", None), Callers)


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
    settle = functions.settle_words(address.id, address.actor.role, step.checkpoint_id if step else None)

    def claim(connection: Connection, row: rows.Row | None) -> None:
        rows.claim(connection, row, address)
        functions.make(connection, settle)

    gate = functions.admit(address.id, None, labels.path(address.actor.labels), None, None)
    if functions.shortcut(parts.database, gate, settle) is None:
        rows.locked(parts.database, address.id, claim)
