"""docs/schema.sql is what the migrations add up to. Run this module to write it again."""

import re
import subprocess
from pathlib import Path

import psycopg
import pytest

from cuaderno.database import servers
from cuaderno.database.migrations import migrate
from cuaderno.database.servers import temporary_postgres

FILE = Path(__file__).parents[2] / "docs/schema.sql"
NOTICE = "-- Cuaderno's schema, without LangGraph's own tables. `make schema` writes it from migrations/.\n\n"


def major(url):
    with psycopg.connect(url) as connection:
        return connection.info.server_version // 10_000


def schema(url):
    migrate(url)
    pg_dump = servers._find_programs(major(url)) / "pg_dump"
    command = [pg_dump, "--schema-only", "--schema=cuaderno", "--no-owner", "--no-privileges", url]
    dumped = subprocess.check_output(command, encoding="utf-8")
    statements = re.sub(r"(?m)^(--|SET |SELECT pg_catalog|\\).*\n", "", dumped)
    return NOTICE + re.sub(r"\n{3,}", "\n\n", statements).strip() + "\n"


def test_the_file_is_current(url):
    if major(url) != servers.PINNED_MAJOR:
        pytest.skip("Each version of Postgres words a schema differently.")
    assert FILE.read_text(encoding="utf-8") == schema(url), "Run `make schema`."


if __name__ == "__main__":
    with temporary_postgres() as server:
        FILE.write_text(schema(server.url), encoding="utf-8")
