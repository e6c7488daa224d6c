"""Whether a conversation's notebook leaves work to do, and what of it another conversation takes over."""

import re
from dataclasses import replace

from cuaderno.notebook import flaws, vocabulary
from cuaderno.notebook.entries import LASTING, Entry, Notebook
from cuaderno.notebook.parse import parse
from cuaderno.notebook.render import render


def is_unfinished(notes: str, *, ended: bool) -> bool:
    """Its steps say. With none, it is if a question is open, or if it has a goal and was cut off."""
    notebook = parse(notes)
    if steps := _steps(notebook):
        return any(each.progress != "done" for each in steps)
    return bool(notebook.section("open") or (notebook.goal and not ended))


def outline(notes: str) -> str:
    """The goal and how far it got, on one line."""
    notebook = parse(notes)
    steps = _steps(notebook)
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


def _steps(notebook: Notebook) -> list[Entry]:
    """Models also write "Next: restore" or "restore (in progress)" in place of a checkbox."""
    steps = []
    for entry in notebook.section("status"):
        parts = re.split(r"[:：(（]| [-—–] ", entry.text)
        named = (label.progress for each in (parts[0], parts[-1]) if (label := vocabulary.label(each)))
        if progress := entry.progress or next(filter(None, named), None):
            is_empty = not entry.progress and flaws.is_placeholder(parts[-1])  # "Next: nothing"
            steps += [] if is_empty else [replace(entry, progress=progress)]
    return steps
