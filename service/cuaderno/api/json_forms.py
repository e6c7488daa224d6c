"""Messages, inputs and interrupts as plain JSON values, the same over HTTP and on the command line."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from langchain_core.messages import BaseMessage
from langgraph.types import Command
from pydantic_core import to_jsonable_python

from cuaderno.types import QueuedInput

_FIELDS = {"id", "type", "content", "name", "tool_calls", "tool_call_id", "status"}


def message(given: BaseMessage) -> dict[str, Any]:
    return given.model_dump(mode="json", include=_FIELDS, fallback=repr)


def value(given: object) -> Any:
    return to_jsonable_python(given, fallback=repr, bytes_mode="base64")


def queued(given: QueuedInput) -> QueuedInput:
    """A queued input whose `input` is JSON. The answer to an interrupt becomes {"resume": …}."""
    input = {"resume": given.input.resume} if isinstance(given.input, Command) else given.input
    if isinstance(input, Mapping) and isinstance(messages := input.get("messages"), list):
        input = {**input, "messages": [message(m) if isinstance(m, BaseMessage) else m for m in messages]}
    return replace(given, input=value(input))
