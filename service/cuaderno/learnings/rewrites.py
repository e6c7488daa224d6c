"""Which new entry of a notebook took the place of which old one, as against one that was only pruned.

The writer has taken the old entry out, so the question is not whether both can hold, but whether the new one
speaks of the same thing. In doubt it doesn't: both learnings stay, and the writer is shown the old one.
"""

import re
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher

from cuaderno.core.caching import cached_property
from cuaderno.language import forms, lexicon, overlap, statements
from cuaderno.language.lexicon import listed
from cuaderno.language.tokens import Token, Tokens, lacking, tokenised
from cuaderno.learnings.comparison import NEAR, mean_the_same
from cuaderno.learnings.promotion import real_subject
from cuaderno.models import nli
from cuaderno.notebook.entries import Entry, Notebook

_MOVED, _SAME_SUBJECT, _SAME_FRAME = 6, 4, 2
"""A pair's score is one of these, or none, plus how much the two have in common."""
_SECTIONS = ("decisions", "facts", "preferences")
"""A source is known by its name, so its entry keeps its key."""
_RELATED, _CONTRADICTS = 0.28, 0.8
_THE_USER = re.compile(r"^(?:(?:the )?user(?:['’]s)?|(?:el|la) usuari[oa])\W+|^用户的?", re.IGNORECASE)
_ALSO = re.compile(
    r"(?<=\w )also\b|\btoo(?:[,.!]|$)|\b(?:as well|another|también|además)\b|也|还(?!是)|另外", re.IGNORECASE
)


class Rewrites:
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
        """For each new entry that rewrites one of these, the old one."""
        added = [each for each in self.added if each.section in _SECTIONS and not each.marks.withdraws]
        scored = [(self._score(old, new), old, new) for old in gone for new in added]
        found: dict[Entry, Entry] = {}
        for score, old, new in sorted(scored, key=lambda each: -each[0]):
            if score and new not in found and old not in found.values():
                found[new] = old
        return found

    def moved_to_the_task(self, old: Entry) -> Entry | None:
        """The new entry under This task that says it."""
        words = _words(old.text)
        for new in (each for each in self.added if each.section == "task"):
            is_most_of_it = overlap.weight(words) >= 0.3 * overlap.weight(_words(new.text))
            kept = _shared(_words(_value(old)), _words(new.text))
            if _same_subject(old, new) or (is_most_of_it and kept >= 0.75):
                return new
        return None

    def is_added_to(self, old: Entry) -> bool:
        """Whether a new entry of its section came with the person's "also", and so stands beside it."""
        return any(new.section == old.section and self._is_an_addition(old, new) for new in self.added)

    def _is_an_addition(self, old: Entry, new: Entry) -> bool:
        asked, a, b = self._asked(new), _words(_value(old)), _words(_value(new))
        is_a_measure = any(token.part == "figure" for token in a)
        return bool(_ALSO.search(asked) and lacking(a, b)) and not (is_a_measure or takes_back(asked))

    def _score(self, old: Entry, new: Entry) -> float:
        if forms.exact(old.text) == forms.exact(new.text):
            return _MOVED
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
        is_changed = takes_back(self._asked(new)) or takes_back(new.text)
        if _are_two_things(old, new):
            return 0
        if not statements.may_be_versions(old.text, new.text):
            # What looks like another subject may be the value, as in "Use Redis for the queue".
            only = lacking(a, b) + lacking(b, a)
            is_one_name = len(a) == len(b) and [token.part for token in only] == ["name", "name"]
            is_one_value = is_one_name or (a[:3] == b[:3] and common >= 0.5 and not _specific(only))
            is_swapped = is_one_value and is_in_place and (is_changed or old.section == "decisions")
            return _SAME_FRAME + common if is_swapped else 0
        if restates(old.text, new.text) or (not lacking(a, b) and len(a) > 1):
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
        """Whether its sub-heading is still there, and so was not just renamed."""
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
            old, new = ([e.key for e in each.entries if e.section == section] for each in self._notebooks)
            for how, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
                found |= {(one, other) for one in old[a:b] for other in new[c:d] if how == "replace"}
        return found

    @property
    def _notebooks(self) -> tuple[Notebook, Notebook]:
        return self._before, self._after


def restates(old: str, new: str, *, ask: nli.Nli | None = None) -> bool:
    """Whether it says the same, give or take some plain words. The model to `ask` has a say."""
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
        answer = ask.infer(old, new) if statements.may_conflict(old, new) else nli.Inference(0, 0)
        return answer is not None and answer.contradicts < _CONTRADICTS
    return statements.may_repeat(old, new) and mean_the_same(new, old, ask)


def takes_back(text: str) -> bool:
    """Whether it has a word of change that is more than emphasis."""
    return bool(lexicon.pattern("CHANGE").search(lexicon.pattern("EMPHASIS").sub(" ", text)))


def _claim(entry: Entry) -> str:
    """Without its reason, which changes with it, and without "the user", whom unrelated entries share."""
    claim = lexicon.pattern("BECAUSE").split(entry.text)[0].rstrip(" ,，")
    return _THE_USER.sub("", claim) or entry.text


def _adds(text: str) -> bool:
    return any(token.text in listed("MANY_VALUED") for token in tokenised(text))


def _are_two_things(old: Entry, new: Entry) -> bool:
    """As "staging port" and "production port" are, or "sister lives in Oslo" and "brother lives in Rome"."""
    a, b = (_words(real_subject(each.subject) or "") for each in (old, new))
    if lacking(a, b) and lacking(b, a) and _shared(a, b):
        return True
    a, b = _words(_claim(old)), _words(_claim(new))
    own = [(lacking(one, other), one) for one, other in ((a, b), (b, a))]

    def differs_around(word: Token, only: Tokens, words: Tokens) -> bool:
        at = next((n for n, each in enumerate(words) if each.forms & word.forms), 0)
        head = [each in only for each in words[:at]]
        return any(head[:2]) and sum(head) <= 2 and any(each in only for each in words[at:])

    return any(all(differs_around(word, *side) for side in own) for word in a[:5])


def _same_subject(old: Entry, new: Entry) -> bool:
    one, other = (forms.subject(real_subject(each.subject) or "") for each in (old, new))
    return bool(one) and one == other


def _value(entry: Entry) -> str:
    return entry.text.removeprefix(real_subject(entry.subject) or "")


def _words(text: str) -> Tokens:
    return tuple(token for token in tokenised(text) if token.counts)


def _specific(tokens: Tokens) -> Tokens:
    return tuple(token for token in tokens if token.part in ("name", "figure", "sign"))


def _shared(tokens: Tokens, other: Tokens) -> float:
    return 1 - len(lacking(tokens, other)) / len(tokens) if tokens else 0
