"""Whisper's published weights as two ONNX graphs, built without torch.

The decoder keeps one list of all the tokens that it has read, and a mask says which of them each new token follows.
So the hypotheses of a search share their beginnings, and nothing is copied when one is dropped.
"""

import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

Weights = Callable[[str], NDArray[np.float32]]
Config = Mapping[str, Any]
_MICROSOFT = "com.microsoft"


class _Graph:
    def __init__(self, weights: Weights, heads: int, width: int, quantised: bool) -> None:
        self.weights, self._heads, self._width, self._quantised = weights, heads, width, quantised
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._names = (f"t{number}" for number in itertools.count())
        self.attention = ""  # of the latest `attend`, as [head, query, key]
        self._levelled: dict[str, tuple[str, str]] = {}

    def op(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        named = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self._nodes.append(helper.make_node(kind, named, [output := next(self._names)], **attributes))
        return output

    def _constant(self, array: NDArray[Any]) -> str:
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(array), name := next(self._names)))
        return name

    def product(self, rows: str, matrix: NDArray[np.float32]) -> str:
        if not self._quantised:
            return self.op("MatMul", rows, matrix)
        # ONNX Runtime has one scale for all rows, and a few of Whisper's are far larger than the rest.
        if rows not in self._levelled:
            size = self.op(
                "Add", self.op("ReduceMax", self.op("Abs", rows), np.array([1])), np.array([1e-9], np.float32)
            )
            self._levelled[rows] = self.op("Div", rows, size), size
        levelled, size = self._levelled[rows]
        scale = np.maximum(np.abs(matrix).max(axis=0), 1e-9) / np.float32(63)
        steps = np.round(matrix / scale).astype(np.int8)  # in 7 bits, as 8 overflow on processors without VNNI
        return self.op("Mul", self.op("DynamicQuantizeMatMul", levelled, steps, scale, domain=_MICROSOFT), size)

    def normed(self, rows: str) -> str:
        """A layer norm without its gain and bias, which `linear` takes into its own."""
        return self.op("LayerNormalization", rows, np.ones(self._width, np.float32))

    def linear(self, rows: str, name: str, norm: str = "", times: float = 1.0) -> str:
        matrix = self.weights(f"{name}.weight").T
        bias = np.zeros(matrix.shape[1], np.float32) if name.endswith("k_proj") else self.weights(f"{name}.bias")
        if norm:
            bias = bias + self.weights(f"{norm}.bias") @ matrix
            matrix = self.weights(f"{norm}.weight")[:, None] * matrix
        return self.op("Add", self.product(rows, matrix * np.float32(times)), bias * np.float32(times))

    def by_head(self, rows: str, name: str, norm: str) -> str:
        """Queries and values as [head, token, size], and keys as [head, size, token]."""
        size = self._width // self._heads
        projected = self.linear(rows, name, norm, size**-0.5 if name.endswith("q_proj") else 1.0)
        split = self.op("Reshape", projected, np.array([-1, self._heads, size]))
        return self.op("Transpose", split, perm=[1, 2, 0] if name.endswith("k_proj") else [1, 0, 2])

    def attend(self, rows: str, name: str, queries: str, keys: str, values: str, mask: str = "") -> str:
        scores = self.op("MatMul", queries, keys)
        self.attention = self.op("Softmax", self.op("Add", scores, mask) if mask else scores)
        taken = self.op("MatMul", self.attention, values)
        joined = self.op("Reshape", self.op("Transpose", taken, perm=[1, 0, 2]), np.array([-1, self._width]))
        return self.op("Add", rows, self.linear(joined, f"{name}.out_proj"))

    def own(self, rows: str, layer: str) -> list[str]:
        """The queries, keys and values of a layer's attention to its own tokens."""
        normed = self.normed(rows)
        return [
            self.by_head(normed, f"{layer}.self_attn.{part}_proj", f"{layer}.self_attn_layer_norm") for part in "qkv"
        ]

    def feed_forward(self, rows: str, layer: str) -> str:
        wide = self.op("Gelu", self.linear(self.normed(rows), f"{layer}.fc1", f"{layer}.final_layer_norm"))
        return self.op("Add", rows, self.linear(wide, f"{layer}.fc2"))

    def saved(self, floats: Sequence[str], integers: Sequence[str], outputs: Sequence[str]) -> bytes:
        inputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in floats]
        inputs += [helper.make_tensor_value_info(name, TensorProto.INT64, [None]) for name in integers]
        results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self._nodes, "whisper", inputs, results, self._constants)
        sets = [helper.make_opsetid("", 20), helper.make_opsetid(_MICROSOFT, 1)]
        saved: bytes = helper.make_model(graph, ir_version=10, opset_imports=sets).SerializeToString()
        return saved


