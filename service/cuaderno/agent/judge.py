"""The judge: a second writer, which reads a thread at its end and answers with a marked notebook."""

import itertools
import logging
import re
from collections.abc import Sequence
from concurrent.futures import wait
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, cast

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.runnables import Runnable
from langgraph.constants import TAG_NOSTREAM

from cuaderno.agent.lines import within
from cuaderno.agent.texts import JUDGE, is_memory_tool, tagged
from cuaderno.core.caching import cached_property
from cuaderno.core.errors import InvalidInput
from cuaderno.core.text import clip_text, normalised, tokens
from cuaderno.core.twins import aside, started
from cuaderno.language import forms
from cuaderno.language.overlap import lacking, tokenised
from cuaderno.learnings.consolidation import Consolidator
from cuaderno.learnings.promotion import KINDS, real_subject
from cuaderno.learnings.records import Task, Written
from cuaderno.learnings.service import Learnings
from cuaderno.models import hosted
from cuaderno.notebook import edits
from cuaderno.notebook.entries import LASTING, Entry, Marks, Notebook
from cuaderno.notebook.markdown import parse
from cuaderno.notebook.vocabulary import TEMPLATES
from cuaderno.types import Learning

log = logging.getLogger(__name__)

DIALOGUE_TOKENS = 40_000
_PERSON_TOKENS, _OTHER_TOKENS, _LEARNINGS_TOKENS = 2_000, 500, 4_000
_QUERIES = 60
_JUDGED = (*LASTING, "task")
_WHY_IT_STOPPED = ("finish_reason", "stop_reason", "done_reason", "status")
_CUT_SHORT = {
    "length",
    "max_tokens",
    "model_context_window_exceeded",
    "incomplete",
    "content_filter",
    "refusal",
}
# Local models think in their answer's text, and some servers drop the opening tag.
_THINKING = re.compile(r"\A.*</think(?:ing)?>|<think(?:ing)?>.*", re.DOTALL)
_MARKDOWN = re.compile(r"^ *(?:#|\*\*|[-*] )", re.MULTILINE)
# Plain lines after the last list would be read as entries of its section.
_SIGN_OFF = re.compile(r"^( *[-*] .*)\n(?:\n+[^\W\d].*)+\Z", re.MULTILINE)


@dataclass(frozen=True)
class Judgement:
    task: Task
    """The task with the judge's entries, if it gave any."""
    read: int = 0
    """How many of the messages it has dealt with."""
    unjudged: str | None = None


class Judge:
    """A chat model, and how long it may take."""

    def __init__(self, model: Runnable[Any, Any] | str, seconds: float) -> None:
        if not isinstance(model, Runnable) and not (isinstance(model, str) and re.match(r"\w+:\S", model)):
            raise InvalidInput(
                f"The judge (CUADERNO_JUDGE) is a chat model or provider:name, not {model!r:.40}."
            )
        self._given, self._seconds = model, seconds

    @cached_property
    def model(self) -> Runnable[Any, Any]:
        # The client's own limit only ends a call that `_ask` has given up.
        given = self._given
        return (
            hosted.chat_model_named(given, once_within=2 * self._seconds) if isinstance(given, str) else given
        )

    def judge(
        self, learnings: Learnings, task: Task, notes: str, messages: Sequence[BaseMessage], at: datetime
    ) -> Judgement:
        """Ask the model once. `messages` are those that it hasn't read, and `at` dates what it finds."""
        read, dialogue = _dialogue(messages, {said.text for said in task.person_words})
        if not dialogue and not notes:
            return Judgement(task, read)
        asked = [each.entry.text for each in task.entries if each.entry.section in LASTING]
        asked += [line.partition("] ")[2] for line in sorted(dialogue, key=lambda line: line[1:5] != "user")]
        known = [
            *learnings.preferences(task.labels),
            *learnings.consolidator.nearest_to(task.labels, asked[:_QUERIES]),
        ]
        known, remembered = within({each.id: each for each in known}.values(), _LEARNINGS_TOKENS)
        pieces = [
            tagged("learnings", "Already remembered:", remembered),
            tagged("dialogue", f"The conversation, which ended on {at.date()}:", "\n".join(dialogue)),
            tagged("notebook", "The agent's notebook:", notes),
        ]
        try:
            notebook = _notebook(self._ask([SystemMessage(JUDGE), HumanMessage("\n\n".join(pieces))]))
        except Exception as error:  # noqa: BLE001 - whatever a provider raises or says, its part can wait.
            cause = _cause(error)
            log.warning("The judge's part is still to be done. %s", cause)
            return Judgement(task, unjudged=cause)
        rest = f"It has {len(messages) - read:,} more messages to read." if read < len(messages) else None
        return Judgement(_with_entries(learnings.consolidator, task, notebook, known, at), read, rest)

    def _ask(self, prompt: list[BaseMessage]) -> BaseMessage:
        """Call the model in a thread that can be left behind, since a call can't be stopped."""
        answer = started(
            lambda: self.model.invoke(prompt, {"tags": [TAG_NOSTREAM], "run_name": "cuaderno.judge"})
        )
        with aside():
            wait([answer], self._seconds)
        if not answer.done():
            raise InvalidInput(f"It gave no answer in {self._seconds:g} seconds (CUADERNO_JUDGE_SECONDS).")
        return cast(BaseMessage, answer.result())


