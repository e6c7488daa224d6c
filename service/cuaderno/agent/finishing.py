"""The end of a task: its notebook is consolidated in the transaction that marks the thread finished."""

from functools import reduce

from langchain_core.messages import ToolMessage

from cuaderno.agent.parts import Parts
from cuaderno.agent.texts import MEMORY_TOOLS
from cuaderno.core.errors import NotFound
from cuaderno.database.pool import Connection
from cuaderno.learnings.learning import Consolidation, Task
from cuaderno.notebook import channel
from cuaderno.notebook.channel import Notes
from cuaderno.notebook.entries import Notebook
from cuaderno.threads import inbox, requests, rows, transcript, words
from cuaderno.threads.address import Address


def finish(parts: Parts, address: Address, epoch: int | None = None) -> Consolidation:
    """`epoch` is the caller's lease, if it holds one."""

    def check(connection: Connection, row: rows.Row | None) -> bool:
        """Whether the thread is finished already."""
        if row is None and epoch is None:
            raise NotFound(f"This scope has no thread named {address.name!r}.")
        rows.fence(connection, row, epoch)
        return bool(row and row.finished_at)

    while not rows.locked(parts.database, address.id, check):
        notes, task = read_task(parts, address)
        plan = parts.learnings.prepare(task)

        def commit(connection: Connection, row: rows.Row | None) -> None:
            # The models ran outside the lock. If the notebook has changed since, the loop starts again.
            if check(connection, row) or inbox.notes(connection, parts.serde, address.id) != notes:  # noqa: B023
                return
            parts.learnings.commit(connection, plan)  # noqa: B023
            if epoch is not None:
                requests.end(connection, address.id, "done")
            requests.drop_unended(connection, address.id)
            rows.abandon(connection, address.id, finished=True)

        rows.locked(parts.database, address.id, commit, "finish")
    return parts.learnings.report(address.id) or Consolidation()


def read_task(parts: Parts, address: Address) -> tuple[Notes, Task]:
    with parts.database.transaction() as connection:
        notes = inbox.notes(connection, parts.serde, address.id)
        edits = inbox.edits(connection, address.id)
        spoken = words.read(connection, address.id)
    # From the inbox and not from the channel, which graph input can write.
    by_person = reduce(channel.pinned_after, [edit for edit in edits if edit.role == "person"], Notebook())
    results = (
        m for m in transcript.read(parts.database, parts.serde, address.id) if isinstance(m, ToolMessage)
    )
    return notes, Task(
        labels=address.actor.labels,
        thread_id=address.id,
        thread_name=address.name,
        notebook=channel.parse(notes.text),
        trimmed_sources=channel.parse(notes.trimmed).entries,
        person_entries=by_person.entries,
        person_words=spoken,
        tool_results=tuple(str(result.text) for result in results if result.name not in MEMORY_TOOLS),
    )
