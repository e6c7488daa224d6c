"""Which thread and scope a running agent works for, and which notebook is its own.

A sub-agent has a notebook of its own, whose writes go through the inbox of the task's thread. So they are
kept however the sub-agent was called, and whether or not its state ever returns.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import RunnableConfig
from langgraph.config import get_config
from langgraph.runtime import get_runtime

from cuaderno.agent.parts import Parts
from cuaderno.core import labels
from cuaderno.core.errors import Forbidden, InvalidInput
from cuaderno.core.labels import Labels
from cuaderno.notebook import channel
from cuaderno.notebook.channel import CALLED, Notes, Own, Sync, Write
from cuaderno.notebook.entries import Notebook
from cuaderno.notebook.markdown import parse, render
from cuaderno.threads import inbox, rows, transcript
from cuaderno.threads.address import TASK, Address, Member, address_in, checked_name, epoch_in
from cuaderno.threads.callers import ActorOf, Callers
from cuaderno.upstream import head
from cuaderno.upstream.graphs import agent_name, checkpointer_in, graphs_above


@dataclass(frozen=True)
class Owner:
    """The thread and scope of a running agent, if it has them. `member` is set for a sub-agent."""

    thread_id: str | None
    labels: Labels | None
    member: Member | None = None


def owner(parts: Parts, actor_of: ActorOf | None, *, claiming: bool = False) -> Owner:
    """The running graph's owner. `claiming` gives the scope a thread that a plain invoke started."""
    config = get_config()
    given = config.get("configurable", {})
    is_ours = _saves_with_us(config)
    task, epoch = config.get("metadata", {}).get(TASK) or (None, None)
    above, title = graphs_above(config), agent_name(config)
    if task and task != str(given.get("thread_id")):  # It was called with a thread id of its own.
        name = f"{title}{CALLED}{given.get('thread_id')}"
        row = parts.database.directly(lambda connection: rows.read(connection, task))
        member = Member(
            task, epoch, None, name, f"{task}|{name}", title, is_apart=True, has_own_thread=is_ours
        )
        whose = _owner(parts, actor_of, config, claiming) if is_ours or actor_of else Owner(None, None)
        if not row or not row.scope or whose.labels not in (None, labels.from_path(row.scope)):
            return whose
        return Owner(
            whose.thread_id if is_ours else task, whose.labels or labels.from_path(row.scope), member
        )

    whose = _owner(parts, actor_of, config, claiming)
    is_kept = whose.thread_id and (is_ours or whose.labels)
    if not above and (is_ours or not is_kept):
        return whose
    sent = parts.checkpointer.callers.sent
    path = [
        each if each.startswith(f"tools{CALLED}") or "|".join(above[:n]) in sent else each.partition(":")[0]
        for n, each in enumerate(above, 1)
    ]
    name = "|".join([*path, title.replace(CALLED, " ")])
    thread_id, at = whose.thread_id if is_kept else None, given.get("checkpoint_map", {}).get("")
    epoch = epoch_in(config) if thread_id else None
    return replace(whose, member=Member(thread_id, epoch, at, name, "|".join(above) or name, title))


def _owner(parts: Parts, actor_of: ActorOf | None, config: RunnableConfig, claiming: bool) -> Owner:
    given = config.get("configurable", {}).get("thread_id")
    thread_id = None if given is None else str(given)
    if thread_id and (address := address_in(config)):
        _check_option(actor_of, address)
        is_admitted = epoch_in(config) or _saves_with_us(config)
        if claiming and not is_admitted:
            _claim(parts, address)
        return Owner(thread_id, address.actor.labels)
    actor = actor_of(get_runtime()) if actor_of else None
    if thread_id is None:
        return Owner(None, actor.labels if actor else None)
    if actor is None:
        row = parts.database.directly(lambda connection: rows.read(connection, thread_id))
        return Owner(thread_id, labels.from_path(row.scope) if row and row.scope else None)

    if claiming:
        _claim(parts, Address(thread_id, actor, checked_name(thread_id, "A thread_id")))
    return Owner(thread_id, actor.labels)


def _saves_with_us(config: RunnableConfig) -> bool:
    """LangGraph's server wraps the checkpointer in one of its own, which passes attributes on."""
    return isinstance(getattr(checkpointer_in(config), "callers", None), Callers)


def _check_option(actor_of: ActorOf | None, address: Address) -> None:
    try:
        actor = actor_of(get_runtime()) if actor_of else None
    except Exception:  # noqa: BLE001 - it may read a context that a call with a scope needn't pass.
        return
    if actor and actor.labels != address.actor.labels:
        raise Forbidden(
            f"This agent's `scope` option gives {actor.labels!r}, but it runs in a thread of "
            f"{address.actor.labels!r}. Drop the option, or give the agent a thread of that scope."
        )


def _claim(parts: Parts, address: Address) -> None:
    step = get_runtime().execution_info
    transcript.claim_inputs(parts.database, address, step.checkpoint_id if step else None)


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
        adopted = render(channel.of_others(parse(start.text), parse(start.pinned), name))
        inbox.post_for(parts.database, parts.serde, member, "", adopted)
        start = start.model_copy(update={"lent": {name: adopted}})
    if thread_id:
        edits = parts.database.directly(lambda connection: inbox.edits(connection, thread_id))
    if thread_id and CALLED not in name and not (handed.own and handed.own.agent == name):
        earlier = parts.database.directly(
            lambda c: head.last_node_notes(c, parts.serde, thread_id, member.run)
        )
    last = earlier.own if earlier.own and earlier.own.agent == name else None
    text = (
        render(channel.sub_agents_notebooks(edits).get(name, Notebook()))
        if thread_id or not last
        else last.text
    )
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
    """For a sub-agent, what others have noted for the task. One called for a part doesn't get the plan."""
    if (member := whose.member) is None:
        return ""
    if member.has_own_thread and (thread_id := member.thread_id):
        text = parts.database.directly(lambda c: inbox.notes(c, parts.serde, thread_id)).text
    else:
        text = notes.text
    mine = own(whose, notes)
    return render(channel.of_others(parse(text), parse(mine.text), mine.agent or member.name))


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
