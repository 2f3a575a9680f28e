"""Makes endless training examples of a few pairs, by changing their digits and setting them among other clauses."""

from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random

from agent.phraseology.grammar import Item
from agent.phraseology.table import PHRASES
from agent.phraseology.tokens import Token
from agent.readback.vocabulary import CALLSIGN, Vocabulary
from training.readback.corpus.generator import LANGUAGES, samples
from training.readback.examples import Example, Tagged, example_of, tagged_items
from training.readback.pairs import Pair
from training.readback.tracing import trace


class PairExamples:
    def __init__(self, pairs: Sequence[Pair], known: Vocabulary) -> None:
        self.pairs = pairs
        counts = Counter(token.key for pair in pairs for token in pair.tokens if token.key not in known.ids)
        self._tagged = [trace(pair, counts) for pair in pairs]
        items = [item for tagged in self._tagged for item, _ in tagged]
        counts.subtract(token.key for item in items for token in item.tokens)
        remarks = dict.fromkeys(
            [*known.remarks, *(item.phrase.key for item in items if item.phrase.key not in PHRASES)]
        )
        # With the pairs' own words and phrases. Names, and words seen only once, stay unknown.
        self.vocabulary = Vocabulary.of(
            [*known.inputs, *(word for word, times in counts.items() if times > 1)], remarks
        )

    def examples(self, seed: int) -> Iterator[Example]:
        random, vocabulary = Random(seed), self.vocabulary
        others = {language: samples(seed, [language], noise=False) for language in LANGUAGES}
        while True:
            row = random.randrange(len(self.pairs))
            tokens = [_varied(token, random) for token in vocabulary.read(self.pairs[row].tokens)]
            tagged = [
                Tagged(Item(item.phrase, [tokens[at] for at in places if item.tokens]), places)
                for item, places in self._tagged[row]
            ]
            if random.random() < 0.5:
                other = tagged_items(next(others[self.pairs[row].language]), vocabulary)
                if not {item.phrase.action for item, _ in other[1]} & {item.phrase.action for item, _ in tagged}:
                    first, second = random.sample([(tokens, tagged), other], 2)
                    tokens, tagged = _joined(*first, *second)
            if (example := example_of(tokens, tagged, vocabulary)).fits:
                yield example


def _varied(token: Token, random: Random) -> Token:
    if not token.is_digit or token.key == "0" or random.random() < 0.6:
        return token
    digit = random.choice("123456789")
    return token._replace(key=digit, symbol=digit)


def _joined(
    tokens: list[Token], tagged: list[Tagged], more: list[Token], more_tagged: list[Tagged]
) -> tuple[list[Token], list[Tagged]]:
    """One transmission after the other, without the second one's callsign and what came before it."""
    start = next((at + 1 for at, token in enumerate(more) if token.key == CALLSIGN), 0)
    if any(places[0] < start for _, places in more_tagged):
        return tokens, tagged
    shift = len(tokens) - start
    return tokens + more[start:], tagged + [Tagged(item, [at + shift for at in places]) for item, places in more_tagged]
