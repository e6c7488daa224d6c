"""What the edits to a notebook, since it was last consolidated, do to the learnings that it led to.

A rewritten entry gets the `replaces` mark that its writer had no id for, and passes the same checks as one
that was typed. An entry that was only pruned ends nothing. Models run here, in no transaction.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from difflib import SequenceMatcher

from cuaderno.core.caching import cached_property
from cuaderno.core.text import normalised
from cuaderno.language import forms, lexicon, overlap, statements
from cuaderno.language.lexicon import listed
from cuaderno.language.overlap import StatementWord, StatementWords, lacking, tokenised
from cuaderno.learnings import keys, promotion, reasons
from cuaderno.learnings.comparison import NEAR, mean_the_same
from cuaderno.learnings.history import Ledger
from cuaderno.learnings.promotion import real_subject
from cuaderno.learnings.records import Candidate, Earlier, PersonMessage, Task, Written, with_evidence
from cuaderno.learnings.testimony import Remark, Testimony
from cuaderno.models import cross_encoders
from cuaderno.notebook.entries import Entry, Marks, Notebook
from cuaderno.types import Evidence, Learning, LeftOut

_SAME_TEXT, _SAME_SUBJECT, _SAME_FRAME = 6, 4, 2
"""The score of an old and a new entry is one of these, or none, plus how much they have in common."""
_SECTIONS = ("decisions", "facts", "preferences")
"""Where entries can be rewritten. A source is known by its name, so its entry keeps its key."""
_RELATED, _CONTRADICTS = 0.28, 0.8
_THE_USER = re.compile(r"^(?:(?:the )?user(?:['’]s)?|(?:el|la) usuari[oa])\W+|^用户的?", re.IGNORECASE)
_ALSO = re.compile(
    r"(?<=\w )also\b|\btoo(?:[,.!]|$)|\b(?:as well|another|también|además)\b|也|还(?!是)|另外", re.IGNORECASE
)
_MOVED, _STRUCK = "its entry was moved to This task", "a person removed its entry from the notebook"
_ONLY = re.compile(r"\b(?:only|just|s[oó]lo|solamente|únicamente)\b|[只仅]", re.IGNORECASE)
_BACK = re.compile(r"\b(?:back|before|revert|undo|v(?:o|ue)lv\w+|antes)\b|原来|之前|以前|恢复", re.IGNORECASE)


class Revision:
    """The edits to one thread's notebook since `task.earlier`. Without that, there are none."""

    def __init__(self, task: Task, testimony: Testimony, known: Collection[Learning]) -> None:
        """`known` has what the entries stood for, the thread's ended learnings, and their successors."""
        self._task, self._testimony, self._ledger = task, testimony, Ledger(task.labels, known)
        self._earlier = task.earlier or Earlier(datetime.now(UTC), Notebook(), Notebook())
        self._dates = {each.entry.key: each.at for each in task.entries}
        self._rewrites = _Rewrites(
            self._earlier.before,
            self._earlier.after,
            lambda one, other: testimony.closeness(one, [other]),
            self._asked,
        )
        self._gone = [each for each in self._rewrites.gone if each.key in self._earlier.learnings]
        pairs = self._rewrites.pairs([each for each in self._gone if not each.marks.withdraws])
        self._old = {new.key: old for new, old in pairs.items()}
        self._implied: dict[str, set[str]] = {}
        """By a draft's id, the ids that `marked` has added to its `replaces`."""

    def ancestor(self, entry: Entry) -> str | None:
        """The id of the learning that the entry, or the one that it rewrote, stood for."""
        return self._earlier.learnings.get(self._old.get(entry.key, entry).key)

    @cached_property
    def standing(self) -> frozenset[tuple[str, str]]:
        """The learnings whose entries are still there as they were, with the topics that they hold on."""
        found: set[tuple[str, str]] = set()
        for entry in self._earlier.settled:
            if known := self._ledger.get(self._earlier.learnings.get(entry.key)):
                pieces = self._own(known, entry) if entry.verdict else known.evidence
                found |= {(known.id, piece.topic_key) for piece in pieces}
        for entry, known in self.dropped:
            if self._rewrites.is_added_to(entry):
                found |= {(known.id, piece.topic_key) for piece in known.evidence}
        return frozenset(found)

    def marked(self, entry: Entry, new: Learning) -> tuple[Learning, Marks]:
        """An entry's draft and its marks, with a `replaces` for each learning that it takes the place of."""
        marks, known = entry.marks, self._ledger.get(self.ancestor(entry))
        if entry.verdict:  # The goal may have changed since, and a verdict is given for a topic.
            pieces = self._own(known, entry) if known else []
            new = with_evidence(new, topic=pieces[-1].topic) if pieces else new
        if marks.confirms or marks.withdraws or not self._task.earlier:
            return new, marks
        # A mark that has done its work goes on naming the version that it ended.
        spent = {
            s: heir
            for s in marks.replaces
            for e in self._ended
            if e.id.startswith(s)
            if (heir := self._heir(e))
        }
        heirs = [self._heir(each) for each in self._ended if keys.is_repeat(new, each)]
        rival = self._ledger.get(known.successor) if known and known.status == "disputed" else None
        others = [*spent.values(), *heirs, rival if rival and self._own(rival) else None]
        implied = self._implied[new.id] = {
            each.id
            for each in ([] if entry.verdict else [known, *others])
            if each and each.live and not keys.is_repeat(new, each) and each.id not in self._in_the_notebook
            if not any(map(each.id.startswith, marks.replaces))
        }
        kept = (start for start in marks.replaces if entry.verdict or start not in spent)
        return new, replace(marks, replaces=(*kept, *sorted(implied)))

    def redated(self, entry: Entry, candidate: Candidate) -> Candidate:
        """The candidate, dated anew if it goes back to an earlier value on the person's words of then."""
        evidence, new = candidate.evidence, candidate.learning
        rewritten = [self._ledger[id] for id in self._implied.get(new.id, ())]
        if evidence.origin != "said" or not (later := [e for e in rewritten if e.at > evidence.at]):
            return candidate
        said = self._latest(entry)
        value = lacking(tokenised(new.text), tokenised(" ".join(each.text for each in later)))
        asks = said and (
            _takes_back(said.text) or _BACK.search(said.text) or overlap.within(value, said.text)
        )
        if said and asks and not any(map(self._testimony.is_aimed_at, later)):
            new = with_evidence(new, at=said.at)
        elif new.kind != "preference":
            new = with_evidence(new, at=self._dates[entry.key], origin="notebook", role="agent", said=None)
        return replace(candidate, learning=new)

    def stale(self, entry: Entry, candidate: Candidate, named: Mapping[str, Learning]) -> LeftOut | None:
        """Why an entry is left out, if it is an old one in new words and others have since ended that."""
        new, evidence = candidate.learning, candidate.evidence
        if not candidate.is_new or any(named[id].live for id in candidate.replaces):
            return None
        id, old = self.ancestor(entry), self._old.get(entry.key, entry)
        known = self._ledger.get(id)
        if id and not known:
            is_said_again = evidence.origin == "said" and evidence.at > self._earlier.at
            is_old = old.verdict == entry.verdict and _restates(old.text, entry.text, ask=self._testimony.nli)
            return reasons.FORGOTTEN_ENTRY if is_old and not is_said_again else None
        same = [
            each
            for each in self._ended
            if (each.kind, each.verdict) == (new.kind, new.verdict) and not entry.verdict
            if _restates(each.text, new.text, ask=self._testimony.nli if each is known else None)
        ]
        if known and not known.live and keys.is_repeat(new, known):
            same.append(known)
        if not same or any(keys.is_repeat(new, each) for each in self._ledger.live()):
            return None
        ended = max(same, key=lambda each: each.until or each.at)
        undone = {self._earlier.learnings[each.key] for each in self._gone if each.marks.withdraws}
        if ended.reason == _MOVED or ended.id in undone or self._heir(ended):
            return None
        is_news = evidence.role == "person" and evidence.at > (ended.until or ended.at)
        return None if is_news else LeftOut(new.text, reasons.ENDED, ended.id)

    def once(self, candidate: Candidate, same: Learning | None, live: Collection[str]) -> Candidate | None:
        """The candidate less what its thread has said before, since that is no more evidence; or None.

        `same` is the live learning that it repeats, and `live` has the ids of the live ones that were read.
        """
        new, implied = candidate.learning, self._implied.get(candidate.learning.id, set())
        # Nor does an agent dispute a person by rewording what they stand behind.
        idle = {
            id
            for id in implied
            if (same and same.id == id)
            or (
                (self._ledger[id].stated_at and new.evidence[0].role != "person")
                and _restates(self._ledger[id].text, new.text, ask=self._testimony.nli)
            )
        }
        candidate = replace(candidate, replaces=tuple(id for id in candidate.replaces if id not in idle))
        same = same or next((self._ledger[id] for id in idle), None)
        pieces = self._own(same) if same and self._task.earlier else []
        if new.verdict:
            pieces = [each for each in pieces if each.topic_key == candidate.evidence.topic_key]
        if not (same and pieces):
            return candidate
        piece, evidence = pieces[-1], candidate.evidence
        is_news = evidence.role == "person" and (piece.role != "person" or evidence.at > piece.at)
        if is_news or any(id in live and id != same.id for id in candidate.named):
            return replace(candidate, learning=with_evidence(new, topic=piece.topic))
        if not new.text or new.text in (piece.text, *piece.also) or new.kind != same.kind:
            return None
        reworded = replace(evidence, at=piece.at, topic=piece.topic)
        return Candidate(replace(new, at=piece.at, evidence=(reworded,)), confirms=(same.id,))

    def withdrawals(self, named: Collection[str]) -> Iterator[Candidate]:
        """Candidates that withdraw the entries that were taken back, but for learnings that marks `named`."""
        for entry, known in self.dropped:
            if known.id not in named and (found := self._withdrawal(entry, known)):
                yield found
        for entry in self._earlier.before.section("sources"):
            source = self._ledger.get(self._earlier.learnings.get(entry.key))
            if not source or not source.live or source.id in named or len(source.evidence) > 1:
                continue
            if self._is_only_ours(source) and self._is_struck(entry):
                yield self._ending(entry, source, _STRUCK, role="person")

    @cached_property
    def dropped(self) -> list[tuple[Entry, Learning]]:
        """The entries that have gone with nothing in their place, and whose learnings still hold."""
        rest = (e for e in self._gone if e not in self._old.values() and not e.marks.withdraws)
        found = ((entry, self._ledger.get(self._earlier.learnings[entry.key])) for entry in rest)
        return [
            (entry, known)
            for entry, known in found
            if known and known.live and self._own(known) and known.id not in self._in_the_notebook
        ]

    def in_doubt(self) -> list[tuple[Entry, Learning]]:
        """The dropped entries that the person's latest message may be about."""
        said = "".join(each.text[:2_000] for each in self._recent.person_words[-1:])
        objects = _takes_back(said) or any(token.part == "negation" for token in tokenised(said))
        return [
            (entry, known)
            for entry, known in self.dropped
            if objects
            or self._rewrites.moved_to_the_task(entry)
            or overlap.weight(overlap.within([each for each in tokenised(entry.text) if each.counts], said))
            >= 1
        ]

    def _withdrawal(self, entry: Entry, known: Learning) -> Candidate | None:
        """The candidate that withdraws a dropped entry's learning, if a person or its writer took it back."""
        moved = self._rewrites.moved_to_the_task(entry)
        by_a_person = any(each.entry == moved and each.by == "person" for each in self._task.entries)
        if self._is_only_ours(known) and (by_a_person or self._is_struck(entry)):
            return self._ending(entry, known, _MOVED if moved else _STRUCK, role="person")
        if moved and self._is_only_ours(known):
            if not known.stated_at:
                return self._ending(entry, known, _MOVED, at=self._dates.get(moved.key, datetime.now(UTC)))
            if words := self._for_once(known):
                return self._ending(entry, known, _MOVED, role="person", origin="said", at=words.at)
        if not any(_takes_back(each.text) for each in self._recent.person_words):
            return None
        words = self._testimony.of(self._recent).withdrawal(None, known, known)
        if words and _takes_back(words.text) and words.at > known.at:
            return self._ending(entry, known, None, role="person", origin="said", at=words.at)
        return None

    def _for_once(self, known: Learning) -> Remark | None:
        """The person's later words that limit a learning to this task."""
        about = overlap.forms(f"{known.text} {known.said or ''}")
        for said in reversed(self._recent.person_words):
            limits = lexicon.pattern("ONCE").search(said.text)
            if limits or (
                (_ONLY.search(said.text) or _takes_back(said.text)) and about & overlap.forms(said.text)
            ):
                return None if self._testimony.is_aimed_at(known) else Remark(said.text, said.at, said.text)
        return None

    def _ending(self, entry: Entry, known: Learning, why: str | None, **how: object) -> Candidate:
        """A candidate that withdraws a learning, with these fields of its evidence changed."""
        new = with_evidence(promotion.draft(Written(entry, datetime.now(UTC)), self._task), **how)
        return Candidate(new, withdraws=(known.id,), overrules=frozenset([known.id]), why=why)

    def _is_struck(self, entry: Entry) -> bool:
        """Whether a person took out what an agent wrote. Whoever wrote an entry may just be making room."""
        is_gone = all(each.key != entry.key for each in self._earlier.after.entries)
        known = self._ledger[self._earlier.learnings[entry.key]]
        is_typed = any((each.role, each.origin) == ("person", "notebook") for each in self._own(known))
        return is_gone and not is_typed and any(each.key == entry.key for each in self._task.struck)

    def _is_only_ours(self, known: Learning) -> bool:
        """Whether a learning has evidence from this thread and from nowhere else."""
        return bool(known.evidence) and len(self._own(known)) == len(known.evidence)

    def _own(self, known: Learning, source: Entry | None = None) -> list[Evidence]:
        """The thread's evidence for a learning; with a `source`, only what that entry gave."""
        pieces = [each for each in known.evidence if each.thread_id == self._task.thread_id]
        if source and source.topic:
            return [each for each in pieces if each.topic_key == normalised(source.topic)]
        headings = {
            each.key[1] for each in (*self._earlier.settled, *self._earlier.after.entries) if each.topic
        }
        return [each for each in pieces if not source or each.topic_key not in headings] or (
            pieces if len(pieces) == 1 else []
        )

    def _heir(self, ended: Learning) -> Learning | None:
        """What stands in an ended learning's place, if this thread put it there."""
        heir = self._ledger.heir(ended.id)
        return heir if heir and heir.evidence and heir.evidence[0].thread_id == self._task.thread_id else None

    def _asked(self, entry: Entry) -> str:
        return said.text[:2_000] if (said := self._latest(entry)) else ""

    def _latest(self, entry: Entry) -> PersonMessage | None:
        """The person's last message before a new entry, if it came since the last consolidation."""
        at = self._dates.get(entry.key)
        return next((each for each in reversed(self._recent.person_words) if not at or each.at <= at), None)

    @cached_property
    def _ended(self) -> Sequence[Learning]:
        return [each for each in self._ledger.own() if not each.live]

    @cached_property
    def _in_the_notebook(self) -> set[str | None]:
        return {self._earlier.learnings.get(each.key) for each in self._earlier.settled}

    @cached_property
    def _recent(self) -> Task:
        """The task with only what a person has said since the last consolidation."""
        words = tuple(each for each in self._task.person_words if each.at > self._earlier.at)
        return replace(self._task, person_words=words, read_transcript=lambda: self._task.seen)


