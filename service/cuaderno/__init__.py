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
    from cuaderno.annotations.annotations import Annotation
    from cuaderno.api.memory import Cuaderno
    from cuaderno.api.scope import Scope
    from cuaderno.api.thread import Thread
    from cuaderno.types import Briefing, Consolidation, Evidence, Forgotten, Hit, Learning, QueuedInput

# Imported on first use, so that `cuaderno --help` doesn't wait for LangGraph.
_HOMES = {
    "Annotation": "annotations.annotations",
    "Briefing": "types",
    "Consolidation": "types",
    "Cuaderno": "api.memory",
    "Evidence": "types",
    "Forgotten": "types",
    "Hit": "types",
    "Learning": "types",
    "NotebookState": "agent.state",
    "QueuedInput": "types",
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
    "Cuaderno",
    "CuadernoError",
    "DatabaseBusy",
    "DatabaseError",
    "DatabaseUnavailable",
    "Evidence",
    "Forbidden",
    "Forgotten",
    "Hit",
    "InvalidInput",
    "Learning",
    "LeaseLost",
    "ModelError",
    "NotFound",
    "NotebookState",
    "QueuedInput",
    "Scope",
    "Thread",
    "ThreadBusy",
    "UnreadableState",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cuaderno' has no attribute {name!r}")
    return getattr(importlib.import_module(f"cuaderno.{_HOMES[name]}"), name)
