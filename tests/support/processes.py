"""Real processes that start in milliseconds: forks of a server that has already imported LangGraph."""

import multiprocessing
import os
import signal
import time

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(["cuaderno.testing", "langchain.agents", "detect_secrets", "pytest"])


def spawn(function, *arguments):
    process = _context.Process(target=function, args=arguments, daemon=True)
    process.start()
    return process


def exit_code(process):
    process.join(120)
    return process.exitcode


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def freeze():
    os.kill(os.getpid(), signal.SIGSTOP)


def wait_until(condition, every=0.02):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(every)
