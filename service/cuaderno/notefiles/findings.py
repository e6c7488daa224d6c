"""Whether a passage in an account of the work says something that outlasts the work."""

import re

_FINDING = re.compile(
    r"(?:^|[.;—–(] ?|[。；，（])\W{0,4}"
    r"(?:(?:root )?cause|gotcha|caveat|lesson(?: learned)?|finding|workaround|decision"
    r"|causa(?: ra[ií]z)?|ojo|cuidado|lecci[oó]n|hallazgo|decisi[oó]n|根因|根本原因|注意|结论|教训|决定)[:：]"
    r"|\b(?:(?:found(?: out)?|discovered|learned|learnt|confirmed) that|turn(?:s|ed) out"
    r"|root cause (?:is|was)|decided (?:to|on|against|not)|(?:descubr|aprend|comprob)\w+ que|result[aó] que"
    r"|(?:decidimos|decidí|se decidió) \w+)\b|发现(?!了|的|并)|决定(?:采用|使用|改用|不|用)",
    re.IGNORECASE,
)
_PART = re.compile(
    r"(?:problem|issue|symptom|fix|solution|problema|s[ií]ntoma|soluci[oó]n|问题|现象|修复|解决\w{0,2})[:：]",
    re.I,
)
_RECOUNTED = re.compile(
    r"\W*(?:never|nunca|don['’]t) (?:got|ran|know|have|(?!embed\b)[a-z]+[a-df-z]ed|(?:se )?\w+[óé])\b", re.I
)
_REASONED = re.compile(
    r"\b(?:because|unless|caused by|porque|ya que|a menos que)\b|因为|否则|导致"
    r"|(?:^|\. )\W{0,4}(?:note|nota|why|reason|原因)[:：]",
    re.IGNORECASE,
)
_STANDING = re.compile(
    r"\b(?:now [a-z]+s|only|always|never|must|cannot|requires|lives? in|defaults to|by default"
    r"|ahora [a-z]+[ae]n?|s[oó]lo|siempre|nunca|deben?|requiere|por defecto)\b"
    r"|默认|必须|只能|只支持|不支持|最多",
    re.IGNORECASE,
)
_PASSING = re.compile(
    r"\b(?:tests?|PRs?|commits?|branch|still|yet|remain\w*|left|pruebas|rama|aún|todavía|faltan?|quedan?)\b"
    r"|测试通过|尚未|还[没未需]|剩",
    re.IGNORECASE,
)
_DEED = re.compile(
    r"\W*(?:(?:[a-z]+[a-df-z]ed|ran|(?:re)?wrote|built|made|set|se \w+(?:ó|ron))\b"
    r"|修复|完成|新增|更新|添加|实现)",
    re.IGNORECASE,
)


def is_announced(text: str) -> bool:
    """As by "Root cause:" or "Turns out"."""
    return bool(_FINDING.search(text))


def is_recounted(text: str) -> bool:
    """It starts as a rule would, but "Never got it to build" is none."""
    return bool(_RECOUNTED.match(text))


def is_part_of_one(text: str) -> bool:
    """As "Symptom:" and "Fix:" are, beside a cause."""
    return bool(_PART.match(text))


def is_implied(text: str) -> bool:
    """It gives a reason, or says how something works from now on. Among deeds, that is enough."""
    words = re.sub("`[^`]*`", "x", text)
    is_standing = _STANDING.search(words) and not _DEED.match(words)
    return bool((_REASONED.search(words) or is_standing) and not _PASSING.search(words))
