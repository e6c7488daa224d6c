"""Read a file of notes: the entries that last, each with its kind and topic, and why the rest doesn't."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from cuaderno.core.labels import Role
from cuaderno.core.text import tokens
from cuaderno.language import secrets
from cuaderno.notebook import entries, lines, markdown, vocabulary
from cuaderno.notebook.vocabulary import Label, Meaning
from cuaderno.notefiles import exclusions, outline, stamps
from cuaderno.notefiles.outline import FileSection, Fragment, Heading
from cuaderno.notefiles.stamps import Stamp
from cuaderno.types import Kind, Verdict

_START = r"(?:^|[.:;!—–] |[。：；！，])[^\w`\"]*"
_RULE = re.compile(
    rf"{_START}(?:always|never|do not|don['’]t|avoid|prefer|use|keep|make sure|ensure|siempre|nunca|jamás"
    r"|evitar?|usar|utilizar|preferir|mantener|no \w+[aei]r|no (?:uses|hagas))\b"
    r"|\b(?:must|should|shall|deben?|debes|prohibido)\b|必须|禁止|严禁|不要|不得|务必|应该|一律",
    re.IGNORECASE,
)
_WISH = re.compile(
    r"^\W*(?:(?:important|critical|importante|重要)\W+)?(?:please |you (?:must|should) )?"
    r"(?:(?:always|never|do not|don['’]t|siempre|nunca|jamás|no (?:uses|hagas)|\w+(?:[aei]r|[ae]) siempre"
    r"|i (?:prefer|like|want|hate)|prefiero|me gusta|(?:respond|reply|answer|responder?) (?:in|en))\b"
    r"|始终|总是|永远|一律|禁止|严禁|绝不|务必|不要|我(?:喜欢|希望|偏好)"
    r"|.{0,6}[用以]\w{1,4}文(?:回答|回复|交流))",
    re.IGNORECASE,
)
_DENIES = re.compile(r"\W*(?:(?:do not|don['’]t|never|no|avoid|nunca|evitar?)\b|[不禁勿]|严禁|避免)", re.I)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_WISH_TOKENS = 75
_SAMPLE_TOKENS = 400
_STEP_TOKENS = 40
_ITEM_TOKENS = 30
_TOPIC_CHARS = 200
_OUTPUTS = ("log", "output", "diff", "patch", "mermaid", "plantuml", "dot")
_FILE_WORDS = re.compile(
    r"\S+\.mdc?\b|[(（](?:hand-?off|\d{4}-\d\d-\d\d)[)）]|\d{4}-\d\d-\d\d"
    r"|(?:^|(?<=[-—–:|] ))(?:(?:project|session|agent|long-term|auto|repository) )?"
    r"(?:memory|notes|hand-?off|guidelines|instructions"
    r"|learnings|findings(?: & decisions)?)(?= *(?:$|[-—–:|&]))"
    r"|^memoria(?: del proyecto)?|长期记忆|交接文档|项目记忆",
    re.IGNORECASE,
)
_NUMBERING = re.compile(
    r"^[^\w`.@(\[《\"/]*(?:\d{1,2}(?:\.\d+)*[.、)] ?|\d{1,2}(?:\.\d+)+ |[一二三四五六七八九十]+、)?"
)


@dataclass(frozen=True)
class FileEntry:
    """An entry that lasts."""

    text: str
    kind: Kind
    topic: str | None
    line: int
    subject: str | None = None
    verdict: Verdict | None = None
    wish: int = 0
    """Whether it is a preference if a person wrote it: 2 by its heading, 1 by its words, else 0."""
    replaces: tuple[str, ...] = ()
    """The starts of the ids in its marks."""
    stamp: Stamp | None = None


@dataclass(frozen=True)
class Omitted:
    """A fragment that doesn't last, and why."""

    text: str | None
    """None for a secret."""
    reason: str
    line: int


@dataclass
class FileNotes:
    """What a file holds."""

    author: Role
    """Who wrote it, going by the file alone."""
    entries: list[FileEntry] = field(default_factory=list)
    omitted: list[Omitted] = field(default_factory=list)


def read(content: str, name: str = "", topic: str | None = None) -> FileNotes:
    """Sort a file's text into entries and omissions. `topic` stands before the headings in each topic."""
    text = outline.read_source(content)
    sections = list(outline.sections(text))
    is_written_back = any(each.stamp for section in sections for each in section.fragments)
    notes = FileNotes(_author(name, text.fields, is_written_back=is_written_back))
    titles = {each.line for section in sections for each in section.headings if each.level == 1}
    named = text.fields.get("title") or text.fields.get("name") or ""
    outer = topic or "", "" if titles else named
    file = _File(notes, outer, len(titles) == 1, is_instructions(name.rpartition("/")[2]))
    for section in sections:
        _SectionReader(file, section).read()
    notes.omitted.sort(key=lambda each: each.line)
    return notes


