"""docker-compose.yml without Docker: its own commands, environment and health checks, as plain processes."""

import asyncio
import json
import os
import re
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx
import psycopg
import pytest
import rattler

from cuaderno.core.settings import cache_folder
from tests.support.processes import wait_until

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def compose():
    prefix = cache_folder() / "docker-compose"

    async def install():
        records = await rattler.solve(
            ["conda-forge"], ["docker-compose"], virtual_packages=rattler.VirtualPackage.detect()
        )
        await rattler.install(records, prefix, show_progress=False)

    if not (prefix / "bin/docker-compose").exists():
        asyncio.run(install())

    def config(**environment):
        command = [prefix / "bin/docker-compose", "--env-file", os.devnull, "config", "--format", "json"]
        return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)

    return config


@pytest.fixture(scope="module")
def services(compose):
    return json.loads(compose(POSTGRES_PASSWORD="p@ss/word", MAGALLANES_PAUSE="0.5").stdout)["services"]


def test_the_file_has_no_default_secret_and_opens_only_loopback(compose, services):
    assert "Put a POSTGRES_PASSWORD in .env" in compose().stderr
    assert [port["host_ip"] for service in services.values() for port in service.get("ports", [])] == [
        "127.0.0.1"
    ]
    for service in services.values():
        assert (service["restart"], bool(service["healthcheck"]), bool(service["volumes"])) == (
            "unless-stopped",
            True,
            True,
        )
    assert int(services["postgres"]["shm_size"]) >= 2**30


def test_a_hosted_embedder_reaches_the_server_and_the_worker(compose):
    given = {"CUADERNO_EMBEDDER": "openai:small", "CUADERNO_QUERY_PREFIX": "query: ", "OPENAI_API_KEY": "k"}
    services = json.loads(compose(POSTGRES_PASSWORD="p", CUADERNO_EDITION="slim", **given).stdout)["services"]
    for name in ("server", "worker"):
        assert given.items() <= services[name]["environment"].items()
        assert services[name]["build"]["args"] == {"EDITION": "slim"}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return str(listener.getsockname()[1])


def test_from_up_to_a_task_that_outlives_its_worker(services, url, tmp_path):
    ports = {port: free_port() for port in ("8000", "9100", "9101")}

    def here(command):
        """What a container would give it: its programs, its own ports, and no other machine's traffic."""
        words = [re.sub(r"\b(8000|9100|9101)\b", lambda found: ports[found[0]], word) for word in command]
        program = [sys.executable] if words[0] == "python" else [sys.executable, "-m", words[0]]
        return program + [word.replace("0.0.0.0", "127.0.0.1") for word in words[1:]]

    def environment(name):
        given = {key: value for key, value in services[name]["environment"].items() if value is not None}
        assert given["CUADERNO_DATABASE_URL"] == "postgresql://cuaderno@postgres/cuaderno"
        assert given["PGPASSWORD"] == services["postgres"]["environment"]["POSTGRES_PASSWORD"]
        return os.environ | given | {"CUADERNO_DATABASE_URL": url}

    def up(name):
        log = stack.enter_context((tmp_path / name).open("a"))
        process = stack.enter_context(
            subprocess.Popen(here(services[name]["command"]), env=environment(name), stderr=log)
        )
        stack.callback(process.kill)
        check = here(services[name]["healthcheck"]["test"][1:])
        wait_until(
            lambda: process.poll() is not None or subprocess.run(check, capture_output=True).returncode == 0,
            every=1,
        )
        assert process.poll() is None, (tmp_path / name).read_text()
        return process

    def cuaderno(*arguments):
        command = here(["cuaderno", *arguments])
        return subprocess.run(
            command, env=environment("server"), capture_output=True, text=True, check=True
        ).stdout

    with psycopg.connect(url) as connection:  # The database's options are ones that Postgres knows.
        for option in services["postgres"]["command"][2::2]:
            connection.execute("SELECT set_config(%s, %s, true)", option.split("="))

    with ExitStack() as stack:
        worker = up("worker")
        up("server")
        (token,) = cuaderno("token", "create", "--scope", "acme", "--role", "person").splitlines()
        client = stack.enter_context(
            httpx.Client(
                base_url=f"http://127.0.0.1:{ports['8000']}", headers={"x-api-key": token}, timeout=60
            )
        )
        brief = "Python: lambda expressions; slicings; coroutines; assertions. I prefer short bullets."
        client.post(
            "/threads/guide/submit", json={"agent": "magallanes", "input": brief, "finish": True}
        ).raise_for_status()
        wait_until(lambda: client.get("/threads/guide").json()["done"] >= 1)
        worker.kill()
        worker.wait()
        assert client.get("/threads/guide").json()["status"] == "stalled"

        worker = up("worker")
        wait_until(lambda: client.get("/threads/guide").json()["status"] == "finished", every=0.5)
        messages = client.get("/threads/guide/messages").json()["items"]
        assert sum(message["name"] == "write_section" for message in messages) == 4
        hit = client.post("/recall", json={"query": "¿Qué formato prefiere el usuario?"}).json()["items"][0]
        assert "short bullets" in hit["text"]

        of_server, of_worker = (
            httpx.get(f"http://127.0.0.1:{ports[port]}/metrics").text for port in ("9100", "9101")
        )
        assert 'cuaderno_operation_seconds_count{operation="recall",outcome="ok"} 1' in of_server
        assert 'cuaderno_operation_seconds_count{operation="consolidate",outcome="ok"} 1' in of_worker
        assert {"cuaderno_queue_depth 0.0", "cuaderno_stalled_threads 0.0"} <= set(of_server.splitlines())

        (listed,) = json.loads(cuaderno("token", "list", "--json"))
        cuaderno("token", "revoke", listed["id"])
        assert client.get("/threads").status_code == 401
        worker.terminate()
        assert worker.wait() == 0

    logs = (tmp_path / "server").read_text() + (tmp_path / "worker").read_text()
    assert {"listening", "request", "run", "worker stopped"} <= {
        json.loads(line)["event"] for line in logs.splitlines() if line.startswith("{")
    }
    for private in (token, "slicings", "guide", "p@ss"):
        assert private not in logs
