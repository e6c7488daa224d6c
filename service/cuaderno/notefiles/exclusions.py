"""Why a fragment of a file doesn't last, going by its own words."""

import re

from cuaderno.language import secrets
from cuaderno.notebook import entries, vocabulary
from cuaderno.notebook.vocabulary import Meaning
from cuaderno.notefiles import outline

OUTPUT = "raw output or a diagram"
SAMPLE = "a long sample of code"
GOAL = "the task's goal"
_ABOUT_THE_FILE = "about the file itself"
UNDER: dict[Meaning | None, str] = {
    "plans": "a plan",
    "status": "the work's status",
    "open": "an open question",
    "contents": _ABOUT_THE_FILE,
}
"""The reason for what stands under a heading with each meaning."""

_CHECKBOX = re.compile(r"\[[ xX✓✔~>/.!?-]?\](?![(\[])|[☐☑☒⬜⏳🔄🚧🔲□]")
_TICK = re.compile("[✅✓✔]")
_PROGRESS_COLUMN = re.compile(
    r"(?:^|; )(?:status|state|done|estado|状态|进度): \W*(?:[✅✓✔⏳🔄🚧⬜☐]"
    r"|\[[ x]\]|(?:done|complete|todo|pending"
    r"|in progress|not started|planned|blocked|hecho|completad|pendiente|en curso|已?完成|待|进行中|未开始))",
    re.IGNORECASE,
)
_SELF_DESCRIPTION = re.compile(
    r"\W*(?:(?:this|the following) (?:file|document) (?:provides|gives|contains|offers|is|serves|describes"
    r"|tracks|records|captures|stores|holds)\b|(?:guidance|instructions) for (?:claude|ai|coding agents)\b"
    r"|este (?:archivo|documento|fichero) (?:proporciona"
    r"|ofrece|contiene|describe|sirve|da|es|recoge|brinda)\b"
    r"|(?:本|此|这个|该)(?:文件|文档)(?:为|用于|提供|记录|是"
    r"|包含))[^.。]{0,200}(?:\.ai/code\)[^.。]{0,100})?[.。]?\W*$"
    r"|\W*(?:last (?:updated?|modified|reviewed)"
    r"|(?:fecha (?:de )?)?[uú]ltima actualizaci[oó]n|最后更新|更新(?:时间|日期))"
    r".{0,30}\d{4}.{0,80}$"
    r"|\W*(?:(?:session )?date|updated|created|generated|fecha|actualizado|日期|创建时间)\W{1,4}\d{4}"
    r"|\W*(?:update|keep) this (?:file|document)\b|\[[^\[\]]+\]\(#[^()]*\)$",
    re.IGNORECASE,
)
_IMPORT = re.compile(r"(?:@\S+\.\w+ ?)+")
_PLAN = re.compile(
    r"\W*(?:(?-i:TODO|FIXME|WIP)\b(?! comments)|(?:to-?do|next(?: steps?| up)?|ideas?|future|later|planned"
    r"|follow-?up|pendientes?|pr[oó]ximo paso|siguiente paso|待办|下一步|后续|想法)[:：]"
    r"|(?:we|i) (?:plan|intend|still need|are going|am going) to\b|(?:it )?would be (?:nice|good) to\b"
    r"|(?:queda|falta) (?:por |pendiente )?\w+[aei]r\b|habría que\b)",
    re.IGNORECASE,
)
_UNDECIDED = re.compile(
    r"\b(?:to be (?:decided|determined|defined)|pendiente de (?:definir|decidir|confirmar))\W*$"
    r"|[:：] ?待(?:补充|定)\W*$",
    re.IGNORECASE,
)
_STATUS = re.compile(
    r"\b(?:(?:in |during )?this session|en esta sesión"
    r"|\d+ (?:tests? )?(?:passed|passing)(?! is| are)|commits? ahead)\b"
    r"|^\W*(?:currently working on|(?:current|working) (?:branch|task|phase):"
    r"|(?:last|latest) commit:)|本次会话",
    re.IGNORECASE,
)
_TEMPLATE = re.compile(
    r"(?:[^:：]{1,40}[:：] ?)?(?:\[[A-Za-z][^\[\],\"']*\]|\((?:none|empty|add|to be)[^()]*\))\W*"
)
_CONDITION = re.compile(r"\b(?:if|when|unless|after|without)\b|如果|[时后]|导致|需要", re.IGNORECASE)
_TURN = re.compile(r"\W*(?:turno? ?#?\d+|第 ?\d+ ?轮)[:：]", re.IGNORECASE)
_DEED = re.compile(
    r"\W*(?:(?:fixed|added|updated|created|removed|implemented|refactored|merged|ran|wrote|started|finished"
    r"|completed|se (?:corrigi|añadi|agreg|actualiz|cre|elimin|implement)ó)\b"
    r"|修复了?|完成了?|新增了?|更新了)",
    re.IGNORECASE,
)
_HAS_WORDS = re.compile(r"[^\W\d_].*?\w", re.DOTALL)


