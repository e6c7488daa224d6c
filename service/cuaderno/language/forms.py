"""The forms in which two statements, subjects or names of sources count as the same."""

import re

from cuaderno.core.caching import cached_if_short
from cuaderno.core.text import in_form, normalised

VERSION = 2
"""Raise it with any change to these forms or to `normalised`. Stored learnings' keys are then rebuilt."""

_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}
_FINAL_STOP = re.compile(r"(?<=[^\s.])[.。]$")
_OPENING_WORD = re.compile(r"[^\W\d_]{2,}(?=$|[\s:,])|A(?=$| [a-z])")
_SWITCH = re.compile(r"((?<!\w)[-%\\][A-Za-z]\b)")
_AROUND_A_NAME = re.compile(r"""\bhttps?://(?:www\.)?|[/.](?=[\s,]|$)|[-_,()\[\]"'`*“”‘’«»《》「」]""")


@cached_if_short  # Each of a notebook's entries is held against all the others.
def exact(text: str) -> str:
    """A statement less spacing, width, a final stop and an opening capital. `ls -r` is not `ls -R`."""
    text = _FINAL_STOP.sub("", " ".join(in_form("NFC", text).translate(_NARROW).split()))
    opening = _OPENING_WORD.match(text)
    return text[0].lower() + text[1:] if opening and opening[0].istitle() else text


@cached_if_short
def subject(text: str) -> str:
    """A subject, `normalised`. Letter case counts only in a switch such as -d."""
    return "".join(part if at % 2 else normalised(part) for at, part in enumerate(_SWITCH.split(text)))


def source(name: str) -> str:
    """A source's name: the same for `Oduya 2021` and `Oduya (2021)`, or for a URL less its scheme."""
    return " ".join(_AROUND_A_NAME.sub(" ", normalised(name)).split()) or normalised(name)
