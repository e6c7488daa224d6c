"""Putting a transcript's rows into a thread: each once, dated, masked, and in its author's role."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage

from cuaderno.api.thread import Thread
from cuaderno.integrations.claude_code.transcript import Row, early_id
from cuaderno.language import secrets

_BATCH = 200
_SAME_TIME_SECONDS = 60


def batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """A transcript can have hundreds of megabytes. The rows of one line stay together."""
    lines = (list(of_one) for _, of_one in groupby(rows, lambda row: row.offset))
    while batch := [row for line in islice(lines, _BATCH) for row in line]:
        yield batch


def unknown(thread: Thread, rows: Sequence[Row]) -> list[Row]:
    """Recording a message again would replace it, and undo a redaction."""
    early = {row.id: early_id(row.prompt_id, row.prompt) for row in rows if row.prompt}
    known = set(thread.recorded([*(row.id for row in rows), *early.values()]))
    return list({row.id: row for row in rows if not known & {row.id, early.get(row.id)}}.values())


def record(thread: Thread, rows: Iterable[Row], is_persons: Callable[[Row], bool]) -> None:
    """`thread` is in the person's role. A call has one date, so what is said close together shares it."""
    agent, waiting = thread.scope.as_agent().thread(thread.name), list[Row]()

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
    """An argument's name may be all that says that it is a password."""
    if isinstance(value, dict):
        return {key: masked(each, f"{key}: ") for key, each in value.items()}
    if isinstance(value, list):
        return [masked(each, name) for each in value]
    if not isinstance(value, str):
        return value
    spans = [(max(start - len(name), 0), end - len(name)) for start, end in secrets.spans(name + value)]
    return secrets.masked(value, [span for span in spans if span[1] > 0])


def _masked_message(message: BaseMessage) -> BaseMessage:
    changes = {"content": masked(message.content)}
    if isinstance(message, AIMessage):
        changes["tool_calls"] = [{**call, "args": masked(call["args"])} for call in message.tool_calls]
    return message.model_copy(update=changes)
