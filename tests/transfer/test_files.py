"""Files as they arrive: from an earlier version, saved by other programs, or damaged."""

import gzip
import json
import random
import tracemalloc
from pathlib import Path

import pytest
from langgraph.types import Command

from cuaderno import Cuaderno, InvalidInput
from cuaderno.api import admin
from cuaderno.testing import FakeEmbedder
from cuaderno.transfer import records
from tests.transfer.sample import ANA, NOTES, asking, carried

# `sample.fill` as the first version of the format wrote it. Never write it again.
VERSION_1 = Path(__file__).with_name("version-1.jsonl")
CLEAN = VERSION_1.read_bytes()
LINES = CLEAN.splitlines(keepends=True)


def number_of(type):
    return next(number for number, line in enumerate(LINES, 1) if json.loads(line)["type"] == type)


def with_line(number, *new):
    return b"".join([*LINES[: number - 1], *new, *LINES[number:]])


def changed(type, /, **fields):
    number = number_of(type)
    return with_line(number, json.dumps(json.loads(LINES[number - 1]) | fields).encode() + b"\n"), number


@pytest.fixture(scope="module")
def empty(new_database):
    with Cuaderno(new_database(), embedder=FakeEmbedder()) as memory:
        yield memory


def test_a_file_of_version_1_still_imports_and_resumes(memory, scope):
    admin.import_file(memory, VERSION_1)
    assert scope.recall("ZX-4471")[0].evidence[0].thread == "done"
    assert scope.thread("done").notes().strip() == NOTES
    assert scope.thread("waiting").run(asking(memory), Command(resume="no")) == {"log": ["a=yes", "b=no"]}


def test_a_bom_crlf_and_blank_lines_change_nothing(memory, target, tmp_path):
    (tmp_path / "saved").write_bytes(b"\xef\xbb\xbf" + CLEAN.replace(b"\n", b"\r\n \r\n"))
    assert admin.import_file(memory, VERSION_1) == admin.import_file(target, tmp_path / "saved")
    assert carried(memory.url) == carried(target.url)


LAST, THREAD = len(LINES), number_of("thread")
DAMAGE = {
    "cut short": (b"".join(LINES[:-3]), LAST - 3),
    "not one whole JSON value": (CLEAN[:-9], LAST),
    f"had {LAST - 2} records": (with_line(3), LAST - 1),
    "repeats the learning of line 2": (with_line(3, LINES[1]), 3),
    "more follows the end": (CLEAN + CLEAN, LAST + 1),
    "one header": (with_line(1), 1),
    "not UTF-8": (gzip.compress(CLEAN), 1),
    "save it as UTF-8": (CLEAN.decode().encode("utf-16"), 1),
    "one record on each line": (json.dumps(json.loads(LINES[0]), indent=2).encode(), 1),
    "object with a type": (with_line(4, b"\n\n[1]\n"), 6),
    "nested too deeply": (with_line(2, b"[" * 100_000 + b"\n"), 2),
    "doesn't follow the record of its thread": (with_line(THREAD), THREAD),
    "version 3.*Upgrade": changed("header", version=3, novelty=True),
    "the type 'secret'": changed("item", type="secret"),
    "'colour'": changed("learning", colour="red"),
    "'kind'": changed("learning", kind="rumour"),
    "'at'.*zone": changed("learning", at="2024-01-01T10:00:00"),
    "'text'.*NUL": changed("learning", text="a\x00b"),
    "has a successor": changed("learning", status="replaced"),
    "learning is outside": changed("learning", scope=["globex"]),
    "thread is outside": changed("thread", scope=["globex"]),
    "item is outside": changed("item", namespace=["cuaderno", "sglobex", "files"]),
    "through the Store": changed("item", namespace=["cuaderno", "sacme", "learnings"]),
    "periods": changed("item", namespace=["cuaderno", "sacme", "a.b"]),
    "'value'.*finite": changed("item", value={"n": [float("nan")]}),
    "'number'": changed("message", number=2**31),
    "checksum": changed("message", body={"base64": "AAAA", "crc32": "00000000"}),
    "number 999": changed("transcript_entry", message_number=999),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_a_damaged_file_is_refused_with_its_line_and_imports_nothing(empty, dump, tmp_path, cause):
    content, number = DAMAGE[cause]
    (tmp_path / "damaged").write_bytes(content)
    before = dump(empty.url)
    with pytest.raises(InvalidInput, match=f"at line {number}: .*{cause}.*Nothing was imported"):
        admin.import_file(empty, tmp_path / "damaged")
    assert dump(empty.url) == before


def test_what_only_postgres_refuses_imports_nothing_either(empty, tmp_path):
    content, _ = changed("task_write", task_id=random.Random(0).randbytes(4000).hex())
    (tmp_path / "damaged").write_bytes(content)
    with pytest.raises(InvalidInput, match=rf"line {THREAD} to line {LAST - 1}: .*index row"):
        admin.import_file(empty, tmp_path / "damaged")
    assert not any(carried(empty.url).values())


def test_a_line_has_a_limit_and_an_empty_file_is_refused(empty, tmp_path, monkeypatch):
    (tmp_path / "file").write_bytes(b"\n")
    with pytest.raises(InvalidInput, match="empty"):
        admin.import_file(empty, tmp_path / "file")
    monkeypatch.setattr(records, "LINE_BYTES", len(LINES[0]))
    with pytest.raises(InvalidInput, match="line 2: it is longer than the limit"):
        admin.import_file(empty, VERSION_1)


def test_memory_does_not_grow_with_the_file(memory, target, export):
    for number in range(4):
        memory.scope(*ANA).thread(f"t{number}").record([("ai", f"{n} {'x' * 50_000}") for n in range(100)])
    tracemalloc.start()
    try:
        file = export()
        assert admin.import_file(target, file).added == {"thread": 4}
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < file.stat().st_size / 3


def test_a_long_history_is_read_a_fixed_number_of_times(scope, target, export, monkeypatch):
    for number in range(40):
        scope.remember(f"balance: {number} euros")
    file, decoded, decode = export(), [], records.decode
    monkeypatch.setattr(records, "decode", lambda line: decoded.append(line) or decode(line))
    assert admin.import_file(target, file).added == {"learning": 40}
    assert max(map(decoded.count, decoded)) <= 6
