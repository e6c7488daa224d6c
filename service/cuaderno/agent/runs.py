"""One call of `run` or `stream`: all that happens before and after the graph runs.

The sync and async callers differ only in how they wait for these steps and for the graph.
"""

import threading
import uuid
from dataclasses import replace
from functools import cached_property
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.serde.types import INTERRUPT
from langgraph.constants import END
from langgraph.errors import GraphDrained
from langgraph.pregel import Pregel
from langgraph.types import Command, Interrupt, StateSnapshot

from cuaderno.agent import choosing, finishing, graphs, inputs
from cuaderno.agent.parts import Parts
from cuaderno.core.errors import Cancelled, DatabaseError, DatabaseUnavailable, InvalidInput, LeaseLost
from cuaderno.core.labels import Role
from cuaderno.core.text import storable
from cuaderno.database.pool import Connection
from cuaderno.threads import requests, rows, words
from cuaderno.threads.address import Address, checked_name
from cuaderno.threads.head import Head
from cuaderno.threads.leases import Lease
from cuaderno.threads.requests import Queued, Request

Graph = Pregel[Any, Any, Any, Any]


class Run:
    def __init__(
        self,
        parts: Parts,
        address: Address,
        agent: Graph,
        given: object,
        *,
        finish: bool,
        request_id: str | None,
        config: RunnableConfig | None,
    ) -> None:
        graphs.check_usable(agent, parts.checkpointer)
        self._parts, self._address, self._agent, self._finish = parts, address, agent, finish
        self._given = inputs.prepared(given)
        self._role: Role = address.actor.role
        if graphs.has_notebook(agent):
            inputs.check_notebook(self._given)
        self._request_id = None if request_id is None else checked_name(request_id, "A request_id")
        self._user_config = config or {}
        configurable = self._user_config.get("configurable", {})
        if str(configurable.get("thread_id", address.id)) != address.id:
            raise InvalidInput("config names another thread_id. Leave it out: the thread supplies its own.")
        self._fork: str | None = configurable.get("checkpoint_id")
        self._digest = inputs.digest(parts.serde, self._given, self._fork)
        self._request: Request | None = None
        self._lease: Lease | None = None
        # A cancelled coroutine leaves `begin` running in its thread, and `close` has to come after it.
        self._one_step = threading.Lock()
        self._closed = False

    def begin(self) -> dict[str, Any] | None:
        """Take the lease and record the request. Returns the graph's arguments, or None if it needn't run."""
        with self._one_step:
            if self._closed:
                return None
            self._lease = Lease(self._parts.database, self._address, self._parts.lease_seconds)
            self._parts.database.retrying(self._read)
            request = self._request = self._choose()
            return self._arguments(request) if request and request.stalled else None

    def end(self) -> None:
        """The graph has stopped, at its end or at an interrupt."""
        with self._one_step:
            request = self._request
            if request and not request.stalled and (request.state != "done" or not self._is_latest(request)):
                return
            head = self._parts.database.retrying(lambda connection: Head.read(connection, self._address.id))
            if head and head.unfinished:
                if request and request.stalled:
                    self._write(
                        lambda connection: requests.end(connection, self._address.id, "waiting"), "end"
                    )
            elif self._finish or (request and request.stalled and request.finish):
                finishing.finish(self._parts, self._address, self._epoch)
            elif request:
                self._write(lambda connection: requests.end(connection, self._address.id, "done"), "end")

    def result(self) -> Any:
        """The state that the graph returned, or would have, for this request."""
        request = self._request
        at = request.end_checkpoint if request and not self._is_latest(request) else None
        snapshot = self._agent.get_state(self._config(at))
        if snapshot.created_at is None:  # Pruned since.
            snapshot = self._agent.get_state(self._config())
        values, keys = snapshot.values, self._agent.output_channels
        if isinstance(keys, str) or not isinstance(values, dict):
            return values
        state = {key: values[key] for key in keys if key in values}
        pending = choosing.unanswered(self._turn, snapshot.interrupts) if at is None else []
        return state | {INTERRUPT: pending} if pending else state

    def close(self, error: BaseException | None) -> None:
        """Record a failure, and give the lease back. What stopped the run from outside is no failure."""
        with self._one_step:
            self._closed = True
            if self._lease is None:
                return
            outside = isinstance(error, LeaseLost | DatabaseUnavailable | Cancelled | GraphDrained)
            try:
                if isinstance(error, Exception) and not outside and self._request:
                    reason = storable(f"{type(error).__name__}: {error}"[:2_000])
                    self._write(lambda c: requests.end(c, self._address.id, "failed", reason), "fail")
            except (DatabaseError, LeaseLost):
                pass  # The thread shows as stalled, and the caller gets the first error.
            finally:
                self._lease.release()

    @property
    def _epoch(self) -> int | None:
        return self._lease.epoch if self._lease else None

    def _config(self, checkpoint_id: str | None = None) -> RunnableConfig:
        given = self._user_config.get("configurable", {})
        configurable = {key: value for key, value in given.items() if key != "checkpoint_id"}
        configurable |= self._address.config(self._epoch)["configurable"]
        if checkpoint_id:
            configurable |= {"checkpoint_id": checkpoint_id, "checkpoint_ns": ""}
        return {**self._user_config, "configurable": configurable}

    def _write(self, change: Any, name: str) -> None:
        def fenced(connection: Connection, row: rows.Row | None) -> None:
            rows.fence(connection, row, self._epoch)
            change(connection)

        rows.locked(self._parts.database, self._address.id, fenced, name)

    def _read(self, connection: Connection) -> None:
        thread_id = self._address.id
        self._turn = requests.latest_turn(connection, thread_id)
        self._head = Head.read(connection, thread_id)
        self._abandoned = bool((row := rows.read(connection, thread_id)) and row.abandoned)
        self._known = self._request_id and requests.with_id(
            connection, thread_id, self._request_id, self._digest
        )
        self._queued = requests.next_queued(connection, thread_id) if self._given is None else None

    def _is_latest(self, request: Request) -> bool:
        return not self._turn or request.number >= self._turn[-1].number

    @property
    def _unfinished(self) -> bool:
        return bool(self._head and self._head.unfinished)

    @cached_property
    def _snapshot(self) -> StateSnapshot:
        return self._agent.get_state(self._config(self._fork))

    @property
    def _pending(self) -> list[Interrupt]:
        if self._fork:
            return list(self._snapshot.interrupts)
        if not (self._head and self._head.interrupted) or self._abandoned:
            return []
        return choosing.unanswered(self._turn, self._snapshot.interrupts)

    def _choose(self) -> Request | None:
        """The request to carry on with or to report on. None if there is only the thread's state."""
        last = self._turn[-1] if self._turn else None
        if self._known:
            request = last if last and self._known.turn == last.turn else self._known
            if request.state == "dropped":
                raise Cancelled(
                    f"The request {self._request_id!r} was cancelled, or overtaken by a later one."
                )
            return self._again(request) if request is last else request
        if not self._abandoned and not self._fork and (self._unfinished or (last and last.stalled)):
            graphs.check_same(
                self._agent,
                last.graph if last and last.state != "dropped" else None,
                self._head,
                self._parts.serde,
            )
        if self._given is None and not self._fork:
            return self._without_input(last)
        if (
            last
            and not self._request_id
            and choosing.repeated(self._turn, self._given, self._digest, self._pending)
        ):
            return self._again(last)
        return self._record(last)

    def _without_input(self, last: Request | None) -> Request | None:
        if last and (last.stalled or (last.state == "waiting" and self._pending)):
            return self._again(last)
        if self._queued and (self._abandoned or not self._unfinished):
            return self._take(self._queued, last)
        if self._unfinished:
            return self._record(last)
        if self._head is None:
            raise InvalidInput(f"The thread {self._address.name!r} has nothing to resume. Give it an input.")
        return None

    def _take(self, queued: Queued, last: Request | None) -> Request:
        self._given, self._digest = self._parts.serde.unpack(queued.input), queued.digest
        self._request_id, self._role, self._finish = (
            queued.request_id,
            queued.role,
            self._finish or queued.finish,
        )
        return self._record(last)

    def _again(self, last: Request) -> Request:
        if last.stalled:
            graphs.check_same(self._agent, last.graph, self._head, self._parts.serde)
        if last.state == "failed" or (self._finish and not last.finish):
            self._write(lambda c: requests.retry(c, self._address.id, finish=self._finish), "request")
        self._given = None if last.input is None else self._parts.serde.unpack(last.input)
        return replace(last, finish=last.finish or self._finish)

    def _record(self, last: Request | None) -> Request:
        serde, thread_id, spoken = self._parts.serde, self._address.id, words.spoken(self._given)
        if self._fork and self._snapshot.created_at is None:
            raise InvalidInput(f"The thread has no checkpoint {self._fork!r}. It may have been pruned.")
        answers: list[str] = []
        if inputs.is_answer(self._given):
            self._given = choosing.bound(self._given, self._pending)
            answers = list(self._given.resume)
        elif not self._fork and not self._abandoned:
            if last and last.stalled and not last.started and last.input:
                self._given = inputs.after(serde.unpack(last.input), self._given)
            elif self._head:
                self._given = inputs.after(self._head.unread_input(serde), self._given)
        continues = (
            (answers or self._given is None)
            and not self._fork
            and last
            and last.state in ("waiting", "open", "failed")
        )
        number = last.number + 1 if last else 1
        request = Request(
            number=number,
            turn=last.turn if last and continues else number,
            request_id=self._request_id,
            digest=self._digest,
            input=serde.pack(self._given),
            finish=self._finish or bool(last and continues and last.finish),
            graph=graphs.shape(self._agent),
            from_checkpoint=self._fork,
            answers=answers,
        )

        def record(connection: Connection) -> None:
            requests.add(connection, thread_id, request)
            words.record(connection, thread_id, spoken, self._role)
            rows.touch(connection, thread_id, reopen=True, resume=True)

        self._write(record, "request")
        return request

    def _arguments(self, request: Request) -> dict[str, Any] | None:
        pending = self._pending
        given = choosing.remaining(request, self._given, pending)
        fork = None if request.started else request.from_checkpoint
        if given is None and not fork and (request.started or request.answers):
            if pending and all(task.interrupts or task.result is not None for task in self._snapshot.tasks):
                return None  # It had reached an interrupt before it died.
            if request.started and graphs.at_breakpoint(self._agent, self._config()):
                return None
        elif given is not None and not isinstance(given, Command):
            if self._unfinished and not fork:
                # New input would discard the open step, with the results of the tasks that did end.
                self._agent.update_state(self._config(), None, as_node=END)
            if (
                fork
                or self._unfinished
                or (request.number > 1 and self._turn and self._turn[-1].state != "done")
            ):
                values = self._agent.get_state(self._config(fork)).values
                given = inputs.closing_calls(
                    values.get("messages") or [] if isinstance(values, dict) else [], given
                )
        return {"input": given, "config": self._config(fork), "durability": "sync"}


def submit(
    parts: Parts, address: Address, agent: str, given: object, *, finish: bool, request_id: str | None
) -> None:
    if given is None or isinstance(given, Command):
        raise InvalidInput("submit takes text or a state dict.")
    given = inputs.prepared(given)
    queued = Queued(
        agent=checked_name(agent, "An agent's name"),
        role=address.actor.role,
        request_id=uuid.uuid4().hex if request_id is None else checked_name(request_id, "A request_id"),
        digest=inputs.digest(parts.serde, given),
        input=parts.serde.pack(given),
        finish=finish,
    )

    def enqueue(connection: Connection, row: rows.Row | None) -> None:
        rows.claim(connection, row, address)
        requests.enqueue(connection, address.id, queued)

    rows.locked(parts.database, address.id, enqueue, "submit")


def cancel(parts: Parts, thread_id: str) -> None:
    def give_up(connection: Connection, row: rows.Row | None) -> None:
        requests.clear_queue(connection, thread_id)
        requests.drop_unended(connection, thread_id)
        rows.abandon(connection, thread_id)

    rows.locked(parts.database, thread_id, give_up, "cancel")
