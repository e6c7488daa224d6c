"""What the words of two statements rule out. They never conclude a merge or a dispute: a model does.

An NLI model overlooks a changed number or name, and calls nearly any two different statements a
contradiction, even about different things. So it is asked only what these rules leave open.
"""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher

from cuaderno.language import lexicon, overlap
from cuaderno.language.analyser import folded
from cuaderno.language.lexicon import listed
from cuaderno.language.overlap import PAUSES, StatementWord, StatementWords, lacking, located, tokenised

LONGEST = 1_200
"""The longest text to compare. In a longer one a model overlooks words, and aligning two is quadratic."""
_SPECIFIC = ("name", "figure")
_VERBS = listed("VERBS") | {":", "="}
_UNITS = listed("UNITS") | {"kb", "mb", "gb", "tb", "%", "$", "€"}
_PIECE = re.compile(r"\w+|[/*] (?=\w)|[^\w\s]")  # `/ tmp` is not `/tmp`.
_FINAL_STOP = re.compile(r"(?<=[^\s.])[.。!]\s*$")
_DATE = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/]\d\d?[-/]\d{4}")


@dataclass(frozen=True)
class Swap:
    """What to ask a model about two statements that differ in a name or number, and in their wording too."""

    with_old_value: str
    """The new statement with the known one's value. They conflict only if this repeats the known one."""
    without_names: tuple[str, str] | None
    """Both with the name left out. A shared name makes a model take "hosted in" for "programmed in"."""


def may_repeat(known: str, new: str) -> bool:
    """Whether `new` could say the same as `known`.

    Not if a number, name, sign, unit, comma or meaningful capital differs, or the thing spoken of.
    """
    a, b = tokenised(known), tokenised(new)
    if _plain(a) == _plain(b):
        return not _differ_in_spelling(known, new)
    only_a, only_b = lacking(a, b), lacking(b, a)
    if _of(a, "figure", "sign") != _of(b, "figure", "sign") or (_of(only_a, "name") and _of(only_b, "name")):
        return False
    if all(len(each) > 2 and each[-2].text == ":" for each in (a, b)) and only_a and only_b:
        return False  # Two one-word values, as in "region: west".
    if all(any(len(each.text) < 3 and each.text in _UNITS for each in only) for only in (only_a, only_b)):
        return False
    return not _same_of_another(a, b) and not _differ_in_spelling(known, new)


def may_conflict(known: str, new: str, *, is_fact: bool = True) -> bool | Swap:
    """Whether `new` could contradict `known`: only if both give one thing different values.

    A `Swap` means that it depends on a model's answers. What isn't a fact is often a command, with no
    subject.
    """
    a, b = tokenised(known), tokenised(new)
    only_a, only_b = lacking(a, b), lacking(b, a)
    if _plain(a) == _plain(b) or (_is_label(a, only_a) and _is_label(b, only_b)):
        return False
    if _other_subject(a, b, is_fact):
        return _same_post(a, b)
    negated = bool(_of(a, "negation")) != bool(_of(b, "negation"))
    moved = _uses(only_a + only_b, listed("MOVES")) or bool(_of(a, "aside")) != bool(_of(b, "aside"))
    if moved or (negated and not (only_a and only_b)):
        return True
    if not (only_a and only_b) or (is_fact and _may_both_hold(known, new, only_a + only_b)):
        return False
    reworded = all(_of(only, "word") and _of(only, *_SPECIFIC) for only in (only_a, only_b))
    if (not reworded or _of(only_a, "figure")) and _one_value_differs(a, b):
        return True
    return (reworded and _swap(known, new)) or False


def may_deny(known: str, new: str) -> bool:
    """Whether `new` could deny the wish `known`: only if it takes the other stance on most of its words."""
    wanted = set(overlap.stances(tokenised(lexicon.pattern("ABOUT_WISHING").sub(" ", known))))
    return overlap.opposed(wanted, new) > 0.5


