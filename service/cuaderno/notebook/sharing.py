"""What a sub-agent's notebook gives to the task's, and gets from it. Pure."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from cuaderno.core.limits import NOTEBOOK_CHARS
from cuaderno.core.text import normalised
from cuaderno.notebook.edits import Edit
from cuaderno.notebook.entries import LASTING, Entry, Key, Notebook, arranged
from cuaderno.notebook.merge import changed, merge
from cuaderno.notebook.parse import parse
from cuaderno.notebook.render import render

CALLED = ":"
"""In the name of a sub-agent that a tool called, before what tells that call from others."""


def shared(
    task: Notebook, lent: Notebook, base: Notebook, edited: Notebook, *, is_helper: bool
) -> tuple[Notebook, Notebook]:
    """The task's notebook after a sub-agent's write, and the entries in it that are that sub-agent's.

    It removes only its own. A helper of another agent adds only what may last, and while there is room.
    """
    gone = _keys(lent) & (_keys(base) - _keys(edited))
    kept = [entry for entry in task.entries if entry.key not in gone]
    has_goal = any(entry.section == "goal" and entry.key not in _keys(lent) for entry in kept)
    added = [
        entry
        for entry in changed(base, edited)
        if entry.section in LASTING or not (is_helper or (has_goal and entry.section == "goal"))
    ]
    language = task.language if task.entries else edited.language
    after = Notebook(arranged([*kept, *added]), task.title, language)
    if len(render(after)) > max(NOTEBOOK_CHARS * (1 if is_helper else 3), len(render(task))):
        after = replace(after, entries=tuple(kept))
    own = _keys(lent) | (_keys(after) - _keys(task))
    return after, Notebook(tuple(entry for entry in after.entries if entry.key in own))


def of_others(task: Notebook, own: Notebook, agent: str) -> Notebook:
    hidden, mine = ("status", "open") if CALLED in agent else (), set(own.entries)
    return replace(task, entries=tuple(e for e in task.entries if e not in mine and e.section not in hidden))


def less(notebook: Notebook, edit: Edit) -> Notebook:
    """Without what the edit removed."""
    gone = _keys(parse(edit.base)) - _keys(parse(edit.text))
    return replace(notebook, entries=tuple(entry for entry in notebook.entries if entry.key not in gone))


def notebooks(edits: Iterable[Edit]) -> dict[str, Notebook]:
    """Each sub-agent's. What an outside edit removes from the task's notebook leaves theirs too."""
    found: dict[str, Notebook] = {}
    for edit in edits:
        if edit.agent:
            found[edit.agent] = merge(parse(edit.base), found.get(edit.agent, Notebook()), parse(edit.text))
        else:
            found = {agent: less(notebook, edit) for agent, notebook in found.items()}
    return found


def learned(edits: Sequence[Edit], task: Iterable[Entry]) -> list[Entry]:
    """What sub-agents noted that may last, and on which the task's notebook says nothing."""
    said = {about for entry in task for about in (entry.key, _subject(entry))} - {None}
    theirs = (entry for notebook in notebooks(edits).values() for entry in notebook.entries)
    return [e for e in theirs if e.section in LASTING and said.isdisjoint({e.key, _subject(e)})]


def _subject(entry: Entry) -> Key | None:
    return (entry.section, entry.key[1], f"{normalised(entry.subject)}:") if entry.subject else None


def _keys(notebook: Notebook) -> set[Key]:
    return {entry.key for entry in notebook.entries}
