"""A beam search over Whisper's tokens, steered word by word."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bridge.voice.steering import Steering, Units, units_of
from bridge.voice.whisper import Decoding, Floats, Trail

BEAM = 5
BEHIND = 4.5  # a hypothesis that is this far behind the best, in nats, is dropped
PATIENCE = 3  # tokens that the others may go on for, once the best has ended
CANDIDATES = 24
ENDING = -1.5  # it may end only where Whisper would nearly do so, since fewer words always cost less
UNLIKELY = -10.0  # no steering makes up for a token as unlikely as this


class Hypothesis(NamedTuple):
    score: float
    sound: float  # Whisper's part of the score
    tokens: tuple[int, ...]
    text: str
    units: Units
    trail: Trail


class Vocabulary(NamedTuple):
    barred: NDArray[np.float32]  # minus infinity for each token that may not be written, otherwise 0
    end: int
    text_of: Callable[[Sequence[int]], str]


def search(
    decoding: Decoding, prompt: Sequence[int], vocabulary: Vocabulary, steering: Steering, most_tokens: int
) -> list[Hypothesis]:
    """Those that came to an end, the best first. No two have the same words."""
    trail, first = decoding.begin(prompt)
    growing, logits = [Hypothesis(0.0, 0.0, (), "", (), trail)], first[None]
    ended: dict[Units, Hypothesis] = {}
    reached: dict[tuple[Units, str], float] = {}
    waited = 0
    for _ in range(most_tokens):
        longer: dict[tuple[Units, str], Hypothesis] = {}
        for parent, row in zip(growing, logits, strict=True):
            for token, chance in _candidates(row + vocabulary.barred, vocabulary.end):
                tokens, sound, done = (*parent.tokens, token), parent.sound + chance, token == vocabulary.end
                text = parent.text if done else vocabulary.text_of(tokens)
                units, in_word = units_of(text), not done and text[-1:].isascii() and text[-1:].isalpha()
                score = sound + steering.score(units, in_word)
                score += steering.ending(units) if done else 0
                child = Hypothesis(score, sound, tokens, text, units, parent.trail)
                if done:
                    ended[units] = _merged(child, ended.get(units))
                elif units != parent.units or parent.text[-1:].isalpha() or text.endswith("\ufffd"):
                    # Half a Chinese character has no sound yet, so it is told apart by its token.
                    key = units, str(token) if text.endswith("\ufffd") else text[-1:].lower()
                    if score > reached.get(key, -np.inf):  # or the same words were written in fewer tokens
                        longer[key] = _merged(child, longer.get(key))
        reached |= {key: each.score for key, each in longer.items() if key[1].isalpha()}
        ahead = sorted(longer.values(), reverse=True)[:BEAM]
        best = max((each.score for each in (*ahead, *ended.values())), default=0.0)
        growing = [each for each in ahead if each.score > best - BEHIND and not loops(each.units)]
        waited += bool(growing) and growing[0].score < best
        if not growing or waited > PATIENCE:
            break
        trails, logits = decoding.extend([each.trail for each in growing], [each.tokens[-1] for each in growing])
        growing = [each._replace(trail=trail) for each, trail in zip(growing, trails, strict=True)]
    else:
        ended = {units: each for units, each in ended.items() if each.score >= growing[0].score}  # or it is a loop
    return sorted(ended.values(), reverse=True)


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
