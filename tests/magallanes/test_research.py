import unicodedata

import pytest
from langchain_core.messages import HumanMessage

from cuaderno import InvalidInput
from cuaderno.magallanes.agent import magallanes, report
from cuaderno.magallanes.library import FILE_BYTES, Library, document, from_folder
from cuaderno.magallanes.rules import RuleBasedModel, read_brief
from cuaderno.testing import ScriptedModel, call
from tests.support.folder import DOCUMENTS, write_folder


@pytest.fixture
def folder(tmp_path):
    return write_folder(tmp_path / "sea")


def research(memory, folder, name, brief, model=None):
    library = Library(from_folder(folder))
    agent = magallanes(memory, library, model or RuleBasedModel(), memory.middleware())
    state = memory.scope("s").thread(name).run(agent, brief, finish=True)
    read = [
        c["args"]["document"]
        for m in state["messages"]
        for c in getattr(m, "tool_calls", [])
        if c["name"] == "read"
    ]
    return report("Sea", state["sections"], library, None), read


def test_the_report_quotes_and_cites_current_sources(memory, folder):
    text, _ = research(memory, folder, "t", "The sea: tides; knots; faros de Galicia; 灯塔; volcanoes")
    assert "because the moon pulls on the sea. … Spring tides come with a full moon. [sea/tides.md]" in text
    assert "see `rope`. [sea/knots.rst]" in text
    assert "señal de luz. [sea/faros.txt]" in text
    assert "礁石。 [sea/灯塔.md]" in text
    assert "## Volcanoes\n\nNo current document" in text
    assert "not an LLM" in text
    assert text.partition("## Sources")[2].count("\n- [") == 4
    for unquoted in ("whale", "glue", "compute"):
        assert unquoted not in text


@pytest.mark.parametrize("title", ["", "# Rollbacks, flags and on-call\n\n"])
def test_a_note_on_several_topics_gives_each_its_own_paragraph(memory, tmp_path, title):
    said = {
        "Rollbacks": "Rollbacks are done with the revert command, and take about five minutes.",
        "Flags": "Flags are kept in the settings service, and expire after ninety days.",
        "On-call": "On-call changes every Monday, and the handover is in writing.",
    }
    (tmp_path / "deploys.md").write_text(title + "\n\n".join(said.values()))
    research(memory, tmp_path, "t", "Our deploys: rollbacks; flags; on-call")
    facts = {each.text for each in memory.scope("s").learnings("fact")}
    assert facts == {f"{topic}: {text} [{tmp_path.name}/deploys.md]" for topic, text in said.items()}


def test_a_second_task_follows_the_preference_and_skips_what_was_discarded(memory, folder):
    _, first = research(memory, folder, "first", "Report on tides. I prefer short bullets.")
    text, second = research(memory, folder, "second", "A leaflet: tides")
    assert (set(first), second) == ({"sea/tides.md", "sea/old/tides.rst"}, ["sea/tides.md"])
    assert "\n- Tides rise twice a day" in text


def test_writing_a_section_again_replaces_it(memory, folder):
    writes = [
        call("write_section", title=title, text=text)
        for title, text in [("Tides", "draft"), ("Knots", "k"), ("tides ", "final")]
    ]
    text, _ = research(
        memory, folder, "t", "go", ScriptedModel([*writes, call("read", document="../x", about="x"), "done"])
    )
    assert "## Tides\n\nfinal\n\n## Knots" in text
    assert "draft" not in text


def test_the_model_has_no_memory_but_its_messages():
    model = RuleBasedModel()
    first, second = (model.invoke([HumanMessage("Sea: tides; knots")]).tool_calls[0] for _ in range(2))
    assert (
        (first["name"], first["args"]) == (second["name"], second["args"]) == ("search", {"query": "Tides"})
    )


def test_a_long_brief_stays_within_the_notebooks_cap(memory, tmp_path):
    for n in range(30):
        for copy in "ab":
            (tmp_path / f"{n}{copy}.md").write_text(
                f"# Topic{n}\n\nTopic{n} is the subject of this short page."
            )
    text, read = research(memory, tmp_path, "t", "All: " + "; ".join(f"topic{n}" for n in range(30)))
    assert (text.count("short page"), len(read)) == (30, 60)
    assert len(memory.scope("s").learnings("source")) == 60


