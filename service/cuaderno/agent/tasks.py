"""A thread as consolidation sees it: a task, with its entries, their dates and writers, and what was said."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage

from cuaderno.agent import sizes
from cuaderno.agent.parts import Parts
from cuaderno.agent.texts import is_memory_tool
from cuaderno.conversations.search import VisibleMessages
from cuaderno.core.labels import Labels
from cuaderno.core.text import storable
from cuaderno.language import overlap
from cuaderno.language.overlap import tokenised
from cuaderno.learnings import bookmarks, keys, queries, reasons
from cuaderno.learnings.bookmarks import Bookmark
from cuaderno.learnings.records import Earlier, PersonMessage, Seen, Task, Written
from cuaderno.notebook import channel
from cuaderno.notebook.channel import Notes
from cuaderno.notebook.edits import Edit
from cuaderno.notebook.entries import LASTING, Entry, Key, Notebook, changed
from cuaderno.notebook.markdown import parse
from cuaderno.notebook.vocabulary import HEADINGS
from cuaderno.threads import inbox, timeline, transcript
from cuaderno.threads.address import Address
from cuaderno.types import NotebookEntry


def without_entries(parts: Parts, labels: Labels, thread_id: str, name: str) -> Task:
    """The task with only what its people said, and a way to read its transcript."""
    spoken = parts.database.directly(lambda connection: transcript.read_words(connection, thread_id))
    said = tuple(PersonMessage(text, at) for text, at in spoken)
    task = Task(labels, thread_id, name, person_words=said)
    return replace(
        task, read_transcript=lambda: _seen(transcript.read(parts.database, parts.serde, thread_id))
    )


def with_quoted(parts: Parts, task: Task, quotes: Iterable[str]) -> Task:
    """The task, plus the people's messages in the scope's other threads that hold these quotes."""
    if not (wanted := set(quotes)):
        return task
    own, found = [overlap.letters(each.text) for each in task.person_words], set[PersonMessage]()
    for quote in wanted:
        letters = overlap.letters(quote)
        if any(letters in text for text in own):
            continue
        for each in parts.conversations.finder.quoting(task.labels, quote, VisibleMessages(task.thread_id)):
            if at := parts.database.directly(
                partial(transcript.when_said, thread_id=each.thread_id, text=each.text)
            ):
                found.add(PersonMessage(each.text, at))
    return replace(task, person_words=(*sorted(found, key=lambda each: each.at), *task.person_words))


def read(
    parts: Parts, labels: Labels, thread_id: str, name: str, notes: Notes, bookmark: Bookmark | None = None
) -> Task:
    """The whole task. Each entry is dated when it was first written, unless the `bookmark` has settled it."""
    notebook = parse(notes.text)
    own = [*parse(notes.trimmed).entries, *notebook.entries]
    edits = parts.database.retrying(lambda connection: inbox.edits(connection, thread_id))
    theirs = channel.learned_by_sub_agents(edits, own, parse(notes.overruled))
    entries = list({each.key: each for each in (*theirs, *own)}.values())
    task = _with_entries(parts, without_entries(parts, labels, thread_id, name), notebook, entries)
    undated = [each.entry for each in task.entries if not _is_settled(each, bookmark)]
    task = with_quoted(parts, task, _quotes(undated))
    lines = [f"- {each.marked}" for each in undated if each.section != "goal" and not each.progress]
    dates = parts.database.retrying(lambda connection: timeline.first_written(connection, thread_id, lines))
    if theirs:  # Some may never have entered the task's notebook.
        at = parts.database.retrying(lambda connection: inbox.written_at(connection, thread_id))
        dates = {line: at[edit.number] for edit in reversed(edits) for line in edit.text.split("\n")} | dates
    dated = (replace(each, at=dates.get(f"- {each.entry.marked}", each.at)) for each in task.entries)
    return replace(task, entries=tuple(dated))


def since(
    parts: Parts, task: Task, notebook: Notebook, bookmark: Bookmark | None, *, is_last: bool = False
) -> Task:
    """The task without the entries that were dealt with before.

    An entry that has no live learning is weighed again if it is a preference that the person has brought up
    since. With `is_last` it is too, so that the final report says why it was left out.
    """
    if bookmark is None:
        return task
    text = parts.database.directly(lambda c: timeline.notebook_at(c, task.thread_id, bookmark.version))
    before, entries = parse(text), [each.entry for each in task.entries]
    learnings = {
        entry.key: found.learning
        for entry in (*before.entries, *notebook.entries, *entries)
        if (found := bookmark.of(entry)) and found.learning
    }
    live = parts.database.directly(lambda c: queries.still_live(c, task.labels, learnings.values()))
    said = " ".join(each.text for each in task.person_words if each.at > bookmark.at)

    def is_open(written: Written) -> bool:
        entry, id = written.entry, learnings.get(written.entry.key)
        if not _is_settled(written, bookmark):
            return True
        if id in live or entry.marks.withdraws:
            return False
        if is_last:  # One with no learning may be one that the judge moved.
            return bool(id) or entry.section not in LASTING or parts.judge is None
        if not id or entry.section != "preferences" or written.by == "person":
            return False
        words = set(overlap.stances(tokenised(entry.text.removeprefix(entry.subject or ""))))
        return overlap.share(words, said) >= 0.5

    sections = {(each.marked, each.section) for each in before.entries}
    lines = {line for line, _ in sections}

    def dated(written: Written) -> Written:
        """A line that has changed its section is as old as that move."""
        entry = written.entry
        has_moved = entry.marked in lines and (entry.marked, entry.section) not in sections
        return replace(written, at=max(written.at, bookmark.at)) if has_moved else written

    new = tuple(map(dated, filter(is_open, task.entries)))
    fresh = {each.entry for each in new if each.by != "judge"}
    there = dict.fromkeys((*notebook.entries, *entries))
    settled = tuple(entry for entry in there if entry.key in learnings and entry not in fresh)
    return replace(task, entries=new, earlier=Earlier(bookmark.at, before, notebook, settled, learnings))


def _is_settled(written: Written, bookmark: Bookmark | None) -> bool:
    found = bookmark and written.by != "judge" and bookmark.of(written.entry)
    return bool(found and found.line == bookmarks.line(written) and not found.unbacked)


def just_written(
    parts: Parts, labels: Labels, thread_id: str, name: str, notebook: Notebook, entries: Iterable[Entry]
) -> Task:
    """A task of these new entries and the thread's latest messages, for a reply. `finish` reads them all."""

    def seen() -> Seen:
        bodies = parts.database.directly(lambda connection: transcript.latest_bodies(connection, thread_id))
        return _seen(map(parts.serde.to_show().unpack, bodies))

    spoken = parts.database.directly(lambda connection: transcript.latest_words(connection, thread_id))
    said = tuple(PersonMessage(text, at) for text, at in spoken)
    task = Task(labels, thread_id, name, person_words=said, read_transcript=seen)
    task = _with_entries(parts, task, notebook, entries)
    return with_quoted(parts, task, _quotes(each.entry for each in task.entries))


