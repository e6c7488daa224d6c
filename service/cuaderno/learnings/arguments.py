"""Check the arguments of `remember`, `learn`, `correct` and `recall`, and make records of them."""

import json
import math
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from typing import TypeAlias, cast, get_args

from cuaderno.core import limits
from cuaderno.core.errors import InvalidInput
from cuaderno.core.labels import Actor, Role
from cuaderno.core.text import checked, storable
from cuaderno.language import secrets
from cuaderno.learnings import keys
from cuaderno.learnings.promotion import real_subject
from cuaderno.learnings.recall import Wanted, When
from cuaderno.learnings.records import RememberCall
from cuaderno.notebook import entries, markdown
from cuaderno.notebook.entries import Marks
from cuaderno.notebook.vocabulary import Label
from cuaderno.store import windows
from cuaderno.store.digests import digest
from cuaderno.threads.address import checked_name
from cuaderno.types import KINDS, Evidence, Kind, Learning, Verdict

Moment: TypeAlias = datetime | date | str | None

TEXT_CHARS = 1_000_000
_MIDDLE = '\0\n"\0'
"""Stands in for the middle of a long text. No storable text has it, and no mark can reach across it."""


def marked(text: str, kind: str) -> tuple[str, Marks]:
    """The text of a `remember` without its marks, and the marks. An episode has none.

    Of a long text only the two ends are read, which bounds the time and leaves a pasted document as it is.
    """
    text, end = storable(checked(text, "The text", TEXT_CHARS)), limits.NOTEBOOK_CHARS // 2
    if kind == "episode":
        return text, Marks()
    if len(text) <= 2 * end:
        return entries.split_marks(text)
    ends, marks = entries.split_marks(text[:end] + _MIDDLE + text[-end:])
    return ends.replace(_MIDDLE, text[end:-end]) if marks else text, marks


def learning(
    actor: Actor,
    text: str,
    kind: str,
    subject: str | None = None,
    topic: str | None = None,
    verdict: str | None = None,
    thread: str | None = None,
    at: Moment = None,
) -> Learning:
    """The new learning that a `remember` describes. A subject or a verdict may be read from its text."""
    known_kind = checked_kind(kind)
    subject = _optional(subject, "The subject")
    topic = _optional(topic, "The topic")
    thread = None if thread is None else storable(checked(thread, "The thread's name", limits.NAME_CHARS))
    if verdict is not None and verdict not in get_args(Verdict):
        raise InvalidInput(f"A verdict is 'reliable' or 'discarded', not {verdict!r:.40}.")
    if kind == "preference":
        topic = None
    if kind != "episode" and len(text) <= limits.NOTEBOOK_CHARS:
        read = markdown.read_item(text, Label("sources" if kind == "source" else "facts", "en"), None)
        if len(read) == 1:
            subject, verdict = subject or real_subject(read[0].subject), verdict or read[0].verdict
    when, known_verdict = checked_at(actor, at, "a learning"), cast(Verdict | None, verdict)
    evidence = (Evidence(text, when, topic, known_verdict, thread, role=actor.role),)
    return Learning(
        keys.new_id(), known_kind, text, when, actor.labels, subject, topic, known_verdict, evidence=evidence
    )


def file(actor: Actor, content: str, name: str, by: str | None, topic: str | None) -> tuple[str, str | None]:
    """Check the arguments of `learn`. Returns the file's name and its topic."""
    name = storable(checked(name, "A file's name", limits.NAME_CHARS))
    if not isinstance(content, str) or content.strip():  # An empty one takes back what it taught.
        checked(content, name, limits.FILE_CHARS)
    if (lines := sum(bool(line.strip()) for line in content.splitlines())) > limits.FILE_LINES:
        raise InvalidInput(f"{name} has {lines:,} lines; the limit is {limits.FILE_LINES:,}. Split it.")
    if by not in (None, *get_args(Role)):
        raise InvalidInput(f"`by` is 'person' or 'agent', not {by!r:.40}.")
    if by == "person":
        actor.require_person("learn a file as a person's word")
    return name, _optional(topic, "The topic")


