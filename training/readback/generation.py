"""Token-by-token generation in torch, for training and evaluation: greedy, sampled, or by beam search."""

from collections.abc import Sequence

import torch
from torch import Tensor

from agent.phraseology.tokens import Form
from agent.readback.layout import FIRST_TARGET_POSITION, HIDDEN, MAX_TARGET, Source, lay_out
from agent.readback.network import ReadbackNetwork
from agent.readback.vocabulary import END, START


class _Steps:
    """Readbacks in the making, with the keys and values of everything so far."""

    def __init__(self, network: ReadbackNetwork, sources: Sequence[Source]) -> None:
        self.network, self.device, self.written = network, network.next_bias.device, 0
        inputs, mask = (torch.from_numpy(array).to(self.device) for array in lay_out(sources))
        self.past = torch.stack(network.encode(inputs, mask).present)
        self.mask = mask[:, :, :1]
        self.longest = min(MAX_TARGET, inputs.shape[-1] + 8)

    def after(self, tokens: Tensor) -> Tensor:
        """Log-probabilities of the token that follows each of these."""
        place = torch.full_like(tokens, FIRST_TARGET_POSITION + self.written)
        form, sounds = torch.full_like(tokens, Form.READBACK), torch.zeros_like(tokens)
        inputs = torch.stack([tokens, form, place, sounds])[..., None]
        self.mask = torch.nn.functional.pad(self.mask, (0, 1))
        hidden, present, _ = self.network.encode(inputs, self.mask, self.past)
        self.past = torch.cat([self.past, torch.stack(present)], 3)
        self.written += 1
        return self.network.following(hidden[:, 0])

    def keep(self, rows: Tensor) -> None:
        self.past, self.mask = self.past[:, rows], self.mask[rows]


def _up_to_end(rows: Tensor) -> list[list[int]]:
    return [row[: row.index(END) + 1] if END in row else row for row in rows.tolist()]


@torch.no_grad()
def generate(network: ReadbackNetwork, sources: Sequence[Source], sample: bool = False) -> list[list[int]]:
    """Each readback's ids, with its END. Plain greedy decoding unless `sample`."""
    steps = _Steps(network, sources)
    written = torch.full((len(sources), steps.longest), END, device=steps.device)
    rows = torch.arange(len(sources), device=steps.device)
    tokens = torch.full_like(rows, START)
    while len(rows) and steps.written < steps.longest:
        following = steps.after(tokens)
        tokens = torch.multinomial(following.exp(), 1)[:, 0] if sample else following.argmax(-1)
        written[rows, steps.written - 1] = tokens
        if not (going := tokens != END).all():
            rows, tokens = rows[going], tokens[going]
            steps.keep(going)
    return _up_to_end(written)


@torch.no_grad()
def beam_search(network: ReadbackNetwork, sources: Sequence[Source], beams: int) -> list[list[int]]:
    """The likeliest readback of those that `beams` beams find."""
    steps = _Steps(network, sources)
    first_rows = torch.arange(len(sources), device=steps.device)
    steps.keep(first_rows.repeat_interleave(beams))
    scores = torch.tensor([0.0] + [HIDDEN] * (beams - 1), device=steps.device).repeat(len(sources), 1)
    written = torch.full((len(sources) * beams, 1), START, device=steps.device)
    # Scores only fall, so a best beam that has ended stays the best.
    while steps.written < steps.longest and not (written[::beams, -1] == END).all():
        following = steps.after(written[:, -1])
        ended = written[:, -1] == END
        following[ended] = HIDDEN
        following[ended, END] = 0
        scores, best = (scores.reshape(-1, 1) + following).reshape(len(sources), -1).topk(beams)
        rows = (best // network.outputs + first_rows[:, None] * beams).flatten()
        written = torch.cat([written[rows], (best % network.outputs).reshape(-1, 1)], 1)
        steps.keep(rows)
    return _up_to_end(written[::beams, 1:])
