"""The end of a task: its notebook is consolidated in the transaction that marks the thread finished."""

from functools import partial, reduce

from langchain_core.messages import AIMessage, ToolMessage

from cuaderno.agent import sizes
from cuaderno.agent.parts import Parts
from cuaderno.agent.texts import MEMORY_TOOLS
from cuaderno.core.errors import NotFound
from cuaderno.core.telemetry import observed
from cuaderno.database.pool import Connection
from cuaderno.learnings import reports
from cuaderno.learnings.consolidating import Plan
from cuaderno.learnings.learning import Consolidation, Task
from cuaderno.notebook import channel
from cuaderno.notebook.channel import Notes
from cuaderno.notebook.entries import Notebook
from cuaderno.threads import inbox, queue, requests, rows, transcript
from cuaderno.threads.address import Address


def finish(parts: Parts, address: Address, epoch: int | None = None) -> Consolidation:
    """`epoch` is the caller's lease, if it holds one."""
    consolidator = parts.learnings.consolidator

    def is_finished(connection: Connection, row: rows.Row | None) -> bool:
        if row is None and epoch is None:
            raise _missing(address)
        rows.fence(connection, row, epoch)
        return bool(row and row.finished_at)

    def commit(notes: Notes, plan: Plan, connection: Connection, row: rows.Row | None) -> bool:
        """False if other learnings came first. The models ran outside the lock."""
        if is_finished(connection, row) or inbox.notes(connection, parts.serde, address.id) != notes:
            return True  # If the notebook has changed, the outer loop starts again.
        if not consolidator.commit(connection, plan):
            return False
        if epoch is not None:
            requests.end(connection, address.id, "done")
        queue.drop_answers(connection, address.id)
        requests.drop_unended(connection, address.id)
        rows.abandon(connection, address.id, finished=True)
        return True

    while not rows.locked(parts.database, address.id, is_finished):
        with observed("consolidate", address.id):
            notes, task = read_task(parts, address)
            plan = consolidator.prepare(task)
            while not rows.locked(parts.database, address.id, partial(commit, notes, plan), "finish"):
                plan = consolidator.refreshed(plan)
    return parts.learnings.report(address.id) or Consolidation()


def preview(parts: Parts, address: Address) -> Consolidation:
    """What `finish` would report now. Changes nothing, so the thread may be running."""
    row = parts.database.retrying(lambda connection: rows.read(connection, address.id))
    if row is None:
        raise _missing(address)
    if row.finished_at:
        return parts.learnings.report(address.id) or Consolidation()
    return parts.learnings.consolidator.preview(read_task(parts, address)[1])


def read_task(parts: Parts, address: Address) -> tuple[Notes, Task]:
    notes, edits, spoken = parts.database.retrying(
        lambda connection: (
            inbox.notes(connection, parts.serde, address.id),
            inbox.edits(connection, address.id),
            reports.said(connection, address.id),
        )
    )
    # From the inbox and not from the channel, which graph input can write.
    by_person = reduce(channel.pinned_after, [edit for edit in edits if edit.role == "person"], Notebook())
    calls, results = [], []
    for message in transcript.read(parts.database, parts.serde, address.id):
        if isinstance(message, AIMessage):
            calls += [sizes.as_json(c["args"]) for c in message.tool_calls if c["name"] not in MEMORY_TOOLS]
        elif isinstance(message, ToolMessage) and message.name not in MEMORY_TOOLS:
            results.append(str(message.text))
    return notes, Task(
        labels=address.actor.labels,
        thread_id=address.id,
        thread_name=address.name,
        notebook=channel.parse(notes.text),
        trimmed_sources=channel.parse(notes.trimmed).entries,
        person_entries=by_person.entries,
        person_words=spoken,
        tool_calls=tuple(calls),
        tool_results=tuple(results),
    )


def _missing(address: Address) -> NotFound:
    return NotFound(f"This scope has no thread named {address.name!r}.")
