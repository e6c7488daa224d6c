"""The parts of an open Cuaderno that agents and runs work with."""

from dataclasses import dataclass

from cuaderno.agent.judge import Judge
from cuaderno.conversations.service import Conversations
from cuaderno.database.pool import Database
from cuaderno.learnings.service import Learnings
from cuaderno.models.embedder import Embedder
from cuaderno.threads.checkpointer import Checkpointer
from cuaderno.upstream.serde import Serde


@dataclass(frozen=True)
class Parts:
    database: Database
    checkpointer: Checkpointer
    learnings: Learnings
    conversations: Conversations
    embedder: Embedder
    lease_seconds: float
    judge: Judge | None = None

    @property
    def serde(self) -> Serde:
        return self.checkpointer.serde
