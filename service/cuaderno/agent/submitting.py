"""Queue work for a worker, and cancel it."""

import uuid

from langgraph.types import Command

from cuaderno.agent import choosing, inputs
from cuaderno.agent.parts import Parts
from cuaderno.agent.situation import Situation
from cuaderno.core.errors import Cancelled, InvalidInput
from cuaderno.database.pool import Connection
from cuaderno.threads import queue, requests, rows
from cuaderno.threads.address import Address, checked_name


def submit(
    parts: Parts, address: Address, agent: str, given: object, *, finish: bool, request_id: str | None
) -> None:
    is_answer = inputs.is_answer(given)
    if isinstance(given, Command) and not is_answer:
        raise InvalidInput("submit takes text, a state dict, None, or a Command with an answer in `resume`.")
    agent = checked_name(agent, "An agent's name")
    call = inputs.call(parts.serde, address, given, finish, request_id, {})
    fresh_id = uuid.uuid4().hex

    def add(connection: Connection, row: rows.Row | None) -> None:
        rows.claim(connection, row, address)
        now, bound = Situation.read(connection, parts.serde, address.id), call.given
        was_held = given is None and queue.release(connection, address.id, set_aside=True)
        if was_held and (now.abandoned or not now.unfinished or (now.head and now.head.holds_input)):
            return
        if request_id and (known := requests.with_id(connection, address.id, request_id, call.digest)):
            if known.state == "dropped":
                raise Cancelled(f"The request {request_id!r} was cancelled, or overtaken by a later one.")
            if not known.stalled:
                return
        elif is_answer or given is None:
            waiting = queue.next_up(connection, address.id)
            if waiting and waiting.is_answer:
                if waiting.digest == call.digest:
                    return
                raise InvalidInput("Another answer to this thread is already queued.")
            if given is None and (now.abandoned or not (now.unfinished or (now.last and now.last.stalled))):
                raise InvalidInput("The thread has nothing to resume. Give it an input.")
            if is_answer and not request_id and choosing.repeated(now.turn, bound, call.digest, now.pending):
                return
            # Bound now, not when a worker gets to it: by then the thread may wait on something else.
            bound = choosing.bound(bound, now.answerable) if is_answer else None
        queued = queue.Queued(
            agent,
            call.role,
            request_id or fresh_id,
            call.digest,
            parts.serde.pack(bound),
            call.finish,
            is_answer or given is None,
        )
        queue.add(connection, address.id, queued)

    rows.locked(parts.database, address.id, add, "submit")


def cancel(parts: Parts, address: Address, *, keep_queued: bool) -> None:
    def give_up(connection: Connection, row: rows.Row | None) -> None:
        if "person" in queue.roles(connection, address.id):
            address.actor.require_person("cancel what a person has queued")
        if keep_queued:
            queue.drop_answers(connection, address.id)
            queue.release(connection, address.id, set_aside=False)
        else:
            queue.clear(connection, address.id)
        requests.drop_unended(connection, address.id)
        rows.abandon(connection, address.id)

    rows.locked(parts.database, address.id, give_up, "cancel")
