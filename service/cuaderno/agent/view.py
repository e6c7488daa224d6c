"""What Cuaderno adds to the model's request, kept in the channel so that each request extends the last."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from pydantic import BaseModel, ConfigDict, ValidationError

from cuaderno.agent import providers, sizes


class Insert(BaseModel):
    after: str | None
    """A message's id; None for the start."""
    text: str = ""
    briefing: str = ""
    """In place of the text, a stored briefing's id. The view is saved at many turns, and the text once."""


class View(BaseModel):
    model_config = ConfigDict(frozen=True)

    agent: str = ""
    """The sub-agent whose request it is."""
    first: str | None = None
    """The id of the first message. If it goes, somebody else has compacted."""
    inserts: list[Insert] = []
    clips: dict[str, int] = {}
    notebook: str = ""
    """The digest of the notebook as it was last inserted."""
    parents: str = ""
    """The same, of what a sub-agent was shown of the task's notebook."""
    briefed: str = ""
    """The digest of the input whose briefing was last inserted."""
    kept: list[str] = []
    """The ids that a sub-agent's compaction left. Its parent hands it the other messages again."""
    frame: str = ""
    """The digest of the system prompt and the tools."""
    stale: str | None = None
    """The id of the last answer to a request that this one doesn't extend."""
    limits: dict[str, int] = {}
    """For each model that has refused a request as too long, the tokens to stay under."""
    hides: bool = False
    """Whether other middleware keeps from the model some of the state's messages."""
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

    @property
    def briefings(self) -> list[str]:
        return [insert.briefing for insert in self.inserts if insert.briefing]

    def but(self, **changes: Any) -> "View":
        return self.model_copy(update=changes)

    def still_seen(self, messages: Sequence[BaseMessage]) -> list[BaseMessage]:
        end = next((n for n, m in enumerate(messages) if m.id in self.kept[-1:]), 0)
        kept = {None, *self.kept}
        return [*(m for m in messages[:end] if m.id in kept), *messages[end:]]

    def holds_for(self, messages: Sequence[BaseMessage]) -> bool:
        ids = {None, *(message.id for message in messages)}
        return self.first is not None and ids >= {self.first, *(insert.after for insert in self.inserts)}

    def cut_loose(self, messages: Sequence[BaseMessage]) -> "View":
        """For a request whose start has changed, to which no earlier answer may stay bound."""
        answers = (m.id for m in reversed(messages) if isinstance(m, AIMessage) and m.id)
        return self.but(stale=next(answers, None))

    def with_insert(self, messages: Sequence[BaseMessage], text: str = "", briefing: str = "") -> "View":
        """Add `text` at the end, but before input that is still unanswered, which stays last."""
        settled = list(messages)
        while settled and (isinstance(settled[-1], HumanMessage) or settled[-1].id is None):
            settled.pop()
        insert = Insert(after=settled[-1].id if settled else None, text=text, briefing=briefing)
        return self.but(inserts=[*self.inserts, insert])

    def applied(
        self, messages: Sequence[BaseMessage], briefings: Mapping[str, str]
    ) -> list[BaseMessage | str]:
        """The messages as the model gets them, with our texts among them."""
        after: dict[str | None, list[str]] = {}
        for insert in self.inserts:
            after.setdefault(insert.after, []).append(briefings.get(insert.briefing, insert.text))
        start = next((n for n, m in enumerate(messages) if not isinstance(m, SystemMessage)), len(messages))
        stale = next((n for n, m in enumerate(messages) if m.id == self.stale), -1) if self.stale else -1
        shown: list[BaseMessage | str] = []
        for position, message in enumerate(messages):
            if position == start:
                shown += after.pop(None, [])
            loose = (
                providers.unbound(message)
                if position <= stale and isinstance(message, AIMessage)
                else message
            )
            shown.append(sizes.clip(loose, self.clips.get(message.id or "")))
            shown += after.get(message.id, []) if message.id else []
        return [each for each in (*shown, *after.get(None, [])) if isinstance(each, BaseMessage) or each]


def digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:12] if text else ""
