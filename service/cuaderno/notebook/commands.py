"""A block of commands on one line, as an entry and a briefing need it."""

import re

_SHELLS = re.compile(r"|(?:ba|z|fi|k)?sh|shell|console|terminal|powershell|pwsh|ps1?|cmd|bat(?:ch)?|te?xt")
_LAID_OUT = re.compile(r"^[ \t]+\S|<<|[│├└┌`]|(?:[{(\[]|\bdo|\bthen)$", re.MULTILINE)


def listed(code: str, language: str) -> list[str] | None:
    """Each command as inline code. None for code whose layout has a meaning."""
    joined = re.sub(r" *\\\n *", " ", code)
    lines = [" ".join(line.split()) for line in joined.splitlines() if line.strip()]
    is_plain = len(lines) == 1 or _SHELLS.fullmatch(language.lower())
    if not lines or not is_plain or _LAID_OUT.search(joined):
        return None
    return [f"`{line}`" for line in lines]
