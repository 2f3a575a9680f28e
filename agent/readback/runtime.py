"""What runs the network, and the usual one: its int8 export in ONNX Runtime, on the CPU."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
import onnxruntime
from rapidfuzz.distance import Prefix

from agent.readback.folder import EXPORT, ModelFolder
from agent.readback.guess import Guesser
from agent.readback.layout import MAX_SOURCE, MAX_TARGET, NO_SOURCE, Floats, Ints, Source, inputs_of, mask_of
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
        # An export of format 1 is only read with. It takes no sounds and no guess, and has its past in one part.
        self._guess = Guesser(folder.vocabulary) if folder.description.format > 1 else None
        inputs, _, *past = self._session.get_inputs()
        self._kinds, self._parts = inputs.shape[0], [part.name for part in past]
        shape = [size if isinstance(size, int) else 0 for size in past[0].shape]
        self._no_past = [np.zeros(shape, np.float32)] * len(past)
        following, roles, phrases, *present = self._of_both = [output.name for output in self._session.get_outputs()]
        self._of_reading, self._of_writing = [roles, phrases, *present], [following, *present]

    def read(self, sources: Sequence[Source]) -> Read:
        """A readback that can be guessed goes through in the same pass."""
        (source,) = sources
        said, guess = len(source.ids), self._guess(source.ids) if self._guess else []
        if said + len(guess) > MAX_SOURCE or len(guess) > MAX_TARGET:  # more than one pass can take
            guess = []
        inputs, mask = inputs_of(source, guess)[: self._kinds], mask_of(said, len(guess))
        if guess:
            following, roles, phrases, *present = self._run(self._of_both, inputs, mask, self._no_past)
            return Read(roles, phrases, _Kept(self._no_past, present, guess, following))
        roles, phrases, *past = self._run(self._of_reading, inputs, mask, self._no_past)
        return Read(roles, phrases, _Kept(past))

    def write(self, read: Read, readbacks: Sequence[Sequence[int]]) -> Floats:
        """What a readback has in common with the last one is not worked out again."""
        (readback,), kept, said = readbacks, read.kept, read.roles.shape[1]
        same = Prefix.similarity(kept.readback, readback) if kept.readback else 0
        if same < len(readback):
            if kept.readback:
                kept.past = [np.concatenate(both)[: said + same] for both in zip(kept.past, kept.present, strict=True)]
            inputs, mask = inputs_of(NO_SOURCE, readback, same), mask_of(said, len(readback))[said + same :]
            following, *kept.present = self._run(self._of_writing, inputs, mask, kept.past)
            kept.following = np.concatenate([kept.following[:, :same], following], 1) if same else following
            kept.readback = readback
        whole: Floats = kept.following
        return whole[:, : len(readback)]

    def _run(self, outputs: list[str], inputs: Ints, mask: Floats, past: list[Floats]) -> list[Floats]:
        fed = dict(zip(self._parts, past, strict=True), inputs=inputs[:, None], mask=mask[None, None])
        results: list[Floats] = self._session.run(outputs, fed)
        return results
