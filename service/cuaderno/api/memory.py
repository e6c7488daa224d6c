"""`Cuaderno`: it opens the database and the models, and hands out scopes and what a graph needs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any, Self, TypeAlias

from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage, SystemMessage
from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool
from langgraph.runtime import Runtime
from langgraph.store.base import TTLConfig

from cuaderno.agent.judge import Judge
from cuaderno.agent.middleware import CuadernoMiddleware, model_node
from cuaderno.agent.options import Limit, Options
from cuaderno.agent.parts import Parts
from cuaderno.agent.texts import texts_for
from cuaderno.agent.tools import make_tools
from cuaderno.api.scope import Scope
from cuaderno.conversations.service import Conversations
from cuaderno.core.errors import InvalidInput
from cuaderno.core.labels import Actor, Role
from cuaderno.core.settings import read_settings
from cuaderno.core.twins import twin
from cuaderno.database.servers import open_database
from cuaderno.learnings.service import Learnings
from cuaderno.models.embedder import Embedder
from cuaderno.runs import finish
from cuaderno.store.store import Store
from cuaderno.threads import leases
from cuaderno.threads.checkpointer import Checkpointer

ScopeLike: TypeAlias = Scope | Sequence[str] | None
ScopeOf: TypeAlias = ScopeLike | Callable[[Runtime[Any]], ScopeLike]

_TOOLS_LIMIT = 8_000
"""A hand-built graph's tools aren't told its `compact_at`, so their results are sized for this one."""


class Cuaderno:
    """Memory on one Postgres: `url`, else CUADERNO_DATABASE_URL, else a private one under CUADERNO_HOME."""

    def __init__(
        self,
        url: str | None = None,
        *,
        embedder: str | Path | Embeddings | None = None,
        prefixes: tuple[str, str] | None = None,
        judge: BaseChatModel | str | None = None,
        reranker: str | None = None,
        index_fields: Sequence[str] | None = None,
        ttl: TTLConfig | None = None,
        consolidate_idle: timedelta | None = None,
    ) -> None:
        """With `consolidate_idle`, threads that have been idle for so long are consolidated until `close`."""
        age = None if consolidate_idle is None else finish.checked_age(consolidate_idle, "consolidate_idle")
        settings = read_settings()
        model = Embedder(settings.embedder if embedder is None else embedder, prefixes)
        named = settings.judge if judge is None else judge
        second_writer = None if named is None else Judge(named, settings.judge_seconds)
        if second_writer and judge is not None:
            _ = second_writer.model  # One that only the environment names is made when it is first needed.
        database = open_database(url, settings)
        try:
            self.url = database.url
            self.store = Store(
                database, model, index_fields=index_fields, ttl=ttl, reranker=reranker, fence=leases.fence
            )
            self.checkpointer = Checkpointer(database)
            learnings = Learnings(self.store._index)
            conversations = Conversations(self.store._index, self.checkpointer.serde)
            self.checkpointer.on_messages = conversations.background.wake
            self.store._after_reindex = conversations.index_all
        except BaseException:
            database.close()
            raise
        self._parts = Parts(
            database,
            self.checkpointer,
            learnings,
            conversations,
            model,
            settings.lease_seconds,
            second_writer,
        )
        self._sweeper = None if age is None else finish.IdleSweeper(self._parts, age)

    @property
    def embedder_name(self) -> str:
        return self._parts.embedder.name

    @property
    def has_judge(self) -> bool:
        return self._parts.judge is not None

    def scope(self, *labels: str, role: Role = "person") -> Scope:
        """The memory of one tenant, user or project, such as `scope("acme", "ana")`."""
        return Scope(self._parts, self.store, Actor(labels, role))

    def middleware(
        self,
        *,
        compact_at: Limit = "auto",
        language: str = "en",
        instructions: str | None = None,
        summarizer: BaseChatModel | None = None,
        scope: ScopeOf = None,
    ) -> CuadernoMiddleware:
        """Notes, recall and compaction for `create_agent`.

        `compact_at` is in tokens; "auto" follows the model's window, and None leaves compaction to you.
        `instructions` replaces the built-in policy on when to read and write. `scope` says whose thread a
        plain `agent.invoke` runs.
        """
        return CuadernoMiddleware(self._options(compact_at, language, instructions, summarizer, scope))

    def tools(self, language: str = "en") -> list[BaseTool]:
        """The notebook's tools and `recall`, for the `ToolNode` of a hand-built graph."""
        return make_tools(self._options(_TOOLS_LIMIT, language, None, None, None))

    def node(
        self,
        model: Runnable[Any, BaseMessage],
        *,
        system_prompt: str | SystemMessage | None = None,
        compact_at: Limit = "auto",
        language: str = "en",
        instructions: str | None = None,
        summarizer: BaseChatModel | None = None,
        scope: ScopeOf = None,
    ) -> Runnable[Any, dict[str, Any]]:
        """The model node of a hand-built graph, around a model with its tools bound."""
        if not isinstance(model, Runnable):
            raise InvalidInput(f"The model is a chat model with its tools bound, not {type(model).__name__}.")
        options = self._options(compact_at, language, instructions, summarizer, scope)
        return model_node(options, model, system_prompt)

    def index(self, progress: Callable[[int, int], object] | None = None) -> int:
        """Index the conversations that are left, of every scope, and return how many threads that was.

        The background does this by itself. `progress` is called with the threads done and their total.
        """
        return self._parts.conversations.index_all(None, progress)

    aindex = twin(index)

    def consolidate_idle(self, idle_for: timedelta, *, scope: ScopeLike = None) -> finish.Swept:
        """Consolidate the threads that have been idle for so long: all, or those in and under `scope`."""
        actor = _actor(scope)
        return finish.sweep(
            self._parts, finish.checked_age(idle_for, "idle_for"), actor.labels if actor else None
        )

    aconsolidate_idle = twin(consolidate_idle)

    def close(self) -> None:
        """Close the connections. The private Postgres keeps running, for other processes and the next."""
        if self._sweeper:
            self._sweeper.close()
        self._parts.conversations.background.close()
        self._parts.database.close()

    aclose = twin(close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    def _options(
        self,
        compact_at: Limit,
        language: str,
        instructions: str | None,
        summarizer: BaseChatModel | None,
        scope: ScopeOf,
    ) -> Options:
        if compact_at not in ("auto", None) and (type(compact_at) is not int or compact_at < 1):
            raise InvalidInput(
                f"compact_at is a positive number of tokens, 'auto' or None, not {compact_at!r}."
            )
        if summarizer is not None and not isinstance(summarizer, Runnable):
            raise InvalidInput(f"The summarizer is a chat model, not {type(summarizer).__name__}.")
        actor_of = None if scope is None else _ScopeOption(scope if callable(scope) else _actor(scope))
        texts = texts_for(language)
        policy = texts.policy if instructions is None else instructions
        return Options(self._parts, texts, policy, compact_at, summarizer, actor_of)


@dataclass(frozen=True)
class _ScopeOption:
    """The `scope` option as a function of the runtime. Two are equal if they have the same `given`."""

    given: Actor | Callable[[Runtime[Any]], ScopeLike] | None

    def __call__(self, runtime: Runtime[Any]) -> Actor | None:
        return _actor(self.given(runtime)) if callable(self.given) else self.given

    def __hash__(self) -> int:
        return 0  # A user's callable need not have one, and a program has few.


def _actor(scope: ScopeLike) -> Actor | None:
    if scope is None:
        return None
    if isinstance(scope, Scope):
        return Actor(scope.labels, scope.role)
    if not isinstance(scope, tuple | list):
        raise InvalidInput(f"scope is a Scope or a tuple of labels, not {type(scope).__name__}.")
    return Actor(tuple(scope))
