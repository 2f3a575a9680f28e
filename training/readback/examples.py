"""Turns generated samples into what the network is trained on."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from random import Random
from typing import Any, NamedTuple

from agent.phraseology.callsigns import Airlines
from agent.phraseology.grammar import Item, assemble
from agent.phraseology.phrases import read_back
from agent.phraseology.table import PHRASES
from agent.phraseology.tokens import Form, Token, tokenize
from agent.readback.layout import MAX_SOURCE, MAX_TARGET, Role, Source
from agent.readback.source import ids_of, source_of, with_placeholder
from agent.readback.vocabulary import END, Vocabulary
from bridge.traffic import Aircraft
from training.readback.corpus.generator import Sample, samples
from training.readback.corpus.values import word_lists
from training.readback.corpus.wordings import wordings

IGNORED = -100


class Example(NamedTuple):
    source: Source
    target: list[int]  # ends with END
    roles: Sequence[int] = ()  # for each token of the source; empty when there are no tags
    phrases: Sequence[int] = ()
    origins: Sequence[int] = ()  # for each token of the target, the token of the source that it comes from

    @property
    def length(self) -> int:
        return len(self.source.ids) + len(self.target)

    @property
    def fits(self) -> bool:
        return len(self.source.ids) <= MAX_SOURCE and len(self.target) <= MAX_TARGET


class Tagged(NamedTuple):
    """One item of the right readback, and the places of the instruction's tokens that give it."""

    item: Item
    places: list[int]


@cache
def corpus_words(size: int = 10_000) -> list[str]:
    """Every word that the corpus uses as a word, commonest first. Made-up names and misspellings stay unknown."""
    counts = Counter(word for sample in islice(samples(0), size) for word in sample.words)
    for kind in ("chatter", "cities", "fillers"):
        counts.update(word for words in word_lists()[kind].values() for word in words)
    counts.update(sorted(wordings("en").words | wordings("zh").words))
    counts.update(["meters", "metres", "feet", "flight", "left", "right", "center", "转接飞行"] * 20)
    keys: Counter[str] = Counter()
    for word, times in counts.items():
        for token in tokenize(word):
            keys[token.key] += times
    # A character seen once or twice is a homophone that the noise drew.
    listed = "".join(word for kind in ("chatter", "cities", "fillers") for word in word_lists()[kind]["zh"]) + "".join(
        wordings("zh").words
    )
    return [key for key, _ in keys.most_common() if key.isascii() or key in listed or len(key) > 1]


def tagged_items(sample: Sample, vocabulary: Vocabulary | None) -> tuple[list[Token], list[Tagged]]:
    tokens = vocabulary.read(tokenize(sample.text)) if vocabulary else tokenize(sample.text)

    def within(spans: Sequence[tuple[int, int]]) -> list[int]:
        return [at for at, token in enumerate(tokens) if any(start <= token.start < end for start, end in spans)]

    if sample.callsign_span and (call := within([sample.callsign_span])):
        tokens = with_placeholder(tokens, call[0], call[-1] + 1)
    tagged: list[Tagged] = []
    for label in sample.labels:
        phrase, places = PHRASES[label.phrase], within(label.spans)
        named = phrase.takes_name
        value = [at for at in places if tokens[at].symbol or (named and tokens[at].key != ",")] if label.valued else []
        if places := value or places[:1]:
            tagged.append(Tagged(Item(phrase, [tokens[at] for at in value]), places))
    return tokens, sorted(tagged, key=lambda entry: entry.places[0])


def described(sample: Sample, airlines: Airlines) -> dict[str, Any]:
    """The sample with its right readback and commands, as plain values."""
    commands, doubts = assemble([item for item, _ in tagged_items(sample, None)[1]], sample.language)
    names = [airlines.words(Aircraft(callsign=sample.callsign), sample.language)] if sample.callsign else []
    return {
        "instruction": sample.text,
        "readback": read_back(commands, doubts, names, sample.language),
        "callsign": sample.callsign,
        "commands": [command.model_dump() for command in commands],
        "position": sample.position,
    }


def example_of(tokens: Sequence[Token], tagged: Sequence[Tagged], vocabulary: Vocabulary) -> Example:
    roles, phrases = [int(Role.SKIP)] * (len(tokens) + 1), [IGNORED] * (len(tokens) + 1)
    target, origins = [], []
    for item, places in tagged:
        ids = ids_of(item, vocabulary)
        target += ids
        origins += [at + 1 for at in [places[0], *places][: len(ids)]]
        for at in places:
            roles[at + 1], phrases[at + 1] = Role.MORE, ids[0]
        roles[places[0] + 1] = Role.VALUE if item.tokens else Role.CUE
    return Example(source_of(tokens, vocabulary), [*target, END], roles, phrases, [*origins, 0])


def corpus_examples(stream: Iterable[Sample], vocabulary: Vocabulary, seed: int) -> Iterator[Example]:
    random = Random(seed)
    for sample in stream:
        tokens, tagged = tagged_items(sample, vocabulary)
        # In use, a word that names one of the aircraft's fixes is marked, also where it is not meant as one.
        in_fixes = [places for item, places in tagged if item.phrase.slot and item.phrase.slot.is_fix and item.tokens]
        marked = [at for places in in_fixes if random.random() < 0.5 for at in places]
        for at in marked + [at for at in range(len(tokens)) if random.random() < 0.004]:
            if not tokens[at].exact:
                tokens[at] = tokens[at]._replace(form=Form.FIX)
        if (example := example_of(tokens, tagged, vocabulary)).fits:
            yield example
