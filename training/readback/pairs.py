"""An instruction with its right readback, as a centre writes them down."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from agent.phraseology.callsigns import Airlines
from agent.phraseology.grammar import Item, assemble
from agent.phraseology.reader import is_misvalued, items_in
from agent.phraseology.table import PHRASES
from agent.phraseology.tokens import Token, language_of, tokenize
from agent.phraseology.words import Language
from agent.readback.heads import part_of
from agent.readback.heard import Transmission
from agent.readback.layout import MAX_SOURCE, Part
from agent.readback.listener import Listener
from agent.readback.matching import Matcher
from agent.readback.spoken_callsigns import read_callsign, wake_length, words_after_callsign
from bridge.aviation.commands import Command
from bridge.errors import PilotseatError
from bridge.traffic import Aircraft
from training.readback.habits import in_standard_words, without_courtesies

_LONGEST_CALLSIGN = 12  # tokens


class Pair(NamedTuple):
    line: int
    instruction: str
    readback: str
    language: Language
    callsign: str | None
    tokens: list[Token]  # the instruction's
    callsign_places: Sequence[int]
    items: list[Item]  # the readback's
    callsign_first: bool = False  # in the readback

    @property
    def commands(self) -> list[Command]:
        return assemble(self.items, self.language).commands


class BadRowError(PilotseatError):
    pass


def _callsign_span(said: list[Token], callsign: str, airlines: Airlines) -> slice:
    """The fewest words at either end that name it, exactly if any do. A longer span would take in an instruction."""
    sizes, traffic = range(1, min(_LONGEST_CALLSIGN, len(said)) + 1), [Aircraft(callsign=callsign)]
    spans = [span for size in sizes for span in (slice(len(said) - size, len(said)), slice(0, size))]
    for span in spans:
        if read_callsign(said[span], airlines, loosely=True) == callsign:
            return span
    for span in spans:
        if any(match.sure for match in Matcher(said[span], airlines, literal=True).best(traffic)):
            return span
    raise BadRowError(f"the readback does not name {callsign}")


def _without_callsign(said: list[Token], span: slice, language: Language) -> list[Token]:
    """A readback ends with its callsign, or begins with it. Its wake category goes too."""
    inside = items_in(said[span], language)  # a callsign alone can pass for one item, as AT120 does
    if len(inside) > 1 and any(part_of(item.phrase) == Part.INSTRUCTION for item in inside):
        raise BadRowError("the callsign must be at the end of the readback, or at its start")
    return said[: span.start] + said[span.stop + wake_length(said, span.stop) :]


def _is_local(clause: Sequence[Token], language: Language, heard: set[str]) -> bool:
    """A local phrase may have a standard one's words inside it, as "hold over time 25 minutes" has a hold's.

    Among other words, those stand only for the actions that the model has `heard` in the instruction too.
    """
    phrases = [item.phrase for item in items_in(clause, language)]
    heard = heard - {"when", "until"}  # any words pass for the name in "after ..."
    unheard = [each for each in phrases if not each.is_echo and heard.isdisjoint(each.details or [each.action])]
    return bool(unheard) and any(each.is_echo or (each.details and each.takes_name) for each in phrases)


def _items(said: Sequence[Token], language: Language, heard: set[str]) -> list[Item]:
    items: list[Item] = []
    standard: list[Token] = []
    for _, run in groupby(without_courtesies(said), lambda token: token.key == ","):
        clause = in_standard_words(list(run), language, heard)
        if _is_local(clause, language, heard):
            items += [*items_in(standard, language), Item(PHRASES["remark"], clause)]
            standard = []
        else:
            standard += clause
    items += items_in(standard, language)
    if any(item.phrase.is_echo and is_misvalued(item.tokens, language) for item in items):
        raise BadRowError("a value in its readback is not a possible one")
    return items


def parse_pair(line: int, instruction: str, readback: str, listener: Listener) -> Pair:
    """The listener's model finds the instruction's callsign."""
    language, tokens, said = language_of(instruction), tokenize(instruction), tokenize(readback)
    if language_of(readback) != language:
        raise BadRowError("the readback is not in the instruction's language")
    if len(tokens) >= MAX_SOURCE - 1:
        raise BadRowError(f"the instruction is over {MAX_SOURCE - 2} words and digits")
    tags = listener.tags_of(Transmission(instruction))
    places = next((clause.places for clause in tags.clauses if clause.part == Part.CALLSIGN), range(0))
    places = places[: len(places) - len(words_after_callsign(tokens[places.start : places.stop]))]
    callsign = read_callsign(tokens[places.start : places.stop], listener.airlines, loosely=True)
    if places and not callsign:
        raise BadRowError("its callsign's airline is not in the table (see --airlines)")
    span = _callsign_span(said, callsign, listener.airlines) if callsign else None
    rest = _without_callsign(said, span, language) if span else said
    items = _items(rest, language, {found.phrase.action for found in tags.proposals})
    first = span is not None and span.start < len(said) - span.stop
    return Pair(line, instruction, readback, language, callsign, tokens, places, items, first)
