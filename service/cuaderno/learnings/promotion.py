"""Which entries of a finished notebook become learnings. Pure."""

import re
from collections.abc import Collection
from datetime import datetime
from uuid import UUID, uuid4

from cuaderno.core.text import normalised, storable
from cuaderno.learnings.learning import Evidence, Kind, Learning, LeftOut, Task
from cuaderno.notebook.entries import Entry, Section
from cuaderno.store.digests import digest
from cuaderno.store.terms import terms

_KINDS: dict[Section, Kind] = {
    "facts": "fact",
    "decisions": "decision",
    "preferences": "preference",
    "sources": "source",
}
_GUESS = re.compile(
    r"\b(?:maybe|perhaps|probably|possibly|might|i (?:think|guess|suspect)|not sure|unverified|unconfirmed"
    r"|quiz[aá]s?|tal vez|probablemente|posiblemente|creo que)\b|可能|也许|大概|或许|[?？]\W*$",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(r"(?:^|[:：—] ?)<[^<>@/]+>\W*$|^<[^<>]+>")


def select(task: Task, shown: Collection[UUID], now: datetime) -> tuple[list[Learning], list[LeftOut]]:
    """The task's candidates, each with its one piece of evidence, and what is left out."""
    candidates, left_out = [], []
    said = set(terms("\n".join(task.person_words)))
    entries = {entry.key: entry for entry in (*task.trimmed_sources, *task.notebook.entries)}
    for entry in entries.values():
        if entry.section not in _KINDS:
            continue
        if reason := _objection(entry, task, shown, said):
            left_out.append(LeftOut(storable(entry.text), reason))
        else:
            candidates.append(_candidate(entry, task, now))
    return candidates, left_out


def mark(text: str, topic: str | None = None) -> UUID:
    """What a shown learning and its copy have in common. A verdict on another topic is no copy."""
    return digest(f"{normalised(storable(text))}\n{normalised(storable(topic or ''))}")


def _objection(entry: Entry, task: Task, shown: Collection[UUID], said: set[str]) -> str | None:
    if _PLACEHOLDER.search(entry.text):
        return "a placeholder"
    if entry.section == "sources" and not entry.verdict:
        return "a source without a verdict"
    if entry.key in {each.key for each in task.person_entries}:
        return None
    if mark(entry.text, (entry.topic or task.notebook.goal) if entry.verdict else None) in shown:
        return "recalled and copied back"
    if entry.section != "sources" and _GUESS.search(entry.text):
        return "a guess"
    if entry.section == "preferences":
        stated = set(terms(entry.text)) - set(terms(entry.subject or ""))
        if not stated or len(stated & said) * 2 < len(stated):
            return "no person stated this preference"
    return None


def _candidate(entry: Entry, task: Task, now: datetime) -> Learning:
    kind, text = _KINDS[entry.section], storable(entry.text)
    topic = None if kind == "preference" else storable(entry.topic or task.notebook.goal or "") or None
    evidence = Evidence(text, now, topic, entry.verdict, storable(task.thread_name), task.thread_id)
    subject = entry.subject and storable(entry.subject)
    return Learning(
        uuid4().hex, kind, text, now, task.labels, subject, topic, entry.verdict, evidence=(evidence,)
    )
