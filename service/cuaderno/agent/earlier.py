"""Search the messages of a thread that its model no longer sees whole."""

from collections.abc import Collection

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from cuaderno.agent import sizes
from cuaderno.agent.parts import Parts
from cuaderno.agent.texts import MEMORY_TOOLS
from cuaderno.database.derived import Derived, bring_up_to_date
from cuaderno.language import analyser
from cuaderno.store import passages
from cuaderno.threads import indexing, searching

VERSION = 1
"""Raise it with any change to `_cut`, or to how `indexing` packs passages. Threads are then indexed again."""

_PASSAGE_CHARS, _OVERLAP_CHARS = 600, 120


def search(parts: Parts, thread_id: str, query: str, in_sight: Collection[str]) -> list[str]:
    """Passages, best first."""
    if not query.strip():
        return []
    bring_up_to_date(parts.database, Derived("passages", analyser.VERSION + VERSION, indexing.drop_some))
    serde = parts.serde.to_show()
    index = indexing.Index(parts.database, thread_id, lambda body: _cut(serde.unpack(body)))
    messages = index.filled(in_sight)
    if not messages["count"].any():
        return []
    asked, search = analyser.of_query(query), searching.Search(index, messages)
    return passages.rank(query, asked, search.corpus(asked), search.read, parts.embedder)


def _cut(message: BaseMessage) -> tuple[str, list[str]]:
    """Its label and its passages."""
    if isinstance(message, ToolMessage) and message.name in MEMORY_TOOLS:
        return "", []
    calls = message.tool_calls if isinstance(message, AIMessage) else []
    said = [
        f"{call['name']}({sizes.as_json(call['args'])})" for call in calls if call["name"] not in MEMORY_TOOLS
    ]
    text = " ".join([str(message.text), *said]).strip()
    starts = range(0, max(len(text) - _OVERLAP_CHARS, bool(text)), _PASSAGE_CHARS - _OVERLAP_CHARS)
    return message.name or message.type, [text[start : start + _PASSAGE_CHARS] for start in starts]
