"""The hypotheses of a search, and how those that agree are kept as one so that the beam has room for real doubts."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bridge.voice.settings import RATE
from bridge.voice.steering import Steering, Units, spans_of, units_of
from bridge.voice.whisper import Trail

HALF = "\ufffd"  # the first bytes of a Chinese character
SAME_PLACE_S = 0.12

Key = tuple[Units, int | bool]


class Hypothesis(NamedTuple):
    score: float = 0.0
    sound: float = 0.0  # Whisper's part of the score
    tokens: tuple[int, ...] = ()
    text: str = ""
    units: Units = ()
    gist: Units = ()  # the same, however the strange words are spelled
    trail: Trail = ()  # of all but its last token
    samples: tuple[int, ...] = (0,)  # where each piece of a word was heard
    unheard_s: float = 0.0  # of the voice, which it has passed over
    faint_digits: tuple[tuple[int, str], ...] = ()  # what Whisper nearly wrote instead, by the number of the unit

    @property
    def key(self) -> Key:
        """The same for those that can go on in the same ways."""
        return self.gist, self.tokens[-1] if self.text.endswith(HALF) else self.text[-1:].isalpha()


class Reading(NamedTuple):
    score: float
    text: str


def merged(one: Hypothesis, other: Hypothesis | None) -> Hypothesis:
    """The same words, written in two ways, are as likely as both together."""
    if other is None:
        return one
    better = max(one, other)
    gain = float(np.logaddexp(one.score, other.score)) - better.score
    return better._replace(score=better.score + gain, sound=better.sound + gain)


def with_lost_digits(whole: Hypothesis, miscounted: Callable[[Units], int]) -> Iterator[str]:
    """Where a value is a digit short, as in "runway six", even a faint digit that would fill it is a rival."""
    if faults := miscounted(whole.units):
        text = whole.text
        spans = [*spans_of(text), (len(text), len(text))]
        for at, digit in whole.faint_digits:
            start, end = spans[at]
            for rest in (text[start:], text[end:]):  # before that word, or in its place
                filled = f"{text[:start].rstrip(' ,.')}{digit}{' ' * digit.isascii()}{rest.lstrip()}"
                if miscounted(units_of(filled)) < faults:
                    yield filled


def ranked(near: Sequence[str], filled: Iterable[str], steering: Steering) -> tuple[str, list[str], set[str]]:
    """The text, its rivals, and those of them that only cast doubt. `near` are the likely readings, the best first.

    One that fills a short value is likely only because whole values are favoured, and would put a trainee's slip right.
    """
    text = next((each for each in near[1:] if steering.stutters(near[0], each)), near[0])
    rivals = [each for each in dict.fromkeys([*near, *filled]) if each != text]
    return text, rivals, {each for each in rivals if each not in near or steering.fills(each, text)}


class Junctions:
    """Where hypotheses that began differently come to the same word at the same moment, only the better goes on."""

    def __init__(self) -> None:
        self._passed: defaultdict[str, list[Hypothesis]] = defaultdict(list)
        self._joined: defaultdict[Units, list[Reading]] = defaultdict(list)  # scores are beside the better one's

    def joins_a_better(self, arriving: Hypothesis) -> bool:
        here = self._passed[arriving.gist[-1]]
        for other in sorted(here, reverse=True):
            together = abs(other.samples[-1] - arriving.samples[-1]) <= SAME_PLACE_S * RATE
            if together and other.score >= arriving.score and arriving.gist[: len(other.gist)] != other.gist:
                self._joined[other.gist].append(Reading(arriving.score - other.score, arriving.text))
                return True
        here.append(arriving)
        return False

    def variants(self, whole: Hypothesis, gist_of: Callable[[str], Units]) -> Iterator[Reading]:
        """Each beginning that joined it, with the rest of its words."""
        beginnings = {gist_of(whole.text[:end]): end for end in range(len(whole.text), 0, -1)}
        for gist, end in beginnings.items():
            for joined in self._joined.get(gist, ()):
                yield Reading(whole.score + joined.score, joined.text + whole.text[end:])
