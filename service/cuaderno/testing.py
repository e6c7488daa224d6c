"""What you need to test your own agents against Cuaderno."""

import itertools
import re
import uuid
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np
from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, ToolCall
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import Runnable
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import Field

from cuaderno.api.memory import Cuaderno
from cuaderno.core import faults
from cuaderno.core.text import normalised, storable
from cuaderno.database.servers import temporary_postgres

__all__ = ["Crash", "FakeEmbedder", "ScriptedModel", "call", "crash_at_step", "throwaway_memory"]


@contextmanager
def throwaway_memory(**options: Any) -> Iterator[Cuaderno]:
    """An empty Cuaderno on a Postgres of its own, with `FakeEmbedder` unless `options` name another."""
    with (
        temporary_postgres() as server,
        Cuaderno(server.url, **{"embedder": FakeEmbedder(), **options}) as memory,
    ):
        yield memory


class FakeEmbedder(Embeddings):
    """Hashes words, so that texts are close when they share words. The same in every process."""

    def __init__(self, dimensions: int = 256) -> None:
        self.dimensions = dimensions

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [self._vector(text) for text in texts]

    def embed_query(self, text: str) -> list[float]:
        return self._vector(text)

    def _vector(self, text: str) -> list[float]:
        vector = np.zeros(self.dimensions)
        words = re.findall(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+", normalised(storable(text)))
        for word in set(words or [""]):
            vector += np.random.default_rng(zlib.crc32(word.encode())).standard_normal(self.dimensions)
        return [float(value) for value in vector / np.linalg.norm(vector)]


Reply: TypeAlias = str | AIMessage | ToolCall | list[ToolCall]


def call(tool: str, /, **arguments: Any) -> ToolCall:
    """A tool call, as a reply. A list of them is one reply with parallel calls."""
    return ToolCall(name=tool, args=arguments, id=None)


class ScriptedModel(BaseChatModel):
    """Gives the replies of `script` in order, or asks it for each if it is a function of the prompt."""

    script: Any
    prompts: list[list[BaseMessage]] = Field(default_factory=list)
    """The messages of each call so far."""

    def __init__(self, script: Sequence[Reply] | Callable[[list[BaseMessage]], Reply], **fields: Any) -> None:
        fields["script"] = script
        super().__init__(**fields)

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, tools: Sequence[Any], **_: Any) -> Runnable[Any, AIMessage]:
        return self.bind(tools=[convert_to_openai_tool(tool) for tool in tools])

    def _generate(self, messages: list[BaseMessage], *_: Any, **__: Any) -> ChatResult:
        number = len(self.prompts)
        self.prompts.append(messages)
        if not callable(self.script) and number >= len(self.script):
            raise AssertionError(
                f"The model was called again after the {len(self.script)} replies of its script."
            )
        reply = self.script(messages) if callable(self.script) else self.script[number]
        if isinstance(reply, str | AIMessage):
            message = AIMessage(reply) if isinstance(reply, str) else reply.model_copy()
        else:
            calls = reply if isinstance(reply, list) else [reply]
            message = AIMessage(
                "", tool_calls=[c | {"id": c["id"] or f"call_{uuid.uuid4().hex}"} for c in calls]
            )
        return ChatResult(generations=[ChatGeneration(message=message)])


class Crash(BaseException):
    """Not an `Exception`, so that nothing in the graph catches it or records it as a failure."""


@contextmanager
def crash_at_step(step: int) -> Iterator[None]:
    """Raise `Crash` from a run once it has saved `step` checkpoints; it saves nothing after that.

    A turn's input takes two checkpoints, and then each model call and each round of tools takes one.
    """
    saved = itertools.count(1)
    crashed = False

    def hook(point: str) -> None:
        nonlocal crashed
        if point == "checkpoint.after" and next(saved) == step:
            crashed = True
        if crashed and point.startswith(("checkpoint.", "writes.")):
            raise Crash(f"Crashed after step {step}.")

    with faults.hooked(hook):
        yield
