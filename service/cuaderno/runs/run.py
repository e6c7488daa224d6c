"""One call of `run` or `stream`, as a state machine: all that happens before and after the graph runs.

    New ─► Leased ─► Open ─► Running ──┐
                │      └───► Replaying ┼─► Ended ─► Closed
                └──────────► Resting ──┘

On a thread that is free and at rest, New leads straight to Running, in one statement, and a request that has
already ended goes from Leased to Replaying. An error leads to Ended, through Failed if a request can fail.
All work that can raise is done in `_step`, so that the lease is given back whatever goes wrong.
"""

import asyncio
import logging
import threading
from collections.abc import AsyncGenerator, Callable, Generator, Sequence
from contextlib import aclosing, closing, suppress
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, cast

from langchain_core.runnables import RunnableConfig
from langgraph.errors import GraphDrained

from cuaderno.agent.parts import Parts
from cuaderno.core.errors import (
    Cancelled,
    DatabaseError,
    DatabaseUnavailable,
    InvalidInput,
    LeaseLost,
    NotFound,
)
from cuaderno.core.twins import in_thread
from cuaderno.runs import inputs
from cuaderno.runs.finish import consolidate, end_task
from cuaderno.runs.inputs import RunInput
from cuaderno.runs.turns import GraphArguments, LeasedGraph, Situation, Turn
from cuaderno.threads import requests, transcript
from cuaderno.threads.address import Address
from cuaderno.threads.leases import Lease
from cuaderno.threads.requests import Request
from cuaderno.upstream.graphs import Graph
from cuaderno.upstream.head import Head
from cuaderno.upstream.tables import INTERRUPT

log = logging.getLogger(__name__)

StreamVersion = Literal["v1", "v2"]

_STOPPED_FROM_OUTSIDE = (LeaseLost, DatabaseUnavailable, Cancelled, GraphDrained)
"""These are no failure of the graph."""


class _New:
    """Nothing is held, and nothing recorded."""


class _Leased:
    """The lease is held. What the call stands for depends on where the thread stands."""


@dataclass(frozen=True)
class _Open:
    """A request is recorded and hasn't ended. The graph may have had part of its input before."""

    turn: Turn
    request: Request
    given: Any


@dataclass(frozen=True)
class _Running:
    """The caller runs the graph with these arguments."""

    request: Request
    arguments: GraphArguments


@dataclass(frozen=True)
class _Replaying:
    """The graph has already done this request's work, so the caller gets the stored outcome."""

    turn: Turn
    request: Request


@dataclass(frozen=True)
class _Resting:
    """There is no input and nothing to resume, so the caller gets the thread's state."""

    turn: Turn


@dataclass(frozen=True)
class _Failed:
    """An error is to be recorded as the thread's."""

    error: BaseException


class _Ended:
    """All is recorded, and only the lease is left to give back."""


class _Closed:
    """Nothing is held any more."""


_State = _New | _Leased | _Open | _Running | _Replaying | _Resting | _Failed | _Ended | _Closed
_NEXT: dict[type[_State], set[type[_State]]] = {
    _New: {_Running, _Leased, _Ended},
    _Leased: {_Open, _Replaying, _Resting, _Ended},
    _Open: {_Running, _Replaying, _Failed, _Ended},
    _Running: {_Failed, _Ended},
    _Replaying: {_Failed, _Ended},
    _Resting: {_Ended},
    _Failed: {_Ended},
    _Ended: {_Closed},
    _Closed: set(),
}
_CALLERS_TURN = (_Running, _Replaying, _Resting, _Closed)
"""The states in which entering a run stops."""


