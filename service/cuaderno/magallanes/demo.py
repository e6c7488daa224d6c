"""The demo: a kill, a resume, consolidation, a second task, recall, a correction, and no notebook."""

import json
import signal
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import trim_messages
from langgraph.errors import GraphRecursionError

from cuaderno.agent import sizes
from cuaderno.api.memory import Cuaderno
from cuaderno.core.errors import CuadernoError
from cuaderno.database.private import temporary_postgres
from cuaderno.magallanes import demo_process, documents
from cuaderno.magallanes.agent import NO_LLM, magallanes
from cuaderno.magallanes.demo_correction import Correction, correct_a_fact
from cuaderno.magallanes.demo_process import BRIEF, COMPACT_AT, PARTS, SCOPE, THREAD
from cuaderno.magallanes.library import Library
from cuaderno.magallanes.progress import Event, Narrator, Watcher
from cuaderno.magallanes.rules import RuleBasedModel

_KILL_AT = PARTS[6]
_QUESTIONS = (
    "How do I write a small function without a name?",
    "¿Qué formato prefiere el usuario?",
    "¿Qué fuente es fiable sobre la importación de módulos?",
)


@dataclass(frozen=True)
class Tally:
    """Counted from the tool calls that were started, across all processes."""

    documents_read_twice: int
    sections_written_twice: int
    sections_missing: int
    model_calls: int
    compactions: int


@dataclass(frozen=True)
class Outcome:
    with_notebook: Tally
    without_notebook: Tally
    processes: list[int]
    learned: int
    second_task_in_bullets: bool
    discarded_earlier: int
    discarded_read_again: int
    answers: dict[str, str]
    correction: Correction


def run_demo(say: Callable[[str], None], heading: Callable[[str], None]) -> Outcome:
    say(NO_LLM)
    library = Library(documents.python_reference())
    with temporary_postgres() as server, Cuaderno(server.url) as memory:
        scope = memory.scope(SCOPE)
        thread = scope.thread(THREAD)
        agent = magallanes(memory, library, RuleBasedModel(), memory.middleware(compact_at=COMPACT_AT))

        heading(
            f"1. A {len(PARTS)}-part brief over Python's reference, in a context of {COMPACT_AT:,} tokens"
        )
        events: list[Event] = []
        first = _in_a_process(memory.url, events, say, kill_at=_KILL_AT)
        say(f"  x process {first} killed with SIGKILL; the thread is {thread.status}")
        heading("2. A new process runs the same script")
        second = _in_a_process(memory.url, events, say, kill_at=None)
        ours = _tally(events, agent.get_state(thread.config).values)

        heading("3. The task ends, and its notebook is consolidated")
        promoted = thread.finish().promoted
        say(
            "  promoted: "
            + ", ".join(f"{n} × {kind}" for kind, n in Counter(p.kind for p in promoted).items())
        )

        heading("4. A second thread, whose brief states no preference")
        verdicts = [(e.topic, p.subject) for p in promoted for e in p.evidence if e.verdict == "discarded"]
        topics = [part for part in PARTS if part in dict(verdicts)][:3]
        later: list[Event] = []
        watchers = [Watcher(later.append), Watcher(Narrator(say))]
        brief = "A cheat sheet: " + "; ".join(topics)
        sections = scope.thread("cheat sheet").run(agent, brief, config={"callbacks": [*watchers]})[
            "sections"
        ]
        for line in sections[topics[0]].splitlines()[:2]:
            say(f"  {line}")

        heading("5. Recall by meaning")
        answers = {question: scope.recall(question, limit=1)[0].text for question in _QUESTIONS}
        for question, answer in answers.items():
            say(f"  ? {question}\n    {answer}")

        heading("6. A later task corrects a fact")
        correction = correct_a_fact(memory, say)

        heading("7. The same agent without a notebook")
        theirs = _without_notebook(memory, library, calls=2 * ours.model_calls)
        say(
            f"  It sees the brief and its last {COMPACT_AT:,} tokens, has twice the calls, and is not killed."
        )

    return Outcome(
        ours,
        theirs,
        [first, second],
        learned=len(promoted),
        second_task_in_bullets=all(text.startswith("- ") for text in sections.values()),
        discarded_earlier=sum(topic in topics for topic, _ in verdicts),
        discarded_read_again=sum((e.topic, e.detail) in verdicts for e in later if e.kind == "read"),
        answers=answers,
        correction=correction,
    )


def _in_a_process(url: str, events: list[Event], say: Callable[[str], None], kill_at: str | None) -> int:
    command = [sys.executable, "-P", "-m", demo_process.__name__, url]
    narrate = Narrator(say)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdin
        assert process.stdout
        for line in process.stdout:
            events.append(event := Event(**json.loads(line)))
            narrate(event)
            if (event.kind, event.topic) == ("search", kill_at):
                process.send_signal(signal.SIGKILL)
                break
            print(file=process.stdin, flush=True)
    if process.returncode != (-signal.SIGKILL if kill_at else 0):
        raise CuadernoError(f"The demo's agent ended with the unexpected status {process.returncode}.")
    return process.pid


class _LatestMessages(AgentMiddleware[Any, Any, Any]):
    """The usual remedy for a full context: keep the question and the latest messages that fit."""

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        brief, *rest = request.messages
        kept = trim_messages(rest, max_tokens=COMPACT_AT, token_counter=sizes.of_messages, start_on="ai")
        return handler(request.override(messages=[brief, *kept]))  # type: ignore[list-item]


def _without_notebook(memory: Cuaderno, library: Library, calls: int) -> Tally:
    agent = magallanes(memory, library, RuleBasedModel(), _LatestMessages())
    thread = memory.scope("no notebook").thread(THREAD)
    events: list[Event] = []
    with suppress(GraphRecursionError):
        thread.run(agent, BRIEF, config={"callbacks": [Watcher(events.append)], "recursion_limit": 2 * calls})
    return _tally(events, agent.get_state(thread.config).values)


def _tally(events: Sequence[Event], state: Mapping[str, Any]) -> Tally:
    def repeated(kind: str) -> int:
        return sum(count > 1 for count in Counter(event for event in events if event.kind == kind).values())

    kinds = Counter(event.kind for event in events)
    missing = set(PARTS) - state.get("sections", {}).keys()
    return Tally(
        repeated("read"), repeated("write_section"), len(missing), kinds["model"], kinds["compaction"]
    )
