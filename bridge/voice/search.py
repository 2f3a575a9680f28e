"""A beam search over Whisper's tokens, steered word by word."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bridge.voice.settings import RATE
from bridge.voice.spectrum import Speech
from bridge.voice.steering import Steering, Units, units_of
from bridge.voice.whisper import Decoding, Floats, Next, Trail

BEAM = 5
BEHIND = 4.0  # a hypothesis that is this far behind the best, in nats, is dropped
PATIENCE = 3  # tokens that the others may go on for, once the best has ended
CANDIDATES = 24
ENDING = -1.5  # it may end only where Whisper would nearly do so, since fewer words always cost less
UNHEARD, LAST_WORD_S = -12.0, 0.45  # and each second of voice that is left, past the last word's, costs this
REPEATED, SHORTEST_WORD_S, LEAST_VOICE_S = -4.0, 0.15, 0.05
HALF = "\ufffd"  # the first bytes of a Chinese character
UNLIKELY = -10.0  # no steering makes up for a token as unlikely as this


class Hypothesis(NamedTuple):
    score: float = 0.0
    sound: float = 0.0  # Whisper's part of the score
    tokens: tuple[int, ...] = ()
    text: str = ""
    units: Units = ()
    trail: Trail = ()  # of all but its last token
    sample: int = 0  # where its last word was heard

    @property
    def key(self) -> tuple[Units, str]:
        """The same for those that can go on in the same ways."""
        return self.units, str(self.tokens[-1]) if self.text.endswith(HALF) else self.text[-1:].lower()


class Vocabulary(NamedTuple):
    barred: NDArray[np.float32]  # minus infinity for each token that may not be written, otherwise 0
    end: int
    text_of: Callable[[Sequence[int]], str]


@dataclass(frozen=True)
class Search:
    decoding: Decoding
    speech: Speech
    vocabulary: Vocabulary
    steering: Steering

    def run(self, prompt: Sequence[int], most_tokens: int) -> list[Hypothesis]:
        """Those that came to an end, the best first. No two have the same words."""
        growing, following = [Hypothesis()], [self.decoding.begin(prompt)]
        ended: dict[Units, Hypothesis] = {}
        reached: dict[tuple[Units, str], float] = {}
        waited = 0
        for _ in range(most_tokens):
            longer: dict[tuple[Units, str], Hypothesis] = {}
            for child in chain.from_iterable(map(self._children, growing, following)):
                if child.tokens[-1] == self.vocabulary.end:
                    ended[child.units] = _merged(child, ended.get(child.units))
                elif child.score > reached.get(child.key, -np.inf):  # or the same words took fewer tokens
                    longer[child.key] = _merged(child, longer.get(child.key))
            reached |= {key: each.score for key, each in longer.items() if key[1].isalpha()}
            ahead = sorted(longer.values(), reverse=True)[:BEAM]
            best = max((each.score for each in (*ahead, *ended.values())), default=0.0)
            growing = [each for each in ahead if each.score > best - BEHIND and not loops(each.units)]
            waited += bool(growing) and growing[0].score < best
            if not growing or waited > PATIENCE:
                return sorted(ended.values(), reverse=True)
            following = self.decoding.extend([each.trail for each in growing], [each.tokens[-1] for each in growing])
        return sorted((each for each in ended.values() if each.score >= growing[0].score), reverse=True)

    def _children(self, parent: Hypothesis, following: Next) -> Iterator[Hypothesis]:
        end = self.vocabulary.end
        for token, chance in _candidates(following.logits + self.vocabulary.barred, end):
            tokens, sound = (*parent.tokens, token), parent.sound + chance
            text = parent.text if token == end else self.vocabulary.text_of(tokens)
            units, in_word = units_of(text), token != end and text[-1:].isascii() and text[-1:].isalpha()
            if len(units) > len(parent.units) and self._heard_already(parent, following.sample, units[-1]):
                sound += REPEATED
            score, grew = sound + self.steering.score(units, in_word), units != parent.units
            if token == end:
                score += self.steering.ending(units) + UNHEARD * self.unheard_s(parent)
            if token == end or grew or parent.text[-1:].isalpha() or text.endswith(HALF):  # never two stops in a row
                sample = following.sample if grew else parent.sample
                yield Hypothesis(score, sound, tokens, text, units, following.trail, sample)

    def _heard_already(self, parent: Hypothesis, sample: int, word: str) -> bool:
        """Whisper cannot count: it writes a last digit again from the same stretch of sound, or from the silence."""
        again = bool(parent.units) and parent.units[-1].removesuffix("r") == word.removesuffix("r")  # "niner"
        advance_s = (sample - parent.sample) / RATE
        return again and (advance_s < SHORTEST_WORD_S or self.speech.voiced_s(sample) < LEAST_VOICE_S)

    def unheard_s(self, hypothesis: Hypothesis) -> float:
        """How much voice there is after its last word."""
        return max(self.speech.voiced_s(hypothesis.sample) - LAST_WORD_S, 0)


def loops(units: Units) -> bool:
    """Whether it ends with one word seven times over, a few words four times, or a phrase three times."""
    repeats = ((size, 7 if size == 1 else 4 if size < 4 else 3) for size in range(1, len(units) // 3 + 1))
    return any(units[-size * times :] == units[-size:] * times for size, times in repeats)


def log_chances(logits: Floats) -> Floats:
    shifted = logits - logits.max()
    return np.asarray(shifted - np.log(np.exp(shifted).sum()))


def _candidates(logits: Floats, end: int) -> list[tuple[int, float]]:
    chances = log_chances(logits)
    if chances[end] < chances.max() + ENDING:
        chances[end] = -np.inf
    likely = np.flatnonzero(chances > chances.max() + UNLIKELY)
    return [(int(token), float(chances[token])) for token in likely[np.argsort(-chances[likely])[:CANDIDATES]]]


def _merged(one: Hypothesis, other: Hypothesis | None) -> Hypothesis:
    """The same words, written in two ways, are as likely as both together."""
    if other is None:
        return one
    better = max(one, other)
    gain = float(np.logaddexp(one.score, other.score)) - better.score
    return better._replace(score=better.score + gain, sound=better.sound + gain)
