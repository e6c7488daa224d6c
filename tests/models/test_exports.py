"""Real exports, of models small enough to make here."""

import logging
import re
import shutil
import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import psutil
import pytest
import torch

from cuaderno.core.errors import ModelError
from cuaderno.models import local, originals, runtime
from cuaderno.models.embedder import Embedder
from cuaderno.models.runtime import Exported, Original

TEXTS = ["the ferry left late", "", "harbour " * 100, "a", "who approved the budget"]
USE = (
    "import sys; from cuaderno.models.embedder import Embedder\n"
    "print(Embedder(sys.argv[1]).query('a ferry').tolist(), 'torch' in sys.modules)"
)


def network(folder, kind, auto="AutoModel", **config):
    import torch
    import transformers

    letters = "abcdefghijklmnopqrstuvwxyz"
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{each}" for each in letters)]
    tokenizer = transformers.BertTokenizer({word: id for id, word in enumerate(words)}, model_max_length=48)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    torch.manual_seed(0)
    settings = transformers.AutoConfig.for_model(
        kind, vocab_size=len(words), initializer_range=0.2, pad_token_id=0, **sizes, **config
    )
    getattr(transformers, auto).from_config(settings).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def embedder(folder, kind="bert", pooling="mean", **options):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Dense, Pooling, Transformer

    parts = [Transformer(network(folder / "network", kind)), Pooling(32, pooling), Dense(32, 24)]
    SentenceTransformer(modules=parts, device="cpu", **options).save(
        str(folder / "model"), create_model_card=False
    )
    return str(folder / "model")


def cosines(one, other):
    return (one * other).sum(1) / np.linalg.norm(one, axis=1) / np.linalg.norm(other, axis=1)


