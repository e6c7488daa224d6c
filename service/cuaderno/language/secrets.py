"""Find and mask credentials in a text. Nothing is verified, so nothing is sent.

Those that are known by the words before them, such as passwords, are in `secret_phrases.py`.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import chain
from typing import Any

from cuaderno.core.caching import cached_if_short
from cuaderno.language import secret_phrases

MASK = "[secret]"

_Span = tuple[int, int]
_SHORTEST_REPEATED = 4
_MOST_SOUGHT = 50
_WORD = re.compile(r"""[^\s"'`,;:=()<>\u2000-\U0010ffff]+""")
_SIMPLIFIED = dict(zip("碼鑰帳賬號錄為設復備鎖門", "码钥账账号录为设复备锁门", strict=True))
_TRADITIONAL = re.compile(f"[{''.join(_SIMPLIFIED)}]")
_CAPITALS = re.compile(r"A(?:KC|P)[A-Z0-9]{9,18}")
"""A booking code or a shouted word, which detect-secrets takes for Artifactory's token."""


@cached_if_short
def found_in(text: str) -> str | None:
    """The kind of the first secret in `text`. Commit hashes, UUIDs and paths are none."""
    text = _Undecorated(text).text
    found = chain(
        _issued_tokens(text), secret_phrases.values(text, secret_phrases.FORMS), _random_strings(text)
    )
    return next((kind for kind, _, _ in found), None)


def spans(text: str, known: Iterable[str] = (), question: str = "") -> list[_Span]:
    """Where credentials, their repeats and payment cards' numbers stand: sorted, and not overlapping.

    In a chat, `known` are the secrets of earlier messages, and `question` is what this one answers.
    """
    plain = _Undecorated(text)
    found = list(_values(_TRADITIONAL.sub(lambda each: _SIMPLIFIED[each[0]], plain.text)))
    if question and (answer := secret_phrases.answer(question, plain.text)):
        found.append(answer)
    values = [*(plain.text[start:end] for start, end in found), *(_Undecorated(each).text for each in known)]
    repeats = _repeats(plain.text, values)
    return _merged(plain.in_original(*span) for span in _merged([*found, *repeats]))


def masked(text: str, spans: Iterable[_Span]) -> str:
    """The text with `[secret]` in place of each span."""
    kept, position = [], 0
    for start, end in _merged(spans):
        kept.append(text[position:start])
        position = end
    return MASK.join([*kept, text[position:]])


def _values(text: str) -> Iterator[_Span]:
    """The span of each credential and card number, by a chat's looser rules."""
    tokens = chain(_issued_tokens(text), _random_strings(text))
    done = 0
    for start, end in _merged((start, end) for _, start, end in tokens):
        if end > done and not _CAPITALS.fullmatch(text, start, end):
            # Detectors stop once they are sure, which may be before the token does.
            done = rest.end() if (rest := _REST.match(text, end)) else end
            yield start, done
    for _, start, end in secret_phrases.values(text, [*secret_phrases.FORMS, *secret_phrases.CHAT_FORMS]):
        yield start, end
    yield from _private_keys(text)
    yield from _card_numbers(text)


def _repeats(text: str, found: Iterable[str]) -> Iterator[_Span]:
    """Where the values stand again. To keep the time linear, all but the first count only as whole words."""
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


# Credentials that their shape gives away: providers' tokens, which detect-secrets knows, and random runs


_PREFIXES = ("sk-", "hf_", "github_pat_", "AIza", "xai-", "gsk_")
_ISSUED = re.compile(rf"\b(?:{'|'.join(_PREFIXES)})(?=[\w-]{{,99}}\d)(?=[\w-]{{,99}}[A-Z])[\w-]{{20}}")
# A checksum, a public key or a URL is matched only to be passed over.
_RUN = re.compile(r"(?:sha\d{1,3}[-:=]|h1:|ssh-\w{1,9} |\b\w{1,9}://)\S+|([a-z0-9+/_=-]{24,})", re.IGNORECASE)
_RANDOM_BITS = 4.3

