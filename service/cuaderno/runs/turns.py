"""What a call of `run` means on a thread with a past: a new turn, an answer, a retry or a replay."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from langchain_core.runnables import RunnableConfig
from langgraph.constants import END, START
from langgraph.types import Command, Interrupt, StateSnapshot

from cuaderno.core.caching import cached_property
from cuaderno.core.errors import Cancelled, CuadernoError, InvalidInput, NotFound
from cuaderno.database.pool import Connection, Database
from cuaderno.runs import inputs
from cuaderno.runs.inputs import RunInput
from cuaderno.threads import functions, queue, requests, rows, timeline, transcript
from cuaderno.threads.address import TASK
from cuaderno.threads.leases import Lease
from cuaderno.threads.requests import Request
from cuaderno.upstream import tables
from cuaderno.upstream.graphs import Graph
from cuaderno.upstream.head import Head, names_interrupts, withdraw_answers, withdrawable_answers
from cuaderno.upstream.serde import Serde
from cuaderno.upstream.tables import INTERRUPT, RESUME

log = logging.getLogger(__name__)

GraphArguments: TypeAlias = dict[str, Any]
"""For a graph's `invoke` or `stream`."""


class OtherGraph(InvalidInput):
    """The graph is not the one that left the thread unfinished. That is no fault of the input."""


@dataclass(frozen=True)
class Situation:
    """Where a thread stands when a call arrives."""

    serde: Serde
    turn: list[Request]
    """The latest turn's requests."""
    head: Head | None
    abandoned: bool
    refused: list[str]
    """Interrupts whose task raised on its answer, and that may be answered afresh."""

    @classmethod
    def read(cls, connection: Connection, serde: Serde, thread_id: str) -> "Situation":
        row = rows.read(connection, thread_id)
        turn, head = requests.latest_turn(connection, thread_id), Head.read(connection, thread_id)
        taken = turn[-1].taken if turn and turn[-1].state == "failed" else []
        refused = taken if taken and withdrawable_answers(connection, serde, thread_id, taken) else []
        return cls(serde, turn, head, bool(row and row.abandoned), refused)

    @property
    def last(self) -> Request | None:
        return self.turn[-1] if self.turn else None

    @property
    def unfinished(self) -> bool:
        """Whether the latest checkpoint leaves a step open."""
        return bool(self.head and self.head.unfinished)

    @property
    def has_open_step(self) -> bool:
        """Whether a step is open that nobody has given up."""
        return self.unfinished and not self.abandoned

    @property
    def can_resume(self) -> bool:
        return self.has_open_step or bool(self.last and self.last.is_resumable and not self.abandoned)

    @cached_property
    def pending(self) -> list[Interrupt]:
        """The interrupts that wait for an answer. LangGraph also lists those whose task has taken one."""
        if self.head is None or self.abandoned:
            return []
        taken = {interrupt_id for request in self.turn for interrupt_id in request.taken}
        return [interrupt for interrupt in self.head.interrupts(self.serde) if interrupt.id not in taken]

    @property
    def answerable(self) -> list[Interrupt]:
        """The pending interrupts, or else those whose answers were refused."""
        if self.pending or self.head is None:
            return self.pending
        return [each for each in self.head.interrupts(self.serde) if each.id in self.refused]

    def unread_input(self) -> object:
        """The input of a run that died before its first step."""
        last = self.last
        if self.abandoned or (last and last.state == "failed"):
            return None
        if last and last.state == "open" and not last.started and last.input:
            return self.serde.unpack(last.input)
        return self.head.unread_input(self.serde) if self.head else None

    def is_repeated_by(self, asked: RunInput) -> bool:
        """Whether an input with no `request_id` is the latest turn's again."""
        if asked.request_id or (last := self.last) is None or last.state == "dropped":
            return False
        if not inputs.is_answer(asked.given):
            return asked.digest == self.turn[0].digest and (last.state != "done" or last.finish)
        if all(asked.digest != request.digest for request in self.turn):
            return False
        if last.state == "waiting" and (pending := self.pending) and not names_interrupts(asked.given.resume):
            raise InvalidInput(
                "This answer was already given to an earlier interrupt, and may be a retry. "
                f"The thread now waits on {_named(pending)}. "
                f"To answer that, pass Command(resume={{{pending[0].id!r}: …}}) or a new request_id."
            )
        return True

    def bound(self, answer: Command[Any]) -> Command[Any]:
        """The answer, addressed to the interrupts that can be answered now and to no later one."""
        if not (waiting := self.answerable):
            raise InvalidInput("The thread waits on no interrupt, so there is nothing to answer.")
        waits = f"The thread waits on {_named(waiting)}."
        if names_interrupts(answer.resume):
            if unknown := set(answer.resume or ()) - {interrupt.id for interrupt in waiting}:
                raise InvalidInput(f"No interrupt {min(unknown)} is pending. {waits}")
            return answer
        if len(waiting) > 1:
            raise InvalidInput(f"{waits} Answer with Command(resume={{id: value}}).")
        return replace(answer, resume={waiting[0].id: answer.resume})

    def remaining(self, request: Request, given: Any) -> Any:
        """What of a request's input the graph hasn't had yet; None if it only has to go on."""
        if not inputs.is_answer(given):
            return None if request.started else given
        # LangGraph would hand an answer that is sent again to the same node's next interrupt.
        untaken = {interrupt.id for interrupt in self.answerable} - set(request.taken)
        answers = {id: value for id, value in given.resume.items() if id in untaken}
        rest: Command[Any] = replace(Command() if request.started else given, resume=answers or None)
        return rest if answers or rest.update or rest.goto else None


