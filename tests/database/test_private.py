import os
import subprocess
from contextlib import suppress

import psutil
import psycopg
import pytest

from cuaderno import Cuaderno, DatabaseError
from cuaderno.database.servers import PrivatePostgres
from cuaderno.testing import FakeEmbedder, throwaway_memory
from tests.support.processes import exit_code, spawn


def add(home, entry):
    os.environ["CUADERNO_HOME"] = str(home)
    with Cuaderno(embedder=FakeEmbedder()) as memory:
        memory.scope("s").thread("t").add_note("facts", entry)


@pytest.fixture
def server(request, tmp_path, monkeypatch):
    server = PrivatePostgres(tmp_path / getattr(request, "param", "h"))
    monkeypatch.setenv("CUADERNO_HOME", str(server.home))
    yield server
    server.stop("immediate")


def notes():
    with Cuaderno(embedder=FakeEmbedder()) as memory:
        return memory.scope("s").thread("t").notes()


@pytest.mark.parametrize("server", ["año's $HOME, " + "long " * 20], indirect=True)
def test_processes_share_one_server_that_outlives_them(server, tmp_path):
    modes = [folder.stat().st_mode for folder in (tmp_path, *tmp_path.parents)]
    processes = [spawn(add, server.home, f"from {n}") for n in range(3)]
    assert [exit_code(process) for process in processes] == [0, 0, 0]
    assert server.process().is_running()
    assert notes().count("from") == 3
    assert [folder.stat().st_mode for folder in (tmp_path, *tmp_path.parents)] == modes
    assert server.data.stat().st_mode & 0o777 == 0o700
    with psycopg.connect(server.url) as connection:
        assert connection.execute("SHOW listen_addresses").fetchone() == ("",)
        assert connection.execute("SHOW fsync").fetchone() == ("on",)
    assert (server.stop(), server.stop()) == (True, False)
    assert notes().count("from") == 3


def test_it_recovers_from_a_kill_though_another_process_has_its_pid(server):
    add(server.home, "kept")
    postgres = server.process()
    for process in [postgres, *postgres.children()]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    owner = {"user": server.data.stat().st_uid} if os.geteuid() == 0 else {}
    with subprocess.Popen(["sleep", "600"], **owner) as bystander:
        for name in ("postmaster.pid", ".s.PGSQL.5432.lock"):
            for file in server.data.glob(name):
                file.write_text(file.read_text().replace(str(postgres.pid), str(bystander.pid), 1))
        assert not server.stop()
        assert "kept" in notes()
        assert bystander.poll() is None
        bystander.kill()


def test_a_folder_that_is_no_cluster_is_left_alone(server):
    server.data.mkdir(parents=True)
    (server.data / "precious").write_text("data")
    with pytest.raises(DatabaseError, match="left as it is"):
        notes()
    assert [file.name for file in server.data.iterdir()] == ["precious"]


def test_a_home_that_cant_be_made(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(DatabaseError, match="CUADERNO_HOME"):
        PrivatePostgres(tmp_path / "file" / "home").start()


def test_a_throwaway_memory_is_gone_afterwards(server):
    with throwaway_memory() as memory:
        assert memory.scope("s").remember("kept for now").text == "kept for now"
    assert not server.home.exists()
    with pytest.raises(psycopg.OperationalError):
        psycopg.connect(memory.url)