_LONG_RUN = re.compile(r"[A-Za-z0-9_+/=-]{24,}")
_SHORTEST_RUN = {
    "AzureStorageKeyDetector": 88,
    "CloudantDetector": 24,
    "DiscordBotTokenDetector": 27,
    "GitHubTokenDetector": 40,
    "GitLabTokenDetector": 25,
    "IbmCloudIamDetector": 44,
    "IbmCosHmacDetector": 48,
    "MailchimpDetector": 32,
    "PypiTokenDetector": 70,
    "SendGridDetector": 43,
    "StripeDetector": 32,
    "SoftlayerDetector": 64,
    "TelegramBotTokenDetector": 35,
    "TwilioKeyDetector": 34,
}
"""These detectors find nothing in a text without a run of such a length."""
_CUES = {
    "ArtifactoryDetector": ("AKC", "AP"),
    "NpmDetector": ("_authToken",),
    "OpenAIDetector": ("T3BlbkFJ",),
    "PrivateKeyDetector": ("PRIVATE", "PuTTY"),
}
"""And these, nothing without one of those words."""
_PIECE, _STEP = 2000, 1500

_REST = re.compile(r"(?:[A-Za-z0-9_+=-]|[./](?=[A-Za-z0-9_-]))*+")
_KEY_BLOCK = re.compile(
    r"[- ]{0,6}+(?:(?:(?!BEGIN )[^-]|-(?!---))*+-{4,5} ?END [A-Z0-9 ]{1,40}-{0,5}"
    r"|(?:(?:\s|\\n)*+(?:[A-Za-z0-9+/=]{16,}+|[A-Za-z0-9+/=]++(?=\n|$)|[A-Z][\w-]{1,30}: [^\n]*+))*+)"
)
"""After a private key's heading: up to its last line, or if that is missing, all that looks like a key."""
_KEY_HEADING = re.compile(r"BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?|PuTTY-User-Key-File-\d(?:: \S+)?")


def _issued_tokens(text: str) -> Iterator[tuple[str, int, int]]:
    """The kind, start and end of each provider's token. Of a private key, only the heading."""
    # Some detectors take quadratic time, so they read overlapping pieces.
    for offset in range(0, len(text), _STEP):
        piece = text[offset : offset + _PIECE]
        longest = max(map(len, _LONG_RUN.findall(piece)), default=0)
        for detector in _detectors():
            name = type(detector).__name__
            if longest >= _SHORTEST_RUN.get(name, 0) and any(map(piece.__contains__, _CUES.get(name, [""]))):
                for start, end in _detected(detector, piece):
                    yield str(detector.secret_type), offset + start, offset + end
    if any(prefix in text for prefix in _PREFIXES):
        for found in _ISSUED.finditer(text):
            yield "API key", *found.span()


def _random_strings(text: str) -> Iterator[tuple[str, int, int]]:
    """The kind, start and end of each long run of characters that looks random."""
    if _LONG_RUN.search(text):
        for found in _RUN.finditer(text):
            if found[1] and _is_random(found[1]):
                # In NAME=value, the name is no part of it.
                name = re.match(r"[A-Za-z_-]{1,60}=(?=[^=]{16})", found[1])
                yield "random string", found.start() + (name.end() if name else 0), found.end()


def _private_keys(text: str) -> Iterator[tuple[int, int]]:
    """The span of each private key, with its whole block."""
    end = 0
    while heading := _KEY_HEADING.search(text, end):
        dashes = len(lead := text[max(heading.start() - 5, end) : heading.start()]) - len(lead.rstrip("-"))
        end = (_KEY_BLOCK.match(text, heading.end()) or heading).end()
        yield heading.start() - dashes, end


def _detected(detector: Any, piece: str) -> Iterator[tuple[int, int]]:
    for pattern in detector.denylist:
        for found in pattern.finditer(piece):
            if hasattr(detector, "is_formally_valid") and not detector.is_formally_valid(found[0]):
                continue
            # A long group is the value after its name. A short one is only a prefix.
            group = int(bool(pattern.groups) and len(found[1] or "") >= 20)
            value = found[group].lstrip('\n =:"')
            start = found.end(group) - len(value)
            yield start, start + len((value if "PRIVATE" in value else value.split()[0]).rstrip('"'))


@cache
def _detectors() -> list[Any]:
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
    from detect_secrets.plugins.base import RegexBasedDetector

    kinds: list[type] = list(get_mapping_from_secret_type_to_class().values())
    unfit = ("IPPublicDetector", "BasicAuthDetector")  # The second takes a placeholder for a password.
    return [kind() for kind in kinds if issubclass(kind, RegexBasedDetector) and kind.__name__ not in unfit]


