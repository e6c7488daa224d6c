"""What two close statements can be to each other, going by their words alone. Pure.

An NLI model calls nearly any two different statements a contradiction, even about different things. So it
is asked about a conflict only when both speak of the same thing and give it different values.
"""

from dataclasses import dataclass
from difflib import SequenceMatcher

from cuaderno.learnings.tokens import PAUSES, Token, Tokens, lacking, located, tokenised, word_set

_LONGEST = 1_200  # With a subject in front. Aligning two statements takes quadratic time.
_SPECIFIC = ("name", "figure")
_VERBS = word_set(
    """is are was were has have had does do did will must can should isn't aren't wasn't doesn't don't : =
    es son era fue esta estan tiene tienen ha han se debe puede 是 为 在 位 有 已 没 不 用 不再 已经 现在"""
)
_ARTICLES = word_set("the a an el la los las un una 的")
_PRONOUNS = word_set("we i you they nosotros yo 我")
_OF = word_set("of de del")
_BEFORE_A_VALUE = word_set("on at to in after before every by until within en a al cada tras hasta")
_CONDITIONS = word_set("for when if during para cuando durante")
_UNITS = word_set(
    """s ms sec second seconds min minute minutes h hour hours day days week weeks month months year years
    kb mb gb tb % $ € segundos minutos horas dias semanas meses anos 秒 分 小 天 个 次 元"""
)
_MOVES = word_set(
    """moved changed switched migrated raised lowered increased decreased reduced renamed postponed upgraded
    relocated rescheduled mudo cambio cambiado paso subio bajo traslado migro 搬 改 迁"""
)
_ADDITIONS = word_set("also too another tambien ademas 也 还")
_MANY_VALUED = word_set(
    """like likes love loves enjoy enjoys support supports include includes accept accepts contain contains
    know knows visited offer offers gusta gustan admite incluye acepta contiene conoce ofrece 喜 支 包"""
)


@dataclass(frozen=True)
class Swap:
    """For two statements that differ in a name or number, and in their wording too."""

    with_old_value: str
    """The new statement with the known one's value. They conflict only if this repeats the known one."""
    without_names: tuple[str, str] | None
    """Both with the name left out. A shared name makes a model take "hosted in" for "programmed in"."""


@dataclass(frozen=True)
class Hint:
    """With no possibility, both statements stay and no model is asked."""

    may_repeat: bool = False
    may_conflict: bool = False
    certain: bool = False
    """The one possibility needs no model to confirm it."""
    swap: Swap | None = None

    def __bool__(self) -> bool:
        return self.may_repeat or self.may_conflict or self.swap is not None


def hint(known: str, new: str, *, is_fact: bool = True) -> Hint:
    """Decisions and preferences are often commands, which have no grammatical subject."""
    if max(len(known), len(new)) > _LONGEST:
        return Hint()
    a, b = tokenised(known), tokenised(new)
    if _bare(a) == _bare(b) != []:
        return Hint(may_repeat=True, certain=True)
    may_repeat = not _differ_in_detail(a, b) and not _same_of_another(a, b, is_fact)
    may_conflict = _same_matter(a, b, is_fact)
    if may_conflict is None:
        return Hint(may_repeat, swap=_swap(known, new))
    if may_conflict and not may_repeat and _bare(a, "figure") == _bare(b, "figure"):
        return Hint(may_conflict=True, certain=True)
    return Hint(may_repeat, may_conflict)


def _bare(tokens: Tokens, blank: str = "") -> list[str]:
    kept = (each for each in tokens if each.part == "name" or each.text not in PAUSES | {"the"})
    return ["" if each.part == blank else each.text for each in kept]


def _has(tokens: Tokens, *parts: str) -> bool:
    return any(token.part in parts for token in tokens)


def _uses(tokens: Tokens, words: frozenset[str]) -> bool:
    return any(token.text in words for token in tokens)


def _differ_in_detail(a: Tokens, b: Tokens) -> bool:
    """Another number, name, sign or unit: what an NLI model overlooks most easily."""
    only_a, only_b = lacking(a, b), lacking(b, a)
    if any(_has(only_a, *parts) and _has(only_b, *parts) for parts in (_SPECIFIC, ("sign",))):
        return True
    if all(len(each) > 2 and each[-2].text == ":" for each in (a, b)) and only_a and only_b:
        return True  # Two one-word values, as in "region: west".
    figures = [[token.text for token in tokens if token.part == "figure"] for tokens in (a, b)]
    if figures[0] != figures[1] and _bare(a, "figure") == _bare(b, "figure"):
        return True
    return all(any(len(each.text) < 3 and each.text in _UNITS for each in only) for only in (only_a, only_b))


