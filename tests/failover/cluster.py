"""A real primary and a synchronous standby, which change places."""

import os
import shutil
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

import psutil
import psycopg

from cuaderno.database.servers import PrivatePostgres
from tests.support.processes import wait_until


def ask(node, statement):
    with psycopg.connect(node.url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.description and cursor.fetchall()


class Cluster:
    def __init__(self, folder):
        self.primary, self.standby = (PrivatePostgres(folder / name) for name in "ab")
        hosts = ",".join(quote(str(node._sockets), safe="") for node in (self.primary, self.standby))
        self.url = f"postgresql://postgres@{hosts}/postgres"

    def start(self, synchronous):
        self.primary.start()
        if synchronous:
            ask(self.primary, "ALTER SYSTEM SET synchronous_standby_names = '*'")
            ask(self.primary, "SELECT pg_reload_conf()")
        self.rejoin()

    def processes(self):
        """The primary's."""
        server = self.primary.process()
        return [server, *server.children()] if server else []

    def signal(self, how, processes):
        for each in processes:
            with suppress(psutil.NoSuchProcess):
                how(each)

    def wait_for_standby(self):
        [[place]] = ask(self.primary, "SELECT pg_current_wal_flush_lsn()")
        wait_until(
            lambda: ask(self.primary, f"SELECT 1 FROM pg_stat_replication WHERE flush_lsn >= '{place}'")
        )

    def stall_replication(self):
        """From now on, what the primary commits stays on its own disk."""
        for (pid,) in ask(self.primary, "SELECT pid FROM pg_stat_replication"):
            psutil.Process(pid).suspend()

    def unconfirmed(self, node=None):
        """The backends whose commits wait for the standby."""
        return ask(node or self.primary, "SELECT pid FROM pg_stat_activity WHERE wait_event = 'SyncRep'")

    def promote(self, *, frozen=False):
        """Kill the primary, first or, if it is `frozen`, only once the standby has taken its place."""
        self.signal(psutil.Process.suspend, [self.primary.process()])  # Or it would start new helpers.
        old = self.processes()
        self.signal(psutil.Process.suspend if frozen else psutil.Process.kill, old)
        assert ask(self.standby, "SELECT pg_promote()") == [(True,)]
        self.signal(psutil.Process.kill, old)
        wait_until(lambda: self.primary.process() is None)
        self.primary, self.standby = self.standby, self.primary

    def rejoin(self):
        """Make the other node a standby of the primary. Until then, a synchronous primary commits nothing."""
        data, owner = self.standby.data, self.primary.data.stat()
        self.standby.stop("immediate")
        shutil.rmtree(data, ignore_errors=True)
        data.mkdir(mode=0o700, parents=True)
        data.parent.chmod(0o755)
        os.chown(data, owner.st_uid, owner.st_gid)
        copy = ["pg_basebackup", "-d", self.primary.url, "-D", str(data), "-R", "-c", "fast", "--no-sync"]
        done = self.primary._run(self.primary.data, *copy)
        assert done.returncode == 0, done.stderr
        self.standby.start()
        wait_until(lambda: ask(self.primary, "SELECT 1 FROM pg_stat_replication WHERE state = 'streaming'"))

    def fail_over(self, **how):
        self.promote(**how)
        self.rejoin()


@contextmanager
def cluster(*, synchronous=True):
    with tempfile.TemporaryDirectory(prefix="cuaderno-") as folder:
        Path(folder).chmod(0o755)  # Under root, the servers run as another user.
        started = Cluster(Path(folder))
        try:
            started.start(synchronous)
            yield started
        finally:
            started.signal(psutil.Process.resume, started.processes())
            for node in (started.primary, started.standby):
                node.stop("immediate")
