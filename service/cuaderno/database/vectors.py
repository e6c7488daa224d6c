"""pgvector's values on the wire, with no need of their type's OID, which a restore changes."""

import struct
from typing import TYPE_CHECKING

from psycopg.adapt import Dumper
from psycopg.pq import Format

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


def packed(vector: "NDArray[np.float32]") -> bytes:
    """For a binary COPY. It is also what a binary query returns for the column."""
    return struct.pack(">HH", len(vector), 0) + vector.astype(">f4").tobytes()


class Untyped(bytes):
    """A binary parameter whose type Postgres infers from the query."""


class UntypedDumper(Dumper):
    format = Format.BINARY

    def dump(self, value: Untyped) -> bytes:
        return bytes(value)
