"""Where a thread stands when a call arrives, and whether that call repeats an earlier request."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from langgraph.types import Command, Interrupt

from cuaderno.core.caching import cached_property
from cuaderno.core.errors import InvalidInput
from cuaderno.database.pool import Connection
from cuaderno.runs import inputs
from cuaderno.threads import requests, rows
from cuaderno.threads.requests import Request
from cuaderno.upstream import head as upstream_head
from cuaderno.upstream.head import Head
from cuaderno.upstream.serde import Serde
from cuaderno.upstream.tables import names_interrupts


@dataclass(frozen=True)
class Situation:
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
        refused = (
            taken if taken and upstream_head.withdrawable_answers(connection, serde, thread_id, taken) else []
        )
        return cls(serde, turn, head, bool(row and row.abandoned), refused)

    @property
    def last(self) -> Request | None:
        return self.turn[-1] if self.turn else None

    @property
    def unfinished(self) -> bool:
        """Whether the latest checkpoint leaves a step open."""
        return bool(self.head and self.head.unfinished)

    @cached_property
    def pending(self) -> list[Interrupt]:
        """LangGraph lists an interrupt until its task ends, also after the task has taken its answer."""
        if self.head is None or self.abandoned:
            return []
        taken = {interrupt_id for request in self.turn for interrupt_id in request.taken}
        return [interrupt for interrupt in self.head.interrupts(self.serde) if interrupt.id not in taken]

    @property
    def answerable(self) -> list[Interrupt]:
        again = (
            [each for each in self.head.interrupts(self.serde) if each.id in self.refused]
            if self.head
            else []
        )
        return self.pending or again

    def unread_input(self) -> object:
        """The input of a run that died before its first step."""
        last = self.last
        if self.abandoned or (last and last.state == "failed"):
            return None
        if last and last.state == "open" and not last.started and last.input:
            return self.serde.unpack(last.input)
        return self.head.unread_input(self.serde) if self.head else None


def repeated(turn: Sequence[Request], given: Any, digest: bytes, pending: Sequence[Interrupt]) -> bool:
    """Whether an input with no `request_id` is the latest turn's again."""
    if not turn:
        return False
    last = turn[-1]
    if not inputs.is_answer(given):
        return digest == turn[0].digest and last.state != "dropped" and (last.state != "done" or last.finish)
    if all(digest != request.digest for request in turn) or last.state == "dropped":
        return False
    if last.state == "waiting" and pending and not names_interrupts(given.resume):
        raise InvalidInput(
            "This answer was already given to an earlier interrupt, and may be a retry. "
            f"The thread now waits on {_named(pending)}. "
            f"To answer that, pass Command(resume={{{pending[0].id!r}: …}}) or a new request_id."
        )
    return True


def bound(answer: Command[Any], pending: Sequence[Interrupt]) -> Command[Any]:
    """The answer, addressed to the interrupts that are pending now and to no later one."""
    if not pending:
        raise InvalidInput("The thread waits on no interrupt, so there is nothing to answer.")
    if names_interrupts(answer.resume):
        if unknown := set(answer.resume or ()) - {interrupt.id for interrupt in pending}:
            raise InvalidInput(
                f"No interrupt {min(unknown)} is pending. The thread waits on {_named(pending)}."
            )
        return answer
    if len(pending) > 1:
        raise InvalidInput(
            f"The thread waits on {_named(pending)}. Answer with Command(resume={{id: value}})."
        )
    return replace(answer, resume={pending[0].id: answer.resume})


def remaining(request: Request, given: Any, pending: Sequence[Interrupt]) -> Any:
    """What of a request's input the graph hasn't had yet; None if it only has to go on."""
    if not inputs.is_answer(given):
        return None if request.started else given
    # LangGraph would hand an answer that is sent again to the same node's next interrupt.
    untaken = {interrupt.id for interrupt in pending} - set(request.taken)
    answers = {id: value for id, value in given.resume.items() if id in untaken}
    rest: Command[Any] = replace(Command() if request.started else given, resume=answers or None)
    return rest if answers or rest.update or rest.goto else None


def _named(pending: Sequence[Interrupt]) -> str:
    return " and ".join(f"the interrupt {interrupt.id} ({interrupt.value!r:.200})" for interrupt in pending)