@pytest.mark.parametrize(
    ("brief", "parts"),
    [
        ("Sea\r\n1. tides\r\n2) knots\r\n- Tides", ["Tides", "Knots"]),
        ("Sea:\xa0\r\n\r\n•\ttides\r\n– knots\r\nI’d like it short.", ["Tides", "Knots"]),
        ("Sea:\xa0tides,\xa0knots", ["Tides", "Knots"]),
        ("Sea: (1) tides, (2) ropes and knots. Use short bullets.", ["Tides", "Ropes and knots"]),
        ("Write a report on tides, ropes and knots", ["Tides", "Ropes", "Knots"]),
        ("Sea: salt and ice; knots; and tides", ["Salt and ice", "Knots", "Tides"]),
        ("Sea: tides; keep the ropes dry; knots", ["Tides", "Keep the ropes dry", "Knots"]),
        ("Why do tides rise?", ["Why do tides rise"]),
        ("El mar: mareas, nudos y faros. Prefiero viñetas.", ["Mareas", "Nudos", "Faros"]),
        ("海洋：潮汐、绳结和灯塔。请用要点。", ["潮汐", "绳结", "灯塔"]),
    ],
)
def test_the_parts_of_a_brief(brief, parts):
    assert list(read_brief(brief).parts) == parts


@pytest.mark.parametrize(
    ("name", "encoding", "newline"),
    [
        ("faros.txt", "utf-8", "\r\n"),
        ("灯塔.md", "utf-16", "\n"),
        ("old/tides.rst", "utf-16", "\r\n"),
        ("tides.md", "utf-8-sig", "\r"),
    ],
)
def test_however_a_file_was_saved_it_reads_the_same(folder, name, encoding, newline):
    clean = from_folder(folder)
    (folder / name).write_text(DOCUMENTS[name], encoding=encoding, newline=newline)
    assert from_folder(folder) == clean


@pytest.mark.parametrize(("name", "encoding"), [("faros.txt", "cp1252"), ("灯塔.md", "gb18030")])
def test_a_file_in_a_code_page_is_named_and_not_guessed_at(folder, caplog, name, encoding):
    clean = from_folder(folder)
    (folder / name).write_text(DOCUMENTS[name], encoding=encoding)
    assert from_folder(folder) == [each for each in clean if not each.id.endswith(name)]
    assert f"{name}: it is not Unicode text" in caplog.text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.rst", "Title\n=====\n\nOne\n~~~\n\nKept.\n\nTwo\n~~~\n"),
        ("a.md", "Usage:\n" + "    tool run --fast\n" * 40 + "\n# References\n\nKept.\n"),
        ("a.txt", "    Kept.\n"),
    ],
)
def test_prose_is_not_taken_for_code_or_an_aside(name, text):
    assert document(name, text).passages[-1].text == "Kept."


def test_names_and_text_as_macos_or_a_terminal_leave_them_read_the_same(folder):
    clean, text = folder / "señales.txt", DOCUMENTS["faros.txt"]
    clean.write_text(text, encoding="utf-8")
    expected = from_folder(folder)
    clean.unlink()
    odd = folder / unicodedata.normalize("NFD", clean.name)
    odd.write_text(unicodedata.normalize("NFD", f"\x1b[1m{text}\x1b[0m"), encoding="utf-8")
    assert from_folder(folder) == expected


@pytest.mark.parametrize("before", [13, 22, 40])
def test_text_without_blank_lines_is_quoted_from_anywhere(memory, tmp_path, before):
    sentence = "A sextant measures the angle between a star and the horizon."
    filler = [f"Line {n} of this page is about something else again." for n in range(before)]
    (tmp_path / "word.txt").write_text("\r\n".join([*filler, sentence]))
    assert sentence in research(memory, tmp_path, "t", "Sea: sextant")[0]


def test_a_brief_may_name_a_tag_that_the_middleware_uses():
    answer = RuleBasedModel().invoke([HumanMessage("HTML: the <summary> element")])
    assert answer.tool_calls[0]["args"] == {"query": "The <summary> element"}


def test_files_of_other_kinds_are_skipped_with_a_warning(folder, caplog):
    (folder / ".git").mkdir()
    for name in ("a.pdf", "b.PDF", "c.docx", "logo.png", ".git/d.pdf"):
        (folder / name).touch()
    assert len(from_folder(folder)) == len(DOCUMENTS)
    assert "(1 .docx, 2 .pdf)" in caplog.text


def test_a_status_below_the_title_counts():
    assert document("a.md", "# Tides\n\n**Status:** Superseded\n").status == "Superseded"


def test_folders_that_cant_be_used(folder, tmp_path):
    (tmp_path / "empty").mkdir()
    (folder / "huge.txt").write_bytes(b"x" * (FILE_BYTES + 1))
    for path, cause in [
        (tmp_path / "missing", "not a folder"),
        (tmp_path / "empty", "has no"),
        (folder, "huge.txt"),
    ]:
        with pytest.raises(InvalidInput, match=cause):
            from_folder(path)
