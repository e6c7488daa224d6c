"""In whose name a graph opens a thread. The checkpointer asks before it reads anything.

`thread.run` and `thread.config` put the scope in the config. The `scope` option of a middleware or a node
doesn't, and LangGraph has no hook before it reads a checkpoint and doesn't tell its checkpointer which graph
is reading. So the graph is taken from the call stack. If its option can't be found or gives no scope,
a thread that has a scope stays closed.
"""

import contextvars
import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config
from langgraph.pregel import Pregel
from langgraph.runtime import ExecutionInfo, Runtime

from cuaderno.core import labels
from cuaderno.core.errors import Forbidden
from cuaderno.core.labels import Actor
from cuaderno.database.pool import Database
from cuaderno.threads import address, rows
from cuaderno.threads.address import Address

ActorOf = Callable[[Runtime[Any]], Actor | None]
Graph = Pregel[Any, Any, Any, Any]

_OPTION = "cuaderno_scope"
_RUNTIME, _PARENTS_CHECKPOINTER = "__pregel_runtime", "__pregel_checkpointer"


@dataclass
class Stack:
    graphs: list[Graph] = field(default_factory=list)
    """Those that are calling, the innermost first."""
    address: Address | None = None
    """From the config of an outer call. LangGraph reads a subgraph's state with a config of its own."""


@dataclass
class Callers:
    database: Database
    has_scope_options: bool = False
    """Whether this program tells its tenants apart by a `scope` option."""

    def declare(self, function: Callable[..., Any] | None, actor_of: ActorOf) -> None:
        """A graph that has this function in a node or a tool runs its threads for that scope."""
        setattr(function, _OPTION, actor_of)
        self.has_scope_options = True

    def admit(self, config: RunnableConfig, stack: Stack) -> Address | None:
        """Raise `Forbidden` unless the thread is the caller's or nobody's. A run makes it the caller's."""
        given, thread_id = config["configurable"], address.thread_id(config)
        caller, graphs = address.address_in(config) or stack.address, stack.graphs
        if address.epoch_in(config) or not (caller or graphs):
            return caller  # Taking the lease checked it; or the program itself reads the checkpointer.
        option, failure = None if caller else next(_options(graphs), None), None
        if not caller:
            try:
                actor = option and _ask(option, config)
            except Exception as error:  # noqa: BLE001 - such as the lack of a context, in `get_state`.
                actor, failure = None, error
            if outer := address.enclosing(config):  # A tool of another thread's run has started this one.
                actor = Actor((actor or outer.actor).labels, "agent")
            caller = Address(thread_id, actor, thread_id) if actor else None

        row = self.database.directly(lambda connection: rows.read(connection, thread_id))
        owner = row and row.scope
        if not caller:
            is_nested = _PARENTS_CHECKPOINTER in given and _RUNTIME in given and given.get("checkpoint_ns")
            if owner and (option or (self.has_scope_options and not is_nested)):
                raise Forbidden(
                    f"The thread {thread_id!r} belongs to a scope, and this call names none. "
                    "Pass scope.thread(name).config as the config."
                ) from failure
            return None
        if owner and owner != labels.path(caller.actor.labels):
            raise rows.not_yours(thread_id)
        if _RUNTIME in given:
            if not owner:  # Under the lock, so that of two scopes that start it at once, one is refused.
                address.checked_name(caller.name, "A thread_id")
                rows.locked(self.database, thread_id, lambda c, row: rows.claim(c, row, caller))
            address.put_in(config, caller)  # The run's own copy, which its saves carry.
        return caller


def on_the_stack(config: RunnableConfig | None) -> Stack:
    """It is needed only if the config has no scope."""
    stack, frame = Stack(), inspect.currentframe()
    if not config or "thread_id" not in config.get("configurable", {}) or address.address_in(config):
        return stack
    while frame := frame and frame.f_back:
        names = frame.f_locals if frame.f_globals.get("__name__") == Pregel.__module__ else {}
        if isinstance(graph := names.get("self"), Pregel):
            stack.graphs.append(graph)
            outer = (names.get("config") or {}).get("configurable", {})
            if str(outer.get("thread_id")) == address.thread_id(config):
                stack.address = stack.address or address.address_in({"configurable": outer})
    return stack


def _options(graphs: Sequence[Graph]) -> Iterator[ActorOf]:
    for graph in graphs:
        for each in (graph, *(subgraph for _, subgraph in graph.get_subgraphs(recurse=True))):
            for node in getattr(each, "nodes", {}).values():
                yield from _declared(getattr(node, "bound", None))


def _declared(runnable: object) -> Iterator[ActorOf]:
    """In it, in its tools, or in what it wraps, as `with_retry` and `|` do."""
    if option := getattr(getattr(runnable, "func", None), _OPTION, None):
        yield option
    with suppress(TypeError):
        own = vars(runnable)
        inner = [own.get(name) for name in ("bound", "runnable", "first", "last")]
        for each in filter(None, [*inner, *getattr(runnable, "tools_by_name", {}).values()]):
            yield from _declared(each)


def _ask(option: ActorOf, config: RunnableConfig) -> Actor | None:
    """As in a node, where the function may call `get_config` or `get_runtime`."""
    runtime: Runtime[Any] = config["configurable"].get(_RUNTIME) or Runtime()
    runtime = replace(runtime, execution_info=ExecutionInfo("", "", "", address.thread_id(config)))
    context = contextvars.copy_context()
    seen: RunnableConfig = {**config, "configurable": {**config["configurable"], _RUNTIME: runtime}}
    context.run(var_child_runnable_config.set, seen)
    return context.run(option, runtime)
