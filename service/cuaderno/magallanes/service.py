"""Magallanes for a worker: `cuaderno worker --agent magallanes=cuaderno.magallanes.service:factory`."""

import time
from pathlib import Path

from pydantic_settings import BaseSettings, SettingsConfigDict

from cuaderno.api.memory import Cuaderno
from cuaderno.magallanes.agent import Watcher, chat_model, magallanes
from cuaderno.magallanes.library import Library, from_folder, python_reference
from cuaderno.upstream.graphs import Graph


class _Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="MAGALLANES_", env_ignore_empty=True)

    docs: Path | None = None
    model: str | None = None
    pause: float = 0
    """Seconds before each search. The rules are otherwise too quick to watch, or to kill."""


def factory(memory: Cuaderno) -> Graph:
    settings = _Settings()
    library = Library(from_folder(settings.docs) if settings.docs else python_reference())
    agent = magallanes(memory, library, chat_model(settings.model), memory.middleware(compact_at=20_000))
    pace = Watcher(lambda event: time.sleep(settings.pause if event.kind == "search" else 0))
    return agent.with_config(callbacks=[pace])
