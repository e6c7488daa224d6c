"""The judge: a second writer, which reads a thread at its end and answers with a marked notebook."""

import contextvars
import itertools
import logging
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.runnables import Runnable
from langgraph.constants import TAG_NOSTREAM

from cuaderno.agent import briefing
from cuaderno.agent.texts import JUDGE, is_memory_tool, tagged
from cuaderno.core.errors import InvalidInput
from cuaderno.core.text import clip_text, tokens
from cuaderno.language.tokens import lacking, tokenised
from cuaderno.learnings.records import Task, Written
from cuaderno.learnings.service import Learnings
from cuaderno.models import chat
from cuaderno.notebook import rules
from cuaderno.notebook.entries import LASTING, Entry, Notebook

log = logging.getLogger(__name__)

DIALOGUE_TOKENS = 40_000
_PERSON_TOKENS, _OTHER_TOKENS, _LEARNINGS_TOKENS = 2_000, 500, 4_000
_QUERIES = 60
_CUT_SHORT = {("finish_reason", "length"), ("stop_reason", "max_tokens"), ("status", "incomplete")}


@dataclass(frozen=True)
class Judgement:
    task: Task
    """With the judge's entries, if it gave any."""
    read: int = 0
    """How many of the messages it has dealt with."""
    unjudged: str | None = None


class Judge:
    def __init__(self, model: Runnable[Any, Any] | str, seconds: float) -> None:
        if not isinstance(model, Runnable) and not (isinstance(model, str) and ":" in model):
            raise InvalidInput(f"The judge is a chat model or provider:name, not {model!r:.40}.")
        self._given, self._seconds = model, seconds

    @cached_property
    def model(self) -> Runnable[Any, Any]:
        return chat.named(self._given) if isinstance(self._given, str) else self._given

    def judge(
        self, learnings: Learnings, task: Task, notes: str, messages: Sequence[BaseMessage], at: datetime
    ) -> Judgement:
        """One call. `messages` are those that it hasn't read yet, and `at` is the date of what it finds."""
        read, dialogue = _dialogue(messages, {said.text for said in task.person_words})
        if not dialogue and not notes:
            return Judgement(task, read)
        asked = [each.entry.text for each in task.entries if each.entry.section in LASTING]
        asked += [line.partition("] ")[2] for line in sorted(dialogue, key=lambda line: line[1:5] != "user")]
        known = [
            *learnings.preferences(task.labels),
            *learnings.consolidator.nearest_to(task.labels, asked[:_QUERIES]),
        ]
        _, remembered = briefing.within({each.id: each for each in known}.values(), _LEARNINGS_TOKENS)
        pieces = [
            tagged("learnings", "Already remembered:", remembered),
            tagged("dialogue", "The conversation:", "\n".join(dialogue)),
            tagged("notebook", "The agent's notebook:", notes),
        ]
        try:
            notebook = _notebook(self._ask([SystemMessage(JUDGE), HumanMessage("\n\n".join(pieces))]))
        except Exception as error:  # noqa: BLE001 - whatever a provider raises or says, its part can wait.
            # A provider's message may hold the prompt or a key.
            cause = (
                str(error) if isinstance(error, InvalidInput) else f"It failed with {type(error).__name__}."
            )
            log.warning("The judge's part is still to be done. %s", cause)
            return Judgement(task, unjudged=cause)
        rest = f"It has {len(messages) - read:,} more messages to read." if read < len(messages) else None
        return Judgement(_with_entries(task, notebook, at), read, rest)

    def _ask(self, prompt: list[BaseMessage]) -> BaseMessage:
        """In a thread that nothing waits for, since a call can't be stopped."""
        answer = Future[BaseMessage]()

        def call() -> None:
            try:
                answer.set_result(
                    self.model.invoke(prompt, {"tags": [TAG_NOSTREAM], "run_name": "cuaderno.judge"})
                )
            except BaseException as error:  # noqa: BLE001 - raised again by `result`.
                answer.set_exception(error)

        thread = threading.Thread(target=contextvars.copy_context().run, args=[call], daemon=True)
        thread.start()
        thread.join(self._seconds)
        if not answer.done():
            raise InvalidInput(f"It gave no answer in {self._seconds:g} seconds (CUADERNO_JUDGE_SECONDS).")
        return answer.result()


def _dialogue(messages: Sequence[BaseMessage], spoken: set[str]) -> tuple[int, list[str]]:
    """How many messages fit, and a line for each. Tools' results give way first."""
    lines = [_line(message, spoken) for message in messages]
    room = DIALOGUE_TOKENS - sum(tokens(line) for line in lines if not line.startswith("[tool"))
    for at in reversed(range(len(lines))):
        if lines[at].startswith("[tool") and (room := room - tokens(lines[at])) < 0:
            lines[at] = ""
    read = sum(size <= DIALOGUE_TOKENS for size in itertools.accumulate(map(tokens, lines)))
    return read, list(filter(None, lines[:read]))


def _line(message: BaseMessage, spoken: set[str]) -> str:
    """One line, so that no text can pass for another speaker's."""
    text = str(message.text)
    if isinstance(message, HumanMessage):
        speaker = "user" if text in spoken else "input, not from the user"
    elif isinstance(message, ToolMessage) and not is_memory_tool(message.name):
        speaker = "tool result"
    elif isinstance(message, AIMessage):
        speaker = "assistant"
    else:
        return ""
    text = " ".join(clip_text(text, _PERSON_TOKENS if speaker == "user" else _OTHER_TOKENS).split())
    return f"[{speaker}] {text}" if text else ""


def _notebook(answer: BaseMessage) -> Notebook:
    if any(answer.response_metadata.get(key) == value for key, value in _CUT_SHORT):
        raise InvalidInput("Its answer was cut short. Let the model give more tokens.")
    try:
        notebook = rules.accept(str(answer.text).replace("<notebook>", "").replace("</notebook>", ""))
    except InvalidInput:
        raise InvalidInput("Its answer is too long for a notebook, or a diary.") from None
    if all(entry.section == "other" for entry in notebook.entries):
        raise InvalidInput("Its answer is no notebook.")
    return notebook


def _with_entries(task: Task, notebook: Notebook, at: datetime) -> Task:
    """A person's entries stay, and so do those of the agent's that the judge neither moved nor reworded."""
    kept, judged = [], {each: at for each in notebook.entries if each.section in (*LASTING, "task")}
    for written in task.entries:
        heirs = [each for each in judged if written.entry.section in LASTING and _covers(each, written.entry)]
        if written.by == "person" or not heirs:
            kept.append(written)
        for each in heirs:
            if written.by == "person" and not each.marks.links:
                del judged[each]
            elif each.marks.links == written.entry.marks.links:
                judged[each] = min(judged[each], written.at)
            elif not each.marks.links and each.section in LASTING:  # It dropped the agent's mark.
                del judged[each]
                kept.append(written)
    entries = (*dict.fromkeys(kept), *(Written(entry, when, "judge") for entry, when in judged.items()))
    return replace(task, goal=task.goal or notebook.goal, entries=entries)


def _covers(judges: Entry, agents: Entry) -> bool:
    """Whether the judge's entry has every number and name of the agent's, and nearly all its other words."""
    wanted = [token for token in tokenised(agents.text) if token.counts]
    missing = lacking(tuple(wanted), tokenised(judges.text))
    return (
        bool(wanted) and len(missing) <= len(wanted) // 5 and all(token.part == "word" for token in missing)
    )
