"""Read one item's text: its subject, its checkbox, or the source that it gives a verdict on."""

import re
from dataclasses import replace

from cuaderno.core.limits import NOTEBOOK_LINES
from cuaderno.notebook import marks, vocabulary
from cuaderno.notebook.entries import LASTING, Entry, Progress
from cuaderno.notebook.vocabulary import DISCARDED, RELIABLE, VERDICT_NAMES, Label
from cuaderno.types import Verdict

_CHECKBOX = re.compile(r"(?:\[([ xX✓✔~>/.-]?)\](?!\()|([✅✓✔☑⏳🔄☐⬜])\ufe0f?) ?(.+)")
_MARKS: dict[Progress, str] = {"todo": " ☐⬜", "done": "xX✓✔✅☑", "doing": "~>/.-⏳🔄"}
_STEP_LIST = re.compile(r"([^\[\]]*?)[:： ]*\[([^\[\]]+)\]")

_SUBJECT = re.compile(r"([^:：]{1,80})(?:：|:[*_]* |:(?=[\u3400-\u9fff])|(?<=[\u3400-\u9fff]):) ?\S")
_DATE_WORDS = re.compile(
    r"\b(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?|enero|febrero|marzo|abril|mayo|junio|julio|agosto|septiembre"
    r"|octubre|noviembre|diciembre|(?:mon|tues|wednes|thurs|fri|satur|sun)day|lunes|martes|miércoles|jueves"
    r"|viernes|sábado|domingo|today|yesterday|hoy|ayer|on|at|of|de|el|[ap]m|utc)\b"
    r"|(?<=\d)(?:st|nd|rd|th|[ap]m|[tzh])|今天|昨天|[上下]午|[年月日号点时分]",
    re.IGNORECASE,
)
_ASIDES = {"note", "nb", "update", "important", "warning", "nota", "importante", "注", "注意", "备注"}

_WORD = rf"[*_]{{0,3}}(?P<word>{DISCARDED}|{RELIABLE})(?![a-z0-9])[*_]{{0,3}}"
_GAP = r" ?(?:[:：,，;；(（\[→—–|]{1,3}|->| --?| is| es)[*_]{0,3} ?"
_REASON = r"(?:[)）\]]|(?=$|[ .。:：,，;；(（—–]))(?P<reason>.*)"
_NAME_THEN_VERDICT = re.compile(rf"(?P<name>.{{1,400}}?){_GAP}{_WORD}{_REASON}", re.IGNORECASE)
_BARE_VERDICT = re.compile(rf"(?P<name>\S{{1,400}}) {_WORD}{_REASON}", re.IGNORECASE)
_AS_RENDERED = re.compile(rf"(?P<name>.+?): {_WORD}(?P<reason> — .+|)", re.IGNORECASE)
# Without a colon, only before names of one word: "Trusted Publishing docs" is a title.
_VERDICT_THEN_NAMES = re.compile(
    rf"{_WORD}(?:[:：][*_]{{0,3}} ?| (?=[^ ,]+(?:$|,|: | [-—–(])))(?P<rest>.+)", re.I
)
_REVISED = re.compile(rf" ?(?:→|->) ?{_WORD}{_REASON}", re.IGNORECASE)
_NO_NAME = re.compile(
    r"(?:none|nothing|n/a|tbd|ningun[oa]|nada|暂?无|没有)(?: .*|[.。])?|not?", re.IGNORECASE
)
_NAME_THEN_REASON = re.compile(r"(?P<name>.+?)(?P<reason>(?:: |：| ?[—–（]| [-(]).*)?")
_IDENTIFIER = r"(?<![\w./-])(?P<name>(?=[\w./-]{0,80}[\d./])[^\W\d][\w./-]{0,80}\w)"
_CHOICES = [
    re.compile(rf"{_IDENTIFIER} ?[(（]{_WORD}[)）](?P<reason>)", re.IGNORECASE),
    re.compile(rf"(?:→|->) ?{_WORD} {_IDENTIFIER}(?P<reason> ?[(（][^()（）]*[)）]|)", re.IGNORECASE),
]


def read(text: str, label: Label, topic: str | None) -> list[Entry]:
    """The entries in one item. Reading an entry's own text gives that entry again."""
    bare, marked = marks.split(text) if label.section in LASTING else (text, None)
    if not marked or re.fullmatch(r"~~.+~~", text):
        found = _unmarked(text, label, topic)
        # A source's reason gains a dash, after which "withdraws #id" is a mark.
        is_marked_now = len(found) == 1 and found[0].text != text and marks.split(found[0].text)[1]
        return read(found[0].text, label, topic) if is_marked_now and found[0].verdict else found
    entries = _unmarked(bare, label, topic) or [Entry(label.section, "", topic)]
    if entries[0].section == "other":
        return [Entry("other", text, None, _subject(text))]
    return [replace(entry, marks=marked) for entry in entries]


