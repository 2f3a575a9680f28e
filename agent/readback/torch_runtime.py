"""The network in torch, on a few padded shapes. On a GPU each is captured as a CUDA graph before any is used."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product

import torch
from torch import Tensor

from agent.readback.layout import (
    FIRST_POSITION,
    HIDDEN,
    MAX_SOURCE,
    MAX_TARGET,
    NO_SOURCE,
    Floats,
    Ints,
    Source,
    inputs_of,
    mask_of,
    padded,
)
from agent.readback.network import ReadbackNetwork
from agent.readback.runtime import Read

# The host takes far longer over a batch than the GPU does, so a larger one would gain little and be padded more.
BATCHES = (1, 4, 8, 16)
SOURCE_WIDTHS = (16, 24, 32, 48, 64, 96, MAX_SOURCE)
TARGET_WIDTHS = (8, 16, 32, MAX_TARGET)
Shape = tuple[int, ...]  # the batch and the instructions' width, and then the readbacks' if it is a pass over those
Step = Callable[[], None]


def _rounded_up(size: int, sizes: Sequence[int]) -> int:
    return next(each for each in sizes if each >= size)


def _shaped(memory: Tensor, *shape: int) -> Tensor:
    return memory[: torch.Size(shape).numel()].view(shape)


def _captured(steps: dict[Shape, Step]) -> dict[Shape, Step]:
    """No step leaves anything in the pool, so they can share it and be replayed in any order."""
    stream, pool = torch.cuda.Stream(), torch.cuda.graph_pool_handle()  # type: ignore[no-untyped-call]
    torch.cuda.synchronize()
    replays: dict[Shape, Step] = {}
    for shape in sorted(steps, reverse=True):  # the largest first, whose memory then serves the rest
        with torch.cuda.stream(stream):  # what is set up on first use must not be set up during a capture
            steps[shape]()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, pool, stream):
            steps[shape]()
        replays[shape] = graph.replay
    return replays


class TorchRuntime:
    """A graph replays fixed addresses, and every shape works in the same memory, so only the last `read` is kept."""

    batch, threads = BATCHES[-1], 1

    @torch.no_grad()
    def __init__(self, network: ReadbackNetwork, device: str, precision: str = "float16") -> None:
        self.device, self.precision = device, precision
        self._network = network.to(device, getattr(torch, precision)).eval()
        tokens, config = self.batch * MAX_SOURCE, network.config
        self._tags = network.roles.out_features + network.parts.out_features
        self._inputs = torch.zeros(4 * tokens, dtype=torch.int64, device=device)
        self._scores = torch.zeros(tokens * (self._tags + network.outputs), device=device)
        self._padding = network.next_bias.new_zeros(tokens)
        self._kept = network.next_bias.new_zeros(tokens * 2 * config.num_hidden_layers * config.hidden_size)
        self._causal = torch.tensor(mask_of(0, MAX_TARGET)).to(self._kept)
        reads, writes = product(BATCHES, SOURCE_WIDTHS), product(BATCHES, SOURCE_WIDTHS, TARGET_WIDTHS)
        steps: dict[Shape, Step] = {shape: partial(self._read, *shape) for shape in reads}
        steps |= {shape: partial(self._write, *shape) for shape in writes}
        self._steps = _captured(steps) if device == "cuda" else steps

    def read(self, sources: Sequence[Source]) -> Read:
        length = max(len(source.ids) for source in sources)
        shape = _rounded_up(len(sources), BATCHES), _rounded_up(length, SOURCE_WIDTHS)
        columns = self._tags + self._network.outputs
        scores = self._run(shape, [inputs_of(source) for source in sources], length, columns)
        return Read(scores[..., : self._tags], scores[..., self._tags :], shape)

    def write(self, read: Read, readbacks: Sequence[Sequence[int]]) -> Floats:
        length = max(map(len, readbacks))
        shape = *read.kept, _rounded_up(length, TARGET_WIDTHS)
        return self._run(shape, [inputs_of(NO_SOURCE, each) for each in readbacks], length, self._network.outputs)

    @torch.no_grad()
    def _run(self, shape: Shape, inputs: Sequence[Ints], length: int, columns: int) -> Floats:
        batch, rows, width = shape[0], len(inputs), shape[-1]
        _shaped(self._inputs, 4, batch, width).copy_(torch.from_numpy(padded(inputs, batch, width)))
        self._steps[shape]()
        return _shaped(self._scores, batch, width, columns)[:rows, :length].to("cpu", copy=True).numpy()

    def _past(self, batch: int, width: int) -> tuple[Tensor, Tensor]:
        """The mask of the instructions' padding, and their keys and values."""
        config = self._network.config
        heads = config.num_attention_heads
        kept = _shaped(self._kept, 2 * config.num_hidden_layers, batch, heads, width, config.hidden_size // heads)
        return _shaped(self._padding, batch, 1, 1, width), kept

    def _read(self, batch: int, width: int) -> None:
        inputs, (padding, kept) = _shaped(self._inputs, 4, batch, width), self._past(batch, width)
        padding.copy_(HIDDEN * (inputs[2] < FIRST_POSITION)[:, None, None])
        hidden, present, _ = self._network.encode(inputs, padding)
        kept.copy_(torch.stack(present))
        self._give(torch.cat(self._network.tags(hidden), -1))

    def _write(self, batch: int, width: int, length: int) -> None:
        (padding, kept), causal = self._past(batch, width), self._causal[:length, :length]
        mask = torch.cat([padding.expand(-1, -1, length, -1), causal.expand(batch, 1, -1, -1)], -1)
        hidden = self._network.encode(_shaped(self._inputs, 4, batch, length), mask, kept).hidden
        self._give(self._network.following(hidden))

    def _give(self, scores: Tensor) -> None:
        _shaped(self._scores, *scores.shape).copy_(scores)
