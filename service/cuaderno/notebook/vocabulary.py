"""What the words of headings and entries mean, in English, Spanish and Chinese."""

import re
import unicodedata
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from cuaderno.core.caching import cached_if_short
from cuaderno.language import lexicon
from cuaderno.notebook.entries import SECTIONS, Language, Progress, Section
from cuaderno.types import Verdict

# Sections, progress and verdicts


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
    ("goal", None): "goal,goals,task,objective,aim,current task;"
    "objetivo,objetivos,meta,tarea,tarea actual;目标,任务,任务目标,当前任务,目標",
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
    ("sources", None): "sources,source,references;fuentes,fuente,referencias;"
    "来源,资料来源,信息来源,资料,來源",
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


@cached_if_short
def label(name: str) -> Label | None:
    """Recognise a section's name, with whatever numbering, emphasis or emoji."""
    if len(name) > 60 or "<" in name:  # A placeholder, such as <task>.
        return None
    plain = _plain(name)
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
    """The section of a name with describing words, as "Technical decisions". "Open decisions" are none."""
    name = _DESCRIBED.fullmatch(words)
    found = _LABELS.get(name["name"]) if name else None
    return found if found and found.section in ("decisions", "facts", "preferences") else None


def verdict(word: str) -> Verdict | None:
    """The verdict on a source that the words state, if any."""
    if re.fullmatch(RELIABLE, word, re.IGNORECASE):
        return "reliable"
    return "discarded" if re.fullmatch(DISCARDED, word, re.IGNORECASE) else None


# What any heading says about the text under it. One that rules text out must match whole:
# "Status codes" and "Pricing plans" are ordinary topics.


Meaning: TypeAlias = Literal[
    "plans", "status", "open", "contents", "decisions", "rules", "preferences", "sources", "facts"
]

