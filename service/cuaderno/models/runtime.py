"""The two ways to run a local model: its int8 export through ONNX Runtime, or the original through torch."""

import json
import math
import os
import shutil
import threading
import weakref
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import lru_cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, Generic, Literal, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Rows: TypeAlias = NDArray[np.float32]
_Input = TypeVar("_Input")


Kind: TypeAlias = Literal["SentenceTransformer", "CrossEncoder"]
Task: TypeAlias = Literal["query", "document", "pair"]
Texts: TypeAlias = tuple[str, ...]
"""One text for an embedder, two for a cross-encoder."""

TASKS: dict[Kind, tuple[Task, ...]] = {
    "SentenceTransformer": ("query", "document"),
    "CrossEncoder": ("pair",),
}
_BUDGET = 256  # Tokens in a pass. More are no quicker on one core.


class LocalModel(Protocol):
    """A loaded model, safe to share between threads.

    Each task has a queue of its own, so no query waits behind a load of documents.
    """

    labels: list[str]
    """What a cross-encoder's logits stand for."""
    prompts: dict[Task, str]
    """What goes before a text. One that is put here replaces the model's own."""

    def run(self, task: Task, inputs: Sequence[Texts]) -> Rows:
        """A vector for each text, or logits for each pair."""


class Exported:
    """A model's int8 export, as `exporter.write` left it in a folder.

    Each pass keeps to one core: threads that split a pass wait for each other when Postgres is busy.
    """

    def __init__(self, folder: Path) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # Or it reports to Microsoft.
        import onnxruntime

        from cuaderno.models.tokeniser import Tokeniser, Tokens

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
                lanes=cores(),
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
    """The table of tokens' vectors, read from disk as needed.

    It is most of a model, and all of it would turn resident if it were mapped.
    """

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
    """A guess at the texts' number of tokens."""
    return 2 + sum(len(text.encode()) for text in texts) // 4


# Sharing forward passes among the threads that call a model


@dataclass(eq=False)
class _Chunk(Generic[_Input]):
    """Items of one call that go through one pass. `width` is the size of the largest."""

    items: list[_Input]
    width: int
    rows: Future[Rows] = field(default_factory=Future)
    woken: threading.Event = field(default_factory=threading.Event)


class Batcher(Generic[_Input]):
    """Runs up to `lanes` passes at once. Calls that have to wait for a lane go through it together.

    A pass pads its items to the widest, holds at most `budget` tokens, and costs as much as `overhead`
    more tokens would. Nothing waits for company, and a large call takes turns with the others.
    """

    def __init__(
        self,
        forward: Callable[[list[_Input]], Rows],
        size: Callable[[_Input], int],
        *,
        lanes: int,
        budget: int,
        overhead: int,
    ) -> None:
        self._forward, self._size = forward, size
        self._lanes, self._budget, self._overhead = lanes, budget, overhead
        self._lock = threading.Lock()
        self._of_large_calls = threading.Semaphore(lanes)
        self._leading: set[_Chunk[_Input]] = set()
        self._waiting: deque[_Chunk[_Input]] = deque()

    def __call__(self, items: Sequence[_Input]) -> Rows:
        """A row for each item, of which there is at least one."""
        sizes = [self._size(item) for item in items]
        order = sorted(range(len(items)), key=lambda place: -sizes[place])
        chunks: list[_Chunk[_Input]] = []
        for place in order:
            if not chunks or not self._pays(len(chunks[-1].items), chunks[-1].width, 1, sizes[place]):
                chunks.append(_Chunk([], sizes[place]))
            chunks[-1].items.append(items[place])
        if len(chunks) == 1:
            found = [self._through(chunks[0])]
        else:
            with ThreadPoolExecutor(self._lanes, "cuaderno-model") as executor:
                found = list(executor.map(self._part, chunks))
        return np.concatenate(found)[np.argsort(order)]

    def _pays(self, count: int, width: int, other_count: int, other_width: int) -> bool:
        """Whether two groups of items fit one pass, and cost less in it than in two."""
        together = (count + other_count) * max(width, other_width)
        return together <= min(self._budget, count * width + other_count * other_width + self._overhead)

    def _part(self, chunk: _Chunk[_Input]) -> Rows:
        """Run one chunk of a large call. However many there are, a small call waits for one pass."""
        with self._of_large_calls:
            return self._through(chunk)

    def _through(self, chunk: _Chunk[_Input]) -> Rows:
        """Queue a chunk and return its rows. It is woken with them, or with a lane to run them in."""
        try:
            with self._lock:
                self._waiting.append(chunk)
                self._hand_out()
            chunk.woken.wait()
            if not chunk.rows.done():
                self._lead(chunk)
            return chunk.rows.result()
        finally:  # Ctrl-C can come at any point, and must not cost a lane.
            with self._lock:
                chunk.woken.set()  # So that it is never put back.
                if chunk in self._waiting:
                    self._waiting.remove(chunk)
                self._leading.discard(chunk)
                self._hand_out()

    def _hand_out(self) -> None:
        while self._waiting and len(self._leading) < self._lanes:
            self._leading.add(chunk := self._waiting.popleft())
            chunk.woken.set()

    def _lead(self, own: _Chunk[_Input]) -> None:
        """Run a pass for this chunk, and for those of the waiting ones that it pays to take along."""
        group, items, width = [own], list(own.items), own.width
        try:
            with self._lock:
                for other in list(self._waiting):
                    if self._pays(len(items), width, len(other.items), other.width):
                        self._waiting.remove(other)
                        group.append(other)
                        items, width = items + other.items, max(width, other.width)
            try:
                rows = self._forward(items)
            except Exception:
                if len(group) == 1:
                    raise
                group, others = group[:1], group[1:]  # The fault may be another caller's.
                self._put_back(others)
                rows = self._forward(own.items)
            for chunk in group:
                chunk.rows.set_result(rows[: len(chunk.items)])
                rows = rows[len(chunk.items) :]
                chunk.woken.set()
        finally:
            self._put_back(group[1:])

    def _put_back(self, chunks: list[_Chunk[_Input]]) -> None:
        with self._lock:
            self._waiting.extendleft(chunk for chunk in reversed(chunks) if not chunk.woken.is_set())


# What there is to run a model on


def cores(cgroups: Path = Path("/sys/fs/cgroup")) -> int:
    """How many cores this process may use: by its affinity, its container's quota and OMP_NUM_THREADS."""
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        try:
            quota, period = map(int, " ".join((cgroups / name).read_text() for name in names).split())
        except (OSError, ValueError):  # No such cgroup, or no quota.
            continue
        limits.append(math.ceil(quota / period))
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        limits.append(int(asked))
    return min(limit for limit in limits if limit > 0)


def has_gpu() -> bool:
    """Whether torch has a GPU. Asking takes seconds, so a driver and a build for one are looked for first."""
    if not (shutil.which("nvidia-smi") or Path("/dev/nvidiactl").exists() or Path("/dev/kfd").exists()):
        return False
    if version("torch").endswith("+cpu"):
        return False
    import torch

    return torch.cuda.is_available()
