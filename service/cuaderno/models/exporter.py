"""Turn a sentence-transformers model into an int8 ONNX graph, and check that against the original.

This is the only module that imports torch at its top. Only the exporter's process, in `local.py`, loads it.
"""

import copy
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from cuaderno.models import tokeniser
from cuaderno.models.runtime import TASKS, Exported, Kind, Original, Rows, Task, Texts

_Peaks: TypeAlias = dict[str, Tensor]
"""For each matrix, the largest input that each of its channels got."""


_AMPLE_COSINE = 0.995
_LEAST_COSINE = 0.985  # Twice this distance still passes for the same embedder.
_MOST_LOGIT_ERROR = 1.0
_PROMPT_NAMES = {"query": ["query"], "document": ["document", "passage", "corpus"], "pair": []}


def write(kind: Kind, model: Any, folder: Path) -> None:
    """Write the files that `Exported` reads. Raises if that fails, or if they give other results."""
    embeds = kind == "SentenceTransformer"
    inputs: list[Texts] = [(text,) for text in _TEXTS] if embeds else list(_PAIRS)
    original = Original(kind, model.eval())
    prompts = {task: _prompt(model, task) for task in TASKS[kind]}
    with _recording_peaks(model[0].auto_model) as peaks:
        expected = np.concatenate([original.run(task, inputs) for task in prompts])
    ids = {
        task: [_features(model, task, [texts])["input_ids"][0].tolist() for texts in inputs]
        for task in prompts
    }
    example = _features(model, TASKS[kind][-1], inputs[3:5])

    # Using the tokeniser has left it set to truncate as the model needs.
    tokeniser.save(model.tokenizer.backend_tokenizer, folder / "tokeniser")
    words = model[0].auto_model.get_input_embeddings().weight.detach().half().numpy()
    words.tofile(folder / "words")
    padding = model.tokenizer.pad_token_id
    about = {"labels": original.labels, "prompts": prompts, "padding": padding, "words": words.shape}
    (folder / "about.json").write_text(json.dumps(about))
    _write_overflow_test(folder / "overflow.onnx")

    def attempt(evened: _Peaks) -> Rows:
        with torch.no_grad():
            output = "sentence_embedding" if embeds else "scores"
            _write_graph(model, example, output, evened, folder / "graph.onnx")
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


# Tracing a model into ONNX, with its costly parts swapped for quicker ones


def _write_graph(model: Any, example: Mapping[str, Tensor], output: str, peaks: _Peaks, to: Path) -> None:
    """Save `model(example)[output]` as a graph, which takes the tokens' vectors as one more input."""
    shared = [*model.parameters(), model.tokenizer]
    model = copy.deepcopy(model, {id(each): each for each in shared})
    network = model[0].auto_model
    inputs = {**example, "words": network.get_input_embeddings()(example["input_ids"]).half()}
    whole = _Whole(model, list(example), output)
    network.set_input_embeddings(_GivenWords(lambda: whole.words))
    network.set_attn_implementation("eager")
    leaner = _leaner_layers(network, lambda: whole.mask, first_token=_reads_first_token(model))
    _quantise(network, peaks)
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
    """The model from tokens to the result: pooling, dense layers and all."""

    def __init__(self, model: nn.Module, inputs: list[str], output: str) -> None:
        super().__init__()
        self.model, self.inputs, self.output = model, inputs, output
        self.mask = self.words = torch.empty(0)

    def forward(self, *tensors: Tensor) -> Any:
        features = dict(zip(self.inputs, tensors[:-1], strict=True))
        self.mask, self.words = features["attention_mask"].int(), tensors[-1].float()
        # `encode` shortens a model's vectors after its modules have run.
        return self.model(features)[self.output][:, : getattr(self.model, "truncate_dim", None)]


class _GivenWords(nn.Module):
    """Stands in for the table of words, whose vectors the graph takes as an input."""

    def __init__(self, words: Callable[[], Tensor]) -> None:
        super().__init__()
        self.words = words

    def forward(self, _: Tensor) -> Tensor:
        return self.words()


