"""Agents for workers in the tests."""

import os
import signal
import threading
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from langgraph.types import interrupt

from cuaderno import Cuaderno
from cuaderno.api.worker import Worker
from cuaderno.testing import FakeEmbedder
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
