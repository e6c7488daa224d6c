"""Whether a conversation's notebook leaves work to do, and what of it another conversation takes over."""

from dataclasses import replace

from cuaderno.notebook.entries import LASTING
from cuaderno.notebook.parse import parse
from cuaderno.notebook.render import render


def is_unfinished(notes: str, *, ended: bool) -> bool:
    """Its steps say. With none, it is if a question is open, or if it has a goal and was cut off."""
    notebook = parse(notes)
    if steps := [each.progress for each in notebook.section("status") if each.progress]:
        return any(each != "done" for each in steps)
    return bool(notebook.section("open") or (notebook.goal and not ended))


def outline(notes: str) -> str:
    """The goal and how far it got, on one line."""
    notebook = parse(notes)
    steps = [each for each in notebook.section("status") if each.progress]
    left = [each.text for each in (*steps, *notebook.section("open")) if each.progress != "done"]
    parts = [f"{notebook.goal or 'No goal was noted':.200}"]
    if steps:
        parts.append(f"{sum(each.progress == 'done' for each in steps)} of {len(steps)} steps done")
    if left:
        parts.append(f"next: {left[0]:.120}")
    return " ".join("; ".join(parts).split())


def handed_over(notes: str) -> str:
    """Without the lasting entries. Those are learnings by now, and may have been corrected or forgotten."""
    notebook = parse(notes)
    return render(replace(notebook, entries=tuple(e for e in notebook.entries if e.section not in LASTING)))
