import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuaderno.core.text import tokens
from cuaderno.language.analyser import terms, words
from cuaderno.models.embedder import Embedder
from cuaderno.store import passages, windows
from cuaderno.testing import FakeEmbedder


def test_terms_keep_repeats_and_drop_grammar():
    assert terms("The cat's cats, and el CAT") == ["cat", "cat", "cats", "cat"]


@pytest.mark.parametrize(
    ("text", "identifiers"),
    [
        ("see ZX-4471.", ["zx-4471"]),
        (r"C:\logs\app.log", [r"c:\logs\app.log", "app.log"]),
        ("commit 3fa9c21 of std::vector", ["3fa9c21", "std::vector"]),
        ("well-known k8s and/or S3 in 2021, e.g. 2.5 of the U.S. 1980s", []),
    ],
)
def test_what_counts_as_an_identifier(text, identifiers):
    assert [word.forms[0] for word in words(text) if word.is_identifier] == identifiers


@given(
    st.lists(st.sampled_from(["word", " ", ". ", "\n", "汉字", "。", "x" * 90, "😀"]), max_size=60).map(
        "".join
    )
)
def test_windows_fit_and_lose_nothing(text):
    found = windows.windows(text, 20)
    assert all(0 < tokens(window) <= 20 for window in found)
    assert "".join("".join(found).split()) == "".join(text.split())


def ranked(query, texts, embedder):
    def read(places, count):
        return {place: texts[place] for place in places[:count].tolist()}

    asked = words(query)
    return [*map(texts.index, passages.rank(query, asked, passages._corpus(asked, texts), read, embedder))]


def test_passages_are_ranked_and_the_irrelevant_left_out():
    embedder = Embedder(FakeEmbedder())
    texts = ["lunch at noon", "the backup failed twice", "tea", "backup policy", "ZX-4471 failed"]
    best, *rest = ranked("failed backups", texts, embedder)
    assert (best, sorted(rest)) == (1, [3, 4])


def test_only_some_of_many_passages_are_embedded_and_an_old_one_is_still_found():
    embedded = []

    class Counting(FakeEmbedder):
        def embed_documents(self, texts):
            embedded.extend(texts)
            return super().embed_documents(texts)

    embedder = Embedder(Counting())
    assert embedder.baseline < 0.2
    embedded.clear()
    texts = ["Filler here. " * 500 + "The platypus escaped.", *(f"message {n}" for n in range(500))]
    assert ranked("platypus", texts, embedder)[0] == 0
    assert len(embedded) == passages.EMBEDDED
    assert "platypus" in embedded[0]
