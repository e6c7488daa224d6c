"""Which of a request's items a thread has already, and the messages that record the others.

Frameworks give users' messages no ids, and callers trim, repeat or drop their history. So a request is
lined up with the transcript, and only what follows the last item that they share is new.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from hashlib import sha256
from typing import Any, Literal

from cuaderno_client.adapters.protocols import ToolkitLike

# At worst a character takes 12 bytes of JSON, and a request's body may have a million.
_PART_CHARS = 75_000
_OUR_ID = re.compile(r"([uacr][0-9a-f]{16})-[0-9a-f]{12}(\.\d+)?")
_SHOWN = ".notebook-"


@dataclass(frozen=True)
class ChatItem:
    """A message, a tool's call or its result, in no framework's terms."""

    kind: Literal["user", "assistant", "call", "result"]
    text: str
    """For a call, its arguments."""
    call_id: str = ""
    name: str = ""
    keep: bool = True
    """False for what is no part of the conversation unless it is on record, such as a summary."""
    trusted: bool = True
    """False for a user's message that a program may have written, which is no person's word."""

    @property
    def key(self) -> str:
        """What the item is known by. A result's is its call's id, so that shortening it changes nothing."""
        return self.kind[0] + _digest(self.call_id or self.text)


@dataclass(frozen=True)
class Recorded:
    """An item of the transcript, without its text."""

    id: str
    key: str
    name: str = ""
    notes: str | None = None
    """The `gist` of the notebook that the model wrote or read here."""


def gist(notebook: str) -> str:
    """A digest that is the same for two notebooks with the same entries, however they are laid out."""
    lines = {" ".join(line.lstrip("-*+• \t").split()) for line in notebook.splitlines()}
    return _digest("\n".join(sorted(line for line in lines if line and not line.startswith("#"))))


def screened(given: Sequence[ChatItem], sent: Sequence[ChatItem]) -> list[ChatItem]:
    """`sent`, with what the program's own filters added to `given` marked as not to keep.

    A filter may redact the user's message, so one that stands in for it is kept.
    """
    before, after = {each.key for each in given}, {each.key for each in sent}
    asked = next((each for each in reversed(given) if each.kind == "user" and each.keep), None)
    stand_in = None
    if asked and asked.key not in after:
        stand_in = next((each for each in reversed(sent) if each.kind == "user"), None)
    return [each if each.key in before or each is stand_in else replace(each, keep=False) for each in sent]


class Transcript:
    """What one run knows of a thread's transcript, and what it still has to record there."""

    def __init__(self) -> None:
        self.entries: list[Recorded] = []
        self.notebooks: dict[str, str] = {}
        """What was shown of the notebook, by the id of the entry that it came with."""
        self.read_to: str | None = None
        """The id of the last message that was read from the thread."""
        self.unsent: list[tuple[dict[str, Any], bool]] = []
        """Messages to record, each with whether it is trusted."""
        self._next: int | None = None

    def copy(self) -> "Transcript":
        """A copy without what is unsent."""
        copy = Transcript()
        copy.entries, copy.notebooks, copy.read_to = [*self.entries], {**self.notebooks}, self.read_to
        return copy

    def read(self, messages: Iterable[Any], toolkit: ToolkitLike) -> None:
        """Take in the thread's next messages, whoever recorded them."""
        for message in messages:
            self.read_to = id = message.id
            ours = _OUR_ID.fullmatch(id)
            if message.type == "system" and _SHOWN in id:
                self.notebooks[id.rpartition(_SHOWN)[0]] = str(message.text)
            elif not (ours and ours[2]):
                # Our id has the key, which therefore outlasts a redaction.
                self.entries += [
                    Recorded(id, ours[1] if ours else item.key, item.name, _notes(item, toolkit))
                    for item in _items(message)
                ]

    def follow(self, items: Sequence[ChatItem], toolkit: ToolkitLike) -> list[Recorded | None]:
        """Add what is new in a request. Returns each item's entry, if it has one."""
        history = len(items)
        while history and items[history - 1].kind == "user":
            history -= 1
        places = self._lined_up(items[:history])
        last = max(places, default=-1)
        for at, item in enumerate(items[: last + 1]):
            if item.kind == "result" and at not in places:  # Parallel calls end in any order.
                self.add(item, toolkit)
        self._next = places[last] + 1 if places else None
        known = [self.entries[places[at]] if at in places else None for at in range(last + 1)]
        return [*known, *(self.add(item, toolkit) for item in items[last + 1 :])]

    def add(self, item: ChatItem, toolkit: ToolkitLike) -> Recorded | None:
        """Add the conversation's next item, unless an earlier try at this turn has."""
        at = self._place(item)
        if at is None and item.keep:
            at = len(self.entries)
            self._append(item, toolkit)
        if at is None:
            return None
        self._next = max(at + 1, self._next or 0)
        return self.entries[at]

    def show(self, entry: Recorded, notebook: str) -> None:
        """Keep the notebook as it is shown at `entry`, for later requests to have the same text there."""
        if self.notebooks.get(entry.id) != notebook:
            id = f"{entry.id}{_SHOWN}{_digest(self.notebooks.get(entry.id, '') + notebook)}"
            self.notebooks[entry.id] = notebook
            self.unsent.append(({"role": "system", "content": notebook, "id": id}, True))

    def _lined_up(self, items: Sequence[ChatItem]) -> dict[int, int]:
        """From an item's place to its entry's. Both run backwards, so that the latest of equals is taken."""
        ours, theirs = [each.key for each in reversed(items)], [each.key for each in reversed(self.entries)]
        blocks = SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks()
        return {len(ours) - 1 - a - n: len(theirs) - 1 - b - n for a, b, size in blocks for n in range(size)}

    def _place(self, item: ChatItem) -> int | None:
        entries, key = self.entries, item.key
        if item.kind == "result":
            at = self._latest(key, "c" + key[1:])
            return at if at is not None and entries[at].key == key else None
        if self._next is not None and self._next < len(entries) and entries[self._next].key == key:
            return self._next
        if item.kind == "user" and entries and entries[-1].key[0] != "a":
            return self._unanswered(key)
        return None

    def _latest(self, *keys: str) -> int | None:
        return next((at for at in reversed(range(len(self.entries))) if self.entries[at].key in keys), None)

    def _unanswered(self, key: str) -> int | None:
        """The place of the same words in a turn that has no answer, of which they are then a retry."""
        found, seen_user = None, False
        for at in reversed(range(self._next or 0, len(self.entries))):
            is_user = self.entries[at].key[0] == "u"
            if seen_user and not is_user:
                break
            seen_user = is_user
            if self.entries[at].key == key:
                found = at
        return found

    def _append(self, item: ChatItem, toolkit: ToolkitLike) -> None:
        if item.kind == "result" and (call := self._latest("c" + item.key[1:])) is not None:
            item = replace(item, name=self.entries[call].name)
        # The same step of the same conversation gets the same id, whichever process records it.
        id = f"{item.key}-{_digest(self.entries[-1].id if self.entries else '')[:12]}"
        self.entries.append(Recorded(id, item.key, item.name, _notes(item, toolkit)))
        for number, start in enumerate(range(0, len(item.text) or 1, _PART_CHARS), 1):
            part = replace(item, text=item.text[start : start + _PART_CHARS])
            self.unsent.append((_message(part) | {"id": f"{id}.{number}" if start else id}, item.trusted))


