"""What ranking needs to know of a message besides its words, read once in three languages. Pure."""

import re

import numpy as np

from cuaderno.language.analyser import Word, folded, words
from cuaderno.store.digests import number

TRAITS = np.dtype(
    [
        ("first_name", "<u4"),  # 0 for none
        ("last_name", "<u4"),
        ("length", "<u2"),
        ("is_assistant", "?"),
        ("asks", "?"),
        ("tells_time", "?"),
    ]
)

_READ_CHARS = 4000
_SPEAKERS_NAME = re.compile(
    r"\s*([^\W\d_][\w.'’-]{0,30}(?: [\w.'’-]{1,30}){0,2})(?::\s|：|(?<=[\u3400-\u9fff]):)"
)


def of(text: str, name: str | None, length: int, *, is_assistant: bool = False) -> tuple[int, ...]:
    """A record of `TRAITS`. Without a `name`, the text may begin with one and a colon."""
    label = None if name else _SPEAKERS_NAME.match(text)
    names = [name_of(word) for word in words(label[1] if label else name or "") if not word.is_character]
    said = text[label.end() if label else 0 :][:_READ_CHARS].strip()
    return (
        names[0] if names else 0,
        names[-1] if names else 0,
        min(length, 65_535),
        is_assistant,
        "?" in said,
        bool(folded(said)),
    )


def name_of(word: Word) -> int:
    return number(word.forms[0]) % 0xFFFF_FFFF + 1
