"""A program that was written against a release keeps working."""

import pytest

from cuaderno import Scope
from tests.promises import surface


def test_nothing_public_has_gone_and_what_is_new_is_recorded(memory):
    recorded, current = surface.recorded(), surface.current(memory)
    assert not surface.breaks(recorded, current), "These were promised to users. Put them back."
    assert {subject: set(words) for subject, words in current.items()} == {
        subject: set(words) for subject, words in recorded.items()
    }, "If what is new is meant to be public: python -m tests.promises.surface"


@pytest.mark.parametrize(
    "broken",
    [
        None,
        lambda self, title: None,
        lambda self, name, owner: None,
        lambda self, *, name: None,
    ],
    ids=["removed", "argument renamed", "argument required", "argument by keyword only"],
)
def test_a_break_is_noticed(monkeypatch, broken):
    before = dict(surface.described("Scope", Scope))
    monkeypatch.setattr(Scope, "thread", broken)
    assert surface.breaks(before, dict(surface.described("Scope", Scope)))
