"""Callers who ask the same at once share one answer, so that a crowd of them takes one connection."""

import asyncio
from collections.abc import Callable
from typing import Generic, ParamSpec, TypeVar

from cuaderno.core.twins import in_thread

P = ParamSpec("P")
T = TypeVar("T")


class Coalesced(Generic[P, T]):
    def __init__(self, function: Callable[P, T]) -> None:
        self._function = function
        self._asked: dict[object, asyncio.Future[T]] = {}

    async def __call__(self, *args: P.args, **kwargs: P.kwargs) -> T:
        if (key := (args, *kwargs.items())) not in self._asked:
            self._asked[key] = asyncio.ensure_future(in_thread(self._function, *args, **kwargs))
            self._asked[key].add_done_callback(lambda _: self._asked.pop(key))
        return await asyncio.shield(self._asked[key])
