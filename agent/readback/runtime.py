"""What runs the network, and the usual one: its int8 export in ONNX Runtime, on the CPU."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
import onnxruntime
from rapidfuzz.distance import Prefix

from agent.readback.folder import EXPORT, ModelFolder
from agent.readback.layout import MAX_SOURCE, READBACK_MASK, Floats, Ints, Source, readback_inputs, source_inputs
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


@dataclass
class _Kept:
    """Keys and values from before the last pass and from it, and the last readback with its log-probabilities."""

    past: list[Floats]
    present: Sequence[Floats] = ()
    readback: Sequence[int] = ()
    following: Floats | None = None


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
        # An export of format 1 takes no sounds, and has its past in one part, with the tokens on another axis.
        inputs, _, *past = self._session.get_inputs()
        self._kinds, self._parts = inputs.shape[0], [part.name for part in past]
        shape = [size if isinstance(size, int) else 0 for size in past[0].shape]
        self._no_past, self._axis = [np.zeros(shape, np.float32)] * len(past), shape.index(0)
        following, roles, phrases, *present = (output.name for output in self._session.get_outputs())
        self._of_reading, self._of_writing = [roles, phrases, *present], [following, *present]

    def read(self, sources: Sequence[Source]) -> Read:
        (source,) = sources
        length = len(source.ids)
        inputs, mask = source_inputs(sources, length)[: self._kinds], np.zeros((1, 1, length, length), np.float32)
        roles, phrases, *past = self._run(self._of_reading, inputs, mask, self._no_past)
        return Read(roles, phrases, _Kept(past))

    def write(self, read: Read, readbacks: Sequence[Sequence[int]]) -> Floats:
        """What a readback has in common with the last one is not worked out again."""
        (readback,), kept = readbacks, read.kept
        said, length = read.roles.shape[1], len(readback)
        same = Prefix.similarity(kept.readback, readback[:-1]) if kept.readback else 0
        if kept.readback:
            both = (np.concatenate(parts, self._axis) for parts in zip(kept.past, kept.present, strict=True))
            kept.past = [part[(slice(None),) * self._axis + (slice(said + same),)] for part in both]
        mask = READBACK_MASK[..., same:length, MAX_SOURCE - said : MAX_SOURCE + length]
        inputs = readback_inputs(readbacks, length)[..., same:]
        following, *kept.present = self._run(self._of_writing, inputs, mask, kept.past)
        following = np.concatenate([kept.following[:, :same], following], 1) if same else following
        kept.readback, kept.following = readback, following
        return following

    def _run(self, outputs: list[str], inputs: Ints, mask: Floats, past: list[Floats]) -> list[Floats]:
        results: list[Floats] = self._session.run(
            outputs, dict(zip(self._parts, past, strict=True), inputs=inputs, mask=mask)
        )
        return results
