"""What Cuaderno adds to the model's request, kept in the channel so that each request extends the last."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage
from pydantic import BaseModel, ConfigDict, ValidationError

from cuaderno.agent import sizes


class Insert(BaseModel):
    after: str | None
    """A message's id; None for the start."""
    text: str


class View(BaseModel):
    model_config = ConfigDict(frozen=True)

    first: str | None = None
    """The id of the first message. If it goes, somebody else has compacted."""
    inserts: list[Insert] = []
    clips: dict[str, int] = {}
    notebook: str = ""
    """The digest of the notebook as it was last inserted."""
    preferences: str = ""
    """The digest of the preferences that are shown."""
    learning_ids: list[str] = []
    summary: str = ""
    dropped_calls: list[str] = []
    nudged: bool = False
    compactions: int = 0
    seen: list[str] = []
    """Digests of what earlier compactions found, to tell progress from a loop."""
    idle_compactions: int = 0

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> "View":
        try:
            return cls.model_validate(stored)
        except ValidationError:
            return cls()

    def but(self, **changes: Any) -> "View":
        return self.model_copy(update=changes)

    def holds_for(self, messages: Sequence[BaseMessage]) -> bool:
        ids = {None, *(message.id for message in messages)}
        return self.first is not None and ids >= {self.first, *(insert.after for insert in self.inserts)}

    def with_insert(self, messages: Sequence[BaseMessage], text: str) -> "View":
        """Add `text` at the end, but before input that is still unanswered, which stays last."""
        settled = list(messages)
        while settled and (isinstance(settled[-1], HumanMessage) or settled[-1].id is None):
            settled.pop()
        return self.but(inserts=[*self.inserts, Insert(after=settled[-1].id if settled else None, text=text)])

    def applied(self, messages: Sequence[BaseMessage]) -> list[BaseMessage]:
        after: dict[str | None, list[BaseMessage]] = {}
        for insert in self.inserts:
            after.setdefault(insert.after, []).append(HumanMessage(insert.text, id=None))
        start = next((n for n, m in enumerate(messages) if not isinstance(m, SystemMessage)), len(messages))
        shown: list[BaseMessage] = []
        for position, message in enumerate(messages):
            if position == start:
                shown += after.pop(None, [])
            shown.append(sizes.clip(message, self.clips.get(message.id or "")))
            shown += after.get(message.id, []) if message.id else []
        return [*shown, *after.get(None, [])]


def digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:12] if text else ""
