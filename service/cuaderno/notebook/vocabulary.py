"""The words that name sections, progress and verdicts in English, Spanish and Chinese."""

import re
import unicodedata
from dataclasses import dataclass, replace

from cuaderno.notebook.entries import SECTIONS, Language, Progress, Section
from cuaderno.types import Verdict

_HEADINGS: dict[Language, str] = {
    "en": "Goal,Status,This task,Decisions,Facts,Preferences,Sources,Open,Other",
    "es": "Objetivo,Estado,Esta tarea,Decisiones,Hechos,Preferencias,Fuentes,Abierto,Otros",
    "zh": "目标,状态,本任务,决策,事实,偏好,来源,未决,其他",
}
HEADINGS = {
    language: dict(zip(SECTIONS, names.split(","), strict=True)) for language, names in _HEADINGS.items()
}

VERDICT_NAMES: dict[Language, dict[Verdict, str]] = {
    "en": {"reliable": "reliable", "discarded": "discarded"},
    "es": {"reliable": "fiable", "discarded": "descartada"},
    "zh": {"reliable": "可靠", "discarded": "弃用"},
}

RELIABLE = r"reliable|trusted|trustworthy|validated|(?:con)?fiables?|validad[oa]s?|可靠|可信"
DISCARDED = (
    r"discarded|rejected|unreliable|untrusted|irrelevant|descartad[oa]s?|rechazad[oa]s?"
    r"|(?:not|no longer|never|hardly|(?:is|are|can)n?['’]t|cannot) (?:very |fully |always |(?:to )?be )?"
    r"(?:reliable|trusted|trustworthy)"
    r"|(?:(?:ya )?no(?: es| son)?|poco|nada|(?:dejó|ha dejado) de ser) (?:muy |del todo )?(?:con)?fiables?"
    r"|(?:已经?|并)?不[太再够]?可[靠信]|已?(?:弃用|排除|丢弃|舍弃|废弃)"
)

# For each meaning: its names in English; in Spanish; in Chinese. Accents and letter case don't count.
_NAMES: dict[tuple[Section, Progress | Verdict | None], str] = {
    (
        "goal",
        None,
    ): "goal,goals,task,objective,aim,current task;objetivo,objetivos,meta,tarea,tarea actual;"
    "目标,任务,任务目标,当前任务,目標",
    ("status", None): "status,state,progress,plan,steps,tasks,current status;"
    "estado,progreso,avance,pasos,tareas,estado actual;状态,进度,进展,计划,当前状态,狀態",
    ("status", "done"): "done,completed,closed,finished;"
    "hecho,completado,completadas,completados,cerradas,cerrados,terminado,terminadas;已完成,完成",
    ("status", "doing"): "in progress,doing,under way,ongoing;en curso,en progreso;进行中",
    ("status", "todo"): "pending,todo,todos,to do,to-do,next,next steps,remaining;"
    "pendiente,pendientes,por hacer,proximos pasos,siguientes pasos;待办,待办事项,待完成,下一步",
    ("task", None): "this task,this task only,for this task,for this task only,task notes;"
    "esta tarea,solo esta tarea,para esta tarea,solo para esta tarea;本任务,本次任务,此任务,仅本任务,本任務",
    ("decisions", None): "decisions,decision,key decisions,decisions made;"
    "decisiones,decisiones tomadas;决策,决定,关键决策,決策",
    ("facts", None): "facts,fact,findings,key facts,key findings,learnings,conclusions;"
    "hechos,datos,hallazgos,conclusiones;事实,发现,结论,关键事实,事實",
    ("preferences", None): "preferences,preference,user preferences;"
    "preferencias,preferencia,preferencias del usuario;偏好,用户偏好",
    (
        "sources",
        None,
    ): "sources,source,references;fuentes,fuente,referencias;来源,资料来源,信息来源,资料,來源",
    ("sources", "reliable"): "reliable sources,trusted sources,validated sources;"
    "fuentes fiables,fuentes confiables,fuentes validadas;可靠来源,可信来源",
    ("sources", "discarded"): "discarded sources,rejected sources,unreliable sources;"
    "fuentes descartadas,fuentes rechazadas;弃用来源,已弃用来源,已排除来源,不可靠来源",
    ("open", None): "open,open questions,questions,open issues,unresolved;"
    "abierto,abiertas,preguntas,preguntas abiertas,dudas;未决,未决问题,问题,待解决,待确认,未決",
    ("other", None): "other;otros;其他",
}


@dataclass(frozen=True)
class Label:
    """What a section's name says about the entries under it."""

    section: Section
    language: Language = "en"
    progress: Progress | None = None
    verdict: Verdict | None = None


_LABELS = {
    name: Label(
        section,
        language,
        progress=mark if mark == "done" or mark == "doing" or mark == "todo" else None,
        verdict=mark if mark == "reliable" or mark == "discarded" else None,
    )
    for (section, mark), languages in _NAMES.items()
    for language, names in zip(HEADINGS, languages.split(";"), strict=True)
    for name in names.split(",")
}
_NUMBERING = re.compile(r"^[\W\d_]*(?:[一二三四五六七八九十]、)?")
_QUALIFIER = re.compile(r"\(([^()]*)\)[\W_]*$")
_HARMLESS = re.compile(
    r"\d+|so far|current|updated|confirmed|verified|validated|(?:confirm|verific)ad[oa]s|已确认|已验证"
)
_DESCRIBED = re.compile(
    r"(?:(?:key|main|major|important|core|final|technical|tech|design|architectur(?:e|al)|implementation"
    r"|product|project|research|investigation|confirmed|verified|established|known|coding|working|personal"
    r"|principales|and|&) |技术|架构|设计|产品|项目|研究|调研|调查|主要|重要|关键|核心|个人|开发|已确认的?)*"
    r"(?P<name>\w+?)(?: (?:log|made|taken|so far|clave|principales|importantes|tecnic[oa]s|confirmad[oa]s"
    r"|(?:and|&) (?:rationale|discoveries)"
    r"|del? (?:la )?(?:diseno|arquitectura|investigacion|proyecto))|记录)?"
)


def label(name: str) -> Label | None:
    """Recognise a section's name, with whatever numbering, emphasis or emoji."""
    if len(name) > 60 or "<" in name:  # A placeholder, such as <task>.
        return None
    plain = "".join(c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c))
    qualifier = _QUALIFIER.search(plain)
    bare = _NUMBERING.sub("", plain[: qualifier.start()] if qualifier else plain)
    words = " ".join(re.sub(r"[\W_]+$", "", bare).split())
    found = _LABELS.get(words) or _described(words)
    if found is None or qualifier is None or found.section in ("goal", "status", "task", "open"):
        return found
    if found.section == "sources":
        return replace(found, verdict=verdict(qualifier[1]) or found.verdict)
    return found if _HARMLESS.fullmatch(qualifier[1]) else None  # "Facts (unverified)" are no facts.


def _described(words: str) -> Label | None:
    """As in "Technical decisions". Only some words may stand there: "open decisions" are none."""
    name = _DESCRIBED.fullmatch(words)
    found = _LABELS.get(name["name"]) if name else None
    return found if found and found.section in ("decisions", "facts", "preferences") else None


def verdict(word: str) -> Verdict | None:
    if re.fullmatch(RELIABLE, word, re.IGNORECASE):
        return "reliable"
    return "discarded" if re.fullmatch(DISCARDED, word, re.IGNORECASE) else None
