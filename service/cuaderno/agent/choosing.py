"""Whether a call of `run` repeats an earlier request or makes a new one. Pure."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from langgraph.types import Command, Interrupt

from cuaderno.agent import inputs
from cuaderno.core.errors import InvalidInput
from cuaderno.threads.requests import Request


def repeated(turn: Sequence[Request], given: Any, digest: bytes, pending: Sequence[Interrupt]) -> bool:
    """Whether an input with no `request_id` is the latest turn's again."""
    if not turn:
        return False
    last = turn[-1]
    if not inputs.is_answer(given):
        return digest == turn[0].digest and last.state != "dropped" and (last.state != "done" or last.finish)
    if all(digest != request.digest for request in turn) or last.state == "dropped":
        return False
    if last.state == "waiting" and pending and not inputs.names_interrupts(given.resume):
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
    if inputs.names_interrupts(answer.resume):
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
