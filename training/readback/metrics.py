"""The paper's measures of a readback: ROUGE, and accuracy on its keywords."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from bridge.aviation.commands import Command

PAPER_BETA = 0.5


def rouge_n(generated: Sequence[Hashable], reference: Sequence[Hashable], n: int) -> float:
    """The share of the reference's n-grams that were generated. It is recall alone, as in the paper."""
    ours, theirs = (Counter(zip(*(words[at:] for at in range(n)), strict=False)) for words in (generated, reference))
    return (ours & theirs).total() / theirs.total() if theirs else float(not ours)


def rouge_l(generated: Sequence[Hashable], reference: Sequence[Hashable], beta: float = PAPER_BETA) -> float:
    """The F-measure of the longest common subsequence. Recall and precision weigh the same at a beta of 1."""
    common = LCSseq.similarity(generated, reference)
    if not common:
        return float(not generated and not reference)
    recall, precision = common / len(reference), common / len(generated)
    return (1 + beta**2) * recall * precision / (recall + beta**2 * precision)


def safety_reward(generated: Sequence[Hashable], reference: Sequence[Hashable]) -> float:
    """1 for the right readback, less 1 for each item that was invented and a half for each that was dropped."""
    ours, theirs = Counter(generated), Counter(reference)
    return max(1 - (ours - theirs).total() - (theirs - ours).total() / 2, -2)


def keyword_reward(generated: Sequence[Hashable], reference: Sequence[Hashable]) -> float:
    """Half for each item being right and none added (their F1), half for the whole readback being right."""
    if not generated and not reference:
        return 1.0
    common = (Counter(generated) & Counter(reference)).total()
    return common / (len(generated) + len(reference)) + 0.5 * (list(generated) == list(reference))


class Readback(NamedTuple):
    words: Sequence[str]
    callsign: str | None
    commands: Sequence[Command]


class Scores(NamedTuple):
    rouge_1: float
    rouge_2: float
    rouge_l: float
    callsign: float
    action: float
    parameter: float
    total: float  # all three right


def _parameters(command: Command) -> object:
    """What is flown, whatever the words."""
    fields = command.model_dump(
        exclude={"action": True, "maintain": True, "name": True, "station": True, "datum": True}
    )
    if command.action == "level":
        fields.pop("direction", None)
    return fields


def scores_of(generated: Readback, reference: Readback, beta: float = PAPER_BETA) -> Scores:
    callsign = generated.callsign == reference.callsign
    action = [command.action for command in generated.commands] == [command.action for command in reference.commands]
    parameter = list(map(_parameters, generated.commands)) == list(map(_parameters, reference.commands))
    ours, theirs = generated.words, reference.words
    rouge = rouge_n(ours, theirs, 1), rouge_n(ours, theirs, 2), rouge_l(ours, theirs, beta)
    return Scores(*rouge, callsign, action, parameter, callsign and action and parameter)


def mean(scores: Iterable[Scores]) -> Scores:
    return Scores(*map(fmean, zip(*scores, strict=True)))
