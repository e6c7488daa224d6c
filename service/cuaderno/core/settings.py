"""The few settings, read from `CUADERNO_*` environment variables."""

import os
from pathlib import Path

import platformdirs
from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from cuaderno.core.errors import InvalidInput


def is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


def _default_home() -> Path:
    return Path("/var/lib/cuaderno") if is_root() else platformdirs.user_data_path("cuaderno")


def cache_folder() -> Path:
    """Where downloaded programs go. Root's is under /var, because another user has to run them."""
    return Path("/var/cache/cuaderno") if is_root() else platformdirs.user_cache_path("cuaderno")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="CUADERNO_", env_ignore_empty=True, frozen=True)

    database_url: str | None = Field(default=None, repr=False)
    home: Path = Field(default_factory=_default_home)
    embedder: str = "ibm-granite/granite-embedding-107m-multilingual"
    lease_seconds: float = Field(default=30, ge=1, le=3600)


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        problems = (f"CUADERNO_{str(item['loc'][0]).upper()}: {item['msg']}" for item in error.errors())
        raise InvalidInput("; ".join(problems)) from None
