"""Stop a run as a kill would, without leaving the test's process."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager

from cuaderno.core import faults


class Crash(BaseException):
    """Not an `Exception`, so that nothing in the graph catches it or records it as a failure."""


@contextmanager
def crash_at_step(step: int) -> Iterator[None]:
    """Raise `Crash` from a run once it has saved `step` checkpoints; it saves nothing after that.

    A turn's input takes two checkpoints, and then each model call and each round of tools takes one.
    """
    saved = itertools.count(1)
    crashed = False

    def hook(point: str) -> None:
        nonlocal crashed
        if point == "checkpoint.after" and next(saved) == step:
            crashed = True
        if crashed and point.startswith(("checkpoint.", "writes.")):
            raise Crash(f"Crashed after step {step}.")

    with faults.hooked(hook):
        yield