@pytest.fixture
def exported_here(tmp_path, monkeypatch):
    """The exporter runs in this process, which imports torch once, with its own cache. Lists its runs."""
    runs = []
    monkeypatch.setattr(local, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setattr(local, "_run_exporter", lambda *what: (runs.append(what), local.export(*what)))
    monkeypatch.setattr(runtime, "has_gpu", lambda: False)
    return runs


@pytest.mark.parametrize(("kind", "pooling"), [("bert", "mean"), ("xlm-roberta", "cls"), ("mpnet", "max")])
def test_an_export_keeps_prompts_truncation_pooling_and_dense_layers(tmp_path, exported_here, kind, pooling):
    name = embedder(tmp_path, kind, pooling, prompts={"query": "ask ", "document": "tell "})
    model, original = (each.load("SentenceTransformer", name, "embedder") for each in (local, originals))
    assert isinstance(model, Exported)
    found = {task: model.run(task, [(text,) for text in TEXTS]) for task in ("query", "document")}
    assert cosines(found["query"], original.encode_query(TEXTS)).min() > 0.995
    assert cosines(found["document"], original.encode_document(TEXTS)).min() > 0.995
    assert cosines(found["query"], found["document"]).min() < 0.99


@pytest.mark.parametrize("exported", [True, False])
def test_a_prefix_replaces_the_models_own_prompt(tmp_path, exported_here, monkeypatch, exported):
    name = embedder(tmp_path, prompts={"query": "ask ", "document": "tell "})
    original = originals.load("SentenceTransformer", name, "embedder")
    if not exported:
        monkeypatch.setattr(local, "load", lambda kind, *_: Original(kind, original))
    model = Embedder(name, ("", "passage "))
    assert cosines(model.documents(TEXTS), original.encode(TEXTS, prompt="passage ")).min() > 0.995
    assert cosines(model.each_query(TEXTS), original.encode_query(TEXTS)).min() > 0.995


def test_a_model_that_shortens_its_vectors_is_exported(tmp_path, exported_here):
    model = local.load("SentenceTransformer", embedder(tmp_path, truncate_dim=16), "embedder")
    assert isinstance(model, Exported)
    assert model.run("query", [("ferry",)]).shape == (1, 16)


RELATIVE = {
    "relative_attention": True,
    "share_att_key": True,
    "pos_att_type": ["p2c", "c2p"],
    "position_buckets": 16,
}


@pytest.mark.parametrize(("kind", "config"), [("bert", {}), ("deberta-v2", RELATIVE)])
def test_an_exported_cross_encoder_gives_the_originals_logits(tmp_path, exported_here, kind, config):
    name = network(tmp_path / "model", kind, "AutoModelForSequenceClassification", num_labels=3, **config)
    pairs = [(one, other) for one in TEXTS for other in TEXTS]
    model = local.load("CrossEncoder", name, "reranker")
    expected = Original("CrossEncoder", originals.load("CrossEncoder", name, "reranker")).run("pair", pairs)
    assert isinstance(model, Exported)
    assert np.abs(model.run("pair", pairs) - expected).max() < 0.2 * expected.std(0).mean()


def test_a_changed_folder_or_a_damaged_export_is_exported_again(tmp_path, exported_here):
    name = embedder(tmp_path)
    first = Embedder(name).query("ferry")
    assert (Embedder(name).query("ferry").tolist(), len(exported_here)) == (first.tolist(), 1)
    (local.place("SentenceTransformer", name) / "graph.onnx").write_bytes(b"cut short")
    assert (Embedder(name).query("ferry").tolist(), len(exported_here)) == (first.tolist(), 2)
    embedder(tmp_path, pooling="cls")
    assert Embedder(name).query("ferry") @ first < 0.9
    assert len(list(local.home("SentenceTransformer", name).glob("*/about.json"))) == 1


def test_a_new_revision_on_the_hub_gets_a_new_place(tmp_path, monkeypatch):
    monkeypatch.setenv("SENTENCE_TRANSFORMERS_HOME", str(tmp_path))
    reference = tmp_path / "models--sentence-transformers--short" / "refs" / "main"
    assert local.place("SentenceTransformer", "short") is None
    reference.parent.mkdir(parents=True)
    reference.write_text("a" * 40)
    old = local.place("SentenceTransformer", "short")
    reference.write_text("b" * 40)
    assert local.place("SentenceTransformer", "short") not in (None, old)


@pytest.fixture
def cached(tmp_path, monkeypatch):
    """The files of sentence-transformers/short in Hugging Face's cache, with no network."""
    monkeypatch.setenv("SENTENCE_TRANSFORMERS_HOME", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    model = tmp_path / "hub" / "models--sentence-transformers--short"
    files = shutil.copytree(embedder(tmp_path, pooling="cls"), model / "snapshots" / ("a" * 40))
    (model / "refs").mkdir()
    (model / "refs" / "main").write_text(files.name)
    return files


def test_a_cached_model_is_found_by_its_short_name_and_exported_offline(cached, exported_here):
    assert originals.whereabouts("short") == "downloaded"
    assert isinstance(local.load("SentenceTransformer", "short", "embedder"), Exported)


def test_a_model_without_its_vocabulary_is_refused(cached, exported_here):
    (cached / "tokenizer.json").unlink()
    for name in ("short", cached):
        with pytest.raises(ModelError, match="vocabulary is missing"):
            Embedder(name).query("ferry")


def test_what_transformers_downloaded_is_not_taken_for_the_whole_embedder(cached, exported_here):
    (cached / "modules.json").unlink()
    with pytest.raises(ModelError, match="Can't download the embedder"):
        Embedder("short").query("ferry")
    not_on_the_hub = cached.parents[1] / ".no_exist" / cached.name
    not_on_the_hub.mkdir(parents=True)
    (not_on_the_hub / "modules.json").touch()
    assert originals.whereabouts("short") == "downloaded"


def test_a_model_whose_export_differs_runs_in_float32_and_is_not_tried_again(tmp_path, exported_here, caplog):
    name = embedder(tmp_path, prompts={"query": "a long prompt that pooling leaves out "})
    pooling = tmp_path / "model/1_Pooling/config.json"
    pooling.write_text(pooling.read_text().replace('"include_prompt": true', '"include_prompt": false'))
    expected = originals.load("SentenceTransformer", name, "embedder").encode_query(TEXTS[:1])
    for start in (1, 2):
        model = Embedder(name)
        assert cosines(np.array([model.query(TEXTS[0]), model.query(TEXTS[0])]), expected).min() > 0.99999
        warnings = [record.getMessage() for record in caplog.records if record.levelno == logging.WARNING]
        assert len(warnings) == start
    assert "runs in float32" in warnings[-1]
    assert "cosine to the original" in warnings[-1]
    assert len(exported_here) == 1


def test_a_cache_that_cannot_be_written_costs_only_speed(tmp_path, exported_here, caplog):
    (tmp_path / "cache").write_text("a file")
    assert Embedder(embedder(tmp_path)).query("ferry").shape == (24,)
    assert "runs in float32" in caplog.text


def test_starts_at_once_share_one_export_and_survive_a_killed_one(tmp_path, request):
    name = embedder(tmp_path)
    home = local.home("SentenceTransformer", name)
    request.addfinalizer(lambda: shutil.rmtree(home))

    def start():
        command = [sys.executable, "-c", USE, name]
        return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)

    first = start()
    while not list(home.glob("draft/*")):
        assert first.poll() is None
        time.sleep(0.005)
    for process in [psutil.Process(first.pid), *psutil.Process(first.pid).children()]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    first.communicate()
    assert (home / "draft").exists()

    answers = {process.communicate()[0] for process in [start() for _ in range(3)]}
    assert len(answers) == 1
    assert answers.pop().endswith("] False\n")
    assert {path.name for path in home.iterdir()} - {"lock"} == {
        local.place("SentenceTransformer", name).name
    }


def test_a_gpu_gets_the_original(monkeypatch, tmp_path):
    name, load, devices = embedder(tmp_path), originals.load, []

    def movable(*what):
        monkeypatch.setattr(model := load(*what), "to", lambda device: devices.append(str(device)) or model)
        return model

    monkeypatch.setattr(runtime, "has_gpu", lambda: True)
    monkeypatch.setattr(originals, "load", movable)
    assert isinstance(local.load("SentenceTransformer", name, "embedder"), Original)
    assert devices[0] == "cuda"


def test_a_gpu_that_fails_leaves_the_model_to_the_cpu(monkeypatch, tmp_path, exported_here, caplog):
    if torch.cuda.is_available():
        pytest.skip("This GPU works.")
    monkeypatch.setattr(runtime, "has_gpu", lambda: True)
    assert isinstance(local.load("SentenceTransformer", embedder(tmp_path), "embedder"), Exported)
    assert re.search("runs on the CPU, because the GPU failed: .*(CUDA|NVIDIA)", caplog.text)
