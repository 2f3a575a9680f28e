"""What training minimises: cross-entropy, and a policy gradient weighed against it by λ."""

from collections.abc import Callable, Mapping, Sequence

import torch
from torch import Tensor, nn

from agent.readback.layout import Source, lay_out
from agent.readback.network import Encoded, ReadbackNetwork
from agent.readback.vocabulary import START
from training.readback.examples import IGNORED, Example
from training.readback.generation import generate
from training.readback.recipe import Stage

Reward = Callable[[Sequence[int], Sequence[int]], float]  # of a generated readback against the right one
_GUIDANCE = 0.5


class Objective(nn.Module):
    def __init__(self, network: ReadbackNetwork, rewards: Mapping[str, Reward]) -> None:
        super().__init__()
        self.network, self.rewards = network, rewards

    def forward(self, examples: Sequence[Example], stage: Stage) -> Tensor:
        sources = [example.source for example in examples]
        (hidden, _, attention), surprise = self._read(sources, [example.target for example in examples])
        loss = surprise.sum() / sum(len(example.target) for example in examples)
        if stage.reward_weight:
            loss = (1 - stage.reward_weight) * loss + stage.reward_weight * self._policy_loss(
                examples, self.rewards[stage.reward]
            )
        if not any(example.roles for example in examples):
            return loss
        network = self.network
        loss = loss + _GUIDANCE * self._straying(examples, attention)
        for head, tags in ((network.roles, "roles"), (network.phrases, "phrases"), (network.parts, "parts")):
            labels = self._aligned([getattr(example, tags) for example in examples], hidden.shape[1])
            tagged = labels != IGNORED
            loss = loss + nn.functional.cross_entropy(
                head(hidden[tagged]).float(), labels[tagged], reduction="sum"
            ) / tagged.sum().clamp(min=1)
        return loss

    def _straying(self, examples: Sequence[Example], attention: Sequence[Tensor]) -> Tensor:
        """How far a few heads look from where the readback has got to in the instruction.

        Left to itself, a small generator loses its place in a long transmission, above all among repeated digits.
        """
        width, losses = attention[0].shape[-1], []
        for weights, head, ahead in (
            (attention[-1], 0, 1),
            (attention[-1], 1, 1),
            *((layer, 0, ahead) for layer, ahead in zip(attention[-2:0:-1], (1, 0), strict=False)),
        ):
            rows = [
                [*[IGNORED] * len(example.source.ids), *(example.origins if ahead else [0, *example.origins[:-1]])]
                for example in examples
            ]
            looked = (weights[:, head].float() + 1e-6).log()
            losses.append(nn.functional.nll_loss(looked.flatten(0, 1), self._aligned(rows, width).flatten()))
        return torch.stack(losses).mean()

    def _aligned(self, rows: Sequence[Sequence[int]], width: int) -> Tensor:
        return torch.tensor(
            [[*row, *[IGNORED] * (width - len(row))] for row in rows], device=self.network.next_bias.device
        )

    def _read(self, sources: Sequence[Source], targets: Sequence[Sequence[int]]) -> tuple[Encoded, Tensor]:
        """What the encoder made of them, and the negative log-probability of each whole readback."""
        arrays = lay_out(sources, [[START, *target[:-1]] for target in targets])
        encoded = self.network.encode(*(torch.from_numpy(array).to(self.network.next_bias.device) for array in arrays))
        hidden = encoded.hidden
        shifted = [[*[IGNORED] * len(source.ids), *target] for source, target in zip(sources, targets, strict=True)]
        labels = self._aligned(shifted, hidden.shape[1])
        written = labels != IGNORED
        each = nn.functional.cross_entropy(
            self.network.next_token(hidden[written]).float(), labels[written], reduction="none"
        )
        return encoded, each.new_zeros(len(sources)).index_add(0, written.nonzero()[:, 0], each)

    def _policy_loss(self, examples: Sequence[Example], reward: Reward) -> Tensor:
        """REINFORCE on one sample an instruction, with the greedy readback's reward as its baseline.

        The paper subtracts the mean reward from the loss, which has no gradient. This is the usual estimator of it.
        """
        sources = [example.source for example in examples]
        sampled, greedy = generate(self.network, sources, sample=True), generate(self.network, sources)
        gains = {
            row: gain
            for row, example in enumerate(examples)
            if sampled[row] != greedy[row]
            and (gain := reward(sampled[row], example.target) - reward(greedy[row], example.target))
        }
        if not gains:
            return self.network.next_bias.new_zeros(())
        _, surprise = self._read([sources[row] for row in gains], [sampled[row] for row in gains])
        return (surprise * surprise.new_tensor(list(gains.values()))).sum() / len(examples)
