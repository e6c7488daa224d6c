import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from cuaderno import InvalidInput
from cuaderno.cli import notes
from cuaderno.cli.main import app


@pytest.fixture
def cuaderno(url, memory, monkeypatch):
    monkeypatch.setenv("CUADERNO_DATABASE_URL", url)
    monkeypatch.delenv("VISUAL", raising=False)
    return lambda *arguments, input=None: (
        CliRunner().invoke(app, list(map(str, arguments)), input=input, catch_exceptions=False).stdout
    )


@pytest.fixture
def thread(memory):
    thread = memory.scope("default").thread("t")
    thread.write_notes("## Facts\n- old\n- kept")
    return thread


def test_an_edit_merges_with_what_the_agent_wrote_meanwhile(cuaderno, memory, thread, monkeypatch):
    def read_after_the_agent(*arguments, read=notes.read_file):
        memory.scope("default", role="agent").thread("t").add_note("facts", "the agent's")
        return read(*arguments)

    monkeypatch.setenv("EDITOR", "sed -i.bak s/old/new/")
    monkeypatch.setattr(notes, "read_file", read_after_the_agent)
    cuaderno("notes", "t", "--edit")
    assert thread.notes() == "## Facts\n- kept\n- the agent's\n- new"


def test_a_refused_edit_is_kept_with_the_command_that_applies_it(cuaderno, thread, monkeypatch):
    monkeypatch.setenv("EDITOR", "seq -f '- fact %g' 200 >>")
    with pytest.raises(InvalidInput, match="100 lines") as refusal:
        cuaderno("notes", "t", "--edit")
    again = shlex.split(str(refusal.value).partition("run: cuaderno ")[2])
    with Path(again[again.index("--from") + 1]).open("r+") as draft:
        draft.truncate(len("## Facts\n- old\n- kept\n- fact 1\n"))
    thread.add_note("facts", "since")
    cuaderno(*again)
    assert thread.notes() == "## Facts\n- old\n- kept\n- since\n- fact 1"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_to_and_from_a_file(cuaderno, tmp_path, encoding):
    text = "## Objetivo\nRevisar la señal de los navíos\n## Hechos\n- el faro de Saë Fîbô está apagado\n"
    (tmp_path / "NOTES.md").write_text(text, encoding=encoding, newline="\r\n")
    cuaderno("notes", "new", "--from", tmp_path / "NOTES.md", "--to", tmp_path / "out.md")
    assert (tmp_path / "out.md").read_bytes() == text.encode()


def test_a_dash_is_standard_input_or_output(cuaderno):
    assert cuaderno("notes", "new", "--from", "-", "--to", "-", input="goal: zarpar") == "## Goal\nzarpar\n"


@pytest.mark.parametrize(("text", "encoding"), [("- año: 2024", "cp1252"), ("- 年份：2024", "gb18030")])
def test_a_code_page_is_not_guessed_at(cuaderno, thread, tmp_path, text, encoding):
    (tmp_path / "NOTES.md").write_text(f"## Facts\n{text}", encoding=encoding)
    with pytest.raises(InvalidInput, match="Save it as UTF-8"):
        cuaderno("notes", "t", "--from", tmp_path / "NOTES.md")
    assert thread.notes() == "## Facts\n- old\n- kept"


def test_an_empty_file_doesnt_empty_the_notebook(cuaderno, thread, tmp_path):
    (tmp_path / "NOTES.md").write_text("\n", encoding="utf-8-sig")
    with pytest.raises(InvalidInput, match=r"NOTES\.md is empty"):
        cuaderno("notes", "t", "--from", tmp_path / "NOTES.md")
    assert thread.notes() == "## Facts\n- old\n- kept"


def test_annotate_needs_only_the_text_where_the_thread_is_plain(cuaderno, memory, thread):
    thread.record([("user", "hello")])
    assert "“hello” in t" in cuaderno("annotate", "a thought")
    (added,) = thread.annotations()
    assert added.origin == "cli"
    assert '"done": true' in cuaderno("annotations", "--id", added.id, "--done", "--json")
    memory.scope("default").thread("other").record([("user", "hello")])
    with pytest.raises(InvalidInput, match="--thread: other, t"):
        cuaderno("annotate", "which?")
