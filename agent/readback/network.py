"""The readback network: a RoBERTa encoder used as a prefix language model, with tagging heads beside it."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from transformers import RobertaConfig, RobertaModel

from agent.phraseology.tokens import Form
from agent.readback.layout import Part, Role

REACH = 12  # tokens further apart than this are equally far
BIAS_SCALE = 8.0  # so that the same learning rate suits it


class Encoded(NamedTuple):
    hidden: Tensor
    present: list[Tensor]  # each layer's keys, then its values
    attention: list[Tensor]  # each layer's weights


class ReadbackNetwork(nn.Module):
    """`outputs` is how many of the vocabulary's first tokens it can write."""

    def __init__(self, config: RobertaConfig, outputs: int) -> None:
        super().__init__()
        self.config, self.outputs = config, outputs
        self.roberta = RobertaModel(config, add_pooling_layer=False)
        self.next_norm = nn.LayerNorm(config.hidden_size)
        self.next_bias = nn.Parameter(torch.zeros(outputs))
        self.roles = nn.Linear(config.hidden_size, len(Role))
        self.parts = nn.Linear(config.hidden_size, len(Part))
        self.sound_weight = nn.Parameter(torch.full((config.hidden_size,), 0.5))
        self.nearness = nn.Parameter(torch.zeros(config.num_attention_heads, 2 * REACH + 1))
        self.phrases = nn.Linear(config.hidden_size, outputs)

    def liking(self, length: int) -> tuple[Tensor, Tensor]:
        """Each head's liking for a token by how far away it stands, and its column for each pair of tokens."""
        places = torch.arange(length, device=self.nearness.device)
        return BIAS_SCALE * self.nearness, (places[None] - places[:, None]).clamp(-REACH, REACH) + REACH

    def _bias(self, types: Tensor) -> Tensor:
        """Only the instruction's tokens have a liking, for each other."""
        liking, apart = self.liking(types.shape[1])
        said = (types != Form.READBACK).to(liking.dtype)
        return liking[:, apart] * (said[:, None, :, None] * said[:, None, None])

    def encode(self, inputs: Tensor, mask: Tensor, past: Tensor | None = None) -> Encoded:
        """RoBERTa's own computation on its own modules, with the keys and values as plain tensors.

        That is the form which CUDA graphs need. `training/readback/graph.py` has the same steps for the CPU.
        """
        embed = self.roberta.embeddings
        ids, types, positions, sounds = inputs.unbind()
        words = embed.word_embeddings(ids) + self.sound_weight * embed.word_embeddings(sounds) * (sounds > 0)[..., None]
        hidden = embed.LayerNorm(words + embed.token_type_embeddings(types) + embed.position_embeddings(positions))
        bias = nn.functional.pad(self._bias(types), (0 if past is None else past.shape[3], 0))
        mask = mask.to(bias.dtype) + bias
        batch, heads = len(ids), self.config.num_attention_heads
        present, attended = [], []
        layer: Any  # torch types a module's children as tensors or modules
        for depth, layer in enumerate(self.roberta.encoder.layer):
            attention = layer.attention.self
            parts = (attention.query, attention.key, attention.value)  # as one product, which is faster than three
            weight, bias = torch.cat([part.weight for part in parts]), torch.cat([part.bias for part in parts])
            projected = nn.functional.linear(hidden, weight, bias).reshape(
                batch, -1, 3 * heads, attention.attention_head_size
            )
            query, key, value = torch.split(projected.transpose(1, 2), heads, 1)
            present += [key, value]
            if past is not None:
                key, value = torch.cat([past[2 * depth], key], 2), torch.cat([past[2 * depth + 1], value], 2)
            weights = (query @ key.transpose(2, 3) * attention.attention_head_size**-0.5 + mask).softmax(-1)
            attended.append(weights)
            hidden = layer.attention.output(
                (weights @ value).transpose(1, 2).reshape(batch, -1, self.config.hidden_size), hidden
            )
            hidden = layer.output(layer.intermediate(hidden), hidden)
        return Encoded(hidden, present, attended)

    def next_token(self, hidden: Tensor) -> Tensor:
        table = self.roberta.embeddings.word_embeddings.weight[: self.outputs]
        return nn.functional.linear(self.next_norm(hidden), table, self.next_bias)

    def following(self, hidden: Tensor) -> Tensor:
        """For each token of a readback, log-probabilities of the next."""
        return self.next_token(hidden).float().log_softmax(-1)

    def tags(self, hidden: Tensor) -> list[Tensor]:
        """For each token of an instruction, log-probabilities of its role, its part and its phrase."""
        return [head(hidden).float().log_softmax(-1) for head in (self.roles, self.parts, self.phrases)]
