"""Sub-agents: each has a notebook of its own, whose writes go through the inbox of the task's thread.

So they are kept however the sub-agent was called, and whether or not its state ever returns.
"""

from collections.abc import Sequence
from dataclasses import replace

from langchain_core.messages import AIMessage, BaseMessage

from cuaderno.agent.ownership import Owner
from cuaderno.agent.parts import Parts
from cuaderno.core.errors import InvalidInput
from cuaderno.notebook import channel, sharing
from cuaderno.notebook.channel import Notes, Own, Sync, Write
from cuaderno.notebook.entries import Notebook
from cuaderno.notebook.render import render
from cuaderno.notebook.sharing import CALLED
from cuaderno.threads import inbox
from cuaderno.threads.address import Member
from cuaderno.upstream import head


def sync(parts: Parts, whose: Owner, notes: Notes, messages: Sequence[BaseMessage]) -> Sync:
    """What a model call takes in from the database. Its `view` is the one to go on from."""
    thread_id, member = whose.thread_id, whose.member
    if member and not member.has_own_thread and not (notes.own and notes.own.run == member.run):
        return _start(parts, member, notes, is_new=not any(isinstance(m, AIMessage) for m in messages))
    edits = parts.database.directly(lambda c: inbox.edits(c, thread_id, notes.cursor)) if thread_id else []
    return Sync(edits=edits, view=notes.view, leads=member is None or member.has_own_thread)


def _start(parts: Parts, member: Member, handed: Notes, *, is_new: bool) -> Sync:
    """A sub-agent's first model call finds the task's notebook, its own, and its last request."""
    start, earlier, edits, thread_id = handed, handed, [], member.thread_id
    if thread_id and (member.is_apart or not (handed.text or handed.view)):
        start = parts.database.directly(lambda c: inbox.notes(c, parts.serde, thread_id))
    if start.is_led and is_new and CALLED not in member.name:  # The task's agent has called it.
        member = replace(member, name=f"{member.name}{CALLED}{member.run}")
    name = member.name
    if handed.view and "frame" not in handed.view and not (start.is_led or CALLED in name):
        # Before sub-agents had notebooks of their own, this node kept the task's.
        adopted = render(sharing.of_others(channel.parse(start.text), channel.parse(start.pinned), name))
        inbox.post_for(parts.database, parts.serde, member, "", adopted)
        start = start.model_copy(update={"lent": {name: adopted}})
    if thread_id:
        edits = parts.database.directly(lambda connection: inbox.edits(connection, thread_id))
    if thread_id and CALLED not in name and not (handed.own and handed.own.agent == name):
        earlier = parts.database.directly(
            lambda c: head.last_node_notes(c, parts.serde, thread_id, member.run)
        )
    last = earlier.own if earlier.own and earlier.own.agent == name else None
    text = render(sharing.notebooks(edits).get(name, Notebook())) if thread_id or not last else last.text
    written_by = last.written_by if last and last.text == text else None
    own = Own(agent=name, run=member.run, text=text, written_by=written_by)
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
    mine = own(whose, notes)
    return render(sharing.of_others(channel.parse(text), channel.parse(mine.text), mine.agent or member.name))


def keep(parts: Parts, whose: Owner, notes: Notes, text: str, call_id: str | None) -> Write:
    """The update for a write to this agent's notebook. A sub-agent's is also saved for the task."""
    mine, member = own(whose, notes), whose.member
    if member and member.thread_id:
        inbox.post_for(
            parts.database, parts.serde, replace(member, name=mine.agent or member.name), mine.text, text
        )
    elif CALLED in mine.agent and not (notes.is_led or notes.inherited):
        raise InvalidInput(
            "This sub-agent's notes would be lost, since the agent that called it has no thread. "
            "Build that one with checkpointer=memory.checkpointer, and run it through thread.run."
        )
    return Write(base=mine.text, text=text, call_id=call_id, agent=mine.agent, run=mine.run)