_WHEN = (
    r"(?:(?:the|our|my|current|overall|immediate|recommended|suggested|possible|potential|proposed|planned"
    r"|future|remaining|still|other|more|open|active|recent|latest|last|this|today's|session|project"
    r"|(?:short|long)[ -]term|high[ -]priority) )*"
)
_WHOLE: dict[Meaning, str] = {
    "plans": rf"{_WHEN}(?:(?:(?:implementation|action|migration|task|work) )?plans?|planned(?: \w+)?|ideas?"
    r"|road ?map|backlog|wish ?list|to[ -]?dos?(?: list| items| next)?"
    r"|next(?: \w+){0,2}|up next|pending(?: \w+)?"
    r"|remaining(?: \w+)?|upcoming(?: \w+)?|future(?: \w+){0,2}|follow[ -]?ups?|action items|later|someday"
    r"|nice[ -]to[ -]haves?|proposals?|brainstorm\w*|milestones"
    r"|(?:not (?:yet )?|to be )(?:done|started|implemented)(?: yet)?"
    r"|(?:what|things?) to (?:do|try)(?: next)?|what(?:'s| is| comes| might come) (?:next|left)|what remains"
    r"|(?:where|how) to (?:resume|continue|pick up)|resume here|(?:for|in) (?:the )?next \w+)"
    r"|(?:possible|potential|proposed|suggested) (?:improvements"
    r"|enhancements|features|changes|approaches|fixes)"
    r"|(?:proxim[oa]s?|siguientes?|futur[oa]s?|posibles mejoras|ideas|pendientes?|por hacer|hoja de ruta"
    r"|propuestas?|que (?:falta|sigue|queda)|lo que (?:falta|sigue|queda)|para la proxima)(?: \w+){0,3}"
    r"|\w+ (?:pendientes?|futur[oa]s?)|plan(?:es)? de (?:accion|trabajo|implementacion)"
    r"|(?:下一?步|下一?阶段|下次|后续|未来|接下来|待办|待完成|待做|待实现|待开发|待优化|未完成|剩余).{0,8}"
    r"|(?:开发|实施|工作|行动|项目|迭代)?(?:计划|规划|路线图)|想法|点子|设想|(?:改进|优化)(?:建议|方向)",
    "status": rf"{_WHEN}(?:(?:(?:git|build|test|verification"
    r"|implementation|task|work|repo) )?(?:status|progress)"
    r"|(?:work )?in progress|(?:work |tasks? )?(?:done|completed|finished|accomplished)(?: \w+){0,2}|wip"
    r"|accomplishments|change ?log|(?:work|progress|activity|daily) log|checklist|test results"
    r"|files? (?:changed|modified|touched|created)(?: \w+){0,2}|(?:changed|modified) files|changes made"
    r"|what (?:was|we|i|has been|got|'s been)(?: just)? (?:done"
    r"|did|accomplished|completed|changed)(?: \w+){0,2}"
    r"|what (?:changed|happened)(?: \w+){0,2}|where (?:we|i|things) (?:are|stand|left off|stopped))"
    r"|(?:current|recent|latest|last|this|session|today's"
    r"|active) (?:state|task|focus|work|phase|sprint|changes"
    r"|updates?|activity|session|commits|summary|log|history|goal|objective|branch|date)|this task"
    r"|estado(?: actual| general)?(?: del? (?:proyecto|git|la tarea|repositorio|desarrollo|sesion))?"
    r"|(?:progreso|avances?|en curso|en progreso|completad[oa]s?"
    r"|terminad[oa]s?)(?: \w+){0,2}|hecho|esta tarea"
    r"|\w+ (?:completad|realizad|terminad|modificad)[oa]s?|(?:lo )?que se (?:hizo|ha hecho)(?: \w+){0,3}"
    r"|ultim[oa]s? (?:cambios|sesion|actualizacion)"
    r"|cambios recientes|(?:historial|registro) de cambios|bitacora"
    r"|(?:当前|目前|最新|项目|验证|交付|开发|任务|git ?)*(?:状态|进度|进展|现状)"
    r"|(?:已完成|进行中|正在|本次|本轮).{0,8}"
    r"|当前(?:任务|工作|阶段)|本任务|(?:最近|近期)(?:的)?(?:更新|变更|改动|修改|工作)"
    r"|(?:更新|变更|工作)(?:日志|记录)",
    "open": rf"{_WHEN}(?:questions|unknowns|blockers|blocked|hypothes[ei]s"
    r"|guesses|unverified(?: \w+)?|unresolved(?: \w+)?"
    r"|to (?:investigate|verify|check|confirm|decide))|open(?: issues| items| decisions| threads| points)?"
    r"|preguntas(?: abiertas)?|dudas|abiert[oa]s?|\w+ abiert[oa]s"
    r"|hipotesis|bloqueos|(?:por|sin) (?:confirmar|verificar)"
    r"|(?:未决|待解决|待确认|待验证|待定|开放|遗留)(?:的)?(?:问题|事项)?|疑问|猜测|阻塞.{0,2}",
    "contents": r"(?:table of )?contents|toc|indice|tabla de contenidos?|目录",
    "sources": r"(?:(?:reliable|trusted|discarded|rejected) )?sources"
    r"|fuentes(?: \w+)?|(?:可靠|弃用|信息|资料)?来源",
}
_ANYWHERE: dict[Meaning, str] = {
    "preferences": r"\b(?:prefer(?:ence|encia)s?|communication style|response style|about me"
    r"|estilo de (?:comunicacion|respuesta)|sobre mi)\b|偏好|喜好|沟通(?:方式|风格)|关于我",
    "decisions": r"\b(?:decisions?|decisiones|adrs?)\b|决策|决定|選型|选型|決策",
    "rules": r"\b(?:rules?|conventions?|guidelines?|standards"
    r"|constraints|principles|polic(?:y|ies)|code style"
    r"|coding style|style guide|best practices|boundaries|reglas?|convenciones|normas|pautas|restricciones"
    r"|principios|estilo de codigo|buenas practicas)\b|规范|规则|约定|约束|原则|准则|代码风格",
    "facts": r"\b(?:facts|findings|learnings|lessons|gotchas|pitfalls|implemented|hechos|hallazgos|lecciones"
    r"|aprendizajes)\b|事实|发现|结论|教训|经验|踩坑",
}
_FORBIDS = re.compile(
    r"(?:what |things? )?(?:do not|don'?ts?|never|not to"
    r"|(?:to )?avoid|forbidden|prohibited|banned)(?: do| use)?"
    r"(?: this| these)?|anti[ -]?patterns?(?: to avoid)?|(?:common )?mistakes to avoid"
    r"|(?:lo )?(?:que )?(?:no|nunca) (?:hacer|debes hacer|se debe hacer|usar)|nunca|(?:a )?evitar|prohibido"
    r"|(?:严格)?(?:禁止|严禁|不要|避免)(?:做|事项|行为|操作|使用|的事)?|禁忌"
    r"|(?:rejected|discarded|failed|abandoned|deprecated|obsolete|ruled out)(?: \w+)?|dead ends"
    r"|(?:alternatives|options|approaches) (?:considered|rejected)"
    r"|(?:what|things that) (?:did ?n[o']t work|failed)"
    r"|out of scope|non[ -]goals|(?:\w+ )?(?:descartad|rechazad|obsolet)[oa]s?|(?:lo )?que no funciono"
    r"|fuera de alcance|已?(?:废弃|弃用|否决|排除|放弃|失败)的?\w{0,2}|备选方案|非目标"
)
_WARNS = re.compile(
    r"\b(?:not|never|don'?ts?|\w+n't|avoid\w*|forbidden|prohibited|banned|disallowed|off[ -]limits|mistakes"
    r"|anti[ -]?patterns?|nunca|jamas|evitar|prohibid[oa]s?|antipatrones|errores (?:comunes|frecuentes)"
    r"|malas? practicas?|no (?:hay|se|debes?|\w+[aei]r))\b"
    r"|禁止|严禁|不要|不得|不能|不允许|不推荐|避免|切勿|请勿"
    r"|反模式|常见错误|错误(?:示例|做法|写法)|^[❌✗🚫⛔]|^\W*(?:bad|wrong|incorrect[oa]?|mal|反例)\b"
)
_BOTH_WAYS = re.compile(r"\bdo'?s? ?(?:and|&|/|vs\.?) ?do")
_DEEDS = re.compile(
    r"\b(?:done|did|accomplish\w+|completed|finished|happened"
    r"|(?<!files )(?<!file )chang(?:ed|es)(?! files)|log|summary|session"
    r"|hizo|hecho|realizad\w+|completad\w+|cambios|sesion|bitacora)\b|完成|本次|本轮|记录|日志"
)
_LESSONS = re.compile(r"\b(?:gotchas|pitfalls|workarounds|findings|lessons|hallazgos|lecciones)\b|踩坑|教训")
_STEPS = re.compile(
    r"\b(?:(?:work)?flow|steps|process|procedure|how to|setup|install\w*|releas\w+|deploy\w*|adding|creating"
    r"|quick ?start|getting started|flujo|pasos|proceso"
    r"|como|instalacion|despliegue)\b|流程|步骤|如何|部署|安装"
)
_HEADING_NUMBERING = re.compile(r"^[\W\d_]*(?:[一二三四五六七八九十]+、)?")
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|\d{4}-\d\d(?:-\d\d)?")
_AND = re.compile(r" (?:and|&|\+|y|e) | ?[/,、与及和] ?")
_LONGEST = 120


