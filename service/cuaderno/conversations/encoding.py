"""What the index keeps of a message: hashes of its words, its traits and its vectors, but no text. Pure.

A vector is kept as a code of four bits a dimension, which gives its cosines to about a hundredth.
"""

import hashlib
import struct
from collections.abc import Sequence
from functools import lru_cache, reduce
from typing import NamedTuple

import numkong
import numpy as np
from numpy.typing import NDArray

from cuaderno.core.caching import cached_property
from cuaderno.language import analyser
from cuaderno.learnings import episodes
from cuaderno.models.embedder import Vectors
from cuaderno.store import windows
from cuaderno.store.digests import number
from cuaderno.types import Speaker

VERSION = 1 + analyser.VERSION + episodes.VERSION
"""Raise it with any change to what is packed."""

_HEAD = np.dtype([("traits", episodes.SAID), ("wide", "<u4")])
"""Packed words begin with it. So many terms of four bytes follow, and then Chinese ones of three."""
COUNT_BITS = 4

_PASSAGE_TOKENS = {"user": windows.WINDOW_TOKENS, "assistant": 300}
_MOST_PASSAGES = 32
_MOST_CHARS = 400_000
_STRETCHES = 40
_LONG = 250
"""In words. The single characters of a longer Chinese text tell little, and take a third of the room."""
_WIDTH = struct.Struct("<I")
_WIDE = 1 << 28
_NARROW = 1 << 23
_STEP = 0.335
"""In standard deviations: the step at which sixteen even levels lose least of a bell curve."""
_MIDDLE = 7.5


class IndexedMessage(NamedTuple):
    id: int
    """Rises with each write in a scope."""
    thread: int
    position: int
    """Orders a thread's messages. It has gaps, and may be negative."""
    seconds: float
    words: bytes
    vectors: bytes | None
    """None until the message is embedded."""


def passages(text: str, role: Speaker) -> list[str]:
    """What is embedded for a message."""
    return windows.spread(windows.windows(bounded(text), _PASSAGE_TOKENS[role]), _MOST_PASSAGES)


def bounded(text: str) -> str:
    """The text, or stretches of a huge one at even steps from its start to its end."""
    if len(text) <= _MOST_CHARS:
        return text
    size = _MOST_CHARS // _STRETCHES - 1
    starts = np.linspace(0, len(text) - size, _STRETCHES).astype(int)
    return "\n".join(text[start : start + size] for start in starts)


def packed_words(text: str, role: Speaker, name: str | None) -> bytes:
    """A message's traits, and the hashes of its terms with their counts. `name` is its speaker's."""
    text = bounded(text)
    counts, length = analyser.counted(text)
    wide, narrow = [], []
    for form, count in counts.items():
        if (key := term(form)) >= _WIDE:
            wide.append((key - _WIDE) << COUNT_BITS | min(count, (1 << COUNT_BITS) - 1))
        elif len(form) > 1 or length < _LONG:
            narrow.append(key << 1 | (count > 1))
    head = np.array([(episodes.traits(text, name, is_assistant=role == "assistant"), len(wide))], _HEAD)
    triples = np.array(sorted(narrow), "<u4").view(np.uint8).reshape(-1, 4)[:, :3]
    return head.tobytes() + np.array(sorted(wide), "<u4").tobytes() + triples.tobytes()


def packed_vectors(vectors: Vectors) -> bytes:
    """The codes of a message's vectors, given a row for each passage."""
    if not vectors.size:
        return b""
    rows = _levelled(_turned(vectors))
    return _WIDTH.pack(rows.shape[1]) + rows.tobytes()


@lru_cache(maxsize=50_000)
def term(form: str) -> int:
    """A form's hash. Chinese has a term or two for each character, so its hashes are shorter."""
    if len(form) <= 2 and "\u3040" <= form[0] <= "\u9fff":
        return number(form) % _NARROW
    return _WIDE + number(form) % _WIDE


class Terms(NamedTuple):
    """The terms of some messages. The arrays run in step."""

    keys: NDArray[np.uint32]
    counts: NDArray[np.uint32]
    owners: NDArray[np.uint32]
    """The place of each one's message."""


