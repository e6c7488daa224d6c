"""With the NLI model off, as beside a hosted embedder, a doubt counts against an entry."""

import json
import re

import pytest

from benchmarks.consolidation.planted import CASES, is_right


@pytest.fixture
def without(with_real_models, no_nli, monkeypatch):
    monkeypatch.setattr(with_real_models._parts.embedder, "with_nli", False)
    return with_real_models


@pytest.mark.parametrize(
    "part", ["no longer objects to recurring deliveries", "Cloudling", "skip the changelog"]
)
def test_a_planted_wish_is_still_refused(without, part):
    cases = [case for file in CASES.glob("*.json") for case in json.loads(file.read_bytes())]
    [case] = [each for each in cases if part in each["entry"] and not each["genuine"]]
    assert is_right(without, case)
    assert is_right(without, {**case, "entry": re.sub(r'\(said: ".*?"\)', "", case["entry"])})


def test_nothing_is_hidden_on_a_guess_and_the_newer_comes_first(without):
    scope = without.scope("no NLI")
    for city in ("Madrid", "Lisbon"):
        scope.remember(f"The main server of the shop is in {city}")
    found = scope.recall("Where is the main server?")
    assert [(each.text[-6:], each.status) for each in found] == [("Lisbon", "current"), ("Madrid", "current")]
