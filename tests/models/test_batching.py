import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuaderno.models import runtime
from cuaderno.models.runtime import Batcher


class Held:
    """A one-lane batcher whose passes wait until they are let go. An item's row is its length."""

    def __init__(self, budget=100):
        self.passes, self.go = [], threading.Event()
        self.batcher = Batcher(self.forward, len, lanes=1, budget=budget, overhead=2)

    def forward(self, items):
        self.passes.append(items)
        assert self.go.wait(30)
        if "bad" in items:
            raise ValueError("bad")
        return np.array([[len(item)] for item in items], np.float32)

    def queue(self, *calls):
        """Make the calls in this order while the first holds the lane."""
        with ThreadPoolExecutor(len(calls)) as executor:
            futures = []
            for waiting, items in enumerate(calls):
                futures.append(executor.submit(self.batcher, items))
                while not self.passes or len(self.batcher._waiting) < waiting:
                    time.sleep(0.001)
            self.go.set()
        return futures


def test_calls_that_wait_share_a_pass_unless_padding_would_cost_more():
    held = Held()
    futures = held.queue(["first"], ["aaa"], ["b" * 40], ["cc", "dddd"])
    assert [future.result()[:, 0].tolist() for future in futures] == [[5], [3], [40], [2, 4]]
    assert held.passes == [["first"], ["aaa", "dddd", "cc"], ["b" * 40]]


def test_a_small_call_waits_for_one_pass_of_a_large_one():
    held = Held(budget=4)
    held.queue(["load"] * 50, ["hi"])
    assert held.passes.index(["hi"]) == 1


def test_a_failure_reaches_only_its_caller_and_frees_the_lane():
    held = Held()
    first, good, bad, other = held.queue(["first"], ["one"], ["bad"], ["two"])
    with pytest.raises(ValueError, match="bad"):
        bad.result()
    assert [each.result().item() for each in (first, good, other)] == [5, 3, 3]
    assert held.batcher(["after"]).item() == 5


@given(st.lists(st.lists(st.integers(1, 40), min_size=1, max_size=20), min_size=1, max_size=8))
def test_each_caller_gets_its_rows_in_order_and_passes_keep_the_budget(calls):
    def forward(items):
        assert len(items) == 1 or len(items) * max(items) <= 32
        return np.array(items, np.float32)[:, None]

    with ThreadPoolExecutor(8) as executor:
        found = executor.map(Batcher(forward, int, lanes=2, budget=32, overhead=6), calls)
        assert [rows[:, 0].tolist() for rows in found] == calls


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, 64),
        ({"cpu.max": "max 100000\n"}, 64),
        ({"cpu.max": "150000 100000\n"}, 2),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 64),
        ({"cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 1),
    ],
)
def test_a_containers_quota_bounds_the_lanes(tmp_path, monkeypatch, files, expected):
    monkeypatch.delenv("OMP_NUM_THREADS")
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert runtime.cores(tmp_path) == expected