def encoder(weights: Weights, config: Config, quantised: bool) -> bytes:
    """From `mel` [1, band, frame] and `places`, one for two frames, to each decoder layer's keys and values."""
    graph, rows = _Graph(weights, config["encoder_attention_heads"], config["d_model"], quantised), "mel"
    for stride in (1, 2):
        kernel, bias = (weights(f"encoder.conv{stride}.{part}") for part in ("weight", "bias"))
        rows = graph.op("Gelu", graph.op("Conv", rows, kernel, bias, pads=[1, 1], strides=[stride]))
    rows = graph.op("Transpose", graph.op("Squeeze", rows, np.array([0])), perm=[1, 0])
    rows = graph.op("Add", rows, graph.op("Gather", weights("encoder.embed_positions.weight"), "places"))
    for number in range(config["encoder_layers"]):
        layer = f"encoder.layers.{number}"
        rows = graph.feed_forward(graph.attend(rows, f"{layer}.self_attn", *graph.own(rows, layer)), layer)
    rows = graph.normed(rows)
    outputs = [
        graph.by_head(rows, f"decoder.layers.{number}.encoder_attn.{part}_proj", "encoder.layer_norm")
        for number in range(config["decoder_layers"])
        for part in "kv"
    ]
    return graph.saved(["mel"], ["places"], outputs)


def decoder(weights: Weights, config: Config, quantised: bool) -> bytes:
    """Reads `tokens` at `places`. For those that are `wanted`, it gives the next token's logits and where in the
    sound that token is looked for. Then comes `past`, with all of them added.
    """
    graph = _Graph(weights, config["decoder_attention_heads"], config["d_model"], quantised)
    table, layers = weights("decoder.embed_tokens.weight"), config["decoder_layers"]
    rows = graph.op("Cast", graph.op("Gather", table.astype(np.float16), "tokens"), to=TensorProto.FLOAT)
    rows = graph.op("Add", rows, graph.op("Gather", weights("decoder.embed_positions.weight"), "places"))
    kept, looks = [], []
    # The heads that follow the speech in time. Most models list them.
    following = config.get("alignment_heads") or [
        (number, head) for number in range(layers // 2, layers) for head in range(config["decoder_attention_heads"])
    ]
    for number in range(layers):
        layer, (k, v) = f"decoder.layers.{number}", (2 * number, 2 * number + 1)
        queries, keys, values = graph.own(rows, layer)
        kept += [graph.op("Concat", f"past{k}", keys, axis=2), graph.op("Concat", f"past{v}", values, axis=1)]
        rows = graph.attend(rows, f"{layer}.self_attn", queries, kept[k], kept[v], "mask")
        queries = graph.by_head(graph.normed(rows), f"{layer}.encoder_attn.q_proj", f"{layer}.encoder_attn_layer_norm")
        rows = graph.feed_forward(graph.attend(rows, f"{layer}.encoder_attn", queries, f"sound{k}", f"sound{v}"), layer)
        if heads := [head for own, head in following if own == number]:
            looks.append(graph.op("Gather", graph.op("Gather", graph.attention, "wanted", axis=1), np.array(heads)))
    looking = graph.op("ReduceMean", graph.op("Concat", *looks, axis=0), np.array([0]), keepdims=0)
    gain, bias = (weights(f"decoder.layer_norm.{part}") for part in ("weight", "bias"))
    logits = graph.product(graph.normed(graph.op("Gather", rows, "wanted")), gain[:, None] * table.T)
    floats = ["mask", *(f"{name}{number}" for name in ("sound", "past") for number in range(2 * layers))]
    return graph.saved(floats, ["tokens", "places", "wanted"], [graph.op("Add", logits, table @ bias), looking, *kept])
