"""Claude Code's transcript file, whose format is not documented: reading it, and recording it in a thread."""

import json
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby, islice
from pathlib import Path
from typing import Any, Literal

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

from cuaderno.api.thread import Thread
from cuaderno.integrations.claude_code.hook import TOOL_PREFIX
from cuaderno.integrations.claude_code.state import digest
from cuaderno.language import secrets

log = logging.getLogger(__name__)

_NOT_TYPED = ("isMeta", "isCompactSummary", "toolUseResult")
_MARKUP = re.compile(r"<[a-z][\w-]*[ >]|\[Request interrupted")
_BATCH = 200
_SAME_TIME_SECONDS = 60


@dataclass(frozen=True)
class TranscriptMessage:
    """A message, with what its line in the file says about it."""

    message: BaseMessage
    offset: int = 0
    """Where its line starts."""
    at: datetime | None = None
    author: Literal["person", "script"] | None = None
    """Who submitted a prompt, as far as its line tells."""
    prompt: str = ""
    """For a user's message, all the texts of its line, as a hook gets them. An editor adds its own."""
    prompt_id: str = ""

    @property
    def id(self) -> str:
        return str(self.message.id)


def read(file: Path, offset: int = 0, tools: dict[str, str] | None = None) -> Iterator[TranscriptMessage]:
    """The file's messages from `offset` on, without those of sub-agents.

    `tools` has the names of the calls before `offset`, by id, and gains those after it.
    """
    tools = {} if tools is None else tools
    for start, entry in entries(file, offset):
        try:
            yield from [] if entry.get("isSidechain") else list(_rows(entry, start, tools))
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            log.warning("Skipped the line at byte %d of %s: %s.", start, file, type(error).__name__)


def entries(file: Path, offset: int = 0) -> Iterator[tuple[int, dict[str, Any]]]:
    """The file's JSON objects from `offset` on, each with the offset of its line."""
    with file.open("rb") as opened:
        opened.seek(offset)
        for line in opened:
            try:
                if isinstance(entry := json.loads(line), dict):
                    yield offset, entry
            except (ValueError, RecursionError):
                if line.strip() and line.endswith(b"\n"):  # Otherwise it is still being written.
                    log.warning("Skipped the line at byte %d of %s: it is not JSON.", offset, file)
            offset += len(line)


def batches(rows: Iterable[TranscriptMessage]) -> Iterator[list[TranscriptMessage]]:
    """A few messages at a time, since a file can have hundreds of megabytes. A line's stay together."""
    lines = (list(of_one) for _, of_one in groupby(rows, lambda row: row.offset))
    while batch := [row for line in islice(lines, _BATCH) for row in line]:
        yield batch


def unknown(thread: Thread, rows: Sequence[TranscriptMessage]) -> list[TranscriptMessage]:
    """The messages that the thread lacks. Recording one again would replace it, and undo a redaction."""
    early = {row.id: early_id(row.prompt_id, row.prompt) for row in rows if row.prompt}
    known = set(thread.recorded([*(row.id for row in rows), *early.values()]))
    return list({row.id: row for row in rows if not known & {row.id, early.get(row.id)}}.values())


def record(
    thread: Thread, rows: Iterable[TranscriptMessage], is_persons: Callable[[TranscriptMessage], bool]
) -> None:
    """Record messages with their dates and with secrets masked, as an agent unless they are a person's.

    `thread` is in the person's role. A call has one date, so what is said close together shares it.
    """
    agent, waiting = thread.scope.as_agent().thread(thread.name), list[TranscriptMessage]()

    def flush() -> None:
        if waiting:
            agent.record([_masked_message(row.message) for row in waiting], at=waiting[0].at)
            waiting.clear()

    for row in rows:
        if row.author and is_persons(row):
            flush()
            thread.record([_masked_message(row.message)], at=row.at)
            continue
        first = waiting[0].at if waiting else None
        if first and row.at and abs((row.at - first).total_seconds()) > _SAME_TIME_SECONDS:
            flush()
        waiting.append(row)
    flush()


