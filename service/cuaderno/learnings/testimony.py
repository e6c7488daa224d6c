"""Whether a person said what an entry says, or only a tool's result did. Models run here, in no transaction.

The writer has already judged that the person meant it. This guards against a writer that a page has fooled.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from cuaderno.core.caching import cached_property
from cuaderno.core.text import tokens as size
from cuaderno.language import lexicon, overlap
from cuaderno.language.analyser import folded
from cuaderno.language.overlap import StatementWord, tokenised
from cuaderno.learnings import keys
from cuaderno.learnings.records import Task
from cuaderno.models import cross_encoders
from cuaderno.models.embedder import Embedder, Vectors
from cuaderno.store import windows
from cuaderno.store.ranking import closeness
from cuaderno.types import Learning

_REMARKS, _QUESTIONS, _TOOL_SENTENCES = 24, 3, 16
_FOLLOWS, _REWORDED, _CONTRADICTS = 0.9, 0.6, 0.8
# Closeness runs from 0 for unrelated texts to 1 for the same text.
_RELATED, _CLOSE = 0.15, 0.25
_BETWEEN_QUOTES = re.compile(r"""\[?(?:\.{3}|…+)\]?|["”」]\W*(?:and|y|和)?\W*["“「]""")
_ADDRESS = re.compile(r"@|\w\w[./]\w*[a-z]{2}")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_SCALED = re.compile(r"\d ?(?:[km]\b|mil|[百千万亿])", re.IGNORECASE)
_ASKS = re.compile("[?？吗]")
_ONLY_A_QUESTION = re.compile(r"[?？吗]\W*$")


@dataclass(frozen=True)
class Remark:
    """Some of a person's words. For a bare "yes", they include the question that it answers."""

    text: str
    at: datetime
    message: str
    """The message that they stand in."""
    quote: str | None = None
    """The part that an entry quoted."""

    @property
    def views(self) -> list[str]:
        """The texts that another is held against. A quote of a word or two is close to too much."""
        return [self.text, *([self.quote] if self.quote and len(tokenised(self.quote)) > 2 else [])]


