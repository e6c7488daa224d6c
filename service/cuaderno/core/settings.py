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
    embedder_seconds: float
    query_prefix: str
    document_prefix: str
    nli: bool | None
    """Whether to use the NLI model. With None, it is used unless the embedder is a hosted one."""
    lease_seconds: float
    search_mb: float
    judge: str | None
    judge_seconds: float


def read_settings() -> Settings:
    """The settings as the environment has them now. An empty variable counts as unset."""
    given = os.environ.get
    return Settings(
        database_url=given("CUADERNO_DATABASE_URL") or None,
        home=Path(given("CUADERNO_HOME") or _default_home()),
        embedder=given("CUADERNO_EMBEDDER") or "ibm-granite/granite-embedding-107m-multilingual",
        embedder_seconds=_number("CUADERNO_EMBEDDER_SECONDS", 30, least=1, most=3600),
        query_prefix=given("CUADERNO_QUERY_PREFIX", ""),
        document_prefix=given("CUADERNO_DOCUMENT_PREFIX", ""),
        nli=_switch("CUADERNO_NLI"),
        lease_seconds=_number("CUADERNO_LEASE_SECONDS", 30, least=1, most=3600),
        search_mb=_number("CUADERNO_SEARCH_MB", 512, least=0, most=1_000_000),
        judge=given("CUADERNO_JUDGE") or None,
        judge_seconds=_number("CUADERNO_JUDGE_SECONDS", 60, least=1, most=3600),
    )


def _switch(name: str) -> bool | None:
    text = os.environ.get(name, "")
    if text.lower() not in ("", "on", "off"):
        raise InvalidInput(f"{name} is on or off, not {text!r:.40}.")
    return text.lower() == "on" if text else None


def _number(name: str, default: int, *, least: int, most: int) -> float:
    text = os.environ.get(name) or str(default)
    with suppress(ValueError):
        if least <= float(text) <= most:
            return float(text)
    raise InvalidInput(f"{name} is a number from {least} to {most}, not {text!r:.40}.")
