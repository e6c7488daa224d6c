"""Trace a sentence-transformers model into ONNX, with its costly parts swapped for quicker ones."""

import copy
import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor, nn

from cuaderno.models.exporting import int8, layers


def write(model: Any, example: Mapping[str, Tensor], output: str, peaks: int8.Peaks, to: Path) -> None:
    """Save `model(example)[output]` as a graph."""
    shared = [*model.parameters(), model.tokenizer]
    model = copy.deepcopy(model, {id(each): each for each in shared})
    whole = _Whole(model, list(example), output)
    network = model[0].auto_model
    network.set_attn_implementation("eager")
    leaner = layers.leaner(network, lambda: whole.mask, first_token=_reads_first_token(model))
    int8.quantise(network, peaks)
    for name, layer in leaner.items():
        network.set_submodule(name, layer)
    words = network.get_input_embeddings()
    if type(words) is nn.Embedding:
        network.set_input_embeddings(_HalfTable(words.embedding_dim))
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
    graph = onnx.load_from_string(traced.getvalue())
    for tensor in graph.graph.initializer:
        if tensor.name.endswith(".half_rows"):
            # A file of their own is mapped, so only the rows of the words in use take memory.
            to.with_name("words").write_bytes(words.weight.detach().half().numpy().data)
            tensor.ClearField("raw_data")
            tensor.dims[:] = words.weight.shape
            tensor.data_location = onnx.TensorProto.EXTERNAL
            tensor.external_data.add(key="location", value="words")
    to.with_name("weights").unlink(missing_ok=True)
    onnx.save(graph, to, save_as_external_data=True, location="weights", size_threshold=100_000)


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
    """The words' vectors, in half precision. They are most of the model, so one row stands in for tracing."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.half_rows = nn.Buffer(torch.ones(1, width, dtype=torch.half))

    def forward(self, ids: Tensor) -> Tensor:
        lookup: Any = _Lookup
        rows: Tensor = lookup.apply(self.half_rows, ids)
        return rows.float()


class _Lookup(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, table: Tensor, ids: Tensor) -> Tensor:
        return table[ids * 0]

    @staticmethod
    def symbolic(graph: Any, table: Any, ids: Any) -> Any:
        return graph.op("Gather", table, ids)


def write_overflow_test(to: Path) -> None:
    """A graph that sums the largest products there are, for `Exported` to try its processor on."""
    graph = """<ir_version: 10, opset_import: ["" : 20]>
        test (uint8[1, 4] row) => (int32[1, 1] sum) <int8[4, 1] column = {127, 127, 127, 127}>
        { sum = MatMulInteger(row, column) }"""
    onnx.save(onnx.parser.parse_model(graph), to)
