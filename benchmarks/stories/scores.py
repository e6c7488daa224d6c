"""The figures of one story or of many, and their table."""

# ruff: noqa: RUF009 (`_row` returns a `field`)

from collections import Counter
from dataclasses import dataclass, field, fields
from typing import Any, Self


@dataclass(frozen=True)
class Share:
    count: int = 0
    total: int = 0
    misses: tuple[str, ...] = field(default=(), compare=False, repr=False)

    def __add__(self, other: "Share") -> "Share":
        return Share(self.count + other.count, self.total + other.total, self.misses + other.misses)

    @property
    def ratio(self) -> float:
        return self.count / self.total if self.total else 0.0


def _row(title: str, shown_as: str = "{:.0%}") -> Any:
    return field(default=Share(), metadata={"title": title, "shown_as": shown_as})


@dataclass(frozen=True)
class Scores:
    outdated_retired: Share = _row("Outdated learnings replaced or withdrawn")
    outdated_disputed: Share = _row("… of the rest, at least disputed")
    other_outdated_retired: Share = _row("… replaced or withdrawn, of those that no update probe names")
    one_offs_promoted: Share = _row("One-offs promoted")
    preferences_kept: Share = _row("Lasting preferences kept")
    others_kept: Share = _row("Other lasting entries kept")
    wrongly_retired: Share = _row("Entries that still hold, wrongly retired")
    wrongly_disputed: Share = _row("… only disputed")
    compatible_retired: Share = _row("Compatible facts wrongly retired")
    compatible_disputed: Share = _row("… only disputed")
    repeats_merged: Share = _row("Repeats that end as one learning")
    probes_right: Share = _row("Probes with all that they need and nothing stale")
    probes_right_reworded: Share = _row("… in any wording, going by the labels")
    characters: Share = _row("Characters in a probe's briefing", "{:,.0f} each")
    characters_unrelated: Share = _row("… in an unrelated probe's", "{:,.0f} each")
    writes: Share = _row("Writes per task", "{:.2f} each")
    second_writes: Share = _row("Tasks with a second write in one turn")
    left_out: Share = _row("Lasting entries that `finish` left out, per task", "{:.2f} each")
    unlabelled: Share = _row("Learnings that no grader has seen")
    reasons: Counter[str] = field(default_factory=Counter, compare=False)
    """Why entries were left out."""

    def __add__(self, other: Self) -> Self:
        return type(self)(*(getattr(self, each.name) + getattr(other, each.name) for each in fields(self)))


def table(scores: Scores, verbose: bool = False) -> str:
    """Markdown, without the rows that had nothing to count. With `verbose`, each miss follows."""
    lines, misses = ["| | Count | Of | Share or mean |", "|---|---:|---:|---:|"], []
    for row in fields(scores):
        if row.metadata and (share := getattr(scores, row.name)).total:
            ratio = row.metadata["shown_as"].format(share.ratio)
            lines.append(f"| {row.metadata['title']} | {share.count:,} | {share.total:,} | {ratio} |")
            if verbose and share.misses:
                misses += ["", f"### {row.metadata['title']} ({row.name})", ""]
                misses += [f"- {miss}" for miss in share.misses]
    if scores.reasons:
        lines += ["", "| Left out because | Entries |", "|---|---:|"]
        lines += [f"| {reason} | {count} |" for reason, count in scores.reasons.most_common()]
    return "\n".join(lines + misses)
