"""What is done to a thread from outside a run: submit, cancel, delete and expire."""

import uuid
from collections.abc import Iterator
from datetime import timedelta
from functools import partial

from langgraph.types import Command

from cuaderno.agent.parts import Parts
from cuaderno.core.errors import InvalidInput
from cuaderno.core.labels import Labels
from cuaderno.database.pool import Connection
from cuaderno.runs import inputs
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
    """Queue an input for a worker that has this agent. One that repeats a request adds nothing."""
    is_answer = inputs.is_answer(given)
    if isinstance(given, Command) and not is_answer:
        raise InvalidInput("submit takes text, a state dict, None, or a Command with an answer in `resume`.")
    agent = checked_name(agent, "An agent's name")
    asked = inputs.run_input(parts.serde, address, given, finish, request_id, {}, consolidate)
    queued_id, goes_on = request_id or uuid.uuid4().hex, is_answer or given is None

    def add(connection: Connection, row: rows.ThreadRow | None) -> None:
        rows.claim(connection, row, address)
        bound = asked.given
        now = Situation.read(connection, parts.serde, address.id) if goes_on else None
        was_held = given is None and queue.release(connection, address.id, set_aside=True)
        if was_held and now and (not now.has_open_step or (now.head and now.head.holds_input)):
            return
        if request_id and (known := requests.with_id(connection, address.id, request_id, asked.digest)):
            known.refuse_if_dropped(request_id)
            if not known.is_resumable:
                return
        elif now:
            waiting = queue.next_up(connection, address.id, inputs=False)
            if waiting and waiting.is_answer:
                if waiting.digest == asked.digest:
                    return
                raise InvalidInput("Another answer to this thread is already queued.")
            if is_answer:
                if now.is_repeated_by(asked):
                    return
                # Bound now, not when a worker gets to it: by then the thread may wait on something else.
                bound = now.bound(bound)
            elif not now.can_resume:
                raise InvalidInput("The thread has nothing to resume. Give it an input.")
        fields = asked.role, queued_id, asked.digest, parts.serde.pack(bound), asked.finish
        queue.add(connection, address.id, queue.Queued(agent, *fields, goes_on, asked.consolidate))

    rows.locked(parts.database, address.id, add, "submit")


def cancel(parts: Parts, address: Address, *, keep_queued: bool) -> None:
    """Give up the thread's open turn and its queued answers, and without `keep_queued` all its inputs."""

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
        found = retention.expired(connection, row, age)
        if found and not found.kept and not dry_run:
            _delete(parts, found.thread_id, connection, row)
        return found

    for thread_id in parts.database.directly(lambda connection: rows.old_ids(connection, scope, age)):
        if found := rows.locked(parts.database, thread_id, expire_one, "expire"):
            yield found


def _delete(parts: Parts, thread_id: str, connection: Connection, row: rows.ThreadRow | None) -> None:
    parts.learnings.drop_thread(connection, thread_id)
    if row:
        rows.delete(connection, thread_id)
