"""Unit vectors in four bits a dimension, and their cosines to about a hundredth. Pure."""

import hashlib
from functools import lru_cache, reduce

import numkong
import numpy as np
from numpy.typing import NDArray

from cuaderno.models.embedder import Vectors

_STEP = 0.335
"""In standard deviations: the step at which sixteen even levels lose least of a bell curve."""
_MIDDLE = 7.5


def encoded(vectors: Vectors) -> NDArray[np.uint8]:
    """A row for each vector: its first half in the high bits, its second in the low."""
    return _levelled(_turned(vectors))


def _levelled(turned: Vectors) -> NDArray[np.uint8]:
    levels = np.rint(turned * (turned.shape[1] ** 0.5 / _STEP) + _MIDDLE).clip(0, 15).astype(np.uint8)
    high, low = np.hsplit(levels, 2)
    codes: NDArray[np.uint8] = high << 4 | low
    return codes


def scales_of(codes: NDArray[np.uint8]) -> Vectors:
    """What brings each row back to unit length."""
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
        turned = _turned(vectors)
        self.width = turned.shape[1] // 2
        self._steps = np.abs(turned).max(axis=1, keepdims=True).clip(1e-9) / 127
        levels = np.rint(turned / self._steps).astype(np.int8)
        self._high, self._low = (np.ascontiguousarray(half) for half in np.hsplit(levels, 2))
        self._offsets = _MIDDLE * levels.sum(axis=1, keepdims=True, dtype=np.float32)
        self._signs = signs_of(_levelled(turned))

    def cosines(self, codes: NDArray[np.uint8], scales: Vectors) -> Vectors:
        """For each row, its best cosine with any of the vectors."""
        products = -self._offsets
        for own, half in ((self._high, codes >> 4), (self._low, codes & 15)):
            found = numkong.cdist(own, half.view(np.int8), metric="dot", out_dtype="float32")
            products = products + np.asarray(found)
        cosines: Vectors = (products * self._steps).max(axis=0) * scales
        return cosines

    def guesses(self, signs: NDArray[np.uint64]) -> Vectors:
        """The same to about a twentieth, and several times as fast."""
        apart = (np.bitwise_count(signs ^ own[:, None]).sum(axis=0, dtype=np.uint16) for own in self._signs.T)
        guesses: Vectors = np.cos(reduce(np.minimum, apart) * np.float32(np.pi / 2 / self.width))
        return guesses


def _turned(vectors: Vectors) -> Vectors:
    """A fixed rotation, which spreads out the few dimensions that most models make far larger than others."""
    even = np.pad(vectors, ((0, 0), (0, 1))) if vectors.shape[1] % 2 else vectors
    spectrum = np.fft.fft(even * _flips(even.shape[1]), norm="ortho")
    return (spectrum.real - spectrum.imag).astype(np.float32)


@lru_cache(maxsize=8)
def _flips(dimensions: int) -> NDArray[np.float64]:
    return np.where(np.frombuffer(hashlib.shake_128().digest(dimensions), np.uint8) & 1, 1.0, -1.0)
