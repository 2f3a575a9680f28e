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


def lay_out(sources: Sequence[Source], targets: Sequence[Sequence[int]]) -> tuple[Ints, Floats]:
    """Ids, types and positions as (3, batch, length), and the mask of a prefix language model.

    The instruction sees all of itself. A token of the readback sees the instruction and the readback so far.
    """
    starts = np.array([len(source.ids) for source in sources])
    ends = starts + [len(target) for target in targets]
    place = np.arange(ends.max())
    inputs = np.zeros((3, len(sources), len(place)), np.int64)
    for row, (source, target) in enumerate(zip(sources, targets, strict=True)):
        inputs[0, row, : ends[row]] = [*source.ids, *target]
        inputs[1, row, : ends[row]] = [*source.types, *[Form.READBACK] * len(target)]
    in_source = place < starts[:, None]
    inputs[2] = np.where(in_source, FIRST_POSITION + place, FIRST_TARGET_POSITION + place - starts[:, None]).clip(
        max=POSITIONS - 1
    )
    seen = (in_source[:, None, :] | (place <= place[:, None])) & (place < ends[:, None])[:, None, :]
    return inputs, np.where(seen, 0, HIDDEN).astype(np.float32)[:, None]


def lay_out_more(source_lengths: Sequence[int], width: int, targets: Sequence[Sequence[int]]) -> tuple[Ints, Floats]:
    """The same for readbacks alone, after instructions whose keys and values are kept, padded to `width`."""
    inputs, own = lay_out([Source((), ())] * len(targets), targets)
    kept = np.where(np.arange(width) < np.array(source_lengths)[:, None], 0, HIDDEN).astype(np.float32)
    return inputs, np.concatenate([np.broadcast_to(kept[:, None, None], (*own.shape[:3], width)), own], axis=-1)
