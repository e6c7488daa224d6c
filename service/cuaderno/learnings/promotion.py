"""Decide which of a task's entries become candidates, on whose authority, and why the others don't."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from uuid import UUID

from cuaderno.core.caching import cached_property
from cuaderno.core.labels import Role
from cuaderno.core.text import storable
from cuaderno.language import lexicon, overlap, secrets
from cuaderno.language.overlap import lacking, tokenised
from cuaderno.learnings import keys, reasons
from cuaderno.learnings.records import Candidate, Task, Written, with_evidence
from cuaderno.learnings.testimony import Remark, Testimony
from cuaderno.notebook import entries, vocabulary
from cuaderno.notebook.entries import Entry, Marks, Section
from cuaderno.types import Evidence, Kind, Learning, LeftOut, Origin

KINDS: dict[Section, Kind] = {
    "facts": "fact",
    "decisions": "decision",
    "preferences": "preference",
    "sources": "source",
}
_OF_THE_TASK: dict[Section, str] = {
    "goal": "the task's goal",
    "status": "the task's status",
    "task": "for this task only",
    "open": "an open question",
    "other": "in no known section",
}
_COPIED_CHARS = 240


@dataclass(frozen=True)
class KnownLearnings:
    """The stored learnings that some entries name, or may repeat or replace."""

    learnings: Mapping[str, Learning] = field(default_factory=dict)
    ids: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For each start of an id in a mark, the ids that have it."""
    shown: Collection[str] = ()
    """The ids of the learnings that the thread's model was shown."""

    @cached_property
    def shown_fingerprints(self) -> list[tuple[Learning, set[UUID]]]:
        """Each of the learnings that was shown, with its fingerprints."""
        return [(each, keys.fingerprints(each)) for each in self.learnings.values() if each.id in self.shown]


def drafted(task: Task, testimony: Testimony) -> tuple[list[tuple[Entry, Learning]], list[LeftOut]]:
    """Each entry that may last, going by its section and its words, with its `draft`; and the others."""
    drafts, left_out = [], []
    struck = {entry.key for entry in task.struck}
    for written in task.entries:
        entry = written.entry
        if secret := next(filter(None, map(secrets.found_in, (entry.text, *entry.marks.said))), None):
            left_out.append(LeftOut(reasons.WITHHELD, f"{reasons.SECRET} ({secret}), under {entry.section}"))
        elif reason := _flaw(entry, testimony):
            left_out.append(LeftOut(storable(entry.text), reason))
        elif written.by != "person" and entry.key in struck:
            left_out.append(LeftOut(storable(entry.text), reasons.STRUCK))
        else:
            drafts.append((entry, draft(written, task)))
    return drafts, left_out


def draft(written: Written, task: Task) -> Learning:
    """The learning that an entry would become, with the entry as its evidence."""
    entry = written.entry
    kind, text = KINDS[entry.section], storable(keys.unframed(entry.text))
    topics = () if kind == "preference" else (entry.topic, task.goal)
    topic = next((storable(each) for each in topics if each and not vocabulary.is_placeholder(each)), None)
    if topic and secrets.found_in(topic):
        topic = f"{reasons.WITHHELD} {keys.fingerprint(topic).hex[:6]}"
    subject = real_subject(entry.subject and keys.unframed(entry.subject))
    origin: Origin = "judge" if written.by == "judge" else "notebook"
    role: Role = "person" if written.by == "person" else "agent"
    at, verdict = written.at, entry.verdict
    piece = Evidence(text, at, topic, verdict, storable(task.thread_name), task.thread_id, origin, role)
    return Learning(keys.new_id(), kind, text, at, task.labels, subject, topic, verdict, evidence=(piece,))


def authorised(
    new: Learning, marked: Marks, known: KnownLearnings, testimony: Testimony
) -> tuple[Candidate | None, list[LeftOut]]:
    """Make a draft a candidate, as a person's word if the testimony bears that out.

    A preference, or an order out of a tool's result, needs a person's word and gives no candidate without it.
    The list has what was left out: the whole draft, or some of its marks.
    """
    named, left_out = _resolved(new, marked, known)
    if not any(named.values()) and (not new.text or (marked.withdraws and not marked.replaces)):
        return None, left_out
    ids = {verb: tuple(each.id for each in learnings) for verb, learnings in named.items()}
    candidate = Candidate(new, ids["replaces"], ids["confirms"], ids["withdraws"])
    if new.evidence[0].role == "person":
        return replace(candidate, learning=with_evidence(new, said=" … ".join(marked.said) or None)), left_out

    quoted = testimony.quoted(marked.said)
    if not candidate.is_new and named["withdraws"]:
        found = {
            each.id: testimony.withdrawal(quoted, new, each) for each in named["withdraws"] if each.stated_at
        }
        words = next(filter(None, found.values()), None)
        overrules = frozenset(id for id, passage in found.items() if passage)
        return replace(_spoken(candidate, words), overrules=overrules) if words else candidate, left_out

    rivals = [each for each in known.learnings.values() if each.live and keys.about(each) == keys.about(new)]
    earlier = [*named["replaces"], *named["withdraws"], *(rivals if new.subject else ())]
    # To confirm is to state the learning itself.
    claim = new if candidate.is_new else named["confirms"][0]
    is_order = bool(lexicon.pattern("INSTRUCTION").search(new.text)) and testimony.is_in_a_result(new)
    needs_a_person = claim.kind == "preference" or is_order
    if quoted:
        words = quoted if testimony.supports(quoted, claim, earlier) else None
    elif marked.said:
        words = None
    elif needs_a_person or any(each.stated_at for each in earlier):
        words = testimony.stated(claim, earlier)
    else:
        words = testimony.repeated(claim)
    if words and claim.kind == "preference" and _is_for_once(new.text, words):
        return None, [*left_out, LeftOut(new.text, reasons.ONE_OFF)]
    if words:
        theirs = (each for each in earlier if each.stated_at and not keys.is_repeat(new, each))
        holds = {each.id: testimony.overrules(words, new, each) for each in theirs}
        # The words are a person's, so a mark that they don't back must not even open a dispute.
        unbacked = [id for id in candidate.replaces if holds.get(id) is False]
        left_out += [LeftOut(f"(replaces #{id[: keys.SHORT_ID]})", reasons.OUTRANKED, id) for id in unbacked]
        return replace(
            _spoken(candidate, words),
            replaces=tuple(id for id in candidate.replaces if id not in unbacked),
            overrules=frozenset(filter(holds.get, holds)),
        ), left_out
    if not needs_a_person:
        return candidate, left_out
    if original := copied(new, known, ()) or (None if candidate.is_new else claim):
        return None, [*left_out, LeftOut(new.text or original.text, reasons.COPIED, original.id)]
    reason = reasons.PLANTED if testimony.is_in_a_result(new) else reasons.UNSTATED
    return None, [*left_out, LeftOut(new.text, reasons.MISQUOTED if marked.said and not quoted else reason)]


