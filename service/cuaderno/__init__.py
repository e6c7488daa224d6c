"""Memory for long-running LLM agents, on LangGraph and Postgres."""

import importlib
from typing import TYPE_CHECKING, Any

from cuaderno.core.errors import (
    Cancelled,
    CompactionError,
    Conflict,
    CuadernoError,
    DatabaseBusy,
    DatabaseError,
    DatabaseUnavailable,
    Forbidden,
    InvalidInput,
    LeaseLost,
    ModelError,
    NotFound,
    ThreadBusy,
    UnreadableState,
)

if TYPE_CHECKING:
    from cuaderno.agent.state import NotebookState
    from cuaderno.api.memory import Cuaderno
    from cuaderno.api.scope import Scope
    from cuaderno.api.thread import Thread
    from cuaderno.types import (
        Annotation,
        Briefing,
        Consolidation,
        Count,
        Dispute,
        Erased,
        Event,
        Evidence,
        Forgotten,
        Hit,
        Learning,
        NewToken,
        NotebookEntry,
        QueuedInput,
        Summary,
        Token,
        Tool,
        Toolkit,
    )

# Imported on first use, so that `cuaderno --help` doesn't wait for LangGraph. The rest are in `types`.
_HOMES = {
    "Cuaderno": "api.memory",
    "NotebookState": "agent.state",
    "Scope": "api.scope",
    "Thread": "api.thread",
}

__all__ = [
    "Annotation",
    "Briefing",
    "Cancelled",
    "CompactionError",
    "Conflict",
    "Consolidation",
    "Count",
    "Cuaderno",
    "CuadernoError",
    "DatabaseBusy",
    "DatabaseError",
    "DatabaseUnavailable",
    "Dispute",
    "Erased",
    "Event",
    "Evidence",
    "Forbidden",
    "Forgotten",
    "Hit",
    "InvalidInput",
    "Learning",
    "LeaseLost",
    "ModelError",
    "NewToken",
    "NotFound",
    "NotebookEntry",
    "NotebookState",
    "QueuedInput",
    "Scope",
    "Summary",
    "Thread",
    "ThreadBusy",
    "Token",
    "Tool",
    "Toolkit",
    "UnreadableState",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'cuaderno' has no attribute {name!r}")
    return getattr(importlib.import_module(f"cuaderno.{_HOMES.get(name, 'types')}"), name)
