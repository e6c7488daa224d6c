"""Claude Code's transcript file as messages. What a person can't have typed is no `HumanMessage`."""

import json
import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

log = logging.getLogger(__name__)

_NOT_TYPED = ("isMeta", "isCompactSummary", "toolUseResult")
_MARKUP = re.compile(r"<[a-z][\w-]*[ >]")


def read(file: Path) -> list[BaseMessage]:
    messages: list[BaseMessage] = []
    tools: dict[str, str] = {}
    # What follows the last newline is still being written.
    for number, line in enumerate(file.read_bytes().split(b"\n")[:-1], 1):
        try:
            entry = json.loads(line)
            if entry.get("type") in ("user", "assistant") and not entry.get("isSidechain"):
                messages += _messages(entry, tools)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            log.warning("Skipped line %d of %s: %s", number, file, type(error).__name__)
    return messages


def _messages(entry: dict[str, Any], tools: dict[str, str]) -> Iterator[BaseMessage]:
    for place, block in enumerate(_blocks(entry["message"]["content"])):
        id = f"{entry['uuid']}:{place}"
        if block["type"] == "tool_use":
            # Under their own names, the notebook's tools don't count as raw output when consolidating.
            name = tools[block["id"]] = block["name"].removeprefix("mcp__cuaderno__")
            yield AIMessage("", id=id, tool_calls=[{"id": block["id"], "name": name, "args": block["input"]}])
        elif block["type"] == "tool_result":
            parts = (each.get("text", f"[{each['type']}]") for each in _blocks(block.get("content") or ""))
            call, status = block["tool_use_id"], "error" if block.get("is_error") else "success"
            yield ToolMessage("\n".join(parts), id=id, tool_call_id=call, name=tools.get(call), status=status)
        elif block["type"] == "text" and entry["type"] == "assistant":
            yield AIMessage(block["text"], id=id)
        elif block["type"] == "text":
            kind = HumanMessage if _looks_typed(entry, block["text"]) else SystemMessage
            yield kind(block["text"], id=id)


def _blocks(content: Any) -> Any:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _looks_typed(entry: dict[str, Any], text: str) -> bool:
    """Notifications and scripts submit prompts too, so the entry must bear no sign of one."""
    return (
        not any(entry.get(flag) for flag in _NOT_TYPED)
        and (entry.get("origin") or {}).get("kind", "human") == "human"
        and not str(entry.get("entrypoint")).startswith("sdk")
        and not _MARKUP.match(text.lstrip())
    )