class _Rewrites:
    """Which new entry of a notebook took the place of which old one.

    The writer has taken the old entry out, so the question is not whether both can hold, but whether the new
    one speaks of the same thing. In doubt it doesn't: both learnings stay, and the writer is shown the old
    one.
    """

    def __init__(
        self,
        before: Notebook,
        after: Notebook,
        closeness: Callable[[str, str], float],
        asked: Callable[[Entry], str],
    ) -> None:
        """`asked` gives the person's message that a new entry followed."""
        self._before, self._after, self._closeness, self._asked = before, after, closeness, asked
        old, new = ({each.key for each in notebook.entries} for notebook in (before, after))
        self.gone = [each for each in before.entries if each.key not in new and each.section in _SECTIONS]
        self.added = [each for each in after.entries if each.key not in old and each.text]
        self._has_kept = any(key[0] in _SECTIONS for key in old & new)

    def pairs(self, gone: Sequence[Entry]) -> dict[Entry, Entry]:
        """For each new entry that rewrites one of those that are `gone`, the old one."""
        added = [each for each in self.added if each.section in _SECTIONS and not each.marks.withdraws]
        scored = [(self._score(old, new), old, new) for old in gone for new in added]
        found: dict[Entry, Entry] = {}
        for score, old, new in sorted(scored, key=lambda each: -each[0]):
            if score and new not in found and old not in found.values():
                found[new] = old
        return found

    def moved_to_the_task(self, old: Entry) -> Entry | None:
        """The new entry under This task that says what an old lasting one did."""
        words = _words(old.text)
        for new in (each for each in self.added if each.section == "task"):
            is_most_of_it = overlap.weight(words) >= 0.3 * overlap.weight(_words(new.text))
            kept = _shared(_words(_value(old)), _words(new.text))
            if _same_subject(old, new) or (is_most_of_it and kept >= 0.75):
                return new
        return None

    def is_added_to(self, old: Entry) -> bool:
        """Whether a new entry of an old one's section came with the person's "also", to stand beside it."""
        return any(new.section == old.section and self._is_an_addition(old, new) for new in self.added)

    def _is_an_addition(self, old: Entry, new: Entry) -> bool:
        asked, a, b = self._asked(new), _words(_value(old)), _words(_value(new))
        is_a_measure = any(token.part == "figure" for token in a)
        return bool(_ALSO.search(asked) and lacking(a, b)) and not (is_a_measure or _takes_back(asked))

    def _score(self, old: Entry, new: Entry) -> float:
        """How surely a new entry rewrites an old one; 0 if it doesn't."""
        if forms.exact(old.text) == forms.exact(new.text):
            return _SAME_TEXT
        if set(old.marks.replaces) & set(new.marks.replaces):
            return _SAME_SUBJECT + _shared(_words(old.text), _words(new.text))
        if old.key[1] != new.key[1] and old.topic and new.topic and self._has_heading(old):
            return 0
        if self._is_an_addition(old, new):
            return 0
        a, b = _words(_claim(old)), _words(_claim(new))
        common, is_in_place = _shared(a, b), (old.key, new.key) in self._in_place
        if _same_subject(old, new):
            # In a wholly new task, "root cause" is another thing. A number or a name is a value of one.
            is_a_value = all(_specific(_words(_value(each))) for each in (old, new))
            return _SAME_SUBJECT + common if is_a_value or not self._has_moved_on else 0
        if max(len(old.text), len(new.text)) > statements.LONGEST or not (common or is_in_place):
            return 0
        is_changed = _takes_back(self._asked(new)) or _takes_back(new.text)
        if _are_two_things(old, new):
            return 0
        if not statements.may_be_versions(old.text, new.text):
            # What looks like another subject may be the value, as in "Use Redis for the queue".
            only = lacking(a, b) + lacking(b, a)
            is_one_name = len(a) == len(b) and [token.part for token in only] == ["name", "name"]
            is_one_value = is_one_name or (a[:3] == b[:3] and common >= 0.5 and not _specific(only))
            is_swapped = is_one_value and is_in_place and (is_changed or old.section == "decisions")
            return _SAME_FRAME + common if is_swapped else 0
        if _restates(old.text, new.text) or (not lacking(a, b) and len(a) > 1):
            return _SAME_FRAME + common
        one_value = any(
            statements.may_conflict(*texts, is_fact=old.section == "facts")
            for texts in ((old.text, new.text), (_claim(old), _claim(new)))
        )
        if one_value and common >= 0.5 and (is_in_place or is_changed):
            return _SAME_FRAME + common
        if not (is_in_place or (is_changed and old.section == new.section)):
            return 0
        if self._has_moved_on or (_adds(f"{old.text} {new.text}") and not is_changed):
            return 0
        closeness = self._closeness(_claim(old), _claim(new))
        # "Now" changes a wish. Among facts, it as often opens another topic.
        is_hinted = old.section != "facts" and lexicon.pattern("CHANGE").search(self._asked(new))
        if is_in_place and (is_changed or is_hinted):
            least = _RELATED
        else:
            least = NEAR if common > 0.34 or is_changed else 2 * NEAR
        return closeness + is_in_place / 2 if closeness >= least else 0

    def _has_heading(self, entry: Entry) -> bool:
        """Whether an old entry's sub-heading is still there, and so was not just renamed."""
        return any(each.key[:2] == entry.key[:2] for each in self._after.entries) or self._has_moved_on

    @cached_property
    def _has_moved_on(self) -> bool:
        """Whether the notebook is about something else now, and has kept nothing."""
        old, new = (overlap.forms(each.goal or "") for each in (self._before, self._after))
        return bool(old and new) and not old & new and not self._has_kept

    @cached_property
    def _in_place(self) -> set[tuple[object, object]]:
        """The keys of old and new entries that stand between the same neighbours."""
        found: set[tuple[object, object]] = set()
        for section in _SECTIONS:
            old, new = (
                [e.key for e in n.entries if e.section == section] for n in (self._before, self._after)
            )
            for how, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
                found |= {(one, other) for one in old[a:b] for other in new[c:d] if how == "replace"}
        return found


