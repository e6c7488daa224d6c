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
"""In the name of a sub-agent that works for one call, before what tells that call from others."""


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


def overruled(theirs: Iterable[Entry], notebook: Iterable[Entry]) -> list[Entry]:
    """Those that a notebook lacks, though it has their subject or, in another section, their words."""
    entries = list(notebook)
    keys, about = {entry.key for entry in entries}, {_about(entry) for entry in entries}
    return [entry for entry in theirs if entry.key not in keys and _about(entry) in about]


def learned(edits: Sequence[Edit], task: Sequence[Entry], struck: Notebook) -> list[Entry]:
    """What sub-agents noted that may last, and on which the task's notebook has had nothing to say."""
    theirs = [e for notebook in notebooks(edits).values() for e in notebook.entries if e.section in LASTING]
    settled = {entry.key for entry in (*task, *struck.entries, *overruled(theirs, task))}
    return [entry for entry in theirs if entry.key not in settled]


def _about(entry: Entry) -> tuple[str, str]:
    return entry.key[1], normalised(entry.subject or entry.text)


def _keys(notebook: Notebook) -> set[Key]:
    return {entry.key for entry in notebook.entries}
