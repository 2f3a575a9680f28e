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


NO_SOURCE = Source((), ())  # for a pass over a readback alone
_LONGEST_MASK = np.triu(np.full((MAX_SOURCE + MAX_TARGET,) * 2, HIDDEN, np.float32), 1)
_LONGEST_MASK[:, :MAX_SOURCE] = 0


def mask_of(said: int, written: int) -> Floats:
    """A prefix language model's: the instruction sees all of itself, and the readback sees that and itself so far."""
    return _LONGEST_MASK[MAX_SOURCE - said : MAX_SOURCE + written, MAX_SOURCE - said : MAX_SOURCE + written]


def inputs_of(source: Source, readback: Sequence[int] = (), skipped: int = 0) -> Ints:
    """Ids, types, positions and sounds, as four rows: of an instruction, then of a readback without its first few."""
    ids, types, sounds = source
    readback, first = readback[skipped:], FIRST_TARGET_POSITION + skipped
    rows = (
        [*ids, *readback],
        [*types, *[Form.READBACK] * len(readback)],
        [*range(FIRST_POSITION, FIRST_POSITION + len(ids)), *range(first, first + len(readback))],
        [*sounds, *[0] * (len(ids) - len(sounds) + len(readback))],
    )
    return np.array(rows, np.int64)


def padded(each: Sequence[Ints], batch: int, width: int) -> Ints:
    """Several transmissions' inputs as (4, batch, width). Padding is 0 in all four."""
    inputs = np.zeros((4, batch, width), np.int64)
    for row, own in enumerate(each):
        inputs[:, row, : own.shape[1]] = own
    return inputs


def lay_out(sources: Sequence[Source], targets: Sequence[Sequence[int]] = ()) -> tuple[Ints, Floats]:
    """The inputs of each instruction with its readback after it, and their masks."""
    each = [inputs_of(*pair) for pair in zip(sources, targets or [()] * len(sources), strict=True)]
    width = max(own.shape[1] for own in each)
    mask = np.zeros((len(each), 1, width, width), np.float32)
    for row, (source, own) in enumerate(zip(sources, each, strict=True)):
        said, length = len(source.ids), own.shape[1]
        mask[row, 0, :, said:] = HIDDEN
        mask[row, 0, :length, :length] = mask_of(said, length - said)
    return padded(each, len(each), width), mask
