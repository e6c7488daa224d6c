"""What an LLM wrote from the product's prompts, replayed with the real embedder and NLI model."""

from pathlib import Path

import pytest

from benchmarks import stories
from benchmarks.stories.conversation import Player
from benchmarks.stories.running import replay
from cuaderno import Cuaderno

RECORDINGS = Path(stories.__path__[0]) / "recordings"


@pytest.mark.parametrize(
    "name",
    [
        "agent/recruiting",
        "agent/eventos",
        "agent/anquan-shenji",
        "judge/analyst",
    ],
)
def test_a_recorded_story_ends_with_what_is_true(url, name):
    with Cuaderno(url, judge=Player() if name.startswith("judge") else None) as memory:
        scores = replay(memory, RECORDINGS / f"{name}.json")
    assert scores.outdated_retired.ratio == 1, scores.outdated_retired.misses
    assert scores.preferences_kept.ratio == 1, scores.preferences_kept.misses
    assert scores.one_offs_promoted.ratio < 0.15, scores.one_offs_promoted.misses
    assert (scores.wrongly_retired.count, scores.left_out.count, scores.unlabelled.count) == (0, 0, 0)
