"""How much a block of code holds at once."""

import tracemalloc
from contextlib import contextmanager


@contextmanager
def peak():
    """Call what it gives, after the block, for the most bytes that Python had allocated within it."""
    found = []
    tracemalloc.start()
    try:
        yield lambda: found[0]
        found.append(tracemalloc.get_traced_memory()[1])
    finally:
        tracemalloc.stop()
