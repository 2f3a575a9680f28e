"""Finds where in an instruction each item of its readback comes from, which is what the tagging head learns."""

from collections.abc import Collection, Iterator, Sequence

from agent.phraseology.grammar import Item, fields_of
from agent.phraseology.tokens import Token, tokenize
from agent.phraseology.words import Language
from agent.readback.heads import remark_phrase
from agent.readback.vocabulary import CALLSIGN
from training.readback.examples import Tagged
from training.readback.pairs import BadRowError, Pair

_LONGEST_VALUE = 14
_COMMON = frozenset({"the", "to", "and", "for", "of", "at", "will", "runway", "可", "以", "跑", "道", ","})


def _meaning(item: Item, language: Language) -> object:
    fields = fields_of(item, language) or {}
    return {name: str(value).upper() for name, value in fields.items() if name != "datum"} or None


def _runs(tokens: Sequence[Token], free: set[int], named: bool) -> Iterator[list[int]]:
    """The last first, since a correction comes after what it corrects; and the longest first."""
    for end in range(len(tokens), 0, -1):
        for start in range(max(end - _LONGEST_VALUE, 0), end):
            run = [at for at in range(start, end) if tokens[at].key != ","]
            whole = not any(
                0 < at < len(tokens) and not tokens[at].word and tokens[at].key != CALLSIGN for at in (start, end)
            )
            if (
                run
                and run[0] == start
                and run[-1] == end - 1
                and whole
                and all(at in free and (named or tokens[at].symbol) for at in run)
            ):
                yield run


def _value_places(item: Item, pair: Pair, free: set[int]) -> list[int] | None:
    assert item.phrase.slot
    wanted = _meaning(item, pair.language)
    runs = _runs(pair.tokens, free, item.phrase.slot.is_name)
    return next(
        (run for run in runs if _meaning(Item(item.phrase, [pair.tokens[at] for at in run]), pair.language) == wanted),
        None,
    )


def _cue_place(words: Sequence[str], pair: Pair, free: set[int], new: Collection[str]) -> int | None:
    """A word that the instruction shares with the phrase, or else a local word."""
    usable = [at for at in sorted(free) if pair.tokens[at].key not in _COMMON and not pair.tokens[at].is_digit]
    shared = [at for at in usable if pair.tokens[at].key in words]
    return next(iter(shared or [at for at in usable if pair.tokens[at].key in new] or usable), None)


def trace(pair: Pair, new_words: Collection[str] = ()) -> list[Tagged]:
    """Raises BadRowError for a value that the instruction does not hold, which the pilot would never fly."""
    free = {at for at, token in enumerate(pair.tokens) if token.key != CALLSIGN}
    tagged = []
    for item in sorted(pair.items, key=lambda item: not item.tokens or item.phrase.key == "remark"):
        phrase = item.phrase
        if item.tokens and phrase.key != "remark":
            places = _value_places(item, pair, free)
            if places is None:
                raise BadRowError(
                    f"the readback's value {''.join(token.word for token in item.tokens)} is not in the instruction"
                )
            tagged.append(Tagged(Item(phrase, [pair.tokens[at] for at in places]), places))
        else:
            words = [token.key for token in item.tokens or tokenize(" ".join(phrase.wordings[pair.language]))]
            if phrase.key == "remark":
                phrase = remark_phrase((fields_of(item, pair.language) or {})["value"])
            place = _cue_place(words, pair, free, new_words)
            if place is None:
                raise BadRowError("the readback says more than the instruction")
            tagged.append(Tagged(Item(phrase), [place]))
        free -= set(tagged[-1].places)
    return sorted(tagged, key=lambda entry: entry.places[0])
