"""Messages as they are read, and as they are sent. Other libraries' objects are known by their shape."""

import dataclasses
import uuid
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from cuaderno_client.core import BODY_BYTES, PAGE
from cuaderno_client.errors import InvalidInput
from cuaderno_client.wire import encoded

_CHUNKS = {f"{kind}MessageChunk": kind.lower() for kind in ("AI", "Human", "System", "Tool", "Function")}


@dataclass(frozen=True)
class Message:
    """A message of a transcript, with the fields that LangChain's have."""

    id: str
    type: str
    """Mostly "human", "ai", "tool" or "system"."""
    content: str | list[str | dict[str, Any]]
    name: str | None = None
    tool_calls: list[dict[str, Any]] = field(default_factory=list)
    tool_call_id: str | None = None
    status: str | None = None
    """A tool's: "success" or "error"."""

    @property
    def text(self) -> str:
        """The content's text, without its other blocks."""
        if isinstance(self.content, str):
            return self.content
        return "".join(
            block if isinstance(block, str) else block["text"]
            for block in self.content
            if isinstance(block, str) or (block.get("type") == "text" and isinstance(block.get("text"), str))
        )


def as_dict(message: Any) -> dict[str, Any]:
    match message:
        case str():
            return {"role": "user", "content": message}
        case Mapping():
            return dict(message)
        case [str(role), content]:
            return {"role": role, "content": content}
        case Message():
            fields = dataclasses.asdict(message)
        case object(model_dump=dump):  # LangChain's, OpenAI's and Anthropic's are pydantic's models.
            fields = dump(exclude_none=True)
        case _:
            raise InvalidInput(
                "Not a list of messages: each is a (role, text) pair, a dict, or a LangChain or OpenAI "
                f"message, not {type(message).__name__}."
            )
    if fields.get("type") in _CHUNKS:
        fields["type"] = _CHUNKS[fields["type"]]
    unused = ("additional_kwargs", "response_metadata", "tool_calls", "invalid_tool_calls")
    return {key: value for key, value in fields.items() if value is not None and (value or key not in unused)}


def _with_id(message: dict[str, Any]) -> dict[str, Any]:
    """The id goes where the server reads it, so that the message replaces itself when it is sent again."""
    match message:
        case {"lc": 1, "kwargs": dict(fields)}:  # LangChain's serialised form.
            return message | {"kwargs": _with_id(fields)}
        case {"type": "item_reference"}:  # These two of OpenAI's items have another item's id.
            message = {"role": "assistant", "content": [message]}
        case {"type": str(kind), "id": call} if kind.endswith("_output") and not message.get("call_id"):
            message = message | {"call_id": call, "id": None}
    is_own = message.get("id") not in (None, "", "__fake_id__")  # The Agents SDK's, for every item with none.
    return message if is_own else message | {"id": str(uuid.uuid4())}


def batches(messages: Sequence[object], at: object) -> list[tuple[int, bytes]]:
    """Bodies for `record` within the server's limits, each with how many messages come before it.

    Every message gets an id, which makes its body safe to send again.
    """
    if isinstance(messages, str) or not isinstance(messages, Sequence):
        raise InvalidInput(f"record takes a list of messages, not {type(messages).__name__}.")
    frame = b'{"at":%b,"messages":[' % encoded(at)
    room = BODY_BYTES - len(frame) - len(b"]}")
    parts = [encoded(_with_id(as_dict(each))) for each in messages]
    for number, part in enumerate(parts, 1):
        if len(part) > room:
            raise InvalidInput(
                f"Message {number} has {len(part):,} bytes, and the server takes {BODY_BYTES:,} at a time. "
                "Nothing was recorded."
            )
    return [(start, frame + b",".join(parts[start:end]) + b"]}") for start, end in _spans(parts, room)]


def _spans(parts: list[bytes], room: int) -> Iterator[tuple[int, int]]:
    start = size = 0
    for end, part in enumerate(parts):
        if size + len(part) > room or end - start == PAGE:
            yield start, end
            start, size = end, 0
        size += len(part) + len(b",")
    if parts:
        yield start, len(parts)


def as_input(given: Any) -> Any:
    """A graph's input, with a state's messages as dicts."""
    if not isinstance(given, Mapping) or (messages := given.get("messages")) is None:
        return given
    is_pair = isinstance(messages, tuple) and bool(messages) and isinstance(messages[0], str)
    many = messages if isinstance(messages, list | tuple) and not is_pair else [messages]
    return {**given, "messages": [as_dict(each) for each in many]}
