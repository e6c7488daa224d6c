"""The wheel, installed outside the checkout. It borrows only its dependencies from the tests' environment."""

import json
import os
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import httpx
import pytest

from tests.support.processes import wait_until

ROOT = Path(__file__).parents[1]
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([*PIP, "wheel", "--no-deps", "--no-build-isolation", "-w", folder, ROOT], check=True)
    [wheel] = folder.iterdir()
    return wheel


@pytest.fixture(scope="module")
def command(wheel):
    place = wheel.parent / "a new environment"
    venv.create(place, symlinks=True)
    python = place / "bin" / "python"
    subprocess.run([*PIP, "--python", python, "install", "--no-deps", "--no-compile", wheel], check=True)
    [packages] = place.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    where = [python, "-c", "import cuaderno; print(cuaderno.__file__)"]
    assert str(packages) in subprocess.run(where, capture_output=True, text=True, cwd=place).stdout
    return place / "bin" / "cuaderno"


def test_it_holds_every_file_of_the_package(wheel):
    def files(folder):
        found = (each for each in folder.rglob("*") if each.is_file() and "__pycache__" not in each.parts)
        return {each.relative_to(folder).as_posix() for each in found}

    wanted = files(ROOT / "service") | {f"cuaderno/migrations/{name}" for name in files(ROOT / "migrations")}
    assert {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name} == wanted
    assert {"cuaderno/py.typed", "cuaderno/server/web/index.html"} <= wanted


def test_the_demo(command, tmp_path, url, dump):
    environment = os.environ | {"CUADERNO_HOME": str(tmp_path / "home"), "CUADERNO_DATABASE_URL": url}
    done = subprocess.run(
        [command, "demo", "--json"], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
    outcome = json.loads(done.stdout)
    ours, theirs = outcome["with_notebook"], outcome["without_notebook"]
    for waste in ("documents_read_twice", "sections_written_twice", "sections_missing"):
        assert ours[waste] == 0 < theirs[waste]
    assert ours["compactions"] >= 3
    assert len(set(outcome["processes"])) == 2
    assert outcome["second_task_in_bullets"]
    assert outcome["discarded_read_again"] == 0 < outcome["discarded_earlier"]
    paraphrase, preference, source = outcome["answers"].values()
    assert "anonymous functions" in paraphrase
    assert "short bullets" in preference
    assert source.startswith("pydoc/import: reliable")
    correction = outcome["correction"]
    old, new = correction["history"]
    assert (old["status"], new["status"]) == ("replaced", "current")
    assert correction["noted"] == f"{correction['now']} (replaces #{old['id']})"
    assert "100 characters" in correction["now"]
    assert "79 characters" in correction["as_of"]
    assert "not an LLM" in done.stderr
    assert "read nothing" not in done.stderr
    assert (list(tmp_path.iterdir()), dump(url)) == ([], b"")


def test_serve(command, tmp_path, url):
    options = {"cwd": tmp_path, "env": os.environ | {"CUADERNO_DATABASE_URL": url}, "text": True}
    with subprocess.Popen([command, "serve", "--port", "0"], stderr=subprocess.PIPE, **options) as server:
        try:
            port = next(json.loads(line)["port"] for line in server.stderr if '"listening"' in line)
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60) as client:
                wait_until(lambda: client.get("/readyz").status_code == 200, every=0.2)
                assert "<script" in client.get("/").text
        finally:
            server.terminate()
