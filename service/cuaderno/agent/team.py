"""Sub-agents: each has a notebook of its own, whose writes go through the inbox of the task's thread.

So they are kept however the sub-agent was called, and whether or not its state ever returns.
"""

from cuaderno.agent.ownership import Owner
from cuaderno.agent.parts import Parts
from cuaderno.database.pool import Connection
from cuaderno.notebook import channel, sharing
from cuaderno.notebook.channel import Notes, Own, Sync, Write
from cuaderno.notebook.render import render
from cuaderno.threads import inbox


def sync(parts: Parts, whose: Owner, notes: Notes) -> Sync:
    """What a model call takes in from the database. A sub-agent's first also starts its notebook."""
    thread_id, member = whose.thread_id, whose.member
    if member is None or member.has_own_thread or (notes.own and notes.own.run == member.run):
        edits = (
            parts.database.directly(lambda c: inbox.edits(c, thread_id, notes.cursor)) if thread_id else []
        )
        return Sync(edits=edits, view={}, leads=member is None or member.has_own_thread)

    def read(connection: Connection) -> tuple[Notes, list[channel.Edit]]:
        assert thread_id
        is_handed = bool(notes.text or notes.view) and not member.is_apart
        start = notes if is_handed else inbox.notes(connection, parts.serde, thread_id)
        return start, inbox.edits(connection, thread_id)

    start, edits = parts.database.directly(read) if thread_id else (notes, [])
    last = notes.own if notes.own and notes.own.agent == member.name else None
    text = render(sharing.notebooks(edits).get(member.name, channel.parse(last.text if last else "")))
    written_by = last.written_by if last and last.text == text else None
    own = Own(agent=member.name, run=member.run, text=text, written_by=written_by)
    start = start.model_copy(update={"own": own, "view": {}, "inherited": start.text})
    return Sync(edits=[edit for edit in edits if edit.number > start.cursor], view={}, start=start)


def own(whose: Owner, notes: Notes) -> Own:
    """The notebook that this agent reads and rewrites."""
    member = whose.member
    if member is None or member.has_own_thread:
        return Own(agent="", run="", text=notes.text, written_by=notes.written_by)
    is_started = notes.own and notes.own.run == member.run
    return notes.own if notes.own and is_started else Own(agent=member.name, run=member.run, text="")


def parents(parts: Parts, whose: Owner, notes: Notes) -> str:
    """What others have noted for the task. One that was called for a part of it doesn't get the plan."""
    if (member := whose.member) is None:
        return ""
    if member.has_own_thread and (thread_id := member.thread_id):
        text = parts.database.directly(lambda c: inbox.notes(c, parts.serde, thread_id)).text
    else:
        text = notes.text
    mine = channel.parse(own(whose, notes).text)
    return render(sharing.of_others(channel.parse(text), mine, member.name))


def keep(parts: Parts, whose: Owner, write: Write) -> Write:
    """Save a sub-agent's write for the task. Returns the update for its own channel."""
    if (member := whose.member) is None:
        return write
    if member.thread_id:
        inbox.post_for(parts.database, parts.serde, member, write.base, write.text)
    return (
        write if member.has_own_thread else write.model_copy(update={"agent": member.name, "run": member.run})
    )
