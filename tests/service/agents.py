"""Agents for workers in the tests."""

import os
import signal
import threading
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.tools import tool
from langgraph.types import interrupt

from cuaderno import Cuaderno
from cuaderno.api.worker import Worker
from cuaderno.testing import FakeEmbedder, ScriptedModel, call
from tests.support.agents import chain
from tests.support.processes import die, wait_until


def stepping(memory):
    """Two steps that journal themselves. The input names a folder, whose files steer the second."""

    def step(name):
        def run(state):
            folder = Path(state["log"][0])
            with (folder / "journal").open("a") as journal:
                print(name, os.getpid(), file=journal)
            if name == "b":
                wait_until(lambda: not (folder / "hold").exists())
                if (folder / "poison").exists():
                    wait_until((folder / "now").exists)
                    die()
            return {"log": [name]}

        return name, run

    return chain(memory.checkpointer, step("a"), step("b"), step("c"))


def asking(memory):
    def ask(name):
        return name, lambda _: {"log": [interrupt({"may I": name})]}

    return chain(memory.checkpointer, ask("a"), ask("b"))


@tool
def refund(order: int, amount: float, reason: str = "") -> str:
    """Refund an order."""
    return f"Refunded {amount} of {order}."


def approving(mode):
    """An agent that refunds each order that its input names, if a person approves."""

    def reply(prompt):
        if prompt[-1].type == "tool":
            return "Done."
        orders, _, reason = prompt[-1].text.partition(":")
        return [call("refund", order=int(each), amount=80, reason=reason) for each in orders.split()]

    def factory(memory):
        middleware = [memory.middleware(), HumanInTheLoopMiddleware({"refund": True}, interrupt_mode=mode)]
        return create_agent(
            ScriptedModel(reply), [refund], middleware=middleware, checkpointer=memory.checkpointer
        )

    return factory


def flaky(memory):
    """It fails, at great length, until the file that its input names exists."""

    def step(state):
        if not Path(state["log"][0]).exists():
            raise ValueError("no luck " * 320)
        return {"log": ["done"]}

    return chain(memory.checkpointer, step)


def worker_of(memory, factories, concurrency=2, attempts=3, finish_idle=None):
    idle = None if finish_idle is None else timedelta(seconds=finish_idle)
    return Worker(memory, factories, concurrency=concurrency, max_attempts=attempts, finish_idle=idle)


@contextmanager
def working(memory, factories, **options):
    worker = worker_of(memory, factories, **options)
    thread = threading.Thread(target=worker.work, daemon=True)
    thread.start()
    try:
        yield worker
    finally:
        worker.stop()
        thread.join()


def work(url):
    with Cuaderno(url, embedder=FakeEmbedder()) as memory:
        worker = worker_of(memory, {"stepping": stepping})
        signal.signal(signal.SIGTERM, lambda *_: worker.stop())
        worker.work()
