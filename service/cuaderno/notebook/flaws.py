"""What an entry's own words show it to be, whatever its section: a placeholder, raw output or a guess."""

import re

from cuaderno.language import lexicon

# Code, a quotation, or a name inside the sentence: none of them hedges.
_MENTIONED = re.compile(
    r'`[^`]*`|"[^"]*"|“[^”]*”|《[^》]*》|«[^»]*»|「[^」]*」'
    r"|(?<=[\w:] )[A-Z][a-z]+(?:(?: [a-z]{1,3})? [A-Z]\w*)+\??|(?<=[a-z] )Maybe\b"
)
_ASKS = re.compile(r"(?<=[\w)）])[?？]+[^\w?？]*$")
_PLACEHOLDER = re.compile(
    r"(?:^|[:：—] ?|, because |, porque |因为)<[^<>@/]+>(?: \(replaces #<id>\))?\W*$|^<[^<>]+>(?:[:：,，]|$)"
    r"|[:：] ?(?:tb[ad]|todo|\.\.\.|…)\W*$"
    r"|^[^:：,，;；]{1,40}(?:[:：=是]| is| es) ?`?\[secret\]\W*$"  # What masking leaves of a credential.
    r"|^\W*+(?:(?:none|nothing)(?: yet| so far)?|n/a|tb[ad]|todo|unknown|empty"
    r"|ningun[oa]|nada|暂?无|待定)?\W*$",
    re.IGNORECASE,
)
_RAW = re.compile(
    r"""(?:^|[:：] )[`\[ ]*\{ ?["'][^"']+["'] ?:.*[,{\[].*$|^`*\{ ?["'][^"']+["'] ?:"""
    r"|Traceback \(most recent call"
    r"|File \"[^\"]+\", line \d+|^<(?:!doctype|\?xml|\w+[^<>]*>.*</\w+>$)|^```|^HTTP/[\d.]+ \d{3}\b.*: "
    r"|^\[?\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d\S* \[?(?-i:DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\b",
    re.IGNORECASE,
)


def is_placeholder(text: str) -> bool:
    return bool(_PLACEHOLDER.search(text))


def is_raw(text: str) -> bool:
    return bool(_RAW.search(text))


def is_guess(text: str) -> bool:
    """A firm decision may have an uncertain reason."""
    claim = lexicon.pattern("BECAUSE").split(_MENTIONED.sub("x", text))[0]
    return bool(lexicon.pattern("HEDGE").search(claim) or _ASKS.search(claim))
