"""Small agents and graphs that several tests use."""

import operator
from typing import Annotated, TypedDict

from langchain.agents import create_agent
from langchain_core.messages import AIMessage, ToolMessage
from langgraph.graph import START, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

from cuaderno import NotebookState
from cuaderno.testing import ScriptedModel


def built_in(memory, model, tools=(), *, system_prompt=None, **options):
    return create_agent(
        model,
        list(tools),
        system_prompt=system_prompt,
        middleware=[memory.middleware(**options)],
        checkpointer=memory.checkpointer,
        store=memory.store,
    )


def hand_built(memory, model, tools=(), *, state=NotebookState, **options):
    tools = [*memory.tools(options.get("language", "en")), *tools]
    graph = StateGraph(state)
    graph.add_node("model", memory.node(model.bind_tools(tools), **options))
    graph.add_node("tools", ToolNode(tools))
    graph.add_edge(START, "model")
    graph.add_conditional_edges("model", tools_condition)
    graph.add_edge("tools", "model")
    return graph.compile(checkpointer=memory.checkpointer, store=memory.store)


def scripted(memory, script, tools=(), **options):
    model = ScriptedModel(script)
    return built_in(memory, model, tools, **options), model


def echo(memory, **options):
    return scripted(memory, lambda prompt: f"echo {prompt[-1].text}", **options)


class Log(TypedDict):
    log: Annotated[list, operator.add]


def chain(checkpointer, *nodes, state=Log, **options):
    """The nodes, one after the other."""
    graph = StateGraph(state).add_sequence(nodes)
    graph.add_edge(START, nodes[0][0] if isinstance(nodes[0], tuple) else nodes[0].__name__)
    return graph.compile(checkpointer=checkpointer, **options)


def text_of(messages):
    return "\n".join(message.text for message in messages)


def contents(messages):
    return [message.text for message in messages]


def results(messages):
    return [message.text for message in messages if isinstance(message, ToolMessage)]


def assert_calls_answered(messages):
    """Each call's result follows it directly, and no result is without its call."""
    waiting = set()
    for message in messages:
        if isinstance(message, ToolMessage):
            assert message.tool_call_id in waiting
            waiting.remove(message.tool_call_id)
        else:
            assert not waiting
            waiting = {call["id"] for call in message.tool_calls} if isinstance(message, AIMessage) else set()
    assert not waiting
