"""Questions about a compiled graph: can it run this thread, and is it the graph that left off?"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.graph import START, add_messages
from langgraph.types import Command, Overwrite

from cuaderno.core.errors import InvalidInput
from cuaderno.notebook import channel, rules
from cuaderno.notebook.render import render
from cuaderno.threads.checkpointer import Checkpointer
from cuaderno.threads.transcript import checked_messages
from cuaderno.upstream.graphs import Graph, is_graph, reducer_of
from cuaderno.upstream.head import Head
from cuaderno.upstream.serde import Serde


class OtherGraph(InvalidInput):
    """The graph is not the one that left the thread unfinished. That is no fault of the input."""


def check_usable(agent: Graph, checkpointer: Checkpointer) -> None:
    if not is_graph(agent):
        raise InvalidInput(f"The agent must be a compiled LangGraph graph, not {type(agent).__name__}.")
    theirs = agent.checkpointer
    if not isinstance(theirs, Checkpointer) or theirs.database.url != checkpointer.database.url:
        raise InvalidInput("The agent must be built with checkpointer=memory.checkpointer.")


def checked_input(agent: Graph, given: Any) -> Any:
    """Refuse what the `notebook` and `messages` channels would, before anything is recorded."""
    if isinstance(given, Command):
        return replace(given, update=checked_input(agent, given.update))
    for name, value in given.items() if isinstance(given, Mapping) else ():
        reducer = reducer_of(agent, name)
        if reducer is channel.reduce and value:
            # Of a state that is passed back, only the text counts: the rest says what a person wrote.
            text = value["text"] if isinstance(value, Mapping) and "text" in value else value
            given = {**given, name: render(rules.accept(text))}
        elif reducer is add_messages and not isinstance(value, Overwrite):
            checked_messages(value if isinstance(value, list) else [value])
    return given


def shape(agent: Graph) -> dict[str, Any]:
    """Node names as well, since every graph without a name is called LangGraph."""
    return {"name": agent.name, "nodes": sorted(agent.nodes)}


def check_same(agent: Graph, recorded: dict[str, Any] | None, head: Head | None, serde: Serde) -> None:
    """LangGraph would skip the open step of a node that is gone, and seem to finish. New nodes do no harm."""
    needed = set(recorded["nodes"]) if recorded else set()
    if head:
        needed |= head.next_nodes | head.sent_nodes(serde)
    if missing := sorted(needed - agent.nodes.keys()):
        difference = f"this one lacks its nodes {', '.join(missing)}"
    elif recorded and recorded["name"] != agent.name:
        difference = f"that was named {recorded['name']!r}, and this one {agent.name!r}"
    else:
        return
    raise OtherGraph(
        f"The thread was left unfinished by a different graph: {difference}. "
        "Resume it with that graph, or give up its open step with cancel(keep_queued=True)."
    )


def at_breakpoint(agent: Graph, config: RunnableConfig) -> bool:
    """Whether `interrupt_before` or `interrupt_after` stops the graph here. Resuming would walk past."""

    def stops(nodes: Any, state: Any) -> bool:
        names = {task.name for task in state.tasks} - {START}
        return bool(names if nodes == "*" else names & set(nodes))

    if not agent.interrupt_before_nodes and not agent.interrupt_after_nodes:
        return False
    state = agent.get_state(config)
    previous = state.tasks and state.parent_config and agent.get_state(state.parent_config)
    return stops(agent.interrupt_before_nodes, state) or bool(
        previous and stops(agent.interrupt_after_nodes, previous)
    )