class Run:
    """Entering it starts the turn, and gives the graph's arguments, or None if the graph needn't run.

    Leaving it records how the turn ended and gives the lease back.
    """

    def __init__(
        self, parts: Parts, address: Address, agent: Graph, asked: RunInput, config: RunnableConfig
    ) -> None:
        self._parts, self._address, self.agent = parts, address, agent
        self._asked = replace(asked, given=inputs.checked_input(agent, asked.given))
        self._lease = Lease(parts.database, address, parts.lease_seconds)
        self._graph = LeasedGraph(agent, self._lease, config)
        self._state: _State = _New()
        # A cancelled coroutine leaves a step running in its thread, and the abort has to come after it.
        self._one_step = threading.RLock()

    def invoke(self, context: Any) -> Any:
        with self as arguments:
            return self.agent.invoke(**arguments, context=context) if arguments else self.result()

    async def ainvoke(self, context: Any) -> Any:
        async with self as arguments:
            if arguments:
                return await self.agent.ainvoke(**arguments, context=context)
            return await in_thread(self.result)

    def stream(self, options: "StreamOptions") -> Generator[Any]:
        """The thread is taken now, and given back when the stream ends, is closed or is dropped."""

        def chunks() -> Generator[Any]:
            with self as arguments:
                yield None
                if arguments:
                    with closing(cast(Any, self.agent.stream(**arguments, **vars(options)))) as streamed:
                        yield from streamed
                else:
                    yield from options.replayed(self.result)

        next(stream := chunks())
        return stream

    def result(self) -> Any:
        """The state that the graph returned, or would have, where it needn't run."""
        match self._state:
            case _Replaying(turn, request):
                return turn.outcome(request, is_asked_by_id=bool(self._asked.request_id))
            case _Resting(turn):
                return turn.state()
        raise RuntimeError("Only a run that replays or rests has a stored result.")

    def __enter__(self) -> GraphArguments | None:
        state = self._advance(_CALLERS_TURN)
        return state.arguments if isinstance(state, _Running) else None

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if error is None:
            self._advance(_Closed)
        else:
            self._abort(error)

    async def __aenter__(self) -> GraphArguments | None:
        try:
            return await in_thread(self.__enter__)
        except asyncio.CancelledError as error:
            await self.__aexit__(None, error, None)
            raise

    async def __aexit__(self, _: object, error: BaseException | None, __: object) -> None:
        if error is not None:
            return await asyncio.shield(in_thread(self._abort, error))
        try:
            await in_thread(self._advance, _Closed)
        except asyncio.CancelledError as cancel:
            await self.__aexit__(None, cancel, None)
            raise

    def _move(self, state: _State) -> None:
        """The one place where the state changes."""
        if type(state) not in _NEXT[type(self._state)]:
            raise RuntimeError(f"A run can't go from {type(self._state).__name__} to {type(state).__name__}.")
        self._state = state

    def _advance(self, until: type | tuple[type, ...]) -> _State:
        with self._one_step:
            try:
                while not isinstance(self._state, until):
                    self._move(self._step(self._state))
            except BaseException as error:
                self._abort(error)
                raise
            return self._state

    def _abort(self, error: BaseException) -> None:
        """Close the run after an error, which is recorded if the state has a request that it fails."""
        with self._one_step:
            allowed = _NEXT[type(self._state)]
            if _Ended in allowed:
                is_failure = isinstance(error, Exception) and not isinstance(error, _STOPPED_FROM_OUTSIDE)
                is_pruned = isinstance(self._state, _Replaying) and isinstance(error, NotFound)
                fails = is_failure and _Failed in allowed and not is_pruned
                self._move(_Failed(error) if fails else _Ended())
                self._advance(_Closed)

    def _step(self, state: _State) -> _State:
        """Do the work that ends a state, and return the next one."""
        match state:
            case _New():
                return self._take_thread()
            case _Leased():
                return self._choose_request()
            case _Open(turn, request, given):
                arguments = turn.arguments(request, given)
                return _Running(request, arguments) if arguments else _Replaying(turn, request)
            case _Running(request) | _Replaying(_, request) if request.is_resumable:
                self._end_request(request)
            case _Replaying(turn, request) if not turn.is_past(request):
                self._wrap_up(turn.now, consolidates=self._asked.consolidate or request.consolidate)
            case _Resting(turn):
                self._wrap_up(turn.now, consolidates=self._asked.consolidate)
            case _Failed(error):
                reason = f"{type(error).__name__}: {error}"
                # If this fails too, the thread shows as stalled, and the caller gets the first error.
                with suppress(DatabaseError, LeaseLost):
                    self._lease.write(lambda c: requests.fail(c, self._address.id, reason), "fail")
            case _Ended():
                self._lease.release()
                return _Closed()
        return _Ended()

    def _take_thread(self) -> _Running | _Leased:
        asked = self._asked
        if asked.is_plain:
            request = inputs.request_for(self._parts.serde, self.agent, asked, asked.given)
            if started := self._lease.start_turn(request, transcript.words_in(asked.given), asked.role):
                return _Running(started, self._graph.arguments(asked.given))
        self._lease.acquire(creates=not asked.queued)
        return _Leased()

    def _choose_request(self) -> _Open | _Replaying | _Resting:
        parts = self._parts
        now = parts.database.directly(lambda c: Situation.read(c, parts.serde, self._address.id))
        turn = Turn(parts.database, self._graph, now)
        if (chosen := turn.choose(self._asked)) is None:
            return _Resting(turn)
        request, given = chosen
        return _Open(turn, request, given) if request.is_resumable else _Replaying(turn, request)

    def _end_request(self, request: Request) -> None:
        """The graph has stopped, at its end or at an interrupt."""
        lease, thread_id = self._lease, self._address.id
        if not (request.finish or request.consolidate) and lease.end_turn(request):
            return
        head = self._parts.database.directly(lambda connection: Head.read(connection, thread_id))
        if head and head.unfinished:
            lease.write(lambda connection: requests.end(connection, thread_id, "waiting"), "end")
        elif request.finish:
            end_task(self._parts, self._address, lease.epoch)
        elif not (request.consolidate and (self._consolidate() or lease.end_turn(request))):
            lease.write(lambda connection: requests.end(connection, thread_id, "done"), "end")

    def _wrap_up(self, now: Situation, *, consolidates: bool) -> None:
        """Finish or consolidate, as asked, a thread whose graph had stopped before this call."""
        if now.has_open_step:
            return
        if self._asked.finish:
            end_task(self._parts, self._address, self._lease.epoch)
        elif consolidates:
            self._consolidate()

    def _consolidate(self) -> bool:
        """Whether a consolidation was saved, which ends the request. A failure leaves the turn its answer."""
        try:
            return consolidate(self._parts, self._address, self._lease.epoch) is not None
        except LeaseLost:
            raise
        except Exception as error:  # noqa: BLE001 - whatever an embedder raises, the notes can wait.
            log.warning(
                "The turn was not consolidated (%s). Its notes wait for the next consolidation.",
                type(error).__name__,
                extra={"fields": {"thread_id": self._address.id}},
            )
            return False


