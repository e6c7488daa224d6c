import pytest
from langchain_core.tools import tool

from cuaderno.models import nli
from cuaderno.testing import call
from tests.support.agents import scripted


@pytest.fixture
def no_nli(monkeypatch):
    """Fails the test if the NLI model is asked anything."""
    monkeypatch.setattr(nli.shared, "infer", lambda *pair: pytest.fail(f"The model was asked about {pair}."))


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
