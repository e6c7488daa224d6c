"""Trace a sentence-transformers model into ONNX, with its costly parts swapped for quicker ones."""

import copy
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor, nn

from cuaderno.models.exporting import int8, layers


def write(model: Any, example: Mapping[str, Tensor], output: str, peaks: int8.Peaks, to: Path) -> None:
    """Save `model(example)[output]` as a graph, which takes the tokens' vectors as one more input."""
    shared = [*model.parameters(), model.tokenizer]
    model = copy.deepcopy(model, {id(each): each for each in shared})
    network = model[0].auto_model
    inputs = {**example, "words": network.get_input_embeddings()(example["input_ids"]).half()}
    whole = _Whole(model, list(example), output)
    network.set_input_embeddings(_Given(lambda: whole.words))
    network.set_attn_implementation("eager")
    leaner = layers.leaner(network, lambda: whole.mask, first_token=_reads_first_token(model))
    int8.quantise(network, peaks)
    for name, layer in leaner.items():
        network.set_submodule(name, layer)
    torch.onnx.export(
        whole.eval(),
        tuple(inputs.values()),
        to,
        dynamo=False,
        opset_version=20,
        do_constant_folding=False,
        input_names=list(inputs),
        output_names=["output"],
        dynamic_axes={name: {0: "texts", 1: "tokens"} for name in inputs},
    )


class _Whole(nn.Module):
    """From tokens to the result: pooling, dense layers and all."""

    def __init__(self, model: nn.Module, inputs: list[str], output: str) -> None:
        super().__init__()
        self.model, self.inputs, self.output = model, inputs, output
        self.mask = self.words = torch.empty(0)

    def forward(self, *tensors: Tensor) -> Any:
        features = dict(zip(self.inputs, tensors[:-1], strict=True))
        self.mask, self.words = features["attention_mask"].int(), tensors[-1].float()
        # `encode` shortens a model's vectors after its modules have run.
        return self.model(features)[self.output][:, : getattr(self.model, "truncate_dim", None)]


class _Given(nn.Module):
    """Stands in for the table of words."""

    def __init__(self, words: Callable[[], Tensor]) -> None:
        super().__init__()
        self.words = words

    def forward(self, _: Tensor) -> Tensor:
        return self.words()


def _reads_first_token(model: Any) -> bool:
    if type(model[0].auto_model).__name__.endswith("ForSequenceClassification"):
        return True
    return len(model) > 1 and getattr(model[1], "pooling_mode", None) == "cls"


def write_overflow_test(to: Path) -> None:
    """A graph that sums the largest products there are, for `Exported` to try its processor on."""
    graph = """<ir_version: 10, opset_import: ["" : 20]>
        test (uint8[1, 4] row) => (int32[1, 1] sum) <int8[4, 1] column = {127, 127, 127, 127}>
        { sum = MatMulInteger(row, column) }"""
    onnx.save(onnx.parser.parse_model(graph), to)
