"""How many tokens a message takes, and shortening one to fit."""

import base64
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
_MEDIA_TYPES = {
    "image",
    "image_url",
    "input_image",
    "audio",
    "input_audio",
    "video",
    "file",
    "input_file",
    "document",
}
_TEXT_FOR_MEDIA = 64
"""A shortened message keeps one image or file for each so many tokens of text that it may keep."""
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
    if (text := _text(block)) is not None:
        return tokens(text)
    assert isinstance(block, dict)
    if block.get("type") in _MEDIA_TYPES:
        return _MEDIA
    return 0 if block.get("type") in _CALL_TYPES else tokens(as_json(block))


def _text(block: str | dict[str, Any]) -> str | None:
    """The text of a text block, or of a text document in LangChain's, Anthropic's or OpenAI's form."""
    if isinstance(block, str):
        return block
    source = block.get("source") or block.get("file") or block
    source = source if isinstance(source, dict) else block
    if isinstance(
        text := source.get("data" if source.get("type") == "text" and source is not block else "text"), str
    ):
        return text
    if source.get("type") == "content" and isinstance(parts := source.get("content"), str | list):
        return parts if isinstance(parts, str) else "\n".join(filter(None, map(_text, parts)))
    kind, encoded = (
        source.get("mime_type") or source.get("media_type"),
        source.get("base64") or source.get("data"),
    )
    if str(url := source.get("file_data")).startswith("data:"):
        kind, _, encoded = str(url).removeprefix("data:").partition(",")
    if str(kind).startswith(("text/", "application/json", "application/xml")) and isinstance(encoded, str):
        return base64.b64decode(encoded.encode() + b"==").decode(errors="replace")
    return None


def clip(message: M, limit: int | None) -> M:
    """A copy whose text, and each of whose calls' arguments, takes at most about `limit` tokens."""
    if limit is None or of_message(message) <= limit:
        return message
    if not isinstance(message, AIMessage):
        return message.model_copy(update={"content": _clip_content(message.content, limit)})
    # Blocks stay as they are: providers refuse a reasoning block that was changed.
    content = clip_text(message.content, limit) if isinstance(message.content, str) else message.content
    calls = [
        call | {"args": {name: _clip_argument(value, limit) for name, value in call["args"].items()}}
        for call in message.tool_calls
    ]
    return message.model_copy(update={"content": content, "tool_calls": calls})


def _clip_content(content: str | list[str | dict[str, Any]], limit: int) -> str | list[dict[str, Any]]:
    texts, media = [], []
    for block in [content] if isinstance(content, str) else content:
        if (text := _text(block)) is None and isinstance(block, dict) and block.get("type") in _MEDIA_TYPES:
            media.append(block)
        else:
            texts.append(as_json(block) if text is None else text)
    lost = max(len(media) - limit // _TEXT_FOR_MEDIA, 0)
    note = f"\n[… {lost} of {len(media)} images or files cut …]" if lost else ""
    text = clip_text("\n".join(texts), limit - tokens(note)) + note
    return [*([{"type": "text", "text": text}] if text else []), *media[lost:]] if media[lost:] else text


def _clip_argument(value: object, limit: int) -> object:
    text = value if isinstance(value, str) else as_json(value)
    return value if tokens(text) <= limit else clip_text(text, limit)
