"""Leaner layers for the two commonest kinds of network. Any other kind is traced as it is."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

_BERT = {"BertLayer", "RobertaLayer", "XLMRobertaLayer"}


def leaner(network: Any, mask: Callable[[], Tensor], *, first_token: bool) -> dict[str, nn.Module]:
    """By name. With `first_token`, only that token's result is read, so the last layer works out no other."""
    config = network.config
    deberta = (
        config.model_type == "deberta-v2"
        and getattr(config, "share_att_key", False)
        and set(config.pos_att_type) == {"c2p", "p2c"}
    )
    kinds = {"DebertaV2Layer"} if deberta else _BERT
    layers = [(name, each) for name, each in network.named_modules() if type(each).__name__ in kinds]
    found: dict[str, nn.Module] = {}
    for name, layer in layers:
        asking = 1 if first_token and layer is layers[-1][1] else None
        if deberta:
            distances = network.base_model.encoder.get_rel_embedding()
            found[name] = _DebertaLayer(layer, mask, asking, distances)
        else:
            found[name] = _BertLayer(layer, mask, asking)
    return found


class _BertLayer(nn.Module):
    """Attention is one operator."""

    def __init__(self, layer: Any, mask: Callable[[], Tensor], asking: int | None) -> None:
        super().__init__()
        self.layer: Any = layer
        self.mask, self.asking = mask, asking
        self.heads: int = layer.attention.self.num_attention_heads

    def forward(self, tokens: Tensor, *_: Any, **__: Any) -> Any:
        asking, own = tokens[:, : self.asking], self.layer.attention.self
        query, key, value = own.query(asking), own.key(tokens), own.value(tokens)
        scale = own.attention_head_size**-0.5
        return self._rest(_attend(query, key, value, self.mask(), self.heads, scale), asking)

    def _rest(self, attended: Tensor, asking: Tensor) -> Any:
        mixed = self.layer.attention.output(attended, asking)
        return self.layer.output(self.layer.intermediate(mixed), mixed)


class _DebertaLayer(_BertLayer):
    """The original projects all 512 distances between tokens in each pass, which dwarfs a short text."""

    def __init__(self, layer: Any, mask: Callable[[], Tensor], asking: int | None, distances: Tensor) -> None:
        super().__init__(layer, mask, asking)
        own = layer.attention.self
        self.span: int = own.pos_ebd_size
        self.scale: float = (3 * own.attention_head_size) ** -0.5
        self.keys = nn.Buffer(self.scale * own.key_proj(distances).unflatten(1, (self.heads, -1)))
        self.queries = nn.Buffer(self.scale * own.query_proj(distances).unflatten(1, (self.heads, -1)))

    def forward(self, tokens: Tensor, *_: Any, **given: Any) -> Any:
        asking, own = tokens[:, : self.asking], self.layer.attention.self
        query, key, value = own.query_proj(asking), own.key_proj(tokens), own.value_proj(tokens)
        places = (given["relative_pos"][0, : self.asking] + self.span).clamp(0, 2 * self.span - 1)
        bias = self._by_distance(query, self.keys, places)
        bias = bias + self._by_distance(key, self.queries, places.transpose(0, 1)).transpose(2, 3)
        attended = _attend(query, key, value, self.mask(), self.heads, self.scale, bias)
        return self._rest(attended, asking), None

    def _by_distance(self, vectors: Tensor, table: Tensor, places: Tensor) -> Tensor:
        """For each head and pair of tokens, the first's vector times the table's row for their distance."""
        low, high = places.min(), places.max() + 1
        texts, tokens, _ = vectors.shape
        scores = vectors.view(texts, tokens, self.heads, -1).transpose(1, 2) @ table[low:high].permute(
            1, 2, 0
        )
        return scores.gather(3, (places - low).expand(texts, self.heads, tokens, places.shape[1]))


class _Attention(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, query: Tensor, *__: Any) -> Tensor:
        return query.clone()  # Tracing needs only the shape.

    @staticmethod
    def symbolic(
        graph: Any, query: Any, key: Any, value: Any, mask: Any, heads: int, scale: float, *bias: Any
    ) -> Any:
        absent = graph.op("prim::Constant").setType(torch._C.OptionalType.ofTensor())
        inputs = query, key, value, absent, mask, *bias
        attended = graph.op("com.microsoft::MultiHeadAttention", *inputs, num_heads_i=heads, scale_f=scale)
        return attended.setType(query.type())


_attend: Callable[..., Tensor] = _Attention.apply
