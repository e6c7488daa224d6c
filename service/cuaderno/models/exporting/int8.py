"""Swap the matrices of a network's repeated layers for int8 ones. The head's are few, and stay exact."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, TypeAlias

import torch
from torch import Tensor, nn

Peaks: TypeAlias = dict[str, Tensor]
"""For each matrix, the largest input that each of its channels got."""


@contextmanager
def watching(network: nn.Module) -> Iterator[Peaks]:
    peaks: Peaks = {}

    def note(name: str, _: nn.Module, inputs: tuple[Tensor]) -> None:
        largest = inputs[0].abs().flatten(0, -2).amax(0).clamp(min=1e-3)
        peaks[name] = largest.maximum(peaks.get(name, largest))

    with ExitStack() as hooks:
        for name, linear in _matrices(network).items():
            hooks.enter_context(linear.register_forward_pre_hook(partial(note, name)))
        yield peaks


def quantise(network: nn.Module, peaks: Peaks) -> None:
    """A matrix that has peaks gets its channels evened out, which is more exact and a little slower."""
    for name, linear in _matrices(network).items():
        network.set_submodule(name, _Int8Linear(linear, peaks.get(name)))


def _matrices(network: nn.Module) -> dict[str, nn.Linear]:
    return {
        name: module
        for name, module in network.named_modules()
        if type(module) is nn.Linear and any(part.isdigit() for part in name.split("."))
    }


class _Int8Linear(nn.Module):
    """Each token is scaled by itself, so that a text's result doesn't depend on the rest of its batch."""

    def __init__(self, linear: nn.Linear, peaks: Tensor | None) -> None:
        super().__init__()
        # A few channels are far larger than the rest, and would use up the 8 bits. The matrix takes a share.
        self.shrink = None if peaks is None else peaks.clamp(min=peaks.median()).rsqrt()
        weight = linear.weight.detach() / (1 if self.shrink is None else self.shrink)
        self.scales = nn.Buffer(weight.abs().amax(1).clamp(min=1e-12) / 127)
        self.matrix = nn.Buffer((weight / self.scales[:, None]).round_().to(torch.int8).T.contiguous())
        self.bias = linear.bias

    def forward(self, values: Tensor) -> Tensor:
        if self.shrink is not None:
            values = values * self.shrink
        peak = values.abs().amax(-1, keepdim=True) + 1e-12
        product: Any = _Int8Product
        result: Tensor = product.apply(values * peak.reciprocal(), self.matrix, self.scales) * peak
        return result if self.bias is None else result + self.bias


class _Int8Product(torch.autograd.Function):
    """Values between -1 and 1, times an int8 matrix."""

    @staticmethod
    def forward(_: Any, values: Tensor, matrix: Tensor, scales: Tensor) -> Tensor:
        return values[..., :1] * scales  # Tracing needs only the shape.

    @staticmethod
    def symbolic(graph: Any, values: Any, matrix: Any, scales: Any) -> Any:
        step = graph.op("Constant", value_t=torch.tensor(1 / 127))
        zero = graph.op("Constant", value_t=torch.tensor(128, dtype=torch.uint8))
        rounded = graph.op("QuantizeLinear", values, step, zero)
        product = graph.op("com.microsoft::MatMulIntegerToFloat", rounded, matrix, step, scales, zero)
        return product.setType(values.type().with_sizes([None] * values.type().dim()))
