"""A block of commands on one line, as an entry and a briefing need it."""

import re

_SHELLS = re.compile(r"|(?:ba|z|fi|k)?sh|shell|console|terminal|powershell|pwsh|ps1?|cmd|bat(?:ch)?|te?xt")
_LAID_OUT = re.compile(r"^[ \t]+\S|<<|[│├└┌`]|(?:[{(\[]|\bdo|\bthen)$", re.MULTILINE)
_PROMPTED = ("console", "terminal")
"""There, `#` may be root's prompt."""
_GROUP = re.compile(r"(?P<comments>(?:#(?!!).*\n)*)(?P<commands>(?:(?:[^#\n]|#!).*\n)*)")


def listed(code: str, language: str) -> list[str] | None:
    """Each command as inline code, with the comment above it. None for code whose layout has a meaning."""
    joined = re.sub(r" *\\\n *", " ", code)
    lines = [" ".join(line.split()) for line in joined.splitlines()]
    count = sum(map(bool, lines))
    if not count or not (count == 1 or _SHELLS.fullmatch(language.lower())) or _LAID_OUT.search(joined):
        return None
    if language.lower() in _PROMPTED:
        return [f"`{line}`" for line in lines if line]
    return [each for group in _GROUP.finditer("\n".join(lines) + "\n") for each in _described(group)]


def _described(group: re.Match[str]) -> list[str]:
    """The description comes last, so that it can't seem to cover the commands of the next group."""
    comments, commands = (group[name].splitlines() for name in ("comments", "commands"))
    words = " ".join(filter(None, (each.strip("#-=*:： ") for each in comments)))
    if not (words and commands):
        return [f"`{line}`" for line in commands or comments]
    return [f"{', '.join(f'`{line}`' for line in commands)} ({words})"]
