"""Break a running task in every way we can think of, run its script again, and check the promises.

python -m tests.crashes.harness --kills 500 --seed 1
python -m tests.crashes.harness --failovers 100 --seed 1
"""

import argparse
import json
import os
import random
import signal
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import psutil
import psycopg
from langchain_core.messages import HumanMessage, ToolMessage

from cuaderno import Cuaderno
from cuaderno.database.servers import temporary_postgres
from cuaderno.testing import FakeEmbedder
from tests.crashes import queueing, workload
from tests.failover.cluster import cluster
from tests.support import network
from tests.support.agents import assert_calls_answered
from tests.support.processes import exit_code, spawn, wait_until

# Each commit that matters, and how often an undisturbed run passes it.
COMMITS = {
    "inbox": 1,
    "start": 1,
    "acquire": 1,
    "request": 1,
    "checkpoint": 26,
    "writes": 26,
    "end": 1,
    "finish": 1,
    "release": 2,
}
POINTS = {f"{name}.{side}": times for name, times in COMMITS.items() for side in ("before", "after")} | {
    "tool": 6
}
FAILOVERS = [
    "at once",
    "with a commit that only it had",
    "after a freeze",
    "together with the task's process",
]

# Counts consolidations without asking the code under test.
_COUNT_FINISHES = """
    CREATE TABLE finishes (thread_id text);
    CREATE FUNCTION count_finish() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN INSERT INTO finishes VALUES (NEW.id); RETURN NEW; END';
    CREATE TRIGGER count_finish AFTER UPDATE ON cuaderno.threads FOR EACH ROW
        WHEN (NEW.finished_at > coalesce(OLD.finished_at, '-infinity')) EXECUTE FUNCTION count_finish()"""


class Broken(AssertionError):
    """A promise didn't hold."""


def require(condition, promise):
    if not condition:
        raise Broken(promise)


class Rig:
    """A Postgres to kill, a proxy to cut, and the counts of what was done."""

    def __init__(self, server, proxy, memory, folder, seed):
        self.server, self.proxy, self.memory, self.folder = server, proxy, memory, folder
        self.random = random.Random(seed)
        self.counts = Counter()
        self.seconds = 0.5
        """How long an undisturbed run takes, once `calibrate` has measured it."""

    def task(self, url=None, **orders):
        self.counts["tasks"] += 1
        name = f"task {self.counts['tasks']}"
        return Task(
            self, workload.Orders(url or (self.proxy or self.server).url, name, self.folder / name, **orders)
        )

    def calibrate(self):
        task = self.task()
        process = task.start()
        began = time.monotonic()
        exit_code(process)
        self.seconds = time.monotonic() - began
        task.complete()

    def query(self, statement, *parameters):
        with psycopg.connect(self.server.url, target_session_attrs="primary") as connection:
            return connection.execute(statement, parameters).fetchall()


@contextmanager
def rig(seed, replicated=None):
    """With `replicated`, which is a `cluster`, the tasks reach both its servers and no proxy."""
    with (
        replicated or temporary_postgres() as server,
        nullcontext() if replicated else network.proxied(server.url) as proxy,
        Cuaderno(server.url, embedder=FakeEmbedder()) as memory,
        tempfile.TemporaryDirectory() as folder,
    ):
        with psycopg.connect(server.url) as connection:
            connection.execute(_COUNT_FINISHES)
        yield Rig(server, proxy, memory, Path(folder), seed)


