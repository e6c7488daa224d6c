"""What is done to a thread from outside a run: submit, cancel, delete and expire."""

import uuid
from collections.abc import Iterator
from datetime import timedelta
from functools import partial

from langgraph.types import Command

from cuaderno.agent.parts import Parts
from cuaderno.core.errors import Cancelled, InvalidInput
from cuaderno.core.labels import Labels
from cuaderno.database.pool import Connection
from cuaderno.runs import inputs, turns
from cuaderno.runs.turns import Situation
from cuaderno.threads import queue, requests, retention, rows, timeline
from cuaderno.threads.address import Address, checked_name
from cuaderno.threads.retention import Expired
from cuaderno.threads.status import status


def submit(
    parts: Parts,
    address: Address,
    agent: str,
    given: object,
    *,
    finish: bool,
    request_id: str | None,
    consolidate: bool = False,
) -> None:
    is_answer = inputs.is_answer(given)
    if isinstance(given, Command) and not is_answer:
        raise InvalidInput("submit takes text, a state dict, None, or a Command with an answer in `resume`.")
    agent = checked_name(agent, "An agent's name")
    call = inputs.run_input(parts.serde, address, given, finish, request_id, {}, consolidate)
    fresh_id = uuid.uuid4().hex

    def add(connection: Connection, row: rows.ThreadRow | None) -> None:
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
            if is_answer and not request_id and turns.repeated(now.turn, bound, call.digest, now.pending):
                return
            # Bound now, not when a worker gets to it: by then the thread may wait on something else.
            bound = turns.bound(bound, now.answerable) if is_answer else None
        queued = queue.Queued(
            agent,
            call.role,
            request_id or fresh_id,
            call.digest,
            parts.serde.pack(bound),
            call.finish,
            is_answer or given is None,
            consolidate=call.consolidate,
        )
        queue.add(connection, address.id, queued)

    rows.locked(parts.database, address.id, add, "submit")


def cancel(parts: Parts, address: Address, *, keep_queued: bool) -> None:
    def give_up(connection: Connection, row: rows.ThreadRow | None) -> None:
        if "person" in queue.roles(connection, address.id):
            address.actor.require_person("cancel what a person has queued")
        if status(connection, address.id) not in ("new", "idle", "finished") and not (row and row.abandoned):
            timeline.add(connection, address.id, "cancel", address.actor.role)
        if keep_queued:
            queue.drop_answers(connection, address.id)
            queue.release(connection, address.id, set_aside=False)
        else:
            queue.clear(connection, address.id)
        requests.drop_unended(connection, address.id)
        rows.abandon(connection, address.id)

    rows.locked(parts.database, address.id, give_up, "cancel")


def delete(parts: Parts, thread_id: str) -> None:
    rows.locked(parts.database, thread_id, partial(_delete, parts, thread_id), "delete")


def expire(parts: Parts, scope: Labels | None, age: timedelta, *, dry_run: bool = False) -> Iterator[Expired]:
    """Delete the threads under `scope`, or all, that haven't changed for `age`, each in a transaction."""

    def expire_one(connection: Connection, row: rows.ThreadRow | None) -> Expired | None:
        found = retention.judged(connection, row, age)
        if found and not found.kept and not dry_run:
            _delete(parts, found.thread_id, connection, row)
        return found

    for thread_id in parts.database.directly(lambda connection: retention.old_ids(connection, scope, age)):
        if found := rows.locked(parts.database, thread_id, expire_one, "expire"):
            yield found


def _delete(parts: Parts, thread_id: str, connection: Connection, row: rows.ThreadRow | None) -> None:
    parts.learnings.drop_thread(connection, thread_id)
    if row:
        rows.delete(connection, thread_id)
