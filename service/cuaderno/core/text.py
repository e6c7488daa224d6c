"""Users' text: reading it from a file, checking it, storing it, comparing it and cutting it to size."""

import math
import re
import sys
import unicodedata
from contextlib import nullcontext
from pathlib import Path
from typing import Literal

from cuaderno.core.errors import InvalidInput

STANDARD = Path("-")
"""The name of a file that stands for standard input."""
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_MANY_MARKS = re.compile(r"(?:[^\w\s\0-\x7f]|[\uff9e\uff9f]){30}")


def storable(text: str) -> str:
    """Replace what Postgres text can't hold, NUL and half a surrogate pair, with U+FFFD."""
    return _UNSTORABLE.sub("\ufffd", text)


def in_form(form: Literal["NFC", "NFKC", "NFKD"], text: str) -> str:
    """The text in a Unicode normal form.

    Normalising sorts each run of combining marks in quadratic time, so a long run is broken up first.
    """
    return text if text.isascii() else unicodedata.normalize(form, _MANY_MARKS.sub(r"\g<0> ", text))


def normalised(text: str) -> str:
    """The form in which texts are compared: width, letter case, spacing and a final stop don't count."""
    return " ".join(in_form("NFKC", text).casefold().split()).rstrip(".。 ")


def tokens(text: str) -> int:
    """Estimate tokens without a tokeniser: four ASCII characters make one, a Chinese character 1.25."""
    extra_bytes = 0 if text.isascii() else len(text.encode("utf-8", "surrogatepass")) - len(text)
    return math.ceil(len(text) / 4 + extra_bytes / 2)


def clip_text(text: str, limit: int) -> str:
    """Keep the start and the end of a text, in about `limit` tokens."""
    if (size := tokens(text)) <= limit:
        return text
    keep = len(text) * max(limit - 12, 0) // max(size, 1)
    while True:
        tail = keep // 4
        cut = f"{text[: keep - tail]}\n[… {len(text) - keep:,} characters cut …]\n{text[len(text) - tail :]}"
        if keep == 0 or tokens(cut) <= limit:
            return cut
        keep = keep * 3 // 4  # The ends are denser than the middle.


def checked(text: object, what: str, limit: int) -> str:
    """Return `text` if it is a string that isn't blank and has at most `limit` characters."""
    if not isinstance(text, str):
        raise InvalidInput(f"{what} must be text, not {type(text).__name__}.")
    if len(text) > limit:
        raise InvalidInput(f"{what} has {len(text):,} characters; the limit is {limit:,}.")
    if not text.strip():
        raise InvalidInput(f"{what} is empty.")
    return text


def read_text(file: Path, limit: int) -> str | None:
    """A file's text, or None if it is not Unicode text. A file of over `limit` bytes is refused."""
    import charset_normalizer  # Not at the top: every hook imports this module, and must start quickly.

    try:
        with nullcontext(sys.stdin.buffer) if file == STANDARD else file.open("rb") as opened:
            data = opened.read(limit + 1)
    except OSError as error:
        raise InvalidInput(f"Can't read {file}: {error.strerror}.") from None
    if len(data) > limit:
        raise InvalidInput(f"{file} is over the limit of {limit:,} bytes.")
    # No code pages: a short note in one is often valid in another, and "año" would silently become "a駉".
    text = charset_normalizer.from_bytes(data, threshold=1, cp_isolation=["utf_8", "utf_16", "utf_32"]).best()
    return None if text is None else str(text)
