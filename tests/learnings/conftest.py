import pytest
from langchain_core.tools import tool
from typer.testing import CliRunner

from cuaderno import Cuaderno
from cuaderno.cli.main import app
from cuaderno.models import cross_encoders, embedder
from cuaderno.testing import FakeEmbedder, call
from tests.support.agents import scripted


@pytest.fixture
def no_nli(monkeypatch):
    """Fails the test if the NLI model is asked anything."""
    monkeypatch.setattr(
        cross_encoders.shared_nli, "infer", lambda *pair: pytest.fail(f"The model was asked about {pair}.")
    )


@pytest.fixture
def work(memory, scope):
    """Run a task whose agent reads `page`, if there is one, and writes `notes`. Returns its thread."""

    def work(name, notes, *, said="Go on.", page=None, source="page", scope=scope, memory=memory):
        @tool
        def fetch(name: str) -> str:
            """Fetch a page."""
            return page

        script = [*([call("fetch", name=source)] if page else []), call("write_notes", content=notes), "done"]
        thread = scope.thread(name)
        thread.run(scripted(memory, script, [fetch])[0], said)
        return thread

    return work


@pytest.fixture
def noted(scope):
    """Finish a thread whose notebook was written from outside."""

    def noted(name, notes, *, scope=scope):
        thread = scope.thread(name)
        thread.write_notes(notes)
        return thread.finish()

    return noted


@pytest.fixture(scope="session")
def with_real_models(new_database):
    with Cuaderno(new_database()) as memory:
        yield memory


@pytest.fixture
def agent_scope(memory, scope):
    return memory.scope(*scope.labels, role="agent")


@pytest.fixture
def cuaderno(url, monkeypatch):
    """Run a command, and return what it printed."""
    monkeypatch.setenv("CUADERNO_DATABASE_URL", url)
    monkeypatch.setenv("COLUMNS", "200")
    monkeypatch.setattr(embedder, "_Local", lambda *_: embedder._Given(FakeEmbedder()))

    def run(*arguments, input=None):
        arguments = [*arguments, "--scope", "acme/ana@example.com"]
        return CliRunner().invoke(app, arguments, input=input, catch_exceptions=False).output

    return run
