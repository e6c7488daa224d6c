"""Play a story's tasks in a scope of its own, and keep what became of each learning."""

import difflib
import uuid
from collections.abc import Mapping
from dataclasses import dataclass

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.tools import tool
from langgraph.graph.state import CompiledStateGraph

from benchmarks.stories.conversation import Conversation, Player
from benchmarks.stories.recording import Writer, with_ids
from benchmarks.stories.sources import Unanswered
from benchmarks.stories.stories import LASTING, Probe, Story, Task, entries
from cuaderno import Consolidation, Cuaderno, Learning, Thread
from cuaderno.testing import ScriptedModel

SYSTEM_PROMPT = (
    "You are an assistant for this user. The `work` tool does the practical work for their request and "
    "returns what it turned up; one call is enough. Answer briefly."
)
_WRITE_TOOLS = {"write_notes", "escribir_notas", "note_write"}
_STEPS_A_TURN = 100


@dataclass(frozen=True)
class Outcome:
    """What one task did."""

    promoted: frozenset[str]
    live: Mapping[str, str]
    """The status, by id, of each learning that was current or disputed right after it."""
    writes: tuple[int, ...] = ()
    """For each turn, how often the model wrote its notes."""
    left_out: tuple[tuple[str, str], ...] = ()
    """The text and the reason, for entries of the lasting sections."""


class Play:
    def __init__(self, memory: Cuaderno, story: Story, under: tuple[str, ...] = ()) -> None:
        self.story = story
        self.outcomes: list[Outcome] = []
        self.learnings: dict[str, Learning] = {}
        """Every learning that ever existed, as last seen, the oldest first."""
        self.first_task: dict[str, int] = {}
        self._memory = memory
        self._scope = memory.scope(*under, f"{story.id}-{uuid.uuid4().hex[:8]}")

    @property
    def texts(self) -> dict[str, str]:
        return {id: learning.text for id, learning in self.learnings.items()}

    def next_task(self, writer: Writer, conversation: Conversation) -> None:
        number = len(self.outcomes) + 1
        task, thread = self.story.tasks[number - 1], self._scope.thread(thread_name(number))
        writes: tuple[int, ...] = ()
        with conversation.held():
            if writer == "agent":
                writes = self._act(task, thread, conversation)
            else:
                thread.record(_chat(task))
            if writer in ("plain", "marked"):
                as_agent = self._memory.scope(*self._scope.labels, role="agent").thread(thread.name)
                as_agent.write_notes(task.notebook if writer == "plain" else self._marked(task))
            report = thread.finish()
        if writer == "judge" and not conversation.replies:
            raise Unanswered(f"finish asked the judge nothing in {conversation.name}. Is it a Player?")
        judged = [reply.text for reply in conversation.replies if writer == "judge"]
        left_out = _left_out(report, "\n".join([thread.notes(), *judged]))
        promoted = frozenset(learning.id for learning in report.promoted)
        self.outcomes.append(Outcome(promoted, self._take_stock(number, report), writes, left_out))

    def briefing(self, probe: Probe) -> str:
        """What a new thread's first prompt holds besides the system prompt and the input."""
        model, thread = ScriptedModel(["OK."]), self._scope.thread(f"probe-{uuid.uuid4().hex[:8]}")
        thread.run(self._agent(model, []), probe.input)
        thread.delete()
        told = "\n".join(message.text for message in model.prompts[0] if message.type != "system")
        return "".join(told.rsplit(probe.input, 1)).strip()

    def _agent(self, model: BaseChatModel, results: list[str]) -> CompiledStateGraph:
        @tool
        def work() -> str:
            """Do the practical work for the user's request, and return what it turned up."""
            return "\n".join(results)

        return create_agent(
            model,
            [work],
            system_prompt=SYSTEM_PROMPT,
            middleware=[self._memory.middleware(language=self.story.language)],
            checkpointer=self._memory.checkpointer,
        )

    def _act(self, task: Task, thread: Thread, conversation: Conversation) -> tuple[int, ...]:
        agent, writes = self._agent(Player(), task.tools), []
        for text in task.user:
            before = len(conversation.replies)
            thread.run(agent, text, config={"recursion_limit": _STEPS_A_TURN})
            calls = [call for reply in conversation.replies[before:] for call in reply.tool_calls]
            writes.append(sum(call["name"] in _WRITE_TOOLS for call in calls))
        return tuple(writes)

    def _marked(self, task: Task) -> str:
        ids = {learning.text: learning.id[:6] for learning in self._scope.learnings()}
        nearest = {
            old: difflib.get_close_matches(text, ids, n=1, cutoff=0.7) for old, text in task.refs.items()
        }
        return with_ids(task.marked, {old: ids[found[0]] for old, found in nearest.items() if found})

    def _take_stock(self, number: int, report: Consolidation) -> dict[str, str]:
        lists = ("promoted", "merged", "replaced", "disputed", "withdrawn")
        reported = [learning for name in lists for learning in getattr(report, name, ())]
        versions = [version for learning in reported for version in self._scope.history(learning.id)]
        now = self._scope.learnings()
        for learning in (*reported, *versions, *now):
            self.learnings[learning.id] = learning
            self.first_task.setdefault(learning.id, number)
        return {each.id: each.status for each in now if each.status in ("current", "disputed")}


def thread_name(number: int) -> str:
    return f"task-{number}"


def _chat(task: Task) -> list[BaseMessage]:
    """The task as an agent without a notebook would have gone through it."""
    first, *others = task.user
    messages: list[BaseMessage] = [HumanMessage(first)]
    for result in task.tools:
        call = {"name": "work", "args": {}, "id": f"call_{len(messages)}"}
        messages += [
            AIMessage("", tool_calls=[call]),
            ToolMessage(result, name="work", tool_call_id=call["id"]),
        ]
    for text in others:
        messages += [AIMessage("OK."), HumanMessage(text)]
    return [*messages, AIMessage("OK.")]


def _left_out(report: Consolidation, notebook: str) -> tuple[tuple[str, str], ...]:
    """A report doesn't say where an entry stood, so the notebook is asked."""

    def is_lasting(text: str) -> bool:
        lines = [(section, line) for section, line in entries(notebook) if text in line]
        return not lines or min(lines, key=lambda each: (len(each[1]), each[0] not in LASTING))[0] in LASTING

    return tuple((each.text, each.reason) for each in report.left_out if is_lasting(each.text))
