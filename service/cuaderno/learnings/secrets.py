"""Find credentials in a text, with detect-secrets' patterns. Nothing is verified, so nothing is sent."""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from detect_secrets.plugins.base import RegexBasedDetector

# The detector reads source code, where a secret is quoted and assigned. Notes say it in prose.
_ANNOUNCED = re.compile(
    r"(?:(?P<password>pass(?:word|wd|phrase|code)|\bpwd|contraseña|密码|口令)"
    r"|secret[oa]?|token|credential|(?:\b|_|api)key|\bclave|bearer|密钥|令牌)(?![a-z])"
    r"(?:(?: [\w.-]{1,30}){0,4}?(?: ?[:=：]| (?:is|was|es|to)\b)|[是为]| )[ *]*[\"'`“]?(?P<value>[!-~]{4,})",
    re.IGNORECASE,
)
_RUN = re.compile(r"[A-Za-z0-9+/_=-]{24,}")
_ISSUED = re.compile(
    r"\b(?:sk-|hf_|github_pat_|AIza|xai-|gsk_)"
    r"(?=[\w-]{0,200}\d)(?=[\w-]{0,200}[A-Z])[\w-]{20}"
)
_REFERENCE = re.compile(
    r"[$<{%*~/]|\.{1,2}/|[A-Za-z]:\\|\w+://|[A-Z]+(?:_[A-Z0-9]+)+$|.*\.[a-z]{2,4}$|.*\(\)?$"
)
_PATH = re.compile(r"[a-z0-9_.-]+(?:[/:][a-z0-9_.-]+)+")
_NAMED_ALGORITHM = re.compile(r"(?i)(?:argon|sha|aes|rsa|pbkdf|base|utf|md|ed|[hre]s)-?\d\w*|\d+-[a-z]+")
_CHECKSUM = re.compile(r"(?:sha\d+[-:=]|h1:|ssh-\w+ |://\S*)$", re.IGNORECASE)
_RANDOM_BITS = 4.3


def found_in(text: str) -> str | None:
    """The kind of the first secret in `text`. Commit hashes, UUIDs and paths are none."""
    # No-break spaces and separate accents would hide one, and the detectors are slow on a run of spaces.
    text = re.sub(r"[^\S\n]+", " ", text).replace("n\u0303", "ñ")
    for detector in _detectors():
        if any(True for _ in detector.analyze_string(text)) and not _only_names_one(detector, text):
            return str(detector.secret_type)
    if _ISSUED.search(text):
        return "API key"
    for match in _ANNOUNCED.finditer(text):
        if _is_credential(match["value"].rstrip(".,;\"'`"), bool(match["password"]), text[match.end() :]):
            return "password" if match["password"] else "key or token"
    if any(_is_random(run[0]) and not _CHECKSUM.search(text, 0, run.start()) for run in _RUN.finditer(text)):
        return "random string"
    return None


@cache
def _detectors() -> list["RegexBasedDetector"]:
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
    from detect_secrets.plugins.base import RegexBasedDetector
    from detect_secrets.plugins.ip_public import IPPublicDetector

    kinds: list[type] = list(get_mapping_from_secret_type_to_class().values())
    return [kind() for kind in kinds if issubclass(kind, RegexBasedDetector) and kind is not IPPublicDetector]


def _only_names_one(detector: "RegexBasedDetector", text: str) -> bool:
    """Such as postgresql://app:${PASSWORD}@db."""
    return all(re.fullmatch(r"<.*>|\{.*\}|\*+|PASSWORD", each) for each in detector.analyze_string(text))


def _is_credential(value: str, is_password: bool, rest: str) -> bool:
    from detect_secrets.filters.heuristic import is_potential_uuid

    if not value or _REFERENCE.match(value) or _PATH.fullmatch(value) or _NAMED_ALGORITHM.fullmatch(value):
        return False
    has_digit = any(character.isdigit() for character in value)
    if is_password:
        ends_there = not re.match(r" *\w", rest)
        is_odd = re.search(r"[!@#$%^&*]|[a-z][A-Z]|\w-\w+-\w", value)
        return ends_there if value.isdigit() else bool(has_digit or is_odd)
    is_a_name = re.fullmatch(r"[a-z]+\d?(?:[-_.](?:[a-z]+\d?|\d{1,4}))+", value)
    return len(value) >= 12 and has_digit and not (value.isdigit() or is_a_name or is_potential_uuid(value))


def _is_random(run: str) -> bool:
    """Hex never has this much entropy, and a path or a name in code has whole words."""
    from detect_secrets.plugins.high_entropy_strings import Base64HighEntropyString

    in_words = sum(map(len, re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{5,}", run)))
    in_hex = sum(map(len, re.findall(r"[0-9a-f]{8,}", run)))
    is_mixed = re.search(r"\d", run) and re.search(r"[a-z]", run) and re.search(r"[A-Z]", run)
    if not is_mixed or in_words + in_hex > len(run) * 0.55:
        return False
    return bool(Base64HighEntropyString().calculate_shannon_entropy(run) >= _RANDOM_BITS)
