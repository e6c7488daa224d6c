"""The value of the `notebook` channel, and how writes change it.

The value is a plain dict, so that stored checkpoints depend on no class of ours.
"""

import functools
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from cuaderno.core.errors import InvalidInput
from cuaderno.core.labels import Role
from cuaderno.core.limits import NOTEBOOK_CHARS
from cuaderno.notebook import rules
from cuaderno.notebook.entries import LASTING, Entry, Notebook, arranged
from cuaderno.notebook.merge import changed, merge
from cuaderno.notebook.parse import parse as parse_afresh
from cuaderno.notebook.render import render

CHANNEL = "notebook"
_PINNED_SECTIONS = ("task", *LASTING)

parse = functools.lru_cache(maxsize=256)(parse_afresh)


class _Value(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Edit(_Value):
    """A write from outside the run, as it waits in the inbox."""

    number: int
    role: Role
    base: str
    text: str


class Write(_Value):
    """The agent's rewrite of the notebook that it knew as `base`."""

    base: str
    text: str
    call_id: str | None = None


class Sync(_Value):
    """What a model call brings to the channel: the inbox's new edits, and what the model was shown."""

    edits: list[Edit]
    view: dict[str, Any]


class Notes(_Value):
    text: str
    inherited: str
    """The text that a sub-agent was handed, against which its parent merges what it returns."""
    cursor: int = 0
    """The number of the last edit taken from the inbox."""
    pinned: str = ""
    """A person's entries, which only a person removes."""
    trimmed: str = ""
    """Verdicts on sources that have left the notebook."""
    written_by: str | None = None
    """The tool call that holds exactly this text, if one does."""
    refused: str | None = None
    """Why the last write through graph input or a `Command` was refused."""
    view: dict[str, Any] = {}


EMPTY = Notes(text="", inherited="")
_UPDATES: TypeAdapter[Write | Sync | Notes] = TypeAdapter(Write | Sync | Notes)


def load(value: object) -> Notes:
    """Read the channel. LangGraph's `Overwrite` skips the reducer, so it may hold anything."""
    try:
        return Notes.model_validate(value)
    except ValidationError:
        return _reduced(EMPTY, value)


def reduce(current: object, update: object) -> dict[str, Any]:
    """The channel's reducer. It never raises: that would leave the thread unreadable."""
    return _reduced(load(current), update).model_dump()


def checked(update: object) -> str | Write | Sync | Notes:
    """Raise `InvalidInput` unless `update` is something that the channel accepts."""
    if not isinstance(update, Mapping):
        return render(rules.accept(update))
    try:
        typed = _UPDATES.validate_python(update)
    except ValidationError:
        raise InvalidInput("The notebook channel takes Markdown text.") from None
    if isinstance(typed, Notes):
        if len(typed.text) > 4 * NOTEBOOK_CHARS:  # A sub-agent's merges may have passed the cap.
            rules.check_size(typed.text)
    else:
        for write in typed.edits if isinstance(typed, Sync) else [typed]:
            rules.check_size(write.text)
    return typed


def with_edits(notes: Notes, edits: list[Edit]) -> Notes:
    for edit in edits:
        if edit.number <= notes.cursor:
            continue
        base, edited = parse(edit.base), parse(edit.text)
        notes = notes.model_copy(update={"cursor": edit.number})
        if edit.role == "person":
            notes = notes.model_copy(update={"pinned": render(pinned_after(parse(notes.pinned), edit))})
        notes = _merged(notes, base, edited, retracting=edit.role == "person")
    return notes


def pinned_after(pinned: Notebook, edit: Edit) -> Notebook:
    """A person's entries after one more of their edits."""
    base, edited = parse(edit.base), parse(edit.text)
    removed = {entry.key for entry in base.entries} - {entry.key for entry in edited.entries}
    added = [entry for entry in changed(base, edited) if entry.section in _PINNED_SECTIONS]
    return Notebook(arranged([*(entry for entry in pinned.entries if entry.key not in removed), *added]))


def _reduced(notes: Notes, update: object) -> Notes:
    if update is None or (isinstance(update, Mapping) and not update):
        return notes
    try:
        typed = checked(update)
    except InvalidInput as error:
        return notes.model_copy(update={"refused": str(error)})
    match typed:
        case str():
            return _merged(notes, parse(notes.text), parse(typed))
        case Write():
            notes = _merged(notes, parse(typed.base), parse(typed.text))
            return (
                notes.model_copy(update={"written_by": typed.call_id}) if notes.text == typed.text else notes
            )
        case Sync():
            return with_edits(notes, typed.edits).model_copy(update={"view": typed.view, "refused": None})
        case Notes():
            return _handed(notes, typed)


def _handed(notes: Notes, other: Notes) -> Notes:
    """Take a whole value: a parent graph's on the way down, or a sub-agent's on the way back."""
    if notes == EMPTY:
        return other.model_copy(update={"inherited": other.text})
    if other == notes:
        return notes
    newer = other if other.cursor >= notes.cursor else notes
    trimmed = render(Notebook(arranged([*parse(notes.trimmed).entries, *parse(other.trimmed).entries])))
    notes = notes.model_copy(
        update={"cursor": newer.cursor, "pinned": newer.pinned, "trimmed": trimmed, "view": other.view}
    )
    # What the sub-agent trimmed is in its own list; what else it lacks, a person has retracted.
    notes = _merged(notes, parse(other.inherited), parse(other.text), retracting=True)
    return notes.model_copy(update={"written_by": other.written_by}) if notes.text == other.text else notes


def _merged(notes: Notes, base: Notebook, edited: Notebook, *, retracting: bool = False) -> Notes:
    before = parse(notes.text)
    after = merge(base, before, edited)
    after = Notebook(arranged([*after.entries, *parse(notes.pinned).entries]), after.title, after.language)
    present = {entry.key for entry in after.entries}
    judged: list[Entry] = [*parse(notes.trimmed).entries, *([] if retracting else before.entries)]
    trimmed = Notebook(arranged(entry for entry in judged if entry.verdict and entry.key not in present))
    text = render(after)
    written_by = notes.written_by if text == notes.text else None
    return notes.model_copy(update={"text": text, "trimmed": render(trimmed), "written_by": written_by})