def correction(old: Learning, text: str, verdict: str | None = None) -> Learning:
    """The learning that corrects an old one. What its text doesn't say it takes over, a verdict aside."""
    text = storable(checked(text, "The text", TEXT_CHARS))
    new = learning(Actor(old.scope), text, old.kind, None, old.topic, verdict)
    if old.verdict and not new.verdict and text != old.text:  # As in "discarded — out of date".
        name = old.subject or old.text
        new = learning(Actor(old.scope), f"{name}: {text}", old.kind, None, old.topic)
        if not new.verdict:
            raise InvalidInput(
                f"The source is {old.verdict}, and this text doesn't say whether it still is. "
                f'Write "{name:.80}: reliable — why" or "{name:.80}: discarded — why".'
            )
    evidence = (replace(new.evidence[0], verdict=new.verdict or old.verdict),)
    return replace(
        new, subject=new.subject or old.subject, verdict=new.verdict or old.verdict, evidence=evidence
    )


def checked_at(actor: Actor, at: Moment, what: str) -> datetime:
    """The moment `at`, or now. Only a person may date something in the future."""
    when = _moment(at, "at") or datetime.now(UTC)
    if when > datetime.now(UTC) + timedelta(minutes=5):  # It would outrank whatever is said until then.
        actor.require_person(f"date {what} in the future")
    return when


def checked_kind(kind: object) -> Kind:
    if kind not in KINDS:
        raise InvalidInput(f"A kind is one of {', '.join(KINDS)}; not {kind!r:.40}.")
    return kind


def checked_when(as_of: Moment, since: Moment, until: Moment) -> When:
    """The time that a recall asks about. A date alone stands for its whole day."""
    when = When(_moment(as_of, "as_of", time.max), _moment(since, "since"), _moment(until, "until", time.max))
    if when.since and when.until and when.since > when.until:
        raise InvalidInput("`since` is later than `until`.")
    return when


def wanted(kind: str | None, topic: str | None, when: When, min_score: float | None) -> Wanted:
    if min_score is not None and (
        isinstance(min_score, bool) or not isinstance(min_score, int | float) or math.isnan(min_score)
    ):
        raise InvalidInput(f"min_score is a number, not {min_score!r:.40}.")
    topic = _optional(topic, "The topic")
    return Wanted(None if kind is None else checked_kind(kind), topic, when, min_score)


def request(id: str | None, actor: Actor, new: Learning, marks: Marks, at: Moment) -> RememberCall | None:
    """The call of `remember` that has this request id, if it has one."""
    if id is None:
        return None
    fields = actor.role, new.text, new.kind, new.subject, new.topic, new.verdict, new.evidence[0].thread
    given = [*fields, at and new.at.isoformat(), [list(marks.links), list(marks.said)]]
    return RememberCall(checked_name(id, "A request_id"), digest(json.dumps(given)))


def refuse_secrets(*texts: str | None) -> None:
    """Raise `InvalidInput` if one of the texts holds a secret."""
    for window in (window for text in texts if text for window in windows.windows(text, 2_000)):
        if kind := secrets.found_in(window):
            raise InvalidInput(
                f"This holds a secret ({kind}), which an agent can't store. Say where it is kept."
            )


def _optional(text: str | None, what: str) -> str | None:
    """A checked subject or topic. Models and forms send "" for what they leave out."""
    is_absent = text is None or (isinstance(text, str) and not text.strip())
    return None if is_absent else storable(checked(text, what, limits.NOTEBOOK_CHARS))


def _moment(given: Moment, name: str, of_day: time = time.min) -> datetime | None:
    """A moment in UTC. A time without a zone is taken to be in UTC, and a date at the time `of_day`."""
    if given is None:
        return None
    try:
        at = (
            (date if len(given) <= 10 else datetime).fromisoformat(given) if isinstance(given, str) else given
        )
        at = at if isinstance(at, datetime) else datetime.combine(at, of_day)
        return at.astimezone(UTC) if at.tzinfo else at.replace(tzinfo=UTC)
    except (TypeError, ValueError, OverflowError):
        raise InvalidInput(
            f"`{name}` is a datetime or ISO text such as 2026-03-01, not {given!r:.40}."
        ) from None