def masked(value: Any, name: str = "") -> Any:
    """A JSON value with its secrets masked. A field's `name` may be all that says that it is a password."""
    if isinstance(value, dict):
        return {key: masked(each, f"{key}: ") for key, each in value.items()}
    if isinstance(value, list):
        return [masked(each, name) for each in value]
    if not isinstance(value, str):
        return value
    spans = [(max(start - len(name), 0), end - len(name)) for start, end in secrets.spans(name + value)]
    return secrets.masked(value, [span for span in spans if span[1] > 0])


def early_id(prompt_id: str, prompt: str) -> str:
    """The message id of a prompt that had to be recorded before the file had it."""
    return f"prompt:{digest(prompt_id + prompt.strip())}"


def is_markup(text: str) -> bool:
    """Whether a text in the user's role is a command, its output or a notification."""
    return bool(_MARKUP.match(text.lstrip()))


def _rows(entry: dict[str, Any], offset: int, tools: dict[str, str]) -> Iterator[TranscriptMessage]:
    kind = entry.get("type")
    if kind == "attachment" and entry["attachment"].get("type") == "queued_command":  # Typed as it worked.
        entry, content = {**entry["attachment"], **entry}, entry["attachment"]["prompt"]
    elif kind in ("user", "assistant"):
        content = entry["message"]["content"]
    else:
        return
    stamp = entry.get("timestamp")
    at = min(datetime.fromisoformat(stamp).astimezone(UTC), datetime.now(UTC)) if stamp else None
    for place, block in enumerate(_blocks(content)):
        id = f"{entry['uuid']}:{place}"
        if block["type"] == "tool_use":
            # Under their own names, the notebook's tools don't count as raw output when consolidating.
            name = tools[block["id"]] = block["name"].removeprefix(TOOL_PREFIX)
            call = {"id": block["id"], "name": name, "args": block["input"]}
            yield TranscriptMessage(AIMessage("", id=id, tool_calls=[call]), offset, at)
        elif block["type"] == "tool_result":
            parts = (each.get("text", f"[{each['type']}]") for each in _blocks(block.get("content") or ""))
            called, status = block["tool_use_id"], "error" if block.get("is_error") else "success"
            text = "\n".join(parts)
            result = ToolMessage(text, id=id, tool_call_id=called, name=tools.get(called), status=status)
            yield TranscriptMessage(result, offset, at)
        elif block["type"] == "text" and kind == "assistant":
            role = SystemMessage if entry.get("isApiErrorMessage") else AIMessage
            yield TranscriptMessage(role(block["text"], id=id), offset, at)
        elif block["type"] == "text":
            author = _author(entry, block["text"])
            message = (HumanMessage if author else SystemMessage)(block["text"], id=id)
            prompt = "\n".join(each["text"] for each in _blocks(content) if each["type"] == "text")
            yield TranscriptMessage(message, offset, at, author, prompt, entry.get("promptId") or "")


def _blocks(content: Any) -> Any:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _author(entry: dict[str, Any], text: str) -> Literal["person", "script"] | None:
    """Who submitted a prompt. None at any sign of a notification or a schedule, which submit them too."""
    if (
        any(entry.get(flag) for flag in _NOT_TYPED)
        or (entry.get("origin") or {}).get("kind", "human") != "human"
        or entry.get("turnOrigin") == "peer"
        or entry.get("commandMode", "prompt") != "prompt"
        or is_markup(text)
    ):
        return None
    return "script" if str(entry.get("entrypoint")).startswith("sdk") else "person"


def _masked_message(message: BaseMessage) -> BaseMessage:
    changes = {"content": masked(message.content)}
    if isinstance(message, AIMessage):
        changes["tool_calls"] = [{**call, "args": masked(call["args"])} for call in message.tool_calls]
    return message.model_copy(update=changes)
