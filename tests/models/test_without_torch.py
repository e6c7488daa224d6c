"""With a hosted embedder, no command imports torch, starts an export or reaches another host."""

import json
import subprocess
import sys
import zipfile
from email import message_from_bytes
from pathlib import Path

from tests.support.providers.embeddings import embeddings

ROOT = Path(__file__).parents[2]
SCRIPT = """
import json, os, sys

del os.nice  # `import` would lower the priority, and wait for every other test.

def watch(event, details):
    starts_an_export = event == "subprocess.Popen" and "cuaderno.models.local" in details[1]
    if starts_an_export or (event == "socket.getaddrinfo" and details[0] not in HERE):
        strays.append(str(details[:2]))
        raise OSError("Barred")

strays, HERE = [], ("127.0.0.1", "localhost")
sys.addaudithook(watch)

from cuaderno import Cuaderno
from cuaderno.cli.main import app

with Cuaderno() as memory:
    thread = memory.scope("default").thread("chat")
    thread.record([{"role": "user", "content": "My cat is Tom. Please keep your answers short and plain."}])
    memory.scope("default", role="agent").thread("chat").add_note("Preferences", "short answers, no jargon")
    memory.scope("default").thread("other").briefing("How should you answer?")
for arguments in json.loads(sys.argv[1]):
    # The doctor objects to the tests' Postgres, which has fsync off.
    assert not app(arguments, standalone_mode=False) or arguments == ["doctor"], arguments
local = {"torch", "sentence_transformers", "transformers", "onnxruntime", "huggingface_hub"}
print(json.dumps([*local & sys.modules.keys(), *strays]))
"""
COMMANDS = [
    ["migrate"],
    ["remember", "The main server of the shop is in Madrid"],
    ["remember", "The main server of the shop is in Lisbon"],
    ["finish", "chat"],
    ["index"],
    ["recall", "Where is the server?"],
    ["search", "cat"],
    ["export", "export.jsonl"],
    ["doctor"],
    ["reindex", "--embedder", "openai:other"],
    ["reindex"],
    ["import", "export.jsonl"],
]


def test_commands_run_on_a_hosted_embedder_alone(url, database, tmp_path, monkeypatch):
    monkeypatch.setenv("CUADERNO_DATABASE_URL", url)
    monkeypatch.setenv("CUADERNO_EMBEDDER", "openai:small")
    monkeypatch.setenv("COLUMNS", "200")
    with embeddings(monkeypatch):
        command = [sys.executable, "-c", SCRIPT, json.dumps(COMMANDS)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines()[-1] == "[]"
    for shown in ("Lisbon", "My cat is Tom", "made by this embedder", "The embedder is openai:other"):
        assert shown in done.stdout


def test_the_slim_wheel_is_the_whole_package_without_local_models_libraries(tmp_path):
    command = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(command, cwd=ROOT / "slim", check=True)
    with zipfile.ZipFile(next(tmp_path.iterdir())) as wheel:
        names = wheel.namelist()
        about = message_from_bytes(wheel.read(next(name for name in names if name.endswith("/METADATA"))))
    needs = " ".join(about.get_all("Requires-Dist"))
    assert ("langgraph" in needs, "sentence-transformers" in needs, "onnx" in needs) == (True, False, False)
    assert {"cuaderno/server/web/index.html", "cuaderno/models/hosted.py"} <= set(names)
    assert any(name.startswith("cuaderno/migrations/0001") for name in names)
    assert not any("__pycache__" in name for name in names)
