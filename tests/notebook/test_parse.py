import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cuaderno.core.errors import InvalidInput
from cuaderno.notebook.edits import accept
from cuaderno.notebook.markdown import parse, render
from cuaderno.notebook.vocabulary import TEMPLATES

CLEAN = """\
## Goal
Find out why the nightly export is late
## Status
- [x] Check the queue
- [~] Read the exporter
- [ ] Write it up
## Decisions
- Only March counts, because the job changed then
## Facts
- export time: 52 min
## Preferences
- format: one page
## Sources
- runbook-2: reliable — matches production
### Schedules
- wiki-old: discarded — lists a retired job
## Open
- Who owns the cron entry?"""


def texts(content, section):
    return [entry.text for entry in parse(content).section(section)]


def verdicts(content):
    return [(entry.subject, entry.verdict, entry.topic) for entry in parse(content).section("sources")]


def test_a_clean_notebook_is_rendered_as_written():
    assert render(parse(CLEAN)) == CLEAN


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", "  \n\n"),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: text.replace("\n", "\n\u200b"),
        lambda text: re.sub(r"(?m)^", "    ", text),
        lambda text: re.sub(r"(?m)^## (.*)", lambda m: f"# {m[1].upper()}", text),
        lambda text: re.sub(r"(?m)^## (.*)", r"##\1", text),
        lambda text: re.sub(r"(?m)^## (.*)", r"## 📌 1. **\1**:", text),
        lambda text: re.sub(r"(?m)^## (.*)", r"\1\n-----", text),
        lambda text: re.sub(r"(?m)^## (.*)", r"**\1:**", text).replace("### Schedules", "Schedules:"),
        lambda text: re.sub(r"(?m)^## (.*)", r"**\1**", text),
        lambda text: re.sub(r"(?m)^## (.*)", lambda m: f"{m[1].lower()}:", text),
        lambda text: f"Sure! Here are my updated notes:\n\n```md\n{text}\n```\n",
        lambda text: f"~~~\n{text}",
        *(
            lambda text, bullet=bullet: re.sub(r"(?m)^- ", bullet, text)
            for bullet in ["* ", "+ ", "• ", "•\t", "– ", "1. ", "2) ", "3、", "-", ""]
        ),
    ],
)
def test_however_it_is_typed_it_reads_the_same(retype):
    assert parse(retype(CLEAN)) == parse(CLEAN)


def test_accents_that_stand_apart_read_the_same():
    content = "## Decisiones\n- miércoles 3: usar el plano del señor Gil"
    assert parse(unicodedata.normalize("NFD", content)) == parse(content)


def test_a_list_that_could_never_fit_the_cap_stays_one_entry():
    line = "discarded: " + ", ".join(f"page-{number}" for number in range(101))
    assert [entry.text for entry in accept(f"## Sources\n- {line}").entries] == [line]


def test_spanish_on_single_lines():
    content = (
        "OBJETIVO: guía de los molinos\n"
        "estado: cerradas [1,2]; en curso [3]\n"
        "decisiones: la parte 2 usa acta-04; parte 1 → plano-7 (fiable); "
        "parte 3 → descartado foto-9 (borrosa)\n"
        "pendientes: [4, 5]\n"
        "fuentes descartadas: blog-1, foro-2"
    )
    notebook = parse(content)
    assert notebook.goal == "guía de los molinos"
    assert [(entry.text, entry.progress) for entry in notebook.section("status")] == [
        ("1", "done"),
        ("2", "done"),
        ("3", "doing"),
        ("4", "todo"),
        ("5", "todo"),
    ]
    assert len(notebook.section("decisions")) == 3
    assert {name: verdict for name, verdict, _ in verdicts(content)} == {
        "plano-7": "reliable",
        "foto-9": "discarded",
        "blog-1": "discarded",
        "foro-2": "discarded",
    }
    assert render(notebook).startswith("## Objetivo\n")


def test_chinese_headings_colons_and_wrapped_lines():
    notebook = parse(
        "# 笔记\n## 一、目标\n查明导出\n变慢的原因\n"
        "【事实】\n- 耗时：52 分钟\n## 来源\n- 旧手册：不可靠，已过时"
    )
    assert (notebook.title, notebook.goal) == ("笔记", "查明导出变慢的原因")
    assert [(entry.subject, entry.verdict) for entry in notebook.entries[1:]] == [
        ("耗时", None),
        ("旧手册", "discarded"),
    ]


def test_repeated_sections_and_entries_are_joined():
    content = "## Task\nShip\n## Decisions\n- a\n- A.\n## Findings\n- f\n"
    content += "## Decisions\n- b\n## Task\nShip\n## Pending\n- t"
    assert (
        render(parse(content)) == "## Goal\nShip\n## Status\n- [ ] t\n## Decisions\n- A.\n- b\n## Facts\n- f"
    )


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("p99: 2.1 s", "p99"),
        ("**region:** west", "region"),
        ("`max_conn`: 40", "max_conn"),
        ("2026-03-02: keep the parser", None),
        ("March 2nd, 2026: keep the parser", None),
        ("3 de marzo: sin cambios", None),
        ("2026年3月2日：保留", None),
        ("10:30: the job starts", None),
        ("At 10:30 the job starts", None),
        ("https://example.com/a: has the limits", None),
        ("std::vector grows by doubling", None),
        (r"C:\temp is full", None),
        ("Note: the job is slow", None),
    ],
)
def test_subjects(text, subject):
    assert [(entry.text, entry.subject) for entry in parse(f"## Facts\n- {text}").entries] == [
        (text, subject)
    ]