def _is_random(run: str) -> bool:
    """Whether a run has a key's entropy. Hex never does, and a path or a name in code has whole words."""
    from detect_secrets.plugins.high_entropy_strings import Base64HighEntropyString

    in_words = sum(map(len, re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{5,}", run)))
    in_hex = sum(map(len, re.findall(r"[0-9a-f]{8,}", run)))
    is_mixed = re.search(r"\d", run) and re.search(r"[a-z]", run) and re.search(r"[A-Z]", run)
    if not is_mixed or in_words + in_hex > len(run) * 0.55:
        return False
    return bool(Base64HighEntropyString().calculate_shannon_entropy(run) >= _RANDOM_BITS)


# Payment cards' numbers


_CARD_NUMBER = re.compile(
    r"[2-6](?<![A-Za-z0-9_/#+=.-].)(?<![0-9]{4} .)[0-9]{3}"
    r"(?:(?P<gap>[ -])(?:[0-9]{6}(?P=gap)[0-9]{4,5}|[0-9]{4}(?P=gap)[0-9]{4}(?P=gap)[0-9]{1,4})|[0-9]{9,15})"
    r"(?![A-Za-z0-9_]|[.-][0-9]| [0-9]{4} [0-9]{2}(?![0-9/]))"
)
_LAST_GROUP = re.compile(r"[ -][0-9]{3}(?![0-9])")
_NUMBER_NAMES = re.compile(
    r"(?P<card>card|(?<![a-z])(?:visa|amex|cc|pan|debit|credit|maestro|discover|unionpay|american express)"
    r"(?![a-z])|tarjeta|卡|银联)"
    r"|order|tracking|parcel|package|shipment|booking|invoice|ticket|reference|serial|imei|iban|isbn"
    r"|pedido|seguimiento|env[ií]o|reserva|factura|[订訂运運][单單]|[单單][号號]|快[递遞]",
    re.IGNORECASE,
)
_NAMED_WITHIN = 50


def _card_numbers(text: str) -> Iterator[tuple[int, int]]:
    """The spans of cards' numbers, told from those of orders and parcels.

    A card's has a valid check digit, and is called a card, or is grouped like one and called nothing.
    """
    for found in _CARD_NUMBER.finditer(text):
        start, end = found.span()
        names = list(_NUMBER_NAMES.finditer(text, max(start - _NAMED_WITHIN, 0), start))
        name = names[-1] if names else _NUMBER_NAMES.search(text, end, end + _NAMED_WITHIN // 2)
        if (name and name["card"]) or (found["gap"] and not names):
            if _passes_luhn(found[0]):
                yield start, end
            elif (last := _LAST_GROUP.match(text, end)) and _passes_luhn(found[0] + last[0]):
                yield start, last.end()


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    total = sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    return len(digits) <= 19 and total % 10 == 0


# Decoration


_PLAIN = {c: chr(c - 0xFEE0) for c in range(0xFF01, 0xFF5F)} | dict.fromkeys(map(ord, "“”‘’「」«»"), '"')
_ODD = re.compile(f"[{''.join(map(chr, _PLAIN))}]+")
_SPACES = re.compile(r"[^\S\n](?:[^\S\n]+|(?<! ))")
_DECORATION = re.compile(r"[\u0300-\u036f*](?:(?<!\*)|(?<=\*)(?<!\*\*)\*(?!\*))")


class _Undecorated:
    """A text without what would hide a credential: odd spaces, separate accents, bold, full width."""

    def __init__(self, original: str) -> None:
        self._original = original
        self._spaced = _SPACES.sub(" ", original)
        self.text = _ODD.sub(lambda odd: odd[0].translate(_PLAIN), _DECORATION.sub("", self._spaced))

    def in_original(self, start: int, end: int) -> tuple[int, int]:
        """Where that span of `text` came from, with the accents on its last letter."""
        last = end - 1
        for places, shifts in self._removals:
            start, last = (place + shifts[bisect_right(places, place)] for place in (start, last))
        end = last + 1
        while "\u0300" <= self._original[end : end + 1] <= "\u036f":
            end += 1
        return start, end

    @cached_property
    def _removals(self) -> list[tuple[list[int], list[int]]]:
        """For each step, the last first: where it took characters out, and how many it had taken by then."""
        steps = []
        for pattern, source, kept in ((_DECORATION, self._spaced, 0), (_SPACES, self._original, 1)):
            places, shifts = [], [0]
            for found in pattern.finditer(source):
                shifts.append(shifts[-1] + len(found[0]) - kept)
                places.append(found.end() - shifts[-1])
            steps.append((places, shifts))
        return steps
