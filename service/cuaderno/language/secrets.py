"""Find and mask credentials in a text. Nothing is verified, so nothing is sent."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from cuaderno.language import cards, secret_forms, secret_tokens
from cuaderno.language.undecorated import Undecorated

MASK = "[secret]"

_Span = tuple[int, int]
_SHORTEST_REPEATED = 4
_MOST_SOUGHT = 50
_WORD = re.compile(r"""[^\s"'`,;:=()<>\u2000-\U0010ffff]+""")
_SIMPLIFIED = dict(zip("碼鑰帳賬號錄為設復備鎖門", "码钥账账号录为设复备锁门", strict=True))
_TRADITIONAL = re.compile(f"[{''.join(_SIMPLIFIED)}]")
_CAPITALS = re.compile(r"A(?:KC|P)[A-Z0-9]{9,18}")
"""A booking code or a shouted word, which detect-secrets takes for Artifactory's token."""


def found_in(text: str) -> str | None:
    """The kind of the first secret in `text`. Commit hashes, UUIDs and paths are none."""
    text = Undecorated(text).text
    found = chain(
        secret_tokens.issued(text), secret_forms.values(text, secret_forms.FORMS), secret_tokens.random(text)
    )
    return next((kind for kind, _, _ in found), None)


def spans(text: str, known: Iterable[str] = (), question: str = "") -> list[_Span]:
    """Where credentials, their repeats and payment cards' numbers stand: sorted, and not overlapping.

    In a chat, `known` are the secrets of earlier messages, and `question` is what this one answers.
    """
    plain = Undecorated(text)
    found = list(_values(_TRADITIONAL.sub(lambda each: _SIMPLIFIED[each[0]], plain.text)))
    if question and (answer := secret_forms.answer(question, plain.text)):
        found.append(answer)
    values = [*(plain.text[start:end] for start, end in found), *(Undecorated(each).text for each in known)]
    repeats = _repeats(plain.text, values)
    return _merged(plain.in_original(*span) for span in _merged([*found, *repeats]))


def masked(text: str, spans: Iterable[_Span]) -> str:
    """With `[secret]` in place of each span."""
    kept, position = [], 0
    for start, end in _merged(spans):
        kept.append(text[position:start])
        position = end
    return MASK.join([*kept, text[position:]])


def _values(text: str) -> Iterator[_Span]:
    tokens = chain(secret_tokens.issued(text), secret_tokens.random(text))
    done = 0
    for start, end in _merged((start, end) for _, start, end in tokens):
        if end > done and not _CAPITALS.fullmatch(text, start, end):
            done = secret_tokens.end_of_token(text, end)
            yield start, done
    for _, start, end in secret_forms.values(text, [*secret_forms.FORMS, *secret_forms.CHAT_FORMS]):
        yield start, end
    yield from secret_tokens.private_keys(text)
    yield from cards.numbers(text)


def _repeats(text: str, found: Iterable[str]) -> Iterator[_Span]:
    """The first values are sought everywhere, and the rest only as whole words, to keep the time linear."""
    values = dict.fromkeys(value for value in found if len(value) >= _SHORTEST_REPEATED)
    for value in list(values)[:_MOST_SOUGHT]:
        end = 0
        while (start := text.find(value, end)) >= 0:
            end = start + len(value)
            if len(value) >= 12 or not re.search(
                "[A-Za-z0-9]", text[start - 1 : start] + text[end : end + 1]
            ):
                yield start, end
    if len(values) > _MOST_SOUGHT:
        yield from (word.span() for word in _WORD.finditer(text) if word[0].rstrip(".") in values)


def _merged(spans: Iterable[_Span]) -> list[_Span]:
    merged: list[_Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            start, end = merged[-1][0], max(merged.pop()[1], end)
        merged.append((start, end))
    return merged
