"""Which learnings assert which labelled entries. The grader sees neither a label's verdict nor a status."""

import json
import string

from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage

from benchmarks.stories.playing import Play, thread_name
from benchmarks.stories.recording import Labels
from benchmarks.stories.sources import Source, Unanswered

_ATTEMPTS = 4
_INSTRUCTIONS = """\
You match notes by meaning. Numbered items and lettered learnings were written independently, about the same \
series of tasks. For each item, list every learning that asserts it, from whichever task.

A learning asserts an item if it says that the item's point holds, in any words or language, alone or among \
other things. Where an item says several things, its point is the one that its key words belong to. A \
learning does not assert an item if it gives another value, is about another thing, names the item's value \
only as a former one, or mentions it only in passing, as the reason for something else. Don't consider \
whether an item is true, still holds or was worth noting.

Answer with one JSON object and nothing else. It has every item's number as a key, such as \
{"1": ["A", "F"], "2": []}."""


def by_substring(play: Play) -> Labels:
    """For the stories' own notebooks: a learning asserts the entries that are its evidence."""
    labels: Labels = {}
    for learning in play.learnings.values():
        written = [(each.thread, text) for each in learning.evidence for text in (each.text, *each.also)]
        labels.setdefault(learning.text, []).extend(
            item.key
            for item in play.story.items
            if any(thread == thread_name(item.task) and item.label in text for thread, text in written)
        )
    return labels


def by_grader(play: Play, source: Source) -> Labels:
    first_tasks: dict[str, int] = {}
    for id, text in play.texts.items():
        first_tasks.setdefault(text, play.first_task[id])
    texts = {_letters(at): text for at, text in enumerate(first_tasks)}
    listed = [f"{letters}. (task {first_tasks[text]}) {text}" for letters, text in texts.items()]
    question = "\n".join(["# Items", *_items(play), "", "# Learnings", *listed])
    messages: list[BaseMessage] = [SystemMessage(_INSTRUCTIONS), HumanMessage(question)]
    for _ in range(_ATTEMPTS):
        reply = source.answer(f"{play.story.id}/grade", messages, [])
        try:
            found = _parsed(reply.text, len(play.story.items), set(texts))
        except ValueError as error:
            messages = [
                *messages,
                reply,
                HumanMessage(f"That can't be used: {error}. Answer again, in full."),
            ]
            continue
        pairs = list(zip(play.story.items, found, strict=True))
        return {
            text: [item.key for item, named in pairs if letters in named] for letters, text in texts.items()
        }
    raise Unanswered(f"The grader of {play.story.id} gave no usable answer in {_ATTEMPTS} attempts.")


def _items(play: Play) -> list[str]:
    lines = []
    for number, task in enumerate(play.story.tasks, 1):
        lines += ["", f"## Task {number}", *(f"User: {text}" for text in task.user)]
        lines += [
            f"{at}. {item.line}  [key words: {item.label}]"
            for at, item in enumerate(play.story.items, 1)
            if item.task == number
        ]
    return lines


def _letters(at: int) -> str:
    return (_letters(at // 26 - 1) if at >= 26 else "") + string.ascii_uppercase[at % 26]


def _parsed(answer: str, items: int, letters: set[str]) -> list[list[str]]:
    try:
        found = json.loads(answer[answer.find("{") : answer.rfind("}") + 1])
    except json.JSONDecodeError as error:
        raise ValueError(f"it is no JSON object ({error})") from error
    numbers = [str(number) for number in range(1, items + 1)]
    if odd := sorted(set(found) ^ set(numbers)):
        raise ValueError(f"these items are missing or unknown: {', '.join(odd)}")
    for number, named in found.items():
        if not isinstance(named, list) or not set(map(str, named)) <= letters:
            raise ValueError(f"item {number} needs a list of the learnings' letters")
    return [found[number] for number in numbers]