def may_be_versions(known: str, new: str) -> bool:
    """Whether `new` could be a later version of `known`.

    Not if their subjects name different things, or if they say the same of two subjects.
    """
    a, b = tokenised(known), tokenised(new)
    (head_a, _), (head_b, _) = _subject(a, True), _subject(b, True)
    only_a, only_b = lacking(head_a, b), lacking(head_b, a)
    if not (only_a and only_b):
        return True
    rest_a, rest_b = _predicate(a), _predicate(b)
    same_predicate = rest_a[:3] == rest_b[:3] and rest_a[0].text != ":" if rest_a else False
    return not same_predicate and not (_of(only_a, *_SPECIFIC) and _of(only_b, *_SPECIFIC))


def _same_of_another(a: StatementWords, b: StatementWords) -> bool:
    """Whether they say the same of two things, which a model overlooks when the rest is alike."""
    (head_a, _), (head_b, _) = _subject(a, True), _subject(b, True)
    return bool(lacking(head_a, b) and lacking(head_b, a)) and _predicate(a)[:1] == _predicate(b)[:1]


def _plain(tokens: StatementWords) -> list[str]:
    return [each.text for each in tokens if each.part == "name" or each.text not in PAUSES | {"the"}]


def _of(tokens: StatementWords, *parts: str) -> list[str]:
    return [token.text for token in tokens if token.part in parts]


def _uses(tokens: StatementWords, words: frozenset[str]) -> bool:
    return any(token.text in words for token in tokens)


def _differ_in_spelling(known: str, new: str) -> bool:
    """Whether the same words differ in a mark or an accent, or in letter case where that may matter."""
    one, other = (_PIECE.findall(_FINAL_STOP.sub("", text)) for text in (known, new))
    typed = {"".join(each).casefold() for each in (one, other)}
    if len(typed) > 1 and len({re.sub(r"\W", "", folded(each)) for each in typed}) == 1:
        return True
    spelt = {word.casefold(): word for word in other[1:]}
    return any(
        len(word) < 3 or not word.isalpha() or word == one[-1] or one[at] in "-/.`$\"'"
        for at, word in enumerate(one[1:])
        if word not in other and word.casefold() in spelt
    )


def _may_both_hold(known: str, new: str, differing: StatementWords) -> bool:
    """Whether they tell of two things that somebody likes or has, or of two events."""
    a, b = tokenised(known), tokenised(new)
    many = listed("MANY_VALUED")
    if _uses(a + b, many) or all(map(lexicon.pattern("OCCASION").search, (known, new))):
        return True
    return any(_DATE.fullmatch(each.text) for each in differing) and not _uses(a, _VERBS - {"was", "were"})


def _swap(known: str, new: str) -> Swap | None:
    """The `Swap` for two statements, or None unless each differs from the other by one value."""
    values, nameless = [], []
    for text, other in ((known, new), (new, known)):
        differing = [each for each in lacking(tokenised(text), tokenised(other)) if each.part in _SPECIFIC]
        tokens = located(text)
        places = [(place, match) for place, (token, match) in enumerate(tokens) if token in differing]
        if not places or places[-1][0] - places[0][0] >= len(places):  # Not one value in one piece.
            return None
        whole, start, end = places[0][1].string, places[0][1].start(), places[-1][1].end()
        values.append((whole[:start], whole[start:end], whole[end:]))
        if all(each.part == "name" for each in differing):
            # The "in" before a name goes with it.
            ends = (match.end() for token, match in tokens[: places[0][0]] if token.part != "grammar")
            nameless.append((whole[: max(ends, default=0)] + whole[end:]).strip().rstrip(".。") + ".")
    with_old_value = values[1][0] + values[0][1] + values[1][2]
    return Swap(with_old_value, (nameless[0], nameless[1]) if len(nameless) == 2 else None)


