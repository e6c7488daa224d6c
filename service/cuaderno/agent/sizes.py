"""How many tokens a message takes, and shortening one to fit."""

import json
from collections.abc import Iterable
from typing import Any, TypeVar

from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool

from cuaderno.core.text import clip_text, tokens

M = TypeVar("M", bound=BaseMessage)

_FRAME = 4
_MEDIA = 1_000
"""An image, a sound or a file, whose encoded length says little about its tokens."""
_MEDIA_TYPES = {"image", "image_url", "audio", "input_audio", "video", "file", "document"}
_CALL_TYPES = {"tool_use", "tool_call", "function_call"}  # Counted through `tool_calls`.


as_json = json.JSONEncoder(ensure_ascii=False, default=str).encode


def of_message(message: BaseMessage) -> int:
    content = message.content
    size = _FRAME + (sum(map(_of_block, content)) if isinstance(content, list) else tokens(content))
    for call in message.tool_calls if isinstance(message, AIMessage) else ():
        size += _FRAME + tokens(call["name"] + as_json(call["args"]))
    return size


def of_messages(messages: Iterable[BaseMessage]) -> int:
    return sum(map(of_message, messages))


def of_tool(tool: BaseTool | dict[str, Any]) -> int:
    return tokens(as_json(tool if isinstance(tool, dict) else convert_to_openai_tool(tool)))


def _of_block(block: str | dict[str, Any]) -> int:
    if isinstance(block, str):
        return tokens(block)
    if block.get("type") in _MEDIA_TYPES:
        return _MEDIA
    return 0 if block.get("type") in _CALL_TYPES else tokens(block.get("text") or as_json(block))


def clip(message: M, limit: int | None) -> M:
    """A copy whose text, and each of whose calls' arguments, takes at most about `limit` tokens."""
    if limit is None or of_message(message) <= limit:
        return message
    if not isinstance(message, AIMessage):
        text = str(message.text) if message.text or not message.content else as_json(message.content)
        return message.model_copy(update={"content": clip_text(text, limit)})
    # Blocks stay as they are: providers refuse a reasoning block that was changed.
    content = clip_text(message.content, limit) if isinstance(message.content, str) else message.content
    calls = [
        call | {"args": {name: _clip_argument(value, limit) for name, value in call["args"].items()}}
        for call in message.tool_calls
    ]
    return message.model_copy(update={"content": content, "tool_calls": calls})


def _clip_argument(value: object, limit: int) -> object:
    text = value if isinstance(value, str) else as_json(value)
    return value if tokens(text) <= limit else clip_text(text, limit)
