"""The lists of words that each language supplies, and all three languages' lists together."""

import re
from functools import cache

from cuaderno.language import chinese, english, spanish

_LANGUAGES = (english, spanish, chinese)


@cache
def listed(name: str) -> frozenset[str]:
    """The words of that list in any language, in lower case and without accents."""
    return frozenset(word for language in _LANGUAGES for word in getattr(language, name).split())


@cache
def pattern(name: str) -> re.Pattern[str]:
    """Matches the expression of that name in any language."""
    return re.compile("|".join(getattr(language, name) for language in _LANGUAGES), re.IGNORECASE)
