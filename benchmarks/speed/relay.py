"""Count a client's round trips to Postgres, by standing between the two."""

import select
import socket
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from psycopg.conninfo import conninfo_to_dict, make_conninfo

_SOCKET = ".s.PGSQL.5432"
_LATENCY_SECONDS = 0.003


@dataclass
class Relay:
    url: str
    round_trips: int = 0
    """How often a client has sent something and then had to wait for the answer."""


@contextmanager
def relayed(url: str) -> Iterator[Relay]:
    """For a server on a Unix socket. Answers are held back, so that a pipeline counts as one trip."""

    def forward(client: socket.socket) -> None:
        with suppress(OSError), client, socket.socket(socket.AF_UNIX) as server:
            server.connect(f"{conninfo_to_dict(url)['host']}/{_SOCKET}")
            asked = False
            while True:
                select.select([client, server], [], [])
                source = client if select.select([client], [], [], _LATENCY_SECONDS * asked)[0] else server
                if source is server and not select.select([server], [], [], 0)[0]:
                    continue
                if not (data := source.recv(1 << 20)):
                    return
                relay.round_trips += asked and source is server
                asked = source is client
                (server if asked else client).sendall(data)

    def accept() -> None:
        with suppress(OSError):
            while True:
                threading.Thread(target=forward, args=[listener.accept()[0]], daemon=True).start()

    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{folder}/{_SOCKET}")
        listener.listen()
        relay = Relay(make_conninfo(url, host=folder))
        threading.Thread(target=accept, daemon=True).start()
        yield relay
        listener.shutdown(socket.SHUT_RDWR)
