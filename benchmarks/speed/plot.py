"""Each ratio that has a goal as a bar, with a mark at the goal."""

from collections.abc import Sequence
from pathlib import Path

from benchmarks.speed.common import Figure


def plot(figures: Sequence[Figure], file: Path) -> None:
    from matplotlib.figure import Figure as Sheet

    shown = [each for each in figures if each.against and each.goal is not None][::-1]

    def time_of(figure: Figure, ratio: float) -> float:
        return 1 / ratio if figure.at_least else ratio

    sheet = Sheet(figsize=(11, 1.2 + 0.32 * len(shown)), layout="constrained")
    axes = sheet.subplots()
    labels = [f"{each.work} ÷ {each.against_what}".replace("`", "") for each in shown]
    times, goals = [time_of(each, each.ratio) for each in shown], [time_of(each, each.goal) for each in shown]
    axes.barh(labels, times, color=["#3b7ea1" if each.met else "#c8553d" for each in shown], height=0.6)
    axes.scatter(goals, labels, marker="|", s=260, color="#222", label="goal", zorder=3)
    for place, (time, goal) in enumerate(zip(times, goals, strict=True)):
        axes.annotate(
            f"{time:.2f}", (max(time, goal), place), (6, 0), textcoords="offset points", va="center"
        )
    axes.axvline(1, color="#999", linewidth=0.8, zorder=0)
    axes.set_xlabel("Time as a multiple of the other side's. Red is a miss.")
    axes.margins(x=0.12, y=0.02)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper right")
    sheet.savefig(file, dpi=100)
