"""The insides of a compiled graph, and of the config that it passes to its checkpointer and nodes."""

import contextvars
import inspect
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config
from langgraph.pregel import Pregel
from langgraph.pregel._loop import PregelLoop
from langgraph.runtime import ExecutionInfo, Runtime

T = TypeVar("T")
Graph = Pregel[Any, Any, Any, Any]

_RUNTIME, _CHECKPOINTER, _PUSH = "__pregel_runtime", "__pregel_checkpointer", "__pregel_push"
_UPDATES = ("bulk_update_state", "abulk_update_state")


class _NothingToSave(Future[None]):
    def __await__(self) -> Iterator[None]:
        yield from ()


# A sub-agent with `checkpointer=False` inherits our `durability="sync"`, and LangGraph then waits for a save
# that it never began, with an AttributeError.
PregelLoop._put_checkpoint_fut = _saved = _NothingToSave()
_saved.set_result(None)


def is_graph(value: object) -> bool:
    return isinstance(value, Pregel)


def reducer_of(graph: Graph, channel: str) -> object:
    return getattr(graph.channels.get(channel), "operator", None)


def functions_in(graph: Graph) -> Iterator[object]:
    """The functions of its nodes and tools, and of its subgraphs'."""
    for each in (graph, *(subgraph for _, subgraph in graph.get_subgraphs(recurse=True))):
        for node in getattr(each, "nodes", {}).values():
            yield from _functions(getattr(node, "bound", None))


def _functions(runnable: object) -> Iterator[object]:
    """Its own, its tools', and those of what it wraps, as `with_retry` and `|` do."""
    yield getattr(runnable, "func", None)
    with suppress(TypeError):
        own = vars(runnable)
        inner = [own.get(name) for name in ("bound", "runnable", "first", "last")]
        inner += [*own.get("middle", ()), *getattr(runnable, "tools_by_name", {}).values()]
        for each in filter(None, inner):
            yield from _functions(each)


@dataclass(frozen=True)
class GraphCall:
    graph: Graph
    configurable: dict[str, Any]
    is_update: bool
    """It is `update_state`, or one of its like."""


def calls_on_the_stack() -> Iterator[GraphCall]:
    """The methods of graphs that are under way in this thread, the innermost first."""
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        names = frame.f_locals if frame.f_globals.get("__name__") == Pregel.__module__ else {}
        if isinstance(graph := names.get("self"), Pregel):
            given = (names.get("config") or {}).get("configurable", {})
            yield GraphCall(graph, given, frame.f_code.co_name in _UPDATES)


def checkpointer_in(config: RunnableConfig) -> object:
    """That of the graph whose node has this config."""
    return config.get("configurable", {}).get(_CHECKPOINTER)


def is_of_a_run(config: RunnableConfig) -> bool:
    """As against that of `get_state` and its like."""
    return _RUNTIME in config["configurable"]


def is_of_a_subgraphs_run(config: RunnableConfig) -> bool:
    given = config["configurable"]
    return _CHECKPOINTER in given and _RUNTIME in given and bool(given.get("checkpoint_ns"))


def is_of_a_send(config: RunnableConfig) -> bool:
    return _PUSH in config.get("metadata", {}).get("langgraph_path", ())


def as_in_a_node(function: Callable[[Runtime[Any]], T], config: RunnableConfig, thread_id: str) -> T:
    """Call it so that `get_config` and `get_runtime` work, though no node runs yet."""
    runtime: Runtime[Any] = config["configurable"].get(_RUNTIME) or Runtime()
    runtime = replace(runtime, execution_info=ExecutionInfo("", "", "", thread_id))
    context = contextvars.copy_context()
    seen: RunnableConfig = {**config, "configurable": {**config["configurable"], _RUNTIME: runtime}}
    context.run(var_child_runnable_config.set, seen)
    return context.run(function, runtime)


def graphs_above(config: RunnableConfig) -> list[str]:
    """For a subgraph's node, the task that runs each graph around it, as `node:id`, outermost first."""
    return str(config.get("configurable", {}).get("checkpoint_ns", "")).split("|")[:-1]


def agent_name(config: RunnableConfig) -> str:
    """The name that `create_agent` was given, or else that of the node that runs the agent."""
    node = (graphs_above(config) or ["agent"])[-1].partition(":")[0]
    return str(config.get("metadata", {}).get("lc_agent_name") or node)
