"""A quick, seeded share of the crash harness, and proof that it can fail."""

import os
from dataclasses import replace

import pytest

from tests.crashes import harness
from tests.support import network


@pytest.fixture(scope="module")
def rig():
    with harness.rig(seed=7) as rig:
        rig.calibrate()
        yield rig


@pytest.mark.parametrize("side", ["before", "after"])
def test_a_kill_at_each_commit(rig, side):
    task = rig.task()
    visits = [("inbox", 1), ("start", 1), ("checkpoint", 1), ("acquire", 1), ("request", 1), ("writes", 1)]
    visits += [("checkpoint", 3), ("writes", 4), ("end", 1), ("release", 1), ("request", 1), ("writes", 1)]
    visits += [("finish", 1)]
    for commit, visit in visits:
        assert task.kill_at(f"{commit}.{side}", visit), commit
    task.complete()


@pytest.mark.parametrize("side", ["before", "after"])
def test_a_kill_at_each_commit_of_a_worker(rig, side):
    commits = ["submit", "claim", "request", "checkpoint", "settle", "expire"]
    harness.torment_a_queue(rig, points=[f"{commit}.{side}" for commit in commits])


def test_the_answer_to_each_kind_of_commit_is_lost(rig):
    rig.task(loses_answers=True).complete()


def test_kills_inside_tools(rig):
    task = rig.task()
    assert all(task.kill_at("tool", visit) for visit in (1, 3, 3, 2, 2))
    task.complete()


def test_seeded_random_faults(rig):
    before = harness.kills(rig)
    while harness.kills(rig) < before + 12:
        harness.torment(rig)


@pytest.mark.parametrize("fault", ["kill_postgres", "cut_connections"])
def test_the_database_goes_away(rig, fault):
    task = rig.task()
    getattr(task, fault)()
    assert task.thread.status == "finished"
    task.complete()


@pytest.mark.parametrize(
    ("point", "visit"),
    [("tool", 1), ("checkpoint.before", 4), ("finish.before", 1), ("checkpoint.after", 12)],
)
def test_a_frozen_holder_saves_nothing(rig, point, visit):
    """In a tool; before a save; inside a transaction that holds the thread's lock; and in a subgraph."""
    before = rig.counts["frozen and replaced"]
    task = rig.task()
    task.freeze_at(point, visit)
    assert rig.counts["frozen and replaced"] == before + 1
    task.complete()


@pytest.mark.skipif(not network.PGBOUNCER and not os.environ.get("CI"), reason="PgBouncer is not installed")
def test_behind_pgbouncer(rig):
    with network.pgbouncer(rig.server.url) as url:
        task = rig.task(url)
        assert task.kill_at("checkpoint.before", 5)
        assert task.kill_at("tool", 2)
        assert task.kill_at("finish.before", 1)
        task.complete()


def test_it_fails_without_fencing(rig):
    with pytest.raises(harness.Broken, match="saves nothing"):
        rig.task(sabotage="fencing").freeze_at("tool", 1)


def test_it_fails_without_synchronous_saves(rig):
    def killed_on_a_slow_disk(sabotage):
        task = rig.task(sabotage=sabotage, save_seconds=0.15)
        assert task.kill_at("tool", 3)
        task.orders = replace(task.orders, save_seconds=0)
        task.complete()

    killed_on_a_slow_disk(None)
    with pytest.raises(harness.Broken, match=r"same call id|in flight"):
        killed_on_a_slow_disk("sync")
