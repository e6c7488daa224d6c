"""run."""

import asyncio
import logging
import threading
from collections.abc import AsyncGenerator, Callable, Generator, Sequence
from contextlib import aclosing, closing
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, cast

from langchain_core.runnables import RunnableConfig
from langgraph.constants import END
from langgraph.errors import GraphDrained
from langgraph.types import Command

from cuaderno.agent.parts import Parts
from cuaderno.core.errors import (
    Cancelled,
    CuadernoError,
    DatabaseError,
    DatabaseUnavailable,
    InvalidInput,
    LeaseLost,
    NotFound,
)
from cuaderno.core.twins import in_thread
from cuaderno.database.pool import Connection
from cuaderno.runs import inputs, turns
from cuaderno.runs.finish import consolidate, end_task
from cuaderno.runs.inputs import RunInput
from cuaderno.runs.turns import Situation
from cuaderno.threads import queue, requests, rows, timeline, transcript
from cuaderno.threads.address import TASK, Address
from cuaderno.threads.leases import Lease
from cuaderno.threads.requests import Request
from cuaderno.upstream import head, tables
from cuaderno.upstream.graphs import Graph
from cuaderno.upstream.head import Head
from cuaderno.upstream.tables import INTERRUPT, RESUME

# MERGED: runs.run
# One call of `run` or `stream`: all that happens before and after the graph runs.
#
# The sync and async callers differ only in how they wait for these steps and for the graph.


log = logging.getLogger(__name__)

_STOPPED_FROM_OUTSIDE = (LeaseLost, DatabaseUnavailable, Cancelled, GraphDrained)
"""These are no failure of the graph."""