def _named(interrupts: Sequence[Interrupt]) -> str:
    return " and ".join(f"the interrupt {each.id} ({each.value!r:.200})" for each in interrupts)


@dataclass(frozen=True)
class LeasedGraph:
    """A graph with the config that lets it read and save a thread under a lease."""

    agent: Graph
    lease: Lease
    callers_config: RunnableConfig

    def config(self, checkpoint_id: str | None = None) -> RunnableConfig:
        address, epoch, given = self.lease.address, self.lease.epoch, self.callers_config
        configurable = {
            k: value for k, value in given.get("configurable", {}).items() if k != "checkpoint_id"
        }
        configurable |= address.config(epoch)["configurable"]
        if checkpoint_id:
            configurable |= {"checkpoint_id": checkpoint_id, "checkpoint_ns": ""}
        metadata = {**given.get("metadata", {}), TASK: (address.id, epoch)}
        return {**given, "configurable": configurable, "metadata": metadata}

    def arguments(self, given: Any, checkpoint_id: str | None = None) -> GraphArguments:
        return {"input": given, "config": self.config(checkpoint_id), "durability": "sync"}

    def state(self, checkpoint_id: str | None = None) -> StateSnapshot:
        return self.agent.get_state(self.config(checkpoint_id))

    def only_waits(self, *, if_no_tasks: bool) -> bool:
        """Whether every task of the open step has ended or is interrupted."""
        tasks = self.state().tasks
        return all(task.interrupts or task.result is not None for task in tasks) if tasks else if_no_tasks

    def is_at_breakpoint(self) -> bool:
        """Whether `interrupt_before` or `interrupt_after` stops the graph here. Resuming would walk past."""

        def stops(nodes: Any, state: StateSnapshot) -> bool:
            names = {task.name for task in state.tasks} - {START}
            return bool(names if nodes == "*" else names & set(nodes))

        before, after = self.agent.interrupt_before_nodes, self.agent.interrupt_after_nodes
        if not before and not after:
            return False
        state = self.state()
        if stops(before, state):
            return True
        parent = state.parent_config
        return bool(state.tasks and parent and stops(after, self.agent.get_state(parent)))