def _reads_first_token(model: Any) -> bool:
    if type(model[0].auto_model).__name__.endswith("ForSequenceClassification"):
        return True
    return len(model) > 1 and getattr(model[1], "pooling_mode", None) == "cls"


def _write_overflow_test(to: Path) -> None:
    """A graph that sums the largest products there are, for `Exported` to try its processor on."""
    graph = """<ir_version: 10, opset_import: ["" : 20]>
        test (uint8[1, 4] row) => (int32[1, 1] sum) <int8[4, 1] column = {127, 127, 127, 127}>
        { sum = MatMulInteger(row, column) }"""
    onnx.save(onnx.parser.parse_model(graph), to)


# Int8 matrices for a network's repeated layers. The head's are few, and stay exact.


@contextmanager
def _recording_peaks(network: nn.Module) -> Iterator[_Peaks]:
    """Fill the yielded dict with the peaks of the inputs that the network gets during the block."""
    peaks: _Peaks = {}

    def note(name: str, _: nn.Module, inputs: tuple[Tensor]) -> None:
        largest = inputs[0].abs().flatten(0, -2).amax(0).clamp(min=1e-3)
        peaks[name] = largest.maximum(peaks.get(name, largest))

    with ExitStack() as hooks:
        for name, linear in _matrices(network).items():
            hooks.enter_context(linear.register_forward_pre_hook(partial(note, name)))
        yield peaks


def _quantise(network: nn.Module, peaks: _Peaks) -> None:
    """Swap the matrices for int8 ones. With peaks, channels are evened out: more exact, a little slower."""
    for name, linear in _matrices(network).items():
        network.set_submodule(name, _Int8Linear(linear, peaks.get(name)))


def _matrices(network: nn.Module) -> dict[str, nn.Linear]:
    return {
        name: module
        for name, module in network.named_modules()
        if type(module) is nn.Linear and any(part.isdigit() for part in name.split("."))
    }


class _Int8Linear(nn.Module):
    """An int8 linear layer. Each token is scaled by itself, so a result doesn't depend on its batch."""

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


# Leaner layers for the two commonest kinds of network. Any other kind is traced as it is.


_BERT = {"BertLayer", "RobertaLayer", "XLMRobertaLayer"}


def _leaner_layers(network: Any, mask: Callable[[], Tensor], *, first_token: bool) -> dict[str, nn.Module]:
    """The layers to swap in, by name. With `first_token`, the last works out only that token's result."""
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
    """A BERT layer whose attention is one operator. Only the first `asking` tokens get a result."""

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
    """A DeBERTa layer that projects the 512 distances between tokens once, and not in each pass."""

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
    """Traced as ONNX Runtime's MultiHeadAttention."""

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


# The texts on which an export must agree with its original


_LONG = " ".join(
    f"On day {day} the ferry left {day % 7} minutes late, and the harbour master noted the wind."
    for day in range(40)
)

_TEXTS = (
    "",
    " \n",
    "ok",
    "Who approved the budget for the new warehouse?",
    "  The tenant prefers EMAIL to calls,\tand never before 9:30.\n\nThanks!  ",
    "Error E4012 in src/billing/retry.py: timeout after 30s (see https://example.com/a?b=1)",
    "¿Cuándo llegó el niño a la estación de Logroño?",
    "La reunión se aplazó al jueves porque faltaba el informe de ventas.",
    "会议推迟到星期四，因为销售报告还没有完成。",
    "Ｆｕｌｌ width, ﬁ, e\u0301, 🙂🦩, \U00013000\U00013001, Привет, مرحبا and </s> [SEP] <unk>",
    _LONG,
)

_PAIRS = (
    ("The shop closes at six.", "The shop closes at nine."),
    ("Ana moved to Lisbon in March with her two dogs.", "Ana has pets."),
    ("Ana speaks French.", "Ana plays the cello."),
    ("Who approved the budget?", "The budget was approved by the board on Monday."),
    ("El tren sale a las ocho.", "El tren no sale por la mañana."),
    ("他每天骑自行车上班。", "He cycles to work."),
    ("", "ok"),
    (_TEXTS[4], _TEXTS[9]),
    ("Was the ferry late?", _LONG),
)
