"""The script that the harness kills. It journals what it does to a file, which no crash rolls back."""

import json
import os
import re
import sys
import time
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated
from unittest.mock import patch

from langchain_core.tools import InjectedToolCallId, tool
from langgraph.pregel import Pregel
from langgraph.types import Command, interrupt

from cuaderno import Cuaderno, DatabaseUnavailable, LeaseLost
from cuaderno.core import faults
from cuaderno.testing import FakeEmbedder, ScriptedModel, call
from tests.support import processes
from tests.support.agents import built_in, chain, text_of

TASK = "Do the parts, then get approval."
STEPS = [[0], [1, 2], [3], [4], [5]]
PARTS = [part for step in STEPS for part in step]
SUBGRAPH_PART, APPROVED_PART = 3, 5
FACT, PERSONS_FACT = "region: west", "owner: the data team"
DONE, DATABASE_GONE, TAKEN_OVER = 0, 10, 11


@dataclass(frozen=True)
class Orders:
    url: str
    name: str
    journal: Path
    point: str | None = None
    """The fault point at whose `visit`th visit the process signals itself."""
    visit: int = 1
    freezes: bool = False
    sabotage: str | None = None
    """`fencing` or `sync`: the safeguard to take away."""
    save_seconds: float = 0
    loses_answers: bool = False
    """Every third commit of a kind, from the first, seems to have lost its connection."""


def decide(prompt):
    """The next step, from the prompt alone. After each step it writes its notes."""
    calls = [each for message in prompt for each in getattr(message, "tool_calls", [])]
    notes = text_of(prompt) + " ".join(each["args"].get("content", "") for each in calls)
    noted = {int(part) for part in re.findall(r"\[x\] part (\d)", notes)}
    done = noted | {each["args"]["part"] for each in calls if each["name"] == "work"}
    if done != noted:
        status = "\n".join(f"- [x] part {part}" for part in sorted(done))
        return call("write_notes", content=f"## Status\n{status}\n## Facts\n- {FACT}")
    return next(([call("work", part=part) for part in step] for step in STEPS if step[0] not in done), "done")


def build(memory, note):
    @tool
    def work(part: int, call_id: Annotated[str, InjectedToolCallId]) -> str:
        """Do one part."""
        if part == APPROVED_PART:
            assert interrupt("May I?") == "yes"
        note("start", part, call_id)
        if part == SUBGRAPH_PART:
            chain(None, ("a", lambda _: {"log": ["a"]}), ("b", lambda _: {"log": ["b"]})).invoke({"log": []})
        faults.point("tool")
        return f"result {part} " + "word " * 250

    return built_in(memory, ScriptedModel(decide), [work], compact_at=1_700)


def main(orders):
    journal = os.open(orders.journal, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    visits = Counter()

    def note(*entry):
        os.write(journal, f"{json.dumps(entry)}\n".encode())

    def hook(point):
        visits[point] += 1
        if (point, visits[point]) == (orders.point, orders.visit):
            (processes.freeze if orders.freezes else processes.die)()
        if orders.loses_answers and point.endswith(".after") and visits[point] % 3 == 1:
            raise DatabaseUnavailable("The answer was lost.")
        if point in ("checkpoint.before", "writes.before"):
            time.sleep(orders.save_seconds)

    os.environ["CUADERNO_LEASE_SECONDS"] = "1" if orders.freezes else "30"
    try:
        with ExitStack() as stack:
            stack.enter_context(faults.hooked(hook))
            if orders.sabotage:
                stack.enter_context(_without(orders.sabotage))
            memory = stack.enter_context(Cuaderno(orders.url, embedder=FakeEmbedder()))
            agent, thread = build(memory, note), memory.scope(orders.name).thread("task")
            note("ready")
            if thread.status == "new":
                thread.add_note("facts", PERSONS_FACT)
            if "__interrupt__" in thread.run(agent, TASK, finish=True):
                thread.run(agent, Command(resume="yes"))
    except DatabaseUnavailable:
        sys.exit(DATABASE_GONE)
    except LeaseLost:
        sys.exit(TAKEN_OVER)


def _without(safeguard):
    if safeguard == "fencing":
        return patch("cuaderno.threads.rows.fence")
    invoke = Pregel.invoke
    return patch.object(
        Pregel, "invoke", lambda *given, **options: invoke(*given, **options | {"durability": "async"})
    )
