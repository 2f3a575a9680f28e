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
_PARTS = tuple(Part)


class Clause(NamedTuple):
    part: Part
    places: range
    topic: Phrase | None = None  # what a remark, a question or a piece of information is about

    def holds(self, at: float) -> bool:
        """Whether an item that starts there is its own. One may be placed half a token before its first."""
        return self.places.start - 1 < at < self.places.stop


def with_clause(clauses: Sequence[Clause], new: Clause) -> list[Clause]:
    """The new clause takes its words from those that had them."""
    before = [each._replace(places=each.places[: max(new.places.start - each.places.start, 0)]) for each in clauses]
    after = [each._replace(places=each.places[max(new.places.stop - each.places.start, 0) :]) for each in clauses]
    return [each for each in (*before, new, *after) if each.places]


def _change_cost(before: Token, token: Token) -> float:
    if token.form == Form.JOINED and token.is_digit:  # within a number
        return math.inf
    return 0 if "," in (token.key, before.key) else CHANGE_COST


def steady(scores: Floats, tokens: Sequence[Token]) -> list[int]:
    """The best column of each row, where a change from one row to the next has a cost."""
    # To leave a row's highest saves two changes at most, so most often there is nothing to weigh.
    _, near_the_top = (scores >= scores.max(1, keepdims=True) - 2 * CHANGE_COST).nonzero()
    path: list[int] = near_the_top.tolist()
    if len(path) == len(tokens):
        costs = [_change_cost(tokens[at - 1], tokens[at]) for at in range(1, len(path)) if path[at - 1] != path[at]]
        if math.inf not in costs:
            return path
    return _viterbi(scores, tokens)


def _viterbi(scores: Floats, tokens: Sequence[Token]) -> list[int]:
    rows: list[list[float]] = scores.tolist()
    total, steps = rows[0], []
    for before, token, row in zip(tokens, tokens[1:], rows[1:], strict=False):
        changed = max(total) - _change_cost(before, token)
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
    return [Clause(_PARTS[part], places) for part, places in runs(steady(parts + _LEANING, tokens))] if tokens else []
