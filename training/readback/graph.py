"""The network as an ONNX graph for one transmission on a CPU.

It has the steps of `ReadbackNetwork`, with less copying than a traced graph, and only the heads that a pass reads.
"""

from typing import Any

import numpy as np
import torch
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper
from torch import Tensor, nn

from agent.phraseology.tokens import Form
from agent.readback.layout import MAX_SOURCE, MAX_TARGET
from agent.readback.network import ReadbackNetwork

_OPSET, _IR_VERSION = 20, 9
Operand = str | Tensor | int | list[int]  # the name of a result, or a constant


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def several(self, count: int, operator: str, *operands: Operand, **attributes: Any) -> list[str]:
        inputs, name = [self._named(each) for each in operands], f"{operator}_{len(self.nodes)}"
        results = [f"{name}_{at}" for at in range(count)]
        self.nodes.append(helper.make_node(operator, inputs, results, name, **attributes))
        return results

    def __call__(self, operator: str, *operands: Operand, **attributes: Any) -> str:
        return self.several(1, operator, *operands, **attributes)[0]

    def _named(self, operand: Operand) -> str:
        if isinstance(operand, str):
            return operand
        value = operand.numpy(force=True) if isinstance(operand, Tensor) else np.array(operand, np.int64)
        self.constants.append(numpy_helper.from_array(value, f"constant_{len(self.constants)}"))
        return self.constants[-1].name

    def dense(self, rows: str, weight: Tensor, bias: Tensor) -> str:
        return self("Add", self("MatMul", rows, weight.T), bias)

    def norm(self, rows: str, norm: nn.LayerNorm) -> str:
        return self("LayerNormalization", rows, norm.weight, norm.bias, epsilon=norm.eps)


@torch.no_grad()
def graph_of(network: ReadbackNetwork) -> ModelProto:
    """The tagging heads have rows for the instruction's tokens only, and the generator for the readback's.

    The past is each layer's keys and then its values, as (tokens, heads, size). The pass's own come back likewise.
    """
    graph, config = _Graph(), network.config
    ids, types, positions, sounds = graph.several(4, "Split", graph("Squeeze", "inputs", [1]), num_outputs=4)
    written = graph("Equal", graph("Squeeze", types, [0]), int(Form.READBACK))
    said = graph("Not", written)
    hidden, mask = _embedded(graph, network, ids, types, positions, sounds), _biased(graph, network, said)
    past, present = [f"past_{at}" for at in range(2 * config.num_hidden_layers)], []
    for depth, layer in enumerate(network.roberta.encoder.layer):
        hidden, kept = _layer(graph, layer, hidden, mask, past[2 * depth : 2 * depth + 2])
        present += kept
    following = _following(graph, network, graph("Compress", hidden, written, axis=1))
    results = [following, *_tags(graph, network, graph("Compress", hidden, said, axis=1)), *present]

    heads = config.num_attention_heads
    shape: list[str | int] = ["kept", heads, config.hidden_size // heads]
    inputs = [
        helper.make_tensor_value_info("inputs", TensorProto.INT64, [4, 1, "new"]),
        helper.make_tensor_value_info("mask", TensorProto.FLOAT, [1, 1, "new", "all"]),
        *(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name in past),
    ]
    outputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, [None] * 3) for name in results]
    whole = helper.make_graph(graph.nodes, "readback", inputs, outputs, graph.constants)
    return helper.make_model(whole, opset_imports=[helper.make_opsetid("", _OPSET)], ir_version=_IR_VERSION)


def _embedded(graph: _Graph, network: ReadbackNetwork, ids: str, types: str, positions: str, sounds: str) -> str:
    embed = network.roberta.embeddings
    words = graph("Cast", embed.word_embeddings.weight.half(), to=TensorProto.FLOAT)  # once, on loading
    heard = graph("Cast", graph("Unsqueeze", graph("Greater", sounds, 0), [2]), to=TensorProto.FLOAT)
    total = graph(
        "Sum",
        graph("Gather", words, ids),
        graph("Mul", graph("Mul", graph("Gather", words, sounds), network.sound_weight), heard),
        graph("Gather", embed.token_type_embeddings.weight, types),
        graph("Gather", embed.position_embeddings.weight, positions),
    )
    return graph.norm(total, embed.LayerNorm)


def _biased(graph: _Graph, network: ReadbackNetwork, said: str) -> str:
    """The mask for each head, with its liking for near tokens cut from one table, which is made on loading."""
    liking, apart = network.liking(MAX_SOURCE + MAX_TARGET)
    table = graph("Gather", liking, graph("Cast", apart[:MAX_SOURCE].byte(), to=TensorProto.INT64), axis=1)
    bias = graph("Slice", table, [0, 0], graph("Shape", "mask", start=2), [1, 2])
    biased = graph("Mul", bias, graph("Cast", graph("Unsqueeze", said, [1]), to=TensorProto.FLOAT))
    return graph("Add", biased, graph("Squeeze", "mask", [0]))


def _layer(graph: _Graph, layer: Any, hidden: str, mask: str, past: list[str]) -> tuple[str, list[str]]:
    """With tokens before heads, ONNX Runtime folds the transpositions into its products."""
    attention, after = layer.attention.self, layer.attention.output
    heads, size = attention.num_attention_heads, attention.attention_head_size
    parts = ((attention.query, size**-0.5), (attention.key, 1), (attention.value, 1))
    weight, bias = (torch.cat([getattr(part, name) * scale for part, scale in parts]) for name in ("weight", "bias"))
    projected = graph("Reshape", graph.dense(hidden, weight, bias), [-1, 3 * heads, size])
    query, *new = graph.several(3, "Split", projected, axis=1, num_outputs=3)
    key, value = (graph("Concat", *both, axis=0) for both in zip(past, new, strict=True))
    scores = graph("MatMul", graph("Transpose", query, perm=[1, 0, 2]), graph("Transpose", key, perm=[1, 2, 0]))
    mixed = graph("MatMul", graph("Softmax", graph("Add", scores, mask)), graph("Transpose", value, perm=[1, 0, 2]))
    mixed = graph("Reshape", graph("Transpose", mixed, perm=[1, 0, 2]), [1, -1, heads * size])
    hidden = graph.norm(graph("Add", graph.dense(mixed, after.dense.weight, after.dense.bias), hidden), after.LayerNorm)
    up, down = layer.intermediate.dense, layer.output.dense
    wide = graph("Gelu", graph.dense(hidden, up.weight, up.bias), approximate="tanh")  # off by far less than int8 is
    fed = graph.dense(wide, down.weight, down.bias)
    return graph.norm(graph("Add", fed, hidden), layer.output.LayerNorm), new


def _following(graph: _Graph, network: ReadbackNetwork, hidden: str) -> str:
    table = network.roberta.embeddings.word_embeddings.weight[: network.outputs]
    return graph("LogSoftmax", graph.dense(graph.norm(hidden, network.next_norm), table, network.next_bias))


def _tags(graph: _Graph, network: ReadbackNetwork, hidden: str) -> tuple[str, str]:
    heads = (network.roles, network.parts, network.phrases)
    scores = graph.dense(hidden, torch.cat([head.weight for head in heads]), torch.cat([head.bias for head in heads]))
    each = graph.several(3, "Split", scores, [head.out_features for head in heads], axis=2)
    roles, parts, phrases = (graph("LogSoftmax", head) for head in each)
    return graph("Concat", roles, parts, axis=2), phrases