@dataclass(frozen=True)
class _File:
    notes: FileNotes
    outer: tuple[str, ...]
    """The topics above all its headings."""
    has_title: bool
    is_instructions: bool


class _SectionReader:
    """Adds one section's entries and omissions to its file's notes."""

    def __init__(self, file: _File, section: FileSection) -> None:
        self._file, self._notes, self._section = file, file.notes, section
        self._headings = section.headings
        self._meaning = _meaning(section.headings)
        self._topic = _topic([*file.outer, *(self._named(each) for each in section.headings)])
        self._nearest = self._named(section.headings[-1])[:_TOPIC_CHARS] if section.headings else ""
        self._is_dated = not self._meaning and any(_DATE.search(each.text) for each in section.headings)
        self._has_crosses = any("❌" in each.text or "✗" in each.text for each in _all(section.fragments))

    def read(self) -> None:
        if self._section.is_empty:
            return self._read_bare_heading(self._headings[-1])
        for fragment in self._with_steps_joined(self._section.fragments):
            label = fragment.text.rstrip(":： ")
            if fragment.stamp:
                self._read_stamped(fragment, fragment.stamp)
            elif fragment.leads and fragment.below and _is_a_section(label):
                self._within(Heading(label, 8, fragment.line), fragment.below)
            elif kept := self._lasting(fragment):
                for line, text in outline.pieces(kept, self._lead(kept)):
                    self._keep(text, line, is_code=kept.language is not None)
        return None

    def _lasting(self, fragment: Fragment) -> Fragment | None:
        """What lasts of a fragment and of those that hang on it, or None.

        A finding among deeds keeps its lead-in, since a cause says little without what was fixed.
        """
        reason = self._ruled_out(fragment)
        if reason != exclusions.UNDER["status"] or not any(map(self._is_a_finding, _all([fragment]))):
            return self._pruned(fragment, reason, self._nearest)
        below = []
        for each in fragment.below:
            is_part = self._is_a_finding(fragment) or exclusions.is_part_of_a_finding(each.text)
            if is_part or any(map(self._is_a_finding, _all([each]))):
                below.append(each)
            else:
                self._pruned(each, reason, fragment.text)
        return self._pruned(replace(fragment, below=below), None, self._nearest)

    def _is_a_finding(self, fragment: Fragment) -> bool:
        if fragment.language is not None:
            return False
        is_among_deeds = self._is_dated or any(vocabulary.names_deeds(each.text) for each in self._headings)
        text = fragment.text
        is_stated = _WISH.match(text) or (is_among_deeds and exclusions.implies_a_finding(text))
        return exclusions.announces_a_finding(text) or bool(is_stated and not exclusions.is_recounted(text))

    def _ruled_out(self, fragment: Fragment) -> str | None:
        """Why the fragment's headings, or else a label such as `Status:`, keep it from lasting."""
        if reason := exclusions.UNDER.get(self._meaning):
            return reason
        is_loose = all(each.level == 1 for each in self._headings)
        line = lines.labelled(fragment.text) if is_loose and fragment.language is None else None
        label = vocabulary.label(line.text if line else self._nearest)
        if label and label.section == "goal" and not self._file.is_instructions:
            return exclusions.GOAL  # In a project's instructions, it is the project's.
        if line and (reason := exclusions.under_a_label(line.text)) and line.text.lower() != "plan":
            return reason
        return exclusions.in_a_diary(fragment.text) if self._is_dated else None

    def _within(self, heading: Heading, fragments: list[Fragment]) -> None:
        section = FileSection((*self._headings, heading), fragments, is_empty=False)
        _SectionReader(self._file, section).read()

    def _read_bare_heading(self, heading: Heading) -> None:
        """Take a heading such as "Never deploy on a Friday", with nothing under it, as an entry."""
        if _RULE.search(heading.text) and not vocabulary.forbids(heading.text):
            section = FileSection(self._headings[:-1], [Fragment(heading.text, heading.line)], is_empty=False)
            _SectionReader(self._file, section).read()

    def _read_stamped(self, fragment: Fragment, stamp: Stamp) -> None:
        """Take an item that was written from a learning. Its words aren't judged again."""
        names = [each.text for each in self._headings if each.level > 1]
        kind = stamps.kind_under(names[0]) if names else None
        if reason := exclusions.secret(fragment.text, *names):
            self._notes.omitted.append(Omitted(None, reason, fragment.line))
        elif fragment.text:
            topic = " › ".join(names[bool(kind) :]) or None
            entry = _entry(fragment.text, kind or "fact", topic, fragment.line)
            self._notes.entries.append(replace(entry, wish=2 * (kind == "preference"), stamp=stamp))

    def _named(self, heading: Heading) -> str:
        """A heading as a topic: without its number, or a title's words for the file itself."""
        if heading.level == 1 and self._file.has_title:
            return " — ".join(
                part
                for each in re.split(" [-—–|] ", _FILE_WORDS.sub("", heading.text))
                if (part := each.strip(" -—–:：|·&"))
            )
        return _NUMBERING.sub("", heading.text).strip()

    def _lead(self, fragment: Fragment) -> str:
        """The heading to put before a fragment that would say nothing, or the opposite, without it."""
        denials = [self._named(each) for each in self._headings if vocabulary.forbids(each.text)]
        if denials and self._meaning != "sources" and not _DENIES.match(fragment.text):
            return denials[-1]
        is_needed = fragment.language is not None or not fragment.text or self._is_warned_of(fragment.text)
        return self._nearest if is_needed and not exclusions.secret(self._nearest) else ""

    def _is_warned_of(self, text: str) -> bool:
        """Whether a short item under "Common mistakes" may be the mistake. Rules and prose are clear."""
        is_clear = _DENIES.match(text) or _WISH.match(text) or text[0] == "✅" or tokens(text) > _ITEM_TOKENS
        return vocabulary.warns(self._nearest) and not is_clear and self._meaning != "sources"

    def _with_steps_joined(self, fragments: list[Fragment]) -> Iterator[Fragment]:
        """The fragments, with short numbered steps as one, since their order is what they say."""
        steps = [each for each in fragments if each.number]
        is_procedure = (
            vocabulary.names_steps(self._nearest)
            and 1 < len(steps) == len({each.number for each in steps})
            and all(
                tokens(outline.whole(each)) <= _STEP_TOKENS and not _WISH.match(each.text) for each in steps
            )
            and tokens(outline.whole(Fragment("", 0, steps))) <= outline.ROOM - _STEP_TOKENS
        )
        for each in fragments:
            if not (is_procedure and each.number):
                yield each
            elif each is steps[0]:
                yield Fragment("", each.line, steps)

    def _pruned(self, fragment: Fragment, reason: str | None, above: str) -> Fragment | None:
        """The fragment less what doesn't last, which is recorded. A `reason` rules out all of it."""
        # A bare value is a secret because of its column, its lead-in or its heading.
        is_bare = len(fragment.text.split()) == 1
        labelled = outline.led(above, fragment.text) if is_bare and not exclusions.secret(above) else ""
        if secret := exclusions.secret(fragment.text, fragment.columns, labelled):
            self._notes.omitted.append(Omitted(None, secret, fragment.line))
            rest = _other_commands(fragment)
            return self._pruned(rest, reason, above) if rest else None
        reason = reason or (self._flaw(fragment) if fragment.language is None else _flaw_of_code(fragment))
        if reason and fragment.text:
            self._notes.omitted.append(Omitted(fragment.text, reason, fragment.line))
        below = [kept for each in fragment.below if (kept := self._pruned(each, reason, fragment.text))]
        if reason or (fragment.below and not below and (fragment.leads or not fragment.text)):
            return None
        return replace(fragment, below=below)

    def _flaw(self, fragment: Fragment) -> str | None:
        if not fragment.text or (fragment.leads and fragment.below):
            return exclusions.under_a_label(fragment.text)
        if fragment.leads and tokens(fragment.text) < 20:
            return "a lead-in with nothing under it"
        is_rule = self._meaning in ("rules", "preferences") or bool(_RULE.search(fragment.text))
        is_progress = not (self._has_crosses or is_rule or self._meaning)
        return exclusions.reason(
            fragment.text, fragment.columns, is_rule=is_rule, ticks_are_progress=is_progress
        )

    def _keep(self, text: str, line: int, *, is_code: bool) -> None:
        if secret := exclusions.secret(text):  # Its parts are one only together.
            return self._notes.omitted.append(Omitted(None, secret, line))
        bare, marked = entries.split_marks(text)
        is_rule = not is_code and _RULE.search(re.sub("`[^`]*`", "", bare))
        kind: Kind = "decision" if self._meaning in ("decisions", "rules") or is_rule else "fact"
        is_a_wish = bool(_WISH.match(bare)) and tokens(bare) <= _WISH_TOKENS
        wish = 2 if self._meaning == "preferences" else int(is_a_wish)
        if self._meaning == "sources":
            label = vocabulary.label(self._headings[-1].text) or Label("sources")
            judged = [
                e for e in markdown.read_item(bare, replace(label, section="sources"), None) if e.verdict
            ]
            self._notes.entries += [
                FileEntry(e.text, "source", self._topic, line, e.subject, e.verdict) for e in judged
            ]
            if judged:
                return None
        if bare:
            entry = _entry(bare, kind, self._topic, line)
            self._notes.entries.append(replace(entry, wish=wish, replaces=marked.replaces))
        return None


