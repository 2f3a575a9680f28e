"""A beam search over Whisper's tokens, steered word by word."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bridge.voice.readings import HALF, Hypothesis, Junctions, Key, Reading, merged
from bridge.voice.settings import RATE
from bridge.voice.spectrum import Speech
from bridge.voice.steering import UNKNOWN, Steering, Units, units_of
from bridge.voice.whisper import Decoding, Floats, Next

BEAM = 5
BEHIND = 4.0  # a hypothesis that is this far behind the best, in nats, is dropped
PATIENCE = 3  # tokens that the others may go on for, once the best has ended
CANDIDATES = 24
ENDING = -1.5  # it may end only where Whisper would nearly do so, since fewer words always cost less
UNHEARD, WORD_S = -12.0, 0.45  # and each second of voice that is passed over, beyond a word's own, costs this
REPEATED, SHORTEST_WORD_S, LEAST_VOICE_S = -4.0, 0.15, 0.05
FAINT = -6.0  # a digit that is this likely, beside the word that was written, is remembered
UNLIKELY = -10.0  # no steering makes up for a token as unlikely as this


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
    junctions: Junctions = field(default_factory=Junctions)

    def run(self, prompt: Sequence[int], most_tokens: int) -> list[Hypothesis]:
        """Those that came to an end, the best first. No two have the same gist."""
        growing, following = [Hypothesis()], [self.decoding.begin(prompt)]
        ended: dict[Units, Hypothesis] = {}
        reached: dict[Key, float] = {}
        waited = 0
        for _ in range(most_tokens):
            longer: dict[Key, Hypothesis] = {}
            for child in chain.from_iterable(map(self._noting_digits, growing, following)):
                if child.tokens[-1] == self.vocabulary.end:
                    ended[child.gist] = merged(child, ended.get(child.gist))
                elif child.score > reached.get(child.key, -np.inf):  # or the same words took fewer tokens
                    longer[child.key] = merged(child, longer.get(child.key))
            reached |= {key: each.score for key, each in longer.items() if _in_a_known_word(each)}
            best = max((each.score for each in (*longer.values(), *ended.values())), default=0.0)
            growing = self._kept(each for each in longer.values() if each.score > best - BEHIND)
            waited += bool(growing) and growing[0].score < best
            if not growing or waited > PATIENCE:
                return sorted(ended.values(), reverse=True)
            following = self.decoding.extend([each.trail for each in growing], [each.tokens[-1] for each in growing])
        return sorted((each for each in ended.values() if each.score >= growing[0].score), reverse=True)

    def rivals(self, found: Sequence[Hypothesis]) -> list[Reading]:
        """What else the best of them may have been, the likeliest first."""
        variants = self.junctions.variants(found[0], lambda text: self.steering.gist(units_of(text), growing=True))
        return sorted([*(Reading(each.score, each.text) for each in found[1:] if each.units), *variants], reverse=True)

    def _kept(self, candidates: Iterable[Hypothesis]) -> list[Hypothesis]:
        def goes_on(each: Hypothesis) -> bool:
            at_a_junction = _in_a_known_word(each) and self.steering.settles(each.units[-1])
            return not (loops(each.units) or (at_a_junction and self.junctions.joins_a_better(each)))

        return list(islice(filter(goes_on, sorted(candidates, reverse=True)), BEAM))

    def _noting_digits(self, parent: Hypothesis, following: Next) -> Iterator[Hypothesis]:
        """Its children. Each that begins a word or ends is told the likeliest other digits that could have come."""
        children, at = list(self._children(parent, following)), len(parent.units)
        digits = [each for each in children if each.units[at:] and self.steering.is_digit(each.units[-1])][:4]
        for child in children:
            moves_on = child.units[at:] or child.tokens[-1] == self.vocabulary.end
            others = [each for each in digits if each.gist != child.gist and each.sound > child.sound + FAINT]
            faint = [(at, each.text[len(parent.text) :]) for each in others if moves_on]
            yield child._replace(faint_digits=(*parent.faint_digits, *faint))

    def _children(self, parent: Hypothesis, following: Next) -> Iterator[Hypothesis]:
        steering, likeliest = self.steering, -np.inf
        onward = (*parent.samples, following.sample)
        passed_s = self._unheard_s(onward)
        for token, chance in _candidates(following.logits + self.vocabulary.barred):
            tokens, sound = (*parent.tokens, token), parent.sound + chance
            if token == self.vocabulary.end:
                if sound > likeliest + ENDING:
                    yield self._ended(parent, sound)
                continue
            text = self.vocabulary.text_of(tokens)
            units, in_word = units_of(text), text[-1:].isascii() and text[-1:].isalpha()
            if len(units) > len(parent.units) and self._heard_already(parent, following.sample, units[-1]):
                sound += REPEATED
                if steering.miscounts(parent.units, units[-1]):  # it may stand for the silence at the end
                    yield self._ended(parent, sound)
            likeliest, grew = max(likeliest, sound), units != parent.units
            if grew or parent.text[-1:].isalpha() or text.endswith(HALF):  # never two stops in a row
                samples, unheard_s = (onward, passed_s) if grew else (parent.samples, parent.unheard_s)
                score = sound + steering.score(units, in_word) + UNHEARD * unheard_s
                gist = steering.gist(units, in_word)
                yield Hypothesis(score, sound, tokens, text, units, gist, following.trail, samples, unheard_s)

    def _ended(self, parent: Hypothesis, sound: float) -> Hypothesis:
        units, steering = parent.units, self.steering
        unheard_s = parent.unheard_s + max(self.speech.voiced_s(parent.samples[-1]) - WORD_S, 0)
        return parent._replace(
            score=sound + steering.score(units, False) + steering.ending(units) + UNHEARD * unheard_s,
            sound=sound,
            tokens=(*parent.tokens, self.vocabulary.end),
            gist=steering.gist(units, False),
            unheard_s=unheard_s,
        )

    def _heard_already(self, parent: Hypothesis, sample: int, word: str) -> bool:
        """Whisper cannot count: it writes a last digit again from the same stretch of sound, or any in the silence."""
        silent = self.speech.voiced_s(sample) < LEAST_VOICE_S
        if not parent.units or parent.units[-1].removesuffix("r") != word.removesuffix("r"):  # "niner"
            return silent and self.steering.is_digit(word)
        too_soon = sample - parent.samples[-1] < SHORTEST_WORD_S * RATE
        return too_soon or silent or self.steering.miscounts(parent.units, word)

    def _unheard_s(self, samples: Sequence[int]) -> float:
        """The voice in the gaps between these places, up to the last. Whisper may glance ahead and come back."""
        left_s = [self.speech.voiced_s(sample) for sample in sorted(samples) if sample <= samples[-1]]
        return sum(max(more - less - WORD_S, 0) for more, less in pairwise(left_s))


def _in_a_known_word(hypothesis: Hypothesis) -> bool:
    return hypothesis.text[-1:].isalpha() and hypothesis.gist[-1] != UNKNOWN


def loops(units: Units) -> bool:
    """Whether it ends with one word seven times over, a few words four times, or a phrase three times."""
    repeats = ((size, 7 if size == 1 else 4 if size < 4 else 3) for size in range(1, len(units) // 3 + 1))
    return any(units[-size * times :] == units[-size:] * times for size, times in repeats)


def log_chances(logits: Floats) -> Floats:
    shifted = logits - logits.max()
    return np.asarray(shifted - np.log(np.exp(shifted).sum()))


def _candidates(logits: Floats) -> list[tuple[int, float]]:
    chances = log_chances(logits)
    likely = np.flatnonzero(chances > chances.max() + UNLIKELY)
    return [(int(token), float(chances[token])) for token in likely[np.argsort(-chances[likely])[:CANDIDATES]]]