@pytest.mark.parametrize(
    ("line", "rendered"),
    [
        (
            "- https://example.com/a,b?x=1 (reliable): has limits",
            "https://example.com/a,b?x=1: reliable — has limits",
        ),
        ("- `guide.pdf` - discarded, written for v1", "guide.pdf: discarded — written for v1"),
        ("- **The Old Guide**: not reliable (stale)", "The Old Guide: not reliable — stale"),
        ("- discarded blog-3 (no dates)", "blog-3: discarded — no dates"),
        (
            "- rejected-ideas.md: reliable — we discarded none",
            "rejected-ideas.md: reliable — we discarded none",
        ),
        ("| Source | Verdict |\n|---|---|\n| faq | reliable | current |", "faq: reliable — current"),
        ("- d.md: no es fiable", "d.md: no es fiable"),
        ("- not reliable: j.md", "j.md: not reliable"),
        ("- p.md: reliable → discarded, a draft", "p.md: discarded — a draft"),
        ("- k.md: outdated, not reliable", "k.md: not reliable — outdated"),
        ("### Discarded\n- faq — too old", "faq: discarded — too old"),
        ("- faq: discarded\n  - too old", "faq: discarded — too old"),
    ],
)
def test_forms_of_a_verdict(line, rendered):
    assert texts(f"## Sources\n{line}", "sources") == [rendered]


@pytest.mark.parametrize(
    "line", ["Discarded: none yet", "Trusted Publishing docs", "a" + "—" * 400 + "_" * 7000]
)
def test_lines_that_give_no_verdict(line):
    assert verdicts(f"## Sources\n- {line}") == [(None, None, None)]


def test_negations_nesting_and_qualifiers_in_verdicts():
    content = "## Sources\n- d: no es fiable\n- Reliable:\n  - a\n  - b\n## Sources (discarded)\n- c"
    assert [each[:2] for each in verdicts(content)] == [
        ("d", "discarded"),
        ("a", "reliable"),
        ("b", "reliable"),
        ("c", "discarded"),
    ]


def test_what_is_no_finding_stays_out_of_the_findings():
    content = (
        "## Facts (unverified)\n- a\n## Facts (so far)\nStatus: 404\n- b\n- ~~c~~\n\nLet me know if it fits."
    )
    assert texts(content, "facts") == ["Status: 404", "b"]
    assert texts(content, "other") == ["~~c~~", "Let me know if it fits.", "a"]
    assert texts("Find where the notes are stored.", "other") == ["Find where the notes are stored."]


def test_sub_steps_keep_their_parents():
    steps = parse("## Status\n- [~] a\n  - [x] read\n- [ ] b\n  - [ ] read").entries
    assert [(step.text, step.progress) for step in steps[1::2]] == [
        ("a › read", "done"),
        ("b › read", "todo"),
    ]


def test_a_source_has_one_verdict_for_each_topic():
    content = (
        "## Sources\n### Tasks\n- a: reliable\n### Locks\n- a: reliable\n- a: discarded\n- b: not read yet"
    )
    assert verdicts(content) == [
        ("a", "reliable", "Tasks"),
        ("a", "discarded", "Locks"),
        (None, None, "Locks"),
    ]


def test_a_verdict_as_a_heading_ends_at_the_next_topic():
    content = "## Sources\n### Discarded\n- a\n### Locks\n- b"
    assert verdicts(content) == [("a", "discarded", None), (None, None, "Locks")]


def test_a_topic_may_stand_above_its_sections():
    assert verdicts("## Locks\n### Sources\n- a: reliable\n## Sources\n- b: discarded") == [
        ("b", "discarded", None),
        ("a", "reliable", "Locks"),
    ]


def test_a_notebook_that_is_one_list():
    notebook = parse("- **Goal:** ship\n- Facts:\n  - status: 200\n  - port: 80\n- Open: why?")
    assert render(notebook) == "## Goal\nship\n## Facts\n- status: 200\n- port: 80\n## Open\n- why?"


def test_what_fits_no_section_is_kept_apart():
    content = "stray\n## Facts\n- f\n```sh\n# Goal\n  ls\n```\n## Shopping\n- milk\n## Don't touch prod"
    assert texts(content, "facts") == ["f"]
    assert texts(content, "other") == ["stray", "```sh\n# Goal\n  ls\n```", "Don't touch prod", "milk"]