def _other_commands(code: Fragment) -> Fragment | None:
    """The commands of a block beside those that hold a secret."""
    if code.language is None or not lines.inline_commands(code.text, code.language) or "\n" not in code.text:
        return None
    masked = secrets.masked(code.text, secrets.spans(code.text)).replace("\\\n", " ").split("\n")
    rest = "\n".join(line for line in masked if secrets.MASK not in line)
    return replace(code, text=rest) if rest.strip() and not exclusions.secret(rest) else None


def _flaw_of_code(code: Fragment) -> str | None:
    language = (code.language or "").lower()
    is_text = language in ("", "text", "txt")
    if language in _OUTPUTS or (is_text and vocabulary.is_raw(code.text[:2_000])):
        return exclusions.OUTPUT
    is_program = not is_text and not lines.inline_commands(code.text, language)
    return exclusions.SAMPLE if is_program and tokens(code.text) > _SAMPLE_TOKENS else None


def _entry(text: str, kind: Kind, topic: str | None, line: int) -> FileEntry:
    read = markdown.read_item(text[:2_000], Label("sources" if kind == "source" else "facts"), None)
    subject, verdict = (read[0].subject, read[0].verdict) if len(read) == 1 else (None, None)
    return FileEntry(text, "fact" if kind == "preference" else kind, topic, line, subject, verdict)


