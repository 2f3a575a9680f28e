"""The network in torch. On CUDA it runs in half precision, and each shape of pass is replayed as a CUDA graph."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from agent.readback.layout import HIDDEN, Floats, Ints
from agent.readback.network import ReadbackNetwork
from agent.readback.runtime import Pass

_Forward = Callable[[Tensor, Tensor, Tensor], tuple[Tensor, Tensor]]
_BATCHES = (1, 8, 64)
_LENGTHS = (32, 64, 160)


def _bucket(size: int, buckets: tuple[int, ...]) -> int:
    return next(bucket for bucket in buckets if bucket >= size)


class TorchRuntime:
    batch, threads = _BATCHES[-1], 1

    def __init__(self, network: ReadbackNetwork, device: str) -> None:
        self.device, self.precision = device, "float16" if device == "cuda" else "float32"
        self._network = network.to(device, getattr(torch, self.precision)).eval()
        self._graphs: dict[tuple[int, ...], _Forward] = {}

    def _forward(self, inputs: Tensor, mask: Tensor, past: Tensor) -> tuple[Tensor, Tensor]:
        *heads, kept = self._network(inputs, mask.to(past.dtype), past)
        return torch.cat(heads, -1), kept  # one tensor, so that one copy brings it back

    def _captured(self, *arguments: Tensor) -> _Forward:
        held = [argument.to(self.device, copy=True) for argument in arguments]
        side = torch.cuda.Stream()  # type: ignore[no-untyped-call]
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):  # torch asks for warm-up passes on a side stream before a capture
            for _ in range(3):
                self._forward(*held)
        torch.cuda.current_stream().wait_stream(side)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            results = self._forward(*held)

        def replay(*fresh: Tensor) -> tuple[Tensor, Tensor]:
            for place, value in zip(held, fresh, strict=True):
                place.copy_(value)
            graph.replay()
            return results

        return replay

    @torch.inference_mode()
    def run(self, inputs: Ints, mask: Floats, past: Pass | None = None) -> Pass:
        _, rows, length = inputs.shape
        batch, width = _bucket(rows, _BATCHES), _bucket(length, _LENGTHS)
        arguments = (
            torch.from_numpy(np.pad(inputs, [(0, 0), (0, batch - rows), (0, width - length)])),
            torch.from_numpy(
                np.pad(mask, [(0, batch - rows), (0, 0), *[(0, width - length)] * 2], constant_values=HIDDEN)
            ),
            past.kept if past else self._network.no_past(batch),
        )
        forward: _Forward = self._forward
        if self.device == "cuda":
            shape = (batch, width, past.width if past else 0)
            forward = self._graphs.get(shape) or self._graphs.setdefault(shape, self._captured(*arguments))
        heads, kept = forward(*arguments)
        outputs = self._network.outputs
        following, roles, phrases = np.split(heads[:rows, :length].cpu().numpy(), [outputs, -outputs], axis=-1)
        return Pass(following, roles, phrases, kept, width)