def copied(new: Learning, known: KnownLearnings, reworded: Collection[str]) -> Learning | None:
    """The learning that the thread was shown and that a draft repeats, exactly or as one of `reworded`."""
    topic, text, wording = new.evidence[0].topic_key, keys.fingerprint(new.text), keys.wording(new)
    for each, fingerprints in known.shown_fingerprints:
        if each.id not in reworded and fingerprints.isdisjoint((text, wording)):
            continue
        if text in fingerprints and new.verdict == each.verdict:
            if keys.is_repeat(new, each) or new.kind != each.kind or new.text == keys.statement(each):
                return each
        elif (each.id in reworded or keys.is_repeat(new, each)) and (
            each.kind != "source" or any(piece.topic_key == topic for piece in each.evidence)
        ):
            return each
    return None


def real_subject(subject: str | None) -> str | None:
    """The subject, unless it is an aside such as "Correction", which would make each replace the last."""
    is_aside = subject and all(token.part == "aside" for token in tokenised(subject))
    return None if not subject or is_aside else storable(subject)


def _flaw(entry: Entry, testimony: Testimony) -> str | None:
    """Why an entry can't last, going by its section and its words, if it can't."""
    if entry.section in _OF_THE_TASK:
        return reasons.MISPLACED if entries.split_marks(entry.text)[1].links else _OF_THE_TASK[entry.section]
    if entry.marks.links and not entry.marks.replaces and (entry.marks.withdraws or not entry.text):
        return None
    if vocabulary.is_placeholder(entry.text):
        return reasons.PLACEHOLDER
    if entry.section == "sources":
        return None if entry.verdict or entry.marks.confirms else reasons.NO_VERDICT
    if vocabulary.is_raw(entry.text) or (
        len(entry.text) >= _COPIED_CHARS and testimony.is_copied(entry.text)
    ):
        return reasons.RAW
    # A wish may be about doubt.
    return reasons.GUESS if entry.section != "preferences" and vocabulary.is_guess(entry.text) else None


def _is_for_once(text: str, words: Remark) -> bool:
    """Whether the person's clause that asks for a preference also says "this time"."""
    if lexicon.pattern("STANDING").search(words.text):
        return False
    wanted = set(overlap.stances(tokenised(text)))
    once = filter(lexicon.pattern("ONCE").search, overlap.clauses(words.text))
    return any(overlap.share(wanted, clause) > 0.5 for clause in once)


def _resolved(
    new: Learning, marked: Marks, known: KnownLearnings
) -> tuple[dict[str, list[Learning]], list[LeftOut]]:
    """The learnings that each verb names. Of several with one start, that is the one the thread was shown."""
    named: dict[str, list[Learning]] = {verb: [] for verb in entries.VERBS}
    left_out = []
    for verb, start in marked.links:
        ids = [id for id in known.ids.get(start, ()) if id in known.learnings]
        ids = [id for id in ids if id == start] or [id for id in ids if id in known.shown] or ids
        if len(ids) != 1:
            several = f"{reasons.AMBIGUOUS_ID} ({', '.join(f'#{id}' for id in ids)})"
            left_out.append(LeftOut(f"({verb} #{start})", several if ids else reasons.UNKNOWN_ID))
        elif verb != "confirms" or not _says_otherwise(new, known.learnings[ids[0]]):
            named[verb].append(known.learnings[ids[0]])
    return named, left_out


def _says_otherwise(new: Learning, known: Learning) -> bool:
    """Whether an entry has another number or verdict than a learning, and so can't confirm it."""
    a, b = (tuple(t for t in tokenised(each.text) if t.part == "figure") for each in (new, known))
    if new.verdict and known.verdict:
        return new.verdict != known.verdict
    return bool(lacking(a, b) and lacking(b, a))


def _spoken(candidate: Candidate, words: Remark) -> Candidate:
    """The candidate as the person's word, dated from when they said it."""
    said = words.quote and storable(words.quote)
    new = with_evidence(candidate.learning, at=words.at, origin="said", role="person", said=said)
    return replace(candidate, learning=new)