class Run:
    """In `with`: `begin`, then the graph or else `result`, then `end`."""

    def __init__(
        self, parts: Parts, address: Address, agent: Graph, call: RunInput, config: RunnableConfig
    ) -> None:
        call = replace(call, given=inputs.checked_input(agent, call.given))
        self._parts, self._address, self._agent, self._call, self._user_config = (
            parts,
            address,
            agent,
            call,
            config,
        )
        self._request: Request | None = None
        self._lease = Lease(parts.database, address, parts.lease_seconds)
        # A cancelled coroutine leaves `begin` running in its thread, and the exit has to come after it.
        self._one_step = threading.Lock()
        self._closed = False

    def begin(self) -> dict[str, Any] | None:
        """Take the lease and record the request. Returns the graph's arguments, or None if it needn't run."""
        with self._one_step:
            if self._closed:
                return None
            parts, thread_id, call = self._parts, self._address.id, self._call
            if not (call.given is None or isinstance(call.given, Command) or call.fork or call.queued):
                new = self._request_for(call, call.given)
                self._request = self._lease.start_turn(new, transcript.words_in(call.given), call.role)
                if self._request:
                    return {"input": call.given, "config": self._config(), "durability": "sync"}
            self._lease.acquire(creates=not call.queued)
            self._now = parts.database.directly(lambda c: Situation.read(c, parts.serde, thread_id))
            request = self._request = self._choose(self._call)
            return self._arguments(request) if request and request.stalled else None

    def end(self) -> None:
        """The graph has stopped, at its end or at an interrupt."""
        with self._one_step:
            request, thread_id = self._request, self._address.id
            if request is None or not request.stalled:
                at_rest = self._now.abandoned or not self._now.unfinished
                is_asked = self._call.consolidate or (request and request.consolidate)
                if self._call.finish and at_rest and not self._is_past(request):
                    end_task(self._parts, self._address, self._epoch)
                elif is_asked and at_rest and not self._is_past(request):
                    self._consolidate()
                return
            if not (request.finish or request.consolidate) and self._lease.end_turn(request):
                return
            head = self._parts.database.directly(lambda connection: Head.read(connection, thread_id))
            if head and head.unfinished:
                self._write(lambda connection: requests.end(connection, thread_id, "waiting"), "end")
            elif request.finish:
                end_task(self._parts, self._address, self._epoch)
            elif not (request.consolidate and (self._consolidate() or self._lease.end_turn(request))):
                self._write(lambda connection: requests.end(connection, thread_id, "done"), "end")

    def result(self) -> Any:
        """The state that the graph returned, or would have, for this request."""
        request = self._request
        is_asked_again = request and request.state == "done" and self._call.request_id
        at = request.end_checkpoint if request and (is_asked_again or self._is_past(request)) else None
        snapshot = self._agent.get_state(self._config(at))
        if request and snapshot.created_at is None and at:
            raise NotFound(
                f"The request {request.request_id!r} has run, but its final state has been pruned. "
                "Its messages are still in thread.messages()."
            )
        state, keys = snapshot.values, self._agent.output_channels
        if isinstance(state, dict) and not isinstance(keys, str):
            state = {key: state[key] for key in keys if key in state}
        if at is None and self._now.pending:
            return (state if isinstance(state, dict) else {}) | {INTERRUPT: self._now.pending}
        return state

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        """Record a failure, and give the lease back."""
        with self._one_step:
            self._closed = True
            if self._epoch is None:
                return
            try:
                if (
                    isinstance(error, Exception)
                    and not isinstance(error, _STOPPED_FROM_OUTSIDE)
                    and self._request
                ):
                    reason = f"{type(error).__name__}: {error}"
                    self._write(
                        lambda connection: requests.fail(connection, self._address.id, reason), "fail"
                    )
            except (DatabaseError, LeaseLost):
                pass  # The thread shows as stalled, and the caller gets the first error.
            finally:
                self._lease.release()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, _: object, error: BaseException | None, __: object) -> None:
        await asyncio.shield(in_thread(self.__exit__, None, error, None))

    @property
    def _epoch(self) -> int | None:
        return self._lease.epoch

    def _config(self, checkpoint_id: str | None = None) -> RunnableConfig:
        given = self._user_config.get("configurable", {})
        configurable = {key: value for key, value in given.items() if key != "checkpoint_id"}
        configurable |= self._address.config(self._epoch)["configurable"]
        if checkpoint_id:
            configurable |= {"checkpoint_id": checkpoint_id, "checkpoint_ns": ""}
        metadata = {**self._user_config.get("metadata", {}), TASK: (self._address.id, self._epoch)}
        return {**self._user_config, "configurable": configurable, "metadata": metadata}

    def _write(self, change: Callable[[Connection], None], name: str) -> None:
        def fenced(connection: Connection, row: rows.ThreadRow | None) -> None:
            rows.fence(connection, row, self._epoch)
            change(connection)

        rows.locked(self._parts.database, self._address.id, fenced, name)

    def _consolidate(self) -> bool:
        """Whether that was saved, and the request ended with it. A failure leaves the turn its answer."""
        try:
            return consolidate(self._parts, self._address, self._epoch) is not None
        except LeaseLost:
            raise
        except Exception as error:  # noqa: BLE001 - whatever an embedder raises, the notes can wait.
            log.warning(
                "The turn was not consolidated (%s). Its notes wait for the next consolidation.",
                type(error).__name__,
                extra={"fields": {"thread_id": self._address.id}},
            )
            return False

    def _is_past(self, request: Request | None) -> bool:
        return bool(request and self._now.last and request.number < self._now.last.number)

    def _choose(self, call: RunInput) -> Request | None:
        """The request to carry on with or to report on. None if there is only the thread's state."""
        now, last, thread_id = self._now, self._now.last, self._address.id
        if (request_id := call.request_id) and (
            known := self._parts.database.directly(
                lambda c: requests.with_id(c, thread_id, request_id, call.digest)
            )
        ):
            request = last if last and known.turn == last.turn else known
            if request.state == "dropped":
                raise Cancelled(f"The request {request_id!r} was cancelled, or overtaken by a later one.")
            return self._again(request, call) if request is last else request
        if not call.fork:
            self._check_graph()
            if call.given is None:
                return self._without_input(call)
        if last and not request_id and turns.repeated(now.turn, call.given, call.digest, now.pending):
            return self._again(last, call)
        return self._record(call)

    def _without_input(self, call: RunInput) -> Request | None:
        now, last, thread_id = self._now, self._now.last, self._address.id
        if last and last.stalled:
            return self._again(last, call)
        if queued := self._parts.database.directly(lambda connection: queue.next_up(connection, thread_id)):
            taken = inputs.from_queue(self._parts.serde, queued)
            given = inputs.checked_input(self._agent, taken.given)
            finish, promote = taken.finish or call.finish, taken.consolidate or call.consolidate
            return self._record(replace(taken, given=given, finish=finish, consolidate=promote))
        if last and last.state == "waiting" and now.pending:
            return self._again(last, call)
        if now.unfinished and not now.abandoned:
            return self._record(call)
        if now.head is None:
            raise InvalidInput(f"The thread {self._address.name!r} has nothing to resume. Give it an input.")
        return None

    def _check_graph(self) -> None:
        now, last = self._now, self._now.last
        if not now.abandoned and (now.unfinished or (last and last.stalled)):
            recorded = last.graph if last and last.state != "dropped" else None
            inputs.check_same_graph(self._agent, recorded, now.head, self._parts.serde)

    def _again(self, last: Request, call: RunInput) -> Request:
        self._check_graph()

        def retry(connection: Connection) -> None:
            requests.retry(connection, self._address.id, finish=call.finish, consolidate=call.consolidate)
            rows.touch(connection, self._address.id, resume=last.stalled)
            if last.stalled:
                timeline.add(connection, self._address.id, "resume")

        if last.stalled or (call.finish and not last.finish) or (call.consolidate and not last.consolidate):
            self._write(retry, "request")
        self._given = None if last.input is None else self._parts.serde.unpack(last.input)
        return replace(
            last, finish=last.finish or call.finish, consolidate=last.consolidate or call.consolidate
        )

    def _request_for(self, call: RunInput, given: Any) -> Request:
        """Not numbered yet."""
        packed, shape = self._parts.serde.pack(given), inputs.graph_shape(self._agent)
        request = Request(0, 0, call.request_id, call.digest, packed, call.finish, shape, call.fork)
        return replace(request, consolidate=call.consolidate)

    def _record(self, call: RunInput) -> Request:
        now, last, thread_id = self._now, self._now.last, self._address.id
        ids: list[str] = []
        answered: list[tuple[object, object]] = []
        if call.fork and self._agent.get_state(self._config(call.fork)).created_at is None:
            raise InvalidInput(f"The thread has no checkpoint {call.fork!r}. It may have been pruned.")
        if not inputs.is_answer(call.given):
            self._given = inputs.after(None if call.fork else now.unread_input(), call.given)
        elif call.fork and now.head and call.fork != now.head.id:
            # LangGraph would use the answer that was given there the first time.
            raise InvalidInput(
                "To answer at an earlier checkpoint, first run from it with no input, then answer."
            )
        else:
            call = replace(call, fork=None)
            self._given = turns.bound(call.given, now.answerable)
            ids = list(values := self._given.resume or {})
            answered = [(each.value, values[each.id]) for each in now.answerable if each.id in values]
        number = last.number + 1 if last else 1
        goes_on = (ids or call.given is None) and not call.fork
        earlier = last if goes_on and last and last.state not in ("done", "dropped") else None
        request = replace(
            self._request_for(call, self._given),
            number=number,
            turn=earlier.turn if earlier else number,
            finish=call.finish or bool(earlier and earlier.finish),
            consolidate=call.consolidate or bool(earlier and earlier.consolidate),
            answers=ids,
        )

        def record(connection: Connection) -> None:
            if call.queued and not queue.holds(connection, thread_id, call.request_id):
                raise Cancelled("The input was cancelled before it could start.")
            queue.drop_answers(connection, thread_id, but=call.request_id)
            stored = Situation.read(connection, now.serde, thread_id) if now.refused else now
            if corrected := set(ids) & set(stored.refused):
                head.withdraw_answers(connection, now.serde, thread_id, corrected)
                requests.unmark_taken(connection, thread_id, corrected)
            if requests.add(connection, thread_id, request):
                for question, answer in answered:
                    timeline.answered(connection, thread_id, call.role, question, answer)
            transcript.record_words(connection, thread_id, transcript.words_in(call.given), call.role)
            rows.touch(connection, thread_id, reopen=True, resume=True)

        self._write(record, "request")
        return request

    def _arguments(self, request: Request) -> dict[str, Any] | None:
        fork = None if request.started else request.from_checkpoint
        given = self._given if fork else turns.remaining(request, self._given, self._now.answerable)
        if given is None and request.started and self._has_stopped():
            return None
        if given is not None and not isinstance(given, Command):
            last = self._now.last
            if fork or self._now.unfinished or (last and last.state != "done"):
                outcome = inputs.UNKNOWN if fork else self._open_calls_outcome()
                given = inputs.closing_calls(self._settled_messages(fork), given, outcome)
        return {"input": given, "config": self._config(fork), "durability": "sync"}

    def _has_stopped(self) -> bool:
        """Whether the run had reached an interrupt or a breakpoint before it died."""
        if self._now.pending:
            tasks = self._agent.get_state(self._config()).tasks
            return all(task.interrupts or task.result is not None for task in tasks)
        return inputs.at_breakpoint(self._agent, self._config())

    def _open_calls_outcome(self) -> str:
        """What can be said of the calls that have no result."""
        now, last = self._now, self._now.last
        if now.head is None or (
            last and not last.end_checkpoint and (last.answers or last.state == "failed")
        ):
            return inputs.UNKNOWN  # An answer had let them go on, or one of them raised.
        if not (last and last.end_checkpoint == now.head.id and now.unfinished):  # Not known to be waiting.
            tasks = self._agent.get_state(self._config()).tasks if now.head.interrupted else ()
            if not tasks or not all(task.interrupts or task.result is not None for task in tasks):
                return inputs.UNKNOWN
        latest = self._parts.database.directly(lambda c: tables.latest(c, self._address.id))
        has_gone_on = latest != now.head.id or any(name == RESUME for _, name, _ in now.head.writes)
        return inputs.PARTLY_RUN if has_gone_on else inputs.NOT_RUN

    def _settled_messages(self, fork: str | None) -> list[Any]:
        """Close the open step, which new input would discard with the results of the tasks that did end."""
        at = fork or (self._now.head and self._now.head.id)
        if not fork and self._now.unfinished:
            try:
                at = self._agent.update_state(self._config(), None, as_node=END)["configurable"][
                    "checkpoint_id"
                ]
            except CuadernoError:
                raise
            except Exception as error:  # noqa: BLE001 - the user's reducer refuses them, and always will.
                log.warning(
                    "The open step's results were dropped: a reducer raised %s.", type(error).__name__
                )
        values = self._agent.get_state(self._config(at)).values if at else {}
        return list(values.get("messages") or []) if isinstance(values, dict) else []


# MERGED: runs.streams
# A run that yields what its graph streams, and that can be refused before its first chunk is asked for.


StreamVersion = Literal["v1", "v2"]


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

    def replayed(self, run: Run) -> list[Any]:
        """What a request that has already run yields."""
        if self.stream_mode != "values" or (self.subgraphs and self.version == "v1"):
            return []
        state = run.result()
        if self.version == "v1":
            return [state]
        interrupts = tuple(state.pop(INTERRUPT, ())) if isinstance(state, dict) else ()
        return [{"type": "values", "ns": (), "data": state, "interrupts": interrupts}]


def start_stream(run: Run, agent: Graph, options: StreamOptions) -> Generator[Any]:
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

    def __init__(self, make_run: Callable[[], Run], agent: Graph, options: StreamOptions) -> None:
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


async def _chunks(make_run: Callable[[], Run], agent: Graph, options: StreamOptions) -> AsyncGenerator[Any]:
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
