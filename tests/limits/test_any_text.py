"""Our parsers take any text: they give a result or `InvalidInput`, and lose no word."""

import json
from contextlib import suppress
from datetime import UTC, date, datetime
from pathlib import Path
from urllib.parse import quote

import psycopg
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuaderno import InvalidInput
from cuaderno.cli.options import labels_of
from cuaderno.core import labels
from cuaderno.core.text import normalised, tokens
from cuaderno.language import analyser, dates, secrets, statements
from cuaderno.magallanes import library
from cuaderno.magallanes.rules import Knowledge, decide, read_brief
from cuaderno.notebook.edits import accept
from cuaderno.notebook.entries import Notebook
from cuaderno.store import values, windows
from cuaderno.transfer import records

MARKS = "\n|\n\n|\r\n| | |: |; |, |. |。|- |1. |# |```|\n===\n|[x] |~~|**|`|(|)|/|%2F|\u0301|\xa0|\x00|\ud800"
WORDS = "is|not|the|of|Ana|tides|2021|30|may|2月|是|password|sk-|Status|Goal|reliable|I prefer|ß|İ|ﬁ|²|٣"
TEXTS = st.lists(st.sampled_from(f"{MARKS}|{WORDS}".split("|")) | st.text(max_size=2), max_size=25).map(
    "".join
)
KEYS = st.sampled_from(["a", "%s", "'", "{}", "$eq", "$in", "$gt", "$odd", "base64", "crc32"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)
EXPORT = Path(__file__).parents[1] / "transfer/version-1.jsonl"
SAMPLES = {record["type"]: record for record in map(json.loads, EXPORT.read_bytes().splitlines())}


@pytest.fixture(scope="module")
def shared_connection(server_url):
    with psycopg.connect(server_url, autocommit=True) as connection:
        yield connection


@given(st.lists(TEXTS.filter(bool), min_size=1, max_size=3).map(tuple))
def test_labels_come_back_from_a_path_and_from_the_command_line(scope):
    assert labels.from_path(labels.path(scope)) == scope
    if "\ud800" not in "".join(scope):
        assert labels_of("/".join(quote(label, safe="") for label in scope)) == scope


@given(TEXTS, st.integers(2, 20))
def test_windows_fit_and_hold_every_character(text, size):
    found = windows.windows(text, size)
    assert all(tokens(window) <= size for window in found)
    assert "".join("".join(found).split()) == "".join(text.split())


@given(TEXTS)
def test_a_word_is_found_whatever_stands_before_it(text):
    assert "marker7q" in analyser.terms(f"{text} Marker7q")
    day, now = date(1999, 12, 31), datetime(2026, 1, 1, tzinfo=UTC)
    assert dates.DateRange(day, day) in dates.named(f"31 December 1999, {text}", now)
    assert secrets.found_in(f"{text}\npassword:\xa0hunter2!")


@given(TEXTS, TEXTS, st.booleans())
def test_no_statement_conflicts_with_itself(one, other, is_fact):
    assert not statements.may_conflict(one, one, is_fact=is_fact)
    assert statements.may_repeat(one, one)
    assert statements.may_be_versions(one, one)
    # Any other pair gets an answer.
    assert statements.may_conflict(one, other, is_fact=is_fact) is not None
    assert {statements.may_repeat(one, other), statements.may_be_versions(one, other)} <= {True, False}


@given(TEXTS)
def test_each_part_of_a_brief_can_be_ticked_off_in_the_notebook(text):
    """Otherwise the rules would write their notes again and again."""
    try:
        parts = read_brief(text).parts
    except InvalidInput:
        return
    sight = Knowledge(text, Notebook(), written=dict.fromkeys(parts, "Something was found."))
    notebook = accept(decide(sight, True).tool_calls[0]["args"]["content"])
    done = {normalised(step.text) for step in notebook.section("status") if step.progress == "done"}
    assert done == set(map(normalised, parts))


@given(TEXTS.filter(lambda text: "```" not in text), st.sampled_from(["a.txt", "a.rst"]))
def test_a_documents_last_paragraph_is_read_whatever_precedes_it(text, name):
    assert library.document(name, f"{text}\n\nThe end.").passages[-1].text == "The end."


@given(st.dictionaries(KEYS, JSON, min_size=1, max_size=3))
def test_a_filter_is_refused_or_runs(shared_connection, filter):
    with suppress(InvalidInput):
        condition = values.filter_condition(filter).as_string(shared_connection)
        query = f"""SELECT count(*) FROM (VALUES ('{{"a": [1]}}'::jsonb)) AS t (value) WHERE {condition}"""
        assert shared_connection.execute(query).fetchone()[0] in (0, 1)


@given(st.sampled_from(sorted(SAMPLES)), st.data())
def test_a_line_of_an_export_is_refused_or_written_back_the_same(type, data):
    fields = SAMPLES[type] | {data.draw(st.sampled_from(sorted(SAMPLES[type]))): data.draw(JSON)}
    try:
        record = records.decode(json.dumps(fields).encode())
    except InvalidInput:
        return
    assert records.decode(records.encode(record)) == record


@pytest.mark.parametrize("run", [" ", "#", " #", ":", "a:", "\u0316\u0301"])
def test_a_long_run_of_one_mark_is_read(run):
    text = f"a{run * 150_000}z"
    assert library.document("a.md", f"# {text}\n\nThe end.").passages[-1].text == "The end."
    assert "end" in analyser.terms(f"{text} end")
