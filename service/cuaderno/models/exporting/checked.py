"""Write the files that `Exported` reads, and hold what they give against the original."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import torch

from cuaderno.models import tokenising
from cuaderno.models.batching import Rows
from cuaderno.models.exporting import graph, probes
from cuaderno.models.runtime import TASKS, Exported, Kind, Original, Task, Texts

_LEAST_COSINE = 0.985  # Two exports of one model must pass for the same embedder.
_MOST_LOGIT_ERROR = 0.5
_PROMPT_NAMES = {"query": ["query"], "document": ["document", "passage", "corpus"], "pair": []}


def write(kind: Kind, model: Any, folder: Path) -> None:
    """Raises if the model can't be exported, or if its export gives other results."""
    embeds = kind == "SentenceTransformer"
    inputs: list[Texts] = [(text,) for text in probes.TEXTS] if embeds else list(probes.PAIRS)
    original = Original(kind, model.eval())
    prompts = {task: _prompt(model, task) for task in TASKS[kind]}
    expected = {task: original.run(task, inputs) for task in prompts}
    ids = {
        task: [_features(model, task, [texts])["input_ids"][0].tolist() for texts in inputs]
        for task in prompts
    }
    example = _features(model, TASKS[kind][-1], inputs[3:5])

    # Using the tokeniser has left it set to truncate as the model needs.
    tokenising.save(model.tokenizer.backend_tokenizer, folder / "tokeniser")
    about = {"labels": original.labels, "prompts": prompts, "padding": model.tokenizer.pad_token_id}
    (folder / "about.json").write_text(json.dumps(about))
    with torch.no_grad():
        graph.write(
            model,
            example,
            "sentence_embedding" if embeds else "scores",
            lambda: original.run(TASKS[kind][-1], inputs[:-1]),
            folder / "graph.onnx",
        )
    graph.write_overflow_test(folder / "overflow.onnx")

    exported = Exported(folder)
    for task in prompts:
        if [exported.tokens(task, texts).ids for texts in inputs] != ids[task]:
            raise ValueError("it reads texts as other tokens")
        _compare(exported.run(task, inputs), expected[task], embeds=embeds)


def _prompt(model: Any, task: Task) -> str:
    names = [name for name in _PROMPT_NAMES[task] if name in model.prompts]
    return model.prompts.get(names[0] if names else model.default_prompt_name) or ""


def _features(model: Any, task: Task, inputs: list[Texts]) -> dict[str, torch.Tensor]:
    if task == "pair":
        found = model.preprocess(inputs, prompt=_prompt(model, task) or None)
    else:
        found = model.preprocess([text for [text] in inputs], prompt=_prompt(model, task) or None, task=task)
    return {name: found[name] for name in ("input_ids", "attention_mask", "token_type_ids") if name in found}


def _compare(found: Rows, expected: Rows, *, embeds: bool) -> None:
    if found.shape != expected.shape:
        raise ValueError("its results have another shape")
    if embeds:
        lengths = np.linalg.norm(found, axis=1) * np.linalg.norm(expected, axis=1)
        if not (least := ((found * expected).sum(axis=1) / lengths).min()) >= _LEAST_COSINE:
            raise ValueError(f"a vector's cosine to the original is {least:.3f}")
    elif not (error := np.abs(found - expected).max()) <= _MOST_LOGIT_ERROR:
        raise ValueError(f"a score is off by {error:.2f}")
