"""Hashes that stand in for texts too long for an index."""

import hashlib
from uuid import UUID


def digest(text: str) -> UUID:
    """128 bits, for what must never collide: namespaces and keys."""
    return UUID(bytes=_hash(text, 16))


def number(text: str) -> int:
    """64 bits as a bigint, for terms and windows."""
    return int.from_bytes(_hash(text, 8), signed=True)


def _hash(text: str, size: int) -> bytes:
    return hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=size).digest()