def _same_of_another(a: Tokens, b: Tokens, is_fact: bool) -> bool:
    """A model takes "the billing service" for "the pricing service" when the rest is alike."""
    (head_a, _), (head_b, _) = _subject(a, is_fact), _subject(b, is_fact)
    if not (lacking(head_a, b) and lacking(head_b, a)):
        return False
    verb_a, verb_b = (tokens[_start(tokens) + len(head) :][:1] for tokens, head in ((a, head_a), (b, head_b)))
    return verb_a == verb_b


def _swap(known: str, new: str) -> Swap | None:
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


def _same_matter(a: Tokens, b: Tokens, is_fact: bool) -> bool | None:
    """None if they have one subject, but differ in more than a value."""
    only_a, only_b = lacking(a, b), lacking(b, a)
    negated = _has(a, "negation") != _has(b, "negation")
    moved = _uses(only_a + only_b, _MOVES) or _has(a, "change") != _has(b, "change")
    if _is_label(a, only_a) and _is_label(b, only_b):
        return False
    if _other_subject(a, b, is_fact):
        return _same_post(a, b)
    if moved or (negated and not (only_a and only_b)):
        return True
    if bool(only_a) != bool(only_b):  # One only says more.
        return False
    if _uses(only_a + only_b, _ADDITIONS) or (is_fact and _many_valued(a) and _many_valued(b)):
        return False
    says_other_things = all(_has(only, "word") and _has(only, *_SPECIFIC) for only in (only_a, only_b))
    if says_other_things and not _has(only_a, "figure"):
        return None
    return _one_value_differs(a, b) or (None if says_other_things else False)


def _is_label(tokens: Tokens, differing: Tokens) -> bool:
    """Whether a differing number tells things apart, as in "server 2", and is no measure of one thing."""
    for place, token in enumerate(tokens):
        # "The service listens on port 80", but not "a note on item 3".
        follows_a_clause = sum(each.counts for each in tokens[:place]) > 1
        if token.text in _VERBS or (token.text in _BEFORE_A_VALUE and follows_a_clause):
            break
        if token.part == "figure" and token in differing:
            after_verb = place > 1 and _is_verb_like(tokens[place - 1])
            return not after_verb and not _uses(tokens[place + 1 : place + 2], _UNITS)
    return False


def _is_verb_like(token: Token) -> bool:
    return token.part == "word" and token.text.endswith(("s", "ed"))


def _start(tokens: Tokens) -> int:
    return next((place for place, token in enumerate(tokens) if token.counts), len(tokens))


def _subject(tokens: Tokens, is_fact: bool) -> tuple[Tokens, bool]:
    """The words before the verb, and whether that verb was recognised for sure."""
    start = _start(tokens)
    if _uses(tokens[:start], _PRONOUNS):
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
    while end < len(rest) and (rest[end].part in ("name", "figure") or _uses(rest[end - 1 : end + 1], _OF)):
        end += 1
    return rest[:end], False


def _other_subject(a: Tokens, b: Tokens, is_fact: bool) -> bool:
    (head_a, sure_a), (head_b, sure_b) = _subject(a, is_fact), _subject(b, is_fact)
    only_a, only_b = lacking(head_a, head_b or b), lacking(head_b, head_a or a)
    if sure_a and sure_b:
        return bool(only_a or only_b)
    # A guessed subject may run on into its verb, so the longer one may have plain words left over.
    shorter = only_a if len(head_a) < len(head_b) else only_b
    openers = head_a[:1] + head_b[:1]
    return bool(shorter) or any(each.part != "word" or each in openers for each in only_a + only_b)


def _same_post(a: Tokens, b: Tokens) -> bool:
    """Whether they name two holders of what has one, as in "Ana is the lead" and "Bo is the lead"."""
    rests = (tokens[_start(tokens) + len(_subject(tokens, True)[0]) :] for tokens in (a, b))
    rest_a, rest_b = ([t.text for t in rest if t.part != "change" and t.text not in PAUSES] for rest in rests)
    return rest_a == rest_b and " ".join(rest_a[:2]) in ("is the", "is our", "es el", "es la")


def _many_valued(tokens: Tokens) -> bool:
    text = " ".join(token.text for token in tokens)
    return _uses(tokens, _MANY_VALUED) or any(each in text for each in (" has a ", " has an ", " tiene un"))


def _one_value_differs(a: Tokens, b: Tokens) -> bool:
    """Not so in "Postgres for orders" and "Redis for sessions", where the value and its case both differ."""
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
    before = tuple(each for each in a[:start] if each.text not in _ARTICLES)
    if len(before) > 2 and before[-1].text in _CONDITIONS and not _uses(before, _VERBS):
        return False
    return all(each.part == "name" or each.text in _OF | _ARTICLES | PAUSES for each in a[end:last])
