"""The demo: a kill, a resume, consolidation, a second task, recall, a correction, and no notebook.

Run as a program, with a database's URL, this module is the agent's process that the demo kills.
"""

import json
import signal
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import trim_messages
from langgraph.errors import GraphRecursionError

from cuaderno.agent import sizes
from cuaderno.api.memory import Cuaderno
from cuaderno.core.errors import CuadernoError
from cuaderno.database.servers import temporary_postgres
from cuaderno.learnings.keys import SHORT_ID
from cuaderno.magallanes.agent import NO_LLM, Activity, Narrator, Watcher, magallanes
from cuaderno.magallanes.library import Library, document, python_reference
from cuaderno.magallanes.rules import RuleBasedModel
from cuaderno.notebook.markdown import parse
from cuaderno.upstream.graphs import Graph

_SCOPE, _THREAD = "demo", "guide"


_COMPACT_AT = 5_000
PARTS = (
    "Lambda expressions",
    "Raising exceptions",
    "Context managers",
    "Importing modules",
    "Augmented assignment",
    "Boolean operations",
    "Class definitions",
    "Global names",
    "Slicings",
    "Format strings",
    "Coroutines",
    "Assertions",
)
BRIEF = "A guide to the Python language. I prefer short bullets.\n" + "\n".join(
    f"{number}. {part}" for number, part in enumerate(PARTS, 1)
)
_KILL_AT = PARTS[6]
_QUESTIONS = (
    "How do I write a small function without a name?",
    "¿Qué formato prefiere el usuario?",
    "¿Qué fuente es fiable sobre la importación de módulos?",
)
_PAGE = "team/style.md"
_BEFORE, _AFTER = (f"The maximum line length is {limit} characters." for limit in (79, 100))
_QUESTION = "How long may a line of code be?"


@dataclass(frozen=True)
class Tally:
    """What one agent's work cost and missed, from the tool calls that it started in all its processes."""

    documents_read_twice: int
    sections_written_twice: int
    sections_missing: int
    model_calls: int
    compactions: int


@dataclass(frozen=True)
class Correction:
    """What is recalled after a document has changed and a later task has read it again."""

    noted: str
    """The later task's entry, with its mark."""
    now: str
    as_of: str
    history: list[dict[str, str]]


@dataclass(frozen=True)
class DemoResult:
    with_notebook: Tally
    without_notebook: Tally
    processes: list[int]
    learned: int
    second_task_in_bullets: bool
    discarded_earlier: int
    discarded_read_again: int
    answers: dict[str, str]
    correction: Correction


def run_demo(say: Callable[[str], None], heading: Callable[[str], None]) -> DemoResult:
    """Go through the steps on a temporary database, and narrate them through `say` and `heading`."""
    say(NO_LLM)
    library = Library(python_reference())
    with temporary_postgres() as server, Cuaderno(server.url) as memory:
        scope = memory.scope(_SCOPE)
        thread = scope.thread(_THREAD)
        agent = _agent(memory, library)

        heading(
            f"1. A {len(PARTS)}-part brief over Python's reference, in a context of {_COMPACT_AT:,} tokens"
        )
        events: list[Activity] = []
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
        later: list[Activity] = []
        watchers = [Watcher(later.append), Watcher(Narrator(say))]
        brief = "A cheat sheet: " + "; ".join(topics)
        state = scope.thread("cheat sheet").run(agent, brief, config={"callbacks": [*watchers]})
        sections = state["sections"]
        for line in sections[topics[0]].splitlines()[:2]:
            say(f"  {line}")

        heading("5. Recall by meaning")
        answers = {question: scope.recall(question, limit=1)[0].text for question in _QUESTIONS}
        for question, answer in answers.items():
            say(f"  ? {question}\n    {answer}")

        heading("6. A later task corrects a fact")
        correction = _correct_a_fact(memory, say)

        heading("7. The same agent without a notebook")
        theirs = _without_notebook(memory, library, calls=2 * ours.model_calls)
        say(
            f"  It sees the brief and its last {_COMPACT_AT:,} tokens, has twice the calls, "
            "and is not killed."
        )

    return DemoResult(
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


def _agent(memory: Cuaderno, library: Library) -> Graph:
    return magallanes(memory, library, RuleBasedModel(), memory.middleware(compact_at=_COMPACT_AT))


def _correct_a_fact(memory: Cuaderno, say: Callable[[str], None]) -> Correction:
    scope = memory.scope(_SCOPE)

    def task(goal: str, page: str) -> str:
        library = Library([document(_PAGE, page)])
        agent = _agent(memory, library)
        thread = scope.thread(goal)
        thread.run(agent, f"{goal}: line length", finish=True)
        return parse(thread.notes()).section("facts")[0].marked

    say(f"  A task reads {_PAGE}, and notes\n    {task('Onboarding', _BEFORE)}")
    before = datetime.now(UTC)
    noted = task("A review checklist", _AFTER)
    say(f"  The page is edited. Another task reads it, and notes\n    {noted}")

    now, then = (scope.recall(_QUESTION, limit=1, as_of=moment)[0] for moment in (None, before))
    say(f"  ? {_QUESTION}\n    {now.text}")
    say(f"  ? The same, with as_of set to before the edit\n    {then.text}")
    history = [{"id": each.id[:SHORT_ID], "status": each.status} for each in scope.history(now.id)]
    say("  history: " + " → ".join(f"#{each['id']} {each['status']}" for each in history))
    return Correction(noted, now.text, then.text, history)


def _in_a_process(url: str, events: list[Activity], say: Callable[[str], None], kill_at: str | None) -> int:
    """Run the agent in a new process, and return its id. It is killed as it searches for `kill_at`."""
    command = [sys.executable, "-P", "-m", __name__, url]
    narrate = Narrator(say)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdin
        assert process.stdout
        for line in process.stdout:
            events.append(event := Activity(**json.loads(line)))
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
        kept = trim_messages(rest, max_tokens=_COMPACT_AT, token_counter=sizes.of_messages, start_on="ai")
        return handler(request.override(messages=[brief, *kept]))  # type: ignore[list-item]


def _without_notebook(memory: Cuaderno, library: Library, calls: int) -> Tally:
    agent = magallanes(memory, library, RuleBasedModel(), _LatestMessages())
    thread = memory.scope("no notebook").thread(_THREAD)
    events: list[Activity] = []
    with suppress(GraphRecursionError):
        thread.run(agent, BRIEF, config={"callbacks": [Watcher(events.append)], "recursion_limit": 2 * calls})
    return _tally(events, agent.get_state(thread.config).values)


def _tally(events: Sequence[Activity], state: Mapping[str, Any]) -> Tally:
    def repeated(kind: str) -> int:
        return sum(count > 1 for count in Counter(event for event in events if event.kind == kind).values())

    kinds = Counter(event.kind for event in events)
    missing = set(PARTS) - state.get("sections", {}).keys()
    return Tally(
        repeated("read"), repeated("write_section"), len(missing), kinds["model"], kinds["compaction"]
    )


def _tell_parent(event: Activity) -> None:
    """Wait for the parent after each event, so that its kill lands at the step that it chose."""
    print(json.dumps(asdict(event)), flush=True)
    sys.stdin.readline()


def _main(url: str) -> None:
    with Cuaderno(url) as memory:
        agent = _agent(memory, Library(python_reference()))
        memory.scope(_SCOPE).thread(_THREAD).run(agent, BRIEF, config={"callbacks": [Watcher(_tell_parent)]})


if __name__ == "__main__":
    _main(sys.argv[1])