def secret(*texts: str) -> str | None:
    """The reason for leaving out texts of which one holds a secret. None if none does."""
    kind = next(filter(None, map(secrets.found_in, texts)), None)
    return kind and f"holds a secret ({kind})"


def reason(text: str, columns: str, *, is_rule: bool, ticks_are_progress: bool) -> str | None:
    """Why the text doesn't last, or None if it does. `columns` are its cells, if it is a table's row.

    A rule may speak of doubt, and a tick in a list of dos and don'ts marks no progress.
    """
    if (
        _CHECKBOX.match(text)
        or _PROGRESS_COLUMN.search(columns)
        or (ticks_are_progress and _TICK.match(text))
    ):
        return "a checklist's item"
    if text.startswith("~~") and text.count("~~") > 1 and len(text.rpartition("~~")[2]) < 25:
        return "struck out"
    if _IMPORT.fullmatch(text):
        return "an import of another file"
    if _SELF_DESCRIPTION.match(text):
        return _ABOUT_THE_FILE
    if _PLAN.match(text):
        return UNDER["plans"]
    if _UNDECIDED.search(text):
        return UNDER["open"]
    if entries.split_marks(text)[1].withdraws:
        return "it says what no longer holds"
    if vocabulary.is_placeholder(text) and "`" not in text and not _has_a_value(text):
        return "a placeholder"
    if _TEMPLATE.fullmatch(text) or not _HAS_WORDS.search(text):
        return "a placeholder"
    if is_rule:
        return None
    if _STATUS.search(text) or _TURN.match(text):
        return UNDER["status"]
    if vocabulary.is_raw(text) and not text.startswith("`"):
        return OUTPUT
    return "a guess" if _is_guess(text) else None


def in_a_diary(text: str) -> str | None:
    """The reason for a text under a date: what was done doesn't last, and what was found out does."""
    return UNDER["status"] if _DEED.match(text) else None


def under_a_label(text: str) -> str | None:
    """The reason for what follows a lead-in such as "Still pending:"."""
    return UNDER.get(vocabulary.heading_meaning(text))


def _has_a_value(text: str) -> bool:
    """Whether its placeholders are a pattern, as in "Branch names: <type>/<ticket>"."""
    return text.count("<") > 1 and not text.startswith("<")


def _is_guess(text: str) -> bool:
    """Whether the opening claim is a guess. A question is none if its answer follows."""
    first, *rest = outline.sentences(text)
    if _CONDITION.search(first):  # "It might fail if the disk is full" is a firm finding.
        first = re.sub(r"\bmight\b|可能", "", first)
    return vocabulary.is_guess(re.split(r"[,，;；(（]| [—–-] ", first)[0].rstrip("?？" if rest else "")) or (
        not rest and vocabulary.is_guess(f"it{text[-24:]}") and text.endswith(("?", "？", ")", "）"))
    )


# Findings, which last even where they stand in an account of the work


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
_PAST_TENSE = re.compile(
    r"\W*(?:(?:[a-z]+[a-df-z]ed|ran|(?:re)?wrote|built|made|set|se \w+(?:ó|ron))\b"
    r"|修复|完成|新增|更新|添加|实现)",
    re.IGNORECASE,
)


def announces_a_finding(text: str) -> bool:
    """Whether it has words such as "Root cause:" or "Turns out"."""
    return bool(_FINDING.search(text))


def is_recounted(text: str) -> bool:
    """Whether it starts as a rule would and only tells what happened, as "Never got it to build"."""
    return bool(_RECOUNTED.match(text))


def is_part_of_a_finding(text: str) -> bool:
    """Whether it starts as "Symptom:" and "Fix:" do, which stand beside a cause."""
    return bool(_PART.match(text))


def implies_a_finding(text: str) -> bool:
    """Whether it gives a reason, or says how something works from now on."""
    words = re.sub("`[^`]*`", "x", text)
    is_standing = _STANDING.search(words) and not _PAST_TENSE.match(words)
    return bool((_REASONED.search(words) or is_standing) and not _PASSING.search(words))
