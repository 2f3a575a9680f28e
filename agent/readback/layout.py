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


class Source(NamedTuple):
    ids: Sequence[int]
    types: Sequence[int]


_PLACES = np.arange(POSITIONS)
_CAUSAL = np.triu(np.full((MAX_TARGET, MAX_TARGET), HIDDEN, np.float32), 1)


def _blank(rows: int, length: int, kept: int = 0) -> tuple[Ints, Floats]:
    return np.zeros((3, rows, length), np.int64), np.full((rows, 1, length, kept + length), HIDDEN, np.float32)


def _put_target(inputs: Ints, mask: Floats, target: Sequence[int]) -> None:
    """Into one row's inputs and mask, both cut to begin where the readback does."""
    size = len(target)
    inputs[0, :size], inputs[1, :size], inputs[2, :size] = target, Form.READBACK, _PLACES[FIRST_TARGET_POSITION:][:size]
    mask[:size, :size] = _CAUSAL[:size, :size]


def lay_out(sources: Sequence[Source], targets: Sequence[Sequence[int]] = ()) -> tuple[Ints, Floats]:
    """Ids, types and positions as (3, batch, length), and the mask of a prefix language model.

    The instruction sees all of itself. A token of the readback sees the instruction and the readback so far.
    """
    rows = list(zip(sources, targets or [()] * len(sources), strict=True))
    inputs, mask = _blank(len(rows), max(len(source.ids) + len(target) for source, target in rows))
    for row, (source, target) in enumerate(rows):
        size = len(source.ids)
        inputs[:, row, :size] = source.ids, source.types, _PLACES[FIRST_POSITION:][:size]
        mask[row, 0, :, :size] = 0
        if target:
            _put_target(inputs[:, row, size:], mask[row, 0, size:, size:], target)
    return inputs, mask


def lay_out_more(source_lengths: Sequence[int], width: int, targets: Sequence[Sequence[int]]) -> tuple[Ints, Floats]:
    """The same for readbacks alone, after instructions whose keys and values are kept, padded to `width`."""
    inputs, mask = _blank(len(targets), max(map(len, targets)), width)
    for row, (size, target) in enumerate(zip(source_lengths, targets, strict=True)):
        mask[row, 0, :, :size] = 0
        _put_target(inputs[:, row], mask[row, 0, :, width:], target)
    return inputs, mask
