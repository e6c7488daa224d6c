"""What Cuaderno keeps in a graph's state: the `notebook` channel, and in it the view of the last request."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, NotRequired

from langchain.agents import AgentState
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from langgraph.graph import MessagesState
from pydantic import BaseModel, ConfigDict, ValidationError

from cuaderno.agent import providers, sizes
from cuaderno.core.errors import InvalidInput
from cuaderno.notebook import channel


class NotebookState(MessagesState):
    """The state of a hand-built graph. Write Markdown to `notebook`; read `state["notebook"]["text"]`."""

    notebook: NotRequired[Annotated[dict[str, Any], channel.reduce]]


class NotebookAgentState(AgentState[Any]):
    notebook: NotRequired[Annotated[dict[str, Any], channel.reduce]]


def _field(state: object, name: str) -> Any:
    return state.get(name) if isinstance(state, Mapping) else getattr(state, name, None)


def notes_in(state: object) -> channel.Notes:
    if (value := _field(state, channel.CHANNEL)) is None:
        raise InvalidInput(
            "This graph's state has no `notebook` channel, so notes would be lost. "
            "Build it with StateGraph(NotebookState), or with a subclass of NotebookState."
        )
    return channel.load(value)


def messages_in(state: object) -> list[BaseMessage]:
    return list(_field(state, "messages") or [])


class Insert(BaseModel):
    """A text of ours among the messages of a request."""

    after: str | None
    """A message's id; None for the start."""
    text: str = ""
    briefing: str = ""
    """In place of the text, a stored briefing's id. The view is saved at many turns, and the text once."""


class View(BaseModel):
    """How a model's request differs from the state's messages. Saved, so each request extends the last."""

    model_config = ConfigDict(frozen=True)

    agent: str = ""
    """The sub-agent whose request it is."""
    first: str | None = None
    """The id of the first message. If it goes, somebody else has compacted."""
    inserts: list[Insert] = []
    clips: dict[str, int] = {}
    """For each message that a compaction shortened, its limit in tokens."""
    notebook: str = ""
    """The digest of the notebook as it was last inserted."""
    parents: str = ""
    """The digest of what a sub-agent was last shown of the task's notebook."""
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
        """The messages but for those that a sub-agent's compaction removed."""
        end = next((n for n, m in enumerate(messages) if m.id in self.kept[-1:]), 0)
        kept = {None, *self.kept}
        return [*(m for m in messages[:end] if m.id in kept), *messages[end:]]

    def holds_for(self, messages: Sequence[BaseMessage]) -> bool:
        """Whether every message that this view refers to is still there."""
        ids = {None, *(message.id for message in messages)}
        return self.first is not None and ids >= {self.first, *(insert.after for insert in self.inserts)}

    def cut_loose(self, messages: Sequence[BaseMessage]) -> "View":
        """The view for a request whose start has changed: earlier answers lose their reasoning."""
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
