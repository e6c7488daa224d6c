"""One task's exchange with the model: recorded answers first, then new ones."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import Runnable
from langchain_core.utils.function_calling import convert_to_openai_tool

from benchmarks.stories.recording import Answer, recorded, replayed
from benchmarks.stories.sources import Source, Tools, Unanswered, as_message

_current: ContextVar["Conversation"] = ContextVar("conversation")


@dataclass
class Conversation:
    name: str
    answers: list[Answer]
    """Those to replay. New ones are appended."""
    texts: Mapping[str, str]
    """The text of each learning so far, by its id, the oldest first."""
    source: Source | None = None
    replies: list[AIMessage] = field(default_factory=list, init=False)
    _shown: str = field(default="", init=False)
    _error: Exception | None = field(default=None, init=False)

    def reply(self, messages: list[BaseMessage], tools: Tools) -> AIMessage:
        self._shown += "\n".join(message.text for message in messages if message.type != "ai")
        try:
            if len(self.replies) < len(self.answers):
                reply = as_message(replayed(self.answers[len(self.replies)], self.texts, self._shown))
            elif self.source:
                reply = self.source.answer(self.name, messages, tools)
                self.answers.append(recorded(reply, self.texts))
            else:
                raise Unanswered(f"Answer {len(self.replies) + 1} of {self.name} is not recorded.")
        except Exception as error:
            self._error = error
            raise
        self.replies.append(reply)
        return reply

    @contextmanager
    def held(self) -> Iterator[None]:
        """Meanwhile, every `Player` that this thread calls speaks in this conversation."""
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)
        if self._error:  # Cuaderno carries on when its judge fails, which would pass for a bad score.
            raise self._error


class Player(BaseChatModel):
    """The chat model of the conversation that is being held, so that all stories can share one judge."""

    @property
    def _llm_type(self) -> str:
        return "player"

    def bind_tools(self, tools: Sequence[Any], **_: Any) -> Runnable[Any, AIMessage]:
        return self.bind(tools=[convert_to_openai_tool(tool) for tool in tools])

    def _generate(self, messages: list[BaseMessage], *_: Any, **options: Any) -> ChatResult:
        reply = _current.get().reply(messages, options.get("tools", []))
        return ChatResult(generations=[ChatGeneration(message=reply)])
