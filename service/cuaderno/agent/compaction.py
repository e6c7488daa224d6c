"""Choose the messages that stay when the context is full. Pure, and with no model.

In order of right: the turn's input, the tool exchanges since the notebook was last written, and the
latest whole turns. The notebook stands for everything before its last write.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage

from cuaderno.agent import sizes
from cuaderno.agent.texts import WRITE_TOOLS
from cuaderno.core.errors import CompactionError

_FULL = 0.9
"""The share of the room that may stay filled without shortening anything."""
_AMPLE = 0.6
"""The share that shortening aims for, so that the next compaction isn't one step away."""
_SHORTEST = 32
"""Tokens. A result shorter than this says nothing, and its exchange is dropped."""


@dataclass(eq=False)
class Exchange:
    """A message and the tool results that answer it, which stay or go together."""

    messages: list[BaseMessage]
    limit: int | None = None

    @property
    def size(self) -> int:
        return self.size_at(self.limit)

    def size_at(self, limit: int | None) -> int:
        return sizes.of_messages(sizes.clip(message, limit) for message in self.messages)

    @property
    def is_input(self) -> bool:
        return isinstance(self.messages[0], HumanMessage)

    @property
    def has_calls(self) -> bool:
        return len(self.messages) > 1

    @property
    def is_answer(self) -> bool:
        return isinstance(self.messages[0], AIMessage) and not self.has_calls

    @property
    def writes(self) -> int:
        """How many of its calls saved the notebook."""
        results = (message for message in self.messages if isinstance(message, ToolMessage))
        return sum(result.name in WRITE_TOOLS and result.status != "error" for result in results)

    @property
    def only_writes(self) -> bool:
        return 0 < self.writes == len(self.messages) - 1


@dataclass(frozen=True)
class Compacted:
    kept: list[BaseMessage]
    clips: dict[str, int]
    """For each shortened message's id, its limit in tokens."""
    unsaved: list[BaseMessage]
    """Calls that were dropped although the notebook doesn't cover them."""


def exchanges(messages: Sequence[BaseMessage], clips: Mapping[str, int]) -> list[Exchange]:
    found: list[Exchange] = []
    for message in messages:
        if isinstance(message, ToolMessage) and found:
            found[-1].messages.append(message)
        else:
            found.append(Exchange([message], clips.get(message.id or "")))
    return found


def turns(all_exchanges: Sequence[Exchange]) -> list[list[Exchange]]:
    """A turn starts with an input after an answer. One in the middle of a tool loop starts none."""
    found: list[list[Exchange]] = []
    for exchange in all_exchanges:
        if not found or (exchange.is_input and found[-1][-1].is_answer):
            found.append([])
        found[-1].append(exchange)
    return found


def compact(messages: Sequence[BaseMessage], clips: Mapping[str, int], *, room: int, limit: int) -> Compacted:
    """Fit `messages` into `room` tokens, which is `limit` less all else that the model is sent."""
    everything = exchanges(messages, clips)
    systems = [each for each in everything if isinstance(each.messages[0], SystemMessage)]
    *earlier, turn = turns([each for each in everything if each not in systems]) or [[]]
    inputs = [each for each in turn if each.is_input]
    kept = {*systems, *inputs[:1], *inputs[-1:]}
    if _size(kept) >= room and len(inputs) > 1:
        kept.remove(inputs[0])
    if _size(kept) >= room:
        raise CompactionError(
            f"compact_at is {limit:,} tokens, but the system prompt, the tools, the notebook and the turn's "
            f"input alone take about {limit - room + _size(kept):,}. Raise compact_at, or shorten them."
        )

    for each in reversed(inputs[1:-1]):
        if _size(kept) + each.size <= room // 2:
            kept.add(each)

    last_write = max((at for at, each in enumerate(everything) if each.writes), default=0)
    unsaved = [each for each in everything[last_write:] if not each.only_writes and each not in kept]
    this_turn = set(turn)
    kept |= _fitted([each for each in unsaved if each in this_turn], room - _size(kept), limit)
    kept |= _latest_turns(earlier, min(limit // 4, int(room * _FULL) - _size(kept)))

    spare = int(room * _AMPLE) - _size(kept)
    older = [each for each in reversed(unsaved) if each.has_calls and each not in this_turn]
    for each in [*(last for last in turn[-1:] if last.only_writes), *older]:
        if each not in kept and each.size <= spare:
            kept.add(each)
            spare -= each.size

    in_order = [each for each in everything if each in kept]
    return Compacted(
        kept=[message for each in in_order for message in each.messages],
        clips={m.id: each.limit for each in in_order for m in each.messages if m.id and each.limit},
        unsaved=[each.messages[0] for each in unsaved if each.has_calls and each not in kept],
    )


def _size(some: "set[Exchange] | Sequence[Exchange]") -> int:
    return sum(each.size for each in some)


def _fitted(some: list[Exchange], room: int, limit: int) -> set[Exchange]:
    """All of them if they fit; else shortened; else without the oldest."""
    if _size(some) <= room * _FULL:
        return set(some)
    *older, newest = some
    # The model hasn't read the newest results yet, so they are cut last.
    if not _shorten([newest], int(room * 0.75)) and newest.size > room:
        raise CompactionError(
            f"compact_at is {limit:,} tokens, which leaves {room:,} for the latest tool calls and their "
            f"results; even shortened, they take {newest.size:,}. Raise compact_at."
        )
    spare = min(max(int(room * _AMPLE) - newest.size, int(room * 0.15)), room - newest.size)
    kept: list[Exchange] = []
    least = 0
    for each in reversed(older):
        least += each.size_at(_SHORTEST)
        if least > spare:
            break
        kept.append(each)
    _shorten(kept, spare)
    return {*kept, newest}


def _shorten(some: list[Exchange], room: int) -> bool:
    """Give them all the highest limit at which they fit. False if even the lowest is too high."""
    if _size(some) <= room:
        return True
    low, high = _SHORTEST, max(room, _SHORTEST)
    while low < high:
        middle = (low + high + 1) // 2
        fits = sum(each.size_at(min(middle, each.limit or middle)) for each in some) <= room
        low, high = (middle, high) if fits else (low, middle - 1)
    for each in some:
        each.limit = min(low, each.limit or low)
    return _size(some) <= room


def _latest_turns(earlier: list[list[Exchange]], room: int) -> set[Exchange]:
    kept: set[Exchange] = set()
    for turn in reversed(earlier):
        room -= _size(turn)
        if room < 0:
            # "Do the second option" refers to the last answer, however much work led up to it.
            ends = [each for each in (turn[0], turn[-1]) if not each.has_calls]
            return kept or (set(ends) if _shorten(ends, room + _size(turn)) else set())
        kept.update(turn)
    return kept
