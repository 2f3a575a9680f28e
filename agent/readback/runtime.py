"""What runs the network, and the usual one: its int8 export in ONNX Runtime, on the CPU."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
import onnxruntime

from agent.readback.folder import EXPORT, ModelFolder
from agent.readback.layout import MAX_SOURCE, READBACK_MASK, Floats, Source, readback_inputs, source_inputs
from bridge.errors import PilotseatError

_SLOWER = ["SkipLayerNormFusion"]  # than the two steps that it replaces


class Read(NamedTuple):
    """A pass over instructions, with log-probabilities for each token."""

    roles: Floats  # and then the parts
    phrases: Floats
    kept: Any  # how the runtime finds their keys and values again


class Runtime(Protocol):
    device: str
    precision: str
    batch: int  # the most transmissions in one pass
    threads: int  # how many batches may be under way at once

    def read(self, sources: Sequence[Source]) -> Read: ...

    def write(self, read: Read, readbacks: Sequence[Sequence[int]]) -> Floats:
        """Log-probabilities of the token after each one, given a readback for each instruction."""


class OnnxRuntime:
    device, precision = "cpu", "int8"
    # One to a pass, so that no reply can depend on its neighbours. Those that wait together go to different cores.
    batch = 1
    threads = min(os.cpu_count() or 1, 4)

    def __init__(self, folder: ModelFolder) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # the length differs each time, so planning memory only costs
        try:
            self._session = onnxruntime.InferenceSession(
                folder.path / EXPORT, options, ["CPUExecutionProvider"], disabled_optimizers=_SLOWER
            )
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise PilotseatError(f"{folder.path / EXPORT} is damaged: {error}") from None
        # An export of format 1 takes no sounds, and has its past in one part.
        inputs, _, *past = self._session.get_inputs()
        self._kinds = inputs.shape[0]
        self._no_past = {
            part.name: np.zeros([size if isinstance(size, int) else 0 for size in part.shape], np.float32)
            for part in past
        }
        self._outputs = [output.name for output in self._session.get_outputs()]

    def read(self, sources: Sequence[Source]) -> Read:
        (source,) = sources
        length = len(source.ids)
        inputs, mask = source_inputs(sources, length)[: self._kinds], np.zeros((1, 1, length, length), np.float32)
        roles, phrases, *past = self._session.run(self._outputs[1:], {"inputs": inputs, "mask": mask, **self._no_past})
        return Read(roles, phrases, dict(zip(self._no_past, past, strict=True)))

    def write(self, read: Read, readbacks: Sequence[Sequence[int]]) -> Floats:
        (readback,) = readbacks
        said, length = read.roles.shape[1], len(readback)
        mask = READBACK_MASK[..., :length, MAX_SOURCE - said : MAX_SOURCE + length]
        feed = {"inputs": readback_inputs(readbacks, length), "mask": mask, **read.kept}
        following: Floats = self._session.run(self._outputs[:1], feed)[0]
        return following