def _unmarked(text: str, label: Label, topic: str | None) -> list[Entry]:
    if not text.strip("-*_=|: "):
        return []
    if re.fullmatch(r"~~.+~~", text):  # Struck out.
        return [Entry("other", text, None, _subject(text))]
    if label.section == "status":
        return _steps(text, label, topic)
    if label.section == "sources":
        return _sources(text, label, topic)
    if label.section == "goal":
        return [Entry("goal", text)]
    return [Entry(label.section, text, topic, _subject(text))]


def choices(decision: Entry) -> list[Entry]:
    """The verdicts inside a decision, as in `part 1 → map-12 (reliable)`."""
    return [
        _source(match["name"], match["word"], match["reason"], decision.topic)
        for pattern in _CHOICES
        for match in pattern.finditer(decision.text)
        if _bare(match["name"])
    ]


def _subject(text: str) -> str | None:
    match = _SUBJECT.match(text)
    subject = match[1].strip("*_` ") if match else ""
    is_date = not any(character.isalpha() for character in _DATE_WORDS.sub("", subject))
    if is_date or len(subject.split()) > 8 or subject.casefold() in _ASIDES:
        return None
    return subject


def _steps(text: str, label: Label, topic: str | None) -> list[Entry]:
    if match := _CHECKBOX.fullmatch(text):
        progress = next(
            progress for progress, marks in _MARKS.items() if (match[1] or match[2] or "") in marks
        )
        return [Entry("status", match[3], topic, progress=progress)]
    if match := _STEP_LIST.fullmatch(text):
        named = vocabulary.label(match[1]) if match[1] else label
        if named and named.progress and (steps := _listed(match[2])):
            return [Entry("status", step, topic, progress=named.progress) for step in steps]
    return [Entry("status", text, topic, progress=label.progress)]


def _listed(text: str) -> list[str]:
    """Nothing for a list that could never fit the cap with a line for each item. It stays one entry."""
    listed = [item.strip() for item in re.split("[,，、;]", text) if item.strip()]
    return listed if len(listed) <= NOTEBOOK_LINES else []


def _sources(text: str, label: Label, topic: str | None) -> list[Entry]:
    first = _VERDICT_THEN_NAMES.fullmatch(text)
    match = _AS_RENDERED.fullmatch(text)
    if not match and not (first and text[first.end("word") :].lstrip("*_").startswith((":", "："))):
        match = _NAME_THEN_VERDICT.fullmatch(text) or _BARE_VERDICT.fullmatch(text)
    if match and _bare(match["name"]):
        latest = _REVISED.fullmatch(match["reason"]) or match
        name, aside = match["name"], ""
        if match.re is not _AS_RENDERED:  # As in `guide: outdated, not reliable`.
            name, _, aside = re.sub("：", ": ", name).partition(": ")
        reason = "; ".join(filter(None, [aside.strip(), _bare_reason(latest["reason"])]))
        if _bare(name):
            return [_source(name, latest["word"], reason, topic)]
    if match := first:
        word, rest = match["word"], match["rest"]
    elif label.verdict:
        word, rest = VERDICT_NAMES[label.language][label.verdict], text
    else:
        return [Entry("sources", text, topic)]
    parts = _NAME_THEN_REASON.fullmatch(rest)
    assert parts is not None
    names = _listed(parts["name"])
    if any(" " in name for name in names) or ("://" in "".join(names[:1]) and ", " not in rest):
        names = [parts["name"]]  # The commas are part of a title or a URL.
    found = [_source(name, word, parts["reason"] or "", topic) for name in names if _bare(name)]
    return found or [Entry("sources", text, topic)]


def _bare(name: str) -> str:
    name = name.strip('`*"“”«» ').rstrip(":：,，;；—–→|`* ")
    return "" if _NO_NAME.fullmatch(name) else name


def _bare_reason(reason: str) -> str:
    reason = re.sub(r"^(?:[.。:：,，;；—–| ]|-+(?: |$))+", "", reason)
    bracketed = re.fullmatch(r"[(（] ?(\w[^()（）]*?) ?[)）]", reason)
    return bracketed[1] if bracketed else reason


def _source(name: str, word: str, reason: str, topic: str | None) -> Entry:
    name, reason = _bare(name), _bare_reason(reason)
    verdict: Verdict | None = vocabulary.verdict(word)
    return Entry("sources", f"{name}: {word}" + (f" — {reason}" if reason else ""), topic, name, verdict)
