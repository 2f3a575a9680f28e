"""Makes endless training examples of a few pairs, by changing their digits and setting them among other clauses."""

from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random

from agent.phraseology.grammar import Item
from agent.phraseology.tokens import Token, tokenize
from agent.readback.layout import Part
from agent.readback.vocabulary import REMARK, Vocabulary
from training.readback.corpus.generator import LANGUAGES, samples
from training.readback.examples import Annotated, Example, Tagged, annotated, example_of
from training.readback.pairs import Pair
from training.readback.tracing import trace

_PAUSE = tokenize("a, b")[1]


class PairExamples:
    def __init__(self, pairs: Sequence[Pair], known: Vocabulary) -> None:
        self._languages = [pair.language for pair in pairs]
        counts = Counter(token.key for pair in pairs for token in pair.tokens if token.key not in known.ids)
        self._traced = [trace(pair, counts) for pair in pairs]
        counts.subtract(token.key for said in self._traced for item, _ in said.tagged for token in item.tokens)
        own = [topic for said in self._traced for topic in said.topics if topic and topic.startswith(REMARK)]
        # With the pairs' own words and phrases. The names of fixes stay unknown.
        words = [*known.inputs, *(word for word, times in counts.items() if times > 0)]
        self.vocabulary = Vocabulary.of(words, known.sounds, dict.fromkeys([*known.remarks, *own]))

    def examples(self, seed: int) -> Iterator[Example]:
        random, vocabulary = Random(seed), self.vocabulary
        others = {language: samples(seed, [language], noise=False) for language in LANGUAGES}
        while True:
            row = random.randrange(len(self._traced))
            said = self._traced[row]
            tokens = [_varied(token, random) for token in vocabulary.read(said.tokens)]
            tagged = [
                Tagged(Item(item.phrase, [tokens[at] for at in places if item.tokens]), places)
                for item, places in said.tagged
            ]
            said = said._replace(tokens=tokens, tagged=tagged)
            if random.random() < 0.6:
                other = annotated(next(others[self._languages[row]]), vocabulary)
                if not {item.phrase.action for item, _ in other.tagged} & {item.phrase.action for item, _ in tagged}:
                    said = _joined(*random.sample([said, other], 2))
            if (example := example_of(said, vocabulary)).fits:
                yield example


def _varied(token: Token, random: Random) -> Token:
    if not token.is_digit or token.key == "0" or random.random() < 0.6:
        return token
    digit = random.choice("123456789")
    return token._replace(key=digit, symbol=digit)


def _joined(first: Annotated, second: Annotated) -> Annotated:
    """One transmission after the other, without the second one's opening and callsign."""
    start = next((at for at, part in enumerate(second.parts) if part not in (Part.COURTESY, Part.CALLSIGN)), 0)
    shift = len(first.tokens) + 1 - start
    return Annotated(
        [*first.tokens, _PAUSE, *second.tokens[start:]],
        first.tagged + [Tagged(item, [at + shift for at in places]) for item, places in second.tagged],
        [*first.parts, Part.COURTESY, *second.parts[start:]],
        [*first.topics, None, *second.topics[start:]],
    )