class Turn:
    """Fits one call to a thread whose lease it holds: which request it is, and what the graph is given."""

    def __init__(self, database: Database, graph: LeasedGraph, now: Situation) -> None:
        self._database, self._graph, self.now = database, graph, now
        self._thread_id, self._serde = graph.lease.address.id, now.serde

    def choose(self, asked: RunInput) -> tuple[Request, Any] | None:
        """The request that a call stands for, recorded if it is new, and its input.

        None if the call has no input and the thread nothing to resume.
        """
        last, request_id = self.now.last, asked.request_id
        if request_id and (
            known := self._database.directly(
                lambda connection: requests.with_id(connection, self._thread_id, request_id, asked.digest)
            )
        ):
            request = last if last and known.turn == last.turn else known
            request.refuse_if_dropped(request_id)
            return self._again(request, asked) if request is last else (request, None)
        if not asked.fork:
            self._check_same_graph()
            if asked.given is None:
                return self._without_input(asked)
        return self._again(last, asked) if last and self.now.is_repeated_by(asked) else self._record(asked)

    def arguments(self, request: Request, given: Any) -> GraphArguments | None:
        """What carries an unended request on. None if its graph had stopped, and only its process died."""
        now, graph, fork = self.now, self._graph, None if request.started else request.from_checkpoint
        given = given if fork else now.remaining(request, given)
        if given is None and request.started:
            has_stopped = graph.only_waits(if_no_tasks=True) if now.pending else graph.is_at_breakpoint()
            return None if has_stopped else graph.arguments(None)
        is_new_input = given is not None and not isinstance(given, Command)
        if is_new_input and (fork or now.unfinished or (now.last and now.last.state != "done")):
            outcome = inputs.UNKNOWN if fork else self._open_calls_outcome()
            given = inputs.closing_calls(self._settled_messages(fork), given, outcome)
        return graph.arguments(given, fork)

    def is_past(self, request: Request) -> bool:
        """Whether the thread has had a later request."""
        return bool(self.now.last and request.number < self.now.last.number)

    def outcome(self, request: Request, *, is_asked_by_id: bool) -> Any:
        """The state that the graph returned, or would have, for a request that it needn't run again."""
        at = request.end_checkpoint
        if not at or not (self.is_past(request) or (is_asked_by_id and request.state == "done")):
            return self.state()
        if (snapshot := self._graph.state(at)).created_at is None:
            raise NotFound(
                f"The request {request.request_id!r} has run, but its final state has been pruned. "
                "Its messages are still in thread.messages()."
            )
        return self._output(snapshot)

    def state(self) -> Any:
        """The thread's latest state as the graph would return it, with the pending interrupts."""
        state, pending = self._output(self._graph.state()), self.now.pending
        return (state if isinstance(state, dict) else {}) | {INTERRUPT: pending} if pending else state

    def _output(self, snapshot: StateSnapshot) -> Any:
        state, keys = snapshot.values, self._graph.agent.output_channels
        is_whole = not isinstance(state, dict) or isinstance(keys, str)
        return state if is_whole else {key: state[key] for key in keys if key in state}

    def _without_input(self, asked: RunInput) -> tuple[Request, Any] | None:
        now, last = self.now, self.now.last
        if last and last.is_resumable:
            return self._again(last, asked)
        if queued := self._database.directly(lambda connection: queue.next_up(connection, self._thread_id)):
            taken = inputs.from_queue(self._serde, queued)
            given = inputs.checked_input(self._graph.agent, taken.given)
            return self._record(inputs.asking_also(replace(taken, given=given), asked))
        if last and last.state == "waiting" and now.pending:
            return self._again(last, asked)
        if now.has_open_step:
            return self._record(asked)
        if now.head is None:
            name = self._graph.lease.address.name
            raise InvalidInput(f"The thread {name!r} has nothing to resume. Give it an input.")
        return None

    def _again(self, last: Request, asked: RunInput) -> tuple[Request, Any]:
        """Take up the latest request again. The call may add `finish` or `consolidate` to it."""
        self._check_same_graph()
        request = inputs.asking_also(last, asked)

        def reopen(connection: Connection) -> None:
            requests.reopen(connection, self._thread_id, request)
            rows.touch(connection, self._thread_id, resume=last.is_resumable)
            if last.is_resumable:
                timeline.add(connection, self._thread_id, "resume")

        if last.is_resumable or request != last:
            self._graph.lease.write(reopen, "request")
        return request, None if last.input is None else self._serde.unpack(last.input)

    def _record(self, asked: RunInput) -> tuple[Request, Any]:
        """Record a new request. An answer, or no input at all, goes on with the open turn."""
        now, last, thread_id = self.now, self.now.last, self._thread_id
        answers: dict[str, Any] = {}
        if asked.fork and self._graph.state(asked.fork).created_at is None:
            raise InvalidInput(f"The thread has no checkpoint {asked.fork!r}. It may have been pruned.")
        if not inputs.is_answer(asked.given):
            given = inputs.joined(None if asked.fork else now.unread_input(), asked.given)
        elif asked.fork and now.head and asked.fork != now.head.id:
            # LangGraph would use the answer that was given there the first time.
            raise InvalidInput(
                "To answer at an earlier checkpoint, first run from it with no input, then answer."
            )
        else:
            asked, given = replace(asked, fork=None), now.bound(asked.given)
            answers = dict(given.resume or {})
        number = last.number + 1 if last else 1
        request = inputs.request_for(self._serde, self._graph.agent, asked, given)
        request = replace(request, number=number, turn=number, answers=list(answers))
        goes_on = (answers or asked.given is None) and not asked.fork
        if goes_on and last and last.state not in ("done", "dropped"):
            request = inputs.asking_also(replace(request, turn=last.turn), last)
        start = requests.start_turn(thread_id, request, transcript.words_in(asked.given), asked.role)
        answered = [each for each in now.answerable if each.id in answers] if answers else []

        def record(connection: Connection) -> None:
            if asked.queued and not queue.holds(connection, thread_id, asked.request_id):
                raise Cancelled("The input was cancelled before it could start.")
            stored = Situation.read(connection, self._serde, thread_id) if now.refused else now
            if corrected := answers.keys() & stored.refused:
                withdraw_answers(connection, self._serde, thread_id, corrected)
                requests.unmark_taken(connection, thread_id, corrected)
            if functions.call(connection, start)["start_turn"]:
                for each in answered:
                    timeline.answered(connection, thread_id, asked.role, each.value, answers[each.id])

        self._graph.lease.write(record, "request")
        return request, given

    def _check_same_graph(self) -> None:
        """Refuse a graph that can't resume the thread. New nodes do no harm.

        LangGraph would skip the open step of a node that is gone, and seem to finish.
        """
        now, agent = self.now, self._graph.agent
        if not now.can_resume:
            return
        recorded = now.last.graph if now.last and now.last.state != "dropped" else None
        needed = set(recorded["nodes"]) if recorded else set()
        if now.head:
            needed |= now.head.next_nodes(self._serde)
        if missing := sorted(needed - agent.nodes.keys()):
            difference = f"this one lacks its nodes {', '.join(missing)}"
        elif recorded and recorded["name"] != agent.name:
            difference = f"that was named {recorded['name']!r}, and this one {agent.name!r}"
        else:
            return
        raise OtherGraph(
            f"The thread was left unfinished by a different graph: {difference}. "
            "Resume it with that graph, or give up its open step with cancel(keep_queued=True)."
        )

    def _open_calls_outcome(self) -> str:
        """What the model can be told of the tool calls that have no result."""
        now, head, last = self.now, self.now.head, self.now.last
        if head is None or (last and not last.end_checkpoint and (last.answers or last.state == "failed")):
            return inputs.UNKNOWN  # An answer had let them go on, or one of them raised.
        is_known_to_wait = last and last.end_checkpoint == head.id and now.unfinished
        if not (is_known_to_wait or (head.interrupted and self._graph.only_waits(if_no_tasks=False))):
            return inputs.UNKNOWN
        latest = self._database.directly(lambda connection: tables.latest(connection, self._thread_id))
        has_gone_on = latest != head.id or any(name == RESUME for _, name, _ in head.writes)
        return inputs.PARTLY_RUN if has_gone_on else inputs.NOT_RUN

    def _settled_messages(self, fork: str | None) -> list[Any]:
        """The messages that a new input will follow.

        An open step is closed first, since new input would discard the results of its tasks that did end.
        """
        at = fork or (self.now.head and self.now.head.id)
        if not fork and self.now.unfinished:
            try:
                closed = self._graph.agent.update_state(self._graph.config(), None, as_node=END)
                at = closed["configurable"]["checkpoint_id"]
            except CuadernoError:
                raise
            except Exception as error:  # noqa: BLE001 - the user's reducer refuses them, and always will.
                log.warning(
                    "The open step's results were dropped: a reducer raised %s.", type(error).__name__
                )
        values = self._graph.state(at).values if at else {}
        return list(values.get("messages") or []) if isinstance(values, dict) else []