@cached_if_short
def heading_meaning(heading: str) -> Meaning | None:
    """What the text under a heading is, such as plans or decisions. None for an ordinary topic."""
    if len(heading) > _LONGEST:
        return None
    plain = _plain(heading)
    asides = [each.strip("()[]") for each in _ASIDE.findall(plain)]
    if doubt := next((each for each in map(_whole, asides) if each in ("plans", "open")), None):
        return doubt  # As in "Findings (unverified)".
    for phrase in re.split(r" ?[:—–·|] ?| - ", _ASIDE.sub(" ", plain)):
        first, *others = _AND.split(phrase)
        if found := _whole(phrase) or _whole(first):
            is_mixed = found in ("open", "status") and any(map(_LESSONS.search, others))
            return "facts" if is_mixed else found  # As in "Blockers / Gotchas".
    return next((name for name, words in _ANYWHERE.items() if re.search(words, plain)), None)


def forbids(heading: str) -> bool:
    """Whether the entries under a heading would say the opposite without it, as under "Don't"."""
    return len(heading) <= _LONGEST and bool(_FORBIDS.fullmatch(_bare(_plain(heading))))


def warns(heading: str) -> bool:
    """Whether they might, as under "Files you must not edit" or "Common mistakes"."""
    plain = _plain(heading)
    return forbids(heading) or bool(
        len(heading) <= _LONGEST and _WARNS.search(plain) and not _BOTH_WAYS.search(plain)
    )


def names_deeds(heading: str) -> bool:
    """Whether a heading is over what was done, where findings turn up too, and not how things stand."""
    return heading_meaning(heading) == "status" and bool(_DEEDS.search(_plain(heading)))


def names_steps(heading: str) -> bool:
    """Whether a numbered list under a heading is one procedure."""
    return bool(_STEPS.search(_plain(heading)))


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold().replace("’", "'"))
    return "".join(each for each in letters if not unicodedata.combining(each))


def _bare(phrase: str) -> str:
    return " ".join(re.sub(r"[\W\d_]+$", "", _HEADING_NUMBERING.sub("", phrase)).split())


def _whole(phrase: str) -> Meaning | None:
    bare = _bare(phrase)
    return next((name for name, words in _WHOLE.items() if re.fullmatch(words, bare)), None)


# What an entry's own words show it to be, whatever its section


