"""The two ways to run a model: its int8 export through ONNX Runtime, or the original through torch."""

import json
import os
import threading
import weakref
from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Literal, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cuaderno.models import machine
from cuaderno.models.batching import Batcher, Rows

Kind: TypeAlias = Literal["SentenceTransformer", "CrossEncoder"]
Task: TypeAlias = Literal["query", "document", "pair"]
Texts: TypeAlias = tuple[str, ...]
"""One text for an embedder, two for a cross-encoder."""

TASKS: dict[Kind, tuple[Task, ...]] = {
    "SentenceTransformer": ("query", "document"),
    "CrossEncoder": ("pair",),
}
_BUDGET = 256  # Tokens in a pass. More are no quicker on one core.


class Model(Protocol):
    """Safe to share between threads. Each task has a queue of its own, so no query waits behind a load."""

    labels: list[str]
    """What a cross-encoder's logits stand for."""
    prompts: dict[Task, str]
    """What goes before a text. One that is put here replaces the model's own."""

    def run(self, task: Task, inputs: Sequence[Texts]) -> Rows:
        """A vector for each text, or logits for each pair."""


class Exported:
    """Each pass keeps to one core. Threads that split a pass wait for each other when Postgres is busy."""

    def __init__(self, folder: Path) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # Or it reports to Microsoft.
        import onnxruntime

        from cuaderno.models.tokenising import Tokeniser, Tokens

        about = json.loads((folder / "about.json").read_bytes())
        self.labels: list[str] = about["labels"]
        self.prompts: dict[Task, str] = about["prompts"]
        self._padding: int = about["padding"]
        self._words = _Words(folder / "words", *about["words"])
        self._tokeniser = Tokeniser(folder / "tokeniser")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        options.enable_mem_pattern = False  # It would plan memory anew for each shape of batch.
        # Without VNNI, x86 sums int8 products in 16 bits. The kernel that avoids that is half as fast.
        test = onnxruntime.InferenceSession(folder / "overflow.onnx", options, ["CPUExecutionProvider"])
        if test.run(None, {"row": np.full((1, 4), 255, np.uint8)})[0].item() != 4 * 255 * 127:
            options.add_session_config_entry("session.x64quantprecision", "1")
        self._session = onnxruntime.InferenceSession(
            folder / "graph.onnx",
            options,
            ["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # Slower than the two operators that it replaces.
        )
        self._giving_back = onnxruntime.RunOptions()
        self._giving_back.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._batchers = {
            task: Batcher[Tokens](
                self._forward,
                lambda tokens: len(tokens.ids),
                lanes=machine.cores(),
                budget=_BUDGET,
                overhead=6,
            )
            for task in self.prompts
        }

    def tokens(self, task: Task, texts: Texts) -> Any:
        return self._tokeniser((self.prompts[task] + texts[0], *texts[1:]))

    def run(self, task: Task, inputs: Sequence[Texts]) -> Rows:
        return self._batchers[task]([self.tokens(task, texts) for texts in inputs])

    def _forward(self, batch: list[Any]) -> Rows:
        ids, mask, parts = np.zeros((3, len(batch), max(len(each.ids) for each in batch)), np.int64)
        ids.fill(self._padding)
        for row, each in enumerate(batch):
            size = len(each.ids)
            ids[row, :size], mask[row, :size], parts[row, :size] = each.ids, 1, each.parts
        known = {"input_ids": ids, "attention_mask": mask, "token_type_ids": parts, "words": self._words(ids)}
        options = self._giving_back if ids.size > _BUDGET else None  # Or a long text's memory is kept.
        rows: Rows = self._session.run(None, {name: known[name] for name in self._inputs}, options)[0]
        return rows


class _Words:
    """Each token's vector, read when needed. The table is most of a model, and mapped it turns resident."""

    def __init__(self, path: Path, count: int, width: int) -> None:
        size = width * np.dtype(np.float16).itemsize
        if path.stat().st_size != count * size:
            raise OSError(f"{path} is cut short")
        file = os.open(path, os.O_RDONLY)
        weakref.finalize(self, os.close, file).atexit = False
        self._row = lru_cache(16_384)(lambda token: os.pread(file, size, token * size))

    def __call__(self, ids: NDArray[np.int64]) -> NDArray[np.float16]:
        rows = b"".join(map(self._row, ids.ravel().tolist()))
        return np.frombuffer(rows, np.float16).reshape(*ids.shape, -1)


class Original:
    """A sentence-transformers model, whose tokeniser serves one thread at a time."""

    def __init__(self, kind: Kind, model: Any) -> None:
        self._model = model
        self._lock = threading.Lock()
        names = model.config.id2label if kind == "CrossEncoder" else {}
        self.labels: list[str] = [names[place] for place in sorted(names)]
        self.prompts: dict[Task, str] = {}
        budget, overhead = (1024, 32) if model.device.type == "cpu" else (16_384, 2048)
        self._batchers = {
            task: Batcher(partial(self._forward, task), _size, lanes=1, budget=budget, overhead=overhead)
            for task in TASKS[kind]
        }

    def run(self, task: Task, inputs: Sequence[Texts]) -> Rows:
        return self._batchers[task](inputs)

    def _forward(self, task: Task, batch: list[Texts]) -> Rows:
        options = {"batch_size": len(batch), "show_progress_bar": False}
        with self._lock:
            if task == "pair":
                rows = self._model.predict(batch, activation_fn=lambda raw: raw, **options)
            else:
                encode = getattr(self._model, f"encode_{task}")
                rows = encode([text for [text] in batch], prompt=self.prompts.get(task), **options)
        return np.asarray(rows, np.float32).reshape(len(batch), -1)


def _size(texts: Texts) -> int:
    return 2 + sum(len(text.encode()) for text in texts) // 4
