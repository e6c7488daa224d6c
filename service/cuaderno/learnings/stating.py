"""Check the arguments of `remember`, and make a candidate of them."""

from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from typing import cast, get_args

from cuaderno.core import limits
from cuaderno.core.errors import InvalidInput
from cuaderno.core.labels import Actor
from cuaderno.core.text import checked, storable
from cuaderno.learnings import keys, secrets
from cuaderno.learnings.learning import KINDS, Evidence, Kind, Learning
from cuaderno.learnings.promotion import real_subject
from cuaderno.notebook import items
from cuaderno.notebook.entries import Verdict
from cuaderno.notebook.vocabulary import Label
from cuaderno.store import windows

TEXT_CHARS = 1_000_000


def candidate(
    actor: Actor,
    text: str,
    kind: str,
    subject: str | None,
    topic: str | None,
    verdict: str | None,
    thread: str | None,
    at: datetime | date | str | None,
) -> Learning:
    text, known_kind = storable(checked(text, "The text", TEXT_CHARS)), checked_kind(kind)
    subject = _optional(subject, "The subject", limits.NOTEBOOK_CHARS)
    topic = _optional(topic, "The topic", limits.NOTEBOOK_CHARS)
    thread = _optional(thread, "The thread's name", limits.NAME_CHARS)
    if verdict is not None and verdict not in get_args(Verdict):
        raise InvalidInput(f"A verdict is 'reliable' or 'discarded', not {verdict!r:.40}.")
    if kind == "preference":
        topic = None
    if kind != "episode" and len(text) <= limits.NOTEBOOK_CHARS:
        read = items.read(text, Label("sources" if kind == "source" else "facts", "en"), None)
        if len(read) == 1:
            subject, verdict = subject or real_subject(read[0].subject), verdict or read[0].verdict
    if actor.role != "person" and kind != "episode":
        _refuse_secrets(text, subject, topic)
    when, known_verdict = _moment(at), cast(Verdict | None, verdict)
    if when > datetime.now(UTC) + timedelta(minutes=5):  # It would outrank whatever a person says until then.
        actor.require_person("date a learning in the future")
    evidence = (Evidence(text, when, topic, known_verdict, thread, role=actor.role),)
    return Learning(
        keys.new_id(), known_kind, text, when, actor.labels, subject, topic, known_verdict, evidence=evidence
    )


def correction(old: Learning, text: str) -> Learning:
    """What the text doesn't say anew, it takes over from the learning that it corrects."""
    new = candidate(Actor(old.scope), text, old.kind, None, old.topic, None, None, None)
    verdict = new.verdict or old.verdict
    evidence = (replace(new.evidence[0], verdict=verdict),)
    return replace(new, subject=new.subject or old.subject, verdict=verdict, evidence=evidence)


def checked_kind(kind: object) -> Kind:
    if kind not in KINDS:
        raise InvalidInput(f"A kind is one of {', '.join(KINDS)}; not {kind!r:.40}.")
    return kind


def _refuse_secrets(*texts: str | None) -> None:
    for window in (window for text in texts if text for window in windows.windows(text, 2_000)):
        if kind := secrets.found_in(window):
            raise InvalidInput(
                f"This holds a secret ({kind}), which an agent can't store. Say where it is kept."
            )


def _optional(text: str | None, what: str, limit: int) -> str | None:
    return None if text is None else storable(checked(text, what, limit))


def _moment(at: datetime | date | str | None) -> datetime:
    """In UTC, which a time without a zone is taken to be in."""
    try:
        if isinstance(at, str):
            at = datetime.fromisoformat(at)
        elif not isinstance(at, datetime):
            at = datetime.now(UTC) if at is None else datetime.combine(at, time())
        return at.astimezone(UTC) if at.tzinfo else at.replace(tzinfo=UTC)
    except (TypeError, ValueError, OverflowError):
        raise InvalidInput(f"`at` is a datetime or ISO text such as 2026-03-01, not {at!r:.40}.") from None
