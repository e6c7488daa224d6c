"""The notebook that the rule-based model writes, with its marks on what is remembered."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from cuaderno.core.limits import NOTEBOOK_CHARS, NOTEBOOK_LINES
from cuaderno.core.text import normalised
from cuaderno.magallanes import extracts
from cuaderno.magallanes.brief import Brief, is_standing, style
from cuaderno.magallanes.sight import Sight
from cuaderno.notebook.entries import Entry, Notebook, arranged
from cuaderno.notebook.marks import Marks
from cuaderno.notebook.render import render

_FORMAT = "format: "
_LATEST_SOURCES = 3


def updated(brief: Brief, sight: Sight) -> str:
    """The notebook as it was, with the plan and with what the new sections have settled."""
    entries = list(sight.notebook.entries if sight.notebook else ())
    if not sight.entries("status"):
        entries.append(Entry("goal", brief.goal))
        entries += [Entry("status", part, progress="todo") for part in brief.parts]
        entries += [_wish(wish, sight) for wish in brief.wishes]
    for part in sight.written:
        if not sight.is_noted(part):
            entries += _settled(part, sight)
    return _within_cap(Notebook(arranged(entries)))


def mended(sight: Sight) -> str | None:
    """The notebook again, if the learnings in the reply to it call for a mark on the latest section's."""
    if not (sight.notebook and sight.written and sight.was_advised):
        return None
    entries = sight.notebook.entries
    known = {link for entry in entries for link in entry.marks.links}
    missed = [each for each in _settled(list(sight.written)[-1], sight) if set(each.marks.links) - known]
    return _within_cap(Notebook(arranged([*entries, *missed]))) if missed else None


def _wish(wish: str, sight: Sight) -> Entry:
    if not is_standing(wish):
        return Entry("task", wish)
    text = f"{_FORMAT}{wish}" if style(wish) else wish
    earlier = sight.remembered("preference")
    same = tuple(each.id for each in earlier if normalised(each.text) == normalised(text))
    formats = (each.id for each in earlier if style(wish) and each.text.startswith(_FORMAT))
    others = tuple(id for id in formats if id not in same)
    return Entry("preferences", text, marks=Marks(said=(wish,), confirms=same, replaces=others))


def _settled(part: str, sight: Sight) -> Iterator[Entry]:
    yield Entry("status", part, progress="done")
    if sight.written[part] == extracts.NOTHING:
        yield Entry("task", f"{part}: nothing found to cite")
    judged = extracts.judge(sight.readings.get(part, {}))
    yield from _facts(part, judged, sight)
    for name, now in judged.items():
        earlier = sight.verdicts(part, name)
        marks = Marks(
            confirms=tuple(id for id, verdict in earlier.items() if verdict == now.verdict),
            replaces=tuple(id for id, verdict in earlier.items() if verdict != now.verdict),
        )
        yield Entry("sources", f"{name}: {now.verdict} — {now.reason}", part, name, now.verdict, marks=marks)


def _facts(part: str, judged: Mapping[str, extracts.Judgement], sight: Sight) -> Iterator[Entry]:
    """A remembered fact is held against the document that it cites, and no other."""
    held, gone = {}, {}
    for fact in sight.facts(part):
        if fact.document not in judged:
            continue
        if not judged[fact.document].outdated and fact.sentence[:-1] in sight.readings[part][fact.document]:
            held[fact.text] = fact.id
        else:
            gone[fact.id] = fact.document
    found = extracts.finding(sight.written[part])
    text = f"{part}: {found}" if found else None
    for each, id in held.items():
        yield Entry("facts", each, marks=Marks(confirms=(id,)))
    if text and text not in held:
        yield Entry("facts", text, marks=Marks(replaces=tuple(gone)))
        return
    for id, name in gone.items():
        yield Entry("facts", f"{part}: {name} no longer supports this", marks=Marks(withdraws=(id,)))


def _within_cap(notebook: Notebook) -> str:
    """Drop the oldest sources, whose verdicts are kept all the same, and then the oldest facts."""
    while len(text := render(notebook)) > NOTEBOOK_CHARS or text.count("\n") >= NOTEBOOK_LINES:
        spare = [
            *notebook.section("sources")[:-_LATEST_SOURCES],
            *reversed(notebook.section("task")),
            *sorted(notebook.section("facts"), key=lambda fact: bool(fact.marks)),
            *notebook.section("sources"),
        ]
        if not spare:
            break
        notebook = replace(notebook, entries=tuple(entry for entry in notebook.entries if entry != spare[0]))
    return text
