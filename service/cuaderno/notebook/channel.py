"""The value of the graph's `notebook` channel, and how writes, edits and sub-agents change it.

The value is stored as a plain dict, so that checkpoints depend on no class of ours.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from cuaderno.core.errors import InvalidInput
from cuaderno.core.limits import NOTEBOOK_CHARS
from cuaderno.core.text import normalised
from cuaderno.notebook import edits
from cuaderno.notebook.edits import Edit
from cuaderno.notebook.entries import LASTING, Entry, Notebook, arranged, changed, merge
from cuaderno.notebook.markdown import parse, render

CHANNEL = "notebook"
CALLED = ":"
"""Stands in the name of a sub-agent that works for one call, before the id of that call."""
_PINNED_SECTIONS = ("task", *LASTING)


class _Value(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Write(_Value):
    """An agent's rewrite of the notebook that it knew as `base`."""

    base: str
    text: str
    call_id: str | None = None
    agent: str = ""
    run: str = ""


class Own(_Value):
    """A sub-agent's own notebook, which it rewrites in place of the task's."""

    agent: str
    run: str
    """Which call of a sub-agent it was loaded for."""
    text: str
    written_by: str | None = None


class Notes(_Value):
    """The channel's value: the task's notebook, and what merging it needs."""

    text: str
    """The task's notebook."""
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
    last_call: str | None = None
    """The latest tool call that wrote."""
    refused: str | None = None
    """Why the last write through graph input or a `Command` was refused."""
    view: dict[str, Any] = {}
    """What the model was last shown, which the middleware keeps here."""
    is_led: bool = False
    """Whether the task's graph has an agent of its own, to which its sub-agents are helpers."""
    own: Own | None = None
    """A sub-agent's notebook."""
    lent: dict[str, str] = {}
    """For each sub-agent, the entries of `text` that it added, and may remove."""
    overruled: str = ""
    """Sub-agents' entries that the task's agent has corrected or moved."""

    def but(self, **fields: Any) -> "Notes":
        """A copy with these fields."""
        return self.model_copy(update=fields)


class Sync(_Value):
    """What a model call brings to the channel: the inbox's new edits, and what the model was shown."""

    edits: list[Edit]
    view: dict[str, Any]
    start: Notes | None = None
    """What a sub-agent's channel starts from."""
    leads: bool = False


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


def synced(notes: Notes, sync: Sync) -> Notes:
    """The value after a model call's `Sync`, less its view."""
    notes = with_edits(sync.start or notes, sync.edits)
    return notes.but(is_led=True) if sync.leads and not notes.is_led else notes


def with_edits(notes: Notes, edits: list[Edit]) -> Notes:
    """The value after those of the inbox's edits that it hasn't taken in yet."""
    for edit in edits:
        if edit.number <= notes.cursor:
            continue
        base, edited = parse(edit.base), parse(edit.text)
        notes = notes.but(cursor=edit.number)
        if edit.agent:
            notes = _shared(notes, edit.agent, base, edited)
            continue
        if edit.role == "person":
            notes = notes.but(pinned=render(pinned_after(parse(notes.pinned), edit)))
        if notes.own and (text := render(_without_removed(parse(notes.own.text), edit))) != notes.own.text:
            notes = notes.but(own=Own(agent=notes.own.agent, run=notes.own.run, text=text))
        notes = _merged(notes, base, edited, retracting=edit.role == "person")
    return notes


def pinned_after(pinned: Notebook, edit: Edit) -> Notebook:
    """A person's entries after one more of their edits."""
    added = [each for each in changed(parse(edit.base), parse(edit.text)) if each.section in _PINNED_SECTIONS]
    return Notebook(arranged([*_without_removed(pinned, edit).entries, *added]))


