import json
from contextvars import ContextVar

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict

from cuaderno import Cuaderno
from cuaderno.api import admin
from cuaderno.core.labels import Actor
from cuaderno.models import cross_encoders
from cuaderno.testing import FakeEmbedder
from cuaderno.transfer import imports


@pytest.fixture
def other_url(new_database, url):
    other = new_database()
    yield other
    with psycopg.connect(url, autocommit=True) as admin:
        admin.execute(f"DROP DATABASE {conninfo_to_dict(other)['dbname']} WITH (FORCE)")


@pytest.fixture
def target(other_url):
    """Another database, whose embedder gives other vectors."""
    with Cuaderno(other_url, embedder=FakeEmbedder(96)) as memory:
        yield memory


@pytest.fixture
def export(memory, tmp_path):
    """Call it for the path of an export of a scope, by default acme."""

    def export(*labels, source=memory):
        file = tmp_path / f"export-{len(list(tmp_path.iterdir()))}.jsonl"
        admin.export_scope(source, Actor(labels or ("acme",)), file)
        return file

    return export


@pytest.fixture
def records():
    return lambda file: [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]


@pytest.fixture(autouse=True)
def _an_import_asks_no_model_to_compare(monkeypatch):
    restore = imports.restore

    infer = cross_encoders.shared_nli.infer
    importing_now = ContextVar("importing", default=False)

    def watched(*arguments):
        token = importing_now.set(True)
        try:
            return restore(*arguments)
        finally:
            importing_now.reset(token)

    def refusing(*pair):
        assert not importing_now.get(), f"The model was asked about {pair}."
        return infer(*pair)

    monkeypatch.setattr(cross_encoders.shared_nli, "infer", refusing)
    monkeypatch.setattr(imports, "restore", watched)
