"""What the daemon does for one conversation: record it, brief it, answer its tools, and close it."""

import asyncio
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import dropwhile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock
from langchain_core.messages import HumanMessage

from cuaderno.agent.lines import within
from cuaderno.agent.texts import tagged, texts_for
from cuaderno.api.memory import Cuaderno
from cuaderno.core.errors import Conflict, InvalidInput, NotFound
from cuaderno.integrations.claude_code import handover, state, transcript
from cuaderno.integrations.claude_code.handover import CHARS
from cuaderno.integrations.claude_code.installation import person_above
from cuaderno.integrations.claude_code.state import Progress, Session
from cuaderno.integrations.claude_code.transcript import TranscriptMessage
from cuaderno.integrations.copies import NotebookCopies

if TYPE_CHECKING:
    from mcp.server.mcpserver import MCPServer

_TEXTS = texts_for("en")
_FLUSH_SECONDS = 1.0
"""Claude Code writes its transcript about a tenth of a second late."""
_TAUGHT_TOKENS = 2_000


class Conversation:
    def __init__(self, memory: Cuaderno, session: Session) -> None:
        self.session = session
        self._memory, self._scope = memory, memory.scope(*session.labels)
        self._thread = self._scope.as_agent().thread(session.thread)
        self._copies = NotebookCopies()
        self._server: MCPServer[Any] | None = None
        self._tools: dict[str, str] = {}
        self._unwritten: dict[str, str] = {}
        """The prompts that the transcript file doesn't have yet, with their ids."""
        self._marked: list[str] = []
        self._read_at: tuple[int, int] | None = None

    def brief(self, prompt: str, prompt_id: str, *, is_typed: bool, afresh: bool) -> str:
        """What to add to a prompt: its briefing, and the notebook if somebody else has changed that."""
        if is_typed and not transcript.is_markup(prompt):
            self._unwritten[prompt] = prompt_id
        self._mark_shown()
        told = self._thread.briefing(transcript.masked(prompt), afresh=afresh)
        notes, seen = self._thread.notes(), self._copies.held(self._copy)
        changed = tagged("notebook", _TEXTS.changed, notes)
        if seen is None:
            self._copies.read(self._copy, notes)  # Its opening has shown it.
        elif seen != notes and len(told + changed) < CHARS:
            self._copies.read(self._copy, notes)
            return f"{changed}\n\n{told}".strip()
        return told

    def call(self, name: str, arguments: dict[str, Any], agent: str | None, call: str | None) -> str:
        """Answer a tool's call, of the sub-agent `agent` if one is named. `call` is the call's id.

        A model may name a thread, as it can elsewhere. Its notes still belong to this conversation.
        """
        thread = f"{self.session.thread}+{agent}"[-256:] if agent else self.session.thread
        arguments = {key: value for key, value in arguments.items() if key != "thread"}
        self._mark_shown()
        if agent:
            with self._progress() as progress:
                progress.agents = sorted({*progress.agents, thread})
        elif name != "recall":
            self._record_up_to(call)
        if name in ("take_over", "remember_everywhere") and agent:
            raise InvalidInput(f"Only the main conversation can call {name}.")
        if name == "take_over":
            return self._take_over(**arguments)
        if name == "remember_everywhere":
            return self._remember_everywhere(**arguments)
        if name == "write_notes":
            arguments = transcript.masked(arguments)
        reply = self._common_tool(name, {**arguments, "thread": thread})
        if name == "finish" and not agent:
            with self._progress() as progress:
                progress.finished = state.digest(self._thread.notes())
        return reply

    def record(self) -> None:
        """Record what the transcript file has gained. What was recorded and then erased stays erased."""
        file = Path(self.session.transcript)
        if not (file.is_file() and os.access(file, os.R_OK)):
            return
        with self._progress() as progress:
            found = file.stat()
            if self._read_at == (read_at := (found.st_size, found.st_mtime_ns)):
                return
            for batch in transcript.batches(self._new_rows(file, progress)):
                self._record(batch)
                progress.offset, progress.last = batch[-1].offset, batch[-1].id
                progress.save(self.session.key)
            self._read_at = read_at

    def consolidate(self) -> None:
        with suppress(NotFound):
            self._thread.consolidate()

    def close(self) -> None:
        """Finish the thread. A task with work left stays open, for another conversation to take over."""
        self.record()
        progress, notes = Progress.load(self.session.key), self._thread.notes()
        for name in progress.agents:
            with suppress(NotFound):
                self._thread.scope.thread(name).finish()
        was_finished = progress.finished == state.digest(notes)
        if not was_finished and handover.is_unfinished(notes, ended=self.session.ended):
            self.consolidate()
        else:
            with suppress(NotFound):
                self._thread.finish()
        self.session.remove()

    @property
    def _copy(self) -> tuple[object, ...]:
        return (self.session.labels, self.session.thread, None)

    @contextmanager
    def _progress(self) -> Iterator[Progress]:
        with FileLock(self.session.file("lock")):
            progress = Progress.load(self.session.key)
            before = repr(progress)
            yield progress
            if repr(progress) != before:
                progress.save(self.session.key)

    def _mark_shown(self) -> None:
        """Count the opening's learnings as shown, so that copying one into the notebook is no evidence."""
        if (shown := self.session.shown) != self._marked:
            self._thread.mark_shown(shown)
            self._marked = shown

    def _new_rows(self, file: Path, progress: Progress) -> Iterator[TranscriptMessage]:
        """The messages after the last one dealt with, which moves when Claude Code cuts lines out."""
        if progress.last:
            for offset in (progress.offset, 0):
                rows = transcript.read(file, offset, self._tools)
                if next(dropwhile(lambda row: row.id != progress.last, rows), None):
                    return rows
        return transcript.read(file, 0, self._tools)

    def _record(self, rows: list[TranscriptMessage]) -> None:
        forked_at = self.session.forked_at
        inherited = [row for row in rows if row.at and row.at.timestamp() < forked_at]
        if inherited and not self._thread.notes():
            self._inherit([row.id for row in inherited])
        own = [row for row in rows if not (row.at and row.at.timestamp() < forked_at)]
        for row in own:
            self._unwritten.pop(row.prompt, None)
        used: dict[int, Path] = {}  # By the line's offset.

        def is_persons(row: TranscriptMessage) -> bool:
            """A person's message must use up a prompt that a hook saw, if a hook could have seen it."""
            if row.author == "script" and not self.session.trusts_scripts:
                return False
            if fresh := set(self.session.submitted(row.prompt)) - set(used.values()):
                used.setdefault(row.offset, fresh.pop())
            return row.offset in used or bool(row.at and row.at.timestamp() < self.session.resumed_at)

        thread = self._scope.thread(self.session.thread)
        transcript.record(thread, transcript.unknown(thread, own), is_persons)
        for each in used.values():  # Only now, or a failure would take the person's word from them.
            each.unlink(missing_ok=True)

    def _inherit(self, ids: list[str]) -> None:
        """Give a fork its parent's task. Only the messages that its file starts with say who that is."""
        parent = next((each for each in self._scope.threads(limit=50) if each.recorded(ids)), None)
        if parent and (notes := handover.handed_over(parent.notes())):
            self._thread.write_notes(notes)
            self._copies.read(self._copy, self._thread.notes())

    def _record_up_to(self, call: str | None) -> None:
        """Wait for the file to have this call, since entries are checked against this turn's words too."""
        deadline = time.monotonic() + _FLUSH_SECONDS
        while time.monotonic() < deadline:
            self.record()
            if call in self._tools if call else not self._unwritten:
                return self._unwritten.clear()
            time.sleep(0.05)
        with self._progress():  # The file is late, or Claude Code keeps none.
            for prompt, prompt_id in list(self._unwritten.items()):
                said = HumanMessage(transcript.masked(prompt), id=transcript.early_id(prompt_id, prompt))
                self._scope.thread(self.session.thread).record([said])
                del self._unwritten[prompt]
                for each in self.session.submitted(prompt)[:1]:
                    each.unlink()

    def _common_tool(self, name: str, arguments: dict[str, Any]) -> str:
        """Call one of the tools that every MCP client has."""
        from cuaderno.integrations.mcp import call_tool, mcp_server

        if self._server is None:
            self._server = mcp_server(self._memory, lambda _: self.session.labels, copies=self._copies)
        return asyncio.run(call_tool(self._server, name, arguments))

    def _take_over(self, task: str) -> str:
        other = self._thread.scope.thread(task)
        if not task.startswith(state.THREAD_PREFIX) or task == self.session.thread or not other.notes():
            raise NotFound(f"No other conversation's task is named {task!r:.80}.")
        id = task.removeprefix(state.THREAD_PREFIX)
        key = state.key_of(self.session.labels, task, id)
        if session := Session.load(key):
            if session.is_running:
                raise Conflict("That conversation is still running, so its task can't be taken over.")
            Conversation(self._memory, session).close()
        notes = other.notes()
        if left := handover.handed_over(notes):
            self._thread.write_notes(left, base="")
        other.finish()
        progress = Progress.load(key)
        progress.finished = state.digest(notes)
        progress.save(key)

        taught = [each for each in self._scope.learnings() if any(e.thread == task for e in each.evidence)]
        shown, text = within(taught, _TAUGHT_TOKENS)
        self._thread.mark_shown([each.id for each in shown])
        self._copies.read(self._copy, own := self._thread.notes())
        learned = f"\n\n{tagged('learnings', _TEXTS.learnings, text)}" if shown else ""
        return f"The task is yours now. {tagged('notebook', _TEXTS.notebook, own)}{learned}"

    def _remember_everywhere(self, text: str, subject: str | None = None) -> str:
        """Keep a preference in the personal scope. Claude Code has asked the person to approve the call.

        That they said it is checked as in any agent's `remember`.
        """
        if (person := person_above(self.session.labels)) is None:
            raise InvalidInput("This project has a scope that no other inherits from. Call remember instead.")
        kept = self._thread.scope.remember(
            text, kind="preference", subject=subject or None, thread=self.session.thread
        )
        if kept.live and kept.scope == self.session.labels:
            kept = self._scope.share(kept.id, *person)
        if not kept.live:
            return "It is withdrawn in this project alone. For all of them, the user runs `cuaderno forget`."
        self._thread.mark_shown([kept.id])
        return f"Remembered for all of the user's projects:\n{within([kept], _TAUGHT_TOKENS)[1]}"
