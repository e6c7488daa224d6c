"""The worker that the harness kills: it submits, meets a deploy that renames a node, and expires a thread."""

from collections import Counter
from datetime import timedelta

from langgraph.runtime import RunControl

from cuaderno import Cuaderno
from cuaderno.core import faults
from cuaderno.runs import controls, worker
from cuaderno.testing import FakeEmbedder
from tests.support import processes
from tests.support.agents import chain

INPUTS = ["a", "b", "c", "d"]
COMMITS = [
    "submit",
    "claim",
    "acquire",
    "request",
    "checkpoint",
    "writes",
    "end",
    "release",
    "settle",
    "expire",
]


def graph(memory, node="step"):
    return chain(memory.checkpointer, (node, lambda _: {"log": []}))


def fates(memory, scope):
    """The inputs that the graph has read, and those that are queued."""
    thread = scope.thread("task")
    return graph(memory).get_state(thread.config).values.get("log", []), [
        e.request_id for e in thread.queued()
    ]


def main(orders):
    visits = Counter()

    def hook(point):
        visits[point] += 1
        if (point, visits[point]) == (orders.point, orders.visit):
            processes.die()

    with (
        Cuaderno(orders.url, embedder=FakeEmbedder()) as memory,
        orders.journal.open("a", buffering=1) as accepted,
        faults.hooked(hook),
    ):
        parts, thread = memory._parts, memory.scope(orders.name).thread("task")
        for text in INPUTS:
            thread.submit("agent", {"log": [text]}, request_id=text)
            print(text, file=accepted)
        node = "renamed"  # It is refused, and the input held, if the last kill left a step open.
        while thread.queued():
            parts.database.directly(lambda c: c.execute("UPDATE cuaderno.queue SET due_at = now()"))
            if job := worker.claim(parts, thread.id, {"agent"}, 20, idle=True):
                job.run(worker.WorkerAgent(graph(memory, node)), RunControl())
                node = "step" if node == "renamed" else "renamed"

        old = memory.scope(orders.name, "old")
        if not old.learnings():
            old.thread("t").write_notes("## Facts\n- region: west")
            old.thread("t").finish()
        list(controls.expire(parts, old.labels, timedelta()))