@pytest.mark.parametrize(
    ("heading", "section"),
    [
        ("Technical Decisions", "decisions"),
        ("Key Architecture & Design Decisions", "decisions"),
        ("Decision log", "decisions"),
        ("Decisiones técnicas", "decisions"),
        ("技术决策", "decisions"),
        ("Research Findings", "facts"),
        ("Hallazgos de la investigación", "facts"),
        ("研究发现", "facts"),
        ("Coding preferences", "preferences"),
        ("Open decisions", "other"),
        ("Unverified findings", "other"),
        ("Decisiones pendientes", "other"),
        ("Technical Decisions (proposed)", "other"),
    ],
)
def test_a_section_may_be_described_but_not_doubted(heading, section):
    assert texts(f"## {heading}\n- the queue is Redis", section) == ["the queue is Redis"]


@pytest.mark.parametrize(
    "heading", ["Ideas", "Future work", "Next steps", "Hypotheses", "Mejoras futuras", "后续计划"]
)
def test_plans_under_findings_are_no_facts(heading):
    notebook = parse(f"# Findings\n- a\n## {heading}\n- try Redis\n## Cache\n- b")
    assert [(each.text, each.topic) for each in notebook.section("facts")] == [("a", None), ("b", "Cache")]
    assert "try Redis" in render(notebook)
    assert parse(render(notebook)) == notebook


@pytest.mark.parametrize("indent", ["   ", ""])
def test_a_label_keeps_its_sub_items_across_a_blank_line(indent):
    content = f"## Facts\n1. **Cache**:\n\n{indent}- in Redis\n\n{indent}- for 5 min\n\n2. **Queue**: SQS"
    assert texts(content, "facts") == ["**Cache**: in Redis; for 5 min", "**Queue**: SQS"]


@pytest.mark.parametrize("lead_in", ["To rebuild:", "- To rebuild:", "**To rebuild:**"])
def test_commands_stay_with_their_lead_in(lead_in):
    content = f"## Facts\n### Build\n{lead_in}\n\n```sh\nmake clean\nmake \\\n  -j4\n```\n- port: 80"
    assert [(each.section, each.topic, each.text) for each in parse(content).entries] == [
        ("facts", "Build", "To rebuild: `make clean`; `make -j4`"),
        ("facts", "Build", "port: 80"),
    ]


@pytest.mark.parametrize("word", ["turn {}:", "- Turno {} -", "第{}轮：", "10:0{}"])
def test_a_diary_is_refused_with_the_template(word):
    with pytest.raises(InvalidInput, match="where the task stands") as refusal:
        accept("\n".join(f"{word.format(n)} opened file {n}" for n in range(1, 6)))
    assert TEMPLATES["en"] in str(refusal.value)


def test_a_numbered_plan_is_no_diary():
    assert len(accept("## Status\n- [x] Step 1: a\n- [ ] Step 2: b\n- [ ] Step 3: c").entries) == 3


def test_the_cap():
    facts = [f"- fact {n}" for n in range(100)]
    assert len(accept("\n\n".join(["## Facts", *facts[:99]])).entries) == 99
    with pytest.raises(InvalidInput, match=r"101 lines.*limit is 100 lines"):
        accept("\n".join(["## Facts", *facts]))
    for size in (8_001, 50_000_000):
        with pytest.raises(InvalidInput, match="8,000 characters"):
            accept("x" * size)


@pytest.mark.parametrize("language", TEMPLATES)
def test_each_template_parses_into_all_sections(language):
    notebook = accept(TEMPLATES[language])
    assert (len({entry.section for entry in notebook.entries}), notebook.language) == (8, language)
    assert render(notebook) == TEMPLATES[language]


LAYOUT = "\n|\n|\n|\n- |\n  - |\n  |\n# |\n## |\n### |\n## Sources\n|\n## Status\n|\n## Facts\n|\r\n|\t"
MARKS = ": |：|; |, | |**|`|```|[x] |[ ]|[1,2]|(|)| — | → |---|1. |\x00|\u0301"
WORDS = "Goal|fuentes descartadas|Decisions|状态|pending|Other|reliable|discarded|map-1|Beta|https://a.b/c"
LINKS = ' (replaces #3fa9c1)|（withdraws #b07e12|(said: "|")|”）|(said: |; confirms #51d0aa|\n## This task\n'
BLOCKS = "\n### Ideas\n|\n## Ideas\n|\n### Key findings\n|\nTo run:\n|\n```sh\nls\n```\n|\n1. Cache:\n"
PIECES = st.sampled_from(f"{LAYOUT}|{MARKS}|{WORDS}|{LINKS}|{BLOCKS}".split("|"))
NOTEBOOKS = st.lists(PIECES | st.text(max_size=3), max_size=40).map("".join)


@settings(max_examples=1500)
@given(NOTEBOOKS)
def test_rendering_then_parsing_changes_nothing(content):
    notebook = parse(content)
    assert parse(render(notebook)) == notebook


@settings(max_examples=500)
@given(st.lists(NOTEBOOKS, max_size=3))
def test_no_word_is_dropped(parts):
    content = "".join(f"{text} marker{n}q\n" for n, text in enumerate(parts))
    rendered = render(parse(content))
    assert [n for n in range(len(parts)) if f"marker{n}q" not in rendered] == []
