"""Three-way merge, entry by entry. There are no conflicts: the later change to an entry wins."""

from cuaderno.notebook.entries import Entry, Notebook, arranged


def changed(base: Notebook, edited: Notebook) -> list[Entry]:
    """The entries that an edit added, ticked off or gave another verdict."""
    before = set(base.entries)
    return [entry for entry in edited.entries if entry not in before]


def merge(base: Notebook, current: Notebook, edited: Notebook) -> Notebook:
    """Apply to `current` what was added, changed and removed on the way from `base` to `edited`."""
    if current == base:
        return edited
    removed = {entry.key for entry in base.entries} - {entry.key for entry in edited.entries}
    kept = [entry for entry in current.entries if entry.key not in removed]
    return Notebook(
        arranged([*kept, *changed(base, edited)]),
        current.title if edited.title == base.title else edited.title,
        current.language if current.entries else edited.language,
    )