def _is_label(tokens: StatementWords, differing: StatementWords) -> bool:
    """Whether a differing number tells things apart, as in "server 2", and is no measure of one thing."""
    for place, token in enumerate(tokens):
        # "The service listens on port 80", but not "a note on item 3".
        follows_a_clause = sum(each.counts for each in tokens[:place]) > 1
        if token.text in _VERBS or (token.text in listed("BEFORE_A_VALUE") and follows_a_clause):
            break
        if token.part == "figure" and token in differing:
            after_verb = place > 1 and _is_verb_like(tokens[place - 1])
            return not after_verb and not _uses(tokens[place + 1 : place + 2], _UNITS)
    return False


def _is_verb_like(token: StatementWord) -> bool:
    return token.part == "word" and token.text.endswith(("s", "ed"))


def _start(tokens: StatementWords) -> int:
    return next((place for place, token in enumerate(tokens) if token.counts), len(tokens))


def _subject(tokens: StatementWords, is_fact: bool) -> tuple[StatementWords, bool]:
    """The words before the verb, and whether that verb was recognised for sure."""
    start = _start(tokens)
    if _uses(tokens[:start], listed("PRONOUNS")):
        return (), False
    rest = tokens[start:]
    for place, token in enumerate(rest):
        if place and token.text in _VERBS and token.part != "name":
            return rest[:place], True
    if not is_fact or not rest:
        return (), False
    if not rest[0].text.isascii() and len(rest[0].text) == 1:
        return rest[:2], False
    for place, token in enumerate(rest[1:7], 1):
        if token.text in _UNITS:
            break
        if _is_verb_like(token) and rest[place - 1].part != "grammar":
            return rest[:place], False
    end = 1
    while end < len(rest) and (rest[end].part in _SPECIFIC or _uses(rest[end - 1 : end + 1], listed("OF"))):
        end += 1
    # With nothing left to say of it, that was a verb and its object, as in "Uso Vim".
    return rest[: end if any(each.counts for each in rest[end:]) else 1], False


def _predicate(tokens: StatementWords) -> StatementWords:
    """What a fact says after its subject."""
    return tokens[_start(tokens) + len(_subject(tokens, True)[0]) :]


def _other_subject(a: StatementWords, b: StatementWords, is_fact: bool) -> bool:
    """Whether the two statements speak of different things."""
    (head_a, sure_a), (head_b, sure_b) = _subject(a, is_fact), _subject(b, is_fact)
    only_a, only_b = lacking(head_a, head_b or b), lacking(head_b, head_a or a)
    if sure_a and sure_b:
        return bool(only_a or only_b)
    # A guessed subject may run on into its verb, so the longer one may have plain words left over.
    shorter = only_a if len(head_a) < len(head_b) else only_b
    openers = head_a[:1] + head_b[:1]
    return bool(shorter) or any(each.part != "word" or each in openers for each in only_a + only_b)


def _same_post(a: StatementWords, b: StatementWords) -> bool:
    """Whether they name two holders of what has one, as in "Ana is the lead" and "Bo is the lead"."""
    opening = " ".join(each.text for each in _predicate(a)[:2])
    return _plain(_predicate(a)) == _plain(_predicate(b)) and opening in (
        "is the",
        "is our",
        "es el",
        "es la",
    )


def _one_value_differs(a: StatementWords, b: StatementWords) -> bool:
    """Whether they differ in one place only. "Postgres for orders" and "Redis for sessions" don't."""
    matcher = SequenceMatcher(None, [each.text for each in a], [each.text for each in b], autojunk=False)
    only_a, only_b = (frozenset(each.text for each in only) for only in (lacking(a, b), lacking(b, a)))
    swaps = [
        (start, end)
        for _, start, end, other_start, other_end in matcher.get_opcodes()
        if _uses(a[start:end], only_a) and _uses(b[other_start:other_end], only_b)
    ]
    if not swaps:
        return True
    (start, end), (last, _) = swaps[0], swaps[-1]
    before = tuple(each for each in a[:start] if each.text not in listed("ARTICLES"))
    if len(before) > 2 and before[-1].text in listed("CONDITIONS") and not _uses(before, _VERBS):
        return False
    between = listed("OF") | listed("ARTICLES") | PAUSES
    return all(each.part == "name" or each.text in between for each in a[end:last])