# Code, a quotation, or a name inside the sentence: none of them hedges.
_MENTIONED = re.compile(
    r'`[^`]*`|"[^"]*"|“[^”]*”|《[^》]*》|«[^»]*»|「[^」]*」'
    r"|(?<=[\w:] )[A-Z][a-z]+(?:(?: [a-z]{1,3})? [A-Z]\w*)+\??|(?<=[a-z] )Maybe\b"
)
_ASKS = re.compile(r"(?<=[\w)）])[?？]+[^\w?？]*$")
_PLACEHOLDER = re.compile(
    r"(?:^|[:：—] ?|, because |, porque |因为)<[^<>@/]+>(?: \(replaces #<id>\))?\W*$|^<[^<>]+>(?:[:：,，]|$)"
    r"|[:：] ?(?:tb[ad]|todo|\.\.\.|…)\W*$"
    r"|^[^:：,，;；]{1,40}(?:[:：=是]| is| es) ?`?\[secret\]\W*$"  # What masking leaves of a credential.
    r"|^\W*+(?:(?:none|nothing)(?: yet| so far)?|n/a|tb[ad]|todo|unknown|empty"
    r"|ningun[oa]|nada|暂?无|待定)?\W*$",
    re.IGNORECASE,
)
_RAW = re.compile(
    r"""(?:^|[:：] )[`\[ ]*\{ ?["'][^"']+["'] ?:.*[,{\[].*$|^`*\{ ?["'][^"']+["'] ?:"""
    r"|Traceback \(most recent call"
    r"|File \"[^\"]+\", line \d+|^<(?:!doctype|\?xml|\w+[^<>]*>.*</\w+>$)|^```|^HTTP/[\d.]+ \d{3}\b.*: "
    r"|^\[?\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d\S* \[?(?-i:DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\b",
    re.IGNORECASE,
)


def is_placeholder(text: str) -> bool:
    """Whether the text is left from the template, or stands for nothing, as "TBD" does."""
    return bool(_PLACEHOLDER.search(text))


def is_raw(text: str) -> bool:
    """Whether the text is a tool's output, such as JSON, a traceback or a line of a log."""
    return bool(_RAW.search(text))


def is_guess(text: str) -> bool:
    """Whether the text hedges or asks. Its reason doesn't count: a firm decision may have an unsure one."""
    claim = lexicon.pattern("BECAUSE").split(_MENTIONED.sub("x", text))[0]
    return bool(lexicon.pattern("HEDGE").search(claim) or _ASKS.search(claim))


# The form of a notebook, as a model is shown it


# Placeholders, not examples: a small model copies an example as its own finding.
TEMPLATES: dict[Language, str] = {
    "en": """\
## Goal
<the task>
## Status
- [x] <done>
- [~] <under way>
- [ ] <to do>
## This task
- <instruction, finding or choice that matters only now>
## Decisions
- <decision that binds later tasks>, because <reason>
## Facts
- <subject>: <one confirmed fact that will last>
- <subject>: <what holds now> (replaces #<id>)
## Preferences
- <subject>: <standing wish> (said: "<the user's exact words>")
## Sources
### <subtopic, if any>
- <source>: reliable — <why>
- <other source>: discarded — <why>
## Open
- <question>""",
    "es": """\
## Objetivo
<la tarea>
## Estado
- [x] <hecho>
- [~] <en curso>
- [ ] <pendiente>
## Esta tarea
- <instrucción, hallazgo o elección que solo importa ahora>
## Decisiones
- <decisión que obliga a tareas futuras>, porque <motivo>
## Hechos
- <asunto>: <un solo hecho confirmado y duradero>
- <asunto>: <lo que vale ahora> (replaces #<id>)
## Preferencias
- <asunto>: <deseo permanente> (said: "<palabras exactas del usuario>")
## Fuentes
### <subtema, si lo hay>
- <fuente>: fiable — <motivo>
- <otra fuente>: descartada — <motivo>
## Abierto
- <pregunta>""",
    "zh": """\
## 目标
<任务>
## 状态
- [x] <已完成>
- [~] <进行中>
- [ ] <待办>
## 本任务
- <只对本任务有用的要求、发现或选择>
## 决策
- <约束以后任务的决定>，因为<原因>
## 事实
- <主题>：<一条已确认且长期有效的事实>
- <主题>：<现在的情况> (replaces #<id>)
## 偏好
- <主题>：<长期的要求> (said: "<用户的原话>")
## 来源
### <子主题，可选>
- <来源>: 可靠 — <原因>
- <另一来源>: 弃用 — <原因>
## 未决
- <问题>""",
}
