"""Each call is written once, as a generator that yields what it waits for. A loop or an await then waits."""

import asyncio
import functools
import inspect
import time
from collections.abc import Awaitable, Callable, Coroutine, Generator
from typing import Any, NamedTuple, ParamSpec, TypeAlias, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


class Wait(NamedTuple):
    """The two ways to do one slow thing. Its result is sent to the generator, and its error thrown in."""

    blocking: Callable[[], Any]
    awaiting: Callable[[], Awaitable[Any]]


Steps: TypeAlias = Generator[Wait, Any, T]


def sleep(seconds: float) -> Steps[None]:
    yield Wait(lambda: time.sleep(seconds), lambda: asyncio.sleep(seconds))


def run(steps: Steps[T]) -> T:
    resume: Callable[[Any], Wait] = steps.send
    outcome = None
    while True:
        try:
            wait = resume(outcome)
        except StopIteration as end:
            return end.value  # type: ignore[no-any-return]
        try:
            resume, outcome = steps.send, wait.blocking()
        except BaseException as error:  # noqa: BLE001 - the generator cleans up, and raises it again.
            resume, outcome = steps.throw, error


async def arun(steps: Steps[T]) -> T:
    resume: Callable[[Any], Wait] = steps.send
    outcome = None
    while True:
        try:
            wait = resume(outcome)
        except StopIteration as end:
            return end.value  # type: ignore[no-any-return]
        try:
            resume, outcome = steps.send, await wait.awaiting()
        except BaseException as error:  # noqa: BLE001 - the generator cleans up, and raises it again.
            resume, outcome = steps.throw, error


def blocking(function: Callable[P, Steps[T]]) -> Callable[P, T]:
    """Make an ordinary method of a generator."""

    @functools.wraps(function)
    def method(*args: P.args, **kwargs: P.kwargs) -> T:
        return run(function(*args, **kwargs))

    # So that help() shows the result, and not the generator.
    signature = inspect.signature(function)
    result = signature.return_annotation
    result = result.removeprefix("Steps[")[:-1] if isinstance(result, str) else result.__args__[-1]
    method.__signature__ = signature.replace(return_annotation=result)  # type: ignore[attr-defined]
    return method


def twin(method: Callable[P, T]) -> Callable[P, Coroutine[Any, Any, T]]:
    """The async twin of a `blocking` method: `arecall = twin(recall)`."""
    function: Callable[P, Steps[T]] = method.__wrapped__  # type: ignore[attr-defined]

    @functools.wraps(method)
    async def waiting(*args: P.args, **kwargs: P.kwargs) -> T:
        return await arun(function(*args, **kwargs))

    waiting.__name__ = f"a{method.__name__}"
    return waiting
