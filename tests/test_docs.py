"""The manual's Python examples run, and its links lead somewhere."""

import re
from functools import partial
from pathlib import Path

import pytest

import cuaderno
from cuaderno.testing import FakeEmbedder, ScriptedModel, call

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize(
    ("page", "learned", "notes"),
    [
        ("README.md", ["region: west"], "region"),
        ("docs/agents.md", [], "region"),
        ("docs/notebook.md", [], "47 min"),
    ],
)
def test_examples(page, learned, notes, url, memory, monkeypatch):
    monkeypatch.setattr(
        cuaderno, "Cuaderno", partial(cuaderno.Cuaderno, url, embedder=FakeEmbedder()), raising=False
    )
    for example in re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL):
        exec(
            example,
            {"model": ScriptedModel([call("write_notes", content="facts: region: west"), "ok"]), "tools": []},
        )
    scopes = [memory.scope("acme"), memory.scope("acme", "ana@example.com")]
    assert [each.text for scope in scopes for each in scope.learnings()] == learned
    assert [notes in thread.notes() for scope in scopes for thread in scope.threads()] == [True]


def test_links():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            headings = re.findall(
                r"(?m)^#+ (.+)", (page.parent / (target or page.name)).read_text(errors="replace")
            )
            assert not anchor or anchor in [
                re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings
            ]
