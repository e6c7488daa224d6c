"""Where new answers come from: a chat model, or an LLM outside the process."""

import threading
import uuid
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage

from benchmarks.stories import relay
from benchmarks.stories.stories import Story

Tools: TypeAlias = list[dict[str, Any]]
"""In OpenAI's format."""


class Unanswered(Exception):
    """A story can't go on, for want of an answer."""


class Source(Protocol):
    def answer(self, conversation: str, messages: list[BaseMessage], tools: Tools) -> AIMessage: ...

    def end(self, conversation: str, note: str) -> None: ...


def as_message(answer: Mapping[str, Any]) -> AIMessage:
    """An answer, as the relay and the recordings hold it."""
    calls = [{**call, "id": f"call_{uuid.uuid4().hex}"} for call in answer.get("calls", ())]
    return AIMessage(answer.get("text", ""), tool_calls=calls)


def conversations(story: Story) -> list[str]:
    return [f"{story.id}/{name}" for name in (*range(1, len(story.tasks) + 1), "grade")]


class Model:
    def __init__(self, model: BaseChatModel) -> None:
        self._model = model

    def answer(self, conversation: str, messages: list[BaseMessage], tools: Tools) -> AIMessage:
        return (self._model.bind_tools(tools) if tools else self._model).invoke(messages)

    def end(self, conversation: str, note: str) -> None:
        pass


class Relay:
    """The benchmark's side of relay.py. It waits for an answer until `stop` is set."""

    def __init__(self, folder: Path, stories: Iterable[Story]) -> None:
        self.stop = threading.Event()
        self._folder = folder
        self._sent: dict[str, list[str]] = {}
        stories = list(stories)
        if used := [story.id for story in stories if (folder / story.id).exists()]:
            raise FileExistsError(f"{folder / used[0]} is left from another run. Name a new relay folder.")
        for story in stories:
            # A story's folder appears whole, so that relay.py can tell a wrong name from an early start.
            draft = folder / f".{uuid.uuid4().hex}"
            for conversation in conversations(story):
                (draft / Path(conversation).name).mkdir(parents=True)
            draft.rename(folder / story.id)

    def answer(self, conversation: str, messages: list[BaseMessage], tools: Tools) -> AIMessage:
        folder = self._folder / conversation
        number = len(list(folder.glob("prompt-*.json"))) + 1
        blocks = [_block(message) for message in messages]
        if tools:
            blocks.insert(messages[0].type == "system", _tools_block(tools))
        prompt = {
            "new": "\n\n".join(_news(self._sent.get(conversation, []), blocks)),
            "whole": "\n\n".join(blocks),
            "tools": {tool["function"]["name"]: tool["function"].get("parameters", {}) for tool in tools},
        }
        relay.write_json(folder / f"prompt-{number}.json", prompt)
        while not (path := folder / f"answer-{number}.json").exists():
            if self.stop.wait(relay.POLL_SECONDS):
                raise Unanswered(f"The run was stopped while {conversation} waited.")
        reply = as_message(relay.read_json(path))
        self._sent[conversation] = [*blocks, _block(reply)]
        return reply

    def end(self, conversation: str, note: str) -> None:
        if not (over := self._folder / conversation / "over.txt").exists():
            relay.write_atomically(over, note)


def _news(before: list[str], blocks: list[str]) -> list[str]:
    if blocks[: len(before)] == before:
        return blocks[len(before) :]
    seen, news = Counter(before), ["(The earlier part of the prompt has changed. New or rewritten:)"]
    for block in blocks:
        seen[block] -= 1
        if seen[block] < 0:
            news.append(block)
    return news


def _block(message: BaseMessage) -> str:
    names = {"human": "user", "ai": "assistant", "tool": f"result of {message.name}"}
    lines = [str(message.text)] if message.text else []
    for call in message.tool_calls if isinstance(message, AIMessage) else ():
        arguments = "".join(f"<{key}>{value}</{key}>" for key, value in call["args"].items())
        lines.append(f'<call name="{call["name"]}">{arguments}</call>')
    return "\n".join([f"===== {names.get(message.type, message.type)} =====", *(lines or ["(empty)"])])


def _tools_block(tools: Tools) -> str:
    parts = []
    for function in (tool["function"] for tool in tools):
        schema = function.get("parameters", {})
        arguments = [
            f"<{name}> ({about.get('type', 'text')}, "
            f"{'required' if name in schema.get('required', ()) else 'optional'}) "
            f"{about.get('description', '')}".strip()
            for name, about in schema.get("properties", {}).items()
        ]
        described = f"--- {function['name']} ---\n{function.get('description', '')}"
        parts.append(f"{described}\nArguments: {'; '.join(arguments) or 'none'}")
    return "===== tools =====\n" + "\n\n".join(parts)
