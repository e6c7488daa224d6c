"""Sub-agents: each has a notebook of its own, whose writes go through the inbox of the task's thread.

So they are kept however the sub-agent was called, and whether or not its state ever returns.
"""

from cuaderno.agent.ownership import Owner
from cuaderno.agent.parts import Parts
from cuaderno.database.pool import Connection
from cuaderno.notebook import channel, sharing
from cuaderno.notebook.channel import Notes, Own, Sync, Write
from cuaderno.notebook.render import render
from cuaderno.threads import head, inbox


def sync(parts: Parts, whose: Owner, notes: Notes) -> Sync:
    """What a model call takes in from the database. A sub-agent's first also starts its notebook.

    Its `view` is the one to go on from.
    """
    thread_id, member = whose.thread_id, whose.member
    leads = member is None or member.has_own_thread
    if member is None or leads or (notes.own and notes.own.run == member.run):
        edits = (
            parts.database.directly(lambda c: inbox.edits(c, thread_id, notes.cursor)) if thread_id else []
        )
        return Sync(edits=edits, view=notes.view, leads=leads)

    def read(connection: Connection) -> tuple[Notes, Notes, list[channel.Edit]]:
        assert thread_id
        edits = inbox.edits(connection, thread_id)
        if (notes.text or notes.view) and not member.is_apart:
            start = notes
        else:
            start = inbox.notes(connection, parts.serde, thread_id)
        is_returned = notes.own and notes.own.agent == member.name
        if is_returned or sharing.CALLED in member.name:
            return start, notes, edits
        latest = head.last_node_notes(connection, parts.serde, thread_id, member.run)
        return start, latest if latest.own and latest.own.agent == member.name else notes, edits

    start, earlier, edits = parts.database.directly(read) if thread_id else (notes, notes, [])
    last = earlier.own if earlier.own and earlier.own.agent == member.name else None
    text = render(
        sharing.notebooks(edits).get(member.name, channel.parse("" if thread_id or not last else last.text))
    )
    written_by = last.written_by if last and last.text == text else None
    own = Own(agent=member.name, run=member.run, text=text, written_by=written_by)
    start = start.model_copy(update={"own": own, "view": {}, "inherited": start.text})
    return Sync(edits=[edit for edit in edits if edit.number > start.cursor], view=earlier.view, start=start)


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
