"""Scores a model, with its checks, on pairs or on generated transmissions."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from agent.phraseology.phrases import read_back
from agent.phraseology.words import Words, join
from agent.readback.heard import Heard, Transmission
from agent.readback.listener import Listener
from bridge.aviation.commands import Command
from bridge.traffic import Aircraft
from training.readback.corpus.generator import samples
from training.readback.examples import annotated
from training.readback.metrics import PAPER_BETA, Readback, Scores, scores_of
from training.readback.pairs import Pair

# A readback may or may not acknowledge these.
_OPTIONAL = frozenset({"radar_contact", "traffic", "information"})
UNSEEN_SEED = 2**63  # training draws its seeds below this


class Result(NamedTuple):
    pair: Pair
    got: str
    scores: Scores


def _keywords(commands: Sequence[Command]) -> list[Command]:
    return [
        Command(action="remark", value=str(command.value).lower()) if command.traits.value == "echo" else command
        for command in commands
        if command.action not in _OPTIONAL and command.traits.role != "dialogue"
    ]


def _worded(heard: Heard, callsign_first: bool) -> str:
    """The callsign goes where the right readback has it, or ROUGE would count its place against the model."""
    names = [each.words for each in heard.addressees]
    rest = Words.plain(read_back(heard.commands, heard.doubts, (), heard.language))
    return join([*names, rest] if callsign_first else [rest, *names], heard.language).text


def evaluate(listener: Listener, pairs: Sequence[Pair], beta: float = PAPER_BETA) -> list[Result]:
    from training.readback.segmentation import segment

    results = []
    for pair, heard in zip(pairs, listener.hear([Transmission(pair.instruction) for pair in pairs]), strict=True):
        got = _worded(heard, pair.callsign_first)
        callsign = heard.addressees[0].aircraft.callsign if heard.addressees else None
        asked = [Command(action="say_again")] if heard.doubts else []
        ours = Readback(segment(got), callsign, _keywords(heard.commands) + asked)
        right = Readback(segment(pair.readback), pair.callsign, _keywords(pair.commands))
        results.append(Result(pair, got, scores_of(ours, right, beta)))
    return results


def generated_accuracy(listener: Listener, size: int = 1000) -> float:
    """The share of unseen generated transmissions, noise and all, that give exactly the right commands."""
    right = 0
    for sample in islice((sample for sample in samples(UNSEEN_SEED) if sample.callsign), size):
        traffic = [Aircraft(callsign=str(sample.callsign))]
        (heard,) = listener.hear([Transmission(sample.text, traffic, asked_for=sample.asked_for, source=sample.source)])
        wanted = annotated(sample, listener.folder.vocabulary).reading(sample.language).commands
        ours, theirs = (Readback((), None, _keywords(commands)) for commands in (heard.commands, wanted))
        right += bool(scores_of(ours, theirs).total)
    return right / size