def _cause(error: Exception) -> str:
    """Why the judge failed, without the provider's message, which may hold the prompt or a key."""
    if isinstance(error, InvalidInput):
        return str(error)
    status = getattr(error, "status_code", None)
    return f"It failed with {type(error).__name__}{f' (HTTP {status})' if isinstance(status, int) else ''}."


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
    """A message on one line, so that no text can pass for another speaker's."""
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
    if any(str(answer.response_metadata.get(key)).lower() in _CUT_SHORT for key in _WHY_IT_STOPPED):
        raise InvalidInput("Its answer was cut short. The model may need to give more tokens.")
    text = _THINKING.sub("", str(answer.text))
    text = text.rpartition("<notebook>")[2].partition("</notebook>")[0].strip()
    try:
        notebook = edits.accept(_SIGN_OFF.sub(r"\1", text))
    except InvalidInput:
        raise InvalidInput("Its answer is too long for a notebook, or a diary.") from None
    # The parser finds sections in nearly anything, JSON included.
    is_template = notebook.goal == parse(TEMPLATES["en"]).goal
    if is_template or not _MARKDOWN.search(text) or all(each.section == "other" for each in notebook.entries):
        raise InvalidInput("Its answer is no notebook.")
    return notebook


def _with_entries(
    consolidator: Consolidator, task: Task, notebook: Notebook, known: Sequence[Learning], at: datetime
) -> Task:
    """The judge adds entries and marks, and may move an agent's entry. A person's stay as they are."""
    own = [each for each in task.entries if each.entry.section in _JUDGED]
    texts = consolidator.forgotten(task, [each.entry.text for each in own])
    forgotten = [each.entry for each in own if each.entry.text in texts]
    judged = [
        Written(entry, at, "judge")
        for entry in notebook.entries
        if entry.section in _JUDGED and not any(_adds_nothing(entry, each) for each in own)
        if not any(_covers(entry, each, 0.5) or _covers(each, entry, 0.5) for each in forgotten)
    ]

    def is_moved(entry: Entry) -> bool:
        """Whether the judge put it under This task, or with its marks in a section where it would last."""
        if any(each.section == entry.section and _alike(each, entry) for each in notebook.entries):
            return False
        return any(
            each.entry.section == "task"
            or (
                each.entry.marks.links == entry.marks.links
                and consolidator.check(replace(task, entries=(each,))).batch.new
            )
            for each in judged
            if _alike(each.entry, entry)
        )

    gone = [
        each for each in own if each.by == "agent" and each.entry.section in LASTING and is_moved(each.entry)
    ]
    judged += [Written(entry, at, "judge") for each in gone for entry in _taken_back(task, each.entry, known)]
    entries = (*(each for each in task.entries if each not in gone), *judged)
    overruled = (each.entry for each in judged if _is_overruled(each.entry, task))
    task = replace(task, goal=task.goal or notebook.goal, shown=frozenset(each.id for each in known))
    return replace(task, entries=entries, struck=(*task.struck, *overruled))


def _adds_nothing(judges: Entry, written: Written) -> bool:
    """Whether it copies an entry with no new mark, or moves or rewords a person's."""
    entry, new_links = written.entry, set(judges.marks.links) - set(written.entry.marks.links)
    if written.by == "person":
        return _alike(judges, entry) and not (new_links and judges.section == entry.section)
    is_copy = judges.section == entry.section and forms.exact(judges.text) == forms.exact(entry.text)
    return is_copy and not new_links and set(judges.marks.said) <= set(entry.marks.said)


def _taken_back(task: Task, entry: Entry, known: Sequence[Learning]) -> list[Entry]:
    """A withdrawal for what an earlier `finish` made of the entry, if nothing else backs that."""
    return [
        replace(entry, marks=Marks(withdraws=(each.id,)))
        for each in known
        if (each.kind, forms.exact(each.text)) == (KINDS[entry.section], forms.exact(entry.text))
        if not entry.marks
        if each.evidence_count == 1 and [piece.thread_id for piece in each.evidence] == [task.thread_id]
    ]


def _is_overruled(judges: Entry, task: Task) -> bool:
    """Whether a person removed it, in other words, or had the last word on its subject in the notebook."""
    restates = _alike if judges.marks.links else _covers  # A mark may name the old value in order to end it.
    if any(old.section in LASTING and restates(judges, old) for old in task.struck):
        return True
    subject = normalised(real_subject(judges.subject) or "")
    return bool(subject) and any(
        (each.entry.section, normalised(each.entry.subject or "")) == (judges.section, subject)
        and not _alike(judges, each.entry)
        for each in task.entries
        if each.by == "person" and all(said.at < each.at for said in task.person_words)
    )


def _alike(one: Entry, other: Entry) -> bool:
    return _covers(one, other) and _covers(other, one)


def _covers(one: Entry, other: Entry, but: float = 0.2) -> bool:
    """Whether one entry has every number and name of the other's, and all `but` a share of its words."""
    wanted = [token for token in tokenised(other.text) if token.counts]
    missing = lacking(tuple(wanted), tokenised(one.text))
    return (
        bool(wanted) and len(missing) <= len(wanted) * but and all(token.part == "word" for token in missing)
    )
