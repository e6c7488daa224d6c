"""An agent's options, and what it keeps in memory from one model call to the next."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import SystemMessage

from cuaderno.agent import briefing, providers
from cuaderno.agent.parts import Parts
from cuaderno.agent.state import View
from cuaderno.agent.texts import Texts
from cuaderno.core.caching import Recent, cached_property
from cuaderno.core.limits import BRIEFING_TOKENS
from cuaderno.threads.callers import ActorOf

Limit = int | Literal["auto"] | None

_UNKNOWN_WINDOW = 100_000


@dataclass(frozen=True)
class Options:
    """What `memory.middleware` or `memory.node` was given."""

    parts: Parts
    texts: Texts
    policy: str
    compact_at: Limit
    summarizer: BaseChatModel | None
    actor_of: ActorOf | None
    windows: dict[str, int] = field(default_factory=dict)
    """Each model's context window, where a provider's refusal has stated it."""
    unbriefed: Recent = field(default_factory=Recent)
    """The turns whose briefing was empty."""

    @property
    def budget(self) -> int:
        """Tokens for each part of a tool's result."""
        return budget_for(None if self.compact_at == "auto" else self.compact_at)

    @cached_property
    def briefer(self) -> briefing.Briefer:
        return briefing.Briefer(self.parts, self.texts)

    def declare_scope(self, function: Callable[..., Any] | None) -> None:
        """Let the checkpointer find the `scope` option in a graph that has this function."""
        self.parts.checkpointer.callers.declare(function, self.actor_of)

    def system(self, given: SystemMessage | None) -> SystemMessage | None:
        """The user's system prompt, then ours."""
        if given is None or not self.policy:
            return given or (SystemMessage(self.policy) if self.policy else None)
        if isinstance(given.content, str):
            return given.model_copy(update={"content": f"{given.content}\n\n{self.policy}"})
        return given.model_copy(update={"content": [*given.content, {"type": "text", "text": self.policy}]})

    def limit(self, model: providers.ModelTraits, view: View) -> int | None:
        """The most tokens in a request."""
        if self.compact_at is None:
            return None
        rooms = [model.room(each) for each in (model.window, self.windows.get(model.name)) if each]
        limit = min(
            rooms if self.compact_at == "auto" else [*rooms, self.compact_at], default=_UNKNOWN_WINDOW
        )
        return min(limit, view.limits.get(model.name, limit))


def budget_for(limit: int | None) -> int:
    """Tokens for a briefing. A summary may take as many."""
    return min(BRIEFING_TOKENS, limit // 8) if limit else BRIEFING_TOKENS