class Task:
    def __init__(self, rig, orders):
        self.rig, self.orders = rig, orders
        self.scope = rig.memory.scope(orders.name)
        self.thread = self.scope.thread("task")
        self.moments = []
        """After each fault: the journal's length, the transcript's ids, and the calls with a saved result."""
        orders.journal.touch()

    def journal(self):
        return [json.loads(line) for line in self.orders.journal.read_text().splitlines()]

    def start(self, **orders):
        before = self.journal().count(["ready"])
        process = spawn(workload.main, replace(self.orders, **orders))
        wait_until(lambda: self.journal().count(["ready"]) > before or not process.is_alive())
        return process

    def kill_at(self, point, visit):
        return self._ended(self.start(point=point, visit=visit), "SIGKILL at a fault point")

    def kill_at_random(self):
        process = self._started_a_while_ago()
        process.kill()
        return self._ended(process, "SIGKILL at a random moment")

    def kill_postgres(self):
        process = self._started_a_while_ago()
        server = self.rig.server.process()
        for each in [server, *server.children()]:
            with suppress(psutil.NoSuchProcess):
                each.kill()
        hit = process.is_alive()
        self.rig.server.start()
        self.rig.counts["Postgres killed"] += hit
        self._ended(process)

    def fail_over(self, way):
        """The script lives through it, unless the `way` is that it is killed with the primary."""
        servers, process = self.rig.server, self._started_a_while_ago()
        if way == "with a commit that only it had":
            servers.stall_replication()
            wait_until(lambda: servers.unconfirmed() or not process.is_alive())
        self._observe()
        hit = process.is_alive()
        if dies := way == "together with the task's process":
            process.kill()
        servers.fail_over(frozen=way == "after a freeze")
        self.rig.counts[f"primary killed {way}"] += hit
        self._ended(process, "SIGKILL at a random moment" if dies else None)
        require(dies or process.exitcode == workload.DONE, "a run goes on through a failover")

    def cut_connections(self):
        before = self.rig.proxy.cuts
        process = self._started_a_while_ago()
        self.rig.proxy.cut()
        while process.is_alive():
            self.rig.proxy.lose_answer_to_commit(self.rig.random.randint(2, 8))
            cuts = self.rig.proxy.cuts
            wait_until(lambda cuts=cuts: self.rig.proxy.cuts > cuts or not process.is_alive())
        self.rig.proxy.lose_answer_to_commit(None)
        self.rig.counts["connections cut"] += self.rig.proxy.cuts - before
        self._ended(process)

    def freeze_at(self, point, visit):
        """Stop the runner, let another take over and end the task, then wake the first."""
        process = self.start(point=point, visit=visit, freezes=True)
        wait_until(lambda: not process.is_alive() or psutil.Process(process.pid).status() == "stopped")
        if not process.is_alive():
            return self._ended(process)
        wait_until(lambda: self.thread.status != "running")
        self._observe()
        require(exit_code(self.start()) == workload.DONE, "a frozen holder is replaced")
        saves = "SELECT (SELECT count(*) FROM checkpoints), (SELECT count(*) FROM checkpoint_writes)"
        before = self.rig.query(saves)
        os.kill(process.pid, signal.SIGCONT)
        code = exit_code(process)
        require(self.rig.query(saves) == before, "a holder that lost its lease saves nothing")
        require(code == workload.TAKEN_OVER, "a holder that lost its lease is told")
        self.rig.counts["frozen and replaced"] += 1

    def complete(self):
        require(exit_code(self.start()) == workload.DONE, "the script ends when it is run again")
        messages = self.thread.messages()
        starts = [(at, entry[1], entry[2]) for at, entry in enumerate(self.journal()) if entry[0] == "start"]
        ids = defaultdict(set)
        for _, part, call_id in starts:
            ids[part].add(call_id)
        require(sorted(ids) == workload.PARTS, "every part is done")
        require(all(len(some) == 1 for some in ids.values()), "a tool that runs again has the same call id")
        for length, transcript, saved in self.moments:
            require(transcript == [m.id for m in messages[: len(transcript)]], "no saved step is lost")
            again = {part for at, part, _ in starts if at >= length} & {
                part for at, part, _ in starts if at < length
            }
            require(
                not {call_id for part in again for call_id in ids[part]} & saved, "no saved step runs again"
            )
            in_flight = next(
                (
                    step
                    for at, part, _ in starts[::-1]
                    if at < length
                    for step in workload.STEPS
                    if part in step
                ),
                [],
            )
            require(again <= set(in_flight), "only a tool in flight runs twice")
        assert_calls_answered(messages)
        worked = [m.text.split()[1] for m in messages if isinstance(m, ToolMessage) and m.name == "work"]
        require(sorted(map(int, worked)) == workload.PARTS, "each result is in the transcript once")
        require(
            [m.text for m in messages if isinstance(m, HumanMessage)] == [workload.TASK], "no turn is doubled"
        )
        learned = {each.text: len(each.evidence) for each in self.scope.learnings()}
        require(learned == {workload.FACT: 1, workload.PERSONS_FACT: 1}, "the notebook is consolidated")
        finishes = self.rig.query("SELECT FROM finishes WHERE thread_id = %s", self.thread.id)
        require(len(finishes) == 1 and self.thread.status == "finished", "consolidation happens once")
        self.rig.counts["tools in flight that ran again"] += len(starts) - len(ids)

    def _started_a_while_ago(self):
        process = self.start()
        process.join(self.rig.random.uniform(0, self.rig.seconds * 0.7))
        return process

    def _ended(self, process, kill=None):
        code = exit_code(process)
        killed = kill is not None and code == -signal.SIGKILL
        require(
            killed or code in (workload.DONE, workload.DATABASE_GONE), f"the script doesn't fail ({code})"
        )
        self.rig.counts[kill] += killed
        self._observe()
        return killed

    def _observe(self):
        length, messages = len(self.journal()), self.thread.messages()
        head = self.rig.memory.checkpointer.get_tuple(self.thread.config)
        pending = [
            m for _, name, value in (head and head.pending_writes) or [] if name == "messages" for m in value
        ]
        saved = {m.tool_call_id for m in [*messages, *pending] if isinstance(m, ToolMessage)}
        self.moments.append((length, [message.id for message in messages], saved))


