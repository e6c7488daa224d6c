"""A notebook as a person reads it: who wrote each entry, and whether it will outlive the task."""

from dataclasses import replace

from cuaderno.agent import tasks
from cuaderno.agent.parts import Parts
from cuaderno.core.text import storable
from cuaderno.learnings import bookmarks, keys, reasons
from cuaderno.learnings.records import Task
from cuaderno.notebook import channel
from cuaderno.notebook.entries import LASTING, Entry
from cuaderno.notebook.merge import changed
from cuaderno.notebook.vocabulary import HEADINGS
from cuaderno.threads import inbox
from cuaderno.threads.address import Address
from cuaderno.types import NotebookEntry


def entries(parts: Parts, address: Address) -> list[NotebookEntry]:
    """It makes the checks of `finish`, but asks no judge and compares no entry with the learnings."""
    notes = parts.database.retrying(lambda connection: inbox.notes(connection, parts.serde, address.id))
    notebook = channel.parse(notes.text)
    if not notebook.entries:
        return []
    edits = parts.database.directly(lambda connection: inbox.edits(connection, address.id))
    typed = {
        entry
        for edit in edits
        if edit.role == "person"
        for entry in changed(channel.parse(edit.base), channel.parse(edit.text))
    }
    bookmark = parts.database.directly(lambda connection: bookmarks.load(connection, address.id))
    whole = tasks.whole(parts, address.actor.labels, address.id, address.name, notes)
    task = tasks.since(parts, whole, notebook, bookmark, is_last=True)
    objections = _objections(parts, task)
    for entry in {each.entry for each in whole.entries} - {each.entry for each in task.entries}:
        if entry.section in LASTING and bookmark and (done := bookmark.of(entry)) and not done.learning:
            objections[entry] = "it was left out when the notebook was consolidated"
    return [
        NotebookEntry(
            entry.section,
            HEADINGS[notebook.language][entry.section],
            entry.topic,
            entry.marked,
            entry.progress,
            "person" if entry in typed else "agent",
            entry.section in LASTING and entry not in objections,
            objections.get(entry),
        )
        for entry in notebook.entries
    ]


def _objections(parts: Parts, task: Task) -> dict[Entry, str]:
    """Why entries of the lasting sections would be left out."""
    consolidator, found = parts.learnings.consolidator, dict[Entry, str]()
    lasting = tuple(each for each in task.entries if each.entry.section in LASTING)
    plan = consolidator.sketch(replace(task, entries=lasting))
    left_out = {keys.unframed(each.text): each.reason for each in consolidator.preview(plan).left_out}
    candidates = {each.learning.id for each in plan.batch.candidates}
    for entry in (each.entry for each in lasting):
        if reason := left_out.get(keys.unframed(storable(entry.text))):
            found[entry] = reason
        elif entry not in plan.drafts:  # The report withholds its text.
            found[entry] = reasons.SECRET
        elif plan.drafts[entry] not in candidates and plan.drafts[entry] not in plan.repeats:
            found[entry] = reasons.UNKNOWN_ID if entry.marks.links else reasons.FORGOTTEN
    return found
