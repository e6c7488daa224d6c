"""Credentials that their shape gives away: providers' tokens, which detect-secrets knows, and random runs."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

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


def issued(text: str) -> Iterator[tuple[str, int, int]]:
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


def random(text: str) -> Iterator[tuple[str, int, int]]:
    if _LONG_RUN.search(text):
        for found in _RUN.finditer(text):
            if found[1] and _is_random(found[1]):
                # In NAME=value, the name is no part of it.
                name = re.match(r"[A-Za-z_-]{1,60}=(?=[^=]{16})", found[1])
                yield "random string", found.start() + (name.end() if name else 0), found.end()


def private_keys(text: str) -> Iterator[tuple[int, int]]:
    """Each whole block."""
    end = 0
    while heading := _KEY_HEADING.search(text, end):
        dashes = len(lead := text[max(heading.start() - 5, end) : heading.start()]) - len(lead.rstrip("-"))
        end = (_KEY_BLOCK.match(text, heading.end()) or heading).end()
        yield heading.start() - dashes, end


def end_of_token(text: str, place: int) -> int:
    """Detectors stop once they are sure, which may be before the token does."""
    return rest.end() if (rest := _REST.match(text, place)) else place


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
    """Hex never has this much entropy, and a path or a name in code has whole words."""
    from detect_secrets.plugins.high_entropy_strings import Base64HighEntropyString

    in_words = sum(map(len, re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{5,}", run)))
    in_hex = sum(map(len, re.findall(r"[0-9a-f]{8,}", run)))
    is_mixed = re.search(r"\d", run) and re.search(r"[a-z]", run) and re.search(r"[A-Z]", run)
    if not is_mixed or in_words + in_hex > len(run) * 0.55:
        return False
    return bool(Base64HighEntropyString().calculate_shannon_entropy(run) >= _RANDOM_BITS)
