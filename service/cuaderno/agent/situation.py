"""Where a thread stands when a call arrives."""

from dataclasses import dataclass

from langgraph.types import Interrupt

from cuaderno.core.caching import cached_property
from cuaderno.database.pool import Connection
from cuaderno.threads import answers, requests, rows
from cuaderno.threads.head import Head
from cuaderno.threads.requests import Request
from cuaderno.threads.serde import Serde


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
        refused = taken if taken and answers.withdrawable(connection, serde, thread_id, taken) else []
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