def _reduced(notes: Notes, update: object) -> Notes:
    if update is None or (isinstance(update, Mapping) and not update):
        return notes
    try:
        typed = _checked(update)
    except InvalidInput as error:
        return notes.but(refused=str(error))
    match typed:
        case str():
            return _merged(notes, parse(notes.text), parse(typed))
        case Write():
            return _written(notes, typed).but(last_call=typed.call_id)
        case Sync():
            return synced(notes, typed).but(view=typed.view, refused=None)
        case Notes():
            return _handed(notes, typed)


def _checked(update: object) -> str | Write | Sync | Notes:
    """The update in its type. Raises `InvalidInput` unless the channel accepts it."""
    if not isinstance(update, Mapping):
        return render(edits.accept(update))
    try:
        typed = _UPDATES.validate_python(update)
    except ValidationError:
        raise InvalidInput("The notebook channel takes Markdown text.") from None
    if isinstance(typed, Notes):
        if len(typed.text) > 4 * NOTEBOOK_CHARS:  # A sub-agent's merges may have passed the cap.
            edits.check_size(typed.text)
    else:
        for write in typed.edits if isinstance(typed, Sync) else [typed]:
            edits.check_size(write.text)
    return typed


def _written(notes: Notes, write: Write) -> Notes:
    """The value after an agent's call of `write_notes`."""
    base, edited = parse(write.base), parse(write.text)
    if not write.agent:
        notes = _merged(_overruling(notes, base, edited), base, edited)
        return notes.but(written_by=write.call_id) if notes.text == write.text else notes
    text = render(
        merge(base, parse(notes.own.text) if notes.own and notes.own.run == write.run else base, edited)
    )
    own = Own(
        agent=write.agent, run=write.run, text=text, written_by=write.call_id if text == write.text else None
    )
    return _shared(notes, write.agent, base, edited).but(own=own)


def _overruling(notes: Notes, base: Notebook, edited: Notebook) -> Notes:
    """Record which of the sub-agents' entries this write of the task's agent corrects or moves."""
    theirs = (entry for text in notes.lent.values() for entry in parse(text).entries if entry in base.entries)
    struck = [*parse(notes.overruled).entries, *_overruled(theirs, changed(base, edited))]
    kept = edited.keys
    return notes.but(overruled=render(Notebook(arranged(e for e in struck if e.key not in kept))))


def _handed(notes: Notes, other: Notes) -> Notes:
    """Take a whole value: a parent graph's on the way down, or a sub-agent's on the way back."""
    if notes == EMPTY:
        return other.but(inherited=other.text)
    if other == notes:
        return notes
    older, newer = (notes, other) if other.cursor >= notes.cursor else (other, notes)
    trimmed = render(Notebook(arranged([*parse(notes.trimmed).entries, *parse(other.trimmed).entries])))
    update: dict[str, Any] = {"cursor": newer.cursor, "pinned": newer.pinned, "trimmed": trimmed}
    if not (other.own and (notes.is_led or CALLED in other.own.agent)):
        update |= {"view": other.view, "own": other.own}  # For its next turn, which extends this request.
    # What the sub-agent trimmed is in its own list; what else it lacks, a person has retracted.
    notes = _merged(notes.but(**update), parse(other.inherited), parse(other.text), retracting=True)
    if older.cursor < newer.cursor:  # Of two that ran at once, one saw later writes of the team's.
        theirs = {entry.key for text in older.lent.values() for entry in parse(text).entries}
        before, after = (
            Notebook(tuple(e for e in parse(n.text).entries if e.key in theirs)) for n in (older, newer)
        )
        notes = _merged(notes, before, after, retracting=True)
    if notes.text == other.text and not other.own:
        notes = notes.but(written_by=other.written_by)
    return _lending(notes, older.lent | newer.lent)


