"""Our int8 export of the default embedder, against a plain export that ONNX Runtime has quantised.

That is what sentence-transformers' ONNX back end runs, here without its own work around each call.
Both sides have one core. It reads xquad.json, as xquad.py does.
A second table holds our tokeniser against the library's.
"""

import json
import multiprocessing
import os
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
import psutil
import torch
from onnxruntime.quantization import quantize_dynamic
from tokenizers import Tokenizer

from benchmarks.recall.common import arguments, print_table
from benchmarks.speed.common import sentences, side_by_side
from cuaderno.core.settings import read_settings
from cuaderno.models import originals, tokeniser
from cuaderno.models.embedder import Embedder

BATCH, LOAD = 8, 128


class Whole(torch.nn.Module):
    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, ids, mask):
        return self.model({"input_ids": ids, "attention_mask": mask})["sentence_embedding"]


class Plain:
    def __init__(self, model, folder: Path) -> None:
        self._tokeniser, names = model.tokenizer, ["input_ids", "attention_mask"]
        example = model.tokenizer(sentences()[:2], padding=True, return_tensors="pt")
        torch.onnx.export(
            Whole(model).eval(),
            tuple(example[name] for name in names),
            folder / "float.onnx",
            dynamo=False,
            input_names=names,
            dynamic_axes={name: {0: "texts", 1: "tokens"} for name in names},
        )
        # Without `reduce_range`, a processor that lacks VNNI overflows.
        quantize_dynamic(folder / "float.onnx", folder / "int8.onnx", per_channel=True, reduce_range=True)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(folder / "int8.onnx", options)

    def documents(self, texts: list[str]) -> np.ndarray:
        order, rows = np.argsort([len(text) for text in texts]), []
        for start in range(0, len(texts), BATCH):
            some = [texts[at] for at in order[start : start + BATCH]]
            given = self._tokeniser(some, padding=True, truncation=True, return_tensors="np")
            rows.append(
                self._session.run(None, {name: given[name] for name in ("input_ids", "attention_mask")})[0]
            )
        return np.concatenate(rows)[np.argsort(order)]


def tokeniser_costs(kind: str, file: Path, texts: list[str]) -> list[object]:
    """In a new process: seconds and MB to load a tokeniser, and microseconds for each text."""
    process, start = psutil.Process(), time.perf_counter()
    before = process.memory_info().rss
    loaded = tokeniser.Tokeniser(file) if kind == "Cuaderno" else Tokenizer.from_file(str(file))
    seconds, size = time.perf_counter() - start, (process.memory_info().rss - before) / 1e6
    encode = (lambda text: loaded([text])) if kind == "Cuaderno" else loaded.encode
    spent = side_by_side({kind: lambda n: encode(texts[n])}, len(texts), warm=0)[kind]
    return [kind, seconds, round(size), round(spent.mean() * 1000)]


def compare_tokenisers(original, texts: list[str]) -> None:
    theirs, rows = original.tokenizer.backend_tokenizer, []
    theirs.no_padding()
    theirs.enable_truncation(original.max_seq_length)
    with tempfile.TemporaryDirectory() as folder:
        files = {"Cuaderno": Path(folder, "ours"), "tokenizers": Path(folder, "theirs")}
        tokeniser.save(theirs, files["Cuaderno"])
        theirs.save(str(files["tokenizers"]))
        for kind, file in files.items():
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                rows.append(process.submit(tokeniser_costs, kind, file, texts).result())
    print_table(["Tokeniser", "Loading, s", "MB", "A sentence, µs"], rows)


def main() -> None:
    data = json.loads((arguments(__doc__).parse_args().data / "xquad.json").read_text(encoding="utf-8"))
    os.environ["OMP_NUM_THREADS"], name, texts = "1", read_settings().embedder, sentences()
    original = originals.load("SentenceTransformer", name, "embedder")
    with tempfile.TemporaryDirectory() as folder:
        sides = {
            "Cuaderno": Embedder(name).documents,
            "ONNX Runtime's": Plain(original, Path(folder)).documents,
        }

    def timed(texts_of, rounds):
        spent = side_by_side(
            {side: lambda n, f=f: f(texts_of(n)) for side, f in sides.items()}, rounds, warm=1
        )
        return {side: float(np.median(times)) for side, times in spent.items()}

    def recall(embed, part):
        found = embed([each["text"] for each in part["questions"]]) @ embed(part["paragraphs"]).T
        return float(np.mean(found.argmax(axis=1) == [each["paragraph"] for each in part["questions"]]))

    query = timed(lambda n: [" ".join(texts[n].split()[:9])], 200)
    load, exact = timed(lambda n: texts[n * LOAD : (n + 1) * LOAD], 18), original.encode(texts[:LOAD])
    print_table(
        ["", "A query, ms", "Sentences a second", "Least cosine", *(f"Recall@1, {each}" for each in data)],
        [
            [
                side,
                query[side],
                round(LOAD * 1000 / load[side]),
                float((embed(texts[:LOAD]) * exact).sum(axis=1).min()),
                *(recall(embed, part) for part in data.values()),
            ]
            for side, embed in sides.items()
        ],
    )
    compare_tokenisers(original, texts)


if __name__ == "__main__":
    main()
