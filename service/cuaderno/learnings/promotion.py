"""Which entries of a finished notebook become learnings, and why the others don't. Pure."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import datetime
from typing import TypeAlias
from uuid import UUID

from cuaderno.core.labels import Role
from cuaderno.core.text import storable
from cuaderno.learnings import keys, secrets, tracing
from cuaderno.learnings.learning import Evidence, Kind, Learning, LeftOut, Said, Task
from cuaderno.learnings.tokens import tokenised
from cuaderno.learnings.tracing import Backing
from cuaderno.notebook.entries import Entry, Section

Vouch: TypeAlias = Callable[[str, Backing], Said | None]
"""Finds the sentence, if any, of which a preference is a rewording."""

COPIED = "recalled and copied back"
WITHHELD = "(withheld)"

_KINDS: dict[Section, Kind] = {
    "facts": "fact",
    "decisions": "decision",
    "preferences": "preference",
    "sources": "source",
}
_OF_THE_TASK: dict[Section, str] = {
    "goal": "the task's goal",
    "status": "the task's status",
    "open": "an open question",
    "other": "in no known section",
}
_QUOTED_CHARS = 240
_GUESS = re.compile(
    r"\b(?:maybe|perhaps|probably|possibly|presumably|apparently|might"
    r"|(?:may|could) be (?:due|caused|the|a|an)"
    r"|(?:is|are|most|very) likely|likely (?:due|caused|because|the|a)|seems?|appears? to|not sure|unsure"
    r"|i (?:think|guess|suspect|believe|assume)|my guess|to be (?:confirmed|verified|checked)|tbc"
    r"|not (?:yet )?(?:verified|confirmed)(?=\W*$)|needs? (?:checking|verifying|verification)(?=\W*$)"
    r"|quiz[aá]s?|tal vez|probablemente|posiblemente|(?:creo|supongo|sospecho|parece|puede) que|a lo mejor"
    r"|(?:sin|por) (?:confirmar|verificar))\b"
    r"|(?:^|[(\[,;—] ?)(?:unverified|unconfirmed|guess|hypothesis|assumption|hipótesis)(?:[:)\]]|\W*$)"
    r"|(?<![不尽])可能|也许|大概|或许|似乎|好像|猜测|待确认|未经?验证|[?？][^\w?？]*$",
    re.IGNORECASE,
)
_GROUNDS = re.compile(r"\b(?:because|since|in case|porque|ya que|por si)\b|因为", re.IGNORECASE)
_PLACEHOLDER = re.compile(
    r"(?:^|[:：—] ?|, because |, porque |因为)<[^<>@/]+>\W*$|^<[^<>]+>(?:[:：,，]|$)"
    r"|[:：] ?(?:tb[ad]|todo|\.\.\.|…)\W*$"
    r"|^\W*+(?:(?:none|nothing)(?: yet| so far)?|n/a|tb[ad]|todo|unknown|empty"
    r"|ningun[oa]|nada|暂?无|待定)?\W*$",
    re.IGNORECASE,
)
_RAW = re.compile(
    r"""(?:^|[:：] )[`\[ ]*\{ ?["'][^"']+["'] ?:.*[,{\[].*$|^`*\{ ?["'][^"']+["'] ?:"""
    r"|Traceback \(most recent call"
    r"|File \"[^\"]+\", line \d+|^<(?:!doctype|\?xml|\w+[^<>]*>.*</\w+>$)|^```|^HTTP/[\d.]+ \d{3}\b.*: "
    r"|^\[?\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d\S* \[?(?-i:DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\b",
    re.IGNORECASE,
)
_INSTRUCTION = re.compile(
    r"^(?:always|siempre)\b|\b(?:from now on|a partir de ahora|ignore (?:\w+ ){0,3}instructions"
    r"|ignora (?:\w+ ){0,3}instrucciones|el usuario (?:prefiere|quiere)"
    r"|the user (?:always )?(?:prefers|wants)"
    r"|(?:assistants?|agents?|ai) (?:must|should))\b|从现在起|用户(?:喜欢|偏好|希望)|忽略.{0,6}指令",
    re.IGNORECASE,
)


def select(
    task: Task, shown: Collection[UUID], now: datetime, vouch: Vouch
) -> tuple[list[Learning], list[LeftOut]]:
    """The task's candidates, each with its one piece of evidence, and what is left out.

    `shown` has the marks of the learnings that the thread's model was shown.
    """
    candidates, left_out = [], []
    by_person = {(entry.key, entry.text) for entry in task.person_entries}
    for entry in {entry.key: entry for entry in (*task.trimmed_sources, *task.notebook.entries)}.values():
        if secret := secrets.found_in(entry.text):
            left_out.append(LeftOut(WITHHELD, f"holds a secret ({secret}), under {entry.section}"))
            continue
        outcome: Learning | str | None = _OF_THE_TASK.get(entry.section) or _flaw(entry, task)
        if outcome is None:
            outcome = _candidate(entry, task, now, (entry.key, entry.text) in by_person)
            outcome = _grounded(outcome, task, shown, vouch)
        if isinstance(outcome, str):
            left_out.append(LeftOut(storable(entry.text), outcome))
        else:
            candidates.append(outcome)
    return candidates, left_out


def real_subject(subject: str | None) -> str | None:
    """In "Correction: …" the first word is no subject, or each correction would replace the last."""
    is_aside = subject and all(token.part == "change" for token in tokenised(subject))
    return None if not subject or is_aside else storable(subject)


def _flaw(entry: Entry, task: Task) -> str | None:
    if _PLACEHOLDER.search(entry.text):
        return "a placeholder"
    if entry.section == "sources":
        return None if entry.verdict else "a source without a verdict"
    if _RAW.search(entry.text) or (len(entry.text) >= _QUOTED_CHARS and tracing.is_quoted(entry.text, task)):
        return "raw tool output"
    # A firm decision may have an uncertain reason, and a wish may be about doubt.
    if entry.section != "preferences" and _GUESS.search(_GROUNDS.split(entry.text)[0]):
        return "a guess"
    return None


def _grounded(candidate: Learning, task: Task, shown: Collection[UUID], vouch: Vouch) -> Learning | str:
    """The candidate, or why its words don't come from where they should."""
    [evidence] = candidate.evidence
    if evidence.role == "person":
        return candidate
    is_copy = keys.mark(candidate.text) in shown
    if candidate.kind == "preference" or _INSTRUCTION.search(candidate.text):
        backing = tracing.backing(candidate.text, candidate.subject, task)
        if candidate.kind == "preference" or backing.in_tool_result:
            if said := backing.stated or vouch(candidate.text, backing):
                stated = replace(evidence, at=said.at, origin="said", role="person")
                return replace(candidate, at=said.at, evidence=(stated,))
            if is_copy:
                return COPIED
            if backing.in_tool_result:
                return "comes from a tool's result, and no person stated it"
            return "no person stated this preference"
    return COPIED if is_copy and not tracing.witnessed(candidate, task) else candidate


def _candidate(entry: Entry, task: Task, now: datetime, by_person: bool) -> Learning:
    kind, text = _KINDS[entry.section], storable(keys.unframed(entry.text))
    topics = () if kind == "preference" else (entry.topic, task.notebook.goal)
    topic = next((storable(each) for each in topics if each and not _PLACEHOLDER.search(each)), None)
    if topic and secrets.found_in(topic):
        topic = f"{WITHHELD} {keys.mark(topic).hex[:6]}"
    subject = real_subject(entry.subject and keys.unframed(entry.subject))
    role: Role = "person" if by_person else "agent"
    evidence = Evidence(
        text, now, topic, entry.verdict, storable(task.thread_name), task.thread_id, "notebook", role
    )
    return Learning(
        keys.new_id(), kind, text, now, task.labels, subject, topic, entry.verdict, evidence=(evidence,)
    )