def kills(rig):
    return rig.counts["SIGKILL at a fault point"] + rig.counts["SIGKILL at a random moment"]


def torment(rig, url=None):
    """One task: up to four kills, then perhaps one fault that the process lives through."""
    task, draw = rig.task(url), rig.random
    for _ in range(4):
        point = draw.choices(list(POINTS), [times**0.5 for times in POINTS.values()])[0]
        visit = draw.randint(1, max(1, POINTS[point] // 2))
        if not (task.kill_at(point, visit) if draw.random() < 0.6 else task.kill_at_random()):
            break
    else:
        point = draw.choice(["tool", "checkpoint.before", "checkpoint.after", "writes.before"])
        last = draw.choice([task.kill_postgres, task.cut_connections, partial(task.freeze_at, point, 1)])
        if url is None:
            last()
    task.complete()


def torment_a_queue(rig, url=None, points=None):
    """A worker's life, killed at each of the `points`, or at six that are drawn."""
    rig.counts["queues"] += 1
    name, draw = f"queue {rig.counts['queues']}", rig.random
    orders = workload.Orders(url or (rig.proxy or rig.server).url, name, rig.folder / name)
    scope = rig.memory.scope(name)
    for point in points or [
        f"{draw.choice(queueing.COMMITS)}.{draw.choice(['before', 'after'])}" for _ in range(6)
    ]:
        code = exit_code(
            spawn(queueing.main, replace(orders, point=point, visit=1 if points else draw.randint(1, 2)))
        )
        require(
            code == -signal.SIGKILL or (code == workload.DONE and not points),
            f"the worker doesn't fail ({code})",
        )
        rig.counts["SIGKILL at a fault point"] += code != workload.DONE
        rig.counts["of the kills, in a worker"] += code != workload.DONE
        accepted, (ran, queued) = orders.journal.read_text().split(), queueing.fates(rig.memory, scope)
        require({*accepted} <= {*ran, *queued}, "an accepted input has run or is still queued")
    require(exit_code(spawn(queueing.main, orders)) == workload.DONE, "the worker ends its queue")
    require(queueing.fates(rig.memory, scope) == (queueing.INPUTS, []), "each input runs once, in order")
    old = rig.memory.scope(name, "old")
    require((old.threads(), len(old.learnings())) == ([], 1), "an old thread goes, and what it taught stays")


def failovers(rig):
    return sum(rig.counts[f"primary killed {way}"] for way in FAILOVERS)


def torment_with_failovers(rig):
    task = rig.task()
    while task.thread.status != "finished":
        task.fail_over(rig.random.choice(FAILOVERS))
    task.complete()


def _kill(rig, times):
    with network.pgbouncer(rig.server.url) as pooled:
        while (before := kills(rig)) < times:
            behind_pgbouncer = rig.random.random() < 0.25
            fault = torment_a_queue if rig.random.random() < 0.25 else torment
            fault(rig, pooled if behind_pgbouncer else None)
            rig.counts["of the kills, behind PgBouncer"] += (kills(rig) - before) * behind_pgbouncer
            print(f"\r{kills(rig)} kills", end="", flush=True)


def _fail_over(rig, times):
    while failovers(rig) < times:
        torment_with_failovers(rig)
        print(f"\r{failovers(rig)} failovers", end="", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=500)
    parser.add_argument("--failovers", type=int, help="So many of these, in place of the kills.")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with rig(options.seed, cluster() if options.failovers else None) as started:
        started.calibrate()
        if options.failovers:
            _fail_over(started, options.failovers)
        else:
            _kill(started, options.kills)
        print("\nEvery promise held.")
        for what, count in sorted((+started.counts).items()):
            print(f"{count:6} {what}")


if __name__ == "__main__":
    main()
