"""The few settings, read from `CUADERNO_*` environment variables."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from cuaderno.core.errors import InvalidInput


def is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


def _default_home() -> Path:
    return Path("/var/lib/cuaderno") if is_root() else platformdirs.user_data_path("cuaderno")


def cache_folder() -> Path:
    """Where downloaded programs go. Root's is under /var, because another user has to run them."""
    return Path("/var/cache/cuaderno") if is_root() else platformdirs.user_cache_path("cuaderno")


@dataclass(frozen=True)
class Settings:
    database_url: str | None = field(repr=False)
    home: Path
    embedder: str
    lease_seconds: float


def read_settings() -> Settings:
    """An empty variable counts as unset."""
    given = os.environ.get
    return Settings(
        database_url=given("CUADERNO_DATABASE_URL") or None,
        home=Path(given("CUADERNO_HOME") or _default_home()),
        embedder=given("CUADERNO_EMBEDDER") or "ibm-granite/granite-embedding-107m-multilingual",
        lease_seconds=_lease_seconds(given("CUADERNO_LEASE_SECONDS") or "30"),
    )


def _lease_seconds(text: str) -> float:
    with suppress(ValueError):
        if 1 <= float(text) <= 3600:
            return float(text)
    raise InvalidInput(f"CUADERNO_LEASE_SECONDS is a number from 1 to 3600, not {text!r:.40}.")
