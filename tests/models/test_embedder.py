import logging
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from cuaderno.core.errors import InvalidInput, ModelError
from cuaderno.core.settings import read_settings
from cuaderno.models import cross_encoders
from cuaderno.models.embedder import Embedder
from cuaderno.testing import FakeEmbedder


def test_the_default_model_loads_once_and_quietly_for_many_threads(caplog, capfd):
    Embedder(read_settings().embedder).query("so that it is downloaded")
    capfd.readouterr()
    caplog.clear()
    embedder = Embedder(read_settings().embedder)
    with caplog.at_level(logging.DEBUG, "cuaderno"), ThreadPoolExecutor(4) as executor:
        vectors = np.array(list(executor.map(embedder.query, ["a cat\x00\ud83d"] * 4)))
    assert [record.getMessage() for record in caplog.records] == [f"Loading the embedder {embedder.name}"]
    assert capfd.readouterr() == ("", "")
    documents = embedder.documents(["a long text about tax law", "a cat\x00\ud83d"])
    assert vectors.dtype == documents.dtype == np.float32
    assert vectors @ documents[1] == pytest.approx(1, abs=1e-4)


def test_the_default_models_run_without_torch_or_a_network():
    Embedder(read_settings().embedder).query("so that they are exported")
    cross_encoders.shared_nli.infer("one", "two")
    script = (
        "import sys; sys.modules['torch'] = None\n"
        "barred = 'socket.connect', 'subprocess.Popen'\n"
        "sys.addaudithook(lambda event, _: event in barred and sys.exit(event))\n"
        "from cuaderno.models import cross_encoders, embedder\n"
        "print(embedder.Embedder(sys.argv[1]).query('a cat').size)\n"
        "nli = cross_encoders.shared_nli\n"
        "print(nli.infer('The shop closes at six.', 'The shop never closes.').contradicts > 0.9)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, read_settings().embedder], text=True)
    assert printed.split() == ["384", "True"]


def test_a_vector_does_not_depend_on_the_rest_of_its_batch():
    embedder = Embedder(read_settings().embedder)
    texts = ["The ferry left late.", "¿Dónde está el niño?", "会议推迟到星期四。", "ok", "tax law " * 400]
    alone = np.array([embedder.query(text) for text in texts])
    assert (embedder.documents(texts) * alone).sum(axis=1).min() > 0.9995


def test_opening_and_reading_import_no_torch(url):
    script = (
        "import sys; from cuaderno import Cuaderno\n"
        "with Cuaderno(sys.argv[1]) as memory:\n"
        "    memory.store.put(('a',), 'k', {'text': 'x'}, index=False)\n"
        "    print(len(memory.store.search(('a',))), memory.scope('a').recall('x'), 'torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, url], text=True) == "1 [] False\n"


def test_a_model_that_cannot_be_loaded_says_what_to_do(tmp_path, monkeypatch):
    with pytest.raises(ModelError, match="there is no folder"):
        Embedder(tmp_path / "missing").query("x")
    with pytest.raises(ModelError, match="must hold a model"):
        Embedder(tmp_path).query("x")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(ModelError, match=r"Can't download the embedder nobody/nothing.*give its folder"):
        Embedder("nobody/nothing").query("x")
    with pytest.raises(InvalidInput, match="An embedder is"):
        Embedder(7)


@pytest.mark.parametrize("answer", [[], [[1.0], [1.0, 2.0]], [[float("nan")], [1.0]], [[], []], None])
def test_vectors_that_make_no_sense_are_refused(answer):
    class Broken(FakeEmbedder):
        def embed_documents(self, texts):
            return answer

    with pytest.raises(ModelError, match="Broken must return one vector"):
        Embedder(Broken()).documents(["one", "two"])


def test_vectors_get_unit_length():
    class Long(FakeEmbedder):
        def _vector(self, text):
            return [3.0, 4.0] if text else [0.0, 0.0]

    assert Embedder(Long()).documents(["x", ""]) == pytest.approx(np.array([[0.6, 0.8], [0, 0]]))
