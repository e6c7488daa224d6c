"""Write the files that `Exported` reads, and hold what they give against the original."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import torch

from cuaderno.models import tokenising
from cuaderno.models.batching import Rows
from cuaderno.models.exporting import graph, int8, probes
from cuaderno.models.runtime import TASKS, Exported, Kind, Original, Task, Texts

_AMPLE_COSINE = 0.995
_LEAST_COSINE = 0.985  # Twice this distance still passes for the same embedder.
_MOST_LOGIT_ERROR = 1.0
_PROMPT_NAMES = {"query": ["query"], "document": ["document", "passage", "corpus"], "pair": []}


def write(kind: Kind, model: Any, folder: Path) -> None:
    """Raises if the model can't be exported, or if its export gives other results."""
    embeds = kind == "SentenceTransformer"
    inputs: list[Texts] = [(text,) for text in probes.TEXTS] if embeds else list(probes.PAIRS)
    original = Original(kind, model.eval())
    prompts = {task: _prompt(model, task) for task in TASKS[kind]}
    with int8.watching(model[0].auto_model) as peaks:
        expected = np.concatenate([original.run(task, inputs) for task in prompts])
    ids = {
        task: [_features(model, task, [texts])["input_ids"][0].tolist() for texts in inputs]
        for task in prompts
    }
    example = _features(model, TASKS[kind][-1], inputs[3:5])

    # Using the tokeniser has left it set to truncate as the model needs.
    tokenising.save(model.tokenizer.backend_tokenizer, folder / "tokeniser")
    words = model[0].auto_model.get_input_embeddings().weight.detach().half().numpy()
    words.tofile(folder / "words")
    padding = model.tokenizer.pad_token_id
    about = {"labels": original.labels, "prompts": prompts, "padding": padding, "words": words.shape}
    (folder / "about.json").write_text(json.dumps(about))
    graph.write_overflow_test(folder / "overflow.onnx")

    def attempt(evened: int8.Peaks) -> Rows:
        with torch.no_grad():
            output = "sentence_embedding" if embeds else "scores"
            graph.write(model, example, output, evened, folder / "graph.onnx")
        exported = Exported(folder)
        if {task: [exported.tokens(task, texts).ids for texts in inputs] for task in prompts} != ids:
            raise ValueError("it reads texts as other tokens")
        found = np.concatenate([exported.run(task, inputs) for task in prompts])
        if found.shape != expected.shape:
            raise ValueError("its results have another shape")
        return found

    if not embeds:
        if not (error := np.abs(attempt(peaks) - expected).max()) <= _MOST_LOGIT_ERROR:
            raise ValueError(f"a score is off by {error:.2f}")
    elif not _least_cosine(attempt({}), expected) >= _AMPLE_COSINE:
        least = _least_cosine(attempt(peaks), expected)
        if not least >= _LEAST_COSINE:
            raise ValueError(f"a vector's cosine to the original is {least:.3f}")


def _prompt(model: Any, task: Task) -> str:
    names = [name for name in _PROMPT_NAMES[task] if name in model.prompts]
    return model.prompts.get(names[0] if names else model.default_prompt_name) or ""


def _features(model: Any, task: Task, inputs: list[Texts]) -> dict[str, torch.Tensor]:
    if task == "pair":
        found = model.preprocess(inputs, prompt=_prompt(model, task) or None)
    else:
        found = model.preprocess([text for [text] in inputs], prompt=_prompt(model, task) or None, task=task)
    return {name: found[name] for name in ("input_ids", "attention_mask", "token_type_ids") if name in found}


def _least_cosine(one: Rows, other: Rows) -> float:
    lengths = np.linalg.norm(one, axis=1) * np.linalg.norm(other, axis=1)
    return float(((one * other).sum(axis=1) / lengths).min())
