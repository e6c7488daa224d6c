"""What the speed benchmarks share: timing side by side, texts, and the form of a result."""

import importlib
import random
import re
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pydoc_data.topics import topics

import numpy as np

from benchmarks.recall.common import print_table, throwaway_database


@dataclass(frozen=True)
class Figure:
    """One measured value. With `against`, it is a ratio too; with `goal`, that ratio has a bound."""

    work: str
    value: float
    unit: str = "ms"
    against: float | None = None
    against_what: str = ""
    goal: float | None = None
    """The most that `value / against` may be: 0.5 for twice as fast. With no `against`, it bounds `value`."""
    at_least: bool = field(default=False, kw_only=True)
    """The goal is the least that it may be."""

    @property
    def ratio(self) -> float:
        return self.value / self.against if self.against else self.value

    @property
    def met(self) -> bool | None:
        if self.goal is None:
            return None
        return self.ratio >= self.goal if self.at_least else self.ratio <= self.goal


Measure = Callable[[str], Iterable[Figure]]
"""A benchmark. It gets the URL of an empty database."""


def side_by_side(
    sides: Mapping[str, Callable[[int], object]], rounds: int, warm: int = 5, pause: float = 0
) -> dict:
    """Each side's milliseconds for each round. The sides take turns, so that they share the noise.

    A `pause` lets one side's spinning threads go to sleep before the next side starts.
    """
    spent: dict[str, list[float]] = {name: [] for name in sides}
    draw = random.Random(0)
    for number in range(warm + rounds):
        for name in draw.sample(list(sides), len(sides)):
            time.sleep(pause)
            start = time.perf_counter()
            sides[name](number)
            spent[name].append((time.perf_counter() - start) * 1000)
    return {name: np.array(times[warm:]) for name, times in spent.items()}


@cache
def sentences() -> list[str]:
    """Some thousands of distinct English sentences, from the language reference that comes with Python."""
    prose = " ".join(" ".join(topics.values()).split())
    found = dict.fromkeys(each for each in re.split(r"(?<=[.:]) ", prose) if 40 <= len(each) <= 300)
    return random.Random(0).sample(list(found), len(found))


def print_figures(figures: Iterable[Figure]) -> None:
    def row(figure: Figure) -> list[str]:
        other, ratio, goal = "", "", ""
        if figure.against is not None:
            other, ratio = f"{figure.against_what}: {_number(figure.against)}", f"{figure.ratio:.2f}"
        if figure.goal is not None:
            goal = f"{'≥' if figure.at_least else '≤'} {_number(figure.goal)}, "
            goal += "met" if figure.met else "**missed**"
        return [figure.work, f"{_number(figure.value)} {figure.unit}".strip(), other, ratio, goal]

    print_table(["Work", "Measured", "Against", "Ratio", "Goal"], [row(figure) for figure in figures])


def measured(name: str, url: str) -> list[Figure]:
    return list(importlib.import_module(f"benchmarks.speed.{name}").measure(url))


def run_alone(measure: Measure) -> None:
    with throwaway_database() as url:
        print_figures(measure(url))


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