def _meaning(above: Sequence[Heading]) -> Meaning | None:
    """What the text under these headings is. The nearest heading that has a meaning decides."""
    found: Meaning | None = None
    for each in above:
        meaning = vocabulary.heading_meaning(each.text) or (
            "rules" if vocabulary.forbids(each.text) else None
        )
        is_narrow = meaning in ("plans", "preferences") or (meaning == "decisions" and "&" not in each.text)
        if each.level == 1 and len(above) > 1 and not is_narrow:
            continue  # A title such as "Project status" or "Guidelines" is too broad to judge its sections.
        found = meaning or found
    return found


def _is_a_section(label: str) -> bool:
    return tokens(label) <= 8 and vocabulary.heading_meaning(label) not in (None, *exclusions.UNDER)


def _topic(names: Sequence[str]) -> str | None:
    shown = ("(withheld)" if exclusions.secret(each) else each[:_TOPIC_CHARS] for each in names if each)
    return " › ".join(dict.fromkeys(shown)) or None


def _all(fragments: Sequence[Fragment]) -> Iterator[Fragment]:
    for each in fragments:
        yield each
        yield from _all(each.below)


# Whose word a file is, going by its name and its front matter


_INSTRUCTIONS = re.compile(
    r"(?:claude|agents?|gemini)(?:\.local|\.override)?\.md|(?:copilot-)?instructions\.md|\.\w+rules", re.I
)
_AGENTS_FILE = re.compile(
    r"(?<![a-z])(?:memor(?:y|ies|ia)|findings|hallazgos|hand[ _-]?(?:off|over)s?|traspaso|progress|progreso"
    r"|scratch(?:pad)?|task[ _-]?plan|session|sesi[oó]n|lessons|active[ _-]?context)(?![a-z])"
    r"|记忆|交接|发现|进度",
    re.IGNORECASE,
)
_AGENTS_FOLDER = re.compile(r"\.?(?:(?:agent-)?memory(?:[_-]bank)?|memories|hand-?offs)", re.IGNORECASE)
_MEMORY_TYPES = ("user", "feedback", "project", "reference")
"""Claude Code's own memory files have one of these as their `type`."""


def is_instructions(file_name: str) -> bool:
    """Whether coding agents read a file of this name as their instructions for its folder."""
    return bool(_INSTRUCTIONS.fullmatch(file_name))


def _author(name: str, fields: Mapping[str, str], *, is_written_back: bool) -> Role:
    """An agent, for the files that agents keep for themselves. Otherwise the person who hands it over."""
    folder, file_name = ["", *re.split(r"[/\\]", name)][-2:]
    if is_instructions(file_name):
        return "person"
    if "learnings" in file_name.lower() and not is_written_back:
        return "agent"
    is_memory = fields.get("type") in _MEMORY_TYPES and "description" in fields
    return (
        "agent"
        if is_memory or _AGENTS_FILE.search(file_name) or _AGENTS_FOLDER.fullmatch(folder)
        else "person"
    )