def _restates(old: str, new: str, *, ask: cross_encoders.Nli | None = None) -> bool:
    """Whether two texts say the same, give or take some plain words. The model to `ask` has a say."""
    a, b = tokenised(old), tokenised(new)
    only_a, only_b = lacking(a, b), lacking(b, a)
    negated = [any(token.part == "negation" for token in each) for each in (a, b)]
    if _specific(only_a + only_b) or negated[0] != negated[1]:
        return False
    if not (only_a and only_b):
        in_order = [t.text for t in _specific(a)] == [t.text for t in _specific(b)]
        return in_order and 2 * len(only_a + only_b) <= max(len(_words(old)), len(_words(new)))
    if not ask or max(len(old), len(new)) > statements.LONGEST:
        return False
    if _specific(a):  # The numbers and the names are the same.
        answer = ask.infer(old, new) if statements.may_conflict(old, new) else cross_encoders.Inference(0, 0)
        return answer is not None and answer.contradicts < _CONTRADICTS
    return statements.may_repeat(old, new) and mean_the_same(new, old, ask)


def _takes_back(text: str) -> bool:
    """Whether a text has a word of change that is more than emphasis."""
    return bool(lexicon.pattern("CHANGE").search(lexicon.pattern("EMPHASIS").sub(" ", text)))