def unpacked_words(packed: Sequence[bytes]) -> tuple[NDArray[np.void], Terms]:
    """The traits of each message, and the terms of them all."""
    heads = np.frombuffer(b"".join(each[: _HEAD.itemsize] for each in packed), _HEAD)
    ends = (_HEAD.itemsize + 4 * heads["wide"]).tolist()
    wide = np.frombuffer(
        b"".join(each[_HEAD.itemsize : end] for each, end in zip(packed, ends, strict=True)), "<u4"
    )
    rests = [each[end:] for each, end in zip(packed, ends, strict=True)]
    triples = np.frombuffer(b"".join(rests), np.uint8).reshape(-1, 3)
    narrow = np.pad(triples, ((0, 0), (0, 1))).view("<u4")[:, 0]
    places = np.arange(len(packed), dtype=np.uint32)
    return heads["traits"], Terms(
        np.concatenate([(wide >> COUNT_BITS) + _WIDE, narrow >> 1]),
        np.concatenate([wide & (1 << COUNT_BITS) - 1, (narrow & 1) + 1]),
        np.concatenate([places.repeat(heads["wide"]), places.repeat([len(rest) // 3 for rest in rests])]),
    )


def width(vectors: bytes | None) -> int:
    """The bytes in each code of some packed vectors, or 0."""
    return int(_WIDTH.unpack_from(vectors)[0]) if vectors else 0


def unpacked_vectors(packed: Sequence[bytes | None]) -> tuple[NDArray[np.uint8], list[int]]:
    """The codes of messages that have one width or none, and how many each has."""
    size = max(map(width, packed), default=0) or 1
    rows = [each[_WIDTH.size :] if each else b"" for each in packed]
    return np.frombuffer(b"".join(rows), np.uint8).reshape(-1, size), [len(each) // size for each in rows]


def scales_of(codes: NDArray[np.uint8]) -> Vectors:
    """What brings each code back to unit length."""
    lengths = np.zeros(len(codes), np.float32)
    for half in (codes >> 4, codes & 15):
        odd = (2 * half.view(np.int8) - 15).view(np.int8)
        lengths += np.asarray(numkong.dot(odd, odd), np.float32) if len(codes) else 0
    return (2 / np.sqrt(lengths)).astype(np.float32)


def signs_of(codes: NDArray[np.uint8]) -> NDArray[np.uint64]:
    """One bit a dimension, for a first look. A column for each vector, which scans three times as fast."""
    bits = np.hstack([np.packbits(codes & 128, axis=1), np.packbits(codes & 8, axis=1)])
    whole = np.zeros((len(bits), -(-bits.shape[1] // 8) * 8), np.uint8)
    whole[:, : bits.shape[1]] = bits
    return np.ascontiguousarray(whole.view(np.uint64).T)


class Probe:
    """A query's vectors, ready to be held against codes."""

    def __init__(self, vectors: Vectors) -> None:
        self._turned = turned = _turned(vectors)
        self.width = turned.shape[1] // 2
        self._steps = np.abs(turned).max(axis=1, keepdims=True).clip(1e-9) / 127
        levels = np.rint(turned / self._steps).astype(np.int8)
        self._high, self._low = levels[:, : self.width].copy(), levels[:, self.width :].copy()
        self._offsets = _MIDDLE * levels.sum(axis=1, keepdims=True, dtype=np.float32)

    def cosines(self, codes: NDArray[np.uint8], scales: Vectors) -> Vectors:
        """For each code, its best cosine with any of the vectors."""
        products = -self._offsets
        for own, half in ((self._high, codes >> 4), (self._low, codes & 15)):
            found = numkong.cdist(own, half.view(np.int8), metric="dot", out_dtype="float32")
            products = products + np.asarray(found)
        cosines: Vectors = (products * self._steps).max(axis=0) * scales
        return cosines

    def guesses(self, signs: NDArray[np.uint64]) -> Vectors:
        """As `cosines`, from the codes' signs: good to about a twentieth, and several times as fast."""
        apart = (np.bitwise_count(signs ^ own[:, None]).sum(axis=0, dtype=np.uint16) for own in self._signs.T)
        guesses: Vectors = np.cos(reduce(np.minimum, apart) * np.float32(np.pi / 2 / self.width))
        return guesses

    @cached_property
    def _signs(self) -> NDArray[np.uint64]:
        return signs_of(_levelled(self._turned))


def _levelled(turned: Vectors) -> NDArray[np.uint8]:
    """A code for each vector: its first half in the high bits, its second in the low."""
    levels = np.rint(turned * (turned.shape[1] ** 0.5 / _STEP) + _MIDDLE).clip(0, 15).astype(np.uint8)
    high, low = np.hsplit(levels, 2)
    codes: NDArray[np.uint8] = high << 4 | low
    return codes


def _turned(vectors: Vectors) -> Vectors:
    """A fixed rotation, which spreads out the few dimensions that most models make far larger than others."""
    even = np.pad(vectors, ((0, 0), (0, 1))) if vectors.shape[1] % 2 else vectors
    spectrum = np.fft.fft(even * _flips(even.shape[1]), norm="ortho")
    return (spectrum.real - spectrum.imag).astype(np.float32)


@lru_cache(maxsize=8)
def _flips(dimensions: int) -> NDArray[np.float64]:
    return np.where(np.frombuffer(hashlib.shake_128().digest(dimensions), np.uint8) & 1, 1.0, -1.0)
