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


_POSITIONS = np.arange(FIRST_POSITION, POSITIONS)
_CAUSAL = np.triu(np.full((MAX_TARGET, MAX_TARGET), HIDDEN, np.float32), 1)
# What a readback sees after the longest instruction: all of that, and itself so far.
READBACK_MASK = np.pad(_CAUSAL, [(0, 0), (MAX_SOURCE, 0)])[None, None]


def source_inputs(sources: Sequence[Source], width: int) -> Ints:
    """Ids, types, positions and sounds as (4, batch, width). Padding is 0 in all four."""
    inputs = np.zeros((4, len(sources), width), np.int64)
    for row, (ids, types, sounds) in enumerate(sources):
        inputs[:2, row, : len(ids)] = ids, types
        inputs[2, row, : len(ids)] = _POSITIONS[: len(ids)]
        inputs[3, row, : len(sounds)] = sounds
    return inputs


def readback_inputs(readbacks: Sequence[Sequence[int]], width: int) -> Ints:
    """The same for readbacks alone. Their padding comes last, so none of their tokens sees it."""
    inputs = np.zeros((4, len(readbacks), width), np.int64)
    inputs[1], inputs[2] = int(Form.READBACK), _POSITIONS[MAX_SOURCE : MAX_SOURCE + width]
    for row, ids in enumerate(readbacks):
        inputs[0, row, : len(ids)] = ids
    return inputs


def lay_out(sources: Sequence[Source], targets: Sequence[Sequence[int]] = ()) -> tuple[Ints, Floats]:
    """The inputs of each instruction with its readback after it, and the mask of a prefix language model.

    The instruction sees all of itself. A token of the readback sees the instruction and the readback so far.
    """
    targets = targets or [()] * len(sources)
    sizes = [(len(source.ids), len(target)) for source, target in zip(sources, targets, strict=True)]
    width = max(map(sum, sizes))
    inputs, readbacks = source_inputs(sources, width), readback_inputs(targets, max(map(len, targets)))
    mask = np.zeros((len(sources), 1, width, width), np.float32)
    for row, (said, written) in enumerate(sizes):
        inputs[:, row, said : said + written] = readbacks[:, row, :written]
        mask[row, 0, :, said:] = HIDDEN
        mask[row, 0, said : said + written, said : said + written] = _CAUSAL[:written, :written]
    return inputs, mask
