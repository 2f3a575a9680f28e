"""Finds where in an instruction each item of its readback comes from, which is what the tagging head learns."""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

from rapidfuzz.distance import Indel

from agent.phraseology.grammar import Item, fields_of
from agent.phraseology.names import read_words
from agent.phraseology.tokens import Token, tokenize
from agent.phraseology.words import Language
from agent.readback.heads import part_of
from agent.readback.layout import Part
from agent.readback.remarks import NUMBER, as_the_pilot_says
from agent.readback.vocabulary import REMARK
from training.readback.examples import Annotated, Tagged
from training.readback.pairs import BadRowError, Pair

_LONGEST_VALUE = 14
_COMMON = frozenset({"the", "to", "and", "for", "of", "at", "will", "runway", "可", "以", "跑", "道", ","})


def _meaning(item: Item, language: Language) -> object:
    fields = fields_of(item, language) or {}
    return {name: str(value).upper() for name, value in fields.items() if name != "datum"} or None


def _runs(tokens: Sequence[Token], usable: Collection[int]) -> Iterator[list[int]]:
    """The stretches of whole, usable words, without the pauses inside them.

    The last come first, since a correction comes after what it corrects, and of those the longest.
    """
    spoken = [at for at, token in enumerate(tokens) if token.key != ","]

    def is_boundary(at: int) -> bool:
        return at in (0, len(tokens)) or bool(tokens[at].word)

    for count in range(len(spoken), 0, -1):
        end = spoken[count - 1] + 1
        if is_boundary(end):
            first = count
            while first and spoken[first - 1] in usable and end - spoken[first - 1] <= _LONGEST_VALUE:
                first -= 1
            yield from (spoken[start:count] for start in range(first, count) if is_boundary(spoken[start]))


def _value_places(item: Item, pair: Pair, free: set[int]) -> list[int] | None:
    assert item.phrase.slot
    wanted = _meaning(item, pair.language)
    usable = free if item.phrase.slot.is_name else {at for at in free if pair.tokens[at].symbol}
    for run in _runs(pair.tokens, usable):
        if _meaning(Item(item.phrase, [pair.tokens[at] for at in run]), pair.language) == wanted:
            return run
    return None


def _cue_place(words: Sequence[str], pair: Pair, free: set[int], new: Collection[str]) -> int | None:
    """A word that the instruction shares with the phrase, or else a local word."""
    usable = [at for at in sorted(free) if pair.tokens[at].key not in _COMMON and not pair.tokens[at].is_digit]
    shared = [at for at in usable if pair.tokens[at].key in words]
    return next(iter(shared or [at for at in usable if pair.tokens[at].key in new] or usable), None)


def _stretches(tokens: Sequence[Token], places: Collection[int]) -> list[list[int]]:
    """The unbroken runs of these places, cut at pauses."""
    grouped = groupby(range(len(tokens)), lambda at: at in places and tokens[at].key != ",")
    return [list(run) for kept, run in grouped if kept]


def _written(tokens: Sequence[Token], language: Language) -> str:
    return str((read_words(tokens, language) or {}).get("value", ""))


def _remark(wording: str, pair: Pair, free: set[int]) -> tuple[list[int], str]:
    """The words that a remark answers, and its topic: plain repeating, or a wording of the centre's own."""
    said = [
        (run, _written(as_the_pilot_says([pair.tokens[at] for at in run]), pair.language))
        for run in _stretches(pair.tokens, free)
    ]
    if not said:
        raise BadRowError("the readback says more than the instruction")
    run, words = max(said, key=lambda entry: Indel.normalized_similarity(entry[1].lower(), wording.lower()))
    if NUMBER.findall(wording) not in ([], NUMBER.findall(words)):
        raise BadRowError(f"the numbers in '{wording}' are not those of '{words}' in the instruction, in their order")
    return run, "remark" if words.lower() == wording.lower() else REMARK + NUMBER.sub("{}", wording)


def trace(pair: Pair, new_words: Collection[str] = ()) -> Annotated:
    """Raises BadRowError for a value that the instruction does not hold, which the pilot would never fly."""
    tokens, tagged = pair.tokens, []
    free = set(range(len(tokens))).difference(pair.callsign_places)
    parts = [Part.COURTESY if at in free else Part.CALLSIGN for at in range(len(tokens))]
    topics: list[str | None] = [None] * len(tokens)
    standard = [item for item in pair.items if part_of(item.phrase) == Part.INSTRUCTION]
    remarks = [item for item in pair.items if item.phrase.is_echo]
    for item in sorted(standard, key=lambda item: not item.tokens):
        if item.tokens and (places := _value_places(item, pair, free)):
            tagged.append(Tagged(Item(item.phrase, [tokens[at] for at in places]), places))
        elif item.tokens:
            raise BadRowError(f"the readback's value {_written(item.tokens, pair.language)} is not in the instruction")
        else:
            words = [token.key for token in tokenize(" ".join(item.phrase.wordings[pair.language]))]
            if (place := _cue_place(words, pair, free, new_words)) is None:
                raise BadRowError("the readback says more than the instruction")
            tagged.append(Tagged(Item(item.phrase), [place]))
        free -= set(tagged[-1].places)
    clauses = _stretches(tokens, set(range(len(tokens))).difference(pair.callsign_places))
    plain = {at for run in clauses if free.issuperset(run) for at in run}
    for item in remarks:
        run, topic = _remark(_written(item.tokens, pair.language), pair, free & plain or free)
        free -= set(run)
        for at in run:
            parts[at], topics[at] = Part.REMARK, topic
    # What the centre does not read back is information, and the rest is the wording of its instructions.
    for at in (at for run in clauses for at in run if parts[at] != Part.REMARK):
        parts[at], topics[at] = (Part.INFORMATION, "roger") if at in plain else (Part.INSTRUCTION, None)
    return Annotated(tokens, sorted(tagged, key=lambda entry: entry.places[0]), parts, topics)