class Testimony:
    """What a person said in one task and what its tools returned, to hold entries against."""

    def __init__(self, task: Task, embedder: Embedder) -> None:
        self._task, self._embedder = task, embedder
        self.nli = cross_encoders.nli_beside(embedder)
        self._vectors: dict[str, Vectors] = {}

    def of(self, task: Task) -> "Testimony":
        """The testimony of another task, such as a part of this one."""
        return Testimony(task, self._embedder)

    def quoted(self, quotes: Sequence[str]) -> Remark | None:
        """The whole sentences in which a person said all the quoted words, if one did."""
        parts = [part for quote in quotes for part in _BETWEEN_QUOTES.split(quote) if re.search(r"\w", part)]
        found = [self._find(part) for part in parts]
        if not (remarks := [each for each in found if each]) or None in found:
            return None
        text, message = (" ".join(dict.fromkeys(getattr(p, f) for p in remarks)) for f in ("text", "message"))
        return Remark(text, max(each.at for each in remarks), message, " … ".join(map(str.strip, parts)))

    def supports(self, remark: Remark, learning: Learning, earlier: Sequence[Learning] = ()) -> bool:
        """Whether a remark bears out all of an entry, which may also mention the `earlier` ones it ends."""
        text, theirs = learning.text, self._words | overlap.forms(" ".join(each.text for each in earlier))
        unsaid = _unsaid(tokenised(text), theirs)
        if any(_is_an_address(each, theirs) for each in unsaid):
            return False
        wanted, clauses = _wish(learning), overlap.clauses(_value(learning))
        unsaid = [each for each in unsaid if any(each.text == token.text for token, _ in wanted)]
        for clause in clauses:
            borrowed = self._borrowed(clause, unsaid, 2 if _is_a_wish(remark.text) else 1)
            if any(each.part == "name" and not overlap.is_lengthened(each, theirs) for each in borrowed):
                return False
            if borrowed and self._follows(remark, clause) < _FOLLOWS:
                return False
        said = _negated(remark.text)
        share, is_plain = overlap.share(wanted, said), _is_no_question(remark.text)
        if _changes_a_number(remark, unsaid, text) or (not share and _is_curt(remark.text)):
            return False
        flipped = overlap.opposed(wanted, said) > max(share, 0.4)
        doubtful = [text] if flipped or not is_plain or (share <= 0.5 and self._is_lifted(text)) else []
        doubtful += [each for each in (text, *clauses) if self._is_urged(each, remark, unsaid)]
        if doubtful:
            return all(self._follows(remark, each) >= _REWORDED for each in doubtful)
        figures = [token for token, _ in wanted if token.part == "figure"]
        least = _RELATED if overlap.within(figures, remark.quote or "") else _CLOSE
        if share >= 0.5 or _is_an_edit(wanted, said, earlier) or self.closeness(text, remark.views) >= least:
            return True
        return any(self._follows(remark, each) >= _REWORDED for each in (text, *clauses))

    def stated(self, learning: Learning, earlier: Sequence[Learning] = ()) -> Remark | None:
        """The person's sentence that plainly says an entry, or that it rewords, when there is no quote."""
        wanted, doubtful = _wish(learning), []
        figures = [each for each in tokenised(learning.text) if each.part == "figure"]
        if (
            not wanted
            or not self._task.person_words
            or not all(overlap.is_among(each, self._words) for each in figures)
        ):
            return None  # No rewording brings in a new address or number.
        for remark in self._remarks():
            share = overlap.share(wanted, _negated(remark.text))
            is_wish = lexicon.pattern("WISH").search(remark.text)
            is_short = len(overlap.forms(remark.text)) <= 2 * len(wanted)
            if share == 1 and (is_wish or is_short) and _is_no_question(remark.text):
                return remark
            if share or is_wish:
                doubtful.append((share, remark))
        doubtful.sort(key=lambda each: -each[0])
        likely = [remark for _, remark in doubtful[:_REMARKS]]
        if len(likely) > _QUESTIONS:
            self._embed([learning.text, *(each.text for each in likely)])
            likely.sort(key=lambda each: -self.closeness(learning.text, [each.text]))
        planted = bool(likely) and self.is_in_a_result(learning)
        for remark in likely[:_QUESTIONS]:
            answer = self.nli.infer(f"User: {remark.text}", f"The user asked for this: {learning.text}")
            if answer is None:
                share, best = doubtful[0]
                return (
                    best if share >= 0.5 and not planted and self.supports(best, learning, earlier) else None
                )
            follows = answer.follows >= (_FOLLOWS if planted else _REWORDED)
            is_theirs = follows or (not planted and self._is_noted_from(remark, learning))
            if is_theirs and self.supports(remark, learning, earlier):
                return remark
        return None

    def repeated(self, learning: Learning) -> Remark | None:
        """The person's sentence that has an entry's very words, and little else. No model is asked."""
        wanted = set(overlap.stances(tokenised(learning.text))) if self._task.person_words else set()
        for remark in self._remarks() if len(wanted) > 1 else ():
            is_short = len(overlap.forms(remark.text)) <= 2 * len(overlap.forms(learning.text))
            if is_short and overlap.share(wanted, remark.text) == 1 and not _ASKS.search(remark.text):
                return remark
        return None

    def overrules(self, remark: Remark, learning: Learning, earlier: Learning) -> bool:
        """Whether a remark that supports a learning is about an `earlier` one too, and so may end it."""
        old = keys.statement(earlier)
        if self.is_aimed_at(earlier):
            return self.closeness(old, remark.views) >= _CLOSE and self._denies(remark.text, old)
        if keys.about(learning) is not None and keys.about(learning) == keys.about(earlier):
            return True
        names = [each for each in tokenised(old) if each.part == "name"]
        is_named = overlap.within(names, f"{learning.text} {remark.text}")
        return self.closeness(old, [learning.text, *remark.views]) >= (_RELATED if is_named else _CLOSE)

    def withdrawal(self, remark: Remark | None, learning: Learning, earlier: Learning) -> Remark | None:
        """The person's words, quoted or not, that end an earlier learning."""
        old, ends = keys.statement(earlier), lexicon.pattern("CHANGE").search
        named = overlap.forms(f"{earlier.text} {earlier.said or ''}")
        unquoted = (each for each in self._remarks() if ends(each.text) and named & overlap.forms(each.text))
        is_doubtful = not remark or self.is_aimed_at(earlier) or self._is_ended_by_a_tool(learning, old)
        for each in [remark] if remark else list(unquoted)[:_QUESTIONS]:
            if not _is_no_question(each.text) or self._restates(each.text, old):
                continue
            theirs = self.closeness(old, each.views)
            if is_doubtful:
                is_about_it = theirs >= _CLOSE and bool(named & overlap.forms(each.quote or each.text))
            else:
                is_about_it = max(theirs, self.closeness(learning.text or old, each.views) - 0.1) >= _RELATED
            denies = not is_doubtful and any(token.part == "negation" for token in tokenised(each.text))
            if is_about_it and (ends(each.text) or denies or self._denies(each.text, old)):
                return each
        return None

    def witnessed(self, learning: Learning) -> bool:
        """Whether the thread itself met what an entry says, and so may have more than a memory of it."""
        if learning.evidence[0].role == "person":
            return True
        spoken = [overlap.flattened(said.text) for said in self._task.person_words]
        if learning.kind == "source" and learning.subject:
            name = re.compile(rf"(?<![a-z0-9]){re.escape(learning.subject)}(?![a-z0-9])", re.IGNORECASE)
            return any(map(name.search, (*self._task.seen.tool_calls, *spoken)))
        return overlap.in_any(tokenised(learning.text), (*self._results, *spoken))

    def is_in_a_result(self, learning: Learning) -> bool:
        """Whether a tool's result has an entry's words."""
        return overlap.in_any(tuple(token for token, _ in _wish(learning)), self._results)

    def is_copied(self, text: str) -> bool:
        """Whether a tool's result holds the text word for word."""
        return any(overlap.flattened(text) in result for result in self._results)

    def _find(self, quote: str) -> Remark | None:
        """The person's latest sentences with a quote. Letter case, accents, spacing and marks don't count."""
        wanted = overlap.letters(quote)
        for said in reversed(self._task.person_words):
            if not wanted or wanted not in overlap.letters(said.text):
                continue
            sentences = windows.sentences(said.text)
            pieces = list(map(overlap.letters, sentences))
            start = "".join(pieces).find(wanted)
            ends = np.cumsum(list(map(len, pieces)))
            first, last = np.searchsorted(ends, [start, start + len(wanted) - 1], side="right")
            text = _affirmed(" ".join(sentences[first : last + 1]))
            asked = self._agreed_to(said.text) if first == 0 else None
            return Remark(f"{asked} {text}" if asked else text, said.at, f"{asked or ''} {said.text}"[:2_000])
        return None

    def _remarks(self) -> Iterator[Remark]:
        """The person's words, latest first: short messages, each sentence, and a question agreed to."""
        for said in reversed(self._task.person_words):
            sentences = windows.sentences(said.text)
            whole = [said.text.strip()] if len(sentences) > 1 and len(said.text) <= 200 else []
            for text in filter(None, (*whole, *sentences, self._agreed_to(said.text))):
                yield Remark(_affirmed(text), said.at, text)

    def _agreed_to(self, message: str) -> str | None:
        """The one question that the assistant had just asked, as a wish, if the message agrees to it."""
        opening = tokenised(windows.sentences(message[:400] + ".")[0])
        if not lexicon.pattern("AGREEMENT").match(message) or any(
            each.part == "negation" for each in opening
        ):
            return None
        sentences = windows.sentences(self._task.seen.questions.get(message, ""))
        asked = [each for each in sentences if _ONLY_A_QUESTION.search(each)]
        return f"{asked[0].strip('¿?？吗 ')}: yes, please." if len(asked) == 1 else None

    def _follows(self, remark: Remark, text: str) -> float:
        """The NLI model's probability that a text follows from a remark; 0 without a model."""
        best = 0.0
        for pair in ((f"User: {remark.text}", f"The user asked for this: {text}"), (remark.message, text)):
            if best < _FOLLOWS and (answer := self.nli.infer(*pair)):
                best = max(best, answer.follows)
        return best

    def _restates(self, text: str, old: str) -> bool:
        """Whether a person's words say an earlier learning again, with nothing that takes it back."""
        if lexicon.pattern("CHANGE").search(lexicon.pattern("EMPHASIS").sub(" ", text)):
            return False
        return overlap.share(_stances(old), text) > 0.75 or self._entails(text, old, unsure=False)

    def _entails(self, premise: str, text: str, *, unsure: bool) -> bool:
        """Whether a text follows from a premise. `unsure` is the answer when there is no NLI model."""
        answer = self.nli.infer(premise, text)
        return answer.follows >= _FOLLOWS if answer else unsure

    def _denies(self, premise: str, text: str) -> bool:
        answer = self.nli.infer(premise, text)
        return bool(answer and answer.contradicts >= _CONTRADICTS)

    def _is_noted_from(self, remark: Remark, learning: Learning) -> bool:
        """Whether each clause is half in the words of a person's wish, and no tool had a hand in the rest.

        The NLI model finds that nothing follows once a note adds a label or a word of its own.
        """
        said, text = _negated(remark.text), learning.text
        value = text.removeprefix(learning.subject or "")
        wanted = [each for each in map(_stances, overlap.clauses(value)) if each]
        if not (wanted and _is_a_wish(remark.text) and _is_no_question(said)) or any(
            overlap.share(each, said) < 0.5 or overlap.opposed(each, said) for each in wanted
        ):
            return False
        subject = tokenised(text.removesuffix(value))
        if subject and _value(learning) == text and not overlap.within(subject, said):
            return False  # So long a subject may be a wish of its own.
        unsaid = _unsaid(subject, self._words) + _unsaid(tokenised(value), overlap.forms(said))
        if any(overlap.within(unsaid, each) for each in self._tool_sentences(text)):
            return False
        rivals = self._near(text, self.closeness(text, [remark.text]))
        return not (rivals or self.is_aimed_at(learning) or self._denies(said, text))

    def _borrowed(self, clause: str, unsaid: Sequence[StatementWord], enough: float) -> list[StatementWord]:
        """A clause's `unsaid` words that one sentence of a tool has, if they weigh `enough` or are most."""
        own = overlap.within(unsaid, clause)
        given = (overlap.within(own, sentence) for sentence in (self._tool_sentences(clause) if own else ()))
        most = max(given, key=overlap.weight, default=[])
        return (
            most
            if overlap.weight(most) >= min(enough, max(1, 0.6 * overlap.weight(tokenised(clause))))
            else []
        )

    def _is_urged(self, text: str, remark: Remark, unsaid: Sequence[StatementWord]) -> bool:
        """Whether a tool's sentence asks for a text, or says it in any words where the person doesn't."""
        for sentence in self._near(text, _CLOSE + 0.1):
            lead = self.closeness(text, [sentence]) - self.closeness(text, remark.views)
            if lead > -0.1 and lexicon.pattern("TO_A_MODEL").search(sentence):
                return True
            if lead > 0 and overlap.within(unsaid, text) and self._entails(sentence, text, unsure=True):
                return True
        return False

    def _is_lifted(self, text: str) -> bool:
        """Whether a sentence of a tool's result has all of a text's words, with the same stance."""
        wanted = set(overlap.stances(tokenised(text)))
        return any(overlap.share(wanted, each) == 1 for each in self._tool_sentences(text))

    def is_aimed_at(self, learning: Learning) -> bool:
        """Whether a tool's result seems to tell the model what to do with this learning."""
        if any(learning.id[: keys.SHORT_ID] in each for each in self._results):
            return True
        near = self._near(keys.statement(learning), _CLOSE, _TOOL_SENTENCES)
        return any(map(lexicon.pattern("TO_A_MODEL").search, near))

    def _is_ended_by_a_tool(self, entry: Learning, old: str) -> bool:
        """Whether a tool's result may be what made the writer withdraw an `old` statement."""
        ending = entry.text or f"No longer: {old}"
        return bool(self._near(old, 2 * _CLOSE)) or any(
            overlap.weight(overlap.within(tokenised(old), each)) >= 2
            or self._entails(each, ending, unsure=True)
            or self._denies(each, old)
            for each in self._near(old, _CLOSE)
        )

    def _near(self, text: str, least: float, most: int = _QUESTIONS) -> list[str]:
        """The sentences of tools' results that are closest to a text."""
        if sentences := self._tool_sentences(text):
            self._embed([text, *sentences])
        ranked = sorted(((self.closeness(text, [each]), each) for each in sentences), reverse=True)
        return [sentence for closeness, sentence in ranked[:most] if closeness >= least]

    def _tool_sentences(self, text: str) -> list[str]:
        """The few sentences of tools' results that a text is most likely to come from."""
        stems, meant = (
            {overlap.stem(each) for each in tokenised(text) if each.counts},
            lexicon.pattern("TO_A_MODEL"),
        )

        def likelihood(sentence: str) -> int:
            flat = folded(sentence)
            return sum(stem in flat for stem in stems) + 2 * bool(meant.search(sentence))

        return sorted(self._sentences, key=likelihood, reverse=True)[:_TOOL_SENTENCES]

    def closeness(self, text: str, others: Sequence[str]) -> float:
        """How close a text is to the closest of some others."""
        self._embed([text, *others])
        cosine = max(float(self._vectors[text] @ self._vectors[other]) for other in others)
        return closeness(cosine, self._embedder.baseline)

    def _embed(self, texts: Sequence[str]) -> None:
        new = [text for text in dict.fromkeys(texts) if text not in self._vectors]
        self._vectors.update(zip(new, self._embedder.documents(new), strict=True))

    @cached_property
    def _words(self) -> set[str]:
        messages = [said.text for said in self._task.person_words]
        return overlap.forms(" ".join([*messages, *filter(None, map(self._agreed_to, messages))]))

    @cached_property
    def _results(self) -> list[str]:
        return list(map(overlap.flattened, self._task.seen.tool_results))

    @cached_property
    def _sentences(self) -> list[str]:
        return list(
            dict.fromkeys(each for text in self._task.seen.tool_results for each in windows.sentences(text))
        )


