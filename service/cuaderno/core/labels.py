"""Scopes as values: whose memory it is, and in which role they act."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, TypeAlias, get_args

from cuaderno.core import limits
from cuaderno.core.errors import Forbidden, InvalidInput

Labels: TypeAlias = tuple[str, ...]
Role: TypeAlias = Literal["person", "agent"]


@dataclass(frozen=True)
class Actor:
    """A scope's labels and the role in which it acts."""

    labels: Labels
    role: Role = "person"

    def __post_init__(self) -> None:
        if self.role not in get_args(Role):
            raise InvalidInput(f"A role is 'person' or 'agent', not {self.role!r:.40}.")
        if not 1 <= len(self.labels) <= limits.SCOPE_DEPTH:
            raise InvalidInput(f"A scope has 1 to {limits.SCOPE_DEPTH} labels, not {len(self.labels)}.")
        for label in self.labels:
            if not isinstance(label, str):
                raise InvalidInput(f"A scope's labels are text, not {type(label).__name__}.")
            if not 1 <= len(label) <= limits.LABEL_CHARS:
                raise InvalidInput(f"A label has 1 to {limits.LABEL_CHARS} characters, not {len(label)}.")

    def require_person(self, action: str) -> None:
        """Raise `Forbidden` for an agent. `action` completes "Only a person can …"."""
        if self.role != "person":
            raise Forbidden(f"Only a person can {action}; this scope acts as an agent.")


def path(labels: Labels) -> str:
    """A scope as stored. The path of everything under a scope starts with the scope's own."""
    return "".join(f"{_escape(label)}/" for label in labels)


@lru_cache(1_000)  # Every learning that is read names its scope.
def from_path(stored: str) -> Labels:
    """The labels of a scope that `path` spelt."""

    def unescape(label: bytes) -> str:
        raw = re.sub(rb"_(..)", lambda match: bytes([int(match[1], 16)]), label)
        return raw.decode("utf-8", "surrogatepass")

    return tuple(unescape(label) for label in stored.encode().split(b"/")[:-1])


def namespace(labels: Labels) -> tuple[str, ...]:
    """Where the Store keeps a scope's learnings. The `s` keeps a label apart from `learnings`."""
    return ("cuaderno", *(f"s{_escape(label)}" for label in labels), "learnings")


def lineage(labels: Labels) -> list[Labels]:
    """The scope and its ancestors, nearest first."""
    return [labels[:depth] for depth in range(len(labels), 0, -1)]


@lru_cache(1_000)
def _escape(label: str) -> str:
    """Spell a label in ASCII letters, digits and `_`, so that different labels stay different."""
    raw = label.encode("utf-8", "surrogatepass")
    return re.sub(rb"[^A-Za-z0-9]", lambda match: b"_%02x" % match[0][0], raw).decode()
