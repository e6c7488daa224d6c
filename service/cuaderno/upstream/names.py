"""The names that LangGraph gives to channels, tasks, interrupts and subgraphs."""

import re

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.serde.types import ERROR as ERROR
from langgraph.checkpoint.serde.types import INTERRUPT as INTERRUPT
from langgraph.checkpoint.serde.types import RESUME as RESUME
from langgraph.checkpoint.serde.types import TASKS as TASKS

COMMAND_TASK = "00000000-0000-0000-0000-000000000000"
"""The task id of the writes of a `Command` that is given as input."""

_INTERRUPT_ID = re.compile(r"[0-9a-f]{32}")


def names_interrupts(resume: object) -> bool:
    """Whether an answer maps interrupts' ids to values, as against being one bare value."""
    keys = list(resume) if isinstance(resume, dict) else []
    return bool(keys) and all(isinstance(key, str) and _INTERRUPT_ID.fullmatch(key) for key in keys)


def graphs_above(config: RunnableConfig) -> list[str]:
    """For a subgraph's node, the task that runs each graph around it, as `node:id`, outermost first."""
    return str(config.get("configurable", {}).get("checkpoint_ns", "")).split("|")[:-1]


def agent_name(config: RunnableConfig) -> str:
    """The name that `create_agent` was given, or else that of the node that runs the agent."""
    node = (graphs_above(config) or ["agent"])[-1].partition(":")[0]
    return str(config.get("metadata", {}).get("lc_agent_name") or node)
