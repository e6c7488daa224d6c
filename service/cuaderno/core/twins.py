"""Async twins of the sync core. They wait in threads, so they belong to no event loop."""

import asyncio
import contextvars
import functools
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

# asyncio's default executor has six threads on two cores, and sync tools may be holding them all.
_EXECUTOR = ThreadPoolExecutor(max_workers=64, thread_name_prefix="cuaderno")


async def in_thread(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    call = functools.partial(function, *args, **kwargs)
    return await asyncio.get_running_loop().run_in_executor(_EXECUTOR, contextvars.copy_context().run, call)


def twin(function: Callable[P, T]) -> Callable[P, Coroutine[Any, Any, T]]:
    """The async twin of a function or method: `arecall = twin(recall)`."""

    @functools.wraps(function)
    async def waiting(*args: P.args, **kwargs: P.kwargs) -> T:
        return await in_thread(function, *args, **kwargs)

    waiting.__name__ = f"a{function.__name__}"
    return waiting