def _merged(notes: Notes, base: Notebook, edited: Notebook, *, retracting: bool = False) -> Notes:
    """Merge a change into the task's notebook. Pinned entries stay.

    A verdict on a source that leaves is kept as trimmed, unless the change is `retracting` it.
    """
    before = parse(notes.text)
    after = merge(base, before, edited)
    after = Notebook(arranged([*after.entries, *parse(notes.pinned).entries]), after.title, after.language)
    present = after.keys
    judged: list[Entry] = [*parse(notes.trimmed).entries, *([] if retracting else before.entries)]
    trimmed = Notebook(arranged(entry for entry in judged if entry.verdict and entry.key not in present))
    text = render(after)
    written_by = notes.written_by if text == notes.text else None
    return notes.but(text=text, trimmed=render(trimmed), written_by=written_by)


def _without_removed(notebook: Notebook, edit: Edit) -> Notebook:
    return notebook.without(parse(edit.base).keys - parse(edit.text).keys)


# What a sub-agent's notebook gives to the task's, and gets from it


def of_others(task: Notebook, own: Notebook, agent: str) -> Notebook:
    """What a sub-agent is shown of the task's notebook: the entries that aren't its own."""
    hidden, mine = ("status", "open") if CALLED in agent else (), set(own.entries)
    return replace(task, entries=tuple(e for e in task.entries if e not in mine and e.section not in hidden))


def sub_agents_notebooks(edits: Iterable[Edit]) -> dict[str, Notebook]:
    """Each sub-agent's notebook, from the inbox. What an outside edit removes leaves theirs too."""
    found: dict[str, Notebook] = {}
    for edit in edits:
        if edit.agent:
            found[edit.agent] = merge(parse(edit.base), found.get(edit.agent, Notebook()), parse(edit.text))
        else:
            found = {agent: _without_removed(notebook, edit) for agent, notebook in found.items()}
    return found


def _overruled(theirs: Iterable[Entry], notebook: Iterable[Entry]) -> list[Entry]:
    """Those of `theirs` that a notebook lacks, though it has their subject or, elsewhere, their words."""
    entries = list(notebook)
    keys, about = {entry.key for entry in entries}, {_about(entry) for entry in entries}
    return [entry for entry in theirs if entry.key not in keys and _about(entry) in about]


def learned_by_sub_agents(edits: Sequence[Edit], task: Sequence[Entry], struck: Notebook) -> list[Entry]:
    """What sub-agents noted that may last, and on which the task's notebook has had nothing to say."""
    notebooks = sub_agents_notebooks(edits).values()
    theirs = [entry for notebook in notebooks for entry in notebook.entries if entry.section in LASTING]
    settled = {entry.key for entry in (*task, *struck.entries, *_overruled(theirs, task))}
    return [entry for entry in theirs if entry.key not in settled]


def _shared(notes: Notes, agent: str, base: Notebook, edited: Notebook) -> Notes:
    """Bring a sub-agent's write into the task's notebook.

    It removes only its own entries. A helper of another agent adds only what may last, while there is room.
    """
    task, lent = parse(notes.text), parse(notes.lent.get(agent, "")).keys
    is_helper = notes.is_led or CALLED in agent
    kept = task.without(lent & (base.keys - edited.keys)).entries
    has_goal = any(entry.section == "goal" and entry.key not in lent for entry in kept)
    added = [
        entry
        for entry in changed(base, edited)
        if entry.section in LASTING or not (is_helper or (has_goal and entry.section == "goal"))
    ]
    after = Notebook(
        arranged([*kept, *added]), task.title, task.language if task.entries else edited.language
    )
    if len(render(after)) > max(NOTEBOOK_CHARS * (1 if is_helper else 3), len(render(task))):
        after = replace(after, entries=kept)
    own = Notebook(after.without(task.keys - lent).entries)
    return _lending(_merged(notes, task, after), {agent: render(own)})


def _lending(notes: Notes, lent: dict[str, str]) -> Notes:
    """Record whose entries are whose. Sub-agents with nothing left in the notebook drop out."""
    keys = parse(notes.text).keys
    lent = {agent: text for agent, text in (notes.lent | lent).items() if parse(text).keys & keys}
    return notes.but(lent=lent)


def _about(entry: Entry) -> tuple[str, str]:
    return entry.key[1], normalised(entry.subject or entry.text)