@dataclass(frozen=True)
class StreamOptions:
    """LangGraph's own arguments to `stream`."""

    context: Any
    stream_mode: str | Sequence[str] | None
    subgraphs: bool
    version: StreamVersion

    def __post_init__(self) -> None:
        if self.version not in ("v1", "v2"):
            raise InvalidInput(f"version is 'v1' or 'v2', not {self.version!r}.")

    def replayed(self, result: Callable[[], Any]) -> list[Any]:
        """The chunks of a request that has already run, given what reads its final state."""
        if self.stream_mode != "values" or (self.subgraphs and self.version == "v1"):
            return []
        state = result()
        if self.version == "v1":
            return [state]
        interrupts = tuple(state.pop(INTERRUPT, ())) if isinstance(state, dict) else ()
        return [{"type": "values", "ns": (), "data": state, "interrupts": interrupts}]


class AsyncStream(AsyncGenerator[Any]):
    """Iterating takes the thread. To know sooner whether it can be had, await the stream first."""

    def __init__(self, make_run: Callable[[], Run], options: StreamOptions) -> None:
        self._chunks, self._has_started = _chunks(make_run, options), False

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


async def _chunks(make_run: Callable[[], Run], options: StreamOptions) -> AsyncGenerator[Any]:
    """None once the thread is taken, and then the graph's chunks."""
    run = await in_thread(make_run)
    async with run as arguments:
        yield None
        if arguments:
            async with aclosing(cast(Any, run.agent.astream(**arguments, **vars(options)))) as streamed:
                async for chunk in streamed:
                    yield chunk
        else:
            for chunk in await in_thread(options.replayed, run.result):
                yield chunk
