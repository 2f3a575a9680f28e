"""How an instruction and its readback are laid out for the network, in training and in use."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agent.phraseology.tokens import Form

MAX_SOURCE = 160
MAX_TARGET = 96
# RoBERTa counts positions from 2. The readback always starts at the same one, however long the instruction.
FIRST_POSITION = 2
FIRST_TARGET_POSITION = FIRST_POSITION + MAX_SOURCE
POSITIONS = FIRST_TARGET_POSITION + MAX_TARGET
HIDDEN = -1e4  # added to the attention score of what a token must not see; safe in half precision

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]


class Role(IntEnum):
    """What the tagging head says of each token of the instruction."""

    SKIP = 0
    CUE = 1  # calls for a phrase that has no value
    VALUE = 2  # starts a phrase's value
    MORE = 3  # goes on with it


class Part(IntEnum):
    """What the clause that a token stands in does. Every word has one."""

    COURTESY = 0  # a greeting, a station's name, a pause
    DEBRIS = 1  # what a recogniser made of nothing
    CALLSIGN = 2  # of an aircraft that is addressed
    BROADCAST = 3  # "all stations"
    INSTRUCTION = 4  # in phrases that the pilot knows
    REMARK = 5  # any other instruction
    QUESTION = 6
    INFORMATION = 7
    WITHDRAWN = 8  # corrected or denied


class Source(NamedTuple):
    ids: Sequence[int]
    types: Sequence[int]
    sounds: Sequence[int] = ()


_SOURCE_POSITIONS = list(range(FIRST_POSITION, FIRST_TARGET_POSITION))
_TARGET_POSITIONS = list(range(FIRST_TARGET_POSITION, POSITIONS))
_READBACK = [int(Form.READBACK)]
_CAUSAL = np.triu(np.full((MAX_TARGET, MAX_TARGET), HIDDEN, np.float32), 1)
_NOTHING = Source((), ())


def _inputs(sources: Sequence[Source], targets: Sequence[Sequence[int]]) -> Ints:
    """Ids, types, positions and sounds as (4, batch, length)."""
    length = max(len(source.ids) + len(target) for source, target in zip(sources, targets, strict=True))
    ids, types, positions, sounds = [], [], [], []
    for source, target in zip(sources, targets, strict=True):
        padding = [0] * (length - len(source.ids) - len(target))
        ids += [*source.ids, *target, *padding]
        types += [*source.types, *_READBACK * len(target), *padding]
        positions += _SOURCE_POSITIONS[: len(source.ids)] + _TARGET_POSITIONS[: len(target)] + padding
        sounds += [*source.sounds, *[0] * (length - len(source.sounds))]
    return np.fromiter(ids + types + positions + sounds, np.int64).reshape(4, len(sources), length)


def lay_out(sources: Sequence[Source], targets: Sequence[Sequence[int]] = ()) -> tuple[Ints, Floats]:
    """The inputs, and the mask of a prefix language model.

    The instruction sees all of itself. A token of the readback sees the instruction and the readback so far.
    """
    inputs = _inputs(sources, targets or [()] * len(sources))
    length = inputs.shape[-1]
    mask = np.zeros((len(sources), 1, length, length), np.float32)
    for row, source in enumerate(sources):
        if (size := len(source.ids)) < length:
            mask[row, 0, :, size:] = HIDDEN
            written = len(targets[row]) if targets else 0
            mask[row, 0, size : size + written, size : size + written] = _CAUSAL[:written, :written]
    return inputs, mask


def lay_out_more(source_lengths: Sequence[int], width: int, targets: Sequence[Sequence[int]]) -> tuple[Ints, Floats]:
    """The same for readbacks alone, after instructions whose keys and values are kept, padded to `width`."""
    inputs = _inputs([_NOTHING] * len(targets), targets)
    length = inputs.shape[-1]
    mask = np.zeros((len(targets), 1, length, width + length), np.float32)
    mask[..., width:] = _CAUSAL[:length, :length]
    for row, size in enumerate(source_lengths):
        if size < width:
            mask[row, 0, :, size:width] = HIDDEN
    return inputs, mask
