import random
from datetime import UTC, datetime

import numpy as np
import pytest

from cuaderno.conversations import encoding
from cuaderno.conversations.catalogue import Catalogue
from cuaderno.conversations.encoding import IndexedMessage
from cuaderno.language.analyser import of_query
from cuaderno.learnings import episodes
from cuaderno.store.search import EmbeddedQuery

NOW = datetime(2025, 6, 18, tzinfo=UTC)
NONE = np.zeros(0, np.int64)
WORDS = "tea running runs boat ZX-4471 绿茶 咖啡 hablamos parser lunch cello invoice".split()  # noqa: SIM905


def unit(seed, rows=1, dimensions=64):
    vectors = np.random.default_rng(seed).standard_normal((rows, dimensions)).astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def entry(id, text="tea", *, thread=1, position=None, vectors=None, role="user"):
    packed = None if vectors is None else encoding.packed_vectors(vectors)
    words = encoding.packed_words(text, role, None)
    return IndexedMessage(id, thread, id if position is None else position, 1e9 + id, words, packed)


def search(catalogue, text, vectors=(), limit=10, **options):
    question = EmbeddedQuery(text, of_query(text), list(vectors))
    return catalogue.search(question, limit=limit, baseline=0, now=NOW, **options)


def ids(matches):
    return [match.id for match in matches]


@pytest.mark.parametrize("seed", range(3))
def test_any_sequence_of_changes_ranks_as_one(seed):
    chance, catalogue, live, last = random.Random(seed), Catalogue(), {}, 0
    for _ in range(24):
        added = [
            entry(
                last := last + 1,
                " ".join(chance.choices(WORDS, k=chance.randrange(6))),
                thread=chance.choice([-(2**63), 0, 256, 2**63 - 1]),
                position=chance.randrange(-8, 8),
                vectors=chance.choice([None, unit(last), unit(last, 3)]),
                role=chance.choice(["user", "assistant"]),
            )
            for _ in range(chance.choice([0, 1, 2, 9]))
        ]
        gone = chance.sample(range(1, last - len(added) + 1), min(3, last - len(added)))
        earlier, before = catalogue, search(catalogue, "tea", unit(0))
        catalogue = catalogue.changed(added, np.array(gone, np.int64))
        assert search(earlier, "tea", unit(0)) == before
        live = {key: each for key, each in live.items() if each.id not in gone}
        live |= {(each.thread, each.position): each for each in added}
        assert catalogue.ids.tolist() == sorted(each.id for each in live.values())
    at_once = Catalogue().changed([*live.values()], NONE)
    for query in ("tea", "running boat", "绿茶 ZX-4471"):
        assert search(catalogue, query, unit(0, 2), 99) == search(at_once, query, unit(0, 2), 99)


def test_what_has_gone_gives_its_memory_back():
    full = Catalogue().changed([entry(id, vectors=unit(id, 8)) for id in range(1, 200)], NONE)
    assert full.changed([], full.ids[5:]).size < full.size / 10
    assert search(full.changed([], full.ids), "tea") == []


def test_a_first_look_finds_what_ranking_all_would(monkeypatch):
    added = [entry(id, "lunch", thread=id // 9, vectors=unit(id, 2, 256)) for id in range(1, 600)]
    added += [entry(600, "ZX-4471", thread=-1), entry(601, "cello", thread=-2)]
    catalogue = Catalogue().changed(added, NONE)
    monkeypatch.setattr(episodes, "WHOLE", 50)
    monkeypatch.setattr(episodes, "PICKED", 5)
    [best] = search(catalogue, "anything", unit(77, 2, 256)[1:], limit=1)
    assert (best.id, best.passage) == (77, 1)
    assert ids(search(catalogue, "lunch and ZX-4471", unit(77, 1, 256), limit=1)) == [600]
    assert ids(search(catalogue, "cello")) == [601]
    late = search(catalogue, "lunch", unit(77, 1, 256), since=1e9 + 300)
    assert len(late) == 10
    assert min(ids(late)) >= 300


def test_filters_are_inclusive_and_skip_leaves_out_the_end_of_one_thread():
    added = [entry(id, thread=-7, position=id - 3) for id in range(1, 6)] + [entry(6, thread=8)]
    catalogue = Catalogue().changed(added, NONE)
    assert sorted(ids(search(catalogue, "tea", since=1e9 + 2, until=1e9 + 4))) == [2, 3, 4]
    assert sorted(ids(search(catalogue, "tea", skip=(-7, -1)))) == [1, 6]


@pytest.mark.parametrize("dimensions", [77, 384, 1536])
def test_cosines_survive_packing_though_one_dimension_dwarfs_the_rest(dimensions):
    vectors = unit(0, 20, dimensions)
    vectors[:, 3] += 1
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    added = [entry(id, vectors=vectors[id : id + 1]) for id in range(20)] + [entry(20)]
    found = Catalogue().changed(added, NONE).cosines([vectors[0]], np.array([99, 20, *range(20)]))
    assert found[:2].tolist() == [-1, -1]
    assert found[2:] == pytest.approx(vectors @ vectors[0], abs=0.03)


def test_vectors_of_another_size_are_passed_over():
    added = [entry(1, vectors=unit(1, 1, 32)), entry(2), entry(3, vectors=unit(3))]
    catalogue = Catalogue().changed(added, NONE).changed([entry(4, vectors=unit(4, 1, 32))], NONE)
    assert {match.id: match.passage for match in search(catalogue, "tea", unit(3))} == {
        1: -1,
        2: -1,
        3: 0,
        4: -1,
    }


def test_a_huge_message_is_bounded_and_keeps_its_ends():
    text = "ZX-4471 " + "Some words of a log. " * 100_000 + "cello"
    assert len(encoding.passages(text, "assistant")) <= 32
    catalogue = Catalogue().changed([entry(1, text)], NONE)
    assert ids(search(catalogue, "ZX-4471")) == ids(search(catalogue, "cello")) == [1]
