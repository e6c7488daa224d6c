"""Marks as models type them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cuaderno.notebook.entries import Marks
from cuaderno.notebook.markdown import parse, render

SAID = ("only sev1",)


@pytest.mark.parametrize(
    ("typed", "marks"),
    [
        ('(said: "only sev1") (replaces #b07e12)', Marks(SAID, ("b07e12",))),
        ('(replaces #b07e12) (said: "only sev1").', Marks(SAID, ("b07e12",))),
        ('(said: "only sev1"; replaces #b07e12)', Marks(SAID, ("b07e12",))),
        ("（said：“only sev1”）（replaces ＃b07e12）", Marks(SAID, ("b07e12",))),
        ("【said: 「only sev1」】", Marks(SAID)),
        ("(said: «only sev1») (sustituye a #b07e12)", Marks(SAID, ("b07e12",))),
        ("(User said 'only sev1')", Marks(SAID)),
        ("(said: only sev1)", Marks(SAID)),
        ("*(Replaces: `#b07e12`, #3fa9c1 and #51d0aa)*", Marks(replaces=("b07e12", "3fa9c1", "51d0aa"))),
        ("[confirms b07e12]", Marks(confirms=("b07e12",))),
        ("(withdraws #b07e12b07e12b07e)", Marks(withdraws=("b07e12b07e12b07e",))),
        ('(said: "no (really) "sev2", it\'s noise")', Marks(('no (really) "sev2", it\'s noise',))),
        ('\n  - (said: "only sev1")', Marks(SAID)),
        ('\n  (said: "only\n  sev1")', Marks(SAID)),
    ],
)
def test_marks_are_no_part_of_the_text(typed, marks):
    [entry] = parse(f"## Preferences\n- paging: SEV1 {typed}").entries
    assert (entry.text, entry.subject, entry.marks) == ("paging: SEV1", "paging", marks)


@pytest.mark.parametrize(
    "text",
    ["PR 490 (replaces #482)", "uv (replaces Poetry)", "the API (confirms facade use)", "Bo (said so twice)"],
)
def test_other_brackets_are_text(text):
    [entry] = parse(f"## Facts\n- {text}").entries
    assert (entry.text, entry.marks) == (text, Marks())


def test_a_source_takes_marks_and_a_mark_may_stand_alone():
    bare, other, source = parse(
        "## Facts\n- (withdraws #51d0aa)\n- (withdraws #3fa9c1)\n"
        "## Sources\n- wiki: discarded (replaces #b07e12)"
    ).entries
    assert (bare.text, bare.marks.withdraws, other.marks.withdraws) == ("", ("51d0aa",), ("3fa9c1",))
    assert (source.text, source.verdict, source.marks.replaces) == (
        "wiki: discarded",
        "discarded",
        ("b07e12",),
    )


@pytest.mark.parametrize(
    "heading", ["## This task", "**Esta tarea:**", "## 本任务", "## This task (temporary)"]
)
def test_this_task_is_a_section(heading):
    assert [each.section for each in parse(f"{heading}\n- no tests this time").entries] == ["task"]


def test_entries_that_differ_in_a_capital_both_stay():
    notebook = parse("## Facts\n- list with `ls -r`\n- list with `ls -R`\n- List with `ls -R`.")
    assert len(notebook.entries) == 2


@pytest.mark.parametrize(
    "content",
    ["## Facts\n- (replaces #3fa9c1) port: 80;", "## Sources\n- wiki: reliable\n  withdraws #3fa9c1"],
)
def test_a_mark_reads_the_same_once_it_is_rendered_last(content):
    notebook = parse(content)
    assert notebook.entries[0].marks
    assert parse(render(notebook)) == notebook


PIECES = '(|)|（|）|[|]|"|“|”|said: |replaces |withdraws #3fa9c1|#b07e12|; |.| |a: b|wiki: reliable|*|~~|- '


@settings(max_examples=1000)
@given(st.sampled_from(["Facts", "Sources"]), st.lists(st.sampled_from(PIECES.split("|")), max_size=14))
def test_rendering_then_parsing_keeps_the_marks(section, pieces):
    notebook = parse(f"## {section}\n- {''.join(pieces)}")
    assert parse(render(notebook)) == notebook
