"""A hook's slow work, in a process of its own: recording the conversation, and consolidating."""

import json
import sys
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from filelock import FileLock
from langchain_core.messages import BaseMessage, SystemMessage

from cuaderno.api.memory import Cuaderno
from cuaderno.api.thread import Thread
from cuaderno.integrations.claude_code import state, transcript


@dataclass(frozen=True)
class Job:
    labels: list[str]
    thread: str
    event: str
    transcript: str
    source: str = "startup"
    shown: list[str] = field(default_factory=list)


def work(memory: Cuaderno, job: Job) -> None:
    thread = memory.scope(*job.labels, role="agent").thread(job.thread)
    session = state.Session(job.transcript, job.labels, job.thread)
    with FileLock(state.folder() / "lock"):
        _record(memory, job, session)
        if job.event == "SessionStart":
            thread.record([SystemMessage(f"Claude Code session: {job.source}.")])
            # So that a learning that is only copied into the notebook gains no evidence.
            thread.mark_shown(job.shown)
            state.prune()
        elif job.event == "SessionEnd":
            for unmatched in session.submitted():
                unmatched.unlink()
            if thread.notes() or (memory.has_judge and thread.messages(limit=1)):
                thread.finish()


def _record(memory: Cuaderno, job: Job, session: state.Session) -> None:
    """A message is a person's if it uses up a prompt that Claude Code said was submitted."""
    person = memory.scope(*job.labels).thread(job.thread)
    agent = memory.scope(*job.labels, role="agent").thread(job.thread)
    file = Path(job.transcript).expanduser()
    if not file.exists():
        return
    messages = transcript.read(file)
    ids = [each.id for each in messages]
    # What was recorded and then erased stays erased.
    start = ids.index(session.last_recorded) + 1 if session.last_recorded in ids else 0
    for looks_typed, group in groupby(_unknown(agent, messages[start:]), lambda each: each.type == "human"):
        if not looks_typed:
            agent.record(list(group))
            continue
        for message in group:
            if prompts := session.submitted(message.text):
                person.record([message])
                prompts[0].unlink()
            else:
                agent.record([SystemMessage(message.content, id=message.id)])
    if ids:
        session.recorded(str(ids[-1]))


def _unknown(thread: Thread, messages: list[BaseMessage]) -> list[BaseMessage]:
    """A forked session's file repeats its parent's messages, and recording one again would replace it."""
    known = set(thread.recorded([str(each.id) for each in messages]))
    return list({each.id: each for each in messages if each.id not in known}.values())


if __name__ == "__main__":
    with Cuaderno() as opened:
        work(opened, Job(**json.loads(sys.argv[1])))
