import numpy as np
import pytest
from langgraph.store.base import PutOp

from cuaderno.core import faults
from cuaderno.core.errors import Conflict, ModelError
from cuaderno.testing import FakeEmbedder

NS = ("docs",)
COUNT = 150


class Mirrored(FakeEmbedder):
    """Another model of the same size."""

    def _vector(self, text):
        return super()._vector(text)[::-1]


class Killed(BaseException):
    pass


@pytest.fixture
def old(store):
    store.batch([PutOp(NS, str(n), {"text": f"note {n}"}) for n in range(COUNT)])
    store.put(NS, "hidden", {"text": "note"}, index=False)
    return store


def scores(store):
    return {item.key: round(item.score, 4) for item in store.search(NS, query="note 7", limit=1000)}


def test_another_embedder_of_the_same_size_is_refused_by_name(old, open_store):
    other = open_store(Mirrored())
    for call in (lambda: other.search(NS, query="note"), lambda: other.put(NS, "k", {"text": "note"})):
        with pytest.raises(ModelError, match=r"FakeEmbedder.*Mirrored.*cuaderno reindex"):
            call()
    assert other.get(NS, "7").value == {"text": "note 7"}


def test_the_same_model_under_another_name_and_with_some_noise_is_accepted(old, open_store):
    class Quantised(FakeEmbedder):
        def _vector(self, text):
            return np.round(super()._vector(text), 2).tolist()

    assert open_store(Quantised()).search(NS, query="note 7")[0].key == "7"


def test_a_database_without_vectors_takes_any_embedder(store, open_store):
    store.put(NS, "k", {"text": "note"})
    store.delete(NS, "k")
    other = open_store(FakeEmbedder(3072))
    other.put(NS, "k", {"text": "note"})
    assert [item.key for item in other.search(NS, query="note")] == ["k"]


def test_reindex_changes_the_embedder_and_reports_progress(old, open_store, query):
    new, steps = open_store(FakeEmbedder(3072)), []
    before = old.get(NS, "7")
    assert new.reindex(lambda done, total: steps.append((done, total))) == COUNT
    assert steps == [(0, COUNT), (64, COUNT), (128, COUNT), (COUNT, COUNT)]
    assert new.search(NS, query="note 7")[0] == before
    assert query("SELECT vector_dims(embedding), count(*) FROM cuaderno.vectors GROUP BY 1") == [
        (3072, COUNT)
    ]
    assert new.reindex() == 0
    with pytest.raises(ModelError):
        old.put(NS, "late", {"text": "note"})


@pytest.mark.parametrize(
    ("point", "left"),
    [("batch.before", COUNT), ("batch.after", COUNT - 64), ("switch.before", 0), ("switch.after", 0)],
)
def test_after_a_kill_one_model_serves_everything_and_the_work_is_kept(old, open_store, query, point, left):
    def kill(name):
        if name == f"reindex.{point}":
            raise Killed

    new, expected = open_store(Mirrored()), scores(old)
    with faults.hooked(kill), pytest.raises(Killed):
        new.reindex()
    serving, refused = (new, old) if point == "switch.after" else (old, new)
    # Mirroring keeps every cosine, so a score would differ only if two models' vectors met.
    assert scores(serving) == pytest.approx(expected, abs=2e-4)
    with pytest.raises(ModelError):
        scores(refused)
    assert new.reindex() == left
    assert scores(new) == pytest.approx(expected, abs=2e-4)
    assert query("SELECT count(*) FROM cuaderno.vectors") == [(COUNT,)]


def test_a_writer_that_never_pauses_loses_nothing(old, open_store):
    new, written = open_store(Mirrored()), []

    def write(done, total):
        try:
            old.put(NS, "0", {"text": f"draft{len(written)}"})
        except ModelError:
            return
        written.append(f"draft{len(written)}")

    new.reindex(write)
    assert len(scores(new)) == COUNT
    assert new.search(NS, query=written[-1])[0].value == {"text": written[-1]}


def test_of_two_reindexes_to_different_embedders_the_later_wins(old, open_store):
    later = open_store(FakeEmbedder(64))
    with pytest.raises(Conflict):
        open_store(Mirrored()).reindex(lambda done, total: done and later.reindex())
    assert len(scores(later)) == COUNT