def _quotes(entries: Iterable[Entry]) -> list[str]:
    return [quote for each in entries if each.section in LASTING for quote in each.marks.said]


def _with_entries(parts: Parts, task: Task, notebook: Notebook, entries: Iterable[Entry]) -> Task:
    """The task with these of the notebook's entries, dated now."""
    # From the inbox and not from the channel, which graph input can write.
    edits = parts.database.directly(lambda connection: inbox.edits(connection, task.thread_id))
    pinned, struck = _by_people([edit for edit in edits if edit.role == "person"])
    now = datetime.now(UTC)
    written = (
        Written(each, now, "person" if (each.key, each.marked) in pinned else "agent") for each in entries
    )
    return replace(task, goal=notebook.goal, entries=tuple(written), struck=struck)


def _by_people(edits: Iterable[Edit]) -> tuple[set[tuple[Key, str]], tuple[Entry, ...]]:
    """The entries that people wrote, and those that they changed or removed."""
    pinned, struck = Notebook(), dict[Key, Entry]()
    for edit in edits:
        pinned = channel.pinned_after(pinned, edit)
        struck |= {entry.key: entry for entry in parse(edit.base).entries}
        for entry in parse(edit.text).entries:
            struck.pop(entry.key, None)
    return {(entry.key, entry.marked) for entry in pinned.entries}, tuple(struck.values())


def _seen(messages: Iterable[BaseMessage]) -> Seen:
    calls, results, questions = list[str](), list[str](), dict[str, str]()
    asked, ours = "", set()
    for message in messages:
        if isinstance(message, AIMessage):
            ours |= {call["id"] for call in message.tool_calls if is_memory_tool(call["name"])}
            calls += [sizes.as_json(call["args"]) for call in message.tool_calls if call["id"] not in ours]
            asked = str(message.text)[-2_000:] or asked
        elif isinstance(message, HumanMessage):
            questions[str(message.text)], asked = asked, ""
        elif isinstance(message, ToolMessage) and not (
            message.tool_call_id in ours or is_memory_tool(message.name)
        ):
            results.append(str(message.text))
    return Seen(tuple(calls), tuple(results), questions)


def checked_entries(parts: Parts, address: Address) -> list[NotebookEntry]:
    """Each entry, who wrote it, and whether it would last. Unlike `finish`, it asks no judge and no model."""
    notes = parts.database.retrying(lambda connection: inbox.notes(connection, parts.serde, address.id))
    notebook = parse(notes.text)
    if not notebook.entries:
        return []
    edits = parts.database.directly(lambda connection: inbox.edits(connection, address.id))
    typed = {
        entry
        for edit in edits
        if edit.role == "person"
        for entry in changed(parse(edit.base), parse(edit.text))
    }
    bookmark = parts.database.directly(lambda connection: bookmarks.load(connection, address.id))
    whole = read(parts, address.actor.labels, address.id, address.name, notes)
    task = since(parts, whole, notebook, bookmark, is_last=True)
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
    plan = consolidator.check(replace(task, entries=lasting))
    left_out = {keys.unframed(each.text): each.reason for each in plan.left_out}
    candidates = {each.learning.id for each in plan.batch.candidates}
    for entry in (each.entry for each in lasting):
        if reason := left_out.get(keys.unframed(storable(entry.text))):
            found[entry] = reason
        elif entry not in plan.drafts:  # The report withholds its text.
            found[entry] = reasons.SECRET
        elif plan.drafts[entry] not in candidates and plan.drafts[entry] not in plan.repeats:
            found[entry] = reasons.UNKNOWN_ID if entry.marks.links else reasons.FORGOTTEN
    return found