def _message(item: ChatItem) -> dict[str, Any]:
    if item.kind == "call":
        call = {"type": "tool_call", "id": item.call_id, "name": item.name, "args": _arguments(item.text)}
        return {"role": "assistant", "content": "", "tool_calls": [call]}
    if item.kind == "result":
        return {"role": "tool", "content": item.text, "tool_call_id": item.call_id, "name": item.name or None}
    return {"role": item.kind, "content": item.text}


def _items(message: Any) -> Iterator[ChatItem]:
    text = str(message.text)
    if message.type == "human":
        yield ChatItem("user", text)
    elif message.type == "tool":
        yield ChatItem("result", text, message.tool_call_id, message.name or "")
    elif message.type == "ai":
        if text:
            yield ChatItem("assistant", text)
        for call in message.tool_calls:
            yield ChatItem("call", json.dumps(call["args"]), call["id"] or "", call["name"])


def _arguments(text: str) -> dict[str, Any]:
    """A model's arguments needn't be JSON."""
    try:
        given = json.loads(text or "{}", parse_constant=str)
    except (ValueError, RecursionError):
        given = None
    return given if isinstance(given, dict) else {"input": text}


def _notes(item: ChatItem, toolkit: ToolkitLike) -> str | None:
    if (item.kind, item.name) == ("call", toolkit.write.name):
        return gist(str(_arguments(item.text).get(toolkit.write.argument or "", "")))
    return gist(item.text) if (item.kind, item.name) == ("result", toolkit.read.name) else None


def _digest(text: str) -> str:
    return sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:16]
