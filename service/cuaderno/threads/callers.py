"""In whose name a graph opens a thread. The checkpointer asks before it reads anything.

`thread.run` and `thread.config` put the scope in the config. The `scope` option of a middleware or a node
doesn't, and LangGraph has no hook before it reads a checkpoint and doesn't tell its checkpointer which graph
is reading. So the graph is taken from the call stack. If it hides its agent, the program's own options are
asked. Unless they give one scope, a thread that has a scope stays closed.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config
from langgraph.runtime import Runtime

from cuaderno.core import labels
from cuaderno.core.caching import Recent
from cuaderno.core.errors import Forbidden
from cuaderno.core.labels import Actor, Labels
from cuaderno.database.pool import Database
from cuaderno.threads import address, rows
from cuaderno.threads.address import Address
from cuaderno.upstream.graphs import (
    Graph,
    as_in_a_node,
    calls_on_the_stack,
    functions_in,
    is_of_a_run,
    is_of_a_send,
    is_of_a_subgraphs_run,
)

ActorOf = Callable[[Runtime[Any]], Actor | None]

_OPTION = "cuaderno_scope"
_OPTIONS = 8
"""A program with more `scope` options than this makes them for each tenant or request."""
_HOW = "Pass scope.thread(name).config as the config."


@dataclass
class Stack:
    """What the call stack says of a read of the checkpointer."""

    graphs: list[Graph] = field(default_factory=list)
    """The graphs that are calling, the innermost first."""
    address: Address | None = None
    """From the config of an outer call. LangGraph reads a subgraph's state with a config of its own."""
    is_update: bool = False


@dataclass(frozen=True)
class _Named:
    """The scope that a call names, by its config or by its graphs' `scope` options."""

    address: Address | None
    has_options: bool = False
    failure: Exception | None = None
    is_guess: bool = False
    """The scope comes from nothing in the call, so it opens that scope's threads but claims no new one."""


@dataclass
class Callers:
    database: Database
    has_scope_options: bool = False
    """Whether this program tells its tenants apart by a `scope` option."""
    _options: set[ActorOf] | None = field(default_factory=set)
    """All the program's `scope` options, if they are few and none was made during a run."""
    sent: Recent = field(default_factory=Recent)
    """The namespaces of subgraphs that a `Send` has started, which their own nodes aren't told."""

    def declare(self, function: Callable[..., Any] | None, actor_of: ActorOf | None) -> None:
        """A graph that has this function in a node or a tool runs its threads for that scope."""
        setattr(function, _OPTION, actor_of)
        if actor_of is None:
            return
        self.has_scope_options = True
        options = self._options is not None and self._options | {actor_of}
        is_known = options and len(options) <= _OPTIONS and var_child_runnable_config.get() is None
        self._options = options if options and is_known else None

    def admit(self, config: RunnableConfig, stack: Stack) -> Address | None:
        """Raise `Forbidden` unless the thread is the caller's or nobody's. A write makes it the caller's."""
        given, thread_id = config["configurable"], address.thread_id(config)
        if is_of_a_send(config):
            self.sent.add(given.get("checkpoint_ns"))
        caller, graphs = address.address_in(config) or stack.address, stack.graphs
        if address.epoch_in(config) or not (caller or graphs):
            return caller  # Taking the lease checked it; or the program itself reads the checkpointer.
        named = _Named(caller) if caller else self._named(config, graphs)
        caller, options, failure = named.address, named.has_options, named.failure
        row = self.database.directly(lambda connection: rows.read(connection, thread_id))
        owner = row and row.scope
        if not caller:
            is_nested = is_of_a_subgraphs_run(config)
            if owner and (options or (self.has_scope_options and not is_nested)):
                problem = f"The thread {thread_id!r} belongs to a scope, and this call names none."
                raise Forbidden(f"{problem} {_HOW}") from failure
            if options and failure and is_of_a_run(config):
                raise failure
            if options and failure and stack.is_update:
                raise Forbidden(f"This call names no scope for the thread {thread_id!r}. {_HOW}") from failure
            return None
        if owner and owner != labels.path(caller.actor.labels):
            raise rows.not_yours(thread_id)
        if not owner and named.is_guess:
            return None
        if not owner and (is_of_a_run(config) or stack.is_update):
            # Under the lock, so that of two scopes that start it at once, one is refused.
            address.checked_name(caller.name, "A thread_id")
            rows.locked(self.database, thread_id, lambda c, row: rows.claim(c, row, caller))
        if is_of_a_run(config):
            address.put_in(config, caller)  # The run's own copy, which its saves carry.
        return caller

    def _named(self, config: RunnableConfig, graphs: Sequence[Graph]) -> _Named:
        thread_id, in_sight = address.thread_id(config), set(_options(graphs))
        outer = address.enclosing(config)  # A tool of another thread's run has started this one.
        is_hidden = not (in_sight or outer)
        options = (self._options or set()) if is_hidden else {each for each in in_sight if each}
        actors, failure = _asked(options, config)
        if len(actors) > 1 and not is_hidden:
            raise Forbidden(f"The `scope` options in this graph give different scopes. {_HOW}")
        actor = actors[0] if len(actors) == 1 and not failure else None
        if outer:
            actor = Actor((actor or outer.actor).labels, "agent")
        is_guess = is_hidden and bool(_asked(options, {"configurable": {"thread_id": thread_id}})[0])
        caller = Address(thread_id, actor, thread_id) if actor else None
        return _Named(caller, bool(options) and not is_hidden, failure, is_guess)


def on_the_stack(config: RunnableConfig | None) -> Stack:
    """The graphs that are reading with this config. The stack is only searched if it has no scope."""
    stack = Stack()
    if not config or "thread_id" not in config.get("configurable", {}) or address.address_in(config):
        return stack
    for call in calls_on_the_stack():
        stack.graphs.append(call.graph)
        stack.is_update |= len(stack.graphs) <= 2 and call.is_update
        if str(call.configurable.get("thread_id")) == address.thread_id(config):
            stack.address = stack.address or address.address_in({"configurable": call.configurable})
    return stack


def _options(graphs: Sequence[Graph]) -> Iterator[ActorOf | None]:
    functions = (each for graph in graphs for each in functions_in(graph))
    return (getattr(each, _OPTION) for each in functions if hasattr(each, _OPTION))


def _asked(options: Iterable[ActorOf], config: RunnableConfig) -> tuple[list[Actor], Exception | None]:
    """An actor for each scope that these `scope` options give, and an error that one of them raised."""
    actors, failure = dict[Labels, Actor](), None
    for option in options:
        try:
            if actor := as_in_a_node(option, config, address.thread_id(config)):
                actors.setdefault(actor.labels, actor)
        except Exception as error:  # noqa: BLE001 - such as the lack of a context, in `get_state`.
            failure = error
    return list(actors.values()), failure
