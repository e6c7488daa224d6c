"""Users' text files."""

import sys
from contextlib import nullcontext
from pathlib import Path

import charset_normalizer

from cuaderno.core.errors import InvalidInput

STANDARD = Path("-")

# No code pages: a short note in one is often valid in another, and "año" would silently become "a駉".
_ENCODINGS = ["utf_8", "utf_16", "utf_32"]


def read_text(file: Path, limit: int) -> str | None:
    """None if the file is not Unicode text. `limit` is in bytes, and the file `-` is standard input."""
    try:
        with nullcontext(sys.stdin.buffer) if file == STANDARD else file.open("rb") as opened:
            data = opened.read(limit + 1)
    except OSError as error:
        raise InvalidInput(f"Can't read {file}: {error.strerror}.") from None
    if len(data) > limit:
        raise InvalidInput(f"{file} is over the limit of {limit:,} bytes.")
    text = charset_normalizer.from_bytes(data, threshold=1, cp_isolation=_ENCODINGS).best()
    return None if text is None else str(text)
