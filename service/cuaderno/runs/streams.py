"""A run that yields what its graph streams, and that can be refused before its first chunk is asked for."""

from collections.abc import AsyncGenerator, Callable, Generator, Sequence
from contextlib import aclosing, closing
from dataclasses import dataclass
from typing import Any, Literal, Self, cast

from cuaderno.core.errors import InvalidInput
from cuaderno.core.twins import in_thread
from cuaderno.runs.run import Run
from cuaderno.upstream.graphs import Graph
from cuaderno.upstream.names import INTERRUPT

Version = Literal["v1", "v2"]


@dataclass(frozen=True)
class Options:
    """LangGraph's own arguments to `stream`."""

    context: Any
    stream_mode: str | Sequence[str] | None
    subgraphs: bool
    version: Version

    def __post_init__(self) -> None:
        if self.version not in ("v1", "v2"):
            raise InvalidInput(f"version is 'v1' or 'v2', not {self.version!r}.")

    def replayed(self, run: Run) -> list[Any]:
        """What a request that has already run yields."""
        if self.stream_mode != "values" or (self.subgraphs and self.version == "v1"):
            return []
        state = run.result()
        if self.version == "v1":
            return [state]
        interrupts = tuple(state.pop(INTERRUPT, ())) if isinstance(state, dict) else ()
        return [{"type": "values", "ns": (), "data": state, "interrupts": interrupts}]


def started(run: Run, agent: Graph, options: Options) -> Generator[Any]:
    """The thread is taken now, and given back when the stream ends, is closed or is dropped."""

    def chunks() -> Generator[Any]:
        with run:
            arguments = run.begin()
            yield None
            if arguments:
                with closing(cast(Any, agent.stream(**arguments, **vars(options)))) as streamed:
                    yield from streamed
            else:
                yield from options.replayed(run)
            run.end()

    next(stream := chunks())
    return stream


class AsyncStream(AsyncGenerator[Any]):
    """Iterating takes the thread. To know sooner whether it can be had, await the stream first."""

    def __init__(self, make_run: Callable[[], Run], agent: Graph, options: Options) -> None:
        self._chunks, self._has_started = _chunks(make_run, agent, options), False

    def __await__(self) -> Generator[Any, None, Self]:
        return self._start().__await__()

    async def asend(self, value: None) -> Any:
        await self._start()
        return await self._chunks.asend(value)

    async def athrow(self, *error: Any) -> Any:
        return await self._chunks.athrow(*error)

    async def aclose(self) -> None:
        await self._chunks.aclose()

    async def _start(self) -> Self:
        if not self._has_started:
            self._has_started = True
            await anext(self._chunks)
        return self


async def _chunks(make_run: Callable[[], Run], agent: Graph, options: Options) -> AsyncGenerator[Any]:
    async with await in_thread(make_run) as run:
        arguments = await in_thread(run.begin)
        yield None
        if arguments:
            async with aclosing(cast(Any, agent.astream(**arguments, **vars(options)))) as streamed:
                async for chunk in streamed:
                    yield chunk
        else:
            for chunk in await in_thread(options.replayed, run):
                yield chunk
        await in_thread(run.end)