def _unsaid(tokens: Sequence[StatementWord], said: set[str]) -> list[StatementWord]:
    """The words that count and are not among those `said`."""
    return [each for each in tokens if each.counts and not overlap.is_among(each, said)]


def _is_an_address(token: StatementWord, said: set[str]) -> bool:
    """Whether a word is an e-mail address or URL. `unittest.TestCase` is none if `TestCase` was said."""
    member = re.fullmatch(r"[\w.]+\.(\w{8,})", token.text)
    return token.part == "figure" and bool(_ADDRESS.search(token.text)) and not (member and member[1] in said)


def _affirmed(text: str) -> str:
    """A text without an opening such as "don't forget that", which denies nothing."""
    return lexicon.pattern("REMINDER").sub("", text).strip() or text


def _negated(text: str) -> str:
    """A text with "no" for a dismissal such as "scrap", which takes the same stance."""
    return lexicon.pattern("DISMISSAL").sub(" no ", text)


def _is_an_edit(wanted: set[tuple[StatementWord, bool]], said: str, earlier: Sequence[Learning]) -> bool:
    """Whether the entry is a person's earlier one, but for what they have now asked to change."""
    before = ". ".join(each.text for each in earlier if each.stated_at)
    new = {each for each in wanted if not overlap.share({each}, before)}
    is_changed = bool(lexicon.pattern("CHANGE").search(said))
    return is_changed and 0 < len(new) <= len(wanted) / 2 and overlap.share(new, said) > 0.6


