"""Named fault points, at which a test can pause, raise or kill the process."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

_hooks: list[Callable[[str], None]] = []


def point(name: str) -> None:
    """Tell the hooks that the code has reached this place. Outside tests there are none."""
    for hook in _hooks:
        hook(name)


@contextmanager
def hooked(hook: Callable[[str], None]) -> Iterator[None]:
    """Call `hook` with the name of each fault point that any thread of this process passes."""
    _hooks.append(hook)
    try:
        yield
    finally:
        _hooks.remove(hook)