def _claim(entry: Entry) -> str:
    """An entry's text without its reason, which changes with it, and "the user", which many entries share."""
    claim = lexicon.pattern("BECAUSE").split(entry.text)[0].rstrip(" ,，")
    return _THE_USER.sub("", claim) or entry.text


def _adds(text: str) -> bool:
    """Whether a text speaks of what there can be many of, such as likings."""
    return any(token.text in listed("MANY_VALUED") for token in tokenised(text))


def _are_two_things(old: Entry, new: Entry) -> bool:
    """Whether two entries differ as "staging port" and "production port" do, and not only in a value."""
    a, b = (_words(real_subject(each.subject) or "") for each in (old, new))
    if lacking(a, b) and lacking(b, a) and _shared(a, b):
        return True
    a, b = _words(_claim(old)), _words(_claim(new))
    own = [(lacking(one, other), one) for one, other in ((a, b), (b, a))]

    def differs_around(word: StatementWord, only: StatementWords, words: StatementWords) -> bool:
        at = next((n for n, each in enumerate(words) if each.forms & word.forms), 0)
        head = [each in only for each in words[:at]]
        return any(head[:2]) and sum(head) <= 2 and any(each in only for each in words[at:])

    return any(all(differs_around(word, *side) for side in own) for word in a[:5])


def _same_subject(old: Entry, new: Entry) -> bool:
    one, other = (forms.subject(real_subject(each.subject) or "") for each in (old, new))
    return bool(one) and one == other


def _value(entry: Entry) -> str:
    """An entry's text without its subject."""
    return entry.text.removeprefix(real_subject(entry.subject) or "")


def _words(text: str) -> StatementWords:
    return tuple(token for token in tokenised(text) if token.counts)


def _specific(tokens: StatementWords) -> StatementWords:
    return tuple(token for token in tokens if token.part in ("name", "figure", "sign"))


def _shared(tokens: StatementWords, other: StatementWords) -> float:
    """The share of some words that the `other` text has too."""
    return 1 - len(lacking(tokens, other)) / len(tokens) if tokens else 0
