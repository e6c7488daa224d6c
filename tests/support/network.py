"""What can stand between a client and Postgres: a proxy that cuts connections, and PgBouncer."""

import os
import select
import shutil
import socket
import subprocess
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

from psycopg.conninfo import conninfo_to_dict, make_conninfo

from tests.support.processes import wait_until

PGBOUNCER = shutil.which("pgbouncer", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
SOCKET = ".s.PGSQL.5432"
# On the wire: the end of a query from `calls.shortcut`, and Postgres's answer once it has committed.
_SHORTCUT, _ONE_ROW, _IDLE = b" AS gate\0", b"SELECT 1\0", b"Z\0\0\0\5I"


class Proxy:
    """Forwards a Unix socket in `folder` to the server of `url`."""

    def __init__(self, url, folder):
        self._server = conninfo_to_dict(url)
        self.url = make_conninfo(url, host=str(folder), port=5432)
        self.cuts = 0
        self.refusing = False
        self._commits_left = None
        self._open = set()
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(str(folder / SOCKET))
        (folder / SOCKET).chmod(0o777)
        self._listener.listen()
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        self.cuts += 1
        for connection in list(self._open):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def lose_answer_to_commit(self, number):
        """Let the `number`th COMMIT or one-statement save through, and cut before the client hears of it."""
        self._commits_left = number

    def close(self):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.cut()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._forward, args=[self._listener.accept()[0]], daemon=True).start()

    def _connect(self):
        host, port = self._server["host"], int(self._server.get("port", 5432))
        if not host.startswith("/"):
            return socket.create_connection((host, port))
        server = socket.socket(socket.AF_UNIX)
        server.connect(f"{host}/.s.PGSQL.{port}")
        return server

    def _forward(self, client):
        if self.refusing:
            return client.close()
        self._open.add(client)
        saving = opening = False
        with suppress(OSError), client, self._connect() as server:
            while data := (source := select.select([client, server], [], [])[0][0]).recv(65536):
                if source is client:
                    saving = saving or _SHORTCUT in data
                    # A new connection looks up pgvector's types. A cut there only makes the pool back off.
                    opening = b"pg_type" in data or (opening and b"COMMIT\0" in data)
                committed = source is server and (b"COMMIT\0" in data or (saving and _ONE_ROW in data))
                saving = saving and not (source is server and data.endswith(_IDLE))
                if committed and not opening and self._commits_left is not None:
                    self._commits_left -= 1
                    if self._commits_left <= 0:
                        self._commits_left = None
                        self.cut()
                        break
                (server if source is client else client).sendall(data)
        self._open.discard(client)


@contextmanager
def proxied(url):
    with tempfile.TemporaryDirectory() as folder:
        proxy = Proxy(url, Path(folder))
        try:
            yield proxy
        finally:
            proxy.close()


@contextmanager
def pgbouncer(url, connections=2):
    """The URL of a PgBouncer in transaction mode, with so many server connections for all its clients."""
    target, identity = conninfo_to_dict(url), {}
    with tempfile.TemporaryDirectory() as folder:
        if os.geteuid() == 0:  # PgBouncer refuses root.
            identity = {"user": "nobody"}
            if target["host"].startswith("/"):  # As Postgres does, it starts in the socket's folder.
                identity = {"user": Path(target["host"]).stat().st_uid, "cwd": target["host"]}
                target["host"] = "/proc/self/cwd"
            shutil.chown(folder, identity["user"])
        login = " ".join(
            f"{key}='{target[key]}'" for key in ("host", "port", "user", "password") if key in target
        )
        settings = Path(folder, "pgbouncer.ini")
        settings.write_text(
            f"[databases]\n* = {login}\n[pgbouncer]\nunix_socket_dir = {folder}\nlisten_port = 5432\n"
            f"auth_type = any\npool_mode = transaction\ndefault_pool_size = {connections}\n"
            "server_round_robin = 1\n"
        )
        with subprocess.Popen([PGBOUNCER, "-q", settings], **identity) as process:
            try:
                pooled = make_conninfo(url, host=folder, port=5432)
                wait_until(Path(folder, SOCKET).exists)
                yield pooled
            finally:
                process.kill()
