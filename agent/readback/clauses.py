"""Divides a transmission into clauses, from what the network says of each word."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from agent.phraseology.table import Phrase
from agent.phraseology.tokens import Form, Token
from agent.readback.layout import Floats, Part

CHANGE_COST = 1.5  # in log-probability, of starting a new clause where there is no pause
# Repeating what needed no readback costs little, and passing over an instruction costs much.
_LEANING = np.array([0.7 * (part == Part.REMARK) for part in Part], np.float32)


class Clause(NamedTuple):
    part: Part
    places: range
    topic: Phrase | None = None  # what a remark, a question or a piece of information is about


def steady(scores: Floats, tokens: Sequence[Token]) -> list[int]:
    """The best column of each row, where a change from one row to the next has a cost (Viterbi)."""
    rows: list[list[float]] = scores.tolist()
    total, steps = rows[0], []
    for before, token, row in zip(tokens, tokens[1:], rows[1:], strict=False):
        within_a_number = token.is_digit and token.form == Form.JOINED
        cost = math.inf if within_a_number else 0 if "," in (token.key, before.key) else CHANGE_COST
        changed = max(total) - cost
        steps.append((total, changed))
        total = [(kept if kept >= changed else changed) + score for kept, score in zip(total, row, strict=True)]
    path = [total.index(max(total))]
    for total, changed in reversed(steps):
        path.append(path[-1] if total[path[-1]] >= changed else total.index(max(total)))
    return path[::-1]


def runs(labels: Sequence[int], start: int = 0) -> Iterator[tuple[int, range]]:
    for label, same in groupby(labels):
        places = range(start, start := start + len(list(same)))
        yield label, places


def clauses_of(tokens: Sequence[Token], parts: Floats) -> list[Clause]:
    """`parts` has a row of log-probabilities for each token."""
    return [Clause(Part(part), places) for part, places in runs(steady(parts + _LEANING, tokens))] if tokens else []
