"""A hook's slow work, in a process of its own: recording the conversation, and consolidating."""

import json
import sys
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from filelock import FileLock
from langchain_core.messages import HumanMessage, SystemMessage

from cuaderno.api.memory import Cuaderno
from cuaderno.core.labels import lineage
from cuaderno.integrations.claude_code import transcript
from cuaderno.integrations.claude_code.hook import state_file
from cuaderno.learnings import rows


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
    with FileLock(state_file("lock", job.labels, job.thread)):
        _record(memory, job)
        if job.event == "SessionStart":
            thread.record([SystemMessage(f"Claude Code session: {job.source}.")])
            # So that a learning that is only copied into the notebook gains no evidence.
            scopes, parts = lineage(tuple(job.labels)), thread._parts
            shown = parts.database.retrying(lambda connection: rows.by_id(connection, scopes, job.shown))
            parts.learnings.mark_shown(thread.id, shown)
        elif job.event == "SessionEnd" and thread.notes():
            thread.finish()


def _record(memory: Cuaderno, job: Job) -> None:
    """Only what is new: recording a person's words again would date them anew."""
    file = Path(job.transcript).expanduser()
    if not file.exists():
        return
    typed, done = state_file("typed", job.transcript), state_file("done", job.labels, job.thread)
    typed.touch()
    done.touch()
    known = set(done.read_text().split())
    messages = [
        each for each in transcript.read(file, set(typed.read_text().split())) if each.id not in known
    ]
    for by_person, group in groupby(messages, lambda each: isinstance(each, HumanMessage)):
        batch = list(group)
        memory.scope(*job.labels, role="person" if by_person else "agent").thread(job.thread).record(batch)
        with done.open("a") as ids:
            ids.writelines(f"{each.id}\n" for each in batch)


if __name__ == "__main__":
    with Cuaderno() as opened:
        work(opened, Job(**json.loads(sys.argv[1])))
