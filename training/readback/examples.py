"""Turns generated samples into what the network is trained on."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby, islice
from random import Random
from typing import Any, NamedTuple

from agent.phraseology.callsigns import Airlines
from agent.phraseology.grammar import Item, Reading, assemble
from agent.phraseology.phrases import read_back
from agent.phraseology.table import PHRASES
from agent.phraseology.tokens import Form, Token, tokenize
from agent.phraseology.words import Language
from agent.readback.flights import mark_flights
from agent.readback.heads import STANDS_FOR
from agent.readback.layout import MAX_SOURCE, MAX_TARGET, Part, Role, Source
from agent.readback.remarks import as_the_pilot_says
from agent.readback.source import Utterance, ids_of, source_of
from agent.readback.vocabulary import END, UNKNOWN, Vocabulary, phrase_token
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
    parts: Sequence[int] = ()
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


class Annotated(NamedTuple):
    """An instruction with all that the network is to find in it."""

    tokens: list[Token]
    tagged: list[Tagged]
    parts: list[Part]  # for each token
    topics: list[str | None]  # likewise: a phrase's key

    def reading(self, language: Language) -> Reading:
        """The right commands, questions aside."""
        placed = [(places[0], item) for item, places in self.tagged if self.parts[places[0]] != Part.QUESTION]
        for (part, topic), same in groupby(range(len(self.tokens)), lambda at: (self.parts[at], self.topics[at])):
            places = list(same)
            if part == Part.REMARK and topic in PHRASES:
                placed.append((places[0], Item(PHRASES[topic], [self.tokens[at] for at in places])))
        items = [item for _, item in sorted(placed, key=lambda entry: entry[0])]
        said = [
            item._replace(tokens=as_the_pilot_says(item.tokens)) if item.phrase.repeats_words else item
            for item in items
        ]
        return assemble(said, language)


class CorpusWords(NamedTuple):
    words: list[str]  # every word that the corpus uses as a word, commonest first
    sounds: list[str]  # those that clearances are made of


@cache
def corpus_words(size: int = 10_000) -> CorpusWords:
    """Made-up names and misspellings stay unknown."""
    counts, in_clearances = Counter[str](), Counter[str]()
    for sample in islice(samples(0, noise=False), size):
        counts.update(sample.words)
        tokens, _, parts, _ = annotated(sample, None)
        own = set("".join(sample.words)) | {word.lower() for word in sample.words}
        in_clearances.update(
            each.key
            for each, part in zip(tokens, parts, strict=True)
            if part == Part.INSTRUCTION and each.key in own and not each.exact
        )
    lists = word_lists()
    counts.update(word for kind in ("chatter", "cities", "fillers") for words in lists[kind].values() for word in words)
    counts.update(word for words in lists["misheard"].values() for word in words)
    counts.update(sorted(wordings("en").words | wordings("zh").words))
    counts.update(name for airline in Airlines().by_icao.values() for name in airline.names * 3)
    counts.update(["meters", "metres", "feet", "flight", "left", "right", "center", "minus", "转接飞行"] * 20)
    keys: Counter[str] = Counter()
    for word, times in counts.items():
        for token in tokenize(word):
            keys[token.key] += times
    return CorpusWords(
        [key for key, _ in keys.most_common()], [key for key, times in in_clearances.most_common() if times > 7]
    )


def annotated(sample: Sample, vocabulary: Vocabulary | None) -> Annotated:
    tokens = vocabulary.read(tokenize(sample.text)) if vocabulary else tokenize(sample.text)
    tagged: list[Tagged] = []
    for label in sample.labels:
        phrase = PHRASES[label.phrase]
        places = [
            at for at, token in enumerate(tokens) if any(start <= token.start < end for start, end in label.spans)
        ]
        value = [at for at in places if tokens[at].symbol or phrase.takes_name] if label.valued else []
        if places := value or places[:1]:
            tagged.append(Tagged(Item(phrase, [tokens[at] for at in value]), places))
    starts = [stretch.start for stretch in sample.stretches]
    stretches = [sample.stretches[bisect_right(starts, token.start) - 1] for token in tokens]
    tagged.sort(key=lambda entry: entry.places[0])
    return Annotated(tokens, tagged, [each.part for each in stretches], [each.topic for each in stretches])


def described(sample: Sample, airlines: Airlines) -> dict[str, Any]:
    """The sample with its right readback and commands, as plain values."""
    commands, doubts = annotated(sample, None).reading(sample.language)
    names = [airlines.words(Aircraft(callsign=sample.callsign), sample.language)] if sample.callsign else []
    return {
        "instruction": sample.text,
        "readback": read_back(commands, doubts, names, sample.language),
        "callsign": sample.callsign,
        "commands": [command.model_dump() for command in commands],
        "position": sample.position,
    }


def example_of(said: Annotated, vocabulary: Vocabulary, utterance: Utterance | None = None) -> Example:
    """Every list but the target begins with the start token."""
    roles = [int(Role.SKIP)] * (len(said.tokens) + 1)
    phrases = [IGNORED, *(vocabulary.ids[phrase_token(topic)] if topic else IGNORED for topic in said.topics)]
    written: list[tuple[list[int], list[int]]] = []  # places, and ids
    for item, places in said.tagged:
        ids = ids_of(item, vocabulary)
        for at in places:
            roles[at + 1], phrases[at + 1] = Role.MORE, ids[0]
        roles[places[0] + 1] = Role.VALUE if item.tokens else Role.CUE
        if said.parts[places[0]] != Part.QUESTION:
            written.append(([places[0], *places][: len(ids)], ids))
    for at, part in enumerate(said.parts):
        if part in STANDS_FOR and not (at and said.parts[at - 1] == part):
            written.append(([at], [vocabulary.ids[phrase_token(STANDS_FOR[part])]]))
    written.sort()
    return Example(
        source_of(utterance or Utterance(said.tokens), vocabulary),
        [*(token for _, ids in written for token in ids), END],
        roles,
        phrases,
        [IGNORED, *said.parts],
        [*(at + 1 for places, _ in written for at in places), 0],
    )


def _as_in_use(said: Annotated, sample: Sample, vocabulary: Vocabulary, random: Random) -> list[Token]:
    """With the marks that the traffic would give, now and then wrongly, and with some rarer words made unknown."""
    flights = [callsign[3:] for callsign in sample.callsigns if random.random() < 0.85]
    flights += [found for found in re.findall(r"\d{2,4}", sample.text) if random.random() < 0.04]
    tokens = mark_flights(said.tokens, flights)[0]
    in_fixes = [places for item, places in said.tagged if item.phrase.slot and item.phrase.slot.is_fix and item.tokens]
    marked = {at for places in in_fixes if random.random() < 0.5 for at in places}
    common = vocabulary.common
    for at, token in enumerate(tokens):
        if token.exact:
            continue
        if at in marked or random.random() < (
            0.4 if token.form == Form.CAPITALS and token.key not in vocabulary.ids else 0.002
        ):
            tokens[at] = token._replace(mark=Form.FIX)
        elif token.key not in common and random.random() < 0.08:
            tokens[at] = token._replace(key=UNKNOWN)
    return tokens


def corpus_examples(stream: Iterable[Sample], vocabulary: Vocabulary, seed: int) -> Iterator[Example]:
    random = Random(seed)
    for sample in stream:
        said = annotated(sample, vocabulary)
        utterance = Utterance(_as_in_use(said, sample, vocabulary, random), sample.source, sample.asked_for)
        if said.tokens and (example := example_of(said, vocabulary, utterance)).fits:
            yield example
