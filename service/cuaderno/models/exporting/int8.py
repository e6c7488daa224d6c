"""Swap a network's matrices for int8 ones."""

import os
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

_SMOOTHING = float(os.environ.get("SM", 0))


def peaks(network: nn.Module, run: Callable[[], object]) -> dict[nn.Module, Tensor]:
    """For each matrix of the repeated layers, the largest input in each channel. The head's stay exact."""
    found: dict[nn.Module, Tensor] = {}

    def note(linear: nn.Module, inputs: tuple[Tensor]) -> None:
        found[linear] = inputs[0].abs().flatten(0, -2).amax(0).clamp(min=found.get(linear, 1e-3))

    hooks = [
        module.register_forward_pre_hook(note)
        for name, module in network.named_modules()
        if type(module) is nn.Linear and any(part.isdigit() for part in name.split("."))
    ]
    run()
    for hook in hooks:
        hook.remove()
    return found


def quantise(network: nn.Module, peaks: dict[nn.Module, Tensor]) -> None:
    for name, module in list(network.named_modules()):
        if isinstance(module, nn.Linear) and module in peaks:
            network.set_submodule(name, _Int8Linear(module, peaks[module]))


class _Int8Linear(nn.Module):
    """Each token is scaled by itself, so that a text's result doesn't depend on the rest of its batch."""

    def __init__(self, linear: nn.Linear, peaks: Tensor) -> None:
        super().__init__()
        # A few input channels are far larger than the rest, and would use up the 8 bits.
        shrink = peaks.clamp(min=peaks.median()) ** -_SMOOTHING
        matrix = linear.weight.detach().T / shrink[:, None]
        scales = matrix.abs().amax(0).clamp(min=1e-12) / 127
        self.shrink = nn.Buffer(shrink)
        self.matrix = nn.Buffer((matrix / scales).round().to(torch.int8).contiguous())
        self.scales = nn.Buffer(scales)
        self.bias = linear.bias

    def forward(self, values: Tensor) -> Tensor:
        if _SMOOTHING:
            values = values * self.shrink
        peak = values.abs().amax(-1, keepdim=True) + 1e-12
        result: Tensor = _Int8Product.apply(values * peak.reciprocal(), self.matrix, self.scales) * peak
        return result if self.bias is None else result + self.bias


class _Int8Product(torch.autograd.Function):
    """Values between -1 and 1, times an int8 matrix."""

    @staticmethod
    def forward(_: Any, values: Tensor, matrix: Tensor, scales: Tensor) -> Tensor:
        return values @ (matrix * scales)

    @staticmethod
    def symbolic(graph: Any, values: Any, matrix: Any, scales: Any) -> Any:
        step = graph.op("Constant", value_t=torch.tensor(1 / 127))
        zero = graph.op("Constant", value_t=torch.tensor(128, dtype=torch.uint8))
        rounded = graph.op("QuantizeLinear", values, step, zero)
        product = graph.op("com.microsoft::MatMulIntegerToFloat", rounded, matrix, step, scales, zero)
        return product.setType(values.type().with_sizes([None] * values.type().dim()))
