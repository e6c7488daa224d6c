"""Trace a sentence-transformers model into ONNX, with its costly parts swapped for quicker ones."""

import io
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor, nn

from cuaderno.models.exporting import int8, layers

_LARGE_TABLE = 10_000


def write(
    model: Any, example: Mapping[str, Tensor], output: str, calibrate: Callable[[], Any], to: Path
) -> None:
    """Save `model(example)[output]` as a graph. The model is of no use afterwards."""
    whole = _Whole(model, list(example), output)
    network = model[0].auto_model
    network.set_attn_implementation("eager")
    peaks = int8.peaks(network, calibrate)
    layers.swap(network, lambda: whole.mask, first_token=_reads_first_token(model))
    int8.quantise(network, peaks)
    for name, module in list(network.named_modules()):
        if type(module) is nn.Embedding and module.num_embeddings > _LARGE_TABLE:
            network.set_submodule(name, _HalfTable(module))
    traced = io.BytesIO()
    torch.onnx.export(
        whole.eval(),
        tuple(example.values()),
        traced,  # type: ignore[arg-type]
        dynamo=False,
        opset_version=20,
        do_constant_folding=False,
        input_names=list(example),
        output_names=["output"],
        dynamic_axes={name: {0: "texts", 1: "tokens"} for name in example},
    )
    # Weights in a file of their own are mapped, so only the rows of the words in use take memory.
    onnx.save(
        onnx.load_from_string(traced.getvalue()),
        to,
        save_as_external_data=True,
        location="weights",
        size_threshold=100_000,
    )


class _Whole(nn.Module):
    """From token ids to the result: pooling, dense layers and all."""

    def __init__(self, model: nn.Module, inputs: list[str], output: str) -> None:
        super().__init__()
        self.model, self.inputs, self.output = model, inputs, output
        self.mask = torch.empty(0)

    def forward(self, *tensors: Tensor) -> Any:
        features = dict(zip(self.inputs, tensors, strict=True))
        self.mask = features["attention_mask"].int()
        return self.model(features)[self.output]


def _reads_first_token(model: Any) -> bool:
    if type(model[0].auto_model).__name__.endswith("ForSequenceClassification"):
        return True
    return len(model) > 1 and getattr(model[1], "pooling_mode", None) == "cls"


class _HalfTable(nn.Module):
    """The words' vectors, which are most of a multilingual model, in half precision."""

    def __init__(self, table: nn.Embedding) -> None:
        super().__init__()
        self.rows = nn.Buffer(table.weight.detach().half())

    def forward(self, ids: Tensor) -> Tensor:
        return nn.functional.embedding(ids, self.rows).float()


def write_overflow_test(to: Path) -> None:
    """A graph that sums the largest products there are, for `Exported` to try its processor on."""
    graph = """<ir_version: 10, opset_import: ["" : 20]>
        test (uint8[1, 4] row) => (int32[1, 1] sum) <int8[4, 1] column = {127, 127, 127, 127}>
        { sum = MatMulInteger(row, column) }"""
    onnx.save(onnx.parser.parse_model(graph), to)
