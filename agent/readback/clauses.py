"""Divides a transmission into clauses, from what the network says of each word."""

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
    best: list[int] = scores.argmax(-1).tolist()
    second, first = np.partition(scores, -2)[:, -2:].T
    within_a_number = [at > 0 and token.form == Form.JOINED and token.is_digit for at, token in enumerate(tokens)]
    cuts = any(within and best[at] != best[at - 1] for at, within in enumerate(within_a_number))
    if not cuts and (first - second).min() > 2 * CHANGE_COST:  # no row could be outweighed
        return best
    total, came_from = scores[0], []
    for at in range(1, len(scores)):
        leader = int(total.argmax())
        cost = 0 if "," in (tokens[at].key, tokens[at - 1].key) else CHANGE_COST
        changed = total[leader] - (np.inf if within_a_number[at] else cost)
        came_from.append(np.where(total >= changed, np.arange(len(total)), leader))
        total = np.maximum(total, changed) + scores[at]
    path = [int(total.argmax())]
    for choices in reversed(came_from):
        path.append(int(choices[path[-1]]))
    return path[::-1]


def runs(labels: Sequence[int], start: int = 0) -> Iterator[tuple[int, range]]:
    for label, same in groupby(labels):
        places = range(start, start := start + len(list(same)))
        yield label, places


def clauses_of(tokens: Sequence[Token], parts: Floats) -> list[Clause]:
    """`parts` has a row of log-probabilities for each token."""
    return [Clause(Part(part), places) for part, places in runs(steady(parts + _LEANING, tokens))] if tokens else []