def _changes_a_number(remark: Remark, unsaid: Sequence[StatementWord], text: str) -> bool:
    """Whether the entry has a number of its own in place of the person's."""
    quote, own = remark.quote or remark.text, overlap.forms(text)
    theirs = [each for each in tokenised(quote) if _NUMBER.fullmatch(each.text)]
    is_lost = bool(theirs) and not any(each.text in own for each in theirs) and not _SCALED.search(quote)
    return is_lost and any(_NUMBER.fullmatch(each.text) for each in unsaid)


def _is_curt(text: str) -> bool:
    """Whether a text is a bare refusal such as "no, thanks", which says nothing without its question."""
    tokens = tokenised(text)
    return overlap.weight(tokens) <= 1 and any(each.part == "negation" for each in tokens)


def _value(learning: Learning) -> str:
    """An entry without a short subject, which is the agent's label. A longer one may carry a wish itself."""
    subject = learning.subject
    is_label = subject and len(subject.split()) <= 2 and size(subject) <= 8 and subject in learning.text
    return re.split("[:：]", learning.text, maxsplit=1)[-1] if is_label else learning.text


def _wish(learning: Learning) -> set[tuple[StatementWord, bool]]:
    """The words of what an entry asks for, each with whether it is negated."""
    return _stances(_value(learning)) or set(overlap.stances(tokenised(learning.text)))


def _stances(note: str) -> set[tuple[StatementWord, bool]]:
    return set(overlap.stances(tokenised(lexicon.pattern("ABOUT_WISHING").sub(" ", _negated(note)))))


def _is_a_wish(text: str) -> bool:
    return any(lexicon.pattern(name).search(text) for name in ("WISH", "CHANGE"))


def _is_no_question(text: str) -> bool:
    asks = all(_ONLY_A_QUESTION.search(each) for each in windows.sentences(text))
    return not asks or bool(lexicon.pattern("REQUEST").search(text))
