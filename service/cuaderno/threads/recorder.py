"""Record the transcript of an agent that is no graph, from LangChain's messages or OpenAI's."""

import json
import uuid
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.messages.tool import invalid_tool_call, tool_call
from pydantic import BaseModel, ValidationError

from cuaderno.core.errors import InvalidInput
from cuaderno.database.pool import Connection, Database
from cuaderno.threads import rows, transcript
from cuaderno.threads.address import Address
from cuaderno.threads.transcript import PackedMessages
from cuaderno.upstream.serde import Serde

_NO_ID = "__fake_id__"
"""What the OpenAI Agents SDK puts in every item of a model that gives none."""
_TEXTS = {"input_text": "text", "output_text": "text", "refusal": "refusal"}
_ASIDES = ("reasoning", "compaction", "item_reference", "additional_tools")
_NOT_ARGUMENTS = ("type", "id", "call_id", "status")


def record(
    database: Database, serde: Serde, address: Address, given: Sequence[object], at: datetime | None = None
) -> None:
    """Add messages to the transcript, dated `at`. One with a known id replaces that message."""
    if isinstance(given, str) or not isinstance(given, Sequence):
        raise InvalidInput(f"record takes a list of messages, not {type(given).__name__}.")
    checked = transcript.checked_messages(list(map(_as_message, given)))
    messages = [m.model_copy(update={"id": m.id or str(uuid.uuid4())}) for m in checked]
    ids, thread, role = [str(m.id) for m in messages], address.id, address.actor.role
    packed = PackedMessages(serde, messages, listed=True)

    def add(connection: Connection, row: rows.ThreadRow | None) -> None:
        rows.claim(connection, row, address)
        again = set(transcript.among(connection, thread, ids))
        # A retry is not the person saying it again, which would outrank what has been said since.
        said = [
            m
            for m in messages
            if m.type == "human"
            if at or m.id not in again or not transcript.has_words(connection, thread, [str(m.text)])
        ]
        rewritten = transcript.rewritten(connection, serde, thread, [packed])
        if rewritten and transcript.has_words(connection, thread, [old for old, _ in rewritten]):
            address.actor.require_person("rewrite what a person said")
            transcript.redact_words(connection, thread, rewritten)
        transcript.store(connection, thread, packed)
        words = transcript.words_in({"messages": said})
        if at:
            transcript.date(connection, thread, ids, at, anew=role == "person")
            transcript.record_past_words(connection, thread, words if role == "person" else [], at)
        else:
            transcript.record_words(connection, thread, words, role)
        rows.touch(connection, thread, reopen=not again.issuperset(ids))

    if messages:
        rows.locked(database, thread, add, "record")


def _as_message(given: object) -> object:
    """An item of OpenAI's Responses API as a message, under the item's own id.

    Anything else is returned as it is, for LangChain to read.
    """
    # OpenAI's client returns its items as Pydantic models.
    if isinstance(given, BaseModel) and not isinstance(given, BaseMessage):
        given = given.model_dump(mode="json", exclude_none=True)
    if not isinstance(given, Mapping) or not isinstance(kind := given.get("type", "message"), str):
        return given
    id = None if given.get("id") == _NO_ID else given.get("id")
    try:
        if kind == "message":
            return _message(given, id)
        call_id = given["call_id"] if kind == "function_call_output" else given.get("call_id") or id
        if kind.endswith("_output") and call_id:
            status = "error" if given.get("status") == "failed" else "success"
            output = _content(given["output"] if "output" in given else _rest(given))
            # One kind names its call in `id`, and must not replace that call.
            return ToolMessage(output, tool_call_id=call_id, id=given.get("call_id") and id, status=status)
        if kind in ("function_call", "custom_tool_call") or (kind.endswith("_call") and given.get("call_id")):
            return _call(given, kind, id)
        if kind in _ASIDES or kind.endswith(("_call", "_output")) or kind.startswith("mcp_"):
            # A reference has the id of the item that it points to, and must not replace that one.
            return AIMessage([dict(given)], id=None if kind == "item_reference" else id)
    except KeyError as error:
        raise InvalidInput(f"An item of the type {kind!r:.60} needs the field {error}.") from None
    except ValidationError as error:
        problem = error.errors()[0]
        raise InvalidInput(
            f"In an item of the type {kind!r:.60}, {problem['loc']}: {problem['msg']}."
        ) from None
    return given


def _message(given: Mapping[str, Any], id: object) -> dict[str, Any]:
    """A message item, or a chat message. One that only calls tools or refuses may have no content."""
    dropped = ("type", "status") if "type" in given else ()
    message = {key: value for key, value in given.items() if key not in dropped} | {"id": id}
    if isinstance(given.get("content"), list):
        message["content"] = list(map(_block, given["content"]))
    elif given.get("content") is None and (given.get("tool_calls") or given.get("refusal")):
        message["content"] = given.get("refusal") or ""
    return message


def _call(given: Mapping[str, Any], kind: str, id: str | None) -> AIMessage:
    call_id, arguments = given["call_id"], _rest(given)
    if kind == "custom_tool_call":
        name, arguments = given["name"], {"input": given["input"]}
    elif kind == "function_call":
        name, text = given["name"], given["arguments"]
        if (parsed := _object(text)) is None:
            return AIMessage(
                "", id=id, invalid_tool_calls=[invalid_tool_call(name=name, args=text, id=call_id)]
            )
        arguments = parsed
    else:
        name = kind.removesuffix("_call")
    return AIMessage("", id=id, tool_calls=[tool_call(name=name, args=arguments, id=call_id)])


def _object(text: object) -> dict[str, Any] | None:
    try:
        found = json.loads(text or "{}") if isinstance(text, str) else text
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None


def _rest(given: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in given.items() if key not in _NOT_ARGUMENTS}


def _content(given: object) -> str | list[Any]:
    """A tool's output, with its texts in LangChain's blocks for text. Images and files stay as they are."""
    if isinstance(given, str):
        return given
    if isinstance(given, list) and all(
        isinstance(e, str) or (isinstance(e, Mapping) and "type" in e) for e in given
    ):
        return list(map(_block, given))
    return json.dumps(given, ensure_ascii=False, default=str)


def _block(given: Any) -> Any:
    if not isinstance(given, Mapping) or not (field := _TEXTS.get(str(given.get("type")))):
        return given
    cited = {"annotations": given["annotations"]} if given.get("annotations") else {}
    return {"type": "text", "text": given[field], **cited}
