import pytest
from huggingface_hub import hf_hub_download
from hypothesis import example, given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from cuaderno.core.settings import read_settings
from cuaderno.models import tokeniser

pieces = st.sampled_from(
    ["the ferry", "niño", "会议推迟", "</s>", "<unk>", " ", "\n", "ﬁ", "\U00013000", "aaaa"]
)
texts = st.lists(pieces | st.text(st.characters(codec="utf-8"), max_size=8), max_size=20).map("".join)


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    library = Tokenizer.from_file(hf_hub_download(read_settings().embedder, "tokenizer.json"))
    library.no_padding()
    library.enable_truncation(31)
    tokeniser.save(library, saved := tmp_path_factory.mktemp("tokeniser") / "saved")
    lean = tokeniser.Tokeniser(saved)
    return lambda texts: (library.encode(*texts), lean(texts))


@given(st.lists(texts, min_size=1, max_size=2))
@example(["x" * 2000])
@example(["a " * 40, "b " * 40])
@example(["a " * 60, "b " * 40])
@example(["a " * 40, "b " * 60])
def test_the_lean_tokeniser_gives_the_librarys_tokens(both, texts):
    expected, found = both(texts)
    assert found == (expected.ids, expected.type_ids)
